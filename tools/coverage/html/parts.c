/* The pieces that pages are made of. */
#include <string.h>

#include "tools/base/paths.h"
#include "tools/coverage/html/html.h"

/* A digest of the recorded path, so that the address of a page stays the same from report to
 * report. The file's name and report_path can both depend on where the analyzer runs. */
char *page_key(const SourceFile *file)
{
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, file->path, -1);
    return file->age ? g_strdup_printf("%.16s-%u", digest, file->age) : g_strndup(digest, 16);
}

bool has_page(const Page *page, const SourceFile *file)
{
    const GPtrArray *files = page->report->coverage->files;
    return file && file->index < files->len && files->pdata[file->index] == file;
}

/* What narrows the report, or NULL. The caller frees it. */
static char *list_filters(const Report *report)
{
    GString *text = g_string_new(NULL);
    if (report->diff)
        g_string_append_printf(text, "--diff %s, ", report->diff);
    for (guint i = 0; report->filters && i < report->filters->len; i++)
        g_string_append_printf(text, "%s, ", (const char *)report->filters->pdata[i]);
    if (report->figures->feasible_only)
        g_string_append(text, "--feasible-only, ");
    if (text->len > 0)
        g_string_truncate(text, text->len - strlen(", "));
    return g_string_free(text, text->len == 0);
}

/* The header stays in view, so it tells of filters too. */
void html_begin(const Page *page, const char *title, const char *kind)
{
    FILE *out = page->out;
    g_autofree char *filters = list_filters(page->report);
    fputs("<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
          "<meta name=\"viewport\" content=\"width=device-width\">\n<title>",
          out);
    put_markup(out, title, -1);
    fprintf(out,
            "</title>\n<link rel=\"icon\" href=\"data:,\">\n"
            "<link rel=\"stylesheet\" href=\"%sreport.css\">\n"
            "<script src=\"%sreport.js\"></script>\n</head>\n<body>\n<header>\n<h1>",
            page->to_folder, page->to_folder);
    if (page->to_index)
        fprintf(out, "<a id=\"up\" href=\"%s\">Coverage</a> / ", page->to_index);
    const char *name = path_last_name(title); /* which a narrow window keeps */
    fputs("<span>", out);
    put_markup(out, title, name - title);
    fputs("</span>", out);
    put_markup(out, name, -1);
    fputs("</h1>\n", out);
    if (filters) {
        fputs("<span class=\"filtered\"", out);
        put_attribute(out, "title", filters);
        fputs(">Filtered</span>\n", out);
    }
    fprintf(out, "</header>\n<main class=\"%s\">\n", kind);
    if (filters) {
        fputs("<p id=\"filters\" class=\"notice warning\"><strong>Filtered</strong> by ", out);
        put_markup(out, filters, -1);
        fputs("</p>\n", out);
    }
}

void html_end(const Page *page)
{
    fputs("</main>\n</body>\n</html>\n", page->out);
}

static void print_tally(const Page *page, const char *element, const Tally *tally)
{
    g_autofree char *fraction = tally_fraction(tally);
    g_autofree char *percent = tally_percent(tally);
    if (tally->total == 0)
        fprintf(page->out, "<%s><small>%s</small></%s>", element,
                tally_is_known(tally) && *fraction != '*' ? "–" : fraction, element);
    else
        fprintf(page->out, "<%s style=\"--p:%s\">%s <small>%s</small></%s>", element, percent,
                percent, fraction, element);
}

void html_tally(const Page *page, const Tally *tally)
{
    print_tally(page, "td", tally);
}

void html_cards(const Page *page, const Row *row)
{
    fputs("<dl class=\"cards\">\n", page->out);
    EACH (const Criterion, criterion, page->columns) {
        fprintf(page->out, "<div><dt title=\"%s\">%s</dt>", criterion->meaning, criterion->name);
        print_tally(page, "dd", row_tally(row, criterion));
        fputs("</div>\n", page->out);
    }
    fputs("</dl>\n", page->out);
}

void html_begin_tree(const Page *page, const char *title)
{
    fprintf(page->out, "<table class=\"tree\">\n<thead><tr><th>%s</th>", title);
    EACH (const Criterion, criterion, page->columns)
        fprintf(page->out, "<th title=\"%s\">%s</th>", criterion->meaning, criterion->name);
    fputs("</tr></thead>\n<tbody>\n", page->out);
}

void html_begin_row(const Page *page, const char *kind, int depth)
{
    fprintf(page->out, "<tr class=\"%s\" style=\"--depth:%d\"><td>", kind, depth);
}

void html_end_row(const Page *page, const Row *row)
{
    fputs("</td>", page->out);
    for (guint i = 0; i < page->columns->len; i++)
        html_tally(page, row_tally(row, page->columns->pdata[i]));
    fputs("</tr>\n", page->out);
}

static void print_link(const Page *page, const char *key, uint32_t line, const char *text)
{
    fprintf(page->out, "<a href=\"%s%s.html", page->to_folder, key);
    if (line)
        fprintf(page->out, "#L%u", line);
    fputs("\">", page->out);
    put_markup(page->out, text, -1);
    fputs("</a>", page->out);
}

void html_link(const Page *page, const Place *place, const char *text)
{
    g_autofree char *key = has_page(page, place->file) ? page_key(place->file) : NULL;
    if (key)
        print_link(page, key, place->line, text);
    else
        put_markup(page->out, text, -1);
}

void html_function_rows(const Page *page, const SourceFile *file, int depth)
{
    g_autofree char *key = page_key(file);
    EACH (const Function, function, file->functions) {
        if (function->site.place.file != file)
            continue;
        html_begin_row(page, "function", depth);
        print_link(page, key, function->site.place.line, function->name);
        html_end_row(page, function_row(page->report->figures, function));
    }
}

void html_end_tree(const Page *page)
{
    fputs("</tbody>\n</table>\n", page->out);
}
