/* An analyzed function as the body of its FUNCTION record (table.h). */
#ifndef BLKFLOW_CORE_RECORDS_H
#define BLKFLOW_CORE_RECORDS_H

#include "plugin/core/bytes.h"
#include "plugin/core/flow.h"

/* Places the counters that the records need. `files` gets the sources that they name, and
 * `expansions` the places in macros. */
Bytes write_function(Flow *flow, const Sources *sources, IntList *files, IntList *expansions);

/* The index of one of the unit's files among those of a function, which gain it if need be. */
int file_number(Arena *arena, IntList *files, int file);

#endif
