/* The statements of C++: conditions that declare, destructors, and exceptions. */
#include "plugin/cxx/walker.h"

#include "plugin/source/places.h"

namespace
{

/* A statement expression in a test of the user's may have a static of its own. */
tree find_guard(tree *where, int *descend, void *)
{
    *descend = TREE_CODE(*where) != STATEMENT_LIST && TREE_CODE(*where) != BIND_EXPR;
    bool is_guard = VAR_P(*where) && DECL_ARTIFICIAL(*where) && DECL_NAME(*where) &&
                    strncmp(IDENTIFIER_POINTER(DECL_NAME(*where)), "_ZGV", strlen("_ZGV")) == 0;
    return is_guard ? *where : NULL_TREE;
}

bool only_breaks(tree node)
{
    tree last = node ? expr_last(node) : NULL_TREE;
    return last && TREE_CODE(last) == BREAK_STMT;
}

tree find_result(tree *where, int *, void *)
{
    bool sets_result = (TREE_CODE(*where) == INIT_EXPR || TREE_CODE(*where) == MODIFY_EXPR) &&
                       TREE_CODE(TREE_OPERAND(*where, 0)) == RESULT_DECL;
    return sets_result ? *where : NULL_TREE;
}

#ifndef IF_STMT_CONSTEVAL_P
#define IF_STMT_CONSTEVAL_P(node) false
#endif

/* Whether one arm of the `if` is for the compiler alone. */
bool asks_compiler(tree node)
{
    return IF_STMT_CONSTEVAL_P(node) || (IF_COND(node) && asks_if_constant(IF_COND(node)));
}

/* GCC keeps `if !consteval A else B` as `if consteval B else A`. At run time that is `if (true) A`.
 */
void restore_order([[maybe_unused]] tree node)
{
#if BUILDING_GCC_MAJOR >= 12
    IF_STMT_CONSTEVAL_P(node) = 0;
    IF_COND(node) = boolean_true_node;
    THEN_CLAUSE(node) = std::exchange(ELSE_CLAUSE(node), NULL_TREE);
#endif
}

bool may_throw(tree call)
{
    if (TREE_CODE(call) != CALL_EXPR && TREE_CODE(call) != AGGR_INIT_EXPR)
        return true;
    tree callee = callee_of(call);
    if (callee && (fndecl_built_in_p(callee) || DECL_ARTIFICIAL(callee)) && TREE_NOTHROW(callee))
        return false;
    tree specification = TYPE_RAISES_EXCEPTIONS(TREE_TYPE(TREE_TYPE(*callee_address(call))));
    return !specification || DEFERRED_NOEXCEPT_SPEC_P(specification) ||
           !nothrow_spec_p(specification);
}

/* Where the code names the variable. */
tree *place_of_variable(tree *code, tree variable)
{
    struct Search {
        tree variable;
        tree *found;
    } search = {variable, nullptr};
    auto find = [](tree *where, int *, void *data) {
        auto *own = static_cast<Search *>(data);
        own->found = tree_strip_any_location_wrapper(*where) == own->variable ? where : nullptr;
        return own->found ? *where : NULL_TREE;
    };
    walk_tree(code, find, &search, nullptr);
    return search.found;
}

} // namespace

/* The destructors of its temporaries run at its end. */
void CxxWalker::expression_statement(tree *where)
{
    has_temporaries = false;
    if (STATEMENT_CLASS_P(*where))
        statement(where);
    else
        simple_statement(where);
    unsettled = has_temporaries;
    settle(where, false);
}

/* A block that has a value: that of its last statement, after which no slot can go. */
void CxxWalker::block_value(tree *where)
{
    tree node = *where;
    int bbs = flow.bbs.count;
    switch (TREE_CODE(node)) {
    case BIND_EXPR:
        block_value(&BIND_EXPR_BODY(node));
        break;
    case STATEMENT_LIST:
        for (tree_stmt_iterator at = tsi_start(node); !tsi_end_p(at); tsi_next(&at))
            if (tsi_one_before_end_p(at))
                block_value(tsi_stmt_ptr(at));
            else
                statement(tsi_stmt_ptr(at));
        break;
    case EXPR_STMT:
    case CLEANUP_POINT_EXPR:
    case CLEANUP_STMT:
    case TRY_BLOCK:
        block_value(&TREE_OPERAND(node, 0));
        unsettled |= TREE_CODE(node) == CLEANUP_STMT;
        break;
    default:
        value(where);
    }
    if (flow.bbs.count > bbs)
        note_effects(*where);
}

void CxxWalker::statement(tree *where)
{
    auto found = constructions.find(*where);
    if (found == constructions.end()) {
        plain_statement(where);
        return;
    }
    Construction own = found->second;
    constructions.erase(found);
    for (int number : own.before)
        begin(number);
    region = own.region;
    plain_statement(where);
    for (int number : own.after)
        begin(number);
}

void CxxWalker::plain_statement(tree *where)
{
    tree node = *where;
    int bbs = flow.bbs.count;
    switch (node ? TREE_CODE(node) : ERROR_MARK) {
    case EXPR_STMT:
        expression_statement(&EXPR_STMT_EXPR(node));
        break;
    case LOOP_EXPR: /* over the elements of an array */
        opaque_call(node);
        settle(where, false);
        break;
    case CLEANUP_POINT_EXPR:
        if (TREE_CODE(TREE_OPERAND(node, 0)) == CO_RETURN_EXPR) {
            *where = TREE_OPERAND(node, 0);
            coroutine_return(where);
            break;
        }
        /* fall through */
    case MUST_NOT_THROW_EXPR:
    case EH_SPEC_BLOCK:
    case TRY_CATCH_EXPR:
        statement(&TREE_OPERAND(node, 0));
        break;
    case USING_STMT:
    case STATIC_ASSERT:
        break;
    case STATEMENT_LIST:
        statements_until_constant_return(node);
        break;
    case IF_STMT:
        if_or_test(where);
        break;
    case CO_RETURN_EXPR:
        coroutine_return(where);
        break;
    case FOR_STMT:
        for_statement(where);
        break;
    case CLEANUP_STMT:
        cleanup_statement(where);
        break;
    case TRY_BLOCK:
        try_block(where);
        break;
    case COND_EXPR:
        mark_ternary(where);
        node = *where;
        if (!is_ternary_test(COND_EXPR_COND(node)) && VOID_TYPE_P(TREE_TYPE(node))) {
            Stretch stretch = open_stretch();
            if_statement(node, nullptr);
            slot_after(where, here, false);
            close_stretch(stretch);
            break;
        }
        /* fall through */
    default:
        Walker::statement(where);
    }
    if (flow.bbs.count > bbs) {
        note_effects(node);
        note_effects(*where);
    }
}

/* The tokens of a declaration do not tell that it runs code, but its variable does. */
void CxxWalker::begin_declaration(tree variable)
{
    int at = token_at(DECL_SOURCE_LOCATION(variable));
    for (int i = syntax->statements.count; at != ABSENT && i-- > 0;) {
        SyntaxStatement &own = syntax->statements.at[i];
        if (own.range.first > at || at >= own.range.end)
            continue;
        if (own.kind <= STATEMENT_CLAUSE && !begun.count(i)) {
            own.runs_code = true;
            begin(i);
        }
        return;
    }
}

/* The declaration begins whenever control comes to it. The tests of its guard, of which one may lie
 * in the other, are GCC's. */
void CxxWalker::static_initializer(tree *where)
{
    tree node = *where;
    if (last_static)
        begin_declaration(last_static);
    Stretch stretch = open_stretch();
    bool outer = std::exchange(in_guard, true);
    int outer_segment = segment;
    Exits exits = split(&IF_COND(node), false);
    arm(&THEN_CLAUSE(node), exits.yes, ABSENT, ABSENT);
    enter(follow(here, ARC_SURE, true));
    connect(exits.no, here, ARC_SURE);
    unsure++;
    in_guard = outer;
    segment = outer_segment;
    slot_after(where, here, false);
    close_stretch(stretch);
}

/* Only the compiler gets past `if (!std::is_constant_evaluated()) return ...;`, and it has a copy
 * of the function. */
void CxxWalker::statements_until_constant_return(tree list)
{
    bool is_past = false;
    tree past = NULL_TREE;
    for (tree_stmt_iterator at = tsi_start(list); !tsi_end_p(at); tsi_next(&at)) {
        tree *where = tsi_stmt_ptr(at);
        is_past = is_past && !cp_walk_tree_without_duplicates(where, find_label, nullptr);
        if (is_past) {
            append_to_statement_list_force(*where, &past);
            *where = build_empty_stmt(UNKNOWN_LOCATION);
            continue;
        }
        bool asks =
            TREE_CODE(*where) == IF_STMT && asks_compiler(*where) && reachable[size_t(here)];
        statement(where);
        is_past = asks && !reachable[size_t(here)];
    }
    if (past)
        ruled_out.push_back(past);
}

/* What `if constexpr` discards, or what runs only in the compiler, is no code at all. */
void CxxWalker::if_or_test(tree *where)
{
    tree node = *where;
    if (cp_walk_tree_without_duplicates(&IF_COND(node), find_guard, nullptr)) {
        static_initializer(where);
        return;
    }
    Stretch stretch = open_stretch();
    const SyntaxStatement *own = begin_control(node, STATEMENT_IF);
    auto waiting = tests_to_come.find(loop);
    if (!own && waiting != tests_to_come.end() && only_breaks(THEN_CLAUSE(node))) {
        own = waiting->second;
        tests_to_come.erase(waiting);
        loop_test_in_body(node, own);
    } else {
        bool has_dead_code = !IF_STMT_CONSTEXPR_P(node) && !asks_compiler(node);
        if (own && token(own->start + 1).kind == TOKEN_NOT)
            restore_order(node);
        if_statement(node, own, has_dead_code);
    }
    if (own && IF_STMT_CONSTEXPR_P(node))
        note_arms(own, !integer_zerop(IF_COND(node)));
    slot_after(where, here, false);
    close_stretch(stretch);
}

/* GCC makes `while (true) { T x = ...; if (!x) break; ... }` of `while (T x = ...)`. */
void CxxWalker::loop_test_in_body(tree node, const SyntaxStatement *own)
{
    mark_decision(&IF_COND(node), own->decision, true);
    Exits exits = branch(&IF_COND(node), false);
    inner_tests[loop] = {exits.no, exits.yes};
    arm(&THEN_CLAUSE(node), exits.yes, ABSENT, ABSENT);
    enter(follow(exits.no, ARC_SURE, true));
    segment = ABSENT;
}

/* GCC will put the rest of the loop into the innermost scope here, so the scopes keep their form.
 */
void CxxWalker::preparation(tree *where)
{
    tree node = *where;
    if (node && TREE_CODE(node) == STATEMENT_LIST)
        for (tree_stmt_iterator at = tsi_start(node); !tsi_end_p(at); tsi_next(&at))
            preparation(tsi_stmt_ptr(at));
    else if (node && TREE_CODE(node) == CLEANUP_STMT)
        preparation(&CLEANUP_BODY(node));
    else
        statement(where);
}

/* GCC 15 keeps the declaration in `while (T x = ...)` beside the test. */
bool CxxWalker::prepare_test([[maybe_unused]] tree node,
                             [[maybe_unused]] const SyntaxStatement *own)
{
#ifdef FOR_COND_PREP
    tree *where = &FOR_COND_PREP(node);
    if (*where) {
        if (TREE_CODE(*where) == BIND_EXPR)
            where = &BIND_EXPR_BODY(*where);
        tree list = alloc_stmt_list();
        append_to_statement_list_force(slot(here), &list);
        region = own ? own->region : region;
        preparation(where);
        append_to_statement_list_force(*where, &list);
        *where = list;
        return true;
    }
#endif
    return false;
}

/* The statement's body is the rest of the variable's scope. */
void CxxWalker::cleanup_statement(tree *where)
{
    if (CLEANUP_EH_ONLY(*where))
        statement(&CLEANUP_BODY(*where));
    else
        try_finally(where);
}

void CxxWalker::note_exceptions(tree call)
{
    if (catches.empty() || !may_throw(call))
        return;
    for (auto around = catches.rbegin(); around != catches.rend(); ++around) {
        for (int target : around->handlers)
            add_arc(&flow, here, target, ARC_ABNORMAL);
        if (around->takes_all)
            break;
    }
}

void CxxWalker::handler(tree node, int bb)
{
    Scope scope(this);
    int at = token_at(EXPR_LOCATION(node));
    if (at != ABSENT && !token(at).system) {
        region = token(at).region;
        visible++;
    }
    segment = ABSENT;
    reachable[size_t(bb)] = true;
    PUSH(&arena, flow.handlers, bb);
    enter(current_arm = bb);
    statement(&HANDLER_BODY(node));
    slot_before(&HANDLER_BODY(node), bb);
}

/* A handler is reachable code even if nothing in the block is known to throw. */
void CxxWalker::try_block(tree *where)
{
    tree node = *where;
    if (CLEANUP_P(node) || !TRY_HANDLERS(node)) {
        statement(&TRY_STMTS(node));
        return;
    }
    std::vector<tree> clauses = {TRY_HANDLERS(node)};
    if (TREE_CODE(clauses[0]) == STATEMENT_LIST) {
        clauses.clear();
        for (tree_stmt_iterator at = tsi_start(TRY_HANDLERS(node)); !tsi_end_p(at); tsi_next(&at))
            if (TREE_CODE(tsi_stmt(at)) == HANDLER)
                clauses.push_back(tsi_stmt(at));
    }
    Stretch stretch = open_stretch();
    int start = here;
    Catch own = {{}, !HANDLER_TYPE(clauses.back())};
    for (size_t i = 0; i < clauses.size(); i++)
        own.handlers.push_back(new_bb(true));
    catches.push_back(own);
    statement(&TRY_STMTS(node));
    catches.pop_back();
    int after = follow(here, ARC_SURE, true);
    for (size_t i = 0; i < clauses.size(); i++) {
        if (flow.bbs.at[own.handlers[i]].in.count == 0)
            add_arc(&flow, start, own.handlers[i], ARC_ABNORMAL);
        handler(clauses[i], own.handlers[i]);
        connect(here, after, ARC_SURE);
    }
    unsure++;
    segment = visible > stretch.visible ? ABSENT : segment;
    enter(after);
    slot_after(where, after, false);
    close_stretch(stretch);
}

/* Where a local is returned, GCC may drop the copy, and any slot in it. */
void CxxWalker::return_statement(tree node)
{
    if (!node || EXPR_LOCATION(node) < RESERVED_LOCATION_COUNT) {
        Walker::return_statement(NULL_TREE);
        return;
    }
    for (int i = 0; !can_keep_starts(function) && i < syntax->statements.count; i++)
        if (syntax->statements.at[i].kind == STATEMENT_JUMP)
            begin(i);
    tree *operand = &TREE_OPERAND(node, 0);
    tree result =
        *operand ? cp_walk_tree_without_duplicates(operand, find_result, nullptr) : NULL_TREE;
    tree local = returned_local(result ? TREE_OPERAND(result, 1) : NULL_TREE);
    tree returned = local ? local : result ? TREE_OPERAND(result, 1) : NULL_TREE;
    int events = flow.events.count;
    if (local) {
        Reference whole = {root_path(local), true};
        whole.root = place_of_variable(&TREE_OPERAND(result, 1), local);
        read(whole);
        unsettled = true;
    } else {
        value(result ? &TREE_OPERAND(result, 1) : operand, result != NULL_TREE);
    }
    if (returned)
        sight_result(returned, events);
    visible++;
    leave();
}
