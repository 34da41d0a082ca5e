#include "tools/coverage/advice/search.h"

#include "tools/solver/behind.h"
#include "tools/solver/explore.h"

enum {
    MOST_NODES = 100000
};

Region *region_before(const Instance *instance, Cell cell)
{
    const States *states = subject_states(instance->subject);
    return states ? region_new(instance->body, states, cell, MOST_NODES) : NULL;
}

static guint hash_cause(const void *cause)
{
    return g_direct_hash(((const Cause *)cause)->site);
}

static gboolean equal_causes(const void *a, const void *b)
{
    const Cause *first = a, *second = b;
    return first->site == second->site && g_strcmp0(first->outcome, second->outcome) == 0;
}

static void candidate_free(void *data)
{
    Candidate *candidate = data;
    g_clear_pointer(&candidate->script, script_free);
    g_array_unref(candidate->claims);
    g_free(candidate);
}

Prospects *prospects_new(const Function *function)
{
    Prospects made = {function,
                      g_hash_table_new_full(hash_cause, equal_causes, NULL, candidate_free),
                      .missed = g_ptr_array_new_with_free_func(g_free)};
    return g_memdup2(&made, sizeof made);
}

void prospects_free(Prospects *prospects)
{
    g_hash_table_unref(prospects->candidates);
    g_ptr_array_unref(prospects->missed);
    g_free(prospects);
}

Workbench workbench_open(const Function *function, const GPtrArray *criteria)
{
    Needs *needs = needs_new(function, criteria);
    return (Workbench){needs, needs->needs->len ? instances_of(function) : g_ptr_array_new()};
}

void workbench_clear(Workbench *bench)
{
    needs_free(bench->needs);
    g_ptr_array_unref(bench->instances);
}

static Judge start_judge(Prospects *prospects, const Workbench *bench, guint index)
{
    const Instance *instance = bench->instances->pdata[index];
    return (Judge){prospects,
                   bench->needs,
                   instance,
                   index,
                   copy_with(prospects->function, instance->copy->first_cell),
                   .missed = prospects->missed->pdata[index]};
}

static void count_missed(Prospects *prospects, const Workbench *bench)
{
    tally_start(bench->needs);
    prospects->missed_needs = 0;
    EACH (const Instance, instance, bench->instances) {
        Judge judge = start_judge(prospects, bench, instance_index);
        for (Cell cell = 0; cell < instance->copy->cell_count; cell++)
            if (bits_has(judge.missed, cell)) {
                tally_cell(bench->needs, &bench->needs->uses[judge.copy][cell]);
                prospects->missed_needs = MAX(bench->needs->met->len, 1);
            }
    }
}

/* Without IR: the call, and the outcomes of the tests that were reached. */
static void search_records(Prospects *prospects, Needs *needs, guint index)
{
    const Function *function = prospects->function;
    const Copy *copy = function->cells->copies->pdata[index];
    g_autofree NamedOutcome *outcomes = name_counters(function, copy);
    g_autoptr(GArray) claims = g_array_new(false, false, sizeof(Cell));
    for (Cell cell = 0; cell < copy->cell_count; cell += 2) {
        const NamedOutcome *outcome = &outcomes[cell / 2];
        if (!outcome->was_tested || outcome->value.count > 0 || !needs->uses[index][cell].is_useful)
            continue;
        tally_start(needs);
        tally_cell(needs, &needs->uses[index][cell]);
        g_array_append_val(g_array_set_size(claims, 0), cell);
        offer(prospects, needs,
              (Candidate){.cause = {outcome->site, outcome->label},
                          .copy = index,
                          .target = cell,
                          .claims = claims,
                          .score = 1,
                          .is_unsure = true});
    }
}

void search_by_simulation(Prospects *prospects, const Workbench *bench)
{
    const Function *function = prospects->function;
    if (bench->needs->needs->len == 0)
        return;
    EACH (const Instance, instance, bench->instances) {
        guint count = instance->copy->cell_count;
        g_ptr_array_add(prospects->missed, bits_new(bits_words(count)));
        Judge judge = start_judge(prospects, bench, instance_index);
        for (Cell cell = 0; instance->subject && cell < count; cell++)
            if (bench->needs->uses[judge.copy][cell].is_useful)
                bits_add(judge.missed, cell);
        if (instance->subject)
            explore(instance->body, count, NULL, judge_run, &judge);
    }
    count_missed(prospects, bench);
    for (guint i = 0; function->cells && i < function->cells->copies->len; i++)
        if (((const Copy *)function->cells->copies->pdata[i])->bodies->len == 0)
            search_records(prospects, bench->needs, i);
    if (function->site.count > 0 || bench->instances->len > 0)
        return;
    g_autoptr(GArray) none = g_array_new(false, false, sizeof(Cell));
    tally_start(bench->needs);
    offer(prospects, bench->needs, (Candidate){.cause.site = &function->site, .claims = none});
}

/* A run that goes straight to the cell, whatever the values say. NULL if there is no way. */
static Script *blind_script(const Instance *instance, Cell cell)
{
    g_autoptr(Region) region = region_before(instance, cell);
    g_autoptr(GArray) way = region && region->is_whole ? region_way(region, G_MAXUINT) : NULL;
    if (!way)
        return NULL;
    Script *script = script_new(0);
    g_array_append_vals(script->guide, way->data, way->len);
    return script;
}

/* What lies behind a cell for which no run is found is out of reach as well, or waits for its
 * entry. */
static void follow_answer(Judge *judge, Cell cell, const Answer *answer)
{
    const Instance *instance = judge->instance;
    bool is_found = answer->kind == ANSWER_FEASIBLE;
    if (!is_found && subject_states(instance->subject)) {
        guint count = instance->copy->cell_count;
        g_autofree Bits *behind =
            cells_behind(instance->body, subject_states(instance->subject), cell, count);
        for (guint i = 0; i < bits_words(count); i++)
            judge->missed[i] &= ~behind[i];
    }
    if (is_found)
        explore(instance->body, instance->copy->cell_count, answer->script, judge_run, judge);
    if (bits_has(judge->missed, cell) && (is_found || answer->kind == ANSWER_UNKNOWN)) {
        g_autoptr(Script) script =
            is_found ? script_copy(answer->script) : blind_script(instance, cell);
        g_autoptr(Simulator) simulator = simulator_new(instance->body);
        Judge insisting = *judge;
        insisting.insists = true;
        insisting.insisted = cell;
        if (script)
            judge_run(script, simulate(simulator, script), &insisting);
    }
    bits_remove(judge->missed, cell);
}

void search_by_solver(Prospects *prospects, const Workbench *bench, Effort effort,
                      guint64 most_steps)
{
    enum {
        STEPS_TO_START = 50000 /* what a question costs beyond Z3's own count */
    };
    guint64 steps = 0;
    EACH (const Instance, instance, bench->instances) {
        Judge judge = start_judge(prospects, bench, instance_index);
        for (Cell is_flag = 0; is_flag < 2; is_flag++)
            for (Cell cell = is_flag; cell < instance->copy->cell_count && steps < most_steps;
                 cell += 2) {
                if (!bits_has(judge.missed, cell))
                    continue;
                const Answer *answer = subject_solve(instance->subject, cell, effort);
                steps += answer->steps + STEPS_TO_START;
                follow_answer(&judge, cell, answer);
            }
    }
    count_missed(prospects, bench);
}
