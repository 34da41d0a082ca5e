/* The expressions of C++: constructors, temporaries, and its order of evaluation. */
#include "plugin/cxx/walker.h"

#include "plugin/slots/slots.h"

namespace
{

/* The local variable that an initializer sets, whole or in part, or null. */
tree initialized_local(tree target, tree function)
{
    while (handled_component_p(target))
        target = TREE_OPERAND(target, 0);
    return VAR_P(target) && DECL_CONTEXT(target) == function && !TREE_STATIC(target) ? target
                                                                                     : NULL_TREE;
}

bool is_constructor(tree call)
{
    tree callee = callee_of(call);
    return callee && DECL_LANG_SPECIFIC(callee) && DECL_CONSTRUCTOR_P(callee);
}

} // namespace

tree returned_local(tree value)
{
    if (!value || !CLASS_TYPE_P(TREE_TYPE(value)))
        return NULL_TREE;
    tree type = TYPE_MAIN_VARIANT(TREE_TYPE(value));
    for (;;) {
        bool is_empty_copy = TREE_CODE(value) == COMPOUND_EXPR &&
                             TREE_CODE(TREE_OPERAND(value, 1)) == EMPTY_CLASS_EXPR;
        if (TREE_CODE(value) == TARGET_EXPR)
            value = TARGET_EXPR_INITIAL(value);
        else if (TREE_CODE(value) == AGGR_INIT_EXPR && is_constructor(value) &&
                 argument_count(value) >= 2)
            value = *argument_at(value, 1);
        else if (is_empty_copy || UNARY_CLASS_P(value) || TREE_CODE(value) == ADDR_EXPR ||
                 INDIRECT_REF_P(value) || TREE_CODE(value) == VIEW_CONVERT_EXPR)
            value = TREE_OPERAND(value, 0);
        else
            return VAR_P(value) && TYPE_MAIN_VARIANT(TREE_TYPE(value)) == type ? value : NULL_TREE;
    }
}

/* Code that may throw or not return, and holds nothing that the user wrote. */
void CxxWalker::opaque_call(tree node)
{
    sight_other_code();
    note_exceptions(node);
    unsettled = true;
    unsure++;
}

void CxxWalker::settle(tree *where, bool used)
{
    if (!unsettled || !can_follow(where, used))
        return;
    unsettled = false;
    enter(follow(here, ARC_UNSURE, true));
    slot_after(where, here, used);
}

void CxxWalker::value(tree *where, bool used)
{
    /* GCC makes `*(c ? &a : &b)` of `c ? a : b`. */
    if (lent_arms.erase(*where) && POINTER_TYPE_P(TREE_TYPE(*where)) && region != ABSENT &&
        strcmp(token(syntax->regions.at[region].range.first).text, "&") != 0) {
        Reference target = argument(where);
        read(target, ROLE_LENT);
        note_alias(target);
        return;
    }
    if (*where && in_initializer)
        *where = unfolded(*where);
    tree node = *where ? tree_strip_any_location_wrapper(*where) : NULL_TREE;
    if (!node || CONSTANT_CLASS_P(node))
        return;
    if (!TREE_CONSTANT(node))
        settle_open();
    if (is_guest(node)) {
        opaque_call(node);
        settle(where, used);
        return;
    }
    /* To bind one reference to another reads nothing. */
    if ((DECL_P(node) || REFERENCE_CLASS_P(node)) && TREE_TYPE(node) &&
        TYPE_REF_P(TREE_TYPE(node))) {
        lvalue(where);
        return;
    }
    if (TREE_CODE(node) == COND_EXPR)
        mark_ternary(where);
    bool was_unsettled = unsettled;
    Walker::value(where, used);
    bool gives_object = TREE_CODE(node) == TARGET_EXPR || TREE_CODE(node) == CALL_EXPR;
    if (!was_unsettled && (used ? REFERENCE_CLASS_P(node) : gives_object))
        settle(where, used);
    if (used && TREE_CODE(node) == CALL_EXPR && SCALAR_TYPE_P(TREE_TYPE(node)))
        hold_open(where);
}

void CxxWalker::compound_value(tree *where, bool used)
{
    tree node = *where;
    switch (TREE_CODE(node)) {
    case SIZEOF_EXPR:
    case ALIGNOF_EXPR:
    case NOEXCEPT_EXPR:
    case REQUIRES_EXPR:
    case TEMPLATE_ID_EXPR:
        break;
    case AGGR_INIT_EXPR:
        node = unshare_top(where);
        finish_call(where, node, used, call_operands(node));
        break;
    case CO_AWAIT_EXPR:
        await(where);
        break;
    case CO_YIELD_EXPR:
        value(&TREE_OPERAND(unshare_top(where), 1), used);
        break;
    case VEC_INIT_EXPR:
        opaque_call(node);
        break;
    case CLEANUP_POINT_EXPR:
    case MUST_NOT_THROW_EXPR:
    case TRY_CATCH_EXPR:
    case THROW_EXPR:
    case OBJ_TYPE_REF:
        value(&TREE_OPERAND(unshare_top(where), 0), !VOID_TYPE_P(TREE_TYPE(node)));
        break;
    case TRY_FINALLY_EXPR:
        value(&TREE_OPERAND(unshare_top(where), 0), !VOID_TYPE_P(TREE_TYPE(node)));
        unsettled = true;
        break;
    case BIND_EXPR:
    case STATEMENT_LIST:
    case CLEANUP_STMT:
        if (TREE_TYPE(node) && !VOID_TYPE_P(TREE_TYPE(node))) {
            Scope scope(this);
            Stretch stretch = open_stretch();
            certain = false;
            block_value(where);
            close_stretch(stretch);
        } else {
            statements_value(where);
        }
        break;
    case CONSTRUCTOR:
        if (!TREE_CONSTANT(node))
            for (constructor_elt &part : CONSTRUCTOR_ELTS(unshare_top(where)))
                element(&part.value);
        break;
    case TARGET_EXPR:
        Walker::compound_value(where, used);
        has_temporaries |= TARGET_EXPR_CLEANUP(node) != NULL_TREE;
        break;
    default:
        Walker::compound_value(where, used);
    }
}

/* Folding, which is still to come, may swap operands. So the first is made to come first. */
void CxxWalker::operands(tree *where)
{
    tree node = unshare_top(where);
    if (TREE_OPERAND_LENGTH(node) != 2 || !TREE_OPERAND(node, 0)) {
        Walker::operands(where);
        return;
    }
    tree *first = &TREE_OPERAND(node, 0);
    int bbs = flow.bbs.count;
    value(first);
    int between = flow.bbs.count;
    value(&TREE_OPERAND(node, 1));
    if (bbs == between || between == flow.bbs.count || !SCALAR_TYPE_P(TREE_TYPE(*first)) ||
        !can_follow(where, true))
        return;
    *first = build1(SAVE_EXPR, TREE_TYPE(*first), *first);
    TREE_SIDE_EFFECTS(*first) = TREE_SIDE_EFFECTS(node) = 1;
    visited.insert(*first);
    *where = sequence(*first, node);
}

/* Walks what a local is set to, and gives that as it was written. The range of a `for` is bound to
 * a hidden reference, and then read through that. */
tree CxxWalker::initializer(tree *where, tree variable)
{
    bool outer = in_initializer;
    in_initializer = true;
    tree written = *where = unfolded(*where);
    if (DECL_ARTIFICIAL(variable) && DECL_NAME(variable) && TYPE_REF_P(TREE_TYPE(variable)))
        read(argument(where), ROLE_LENT);
    else
        value(where);
    in_initializer = outer;
    last_range = DECL_NAME(variable) == for_range_identifier ? variable : last_range;
    return written;
}

/* GCC may set a variable in several steps, which are one definition. */
void CxxWalker::initialization(tree *where, tree variable, bool used)
{
    tree node = unshare_top(where);
    tree written = initializer(&TREE_OPERAND(node, 1), variable);
    settle(where, used);
    if (define(variable) && variable == TREE_OPERAND(node, 0))
        note_value(variable, written, false);
}

void CxxWalker::assignment(tree *where, bool used)
{
    tree node = *where;
    if (TREE_CLOBBER_P(TREE_OPERAND(node, 1)))
        return;
    if (tree variable = TREE_CODE(node) == INIT_EXPR
                            ? initialized_local(TREE_OPERAND(node, 0), function)
                            : NULL_TREE) {
        initialization(where, variable, used);
        return;
    }
    /* Since C++17 the right side comes first, calls and all. */
    if (flag_strong_eval_order < 2 && can_follow(where, true) && TREE_CODE(node) == MODIFY_EXPR) {
        Walker::assignment(where, used);
        return;
    }
    tree source = TREE_OPERAND(node, 1);
    node = unshare_top(where);
    value(&TREE_OPERAND(node, 1));
    if (TREE_CODE(node) == MODIFY_EXPR)
        settle_copy(&TREE_OPERAND(node, 1));
    Reference target = lvalue(&TREE_OPERAND(node, 0));
    /* The stores of a member's constructor are its own. */
    if (TREE_CODE(node) == INIT_EXPR && !trivial_type_p(TREE_TYPE(TREE_OPERAND(node, 0))))
        target.whole = nullptr;
    if (!used)
        settle(where, used);
    write(target, ROLE_ASSIGNED);
    note_value(TREE_OPERAND(node, 0), source, false);
}

/* As cp_gimplify_expr has it. A constructor's first argument is a dummy until then. */
std::vector<int> CxxWalker::argument_order(tree call)
{
    std::vector<int> order = Walker::argument_order(call);
    if (!*callee_address(call))
        return order;
    bool is_method = TREE_CODE(TREE_TYPE(TREE_TYPE(*callee_address(call)))) == METHOD_TYPE;
    auto object = std::find(order.begin(), order.end(), 0);
    if (CALL_EXPR_REVERSE_ARGS(call))
        std::sort(order.rbegin(), order.rend());
    else if (CALL_EXPR_ORDERED_ARGS(call))
        std::sort(order.begin(), order.end());
    else if (is_method && flag_strong_eval_order && !CALL_EXPR_OPERATOR_SYNTAX(call))
        std::rotate(order.begin(), object, object + 1);
    if (TREE_CODE(call) == AGGR_INIT_EXPR && AGGR_INIT_VIA_CTOR_P(call))
        order.erase(std::find(order.begin(), order.end(), 0));
    return order;
}

Effect CxxWalker::argument_effect(tree call, int position)
{
    return position == 0 && is_constructor(call) ? Effect{false, true}
                                                 : Walker::argument_effect(call, position);
}
