/* Each operation is done exactly, in a wider type, and then fitted to its own. */
#include "plugin/core/formula.h"

static Integer wrapped(const Formula *type, Integer value)
{
    Integer modulus = (Integer)1 << type->bits;
    value &= modulus - 1;
    return type->is_signed && value >= modulus / 2 ? value - modulus : value;
}

static Integer unary(FormulaKind kind, Integer operand)
{
    switch (kind) {
    case FORMULA_NEGATE:
        return -operand;
    case FORMULA_COMPLEMENT:
        return ~operand;
    case FORMULA_NOT:
        return !operand;
    default:
        return operand;
    }
}

static bool is_defined(const Formula *formula, Integer left, Integer right)
{
    switch (formula->kind) {
    case FORMULA_DIVIDE:
    case FORMULA_REMAINDER:
        return right != 0 && wrapped(formula, left / right) == left / right;
    case FORMULA_SHIFT_LEFT:
    case FORMULA_SHIFT_RIGHT:
        return right >= 0 && right < formula->bits;
    default:
        return true;
    }
}

/* Only that of two unsigned numbers can overflow, and its low bits are right all the same. */
static Integer product(Integer left, Integer right)
{
    Integer result;
    (void)__builtin_mul_overflow(left, right, &result);
    return result;
}

static Integer binary(FormulaKind kind, Integer left, Integer right)
{
    switch (kind) {
    case FORMULA_ADD:
        return left + right;
    case FORMULA_SUBTRACT:
        return left - right;
    case FORMULA_MULTIPLY:
        return product(left, right);
    case FORMULA_DIVIDE:
        return left / right;
    case FORMULA_REMAINDER:
        return left % right;
    case FORMULA_SHIFT_LEFT:
        return product(left, (Integer)1 << right);
    case FORMULA_SHIFT_RIGHT:
        return left >> right;
    case FORMULA_AND:
        return left & right;
    case FORMULA_OR:
        return left | right;
    case FORMULA_XOR:
        return left ^ right;
    case FORMULA_LESS:
        return left < right;
    case FORMULA_LESS_OR_EQUAL:
        return left <= right;
    case FORMULA_GREATER:
        return left > right;
    case FORMULA_GREATER_OR_EQUAL:
        return left >= right;
    case FORMULA_EQUAL:
        return left == right;
    default:
        return left != right;
    }
}

bool formula_value(const Formula *formula, VariableReader *read, const void *context,
                   Integer *value)
{
    Integer left = 0;
    Integer right = 0;
    if ((formula->kind == FORMULA_VARIABLE && !read(context, formula->path, &left)) ||
        (formula->left && !formula_value(formula->left, read, context, &left)) ||
        (formula->right && !formula_value(formula->right, read, context, &right)) ||
        !is_defined(formula, left, right))
        return false;
    Integer exact = formula->right  ? binary(formula->kind, left, right)
                    : formula->left ? unary(formula->kind, left)
                                    : left + formula->number;
    *value = wrapped(formula, exact);
    return *value == exact || !formula->is_signed || formula->kind == FORMULA_CONVERT;
}
