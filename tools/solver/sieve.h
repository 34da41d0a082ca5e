/* Which of many cells of one body are infeasible. */
#ifndef BLKFLOW_SOLVER_SIEVE_H
#define BLKFLOW_SOLVER_SIEVE_H

#include "tools/base/bits.h"
#include "tools/solver/subject.h"

/* Leaves in `wanted` the cells that it proves infeasible, and sets their `proofs`, which the
 * subject owns. For a NULL subject it leaves none. `groups` has a number up to `cell_count` for
 * each cell. Those with the same one, unless it is 0, are tried only as long as proofs turn up. */
void keep_infeasible(Subject *subject, guint cell_count, Effort effort, const guint *groups,
                     Bits *wanted, const Answer **proofs);

#endif
