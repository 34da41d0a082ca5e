/* Works out at compile time what inlining has made plain of the hooks (hooks.h). */
#ifndef BLKFLOW_GIMPLE_HOOK_FOLDING_H
#define BLKFLOW_GIMPLE_HOOK_FOLDING_H

#include "plugin/gcc/gimple.h"

void register_hook_folding();

/* private_shadows.cc: gives the locals that only hooks have the address of a shadow in registers.
 * False if there are none. */
bool privatize_shadows(function *compiled);

#endif
