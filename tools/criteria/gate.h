/* Gates: a least percentage for a criterion. */
#ifndef BLKFLOW_CRITERIA_GATE_H
#define BLKFLOW_CRITERIA_GATE_H

#include "tools/criteria/figures.h"

typedef struct {
    const Criterion *criterion;
    uint64_t millionths; /* of a percent, so that comparing is exact */
} Gate;

/* Reads CRITERION=PERCENT. */
bool gate_parse(const char *text, Gate *gate, GError **error);

double gate_percent(const Gate *gate);

/* Why the gate fails, which the caller frees; NULL if it passes. */
char *gate_failure(const Gate *gate, const Coverage *coverage, const Figures *figures);

#endif
