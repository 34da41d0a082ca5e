/* Looks up the names in a function that has just been parsed. */
#include "plugin/c/c.h"

#include "plugin/tree/named_constants.h"

std::vector<tree> declarations_named(tree, const Body &body)
{
    std::vector<tree> found;
    for (size_t at = 1; at < body.kinds.size(); at++) {
        if (body.kinds[at] != TOKEN_NAME || body.kinds[at - 1] == TOKEN_MEMBER)
            continue;
        if (tree declaration = lookup_name(get_identifier(body.syntax.tokens.at[at].text)))
            found.push_back(declaration);
    }
    return found;
}
