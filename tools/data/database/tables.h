/* The one way into a unit's table (plugin/common/table.h):
 *
 *     g_autoptr(GBytes) table = table_inflate(unit);
 *     TableWalk walk = table_walk(table);
 *     while (table_next(&walk))
 *         if (walk.tag == ...)
 *             ... read from walk.fields ...
 *     if (walk.rest.failed) ... it is damaged ...
 *
 * Each record gets a cursor of its own, so unknown records and trailing fields are skipped. A
 * record that fails condemns the whole table: half a table would give a figure that looks right and
 * is not.
 *
 * A table is large, so each use of it builds only what it needs: unit_files.h here, and unit.h,
 * code.h and preprocessing.h in tools/data/units.
 */
#ifndef BLKFLOW_DATABASE_TABLES_H
#define BLKFLOW_DATABASE_TABLES_H

#include "plugin/common/table.h"
#include "tools/base/cursor.h"
#include "tools/data/database/database.h"

/* No zlib stream inflates to more than this many times its size. */
enum {
    MAX_INFLATION = 1032
};

/* The table with plain records only, for the caller to free. NULL if the note is damaged. */
GBytes *table_inflate(const StoredUnit *unit);

/* Likewise the first `most` bytes, or all if it is shorter, but with TAG_COLUMNS as it is. */
GBytes *table_start(const StoredUnit *unit, size_t most);

/* A function's body is walked from `(TableWalk){.rest = body}`. */
typedef struct {
    Cursor rest;
    uint64_t tag;  /* of the current record, even if that is cut short */
    Cursor fields; /* likewise */
} TableWalk;

/* `table` must outlive the walk, which for NULL has failed from the start. */
TableWalk table_walk(GBytes *table);

/* Moves to the next record. False at the end, or if the table or the last record is damaged. */
static inline bool table_next(TableWalk *walk)
{
    cursor_require(&walk->rest, !walk->fields.failed);
    if (walk->rest.left == 0)
        return false;
    walk->tag = cursor_number(&walk->rest);
    walk->fields = cursor_bytes(&walk->rest);
    return !walk->rest.failed;
}

typedef struct {
    const char *path;   /* as the compiler recorded it; interned, since units share their headers */
    uint64_t digest;    /* of its content; 0 if that is unknown */
    bool is_configured; /* a configure step wrote it */
} UnitFile;

/* The file that the current record names, which is a UNIT, FILE or DEPENDENCY. */
UnitFile table_file(TableWalk *walk);

#endif
