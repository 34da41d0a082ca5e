/* The one way in which tables are read.
 *
 * A cursor never leaves its bytes. The first read that would, or that finds a value out of range,
 * marks it as failed; from then on every read gives zero. So a reader takes all fields of a record
 * and tests `failed` once, before it uses any of them as an index.
 */
#ifndef BLKFLOW_MODEL_CURSOR_H
#define BLKFLOW_MODEL_CURSOR_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    const uint8_t *next;
    size_t left;
    bool failed;
} TableCursor;

/* Marks the cursor as failed unless `holds`. */
void table_require(TableCursor *cursor, bool holds);

/* An unsigned LEB128 number. */
uint64_t table_number(TableCursor *cursor);

/* A number that is less than `limit`. */
uint32_t table_below(TableCursor *cursor, uint32_t limit);

/* A size and that many bytes, as a cursor of their own. */
TableCursor table_bytes(TableCursor *cursor);

#endif
