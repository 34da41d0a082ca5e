/* Where a function's tokens are the same, its requirements correspond one to one. The others are
 * aligned (outline.h), and each of their requirements is then traced back (ancestry.h). What a
 * function shares with others can change with those, so that is traced back in all functions. */
#include "tools/coverage/changes/comparison.h"

#include "tools/coverage/changes/ancestry.h"
#include "tools/coverage/changes/vanished.h"
#include "tools/coverage/criteria/scope.h"

typedef struct {
    Comparison *comparison;
    const ComparisonOptions *options;
    Pool *pool;
    GArray *unchanged;    /* FunctionChange */
    GPtrArray *old, *new; /* Outline: the other functions */
    GPtrArray *all_old,
        *all_new;       /* Outline: all functions; empty unless some are at level=program */
    GHashTable *losers; /* the functions that have lost something */
    /* Those of the current pass. */
    const Criterion *criterion;
    bool is_shown;
} Comparer;

/* Under a criterion that is not shown, a function that has lost already is passed over. */
static bool list_now(const Comparer *comparer, const Function *function, GArray *requirements)
{
    g_array_set_size(requirements, 0);
    if (!criterion_measures(comparer->criterion, function) ||
        (!comparer->is_shown && g_hash_table_contains(comparer->losers, function)))
        return false;
    comparer->criterion->list(function, requirements);
    return true;
}

static void add_difference(const Comparer *comparer, const Function *function,
                           const Requirement *now, PastState past)
{
    bool is_lost = !now->covered && past >= WAS_PERHAPS_COVERED &&
                   !(now->infeasible && comparer->options->feasible_only);
    bool is_gained = now->covered && past == WAS_OPEN && comparer->is_shown;
    if (!(is_lost || is_gained) || !is_in_scope(comparer->criterion, function, now))
        return;
    g_autoptr(GString) text = g_string_new(NULL);
    now->describe(now, function, text);
    if (past == WAS_PERHAPS_COVERED)
        g_string_append(text, "; it stands where covered code was edited");
    gaps_add(is_lost ? comparer->comparison->lost : comparer->comparison->gained, function,
             now->site->place, comparer->criterion->name, "%s", text->str)
        ->is_uncertain = past == WAS_PERHAPS_COVERED;
    if (is_lost)
        g_hash_table_add(comparer->losers, (void *)function);
}

static void compare_unchanged(const Comparer *comparer)
{
    g_autoptr(GArray) old = g_array_new(false, false, sizeof(Requirement));
    g_autoptr(GArray) new = g_array_new(false, false, sizeof(Requirement));
    EACH_ELEMENT (const FunctionChange, pair, comparer->unchanged) {
        if (!criterion_measures(comparer->criterion, pair->before->function) ||
            !list_now(comparer, pair->after->function, new))
            continue;
        g_array_set_size(old, 0);
        comparer->criterion->list(pair->before->function, old);
        for (guint j = 0; j < new->len; j++)
            add_difference(comparer, pair->after->function, &g_array_index(new, Requirement, j),
                           old->len != new->len                         ? WAS_PERHAPS_COVERED
                           : g_array_index(old, Requirement, j).covered ? WAS_COVERED
                                                                        : WAS_OPEN);
    }
}

static void compare_outlines(const Comparer *comparer, const GPtrArray *old,
                             const GPtrArray *current)
{
    g_autoptr(Ancestry) ancestry = ancestry_new(old, current, comparer->criterion);
    g_autoptr(GArray) new = g_array_new(false, false, sizeof(Requirement));
    EACH (const Outline, outline, current) {
        if (!list_now(comparer, outline->function, new))
            continue;
        g_autofree PastState *states = ancestry_trace(ancestry, outline, new);
        for (guint j = 0; j < new->len; j++)
            add_difference(comparer, outline->function, &g_array_index(new, Requirement, j),
                           states[j]);
    }
}

static void note_unmeasured(const Comparer *comparer, const GArray *pairs)
{
    const Criterion *criterion = comparer->criterion;
    for (guint i = 0; i < pairs->len && !comparer->comparison->unmeasured; i++) {
        const FunctionChange *pair = &g_array_index(pairs, FunctionChange, i);
        if (pair->before && pair->after && row_tally(pair->before, criterion)->covered > 0 &&
            row_tally(pair->after, criterion)->unmeasured > 0)
            comparer->comparison->unmeasured =
                g_strdup_printf("%s was measured in '%s' then, but is not now", criterion->name,
                                pair->after->function->name);
    }
}

static void compare_under(Comparer *comparer, const Criterion *criterion, bool is_shown,
                          const GArray *pairs)
{
    comparer->criterion = criterion;
    comparer->is_shown = is_shown;
    if (criterion->needs & MEASURE_PROGRAM) {
        compare_outlines(comparer, comparer->all_old, comparer->all_new);
    } else {
        compare_unchanged(comparer);
        compare_outlines(comparer, comparer->old, comparer->new);
    }
    note_unmeasured(comparer, pairs);
}

static Outline *add_outline(const Comparer *comparer, GPtrArray *outlines, const Row *row)
{
    Outline *outline = row ? outline_new(row->function) : NULL;
    if (outline)
        g_ptr_array_add(outlines, pool_keep(comparer->pool, outline, (GDestroyNotify)outline_free));
    return outline;
}

static void add_outlines(const Comparer *comparer, GPtrArray *old, GPtrArray *current,
                         const FunctionChange *pair)
{
    Outline *before = add_outline(comparer, old, pair->before);
    Outline *after = add_outline(comparer, current, pair->after);
    if (after)
        after->counterpart = before;
}

static void outline_all(const Comparer *comparer, const Coverage *after)
{
    bool is_needed = false;
    EACH (const Function, function, after->functions)
        is_needed |= (function->measures & MEASURE_PROGRAM) != 0;
    if (!is_needed)
        return;
    EACH_ELEMENT (const FunctionChange, pair, comparer->unchanged)
        add_outlines(comparer, comparer->all_old, comparer->all_new, pair);
    align_outlines(comparer->all_old, comparer->all_new);
    g_ptr_array_extend(comparer->all_old, comparer->old, NULL, NULL);
    g_ptr_array_extend(comparer->all_new, comparer->new, NULL, NULL);
}

static void sort_functions(const Comparer *comparer, const GArray *pairs)
{
    EACH_ELEMENT (const FunctionChange, pair, pairs) {
        comparer->comparison->shared_count += pair->before && pair->after;
        if (function_is_unchanged(pair)) {
            g_array_append_vals(comparer->unchanged, pair, 1);
            continue;
        }
        g_array_append_vals(comparer->comparison->functions, pair, 1);
        add_outlines(comparer, comparer->old, comparer->new, pair);
    }
}

Comparison *comparison_new(const Coverage *before, const Coverage *after,
                           const ComparisonOptions *options)
{
    Comparison *comparison = g_new(Comparison, 1);
    *comparison = (Comparison){figures_new(before, options->feasible_only),
                               figures_new(after, options->feasible_only),
                               gaps_new(),
                               gaps_new(),
                               g_array_new(false, false, sizeof(FunctionChange)),
                               .baseline = before};
    g_autoptr(GArray) pairs = pair_functions(comparison->before, comparison->after);
    g_autoptr(Pool) pool = pool_new();
    Comparer comparer = {comparison,
                         options,
                         pool,
                         pool_array(pool, sizeof(FunctionChange)),
                         pool_list(pool),
                         pool_list(pool),
                         pool_list(pool),
                         pool_list(pool),
                         .losers = pool_table(pool, NULL, NULL)};
    sort_functions(&comparer, pairs);
    align_outlines(comparer.old, comparer.new);
    outline_all(&comparer, after);
    for (guint i = 0; i < options->shown->len; i++)
        compare_under(&comparer, options->shown->pdata[i], true, pairs);
    for (size_t i = 0; options->checks_all && i < criterion_count; i++)
        if (!g_ptr_array_find((GPtrArray *)options->shown, &criteria[i], NULL))
            compare_under(&comparer, &criteria[i], false, pairs);
    add_vanished(comparison->lost, pairs, after);
    gaps_sort(comparison->lost);
    gaps_sort(comparison->gained);
    if (after->evidence)
        comparison->evidence = comparison_new(before, after->evidence, options);
    return comparison;
}

void comparison_free(Comparison *comparison)
{
    figures_free(comparison->before);
    figures_free(comparison->after);
    g_array_unref(comparison->lost);
    g_array_unref(comparison->gained);
    g_array_unref(comparison->functions);
    g_free(comparison->unmeasured);
    g_clear_pointer(&comparison->evidence, comparison_free);
    g_free(comparison);
}

const char *function_change_name(const FunctionChange *change)
{
    return !change->before ? "new" : !change->after ? "removed" : "changed";
}

char *tally_difference(const Tally *before, const Tally *after)
{
    if (before->total == 0 || after->total == 0)
        return g_strdup("");
    return g_strdup_printf("%+.1f",
                           ((double)tally_tenths(after) - (double)tally_tenths(before)) / 10);
}
