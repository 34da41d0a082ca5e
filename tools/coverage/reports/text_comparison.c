/* The comparison with a baseline, as text. */
#include "tools/base/text.h"
#include "tools/coverage/reports/text.h"
#include "tools/output/table.h"

static void print_totals(const Comparison *comparison, const GPtrArray *columns, FILE *out)
{
    Table *table = table_new("lrrr");
    table_cells(table, "Since the baseline,before,now,points");
    EACH (const Criterion, criterion, columns) {
        const Tally *before = row_tally(comparison->before->totals, criterion);
        const Tally *after = row_tally(comparison->after->totals, criterion);
        table_cell(table, "  %s", criterion->name);
        table_take(table, tally_text(before));
        table_take(table, tally_text(after));
        table_take(table, tally_difference(before, after));
    }
    fputc('\n', out);
    table_print(table, out);
}

static void print_changes(const Report *report, Ink ink, const char *title, const GArray *gaps,
                          FILE *out)
{
    if (gaps->len == 0)
        return;
    fputc('\n', out);
    print_inked(report, ink, 0, title, out);
    fputc('\n', out);
    EACH_ELEMENT (const Gap, gap, gaps)
        fprintf(out, "  %s:%u:%u: %s [%s]\n", gap->place.file->name, gap->place.line,
                gap->place.column, gap->message, gap->kind);
}

static void print_function(const FunctionChange *change, const GPtrArray *columns, FILE *out)
{
    const Row *sides[] = {change->before, change->after};
    const Function *function = (change->after ? change->after : change->before)->function;
    g_autofree char *name = text_to_line(function->name, -1);
    fprintf(out, "  %s:%u: %s '%s':", function->site.place.file->name, function->site.place.line,
            function_change_name(change), name);
    for (guint i = 0; i < columns->len; i++) {
        fprintf(out, "%s %s", i ? "," : "", ((const Criterion *)columns->pdata[i])->name);
        for (int side = 0; side < 2; side++) {
            g_autofree char *text =
                sides[side] ? tally_fraction(row_tally(sides[side], columns->pdata[i])) : NULL;
            if (text)
                fprintf(out, "%s %s", side && change->before ? " ->" : "", text);
        }
    }
    fputc('\n', out);
}

void print_comparison(const Report *report, FILE *out)
{
    const Comparison *comparison = report->comparison;
    g_autoptr(GPtrArray) columns = report_columns(report);
    print_totals(comparison, columns, out);
    print_changes(report, INK_NEVER, "Lost", comparison->lost, out);
    print_changes(report, INK_COVERED, "Gained; these were gaps in the baseline",
                  comparison->gained, out);
    if (comparison->functions->len > 0)
        fputs("\nFunctions whose code differs\n", out);
    for (guint i = 0; i < comparison->functions->len; i++)
        print_function(&g_array_index(comparison->functions, FunctionChange, i), columns, out);
}
