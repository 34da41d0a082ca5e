/* From a candidate to an entry of the list. */
#ifndef BLKFLOW_ADVICE_ENTRY_H
#define BLKFLOW_ADVICE_ENTRY_H

#include "tools/coverage/advice/between.h"
#include "tools/coverage/advice/search.h"

/* entry.c. The results live in the pool, and the first is empty. */
Advice *entry_new(const Function *function, Pool *pool);
Advice *make_entry(const Coverage *coverage, const Between *between, const Workbench *bench,
                   const Candidate *candidate, Pool *pool);

/* inputs.c. A script with the plainest inputs that still lead to all the claims of an exact
 * candidate. The caller frees it. */
Script *simplify_inputs(Simulator *simulator, const Instance *instance, const Candidate *candidate);

/* Gives the entry the inputs of the run, and its call. */
void name_inputs(Advice *entry, const Body *body, const Trace *trace, Pool *pool);

/* nearest.c. The entry must have its waypoints. `pair` is the one that it is about, or NULL. */
void find_nearest(Advice *entry, const Coverage *coverage, const Pair *pair, Pool *pool);

/* NULL if the set is empty. */
const Test *first_test(const Coverage *coverage, TestSet tests);

#endif
