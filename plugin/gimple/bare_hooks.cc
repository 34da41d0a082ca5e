#include "plugin/gimple/bare_hooks.h"

#include <cgraph.h>
#include <gimplify.h>

#include "plugin/gcc/globals.h"
#include "plugin/gcc/helpers.h"
#include "rt/format/bare.h"

namespace
{

struct BareHook {
    const char *name;
    const char *parameters; /* a letter each: a pointer, 32 bits, or 64 */
};

/* HOOK_LEAVE only serves HOOK_LENT. */
bool is_for_members(Hook hook)
{
    return hook >= HOOK_LEAVE && hook < HOOK_USE;
}

const std::map<Hook, BareHook> bare_hooks = {
    {HOOK_LINK, {"link", "ww"}},       {HOOK_PASS, {"pass", "dww"}},
    {HOOK_CALL, {"call", "dd"}},       {HOOK_AIM, {"aim", "p"}},
    {HOOK_THUNK, {"thunk", "pp"}},     {HOOK_ENTER, {"enter", "pw"}},
    {HOOK_CHOICES, {"choices", ""}},   {HOOK_USE, {"use", "pddd"}},
    {HOOK_DEFINE, {"define", "pddd"}},
};

tree type_of(char letter)
{
    return letter == 'p'   ? pointer_sized_int_node
           : letter == 'w' ? uint32_type_node
                           : uint64_type_node;
}

tree function_for(Hook hook)
{
    static tree functions[HOOK_COUNT];
    if (!functions[hook]) {
        std::vector<tree> types;
        for (const char *letter = bare_hooks.at(hook).parameters; *letter; letter++)
            types.push_back(type_of(*letter));
        std::string name = std::string(BARE_HOOK_PREFIX) + bare_hooks.at(hook).name;
        bool gives_result = hook == HOOK_ENTER || hook == HOOK_CHOICES;
        functions[hook] =
            declare_helper(name.c_str(), gives_result ? uint64_type_node : void_type_node, types);
        keep_tree(&functions[hook]);
    }
    return functions[hook];
}

bool has_volatile_part(tree type)
{
    type = strip_array_types(type);
    bool has_one = TYPE_VOLATILE(type);
    for (tree field = RECORD_OR_UNION_TYPE_P(type) ? TYPE_FIELDS(type) : NULL_TREE;
         field && !has_one; field = DECL_CHAIN(field))
        has_one = TREE_CODE(field) == FIELD_DECL &&
                  (TREE_THIS_VOLATILE(field) || has_volatile_part(TREE_TYPE(field)));
    return has_one;
}

/* A variable of the linker script's may be a device, which a read would disturb. */
bool may_be_device(tree address)
{
    tree type = TREE_CODE(address) == ADDR_EXPR ? TREE_TYPE(TREE_OPERAND(address, 0))
                                                : TREE_TYPE(TREE_TYPE(address));
    return VOID_TYPE_P(type) || has_volatile_part(type);
}

/* Null if that is all zeros. */
tree first_value(tree variable, size_t number)
{
    tree initial = DECL_INITIAL(variable);
    if (!initial || initializer_zerop(initial))
        return null_pointer_node;
    tree copy = make_variable(("__blkflow_first." + std::to_string(number)).c_str(),
                              TYPE_MAIN_VARIANT(TREE_TYPE(variable)), BARE_LIST_SECTION,
                              DECL_ALIGN_UNIT(variable));
    TREE_READONLY(copy) = 1;
    DECL_INITIAL(copy) = unshare_expr(initial);
    define_variable(copy);
    return build1(ADDR_EXPR, ptr_type_node, copy);
}

} // namespace

tree call_bare_hook(Emitter *out, Hook hook, std::vector<tree> arguments)
{
    if (is_for_members(hook))
        return NULL_TREE;
    if ((hook == HOOK_USE || hook == HOOK_DEFINE) && may_be_device(arguments[0]))
        arguments[2] = word_constant(tree_to_uhwi(arguments[2]) | BARE_GLOBAL_IS_VOLATILE);
    auto_vec<tree> passed;
    for (const char *letter = bare_hooks.at(hook).parameters; *letter; letter++)
        passed.safe_push(
            out->compute(type_of(*letter), NOP_EXPR, unshare_expr(arguments[passed.length()])));
    gcall *call = gimple_build_call_vec(function_for(hook), passed);
    tree type = gimple_call_return_type(call);
    tree result = VOID_TYPE_P(type) ? NULL_TREE : new_value(type);
    gimple_call_set_lhs(call, result);
    out->add(call);
    return result;
}

/* The start-up code may not set up a variable that has a section of its own. */
tree define_bare_globals(bool (*is_wanted)(tree variable), size_t *count)
{
    std::vector<tree> variables;
    varpool_node *node;
    FOR_EACH_DEFINED_VARIABLE(node)
    if (!node->alias && is_wanted(node->decl) &&
        !lookup_attribute("section", DECL_ATTRIBUTES(node->decl)))
        variables.push_back(node->decl);
    vec<constructor_elt, va_gc> *words = nullptr;
    for (tree variable : variables) {
        TREE_ADDRESSABLE(variable) = 1;
        for (tree word : {build1(ADDR_EXPR, ptr_type_node, variable),
                          fold_convert(ptr_type_node, DECL_SIZE_UNIT(variable)),
                          first_value(variable, (*count)++)})
            CONSTRUCTOR_APPEND_ELT(words, size_int(vec_safe_length(words)), word);
    }
    tree type = build_array_type_nelts(ptr_type_node, std::max(vec_safe_length(words), 1U));
    tree list =
        make_variable("__blkflow_globals", type, BARE_LIST_SECTION, TYPE_ALIGN_UNIT(ptr_type_node));
    TREE_READONLY(list) = 1;
    DECL_INITIAL(list) = build_constructor(type, words);
    TREE_CONSTANT(DECL_INITIAL(list)) = TREE_STATIC(DECL_INITIAL(list)) = 1;
    define_variable(list);
    return list;
}
