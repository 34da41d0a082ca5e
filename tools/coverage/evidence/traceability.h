/* A project's requirements, tied to the recorded tests and through those to the code.
 *
 * Here a "requirement" is the project's own, and not one of a criterion. Coverage comes from the
 * runs that count for a gate, so a test that did not pass gives its requirement none.
 */
#ifndef BLKFLOW_EVIDENCE_TRACEABILITY_H
#define BLKFLOW_EVIDENCE_TRACEABILITY_H

#include "tools/coverage/criteria/figures.h"

/* Of a test, or the worst of a requirement's tests; best first. */
typedef enum {
    STANDS_PASSED,
    STANDS_NO_VERDICT,
    STANDS_SKIPPED,
    STANDS_INCOMPLETE,
    STANDS_NOT_RUN,
    STANDS_FAILED,
    STANDS_NO_TEST,
    STANDS_COUNT
} TestStanding;

extern const char *const test_standing_names[STANDS_COUNT];

typedef struct {
    const char *name; /* as it was recorded or, if it was not, as the file has it */
    TestStanding standing;
} TracedTest;

typedef struct {
    const char *id, *text;
    GArray *tests; /* TracedTest */
    TestStanding standing;
    const Row *row; /* what its tests cover together */
} TracedRequirement;

typedef struct {
    Pool *pool;
    GPtrArray *requirements; /* TracedRequirement, in the order of the files */
    guint counts[STANDS_COUNT];
    const Row *together;   /* what the tests of all of them cover */
    GArray *other_tests;   /* TracedTest: those that no requirement has */
    GArray *untraced_code; /* Gap: lines and branches that only those reach */
} Traceability;

/* Reads the files in `paths`, and notes them in the coverage. That must have been made with
 * `wants_tests` and `is_judged`; it and its figures must outlive the result. */
Traceability *traceability_new(Coverage *coverage, const Figures *figures, char *const *paths,
                               GError **error);
void traceability_free(Traceability *traceability);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Traceability, traceability_free)

/* How one of the coverage's tests stands. */
TestStanding test_standing(const Coverage *coverage, guint test);

/* The same for one of its `runless`. */
TestStanding runless_standing(const Command *command);

/* The caller frees each of the texts below. */

/* Such as "5 requirements: 3 passed, 1 failed, 1 with no test". */
char *standings_summary(const char *noun, const guint counts[STANDS_COUNT]);
char *traceability_summary(const Traceability *traceability);

/* Such as "low (passed), high (not run)". */
char *traced_tests_text(const GArray *tests);

/* Why not every requirement is verified; NULL if each has tests, and they all passed. */
char *unverified_gate_failure(const Traceability *traceability, const Coverage *coverage);

#endif
