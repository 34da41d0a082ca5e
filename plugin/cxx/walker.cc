/* The start of the walk over a C++ function. */
#include "plugin/cxx/walker.h"

#include "plugin/slots/slots.h"
#include "plugin/slots/wrappers.h"

namespace
{

tree find_declared(tree *where, int *, void *locations)
{
    if (TREE_CODE(*where) == BIND_EXPR)
        for (tree variable = BIND_EXPR_VARS(*where); variable; variable = DECL_CHAIN(variable))
            if (VAR_P(variable) && DECL_NAME(variable) && !DECL_ARTIFICIAL(variable))
                static_cast<std::set<location_t> *>(locations)->insert(
                    get_pure_location(DECL_SOURCE_LOCATION(variable)));
    return NULL_TREE;
}

} // namespace

void read_tokens(Body *body, Arena *arena, const Definition &definition,
                 const std::set<location_t> &declared)
{
    body->syntax.arena = arena;
    body->syntax.is_cxx = true;
    for (const BodyToken &own : definition.tokens) {
        int at = body->add(own.raw);
        Token &token = body->syntax.tokens.at[at];
        token.opaque = own.opaque;
        token.kind = own.opaque ? TOKEN_LITERAL : token.kind;
        token.declared = !own.opaque && declared.count(get_pure_location(own.raw.location));
    }
}

int instrument_definition(tree function, tree *code, const Definition &definition)
{
    std::set<location_t> declared;
    cp_walk_tree_without_duplicates(code, find_declared, &declared);
    Arena arena = {};
    Body body;
    read_tokens(&body, &arena, definition, declared);
    bool is_coroutine = DECL_COROUTINE_P(function);
    bool is_cut_up = code == &DECL_SAVED_TREE(function);
    if (is_coroutine && is_cut_up)
        body.give_up("GCC cut the coroutine up before the plugin saw it");
    else if (is_coroutine && !can_measure_coroutine(*code))
        body.give_up("it tests a ?: with a co_await in it");
    body.parse();
    expect_wrappers(&body.syntax);
    StatementIndex index(body);
    int number = CxxWalker(function, code, definition, &body, &index).run();
    if (body.measurable && is_coroutine) {
        *code = as_plain_statements(*code);
        keep_states_in_frame(function, code, unit.functions.at[number].state_count);
        unit.functions.at[number].exit_slot = ABSENT;
    }
    if (body.measurable && DECL_MAYBE_IN_CHARGE_CDTOR_P(function)) {
        tree list = alloc_stmt_list();
        append_to_statement_list_force(build_slot(function, ABSENT), &list);
        append_to_statement_list_force(DECL_SAVED_TREE(function), &list);
        DECL_SAVED_TREE(function) = list;
    }
    arena_free(&arena);
    return number;
}

CxxWalker::CxxWalker(tree function, tree *code, const Definition &definition, Body *body,
                     StatementIndex *index)
    : Walker(function, body, index, nullptr), code(code), definition(definition)
{
    for (size_t at = 0; at < body->locations.size(); at++)
        if (*token(int(at)).text)
            tokens_by_location.emplace(get_pure_location(body->locations[at]), int(at));
}

void CxxWalker::describe_function()
{
    definition.describe(&flow);
    if (definition.traits & FUNCTION_TEMPLATE)
        flow.instance = arena_format(&arena, "%s", instance_name(function).c_str());
}

void CxxWalker::whole_body()
{
    if (DECL_CONSTRUCTOR_P(function))
        place_member_initializers();
    if (DECL_COROUTINE_P(function))
        coroutine_body();
    else
        Walker::whole_body();
}

tree *CxxWalker::whole_code()
{
    return code;
}

int CxxWalker::token_at(location_t location) const
{
    auto found = tokens_by_location.find(get_pure_location(location));
    return found == tokens_by_location.end() ? ABSENT : found->second;
}
