/* GCC builds the code that initializes the elements of an array member only after the plugin has
 * seen the function. Where that code has a guest, it is built here instead, in the same way.
 */
#include "plugin/cxx/initializers.h"

#include <gimple-expr.h>
#include <gimplify.h>

namespace
{

tree expanded(tree target, tree array)
{
    iloc_sentinel place(EXPR_LOCATION(array));
    tree source = VEC_INIT_EXPR_INIT(array);
    bool copies = source && TREE_CODE(TREE_TYPE(source)) == ARRAY_TYPE;
    return build_vec_init(unshare_expr(target), NULL_TREE, unshare_expr(source),
                          VEC_INIT_EXPR_VALUE_INIT(array), copies, tf_none);
}

/* One that is part of a larger value has no target yet. */
tree expand_array(tree *where, int *descend, void *)
{
    tree node = *where;
    bool is_stored = TREE_CODE(node) == INIT_EXPR;
    tree array = is_stored ? TREE_OPERAND(node, 1) : node;
    if (is_stored && TREE_CODE(array) == TARGET_EXPR)
        array = TARGET_EXPR_INITIAL(array);
    *descend = !is_unevaluated_operand(node);
    if (TREE_CODE(array) != VEC_INIT_EXPR || !CLASS_TYPE_P(strip_array_types(TREE_TYPE(array))))
        return NULL_TREE;
    *descend = 0;
    tree code = expanded(is_stored ? TREE_OPERAND(node, 0) : VEC_INIT_EXPR_SLOT(array), array);
    if (code == error_mark_node)
        return NULL_TREE;
    locate_defaults(&code);
    for (tree choice : choices_in(code)) {
        if (!initializer_at(EXPR_LOCATION(choice)) || is_settled(choice))
            continue;
        if (is_stored)
            *where = fold_convert(void_type_node, code);
        else
            give_up_guest(EXPR_LOCATION(choice),
                          "GCC adds it to the elements of an array too late");
    }
    return NULL_TREE;
}

} // namespace

void expand_arrays(tree *code)
{
    if (has_initializers())
        cp_walk_tree_without_duplicates(code, expand_array, nullptr);
}
