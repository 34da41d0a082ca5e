/* Coverage test by test. The Coverage must have been made with `wants_tests`. */
#ifndef BLKFLOW_CRITERIA_BY_TEST_H
#define BLKFLOW_CRITERIA_BY_TEST_H

#include "tools/coverage/criteria/figures.h"

/* An array of TestSet, such that tests which have one of each set cover all that all tests cover.
 * For `mcdc` they stand for one pair of evaluations of each condition, so other tests may do too.
 */
GArray *sets_to_cover(const Coverage *coverage, const Criterion *criterion);

/* `sets` has, for each requirement, the set of those of `rows` that cover it. This gives each row
 * its tally, out of the same total as `totals`. */
void rows_count_sets(const GPtrArray *rows, const Row *totals, const Criterion *criterion,
                     const TestSets *known, const GArray *sets);

/* Adds the rows BY_TEST: what each test covers alone. */
void figures_add_tests(Figures *figures, const Coverage *coverage);

#endif
