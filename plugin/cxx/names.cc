/* Looks up the names in a function, from its class and namespaces outwards. It does not look into
 * templates, so it instantiates nothing, and finds the same for each instance. */
#include "plugin/cxx/cxx.h"

#include "plugin/tree/named_constants.h"

namespace
{

bool is_in_template(tree scope)
{
    for (; scope && scope != global_namespace; scope = get_containing_scope(scope))
        if (CLASS_TYPE_P(scope) ? CLASSTYPE_TEMPLATE_INFO(scope) != NULL_TREE
                                : TREE_CODE(scope) == FUNCTION_DECL)
            return true;
    return false;
}

tree look_in(tree scope, tree name)
{
    if (TREE_CODE(scope) == TYPE_DECL)
        scope = TYPE_MAIN_VARIANT(TREE_TYPE(scope));
    bool has_members = (CLASS_TYPE_P(scope) || TREE_CODE(scope) == ENUMERAL_TYPE) &&
                       COMPLETE_TYPE_P(scope) && !is_in_template(scope);
    if (!has_members && TREE_CODE(scope) != NAMESPACE_DECL)
        return NULL_TREE;
    /* This is blind to access, and silent if the name is ambiguous. */
    tree found = CLASS_TYPE_P(scope) ? lookup_member(scope, name, 0, false, tf_none)
                                     : lookup_qualified_name(scope, name, LOOK_want::NORMAL, false);
    return found == error_mark_node ? NULL_TREE : found;
}

tree look_around(tree function, tree name)
{
    for (tree scope = DECL_CONTEXT(function); scope && TREE_CODE(scope) != TRANSLATION_UNIT_DECL;
         scope = get_containing_scope(scope))
        if (tree found = look_in(scope, name))
            return found;
    return look_in(global_namespace, name);
}

} // namespace

std::vector<tree> declarations_named(tree function, const Body &body)
{
    std::vector<tree> found;
    std::vector<tree> meant(body.kinds.size());
    const Token *tokens = body.syntax.tokens.at;
    for (size_t at = 1; at < body.kinds.size(); at++) {
        if (body.kinds[at] != TOKEN_NAME || body.kinds[at - 1] == TOKEN_MEMBER)
            continue;
        tree name = get_identifier(tokens[at].text);
        if (strcmp(tokens[at - 1].text, "::") != 0)
            meant[at] = look_around(function, name);
        else if (at < 2 || body.kinds[at - 2] != TOKEN_NAME)
            meant[at] = look_in(global_namespace, name);
        else if (meant[at - 2])
            meant[at] = look_in(meant[at - 2], name);
        if (meant[at])
            found.push_back(meant[at]);
    }
    return found;
}
