/* What is left to test, and what is wrong with the code whatever the tests do. */
#ifndef BLKFLOW_CRITERIA_GAPS_H
#define BLKFLOW_CRITERIA_GAPS_H

#include "tools/coverage/criteria/criteria.h"
#include "tools/coverage/model/coverage.h"

enum {
    PATHS_SHOWN = 3
};

/* A requirement that is not covered, a decision that lacks MC/DC, a function that was not
 * measured, or an anomaly. */
typedef struct {
    Place place;
    Place order; /* where it stands in the list */
    const Function *function;
    const char *kind; /* the name of its criterion, or of the kind of anomaly */
    char *message;
    const char *infeasible; /* the reason, or NULL */
    const Path *path;       /* or NULL */
    /* For a decision: the index of its truth table, and the rows that would complete it. */
    guint table;
    GArray *further;   /* guint; NULL for other gaps */
    bool is_uncertain; /* of a loss: what the baseline covered may have been other code */
} Gap;

typedef struct {
    bool feasible_only;
    guint most_paths; /* the shortest of each function */
} GapOptions;

/* The gaps under the criteria in `wanted`, in the order of their places, except that a function's
 * paths come shortest first. The caller frees them. */
GArray *gaps_find(const Coverage *coverage, const GPtrArray *wanted, GapOptions options);

/* The same for one function, which has the lines that it shares, too. */
GArray *gaps_of_function(const Function *function, const Criterion *criterion, GapOptions options);

/* Dead code, uses with no definition, definitions with no use and bitwise logic, in the same form.
 */
GArray *anomalies_find(const Coverage *coverage);

/* Whether one of those is a use with no definition, or the reverse. */
bool is_about_a_variable(const Gap *anomaly);

/* For making such lists. */
GArray *gaps_new(void);
Gap *gaps_add(GArray *gaps, const Function *function, Place place, const char *kind,
              const char *format, ...) G_GNUC_PRINTF(5, 6);
void gaps_sort(GArray *gaps);

#endif
