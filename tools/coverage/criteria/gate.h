/* Gates: a least percentage for a criterion, that nothing is lost since a baseline, or that each of
 * the project's requirements is verified. */
#ifndef BLKFLOW_CRITERIA_GATE_H
#define BLKFLOW_CRITERIA_GATE_H

#include "tools/coverage/criteria/figures.h"

typedef struct {
    const Criterion *criterion; /* NULL for the other two */
    uint64_t millionths;        /* of a percent, so that comparing is exact */
    bool per_file;              /* it holds for each file, and not for the total */
    bool of_requirements;       /* it is --fail-on-unverified */
} Gate;

/* Reads CRITERION=PERCENT into a new element of an array. */
bool gates_add(GArray *gates, const char *text, bool per_file, GError **error);

double gate_percent(const Gate *gate);

/* Such as "lines is at least 80% in each file". The caller frees it. */
char *gate_text(const Gate *gate, const Coverage *coverage);

/* Adds to a gate's verdict, which it takes over, the tests that did not count. NULL stays NULL. */
char *gate_add_proviso(char *text, const Coverage *coverage);

/* Why no gate can pass on this coverage, to follow "since"; NULL if its evidence is complete. The
 * caller frees it. */
char *gate_doubt(const Coverage *coverage);

/* Why a gate on a criterion fails, which the caller frees; NULL if it passes. */
char *gate_failure(const Gate *gate, const Coverage *coverage, const Figures *figures);

#endif
