#include "plugin/gimple/emitter.h"

#include "plugin/core/target.h"
#include "plugin/gimple/aarch64.h"
#include "plugin/gimple/bare.h"
#include "plugin/gimple/note.h"
#include "plugin/gimple/x86.h"

tree as_volatile(tree memory)
{
    memory = copy_node(memory);
    TREE_THIS_VOLATILE(memory) = TREE_SIDE_EFFECTS(memory) = 1;
    return memory;
}

tree asm_operand(const char *constraint, tree value)
{
    tree text = build_string(unsigned(strlen(constraint)) + 1, constraint);
    return build_tree_list(build_tree_list(NULL_TREE, text), value);
}

/* gcov, in the same program, would end a block at each asm and then count some lines twice. */
bool uses_asm()
{
#ifdef TARGET_X32
    return TARGET_64BIT && !is_bare_metal && !profile_arc_flag;
#else
    return false;
#endif
}

bool uses_barriers()
{
    return !profile_arc_flag;
}

bool tests_before_storing()
{
    return unit.counter_mode != COUNTERS_PLAIN && !unit.is_per_thread && !is_bare_metal;
}

void Emitter::add(gimple *statement)
{
    gimple_set_location(statement, location);
    gimple_set_no_warning(statement, true);
    gimple_seq_add_stmt_without_update(&statements, statement);
}

void Emitter::add_volatile(gasm *statement)
{
    gimple_asm_set_volatile(statement, true);
    add(statement);
    /* GCC hands the name of an asm's file to the assembler without escaping it. */
    const char *file = LOCATION_FILE(location);
    if (file && strpbrk(file, "\"\\\n"))
        gimple_set_location(statement, BUILTINS_LOCATION);
}

void Emitter::add_barrier(tree value)
{
    vec<tree, va_gc> *inputs = nullptr;
    vec_safe_push(inputs, asm_operand("X", value ? value : integer_zero_node));
    add_volatile(gimple_build_asm_vec("", inputs, nullptr, nullptr, nullptr));
}

tree new_value(tree type)
{
    return gimple_in_ssa_p(cfun) ? make_ssa_name(type) : create_tmp_reg(type);
}

tree Emitter::compute(tree type, tree_code code, tree first, tree second)
{
    tree result = new_value(type);
    add(gimple_build_assign(result, code, first, second));
    return result;
}

tree Emitter::element(tree array, int index, tree state)
{
    tree position =
        state ? compute(ssizetype, PLUS_EXPR, state, ssize_int(index)) : ssize_int(index);
    return build4(ARRAY_REF, TREE_TYPE(TREE_TYPE(array)), array, position, NULL_TREE, NULL_TREE);
}

/* The inliner counts it as one instruction. GCC need not know that it reads the memory, since only
 * volatile statements touch that. But the store keeps a load from being expanded at a use after it.
 */
void Emitter::add_asm(const std::string &text, tree memory)
{
    vec<tree, va_gc> *outputs = nullptr;
    if (memory)
        vec_safe_push(outputs, asm_operand("=m", memory));
    gasm *statement = gimple_build_asm_vec(text.c_str(), nullptr, outputs, nullptr, nullptr);
    gimple_asm_set_inline(statement, true);
    add_volatile(statement);
}

/* Operands are most of what a probe costs the compiler. */
void Emitter::add_unoptimized_hit(const CodeHit &hit)
{
    if (hit.state || !x86_can_name_arrays()) {
        add_hit(hit);
        return;
    }
    tree array = hit.is_flag ? flag_array() : counter_array();
    std::string place = IDENTIFIER_POINTER(DECL_ASSEMBLER_NAME(array));
    place += "+" + std::to_string(hit.index * (hit.is_flag ? 1 : sizeof(uint64_t))) + "(%%rip)";
    add_asm(x86_hit(hit.is_flag, place), NULL_TREE);
}

/* A store that is not the first goes to the stack. */
void Emitter::store_one(tree memory)
{
    tree type = TREE_TYPE(memory);
    if (tests_before_storing()) {
        tree sink = create_tmp_var(type, "blkflow");
        TREE_ADDRESSABLE(sink) = 1;
        tree pointer = build_pointer_type(type);
        tree old = compute(type, ARRAY_REF, as_volatile(memory));
        tree is_set = compute(boolean_type_node, NE_EXPR, old, build_zero_cst(type));
        tree own = compute(pointer, ADDR_EXPR, build_fold_addr_expr(memory));
        tree target = new_value(pointer);
        add(gimple_build_assign(target, COND_EXPR, is_set, build_fold_addr_expr(sink), own));
        memory = build2(MEM_REF, type, target, build_zero_cst(pointer));
    }
    add(gimple_build_assign(as_volatile(memory), build_one_cst(type)));
}

void Emitter::increment(tree memory)
{
    tree type = TREE_TYPE(memory);
    if (unit.counter_mode == COUNTERS_ATOMIC && is_bare_metal) {
        add_increment_call(this, memory);
    } else if (unit.counter_mode == COUNTERS_ATOMIC) {
        tree address = build_fold_addr_expr(memory);
        add(gimple_build_call(builtin_decl_explicit(BUILT_IN_ATOMIC_FETCH_ADD_8), 3,
                              compute(TREE_TYPE(address), TREE_CODE(address), address),
                              build_one_cst(type),
                              build_int_cst(integer_type_node, MEMMODEL_RELAXED)));
    } else {
        tree count = compute(type, ARRAY_REF, as_volatile(memory));
        count = compute(type, PLUS_EXPR, count, build_one_cst(type));
        add(gimple_build_assign(as_volatile(memory), count));
    }
}

void Emitter::add_hit(const CodeHit &hit)
{
    if (!uses_asm() && uses_barriers() && optimize)
        add_barrier(NULL_TREE);
    if (is_bare_metal && hit.is_flag) {
        add_flag_call(this, hit.index, hit.state);
        return;
    }
    tree memory = element(hit.is_flag ? flag_array() : counter_array(), hit.index, hit.state);
    if (uses_asm()) {
        bool is_byte = !hit.is_flag && unit.counter_mode == COUNTERS_HIT;
        add_asm(x86_hit(hit.is_flag, is_byte ? "%b0" : "%0"), memory);
        return;
    }
    if (unit.is_per_thread) {
        tree base = aarch64_load_base(this);
        tree pointer = build_pointer_type(TREE_TYPE(memory));
        tree address = compute(pointer, ADDR_EXPR, build_fold_addr_expr(memory));
        memory =
            build2(MEM_REF, TREE_TYPE(memory), compute(pointer, POINTER_PLUS_EXPR, address, base),
                   build_zero_cst(pointer));
    }
    if (hit.is_flag || unit.counter_mode == COUNTERS_HIT)
        store_one(memory);
    else if (!unit.is_per_thread || !aarch64_increment(this, memory))
        increment(memory);
}
