#include "plugin/gimple/bare_hooks.h"

#include <cgraph.h>
#include <gimplify.h>

#include "plugin/gcc/globals.h"
#include "plugin/gcc/helpers.h"
#include "rt/format/bare.h"

namespace
{

struct BareHook {
    const char *name; /* null if the runtime has no use for it */
    /* A letter each: a pointer, 32 bits or 64; the low half of 64 and then the high one; or, last,
     * the frame of the function that calls it. ARM's GCC would put 64 bits on the stack through the
     * FPU, which start-up code has yet to turn on. */
    const char *parameters;
};

/* With no default, a new hook is a warning here. */
BareHook bare_hook(Hook hook)
{
    switch (hook) {
    case HOOK_LINK:
        return {"link", "ww"};
    case HOOK_PASS:
        return {"pass", "dww"};
    case HOOK_CALL:
        return {"call", "ddf"};
    case HOOK_AIM:
        return {"aim", "pf"};
    case HOOK_THUNK:
        return {"thunk", "ppf"};
    case HOOK_ENTER:
        return {"enter", "pwf"};
    case HOOK_CHOICES:
        return {"choices", "f"};
    case HOOK_USE:
        return {"use", "plhlhlh"};
    case HOOK_DEFINE:
        return {"define", "plhlhlh"};
    /* These only serve all-member-defs. */
    case HOOK_LEAVE:
    case HOOK_LENT:
    case HOOK_ALLOCATED:
    case HOOK_LOAD_4:
    case HOOK_LOAD_8:
    case HOOK_STORE_4:
    case HOOK_STORE_8:
    case HOOK_LOAD_BITS:
    case HOOK_LOAD_SMALL:
    case HOOK_STORE_BITS:
    case HOOK_STORE_LONE:
    case HOOK_LOAD_BYTES:
    case HOOK_STORE_BYTES:
    case HOOK_FORGET:
    case HOOK_FORGET_BITS:
    case HOOK_FORGET_TEXT:
        return {};
    case HOOK_COUNT:
        break;
    }
    gcc_unreachable();
}

tree type_of(char letter)
{
    return letter == 'd'                    ? uint64_type_node
           : letter == 'p' || letter == 'f' ? pointer_sized_int_node
                                            : uint32_type_node;
}

/* Once the function has been inlined, that is its caller's. */
tree own_frame(Emitter *out)
{
    gcall *call = gimple_build_call(builtin_decl_explicit(BUILT_IN_DWARF_CFA), 0);
    gimple_call_set_lhs(call, new_value(ptr_type_node));
    gimple_call_set_nothrow(call, true);
    out->add(call);
    return gimple_call_lhs(call);
}

tree function_for(Hook hook)
{
    static tree functions[HOOK_COUNT];
    if (!functions[hook]) {
        std::vector<tree> types;
        for (const char *letter = bare_hook(hook).parameters; *letter; letter++)
            types.push_back(type_of(*letter));
        std::string name = std::string(BARE_HOOK_PREFIX) + bare_hook(hook).name;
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
    if (!bare_hook(hook).name)
        return NULL_TREE;
    if ((hook == HOOK_USE || hook == HOOK_DEFINE) && may_be_device(arguments[0]))
        arguments[2] = word_constant(tree_to_uhwi(arguments[2]) | BARE_GLOBAL_IS_VOLATILE);
    auto_vec<tree> passed;
    auto next = arguments.begin();
    for (const char *letter = bare_hook(hook).parameters; *letter; letter++) {
        tree value = *letter == 'f' ? own_frame(out) : unshare_expr(*next);
        next += *letter != 'l' && *letter != 'f';
        if (*letter == 'h')
            value = out->compute(uint64_type_node, RSHIFT_EXPR, value,
                                 build_int_cst(integer_type_node, 32));
        passed.safe_push(out->compute(type_of(*letter), NOP_EXPR, value));
    }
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
    return define_bare_list("__blkflow_globals", words);
}

tree define_bare_list(const char *name, vec<constructor_elt, va_gc> *words)
{
    tree type = build_array_type_nelts(ptr_type_node, std::max(vec_safe_length(words), 1U));
    tree list = make_variable(name, type, BARE_LIST_SECTION, TYPE_ALIGN_UNIT(ptr_type_node));
    TREE_READONLY(list) = 1;
    DECL_INITIAL(list) = build_constructor(type, words);
    TREE_CONSTANT(DECL_INITIAL(list)) = TREE_STATIC(DECL_INITIAL(list)) = 1;
    define_variable(list);
    return list;
}
