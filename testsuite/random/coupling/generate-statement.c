/* Draws statements. One whose parts are not found is left out. */
#include "generate.h"

enum {
    FILLS_ZERO = 9, /* the amount for which `fill` writes 0 */
};

static struct expression *spend_call(void)
{
    return call(helper(HELPER_SPEND), NULL);
}

static struct expression *both(struct expression *left, struct expression *right)
{
    return new_expression(EXPRESSION_AND, &int_type, left, right);
}

static void append_assignment(struct statement *block, struct expression *target,
                              struct expression *value)
{
    if (target && value)
        append_expression(block, assign(target, value));
}

static struct expression *draw_ternary(struct generator *generator)
{
    struct expression *test = draw_test(generator);
    generator->is_beside_call = false;
    struct expression *first = draw_integer(generator), *second = draw_integer(generator);
    if (first->kind == EXPRESSION_CONSTANT && second->kind == EXPRESSION_CONSTANT)
        second->value = first->value + 2;
    struct expression *ternary = new_expression(EXPRESSION_TERNARY, &int_type, test, first);
    g_ptr_array_add(ternary->operands, second);
    return ternary;
}

static void draw_assignment(struct generator *generator, struct statement *block)
{
    struct expression *target = draw_lvalue(generator, NULL, PURPOSE_WRITE);
    if (!target)
        return;
    if (target->variable)
        begin_expression(generator);
    bool is_ternary = target->variable && chance(generator, 15);
    append_assignment(block, target,
                      is_ternary ? draw_ternary(generator) : draw_integer(generator));
}

static void draw_update(struct generator *generator, struct statement *block)
{
    struct expression *target = draw_lvalue(generator, NULL, PURPOSE_UPDATE), *update;
    if (!target)
        return;
    if (chance(generator, 50)) {
        bool is_postfix = target->kind != EXPRESSION_INDIRECT && chance(generator, 50);
        update = new_expression(is_postfix ? EXPRESSION_POSTFIX : EXPRESSION_PREFIX, target->type,
                                target, NULL);
        update->operation = chance(generator, 50) ? '+' : '-';
    } else {
        update = assign(target, draw_integer(generator));
        update->operation = operand(update, 1)->kind == EXPRESSION_CONSTANT ? '+' : '^';
    }
    append_expression(block, update);
}

static void draw_observation(struct generator *generator, struct statement *block)
{
    append_expression(block, call(helper(HELPER_OBSERVE), draw_integer(generator), NULL));
}

static void draw_copy(struct generator *generator, struct statement *block)
{
    const struct type *type = pick(generator, generator->program->structs);
    if (!generator->has_copies)
        return;
    struct expression *target = draw_lvalue(generator, type, PURPOSE_WRITE);
    append_assignment(block, target, draw_value(generator, type));
}

static void draw_pointer_assignment(struct generator *generator, struct statement *block)
{
    const struct type *type = pointer_to(pick(generator, generator->program->structs), false);
    struct expression *target = draw_lvalue(generator, type, PURPOSE_WRITE);
    if (target && target->variable && !is_in_frame(target->variable))
        append_assignment(block, target, allocation(type->target));
    else
        append_assignment(block, target, draw_global_pointer(generator, type));
}

static void draw_function_assignment(struct generator *generator, struct statement *block)
{
    const struct type *type = pick(generator, generator->program->signatures);
    struct expression *target = draw_lvalue(generator, type, PURPOSE_WRITE);
    if (target)
        append_assignment(block, target, draw_value(generator, type));
}

static void draw_tested_access(struct generator *generator, struct statement *block)
{
    const struct type *type = pointer_to(pick(generator, generator->program->structs), false);
    struct expression *pointer = NULL;
    for (int i = 0; i < 4 && !(pointer && pointer->member); i++)
        pointer = draw_lvalue(generator, type, PURPOSE_READ);
    if (!pointer || !pointer->member)
        return;
    struct statement *body = append(block, STATEMENT_IF, pointer)->body;
    generator->tested = pointer;
    if (chance(generator, 50)) {
        draw_assignment(generator, body);
        return;
    }
    struct expression *value = draw_lvalue(generator, NULL, PURPOSE_READ);
    if (value)
        append_expression(body, call(helper(HELPER_OBSERVE), value, NULL));
}

/* memset and memmove, which often write the value that was there. */
static void draw_overwrite(struct generator *generator, struct statement *block)
{
    const struct type *type = pick(generator, generator->program->structs);
    struct expression *target = draw_value(generator, pointer_to(type, false));
    bool is_copy = chance(generator, 40);
    struct expression *source =
        is_copy ? draw_value(generator, pointer_to(type, true)) : constant(0);
    if (target && source)
        append_expression(block, call(helper(is_copy ? HELPER_MEMMOVE : HELPER_MEMSET), target,
                                      source, size_of(type), NULL));
}

/* malloc tends to return the block that was just freed, and so must end the stores to it. */
static void draw_renewal(struct generator *generator, struct statement *block)
{
    const struct variable *owned = generator->owned;
    if (!owned)
        return;
    const struct type *type = owned->type->target;
    append_expression(block, call(helper(HELPER_FREE), variable_name(owned), NULL));
    if (chance(generator, 30)) {
        append_assignment(block, variable_name(owned), allocation(type));
        return;
    }
    append_assignment(block, variable_name(owned),
                      call(helper(HELPER_MALLOC), size_of(type), NULL));
    append_expression(block, call(helper(HELPER_WIPE), variable_name(owned), size_of(type), NULL));
}

/* A store, a write that may leave the same value there, and a load. */
static void draw_rewrite(struct generator *generator, struct statement *block)
{
    const struct type *type = pointer_to(pick(generator, generator->program->structs), false);
    bool renews = generator->owned && chance(generator, 60);
    struct expression *pointer =
        renews ? variable_name(generator->owned) : draw_lvalue(generator, type, PURPOSE_READ);
    if (!pointer || !pointer->variable)
        return;
    generator->tested = pointer;
    struct expression *member = draw_lvalue(generator, NULL, PURPOSE_UPDATE);
    if (!member)
        return;
    append_assignment(block, member, constant(0));
    struct statement *middle = block;
    if (chance(generator, 40))
        middle = append(block, STATEMENT_IF, draw_test(generator))->body;
    if (renews)
        draw_renewal(generator, middle);
    else if (member->type == &int_type && chance(generator, 70))
        append_expression(middle,
                          call(helper(HELPER_PEEK + below(generator, 3)),
                               address_of(copy_expression(member)), constant(FILLS_ZERO), NULL));
    else if (chance(generator, 30))
        append_assignment(middle, copy_expression(member), constant(0));
    else
        append_expression(middle, call(helper(HELPER_MEMSET), copy_expression(pointer), constant(0),
                                       size_of(type->target), NULL));
    append_expression(block, call(helper(HELPER_OBSERVE), copy_expression(member), NULL));
}

void use_call(struct generator *generator, struct statement *block, struct expression *call)
{
    const struct type *type = call->type;
    struct expression *target = NULL;
    if (type != &void_type && chance(generator, 75))
        target = draw_lvalue(generator, type->kind == TYPE_STRUCT ? type : NULL, PURPOSE_WRITE);
    append_expression(block, target ? assign(target, call) : call);
}

static void draw_unguarded_call(struct generator *generator, struct statement *block)
{
    struct expression *made = draw_plain_call(generator, NULL);
    if (made)
        use_call(generator, block, made);
}

static void append_guarded_call(struct generator *generator, struct statement *block,
                                struct expression *test, struct expression *callee)
{
    struct expression *made = draw_call(generator, callee);
    if (!made)
        return;
    struct statement *body = append(block, STATEMENT_IF, test)->body;
    const struct type *result = generator->function->type->target;
    if (made->type == result && result != &void_type && chance(generator, 15))
        append(body, STATEMENT_RETURN, made);
    else
        use_call(generator, body, made);
}

static void draw_direct_call(struct generator *generator, struct statement *block)
{
    const struct function *callee = generator->function;
    if (chance(generator, 75))
        callee = pick_function(generator, callee->place.file, NULL);
    append_guarded_call(generator, block, spend_call(), function_name(callee));
}

static void draw_indirect_call(struct generator *generator, struct statement *block)
{
    const struct type *type = pick(generator, generator->program->signatures);
    struct expression *callee = draw_lvalue(generator, type, PURPOSE_READ);
    if (callee)
        append_guarded_call(
            generator, block,
            callee->member ? both(copy_expression(callee), spend_call()) : spend_call(), callee);
}

void draw_return(struct generator *generator, struct statement *block)
{
    const struct type *type = generator->function->type->target;
    struct expression *value = NULL;
    begin_expression(generator);
    if (type != &void_type && chance(generator, 15))
        value = draw_plain_call(generator, type);
    while (type != &void_type && !value) {
        begin_expression(generator);
        value = type->kind == TYPE_INTEGER && chance(generator, 10) ? draw_ternary(generator)
                                                                    : draw_value(generator, type);
    }
    append(block, STATEMENT_RETURN, value);
}

static void draw_block(struct generator *generator, struct statement *block, int jump_percent)
{
    for (int count = 1 + below(generator, 3); count > 0 && generator->budget > 0; count--)
        draw_statement(generator, block);
    if (!chance(generator, jump_percent))
        return;
    if (generator->loops && chance(generator, 70))
        append(block, chance(generator, 50) ? STATEMENT_BREAK : STATEMENT_CONTINUE, NULL);
    else
        draw_return(generator, block);
    if (chance(generator, 15))
        draw_statement(generator, block); /* dead code */
}

static void draw_if(struct generator *generator, struct statement *block)
{
    struct statement *statement = append(block, STATEMENT_IF, draw_test(generator));
    draw_block(generator, statement->body, 25);
    if (chance(generator, 40)) {
        statement->otherwise = new_block();
        draw_block(generator, statement->otherwise, 5);
    }
}

static struct statement *draw_for(struct generator *generator, struct statement *block)
{
    const struct variable *counter = generator->counter;
    struct expression *test =
        binary(variable_name(counter), '<', constant(2 + below(generator, 2)));
    struct expression *next =
        new_expression(EXPRESSION_POSTFIX, &int_type, variable_name(counter), NULL);
    next->operation = '+';
    struct statement *loop = append(block, STATEMENT_FOR, test);
    loop->first_clause =
        new_statement(STATEMENT_EXPRESSION, assign(variable_name(counter), constant(0)));
    loop->third_clause = new_statement(STATEMENT_EXPRESSION, next);
    return loop;
}

static void draw_loop(struct generator *generator, struct statement *block)
{
    enum statement_kind kind = chance(generator, 50) ? STATEMENT_WHILE : STATEMENT_DO;
    struct statement *loop = generator->loops++ == 0 && chance(generator, 50)
                                 ? draw_for(generator, block)
                                 : append(block, kind, both(draw_test(generator), spend_call()));
    draw_block(generator, loop->body, 5);
    generator->loops--;
}

void draw_statement(struct generator *generator, struct statement *block)
{
    static const struct {
        int percent;
        void (*draw)(struct generator *generator, struct statement *block);
    } kinds[] = {
        {20, draw_assignment},
        {7, draw_update},
        {6, draw_observation},
        {4, draw_copy},
        {4, draw_pointer_assignment},
        {6, draw_function_assignment},
        {4, draw_tested_access},
        {3, draw_overwrite},
        {2, draw_renewal},
        {4, draw_rewrite},
        {8, draw_unguarded_call},
        {6, draw_direct_call},
        {9, draw_indirect_call},
        {12, draw_if},
        {5, draw_loop},
    };
    guint before = block->items->len;
    generator->budget--;
    while (block->items->len == before) {
        int kind = 0;
        for (int rest = below(generator, 100); rest >= kinds[kind].percent; kind++)
            rest -= kinds[kind].percent;
        begin_expression(generator);
        kinds[kind].draw(generator, block);
    }
}
