/* The cells that would cover each record (tools/data/units/copies.h). */
#ifndef BLKFLOW_MODEL_CELLS_H
#define BLKFLOW_MODEL_CELLS_H

#include "tools/coverage/model/coverage.h"
#include "tools/data/units/copies.h"

/* Reads the units once more, and gives each function its `cells`. A second call does nothing. */
void coverage_read_cells(Coverage *coverage);

/* The record's twin among the function's `cells`, or NULL if that has none. */
const Site *twin_site(const Function *function, Part part, guint index);

/* The cells of a twin's set, as guint32 in ascending order. The caller frees them. */
GArray *list_cells(const Function *function, TestSet set);

/* The function's copy that has this cell, as an index into the `copies` of its twin. */
guint copy_with(const Function *function, uint32_t cell);

#endif
