/* Reading a unit's table (plugin/common/table.h) into functions. */
#ifndef BLKFLOW_UNITS_UNIT_H
#define BLKFLOW_UNITS_UNIT_H

#include "tools/data/database/database.h"
#include "tools/data/units/copies.h"
#include "tools/data/units/function.h"

/* As TAG_GLOBAL has it. */
typedef struct {
    uint64_t key;
    const char *name;
    Place place;
    bool is_public;
} Global;

/* What a unit at level=program says beside its functions' ends. */
typedef struct {
    GArray *globals;        /* Global */
    GArray *taken, *loaded; /* uint64_t: keys */
} UnitFacts;

/* What the units of one Coverage share. */
typedef struct {
    Sources *sources;
    GStringChunk *texts;
    TestSets *test_sets;
    bool wants_layout;
    Copies *copies;       /* NULL unless cells are wanted in place of counts */
    UnitFacts *facts;     /* is added to, unless it is NULL */
    bool keeps_instances; /* those of a template get their own names */
} UnitContext;

/* The unit's functions, in an array that owns them, with `counts` and `tests` put in. It changes
 * both. The arrays of `counts` are NULL if all is zero. `tests` has a set for each cell, or is
 * NULL. NULL if the table is damaged; any bytes are safe to pass. */
GPtrArray *unit_read(const StoredUnit *unit, Counts counts, TestSet *tests, UnitContext context);

#endif
