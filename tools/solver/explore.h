/* A search for runs that hit many cells, with no solver. It finds most of what is feasible in far
 * less time than one query takes. */
#ifndef BLKFLOW_SOLVER_EXPLORE_H
#define BLKFLOW_SOLVER_EXPLORE_H

#include "tools/solver/simulate.h"

/* Gets each run. Neither argument outlives the call. */
typedef void RunTaker(const Script *script, const Trace *trace, void *data);

/* The runs depend on the arguments alone. With a `start`, it makes a short search around that.
 * Cells from `cell_count` on are passed over. */
void explore(const Body *body, guint cell_count, const Script *start, RunTaker *take, void *data);

#endif
