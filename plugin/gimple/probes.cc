#include "plugin/gimple/probes.h"

#include "plugin/gcc/passes.h"
#include "plugin/gimple/accesses.h"
#include "plugin/gimple/bases.h"
#include "plugin/gimple/code.h"
#include "plugin/gimple/hidden_warnings.h"
#include "plugin/gimple/huge.h"
#include "plugin/gimple/ir.h"
#include "plugin/gimple/links.h"
#include "plugin/gimple/note.h"
#include "plugin/gimple/pass_filter.h"
#include "plugin/gimple/placeholders.h"
#include "plugin/gimple/tail_calls.h"
#include "plugin/gimple/trace.h"
#include "plugin/slots/hints.h"
#include "plugin/slots/slots.h"
#include "plugin/slots/wrappers.h"
#include "plugin/source/twin.h"

namespace
{

gimple *build_step(unsigned stop)
{
    return gimple_build_call(step_function(), 1, build_int_cstu(unsigned_type_node, stop));
}

/* Turns the probes of one function into statements. */
class Filler
{
  public:
    explicit Filler(const UnitFunction &function)
        : function(function), states(size_t(function.state_count)), links(function)
    {
        if (!wants_batches(function))
            return;
        batch_states = create_tmp_var(build_array_type_nelts(ssizetype, states.size()), "blkflow");
        TREE_ADDRESSABLE(batch_states) = 1;
    }

    gimple_seq probes_of(int slot, location_t location, tree state_array = NULL_TREE)
    {
        frame = state_array;
        out = Emitter(location);
        const OpList &ops = function.slots[slot];
        if (batch_states && ops.count > 0)
            out.add_volatile(build_batch(function, ops, batch_states));
        else
            EACH (op, ops)
                emit(*op);
        if (!deferred.empty())
            out.add(build_placeholder(deferred, function.slot_traits[slot]));
        deferred.clear();
        links.add_probes(&out, slot);
        return out.statements;
    }

  private:
    const UnitFunction &function;
    std::vector<tree> states;
    LinkFiller links;
    tree frame = NULL_TREE; /* the address of the states, if they are not locals */
    tree batch_states = NULL_TREE;
    tree lookups = NULL_TREE;
    Emitter out{UNKNOWN_LOCATION};
    std::vector<CodeHit> deferred;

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

    /* A placeholder comes at the end of its slot, and needs the value as it is now. */
    tree read_state(int index)
    {
        if (index == ABSENT)
            return NULL_TREE;
        tree value = state(index);
        return out.compute(ssizetype, TREE_CODE(value), value);
    }

    void set_state(int index, tree value)
    {
        out.add(gimple_build_assign(state(index), value));
    }

    void look_up(const Op &op)
    {
        if (!lookups)
            lookups = define_lookups(function.lookups);
        tree entry = out.element(lookups, op.number, read_state(op.state));
        entry = out.compute(TREE_TYPE(entry), ARRAY_REF, entry);
        set_state(op.state, out.compute(ssizetype, NOP_EXPR, entry));
    }

    void hit(const Op &op)
    {
        bool is_flag = op.kind == OP_MARK;
        int first = is_flag ? function.first_flag : function.first_counter;
        CodeHit made = {is_flag, first + op.number, read_state(op.state)};
        if (optimize || !uses_asm() || has_instrumentation())
            deferred.push_back(made);
        else
            out.add_unoptimized_hit(made);
    }

    void emit(const Op &op)
    {
        if (op.kind == OP_SET)
            set_state(op.state, ssize_int(op.number));
        else if (op.kind == OP_ADD)
            set_state(op.state, out.compute(ssizetype, PLUS_EXPR, read_state(op.state),
                                            ssize_int(op.number)));
        else if (op.kind == OP_LOOK_UP)
            look_up(op);
        else if (op.kind == OP_COPY)
            set_state(op.state, read_state(op.number));
        else if (op.kind == OP_TRACE)
            out.add(build_step(unsigned(function.first_stop + op.number)));
        else
            hit(op);
    }
};

/* A wrapper in a part of the tree that no probe can go into, such as the size in a type. */
void drop_wrapper(gimple_stmt_iterator *at)
{
    gimple *call = gsi_stmt(*at);
    tree result = gimple_call_lhs(call);
    gimple *copy =
        result ? gimple_build_assign(result, gimple_call_arg(call, 0)) : gimple_build_nop();
    gsi_replace(at, copy, true);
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

void fill_guests(function *compiled)
{
    std::map<int, Filler> fillers;
    basic_block block;
    FOR_EACH_BB_FN(block, compiled)
    for (gimple_stmt_iterator at = gsi_start_bb(block); !gsi_end_p(at); gsi_next(&at)) {
        auto [index, bb] = guest_of_slot(gsi_stmt(at));
        if (index == ABSENT)
            continue;
        UnitFunction &guest = unit.functions.at[index];
        unit_reserve(&unit, &guest);
        Filler &filler = fillers.try_emplace(index, guest).first->second;
        gsi_insert_seq_before(&at, filler.probes_of(bb, location_beside(at)), GSI_SAME_STMT);
        TREE_READONLY(compiled->decl) = DECL_PURE_P(compiled->decl) = 0;
    }
}

/* `holder = f(); slot; x = holder;` becomes `x = f(); slot;`. GCC would copy the structure member
 * by member, and then find no tail call. */
void skip_holder(gimple_stmt_iterator at)
{
    gimple *call = gsi_stmt(at);
    tree holder = is_gimple_call(call) ? gimple_call_lhs(call) : NULL_TREE;
    if (!holder || !is_structure_holder(holder))
        return;
    do
        gsi_next_nondebug(&at);
    while (!gsi_end_p(at) && is_slot(gsi_stmt(at)));
    gimple *copy = gsi_end_p(at) ? nullptr : gsi_stmt(at);
    if (!copy || !gimple_assign_single_p(copy) || gimple_assign_rhs1(copy) != holder)
        return;
    tree target = gimple_assign_lhs(copy);
    if (!auto_var_in_fn_p(target, cfun->decl) || TREE_ADDRESSABLE(target) ||
        TREE_THIS_VOLATILE(target))
        return;
    gimple_call_set_lhs(call, target);
    gsi_remove(&at, true);
}

void fill_block(basic_block block, Filler *filler, int exit_slot)
{
    gimple_stmt_iterator at = gsi_start_bb(block);
    while (!gsi_end_p(at)) {
        if (is_wrapper(gsi_stmt(at)))
            drop_wrapper(&at);
        skip_holder(at);
        gimple *statement = gsi_stmt(at);
        int slot = slot_of(statement, exit_slot);
        tree states = states_of_slot(statement);
        if (filler && slot != ABSENT)
            gsi_insert_seq_before(&at, filler->probes_of(slot, location_beside(at), states),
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

const gimple *first_slot(function *compiled)
{
    basic_block block;
    FOR_EACH_BB_FN(block, compiled)
    for (gimple_stmt_iterator at = gsi_start_bb(block); !gsi_end_p(at); gsi_next(&at))
        if (is_slot(gsi_stmt(at)))
            return gsi_stmt(at);
    return nullptr;
}

unsigned fill_slots(function *compiled)
{
    basic_block block;
    int index = function_of(compiled->decl, first_slot(compiled));
    std::optional<Accesses> accesses;
    if (wants_access_probes(compiled->decl))
        accesses.emplace(compiled);
    describe_code(compiled, index);
    respect_segment(compiled);
    fill_guests(compiled);
    if (index == ABSENT) {
        if (accesses)
            accesses->add_probes();
        FOR_EACH_BB_FN(block, compiled)
        fill_block(block, nullptr, ABSENT);
        announce_in_resolver(compiled);
        return 0;
    }
    /* With -flto, GCC soon forgets what a constructor or destructor is a variant of. */
    if (DECL_ABSTRACT_ORIGIN(compiled->decl))
        expect_slots(compiled->decl, index);
    UnitFunction *function = &unit.functions.at[index];
    unit_reserve(&unit, function);
    translate_function(compiled, index);
    spare_optimizer(compiled);
    apply_loop_hints();
    if (accesses)
        accesses->add_probes();
    if (hides_warnings(*function))
        suspect_warning();
    Filler filler(*function);
    int exit_slot = function->exit_slot;
    if (exit_slot != ABSENT && has_musttail())
        lift_slots_over_musttail(gimple_build_call_from_tree(
            build_slot(compiled->decl, std::exchange(exit_slot, ABSENT)), NULL_TREE));
    FOR_EACH_BB_FN(block, compiled)
    fill_block(block, &filler, exit_slot);
    if (function->exit_slot != ABSENT)
        gsi_insert_seq_on_edge_immediate(single_succ_edge(ENTRY_BLOCK_PTR_FOR_FN(compiled)),
                                         filler.probes_of(0, UNKNOWN_LOCATION));
    if (unit.traces && compiled->calls_setjmp)
        FOR_EACH_BB_FN(block, compiled)
    announce_vfork(block);
    announce_in_resolver(compiled);
    /* It has side effects now. */
    TREE_READONLY(compiled->decl) = DECL_PURE_P(compiled->decl) = 0;
    return TODO_cleanup_cfg;
}

} // namespace

void register_probe_pass()
{
    add_function_pass("blkflow", {PASS_POS_INSERT_AFTER, "cfg"}, nullptr, fill_slots);
}
