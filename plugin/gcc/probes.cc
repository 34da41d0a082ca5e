/* A slot is a call of a function that does not exist. Right after GCC has built a function's
 * graph, and so ahead of all optimization, each is replaced by its probes. These call nothing
 * outside the unit, since an ifunc resolver runs before its program is relocated. */
#include "plugin/gcc/probes.h"

#include <context.h>
#include <gimple-expr.h>
#include <memmodel.h>
#include <tree-pass.h>
#include <tree-ssa-alias.h>

#include <gimple.h>

#include <gimple-iterator.h>

#include "plugin/gcc/huge.h"
#include "plugin/gcc/language.h"
#include "plugin/gcc/markers.h"
#include "plugin/gcc/note.h"
#include "plugin/gcc/trace.h"

namespace
{

tree slot_function;
std::map<unsigned, int> function_of_uid;

tree string_tree(const char *text)
{
    return build_string(unsigned(strlen(text)) + 1, text);
}

gimple *build_step(unsigned stop)
{
    return gimple_build_call(step_function(), 1, build_int_cstu(unsigned_type_node, stop));
}

/* Turns the probes of one function into statements. */
class Emitter
{
  public:
    explicit Emitter(const UnitFunction &function)
        : function(function), states(size_t(function.state_count))
    {
        if (!wants_batches(function))
            return;
        batch_states = create_tmp_var(build_array_type_nelts(ssizetype, states.size()), "blkflow");
        TREE_ADDRESSABLE(batch_states) = 1;
    }

    gimple_seq probes_of(int slot, location_t at, tree state_array = NULL_TREE)
    {
        frame = state_array;
        out = nullptr;
        location = at;
        const OpList &ops = function.slots[slot];
        if (batch_states && ops.count > 0)
            add_volatile(build_batch(function, ops, batch_states));
        else
            EACH (op, ops)
                emit(*op);
        return out;
    }

  private:
    const UnitFunction &function;
    std::vector<tree> states;
    tree frame = NULL_TREE; /* the address of the states, if they are not locals */
    tree batch_states = NULL_TREE;
    tree lookups = NULL_TREE;
    gimple_seq out = nullptr;
    location_t location = UNKNOWN_LOCATION;

    void add(gimple *statement)
    {
        gimple_set_no_warning(statement, true);
        gimple_set_location(statement, location);
        gimple_seq_add_stmt(&out, statement);
    }

    tree compute(tree type, tree_code code, tree first, tree second = NULL_TREE)
    {
        tree result = create_tmp_reg(type);
        add(gimple_build_assign(result, code, first, second));
        return result;
    }

    tree state(int index)
    {
        if (frame)
            return build2(
                MEM_REF, ssizetype, frame,
                build_int_cst(build_pointer_type(ssizetype), index * int_size_in_bytes(ssizetype)));
        tree &variable = states[size_t(index)];
        if (!variable) {
            variable = create_tmp_var(ssizetype, "blkflow");
            TREE_THIS_VOLATILE(variable) = TREE_SIDE_EFFECTS(variable) = function.volatile_states;
            suppress_warning(variable);
        }
        return variable;
    }

    tree read_state(int index)
    {
        tree value = state(index);
        return frame || function.volatile_states ? compute(ssizetype, TREE_CODE(value), value)
                                                 : value;
    }

    tree element(tree array, int first, const Op &op)
    {
        tree index = ssize_int(first + op.number);
        if (op.state != ABSENT)
            index = compute(ssizetype, PLUS_EXPR, read_state(op.state), index);
        tree type = TREE_TYPE(TREE_TYPE(array));
        return build4(ARRAY_REF, type, array, index, NULL_TREE, NULL_TREE);
    }

    /* One instruction, which a signal cannot split and the inliner counts as one. */
    void add_asm(const char *text, tree memory, bool reads)
    {
        vec<tree, va_gc> *inputs = nullptr;
        vec<tree, va_gc> *outputs = nullptr;
        vec_safe_push(outputs, asm_operand("=m", memory));
        if (reads)
            vec_safe_push(inputs, asm_operand("m", copy_node(memory)));
        gasm *statement = gimple_build_asm_vec(text, inputs, outputs, nullptr, nullptr);
        gimple_asm_set_inline(statement, true);
        add_volatile(statement);
    }

    void add_volatile(gasm *statement)
    {
        gimple_asm_set_volatile(statement, true);
        add(statement);
        /* GCC hands the name of an asm's file to the assembler without escaping it. */
        const char *file = LOCATION_FILE(location);
        if (file && strpbrk(file, "\"\\\n"))
            gimple_set_location(statement, BUILTINS_LOCATION);
    }

    static tree as_volatile(tree memory)
    {
        memory = copy_node(memory);
        TREE_THIS_VOLATILE(memory) = TREE_SIDE_EFFECTS(memory) = 1;
        return memory;
    }

    void store_one(tree memory, const char *instruction)
    {
        if (uses_asm())
            add_asm(instruction, memory, false);
        else
            add(gimple_build_assign(as_volatile(memory), build_one_cst(TREE_TYPE(memory))));
    }

    void increment(tree memory)
    {
        tree type = TREE_TYPE(memory);
        bool atomic = unit.counter_mode == COUNTERS_ATOMIC;
        if (uses_asm()) {
            add_asm(atomic ? "lock inc{q}\t%0" : "inc{q}\t%0", memory, true);
        } else if (atomic) {
            tree address = build_fold_addr_expr(memory);
            add(gimple_build_call(builtin_decl_explicit(BUILT_IN_ATOMIC_FETCH_ADD_8), 3,
                                  compute(TREE_TYPE(address), ADDR_EXPR, address),
                                  build_one_cst(type),
                                  build_int_cst(integer_type_node, MEMMODEL_RELAXED)));
        } else {
            tree count = compute(type, ARRAY_REF, as_volatile(memory));
            count = compute(type, PLUS_EXPR, count, build_one_cst(type));
            add(gimple_build_assign(as_volatile(memory), count));
        }
    }

    void look_up(const Op &op)
    {
        if (!lookups)
            lookups = define_lookups(function.lookups);
        tree entry = element(lookups, 0, op);
        entry = compute(TREE_TYPE(entry), ARRAY_REF, entry);
        add(gimple_build_assign(state(op.state), compute(ssizetype, NOP_EXPR, entry)));
    }

    void emit(const Op &op)
    {
        if (op.kind == OP_SET)
            add(gimple_build_assign(state(op.state), ssize_int(op.number)));
        else if (op.kind == OP_ADD)
            add(gimple_build_assign(
                state(op.state),
                compute(ssizetype, PLUS_EXPR, read_state(op.state), ssize_int(op.number))));
        else if (op.kind == OP_LOOK_UP)
            look_up(op);
        else if (op.kind == OP_COPY)
            add(gimple_build_assign(state(op.state), read_state(op.number)));
        else if (op.kind == OP_TRACE)
            add(build_step(unsigned(function.first_stop + op.number)));
        else if (op.kind == OP_MARK)
            store_one(element(flag_array(), function.first_flag, op), "mov{b\t$1, %0|\t%0, 1}");
        else if (unit.counter_mode == COUNTERS_HIT)
            store_one(element(counter_array(), function.first_counter, op),
                      "mov{q\t$1, %0|\t%0, 1}");
        else
            increment(element(counter_array(), function.first_counter, op));
    }
};

/* A marker in a part of the tree that no probe can go into, such as the size in a type. */
void drop_marker(gimple_stmt_iterator *at)
{
    gimple *call = gsi_stmt(*at);
    tree result = gimple_call_lhs(call);
    gimple *copy =
        result ? gimple_build_assign(result, gimple_call_arg(call, 0)) : gimple_build_nop();
    gsi_replace(at, copy, true);
}

bool is_slot(const gimple *statement)
{
    return slot_function && is_gimple_call(statement) &&
           gimple_call_fndecl(statement) == slot_function;
}

location_t first_location(gimple_stmt_iterator at, void (*step)(gimple_stmt_iterator *))
{
    for (; !gsi_end_p(at); step(&at)) {
        const gimple *statement = gsi_stmt(at);
        if (is_gimple_omp(statement))
            break; /* it lies outside its region */
        if (gimple_has_location(statement) && !is_slot(statement) && !is_gimple_debug(statement) &&
            gimple_code(statement) != GIMPLE_LABEL)
            return gimple_location(statement);
    }
    return UNKNOWN_LOCATION;
}

/* A probe belongs to the line beside it. Otherwise a debugger's `step`, and gcov in the same
 * program, would see control leave that line and come back. */
location_t location_beside(gimple_stmt_iterator at)
{
    location_t location = first_location(at, gsi_prev);
    if (location == UNKNOWN_LOCATION)
        location = first_location(at, gsi_next);
    if (location == UNKNOWN_LOCATION && single_pred_p(gsi_bb(at)))
        location = first_location(gsi_last_bb(single_pred(gsi_bb(at))), gsi_prev);
    return location;
}

void fill_block(basic_block block, Emitter *emitter, int exit_slot)
{
    gimple_stmt_iterator at = gsi_start_bb(block);
    while (!gsi_end_p(at)) {
        if (is_marker(gsi_stmt(at)))
            drop_marker(&at);
        gimple *statement = gsi_stmt(at);
        int slot = is_slot(statement) ? int(tree_to_shwi(gimple_call_arg(statement, 0)))
                   : gimple_code(statement) == GIMPLE_RETURN ? exit_slot
                                                             : ABSENT;
        bool has_states = is_slot(statement) && gimple_call_num_args(statement) > 2;
        tree states = has_states ? gimple_call_arg(statement, 2) : NULL_TREE;
        if (emitter && slot != ABSENT)
            gsi_insert_seq_before(&at, emitter->probes_of(slot, location_beside(at), states),
                                  GSI_SAME_STMT);
        if (is_slot(statement))
            gsi_remove(&at, true);
        else
            gsi_next(&at);
    }
}

bool calls_vfork(const gimple *statement)
{
    tree callee = statement && is_gimple_call(statement) ? gimple_call_fndecl(statement) : nullptr;
    return callee && DECL_NAME(callee) && id_equal(DECL_NAME(callee), "vfork");
}

/* The child takes its steps in the parent's ring, and the runtime has no other way to learn of it.
 * A call that returns twice is a block of its own. */
void announce_vfork(basic_block block)
{
    const gimple *call = gsi_stmt(gsi_last_nondebug_bb(block));
    edge onward = calls_vfork(call) ? find_fallthru_edge(block->succs) : nullptr;
    if (!onward)
        return;
    gimple *news = build_step(STOP_AFTER_VFORK);
    gimple_set_location(news, gimple_location(call));
    gsi_insert_on_edge_immediate(onward, news);
}

/* The body of a constructor or destructor is copied into several functions. */
unsigned owner_of(function *compiled)
{
    basic_block block;
    FOR_EACH_BB_FN(block, compiled)
    for (gimple_stmt_iterator at = gsi_start_bb(block); !gsi_end_p(at); gsi_next(&at))
        if (is_slot(gsi_stmt(at)))
            return unsigned(tree_to_uhwi(gimple_call_arg(gsi_stmt(at), 1)));
    return DECL_UID(compiled->decl);
}

const pass_data probe_pass_data = {
    GIMPLE_PASS, "blkflow", OPTGROUP_NONE, TV_NONE, PROP_cfg, 0, 0, 0, 0,
};

struct ProbePass : gimple_opt_pass {
    ProbePass() : gimple_opt_pass(probe_pass_data, g)
    {
    }

    unsigned execute(function *compiled) override
    {
        basic_block block;
        auto found = function_of_uid.find(owner_of(compiled));
        if (found == function_of_uid.end()) {
            FOR_EACH_BB_FN(block, compiled)
            fill_block(block, nullptr, ABSENT);
            return 0;
        }
        UnitFunction *function = &unit.functions.at[found->second];
        unit_reserve(&unit, function);
        spare_optimizer(compiled);
        Emitter emitter(*function);
        FOR_EACH_BB_FN(block, compiled)
        fill_block(block, &emitter, function->exit_slot);
        if (function->exit_slot != ABSENT)
            gsi_insert_seq_on_edge_immediate(single_succ_edge(ENTRY_BLOCK_PTR_FOR_FN(compiled)),
                                             emitter.probes_of(0, UNKNOWN_LOCATION));
        if (unit.traces && compiled->calls_setjmp)
            FOR_EACH_BB_FN(block, compiled)
        announce_vfork(block);
        /* It has side effects now. */
        TREE_READONLY(compiled->decl) = DECL_PURE_P(compiled->decl) = 0;
        return TODO_cleanup_cfg;
    }
};

} // namespace

tree asm_operand(const char *constraint, tree value)
{
    return build_tree_list(build_tree_list(NULL_TREE, string_tree(constraint)), value);
}

/* gcov, in the same program, would end a block at each asm and then count some lines twice. */
bool uses_asm()
{
#ifdef TARGET_X32
    return TARGET_64BIT && !profile_arc_flag;
#else
    return false;
#endif
}

tree build_slot(tree function, int span)
{
    if (!slot_function) {
        slot_function = build_fn_decl(
            "__blkflow_slot", build_varargs_function_type_list(void_type_node, integer_type_node,
                                                               unsigned_type_node, NULL_TREE));
        DECL_ATTRIBUTES(slot_function) = tree_cons(get_identifier("leaf"), NULL_TREE, NULL_TREE);
        adopt_function(slot_function);
        keep_tree(&slot_function);
    }
    tree call = build_call_nary(void_type_node, build_fold_addr_expr(slot_function), 2,
                                build_int_cst(integer_type_node, span),
                                build_int_cst(unsigned_type_node, DECL_UID(function)));
    TREE_NOTHROW(call) = 1;
    return call;
}

bool is_slot(tree node)
{
    return slot_function && TREE_CODE(node) == CALL_EXPR &&
           get_callee_fndecl(node) == slot_function;
}

tree with_states(tree slot, tree states)
{
    tree call = build_call_nary(void_type_node, CALL_EXPR_FN(slot), 3, CALL_EXPR_ARG(slot, 0),
                                CALL_EXPR_ARG(slot, 1), build_fold_addr_expr(states));
    TREE_NOTHROW(call) = 1;
    return call;
}

void expect_slots(tree function, int index)
{
    function_of_uid[DECL_UID(function)] = index;
}

void register_probe_pass(const char *plugin_name)
{
    register_pass_info where = {new ProbePass, "cfg", 1, PASS_POS_INSERT_AFTER};
    register_callback(plugin_name, PLUGIN_PASS_MANAGER_SETUP, nullptr, &where);
}
