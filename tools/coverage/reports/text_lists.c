/* What the text format prints in place of its tables, in a form that editors and grep can take. */
#include "tools/base/text.h"
#include "tools/coverage/criteria/mcdc.h"
#include "tools/coverage/criteria/scope.h"
#include "tools/coverage/reports/text.h"

static void print_evaluation(const char *indent, const char *title, const TableView *table,
                             guint index, FILE *out)
{
    g_autofree char *text = evaluation_text(table, &table->rows[index]);
    fprintf(out, "%s    %s %s\n", indent, title, text);
}

static void print_truth_table(const Gap *gap, const char *indent, FILE *out)
{
    TableView table = view_table(gap->function, gap->table);
    g_autofree Verdict *verdicts = judge_operands(&table);
    for (guint i = 0; i < table.operand_count; i++) {
        g_autofree char *name = operand_name(i);
        g_autofree char *text = text_to_line(table.operands[i].text, -1);
        bool lacking = verdicts[i].matters && !verdicts[i].shown;
        bool is_excused = exclusion_applies(NULL, CRITERION_MCDC, gap->function,
                                            &(Requirement){.site = &table.operands[i].site});
        fprintf(out, "%s    %s: %s%s\n", indent, name, text,
                !lacking     ? ""
                : is_excused ? "   (excused)"
                             : "   (not shown)");
    }
    for (guint i = 0; i < table.row_count; i++)
        if (table.rows[i].site.count > 0)
            print_evaluation(indent, "seen:", &table, i, out);
    for (guint i = 0; i < gap->further->len; i++)
        print_evaluation(indent, "add: ", &table, g_array_index(gap->further, guint, i), out);
}

void print_gap(const Gap *gap, const char *indent, FILE *out)
{
    fprintf(out, "%s%s:%u:", indent, gap->place.file->name, gap->place.line);
    if (gap->place.column)
        fprintf(out, "%u:", gap->place.column);
    fprintf(out, " %s\n", gap->message);
    if (gap->further)
        print_truth_table(gap, indent, out);
}

static void print_gaps(const GArray *gaps, FILE *out)
{
    EACH_ELEMENT (const Gap, gap, gaps)
        print_gap(gap, "", out);
}

static void print_listing(const Report *report, const Listing *listing, FILE *out)
{
    fprintf(out, "%10s:%6u:Source:%s\n", "-", 0, listing->file->name);
    EACH_ELEMENT (const ListingLine, line, listing->lines) {
        g_autofree char *count = listing_count(line);
        g_autofree char *text = line->text ? text_to_line(line->text, (gssize)line->size) : NULL;
        Ink ink = !line->site || line->left_out ? INK_PLAIN
                  : !line->site->count          ? INK_NEVER
                  : line->partial               ? INK_PARTLY
                                                : INK_COVERED;
        print_inked(report, ink, 10, count, out);
        fprintf(out, ":%6u:%s\n", line->number, text ? text : "(past the end)");
    }
}

static void print_excuse(const Excuse *excuse, FILE *out)
{
    g_autofree char *line = excuse_line(excuse);
    fprintf(out, "%s\n", line);
    for (guint i = 0; excuse->covered_after_all && i < excuse->requirements->len; i++) {
        const ExcusedRequirement *each =
            &g_array_index(excuse->requirements, ExcusedRequirement, i);
        const Place *place = &each->requirement.site->place;
        if (each->requirement.covered)
            fprintf(out, "%s:%u:%u: excused, but covered after all [%s]\n", place->file->name,
                    place->line, place->column, each->criterion->name);
    }
}

bool print_lists(const Report *report, FILE *out)
{
    for (guint i = 0; i < report->listings->len; i++)
        print_listing(report, report->listings->pdata[i], out);
    if (report->gaps)
        print_gaps(report->gaps, out);
    if (report->anomalies)
        print_gaps(report->anomalies, out);
    for (guint i = 0; report->lists_excuses && i < report->excuses->len; i++)
        print_excuse(&g_array_index(report->excuses, Excuse, i), out);
    return report->gaps || report->anomalies || report->listings->len > 0 || report->lists_excuses;
}
