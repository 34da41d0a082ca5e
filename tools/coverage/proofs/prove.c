/* A record is infeasible if no run can hit any cell that would cover it, in any copy. */
#include "tools/coverage/proofs/prove.h"

#include "tools/base/parallel.h"
#include "tools/base/sort.h"
#include "tools/coverage/model/reaches.h"
#include "tools/coverage/proofs/instances.h"
#include "tools/solver/sieve.h"

#define DEAD_REASON "no path leads there from the function's entry"

enum {
    MOST_REASONS = 3,
    /* The quick check gives up on a larger truth table if its conditions seem independent. */
    MOST_ROWS = 64
};

/* Where the mark of a record goes, and the cells that would cover it. */
typedef struct {
    const char **infeasible;
    TestSet cells;
} Claim;

typedef struct {
    Function *function;
    Effort effort;
    GArray *claims;      /* Claim */
    GHashTable *reasons; /* by cell */
} Task;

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

/* `sizes` has the number of conditions of each decision. */
static bool is_of_compound(const Function *function, Part part, guint index, const guint *sizes)
{
    if (function_site(function, part, index)->traits & TRAIT_DEAD)
        return false;
    if (part == PART_BRANCHES)
        return sizes[RECORD(function, part, Branch, index)->decision] > 1;
    if (part == PART_CONDITIONS)
        return sizes[RECORD(function, part, Condition, index)->decision] > 1;
    return part == PART_EVALUATIONS && RECORD(function, part, Evaluation, index)->values[1];
}

static void list_claims(Task *task, ProofScope scope)
{
    static const Part parts[] = {PART_NODES,       PART_BLOCKS,     PART_STATEMENTS, PART_CALLS,
                                 PART_BRANCHES,    PART_CONDITIONS, PART_EDGES,      PART_PAIRS,
                                 PART_EVALUATIONS, PART_PATHS};
    const Function *function = task->function;
    g_autofree guint *sizes = ZEROED(guint, function->parts[PART_DECISIONS].len);
    EACH_RECORD (const Condition, condition, function, PART_CONDITIONS)
        sizes[condition->decision]++;
    for (const Part *part = parts; part < parts + G_N_ELEMENTS(parts); part++)
        for (guint i = 0; i < function->parts[*part].len; i++) {
            Site *site = function_site(function, *part, i);
            const Site *twin = twin_site(function, *part, i);
            if (!twin || (scope != PROVE_ALL && !is_of_compound(function, *part, i, sizes)))
                continue;
            if (scope == PROVE_ALL || *part != PART_CONDITIONS)
                add_claim(task, site, site->count, &site->infeasible, twin->tests);
            Condition *condition = (Condition *)site;
            for (int value = 0; *part == PART_CONDITIONS && value < 2; value++)
                add_claim(task, site, condition->outcomes[value].count,
                          &condition->infeasible[value],
                          ((const Condition *)twin)->outcomes[value].tests);
        }
}

/* A large table's group is 1 + the first of its cells. The caller frees the result. */
static guint *group_rows(const Task *task, const Copy *copy)
{
    const Function *function = task->function;
    guint *groups = ZEROED(guint, copy->cell_count);
    EACH_RECORD (const TruthTable, table, function, PART_TRUTH_TABLES) {
        if (task->effort.aim != AIM_NEARBY || table->evaluation_count <= MOST_ROWS)
            continue;
        guint group = 0;
        for (guint i = 0; i < table->evaluation_count; i++) {
            const Site *twin = twin_site(function, PART_EVALUATIONS, table->first_evaluation + i);
            g_autoptr(GArray) cells = list_cells(function, twin ? twin->tests : 0);
            EACH_ELEMENT (const guint32, cell, cells) {
                guint own = *cell - copy->first_cell;
                if (own < copy->cell_count)
                    groups[own] = group = group ? group : own + 1;
            }
        }
    }
    return groups;
}

/* A cell must be infeasible in all of the copy's bodies. The first gives the reason. */
static void prove_copy(Task *task, const Instance *const *instances, guint count, Bits *wanted)
{
    const Copy *copy = instances[0]->copy;
    g_autofree const Answer **proofs = ZEROED(const Answer *, copy->cell_count);
    g_autofree guint *groups = group_rows(task, copy);
    for (guint i = count; i-- > 0;)
        keep_infeasible(instances[i]->subject, copy->cell_count, task->effort, groups, wanted,
                        proofs);
    for (guint cell = 0; cell < copy->cell_count; cell++)
        if (bits_has(wanted, cell))
            g_hash_table_insert(task->reasons, GUINT_TO_POINTER(copy->first_cell + cell),
                                spell_reason(instances[0], proofs[cell]));
}

static void prove_function(void *piece, G_GNUC_UNUSED void *data)
{
    Task *task = piece;
    const Function *function = task->function;
    g_autoptr(GPtrArray) instances = instances_of(function);
    const GPtrArray *copies = function->cells->copies;
    g_autoptr(GPtrArray) wanted = g_ptr_array_new_with_free_func(g_free);
    EACH (const Copy, copy, copies)
        g_ptr_array_add(wanted, bits_new(bits_words(copy->cell_count)));
    EACH_ELEMENT (const Claim, claim, task->claims) {
        g_autoptr(GArray) cells = list_cells(function, claim->cells);
        EACH_ELEMENT (const guint32, cell, cells) {
            guint copy = copy_with(function, *cell);
            bits_add(wanted->pdata[copy], *cell - ((const Copy *)copies->pdata[copy])->first_cell);
        }
    }
    const Instance *const *next = (const Instance *const *)instances->pdata;
    EACH (const Copy, copy, copies) {
        if (copy->bodies->len > 0)
            prove_copy(task, next, copy->bodies->len, wanted->pdata[copy_index]);
        next += copy->bodies->len;
    }
}

/* Where several ways lead to a record, its reason has that of each. NULL if one is not proved. */
static char *reason_for(const Task *task, const Claim *claim)
{
    g_autoptr(GArray) cells = list_cells(task->function, claim->cells);
    g_autoptr(GPtrArray) reasons = g_ptr_array_new();
    EACH_ELEMENT (const guint32, cell, cells) {
        char *reason = g_hash_table_lookup(task->reasons, GUINT_TO_POINTER(*cell));
        if (!reason)
            return NULL;
        if (reasons->len <= MOST_REASONS &&
            !g_ptr_array_find_with_equal_func(reasons, reason, g_str_equal, NULL))
            g_ptr_array_add(
                reasons, reasons->len < MOST_REASONS ? reason : "and likewise on the other ways");
    }
    g_ptr_array_add(reasons, NULL);
    return g_strjoinv("; ", (char **)reasons->pdata);
}

static void mark(Coverage *coverage, const Task *task)
{
    EACH_ELEMENT (const Claim, claim, task->claims) {
        g_autofree char *reason = reason_for(task, claim);
        if (reason)
            *claim->infeasible = g_string_chunk_insert_const(coverage->texts, reason);
    }
}

static void task_free(void *data)
{
    Task *task = data;
    g_array_unref(task->claims);
    g_hash_table_unref(task->reasons);
    g_free(task);
}

static int compare_tasks(const void *a, const void *b)
{
    return COMPARE((*(Task *const *)b)->claims->len, (*(Task *const *)a)->claims->len);
}

/* The largest come first, so that no core is left with one of them at the end. */
static GPtrArray *list_tasks(const Coverage *coverage, ProofScope scope, Effort effort)
{
    GPtrArray *tasks = g_ptr_array_new_with_free_func(task_free);
    EACH (Function, function, coverage->functions) {
        Task made = {function, effort, g_array_new(false, false, sizeof(Claim)),
                     g_hash_table_new_full(NULL, NULL, NULL, g_free)};
        Task *task = g_memdup2(&made, sizeof made);
        list_claims(task, scope);
        if (task->claims->len > 0)
            g_ptr_array_add(tasks, task);
        else
            task_free(task);
    }
    g_ptr_array_sort(tasks, compare_tasks);
    return tasks;
}

static void mark_by_end(Coverage *coverage, Site *site, const Reach *reach, const Place *end)
{
    if (site->count > 0 || site->infeasible || !reach || !reach->infeasible)
        return;
    g_autoptr(GString) reason = g_string_new(NULL);
    if (end != &site->place)
        g_string_printf(reason, "no run comes to %s:%u, since ", end->file->name, end->line);
    g_string_append(reason, reach->infeasible);
    site->infeasible = g_string_chunk_insert_const(coverage->texts, reason->str);
}

/* The requirements between functions have no cells, but each of their ends has to be reached. */
static void mark_between_functions(Coverage *coverage)
{
    g_autoptr(Reaches) reaches = reaches_new(coverage);
    EACH (Function, function, coverage->functions) {
        for (Part part = PART_COUPLINGS; part <= PART_STORES; part++) {
            for (guint i = 0; i < function->parts[part].len; i++) {
                Site *site = function_site(function, part, i);
                const FarEnd *far = part == PART_COUPLINGS ? ((Coupling *)site)->far : NULL;
                mark_by_end(coverage, site, reach_at(reaches, function, &site->place),
                            &site->place);
                if (far)
                    mark_by_end(coverage, site, reach_of_far_end(reaches, far), &far->site.place);
            }
        }
    }
}

bool prove(Coverage *coverage, ProofScope scope, double time_limit, GError **error)
{
    if (scope == PROVE_NOTHING)
        return true;
    if (!solver_start(error))
        return false;
    coverage_read_cells(coverage);
    if (scope == PROVE_ALL)
        warn_of_old_code(coverage);
    Effort effort = {steps_in(time_limit), scope == PROVE_ALL ? AIM_PROOF : AIM_NEARBY};
    g_autoptr(GPtrArray) tasks = list_tasks(coverage, scope, effort);
    run_parallel(tasks, prove_function, NULL, "Proving");
    EACH (const Task, task, tasks)
        mark(coverage, task);
    EACH (Function, function, coverage->functions)
        function_relist_lines(function);
    coverage_relist_lines(coverage);
    if (scope == PROVE_ALL)
        mark_between_functions(coverage);
    return !coverage->evidence || prove(coverage->evidence, scope, time_limit, error);
}
