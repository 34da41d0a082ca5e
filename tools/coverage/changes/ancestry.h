/* What the requirements of edited functions were in the baseline. */
#ifndef BLKFLOW_CHANGES_ANCESTRY_H
#define BLKFLOW_CHANGES_ANCESTRY_H

#include "tools/coverage/changes/outline.h"
#include "tools/coverage/criteria/criteria.h"

typedef enum {
    WAS_ABSENT, /* or it is not known to have been there, and was not covered */
    WAS_OPEN,
    WAS_PERHAPS_COVERED,
    WAS_COVERED,
} PastState;

typedef struct Ancestry Ancestry;

/* The requirements under one criterion of an array of old outlines, which have been aligned with
 * the `current` ones. The far end of a pair between functions is looked for in the same arrays. */
Ancestry *ancestry_new(const GPtrArray *old, const GPtrArray *current, const Criterion *criterion);
void ancestry_free(Ancestry *ancestry);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Ancestry, ancestry_free)

/* A PastState for each of all the requirements of a new outline. The caller frees the array. */
PastState *ancestry_trace(const Ancestry *ancestry, const Outline *outline,
                          const GArray *requirements);

#endif
