/* What only a run through some edges, or through a cell, can come to. */
#ifndef BLKFLOW_SOLVER_BEHIND_H
#define BLKFLOW_SOLVER_BEHIND_H

#include "tools/base/bits.h"
#include "tools/solver/states.h"

/* By block: whether the entry leads there without the edges in the set. The caller frees it. */
bool *reached_without(const Body *body, const Bits *edges);

/* The cells below `cell_count` that no run hits unless it hits this one, so that one answer does
 * for all. The caller frees the set. */
Bits *cells_behind(const Body *body, const States *states, Cell cell, guint cell_count);

#endif
