/* Ends with their partners, as text and as JSON; doc/coupling.md lists the keys. */
#include "tools/base/text.h"
#include "tools/coverage/listings/excerpts.h"
#include "tools/coverage/reports/json_values.h"
#include "tools/coverage/reports/summaries.h"
#include "tools/coverage/reports/values.h"
#include "tools/output/table.h"

enum {
    SOURCE_WIDTH = 44
};

static void print_partners(const ValuesReport *report, const CouplingEnd *end, Excerpts *excerpts,
                           FILE *out)
{
    Table *table = table_new("lllll");
    table_cells(table, "state");
    table_cells(table, coupling_end_relation(end));
    table_cells(table, "function,source,tests");
    EACH_ELEMENT (const Partner, partner, end->partners) {
        const CouplingEnd *other = partner->end;
        char *source = excerpt_line(excerpts, &other->site->place);
        table_cell(table, "%s", standing_word(partner->standing));
        table_take(table, place_title(&other->site->place));
        table_take(table, text_to_line(other->function ? other->function : "(first value)", -1));
        table_take(table, source ? source : g_strdup(""));
        table_take(table,
                   tests_summary(report->coverage, partner->site->tests, report->names_all_tests));
    }
    table_print(table, out);
}

void write_values_text(const ValuesReport *report, FILE *out)
{
    g_autoptr(Excerpts) excerpts = excerpts_new(SOURCE_WIDTH);
    EACH (const CouplingEnd, end, report->ends) {
        g_autofree char *place = place_title(&end->site->place);
        g_autofree char *title = coupling_end_title(end);
        g_autofree char *function = text_to_line(end->function ? end->function : "", -1);
        g_autofree char *summary = coupling_end_summary(end);
        fprintf(out, "%s%s: %s%s%s: %s\n", end_index ? "\n" : "", place, title,
                *function ? " in " : "", function, summary);
        print_partners(report, end, excerpts, out);
        if (end->partners->len == 0 && end->tests) {
            g_autofree char *tests =
                tests_summary(report->coverage, end->tests, report->names_all_tests);
            fprintf(out, "by code that the report does not have, in %s\n", tests);
        }
    }
}

void write_values_json(const ValuesReport *report, FILE *out)
{
    json_object *result = new_result();
    json_object *ends = put_list(result, "ends");
    EACH (const CouplingEnd, end, report->ends) {
        json_object *object = append_object(ends);
        put_text(object, "kind", coupling_kinds[end->kind].name);
        put_text(object, "role", end->is_source ? "source" : "sink");
        put_coupling_end(object, end);
        put_number(object, "covered", end->covered);
        put_number(object, "total", end->total);
        put_test_names(object, report->coverage, end->tests);
        json_object *others = put_list(object, "others");
        EACH_ELEMENT (const Partner, partner, end->partners)
            put_partner(append_object(others), report->coverage, partner);
    }
    put_texts(result, "warnings", report->coverage->warnings);
    print_result(result, out);
}
