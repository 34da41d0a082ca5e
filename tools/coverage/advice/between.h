/* The open requirements between functions. They have no cells, so the solver knows nothing of them,
 * and their entries come from the counts at their ends. */
#ifndef BLKFLOW_ADVICE_BETWEEN_H
#define BLKFLOW_ADVICE_BETWEEN_H

#include "tools/coverage/advice/advice.h"
#include "tools/coverage/model/reaches.h"

typedef struct Between Between;

/* `wanted` has Criterion, of any kind. The arguments must outlive the result. */
Between *between_new(const Coverage *coverage, const GPtrArray *wanted);
void between_free(Between *between);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Between, between_free)

typedef bool ReachTest(const Reach *reach, void *data);

/* How many have an end in the function that never ran and passes the test, which may be NULL. */
guint count_waiting(const Between *between, const Function *function, ReachTest *test, void *data);

/* Appends the best to the list's entries. */
void add_entries_between(const Between *between, AdviceList *list, guint limit);

/* What follows is for between.c and between_entry.c. */

/* One of the requirements. */
typedef struct {
    const Criterion *criterion;
    const Function *function;
    Requirement requirement;
    const Coupling *coupling; /* NULL for a store */
    const Reach *near, *far;  /* the latter may be NULL */
} OpenPair;

/* Those that have one cause: an end that never ran, or else their use, call or store. */
typedef struct {
    OpenPair best;
    const Reach *unrun; /* that end, or NULL */
    guint count;
} OpenGroup;

/* The result lives in the pool. */
Advice *make_entry_between(const Coverage *coverage, const OpenGroup *group, Pool *pool);

#endif
