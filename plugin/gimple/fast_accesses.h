/* The fast paths of loads and stores. */
#ifndef BLKFLOW_GIMPLE_FAST_ACCESSES_H
#define BLKFLOW_GIMPLE_FAST_ACCESSES_H

#include "plugin/gimple/fast_addresses.h"

bool has_fast_access(const HookCall &call);

/* The size of a load or store that has a cell or two to itself; 0 for any other call. */
unsigned bits_in_cells(const HookCall &call);

/* For a call that has one: what it will ask SharedCells for, and its fast path. That of a load
 * which names a member gives its key. */
Address shared_part(const HookCall &call);
tree add_fast_access(Emitter *out, const HookCall &call, SharedCells *cells);
/* For a load that has the key of an earlier one (repeats.h). */
void add_repeated_load(Emitter *out, const HookCall &call, tree key);

#endif
