/* Statements, `if`, loops and OpenMP. */
#include "plugin/tree/walker.h"

#include "plugin/slots/hints.h"
#include "plugin/source/places.h"
#include "plugin/tree/risks.h"

namespace
{

bool is_directive(tree node)
{
    return TREE_CODE(node) >= OACC_PARALLEL && TREE_CODE(node) <= OMP_ATOMIC_CAPTURE_NEW;
}

bool has_body(tree directive)
{
    tree_code code = TREE_CODE(directive);
    bool stands_alone = code >= OACC_CACHE && code <= OMP_TARGET_EXIT_DATA;
    return !stands_alone && code < OMP_ATOMIC && OMP_BODY(directive);
}

/* Combined constructs, sections and scans nest directives with nothing allowed between them. */
bool holds_only_directives(tree node, bool *any)
{
    if (TREE_CODE(node) == BIND_EXPR)
        return holds_only_directives(BIND_EXPR_BODY(node), any);
    if (TREE_CODE(node) != STATEMENT_LIST) {
        bool nests = is_directive(node) && has_body(node);
        *any |= nests;
        return nests || TREE_CODE(node) == DEBUG_BEGIN_STMT ||
               (TREE_CODE(node) == DECL_EXPR && !DECL_INITIAL(DECL_EXPR_DECL(node)));
    }
    for (tree_stmt_iterator at = tsi_start(node); !tsi_end_p(at); tsi_next(&at))
        if (!holds_only_directives(tsi_stmt(at), any))
            return false;
    return true;
}

/* Such an access may be meant to end the program, as a store to a reset register is. */
tree find_volatile(tree *where, int *, void *)
{
    return (REFERENCE_CLASS_P(*where) || VAR_P(*where)) && TREE_THIS_VOLATILE(*where) ? *where
                                                                                      : NULL_TREE;
}

/* The step of a `for` is the only place for probes between a body and the next test. */
tree as_for(tree loop)
{
    tree node = make_node(FOR_STMT);
    SET_EXPR_LOCATION(node, EXPR_LOCATION(loop));
    TREE_TYPE(node) = void_type_node;
    FOR_COND(node) = WHILE_COND(loop);
    FOR_BODY(node) = WHILE_BODY(loop);
#ifdef WHILE_COND_PREP
    FOR_COND_PREP(node) = WHILE_COND_PREP(loop);
    FOR_COND_CLEANUP(node) = WHILE_COND_CLEANUP(loop);
#endif
#ifdef WHILE_NAME
    FOR_NAME(node) = WHILE_NAME(loop);
#endif
    return node;
}

} // namespace

tree find_label(tree *where, int *, void *)
{
    bool is_label = TREE_CODE(*where) == LABEL_EXPR || TREE_CODE(*where) == CASE_LABEL_EXPR;
    return is_label ? *where : NULL_TREE;
}

/* A ?: of type void looks the same, but for its wrapper. */
bool is_if(tree node)
{
    return VOID_TYPE_P(TREE_TYPE(node)) && !is_ternary_test(COND_EXPR_COND(node));
}

const SyntaxStatement *Walker::syntax_statement(int number) const
{
    return number == ABSENT ? nullptr : &syntax->statements.at[number];
}

/* False if every way from `start` ends in a call that never returns. */
bool Walker::comes_from(int bb, int start) const
{
    std::set<int> seen = {bb};
    for (std::vector<int> pending = {bb}; !pending.empty();) {
        int next = pending.back();
        pending.pop_back();
        if (next == start)
            return true;
        EACH (arc, flow.bbs.at[next].in)
            if (seen.insert(arc->bb).second)
                pending.push_back(arc->bb);
    }
    return false;
}

/* Of all that one use of a system macro expands to, or of its copies of the user's statement, only
 * the first statement counts. */
void Walker::begin(int number)
{
    const SyntaxStatement *own = syntax_statement(number);
    if (!own)
        return;
    region = own->region;
    const Token &first = token(own->start);
    if (own->operand || !statement_counts(syntax, own) || begun.count(number) ||
        (first.origin && own->kind != STATEMENT_CLAUSE && !origins.insert(first.origin).second))
        return;
    begun.insert(number);
    visible++;
    Range head = own->kind < STATEMENT_IF    ? own->range
                 : own->kind == STATEMENT_DO ? Range{own->start, own->start + 1}
                                             : syntax->regions.at[region].range;
    const Place &last = token(head.end - 1).place;
    bool crosses_lines = last.file == first.place.file && !first.system;
    int last_line = crosses_lines ? last.line : 0;
    int site = PUSH(&arena, flow.statements, Statement{first.place, here, 0, last_line});
    if (own->kind >= STATEMENT_IF) {
        begin(own->init);
        return;
    }
    add_code(first.place, last_line);
    if (own->kind == STATEMENT_CLAUSE)
        return;
    if (segment == ABSENT || current_arm != segment_arm || !comes_from(here, segment_bb))
        segment = add_block(BLOCK_SEGMENT, own->start, here);
    flow.statements.at[site].segment = segment;
    segment_bb = here;
    segment_arm = current_arm;
    Block &block = flow.blocks.at[segment];
    if (crosses_lines && block.place.file == last.file)
        block.last_line = std::max(block.last_line, last.line);
    if (own->kind != STATEMENT_SIMPLE)
        segment = ABSENT;
    /* GCC leaves these out of the tree where they are dead. */
    if (own->kind == STATEMENT_BREAK || own->kind == STATEMENT_CONTINUE)
        jump(own->kind == STATEMENT_BREAK ? break_target : continue_target);
}

/* The user's statement that the tree stands for, or null. */
const SyntaxStatement *Walker::begin_control(tree node, StatementKind kind)
{
    int number = index->take_control(EXPR_LOCATION(node), kind);
    begin(number);
    if (!begun.count(number))
        return nullptr;
    visible++;
    found_controls.insert(number);
    return syntax_statement(number);
}

void Walker::statement_list(tree list)
{
    for (tree_stmt_iterator at = tsi_start(list); !tsi_end_p(at); tsi_next(&at))
        statement(tsi_stmt_ptr(at));
}

void Walker::declaration(tree decl)
{
    if (TREE_CODE(decl) == FUNCTION_DECL && DECL_SAVED_TREE(decl) &&
        DECL_CONTEXT(decl) == function && visited.insert(decl).second) {
        flow.has_hidden_writes = true;
        Walker(decl, body, index, this).run();
    }
    if (!VAR_P(decl) || TREE_STATIC(decl) || DECL_EXTERNAL(decl))
        return;
    int path = root_path(decl);
    tree initial = DECL_INITIAL(decl) == decl ? NULL_TREE : DECL_INITIAL(decl);
    if (initial)
        value(&DECL_INITIAL(decl));
    if (path == ABSENT)
        return;
    add_event(initial ? EVENT_WRITE : EVENT_DECLARE, place_of(DECL_SOURCE_LOCATION(decl)), path);
    if (initial)
        note_value(decl, initial, false);
}

/* `junction` is the `else` before the arm, and `last` its last token; ABSENT if not the user's.
 */
void Walker::arm(tree *where, int from, int junction, int last)
{
    /* What a system macro rules out is not the user's dead code. */
    if (from == ABSENT && last == ABSENT &&
        !walk_tree_without_duplicates(where, find_label, nullptr)) {
        ruled_out.push_back(*where);
        end_path();
        return;
    }
    Scope scope(this);
    int start = current_arm = follow(from, ARC_SURE, true);
    enter(start);
    if (junction != ABSENT)
        add_block(BLOCK_JUNCTION, junction, start);
    statement(where);
    if (last != ABSENT)
        add_block(BLOCK_END, last, here);
    slot_before(where, start);
}

/* `node` is a COND_EXPR, or an IF_STMT, which has the same operands. */
void Walker::if_statement(tree node, const SyntaxStatement *own, bool has_dead_code)
{
    if (own)
        add_block(BLOCK_DECISION, own->start, here);
    mark_test(&TREE_OPERAND(node, 0), own);
    Exits exits = branch(&TREE_OPERAND(node, 0), false);
    segment = own ? ABSENT : segment;
    bool has_then = own && (has_dead_code || exits.yes != ABSENT);
    arm(&TREE_OPERAND(node, 1), exits.yes, ABSENT, has_then ? own->body_last : ABSENT);
    int after_then = here;
    bool has_else = own && own->second_key != ABSENT && (has_dead_code || exits.no != ABSENT);
    if (own && !has_else && exits.yes != ABSENT && exits.no != ABSENT)
        add_block(BLOCK_NO_ELSE, own->start, exits.no);
    int after_else = exits.no;
    if (TREE_OPERAND(node, 2)) {
        arm(&TREE_OPERAND(node, 2), exits.no, has_else ? own->second_key : ABSENT,
            has_else ? own->range.end - 1 : ABSENT);
        after_else = here;
    }
    enter(follow(after_then, ARC_SURE, true));
    connect(after_else, here, ARC_SURE);
}

void Walker::loop_test(tree *where, const SyntaxStatement *own, Exits *exits)
{
    if (own)
        region = own->region;
    if (*where)
        mark_test(where, own);
    *exits = *where ? branch(where, false) : Exits{here, ABSENT};
    if (own)
        segment = ABSENT;
}

void Walker::add_loop_blocks(const SyntaxStatement *own, int head, Exits exits)
{
    bool is_do = own->kind == STATEMENT_DO;
    bool is_constant = exits.yes == ABSENT || exits.no == ABSENT;
    int key = is_do ? own->second_key : own->start;
    add_block(BLOCK_DECISION, token(key).place, head, is_do && is_constant);
    if (is_constant)
        return;
    flow.loops.at[loop].held = exits.yes;
    flow.loops.at[loop].left = exits.no;
    if (is_do)
        add_block(BLOCK_DO_REPEATS, key, exits.yes);
    add_block(BLOCK_HIGH_END, key, exits.no);
    add_block(BLOCK_LOW_END, key, exits.no);
}

/*     while, for:  -> top [test] -> body -> next [step] -> top
 *     do:          -> top [body] -> next [test] -> top
 *
 * A label in the body can make `top` reachable later than the walk comes to it. */
void Walker::loop_statement(tree *where)
{
    tree node = *where;
    bool is_while = TREE_CODE(node) == WHILE_STMT;
    bool is_do = TREE_CODE(node) == DO_STMT;
    if (is_while)
        node = *where = as_for(node);
    tree *test_at = is_do ? &DO_COND(node) : &FOR_COND(node);
    tree *body_at = is_do ? &DO_BODY(node) : &FOR_BODY(node);
    const SyntaxStatement *own = begin_control(node, is_while ? STATEMENT_WHILE
                                                     : is_do  ? STATEMENT_DO
                                                              : STATEMENT_FOR);

    int outer_loop = loop;
    int outer_break = break_target;
    int outer_continue = continue_target;
    int after = break_target = new_bb(true);
    loop = PUSH(&arena, flow.loops, Loop{loop, ABSENT, ABSENT, false, ABSENT, 0, 0});
    int top = follow(here, ARC_SURE, true);
    int next = continue_target = new_bb(true);
    flow.bbs.at[top].loop_target = true;
    reachable[size_t(top)] = true;
    enter(top);
    take_loop_hints(test_at, function, top);

    Exits exits = {top, ABSENT};
    bool prepared = !is_do && prepare_test(node, own);
    if (!is_do)
        loop_test(test_at, own, &exits);
    else if (own)
        add_block(BLOCK_JUNCTION, own->start, top);
    arm(body_at, exits.yes, ABSENT, own ? own->body_last : ABSENT);
    connect(here, next, ARC_SURE);
    enter(next);
    /* A `break` in a statement expression of the test or step belongs to the loop around. */
    break_target = outer_break;
    continue_target = outer_continue;
    if (is_do) {
        loop_test(test_at, own, &exits);
        connect(exits.yes, top, ARC_SURE);
        slot_before(test_at, next);
    } else {
        if (own)
            begin(own->step);
        statement(&FOR_EXPR(node));
        slot_before(&FOR_EXPR(node), next);
        connect(here, top, ARC_SURE);
    }
    bool always = !is_do && (!*test_at || integer_nonzerop(*test_at));
    if (!prepared)
        slot_before(is_do || always ? body_at : test_at, top);
    if (own)
        add_loop_blocks(own, is_do ? next : top,
                        inner_tests.count(loop) ? inner_tests[loop] : exits);

    unsure++;
    loop = outer_loop;
    connect(exits.no, after, ARC_SURE);
    enter(after);
    slot_after(where, after, false);
}

/* The cleanup is no code of the user's, but it may not return. */
void Walker::try_finally(tree *where)
{
    cleanups++;
    statement(&TREE_OPERAND(*where, 0));
    cleanups--;
    sight_other_code();
    enter(follow(here, ARC_UNSURE, true));
    slot_after(where, here, false);
}

void Walker::directives(tree *where)
{
    tree node = *where;
    if (TREE_CODE(node) == BIND_EXPR) {
        directives(&BIND_EXPR_BODY(node));
    } else if (TREE_CODE(node) == STATEMENT_LIST) {
        for (tree_stmt_iterator at = tsi_start(node); !tsi_end_p(at); tsi_next(&at))
            directives(tsi_stmt_ptr(at));
    } else if (is_directive(node)) {
        bool any = false;
        if (holds_only_directives(OMP_BODY(node), &any) && any) {
            directives(&OMP_BODY(node));
            return;
        }
        int outer_continue = continue_target;
        int start = follow(here, ARC_UNSURE, true);
        int end = continue_target = new_bb(false);
        enter(start);
        segment = ABSENT;
        /* GCC needs a body that is a block to stay one. */
        tree *inside = &OMP_BODY(node);
        if (TREE_CODE(*inside) == BIND_EXPR) {
            TREE_SIDE_EFFECTS(*inside) = 1;
            inside = &BIND_EXPR_BODY(*inside);
        }
        statement(inside);
        slot_before(inside, start);
        connect(here, end, ARC_SURE);
        enter(end);
        continue_target = outer_continue;
    }
}

/* A body runs any number of times, on any thread; nothing ties its count to those around it. */
void Walker::directive(tree *where)
{
    if (!has_body(*where)) {
        begin(index->take_start(EXPR_LOCATION(*where)));
        return;
    }
    flow.has_threads = true;
    visible++;
    int before = here;
    directives(where);
    reachable[size_t(here)] = reachable[size_t(before)];
    enter(follow(here, ARC_UNSURE, true));
    segment = ABSENT;
    slot_after(where, here, false);
}

void Walker::statement(tree *where)
{
    tree node = *where;
    if (!node)
        return;
    int bbs = flow.bbs.count;
    switch (TREE_CODE(node)) {
    case DEBUG_BEGIN_STMT:
        begin(index->take_start(EXPR_LOCATION(node)));
        return;
    case STATEMENT_LIST:
        statement_list(node);
        break;
    case BIND_EXPR:
        statement(&BIND_EXPR_BODY(node));
        break;
    case LABEL_EXPR:
        label(where);
        break;
    case CASE_LABEL_EXPR:
        case_label(where);
        break;
    case GOTO_EXPR:
        goto_statement(node);
        break;
    case BREAK_STMT:
        jump(break_target);
        break;
    case CONTINUE_STMT:
        jump(continue_target);
        break;
    case RETURN_EXPR: {
        bool outer_may_fault = std::exchange(return_may_fault, may_fault(node));
        return_statement(node);
        return_may_fault = outer_may_fault;
        break;
    }
    case TRY_FINALLY_EXPR:
        try_finally(where);
        break;
    case COND_EXPR:
    case WHILE_STMT:
    case DO_STMT:
    case FOR_STMT:
    case SWITCH_STMT:
        control_statement(where);
        break;
    default:
        simple_statement(where);
    }
    if (flow.bbs.count > bbs) {
        note_effects(node);
        note_effects(*where);
    }
}

void Walker::control_statement(tree *where)
{
    tree node = *where;
    Stretch stretch = open_stretch();
    if (TREE_CODE(node) == SWITCH_STMT) {
        switch_statement(where);
    } else if (TREE_CODE(node) != COND_EXPR) {
        loop_statement(where);
    } else if (is_if(node)) {
        if_statement(node, begin_control(node, STATEMENT_IF));
        slot_after(where, here, false);
    } else {
        simple_statement(where);
    }
    close_stretch(stretch);
}

void Walker::simple_statement(tree *where)
{
    tree node = *where;
    if (is_directive(node)) {
        directive(where);
        return;
    }
    bool is_empty = IS_EMPTY_STMT(node) || TREE_CODE(node) == PREDICT_EXPR;
    simple_statements += !is_empty;
    bool is_risky = !counts_each_statement && may_fault(node);
    if (TREE_CODE(node) == DECL_EXPR)
        declaration(DECL_EXPR_DECL(node));
    else if (TREE_CODE(node) == ASM_EXPR)
        asm_statement(where);
    else if (STATEMENT_CLASS_P(node))
        unsettled = true; /* of a kind that the walk does not know */
    else
        value(where, false);
    unsettled |= names_unreachable && walk_tree_without_duplicates(&node, find_volatile, nullptr);

    bool ran_code = TREE_CODE(node) != DECL_EXPR || DECL_INITIAL(DECL_EXPR_DECL(node));
    bool is_counted =
        ran_code && !is_empty &&
        (counts_each_statement ? syntax->tokens.count < HUGE_TOKENS || !cannot_fault(*where)
                               : is_risky);
    if (unsettled || is_counted) {
        enter(follow(here, ARC_UNSURE, true));
        flow.bbs.at[here].after_risk = is_risky;
        flow.bbs.at[here].after_plain_code = !std::exchange(unsettled, false);
        slot_after(where, here, false);
    }
}
