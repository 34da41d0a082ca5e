/* GCC drops the marks at the starts of statements when it instantiates a template. But it copies
 * hints for branch prediction, and ignores them in constant expressions. So in a template each mark
 * is dressed up as a hint that nothing else gives, and in each instance it becomes a mark again. */
#include "plugin/cxx/cxx.h"

#include <predict.h>

namespace
{

tree disguise(tree *where, int *, void *)
{
    if (TREE_CODE(*where) == DEBUG_BEGIN_STMT) {
        location_t location = EXPR_LOCATION(*where);
        *where = build_predict_expr(PRED_NO_PREDICTION, TAKEN);
        SET_EXPR_LOCATION(*where, location);
    }
    return NULL_TREE;
}

tree restore(tree *where, int *, void *)
{
    if (TREE_CODE(*where) == PREDICT_EXPR && PREDICT_EXPR_PREDICTOR(*where) == PRED_NO_PREDICTION) {
        location_t location = EXPR_LOCATION(*where);
        *where = build0(DEBUG_BEGIN_STMT, void_type_node);
        SET_EXPR_LOCATION(*where, location);
    }
    return NULL_TREE;
}

} // namespace

bool can_keep_starts(tree function)
{
    return cxx_dialect >= cxx14 || !DECL_DECLARED_CONSTEXPR_P(function);
}

void disguise_starts(tree pattern)
{
    if (can_keep_starts(pattern))
        cp_walk_tree_without_duplicates(&DECL_SAVED_TREE(pattern), disguise, nullptr);
}

void restore_starts(tree *code)
{
    cp_walk_tree_without_duplicates(code, restore, nullptr);
}
