/* Draws expressions. */
#include "generate.h"

enum {
    ATTEMPTS = 40,
};

void begin_expression(struct generator *generator)
{
    g_ptr_array_set_size(generator->named, 0);
    generator->is_beside_call = false;
}

/* A callee can change anything but its caller's frame. */
static bool is_available(const struct generator *generator, const struct variable *variable)
{
    return !g_ptr_array_find(generator->named, variable, NULL) &&
           (!generator->is_beside_call || is_in_frame(variable));
}

static struct expression *name(struct generator *generator, const struct variable *variable)
{
    g_ptr_array_add(generator->named, (void *)variable);
    return variable_name(variable);
}

/* A parameter or local that is an integer, or else a constant. */
static struct expression *draw_local(struct generator *generator)
{
    for (int i = 0; i < ATTEMPTS; i++) {
        const struct variable *variable = pick(generator, generator->visible);
        if (variable->type->kind == TYPE_INTEGER && is_in_frame(variable) &&
            is_available(generator, variable))
            return name(generator, variable);
    }
    return constant(below(generator, 3));
}

static struct expression *draw_element(struct generator *generator, struct expression *array)
{
    struct expression *index = chance(generator, 50) ? draw_local(generator) : NULL;
    if (index && index->variable)
        index = binary(index, '&', constant(ARRAY_LENGTH - 1));
    else
        index = constant(below(generator, 2));
    return new_expression(EXPRESSION_ELEMENT, array->type->target, array, index);
}

/* Goes from a variable to a random part of it, or of what it points to. */
static struct expression *descend(struct generator *generator, struct expression *lvalue,
                                  const struct type *wanted, enum purpose purpose)
{
    const struct type *type = lvalue->type;
    if (wanted ? type == wanted : type->kind == TYPE_INTEGER)
        return lvalue;
    if (type->kind == TYPE_ARRAY)
        return descend(generator, draw_element(generator, lvalue), wanted, purpose);
    if (type->kind == TYPE_STRUCT) {
        const struct member *member = pick(generator, type->members);
        if (member->is_write_only && purpose != PURPOSE_WRITE)
            return NULL;
        return descend(generator, member_of(lvalue, member), wanted, purpose);
    }
    if (type->kind != TYPE_POINTER || !lvalue->variable)
        return NULL;
    if (purpose == PURPOSE_READ ? generator->is_beside_call : type->is_const)
        return NULL;
    return descend(generator, indirect(lvalue), wanted, purpose);
}

/* The members of a parameter would be variables of their own if the function assigned one, and the
 * definition of a first use does not say what follows from that. */
static bool is_assignable(const struct expression *lvalue)
{
    const struct expression *root = root_of(lvalue);
    return !root || (!root->variable->is_fixed &&
                     (root == lvalue || root->variable->storage != STORAGE_PARAMETER));
}

struct expression *draw_lvalue(struct generator *generator, const struct type *type,
                               enum purpose purpose)
{
    if (generator->tested) {
        struct expression *pointer = copy_expression(generator->tested);
        generator->tested = NULL;
        return descend(generator, indirect(pointer), type, purpose);
    }
    guint named = generator->named->len;
    for (int i = 0; i < ATTEMPTS; i++) {
        const struct variable *variable = pick(generator, generator->visible);
        if (!is_available(generator, variable))
            continue;
        struct expression *lvalue = descend(generator, name(generator, variable), type, purpose);
        if (lvalue && (purpose == PURPOSE_READ || is_assignable(lvalue)))
            return lvalue;
        g_ptr_array_set_size(generator->named, (int)named);
    }
    return NULL;
}

static struct expression *draw_operand(struct generator *generator)
{
    struct expression *lvalue = draw_lvalue(generator, NULL, PURPOSE_READ);
    return lvalue ? lvalue : constant(below(generator, 3));
}

static struct expression *reduced(struct generator *generator, struct expression *sum)
{
    return binary(sum, '%', constant(3 + below(generator, 5)));
}

struct expression *draw_integer(struct generator *generator)
{
    int kind = below(generator, 12);
    if (kind < 2)
        return constant(kind ? below(generator, 5) : 0);
    struct expression *left = kind < 5 ? draw_local(generator) : draw_operand(generator);
    if (kind < 8 || !is_lvalue(left))
        return left;
    if (kind == 8)
        return reduced(generator,
                       binary(left, '+', binary(copy_expression(left), '/', constant(2))));
    if (kind == 9)
        return binary(left, '^', constant(1 + below(generator, 3)));
    struct expression *right = draw_operand(generator);
    return is_lvalue(right) ? reduced(generator, binary(left, kind == 10 ? '+' : '-', right))
                            : left;
}

struct expression *draw_global_pointer(struct generator *generator, const struct type *type)
{
    EACH (const struct variable, global, generator->program->globals)
        if (global->type->kind == TYPE_POINTER && global->type->target == type->target &&
            is_available(generator, global))
            return name(generator, global);
    return NULL;
}

static struct expression *draw_array(struct generator *generator, const struct type *element)
{
    EACH (const struct variable, variable, generator->visible)
        if (variable->type->kind == TYPE_ARRAY && variable->type->target == element &&
            is_available(generator, variable))
            return name(generator, variable);
    return NULL;
}

static struct expression *draw_pointer(struct generator *generator, const struct type *type)
{
    struct expression *lvalue = chance(generator, 15) ? draw_array(generator, type->target) : NULL;
    if (!lvalue)
        lvalue =
            draw_lvalue(generator, type->target, type->is_const ? PURPOSE_READ : PURPOSE_UPDATE);
    if (!lvalue)
        return NULL;
    return lvalue->kind == EXPRESSION_INDIRECT ? operand(lvalue, 0) : address_of(lvalue);
}

static bool is_in_member(const struct expression *lvalue)
{
    return lvalue->member || (lvalue->kind == EXPRESSION_ELEMENT && operand(lvalue, 0)->member);
}

struct expression *draw_value(struct generator *generator, const struct type *type)
{
    if (type->kind == TYPE_POINTER)
        return draw_pointer(generator, type);
    if (type->kind == TYPE_STRUCT)
        return draw_lvalue(generator, type, PURPOSE_READ);
    if (type->kind == TYPE_FUNCTION) {
        struct expression *lvalue = draw_lvalue(generator, type, PURPOSE_READ);
        if (lvalue && !is_in_member(lvalue) && chance(generator, 40))
            return lvalue;
        return function_name(pick_function(generator, generator->function->place.file, type));
    }
    struct expression *value = draw_integer(generator);
    if (value->variable && chance(generator, 15))
        return new_expression(EXPRESSION_CAST, pick(generator, generator->integers), value, NULL);
    return value;
}

struct expression *draw_call(struct generator *generator, struct expression *callee)
{
    struct expression *made = call(callee, NULL);
    const GPtrArray *parameters = callee->type->parameters;
    struct expression *inner = NULL;
    if (callee->function && !generator->is_beside_call && generator->named->len == 0 &&
        parameters->len > 0 && chance(generator, 20))
        inner = draw_plain_call(generator, NULL);
    EACH (const struct type, type, parameters) {
        bool is_inner = inner && type->kind == TYPE_INTEGER;
        struct expression *argument = is_inner ? inner : draw_value(generator, type);
        if (!argument)
            return NULL;
        g_ptr_array_add(made->operands, argument);
        if (is_inner)
            inner = NULL;
    }
    generator->is_beside_call = true;
    return made;
}

static struct expression *draw_plain_callee(struct generator *generator)
{
    const GPtrArray *functions = generator->program->functions;
    const struct function *callee = pick_function(generator, generator->function->place.file, NULL);
    guint own = 0, other = 0;
    g_ptr_array_find((GPtrArray *)functions, generator->function, &own);
    g_ptr_array_find((GPtrArray *)functions, callee, &other);
    if (other > own && generator->loops == 0)
        return function_name(callee);
    return chance(generator, 40) ? helper(HELPER_PEEK + below(generator, 3)) : NULL;
}

struct expression *draw_plain_call(struct generator *generator, const struct type *type)
{
    struct expression *callee = draw_plain_callee(generator);
    if (!callee)
        return NULL;
    const struct type *result = callee->type->target;
    return (type ? result == type : result->kind == TYPE_INTEGER) ? draw_call(generator, callee)
                                                                  : NULL;
}

/* Every integer type has values on both sides of 1 and 2, so no comparison is a constant. */
static struct expression *draw_condition(struct generator *generator)
{
    begin_expression(generator);
    struct expression *left = chance(generator, 15) ? draw_plain_call(generator, NULL) : NULL;
    if (!left) {
        begin_expression(generator);
        left = draw_integer(generator);
    }
    if (left->kind == EXPRESSION_CONSTANT)
        left = call(helper(HELPER_INPUT), NULL);
    if (chance(generator, 20))
        return left;
    char operation = "<>=!"[below(generator, 4)];
    return binary(left, operation, constant(1 + below(generator, 2)));
}

struct expression *draw_test(struct generator *generator)
{
    struct expression *left = draw_condition(generator);
    if (chance(generator, 70))
        return left;
    enum expression_kind kind = chance(generator, 50) ? EXPRESSION_AND : EXPRESSION_OR;
    return new_expression(kind, &int_type, left, draw_test(generator));
}
