/* Simulation finds most candidates; it passes over functions that have too few open requirements to
 * enter the list. The solver is then given a fixed amount of work on the
 * functions where it could change the top of the list, and as much as it needs if the list is
 * short: an empty one must mean that nothing is left. */
#include "tools/base/groups.h"
#include "tools/base/parallel.h"
#include "tools/base/sort.h"
#include "tools/coverage/advice/entry.h"

enum {
    FUNCTIONS_AT_ONCE = 16
};

typedef struct {
    const GPtrArray *criteria;
    Effort effort;
    guint64 most_steps; /* for one function */
} Round;

static void count_needs(void *piece, void *round)
{
    Prospects *prospects = piece;
    g_autoptr(Needs) needs = needs_new(prospects->function, ((const Round *)round)->criteria);
    prospects->all_needs = needs->needs->len;
}

static void simulate_function(void *prospects, void *round)
{
    g_auto(Workbench) bench =
        workbench_open(((Prospects *)prospects)->function, ((const Round *)round)->criteria);
    search_by_simulation(prospects, &bench);
}

static void solve_function(void *prospects, void *data)
{
    const Round *round = data;
    g_auto(Workbench) bench = workbench_open(((Prospects *)prospects)->function, round->criteria);
    search_by_solver(prospects, &bench, round->effort, round->most_steps);
}

static int compare_candidates(const void *a, const void *b)
{
    const Candidate *left = *(Candidate *const *)a, *right = *(Candidate *const *)b;
    if (left->is_unsure != right->is_unsure || left->closes != right->closes)
        return left->is_unsure != right->is_unsure ? COMPARE(left->is_unsure, right->is_unsure)
                                                   : COMPARE(right->closes, left->closes);
    if (left->function != right->function)
        return COMPARE(left->function->index, right->function->index);
    int order = place_compare(&left->cause.site->place, &right->cause.site->place);
    if (order == 0 && left->copy != right->copy)
        return COMPARE(left->copy, right->copy);
    return order ? order : COMPARE(left->target, right->target);
}

static bool is_claimed(const GPtrArray *chosen, const Candidate *candidate)
{
    EACH (const Candidate, earlier, chosen)
        if (earlier->function == candidate->function && earlier->copy == candidate->copy)
            EACH_ELEMENT (const Cell, cell, earlier->claims)
                if (*cell == candidate->target)
                    return true;
    return false;
}

/* The best, without those that a better one takes care of. The caller frees the list. */
static GPtrArray *choose_best(const GPtrArray *all, guint limit)
{
    g_autoptr(GPtrArray) candidates = g_ptr_array_new();
    EACH (const Prospects, prospects, all) {
        GHashTableIter walk;
        g_hash_table_iter_init(&walk, prospects->candidates);
        for (void *candidate; g_hash_table_iter_next(&walk, NULL, &candidate);)
            g_ptr_array_add(candidates, candidate);
    }
    g_ptr_array_sort(candidates, compare_candidates);
    g_autoptr(GHashTable) by_function =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
    GPtrArray *chosen = g_ptr_array_new();
    EACH (Candidate, candidate, candidates) {
        GPtrArray *siblings = group_at(by_function, candidate->function);
        if (chosen->len == limit || is_claimed(siblings, candidate))
            continue;
        g_ptr_array_add(siblings, candidate);
        g_ptr_array_add(chosen, candidate);
    }
    return chosen;
}

static int compare_prospects(const void *a, const void *b)
{
    return COMPARE((*(Prospects *const *)b)->missed_needs, (*(Prospects *const *)a)->missed_needs);
}

/* What a further candidate has to beat; -1 if the list has room. */
static int entry_bar(const GPtrArray *all, guint limit)
{
    g_autoptr(GPtrArray) best = choose_best(all, limit);
    const Candidate *last = best->len == limit ? best->pdata[limit - 1] : NULL;
    return last && !last->is_unsure ? (int)last->closes : -1;
}

static int compare_neediest_last(const void *a, const void *b)
{
    return COMPARE((*(Prospects *const *)a)->all_needs, (*(Prospects *const *)b)->all_needs);
}

/* Moves those that it simulates from the end of `waiting` to `all`. False if there are none. */
static bool simulate_neediest(GPtrArray *waiting, GPtrArray *all, guint limit, Round *round)
{
    guint before = all->len;
    for (guint count = FUNCTIONS_AT_ONCE;; count = MIN(2 * count, waiting->len)) {
        guint least = (guint)MAX(entry_bar(all, limit), 1);
        g_autoptr(GPtrArray) some = g_ptr_array_new();
        while (some->len < count && waiting->len > 0 &&
               ((const Prospects *)waiting->pdata[waiting->len - 1])->all_needs >= least)
            g_ptr_array_add(some, g_ptr_array_steal_index(waiting, waiting->len - 1));
        if (some->len == 0)
            return all->len > before;
        run_parallel(some, simulate_function, round, "Simulating");
        g_ptr_array_extend(all, some, NULL, NULL);
    }
}

static void ask_solver(GPtrArray *all, guint limit, Round *round)
{
    int bar = entry_bar(all, limit);
    guint count = FUNCTIONS_AT_ONCE;
    do {
        g_ptr_array_sort(all, compare_prospects);
        g_autoptr(GPtrArray) some = g_ptr_array_new();
        EACH (Prospects, prospects, all)
            if (some->len < count && (int)prospects->missed_needs > MAX(bar, 0))
                g_ptr_array_add(some, prospects);
        if (some->len == 0)
            return;
        run_parallel(some, solve_function, round, "Solving");
        bar = entry_bar(all, limit);
        round->most_steps = MIN(2 * round->most_steps, G_MAXUINT64 / 4);
        count = MIN(2 * count, all->len);
    } while (bar < 0);
}

static int compare_entries(const void *a, const void *b)
{
    const Advice *left = *(Advice *const *)a, *right = *(Advice *const *)b;
    return left->is_unsure != right->is_unsure ? COMPARE(left->is_unsure, right->is_unsure)
                                               : COMPARE(right->closes, left->closes);
}

/* Those of one function share a workbench. Plainer inputs may close more than was thought. */
static void make_entries(AdviceList *list, const Coverage *coverage, const Between *between,
                         const GPtrArray *best, const GPtrArray *wanted)
{
    g_ptr_array_set_size(list->entries, (gint)best->len);
    EACH (const Candidate, first, best) {
        if (list->entries->pdata[first_index])
            continue;
        g_auto(Workbench) bench = workbench_open(first->function, wanted);
        for (guint i = first_index; i < best->len; i++)
            if (((const Candidate *)best->pdata[i])->function == first->function)
                list->entries->pdata[i] =
                    make_entry(coverage, between, &bench, best->pdata[i], list->pool);
    }
}

AdviceList *advise(Coverage *coverage, AdviceOptions options, GError **error)
{
    if (!solver_start(error))
        return NULL;
    coverage_read_cells(coverage);
    warn_of_old_code(coverage);
    g_autoptr(GPtrArray) every = g_ptr_array_new();
    for (size_t i = 0; i < criterion_count; i++)
        g_ptr_array_add(every, (void *)&criteria[i]);
    const GPtrArray *wanted = options.criteria && options.criteria->len ? options.criteria : every;
    g_autoptr(GPtrArray) with_cells = g_ptr_array_new();
    EACH (const Criterion, criterion, wanted)
        if (!(criterion->needs & MEASURE_PROGRAM))
            g_ptr_array_add(with_cells, (void *)criterion);
    Round round = {
        with_cells, {steps_in(options.time_limit), AIM_RUN}, steps_in(options.time_limit)};
    g_autoptr(GPtrArray) all = g_ptr_array_new_with_free_func((GDestroyNotify)prospects_free);
    g_autoptr(GPtrArray) waiting = g_ptr_array_new_with_free_func((GDestroyNotify)prospects_free);
    EACH (const Function, function, coverage->functions)
        g_ptr_array_add(waiting, prospects_new(function));
    run_parallel(waiting, count_needs, &round, "Listing");
    g_ptr_array_sort(waiting, compare_neediest_last);
    while (simulate_neediest(waiting, all, options.limit, &round))
        ask_solver(all, options.limit, &round);
    g_autoptr(GPtrArray) best = choose_best(all, options.limit);
    Pool *pool = pool_new();
    AdviceList *list = POOL_MAKE(pool, AdviceList, pool, pool_list(pool));
    g_autoptr(Between) between = between_new(coverage, wanted);
    make_entries(list, coverage, between, best, round.criteria);
    add_entries_between(between, list, options.limit - best->len);
    g_ptr_array_sort(list->entries, compare_entries);
    return list;
}

void advice_list_free(AdviceList *list)
{
    pool_free(list->pool);
}
