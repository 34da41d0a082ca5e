/* Each hook that a unit uses has a function of the unit's own:
 *
 *     static uint64_t __blkflow_hook_N(uint64_t a, uint64_t b)
 *     {
 *         return hooks[N] ? hooks[N](a, b) : 0;
 *     }
 *
 * So the unit names nothing outside itself, and links and runs without the runtime.
 */
#include "plugin/gimple/hooks.h"
#include "plugin/gimple/bare_hooks.h"

#include <cgraph.h>
#include <gimplify.h>
#include <output.h>
#include <varasm.h>

#include "plugin/core/target.h"
#include "plugin/gcc/globals.h"
#include "plugin/gcc/helpers.h"
#include "plugin/gcc/language.h"
#include "plugin/gimple/fast_code.h"
#include "plugin/gimple/placeholders.h"
#include "plugin/source/shared.h"

namespace
{

tree helpers[HOOK_COUNT];
tree table, globals;
size_t global_count;
tree anchor; /* the first argument of a deferred call; the Hook and two zeros follow */
const unsigned deferred_prefix = 4;

bool gives_result(Hook hook)
{
    return hook == HOOK_ENTER || hook == HOOK_CHOICES;
}

/* For the others GCC need not have the program's memory up to date. */
bool reads_memory(Hook hook)
{
    return hook == HOOK_LOAD_BITS || hook == HOOK_STORE_BITS || hook == HOOK_LOAD_BYTES ||
           hook == HOOK_STORE_BYTES || hook == HOOK_FORGET_TEXT || hook == HOOK_USE ||
           hook == HOOK_DEFINE;
}

/* A deferred call has no edge in the call graph to keep it. */
tree helper_for(Hook hook, size_t arguments)
{
    tree &helper = helpers[hook];
    if (!helper) {
        std::vector<tree> types(arguments, uint64_type_node);
        if (hook >= HOOK_LENT)
            types[0] = ptr_type_node;
        helper = declare_helper(("__blkflow_hook_" + std::to_string(hook)).c_str(),
                                gives_result(hook) ? uint64_type_node : void_type_node, types);
        DECL_IS_NOVOPS(helper) = !reads_memory(hook);
        DECL_PRESERVE_P(helper) = 1;
        keep_tree(&helper);
    }
    return helper;
}

tree add_call(Emitter *out, Hook hook, gcall *call)
{
    tree result = gives_result(hook) ? new_value(uint64_type_node) : NULL_TREE;
    gimple_call_set_lhs(call, result);
    out->add(call);
    return result;
}

tree build_body(Hook hook, tree parameters)
{
    tree helper = helpers[hook], type = TREE_TYPE(TREE_TYPE(helper));
    tree entry = as_volatile(
        build4(ARRAY_REF, uint64_type_node, hook_table(), size_int(hook), NULL_TREE, NULL_TREE));
    entry = save_expr(entry);
    std::vector<tree> arguments;
    for (; parameters; parameters = DECL_CHAIN(parameters))
        arguments.push_back(parameters);
    tree call = build_call_array(type, fold_convert(build_pointer_type(TREE_TYPE(helper)), entry),
                                 int(arguments.size()), arguments.data());
    TREE_NOTHROW(call) = TREE_SIDE_EFFECTS(call) = 1;
    tree is_set = build2(NE_EXPR, boolean_type_node, entry, word_constant(0));
    if (!gives_result(hook))
        return build3(COND_EXPR, void_type_node, is_set, call, NULL_TREE);
    tree result = build3(COND_EXPR, type, is_set, call, word_constant(0));
    return build1(RETURN_EXPR, void_type_node,
                  build2(MODIFY_EXPR, type, DECL_RESULT(helper), result));
}

/* To name one that holds an address would keep what the linker may have been meant to drop. */
bool can_be_known(tree variable)
{
    tree initial = DECL_INITIAL(variable);
    bool is_built = initial == error_mark_node || is_initialized_by_code(variable);
    return is_followed_global(variable) && !DECL_EXTERNAL(variable) && !is_built &&
           tree_fits_uhwi_p(DECL_SIZE_UNIT(variable)) &&
           tree_to_uhwi(DECL_SIZE_UNIT(variable)) <= LARGEST_KNOWN_GLOBAL &&
           TREE_CODE(TREE_TYPE(variable)) != ARRAY_TYPE &&
           !(initial && compute_reloc_for_constant(initial));
}

void list_globals()
{
    vec<constructor_elt, va_gc> *words = nullptr;
    varpool_node *node;
    FOR_EACH_DEFINED_VARIABLE(node)
    if (!node->alias && can_be_known(node->decl)) {
        TREE_ADDRESSABLE(node->decl) = 1;
        CONSTRUCTOR_APPEND_ELT(words, size_int(2 * global_count),
                               build1(ADDR_EXPR, ptr_type_node, node->decl));
        CONSTRUCTOR_APPEND_ELT(words, size_int(2 * global_count + 1),
                               fold_convert(ptr_type_node, DECL_SIZE_UNIT(node->decl)));
        global_count++;
    }
    tree type = build_array_type_nelts(ptr_type_node, std::max<size_t>(2 * global_count, 1));
    globals = make_variable("__blkflow_globals", type, nullptr, sizeof(uint64_t));
    DECL_INITIAL(globals) = build_constructor(type, words);
    TREE_CONSTANT(DECL_INITIAL(globals)) = TREE_STATIC(DECL_INITIAL(globals)) = 1;
    keep_tree(&globals);
    define_variable(globals);
}

} // namespace

tree word_constant(uint64_t value)
{
    return build_int_cstu(uint64_type_node, value);
}

tree word_of(Emitter *out, tree value)
{
    tree type = TREE_TYPE(value);
    if (!is_gimple_val(value))
        value = out->compute(TYPE_MAIN_VARIANT(type), TREE_CODE(value), value);
    if (!INTEGRAL_TYPE_P(type) && !POINTER_TYPE_P(type)) {
        tree bits = build_nonstandard_integer_type(tree_to_uhwi(TYPE_SIZE(type)), true);
        value = out->compute(bits, VIEW_CONVERT_EXPR, build1(VIEW_CONVERT_EXPR, bits, value));
    }
    return out->compute(uint64_type_node, NOP_EXPR, value);
}

tree call_hook_now(Emitter *out, Hook hook, const std::vector<tree> &arguments)
{
    if (is_bare_metal)
        return call_bare_hook(out, hook, arguments);
    auto_vec<tree> all;
    for (tree argument : arguments)
        all.safe_push(unshare_expr(argument));
    return add_call(out, hook, gimple_build_call_vec(helper_for(hook, arguments.size()), all));
}

tree call_hook(Emitter *out, Hook hook, const std::vector<tree> &arguments)
{
    if (is_bare_metal || reads_memory(hook) || merges_early() || !is_optimized(cfun))
        return call_hook_now(out, hook, arguments);
    if (!anchor) {
        anchor = make_anchor("__blkflow_hook_anchor");
        keep_tree(&anchor);
        helper_for(HOOK_LINK, 2);
    }
    helper_for(hook, arguments.size());
    auto_vec<tree> all;
    for (tree argument : {anchor, word_constant(hook), integer_zero_node, integer_zero_node})
        all.safe_push(argument);
    for (tree argument : arguments)
        all.safe_push(unshare_expr(argument));
    return add_call(out, hook, gimple_build_call_internal_vec(IFN_LAUNDER, all));
}

bool has_deferred_hooks()
{
    return anchor;
}

bool is_deferred_hook(const gimple *statement)
{
    return anchor && gimple_call_internal_p(statement, IFN_LAUNDER) &&
           gimple_call_num_args(statement) >= deferred_prefix &&
           gimple_call_arg(statement, 0) == anchor;
}

HookCall::HookCall(gimple *statement) : statement(statement)
{
    bool is_deferred = is_deferred_hook(statement);
    tree callee = is_gimple_call(statement) ? gimple_call_fndecl(statement) : NULL_TREE;
    if (is_deferred)
        hook = Hook(tree_to_uhwi(gimple_call_arg(statement, 1)));
    else if (callee)
        hook = Hook(std::find(helpers, helpers + HOOK_COUNT, callee) - helpers);
    for (unsigned i = is_deferred ? deferred_prefix : 0;
         hook != HOOK_COUNT && i < gimple_call_num_args(statement); i++)
        arguments.push_back(gimple_call_arg(statement, i));
}

void remove_hook(gimple *statement)
{
    gimple_stmt_iterator at = gsi_for_stmt(statement);
    unlink_stmt_vdef(statement);
    gsi_remove(&at, true);
    release_defs(statement);
}

tree hook_table()
{
    if (!table) {
        table = make_variable(hook_table_name, build_array_type_nelts(uint64_type_node, HOOK_WORDS),
                              nullptr, sizeof(uint64_t));
        DECL_INITIAL(table) = first_shared_words(TREE_TYPE(table));
        keep_tree(&table);
        define_variable(table);
    }
    return table;
}

tree known_globals(size_t *count)
{
    *count = global_count;
    return globals;
}

bool has_hooks_defined()
{
    return globals;
}

void define_hooks()
{
    if (!unit.is_coupled)
        return;
    describe_shared();
    if (is_bare_metal) {
        globals = define_bare_globals(can_be_known, &global_count);
        keep_tree(&globals);
        return;
    }
    list_globals();
    hook_table();
    for (int hook = 0; hook < HOOK_COUNT; hook++)
        if (helpers[hook])
            define_helper(helpers[hook],
                          [hook](tree parameters) { return build_body(Hook(hook), parameters); });
}
