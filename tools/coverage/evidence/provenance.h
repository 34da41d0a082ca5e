/* What a coverage was made from: compilers, sources and programs, with digests that `sha256sum` can
 * check. A digest is given only for a file that is, on the disk, what was compiled or run. */
#ifndef BLKFLOW_EVIDENCE_PROVENANCE_H
#define BLKFLOW_EVIDENCE_PROVENANCE_H

#include "tools/coverage/model/coverage.h"

typedef struct {
    const char *path;     /* absolute */
    const char *digest;   /* SHA-256, or NULL */
    const char *lack;     /* why it has none */
    const char *build_id; /* of a program when it ran, which may be empty; NULL for others */
} Artifact;

/* One way in which sources were compiled. The last two texts are NULL in tables of version 1. */
typedef struct {
    const char *compiler, *language;
    const char *plugin, *options;
    GPtrArray *sources; /* char *: absolute, in order */
} Compilation;

typedef struct {
    GPtrArray *compilations; /* Compilation */
    GPtrArray *sources;  /* Artifact: with the user's headers, of the units that have code in it */
    GPtrArray *programs; /* Artifact: the executables and libraries that its runs loaded */
} Provenance;

/* The result belongs to the pool. Its order depends on nothing but paths and contents. */
const Provenance *provenance_find(Pool *pool, const Coverage *coverage);

#endif
