/* Each outcome has a counter of its own, which is the first probe where its edge leads. */
#include "tools/coverage/proofs/instances.h"

static void name_cells(const Function *function, const Copy *copy, TestSet cells,
                       NamedOutcome outcome, NamedOutcome *by_counter)
{
    g_autoptr(GArray) all = list_cells(function, cells);
    EACH_ELEMENT (const guint32, cell, all)
        if (*cell - copy->first_cell < copy->cell_count)
            by_counter[(*cell - copy->first_cell) / 2] = outcome;
}

NamedOutcome *name_counters(const Function *function, const Copy *copy)
{
    NamedOutcome *by_counter = ZEROED(NamedOutcome, copy->cell_count / 2);
    EACH_RECORD (const Condition, condition, function, PART_CONDITIONS) {
        const Condition *twin =
            (const Condition *)twin_site(function, PART_CONDITIONS, condition_index);
        for (int value = 0; twin && value < 2; value++)
            name_cells(function, copy, twin->outcomes[value].tests,
                       (NamedOutcome){&condition->site, &condition->site, condition->text,
                                      value ? "true" : "false", condition->outcomes[value],
                                      condition->site.count > 0},
                       by_counter);
    }
    bool was_made = false;
    EACH_RECORD (const Branch, branch, function, PART_BRANCHES) {
        if (branch_index == 0 || branch[-1].decision != branch->decision)
            was_made = decision_was_made(function, branch);
        const Decision *decision = RECORD(function, PART_DECISIONS, Decision, branch->decision);
        const Site *twin = twin_site(function, PART_BRANCHES, branch_index);
        if (twin && decision->kind == DECISION_SWITCH)
            name_cells(function, copy, twin->tests,
                       (NamedOutcome){&decision->site,
                                      &branch->site,
                                      decision->text,
                                      branch->written,
                                      {branch->site.count, branch->site.tests},
                                      was_made},
                       by_counter);
    }
    return by_counter;
}

/* G_MAXUINT if there is none. */
static guint first_counter(const Body *body, guint block)
{
    for (guint at = BLOCK(body, block)->first; at < BLOCK(body, block)->last; at++)
        if (INSTRUCTION(body, at)->opcode == IR_COUNT && INSTRUCTION(body, at)->state < 0)
            return (guint)INSTRUCTION(body, at)->number;
    return G_MAXUINT;
}

static void name_edges(Instance *instance, const NamedOutcome *by_counter)
{
    const Body *body = instance->body = subject_body(instance->subject);
    instance->outcomes = ZEROED(NamedOutcome, body->edges->len);
    EACH_ELEMENT (const IrEdge, edge, body->edges) {
        IrOpcode end = edge_origin(body, edge_index)->opcode;
        guint counter = first_counter(body, (guint)edge->target);
        if (end != IR_GOTO && counter < instance->copy->cell_count / 2)
            instance->outcomes[edge_index] = by_counter[counter];
    }
}

static void instance_free(void *data)
{
    Instance *instance = data;
    g_clear_pointer(&instance->subject, subject_free);
    g_free(instance->outcomes);
    g_free(instance);
}

GPtrArray *instances_of(const Function *function)
{
    GPtrArray *instances = g_ptr_array_new_with_free_func(instance_free);
    if (!function->cells || !(function->measures & MEASURE_BLOCKS))
        return instances;
    EACH (const Copy, copy, function->cells->copies) {
        g_autofree NamedOutcome *by_counter = name_counters(function, copy);
        EACH_ELEMENT (const StoredIr, stored, copy->bodies) {
            Instance made = {function, copy, .subject = subject_new(stored->code, stored->names)};
            if (made.subject)
                name_edges(&made, by_counter);
            g_ptr_array_add(instances, g_memdup2(&made, sizeof made));
        }
    }
    return instances;
}

const Call *last_call_in(const Instance *instance, Cell cell)
{
    const Function *function = instance->function;
    const Call *last = NULL;
    EACH_RECORD (const Call, call, function, PART_CALLS) {
        const Site *twin = twin_site(function, PART_CALLS, call_index);
        g_autoptr(GArray) cells = list_cells(function, twin ? twin->tests : 0);
        EACH_ELEMENT (const guint32, own, cells)
            last = *own == instance->copy->first_cell + cell ? call : last;
    }
    return last;
}

void warn_of_old_code(Coverage *coverage)
{
    guint count = 0;
    EACH (const Function, function, coverage->functions)
        if (function->cells && function->cells->copies->len > 0 &&
            !(function->traits & FUNCTION_INITIALIZER))
            count += ((const Copy *)function->cells->copies->pdata[0])->bodies->len == 0;
    if (count > 0 && !coverage->has_old_code)
        coverage_warn(coverage,
                      "an earlier blkflow compiled %u of the functions, so the solver cannot read "
                      "them; rebuild them",
                      count);
    coverage->has_old_code = count > 0;
}
