/* The units of an executable, a shared library, an object file or an archive of them. */
#ifndef BLKFLOW_UNITS_BINARY_H
#define BLKFLOW_UNITS_BINARY_H

#include "tools/data/database/database.h"

/* An object with probes that was compiled with -flto, and so has no table yet. */
typedef struct {
    char *source;     /* a base name */
    uint64_t symbols; /* a digest of those that it defines and uses */
} UnlinkedObject;

typedef struct {
    char *path;
    GPtrArray *units;     /* StoredUnit */
    GBytes *build_id;     /* NULL if it has none */
    GArray *unlinked;     /* UnlinkedObject */
    GBytes *bare_runtime; /* the descriptor of that note (rt/format/bare.h), or NULL */
} Binary;

/* Fails, with a message that names the file and the cause, if it is damaged or its notes come from
 * a later version. A file with no notes has no units. */
Binary *binary_read(const char *path, GError **error);
void binary_free(Binary *binary);

#endif
