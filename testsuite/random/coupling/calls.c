/* The requirements of call-targets and all-call-uses. */
#include "facts.h"
#include "variables.h"

static bool names_function(const struct expression *initializer, const struct function *function)
{
    EACH (const struct expression, element, initializer->operands)
        if (element->function == function)
            return true;
    return initializer->function == function;
}

static bool is_in_initializer(const GPtrArray *variables, const struct function *function)
{
    EACH (const struct variable, variable, variables)
        if (variable->initializer && names_function(variable->initializer, function))
            return true;
    return false;
}

static bool is_address_taken(const struct facts *facts, const struct function *function)
{
    EACH (const struct graph, graph, facts->graphs) {
        if (is_in_initializer(graph->function->variables, function))
            return true;
        EACH (const struct step, step, graph->steps)
            if (step->kind == STEP_FUNCTION && step->expression->function == function)
                return true;
    }
    return is_in_initializer(facts->program->globals, function);
}

static bool can_call(const struct facts *facts, const struct step *step,
                     const struct function *function)
{
    if (step->kind != STEP_CALL || !step->is_live)
        return false;
    const struct expression *callee = operand(step->expression, 0);
    if (callee->function)
        return callee->function == function;
    return callee->type == function->type && is_address_taken(facts, function);
}

static bool is_access(const struct step *step, const void *variable)
{
    if (step->kind != STEP_READ && step->kind != STEP_PASS && step->kind != STEP_WRITE)
        return false;
    return root_of(step->expression) && root_of(step->expression)->variable == variable;
}

static bool is_definition(const struct step *step, const void *variable)
{
    return step->kind == STEP_WRITE && is_access(step, variable);
}

/* The places of those of an argument or returned value, which `step` passes on. */
static GPtrArray *last_definitions(const struct step *step, const struct expression *value)
{
    GPtrArray *places = g_ptr_array_new();
    const struct variable *variable = plain_variable(value);
    if (!variable) {
        g_ptr_array_add(places, (void *)&value->start);
        return places;
    }
    g_autoptr(GPtrArray) earlier = steps_before(step, is_definition, variable);
    EACH (const struct step, other, earlier) {
        if (is_definition(other, variable))
            g_ptr_array_add(places, (void *)&root_of(other->expression)->place);
        else if (other->kind == STEP_ENTRY && variable->storage == STORAGE_PARAMETER)
            g_ptr_array_add(places, (void *)&variable->place);
    }
    return places;
}

static void require_from_each(struct facts *facts, const char *name, enum event_kind kind,
                              struct place at, const GPtrArray *definitions)
{
    EACH (const struct place, from, definitions)
        require_pair(facts, CRITERION_CALL_USES, name, (struct event){kind, at, *from});
}

static void find_argument_pairs(struct facts *facts, const struct step *call,
                                const struct graph *callee)
{
    for (guint i = 1; i < call->expression->operands->len; i++) {
        const struct variable *parameter = callee->function->variables->pdata[i - 1];
        g_autoptr(GPtrArray) definitions = last_definitions(call, operand(call->expression, i));
        g_autoptr(GPtrArray) early = steps_after(callee->steps->pdata[0], is_access, parameter);
        g_autofree char *name = g_strconcat("argument ", parameter->name, NULL);
        EACH (const struct step, step, early)
            if (is_access(step, parameter) && step->kind != STEP_WRITE)
                require_from_each(facts, name, EVENT_ARGUMENT, root_of(step->expression)->place,
                                  definitions);
    }
}

static void find_result_pairs(struct facts *facts, const struct step *call,
                              const struct graph *callee)
{
    EACH (const struct step, step, callee->steps) {
        if (step->kind != STEP_RETURN || !step->is_live)
            continue;
        g_autoptr(GPtrArray) definitions = last_definitions(step, step->expression);
        require_from_each(facts, "result", EVENT_RESULT, call->expression->place, definitions);
    }
}

static void find_as_caller(struct facts *facts, const struct step *call, const struct graph *callee)
{
    struct event event = {EVENT_TARGET, call->expression->place, callee->function->place};
    if (!operand(call->expression, 0)->function)
        require_pair(facts, CRITERION_CALL_TARGETS, "target", event);
    if (call->is_value_used)
        find_result_pairs(facts, call, callee);
}

void find_call_requirements(struct facts *facts, const struct graph *graph)
{
    EACH (const struct graph, other, facts->graphs) {
        EACH (const struct step, step, graph->steps)
            if (can_call(facts, step, other->function))
                find_as_caller(facts, step, other);
        EACH (const struct step, step, other->steps)
            if (can_call(facts, step, graph->function))
                find_argument_pairs(facts, step, graph);
    }
}
