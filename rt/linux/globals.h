/* SPDX-License-Identifier: MIT */
/* The latest definition of each global and static variable.
 *
 * A variable is known by its address, which is the same in all modules, and a member of it by its
 * bits. A use gets its value from the latest of the definitions that overlap it. */
#ifndef BLKFLOW_LINUX_GLOBALS_H
#define BLKFLOW_LINUX_GLOBALS_H

#include "rt/common/system.h"
#include "rt/format/coupling.h"

/* These two are called under the runtime's lock, for a module that has just been loaded. */

/* Another module may have had these addresses. */
void globals_forget(uintptr_t start, uintptr_t end);
Problem globals_keep_value(KnownGlobal global);

/* HOOK_USE and HOOK_DEFINE. Any thread or signal handler may call them. */
void global_use(uint64_t address, uint64_t range, uint64_t id, uint64_t value);
void global_define(uint64_t address, uint64_t range, uint64_t id, uint64_t value);

#endif
