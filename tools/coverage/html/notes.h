/* The notes under the lines of a file's page: crashes, excuses, and what a line still lacks. */
#ifndef BLKFLOW_HTML_NOTES_H
#define BLKFLOW_HTML_NOTES_H

#include "tools/coverage/html/html.h"

typedef struct {
    GPtrArray *texts;     /* char *: the class of each note, and then its text; NULL for none */
    GPtrArray *variables; /* char *: those with a pair that a test should cover */
    GString *first_coupling_gap; /* of the gaps between functions, or NULL */
    guint coupling_gaps;
    bool lacks_outcome, lacks_path; /* that a test can take */
    bool tells_outcome;             /* some note is of one, feasible or not */
    bool lacks_test;                /* some note is of a feasible gap in control flow */
} Notes;

/* Those of the first `count` lines. The caller prints each, and frees the array. */
Notes *notes_find(const Page *page, guint count);

/* Also frees what they hold. */
void notes_print(Notes *notes, FILE *out);

#endif
