/* SPDX-License-Identifier: MIT */
/* A thread's base: the number that its probes add to each address (rt/format/note.h). */
#ifndef BLKFLOW_LINUX_BASES_H
#define BLKFLOW_LINUX_BASES_H

#include "rt/linux/modules.h"

/* Of the calling thread. On x86-64 it starts with its creator's, and elsewhere with 0. */
intptr_t base_get(void);
bool base_set(intptr_t base);

/* Has the module's probes use the bases, where they need to be told. */
void base_connect(const LoadedModule *module);

/* Takes the addresses of the module's entry, without access, if they are free. */
bool base_reserve(const LoadedModule *entry);

/* A new base at which there is room for all of `modules` (LoadedModule) that have counters for each
 * thread, and likely for any library that may come; 0 if none is found. `anchor` is any mapping
 * that the kernel has placed. Call it under the runtime's lock. */
intptr_t base_find(const Scratch *modules, const void *anchor);

#endif
