/* An analyzed function as the body of its FUNCTION record (table.h). */
#ifndef BLKFLOW_RECORDS_H
#define BLKFLOW_RECORDS_H

#include "plugin/core/bytes.h"
#include "plugin/core/flow.h"

/* Places the counters that the records need. `files` gets the sources that they name. */
Bytes write_function(Flow *flow, const Sources *sources, IntList *files);

#endif
