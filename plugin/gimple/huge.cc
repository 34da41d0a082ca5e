#include "plugin/gimple/huge.h"

#include "plugin/gimple/emitter.h"
#include "plugin/gimple/note.h"
#include "plugin/gimple/x86.h"
#include "plugin/slots/slots.h"

namespace
{

/* Whether only slots, tests and copies lie on each way from `at` to a return, as far as `steps` let
 * one look. */
bool only_returns(gimple_stmt_iterator at, bool allows_arithmetic, int *steps)
{
    basic_block block = gsi_bb(at);
    for (; !gsi_end_p(at); gsi_next_nondebug(&at)) {
        gimple *statement = gsi_stmt(at);
        bool computes = is_gimple_assign(statement) && !gimple_assign_single_p(statement) &&
                        !gimple_assign_cast_p(statement) &&
                        TREE_CODE_CLASS(gimple_assign_rhs_code(statement)) != tcc_comparison;
        bool has_effect = is_gimple_assign(statement)
                              ? !auto_var_in_fn_p(gimple_assign_lhs(statement), cfun->decl) &&
                                    TREE_CODE(gimple_assign_lhs(statement)) != SSA_NAME
                              : is_gimple_call(statement) && !is_slot(statement);
        if (has_effect || (computes && !allows_arithmetic))
            return false;
    }
    for (edge out : block->succs)
        if (out->dest->index != EXIT_BLOCK && !(out->flags & EDGE_COMPLEX) &&
            (--*steps < 0 || !only_returns(gsi_start_bb(out->dest), allows_arithmetic, steps)))
            return false;
    return EDGE_COUNT(block->succs) > 0;
}

/* The states of batches are in the frame, which would keep GCC from making a tail call. */
[[maybe_unused]] bool may_have_tail_call()
{
    const int most_blocks = 50;
    basic_block block;
    if (!flag_optimize_sibling_calls)
        return false;
    FOR_EACH_BB_FN(block, cfun)
    for (gimple_stmt_iterator at = gsi_start_bb(block); !gsi_end_p(at);) {
        auto *call = dyn_cast<gcall *>(gsi_stmt(at));
        int steps = most_blocks;
        gsi_next(&at);
        if (call && !gimple_call_internal_p(call) && !(gimple_call_flags(call) & ECF_LEAF) &&
            only_returns(at, gimple_call_fndecl(call) == cfun->decl, &steps))
            return true;
    }
    return false;
}

/* The text of an asm whose operands are a scratch register and the addresses of these. */
class Batch
{
  public:
    enum Array {
        STATES,
        COUNTERS,
        FLAGS
    };
    std::string text;
    std::vector<Array> operands;

    void add(const Op &op, const UnitFunction &function)
    {
        if (op.kind == OP_SET || op.kind == OP_ADD) {
            line((op.kind == OP_SET ? "movq $" : "addq $") + std::to_string(op.number) + ", " +
                 element(STATES, op.state));
        } else if (op.kind == OP_COPY) {
            load(op.number);
            line("movq %0, " + element(STATES, op.state));
        } else {
            load(op.state);
            bool is_flag = op.kind == OP_MARK;
            int index = op.number + (is_flag ? function.first_flag : function.first_counter);
            line(x86_hit(is_flag, element(is_flag ? FLAGS : COUNTERS, index, op.state), hits++));
        }
    }

  private:
    int hits = 0;

    void line(const std::string &instruction)
    {
        text += instruction + "\n\t";
    }

    void load(int state)
    {
        if (state != ABSENT)
            line("movq " + element(STATES, state) + ", %0");
    }

    /* With a `state`, which has been loaded, that is added to the index. */
    std::string element(Array array, int index, int state = ABSENT)
    {
        size_t operand = std::find(operands.begin(), operands.end(), array) - operands.begin();
        if (operand == operands.size())
            operands.push_back(array);
        long size = array == FLAGS ? 1 : sizeof(uint64_t);
        return std::to_string(index * size) + "(%" + std::to_string(operand + 1) +
               (state == ABSENT ? ")" : ",%0," + std::to_string(size) + ")");
    }
};

} // namespace

bool wants_batches([[maybe_unused]] const UnitFunction &function)
{
#ifdef TARGET_X32
    long probes = 0;
    for (int slot = 0; slot < function.slot_count; slot++)
        probes += function.slots[slot].count;
    return probes >= HUGE_PROBES && uses_asm() && TARGET_LP64 && ix86_asm_dialect == ASM_ATT &&
           !unit.traces && function.lookups.count == 0 && !function.volatile_states &&
           function.state_count > 0 && function.exit_slot != ABSENT && !may_have_tail_call();
#else
    return false;
#endif
}

/* Only these statements touch the three arrays, and being volatile they keep their order. */
gasm *build_batch(const UnitFunction &function, const OpList &ops, tree states)
{
    Batch batch;
    EACH (op, ops)
        batch.add(*op, function);
    vec<tree, va_gc> *inputs = nullptr;
    vec<tree, va_gc> *outputs = nullptr;
    vec_safe_push(outputs, asm_operand("=&r", create_tmp_reg(ssizetype)));
    for (Batch::Array array : batch.operands)
        vec_safe_push(inputs, asm_operand("r", build_fold_addr_expr(array == Batch::STATES ? states
                                                                    : array == Batch::FLAGS
                                                                        ? flag_array()
                                                                        : counter_array())));
    return gimple_build_asm_vec(batch.text.c_str(), inputs, outputs, nullptr, nullptr);
}
