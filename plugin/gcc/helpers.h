/* Static functions that the plugin adds to a unit, for its probes to call. */
#ifndef BLKFLOW_GCC_HELPERS_H
#define BLKFLOW_GCC_HELPERS_H

#include "plugin/gcc/gcc.h"

/* The caller keeps it from GCC's collector. A call of it never ends a basic block. */
tree declare_helper(const char *name, tree result, const std::vector<tree> &parameters);

/* Once all of the unit's own functions are lowered. `build_body` gets the chain of parameters. */
void define_helper(tree helper, const std::function<tree(tree)> &build_body);

#endif
