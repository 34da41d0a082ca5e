/* The text format. With --missing or --annotate it prints just that, so that editors and grep can
 * take it. Otherwise: the runs, a table of files, directories or functions, and the totals. Names
 * stand in the last column, where neither their length nor their script can upset the others.
 */
#include <inttypes.h>
#include <string.h>

#include "tools/model/text.h"
#include "tools/reports/report.h"

enum {
    MAX_SIGNALS_SHOWN = 10
};

static const char *const default_columns[] = {"functions", "lines", "branches", "sc1+", "all-uses"};

static void print_gaps(const GArray *gaps, FILE *out)
{
    for (guint i = 0; i < gaps->len; i++) {
        const Gap *gap = &g_array_index(gaps, Gap, i);
        fprintf(out, "%s:%u:", gap->place.file->name, gap->place.line);
        if (gap->place.column)
            fprintf(out, "%u:", gap->place.column);
        fprintf(out, " %s\n", gap->message);
    }
}

static char *count_cell(const ListingLine *line)
{
    if (!line->site)
        return g_strdup("-");
    if (line->site->count == 0)
        return g_strdup(line->site->traits & TRAIT_DEAD ? "dead" : "#####");
    return g_strdup_printf("%s%" PRIu64 "%s", line->lower_bound ? ">=" : "", line->site->count,
                           line->partial ? "*" : "");
}

static void print_listing(const Listing *listing, FILE *out)
{
    fprintf(out, "%10s:%6u:Source:%s\n", "-", 0, listing->file->name);
    for (guint i = 0; i < listing->lines->len; i++) {
        const ListingLine *line = &g_array_index(listing->lines, ListingLine, i);
        g_autofree char *count = count_cell(line);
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

/* A star marks a figure that leaves out functions that were not measured. */
static char *figure_cell(const Tally *tally)
{
    if (tally->measured == 0)
        return g_strdup("not measured");
    g_autofree char *percent = tally_percent(tally);
    return g_strdup_printf("%s%" PRIu64 "/%" PRIu64 " %6s", tally->unmeasured ? "*" : "",
                           tally->covered, tally->total, percent);
}

static int cell_width(const Row *row, const Criterion *criterion)
{
    g_autofree char *cell = figure_cell(row_tally(row, criterion));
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
        g_autofree char *cell = figure_cell(row_tally(row, columns->pdata[i]));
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

static GPtrArray *table_columns(const Report *report)
{
    GPtrArray *columns = g_ptr_array_new();
    g_ptr_array_extend(columns, (GPtrArray *)report->columns, NULL, NULL);
    for (size_t i = 0; report->columns->len == 0 && i < G_N_ELEMENTS(default_columns); i++)
        g_ptr_array_add(columns, (void *)criterion_find(default_columns[i], NULL));
    return columns;
}

static void print_table(const Report *report, FILE *out)
{
    const GPtrArray *rows = report->figures->rows[report->grouping];
    g_autoptr(GPtrArray) columns = table_columns(report);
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

static void print_total(const Row *totals, const Criterion *criterion, FILE *out)
{
    const Tally *tally = row_tally(totals, criterion);
    g_autofree char *cell = figure_cell(tally);
    fprintf(out, "  %-22s %21s", criterion->name, cell);
    if (tally->measured && tally->unmeasured)
        fprintf(out, "  %u function%s not measured", tally->unmeasured, plural(tally->unmeasured));
    fputc('\n', out);
}

static void print_totals(const Report *report, FILE *out)
{
    fputs("Total\n", out);
    for (guint i = 0; i < report->columns->len; i++)
        print_total(report->figures->totals, report->columns->pdata[i], out);
    for (size_t i = 0; report->columns->len == 0 && i < criterion_count; i++)
        print_total(report->figures->totals, &criteria[i], out);
}

void write_text(const Report *report, FILE *out)
{
    for (guint i = 0; i < report->listings->len; i++)
        print_listing(report->listings->pdata[i], out);
    if (report->gaps)
        print_gaps(report->gaps, out);
    if (report->gaps || report->listings->len > 0)
        return;
    print_runs(report->coverage, out);
    fputc('\n', out);
    print_table(report, out);
    fputc('\n', out);
    print_totals(report, out);
    fputs("\n--missing CRITERION lists what is left to test; --annotate FILE shows the counts.\n",
          out);
}
