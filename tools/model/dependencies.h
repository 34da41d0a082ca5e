/* The files that the compiler read for a Coverage's units, with or without code. */
#ifndef BLKFLOW_MODEL_DEPENDENCIES_H
#define BLKFLOW_MODEL_DEPENDENCIES_H

#include "tools/model/coverage.h"

typedef struct Dependencies Dependencies;

/* The tables are read when they are first needed. */
Dependencies *dependencies_new(const Coverage *coverage);
void dependencies_free(Dependencies *dependencies);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Dependencies, dependencies_free)

/* Whether the compiler has read the file that is at `path` now, and found no code in it that the
 * coverage has. */
bool dependencies_hold_no_code(Dependencies *dependencies, const char *path);

#endif
