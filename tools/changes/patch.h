/* Reading a unified diff, as `diff -u` and git write it. */
#ifndef BLKFLOW_CHANGES_PATCH_H
#define BLKFLOW_CHANGES_PATCH_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* A line of the new version. */
typedef struct {
    uint32_t number;
    bool is_added;
    char *text;
} PatchLine;

typedef struct {
    char *path;    /* of the new version, as the patch spells it */
    GArray *lines; /* PatchLine, ascending; NULL if the whole file is new and is not quoted */
} PatchedFile;

/* An array of PatchedFile, without the files that were deleted. Errors call the patch `name`. */
GPtrArray *patch_parse(const char *name, const char *text, gsize size, GError **error);

/* Takes the path. */
PatchedFile *patch_add_file(GPtrArray *patch, char *path);

/* git.c: what the working tree around `directory` has changed since it parted from `revision`,
 * with absolute paths. A range of revisions means what it does to `git diff`. */
GPtrArray *patch_from_git(const char *directory, const char *revision, GError **error);

#endif
