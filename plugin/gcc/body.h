/* The body of the function that GCC is parsing: read ahead, given markers, and handed back. */
#ifndef BLKFLOW_BODY_H
#define BLKFLOW_BODY_H

#include "plugin/gcc/gcc.h"

struct Body {
    Syntax syntax;
    std::vector<location_t> locations; /* of each token */
    uint64_t digest;
    bool users_own;  /* not all from a system macro */
    bool measurable; /* it got its markers */
};

/* Call when GCC has read the declarator of an outermost function. The result lives until
 * finish_body. */
Body *read_body();

void finish_body();

#endif
