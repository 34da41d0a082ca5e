/* Code ranked by how well it explains the failures, with Ochiai's coefficient:
 *
 *     failed here / sqrt(failed in all * (failed here + passed here))
 */
#ifndef BLKFLOW_SUITES_SUSPECTS_H
#define BLKFLOW_SUITES_SUSPECTS_H

#include "tools/coverage/model/coverage.h"

typedef struct {
    const Function *function;
    const Site *site; /* a line, a Pair or a Coupling */
    guint failed, passed;
    double score;
} Suspect;

/* An array of Suspect, the likeliest first: the lines, or else the pairs, that a test in `failed`
 * covered. */
GArray *suspects_find(const Coverage *coverage, bool of_pairs, TestSet failed, TestSet passed);

#endif
