/* Which of the builds that were at one path are outdated.
 *
 * A build is outdated if a later one was compiled from another version of one of its sources. Other
 * programs, and other configurations of the same sources, outdate nothing. Two builds are the same
 * if their units are, so linking again changes nothing.
 *
 * A table has no digest of a header with only macros, types or data. So where a later build has
 * other code for an unchanged source, the earlier is outdated if any header of the project has been
 * edited since that was last seen.
 */
#ifndef BLKFLOW_OUTDATED_H
#define BLKFLOW_OUTDATED_H

#include "tools/database/lineage.h"
#include "tools/database/unit_files.h"

/* A time at which a build was at a path. */
typedef struct {
    const void *owner;
    const char *path;
    const GPtrArray *units; /* StoredUnit */
    int64_t seen_ns;
    Key origin; /* of the database that tells of it; zero if that is unknown */
} Sighting;

/* The set of the owners whose builds are outdated. It sorts `sightings`. */
GHashTable *find_outdated_builds(GArray *sightings, const Lineage *lineage, UnitFilesCache *cache);

/* Whether a source is compiled to different code in two arrays of StoredUnit. */
bool compiled_differently(const GPtrArray *a, const GPtrArray *b, UnitFilesCache *cache);

#endif
