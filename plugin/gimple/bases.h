/* What counters for each thread need of a function, beside its probes. */
#ifndef BLKFLOW_GIMPLE_BASES_H
#define BLKFLOW_GIMPLE_BASES_H

#include "plugin/gcc/gimple.h"

/* `if (name) name();`, through a weak reference. */
tree call_if_present(const char *name);

/* If the function sets %gs, the unit does without it. Call it before the function gets probes. */
void respect_segment(function *compiled);

bool is_resolver(tree function);

/* A library's ifunc resolver runs before its constructor, so it tells the runtime of the library
 * itself. Call it after the function has got its probes. */
void announce_in_resolver(function *compiled);

#endif
