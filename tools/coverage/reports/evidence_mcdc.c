/* The independence pairs of MC/DC, for the record of evidence. */
#include "tools/base/text.h"
#include "tools/coverage/criteria/mcdc.h"
#include "tools/coverage/criteria/scope.h"
#include "tools/coverage/reports/evidence.h"

/* The first pair in the table, whose order is that of the source. False if there is none. */
static bool find_pair(const TableView *table, guint operand, const Evaluation *pair[2])
{
    g_autoptr(GPtrArray) seen = g_ptr_array_new();
    for (const Evaluation *row = table->rows; row < table->rows + table->row_count; row++) {
        if (row->site.count == 0 || row->values[operand] == '-')
            continue;
        EACH (const Evaluation, earlier, seen)
            if (shown_operand(earlier, row) == (int)operand) {
                pair[0] = earlier;
                pair[1] = row;
                return true;
            }
        g_ptr_array_add(seen, (void *)row);
    }
    return false;
}

static void print_condition(const Report *report, const Function *function, const TableView *table,
                            const Verdict *verdict, guint operand, FILE *out)
{
    const Site *site = &table->operands[operand].site;
    g_autofree char *name = operand_name(operand);
    g_autofree char *text = text_to_line(table->operands[operand].text, -1);
    const Evaluation *pair[2];
    bool is_shown = verdict->matters && find_pair(table, operand, pair);
    const char *infeasible = verdict->unshowable ? verdict->unshowable : site->infeasible;
    fprintf(out, "  %s: %s\n", name, text);
    for (int i = 0; is_shown && i < 2; i++) {
        g_autofree char *values = evaluation_text(table, pair[i]);
        g_autofree char *tests = tests_summary(coverage_evidence(report->coverage),
                                               pair[i]->site.tests, report->names_all);
        fprintf(out, "      %s%s  by %s\n", values, pair[i]->outcome ? " " : "",
                *tests ? tests : "a run of no test");
    }
    if (!verdict->matters)
        fputs("      no requirement, since constants keep it from affecting the outcome\n", out);
    else if (exclusion_applies(NULL, CRITERION_MCDC, function, &(Requirement){.site = site}))
        fputs(is_shown ? "      excused, though it is shown\n" : "      NOT SHOWN, and excused\n",
              out);
    else if (!is_shown)
        fprintf(out, "      NOT SHOWN%s%s\n", infeasible ? ", and infeasible: " : "",
                infeasible ? infeasible : "");
}

static bool is_in_report(const Function *function, const TableView *table)
{
    for (guint i = 0; i < table->operand_count; i++)
        if (table->operands[i].site.place.file->selected &&
            is_changed(function, &table->operands[i].site))
            return true;
    return false;
}

static void print_decision(const Report *report, const Function *function, const TableView *table,
                           FILE *out)
{
    g_autoptr(GString) title = g_string_new(NULL);
    append_place(title, &table->decision->site.place, &(Place){0});
    g_string_append_printf(title, ", in '%s'", function->name);
    append_expansion(title, &table->decision->site);
    if (table->operand_count > 1)
        g_string_append_printf(title, ": %s", table->decision->text);
    g_autofree char *line = text_to_line(title->str, -1);
    fprintf(out, "\n%s\n", line);
    g_autofree Verdict *verdicts = judge_operands(table);
    for (guint i = 0; i < table->operand_count; i++)
        print_condition(report, function, table, &verdicts[i], i, out);
}

void print_independence_pairs(const Report *report, FILE *out)
{
    fputs("Under each condition stand two evaluations of its decision, with the tests that made "
          "them.\n"
          "They differ in that condition and in the outcome, and in no other condition that both\n"
          "evaluated. T is true, F is false, and - is not evaluated.\n",
          out);
    EACH (const Function, function, coverage_evidence(report->coverage)->functions) {
        if (!criterion_measures(CRITERION_MCDC, function)) {
            g_autofree char *title = function_title(function);
            fprintf(out, "\n%s: NOT MEASURED\n", title);
            continue;
        }
        for (guint i = 0; i < function->parts[PART_TRUTH_TABLES].len; i++) {
            TableView table = view_table(function, i);
            if (is_in_report(function, &table))
                print_decision(report, function, &table, out);
        }
    }
}
