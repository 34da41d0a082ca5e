/* The parts of the record of evidence that have files of their own. */
#ifndef BLKFLOW_REPORTS_EVIDENCE_H
#define BLKFLOW_REPORTS_EVIDENCE_H

#include "tools/coverage/reports/report.h"

/* evidence_excuses.c */

/* How many of the criterion's requirements a marker or a filed excuse has taken out. */
guint count_excused(const Coverage *coverage, const Criterion *criterion);

/* With its origin, its reason, and each requirement that it takes out. */
void print_excuse_in_full(const Excuse *excuse, FILE *out);

/* evidence_gaps.c: under the names of their functions, and each line with its source. */
void print_gaps_with_source(const GArray *gaps, FILE *out);

/* evidence_mcdc.c: for each condition, the two evaluations that show it. */
void print_independence_pairs(const Report *report, FILE *out);

#endif
