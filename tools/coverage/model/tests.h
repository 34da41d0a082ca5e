/* The tests of a Coverage, and which of them reached each counter and flag. */
#ifndef BLKFLOW_MODEL_TESTS_H
#define BLKFLOW_MODEL_TESTS_H

#include "tools/coverage/model/coverage.h"

typedef struct {
    const char *name;       /* NULL for the runs that have none */
    GPtrArray *runs;        /* Run: those with its name by time, then others that count for it */
    const Command *command; /* the latest `blkflow run` with this name, or NULL */
    const Command *under;   /* the one that its latest run ran under, whatever its name, or NULL */
    bool lacks_runs;        /* a command, or else a database, of its runs has lost others */
} Test;

#define TEST_AT(coverage, index) (&g_array_index((coverage)->tests, Test, index))

/* By its harness's verdict, or else its exit status. */
bool command_has_failed(const Command *command);

/* By a signal from outside, as a daemon is. */
bool was_stopped(const Command *command);

/* Whether some of its runs may have been lost. */
bool test_is_incomplete(const Test *test);

/* "passed", "failed" or "skipped" as an inner test ended, or else by its command. With neither,
 * "failed" if a signal ended a run, or else NULL. One that lost runs and is not known to have
 * failed is "incomplete". */
const char *test_verdict(const Test *test);

/* Of its command, or else of its latest time as an inner test, or else the sum over its runs;
 * negative if that is unknown. */
double test_seconds(const Test *test);

/* Its name, or words for having none. */
const char *test_label(const Test *test);

/* Whether the name is one of the globs, or matches one. */
bool test_matches(const char *name, char *const *globs);

/* The same for a run's test or outer test. Any run is named by NULL. */
bool run_is_named_by(const Run *run, char *const *globs);

/* Fills in the coverage's tests from its runs, in the order of their names. An outer test
 * that has only outside runs is left out, unless it failed and none of its inner tests did. */
void list_tests(Coverage *coverage, const Inputs *inputs);

/* Fills in `runless`, in the order of the names: the latest command of each test that failed or was
 * skipped with no run to show for it, as when its program is missing. `globs` may be NULL. To be
 * called after list_tests. */
void list_runless_tests(Coverage *coverage, const Inputs *inputs, char *const *globs);

/* Gives each of `units` (CountedUnit) its tests. */
void find_tests_of_cells(Coverage *coverage, const GPtrArray *units);

#endif
