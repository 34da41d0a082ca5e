/* The page of a file: its functions, then its lines with their counts. Under a line that ran stands
 * what it still lacks. A browser lays out only the chunks of lines that are in view. */
#include <string.h>

#include "tools/base/text.h"
#include "tools/coverage/html/notes.h"

enum {
    CHUNK_LINES = 100
};

static const char *class_of(const ListingLine *line, const Notes *notes)
{
    if (line->left_out)
        return "out";
    if (line->site->count == 0)
        return line->site->infeasible ? "infeasible" : "never";
    return notes->lacks_test ? "partly" : "ran";
}

/* Columns count the file's bytes. The script takes a line for UTF-8, unless it gets a digit for
 * each character that is shown: the number of bytes that this stands for. */
static void print_widths(const ListingLine *line, const char *shown, FILE *out)
{
    if (strlen(shown) == line->size && memcmp(shown, line->text, line->size) == 0)
        return;
    fputs(" data-widths=\"", out);
    for (const char *next = line->text, *end = next + line->size; next < end;) {
        bool is_utf8 = g_unichar_validate(g_utf8_get_char_validated(next, end - next));
        int size = is_utf8 ? g_utf8_skip[(guchar)*next] : 1;
        g_autofree char *piece = text_to_line(next, size);
        fputc('0' + size, out);
        for (glong i = g_utf8_strlen(piece, -1); i > 1; i--)
            fputc('0', out);
        next += size;
    }
    fputc('"', out);
}

/* A style sheet gives each line its number and count, so they cost no element and are not copied
 * with the text. */
static void print_line(const ListingLine *line, Notes *notes, FILE *out)
{
    fprintf(out, "<div id=\"L%u\"", line->number);
    if (line->site) {
        g_autofree char *count = listing_count(line);
        fprintf(out, " class=\"%s\"", class_of(line, notes));
        put_attribute(out, "data-count", *count == '#' ? "0" : count);
    }
    if (!line->site && notes->lacks_test)
        fputs(" class=\"partly\"", out);
    if (line->site && line->site->tests)
        fprintf(out, " data-tests=\"%u\"", line->site->tests);
    g_autofree char *shown = line->text ? text_to_line(line->text, (gssize)line->size) : NULL;
    if (shown)
        print_widths(line, shown, out);
    else
        fprintf(out, " style=\"counter-set:line %u\"", line->number);
    fputc('>', out);
    put_markup(out, shown ? shown : "(past the end)", -1);
    fputs("</div>\n", out);
    notes_print(notes, out);
}

static void print_lines(const Page *page, const Listing *listing)
{
    guint count = listing->lines->len;
    g_autofree Notes *notes = notes_find(page, count);
    for (guint first = 0; first < count; first += CHUNK_LINES) {
        fprintf(page->out, "<div class=\"chunk\" style=\"--first:%u\">\n", first);
        for (guint i = first; i < MIN(first + CHUNK_LINES, count); i++)
            print_line(&g_array_index(listing->lines, ListingLine, i), &notes[i], page->out);
        fputs("</div>\n", page->out);
    }
}

void html_source(const Page *page)
{
    const SourceFile *file = page->file;
    FILE *out = page->out;
    const Row *whole = page->report->figures->rows[BY_FILE]->pdata[file->index];
    g_autoptr(GError) error = NULL;
    g_autoptr(Listing) listing = listing_of(file, file->path, &error);
    g_autofree char *key = page_key(file);
    g_autofree char *title =
        g_strconcat(report_path(page->report, file), file->age ? " (older version)" : "", NULL);
    html_begin(page, title, "file");
    fprintf(out, "<script id=\"own-gaps\" data-page=\"%s\" src=\"%s.js\" defer></script>\n", key,
            key);
    html_cards(page, whole);
    fprintf(out, "<details id=\"functions\"%s><summary>Functions</summary>\n",
            listing ? "" : " open");
    html_begin_tree(page, "function");
    html_function_rows(page, file, 0);
    html_end_tree(page);
    fputs("</details>\n", out);
    if (listing) {
        fputs("<div id=\"source\">\n", out);
        print_lines(page, listing);
        fputs("</div>\n", out);
    } else {
        fputs("<p class=\"notice warning\">", out);
        put_markup(out, error->message, -1);
        fputs("</p>\n", out);
    }
    for (guint i = 0; listing && i < file->functions->len; i++)
        html_function_data(page, file->functions->pdata[i]);
    html_file_data(page);
    html_end(page);
}
