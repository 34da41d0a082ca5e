/* The text format: the runs, a table of files, directories or functions, and the totals. Names
 * stand in the last column, where neither their length nor their script can upset the others. */
#include "tools/coverage/reports/text.h"

#include <inttypes.h>
#include <string.h>

#include "tools/base/progress.h"
#include "tools/base/text.h"

enum {
    MAX_SIGNALS_SHOWN = 10
};

void print_inked(const Report *report, Ink ink, int width, const char *text, FILE *out)
{
    static const char *const codes[] = {
        [INK_NEVER] = "1;31", [INK_PARTLY] = "33", [INK_COVERED] = "36"};
    const char *refusal = g_getenv("NO_COLOR");
    bool is_wanted = report->colouring == COLOURING_AUTO
                         ? is_terminal(out) && !(refusal && *refusal)
                         : report->colouring == COLOURING_ALWAYS;
    if (ink != INK_PLAIN && is_wanted)
        fprintf(out, "\033[%sm%*s\033[m", codes[ink], width, text);
    else
        fprintf(out, "%*s", width, text);
}

static void print_tally(const Report *report, const Tally *tally, int width, FILE *out)
{
    g_autofree char *text = tally_text(tally);
    Ink ink = tally->covered == tally->total ? INK_COVERED
              : tally->covered               ? INK_PARTLY
                                             : INK_NEVER;
    print_inked(report, tally->total ? ink : INK_PLAIN, width, text, out);
}

static void print_runs(const Coverage *coverage, FILE *out)
{
    g_autofree char *summary = runs_summary(coverage);
    g_autoptr(GPtrArray) faults = fault_summaries(coverage);
    fprintf(out, "%s\n", summary);
    for (guint i = 0; i < MIN(faults->len, MAX_SIGNALS_SHOWN); i++)
        fprintf(out, "  %s\n", (const char *)faults->pdata[i]);
    if (faults->len > MAX_SIGNALS_SHOWN)
        fprintf(out, "  and %u more, which --format json lists\n", faults->len - MAX_SIGNALS_SHOWN);
    if (coverage->lower_bounds)
        fputs("Some counts are lower bounds; which code ran is exact.\n", out);
}

static int column_width(const GPtrArray *rows, const Criterion *criterion)
{
    int width = (int)strlen(criterion->name);
    for (guint i = 0; i < rows->len; i++) {
        g_autofree char *cell = tally_text(row_tally(rows->pdata[i], criterion));
        width = MAX(width, (int)strlen(cell));
    }
    return width;
}

static void print_row(const Report *report, const Row *row, const GPtrArray *columns,
                      const int *widths, FILE *out)
{
    for (guint i = 0; i < columns->len; i++) {
        print_tally(report, row_tally(row, columns->pdata[i]), widths[i], out);
        fputs("  ", out);
    }
    g_autofree char *name =
        row->function ? function_title(row->function) : text_to_line(row->name, -1);
    fprintf(out, "%s\n", name);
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
        print_row(report, rows->pdata[i], columns, widths, out);
    g_free(widths);
}

static void print_total(const Report *report, const Criterion *criterion, FILE *out)
{
    const Figures *figures = report->figures;
    const Tally *tally = row_tally(figures->totals, criterion);
    fprintf(out, "  %-22s ", criterion->name);
    print_tally(report, tally, 21, out);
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
    g_autoptr(GPtrArray) totals = report_totals(report);
    fputs(report->diff ? "Total of the change\n" : "Total\n", out);
    for (guint i = 0; i < totals->len; i++)
        print_total(report, totals->pdata[i], out);
}

static void print_excuses(const Report *report, FILE *out)
{
    g_autoptr(GPtrArray) notable = notable_excuses(report->excuses);
    guint rows = 0;
    EACH_ELEMENT (const Excuse, excuse, report->excuses)
        rows += excuse->exclusion->gap != NULL;
    guint markers = report->excuses->len - rows;
    fputs(report->excuses->len > 0 ? "\nExcused by " : "", out);
    if (markers > 0)
        fprintf(out, "%u marker%s%s", markers, plural(markers), rows ? " and " : "");
    if (rows > 0)
        fprintf(out, "%u filed excuse%s", rows, plural(rows));
    fputs(report->excuses->len > 0 ? ", which --excused lists\n" : "", out);
    EACH (const char, line, notable)
        fprintf(out, "  %s\n", line);
    const Coverage *coverage = report->coverage;
    if (coverage->stale_excuses->len > 0)
        fputs("\nStale excuses, which excuse nothing and fail every gate\n", out);
    EACH (const char, line, coverage->stale_excuses)
        fprintf(out, "  %s\n", line);
    if (coverage->idle_excuses > 0)
        fprintf(out, "\nFor code or criteria that this report lacks: %u filed excuse%s\n",
                coverage->idle_excuses, plural(coverage->idle_excuses));
}

/* As in "2 functions, 1 arm of 'if constexpr'". */
static char *count_by_kind(const GPtrArray *functions)
{
    static const struct {
        unsigned trait;
        const char *noun, *rest;
    } kinds[] = {{0, "function", ""},
                 {FUNCTION_ARM, "arm", " of 'if constexpr'"},
                 {FUNCTION_INITIALIZER, "initializer", ""}};
    GString *text = g_string_new(NULL);
    for (size_t kind = 0; kind < G_N_ELEMENTS(kinds); kind++) {
        guint count = 0;
        for (guint i = 0; i < functions->len; i++)
            count += (((const Function *)functions->pdata[i])->traits &
                      (FUNCTION_ARM | FUNCTION_INITIALIZER)) == kinds[kind].trait;
        if (count > 0)
            g_string_append_printf(text, "%s%u %s%s%s", text->len ? ", " : "", count,
                                   kinds[kind].noun, plural(count), kinds[kind].rest);
    }
    return g_string_free(text, false);
}

static void print_not_compiled(const Report *report, FILE *out)
{
    const GPtrArray *functions = report->coverage->not_compiled;
    bool named = report->grouping == BY_FUNCTION;
    g_autofree char *summary = count_by_kind(functions);
    if (functions->len > 0)
        fprintf(out, "\nNot compiled, and in no figure: %s%s\n", summary,
                named ? "" : "; --by function names them");
    for (guint i = 0; named && i < functions->len; i++) {
        g_autofree char *title = function_title(functions->pdata[i]);
        fprintf(out, "  %s\n", title);
    }
}

void write_text(const Report *report, FILE *out)
{
    if (print_lists(report, out))
        return;
    print_runs(report->coverage, out);
    fputc('\n', out);
    if (report->coverage->functions->len > 0)
        print_table(report, out);
    else
        fputs("The change touches no measured code.\n", out);
    print_not_compiled(report, out);
    fputc('\n', out);
    print_totals(report, out);
    print_excuses(report, out);
    if (report->traceability) {
        g_autoptr(GPtrArray) columns = report_columns(report);
        fputc('\n', out);
        print_requirements(report->traceability, columns, out);
    }
    if (report->comparison)
        print_comparison(report, out);
    fputs("\n--missing CRITERION lists what is left to test; --annotate FILE shows the counts.\n",
          out);
}
