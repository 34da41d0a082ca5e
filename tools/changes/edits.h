/* The changed files that the compiler has read, and what its preprocessor did with their lines. */
#ifndef BLKFLOW_CHANGES_EDITS_H
#define BLKFLOW_CHANGES_EDITS_H

#include "tools/changes/patch.h"
#include "tools/model/coverage.h"

typedef struct Edits Edits;

Edits *edits_new(Coverage *coverage);
void edits_free(Edits *edits);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Edits, edits_free)

/* Appends the lines that the patch adds or alters to an array of LineRange. */
void append_changed_lines(GArray *ranges, const PatchedFile *patched);

/* Notes a change of the file at `absolute`, which has this digest and is called `name`. */
void edits_add(Edits *edits, const PatchedFile *patched, const char *absolute, const char *name,
               uint64_t digest);

/* Appends the lines where a changed macro is expanded to the `changes` of `files`, an array of
 * SourceFile, in no order. What cannot be followed becomes a doubt. */
void edits_follow(Edits *edits, const GPtrArray *files);

#endif
