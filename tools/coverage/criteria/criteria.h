/* The criteria. Each does one thing: it lists a function's requirements. Figures, gates and the
 * list of what is missing all come from that one list, so they cannot disagree.
 *
 * To add a criterion, write its RequirementLister in a file of its own and give it a row in
 * criteria.def.
 */
#ifndef BLKFLOW_CRITERIA_CRITERIA_H
#define BLKFLOW_CRITERIA_CRITERIA_H

#include "tools/data/units/function.h"

typedef struct Requirement Requirement;

/* Appends what is missing, as in "condition 'a' was never true". */
typedef void Describer(const Requirement *requirement, const Function *function, GString *out);

struct Requirement {
    const Site *site; /* the record that it is about */
    bool covered;
    const char *infeasible; /* why constants rule it out, or NULL; never set if it is covered */
    Describer *describe;
    const char *outcome; /* the one that it asks of a condition, or NULL */
    TestSet tests;       /* those that cover it alone, if they were asked for */
    /* Where two tests can share the work, one of each set covers it. Other choices may too. */
    TestSet halves[2];
};

/* Appends to an array of Requirement. */
typedef void RequirementLister(const Function *function, GArray *out);

typedef enum {
    GAPS_ONE_EACH,
    GAPS_BY_DECISION,    /* its requirements are Operands */
    GAPS_SHORTEST_PATHS, /* they are Paths */
} GapStyle;

typedef struct {
    const char *name;
    RequirementLister *list;
    const char *meaning; /* what it counts, in a few words with no markup */
    Measure needs;
    bool per_line;     /* functions that share a line share its requirement */
    bool of_decisions; /* so it counts those in initializers too */
    GapStyle style;
} Criterion;

extern const Criterion criteria[];
extern const size_t criterion_count;

enum {
#define CRITERION(id, ...) CRITERION_INDEX_##id,
#include "tools/coverage/criteria/criteria.def"
};

#define CRITERION(id, name, list, ...)                                                             \
    RequirementLister list;                                                                        \
    static const Criterion *const CRITERION_##id = &criteria[CRITERION_INDEX_##id];
#include "tools/coverage/criteria/criteria.def"

/* Letter case, spaces around the name, and '_' or ' ' for '-' do not matter. The error lists the
 * names. */
const Criterion *criterion_find(const char *name, GError **error);

/* Adds the criterion with this name to an array, unless it is there. */
bool criteria_add(GPtrArray *list, const char *name, GError **error);

/* Whether the function has the records that the criterion needs, and finitely many requirements. */
bool criterion_measures(const Criterion *criterion, const Function *function);

/* Whether the function has no end of requirements. Then it is not measured either. */
bool criterion_is_infinite(const Criterion *criterion, const Function *function);

/* What to add to "not measured"; may be empty. */
const char *why_unmeasured(const Criterion *criterion, const Function *function);

/* Leaves in `out` all of the function's requirements; none unless it was measured. */
void list_requirements(const Criterion *criterion, const Function *function, GArray *out);

/* The same for those that count (scope.h). */
void list_selected(const Criterion *criterion, const Function *function, GArray *out);

/* For the listers. */

/* Appends a Requirement to `out`. The result is good until the next is appended. */
Requirement *require(GArray *out, const Site *site, bool covered, Describer *describe);

/* One requirement for each record of a part, covered if its count is not zero. */
void require_each(GArray *out, const Function *function, Part part, Describer *describe);

/* dataflow.c: for a requirement whose site is a Pair. */
Describer describe_pair;

/* Appends "LINE:COLUMN", after the file's name if that is not the file of `from`. */
void append_place(GString *out, const Place *place, const Place *from);

/* Appends " (in macro CHECK at util.h:3:9)" if a macro gave the record its place. */
void append_expansion(GString *out, const Site *site);

#endif
