/* What the two halves of the simulator share: simulate.c has values and control, and heap.c has
 * memory. */
#ifndef BLKFLOW_SOLVER_SIMULATOR_H
#define BLKFLOW_SOLVER_SIMULATOR_H

#include "tools/solver/simulate.h"

enum {
    NO_SOURCE = -1
};

typedef struct {
    guint64 bits;
    int source;    /* the choice that it derives from, or for the address of object n, -2 - n */
    bool is_exact; /* it follows from the inputs */
} Datum;

typedef struct {
    int value;
    guint since;
    guint64 run; /* that set it */
} ProbeState;

struct Simulator {
    const Body *body;
    GArray *constants; /* guint64 */
    const Script *script;
    Trace trace;
    guint block;

    guint64 run; /* counts them, so that what follows needs no clearing */
    struct {
        guint64 run;
        Datum datum;
    } * variables;
    struct {
        guint64 run;
        guint count;
    } * visit_counts; /* by block */
    guint64 *set_in;  /* by subject: the last run that had a setting for it */
    ProbeState *states;

    GArray *heap;
    bool is_clobbered;
    guint input_count; /* of those that were loaded */
    bool has_members;  /* some through a pointer */
};

/* simulate.c. A choice for the instruction that is running. Unless `usual` is NULL, it tends to
 * have that value, and any other is a surprise. */
Datum choose(Simulator *simulator, const IrInstruction *instruction, IrType type,
             const guint64 *usual);

static inline Datum object_address(int object)
{
    return (Datum){(guint64)(object + 1) << 16, -2 - object, true};
}

/* heap.c. `base` is the place's `left`, and a `value` without bits is unknown. */
GArray *heap_new(void);
Datum heap_load(Simulator *simulator, const IrInstruction *load, Datum base);
void heap_store(Simulator *simulator, const IrInstruction *store, Datum base, Datum value,
                guint bits);
void heap_clobber(Simulator *simulator);

#endif
