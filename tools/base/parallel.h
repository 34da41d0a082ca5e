/* Independent pieces of work on all cores. */
#ifndef BLKFLOW_BASE_PARALLEL_H
#define BLKFLOW_BASE_PARALLEL_H

#include <glib.h>

/* Calls `work` with each of the pointers and `data`, starting them in their order, and returns when
 * all are done. `step` is for show_progress, or NULL. */
void run_parallel(const GPtrArray *pieces, GFunc work, void *data, const char *step);

#endif
