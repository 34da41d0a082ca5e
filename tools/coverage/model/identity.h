/* Which copies are one function, and what functions are called. */
#ifndef BLKFLOW_MODEL_IDENTITY_H
#define BLKFLOW_MODEL_IDENTITY_H

#include "tools/data/units/function.h"

/* Takes the Functions in `copies`, and appends each function once to `functions`. The versions of
 * the sources must have been ranked. */
void unite_copies(GPtrArray *copies, GPtrArray *functions);

/* For an array of Function: orders by place, and tells any two apart. */
int compare_functions(const void *a, const void *b);

/* Whether its name is the glob or matches it. In C++ the parameters may be left out, and an
 * instance also goes by the name of its template. */
bool function_is_named(const Function *function, const char *glob);

#endif
