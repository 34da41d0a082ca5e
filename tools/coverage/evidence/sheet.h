/* A table in a CSV file, as a spreadsheet saves it or a person types it.
 *
 * The separator is the one under which a row has the headings that the caller needs. Rows above
 * that one are titles. Empty rows, comments and repeats of the headings are left out.
 */
#ifndef BLKFLOW_EVIDENCE_SHEET_H
#define BLKFLOW_EVIDENCE_SHEET_H

#include <stdbool.h>

#include "tools/base/pool.h"

typedef struct {
    guint line;       /* its first */
    gsize start, end; /* of its lines in the sheet's text */
    GPtrArray *cells; /* char *: UTF-8, with no space around it */
} SheetRow;

typedef struct {
    const char *path;
    const char *digest; /* SHA-256 of the file */
    const char *text;   /* as UTF-8 */
    char separator;
    const SheetRow *header;
    GPtrArray *rows; /* SheetRow: those below it. None has text to the right of the last heading. */
} Sheet;

/* The headings that a column may have, best first, up to NULL. They are in lower case with letters
 * only, since nothing else in a heading matters: "Test case 2" is "testcase". */
typedef const char *const *Headings;
#define HEADINGS(...) ((const char *const[]){__VA_ARGS__, NULL})

/* `needed` ends in NULL, and `example` is a row of headings for the message if no row has them.
 * The result belongs to the pool. */
const Sheet *sheet_read(Pool *pool, const char *path, const Headings *needed, const char *example,
                        GError **error);

/* The same for the content of such a file. */
const Sheet *sheet_parse(Pool *pool, const char *path, GBytes *content, const Headings *needed,
                         const char *example, GError **error);

/* The first column after `after` that has the best of these headings in the sheet, or -1. */
int sheet_column(const Sheet *sheet, Headings headings, int after);

/* Fails if a column that is to be read has a namesake. */
bool sheet_check_single(const Sheet *sheet, Headings headings, GError **error);

/* Empty for -1, or if the row ends before. */
const char *sheet_cell(const SheetRow *row, int column);

/* The text as a cell would have it. The caller frees it. */
char *cell_text(const char *text);

/* A cell with a space in place of each end of a line. The caller frees it. */
char *cell_on_one_line(const char *cell);

/* Sets the error to "FILE:LINE: ...", and is false. */
#define SHEET_FAIL(error, sheet, line, ...)                                                        \
    (sheet_set_error(error, sheet, line, __VA_ARGS__), false)
void sheet_set_error(GError **error, const Sheet *sheet, guint line, const char *format, ...)
    G_GNUC_PRINTF(4, 5);

#endif
