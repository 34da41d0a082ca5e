/* The script with a file's gaps under every criterion; gap_data.js says what it holds. Criteria
 * share most of their messages, and paths their steps, so each of those is written once and then
 * known by its number. */
#include "tools/coverage/html/arrays.h"
#include "tools/coverage/html/catalog.h"
#include "tools/coverage/html/trail.h"

typedef struct {
    const Page *page;
    Catalog messages, steps;
    GString *value; /* on its way into a catalog */
} Writer;

GArray *html_function_gaps(const Page *page, const Criterion *criterion, const Function *function)
{
    const Figures *figures = page->report->figures;
    const Tally *tally = row_tally(function_row(figures, function), criterion);
    if (tally->covered == tally->total && tally->measured)
        return gaps_new();
    return gaps_of_function(function, criterion,
                            (GapOptions){figures->feasible_only, MOST_PATHS_LISTED});
}

static void put_steps(Writer *writer, const Gap *gap)
{
    g_autoptr(GArray) trail = trail_of_path(gap->function, gap->path);
    g_autoptr(GString) value = g_string_new(NULL);
    EACH_ELEMENT (const TrailStep, step, trail) {
        data_step(value, writer->page, step, writer->page->file);
        data_number(writer->value, catalog_take(&writer->steps, value));
    }
}

static guint number_message(Writer *writer, const Gap *gap)
{
    if (!gap->infeasible && !gap->path) {
        data_text(writer->value, gap->message);
    } else {
        data_open(writer->value);
        data_text(writer->value, gap->message);
        data_number(writer->value, gap->infeasible != NULL);
        if (gap->path)
            put_steps(writer, gap);
        data_close(writer->value);
    }
    return catalog_take(&writer->messages, writer->value);
}

static void put_gaps(Writer *writer, GString *json, const Criterion *criterion, guint index)
{
    const SourceFile *file = writer->page->file;
    const Function *function = file->functions->pdata[index];
    g_autoptr(GArray) gaps = html_function_gaps(writer->page, criterion, function);
    bool is_open = false;
    EACH_ELEMENT (const Gap, gap, gaps) {
        if (gap->place.file != file)
            continue;
        if (!is_open) {
            data_open(json);
            data_number(json, index);
        }
        is_open = true;
        data_number(json, gap->place.line);
        data_number(json, gap->place.column);
        data_number(json, number_message(writer, gap));
    }
    if (is_open)
        data_close(json);
}

static void print_functions(const Page *page)
{
    g_autoptr(GString) json = g_string_new("[");
    EACH (const Function, function, page->file->functions) {
        data_open(json);
        data_text(json, function->name);
        data_place(json, page, &function->site.place, page->file);
        data_text(json, function->class_name);
        data_close(json);
    }
    data_print(json, ",\n", page->out);
}

void html_gap_data(const Page *page)
{
    g_autofree char *key = page_key(page->file);
    g_autoptr(GString) value = g_string_new(NULL);
    Writer writer = {page, catalog_new(), catalog_new(), value};
    fprintf(page->out, "addGaps(\"%s\",\n", key);
    print_functions(page);
    fputs("{\n", page->out);
    for (size_t i = 0; i < criterion_count; i++) {
        g_autoptr(GString) json = g_string_new("[");
        for (guint j = 0; j < page->file->functions->len; j++)
            put_gaps(&writer, json, &criteria[i], j);
        fprintf(page->out, "\"%s\":", criteria[i].name);
        data_print(json, ",\n", page->out);
    }
    fputs("},\n", page->out);
    catalog_print_and_free(&writer.messages, ",\n", page->out);
    catalog_print_and_free(&writer.steps, ");\n", page->out);
}
