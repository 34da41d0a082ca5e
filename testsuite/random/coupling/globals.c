/* The requirements of all-global-uses. A variable is given as an lvalue that reads it. */
#include "facts.h"
#include "variables.h"

static bool is_definition(const struct step *step, const void *variable)
{
    return step->kind == STEP_WRITE && defines(step->expression, variable);
}

static bool is_read_of_global(const struct step *step)
{
    if (step->kind != STEP_READ && step->kind != STEP_PASS)
        return false;
    return root_of(step->expression) && !is_in_frame(root_of(step->expression)->variable);
}

/* Whether other functions can run at one of the steps. Frees the list. */
static bool has_border(GPtrArray *steps)
{
    bool found = false;
    EACH (const struct step, step, steps)
        found |= step->kind == STEP_ENTRY || step->kind == STEP_EXIT || step->kind == STEP_CALL;
    g_ptr_array_unref(steps);
    return found;
}

/* Whether the read is part of a use that began earlier in its node or condition, and since the last
 * call. */
static bool is_repeated(const struct step *read)
{
    g_autofree char *path = variable_path(read->expression);
    for (const struct step *step = read; step->predecessors->len == 1;) {
        step = step->predecessors->pdata[0];
        if (step->kind == STEP_TEST || step->kind == STEP_CALL)
            break;
        if (!is_read_of_global(step) || step->condition != read->condition)
            continue;
        g_autofree char *other = variable_path(step->expression);
        if (g_str_equal(path, other))
            return true;
    }
    return false;
}

static void find_pairs(struct facts *facts, const struct expression *use)
{
    const struct expression *root = root_of(use);
    g_autofree char *path = variable_path(use), *name = g_strconcat("global ", path, NULL);
    struct event event = {EVENT_GLOBAL, root->place, root->variable->place};
    require_pair(facts, CRITERION_GLOBAL_USES, name, event);
    EACH (const struct graph, graph, facts->graphs) {
        EACH (const struct step, step, graph->steps) {
            if (!step->is_live || !is_definition(step, use) ||
                !has_border(steps_after(step, is_definition, use)))
                continue;
            event.from = root_of(step->expression)->place;
            require_pair(facts, CRITERION_GLOBAL_USES, name, event);
        }
    }
}

void find_global_requirements(struct facts *facts, const struct graph *graph)
{
    EACH (const struct step, step, graph->steps)
        if (step->is_live && is_read_of_global(step) && !is_repeated(step) &&
            has_border(steps_before(step, is_definition, step->expression)))
            find_pairs(facts, step->expression);
}
