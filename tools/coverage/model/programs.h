/* Which code runs together. Two programs of one report may each have a global or a function of the
 * same name, and no value goes from the one to the other.
 *
 * A "program" is a set of modules that some process loaded, or an executable that none did. Code
 * that is in neither, such as a library that was never loaded, may be part of any. Sets of programs
 * are kept as the coverage's sets of tests are.
 */
#ifndef BLKFLOW_MODEL_PROGRAMS_H
#define BLKFLOW_MODEL_PROGRAMS_H

#include "tools/coverage/model/runs.h"
#include "tools/data/units/unit.h"

/* A unit that has just been read. */
typedef struct {
    const CountedUnit *counted;
    GPtrArray *functions; /* its copies, which it does not own; good until they are united */
    UnitFacts facts;
    TestSet programs;
} ReadUnit;

/* Sets the programs of each ReadUnit and of its functions. Gives a table from each current Run to
 * its set of one. */
GHashTable *find_programs(TestSets *sets, const RunChoice *choice, GArray *units);

#endif
