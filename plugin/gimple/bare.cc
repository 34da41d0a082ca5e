/* A unit has a function of its own for its flags, so that a probe needs no address:
 *
 *     static void __blkflow_set(size_t flag) { blkflow_runtime_set(flag, __blkflow_flags); }
 */
#include "plugin/gimple/bare.h"

#include "plugin/core/target.h"
#include "plugin/gcc/helpers.h"
#include "plugin/gimple/note.h"
#include "rt/format/bare.h"

namespace
{

tree declared(tree *function, const char *name, const std::vector<tree> &parameters)
{
    if (!*function) {
        *function = declare_helper(name, void_type_node, parameters);
        keep_tree(function);
    }
    return *function;
}

tree flag_setter()
{
    static tree function;
    return declared(&function, "__blkflow_set", {ssizetype});
}

/* GCC would first clear the other bytes, in a second register. */
void store_low_byte(Emitter *out, tree memory, tree value)
{
#if defined GCC_ARM_H
    const char *text = "strb\t%1, %0", *source = TARGET_THUMB1 ? "l" : "r";
#elif defined GCC_RISCV_H
    const char *text = "sb\t%1, %0", *source = "r";
#else
    const char *text = nullptr, *source = nullptr;
#endif
    if (text && uses_barriers()) {
        vec<tree, va_gc> *inputs = nullptr;
        vec<tree, va_gc> *outputs = nullptr;
        vec_safe_push(inputs, asm_operand(source, value));
        vec_safe_push(outputs, asm_operand("=m", memory));
        out->add_volatile(gimple_build_asm_vec(text, inputs, outputs, nullptr, nullptr));
        return;
    }
    if (uses_barriers())
        out->add_barrier(NULL_TREE);
    out->add(
        gimple_build_assign(as_volatile(memory), out->compute(TREE_TYPE(memory), NOP_EXPR, value)));
}

} // namespace

/* The calls come too late to keep it. */
void define_flag_setter()
{
    static tree runtime;
    if (unit.flag_count == 0)
        return;
    DECL_PRESERVE_P(flag_setter()) = 1;
    define_helper(flag_setter(), [](tree flag) {
        return build_call_expr(declared(&runtime, BARE_SET_SYMBOL, {ssizetype, ptr_type_node}), 2,
                               flag, build1(ADDR_EXPR, ptr_type_node, flag_array()));
    });
}

void add_flag_call(Emitter *out, int index, tree state)
{
    tree flag = ssize_int(index);
    out->add(gimple_build_call(flag_setter(), 1,
                               state ? out->compute(ssizetype, PLUS_EXPR, state, flag) : flag));
}

void add_increment_call(Emitter *out, tree memory)
{
    static tree runtime;
    tree address = build_fold_addr_expr(memory);
    out->add(gimple_build_call(declared(&runtime, BARE_INCREMENT_SYMBOL, {ptr_type_node}), 1,
                               out->compute(TREE_TYPE(address), ADDR_EXPR, address)));
}

bool HitBase::add_hit(Emitter *out, const CodeHit &hit)
{
    if (!is_bare_metal || unit.counter_mode != COUNTERS_HIT || hit.is_flag)
        return false;
    tree byte = unsigned_char_type_node, pointer = build_pointer_type(byte);
    if (!address)
        address = make_ssa_name(pointer);
    tree row = hit.state ? out->compute(pointer, POINTER_PLUS_EXPR, address,
                                        out->compute(sizetype, NOP_EXPR, hit.state))
                         : address;
    tree memory = build2(MEM_REF, byte, row, build_int_cst(pointer, hit.index - index));
    store_low_byte(out, memory, address);
    return true;
}

/* The asm hides that it is a constant, which GCC would load again for each probe. */
void HitBase::define()
{
    if (!address)
        return;
    Emitter out(UNKNOWN_LOCATION);
    tree place = out.compute(TREE_TYPE(address), ADDR_EXPR,
                             build_fold_addr_expr(out.element(counter_array(), index, NULL_TREE)));
    vec<tree, va_gc> *inputs = nullptr;
    vec<tree, va_gc> *outputs = nullptr;
    vec_safe_push(inputs, asm_operand("0", place));
    vec_safe_push(outputs, asm_operand("=r", address));
    gasm *hiding = gimple_build_asm_vec("", inputs, outputs, nullptr, nullptr);
    SSA_NAME_DEF_STMT(address) = hiding;
    out.add(hiding);
    gsi_insert_seq_on_edge_immediate(single_succ_edge(ENTRY_BLOCK_PTR_FOR_FN(cfun)),
                                     out.statements);
}
