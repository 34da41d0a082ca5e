/* The page of a file: its functions, then its lines with their counts. Under a line that ran stands
 * what it still lacks. */
#include <inttypes.h>

#include "tools/reports/html.h"

enum {
    CHUNK_LINES = 200
};

static const char *const explained[] = {"branches", "conditions", "all-uses"};

static void free_note(void *note)
{
    g_string_free(note, true);
}

static void add_note(GHashTable *notes, const Site *line, const Requirement *requirement,
                     const Function *function)
{
    GPtrArray *own = g_hash_table_lookup(notes, line);
    if (!own) {
        own = g_ptr_array_new_with_free_func(free_note);
        g_hash_table_insert(notes, (void *)line, own);
    }
    GString *note = g_string_new(NULL);
    requirement->describe(requirement, function, note);
    if (requirement->infeasible)
        g_string_append_printf(note, " (infeasible: %s)", requirement->infeasible);
    g_ptr_array_add(own, note);
}

/* From the Site of each line that ran to an array of GString. */
static GHashTable *find_notes(const SourceFile *file, const GPtrArray *functions,
                              bool feasible_only)
{
    GHashTable *notes = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GArray) list = g_array_new(false, false, sizeof(Requirement));
    for (size_t name = 0; name < G_N_ELEMENTS(explained); name++) {
        const Criterion *criterion = criterion_find(explained[name], NULL);
        for (guint i = 0; i < functions->len; i++) {
            list_selected(criterion, functions->pdata[i], list);
            for (guint j = 0; j < list->len; j++) {
                const Requirement *each = &g_array_index(list, Requirement, j);
                if (each->covered || each->site->place.file != file ||
                    (each->infeasible && feasible_only))
                    continue;
                const Site *line = source_line(file, each->site->place.line);
                if (line && line->count > 0)
                    add_note(notes, line, each, functions->pdata[i]);
            }
        }
    }
    return notes;
}

static void print_line(FILE *out, const ListingLine *line, const GPtrArray *notes)
{
    const char *class = !line->site              ? ""
                        : line->site->count == 0 ? " class=\"never\""
                        : line->partial          ? " class=\"partly\""
                                                 : " class=\"ran\"";
    fprintf(out, "<div id=\"L%u\"%s><a>%u</a><b>", line->number, class, line->number);
    if (line->site) {
        g_autofree char *count = listing_count(line);
        html_text(out, count, -1);
    }
    fputs("</b>", out);
    html_text(out, line->text ? line->text : "(past the end)",
              line->text ? (gssize)line->size : -1);
    fputs("</div>\n", out);
    for (guint i = 0; notes && i < notes->len; i++) {
        fputs("<p>", out);
        html_text(out, ((const GString *)notes->pdata[i])->str, -1);
        fputs("</p>\n", out);
    }
}

static void print_lines(FILE *out, const Report *report, const SourceFile *file,
                        const GPtrArray *functions)
{
    g_autoptr(GError) error = NULL;
    Listing *listing = listing_of(file, file->path, functions, &error);
    if (!listing) {
        fputs("<p>", out);
        html_text(out, error->message, -1);
        fputs("</p>\n", out);
        return;
    }
    g_autoptr(GHashTable) notes = find_notes(file, functions, report->figures->feasible_only);
    for (guint first = 0; first < listing->lines->len; first += CHUNK_LINES) {
        fputs("<div class=\"chunk\">\n", out);
        for (guint i = first; i < MIN(first + CHUNK_LINES, listing->lines->len); i++) {
            const ListingLine *line = &g_array_index(listing->lines, ListingLine, i);
            print_line(out, line, line->site ? g_hash_table_lookup(notes, line->site) : NULL);
        }
        fputs("</div>\n", out);
    }
    listing_free(listing);
}

void html_source(FILE *out, const Report *report, const SourceFile *file, const GPtrArray *rows,
                 const char *index_link)
{
    g_autoptr(GPtrArray) columns = report_columns(report);
    g_autoptr(GPtrArray) functions = g_ptr_array_new();
    const Row *whole = report->figures->rows[BY_FILE]->pdata[file->index];
    html_begin(out, whole->name);
    html_table(out, "", columns);
    html_row(out, report->figures->totals, index_link, columns);
    html_row(out, whole, "#L1", columns);
    fputs("</table>\n<details>\n<summary>Functions</summary>\n", out);
    html_table(out, "function", columns);
    for (guint i = 0; i < rows->len; i++) {
        const Row *row = rows->pdata[i];
        const Place *place = &row->function->site.place;
        g_autofree char *link = g_strdup_printf("#L%" PRIu32, place->line);
        g_ptr_array_add(functions, (void *)row->function);
        if (place->file == file)
            html_row(out, row, link, columns);
    }
    fputs("</table>\n</details>\n<br>\n", out);
    print_lines(out, report, file, functions);
    html_end(out);
}
