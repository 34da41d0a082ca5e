#include "plugin/source/shared.h"

#include "plugin/gcc/callees.h"
#include "plugin/gcc/language.h"
#include "plugin/source/keys.h"
#include "plugin/source/places.h"

namespace
{

tree globals; /* a list; may have a variable more than once */
std::set<uint64_t> taken;

tree find_taken(tree *where, int *descends, void *seen)
{
    tree node = *where;
    if (TREE_CODE(node) == ADDR_EXPR && TREE_CODE(TREE_OPERAND(node, 0)) == FUNCTION_DECL &&
        DECL_NAME(TREE_OPERAND(node, 0)))
        taken.insert(key_of_name(TREE_OPERAND(node, 0)));
    if (VL_EXP_CLASS_P(node) && callee_of(node)) {
        *descends = false;
        for (int i = 0; i < argument_count(node); i++)
            walk_tree(argument_at(node, i), find_taken, seen, static_cast<hash_set<tree> *>(seen));
    }
    return NULL_TREE;
}

} // namespace

bool is_followed_global(tree declaration)
{
    if (!VAR_P(declaration) || !is_global_var(declaration) || !DECL_NAME(declaration))
        return false;
    tree type = TREE_TYPE(declaration);
    return !DECL_ARTIFICIAL(declaration) && !DECL_THREAD_LOCAL_P(declaration) &&
           !DECL_HARD_REGISTER(declaration) && !DECL_HAS_VALUE_EXPR_P(declaration) &&
           !TREE_READONLY(declaration) && !TYPE_READONLY(strip_array_types(type)) &&
           TREE_CODE(type) != REFERENCE_TYPE && !is_empty_type(type) &&
           !DECL_IN_SYSTEM_HEADER(declaration);
}

void note_initial_value(tree declaration)
{
    if (!unit.is_coupled || !VAR_P(declaration) || !is_global_var(declaration) ||
        !wants_function(declaration))
        return;
    if (DECL_INITIAL(declaration))
        note_taken_addresses(DECL_INITIAL(declaration));
    if (!is_followed_global(declaration))
        return;
    if (!globals)
        keep_tree(&globals);
    globals = tree_cons(NULL_TREE, declaration, globals);
}

void note_taken_addresses(tree code)
{
    hash_set<tree> seen;
    walk_tree(&code, find_taken, &seen, &seen);
}

bool is_address_taken(tree function)
{
    return taken.count(key_of_name(function));
}

void describe_shared()
{
    Bytes fields = {&unit.arena, {}};
    hash_set<tree> seen;
    for (tree item = globals; item; item = TREE_CHAIN(item)) {
        tree variable = TREE_VALUE(item);
        /* That it is followed was seen in time: GCC makes a constant of one that it drops. */
        if (seen.add(variable) || DECL_EXTERNAL(variable))
            continue;
        Place place = place_of(DECL_SOURCE_LOCATION(variable));
        put_number(&fields, key_of_name(variable));
        put_text(&fields, IDENTIFIER_POINTER(DECL_NAME(variable)));
        for (int number : {place.file, place.line, place.column, int(TREE_PUBLIC(variable))})
            put_number(&fields, uint64_t(number));
        put_record(&unit.coupling, TAG_GLOBAL, &fields);
    }
    for (uint64_t key : taken)
        put_number(&fields, key);
    if (!taken.empty())
        put_record(&unit.coupling, TAG_TAKEN, &fields);
}
