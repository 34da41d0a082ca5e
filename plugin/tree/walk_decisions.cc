/* Decisions, conditions, and the branches that are not the user's.
 *
 * Each test `c` becomes `(c && (slot, 1)) || (slot, 0)`, which GCC turns into a branch with a slot
 * on either side. Folding may have put `!`, comparisons with 0 and conversions around wrappers;
 * they are taken off, and `negated` keeps track of what they meant.
 */
#include "plugin/tree/walker.h"

#include "plugin/slots/hints.h"
#include "plugin/slots/slots.h"
#include "plugin/slots/wrappers.h"

namespace
{

tree truth(bool holds)
{
    return holds ? truthvalue_true_node : truthvalue_false_node;
}

Exits swapped(Exits exits, bool swap)
{
    return swap ? Exits{exits.no, exits.yes} : exits;
}

} // namespace

tree truth_operand(tree node, bool *opposite)
{
    tree_code code = TREE_CODE(node);
    *opposite = code == TRUTH_NOT_EXPR || code == EQ_EXPR || code == BIT_XOR_EXPR;
    if (code == NE_EXPR || code == EQ_EXPR)
        return integer_zerop(TREE_OPERAND(node, 1)) ? TREE_OPERAND(node, 0) : NULL_TREE;
    if (code == BIT_XOR_EXPR)
        return integer_onep(TREE_OPERAND(node, 1)) ? TREE_OPERAND(node, 0) : NULL_TREE;
    if (code == TRUTH_NOT_EXPR || code == NON_LVALUE_EXPR ||
        (CONVERT_EXPR_CODE_P(code) && INTEGRAL_TYPE_P(TREE_TYPE(node))))
        return TREE_OPERAND(node, 0);
    tree callee = code == CALL_EXPR ? get_callee_fndecl(node) : NULL_TREE;
    bool hint = callee && (fndecl_built_in_p(callee, BUILT_IN_EXPECT) ||
                           fndecl_built_in_p(callee, BUILT_IN_EXPECT_WITH_PROBABILITY));
    return hint && TREE_CONSTANT(CALL_EXPR_ARG(node, 1)) ? CALL_EXPR_ARG(node, 0) : NULL_TREE;
}

bool is_ternary_test(tree node)
{
    bool opposite;
    while (tree operand = truth_operand(node, &opposite))
        node = operand;
    const SyntaxDecision *decision = is_wrapper(node) ? decision_of(node) : nullptr;
    return decision && decision->kind == DECISION_TERNARY;
}

bool is_logic(tree node)
{
    bool opposite;
    while (tree operand = truth_operand(node, &opposite))
        node = operand;
    if (TREE_CODE(node) == COMPOUND_EXPR && is_logic(TREE_OPERAND(node, 0))) {
        node = TREE_OPERAND(node, 1);
        return integer_zerop(node) || integer_onep(node) || is_logic(node);
    }
    if (is_short_circuit(node))
        return !is_ternary_test(TREE_OPERAND(node, 0));
    return is_wrapper(node) && wrapper_of(node).kind != WRAPPER_SHIELD;
}

/* Makes the expression one that is true if it was (or, if `negated`, was not), and gives the basic
 * blocks where it comes out true and false. */
Exits Walker::branch(tree *where, bool negated)
{
    tree node = *where;
    if (TREE_CODE(node) == INTEGER_CST) {
        bool holds = integer_zerop(node) == negated;
        *where = truth(holds);
        return swapped({here, ABSENT}, !holds);
    }
    if (!is_logic(node))
        return leaf(where, negated);
    bool opposite;
    if (tree operand = truth_operand(node, &opposite)) {
        *where = operand;
        Exits exits = branch(where, negated != opposite);
        if (TREE_CODE(node) == CALL_EXPR && !counts_each_statement)
            spread_expectation(where, node, negated);
        return exits;
    }
    if (is_short_circuit(node))
        return short_circuit(where, negated);
    if (TREE_CODE(node) == COMPOUND_EXPR) {
        tree first = TREE_OPERAND(node, 0);
        tree second = TREE_OPERAND(node, 1);
        value(&first, false);
        Exits exits = branch(&second, negated);
        *where = sequence(first, second);
        return exits;
    }
    *where = *wrapped_expression(node);
    const Wrapper &wrapper = wrapper_of(node);
    return wrapper.kind == WRAPPER_DECISION ? marked_decision(where, wrapper.subject, negated)
                                            : marked_condition(where, wrapper.subject, negated);
}

Exits Walker::short_circuit(tree *where, bool negated)
{
    tree node = *where;
    bool is_or = (TREE_CODE(node) == TRUTH_ORIF_EXPR) != negated;
    tree left = TREE_OPERAND(node, 0);
    tree right = TREE_OPERAND(node, 1);
    Exits first = swapped(branch(&left, negated), is_or);

    Scope scope(this);
    enter_arm(first.yes);
    Exits second = swapped(branch(&right, negated), is_or);
    *where = build2_loc(EXPR_LOCATION(node), is_or ? TRUTH_ORIF_EXPR : TRUTH_ANDIF_EXPR,
                        truthvalue_type_node, left, right);
    return swapped({second.yes, join(first.no, second.no)}, is_or);
}

/* Splits `here` in two by the expression, which has been walked. */
Exits Walker::split(tree *where, bool negated)
{
    tree node = *where;
    Exits exits = {follow(here, ARC_BRANCH, true), follow(here, ARC_BRANCH, true)};
    location_t location = EXPR_LOCATION(node);
    if (negated)
        node = build1_loc(location, TRUTH_NOT_EXPR, TREE_TYPE(node), node);
    node = build2_loc(location, TRUTH_ANDIF_EXPR, truthvalue_type_node, node,
                      sequence(slot(exits.yes), truth(true)));
    *where = build2_loc(location, TRUTH_ORIF_EXPR, truthvalue_type_node, node,
                        sequence(slot(exits.no), truth(false)));
    return exits;
}

/* A test of setjmp's result sends the second return down one side only. */
void Walker::refine_landing(tree test, Exits exits)
{
    bool opposite = false;
    bool any_opposite = false;
    while (tree operand = truth_operand(test, &opposite)) {
        any_opposite ^= opposite;
        test = operand;
    }
    if (TREE_CODE(test) == CALL_EXPR && (call_expr_flags(test) & ECF_RETURNS_TWICE) &&
        flow.landings.count > 0)
        flow.landings.at[flow.landings.count - 1].bb = any_opposite ? exits.no : exits.yes;
}

Exits Walker::leaf(tree *where, bool negated)
{
    tree test = *where;
    value(where);
    Exits exits = split(where, negated);
    refine_landing(test, swapped(exits, negated));
    note_test(test, nullptr, place_or_region(ABSENT), swapped(exits, negated));
    return exits;
}

int Walker::add_outcome(const char *label, Place place)
{
    return PUSH(&arena, flow.outcomes, Outcome{label, place, {}, nullptr});
}

void Walker::take_outcome(int outcome, int bb)
{
    PUSH(&arena, flow.outcomes.at[outcome].bbs, bb);
    flow.bbs.at[bb].outcome = outcome;
}

/* Walks an expression whose reads are p-uses, and gives its test. */
int Walker::tested_value(tree *where)
{
    int outer_test = test;
    Scope scope(this);
    int own = test = PUSH(&arena, flow.tests, Test{here, 0, ABSENT, {}});
    certain = true;
    value(where);
    flow.tests.at[own].end_event = flow.events.count;
    test = outer_test;
    return own;
}

int Walker::add_decision(DecisionKind kind, Range range, int start)
{
    Place place = range_place(syntax, &unit.sources, range);
    const char *text = range_text(syntax, &unit.sources, range);
    return PUSH(&arena, flow.decisions,
                Decision{kind, place, text, start, ABSENT, ABSENT, 0, 0, {}, {}, ABSENT});
}

Exits Walker::marked_condition(tree *where, int number, bool negated)
{
    if (decision == ABSENT)
        return leaf(where, negated);
    const SyntaxCondition &own = syntax->conditions.at[number];
    Place place = range_place(syntax, &unit.sources, own.range);
    int last_line = token(own.range.end - 1).place.line;
    int position = condition_position++;
    auto *conditions = &flow.decisions.at[decision].conditions;
    if (position == conditions->count) {
        int first_outcome = add_outcome("true", place);
        add_outcome("false", place);
        PUSH(&arena, *conditions,
             Condition{place, range_text(syntax, &unit.sources, own.range), first_outcome, {}, {}});
    }
    PUSH(&arena, conditions->at[position].starts, here);
    int first_outcome = conditions->at[position].first_outcome;

    Scope scope(this);
    int outer_decision = decision;
    tree expression = *where;
    region = own.region;
    decision = ABSENT;
    if (!in_copy)
        add_code(place, last_line);
    int own_test = tested_value(where);
    if (!in_copy)
        add_code(place, last_line);
    decision = outer_decision;

    Exits exits = swapped(split(where, negated), negated);
    refine_landing(expression, exits);
    note_test(expression, flow.decisions.at[decision].conditions.at[position].text, place, exits);
    flow.tests.at[own_test].first_outcome = first_outcome;
    for (int bb : {exits.yes, exits.no}) {
        take_outcome(first_outcome++, bb);
        PUSH(&arena, flow.tests.at[own_test].exits, bb);
        if (in_copy)
            flow.bbs.at[bb].outcome = ABSENT;
    }
    return swapped(exits, negated);
}

void Walker::settle_decision(int number, const SyntaxDecision &own, Exits exits)
{
    Decision *record = &flow.decisions.at[number];
    if (!in_copy) {
        record->yes = exits.yes;
        record->no = exits.no;
    }
    if (exits.yes == ABSENT || exits.no == ABSENT)
        return;
    if (record->outcome_count == 0) {
        record->first_outcome = add_outcome("true", record->place);
        add_outcome("false", record->place);
        record->outcome_count = 2;
    }
    int side = 0;
    for (int bb : {exits.yes, exits.no}) {
        take_outcome(record->first_outcome + side, bb);
        int arm = own.arms[side++];
        if (arm == ABSENT)
            continue;
        arm_regions[bb] = arm;
        Range range = syntax->regions.at[arm].range;
        enter(bb);
        if (!in_copy)
            add_code(token(range.first < range.end ? range.first : own.key).place,
                     token(range.end - 1).place.line);
    }
}

/* A system macro may expand its argument several times, and so may a pack of C++. Later copies add
 * to the counts of the first, and are otherwise like branches that the user did not write. */
Exits Walker::marked_decision(tree *where, int number, bool negated)
{
    const SyntaxDecision &own = syntax->decisions.at[number];
    found_decisions.insert(number);
    if (is_annotation(syntax, &own)) {
        int outer = std::exchange(decision, ABSENT);
        Exits exits = branch(where, negated);
        decision = outer;
        return exits;
    }
    uint64_t origin = token(own.key).origin ? token(own.key).origin : ~uint64_t(number);
    int outer_decision = decision;
    int outer_position = condition_position;
    bool outer_copy = in_copy;
    in_copy = decision_copies.count(origin);
    int index_here = decision =
        in_copy ? decision_copies[origin] : add_decision(own.kind, own.range, here);
    decision_copies[origin] = decision;
    if (own.is_arm)
        whole_arms.insert(decision);
    condition_position = 0;
    visible += !in_copy;

    Exits exits = swapped(branch(where, negated), negated);
    for (int *bb : {&exits.yes, &exits.no})
        if (*bb != ABSENT)
            *bb = follow(*bb, ARC_SURE, false);
    settle_decision(index_here, own, exits);
    decision = outer_decision;
    condition_position = outer_position;
    in_copy = outer_copy;
    return swapped(exits, negated);
}

/* Goes on in a basic block that only some evaluations come to. */
void Walker::enter_arm(int bb)
{
    enter(bb);
    current_arm = here;
    certain = false;
    auto found = arm_regions.find(bb);
    if (found != arm_regions.end())
        region = found->second;
}

/* What follows a decision of the user's is a node if it takes the decision's value. */
void Walker::join_values(int first, int second, bool used, int first_decision)
{
    enter(join(first, second));
    if (used && first_decision < flow.decisions.count && !whole_arms.count(first_decision))
        add_code(flow.decisions.at[first_decision].place, 0);
}

void Walker::logic_value(tree *where, bool used)
{
    tree type = TREE_TYPE(*where);
    int first_decision = flow.decisions.count;
    Stretch stretch = open_stretch();
    Exits exits = branch(where, false);
    join_values(exits.yes, exits.no, used, first_decision);
    close_stretch(stretch);
    if (type != TREE_TYPE(*where))
        *where = build1(NOP_EXPR, type, *where);
}

/* Gives the basic block in which the arm ends. An arm that a constant rules out was not written by
 * the user, or GCC would have dropped it. */
int Walker::arm_value(tree *where, int bb, bool has_other)
{
    if (bb == ABSENT) {
        ruled_out.push_back(*where);
        return ABSENT;
    }
    Scope scope(this);
    enter_arm(bb);
    value(where, !VOID_TYPE_P(TREE_TYPE(*where)));
    if (has_other)
        settle_arm(where);
    return here;
}

void Walker::conditional_value(tree *where, bool used)
{
    tree node = unshare_top(where);
    int first_decision = flow.decisions.count;
    Stretch stretch = open_stretch();
    Exits exits = branch(&COND_EXPR_COND(node), false);
    int first = arm_value(&COND_EXPR_THEN(node), exits.yes, exits.no != ABSENT);
    int second = arm_value(&COND_EXPR_ELSE(node), exits.no, exits.yes != ABSENT);
    join_values(first, second, used, first_decision);
    close_stretch(stretch);
}
