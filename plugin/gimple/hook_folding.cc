/* Where a callee has been inlined, its entry follows the call with no other function in between, so
 * it gets the call's words straight away:
 *
 *     call(id, choices); ... c = enter(&f, 7); ... leave(c, name);      becomes      c = id;
 *
 * Constant propagation then makes constants of most of its links.
 */
#include "plugin/gimple/hook_folding.h"

#include "plugin/gcc/passes.h"
#include "plugin/gimple/hooks.h"

#include <tree-into-ssa.h>

namespace
{

void replace_result(gimple *statement, tree value)
{
    gimple_stmt_iterator at = gsi_for_stmt(statement);
    tree result = gimple_call_lhs(statement);
    gsi_replace(&at, result ? gimple_build_assign(result, value) : gimple_build_nop(), false);
}

/* Only a call through a pointer asks an inlined function whether it has returned. */
void remove_leaves(tree call)
{
    std::vector<gimple *> leaves;
    use_operand_p use;
    imm_use_iterator uses;
    FOR_EACH_IMM_USE_FAST(use, uses, call)
    if (HookCall(USE_STMT(use)).hook == HOOK_LEAVE)
        leaves.push_back(USE_STMT(use));
    std::for_each(leaves.begin(), leaves.end(), remove_hook);
}

/* The statement that always comes next, and after nothing else; or null. */
gimple *next_statement(gimple *statement)
{
    basic_block block = gimple_bb(statement);
    gimple_stmt_iterator at = gsi_for_stmt(statement);
    for (gsi_next(&at); gsi_end_p(at); at = gsi_start_bb(block)) {
        if (!single_succ_p(block) || !single_pred_p(single_succ(block)) ||
            single_succ(block)->index == EXIT_BLOCK)
            return nullptr;
        block = single_succ(block);
    }
    return gsi_stmt(at);
}

bool may_run_other_code(gimple *statement)
{
    return gimple_code(statement) == GIMPLE_ASM ||
           (is_gimple_call(statement) && !gimple_call_internal_p(statement) &&
            HookCall(statement).hook == HOOK_COUNT);
}

void forward(const HookCall &call)
{
    std::vector<gimple *> spent = {call.statement};
    gimple *next = next_statement(call.statement);
    for (; next && !may_run_other_code(next); next = next_statement(next)) {
        Hook hook = HookCall(next).hook;
        if (hook == HOOK_THUNK)
            spent.push_back(next);
        if (hook == HOOK_ENTER || hook == HOOK_CALL || hook == HOOK_AIM)
            break;
    }
    if (!next || !is_deferred_hook(next) || HookCall(next).hook != HOOK_ENTER)
        return;
    gimple *after = next_statement(next);
    while (after && !is_gimple_call(after))
        after = next_statement(after);
    if (after && HookCall(after).hook == HOOK_CHOICES)
        replace_result(after, call.arguments[1]);
    if (gimple_call_lhs(next))
        remove_leaves(gimple_call_lhs(next));
    replace_result(next, call.arguments[0]);
    std::for_each(spent.begin(), spent.end(), remove_hook);
}

unsigned fold_hooks(function *compiled)
{
    std::vector<HookCall> calls;
    basic_block block;
    FOR_EACH_BB_FN(block, compiled)
    for (gimple_stmt_iterator at = gsi_start_bb(block); !gsi_end_p(at); gsi_next(&at))
        if (is_deferred_hook(gsi_stmt(at)) && HookCall(gsi_stmt(at)).hook == HOOK_CALL)
            calls.emplace_back(gsi_stmt(at));
    if (compiled->calls_setjmp || compiled->has_nonlocal_label)
        return 0;
    std::for_each(calls.begin(), calls.end(), forward);
    bool has_locals = privatize_shadows(compiled);
    if (calls.empty() && !has_locals)
        return 0;
    mark_virtual_operands_for_renaming(compiled);
    return TODO_update_ssa | TODO_update_address_taken;
}

} // namespace

/* After each round of inlining, and the propagation of the addresses that it has passed. */
void register_hook_folding()
{
    add_function_pass("blkflow_fold_early", {PASS_POS_INSERT_BEFORE, "esra"}, has_deferred_hooks,
                      fold_hooks);
    add_function_pass("blkflow_fold", {PASS_POS_INSERT_BEFORE, "alias"}, has_deferred_hooks,
                      fold_hooks);
    add_function_pass("blkflow_fold_late", {PASS_POS_INSERT_BEFORE, "sra"}, has_deferred_hooks,
                      fold_hooks);
}
