/* The IR of one compiled function (plugin/common/ir.h), decoded. */
#ifndef BLKFLOW_SOLVER_BODY_H
#define BLKFLOW_SOLVER_BODY_H

#include "plugin/common/ir.h"
#include "tools/base/cursor.h"
#include "tools/base/pool.h"

/* A counter or flag of the function: 2n for its counter n, and 2n + 1 for its flag n. */
typedef guint32 Cell;

typedef struct {
    const char *name; /* NULL for a temporary */
    IrType type;
    int slot; /* its index among those that carry a value into a block, or -1 */
} IrVariable;

typedef struct {
    const char *name; /* may be empty */
    unsigned traits;  /* IrObjectTrait bits */
} IrObject;

typedef struct {
    IrOperand value; /* a variable, the address of an object, or unknown */
    const char *name;
    GArray *enumerators; /* IrEnumerator */
} IrParameter;

typedef struct {
    guint first, last; /* instructions; the last has the edges */
    GArray *sources;   /* guint: the edges that lead here */
} IrBlock;

/* Every index in it has been checked. Block 0 is the entry. */
typedef struct {
    Pool *pool;
    bool is_complete; /* see IR_INCOMPLETE */
    guint state_count, slot_count;
    GArray *lookups;      /* int */
    GArray *variables;    /* IrVariable */
    GArray *objects;      /* IrObject */
    GArray *parameters;   /* IrParameter */
    GArray *instructions; /* IrInstruction */
    GArray *edges;        /* IrEdge */
    GArray *edge_sources; /* guint: by edge, the block that it leaves */
    GArray *blocks;       /* IrBlock */
} Body;

#define INSTRUCTION(body, index) (&g_array_index((body)->instructions, IrInstruction, index))
#define VARIABLE(body, index) (&g_array_index((body)->variables, IrVariable, index))
#define OBJECT(body, index) (&g_array_index((body)->objects, IrObject, index))
#define EDGE(body, index) (&g_array_index((body)->edges, IrEdge, index))
#define BLOCK(body, index) (&g_array_index((body)->blocks, IrBlock, index))

/* NULL if it is damaged; any bytes are safe to pass. It keeps no pointer into them. */
Body *body_read(ByteView code, ByteView names);
void body_free(Body *body);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Body, body_free)

/* The instruction that ends a block. */
static inline const IrInstruction *block_end(const Body *body, guint block)
{
    return INSTRUCTION(body, BLOCK(body, block)->last);
}

/* That of the block which the edge leaves. */
static inline const IrInstruction *edge_origin(const Body *body, guint edge)
{
    return block_end(body, g_array_index(body->edge_sources, guint, edge));
}

static inline bool is_thrown(const Body *body, guint edge)
{
    const IrInstruction *end = edge_origin(body, edge);
    return end->opcode == IR_MAY_THROW && edge != (guint)end->first_edge;
}

/* The cell that a probe IR_COUNT or IR_MARK hits when its state has this value. */
static inline Cell probe_cell(const IrInstruction *probe, int value)
{
    return 2 * ((Cell)probe->number + (Cell)value) + (probe->opcode == IR_MARK);
}

/* What a probe that changes its state makes of the value that it reads. */
int probe_result(const Body *body, const IrInstruction *probe, int value);

#endif
