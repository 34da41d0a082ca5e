/* Making excuses of a coverage's gaps, and renewing stale ones. */
#ifndef BLKFLOW_EVIDENCE_EXCUSING_H
#define BLKFLOW_EVIDENCE_EXCUSING_H

#include "tools/coverage/evidence/excuse_file.h"
#include "tools/coverage/model/coverage.h"

/* Which gaps are meant. */
typedef struct {
    const char *path;             /* as the user typed it */
    uint32_t first, last, column; /* the last is 0 for any */
    const GPtrArray *criteria;    /* Criterion; for `is_whole` and renewing, none means all */
    const char *text;             /* that its description must hold, or NULL */
    bool takes_all;               /* otherwise there must be just one */
    bool is_whole;                /* the functions there, in place of their gaps */
} GapChoice;

/* These give the file new excuses, from the pool, and add a line for each to `told`. They fail if
 * there would be none. The coverage must have been given the file's excuses. */

/* A stale one for the same gap is replaced. */
bool excuse_gaps(Pool *pool, ExcuseFile *file, const Coverage *coverage, const GapChoice *choice,
                 const char *reason, GString *told, GError **error);

/* Gives each stale one the gap that has taken its place: one like it, on a line that reads the
 * same. */
bool renew_excuses(Pool *pool, ExcuseFile *file, const Coverage *coverage, const GapChoice *choice,
                   GString *told, GError **error);

#endif
