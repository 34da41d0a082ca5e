/* What the solver needs of a table: the IR of each compiled copy of a function, and a number for
 * each of its counters and flags.
 *
 * A unit that is read with a Copies gets no counts. In their place, the `tests` of each record are
 * the numbers of the cells that would cover it. So they are summed and united as tests are.
 */
#ifndef BLKFLOW_UNITS_COPIES_H
#define BLKFLOW_UNITS_COPIES_H

#include "tools/base/cursor.h"
#include "tools/base/each.h"

/* As plugin/common/ir.h has them. */
typedef struct {
    ByteView code, names;
} StoredIr;

/* It stands for all that have the same records and IR. */
typedef struct {
    uint32_t first_cell, cell_count; /* counter n is the first plus 2n, and flag n the next */
    GArray *bodies; /* StoredIr: GCC may make several functions of one; empty in an old table */
} Copy;

typedef struct Copies Copies;

/* It owns each Copy. */
Copies *copies_new(void);
void copies_free(Copies *copies);

/* To be called before the functions of a table are read. False if its IR is damaged. */
bool copies_start_unit(Copies *copies, GBytes *table);

/* For the function with this index in that table, and these records. */
const Copy *copies_find(Copies *copies, guint index, ByteView records, uint32_t cell_count);

#endif
