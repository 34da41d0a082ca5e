#include "plugin/gcc/callees.h"

#include <builtins.h>

namespace
{

tree callee_type(tree call)
{
    tree address = *callee_address(call);
    return address ? TREE_TYPE(TREE_TYPE(address)) : NULL_TREE;
}

/* The type of the parameter; null for an argument that has none. */
tree parameter_type(tree type, int position)
{
    tree item = TYPE_ARG_TYPES(type);
    for (; item && position > 0; position--)
        item = TREE_CHAIN(item);
    return item && item != void_list_node ? TREE_VALUE(item) : NULL_TREE;
}

/* "printf" or "scanf", by attribute or, under -fno-builtin, by name. */
bool has_format(tree call, const char *family)
{
    tree format = lookup_attribute("format", TYPE_ATTRIBUTES(callee_type(call)));
    if (format)
        return strstr(IDENTIFIER_POINTER(TREE_VALUE(TREE_VALUE(format))), family);
    std::string name = plain_name(callee_of(call));
    for (const char *prefix : {"", "f", "s", "sn", "d", "w", "fw", "sw"})
        if (name == std::string(prefix) + family)
            return true;
    return false;
}

/* GCC keeps `access (write_only, 2)` as the text "w1". */
bool is_declared_write_only(tree type, int position)
{
    rdwr_map accesses;
    init_attr_rdwr_indices(&accesses, TYPE_ATTRIBUTES(type));
    const attr_access *access = accesses.get(position);
    return access && access->ptrarg == unsigned(position) && access->mode == access_write_only;
}

bool fills_first_argument(const std::string &name)
{
    static const std::set<std::string> names = {
        "memset",   "memcpy",    "memmove",  "mempcpy", "bzero",   "explicit_bzero",
        "strcpy",   "strncpy",   "stpcpy",   "stpncpy", "sprintf", "snprintf",
        "vsprintf", "vsnprintf", "va_start", "va_copy",
    };
    return names.count(name) > 0 || name.rfind("atomic_store", 0) == 0;
}

} // namespace

std::string plain_name(tree callee)
{
    std::string name = callee && DECL_NAME(callee) ? IDENTIFIER_POINTER(DECL_NAME(callee)) : "";
    for (const char *prefix : {"__builtin_", "__"})
        if (name.rfind(prefix, 0) == 0)
            name.erase(0, strlen(prefix));
    size_t suffix = name.rfind("_chk");
    return suffix != std::string::npos && suffix + strlen("_chk") == name.size()
               ? name.substr(0, suffix)
               : name;
}

tree *callee_address(tree call)
{
    return &TREE_OPERAND(call, 1);
}

tree callee_of(tree call)
{
    tree address = *callee_address(call);
    if (!address)
        return NULL_TREE;
    STRIP_NOPS(address);
    bool is_direct =
        TREE_CODE(address) == ADDR_EXPR && TREE_CODE(TREE_OPERAND(address, 0)) == FUNCTION_DECL;
    return is_direct ? TREE_OPERAND(address, 0) : NULL_TREE;
}

int argument_count(tree call)
{
    return VL_EXP_OPERAND_LENGTH(call) - 3;
}

tree *argument_at(tree call, int position)
{
    return &TREE_OPERAND(call, position + 3);
}

Effect effect_on_argument(tree call, int position)
{
    tree type = callee_type(call);
    if (!type)
        return {true, true};
    tree parameter = parameter_type(type, position);
    if (!parameter && has_format(call, "scanf"))
        return {false, true};
    if (!parameter && has_format(call, "printf"))
        return {true, false};
    if (parameter &&
        (!POINTER_TYPE_P(parameter) ? TREE_CODE(parameter) != UNION_TYPE
                                    : TYPE_READONLY(strip_array_types(TREE_TYPE(parameter)))))
        return {true, false};
    bool output_only = (position == 0 && fills_first_argument(plain_name(callee_of(call)))) ||
                       is_declared_write_only(type, position);
    return {!output_only, true};
}

bool evaluates_arguments(tree call)
{
    tree callee = callee_of(call);
    if (!callee || !fndecl_built_in_p(callee, BUILT_IN_NORMAL))
        return true;
    built_in_function code = DECL_FUNCTION_CODE(callee);
    return code != BUILT_IN_CONSTANT_P && code != BUILT_IN_OBJECT_SIZE &&
           code != BUILT_IN_DYNAMIC_OBJECT_SIZE && code != BUILT_IN_CLASSIFY_TYPE;
}

bool is_real_call(tree call)
{
    tree callee = callee_of(call);
    if (!CALL_EXPR_FN(call))
        return false;
    int flags = call_expr_flags(call);
    if (!callee || !fndecl_built_in_p(callee) || (flags & (ECF_NORETURN | ECF_RETURNS_TWICE)))
        return true;
    return !is_inexpensive_builtin(callee) && !(flags & ECF_CONST) &&
           !fndecl_built_in_p(callee, BUILT_IN_VA_START) &&
           !fndecl_built_in_p(callee, BUILT_IN_NEXT_ARG);
}

bool is_unreachable_call(tree call)
{
    tree callee = *callee_address(call) ? callee_of(call) : NULL_TREE;
    if (!callee || !TREE_THIS_VOLATILE(callee) || !DECL_NAME(callee))
        return false;
    tree scope = DECL_CONTEXT(callee);
    return fndecl_built_in_p(callee, BUILT_IN_UNREACHABLE) ||
           (id_equal(DECL_NAME(callee), "unreachable") && scope &&
            TREE_CODE(scope) == NAMESPACE_DECL && DECL_NAME(scope) &&
            id_equal(DECL_NAME(scope), "std"));
}
