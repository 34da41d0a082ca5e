/* Reading a unit's table (plugin/core/table.h) into functions. */
#ifndef BLKFLOW_MODEL_UNIT_H
#define BLKFLOW_MODEL_UNIT_H

#include "tools/database/database.h"
#include "tools/model/function.h"

/* Inflates the table of a note. NULL if the note is damaged. */
GBytes *unit_inflate(const StoredUnit *unit);

/* The functions of a table, which the caller owns, with `counts` put in. `header` gives the sizes
 * of the counts' arrays, which are NULL if all is zero and which it changes. NULL if the table is
 * damaged; any bytes are safe to pass. Texts are interned in `texts`. */
GPtrArray *unit_read(GBytes *table, const NoteHeader *header, Counts counts, Sources *sources,
                     GStringChunk *texts);

#endif
