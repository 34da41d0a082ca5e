/* A function's IR (plugin/common/ir.h) as the compiler's side builds it, and its way into the
 * table. */
#ifndef BLKFLOW_CORE_IR_H
#define BLKFLOW_CORE_IR_H

#include "plugin/common/ir.h"
#include "plugin/core/bytes.h"

typedef struct {
    const char *name; /* null for a temporary */
    unsigned traits;  /* of an object: IrObjectTrait bits */
} IrName;

typedef struct {
    IrOperand value; /* a variable, the address of an object, or unknown */
    const char *name;
    LIST(IrEnumerator) enumerators;
} IrParameter;

typedef struct {
    Arena *arena;
    unsigned traits;
    int state_count;
    IntList lookups;
    LIST(IrName) variables;
    LIST(IrName) objects;
    LIST(IrParameter) parameters;
    LIST(IrInstruction) instructions;
    LIST(IrEdge) edges;
} Ir;

/* slice.c. By instruction, whether a branch can depend on it or a test must heed it. Stores that
 * are needed only for what they destroy lose their operands. */
const bool *slice_ir(Ir *ir);

/* Appends the function's index, and the code and names of the instructions that are kept. */
void write_ir(const Ir *ir, const bool *kept, int function, Bytes *out);

#endif
