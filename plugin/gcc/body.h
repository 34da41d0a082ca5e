/* A function's tokens, and what they say. */
#ifndef BLKFLOW_BODY_H
#define BLKFLOW_BODY_H

#include "plugin/gcc/tokens.h"

struct Body {
    Syntax syntax = {};
    std::vector<location_t> locations; /* of each token */
    uint64_t digest = DIGEST_START;
    bool users_own = false; /* not all from a system macro */
    bool measurable = true; /* its tokens could be parsed, and allow probes */

    /* Appends a token, and gives its index. */
    int add(const RawToken &raw)
    {
        Token token = describe_token(raw);
        users_own |= !token.system && (locations.empty() || token.kind == TOKEN_SEMICOLON);
        measurable &= !forbids_probes(raw);
        digest = digest_add(digest, token.text, strlen(token.text) + 1);
        locations.push_back(raw.location);
        return PUSH(syntax.arena, syntax.tokens, token);
    }
};

#endif
