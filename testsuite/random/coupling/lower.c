/* Turns a function into a graph. Operands go left to right. */
#include "graph.h"
#include "variables.h"

struct lowering {
    struct graph *graph;
    struct step *tail; /* NULL after a jump */
    struct step *exit, *after_loop, *end_of_body;
    const struct expression *condition;
};

static void lower_value(struct lowering *lowering, const struct expression *expression);
static void lower_statement(struct lowering *lowering, const struct statement *statement);

static struct step *new_step(struct lowering *lowering, enum step_kind kind)
{
    struct step *step = g_new0(struct step, 1);
    step->kind = kind;
    step->successors = g_ptr_array_new();
    step->predecessors = g_ptr_array_new();
    g_ptr_array_add(lowering->graph->steps, step);
    return step;
}

/* Goes to one step, and goes on laying after another, or as dead code if that is NULL. */
static void jump(struct lowering *lowering, struct step *target, struct step *next)
{
    if (lowering->tail)
        g_ptr_array_add(lowering->tail->successors, target);
    lowering->tail = next;
}

static struct step *lay(struct lowering *lowering, enum step_kind kind,
                        const struct expression *expression)
{
    struct step *step = new_step(lowering, kind);
    step->expression = expression;
    step->condition = lowering->condition;
    jump(lowering, step, step);
    return step;
}

/* Lays what is read to find an lvalue. */
static void lower_address(struct lowering *lowering, const struct expression *lvalue)
{
    if (lvalue->kind == EXPRESSION_INDIRECT)
        lower_value(lowering, operand(lvalue, 0));
    else if (lvalue->kind != EXPRESSION_VARIABLE)
        lower_address(lowering, operand(lvalue, 0));
    if (lvalue->kind == EXPRESSION_ELEMENT)
        lower_value(lowering, operand(lvalue, 1));
}

static void lower_test(struct lowering *lowering, const struct expression *test, struct step *yes,
                       struct step *no)
{
    if (test->kind == EXPRESSION_AND || test->kind == EXPRESSION_OR) {
        struct step *right = new_step(lowering, STEP_MARK);
        bool is_and = test->kind == EXPRESSION_AND;
        lower_test(lowering, operand(test, 0), is_and ? right : yes, is_and ? no : right);
        lowering->tail = right;
        lower_test(lowering, operand(test, 1), yes, no);
        return;
    }
    lowering->condition = test;
    lower_value(lowering, test);
    struct step *fork = lay(lowering, STEP_TEST, test);
    lowering->condition = NULL;
    jump(lowering, yes, fork);
    jump(lowering, no, NULL);
}

/* Lays a test and goes on where it is true. Returns where it leads if false. */
static struct step *lower_guard(struct lowering *lowering, const struct expression *test)
{
    struct step *yes = new_step(lowering, STEP_MARK), *no = new_step(lowering, STEP_MARK);
    lower_test(lowering, test, yes, no);
    lowering->tail = yes;
    return no;
}

static void lower_ternary(struct lowering *lowering, const struct expression *ternary)
{
    struct step *otherwise = lower_guard(lowering, operand(ternary, 0));
    struct step *join = new_step(lowering, STEP_MARK);
    lower_value(lowering, operand(ternary, 1));
    jump(lowering, join, otherwise);
    lower_value(lowering, operand(ternary, 2));
    jump(lowering, join, join);
}

static void lower_assignment(struct lowering *lowering, const struct expression *assignment)
{
    const struct expression *target = operand(assignment, 0);
    lower_address(lowering, target);
    if (assignment->operation)
        lay(lowering, STEP_READ, target);
    if (assignment->kind == EXPRESSION_ASSIGN)
        lower_value(lowering, operand(assignment, 1));
    lay(lowering, STEP_WRITE, target);
}

static void lower_call(struct lowering *lowering, const struct expression *call, bool is_value_used)
{
    for (guint i = operand(call, 0)->function ? 1 : 0; i < call->operands->len; i++) {
        lower_value(lowering, operand(call, i));
        if (used_by_address(call, i))
            lay(lowering, STEP_PASS, used_by_address(call, i));
    }
    lay(lowering, STEP_CALL, call)->is_value_used = is_value_used;
    for (guint i = 1; i < call->operands->len; i++)
        if (defined_by_address(call, i))
            lay(lowering, STEP_WRITE, defined_by_address(call, i));
}

static void lower_value(struct lowering *lowering, const struct expression *expression)
{
    if (is_lvalue(expression)) {
        lower_address(lowering, expression);
        lay(lowering, STEP_READ, expression);
    } else if (expression->kind == EXPRESSION_ADDRESS) {
        lower_address(lowering, operand(expression, 0));
    } else if (expression->kind == EXPRESSION_FUNCTION) {
        lay(lowering, STEP_FUNCTION, expression);
    } else if (expression->kind == EXPRESSION_TERNARY) {
        lower_ternary(lowering, expression);
    } else if (expression->kind == EXPRESSION_CALL) {
        lower_call(lowering, expression, true);
    } else if (expression->kind >= EXPRESSION_ASSIGN) {
        lower_assignment(lowering, expression);
    } else {
        EACH (const struct expression, part, expression->operands)
            lower_value(lowering, part);
    }
}

static void lower_if(struct lowering *lowering, const struct statement *statement)
{
    struct step *otherwise = lower_guard(lowering, statement->expression);
    struct step *join = new_step(lowering, STEP_MARK);
    lower_statement(lowering, statement->body);
    jump(lowering, join, otherwise);
    lower_statement(lowering, statement->otherwise);
    jump(lowering, join, join);
}

static void lower_loop(struct lowering *lowering, const struct statement *loop)
{
    struct step *test = new_step(lowering, STEP_MARK), *body = new_step(lowering, STEP_MARK);
    struct lowering inside = *lowering;
    inside.after_loop = new_step(lowering, STEP_MARK);
    inside.end_of_body = new_step(lowering, STEP_MARK);
    lower_statement(&inside, loop->first_clause);
    jump(&inside, loop->kind == STATEMENT_DO ? body : test, body);
    lower_statement(&inside, loop->body);
    jump(&inside, inside.end_of_body, inside.end_of_body);
    lower_statement(&inside, loop->third_clause);
    jump(&inside, test, test);
    lower_test(&inside, loop->expression, body, inside.after_loop);
    lowering->tail = inside.after_loop;
}

/* The statement may be NULL. */
static void lower_statement(struct lowering *lowering, const struct statement *statement)
{
    if (!statement)
        return;
    const struct expression *expression = statement->expression;
    if (statement->kind != STATEMENT_BLOCK)
        lay(lowering, STEP_STATEMENT, NULL)->statement = statement;
    switch (statement->kind) {
    case STATEMENT_BLOCK:
        EACH (const struct statement, item, statement->items)
            lower_statement(lowering, item);
        break;
    case STATEMENT_EXPRESSION:
    case STATEMENT_DECLARATION:
        if (expression->kind == EXPRESSION_CALL)
            lower_call(lowering, expression, false);
        else
            lower_value(lowering, expression);
        break;
    case STATEMENT_RETURN:
        if (expression) {
            lower_value(lowering, expression);
            lay(lowering, STEP_RETURN, expression);
        }
        jump(lowering, lowering->exit, NULL);
        break;
    case STATEMENT_BREAK:
        jump(lowering, lowering->after_loop, NULL);
        break;
    case STATEMENT_CONTINUE:
        jump(lowering, lowering->end_of_body, NULL);
        break;
    case STATEMENT_IF:
        lower_if(lowering, statement);
        break;
    default:
        lower_loop(lowering, statement);
    }
}

struct graph *lower_function(const struct function *function)
{
    struct graph *graph = g_new0(struct graph, 1);
    *graph = (struct graph){function, g_ptr_array_new()};
    struct lowering lowering = {.graph = graph};
    struct step *entry = lay(&lowering, STEP_ENTRY, NULL);
    lowering.exit = new_step(&lowering, STEP_EXIT);
    lower_statement(&lowering, function->body);
    jump(&lowering, lowering.exit, NULL);

    g_autoptr(GPtrArray) live = steps_after(entry, NULL, NULL);
    g_ptr_array_add(live, entry);
    EACH (struct step, step, live) {
        step->is_live = true;
        EACH (struct step, next, step->successors)
            g_ptr_array_add(next->predecessors, step);
    }
    return graph;
}
