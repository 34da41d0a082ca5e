/* The project's requirements, for the text format and the record of evidence. */
#include "tools/base/text.h"
#include "tools/coverage/reports/text.h"
#include "tools/output/table.h"

static void add_figures(Table *table, const Row *row, const GPtrArray *columns)
{
    EACH (const Criterion, criterion, columns)
        table_take(table, tally_fraction(row_tally(row, criterion)));
}

static void print_figures(const Traceability *traceability, const GPtrArray *columns, FILE *out)
{
    g_autofree char *figures = g_strnfill(columns->len, 'r');
    g_autofree char *sides = g_strconcat("l", figures, "l", NULL);
    Table *table = table_new(sides);
    table_cell(table, "verdict");
    EACH (const Criterion, criterion, columns)
        table_cell(table, "%s", criterion->name);
    table_cell(table, "requirement");
    EACH (const TracedRequirement, requirement, traceability->requirements) {
        table_cell(table, "%s", test_standing_names[requirement->standing]);
        add_figures(table, requirement->row, columns);
        table_take(table, text_to_line(requirement->id, -1));
    }
    table_take(table, g_strdup(""));
    add_figures(table, traceability->together, columns);
    table_cell(table, "all together");
    table_print(table, out);
}

static void print_title(const TracedRequirement *requirement, FILE *out)
{
    g_autofree char *title =
        g_strconcat(requirement->id, *requirement->text ? ": " : "", requirement->text, NULL);
    g_autofree char *line = text_to_line(title, -1);
    fprintf(out, "  %s\n", line);
}

static void print_tests(const GArray *tests, const char *indent, FILE *out)
{
    EACH_ELEMENT (const TracedTest, test, tests) {
        g_autofree char *name = text_to_line(test->name, -1);
        fprintf(out, "%s%-10s  %s\n", indent, test_standing_names[test->standing], name);
    }
}

void print_requirements(const Traceability *traceability, const GPtrArray *columns, FILE *out)
{
    g_autofree char *summary = traceability_summary(traceability);
    fprintf(out, "%s\n\n", summary);
    print_figures(traceability, columns, out);
    guint untested = traceability->counts[STANDS_NO_TEST];
    fputs(untested < traceability->requirements->len ? "\nThe tests of each requirement\n" : "",
          out);
    EACH (const TracedRequirement, requirement, traceability->requirements)
        if (requirement->standing != STANDS_NO_TEST) {
            print_title(requirement, out);
            print_tests(requirement->tests, "    ", out);
        }
    fputs(untested > 0 ? "\nRequirements with no test\n" : "", out);
    EACH (const TracedRequirement, requirement, traceability->requirements)
        if (requirement->standing == STANDS_NO_TEST)
            print_title(requirement, out);
    fputs(traceability->other_tests->len > 0 ? "\nTests with no requirement\n" : "", out);
    print_tests(traceability->other_tests, "  ", out);
    fputs(traceability->untraced_code->len > 0
              ? "\nCode that only tests with no requirement reach\n"
              : "\nThere is no code that only tests with no requirement reach.\n",
          out);
    EACH_ELEMENT (const Gap, gap, traceability->untraced_code)
        print_gap(gap, "  ", out);
}
