/* The IR's operations on known values. A value is held in 64 bits, extended as its type says. */
#ifndef BLKFLOW_SOLVER_ARITHMETIC_H
#define BLKFLOW_SOLVER_ARITHMETIC_H

#include "plugin/common/ir.h"

/* The value converted to a type that has bits. */
static inline uint64_t fit(IrType type, uint64_t value)
{
    int spare = MOST_IR_BITS - type.bits;
    return ir_is_signed(type) ? (uint64_t)((int64_t)(value << spare) >> spare)
                              : value << spare >> spare;
}

static inline bool is_comparison(IrOpcode opcode)
{
    return opcode >= IR_LESS && opcode <= IR_UNEQUAL;
}

static inline bool is_shift(IrOpcode opcode)
{
    return opcode == IR_SHIFT_LEFT || opcode == IR_SHIFT_RIGHT;
}

/* The type to which an operation converts its operands, except the count of a shift. */
static inline IrType working_type(const IrInstruction *operation)
{
    return is_comparison(operation->opcode) ? operation->left.type : operation->target.type;
}

/* For an opcode before IR_LOAD whose operands are known. False if C leaves the result undefined. */
bool compute(const IrInstruction *operation, uint64_t left, uint64_t right, uint64_t *result);

/* Whether a value of this type has the label of a switch's edge. */
bool has_label(IrType type, uint64_t value, const IrEdge *edge);

#endif
