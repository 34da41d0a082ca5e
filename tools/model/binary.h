/* The units of an executable, a shared library, an object file or an archive of them. */
#ifndef BLKFLOW_MODEL_BINARY_H
#define BLKFLOW_MODEL_BINARY_H

#include "tools/database/database.h"

#define THIN_ARCHIVE_MAGIC "!<thin>\n"

typedef struct {
    char *path;
    GPtrArray *units; /* StoredUnit */
    GBytes *build_id; /* NULL if it has none */
} Binary;

/* Fails, with a message that names the file and the cause, if it is damaged or its notes come from
 * a later version. A file with no notes has no units. */
Binary *binary_read(const char *path, GError **error);
void binary_free(Binary *binary);

#endif
