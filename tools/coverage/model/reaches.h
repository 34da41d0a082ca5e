/* What the counts and the proofs say of each end of the requirements between functions. */
#ifndef BLKFLOW_MODEL_REACHES_H
#define BLKFLOW_MODEL_REACHES_H

#include "tools/coverage/model/coverage.h"
#include "tools/data/units/around.h"

typedef struct {
    const Function *function;
    GArray *records;        /* as records_around gives them */
    bool may_have_run;      /* otherwise no run came there */
    TestSet tests;          /* all that came there, and perhaps more */
    const char *infeasible; /* why no run can, or NULL */
} Reach;

typedef struct Reaches Reaches;

/* The coverage must outlive the result. */
Reaches *reaches_new(const Coverage *coverage);
void reaches_free(Reaches *reaches);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Reaches, reaches_free)

/* Equal places of a function give the same pointer, which lives as long as the Reaches. */
const Reach *reach_at(Reaches *reaches, const Function *function, const Place *place);

/* NULL for the first value of a global, and for a function that --function leaves out. */
const Reach *reach_of_far_end(Reaches *reaches, const FarEnd *far);

#endif
