/* GCC's C++ front end folds a function only after the plugin has seen it, but the initializer of a
 * variable at once. That would merge the conditions of `bool digit = c >= '0' && c <= '9';`, and
 * differently at each level of optimization.
 *
 * It remembers what it has folded in a cache, which is found as the tokens are (lexer.cc). Read
 * backwards, that gives the expression as it was. Any entry is safe to use, since GCC has found its
 * two sides equal.
 */
#include "plugin/cxx/cxx.h"

extern const ggc_root_tab gt_ggc_rd_gt_cp_cp_gimplify_h[];

namespace
{

typedef hash_map<tree, tree> FoldCache;

std::map<tree, tree> originals;
tree alive; /* a list of all that the map names */

/* A placeholder stands for the variable, and has been replaced in the folded form alone. */
tree count_node(tree *node, int *, void *count)
{
    ++*static_cast<int *>(count);
    return TREE_CODE(*node) == PLACEHOLDER_EXPR ? *node : NULL_TREE;
}

int usable_size(tree node)
{
    int count = 0;
    return node && !cp_walk_tree_without_duplicates(&node, count_node, &count) ? count : 0;
}

/* Of all that fold to one expression, the largest holds the others. */
void keep(tree original, tree folded)
{
    if (original == folded || !EXPR_P(folded) || !TREE_TYPE(folded) || !TREE_TYPE(original) ||
        (!SCALAR_TYPE_P(TREE_TYPE(folded)) && !TYPE_REF_P(TREE_TYPE(folded))) ||
        TYPE_MAIN_VARIANT(TREE_TYPE(folded)) != TYPE_MAIN_VARIANT(TREE_TYPE(original)))
        return;
    tree &best = originals[folded];
    if (usable_size(original) > usable_size(best))
        best = original;
    alive = tree_cons(folded, original, alive);
}

} // namespace

void start_unfolding()
{
    keep_tree(&alive);
}

void keep_unfolded()
{
    const ggc_root_tab &root = gt_ggc_rd_gt_cp_cp_gimplify_h[0];
    for (size_t i = 0; i < root.nelt * root.stride / sizeof(FoldCache *); i++)
        if (FoldCache *cache = static_cast<FoldCache **>(root.base)[i])
            for (auto entry : *cache)
                keep(entry.first, entry.second);
    clear_fold_cache();
}

/* Each is given out once, since the folded expression can be a part of the original. */
tree unfolded(tree folded)
{
    auto found = originals.find(folded);
    tree original = found == originals.end() ? NULL_TREE : found->second;
    originals.erase(folded);
    return original ? original : folded;
}

void forget_unfolded()
{
    originals.clear();
    alive = NULL_TREE;
}
