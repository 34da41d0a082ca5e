/* The IR is taken where the slots are filled, so it has the probes just where the program does,
 * and whatever C or C++ means by a construct has been spelled out by GCC. */
#include "plugin/gimple/ir.h"

#include <tree-cfg.h>

#include "plugin/gimple/ir_values.h"
#include "plugin/slots/slots.h"
#include "plugin/slots/wrappers.h"

namespace
{

/* A larger function would take the solver too long in any case. */
const int most_blocks = 50000;

static_assert(IR_COPY_STATE - IR_COUNT == OP_COPY - OP_COUNT, "the probes come in the same order");

/* Its result is its first argument. */
bool is_hint(const gcall *call)
{
    return is_wrapper(call) || gimple_call_builtin_p(call, BUILT_IN_EXPECT) ||
           gimple_call_builtin_p(call, BUILT_IN_EXPECT_WITH_PROBABILITY) ||
           gimple_call_internal_p(call, IFN_BUILTIN_EXPECT);
}

class Translator
{
  public:
    Translator(function *compiled, const UnitFunction &own, Ir *ir)
        : compiled(compiled), own(own), ir(ir), values(ir),
          numbers(size_t(last_basic_block_for_fn(compiled)))
    {
    }
    const bool *run();

  private:
    function *compiled;
    const UnitFunction &own;
    Ir *ir;
    ValueTranslator values;
    std::vector<int> numbers; /* by GCC's block */

    void add_probes(int slot);
    void add_assignment(const gassign *assignment);
    void add_call(const gcall *call);
    void add_assembly(const gasm *assembly);
    void add_statement(gimple *statement);
    void end_with(IrOpcode opcode, IrOperand tested = {});
    void add_edge(basic_block target, int64_t low = 0, int64_t high = 0);
    bool end_with_switch(const gswitch *choice);
    void end_block(basic_block block);
};

void Translator::add_probes(int slot)
{
    EACH (op, own.slots[slot]) {
        if (op->kind == OP_TRACE)
            continue;
        IrInstruction &probe = values.add(IrOpcode(IR_COUNT + op->kind));
        probe.state = op->state;
        probe.number = op->number;
    }
}

void Translator::add_assignment(const gassign *assignment)
{
    tree target = gimple_assign_lhs(assignment), first = gimple_assign_rhs1(assignment);
    gimple_rhs_class form = gimple_assign_rhs_class(assignment);
    values.assign(target,
                  form == GIMPLE_SINGLE_RHS
                      ? values.value(first)
                      : values.operation(gimple_assign_rhs_code(assignment), TREE_TYPE(target),
                                         first, gimple_assign_rhs2(assignment)));
}

void Translator::add_call(const gcall *call)
{
    IrOperand result = {};
    int flags = gimple_call_flags(call);
    if (is_hint(call))
        result = values.value(gimple_call_arg(call, 0));
    else if (!(flags & (ECF_CONST | ECF_PURE)))
        values.add(IR_CLOBBER);
    if (flags & ECF_RETURNS_TWICE)
        ir->traits |= IR_INCOMPLETE;
    if (gimple_call_lhs(call))
        values.assign(gimple_call_lhs(call), result);
}

void Translator::add_assembly(const gasm *assembly)
{
    values.add(IR_CLOBBER);
    for (unsigned i = 0; i < gimple_asm_noutputs(assembly); i++)
        values.assign(TREE_VALUE(gimple_asm_output_op(assembly, i)), {});
}

/* A volatile access may be how the code learns of a change that something else has made. */
void Translator::add_statement(gimple *statement)
{
    values.statement = statement;
    int slot = slot_of(statement, own.exit_slot);
    if (slot != ABSENT)
        add_probes(slot);
    if (states_of_slot(statement) || is_gimple_omp(statement))
        ir->traits |= IR_INCOMPLETE;
    if (is_slot(statement))
        return;
    if (auto *assignment = dyn_cast<gassign *>(statement)) {
        add_assignment(assignment);
        if (!gimple_clobber_p(statement) && (TREE_THIS_VOLATILE(gimple_assign_lhs(assignment)) ||
                                             TREE_THIS_VOLATILE(gimple_assign_rhs1(assignment))))
            values.add(IR_CLOBBER);
    } else if (auto *call = dyn_cast<gcall *>(statement)) {
        add_call(call);
    } else if (auto *assembly = dyn_cast<gasm *>(statement)) {
        add_assembly(assembly);
    }
}

void Translator::end_with(IrOpcode opcode, IrOperand tested)
{
    values.add(opcode, tested).first_edge = ir->edges.count;
}

void Translator::add_edge(basic_block target, int64_t low, int64_t high)
{
    PUSH(ir->arena, ir->edges, IrEdge{numbers[size_t(target->index)], low, high});
    ir->instructions.at[ir->instructions.count - 1].edge_count++;
}

/* The labels may have a narrower type than the operand, which holds all their values. */
bool Translator::end_with_switch(const gswitch *choice)
{
    IrOperand tested = values.value(gimple_switch_index(choice));
    if (!tested.type.bits)
        return false;
    end_with(IR_SWITCH, tested);
    auto number = [](tree label) { return label ? wi::to_widest(label).to_shwi() : 0; };
    for (unsigned i = 0; i < gimple_switch_num_labels(choice); i++) {
        tree label = gimple_switch_label(choice, i);
        add_edge(label_to_block(compiled, CASE_LABEL(label)), number(CASE_LOW(label)),
                 number(CASE_HIGH(label) ? CASE_HIGH(label) : CASE_LOW(label)));
    }
    return true;
}

void Translator::end_block(basic_block block)
{
    gimple *last = block->index == ENTRY_BLOCK ? nullptr : gsi_stmt(gsi_last_nondebug_bb(block));
    auto *choice = safe_dyn_cast<gswitch *>(last);
    if (choice && end_with_switch(choice))
        return;
    if (auto *test = safe_dyn_cast<gcond *>(last)) {
        edge yes, no;
        extract_true_false_edges_from_block(block, &yes, &no);
        end_with(IR_IF, values.operation(gimple_cond_code(test), boolean_type_node,
                                         gimple_cond_lhs(test), gimple_cond_rhs(test)));
        add_edge(yes->dest);
        return add_edge(no->dest);
    }
    if (EDGE_COUNT(block->succs) == 0)
        return end_with(last && gimple_call_builtin_p(last, BUILT_IN_UNREACHABLE) ? IR_UNREACHABLE
                                                                                  : IR_STOP);
    if (find_edge(block, EXIT_BLOCK_PTR_FOR_FN(compiled)))
        return end_with(IR_RETURN);
    edge onward = find_fallthru_edge(block->succs);
    bool has_other = false, throws = false;
    for (edge out : block->succs)
        (out->flags & EDGE_EH ? throws : has_other) |= out != onward;
    end_with(has_other || !onward ? IR_ANY : throws ? IR_MAY_THROW : IR_GOTO);
    if (onward)
        add_edge(onward->dest);
    for (edge out : block->succs)
        if (out != onward)
            add_edge(out->dest);
}

const bool *Translator::run()
{
    if (own.exit_slot == ABSENT || own.volatile_states || compiled->has_nonlocal_label || flag_tm)
        ir->traits |= IR_INCOMPLETE;
    ir->state_count = own.state_count;
    ir->lookups = own.lookups;
    for (tree each = DECL_ARGUMENTS(compiled->decl); each; each = DECL_CHAIN(each))
        values.add_parameter(each);
    basic_block block;
    int count = 0;
    FOR_EACH_BB_FN(block, compiled)
    numbers[size_t(block->index)] = ++count;

    if (own.exit_slot != ABSENT)
        add_probes(0);
    end_block(ENTRY_BLOCK_PTR_FOR_FN(compiled));
    FOR_EACH_BB_FN(block, compiled)
    {
        for (gimple_stmt_iterator at = gsi_start_bb(block); !gsi_end_p(at); gsi_next(&at))
            add_statement(gsi_stmt(at));
        end_block(block);
    }
    const bool *kept = slice_ir(ir);
    values.add_names(kept);
    return kept;
}

} // namespace

/* One that is too large gets a body that says nothing, since it may have others. */
void translate_function(function *compiled, int index)
{
    Arena arena = {};
    Ir ir = {};
    ir.arena = &arena;
    const bool yes = true, *kept = &yes;
    if (n_basic_blocks_for_fn(compiled) <= most_blocks) {
        kept = Translator(compiled, unit.functions.at[index], &ir).run();
    } else {
        ir.traits = IR_INCOMPLETE;
        ValueTranslator(&ir).add(IR_STOP);
    }
    write_ir(&ir, kept, index, &unit.ir);
    arena_free(&arena);
}
