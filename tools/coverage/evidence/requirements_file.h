/* Reading a project's requirements, and the names of their tests; doc/evidence.md has the forms. */
#ifndef BLKFLOW_EVIDENCE_REQUIREMENTS_FILE_H
#define BLKFLOW_EVIDENCE_REQUIREMENTS_FILE_H

#include "tools/coverage/evidence/sheet.h"

/* All that the rows with one id say. */
typedef struct {
    const char *id;
    const char *text; /* on one line; may be empty */
    GPtrArray *cells; /* char *: those with its tests, each of which may name several */
} FiledRequirement;

/* Adds to `requirements` (FiledRequirement), and to those that it has. They belong to the pool,
 * as does the result. */
const Sheet *requirements_read(Pool *pool, const char *path, GPtrArray *requirements,
                               GError **error);

/* Whether it is empty, or a placeholder such as "-" or "n/a". */
bool says_none(const char *cell);

/* Whether it is one of those that promise something, as "TBD" does. */
bool says_later(const char *cell);

#endif
