/* Each operation is done exactly, in a wider type, and then fitted to its own. */
#include "tools/solver/arithmetic.h"

__extension__ typedef __int128 Wide;

static Wide widened(IrType type, uint64_t value)
{
    value = fit(type, value);
    return ir_is_signed(type) ? (Wide)(int64_t)value : (Wide)value;
}

/* Only that of two unsigned numbers can overflow, and its low bits are right all the same. */
static Wide product(Wide left, Wide right)
{
    Wide result;
    (void)__builtin_mul_overflow(left, right, &result);
    return result;
}

static Wide exact_result(IrOpcode opcode, Wide left, Wide right)
{
    switch (opcode) {
    case IR_COPY:
        return left;
    case IR_NEGATE:
        return -left;
    case IR_COMPLEMENT:
        return ~left;
    case IR_ADD:
        return left + right;
    case IR_SUBTRACT:
        return left - right;
    case IR_MULTIPLY:
        return product(left, right);
    case IR_DIVIDE:
        return left / right;
    case IR_REMAINDER:
        return left % right;
    case IR_SHIFT_LEFT:
        return product(left, (Wide)1 << right);
    case IR_SHIFT_RIGHT:
        return left >> right;
    case IR_AND:
        return left & right;
    case IR_OR:
        return left | right;
    case IR_XOR:
        return left ^ right;
    case IR_MINIMUM:
        return left < right ? left : right;
    case IR_MAXIMUM:
        return left < right ? right : left;
    case IR_LESS:
        return left < right;
    case IR_AT_MOST:
        return left <= right;
    case IR_EQUAL:
        return left == right;
    default:
        return left != right;
    }
}

/* GCC defines the overflow of a left shift. */
bool compute(const IrInstruction *operation, uint64_t left, uint64_t right, uint64_t *result)
{
    IrOpcode opcode = operation->opcode;
    IrType type = working_type(operation);
    Wide first = widened(type, left), second = widened(type, right);
    if (is_shift(opcode)) {
        if (right >= type.bits)
            return false;
        second = right;
    }
    if ((opcode == IR_DIVIDE || opcode == IR_REMAINDER) &&
        (second == 0 || widened(type, (uint64_t)(first / second)) != first / second))
        return false;
    Wide exact = exact_result(opcode, first, second);
    *result = fit(operation->target.type, (uint64_t)exact);
    return type.kind != IR_SIGNED || opcode == IR_SHIFT_LEFT || is_comparison(opcode) ||
           widened(type, *result) == exact;
}

bool has_label(IrType type, uint64_t value, const IrEdge *edge)
{
    return widened(type, (uint64_t)edge->low) <= widened(type, value) &&
           widened(type, value) <= widened(type, (uint64_t)edge->high);
}
