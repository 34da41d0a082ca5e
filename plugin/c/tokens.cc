/* The preprocessor's tokens, as the C parser would take them. */
#include "plugin/c/c.h"

namespace
{

tree identifier(const cpp_token &token)
{
    return HT_IDENT_TO_GCC_IDENT(HT_NODE(token.val.node.node));
}

rid keyword(const cpp_token &token)
{
    bool reserved = token.type == CPP_NAME && C_IS_RESERVED_WORD(identifier(token));
    return reserved ? C_RID_CODE(identifier(token)) : RID_MAX;
}

const char *text_of(Arena *arena, const cpp_token &token)
{
    if (token.type == CPP_NAME)
        return IDENTIFIER_POINTER(identifier(token));
    if (token.type == CPP_PRAGMA || token.type == CPP_PRAGMA_EOL || token.type == CPP_EOF)
        return "";
    auto *text = static_cast<unsigned char *>(arena_alloc(arena, cpp_token_len(&token) + 1));
    cpp_spell_token(parse_in, &token, text, false);
    return reinterpret_cast<char *>(text);
}

} // namespace

RawToken raw_token(Arena *arena, const cpp_token &token)
{
    return {token.type,
            keyword(token),
            token.type == CPP_PRAGMA ? token.val.pragma : 0,
            text_of(arena, token),
            bool(token.flags & (PREV_WHITE | BOL)),
            token.src_loc};
}

bool names_type(const cpp_token &token)
{
    tree decl = token.type == CPP_NAME ? lookup_name(identifier(token)) : NULL_TREE;
    return decl && TREE_CODE(decl) == TYPE_DECL;
}
