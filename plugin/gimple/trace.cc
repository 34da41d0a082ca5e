/* Each traced unit has one function of its own, which all of its stops call:
 *
 *     static void __blkflow_step(unsigned stop)
 *     {
 *         if (link.record)
 *             link.record(&link, stop);
 *         else
 *             early.steps[early.count++ % EARLY_STEPS] = (uint64_t)&link << 32 | stop;
 *     }
 *
 * It needs no relocation and no thread-local storage, so an ifunc resolver can call it, and it
 * names nothing outside the module, so the program links and runs without the runtime.
 */
#include "plugin/gimple/trace.h"

#include "plugin/gcc/helpers.h"

namespace
{

tree step;

tree word_at(tree array, tree index)
{
    tree word = build4(ARRAY_REF, uint64_type_node, array, index, NULL_TREE, NULL_TREE);
    TREE_THIS_VOLATILE(word) = TREE_SIDE_EFFECTS(word) = 1;
    return word;
}

tree word_at(tree array, size_t offset)
{
    return word_at(array, size_int(offset / sizeof(uint64_t)));
}

tree as_word(tree value)
{
    return fold_convert(uint64_type_node, value);
}

tree combine(tree_code code, tree word, unsigned number)
{
    return build2(code, uint64_type_node, word, build_int_cstu(uint64_type_node, number));
}

tree address_as_word(tree variable)
{
    return as_word(fold_convert(size_type_node, build_fold_addr_expr(variable)));
}

tree call_runtime(tree record, tree link, tree stop)
{
    tree type =
        build_function_type_list(void_type_node, ptr_type_node, unsigned_type_node, NULL_TREE);
    tree callee = fold_convert(build_pointer_type(type), fold_convert(size_type_node, record));
    tree call = build_call_nary(void_type_node, callee, 2,
                                fold_convert(ptr_type_node, build_fold_addr_expr(link)), stop);
    TREE_NOTHROW(call) = TREE_SIDE_EFFECTS(call) = 1;
    return call;
}

tree keep_early(tree early, tree link, tree stop)
{
    tree count = combine(POSTINCREMENT_EXPR, word_at(early, offsetof(EarlySteps, count)), 1);
    tree index = combine(PLUS_EXPR, combine(TRUNC_MOD_EXPR, count, EARLY_STEPS),
                         offsetof(EarlySteps, steps) / sizeof(uint64_t));
    tree value = build2(BIT_IOR_EXPR, uint64_type_node,
                        combine(LSHIFT_EXPR, address_as_word(link), 32), as_word(stop));
    return build2(MODIFY_EXPR, void_type_node, word_at(early, index), value);
}

tree build_body(tree link, tree early, tree stop)
{
    tree record = save_expr(word_at(link, offsetof(TraceLink, record)));
    tree connected = build2(NE_EXPR, boolean_type_node, record, build_zero_cst(uint64_type_node));
    return build3(COND_EXPR, void_type_node, connected, call_runtime(record, link, stop),
                  keep_early(early, link, stop));
}

} // namespace

tree step_function()
{
    if (!step) {
        step = declare_helper("__blkflow_step", void_type_node, {unsigned_type_node});
        keep_tree(&step);
    }
    return step;
}

void define_step_function(tree link, tree early)
{
    define_helper(step_function(), [&](tree stop) { return build_body(link, early, stop); });
}
