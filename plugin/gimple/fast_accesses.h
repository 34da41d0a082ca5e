/* The fast paths of loads and stores. */
#ifndef BLKFLOW_GIMPLE_FAST_ACCESSES_H
#define BLKFLOW_GIMPLE_FAST_ACCESSES_H

#include "plugin/gimple/fast_addresses.h"

bool has_fast_access(const HookCall &call);

/* For such a call: what it will ask SharedCells for, and its fast path. */
Address shared_part(const HookCall &call);
void add_fast_access(Emitter *out, const HookCall &call, SharedCells *cells);

#endif
