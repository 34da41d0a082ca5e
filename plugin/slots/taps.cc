/* A tap is a call of the internal function that wrappers use (wrappers.cc), with three arguments.
 */
#include "plugin/slots/taps.h"

#include "plugin/gcc/gimple.h"

namespace
{

const unsigned tap_arguments = 3;

} // namespace

/* With side effects of its own it would change the order of evaluation. */
int tap_pointer(tree *pointer, Tap tap)
{
    int index = PUSH(&unit.arena, unit.taps, tap);
    bool has_effects = TREE_SIDE_EFFECTS(*pointer);
    *pointer = build_call_expr_internal_loc(
        UNKNOWN_LOCATION, IFN_LAUNDER, TREE_TYPE(*pointer), tap_arguments, *pointer,
        build_int_cst(integer_type_node, index), integer_zero_node);
    TREE_SIDE_EFFECTS(*pointer) = has_effects;
    TREE_NOTHROW(*pointer) = 1;
    return index;
}

int tap_object(tree *object, Tap tap)
{
    tree variable = tree_strip_any_location_wrapper(*object);
    if (DECL_P(variable)) {
        tree type = TREE_TYPE(variable);
        TREE_ADDRESSABLE(variable) = 1;
        *object = build1_loc(EXPR_LOCATION(*object), INDIRECT_REF, type,
                             build1(ADDR_EXPR, build_pointer_type(type), variable));
        TREE_THIS_VOLATILE(*object) = TREE_SIDE_EFFECTS(*object) = TREE_THIS_VOLATILE(variable);
        TREE_READONLY(*object) = TREE_READONLY(variable);
        TREE_THIS_NOTRAP(*object) = 1;
    }
    return tap_pointer(&TREE_OPERAND(*object, 0), tap);
}

tree without_taps(tree pointer)
{
    while (TREE_CODE(pointer) == CALL_EXPR && !CALL_EXPR_FN(pointer) &&
           CALL_EXPR_IFN(pointer) == IFN_LAUNDER && call_expr_nargs(pointer) == tap_arguments)
        pointer = CALL_EXPR_ARG(pointer, 0);
    return pointer;
}

tree tapped_variable(tree object)
{
    object = tree_strip_any_location_wrapper(object);
    if (INDIRECT_REF_P(object) && TREE_CODE(without_taps(TREE_OPERAND(object, 0))) == ADDR_EXPR)
        object = TREE_OPERAND(without_taps(TREE_OPERAND(object, 0)), 0);
    return DECL_P(object) ? object : NULL_TREE;
}

const Tap *tap_of(const gimple *statement)
{
    if (!gimple_call_internal_p(statement, IFN_LAUNDER) ||
        gimple_call_num_args(statement) != tap_arguments)
        return nullptr;
    return &unit.taps.at[tree_to_shwi(gimple_call_arg(statement, 1))];
}
