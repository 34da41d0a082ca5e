#include "variables.h"

const struct expression *variable_part(const struct expression *lvalue)
{
    const struct expression *part = lvalue;
    for (; lvalue->kind != EXPRESSION_VARIABLE; lvalue = operand(lvalue, 0))
        if (lvalue->kind == EXPRESSION_ELEMENT)
            part = operand(lvalue, 0);
    return part;
}

char *variable_path(const struct expression *lvalue)
{
    const struct expression *part = variable_part(lvalue);
    if (part->kind == EXPRESSION_VARIABLE)
        return g_strdup(part->variable->name);
    g_autofree char *whole = variable_path(operand(part, 0));
    return g_strconcat(whole, ".", part->member->name, NULL);
}

static bool is_same_variable(const struct expression *one, const struct expression *other)
{
    if (one->variable || other->variable)
        return one->variable == other->variable;
    return one->member == other->member && is_same_variable(operand(one, 0), operand(other, 0));
}

static bool holds(const struct expression *whole, const struct expression *part)
{
    return is_same_variable(whole, part) || (part->member && holds(whole, operand(part, 0)));
}

bool defines(const struct expression *assigned, const struct expression *lvalue)
{
    if (!root_of(assigned) || !root_of(lvalue))
        return false;
    const struct expression *one = variable_part(assigned), *other = variable_part(lvalue);
    return holds(one, other) || holds(other, one);
}

const struct expression *stored_member(const struct expression *lvalue)
{
    while (lvalue->kind == EXPRESSION_ELEMENT)
        lvalue = operand(lvalue, 0);
    return lvalue->member && !root_of(lvalue) ? lvalue : NULL;
}

static const struct expression *passed_by_address(const struct expression *call, guint index)
{
    const struct expression *argument = operand(call, index);
    if (argument->kind != EXPRESSION_ADDRESS || !root_of(operand(argument, 0)))
        return NULL;
    return operand(argument, 0);
}

const struct expression *used_by_address(const struct expression *call, guint index)
{
    const struct expression *lvalue = passed_by_address(call, index);
    return lvalue && !parameter_type(call, index)->is_write_only ? lvalue : NULL;
}

const struct expression *defined_by_address(const struct expression *call, guint index)
{
    const struct expression *lvalue = passed_by_address(call, index);
    return lvalue && !parameter_type(call, index)->is_const ? lvalue : NULL;
}
