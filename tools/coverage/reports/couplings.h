/* The couplings between functions as reports show them: what each counts for, and each end with its
 * other ends. The model has a coupling only at the end that uses the value or makes the call.
 */
#ifndef BLKFLOW_REPORTS_COUPLINGS_H
#define BLKFLOW_REPORTS_COUPLINGS_H

#include "tools/coverage/criteria/figures.h"

/* That which the kind belongs to. Under all-member-defs the stores count, not the couplings. */
const Criterion *coupling_criterion(CouplingKind kind);

/* Whether the function has all its couplings of the kind. Reports show none of the others. */
bool has_couplings(const Function *function, CouplingKind kind);

/* What a report says of a coupling or a store. An end has the first that one of its own has. */
typedef enum {
    STANDING_MISSING,
    STANDING_COVERED,
    STANDING_INFEASIBLE,
    STANDING_SPARE,    /* covered, but excused or outside the change */
    STANDING_LEFT_OUT, /* likewise, and not covered */
    STANDING_COUNT
} Standing;

/* For the site of one of the function's Couplings of the kind, or of a MemberStore. */
Standing standing_of(const Function *function, CouplingKind kind, const Site *site);

/* A word for a table, such as "never". */
const char *standing_word(Standing standing);

typedef struct {
    CouplingKind kind;
    bool is_source;       /* a definition, store or target, not a use, load or call */
    const Site *site;     /* for its place and its macro */
    const char *name;     /* may be empty */
    const char *function; /* NULL for the first value of a global */
    guint index;          /* among all ends */
    GArray *partners;     /* Partner, in the order of their ends */
    Standing standing;
    guint covered, total; /* of the requirements that it is an end of */
    TestSet tests;        /* those that covered any of its couplings, or read the store */
} CouplingEnd;

typedef struct {
    const CouplingEnd *end;
    const Site *site; /* the Coupling's */
    Standing standing;
} Partner;

/* All CouplingEnds, in the order of their places. The caller frees them, before the coverage. */
GPtrArray *coupling_ends(const Coverage *coverage);

/* The index of the first of those that does not stand before the place. */
guint coupling_ends_before(const GPtrArray *ends, const Place *place);

/* Such as "use of the global 'level'". The caller frees it. */
char *coupling_end_title(const CouplingEnd *end);

/* Such as "2 of 3 pairs covered", or "never read". The caller frees it. */
char *coupling_end_summary(const CouplingEnd *end);

/* What its partners are to it: "from", "to", "read by", ... */
const char *coupling_end_relation(const CouplingEnd *end);

#endif
