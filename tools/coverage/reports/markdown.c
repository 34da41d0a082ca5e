/* Markdown in GitHub's flavour, for a comment on a pull request. Such a comment holds 65,536
 * characters, so each list is cut. Users' text stands in code spans, where nothing is a link. */
#include <string.h>

#include "tools/base/text.h"
#include "tools/coverage/criteria/scope.h"
#include "tools/coverage/reports/report.h"

enum {
    MOST_ITEMS = 50,
    MOST_RANGES = 10
};

static void print_code(const char *bytes, bool in_table, FILE *out)
{
    g_autofree char *line = text_to_line(bytes, -1);
    g_autoptr(GString) text = g_string_new(line);
    g_autoptr(GString) fence = g_string_new("`");
    while (strstr(line, fence->str))
        g_string_append_c(fence, '`');
    if (in_table)
        g_string_replace(text, "|", "\\|", 0);
    const char *space = fence->len > 1 ? " " : "";
    fprintf(out, "%s%s%s%s%s", fence->str, space, text->str, space, fence->str);
}

static G_GNUC_PRINTF(2, 3) void print_item(FILE *out, const char *format, ...)
{
    g_autofree char *text = FORMAT_ARGUMENTS(format);
    fputs("- ", out);
    print_code(text, false, out);
    fputc('\n', out);
}

static void print_tally(const Tally *tally, FILE *out)
{
    g_autofree char *plain = tally_text(tally);
    g_autoptr(GString) text = g_string_new(plain);
    g_string_replace(text, "*", "\\*", 0);
    while (g_string_replace(text, "  ", " ", 0) > 0)
        ;
    fprintf(out, " %s |", text->str);
}

/* The number of items to show. */
static guint open_list(const char *title, guint count, FILE *out)
{
    if (count > 0)
        fprintf(out, "\n<details%s><summary>%s (%u)</summary>\n\n",
                count <= MOST_RANGES ? " open" : "", title, count);
    return MIN(count, MOST_ITEMS);
}

static void close_list(guint count, FILE *out)
{
    if (count > MOST_ITEMS)
        fprintf(out, "\nand %u more\n", count - MOST_ITEMS);
    if (count > 0)
        fputs("\n</details>\n", out);
}

static void print_totals(const Report *report, const GPtrArray *columns, FILE *out)
{
    const Comparison *comparison = report->comparison;
    bool has_whole = comparison && report->diff;
    fprintf(out, "\n| Criterion | %s |%s%s\n|---|--:|%s%s\n",
            report->diff ? "The change" : "Covered", has_whole ? " The whole |" : "",
            comparison ? " Baseline | Points |" : "", has_whole ? "--:|" : "",
            comparison ? "--:|--:|" : "");
    EACH (const Criterion, criterion, columns) {
        fprintf(out, "| %s |", criterion->name);
        print_tally(row_tally(report->figures->totals, criterion), out);
        if (comparison) {
            const Tally *before = row_tally(comparison->before->totals, criterion);
            const Tally *after = row_tally(comparison->after->totals, criterion);
            g_autofree char *difference = tally_difference(before, after);
            if (has_whole)
                print_tally(after, out);
            print_tally(before, out);
            fprintf(out, " %s |", difference);
        }
        fputc('\n', out);
    }
}

static void print_gates(const Report *report, FILE *out)
{
    for (guint i = 0; i < report->gates->len; i++) {
        const Gate *gate = &g_array_index(report->gates, Gate, i);
        g_autofree char *failure = report_gate_failure(report, gate);
        g_autofree char *text = failure ? g_strdup(failure) : gate_text(gate, report->coverage);
        fprintf(out, "%s- %s: ", i ? "" : "\n", failure ? "**Gate failed**" : "Gate passed");
        print_code(text, false, out);
        fputc('\n', out);
    }
}

/* As in "3-7, 12". A range goes on over lines that have no code. */
static void print_lines_not_run(const SourceFile *file, FILE *out)
{
    const Site *lines = (const Site *)file->lines->data;
    guint shown = 0;
    for (guint first = 0, end; first < file->lines->len && shown <= MOST_RANGES; first = end + 1) {
        for (end = first;
             end < file->lines->len && !lines[end].count && line_is_in_scope(&lines[end]);)
            end++;
        if (end > first && shown++ == MOST_RANGES)
            fputs(", …", out);
        else if (end > first)
            fprintf(out, end - first > 1 ? "%s %u-%u" : "%s %u", shown > 1 ? "," : "",
                    lines[first].place.line, lines[end - 1].place.line);
    }
    fputs(" |", out);
}

static void print_rows(const Report *report, const GPtrArray *columns, FILE *out)
{
    const GPtrArray *rows = report->figures->rows[report->grouping];
    bool by_file = report->grouping == BY_FILE;
    g_autofree char *title = g_strconcat("By ", grouping_names[report->grouping], NULL);
    guint shown = open_list(title, rows->len, out);
    if (shown == 0)
        return;
    fprintf(out, "| %s |", grouping_names[report->grouping]);
    for (guint i = 0; i < columns->len; i++)
        fprintf(out, " %s |", ((const Criterion *)columns->pdata[i])->name);
    fprintf(out, "%s\n|---|", by_file ? " lines not run |" : "");
    for (guint i = 0; i < columns->len; i++)
        fputs("--:|", out);
    fputs(by_file ? "---|\n" : "\n", out);
    for (guint i = 0; i < shown; i++) {
        const Row *row = rows->pdata[i];
        fputs("| ", out);
        print_code(row->name, true, out);
        fputs(" |", out);
        for (guint j = 0; j < columns->len; j++)
            print_tally(row_tally(row, columns->pdata[j]), out);
        if (by_file)
            print_lines_not_run(report->coverage->files->pdata[i], out);
        fputc('\n', out);
    }
    close_list(rows->len, out);
}

static void print_gaps(const char *title, const GArray *gaps, FILE *out)
{
    guint count = gaps ? gaps->len : 0;
    for (guint i = 0, shown = open_list(title, count, out); gaps && i < shown; i++) {
        const Gap *gap = &g_array_index(gaps, Gap, i);
        print_item(out, "%s:%u: %s", gap->place.file->name, gap->place.line, gap->message);
    }
    close_list(count, out);
}

static bool is_about_a_line(const Gap *gap)
{
    return gap->kind == CRITERION_LINES->name || gap->kind == CRITERION_FUNCTIONS->name;
}

static int compare_weights(const void *a, const void *b)
{
    return is_about_a_line(b) - is_about_a_line(a);
}

/* A lost line takes blocks and pairs with it, which must not push other lines off the list. */
static void print_lost(const GArray *lost, FILE *out)
{
    g_autoptr(GArray) ranked = g_array_new(false, false, sizeof(Gap));
    g_array_append_vals(ranked, lost->data, lost->len);
    if (ranked->len > MOST_ITEMS)
        g_array_sort(ranked, compare_weights);
    print_gaps("Lost since the baseline", ranked, out);
}

static void print_texts(const char *title, const GPtrArray *texts, FILE *out)
{
    for (guint i = 0, shown = open_list(title, texts->len, out); i < shown; i++)
        print_item(out, "%s", (const char *)texts->pdata[i]);
    close_list(texts->len, out);
}

/* Those that are not verified come first, since the list is cut. */
static void print_requirements(const Traceability *traceability, const GPtrArray *columns,
                               FILE *out)
{
    g_autofree char *summary = traceability_summary(traceability);
    guint count = traceability->requirements->len;
    fprintf(out, "\n%s.\n", summary);
    guint left = open_list("Requirements", count, out);
    fputs("| requirement | verdict | tests |", out);
    EACH (const Criterion, criterion, columns)
        fprintf(out, " %s |", criterion->name);
    fputs("\n|---|---|--:|", out);
    for (guint i = 0; i < columns->len; i++)
        fputs("--:|", out);
    for (int passed = 0; passed < 2; passed++)
        EACH (const TracedRequirement, requirement, traceability->requirements) {
            if ((requirement->standing == STANDS_PASSED) != passed || left == 0)
                continue;
            left--;
            fputs("\n| ", out);
            print_code(requirement->id, true, out);
            fprintf(out, " | %s | %u |", test_standing_names[requirement->standing],
                    requirement->tests->len);
            EACH (const Criterion, criterion, columns)
                print_tally(row_tally(requirement->row, criterion), out);
        }
    fputc('\n', out);
    close_list(count, out);
    print_gaps("Code that only tests with no requirement reach", traceability->untraced_code, out);
}

void write_markdown(const Report *report, FILE *out)
{
    g_autoptr(GPtrArray) columns = report_columns(report);
    g_autoptr(GPtrArray) faults = fault_summaries(report->coverage);
    g_autoptr(GPtrArray) excuses = notable_excuses(report->excuses);
    g_autofree char *runs = runs_summary(report->coverage);
    fprintf(out, "### Coverage%s\n\n%s.\n", report->diff ? " of the change" : "", runs);
    if (report->coverage->functions->len == 0)
        fputs("The change touches no measured code.\n", out);
    print_totals(report, columns, out);
    print_gates(report, out);
    print_texts("Warnings", report->coverage->warnings, out);
    print_texts("Ended by a signal", faults, out);
    print_rows(report, columns, out);
    if (report->traceability)
        print_requirements(report->traceability, columns, out);
    print_gaps("Left to test", report->gaps, out);
    print_gaps("Anomalies", report->anomalies, out);
    if (report->comparison) {
        print_lost(report->comparison->lost, out);
        print_gaps("Gained; these were gaps in the baseline", report->comparison->gained, out);
    }
    print_texts("Excused", excuses, out);
}
