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
#include "plugin/gcc/language.h"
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
    return uint64_t(std::max<HOST_WIDE_INT>(size_as_base(type), 0));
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
        call_hook(
            out, HOOK_FORGET,
            {unshare_expr(pointer),
             out->compute(uint64_type_node, MULT_EXPR, word_of(out, size), word_of(out, count)),
             word_constant(writer.pointer == RESULT || writer.size == POINTEE ? ACCESS_IS_ALIGNED
                                                                              : 0)});
}

/* Only the runtime can tell whether the pointer leads to the C library's allocator. */
void forget_allocated(Emitter *out, gcall *call)
{
    unsigned count = gimple_call_num_args(call);
    tree result = gimple_call_lhs(call);
    if (result && POINTER_TYPE_P(TREE_TYPE(result)) && count >= 1 && count <= 2 &&
        INTEGRAL_TYPE_P(TREE_TYPE(gimple_call_arg(call, count - 1))) &&
        is_gimple_reg_type(TREE_TYPE(gimple_call_arg(call, 0))) &&
        int_size_in_bytes(TREE_TYPE(gimple_call_arg(call, 0))) <= 8)
        call_hook(out, HOOK_ALLOCATED,
                  {result, word_of(out, gimple_call_fn(call)),
                   word_of(out, gimple_call_arg(call, 0)),
                   word_of(out, gimple_call_arg(call, count - 1))});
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
    if (!callee)
        forget_allocated(out, call);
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

/* Their names end in the size, as in `__atomic_fetch_add_4`. Afterwards another thread may have
 * stored.
 */
bool probe_atomic(Emitter *out, gcall *call)
{
    std::string name =
        gimple_call_builtin_p(call, BUILT_IN_NORMAL) ? plain_name(gimple_call_fndecl(call)) : "";
    bool is_atomic = name.rfind("atomic_", 0) == 0 || name.rfind("sync_", 0) == 0;
    uint64_t size = is_atomic ? strtoul(name.c_str() + name.rfind('_') + 1, nullptr, 10) : 0;
    if (size == 0)
        return false;
    tree pointer = gimple_call_arg(call, 0);
    if (name.rfind("atomic_store", 0) != 0 && name.rfind("sync_lock_release", 0) != 0)
        call_hook(out, HOOK_LOAD_BYTES,
                  {pointer, word_constant(size), word_constant(UNWRITTEN_SINK)});
    if (name.rfind("atomic_load", 0) != 0)
        call_hook(out, HOOK_FORGET, {pointer, word_constant(size), word_constant(0)});
    return true;
}
