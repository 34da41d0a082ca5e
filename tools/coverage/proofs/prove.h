/* Marking what the solver proves infeasible. */
#ifndef BLKFLOW_PROOFS_PROVE_H
#define BLKFLOW_PROOFS_PROVE_H

#include "tools/coverage/model/coverage.h"

/* For one requirement, in seconds; see steps_in. */
#define DEFAULT_TIME_LIMIT 0.2

typedef enum {
    PROVE_NOTHING,
    /* Only the decisions with several conditions, each from the code just before it. That is quick,
     * and keeps MC/DC from asking for rows that no values give. */
    PROVE_DECISIONS,
    PROVE_ALL,
} ProofScope;

/* Marks the open records of the coverage's functions, and of its evidence. Fails only if the solver
 * cannot be loaded. */
bool prove(Coverage *coverage, ProofScope scope, double time_limit, GError **error);

#endif
