#include "plugin/gcc/helpers.h"

#include <cgraph.h>
#include <function.h>
#include <gimple-expr.h>
#include <gimplify.h>

namespace
{

void add_attribute(tree function, const char *name, tree value = NULL_TREE)
{
    DECL_ATTRIBUTES(function) = tree_cons(get_identifier(name), value, DECL_ATTRIBUTES(function));
}

/* These would add calls, or reads of thread-local storage. */
void forbid_instrumentation(tree function)
{
    DECL_NO_INSTRUMENT_FUNCTION_ENTRY_EXIT(function) = 1;
    for (const char *name : {"no_profile_instrument_function", "no_sanitize_coverage",
                             "no_split_stack", "no_stack_protector"})
        add_attribute(function, name);
    add_attribute(function, "no_sanitize", build_all_ones_cst(unsigned_type_node));
}

tree declare_in(tree helper, tree_code code, tree type)
{
    tree declaration = build_decl(BUILTINS_LOCATION, code, NULL_TREE, type);
    DECL_ARTIFICIAL(declaration) = DECL_IGNORED_P(declaration) = TREE_USED(declaration) = 1;
    DECL_CONTEXT(declaration) = helper;
    return declaration;
}

} // namespace

/* A call of a `leaf` that cannot throw does not end a block, even beside a setjmp. */
tree declare_helper(const char *name, tree result, const std::vector<tree> &parameters)
{
    std::vector<tree> types = parameters;
    tree helper =
        build_fn_decl(name, build_function_type_array(result, int(types.size()), types.data()));
    DECL_SOURCE_LOCATION(helper) = BUILTINS_LOCATION;
    DECL_IGNORED_P(helper) = DECL_UNINLINABLE(helper) = TREE_USED(helper) = 1;
    SET_DECL_ASSEMBLER_NAME(helper, DECL_NAME(helper));
    for (const char *attribute : {"leaf", "noinline", "noclone"})
        add_attribute(helper, attribute);
    forbid_instrumentation(helper);
    return helper;
}

/* Until here it is an external function, since GCC takes a static one with no body for that. */
void define_helper(tree helper, const std::function<tree(tree)> &build_body)
{
    input_location = BUILTINS_LOCATION;
    current_function_decl = helper;
    TREE_PUBLIC(helper) = DECL_EXTERNAL(helper) = 0;
    TREE_STATIC(helper) = 1;
    DECL_VISIBILITY(helper) = VISIBILITY_DEFAULT;
    DECL_RESULT(helper) = declare_in(helper, RESULT_DECL, TREE_TYPE(TREE_TYPE(helper)));
    tree *next = &DECL_ARGUMENTS(helper);
    for (tree item = TYPE_ARG_TYPES(TREE_TYPE(helper)); item != void_list_node;
         item = TREE_CHAIN(item), next = &DECL_CHAIN(*next)) {
        *next = declare_in(helper, PARM_DECL, TREE_VALUE(item));
        DECL_ARG_TYPE(*next) = TREE_VALUE(item);
    }
    DECL_INITIAL(helper) = make_node(BLOCK);
    BLOCK_SUPERCONTEXT(DECL_INITIAL(helper)) = helper;
    TREE_USED(DECL_INITIAL(helper)) = 1;

    allocate_struct_function(helper, false);
    cfun->function_end_locus = BUILTINS_LOCATION;
    DECL_SAVED_TREE(helper) = build_body(DECL_ARGUMENTS(helper));
    gimplify_function_tree(helper);
    cgraph_node::add_new_function(helper, false);
    set_cfun(nullptr);
    current_function_decl = NULL_TREE;
    symtab->process_new_functions();
}
