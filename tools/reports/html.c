/* The HTML report: an index, and a folder beside it with a page for each source file. A page is
 * named by a digest of its source's path, so its address stays the same from report to report. */
#include "tools/reports/html.h"

#include <errno.h>
#include <string.h>

#include "tools/model/text.h"
#include "tools/reports/output.h"

enum {
    DIGEST_LENGTH = 16
};

static char *page_name(const SourceFile *file)
{
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, file->name, -1);
    return file->age ? g_strdup_printf("%.*s-%u.html", DIGEST_LENGTH, digest, file->age)
                     : g_strdup_printf("%.*s.html", DIGEST_LENGTH, digest);
}

static char *link_to(const char *folder, const char *name)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    return g_uri_escape_string(path, "/", false);
}

static void print_totals(FILE *out, const Figures *figures)
{
    fputs("<h2>Total</h2>\n<table>\n", out);
    for (size_t i = 0; i < criterion_count; i++) {
        fprintf(out, "<tr><td>%s</td>", criteria[i].name);
        html_tally(out, row_tally(figures->totals, &criteria[i]));
        fputs("</tr>\n", out);
    }
    fputs("</table>\n<p>A * marks a figure that leaves out functions which are not measured, or "
          "whose paths are infinite.</p>\n",
          out);
}

static void print_index(FILE *out, const Report *report, const char *folder)
{
    const Coverage *coverage = report->coverage;
    g_autoptr(GPtrArray) columns = report_columns(report);
    html_begin(out, "Coverage");
    fprintf(out, "<p>%u run%s.%s</p>\n", coverage->runs->len, plural(coverage->runs->len),
            report->figures->feasible_only ? " Infeasible requirements are left out." : "");
    for (guint i = 0; i < coverage->warnings->len; i++) {
        fputs("<p class=\"never\">Warning: ", out);
        html_text(out, coverage->warnings->pdata[i], -1);
        fputs("</p>\n", out);
    }
    html_table(out, "file", columns);
    for (guint i = 0; i < coverage->files->len; i++) {
        g_autofree char *name = page_name(coverage->files->pdata[i]);
        g_autofree char *link = link_to(folder, name);
        html_row(out, report->figures->rows[BY_FILE]->pdata[i], link, columns);
    }
    fputs("</table>\n", out);
    print_totals(out, report->figures);
    html_end(out);
}

/* For each file, the rows of the functions that have code in it. */
static GPtrArray *rows_by_file(const Report *report)
{
    GPtrArray *lists = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    for (guint i = 0; i < report->coverage->files->len; i++)
        g_ptr_array_add(lists, g_ptr_array_new());
    const GPtrArray *rows = report->figures->rows[BY_FUNCTION];
    for (guint i = 0; i < rows->len; i++) {
        const GPtrArray *files = ((const Row *)rows->pdata[i])->function->files;
        for (guint j = 0; j < files->len; j++) {
            const SourceFile *file = files->pdata[j];
            if (file->selected)
                g_ptr_array_add(lists->pdata[file->index], rows->pdata[i]);
        }
    }
    return lists;
}

static bool write_pages(const Report *report, const char *folder, const char *index, GError **error)
{
    g_autoptr(GPtrArray) rows = rows_by_file(report);
    g_autofree char *index_name = g_path_get_basename(index);
    g_autofree char *back = link_to("..", index_name);
    for (guint i = 0; i < rows->len; i++) {
        const SourceFile *file = report->coverage->files->pdata[i];
        g_autofree char *name = page_name(file);
        g_autofree char *path = g_build_filename(folder, name, NULL);
        FILE *out = output_open(path, NULL, error);
        if (!out)
            return false;
        html_source(out, report, file, rows->pdata[i], back);
        if (!output_close(out, path, error))
            return false;
    }
    return true;
}

bool save_html(const Report *report, const char *path, GError **error)
{
    if (g_strcmp0(path, "-") == 0)
        return WRONG_CALL(error, "an HTML report has many files; give -o a directory");
    path = path ? path : "blkflow-html";
    g_autofree char *lower = g_ascii_strdown(path, -1);
    g_autofree char *index = g_str_has_suffix(lower, ".html")
                                 ? g_strdup(path)
                                 : g_build_filename(path, "index.html", NULL);
    g_autofree char *folder =
        g_strdup_printf("%.*s_files", (int)(strlen(index) - strlen(".html")), index);
    if (g_mkdir_with_parents(folder, 0777) != 0)
        return WRONG_CALL(error, "cannot make %s: %s", folder, g_strerror(errno));
    FILE *out = write_pages(report, folder, index, error)
                    ? output_open(index, report->coverage, error)
                    : NULL;
    if (!out)
        return false;
    g_autofree char *folder_name = g_path_get_basename(folder);
    print_index(out, report, folder_name);
    return output_close(out, index, error);
}
