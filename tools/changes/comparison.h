/* --baseline: what was lost and gained since an earlier database. */
#ifndef BLKFLOW_CHANGES_COMPARISON_H
#define BLKFLOW_CHANGES_COMPARISON_H

#include "tools/criteria/figures.h"
#include "tools/criteria/gaps.h"

/* One of the two is NULL if the function is new or gone. */
typedef struct {
    const Row *before, *after;
} FunctionChange;

typedef struct {
    Figures *before, *after;
    GArray *lost, *gained; /* Gap, in functions whose code is the same, at their places of today */
    GArray *functions;     /* FunctionChange: the others */
} Comparison;

/* Compares under the criteria in `wanted`. Both coverages must outlive the result. */
Comparison *comparison_new(const Coverage *before, const Coverage *after, const GPtrArray *wanted,
                           bool feasible_only);
void comparison_free(Comparison *comparison);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Comparison, comparison_free)

/* "new", "removed" or "changed". */
const char *function_change_name(const FunctionChange *change);

/* In percentage points, such as "+1.5"; empty unless both have one. The caller frees it. */
char *tally_difference(const Tally *before, const Tally *after);

#endif
