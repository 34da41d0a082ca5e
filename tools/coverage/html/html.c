/* The HTML report: an index, and a folder beside it with a page and a script of gaps for each
 * source file. */
#include "tools/coverage/html/html.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <string.h>

#include "tools/base/progress.h"
#include "tools/coverage/reports/couplings.h"
#include "tools/output/embedded.h"
#include "tools/output/file.h"

EMBED(style_sheet, "tools/coverage/html/report.css");
EMBED(common_script, "tools/coverage/html/common.js");
EMBED(address_script, "tools/coverage/html/address.js");
EMBED(tree_script, "tools/coverage/html/tree.js");
EMBED(figures_script, "tools/coverage/html/figures.js");
EMBED(data_script, "tools/coverage/html/data.js");
EMBED(gap_data_script, "tools/coverage/html/gap_data.js");
EMBED(gap_list_script, "tools/coverage/html/gap_list.js");
EMBED(places_script, "tools/coverage/html/places.js");
EMBED(highlight_script, "tools/coverage/html/highlight.js");
EMBED(layout_script, "tools/coverage/html/layout.js");
EMBED(graph_script, "tools/coverage/html/graph.js");
EMBED(panel_script, "tools/coverage/html/panel.js");
EMBED(variable_script, "tools/coverage/html/variable.js");
EMBED(couplings_script, "tools/coverage/html/couplings.js");
EMBED(trail_script, "tools/coverage/html/trail.js");
EMBED(marks_script, "tools/coverage/html/marks.js");
EMBED(source_script, "tools/coverage/html/source.js");

typedef void PageWriter(const Page *page);

static void write_style(const Page *page)
{
    fputs(style_sheet, page->out);
}

static void write_script(const Page *page)
{
    const char *scripts[] = {common_script,    address_script,   tree_script,     figures_script,
                             data_script,      gap_data_script,  gap_list_script, places_script,
                             highlight_script, layout_script,    graph_script,    panel_script,
                             variable_script,  couplings_script, trail_script,    marks_script,
                             source_script};
    fputs("'use strict';\n", page->out);
    html_test_names(page->report->coverage, page->out);
    for (size_t i = 0; i < G_N_ELEMENTS(scripts); i++)
        fputs(scripts[i], page->out);
}

static bool write_page(Page page, const char *folder, const char *name, PageWriter *writer,
                       GError **error)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    page.out =
        output_open(path, page.file ? NULL : sources_paths(page.report->coverage->sources), error);
    if (!page.out)
        return false;
    writer(&page);
    return output_close(page.out, path, error);
}

/* An earlier report may have had files that this one lacks. */
static void remove_pages(const char *folder)
{
    g_autoptr(GDir) directory = g_dir_open(folder, 0, NULL);
    g_autoptr(GRegex) page =
        g_regex_new("^[0-9a-f]{16}(-\\d+)?\\.(html|js)$", G_REGEX_RAW, 0, NULL);
    for (const char *name; directory && (name = g_dir_read_name(directory));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        if (g_regex_match(page, name, 0, NULL))
            g_unlink(path);
    }
}

static bool write_folder(Page page, const char *folder, GError **error)
{
    if (g_mkdir_with_parents(folder, 0777) != 0)
        return WRONG_CALL(error, "cannot make %s: %s", folder, g_strerror(errno));
    remove_pages(folder);
    const GPtrArray *files = page.report->coverage->files;
    for (guint i = 0; i < files->len; i++) {
        Page source = page;
        source.file = files->pdata[i];
        g_autofree char *key = page_key(source.file);
        g_autofree char *name = g_strconcat(key, ".html", NULL);
        g_autofree char *script = g_strconcat(key, ".js", NULL);
        if (!write_page(source, folder, name, html_source, error) ||
            !write_page(source, folder, script, html_gap_data, error))
            return false;
        show_progress("Writing", i + 1, files->len);
    }
    return write_page(page, folder, "gaps.html", html_gap_page, error) &&
           write_page(page, folder, "report.css", write_style, error) &&
           write_page(page, folder, "report.js", write_script, error);
}

static char *url_of(const char *start, const char *path, const char *ending)
{
    g_autofree char *name = g_path_get_basename(path);
    g_autofree char *escaped = g_uri_escape_string(name, NULL, false);
    return g_strconcat(start, escaped, ending, NULL);
}

bool save_html(const Report *report, const char *path, GError **error)
{
    g_autofree char *lower = g_ascii_strdown(path, -1);
    g_autofree char *index = g_str_has_suffix(lower, ".html")
                                 ? g_strdup(path)
                                 : g_build_filename(path, "index.html", NULL);
    g_autofree char *folder =
        g_strdup_printf("%.*s_files", (int)(strlen(index) - strlen(".html")), index);
    g_autofree char *to_folder = url_of("", folder, "/");
    g_autofree char *to_index = url_of("../", index, "");
    g_autoptr(GPtrArray) columns = report_columns(report);
    g_autoptr(GPtrArray) ends = coupling_ends(report->coverage);
    return write_folder((Page){report, columns, ends, .to_folder = "", .to_index = to_index},
                        folder, error) &&
           write_page((Page){report, columns, .to_folder = to_folder}, "", index, html_index,
                      error);
}
