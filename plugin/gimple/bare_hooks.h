/* level=program on bare metal. There is no room for shadow memory, so the hooks of members are left
 * out. The others are plain calls of functions of the runtime (rt/bare/coupling.c). */
#ifndef BLKFLOW_GIMPLE_BARE_HOOKS_H
#define BLKFLOW_GIMPLE_BARE_HOOKS_H

#include "plugin/gimple/hooks.h"

/* As call_hook. */
tree call_bare_hook(Emitter *out, Hook hook, std::vector<tree> arguments);

/* The unit's array of BareGlobal (rt/format/bare.h), for those of its variables that `is_wanted`.
 */
tree define_bare_globals(bool (*is_wanted)(tree variable), size_t *count);

/* A constant array of pointers in BARE_LIST_SECTION. */
tree define_bare_list(const char *name, vec<constructor_elt, va_gc> *words);

#endif
