/* Reading and changing a file of excuses; doc/exclusions.md has its columns. */
#ifndef BLKFLOW_EVIDENCE_EXCUSE_FILE_H
#define BLKFLOW_EVIDENCE_EXCUSE_FILE_H

#include "tools/coverage/criteria/criteria.h"
#include "tools/coverage/evidence/sheet.h"

/* The `gap` of an excuse for all of a function, measured or not. */
#define WHOLE_FUNCTION "the whole function"

typedef struct {
    const char *file;                  /* absolute */
    const char *function, *gap, *code; /* as names.h gives them */
    const Criterion *criterion;        /* NULL for all, with WHOLE_FUNCTION */
    const char *source;                /* the line that it was written for; may be empty */
    const char *reason;
    const SheetRow *row; /* NULL for one that is yet to be added */
    bool is_new;         /* so its row is to be written */
} FiledExcuse;

typedef struct {
    const Sheet *sheet;
    const char *directory; /* that its paths start from */
    GPtrArray *excuses;    /* FiledExcuse */
} ExcuseFile;

/* The result belongs to the pool. With `may_be_new`, a file that is not there is an empty one. */
ExcuseFile *excuse_file_read(Pool *pool, const char *path, bool may_be_new, GError **error);

/* Writes the rows of the new excuses, and leaves all others as they are. */
bool excuse_file_save(const ExcuseFile *file, GError **error);

#endif
