/* Pieces of the sources, for output that quotes them. A file is quoted only while it is what was
 * compiled. Each result is one line as text_to_line makes it, or NULL; the caller frees it. */
#ifndef BLKFLOW_LISTINGS_EXCERPTS_H
#define BLKFLOW_LISTINGS_EXCERPTS_H

#include "tools/coverage/model/coverage.h"

typedef struct Excerpts Excerpts;

/* Results are cut to `width` characters. */
Excerpts *excerpts_new(int width);
void excerpts_free(Excerpts *excerpts);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Excerpts, excerpts_free)

/* The whole line of the place. */
char *excerpt_line(Excerpts *excerpts, const Place *place);

/* Where a piece of code stands among the bytes of its file. */
typedef struct {
    const char *start, *end;
    bool is_head;
} Extent;

/* What starts at the place: a statement, the head of an `if`, loop or `switch`, or a label. */
char *excerpt_code(Excerpts *excerpts, const Place *place, Extent *extent);

/* Other text, in the same form. */
char *excerpt_text(const Excerpts *excerpts, const char *text);

#endif
