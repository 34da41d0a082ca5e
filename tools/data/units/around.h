/* Whether a run came to a place that has no count of its own, such as the end of a Coupling. */
#ifndef BLKFLOW_UNITS_AROUND_H
#define BLKFLOW_UNITS_AROUND_H

#include "tools/data/units/function.h"

typedef struct {
    Part part;
    guint index;
} RecordIndex;

/* Whether the condition is the first of the test of a `do`, which follows the statements of its
 * body. */
bool starts_last_test(const Function *function, const Condition *condition);

/* Statements and conditions, as RecordIndex, one of which each run that comes to the place has
 * begun. A run may also begin one and not come there. There are none for a place outside the body's
 * code. The caller frees the array. */
GArray *records_around(const Function *function, const Place *place);

#endif
