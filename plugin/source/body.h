/* A function's tokens, and what they say. */
#ifndef BLKFLOW_SOURCE_BODY_H
#define BLKFLOW_SOURCE_BODY_H

#include "plugin/source/tokens.h"

struct Body {
    Syntax syntax = {};
    std::vector<location_t> locations; /* of each token */
    std::vector<TokenKind> kinds;      /* of each, as GCC's lexer had it */
    uint64_t digest = DIGEST_START;
    bool users_own = false;     /* not all from a system macro */
    bool measurable = true;     /* its tokens could be parsed, and allow probes */
    Unmeasured unmeasured = {}; /* why not */

    void give_up(const char *reason, Place place = {ABSENT, 0, 0, 0})
    {
        if (std::exchange(measurable, false))
            unmeasured = {reason, place};
    }

    /* Finds the structure of the tokens that have been added. */
    void parse()
    {
        if (locations.empty())
            give_up("the plugin did not find its tokens");
        else if (const char *reason = syntax_parse(&syntax))
            give_up(reason);
    }

    /* Appends a token, and gives its index. */
    int add(const RawToken &raw)
    {
        Token token = describe_token(raw);
        users_own |= !token.system && (locations.empty() || token.kind == TOKEN_SEMICOLON ||
                                       token.kind == TOKEN_QUESTION || token.kind == TOKEN_AND ||
                                       token.kind == TOKEN_OR);
        if (forbids_probes(raw))
            give_up("code for an accelerator or in a transaction can hold no probes", token.place);
        kinds.push_back(token.kind);
        digest = digest_add(digest, token.text, strlen(token.text) + 1);
        locations.push_back(raw.location);
        return PUSH(syntax.arena, syntax.tokens, token);
    }
};

#endif
