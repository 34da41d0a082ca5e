/* The best test for each cause in one function.
 *
 * The cause of an open requirement is the first thing on the way to it that no test has done: the
 * call of the function, or an outcome of one of its tests. If all outcomes on the way have been
 * taken, it is its own cause, except that the pairs of one definition and one use have the same.
 */
#ifndef BLKFLOW_ADVICE_SEARCH_H
#define BLKFLOW_ADVICE_SEARCH_H

#include "tools/base/bits.h"
#include "tools/coverage/advice/needs.h"
#include "tools/coverage/proofs/instances.h"
#include "tools/solver/region.h"

typedef struct {
    const Site *site;    /* the function's own, or that of a Condition, Branch or other record */
    const char *outcome; /* of a condition or switch, or else NULL */
} Cause;

/* The outcome may be NULL. */
static inline bool is_cause(Cause cause, const NamedOutcome *outcome)
{
    return outcome && outcome->site == cause.site && g_strcmp0(outcome->label, cause.outcome) == 0;
}

/* Some visits of a run, all of whose outcomes an entry lists. */
typedef struct {
    guint first, end;
} Window;

typedef struct {
    const Function *function;
    Cause cause;
    guint instance;
    Script *script; /* NULL if the function has no IR */
    guint copy;
    Cell target;    /* the first cell that it hits for the cause's sake */
    GArray *claims; /* Cell: those that it is sure to hit, and that matter */
    guint closes, score, length;
    bool is_exact; /* the claims follow from its inputs; otherwise from the outcomes in a window */
    bool is_unsure;
} Candidate;

/* What is kept of a function from one step of the search to the next. */
typedef struct {
    const Function *function;
    GHashTable *candidates; /* from its Cause to each Candidate */
    GPtrArray *missed;      /* Bits, by instance: useful cells of which nothing is known yet */
    guint all_needs, missed_needs;
} Prospects;

Prospects *prospects_new(const Function *function);
void prospects_free(Prospects *prospects);

/* All else, which takes much memory, is made anew for each step. */
typedef struct {
    Needs *needs;
    GPtrArray *instances; /* Instance */
} Workbench;

Workbench workbench_open(const Function *function, const GPtrArray *criteria);
void workbench_clear(Workbench *bench);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Workbench, workbench_clear)

/* The two steps. The second asks the solver about the cells that were missed, until it has taken
 * `most_steps`; it can be repeated. */
void search_by_simulation(Prospects *prospects, const Workbench *bench);
void search_by_solver(Prospects *prospects, const Workbench *bench, Effort effort,
                      guint64 most_steps);

/* judge.c: what one run is good for. */

typedef struct {
    Prospects *prospects;
    Needs *needs;
    const Instance *instance;
    guint instance_index, copy;
    Bits *missed;
    /* A cell that is wanted from any run at all, even one that is not known to be possible. */
    bool insists;
    Cell insisted;
} Judge;

/* A RunTaker, with a Judge. */
void judge_run(const Script *script, const Trace *trace, void *judge);

/* Makes it the candidate for its cause, with the needs' current tally, if it is the best so far.
 * The script and the claims are copied. */
void offer(Prospects *prospects, const Needs *needs, Candidate candidate);

/* The cause that a useful cell has of its own. */
Cause own_cause(const Function *function, const CellUse *use);

/* The run's first hit of a cell, or NULL. */
const Hit *first_hit(const Trace *trace, Cell cell);

/* For a target that the run hits. It leaves the needs' tally as that of the window, and appends to
 * `claims`, which may be NULL. */
Window find_window(const Judge *judge, const Trace *trace, const Hit *target, GArray *claims);

/* Tallies the hits that follow from the inputs, and appends to `claims` likewise. */
void tally_exact(const Judge *judge, const Trace *trace, GArray *claims);

/* Whether a test with the run's inputs would end, and without undefined behaviour. */
bool has_sound_inputs(const Trace *trace);

/* The code that leads to the cell, for the caller to free; NULL if it is too much to follow. */
Region *region_before(const Instance *instance, Cell cell);

#endif
