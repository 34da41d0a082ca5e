/* The index: the totals and what bears on them, and the tree of directories, files and functions.
 */
#include <inttypes.h>
#include <string.h>

#include "tools/coverage/html/trail.h"

enum {
    MOST_GAPS_OF_A_CHANGE = 100 /* for each criterion; its figure leads to all */
};

static const SourceFile *file_at(const Page *page, guint index)
{
    return page->report->coverage->files->pdata[index];
}

static const Row *row_at(const Page *page, guint index)
{
    return page->report->figures->rows[BY_FILE]->pdata[index];
}

/* The length of the directory that two files share, with its slash. */
static size_t shared_length(const Page *page, guint first, guint last)
{
    const char *a = file_at(page, first)->absolute, *b = file_at(page, last)->absolute;
    size_t length = 0;
    for (size_t i = 0; a[i] && a[i] == b[i]; i++)
        length = a[i] == '/' ? i + 1 : length;
    return length;
}

static size_t tree_start(const Page *page)
{
    guint count = page->report->coverage->files->len;
    return count ? shared_length(page, 0, count - 1) : 0;
}

const char *html_tree_path(const Page *page, const SourceFile *file)
{
    size_t start = tree_start(page);
    return file->absolute + (start == strlen("/") ? 0 : start);
}

/* Its functions are left to the script, since a large project has too many to lay out. */
static void print_file(const Page *page, guint index, size_t start, int depth)
{
    const SourceFile *file = file_at(page, index);
    g_autofree char *name =
        g_strconcat(file->absolute + start, file->age ? " (older version)" : "", NULL);
    html_begin_row(page, "file", depth);
    html_link(page, &(Place){(SourceFile *)file, 0, 0}, name);
    fputs("<template>", page->out);
    html_function_rows(page, file, depth + 1);
    fputs("</template>", page->out);
    html_end_row(page, row_at(page, index));
}

/* The files are sorted by path, so those of a directory stand together. All from `first` to `end`
 * lie in the one whose name ends at `start`. */
static void print_directory(const Page *page, guint first, guint end, size_t start, int depth)
{
    for (guint next; first < end; first = next) {
        g_autoptr(Row) sum = row_new(NULL, NULL);
        for (next = first; next < end && shared_length(page, first, next) > start; next++)
            row_add(sum, row_at(page, next));
        if (next == first) {
            print_file(page, next++, start, depth);
            continue;
        }
        size_t length = shared_length(page, first, next - 1);
        html_begin_row(page, "directory", depth);
        size_t shown = start == strlen("/") ? 0 : start;
        put_markup(page->out, file_at(page, first)->absolute + shown, (gssize)(length - shown));
        html_end_row(page, sum);
        print_directory(page, first, next, length, depth + 1);
    }
}

/* False, with nothing written, if there are no items. */
static bool open_section(const Page *page, const char *title, guint count, bool is_open)
{
    if (count > 0)
        fprintf(page->out, "<details%s><summary>%s <small>%u</small></summary>\n",
                is_open ? " open" : "", title, count);
    return count > 0;
}

/* `kind` is a further class, or empty. With a trail, the link opens that. */
static void print_item(const Page *page, const Place *place, const char *text, const char *kind,
                       const GArray *trail)
{
    g_autofree char *name = g_strdup_printf("%s:%u", place->file->name, place->line);
    fprintf(page->out, "<p class=\"item%s%s\">", *kind ? " " : "", kind);
    if (trail)
        html_trail_link(page, text, trail, name);
    else
        html_link(page, place, name);
    fputc(' ', page->out);
    put_markup(page->out, text, -1);
    fputs("</p>\n", page->out);
}

static void print_gap(const Page *page, const Gap *gap)
{
    g_autoptr(GArray) trail = gap->path && has_page(page, gap->place.file)
                                  ? trail_of_path(gap->function, gap->path)
                                  : NULL;
    print_item(page, &gap->place, gap->message, gap->infeasible ? "infeasible" : "", trail);
}

static void print_gaps(const Page *page, const char *title, const GArray *gaps, bool is_open)
{
    if (!open_section(page, title, gaps->len, is_open))
        return;
    EACH_ELEMENT (const Gap, gap, gaps)
        print_gap(page, gap);
    fputs("</details>\n", page->out);
}

static void print_gaps_of_change(const Page *page, const Criterion *criterion)
{
    g_autoptr(GPtrArray) wanted = g_ptr_array_new();
    g_ptr_array_add(wanted, (void *)criterion);
    const Figures *figures = page->report->figures;
    const Tally *tally = row_tally(figures->totals, criterion);
    GapOptions options = {.feasible_only = figures->feasible_only,
                          .most_paths = tally->total - tally->covered <= MOST_GAPS_OF_A_CHANGE
                                            ? G_MAXUINT
                                            : PATHS_SHOWN};
    g_autoptr(GArray) gaps = gaps_find(page->report->coverage, wanted, options);
    g_autofree char *title = g_strdup_printf("Gaps of the change in %s", criterion->name);
    if (!open_section(page, title, gaps->len, true))
        return;
    for (guint i = 0; i < MIN(gaps->len, MOST_GAPS_OF_A_CHANGE); i++)
        print_gap(page, &g_array_index(gaps, Gap, i));
    if (gaps->len > MOST_GAPS_OF_A_CHANGE) {
        g_autofree char *name = g_uri_escape_string(criterion->name, NULL, false);
        fprintf(page->out,
                "<p class=\"item\"><a href=\"%sgaps.html#gaps=%s\">and %u more</a></p>\n",
                page->to_folder, name, gaps->len - MOST_GAPS_OF_A_CHANGE);
    }
    fputs("</details>\n", page->out);
}

static void print_comparison(const Page *page, const Comparison *comparison)
{
    fputs("<details open><summary>Since the baseline</summary>\n<table id=\"baseline\">\n"
          "<tr><th>criterion</th><th>before</th><th>now</th><th>points</th></tr>\n",
          page->out);
    EACH (const Criterion, criterion, page->columns) {
        const Tally *before = row_tally(comparison->before->totals, criterion);
        const Tally *after = row_tally(comparison->after->totals, criterion);
        g_autofree char *difference = tally_difference(before, after);
        fprintf(page->out, "<tr><td>%s</td>", criterion->name);
        html_tally(page, before);
        html_tally(page, after);
        fprintf(page->out, "<td>%s</td></tr>\n", difference);
    }
    fputs("</table>\n</details>\n", page->out);
    print_gaps(page, "Lost", comparison->lost, true);
    print_gaps(page, "Gained; these were gaps in the baseline", comparison->gained, false);
}

static void print_excuses(const Page *page, const GArray *excuses)
{
    if (!open_section(page, "Excused", excuses->len, true))
        return;
    EACH_ELEMENT (const Excuse, excuse, excuses) {
        g_autofree char *text = excuse_summary(excuse);
        print_item(page, &excuse->exclusion->place, text,
                   excuse->covered_after_all ? "flagged" : "", NULL);
    }
    fputs("</details>\n", page->out);
}

static void print_requirement(const Page *page, const TracedRequirement *requirement)
{
    g_autofree char *tests = traced_tests_text(requirement->tests);
    fprintf(page->out, "<tr%s><td><b>",
            requirement->standing == STANDS_PASSED ? "" : " class=\"flagged\"");
    put_markup(page->out, requirement->id, -1);
    fputs("</b> ", page->out);
    put_markup(page->out, requirement->text, -1);
    fputs("<br><small>", page->out);
    put_markup(page->out, tests, -1);
    fprintf(page->out, "</small></td><td>%s</td>", test_standing_names[requirement->standing]);
    EACH (const Criterion, criterion, page->columns)
        html_tally(page, row_tally(requirement->row, criterion));
    fputs("</tr>\n", page->out);
}

static void print_requirements(const Page *page, const Traceability *traceability)
{
    g_autofree char *summary = traceability_summary(traceability);
    open_section(page, "Requirements", traceability->requirements->len, true);
    fprintf(page->out,
            "<p class=\"item\">%s.</p>\n<table id=\"requirements\">\n<tr><th>requirement and "
            "tests</th><th>verdict</th>",
            summary);
    EACH (const Criterion, criterion, page->columns)
        fprintf(page->out, "<th>%s</th>", criterion->name);
    fputs("</tr>\n", page->out);
    EACH (const TracedRequirement, requirement, traceability->requirements)
        print_requirement(page, requirement);
    fputs("<tr><td>all together</td><td></td>", page->out);
    EACH (const Criterion, criterion, page->columns)
        html_tally(page, row_tally(traceability->together, criterion));
    fputs("</tr>\n</table>\n</details>\n", page->out);
    if (open_section(page, "Tests with no requirement", traceability->other_tests->len, false)) {
        g_autofree char *tests = traced_tests_text(traceability->other_tests);
        fputs("<p class=\"item\">", page->out);
        put_markup(page->out, tests, -1);
        fputs("</p>\n</details>\n", page->out);
    }
    print_gaps(page, "Code that only tests with no requirement reach", traceability->untraced_code,
               false);
}

static void print_classes(const Page *page, const GPtrArray *rows)
{
    if (!open_section(page, "Classes", rows->len, false))
        return;
    html_begin_tree(page, "class");
    for (guint i = 0; i < rows->len; i++) {
        html_begin_row(page, "class", 0);
        fputs("<span>", page->out);
        put_markup(page->out, ((const Row *)rows->pdata[i])->name, -1);
        fputs("</span>", page->out);
        html_end_row(page, rows->pdata[i]);
    }
    html_end_tree(page);
    fputs("</details>\n", page->out);
}

static void print_totals(const Page *page)
{
    fputs("<details open><summary>All criteria</summary>\n<table id=\"totals\">\n", page->out);
    for (size_t i = 0; i < criterion_count; i++) {
        const Tally *tally = row_tally(page->report->figures->totals, &criteria[i]);
        fprintf(page->out, "<tr><td>%s</td>", criteria[i].name);
        html_tally(page, tally);
        fprintf(page->out, "<td>%s", criteria[i].meaning);
        if (tally->infeasible)
            fprintf(page->out, "; %" PRIu64 " infeasible", tally->infeasible);
        if (tally->measured && tally->unmeasured + tally->infinite)
            fprintf(page->out, "; * without %u of the functions",
                    tally->unmeasured + tally->infinite);
        fputs("</td></tr>\n", page->out);
    }
    fputs("</table>\n</details>\n", page->out);
}

void html_index(const Page *page)
{
    const Report *report = page->report;
    guint count = report->coverage->files->len;
    g_autofree char *runs = runs_summary(report->coverage);
    html_begin(page, report->diff ? "Coverage of the change" : "Coverage", "index");
    html_cards(page, report->figures->totals);
    fprintf(page->out, "<p class=\"quiet\">%s.%s%s%s</p>\n", runs,
            report->figures->feasible_only ? " Infeasible requirements are left out." : "",
            report->coverage->lower_bounds ? " Some counts are lower bounds." : "",
            count ? "" : " The change touches no measured code.");
    html_notices(page);
    html_advice(page);
    html_begin_tree(page, "name");
    print_directory(page, 0, count, tree_start(page), 0);
    html_end_tree(page);
    for (guint i = 0; report->diff && i < page->columns->len; i++)
        print_gaps_of_change(page, page->columns->pdata[i]);
    if (report->comparison)
        print_comparison(page, report->comparison);
    if (report->traceability)
        print_requirements(page, report->traceability);
    print_excuses(page, report->excuses);
    print_classes(page, report->figures->rows[BY_CLASS]);
    print_totals(page);
    html_end(page);
}
