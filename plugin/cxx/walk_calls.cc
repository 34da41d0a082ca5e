/* The calls of C++ that the user wrote: by a name, through a pointer, or as an operator. */
#include "plugin/cxx/walker.h"

namespace
{

/* The iterators of a range-based `for` have names that no user may give. They may be copied or
 * converted on their way into a call. */
bool is_of_range_for(tree call)
{
    auto find = [](tree *where, int *descends, void *) {
        tree inner = TREE_CODE(*where) == CALL_EXPR ? callee_of(*where) : NULL_TREE;
        *descends = !inner || !DECL_LANG_SPECIFIC(inner) || DECL_CONSTRUCTOR_P(inner) ||
                    DECL_CONV_FN_P(inner);
        return VAR_P(*where) && DECL_ARTIFICIAL(*where) && DECL_NAME(*where) &&
                       strncmp(IDENTIFIER_POINTER(DECL_NAME(*where)), "__for_", 6) == 0
                   ? *where
                   : NULL_TREE;
    };
    return argument_count(call) > 0 &&
           walk_tree_without_duplicates(argument_at(call, 0), find, nullptr);
}

/* From C++20 on, one comparison may be rewritten as another. */
bool spells_operator(const char *text, const char *symbol)
{
    if (strcmp(symbol, "<=>") == 0)
        return strspn(text, "<=>") == strlen(text) && strcmp(text, "<<") != 0 &&
               strcmp(text, ">>") != 0 && (*text == '<' || *text == '>');
    return strcmp(text, symbol) == 0 || (strcmp(symbol, "==") == 0 && strcmp(text, "!=") == 0) ||
           ((*symbol == '(' || *symbol == '[') && *text == *symbol && !text[1]);
}

} // namespace

tree called_function(tree call)
{
    tree address = *callee_address(call);
    if (!address || TREE_CODE(address) != OBJ_TYPE_REF)
        return address ? callee_of(call) : NULL_TREE;
    tree type = TYPE_METHOD_BASETYPE(TREE_TYPE(TREE_TYPE(address)));
    return lookup_vfn_in_binfo(OBJ_TYPE_REF_TOKEN(address), TYPE_BINFO(type));
}

int CxxWalker::take_operator(tree call, tree callee)
{
    const char *symbol = IDENTIFIER_POINTER(DECL_NAME(callee)) + strlen("operator");
    bool is_bracket = *symbol == '(' || *symbol == '[';
    return take_callee(call, [&](int at) -> int {
        if (token(at).opaque || !spells_operator(token(at).text, symbol))
            return ABSENT;
        if (*symbol == '=' && !symbol[1] && at > 0 && token(at - 1).declared)
            return ABSENT;
        TokenKind before = at > 0 ? token(at - 1).kind : TOKEN_END;
        bool follows_operand = before == TOKEN_NAME || before == TOKEN_CLOSE_PAREN ||
                               before == TOKEN_CLOSE_BRACKET || before == TOKEN_CLOSE_BRACE;
        return !is_bracket || follows_operand ? at : ABSENT;
    });
}

/* Constructors, destructors and conversions run without being named, and count as no calls. */
int CxxWalker::take_written(tree call, tree callee)
{
    if (!callee)
        return take_name(call, NULL_TREE);
    if (DECL_CONSTRUCTOR_P(callee) || DECL_DESTRUCTOR_P(callee) || DECL_CONV_FN_P(callee) ||
        IDENTIFIER_NEWDEL_OP_P(DECL_NAME(callee)) || is_of_range_for(call))
        return ABSENT;
    return DECL_OVERLOADED_OPERATOR_P(callee) ? take_operator(call, callee)
                                              : take_name(call, DECL_NAME(callee));
}

/* A virtual call is one through a pointer. */
int CxxWalker::add_call_site(tree call)
{
    tree callee = callee_of(call);
    if (callee &&
        (!DECL_LANG_SPECIFIC(callee) ||
         (DECL_ARTIFICIAL(callee) && !LAMBDA_FUNCTION_P(callee) && !fndecl_built_in_p(callee))))
        return ABSENT;
    settle_open();
    if (unsettled && has_await(call))
        give_up_at(call,
                   "a call here takes an object from a co_await, and no probe can go between them");
    const char *name = callee ? arena_format(&arena, "%s", readable_name(callee).c_str()) : "";
    return add_call(callee, name, take_written(call, called_function(call)));
}
