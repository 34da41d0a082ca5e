/* The fast paths of calls and of links. */
#ifndef BLKFLOW_GIMPLE_FAST_CALLS_H
#define BLKFLOW_GIMPLE_FAST_CALLS_H

#include "plugin/gimple/hooks.h"

/* What a call of HOOK_LINK or HOOK_PASS depends on: its one variable argument, an INTEGER_CST for
 * none, or null for more. */
tree key_of_link(const HookCall &call);

/* Whether its source is a store to a member. */
bool is_link_of_store(const HookCall &call);

/* Whether it is known to be no real link. */
bool is_idle_link(const HookCall &call);

/* Several such calls with one key share a test. */
void add_fast_links(Emitter *out, const std::vector<HookCall> &calls);

/* For the hooks that use the CallFrame; false for any other. */
bool add_fast_frame(Emitter *out, const HookCall &call, tree result);

#endif
