/* Which runs count when several databases are taken together.
 *
 * A run that is in more than one database counts once: in its highest generation, and of that in
 * its most advanced state.
 *
 * The current build of an executable or library is the one that was last loaded from its path. A
 * run is stale if it used another build of any of its modules. Two builds are the same if their
 * units are, so relinking unchanged code makes nothing stale. The result depends on the recorded
 * runs alone: not on the order of the databases, and not on what is on disk now.
 */
#ifndef BLKFLOW_STALE_H
#define BLKFLOW_STALE_H

#include "tools/database/database.h"

/* The arrays point into the databases and are sorted by start time. */
typedef struct {
    GPtrArray *current;  /* Run */
    GPtrArray *stale;    /* Run */
    GPtrArray *commands; /* Command, each once */
    GHashTable *changed; /* from each stale Run to a Module of it that has since changed */
} RunSet;

/* `databases` holds Database pointers, which must outlive the result. */
RunSet *run_set_new(const GPtrArray *databases);
void run_set_free(RunSet *set);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RunSet, run_set_free)

/* One line for each changed module, which names it and the tests whose runs are stale. The caller
 * frees the list with g_strfreev. */
char **run_set_notices(const RunSet *set);

#endif
