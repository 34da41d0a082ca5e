/* Labels, jumps and `switch`. */
#include "plugin/tree/walker.h"

#include <asan.h>
#include <wide-int-print.h>

#include "plugin/slots/slots.h"
#include "plugin/source/places.h"
#include "plugin/source/system_headers.h"
#include "plugin/source/twin.h"

/* The case labels are moved to the start of the body, so that falling through into one is not
 * counted as its outcome:
 *
 *     switch (x) { case 1: slot; goto a;  default: slot; goto end;  ...  a: ...  end: }
 */
struct Walker::Switch {
    struct Case {
        tree node;
        tree label;
        int bb;
    };
    std::vector<Case> cases;
    bool is_own;

    /* With the labels moved, GCC has no more warnings about them. These tell where it might. */
    int statements = 0;           /* seen up to the last label or `fallthrough` */
    int fallthrough_arm = ABSENT; /* in which that attribute stands, if a label is yet to follow */
    int arm = ABSENT;             /* of the last label */
};

namespace
{

bool is_users(tree label)
{
    return DECL_NAME(label) && !is_system_code(DECL_SOURCE_LOCATION(label));
}

std::string decimal(tree number)
{
    char text[WIDE_INT_PRINT_BUFFER_SIZE];
    print_dec(wi::to_wide(number), text, TYPE_SIGN(TREE_TYPE(number)));
    return text;
}

std::string case_name(tree label)
{
    if (!CASE_LOW(label))
        return "default";
    return "case " + decimal(CASE_LOW(label)) +
           (CASE_HIGH(label) ? " ... " + decimal(CASE_HIGH(label)) : "");
}

bool selects(tree label, tree constant)
{
    tree low = CASE_LOW(label);
    return low && tree_int_cst_le(low, constant) &&
           tree_int_cst_le(constant, CASE_HIGH(label) ? CASE_HIGH(label) : low);
}

tree new_label(tree function, location_t location)
{
    tree label = create_artificial_label(location);
    DECL_CONTEXT(label) = function;
    return label;
}

/* A jump into a block passes by the place where AddressSanitizer opens its variables' lives. It
 * opens them at each label in this set, too. */
void declare_jump_target(tree label)
{
    if (!asan_sanitize_use_after_scope())
        return;
    if (!asan_used_labels)
        asan_used_labels = new hash_set<tree>;
    asan_used_labels->add(label);
}

} // namespace

int Walker::label_bb(tree label)
{
    auto found = labels.find(label);
    if (found != labels.end())
        return found->second;
    int bb = labels[label] = new_bb(true);
    flow.bbs.at[bb].loop_target = true;
    reachable[size_t(bb)] = true;
    return bb;
}

void Walker::label(tree *where)
{
    tree name = LABEL_EXPR_LABEL(*where);
    int bb = label_bb(name);
    flow.bbs.at[bb].loop = loop;
    connect(here, bb, ARC_SURE);
    enter(bb);
    unsure++;
    if (is_users(name)) {
        visible++;
        add_block(BLOCK_JUNCTION, place_of(DECL_SOURCE_LOCATION(name)), bb, false);
    }
    if (DECL_NAME(name))
        named_labels.push_back(name);
    slot_after(where, bb, false);
}

void Walker::goto_statement(tree node)
{
    tree *target = &GOTO_DESTINATION(node);
    if (TREE_CODE(*target) != LABEL_DECL) {
        value(target);
        visible++;
        computed_gotos.push_back(here);
        end_path();
        return;
    }
    visible += is_users(*target);
    Walker *owner = this;
    while (owner && owner->function != DECL_CONTEXT(*target))
        owner = owner->outer;
    if (!owner || owner == this) {
        jump(label_bb(*target));
        return;
    }
    PUSH(&owner->arena, owner->flow.landings, Landing{0, owner->label_bb(*target)});
    end_path();
}

void Walker::connect_computed_gotos()
{
    if (computed_gotos.empty())
        return;
    std::set<std::string> addressed;
    EACH (token, syntax->tokens)
        if (token->kind == TOKEN_AND)
            addressed.insert(token[1].text);
    for (int from : computed_gotos)
        for (tree name : named_labels)
            if (addressed.count(IDENTIFIER_POINTER(DECL_NAME(name))))
                connect(from, labels[name], ARC_BRANCH);
}

/* `node` is null at the closing brace. GCC adds a `return 0` of its own to main. */
void Walker::return_statement(tree node)
{
    if (!node || EXPR_LOCATION(node) == BUILTINS_LOCATION) {
        flow.brace_bb = flow.brace_bb == ABSENT ? here : flow.brace_bb;
        jump(flow.exit_bb);
        return;
    }
    tree *result = &TREE_OPERAND(node, 0);
    if (*result && TREE_CODE(*result) == MODIFY_EXPR &&
        TREE_CODE(TREE_OPERAND(*result, 0)) == RESULT_DECL) {
        tree returned = TREE_OPERAND(*result, 1);
        int events = flow.events.count;
        value(&TREE_OPERAND(*result, 1));
        sight_result(returned, events);
    } else if (*result) {
        value(result, false);
    }
    visible++;
    leave();
}

void Walker::leave()
{
    bool is_unsure = cleanups > 0 || counts_each_statement || unsettled || return_may_fault;
    connect(here, flow.exit_bb, is_unsure ? ARC_UNSURE : ARC_SURE);
    flow.bbs.at[flow.exit_bb].after_risk |= return_may_fault;
    unsettled = false;
    end_path();
}

/* It may be a system call that does not return, or returns twice. */
void Walker::asm_statement(tree *where)
{
    tree node = *where;
    std::vector<Reference> outputs;
    for (tree item = ASM_OUTPUTS(node); item; item = TREE_CHAIN(item)) {
        outputs.push_back(lvalue(&TREE_VALUE(item)));
        if (strchr(TREE_STRING_POINTER(TREE_VALUE(TREE_PURPOSE(item))), '+'))
            read(outputs.back());
    }
    for (tree item = ASM_INPUTS(node); item; item = TREE_CHAIN(item))
        value(&TREE_VALUE(item));
    for (const Reference &output : outputs)
        write(output, ROLE_FILLED);
    for (tree item = ASM_LABELS(node); item; item = TREE_CHAIN(item)) {
        visible++;
        connect(here, label_bb(TREE_VALUE(item)), ARC_BRANCH);
    }
    enter(follow(here, ASM_LABELS(node) ? ARC_BRANCH : ARC_UNSURE, true));
    slot_after(where, here, false);
}

/* Some are counted twice. */
int Walker::statements_seen() const
{
    return flow.statements.count + simple_statements;
}

/* No case label will follow it. */
void Walker::fallthrough(tree *where)
{
    if (!current_switch || current_switch->fallthrough_arm != ABSENT)
        suspect_warning();
    if (current_switch) {
        current_switch->statements = statements_seen();
        current_switch->fallthrough_arm = current_arm;
    }
    *where = build_empty_stmt(EXPR_LOCATION(*where));
}

void Walker::check_way_to_label(tree label)
{
    Switch *own = current_switch;
    bool has_code = statements_seen() > own->statements;
    bool is_stray =
        own->fallthrough_arm != ABSENT && (has_code || own->fallthrough_arm != own->arm);
    bool is_unreachable = has_code && own->cases.empty();
    bool falls = has_code && reachable[size_t(here)] && !FALLTHROUGH_LABEL_P(label);
    if (is_stray || is_unreachable || (falls && warn_implicit_fallthrough))
        suspect_warning();
    own->statements = statements_seen();
    own->fallthrough_arm = ABSENT;
}

void Walker::case_label(tree *where)
{
    tree node = *where;
    check_way_to_label(CASE_LABEL(node));
    tree name = new_label(function, EXPR_LOCATION(node));
    declare_jump_target(name);
    enter(follow(here, ARC_SURE, true));
    reachable[size_t(here)] = true;
    current_switch->arm = current_arm = here;
    current_switch->cases.push_back({node, name, here});
    if (current_switch->is_own) {
        visible++;
        add_block(BLOCK_JUNCTION, place_of(EXPR_LOCATION(node)), here, false);
    }
    *where = build1_loc(EXPR_LOCATION(node), LABEL_EXPR, void_type_node, name);
    slot_after(where, here, false);
}

/* Adds the case labels before the body. `here` is where the operand has been evaluated. */
void Walker::dispatch(tree node, Switch *cases, const SyntaxStatement *own, Fork *fork)
{
    tree rest = alloc_stmt_list();
    append_to_statement_list_force(SWITCH_STMT_BODY(node), &rest);
    bool has_default = false;
    for (const Switch::Case &option : cases->cases)
        has_default |= !CASE_LOW(option.node);
    if (!has_default && !SWITCH_STMT_ALL_CASES_P(node)) {
        tree label = build_case_label(NULL_TREE, NULL_TREE, new_label(function, UNKNOWN_LOCATION));
        tree end = new_label(function, UNKNOWN_LOCATION);
        cases->cases.push_back({label, end, break_target});
        append_to_statement_list_force(build1(LABEL_EXPR, void_type_node, end), &rest);
        SWITCH_STMT_ALL_CASES_P(node) = 1;
    }
    tree constant =
        TREE_CODE(SWITCH_STMT_COND(node)) == INTEGER_CST ? SWITCH_STMT_COND(node) : NULL_TREE;
    tree chosen = NULL_TREE;
    for (const Switch::Case &option : cases->cases)
        if (constant && (selects(option.node, constant) || (!chosen && !CASE_LOW(option.node))))
            chosen = option.node;

    tree list = alloc_stmt_list();
    for (const Switch::Case &option : cases->cases) {
        tree leave =
            build1_loc(EXPR_LOCATION(option.node), GOTO_EXPR, void_type_node, option.label);
        if (!constant) {
            int bb = follow(here, ARC_BRANCH, true);
            connect(bb, option.bb, ARC_SURE);
            slot_before(&leave, bb);
            if (fork)
                note_case(fork, option.node, bb);
            if (own)
                add_case_outcome(option.node, bb, own);
        } else if (option.node == chosen) {
            connect(here, option.bb, ARC_SURE);
        }
        append_to_statement_list_force(option.node, &list);
        append_to_statement_list_force(leave, &list);
    }
    append_to_statement_list_force(rest, &list);
    SWITCH_STMT_BODY(node) = list;
}

void Walker::add_case_outcome(tree label, int bb, const SyntaxStatement *own)
{
    bool written = EXPR_HAS_LOCATION(label);
    Place place = written ? place_of(EXPR_LOCATION(label)) : token(own->start).place;
    std::string name = case_name(label);
    int outcome = add_outcome(arena_format(&arena, "%s", name.c_str()), place);
    take_outcome(outcome, bb);
    if (const Range *range = written ? index->find_case(EXPR_LOCATION(label)) : nullptr) {
        const char *text = arena_format(
            &arena, "case %s", range_text(syntax, &unit.sources, {range->first + 1, range->end}));
        flow.outcomes.at[outcome].written = name == text ? nullptr : text;
    }
    if (!written)
        add_block(BLOCK_NO_DEFAULT, own->start, bb);
}

void Walker::switch_statement(tree *where)
{
    tree node = *where;
    const SyntaxStatement *own = begin_control(node, STATEMENT_SWITCH);
    mark_test(&SWITCH_STMT_COND(node), nullptr);
    bool decides = own && TREE_CODE(SWITCH_STMT_COND(node)) != INTEGER_CST;
    int start = here;
    tree tested = SWITCH_STMT_COND(node);
    if (own)
        add_block(BLOCK_DECISION, own->start, start);
    int own_test = ABSENT;
    if (decides) {
        add_code(token(own->start).place, token(own->test.end).place.line);
        own_test = tested_value(&SWITCH_STMT_COND(node));
        add_code(token(own->start).place, 0);
    } else {
        value(&SWITCH_STMT_COND(node));
    }
    int operand = here;

    Switch cases = {{}, own != nullptr, statements_seen()};
    Switch *outer_switch = current_switch;
    int outer_break = break_target;
    int after = break_target = new_bb(true);
    current_switch = &cases;
    segment = own ? ABSENT : segment;
    Scope scope(this);
    end_path();
    statement(&SWITCH_STMT_BODY(node));
    connect(here, after, ARC_SURE);
    if (cases.fallthrough_arm != ABSENT || cases.cases.empty())
        suspect_warning();

    enter(operand);
    int first_outcome = flow.outcomes.count;
    Fork *fork = TREE_CODE(tested) == INTEGER_CST
                     ? nullptr
                     : add_fork(tested, nullptr, place_or_region(ABSENT));
    dispatch(node, &cases, own, fork);
    if (decides) {
        int number = add_decision(DECISION_SWITCH, own->test, start);
        if (fork) {
            fork->text = flow.decisions.at[number].text;
            fork->place = flow.decisions.at[number].place;
        }
        flow.decisions.at[number].first_outcome = flow.tests.at[own_test].first_outcome =
            first_outcome;
        flow.decisions.at[number].outcome_count = flow.outcomes.count - first_outcome;
        for (int i = first_outcome; i < flow.outcomes.count; i++)
            PUSH(&arena, flow.tests.at[own_test].exits, flow.outcomes.at[i].bbs.at[0]);
    }
    current_switch = outer_switch;
    break_target = outer_break;
    segment = own ? ABSENT : segment;
    enter(after);
    slot_after(where, after, false);
}
