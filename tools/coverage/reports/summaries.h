/* Sentences that several formats print. The caller frees each result. */
#ifndef BLKFLOW_REPORTS_SUMMARIES_H
#define BLKFLOW_REPORTS_SUMMARIES_H

#include "tools/coverage/criteria/excused.h"

/* Such as "gcd (gcd.c:4)". */
char *function_title(const Function *function);

/* Such as "gcd.c:4:9". */
char *place_title(const Place *place);

/* Such as "low, high": the first five of the set unless `names_all`, and how many more. */
char *tests_summary(const Coverage *coverage, TestSet tests, bool names_all);

/* Such as "SIGSEGV". */
char *signal_name(int signal);

/* Such as "3 runs, 1 ended by a signal". */
char *runs_summary(const Coverage *coverage);

/* Such as "SIGSEGV at a.c:3 ended /src/a in test 't'", for a run that a signal ended. */
char *fault_summary(const CountedRun *counted);

/* Those of all such runs. */
GPtrArray *fault_summaries(const Coverage *coverage);

/* excuse_summary after the place of the marker. */
char *excuse_line(const Excuse *excuse);

/* Those of the excuses that have a reason or were covered after all. */
GPtrArray *notable_excuses(const GArray *excuses);

#endif
