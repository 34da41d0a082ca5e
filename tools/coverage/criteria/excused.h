/* What each marker has taken out of the figures, for the reports to list. */
#ifndef BLKFLOW_CRITERIA_EXCUSED_H
#define BLKFLOW_CRITERIA_EXCUSED_H

#include "tools/coverage/criteria/exclusions.h"

typedef struct {
    const Criterion *criterion;
    const Function *function;
    Requirement requirement;
} ExcusedRequirement;

typedef struct {
    const Exclusion *exclusion;
    /* CRITERION_BIT: those that it names; or else the one nearest to it, such as `lines`, and for a
     * variable those between functions that it has a say in. */
    uint64_t criteria;
    GArray *requirements; /* ExcusedRequirement, under those */
    guint covered;
    bool covered_after_all;
} Excuse;

/* An array of Excuse in the order of their places. Warns of an excuse that fits no requirement. */
GArray *excuses_find(Coverage *coverage);

/* As in "BLKFLOW_EXCUSE excuses 2 of mcdc, 1 covered after all: the reason". The caller frees it.
 */
char *excuse_summary(const Excuse *excuse);

#endif
