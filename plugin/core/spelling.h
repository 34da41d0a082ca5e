/* Where things stand among the tokens, and how the user wrote them. */
#ifndef BLKFLOW_CORE_SPELLING_H
#define BLKFLOW_CORE_SPELLING_H

#include "plugin/core/syntax.h"

/* These two go over the text of a source. The first skips white space, comments and spliced line
 * ends; the second a quoted literal or one character. */
const char *skip_blanks(const char *text);
const char *skip_item(const char *text);

/* The range without the parentheses that the user put around all of it. */
Range without_parentheses(const Syntax *syntax, Range range);

/* The range as it stands in the source, on one line and without comments. If it is only a part of
 * what a macro expands to, the tokens of that part. */
const char *range_text(const Syntax *syntax, const Sources *sources, Range range);

/* That of its first token. If its text is the whole use of a macro, it lies in none. */
Place range_place(const Syntax *syntax, const Sources *sources, Range range);

typedef enum {
    ROLE_READ,

    ROLE_ASSIGNED,
    ROLE_STEPPED,
    ROLE_LENT,   /* read by a call that gets its address, or called */
    ROLE_FILLED, /* written by such a call */
} Role;

/* Where an address is passed. */
typedef struct {
    const char *callee; /* null if nowhere, or if the call is through a pointer */
    int position;
} Argument;

/* A variable or member path: `p->a.b` is "p", "a", "b". */
typedef struct {
    const char *const *names;
    int count;
    bool is_pointer;
    bool is_array;
    Argument argument;
} Mention;

/* GCC's trees do not say where a variable is named, so this finds its token in the region or, if
 * folding has moved it, in one around it. ABSENT if there is no such token. */
int find_mention(Syntax *syntax, int region, Mention mention, Role role);

#endif
