/* Nearly each time a hook finds its link recorded, or has only a word or two to store. So where a
 * target has code for it (fast_code.h), that much is done in line, with the words that the runtime
 * shares (rt/format/coupling.h). All other hooks become calls.
 *
 * Between two calls or branches, the links that depend on one value are made together, behind one
 * test.
 */
#include "plugin/gimple/fast_paths.h"

#include "plugin/gcc/passes.h"
#include "plugin/gimple/bases.h"
#include "plugin/gimple/fast_accesses.h"
#include "plugin/gimple/fast_calls.h"
#include "plugin/gimple/repeats.h"

#include <cfgcleanup.h>
#include <predict.h>
#include <tree-into-ssa.h>

namespace
{

/* The calls that one fast path stands for, in the place of the last. */
typedef std::vector<HookCall> Site;

bool is_link(const HookCall &call)
{
    return call.hook == HOOK_LINK || call.hook == HOOK_PASS;
}

/* A link waits for the last one of its kind, so none is made before it is due. */
void find_sites(basic_block block, bool is_fast, std::vector<Site> *sites,
                std::vector<gimple *> *idle)
{
    std::map<std::pair<tree, bool>, size_t> waiting;
    for (gimple_stmt_iterator at = gsi_start_bb(block); !gsi_end_p(at); gsi_next(&at)) {
        HookCall call(gsi_stmt(at));
        if (is_gimple_call(call.statement) && call.hook == HOOK_COUNT)
            waiting.clear();
        if (!is_deferred_hook(call.statement) && !(is_fast && has_fast_access(call)))
            continue;
        if (is_link(call) && is_idle_link(call)) {
            idle->push_back(call.statement);
            continue;
        }
        tree key = is_fast && is_link(call) ? key_of_link(call) : NULL_TREE;
        auto found = waiting.find({key, key && is_link_of_store(call)});
        if (found != waiting.end()) {
            (*sites)[found->second].push_back(call);
            continue;
        }
        if (key)
            waiting[{key, is_link_of_store(call)}] = sites->size();
        sites->push_back({call});
    }
}

void add_call(Emitter *out, const HookCall &call, tree result)
{
    tree given = call_hook_now(out, call.hook, call.arguments);
    if (result)
        out->add(gimple_build_assign(result, given));
}

/* What the accesses of a function share. */
struct Shared {
    SharedCells cells;
    std::map<const gimple *, const gimple *> repeats;
    std::map<const gimple *, tree> keys;
};

void lower(const Site &site, bool is_fast, Shared *shared)
{
    const HookCall &call = site.back();
    Emitter out(gimple_location(call.statement));
    tree result = gimple_call_lhs(call.statement);
    gimple_call_set_lhs(call.statement, NULL_TREE);
    if (is_fast && is_link(call))
        add_fast_links(&out, site);
    else if (shared->repeats.count(call.statement))
        add_repeated_load(&out, call, shared->keys.at(shared->repeats[call.statement]));
    else if (is_fast && has_fast_access(call))
        shared->keys[call.statement] = add_fast_access(&out, call, &shared->cells);
    else if (!is_fast || !add_fast_frame(&out, call, result))
        add_call(&out, call, result);
    gimple_stmt_iterator at = gsi_for_stmt(call.statement);
    gsi_insert_seq_before(&at, out.statements, GSI_SAME_STMT);
    for (const HookCall &spent : site)
        remove_hook(spent.statement);
}

/* A library's ifunc resolver may run before that is relocated. */
unsigned lower_hooks(function *compiled)
{
    bool can_be_fast = has_fast_code() && !is_resolver(compiled->decl);
    auto is_fast = [can_be_fast](basic_block block) {
        return can_be_fast && optimize_bb_for_speed_p(block);
    };
    std::vector<Site> sites;
    std::vector<gimple *> idle;
    delete_unreachable_blocks();
    Shared shared;
    if (can_be_fast)
        shared.repeats = find_repeats();
    for (basic_block block : blocks_in_order())
        find_sites(block, is_fast(block), &sites, &idle);
    if (sites.empty() && idle.empty())
        return 0;
    std::for_each(idle.begin(), idle.end(), remove_hook);
    calculate_dominance_info(CDI_DOMINATORS);
    for (const Site &site : sites)
        if (is_fast(gimple_bb(site[0].statement)) && has_fast_access(site[0]) &&
            !shared.repeats.count(site[0].statement))
            shared.cells.expect(shared_part(site[0]));
    for (const Site &site : sites)
        lower(site, is_fast(gimple_bb(site[0].statement)), &shared);
    mark_virtual_operands_for_renaming(compiled);
    return TODO_update_ssa_only_virtuals;
}

} // namespace

/* It must be registered after the merging, and so runs after that. */
void register_fast_paths()
{
    add_function_pass("blkflow_hooks", {PASS_POS_INSERT_BEFORE, "optimized"}, has_deferred_hooks,
                      lower_hooks);
}
