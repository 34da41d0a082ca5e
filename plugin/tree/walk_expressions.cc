/* Expressions, assignments and calls. */
#include "plugin/tree/walker.h"

#include <gimple-expr.h>
#include <tree-ssa-alias.h>

#include <gimple.h>
#include <tree-ssa.h>

#include "plugin/slots/wrappers.h"

namespace
{

bool is_plain_call(tree node)
{
    return TREE_CODE(node) == CALL_EXPR && !is_wrapper(node) && evaluates_arguments(node);
}

bool has_variable_size(tree type)
{
    return TYPE_SIZE(type) && !TREE_CONSTANT(TYPE_SIZE(type));
}

/* An operand whose value nothing takes loses it to a slot after it. */
void follow_if_void(tree node, int operand)
{
    tree type = TREE_TYPE(TREE_OPERAND(node, operand));
    if (type && VOID_TYPE_P(type))
        TREE_TYPE(node) = void_type_node;
}

/* The call whose result an assignment stores with no conversion in between, or null. */
tree *stored_call(tree *where)
{
    while (CONVERT_EXPR_P(*where) && tree_ssa_useless_type_conversion(*where))
        where = &TREE_OPERAND(unshare_top(where), 0);
    return is_plain_call(*where) ? where : nullptr;
}

/* GCC makes `a && b < 3` of `a ? b < 3 : 0`. */
tree unfolded_ternary(tree node)
{
    tree type = TREE_TYPE(node);
    tree arm = fold_convert(type, TREE_OPERAND(node, 1));
    bool is_and = TREE_CODE(node) == TRUTH_ANDIF_EXPR;
    return build3_loc(EXPR_LOCATION(node), COND_EXPR, type, TREE_OPERAND(node, 0),
                      is_and ? arm : build_one_cst(type), is_and ? build_zero_cst(type) : arm);
}

} // namespace

bool Walker::can_follow(tree *where, bool used) const
{
    tree type = TREE_TYPE(*where);
    return !used || VOID_TYPE_P(type) ||
           (c_dialect_cxx() ? !AGGREGATE_TYPE_P(type) : !has_variable_size(type));
}

void Walker::operands(tree *where)
{
    tree node = unshare_top(where);
    for (int i = 0; i < TREE_OPERAND_LENGTH(node); i++)
        value(&TREE_OPERAND(node, i));
}

/* GCC evaluates the target of `a[i] = f(x)` between the arguments and the call. A slot after the
 * call alone would change that order, so it goes after the assignment. */
void Walker::assignment(tree *where, bool used)
{
    tree source = TREE_OPERAND(*where, 1);
    tree node = unshare_top(where);
    tree *call = stored_call(&TREE_OPERAND(node, 1));
    std::vector<Reference> written;
    if (call)
        written = call_operands(unshare_top(call));
    else
        value(&TREE_OPERAND(node, 1));
    Reference target = lvalue(&TREE_OPERAND(node, 0));
    if (call)
        finish_call(where, *call, used, written);
    write(target, ROLE_ASSIGNED);
    note_value(TREE_OPERAND(node, 0), source, false);
}

/* Walks an argument. If it is the address of a variable, gives that variable, not yet read. */
Walker::Reference Walker::argument(tree *where)
{
    bool arrow = false;
    if (!POINTER_TYPE_P(TREE_TYPE(*where))) {
        value(where);
        return {ABSENT, false};
    }
    Reference target = pointee(where, &arrow);
    return arrow ? Reference{ABSENT, false} : target;
}

/* The arguments that are evaluated, in the order of that. */
std::vector<int> Walker::argument_order(tree call)
{
    tree callee = callee_of(call);
    int count = callee && fndecl_built_in_p(callee, BUILT_IN_VA_START) ? 1 : argument_count(call);
    std::vector<int> order;
    for (int i = 0; i < count; i++)
        order.push_back(PUSH_ARGS_REVERSED ? count - 1 - i : i);
    return order;
}

Effect Walker::argument_effect(tree call, int position)
{
    return effect_on_argument(call, position);
}

/* Gives the variables that the call will define. */
std::vector<Walker::Reference> Walker::call_operands(tree call)
{
    std::vector<Reference> written;
    value(callee_address(call));
    if (TREE_CODE(call) == CALL_EXPR)
        value(&CALL_EXPR_STATIC_CHAIN(call));
    tree callee = callee_of(call);
    for (int position : argument_order(call)) {
        tree given = *argument_at(call, position);
        int events = flow.events.count;
        Reference target = argument(argument_at(call, position));
        if (target.path != ABSENT) {
            if (callee && DECL_NAME(callee))
                target.argument = {IDENTIFIER_POINTER(DECL_NAME(callee)), position};
            Effect effect = argument_effect(call, position);
            if (effect.reads)
                read(target, ROLE_LENT);
            if (effect.writes &&
                (!effect.reads || !TYPE_READONLY(strip_array_types(path_types[target.path]))))
                written.push_back(target);
        }
        sight_argument(call, position, given, events);
    }
    return written;
}

/* `where` holds the call, or the assignment of its result. */
void Walker::finish_call(tree *where, tree call, bool used, const std::vector<Reference> &written)
{
    bool is_real = TREE_CODE(call) != CALL_EXPR || is_real_call(call);
    flow.bbs.at[here].unreachable |= !unsettled && is_unreachable_call(call);
    if (is_real) {
        int at = add_call_site(call);
        note_exceptions(call);
        sight_call(call, at, used || *where != call);
        unsettled = TREE_CODE(call) != CALL_EXPR || !can_follow(where, used);
    }
    if (is_real && !unsettled) {
        int flags = call_expr_flags(call);
        flow.bbs.at[here].may_longjmp = !(flags & (ECF_LEAF | ECF_CONST | ECF_PURE));
        if (flags & ECF_NORETURN) {
            unsure++;
            end_path();
            return;
        }
        enter(follow(here, ARC_UNSURE, true));
        slot_after(where, here, used);
        if (flags & ECF_RETURNS_TWICE)
            PUSH(&arena, flow.landings, Landing{here, here});
    }
    unsure += unsettled;
    for (auto target = written.rbegin(); target != written.rend(); ++target)
        write(*target, ROLE_FILLED);
}

void Walker::call(tree *where, bool used)
{
    tree node = *where;
    if (is_wrapper(node)) {
        *where = *wrapped_expression(node);
    } else if (!CALL_EXPR_FN(node) && CALL_EXPR_IFN(node) == IFN_FALLTHROUGH) {
        fallthrough(where);
    } else if (evaluates_arguments(node)) {
        node = unshare_top(where);
        finish_call(where, node, used, call_operands(node));
    }
}

/* A statement expression, or what GCC makes of an operation on an atomic variable. */
void Walker::statements_value(tree *where)
{
    Scope scope(this);
    Stretch stretch = open_stretch();
    certain = false;
    statement(where);
    close_stretch(stretch);
}

/* `used` is false if nothing takes the value. */
void Walker::value(tree *where, bool used)
{
    tree node = *where;
    if (!node || CONSTANT_CLASS_P(node) || TYPE_P(node) || node == error_mark_node)
        return;
    int bbs = flow.bbs.count;
    bool is_object = DECL_P(node) || REFERENCE_CLASS_P(node);
    if (is_object && !used && has_variable_size(TREE_TYPE(node)))
        lvalue(where); /* the operand of sizeof or typeof, which is found but not read */
    else if (is_object)
        read(lvalue(where));
    else if (is_logic(node))
        logic_value(where, used);
    else
        compound_value(where, used);
    if (flow.bbs.count > bbs)
        note_effects(*where);
}

void Walker::compound_value(tree *where, bool used)
{
    tree node = *where;
    switch (TREE_CODE(node)) {
    case CALL_EXPR:
        call(where, used);
        break;
    case MODIFY_EXPR:
    case INIT_EXPR:
        assignment(where, used);
        break;
    case PREINCREMENT_EXPR:
    case PREDECREMENT_EXPR:
    case POSTINCREMENT_EXPR:
    case POSTDECREMENT_EXPR:
    case VA_ARG_EXPR: {
        tree *operand = &TREE_OPERAND(unshare_top(where), 0);
        bool steps = TREE_CODE(node) != VA_ARG_EXPR;
        Reference target = steps ? lvalue(operand) : argument(operand);
        target.whole = steps ? target.whole : nullptr;
        read(target);
        write(target, steps ? ROLE_STEPPED : ROLE_FILLED);
        note_value(*operand, node, true);
        break;
    }
    case BIT_AND_EXPR:
        unfold_bit_field(where);
        operands(where);
        break;
    case ADDR_EXPR:
        note_alias(lvalue(&TREE_OPERAND(unshare_top(where), 0)));
        break;
    case TRUTH_ANDIF_EXPR:
    case TRUTH_ORIF_EXPR:
        *where = unfolded_ternary(node);
        conditional_value(where, used);
        break;
    case COND_EXPR:
        if (is_if(node))
            statements_value(where);
        else
            conditional_value(where, used);
        break;
    case COMPOUND_EXPR:
        value(&TREE_OPERAND(unshare_top(where), 0), false);
        value(&TREE_OPERAND(*where, 1), used);
        follow_if_void(*where, 1);
        break;
    CASE_CONVERT:
    case NON_LVALUE_EXPR:
        value(&TREE_OPERAND(unshare_top(where), 0), used && !VOID_TYPE_P(TREE_TYPE(node)));
        follow_if_void(*where, 0);
        break;
    case SAVE_EXPR:
        if (visited.insert(node).second)
            value(&TREE_OPERAND(node, 0));
        break;
    case TARGET_EXPR:
        discarded = used || !AGGREGATE_TYPE_P(TREE_TYPE(node)) ? discarded : node;
        if (visited.insert(node).second)
            value(&TARGET_EXPR_INITIAL(node));
        break;
    case COMPOUND_LITERAL_EXPR:
        if (visited.insert(COMPOUND_LITERAL_EXPR_DECL(node)).second)
            declaration(COMPOUND_LITERAL_EXPR_DECL(node));
        break;
    case CONSTRUCTOR:
        if (!TREE_CONSTANT(node))
            for (constructor_elt &element : CONSTRUCTOR_ELTS(unshare_top(where)))
                value(&element.value);
        break;
    default:
        if (TREE_CODE(node) == STATEMENT_LIST || TREE_CODE(node) == BIND_EXPR ||
            STATEMENT_CLASS_P(node))
            statements_value(where);
        else if (EXPR_P(node))
            operands(where);
    }
}
