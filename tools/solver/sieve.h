/* Which of many cells of one body are infeasible. */
#ifndef BLKFLOW_SOLVER_SIEVE_H
#define BLKFLOW_SOLVER_SIEVE_H

#include "tools/base/bits.h"
#include "tools/solver/subject.h"

/* Leaves in `wanted` the cells that it proves infeasible, and sets their `proofs`, which the
 * subject owns. For a NULL subject it leaves none. */
void keep_infeasible(Subject *subject, guint cell_count, Effort effort, Bits *wanted,
                     const Answer **proofs);

#endif
