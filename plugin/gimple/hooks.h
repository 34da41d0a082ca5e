/* The calls by which the probes of level=program reach the runtime (rt/format/coupling.h). */
#ifndef BLKFLOW_GIMPLE_HOOKS_H
#define BLKFLOW_GIMPLE_HOOKS_H

#include "plugin/gimple/emitter.h"
#include "rt/format/coupling.h"

tree word_constant(uint64_t value);

/* The bits of a scalar of up to 64, or an address. */
tree word_of(Emitter *out, tree value);

/* The arguments are words and pointers. Gives the result, which is 0 without the runtime, or null.
 *
 * Where GCC optimizes, the call of a hook that reads none of the program's memory is deferred: like
 * a placeholder (placeholders.h), it costs the inliner nothing, and fast_paths.cc replaces it last.
 */
tree call_hook(Emitter *out, Hook hook, const std::vector<tree> &arguments);
/* The same, never deferred. */
tree call_hook_now(Emitter *out, Hook hook, const std::vector<tree> &arguments);

bool has_deferred_hooks();
bool is_deferred_hook(const gimple *statement);

/* A statement that is such a call, of either form. */
struct HookCall {
    explicit HookCall(gimple *statement);
    gimple *statement;
    Hook hook = HOOK_COUNT; /* that, for any other statement */
    std::vector<tree> arguments;
};

/* For such a statement, in SSA form and with no result. */
void remove_hook(gimple *statement);

/* Once all functions are lowered: defines what those calls lead to. */
void define_hooks();
bool has_hooks_defined();

/* What the NoteCoupling leads to. */
const char hook_table_name[] = "__blkflow_hooks";
tree hook_table();
tree known_globals(size_t *count);

#endif
