/* The functions of testsuite/examples as syntax trees. Their figures are published, so they test
 * the oracle itself. */
#include "program.h"

#include <string.h>

static void set(struct statement *block, struct object *target, struct expression *value)
{
    append_expression(block, assign(reference(target), OPERATION_NONE, value));
}

static void update(struct statement *block, struct object *target, enum operation operation,
                   struct expression *value)
{
    append_expression(block, assign(reference(target), operation, value));
}

static struct expression *combine(struct object *left, enum operation operation,
                                  struct object *right)
{
    return binary(reference(left), operation, reference(right));
}

/* Appends an if or a while, and returns its body. */
static struct statement *open_body(struct statement *block, enum statement_kind kind,
                                   struct expression *test)
{
    struct statement *body = new_block();
    append(block, controlled(kind, test, body));
    return body;
}

static struct statement *open_else(struct statement *block)
{
    struct statement *last = block->items->pdata[block->items->len - 1];
    last->otherwise = new_block();
    return last->otherwise;
}

static struct object *add_local(struct program *program, struct function *function,
                                const char *name)
{
    struct object *object = new_object(program, function, name, TYPE_INT, STORAGE_LOCAL);
    append(function->body, declaration(object, NULL));
    return object;
}

static struct program *gcd(void)
{
    struct program *program = new_program();
    struct function *function = new_function(program, "gcd", true);
    struct object *big = new_object(program, function, "big", TYPE_INT, STORAGE_PARAMETER);
    struct object *small = new_object(program, function, "small", TYPE_INT, STORAGE_PARAMETER);
    struct object *rest = add_local(program, function, "rest");
    struct statement *body = function->body;

    struct statement *swap = open_body(body, STATEMENT_IF, combine(small, OPERATION_GREATER, big));
    set(swap, rest, reference(big));
    set(swap, big, reference(small));
    set(swap, small, reference(rest));
    set(body, rest, combine(big, OPERATION_REMAINDER, small));
    struct statement *loop =
        open_body(body, STATEMENT_WHILE, binary(reference(rest), OPERATION_UNEQUAL, constant(0)));
    set(loop, big, reference(small));
    set(loop, small, reference(rest));
    set(loop, rest, combine(big, OPERATION_REMAINDER, small));
    append(body, new_statement(STATEMENT_RETURN, reference(small)));
    return program;
}

/* Stands in for feof on a stream with one line: true from the second call on. */
static struct function *end_of_file(struct program *program)
{
    struct function *function = new_function(program, "at_end", true);
    struct object *calls = new_object(program, function, "calls", TYPE_INT, STORAGE_STATIC);
    new_object(program, function, "stream", TYPE_INT, STORAGE_PARAMETER);
    append(function->body, declaration(calls, NULL));
    append(function->body,
           new_statement(STATEMENT_RETURN,
                         increment(EXPRESSION_POSTFIX, reference(calls), OPERATION_ADD)));
    return function;
}

struct halve {
    struct object *in, *out, *d, *e, *t, *x, *c;
};

static struct expression *halve_difference(const struct halve *v)
{
    struct expression *twice = binary(constant(2), OPERATION_MULTIPLY, reference(v->x));
    return binary(binary(reference(v->c), OPERATION_SUBTRACT, twice), OPERATION_SUBTRACT,
                  reference(v->d));
}

/* The first two assignments stand in for fscanf reading "20 3". */
static void halve_line(struct statement *body, const struct halve *v)
{
    set(body, v->d, binary(reference(v->in), OPERATION_ADD, constant(20)));
    set(body, v->e, constant(3));
    set(body, v->x, constant(0));
    set(body, v->c, combine(v->d, OPERATION_ADD, v->d));
    struct statement *loop =
        open_body(body, STATEMENT_WHILE, combine(v->d, OPERATION_GREATER, v->e));
    update(loop, v->d, OPERATION_DIVIDE, constant(2));
    set(loop, v->t, halve_difference(v));
    set(open_body(loop, STATEMENT_IF, binary(reference(v->t), OPERATION_GREATER, constant(0))),
        v->c, binary(constant(2), OPERATION_MULTIPLY, halve_difference(v)));
    update(open_else(loop), v->x, OPERATION_ADD, reference(v->d));
    update(body, v->x, OPERATION_ADD, constant(8));
    set(body, v->d, constant(8));
}

static void halve_body(struct statement *body, const struct halve *v, struct function *at_end)
{
    set(body, v->in, constant(0));
    set(body, v->out, constant(1));
    struct expression *call = new_expression(EXPRESSION_CALL, reference(v->in), NULL);
    call->callee = at_end;
    halve_line(open_body(body, STATEMENT_WHILE, new_expression(EXPRESSION_NOT, call, NULL)), v);
    update(open_body(body, STATEMENT_IF, binary(reference(v->x), OPERATION_GREATER, constant(100))),
           v->x, OPERATION_DIVIDE, constant(2));
    set(open_else(body), v->x, constant(9));
    append_expression(
        body, helper_call(HELPER_MIX, reference(v->out), combine(v->d, OPERATION_ADD, v->e)));
    append_expression(body, helper_call(HELPER_MIX, reference(v->in), reference(v->out)));
    append(body, new_statement(STATEMENT_RETURN, constant(0)));
}

static struct program *halve(void)
{
    struct program *program = new_program();
    struct halve v;
    v.in = new_global(program, "in", TYPE_INT);
    v.out = new_global(program, "out", TYPE_INT);
    struct function *at_end = end_of_file(program);
    struct function *function = new_function(program, "halve", true);
    v.d = add_local(program, function, "d");
    v.e = add_local(program, function, "e");
    v.t = add_local(program, function, "t");
    v.x = add_local(program, function, "x");
    v.c = add_local(program, function, "c");
    halve_body(function->body, &v, at_end);
    return program;
}

struct program *example_program(const char *name)
{
    if (strcmp(name, "gcd") == 0)
        return gcd();
    return strcmp(name, "halve") == 0 ? halve() : NULL;
}
