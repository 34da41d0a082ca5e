/* The values that the probes' states can have, by the graph alone. They come from constants and
 * tables, so they can be followed one by one, and the solver never sees them. */
#ifndef BLKFLOW_SOLVER_STATES_H
#define BLKFLOW_SOLVER_STATES_H

#include "tools/solver/body.h"

typedef struct States States;

/* NULL if there are too many. The body must outlive the result, which any thread may read. */
States *states_new(const Body *body);
void states_free(States *states);

/* A probe that can hit a cell, if its state has this value. */
typedef struct {
    Cell cell;
    guint block, instruction;
    int value;
} ProbeSite;

const ProbeSite *sites_of(const States *states, Cell cell, guint *count);

/* That a state has one of some values. */
typedef struct {
    int state;      /* -1 if nothing is demanded */
    GArray *values; /* int, ascending */
} Demand;

/* What must hold at the start of a block for the demand to hold before one of its instructions.
 * False if nothing can. The caller frees the values of `earlier`, unless it demands nothing. */
bool demand_before(const States *states, guint block, guint instruction, Demand demand,
                   Demand *earlier);

#endif
