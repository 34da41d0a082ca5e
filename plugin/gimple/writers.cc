/* A write that changes a value shows by that. These probes are for those that leave it the same, as
 * `memset` does to a member that was set to 0.
 *
 * The functions of the C library are known by name. Any other that turns out to have no probes is
 * taken to write all of each object to which it gets a typed pointer that is not to const. A `void
 * *` is taken for a context that it only hands back.
 */
#include "plugin/gimple/writers.h"

#include <gimplify.h>

#include "plugin/gcc/callees.h"
#include "plugin/gimple/hooks.h"
#include "plugin/gimple/links.h"

namespace
{

enum {
    RESULT = -1, /* in place of the position of an argument */
    NONE = -2,
    TEXT = -3,   /* for a size: up to the null character */
    POINTEE = -4 /* or that of the pointer's type */
};

struct Writer {
    int pointer, size, count;
};

const Writer *find_writer(tree callee)
{
    static const std::vector<std::pair<Writer, std::vector<const char *>>> rows = {
        {{0, 2, NONE},
         {"memset", "memcpy", "memmove", "mempcpy", "strncpy", "stpncpy", "strlcpy", "strlcat"}},
        {{0, 1, NONE},
         {"bzero", "explicit_bzero", "snprintf", "vsnprintf", "strftime", "fgets", "getcwd",
          "getrandom", "munmap"}},
        {{0, TEXT, NONE}, {"strcpy", "stpcpy", "strcat", "strncat", "sprintf", "vsprintf"}},
        {{0, 1, 2}, {"fread", "fread_unlocked", "qsort", "qsort_r"}},
        {{1, 2, NONE}, {"bcopy"}},
        {{1, RESULT, NONE}, {"read", "pread", "pread64", "recv", "recvfrom", "readlink"}},
        {{0, POINTEE, NONE}, {"free"}},
        {{RESULT, 0, NONE},
         {"malloc", "valloc", "alloca", "alloca_with_align", "operator new", "operator new []"}},
        {{RESULT, 0, 1}, {"calloc"}},
        {{RESULT, 1, NONE}, {"realloc", "aligned_alloc", "memalign", "mmap", "mmap64"}},
        {{RESULT, 1, 2}, {"reallocarray"}},
    };
    static const std::map<std::string, Writer> writers = [] {
        std::map<std::string, Writer> all;
        for (const auto &[writer, names] : rows)
            for (const char *name : names)
                all[name] = writer;
        return all;
    }();
    bool is_library = DECL_IN_SYSTEM_HEADER(callee) || fndecl_built_in_p(callee) ||
                      DECL_IS_REPLACEABLE_OPERATOR(callee);
    auto found = is_library ? writers.find(plain_name(callee)) : writers.end();
    return found == writers.end() ? nullptr : &found->second;
}

tree operand_of(gcall *call, int position)
{
    return position == RESULT ? gimple_call_lhs(call)
           : unsigned(position) < gimple_call_num_args(call)
               ? gimple_call_arg(call, unsigned(position))
               : NULL_TREE;
}

/* 0 if the type tells nothing of the object's size. */
uint64_t size_behind(tree pointer)
{
    tree type = POINTER_TYPE_P(pointer) ? TREE_TYPE(pointer) : void_type_node;
    if (FUNC_OR_METHOD_TYPE_P(type) || TYPE_READONLY(strip_array_types(type)) ||
        is_empty_type(type))
        return 0;
    return uint64_t(std::max<HOST_WIDE_INT>(int_size_in_bytes(type), 0));
}

void forget_written(Emitter *out, gcall *call, const Writer &writer)
{
    tree pointer = operand_of(call, writer.pointer);
    if (!pointer || !POINTER_TYPE_P(TREE_TYPE(pointer)))
        return;
    if (writer.size == TEXT) {
        call_hook(out, HOOK_FORGET_TEXT, {unshare_expr(pointer)});
        return;
    }
    tree size = writer.size == POINTEE ? word_constant(size_behind(TREE_TYPE(pointer)))
                                       : operand_of(call, writer.size);
    /* The result is not kept, so the room has to do. */
    size = size || writer.size != RESULT ? size : operand_of(call, writer.pointer + 1);
    tree count = writer.count == NONE ? word_constant(1) : operand_of(call, writer.count);
    if (size && count && !integer_zerop(size) && INTEGRAL_TYPE_P(TREE_TYPE(size)) &&
        INTEGRAL_TYPE_P(TREE_TYPE(count)))
        call_hook(out, HOOK_FORGET,
                  {unshare_expr(pointer), out->compute(uint64_type_node, MULT_EXPR,
                                                       word_of(out, size), word_of(out, count))});
}

} // namespace

void forget_after_call(Emitter *out, gcall *call, uint32_t id)
{
    tree callee = gimple_call_fndecl(call);
    if (gimple_call_internal_p(call) || (callee ? !DECL_NAME(callee) : !id) ||
        (gimple_call_flags(call) & (ECF_CONST | ECF_PURE)))
        return;
    if (const Writer *writer = callee ? find_writer(callee) : nullptr) {
        forget_written(out, call, *writer);
        return;
    }
    if (callee && (DECL_INITIAL(callee) || DECL_ARTIFICIAL(callee)) && !fndecl_built_in_p(callee))
        return;
    tree item = TYPE_ARG_TYPES(gimple_call_fntype(call));
    bool prints = callee && plain_name(callee).find("printf") != std::string::npos;
    for (unsigned i = 0; i < gimple_call_num_args(call); i++) {
        tree argument = gimple_call_arg(call, i);
        bool is_declared = item && item != void_list_node;
        uint64_t size = is_declared ? size_behind(TREE_VALUE(item))
                        : prints    ? 0
                                    : size_behind(TREE_TYPE(argument));
        item = is_declared ? TREE_CHAIN(item) : item;
        if (size > 0 && POINTER_TYPE_P(TREE_TYPE(argument)) && !integer_zerop(argument))
            call_hook(out, HOOK_LENT,
                      {unshare_expr(argument), word_constant(size),
                       word_constant(callee ? name_digest(callee) : uint64_t(id) << 32)});
    }
}
