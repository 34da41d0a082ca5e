/* Flags: variables that are set to a constant and tested soon after.
 *
 * blkflow marks what such a constant rules out as infeasible. Half of the flags are near misses,
 * where a mark would be wrong: the value changes on one path, through a pointer or in a callee. */
#include "effects.h"
#include "generate.h"

static struct expression *small_constant(struct generator *generator)
{
    return constant(chance(generator, 40) ? 0 : between(generator, -1, 3));
}

static struct statement *statement_of(struct expression *expression)
{
    return new_statement(STATEMENT_EXPRESSION, expression);
}

struct expression *flag_value(const struct flag *flag)
{
    struct expression *path = reference(flag->object);
    path->member = flag->member;
    if (flag->object->type == TYPE_ARRAY)
        add_operand(path, constant(1));
    return path;
}

static struct expression *flag_address(const struct flag *flag)
{
    return new_expression(EXPRESSION_ADDRESS, flag_value(flag), NULL);
}

static struct statement *set_flag(struct generator *generator, const struct flag *flag)
{
    return statement_of(assign(flag_value(flag), OPERATION_NONE, small_constant(generator)));
}

struct flag add_flag(struct generator *generator, struct statement *block)
{
    const struct expression *target = random_target(generator);
    struct flag flag = {target->object, target->member, NULL};
    struct function *function = generator->function;
    if (function->objects < MAX_OBJECTS && chance(generator, 25)) {
        char *name = g_strdup_printf("q%d", function->objects);
        flag.alias = new_object(generator->program, function, name, TYPE_ALIAS, STORAGE_LOCAL);
        append(block, declaration(flag.alias, flag_address(&flag)));
    }
    append(block, set_flag(generator, &flag));
    return flag;
}

static struct expression *change_through_alias(struct generator *generator, struct object *alias)
{
    struct expression *value = small_constant(generator);
    if (chance(generator, 60))
        return new_expression(EXPRESSION_STORE, reference(alias), value);
    return helper_call(HELPER_BUMP, reference(alias), value);
}

/* `p` may point to the flag's struct, and one element of an array is not another. */
static struct statement *set_neighbour(struct generator *generator, const struct flag *flag)
{
    struct flag other = *flag;
    if (flag->object->type == TYPE_STRUCT)
        other.object = generator->pointer;
    else if (flag->object->type == TYPE_POINTER && pick_object(generator, TYPE_STRUCT))
        other.object = pick_object(generator, TYPE_STRUCT);
    struct statement *statement = set_flag(generator, &other);
    if (flag->object->type == TYPE_ARRAY)
        statement->expression->operands[0]->operands[0]->value = between(generator, 0, 1);
    return statement;
}

static struct statement *call_any(struct generator *generator)
{
    int callee = between(generator, 0, (int)generator->callees->len - 1);
    return statement_of(
        random_call(generator, generator->callees->pdata[callee], reference(generator->depth)));
}

struct statement *disturb_flag(struct generator *generator, const struct flag *flag)
{
    bool is_shared = !is_in_frame(flag->object) || flag->member != WHOLE;
    if (flag->alias && chance(generator, 80))
        return statement_of(change_through_alias(generator, flag->alias));
    if (is_shared && generator->callees->len && chance(generator, 40))
        return call_any(generator);
    if (chance(generator, 30))
        return set_neighbour(generator, flag);
    if (chance(generator, 25))
        return statement_of(increment(EXPRESSION_POSTFIX, flag_value(flag), OPERATION_ADD));
    if (try_feature(generator, FEATURE_ADDRESS, 30)) {
        enum helper helper = between(generator, HELPER_PEEK, HELPER_FILL);
        return statement_of(helper_call(helper, flag_address(flag), small_constant(generator)));
    }
    struct expression *test = random_test(generator, 0);
    return controlled(STATEMENT_IF, test, set_flag(generator, flag));
}

struct expression *flag_test(struct generator *generator, const struct flag *flag)
{
    struct expression *test = flag_value(flag);
    if (chance(generator, 60)) {
        enum operation operation = between(generator, OPERATION_LESS, OPERATION_UNEQUAL);
        struct expression *bound = small_constant(generator);
        test =
            chance(generator, 80) ? binary(test, operation, bound) : binary(bound, operation, test);
    }
    return chance(generator, 25) ? new_expression(EXPRESSION_NOT, test, NULL) : test;
}
