/* The source files that a unit was compiled from, as the start of its table names them. */
#ifndef BLKFLOW_UNIT_FILES_H
#define BLKFLOW_UNIT_FILES_H

#include "tools/database/database.h"

typedef struct {
    char *path;      /* as the compiler recorded it */
    uint64_t digest; /* of its content; 0 if that is unknown */
} UnitFile;

/* The main source, and then the other files that hold code. A header with only macros, types or
 * data is not among them, and such a main source has no digest. */
typedef struct {
    guint count;
    UnitFile at[];
} UnitFiles;

typedef GHashTable UnitFilesCache;

UnitFilesCache *unit_files_cache_new(void);

/* The cache owns the result. NULL if the table is damaged. */
const UnitFiles *unit_files(UnitFilesCache *cache, const StoredUnit *unit);

/* The path of its main source, or NULL likewise. */
const char *unit_source(UnitFilesCache *cache, const StoredUnit *unit);

#endif
