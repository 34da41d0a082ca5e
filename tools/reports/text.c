/* The text format. With --missing, --anomalies or --annotate it prints just that, so that editors
 * and grep can take it. Otherwise: the runs, a table of files, directories or functions, and the
 * totals. Names stand in the last column, where neither their length nor their script can upset the
 * others.
 */
#include <inttypes.h>
#include <string.h>

#include "tools/criteria/mcdc.h"
#include "tools/model/text.h"
#include "tools/reports/report.h"

enum {
    MAX_SIGNALS_SHOWN = 10
};

static void print_evaluation(const char *title, const TableView *table, guint index, FILE *out)
{
    const Evaluation *row = &table->rows[index];
    fprintf(out, "    %s", title);
    for (guint i = 0; i < table->operand_count; i++) {
        g_autofree char *name = operand_name(i);
        fprintf(out, " %s=%c", name, row->values[i]);
    }
    fprintf(out, " -> %s\n", row->outcome ? "true" : "false");
}

static void print_truth_table(const Gap *gap, FILE *out)
{
    TableView table = view_table(gap->function, gap->table);
    g_autofree Verdict *verdicts = judge_operands(&table);
    for (guint i = 0; i < table.operand_count; i++) {
        g_autofree char *name = operand_name(i);
        g_autofree char *text = text_to_line(table.operands[i].text, -1);
        bool lacking = verdicts[i].matters && !verdicts[i].shown;
        fprintf(out, "    %s: %s%s\n", name, text, lacking ? "   (not shown)" : "");
    }
    for (guint i = 0; i < table.row_count; i++)
        if (table.rows[i].site.count > 0)
            print_evaluation("seen:", &table, i, out);
    for (guint i = 0; i < gap->further->len; i++)
        print_evaluation("add: ", &table, g_array_index(gap->further, guint, i), out);
}

static void print_gaps(const GArray *gaps, FILE *out)
{
    for (guint i = 0; i < gaps->len; i++) {
        const Gap *gap = &g_array_index(gaps, Gap, i);
        fprintf(out, "%s:%u:", gap->place.file->name, gap->place.line);
        if (gap->place.column)
            fprintf(out, "%u:", gap->place.column);
        fprintf(out, " %s\n", gap->message);
        if (gap->further)
            print_truth_table(gap, out);
    }
}

static void print_listing(const Listing *listing, FILE *out)
{
    fprintf(out, "%10s:%6u:Source:%s\n", "-", 0, listing->file->name);
    for (guint i = 0; i < listing->lines->len; i++) {
        const ListingLine *line = &g_array_index(listing->lines, ListingLine, i);
        g_autofree char *count = listing_count(line);
        g_autofree char *text = line->text ? text_to_line(line->text, (gssize)line->size) : NULL;
        fprintf(out, "%10s:%6u:%s\n", count, line->number, text ? text : "(past the end)");
    }
}

static void print_signal(const CountedRun *counted, FILE *out)
{
    const Run *run = counted->run;
    g_autofree char *signal = signal_name(run->signal);
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "  %s", signal);
    if (counted->fault.file)
        g_string_append_printf(text, " at %s:%u", counted->fault.file->name, counted->fault.line);
    else if (run->fault_module)
        g_string_append_printf(text, " at %s+0x%" PRIx64 " (no debug information)",
                               run->fault_module->path, run->fault_address);
    g_string_append_printf(text, " ended %s", run->program);
    if (run->test)
        g_string_append_printf(text, " in test '%s'", run->test);
    g_autofree char *line = text_to_line(text->str, -1);
    fprintf(out, "%s\n", line);
}

static void print_runs(const Coverage *coverage, FILE *out)
{
    unsigned live = 0;
    unsigned signalled = 0;
    for (guint i = 0; i < coverage->runs->len; i++) {
        const Run *run = g_array_index(coverage->runs, CountedRun, i).run;
        live += run->state == RUN_LIVE;
        signalled += run->signal != 0;
    }
    fprintf(out, "%u run%s", coverage->runs->len, plural(coverage->runs->len));
    if (live)
        fprintf(out, ", %u still running", live);
    if (signalled)
        fprintf(out, ", %u ended by a signal", signalled);
    if (coverage->stale->len)
        fprintf(out, "; %u stale and left out", coverage->stale->len);
    fputc('\n', out);

    for (guint i = 0, shown = 0; i < coverage->runs->len && shown < MAX_SIGNALS_SHOWN; i++) {
        const CountedRun *counted = &g_array_index(coverage->runs, CountedRun, i);
        if (counted->run->signal) {
            print_signal(counted, out);
            shown++;
        }
    }
    if (signalled > MAX_SIGNALS_SHOWN)
        fprintf(out, "  and %u more, which --format json lists\n", signalled - MAX_SIGNALS_SHOWN);
    if (coverage->lower_bounds)
        fputs("Some counts are lower bounds; which code ran is exact.\n", out);
}

static int cell_width(const Row *row, const Criterion *criterion)
{
    g_autofree char *cell = tally_text(row_tally(row, criterion));
    return (int)strlen(cell);
}

static int column_width(const GPtrArray *rows, const Criterion *criterion)
{
    int width = (int)strlen(criterion->name);
    for (guint i = 0; i < rows->len; i++) {
        int cell = cell_width(rows->pdata[i], criterion);
        width = MAX(width, cell);
    }
    return width;
}

static void print_row(const Row *row, const GPtrArray *columns, const int *widths, FILE *out)
{
    for (guint i = 0; i < columns->len; i++) {
        g_autofree char *cell = tally_text(row_tally(row, columns->pdata[i]));
        fprintf(out, "%*s  ", widths[i], cell);
    }
    g_autofree char *name = text_to_line(row->name, -1);
    fputs(name, out);
    if (row->function) {
        const Place *place = &row->function->site.place;
        fprintf(out, " (%s:%u)", place->file->name, place->line);
    }
    fputc('\n', out);
}

static void print_table(const Report *report, FILE *out)
{
    const GPtrArray *rows = report->figures->rows[report->grouping];
    g_autoptr(GPtrArray) columns = report_columns(report);
    int *widths = g_new(int, columns->len);
    for (guint i = 0; i < columns->len; i++) {
        const Criterion *criterion = columns->pdata[i];
        widths[i] = column_width(rows, criterion);
        fprintf(out, "%*s  ", widths[i], criterion->name);
    }
    fprintf(out, "%s\n", grouping_names[report->grouping]);
    for (guint i = 0; i < rows->len; i++)
        print_row(rows->pdata[i], columns, widths, out);
    g_free(widths);
}

static void print_total(const Figures *figures, const Criterion *criterion, FILE *out)
{
    const Tally *tally = row_tally(figures->totals, criterion);
    g_autofree char *cell = tally_text(tally);
    fprintf(out, "  %-22s %21s", criterion->name, cell);
    if (tally->measured && tally->unmeasured)
        fprintf(out, "  %u function%s not measured", tally->unmeasured, plural(tally->unmeasured));
    if (tally->measured && tally->infinite)
        fprintf(out, "  infinite in %u function%s", tally->infinite, plural(tally->infinite));
    if (tally->infeasible)
        fprintf(out, "  %" PRIu64 " infeasible%s", tally->infeasible,
                figures->feasible_only ? " left out" : "");
    fputc('\n', out);
}

static void print_totals(const Report *report, FILE *out)
{
    fputs("Total\n", out);
    for (guint i = 0; i < report->columns->len; i++)
        print_total(report->figures, report->columns->pdata[i], out);
    for (size_t i = 0; report->columns->len == 0 && i < criterion_count; i++)
        print_total(report->figures, &criteria[i], out);
}

static void print_not_compiled(const Report *report, FILE *out)
{
    const GPtrArray *functions = report->coverage->not_compiled;
    bool named = report->grouping == BY_FUNCTION;
    if (functions->len > 0)
        fprintf(out, "\nNot compiled, and in no figure: %u function%s%s\n", functions->len,
                plural(functions->len), named ? "" : "; --by function names them");
    for (guint i = 0; named && i < functions->len; i++) {
        const Function *function = functions->pdata[i];
        g_autofree char *name = text_to_line(function->name, -1);
        fprintf(out, "  %s (%s:%u)\n", name, function->site.place.file->name,
                function->site.place.line);
    }
}

void write_text(const Report *report, FILE *out)
{
    for (guint i = 0; i < report->listings->len; i++)
        print_listing(report->listings->pdata[i], out);
    if (report->gaps)
        print_gaps(report->gaps, out);
    if (report->anomalies)
        print_gaps(report->anomalies, out);
    if (report->gaps || report->anomalies || report->listings->len > 0)
        return;
    print_runs(report->coverage, out);
    fputc('\n', out);
    print_table(report, out);
    print_not_compiled(report, out);
    fputc('\n', out);
    print_totals(report, out);
    fputs("\n--missing CRITERION lists what is left to test; --annotate FILE shows the counts.\n",
          out);
}
