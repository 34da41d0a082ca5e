/* lcov's tracefile, as geninfo(1) describes it. */
#include <inttypes.h>

#include "tools/model/text.h"
#include "tools/reports/line_view.h"

/* lcov ends a name at a comma, and takes equal names for one function. */
static GPtrArray *function_names(const LineView *view)
{
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) taken = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < view->functions->len; i++) {
        const Function *function = ((const Row *)view->functions->pdata[i])->function;
        g_autofree char *plain = g_strdelimit(text_to_line(function->symbol, -1), ",", ';');
        char *name = g_hash_table_contains(taken, plain) ? g_strdup_printf("%s#%u", plain, i)
                                                         : g_steal_pointer(&plain);
        g_hash_table_add(taken, name);
        g_ptr_array_add(names, name);
    }
    return names;
}

static void print_sums(const LineView *view, const Criterion *criterion, const char *tag, FILE *out)
{
    const Tally *tally = row_tally(view->row, criterion);
    fprintf(out, "%sF:%" PRIu64 "\n%sH:%" PRIu64 "\n", tag, tally->total, tag, tally->covered);
}

static void print_functions(const LineView *view, FILE *out)
{
    g_autoptr(GPtrArray) names = function_names(view);
    for (guint i = 0; i < names->len; i++)
        fprintf(out, "FN:%u,%s\n",
                ((const Row *)view->functions->pdata[i])->function->site.place.line,
                (const char *)names->pdata[i]);
    for (guint i = 0; i < names->len; i++)
        fprintf(out, "FNDA:%" PRIu64 ",%s\n",
                ((const Row *)view->functions->pdata[i])->function->site.count,
                (const char *)names->pdata[i]);
    print_sums(view, CRITERION_FUNCTIONS, "FN", out);
}

static void print_branches(const LineView *view, FILE *out)
{
    for (guint i = 0; i < view->branches->len; i++) {
        const ViewBranch *branch = &g_array_index(view->branches, ViewBranch, i);
        fprintf(out, "BRDA:%u,%u,%u,", branch->line, branch->decision, branch->outcome);
        if (branch->is_reached)
            fprintf(out, "%" PRIu64 "\n", branch->count);
        else
            fputs("-\n", out);
    }
    print_sums(view, CRITERION_BRANCHES, "BR", out);
}

void write_lcov(const Report *report, FILE *out)
{
    g_autoptr(GPtrArray) views = line_views_new(report);
    for (guint i = 0; i < views->len; i++) {
        const LineView *view = views->pdata[i];
        g_autofree char *path = text_to_line(view->file->absolute, -1);
        fprintf(out, "TN:\nSF:%s\n", path);
        print_functions(view, out);
        print_branches(view, out);
        for (guint j = 0; j < view->lines->len; j++) {
            const Site *line = g_array_index(view->lines, ViewLine, j).site;
            fprintf(out, "DA:%u,%" PRIu64 "\n", line->place.line, line->count);
        }
        print_sums(view, CRITERION_LINES, "L", out);
        fputs("end_of_record\n", out);
    }
}
