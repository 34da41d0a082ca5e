/* GCC gives all of a copy of a default argument or default member initializer the place of its use,
 * and keeps no note that it is a copy. So each argument and each value of a member is held against
 * its default. A choice in it is one of the default's if it does not stand at an operator, as one
 * that the user wrote there would, and tests the same names.
 */
#include "plugin/cxx/initializers.h"

#include "plugin/cxx/walker.h"
#include "plugin/gcc/language.h"
#include "plugin/internals/cxx_caches.h"
#include "plugin/slots/slots.h"
#include "plugin/source/system_headers.h"

namespace
{

/* Constants may have been replaced by their values. */
tree collect_name(tree *where, int *descend, void *names)
{
    tree node = *where;
    *descend = !is_unevaluated_operand(node);
    bool counts = TREE_CODE(node) == FIELD_DECL || TREE_CODE(node) == FUNCTION_DECL ||
                  (VAR_P(node) && !DECL_ARTIFICIAL(node) && !decl_maybe_constant_var_p(node));
    if (counts && DECL_NAME(node))
        static_cast<std::vector<tree> *>(names)->push_back(DECL_NAME(node));
    return NULL_TREE;
}

std::vector<tree> tested_names(tree choice)
{
    std::vector<tree> names;
    tree test = TREE_CODE(choice) == COND_EXPR ? COND_EXPR_COND(choice) : choice;
    cp_walk_tree(&test, collect_name, &names, nullptr);
    return names;
}

/* The copy has more names where the object stands for `this`. */
bool resembles(tree copy, tree original)
{
    if (is_at_operator(EXPR_LOCATION(copy)) || initializer_at(EXPR_LOCATION(copy)))
        return false;
    std::vector<tree> wanted = tested_names(original), names = tested_names(copy);
    size_t found = 0;
    for (tree name : names)
        found += found < wanted.size() && wanted[found] == name;
    return found == wanted.size() && wanted.empty() == names.empty();
}

/* Of a system header, or of a file that gets no probes. Its copies get their places back too, which
 * tells the self-check that they are none of the user's. */
bool is_foreign(tree choice)
{
    location_t location = EXPR_LOCATION(choice);
    return location >= RESERVED_LOCATION_COUNT &&
           (!wants_location(location) || is_system_code(location));
}

bool has_decisions(tree owner, tree initializer)
{
    std::vector<tree> choices = choices_in(initializer);
    return note_decisions(owner, initializer) ||
           std::any_of(choices.begin(), choices.end(), is_foreign);
}

bool may_hold_copy(tree code)
{
    for (tree choice : choices_in(code))
        if (!is_at_operator(EXPR_LOCATION(choice)) && !initializer_at(EXPR_LOCATION(choice)))
            return true;
    return false;
}

/* A default that uses another has been given that one's places already, and so has its copy. GCC
 * may store an object part by part, so only for a scalar does a match in part tell of a loss. */
void locate_copy(tree code, tree original)
{
    std::vector<tree> copies = choices_in(code);
    std::vector<tree> lost;
    bool any = false;
    auto next = copies.begin();
    for (tree choice : choices_in(original)) {
        location_t location = EXPR_LOCATION(choice);
        if (!initializer_at(location) && !is_foreign(choice))
            continue;
        auto copy = std::find_if(next, copies.end(), [&](tree own) {
            return EXPR_LOCATION(own) == location ||
                   (TREE_CODE(own) == TREE_CODE(choice) && resembles(own, choice));
        });
        if (copy == copies.end()) {
            if (initializer_at(location) && !is_settled(choice))
                lost.push_back(choice);
            continue;
        }
        any |= EXPR_LOCATION(*copy) != location;
        SET_EXPR_LOCATION(*copy, location);
        next = copy + 1;
    }
    for (tree choice : lost)
        if ((any && TREE_TYPE(original) && SCALAR_TYPE_P(TREE_TYPE(original))) ||
            std::any_of(copies.begin(), copies.end(), [choice](tree own) {
                return wants_location(EXPR_LOCATION(own)) && !holds_operator(EXPR_LOCATION(own)) &&
                       resembles(own, choice) && is_unexplained(own);
            }))
            give_up_guest(EXPR_LOCATION(choice), "GCC has changed a decision in one of its uses");
}

void locate_member(tree field, tree code)
{
    if (!field || TREE_CODE(field) != FIELD_DECL || !DECL_INITIAL(field))
        return;
    tree original = instantiated_initializer(field);
    if (TREE_CODE(original) == DEFERRED_PARSE || !may_hold_copy(code))
        return;
    locate_defaults(&original);
    if (has_decisions(field, original))
        locate_copy(code, original);
}

/* A constructor may have hidden arguments before the user's, so they are counted from the end.
 * The default of a template has been instantiated if the call uses it. */
void locate_arguments(tree call)
{
    tree function = called_function(call);
    if (!function || !DECL_LANG_SPECIFIC(function))
        return;
    function = strip_inheriting_ctors(DECL_ORIGIN(function));
    std::vector<tree> parameters;
    for (tree type = FUNCTION_FIRST_USER_PARMTYPE(function); type && type != void_list_node;
         type = TREE_CHAIN(type))
        parameters.push_back(type);
    int hidden = argument_count(call) - int(parameters.size());
    for (int i = 0; hidden >= 0 && i < int(parameters.size()); i++) {
        tree original = TREE_PURPOSE(parameters[size_t(i)]);
        tree argument = *argument_at(call, hidden + i);
        if (!original || TREE_CODE(original) == DEFERRED_PARSE)
            continue;
        bool is_instance = DECL_TEMPLATE_INFO(function);
        if (!has_decisions(function, original) || !may_hold_copy(argument))
            continue;
        if (is_instance)
            original = tsubst_default_argument(function, i, TREE_VALUE(parameters[size_t(i)]),
                                               original, tf_none);
        locate_defaults(&original);
        note_decisions(function, original);
        locate_copy(argument, original);
    }
}

/* The value of a member of a member may come from the initializer of either. */
void locate_stored(tree target, tree code)
{
    while (CONVERT_EXPR_P(target) || INDIRECT_REF_P(target) || TREE_CODE(target) == ADDR_EXPR ||
           handled_component_p(target)) {
        if (TREE_CODE(target) == COMPONENT_REF)
            locate_member(TREE_OPERAND(target, 1), code);
        target = TREE_OPERAND(target, 0);
    }
}

void locate_in(tree node)
{
    switch (TREE_CODE(node)) {
    case CALL_EXPR:
    case AGGR_INIT_EXPR:
        locate_arguments(node);
        if (tree callee = *callee_address(node) ? callee_of(node) : NULL_TREE;
            callee && DECL_CONSTRUCTOR_P(callee))
            locate_stored(*argument_at(node, 0), node);
        break;
    case INIT_EXPR:
        locate_stored(TREE_OPERAND(node, 0), TREE_OPERAND(node, 1));
        break;
    case CONSTRUCTOR:
        for (const constructor_elt &element : CONSTRUCTOR_ELTS(node))
            locate_member(element.index, element.value);
        break;
    default: /* a statement, in which GCC may build an array through pointers */
        if (current_function_decl && DECL_CONSTRUCTOR_P(current_function_decl))
            locate_member(first_member_in(node), node);
    }
}

struct Search {
    std::vector<tree> uses;
    bool has_choice;
};

tree collect_use(tree *where, int *descend, void *data)
{
    auto *search = static_cast<Search *>(data);
    tree_code code = TREE_CODE(*where);
    search->has_choice |= is_choice(*where);
    if (is_unevaluated_operand(*where) || is_guest(*where))
        *descend = 0;
    else if (code == CALL_EXPR || code == AGGR_INIT_EXPR || code == INIT_EXPR ||
             code == CONSTRUCTOR || code == EXPR_STMT)
        search->uses.push_back(*where);
    return NULL_TREE;
}

} // namespace

/* Inner uses come first, since one default may use another. */
void locate_defaults(tree *code)
{
    Search search = {};
    cp_walk_tree_without_duplicates(code, collect_use, &search);
    if (search.has_choice)
        std::for_each(search.uses.rbegin(), search.uses.rend(), locate_in);
}
