/* A record is infeasible if no run can hit any cell that would cover it, in any copy. The cells of
 * open records are first sought by simulation, and only those that it misses go to the solver. */
#include "tools/coverage/proofs/prove.h"

#include "tools/base/bits.h"
#include "tools/base/parallel.h"
#include "tools/base/progress.h"
#include "tools/coverage/proofs/instances.h"
#include "tools/solver/explore.h"

#define DEAD_REASON "no path leads there from the function's entry"

enum {
    FUNCTIONS_AT_ONCE = 2048 /* whose IR is in memory */
};

/* Where the mark of a record goes, and the cells that would cover it. */
typedef struct {
    const char **infeasible;
    TestSet cells;
} Claim;

typedef struct {
    const Instance *instance;
    Cell cell;
    const Answer *answer;
} Goal;

typedef struct {
    Function *function;
    GArray *claims;       /* Claim */
    GPtrArray *instances; /* Instance */
    GArray *goals;        /* Goal */
} Task;

typedef struct {
    ProofScope scope;
    Effort effort;
} Plan;

static void add_claim(Task *task, const Site *site, uint64_t count, const char **infeasible,
                      TestSet cells)
{
    if (count > 0 || *infeasible)
        return;
    if (site->traits & TRAIT_DEAD)
        *infeasible = DEAD_REASON;
    else if (cells)
        g_array_append_vals(task->claims, &(Claim){infeasible, cells}, 1);
}

static bool has_sibling(const Function *function, guint condition)
{
    const Condition *all = RECORD(function, PART_CONDITIONS, Condition, 0);
    return (condition > 0 && all[condition - 1].decision == all[condition].decision) ||
           (condition + 1 < function->parts[PART_CONDITIONS].len &&
            all[condition + 1].decision == all[condition].decision);
}

static bool is_claimed(const Function *function, Part part, guint index, ProofScope scope)
{
    if (scope == PROVE_ALL)
        return true;
    if (function_site(function, part, index)->traits & TRAIT_DEAD)
        return false;
    return part == PART_CONDITIONS
               ? has_sibling(function, index)
               : part == PART_EVALUATIONS && RECORD(function, part, Evaluation, index)->values[1];
}

static void list_claims(Task *task, ProofScope scope)
{
    static const Part parts[] = {PART_NODES,      PART_BLOCKS,      PART_STATEMENTS, PART_CALLS,
                                 PART_BRANCHES,   PART_CONDITIONS,  PART_EDGES,      PART_PAIRS,
                                 PART_EVALUATIONS, PART_PATHS};
    const Function *function = task->function;
    for (const Part *part = parts; part < parts + G_N_ELEMENTS(parts); part++)
        for (guint i = 0; i < function->parts[*part].len; i++) {
            Site *site = function_site(function, *part, i);
            const Site *twin = twin_site(function, *part, i);
            if (!twin || !is_claimed(function, *part, i, scope))
                continue;
            if (scope == PROVE_ALL || *part != PART_CONDITIONS)
                add_claim(task, site, site->count, &site->infeasible, twin->tests);
            Condition *condition = (Condition *)site;
            for (int value = 0; *part == PART_CONDITIONS && value < 2; value++)
                add_claim(task, site, condition->outcomes[value].count, &condition->infeasible[value],
                          ((const Condition *)twin)->outcomes[value].tests);
        }
}

typedef struct {
    const Copy *copy;
    Bits *hit; /* by its own cells */
} Sighting;

static void note_hits(G_GNUC_UNUSED const Script *script, const Trace *trace, void *data)
{
    Sighting *sighting = data;
    EACH_ELEMENT (const Hit, hit, trace->hits)
        if (hit->cell < sighting->copy->cell_count)
            bits_add(sighting->hit, hit->cell);
}

/* The cells of the function that simulation hits, or that nothing can be proved about. */
static GHashTable *find_hopeless(const Task *task)
{
    GHashTable *hopeless = g_hash_table_new(NULL, NULL);
    guint next = 0;
    EACH (const Copy, copy, task->function->cells->copies) {
        g_autofree Bits *hit = bits_new(bits_words(copy->cell_count));
        bool is_provable = copy->bodies->len > 0;
        for (guint i = 0; i < copy->bodies->len; i++) {
            const Instance *instance = task->instances->pdata[next++];
            is_provable &= instance->subject && instance->body->is_complete;
            if (is_provable)
                explore(instance->body, copy->cell_count, NULL, note_hits, &(Sighting){copy, hit});
        }
        for (guint cell = 0; cell < copy->cell_count; cell++)
            if (!is_provable || bits_has(hit, cell))
                g_hash_table_add(hopeless, GUINT_TO_POINTER(copy->first_cell + cell));
    }
    return hopeless;
}

static void add_goals(Task *task, guint32 cell)
{
    const Copy *copy = task->function->cells->copies->pdata[copy_with(task->function, cell)];
    EACH (const Instance, instance, task->instances)
        if (instance->copy == copy)
            g_array_append_vals(task->goals, &(Goal){instance, cell - copy->first_cell, NULL}, 1);
}

/* Leaves only the claims that may hold. */
static void prepare(void *piece, void *data)
{
    Task *task = piece;
    list_claims(task, ((const Plan *)data)->scope);
    if (task->claims->len == 0)
        return;
    task->instances = instances_of(task->function);
    g_autoptr(GHashTable) hopeless = find_hopeless(task);
    g_autoptr(GHashTable) asked = g_hash_table_new(NULL, NULL);
    guint kept = 0;
    EACH_ELEMENT (const Claim, claim, task->claims) {
        g_autoptr(GArray) cells = list_cells(task->function, claim->cells);
        bool may_hold = true;
        EACH_ELEMENT (const guint32, cell, cells)
            may_hold &= !g_hash_table_contains(hopeless, GUINT_TO_POINTER(*cell));
        EACH_ELEMENT (const guint32, cell, cells)
            if (may_hold && g_hash_table_add(asked, GUINT_TO_POINTER(*cell)))
                add_goals(task, *cell);
        if (may_hold)
            g_array_index(task->claims, Claim, kept++) = *claim;
    }
    g_array_set_size(task->claims, kept);
}

static void solve_goal(void *piece, void *data)
{
    Goal *goal = piece;
    goal->answer = subject_solve(goal->instance->subject, goal->cell, ((const Plan *)data)->effort);
}

/* From each cell that was asked about to a goal that tells why it cannot be hit, or to NULL. */
static GHashTable *gather_proofs(const Task *task)
{
    GHashTable *proofs = g_hash_table_new(NULL, NULL);
    EACH_ELEMENT (Goal, goal, task->goals) {
        void *cell = GUINT_TO_POINTER(goal->instance->copy->first_cell + goal->cell);
        if (goal->answer->kind != ANSWER_INFEASIBLE)
            g_hash_table_insert(proofs, cell, NULL);
        else if (!g_hash_table_contains(proofs, cell))
            g_hash_table_insert(proofs, cell, goal);
    }
    return proofs;
}

/* Where several ways lead to a record, its reason has that of each. NULL if one is not proved. */
static char *reason_for(const Function *function, const Claim *claim, GHashTable *proofs)
{
    enum {
        MOST_REASONS = 3
    };
    g_autoptr(GArray) cells = list_cells(function, claim->cells);
    g_autoptr(GPtrArray) reasons = g_ptr_array_new_with_free_func(g_free);
    EACH_ELEMENT (const guint32, cell, cells) {
        const Goal *goal = g_hash_table_lookup(proofs, GUINT_TO_POINTER(*cell));
        if (!goal)
            return NULL;
        g_autofree char *reason =
            reasons->len <= MOST_REASONS ? spell_reason(goal->instance, goal->answer) : NULL;
        if (reason && !g_ptr_array_find_with_equal_func(reasons, reason, g_str_equal, NULL))
            g_ptr_array_add(reasons, g_strdup(reasons->len < MOST_REASONS
                                                  ? reason
                                                  : "and likewise on the other ways"));
    }
    g_ptr_array_add(reasons, NULL);
    return g_strjoinv("; ", (char **)reasons->pdata);
}

static void mark(Coverage *coverage, const Task *task)
{
    g_autoptr(GHashTable) proofs = gather_proofs(task);
    EACH_ELEMENT (const Claim, claim, task->claims) {
        g_autofree char *reason = reason_for(task->function, claim, proofs);
        if (reason)
            *claim->infeasible = g_string_chunk_insert_const(coverage->texts, reason);
    }
    function_relist_lines(task->function);
}

static void task_free(void *data)
{
    Task *task = data;
    g_array_unref(task->claims);
    g_array_unref(task->goals);
    g_clear_pointer(&task->instances, g_ptr_array_unref);
    g_free(task);
}

static void prove_some(Coverage *coverage, guint first, guint end, Plan *plan)
{
    g_autoptr(GPtrArray) tasks = g_ptr_array_new_with_free_func(task_free);
    for (guint i = first; i < end; i++) {
        Task task = {coverage->functions->pdata[i], g_array_new(false, false, sizeof(Claim)), NULL,
                     g_array_new(false, false, sizeof(Goal))};
        g_ptr_array_add(tasks, g_memdup2(&task, sizeof task));
    }
    run_parallel(tasks, prepare, plan, "Simulating");
    g_autoptr(GPtrArray) goals = g_ptr_array_new();
    EACH (const Task, task, tasks)
        EACH_ELEMENT (Goal, goal, task->goals)
            g_ptr_array_add(goals, goal);
    g_autofree char *step =
        coverage->functions->len > FUNCTIONS_AT_ONCE
            ? g_strdup_printf("Proving %u-%u of %u", first + 1, end, coverage->functions->len)
            : g_strdup("Proving");
    run_parallel(goals, solve_goal, plan, step);
    EACH (const Task, task, tasks)
        mark(coverage, task);
}

/* A table of the first release has nothing for the solver. */
static void name_old_code(Coverage *coverage)
{
    guint count = 0;
    EACH (const Function, function, coverage->functions)
        if (function->cells && function->cells->copies->len > 0 &&
            !(function->traits & FUNCTION_INITIALIZER))
            count += ((const Copy *)function->cells->copies->pdata[0])->bodies->len == 0;
    if (count > 0)
        coverage_warn(coverage,
                      "an earlier blkflow compiled %u of the functions; rebuild them for proofs",
                      count);
}

bool prove(Coverage *coverage, ProofScope scope, double time_limit, GError **error)
{
    if (scope == PROVE_NOTHING)
        return true;
    if (!solver_start(error))
        return false;
    coverage_read_cells(coverage);
    if (scope == PROVE_ALL)
        name_old_code(coverage);
    Plan plan = {scope, {steps_in(time_limit), scope == PROVE_DECISIONS}};
    for (guint first = 0; first < coverage->functions->len; first += FUNCTIONS_AT_ONCE)
        prove_some(coverage, first, MIN(first + FUNCTIONS_AT_ONCE, coverage->functions->len), &plan);
    coverage_relist_lines(coverage);
    return !coverage->evidence || prove(coverage->evidence, scope, time_limit, error);
}
