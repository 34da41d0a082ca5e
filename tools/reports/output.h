/* The files that reports are written to. */
#ifndef BLKFLOW_REPORTS_OUTPUT_H
#define BLKFLOW_REPORTS_OUTPUT_H

#include <stdio.h>

#include "tools/model/coverage.h"

/* Sets the error, and is false. */
#define WRONG_CALL(error, ...)                                                                     \
    (g_set_error(error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE, __VA_ARGS__), false)

/* Refuses a database, an ELF file, and a source of `coverage`, which may be NULL. */
bool output_allowed(const char *path, const Coverage *coverage, GError **error);

/* Opens a file that is allowed; standard output if `path` is NULL or "-". */
FILE *output_open(const char *path, const Coverage *coverage, GError **error);
bool output_close(FILE *out, const char *path, GError **error);

/* All three steps, for a result that is whole. */
bool output_write(const char *path, const Coverage *coverage, const char *bytes, size_t size,
                  GError **error);

#endif
