/* The first half of making a Coverage: which runs count, and what they add up to in each unit. */
#ifndef BLKFLOW_MODEL_RUNS_H
#define BLKFLOW_MODEL_RUNS_H

#include "tools/coverage/model/coverage.h"
#include "tools/data/database/stale.h"
#include "tools/data/database/unit_sets.h"

typedef struct {
    const StoredUnit *unit;
    const char *origin; /* the executable, library or object that holds it */
    Counts counts;      /* NULL if no run counted in it */
    TestSet *tests;     /* by cell; NULL if that was not asked for, or there are none */
    bool lower_bounds;
} CountedUnit;

/* The runs and the code that count. */
typedef struct {
    RunSet *set;
    GPtrArray *runs; /* Run: the current ones of the chosen tests */
    /* CountedUnit, with no counts: each once; the named ELF files' first, then newest first. */
    GArray *units;
    GPtrArray
        *files; /* an array of StoredUnit for each compiled file that is known, loaded or not */
} RunChoice;

/* Also gives the coverage its stale runs, and the warnings and doubts about the choice. */
RunChoice *run_choice_new(Coverage *coverage, const Inputs *inputs, const CoverageOptions *options);
void run_choice_free(RunChoice *choice);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(RunChoice, run_choice_free)

/* Makes `runs`, which are among the choice's, the coverage's. Returns its units with their sums. */
GPtrArray *sum_runs(Coverage *coverage, const RunChoice *choice, const GPtrArray *runs);

/* Finds the lines of the runs' faults. */
void locate_faults(Coverage *coverage, const Inputs *inputs, char **debug_directories);

#endif
