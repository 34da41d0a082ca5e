/* Expressions into steps. Operands go left to right, so the first read of a variable is the
 * textually first; the generator sees to it that no other order would give other figures. */
#include "lower.h"

struct step *new_step(enum step_kind kind)
{
    struct step *step = g_new0(struct step, 1);
    step->kind = kind;
    step->next = g_ptr_array_new();
    return step;
}

struct step *new_outcome(const char *outcome)
{
    struct step *step = new_step(STEP_MARK);
    step->outcome = outcome;
    return step;
}

void jump(struct lowering *lowering, struct step *target)
{
    if (lowering->tail)
        g_ptr_array_add(lowering->tail->next, target);
    lowering->tail = NULL;
}

struct step *lay(struct lowering *lowering, struct step *step)
{
    jump(lowering, step);
    step->index = (int)lowering->graph->steps->len;
    g_ptr_array_add(lowering->graph->steps, step);
    lowering->tail = step;
    return step;
}

struct step *lay_mark(struct lowering *lowering)
{
    return lay(lowering, new_step(STEP_MARK));
}

struct step *lay_code(struct lowering *lowering, enum step_kind kind, int value)
{
    struct step *step = lay(lowering, new_step(kind));
    step->is_code = true;
    step->value = value;
    return step;
}

struct step *lay_start(struct lowering *lowering, struct place place)
{
    struct start start = {place, lay_mark(lowering), false};
    g_ptr_array_add(lowering->graph->starts, g_memdup2(&start, sizeof start));
    return start.step;
}

struct decision *add_decision(struct lowering *lowering, const char *kind,
                              const struct expression *test)
{
    struct decision *decision = g_new0(struct decision, 1);
    decision->kind = kind;
    decision->test = test;
    decision->outcomes = g_ptr_array_new();
    decision->conditions = g_ptr_array_new();
    g_ptr_array_add(lowering->graph->decisions, decision);
    return decision;
}

static void lay_operation(struct lowering *lowering, enum operation operation)
{
    lay_code(lowering, STEP_OPERATE, 0)->operation = operation;
}

static void lay_access(struct lowering *lowering, enum step_kind kind,
                       const struct expression *path)
{
    struct step *step = lay_code(lowering, kind, 0);
    step->expression = path;
    step->test = lowering->test;
}

static int cells_of(const struct expression *path)
{
    return path->member == WHOLE && !path->count ? object_cells(path->object) : 1;
}

/* Finding p->f reads p, and finding x[i] reads i. */
static void lower_address(struct lowering *lowering, const struct expression *path)
{
    if (path->object->type == TYPE_POINTER && path->member != WHOLE) {
        struct expression *pointer = reference(path->object);
        pointer->place = path->place;
        lower_value(lowering, pointer);
    } else {
        lay_code(lowering, STEP_ADDRESS, 0)->expression = path;
    }
    if (path->count)
        lower_value(lowering, path->operands[0]);
    else
        lay_code(lowering, STEP_PUSH, MAX(path->member, 0));
    lay_operation(lowering, OPERATION_ADD);
}

void lower_assignment(struct lowering *lowering, const struct expression *target,
                      enum operation operation, const struct expression *value)
{
    lower_address(lowering, target);
    if (operation != OPERATION_NONE) {
        lay_access(lowering, STEP_READ, target);
        lay_code(lowering, STEP_DUPLICATE, 0);
        lay_code(lowering, STEP_LOAD, 1);
    }
    lower_value(lowering, value);
    if (operation != OPERATION_NONE)
        lay_operation(lowering, operation);
    lay_code(lowering, STEP_STORE, cells_of(target));
    lay_access(lowering, STEP_WRITE, target);
}

static void lower_increment(struct lowering *lowering, const struct expression *expression)
{
    lower_assignment(lowering, expression->operands[0], expression->operation, constant(1));
    if (expression->kind == EXPRESSION_POSTFIX) {
        lay_code(lowering, STEP_PUSH, expression->operation == OPERATION_ADD ? -1 : 1);
        lay_operation(lowering, OPERATION_ADD);
    }
}

/* What is passed by address is used before the call and defined after it. */
static void lower_call(struct lowering *lowering, const struct expression *call)
{
    bool is_helper = call->kind == EXPRESSION_HELPER;
    bool reads = !is_helper || call->helper != HELPER_FILL;
    bool writes = !is_helper || call->helper != HELPER_PEEK;
    for (int i = 0; i < call->count; i++) {
        lower_value(lowering, call->operands[i]);
        if (reads && call->operands[i]->kind == EXPRESSION_ADDRESS)
            lay_access(lowering, STEP_READ, call->operands[i]->operands[0]);
    }
    lay_code(lowering, is_helper ? STEP_HELPER : STEP_CALL, 0)->expression = call;
    lay_code(lowering, STEP_MARK, 0); /* counts the returns */
    for (int i = 0; i < call->count; i++)
        if (writes && call->operands[i]->kind == EXPRESSION_ADDRESS)
            lay_access(lowering, STEP_WRITE, call->operands[i]->operands[0]);
}

static void lower_condition(struct lowering *lowering, struct decision *decision,
                            const struct expression *expression, struct fork fork)
{
    struct step *outer = lowering->test;
    struct condition condition = {expression, new_step(STEP_TEST)};
    g_ptr_array_add(decision->conditions, g_memdup2(&condition, sizeof condition));
    lay_start(lowering, expression->place);
    const GPtrArray *starts = lowering->graph->starts;
    ((struct start *)starts->pdata[starts->len - 1])->is_condition = true;
    lowering->test = condition.test;
    lower_value(lowering, expression);
    lowering->test = outer;
    lay(lowering, condition.test)->is_code = true;
    lay(lowering, new_outcome("true"));
    jump(lowering, fork.yes);
    lowering->tail = condition.test;
    lay(lowering, new_outcome("false"));
    jump(lowering, fork.no);
}

static void lower_branch(struct lowering *lowering, struct decision *decision,
                         const struct expression *expression, struct fork fork)
{
    if (!is_logical(expression)) {
        lower_condition(lowering, decision, expression, fork);
    } else if (expression->kind == EXPRESSION_NOT) {
        lower_branch(lowering, decision, expression->operands[0], (struct fork){fork.no, fork.yes});
    } else {
        struct step *right = new_step(STEP_MARK);
        struct fork left = expression->kind == EXPRESSION_AND ? (struct fork){right, fork.no}
                                                              : (struct fork){fork.yes, right};
        lower_branch(lowering, decision, expression->operands[0], left);
        lay(lowering, right);
        lower_branch(lowering, decision, expression->operands[1], fork);
    }
}

struct fork lower_test(struct lowering *lowering, const char *kind, const struct expression *test)
{
    struct fork fork = {new_outcome("true"), new_outcome("false")};
    if (!test || test->kind == EXPRESSION_CONSTANT) {
        jump(lowering, !test || test->value ? fork.yes : fork.no);
        return fork;
    }
    struct decision *decision = add_decision(lowering, kind, test);
    g_ptr_array_add(decision->outcomes, fork.yes);
    g_ptr_array_add(decision->outcomes, fork.no);
    lower_branch(lowering, decision, test, fork);
    return fork;
}

/* The 1 and the 0 that && and || yield are not in the source, and so in no node. */
static void lower_logical_value(struct lowering *lowering, const struct expression *expression)
{
    struct fork fork = lower_test(lowering, "expression", expression);
    struct step *join = new_step(STEP_MARK);
    lay(lowering, fork.yes);
    lay(lowering, new_step(STEP_PUSH))->value = 1;
    jump(lowering, join);
    lay(lowering, fork.no);
    lay(lowering, new_step(STEP_PUSH))->value = 0;
    lay(lowering, join);
}

static void lower_ternary(struct lowering *lowering, const struct expression *expression)
{
    struct fork fork = lower_test(lowering, "ternary", expression->operands[0]);
    struct step *join = new_step(STEP_MARK);
    lay(lowering, fork.yes);
    lower_value(lowering, expression->operands[1]);
    jump(lowering, join);
    lay(lowering, fork.no);
    lower_value(lowering, expression->operands[2]);
    lay(lowering, join);
}

static void lower_operands(struct lowering *lowering, const struct expression *expression)
{
    for (int i = 0; i < expression->count; i++)
        lower_value(lowering, expression->operands[i]);
}

/* A ! after a decision makes no node on its own. */
static void lower_negation(struct lowering *lowering, const struct expression *expression)
{
    lower_value(lowering, expression->operands[0]);
    lay(lowering, new_step(STEP_PUSH))->value = 0;
    lay(lowering, new_step(STEP_OPERATE))->operation = OPERATION_EQUAL;
}

void lower_value(struct lowering *lowering, const struct expression *expression)
{
    switch (expression->kind) {
    case EXPRESSION_CONSTANT:
        lay_code(lowering, STEP_PUSH, expression->value);
        break;
    case EXPRESSION_REFERENCE:
        lower_address(lowering, expression);
        lay_access(lowering, STEP_READ, expression);
        lay_code(lowering, STEP_LOAD, cells_of(expression));
        break;
    case EXPRESSION_ADDRESS:
        lower_address(lowering, expression->operands[0]);
        break;
    case EXPRESSION_NOT:
        lower_negation(lowering, expression);
        break;
    case EXPRESSION_BINARY:
        lower_operands(lowering, expression);
        lay_operation(lowering, expression->operation);
        break;
    case EXPRESSION_AND:
    case EXPRESSION_OR:
        lower_logical_value(lowering, expression);
        break;
    case EXPRESSION_TERNARY:
        lower_ternary(lowering, expression);
        break;
    case EXPRESSION_ASSIGN:
        lower_assignment(lowering, expression->operands[0], expression->operation,
                         expression->operands[1]);
        break;
    case EXPRESSION_STORE:
        lower_operands(lowering, expression);
        lay_code(lowering, STEP_STORE, 1);
        break;
    case EXPRESSION_COMMA:
        lower_value(lowering, expression->operands[0]);
        lay(lowering, new_step(STEP_POP));
        lower_value(lowering, expression->operands[1]);
        break;
    case EXPRESSION_PREFIX:
    case EXPRESSION_POSTFIX:
        lower_increment(lowering, expression);
        break;
    case EXPRESSION_CALL:
    case EXPRESSION_HELPER:
        lower_call(lowering, expression);
        break;
    default:
        lower_operands(lowering, expression);
    }
}
