/* The first half of making a Coverage: which runs count, and what they add up to in each unit. */
#ifndef BLKFLOW_MODEL_RUNS_H
#define BLKFLOW_MODEL_RUNS_H

#include "tools/model/coverage.h"

typedef struct {
    const StoredUnit *unit;
    const char *origin; /* the executable, library or object that holds it */
    Counts counts;      /* NULL if no run counted in it */
    TestSet *tests;     /* by cell; NULL if that was not asked for, or there are none */
    bool lower_bounds;
} CountedUnit;

/* A table whose keys are StoredUnit. Those with the same table and arrays are one key. */
GHashTable *unit_table_new(GDestroyNotify free_value);

/* Whether two arrays of StoredUnit are the same build. */
bool same_units(const GPtrArray *a, const GPtrArray *b);

/* Fills in the coverage's runs, and returns each unit of the named ELF files and of the current
 * builds once, newest first. */
GPtrArray *sum_runs(Coverage *coverage, const Inputs *inputs, char **tests);

/* Finds the lines of the runs' faults. */
void locate_faults(Coverage *coverage, const Inputs *inputs, char **debug_directories);

#endif
