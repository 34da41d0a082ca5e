/* The static variables that the plugin adds to a program. */
#ifndef BLKFLOW_GCC_GLOBALS_H
#define BLKFLOW_GCC_GLOBALS_H

#include "plugin/gcc/gcc.h"

/* Local to the unit, and not yet given to GCC. `section` may be null; `alignment` is in bytes. */
tree make_variable(const char *name, tree type, const char *section, unsigned alignment);

/* Makes it zero, and one for the whole executable or library. */
void share_in_module(tree variable);

/* Keeps the variable whatever the optimizer thinks of its uses, and in the order of definition,
 * by which the linker orders their sections. */
void define_variable(tree variable);

#endif
