/* Memory for the solver: the history of what may have changed it.
 *
 * A load gets the value of an earlier load or store of the same place, if nothing since can have
 * changed that place, and otherwise an unknown value. Places are the same if their pointers are the
 * same term. A store through any other pointer may change it, whatever the types say. Another
 * thread or a signal handler is taken to change it only around a call, an atomic operation or a
 * volatile access, since anything else is a data race.
 */
#ifndef BLKFLOW_SOLVER_MEMORY_H
#define BLKFLOW_SOLVER_MEMORY_H

#include "tools/solver/body.h"
#include "tools/solver/terms.h"

/* NULL is the memory at the start. */
typedef struct Memory Memory;

typedef struct {
    const Body *body;
    Terms *terms;
    Pool *pool;
    GHashTable *loaded;
} Memories;

/* All that is made with it lives in the pool. */
Memories memories_start(const Body *body, Terms *terms, Pool *pool);

/* `base` is the value of the access's `left`. The value of a store may be NULL for unknown. */
Term memory_load(Memories *memories, const Memory *memory, const IrInstruction *load, Term base);
const Memory *memory_store(Memories *memories, const Memory *memory, const IrInstruction *store,
                           Term base, Term value);
const Memory *memory_clobber(Memories *memories, const Memory *memory);
const Memory *memory_select(Memories *memories, Term truth, const Memory *if_true,
                            const Memory *if_false);

#endif
