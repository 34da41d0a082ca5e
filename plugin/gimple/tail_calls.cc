/* Each call that has an epilogue gets a second form with no probes after it, and GCC's own pass is
 * asked whether that is a tail call. If not, it is dropped again. If so, there are two cases:
 *
 *     if (n) g(n - 1);               The probes tell of the exit alone, which a tail call reaches.
 *                                    They go before it, and the first form is dropped.
 *
 *     if (n) { g(n - 1); return; }   They tell of code that has not run unless the call returns.
 *     return n > 0 && g(n - 1);      Both forms stay (deep_calls.cc).
 */
#include "plugin/gimple/tail_calls.h"

#include "plugin/gcc/passes.h"
#include "plugin/gimple/hooks.h"
#include "plugin/gimple/pass_filter.h"
#include "plugin/gimple/placeholders.h"

#include <cfghooks.h>
#include <cfgloop.h>
#include <cgraph.h>
#include <gimplify-me.h>
#include <gimplify.h>
#include <tree-cfg.h>
#include <tree-cfgcleanup.h>
#include <tree-into-ssa.h>
#include <tree-ssa-loop-niter.h>

namespace
{

const int many_forks = 100;

struct Trial {
    TailFork fork;
    Epilogue epilogue;
    gcall *bare_call;
};

std::vector<gcall *> all_calls()
{
    std::vector<gcall *> calls;
    basic_block block;
    FOR_EACH_BB_FN(block, cfun)
    for (gimple_stmt_iterator at = gsi_start_bb(block); !gsi_end_p(at); gsi_next(&at))
        if (auto *call = dyn_cast<gcall *>(gsi_stmt(at)); call && !gimple_call_internal_p(call))
            calls.push_back(call);
    return calls;
}

tree find_name(tree *where, int *, void *name)
{
    return *where == name ? *where : NULL_TREE;
}

/* From GCC 15 on, a constant may be what the callee is known to return. */
bool may_return_result(gcall *call, tree value)
{
    if (!value || !is_gimple_reg_type(TREE_TYPE(value)) ||
        DECL_BY_REFERENCE(DECL_RESULT(cfun->decl)))
        return true;
    if (CONSTANT_CLASS_P(value))
        return BUILDING_GCC_MAJOR >= 15 && gimple_call_fndecl(call) &&
               !DECL_EXTERNAL(gimple_call_fndecl(call));
    return walk_tree(&value, find_name, gimple_call_lhs(call), nullptr);
}

/* By DECL_UID, the functions from which tail calls lead only so far. GCC compiles callees first. */
std::set<unsigned> dead_ends;

/* No recursion that is meant to be endless goes through a library of the system. */
bool is_dead_end(gcall *call)
{
    tree callee = gimple_call_fndecl(call);
    cgraph_node *node = callee ? cgraph_node::get(callee) : nullptr;
    return gimple_call_builtin_p(call) || gimple_call_flags(call) & ECF_LEAF ||
           HookCall(call).hook != HOOK_COUNT ||
           (callee && DECL_EXTERNAL(callee) &&
            (DECL_IN_SYSTEM_HEADER(callee) || DECL_IS_REPLACEABLE_OPERATOR(callee))) ||
           (node && node->get_availability() > AVAIL_INTERPOSABLE &&
            dead_ends.count(DECL_UID(node->ultimate_alias_target()->decl)));
}

/* A callee that cannot call back takes one more frame at most, which is not worth two forms. */
bool is_worth_trying(gcall *call, Epilogue *epilogue)
{
    int flags = gimple_call_flags(call);
    bool is_builtin = gimple_call_builtin_p(call);
    return !(is_builtin && (flags & ECF_CONST)) && find_epilogue(call, epilogue) &&
           may_return_result(call, epilogue->value) &&
           !(epilogue->has_hooks && is_dead_end(call)) &&
           (!epilogue->early_placeholders.empty() || !(is_builtin || (flags & ECF_LEAF)));
}

/* Fills the block with the call and the return. */
gcall *add_bare_call(basic_block block, gcall *call, const Epilogue &epilogue)
{
    auto *bare = as_a<gcall *>(copy_of(call));
    tree value = unshare_expr(epilogue.value);
    tree result = gimple_call_lhs(call);
    if (result && TREE_CODE(result) == SSA_NAME) {
        gimple_call_set_lhs(bare, make_ssa_name(TREE_TYPE(result)));
        value = value ? simplify_replace_tree(value, result, gimple_call_lhs(bare)) : value;
    }
    append(block, gimple_seq_alloc_with_stmt(bare));
    gimple_seq rest = nullptr;
    if (value && is_gimple_val(epilogue.returned) && TREE_CODE(epilogue.returned) != RESULT_DECL)
        value = force_gimple_operand(fold_convert(TREE_TYPE(epilogue.returned), value), &rest, true,
                                     NULL_TREE);
    else if (value != epilogue.returned)
        gimple_seq_add_stmt_without_update(
            &rest, gimple_build_assign(epilogue.returned, std::exchange(value, epilogue.returned)));
    gimple_seq_add_stmt_without_update(&rest, gimple_build_return(value));
    gimple_seq_set_location(rest, gimple_location(call));
    append(block, rest);
    make_single_succ_edge(block, EXIT_BLOCK_PTR_FOR_FN(cfun), 0);
    return bare;
}

Trial start_trial(gcall *call, const Epilogue &epilogue)
{
    gimple_stmt_iterator before = gsi_for_stmt(call);
    gsi_prev(&before);
    edge onward = split_block(gimple_bb(call), gsi_stmt(before));
    basic_block fork = onward->src;
    append(fork, gimple_seq_alloc_with_stmt(gimple_build_cond(
                     NE_EXPR, boolean_false_node, boolean_false_node, NULL_TREE, NULL_TREE)));
    profile_probability rarely = profile_probability::very_unlikely();
    onward->flags = EDGE_FALSE_VALUE;
    onward->probability = rarely.invert();
    basic_block jump = add_block_after(fork, fork->count.apply_probability(rarely));
    make_edge(fork, jump, EDGE_TRUE_VALUE)->probability = rarely;
    return {{fork, jump, call}, epilogue, add_bare_call(jump, call, epilogue)};
}

void always_jump(const Trial &trial)
{
    gimple_stmt_iterator at = gsi_after_labels(trial.fork.jump);
    for (gimple *placeholder : trial.epilogue.early_placeholders)
        gsi_insert_before(&at, placeholder, GSI_SAME_STMT);
    gimple_cond_make_true(as_a<gcond *>(gsi_stmt(gsi_last_bb(trial.fork.fork))));
    trial.fork.jump->count = trial.fork.fork->count;
}

/* It marks the tail calls, and turns the recursive ones into loops. It is too early for it to
 * complain of a `musttail`. */
void ask_gcc()
{
    static opt_pass *pass = make_pass_tail_calls(g);
    std::vector<gcall *> musts = all_calls();
    musts.erase(std::remove_if(musts.begin(), musts.end(),
                               [](gcall *call) { return !gimple_call_must_tail_p(call); }),
                musts.end());
    for (gcall *call : musts)
        gimple_call_set_must_tail(call, false);
    calculate_dominance_info(CDI_DOMINATORS);
    pass->execute(cfun);
    free_dominance_info(CDI_DOMINATORS);
    for (gcall *call : musts)
        gimple_call_set_must_tail(call, true);
}

unsigned keep_tail_calls_late(function *)
{
    keep_tail_calls();
    return 0;
}

} // namespace

void keep_tail_calls()
{
    if (!flag_optimize_sibling_calls || !is_optimized(cfun))
        return;
    std::vector<Trial> trials;
    bool leads_on = false;
    for (gcall *call : all_calls()) {
        Epilogue epilogue;
        if (is_worth_trying(call, &epilogue)) {
            free_dominance_info(CDI_DOMINATORS);
            free_dominance_info(CDI_POST_DOMINATORS);
            trials.push_back(start_trial(call, epilogue));
        }
        leads_on |= gimple_call_must_tail_p(call) || (epilogue.ends_function && !is_dead_end(call));
    }
    if (!leads_on)
        dead_ends.insert(DECL_UID(cfun->decl));
    if (trials.empty())
        return;
    mark_virtual_operands_for_renaming(cfun);
    update_ssa(TODO_update_ssa_only_virtuals);
    ask_gcc();
    int forks = 0;
    for (const Trial &trial : trials) {
        if (gimple_bb(trial.bare_call) && !gimple_call_tail_p(trial.bare_call))
            continue;
        forks += trial.epilogue.early_placeholders.empty();
        if (trial.epilogue.early_placeholders.empty())
            jump_when_deep(trial.fork, trial.epilogue);
        else
            always_jump(trial);
    }
    /* Inlined, its calls might be tail calls no more, and a jump would return somewhere else. */
    if (forks > 0 && merges_early() && !DECL_DISREGARD_INLINE_LIMITS(cfun->decl))
        DECL_UNINLINABLE(cfun->decl) = 1;
    if (forks >= many_forks)
        spare_back_end(cfun);
    /* GCC will mark them again when the function is final. */
    for (gcall *call : all_calls())
        gimple_call_set_tail(call, false);
    loops_state_set(LOOPS_NEED_FIXUP);
    mark_virtual_operands_for_renaming(cfun);
    cleanup_tree_cfg(TODO_update_ssa_only_virtuals);
    update_ssa(TODO_update_ssa_only_virtuals);
}

void register_tail_calls()
{
    add_function_pass("blkflow_tail", {PASS_POS_INSERT_BEFORE, "tailc"}, merges_late,
                      keep_tail_calls_late, PROP_cfg | PROP_ssa);
}
