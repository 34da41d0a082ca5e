/* The tests to write next. doc/next.md says what an entry promises. */
#ifndef BLKFLOW_ADVICE_ADVICE_H
#define BLKFLOW_ADVICE_ADVICE_H

#include "tools/base/pool.h"
#include "tools/coverage/criteria/criteria.h"
#include "tools/coverage/model/tests.h"

enum {
    USUAL_ADVICE_COUNT = 10
};

typedef enum {
    WAYPOINT_OUTCOME,
    WAYPOINT_DEFINITION,
    WAYPOINT_USE,
} WaypointKind;

typedef struct {
    WaypointKind kind;
    const Site *site;    /* of the condition, switch, definition or use */
    const char *text;    /* of what is tested, or the variable's name */
    const char *outcome; /* NULL for the other kinds */
    TestSet took, came;  /* the tests that took the outcome, and those that came to its test */
    const char *phrase;  /* NULL, or all that waypoint_text gives */
} Waypoint;

typedef enum {
    VALUE_SIGNED,
    VALUE_UNSIGNED,
    VALUE_POINTER, /* null if its value is 0; otherwise it points at an object of its own */
} ValueKind;

typedef struct {
    const char *name; /* as in "amount", "level" or "stream->size" */
    ValueKind kind;
    guint64 value;
} Input;

/* Its texts are valid UTF-8. */
typedef struct {
    const Function *function;
    const Site *site;  /* of the cause */
    const char *title; /* what no test has done, as in "'amount > 9' was never true" */
    bool is_unsure;    /* the solver could tell neither that a test can do it, nor that none can */

    guint closes; /* open requirements, each once however many criteria have it */
    guint *by_criterion;
    guint behind;        /* those that no test can meet without this outcome or call, or 0 */
    GArray *waypoints;   /* Waypoint, in their order */
    GPtrArray *variants; /* char *: the other outcomes that the same definition and use lack */

    GArray *inputs;   /* Input; NULL if none were found */
    const char *call; /* the same as source: "fill(tank, 3) with tank->level = 0" */
    bool is_complete; /* they settle all that the function does, so it closes no more */
    bool stops;       /* with those, the function does not return */

    const Test *nearest;   /* or NULL */
    const Site *turn;      /* where that leaves the way; NULL if no such place is known */
    const char *turn_text; /* what it does there, as in "'n > 9' is never true" */
    GPtrArray *call_sites; /* Call: of a function that is static, or was never called */
    GPtrArray *callers;    /* Function, for each of those */
} Advice;

typedef struct AdviceList {
    Pool *pool;
    GPtrArray *entries; /* Advice, the best first */
} AdviceList;

typedef struct {
    const GPtrArray *criteria; /* Criterion; NULL or empty for all */
    guint limit;
    double time_limit; /* of the solver, for one requirement */
} AdviceOptions;

/* The coverage must have been read with `wants_tests`, and outlive the result. It fails only if
 * the solver cannot be loaded. */
AdviceList *advise(Coverage *coverage, AdviceOptions options, GError **error);
void advice_list_free(AdviceList *list);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(AdviceList, advice_list_free)

/* As in "'amount > 9' true" or "'sum' defined". The caller frees it. */
char *waypoint_text(const Waypoint *waypoint);

#endif
