#include "plugin/gcc/risks.h"

#include "plugin/gcc/callees.h"
#include "plugin/gcc/emitter.h"
#include "plugin/gcc/stand_ins.h"

#include <cgraph.h>
#include <tree-eh.h>

namespace
{

bool is_read_only(tree target)
{
    tree base = get_base_address(target);
    return base && (CONSTANT_CLASS_P(base) || (TREE_STATIC(base) && TREE_READONLY(base)));
}

tree find_risk(tree *where, int *descend, void *)
{
    tree node = *where;
    bool is_risk = false;
    switch (TREE_CODE(node)) {
    case CALL_EXPR:
        *descend = !is_real_call(node);
        is_risk = *descend && CALL_EXPR_FN(node) && !(call_expr_flags(node) & ECF_CONST);
        break;
    case DECL_EXPR: {
        tree variable = DECL_EXPR_DECL(node);
        is_risk = VAR_P(variable) && !TREE_STATIC(variable) &&
                  (variably_modified_type_p(TREE_TYPE(variable), NULL_TREE) ||
                   (DECL_INITIAL(variable) && may_fault(DECL_INITIAL(variable))));
        break;
    }
    case VAR_DECL:
    case PARM_DECL:
        is_risk = DECL_HAS_VALUE_EXPR_P(node) || DECL_BY_REFERENCE(node) || tree_could_trap_p(node);
        break;
    case MODIFY_EXPR:
    case PREINCREMENT_EXPR:
    case PREDECREMENT_EXPR:
    case POSTINCREMENT_EXPR:
    case POSTDECREMENT_EXPR:
        is_risk = is_read_only(TREE_OPERAND(node, 0));
        break;
    case VA_ARG_EXPR:
        is_risk = true;
        break;
    default:
        is_risk = (REFERENCE_CLASS_P(node) || UNARY_CLASS_P(node) || BINARY_CLASS_P(node) ||
                   COMPARISON_CLASS_P(node)) &&
                  tree_could_trap_p(node);
    }
    return is_risk ? node : NULL_TREE;
}

/* `Options` is gcc_options or cl_optimization. */
template <typename Options> void restrain(Options *options)
{
    if (!options->x_optimize)
        return;
    /* These move an access into a later block. */
    options->x_flag_tree_sink = options->x_flag_tree_cselim = 0;
#if BUILDING_GCC_MAJOR < 12
    options->x_flag_tree_loop_im = 0;
#else
    options->x_flag_move_loop_stores = 0;
#endif
    /* These move it within its block, which merging.cc allows for if it comes after them. */
    if (merges_early() || options->x_optimize_debug)
        options->x_flag_store_merging = options->x_flag_tree_slp_vectorize =
            options->x_flag_tree_ter = 0;
    if (!uses_barriers())
        options->x_flag_schedule_insns = options->x_flag_schedule_insns_after_reload = 0;
}

} // namespace

bool may_fault(tree statement)
{
    return flag_trapv || (flag_sanitize & (SANITIZE_UNDEFINED | SANITIZE_UNDEFINED_NONDEFAULT)) ||
           walk_tree_without_duplicates(&statement, find_risk, nullptr);
}

/* Inlining can take probes into any function. Under -flto its options go with it to the link. */
void keep_faults_in_place()
{
    cgraph_node *node;
    restrain(&global_options);
    restrain(TREE_OPTIMIZATION(optimization_default_node));
    FOR_EACH_FUNCTION(node)
    if (tree options = DECL_FUNCTION_SPECIFIC_OPTIMIZATION(node->decl))
        restrain(TREE_OPTIMIZATION(options));
}
