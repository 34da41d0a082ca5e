/* The independence pairs of MC/DC, for the record of evidence. */
#include "tools/base/text.h"
#include "tools/coverage/criteria/mcdc.h"
#include "tools/coverage/criteria/scope.h"
#include "tools/coverage/model/tests.h"
#include "tools/coverage/reports/evidence.h"
#include "tools/output/table.h"

enum {
    MOST_TESTS_NAMED = 5
};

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

/* Names that do not fit on the line go on below. */
static void print_evaluation(const Report *report, const TableView *table, const Evaluation *row,
                             FILE *out)
{
    const Coverage *coverage = coverage_evidence(report->coverage);
    g_autofree char *values = evaluation_text(table, row);
    g_autoptr(GPtrArray) words = g_ptr_array_new_with_free_func(g_free);
    guint count = test_set_size(coverage->test_sets, row->site.tests);
    guint named = report->names_all ? count : MIN(count, MOST_TESTS_NAMED);
    EACH_TEST(test, coverage->test_sets, row->site.tests)
    {
        if (words->len == named)
            break;
        g_autofree char *name = text_to_line(test_label(TEST_AT(coverage, test.first)), -1);
        g_ptr_array_add(words, g_strconcat(name, words->len + 1 < named ? "," : "", NULL));
    }
    if (count > named || count == 0)
        g_ptr_array_add(words, count ? g_strdup_printf("and %u more", count - named)
                                     : g_strdup("a run of no test"));
    g_autofree char *start = g_strconcat("      ", values, row->outcome ? "   by" : "  by", NULL);
    print_wrapped(start, (char **)words->pdata, words->len, out);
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
    for (int i = 0; is_shown && i < 2; i++)
        print_evaluation(report, table, pair[i], out);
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
