/* The probes after a tail call must run when it returns, and not if it does not, but no frame is
 * left to run them. So it stays an ordinary call until such calls at the same place nest deeply.
 * Deeper ones jump, and only count that they did. When the innermost ordinary one returns, they all
 * have, and it runs its epilogue once more for each:
 *
 *     row = &table[hash(frame / region) + hash(inputs)];
 *     old = *row;
 *     step = old.frame - frame;
 *     depth = step < region ? old.depth + min(step, longest_step) : 0;
 *     if (depth >= deep) {
 *         row->jumps++;
 *         return g();
 *     }
 *     row->frame = frame, row->depth = depth;
 *     r = g();
 *     jumps = row->jumps - old.jumps;
 *     *row = old;
 *     for (; jumps > 0; jumps--)
 *         epilogue;
 *     epilogue;
 *     return r;
 *
 * The frame's address picks the row, so that threads and coroutines have their own with no
 * thread-local storage, which not every program has. It also tells a row that an exception or a
 * longjmp has left stale: the next call is not below that frame. The epilogue's inputs pick it
 * too, so that a call makes up only for those whose epilogue would have counted the same.
 */
#include "plugin/gcc/tail_calls.h"

#include "plugin/gcc/emitter.h"

#include <cfghooks.h>
#include <cgraph.h>
#include <tree-cfg.h>
#include <tree-phinodes.h>

namespace
{

/* In bytes of stack. One large frame does not make a recursion. */
const int deep = 32 * 1024;
const int longest_step = 1024;
const int region_bits = 20;

const int row_bits = 6;
const uint64_t golden_ratio = 0x9e3779b97f4a7c15;

enum Field {
    FRAME,
    DEPTH,
    JUMPS,
    FIELD_COUNT
};

tree define_table()
{
    static int count;
    std::string name = "__blkflow_deep." + std::to_string(count++);
    tree table = build_decl(BUILTINS_LOCATION, VAR_DECL, get_identifier(name.c_str()),
                            build_array_type_nelts(sizetype, FIELD_COUNT << row_bits));
    TREE_STATIC(table) = TREE_ADDRESSABLE(table) = TREE_USED(table) = 1;
    DECL_ARTIFICIAL(table) = DECL_IGNORED_P(table) = 1;
    SET_DECL_ASSEMBLER_NAME(table, DECL_NAME(table));
    varpool_node::finalize_decl(table);
    return table;
}

class DeepCall
{
  public:
    explicit DeepCall(const TailFork &fork) : fork(fork), out(gimple_location(fork.call))
    {
    }
    void run(const std::vector<tree> &inputs);

  private:
    const TailFork &fork;
    Emitter out;
    tree table = define_table();
    tree row = NULL_TREE; /* its address */

    tree compute(tree_code code, tree first, tree second)
    {
        return out.compute(sizetype, code, first, second);
    }
    tree member(Field field) const
    {
        return as_volatile(
            build2(MEM_REF, sizetype, row,
                   build_int_cst(TREE_TYPE(row), field * int_size_in_bytes(sizetype))));
    }
    tree load(Field field)
    {
        return out.compute(sizetype, MEM_REF, member(field));
    }
    void store(Field field, tree value)
    {
        out.add(gimple_build_assign(member(field), value));
    }
    void put_before(gimple_stmt_iterator at)
    {
        gsi_insert_seq_before(&at, std::exchange(out.statements, nullptr), GSI_SAME_STMT);
    }
    tree find_frame();
    void find_row(tree frame, const std::vector<tree> &inputs);
    tree find_depth(tree step, tree old_depth);
    edge branch_if_positive(basic_block block, tree number, basic_block target,
                            profile_probability probability);
    void repeat_epilogue(edge onward, tree times);
};

tree DeepCall::find_frame()
{
    gcall *call = gimple_build_call(builtin_decl_explicit(BUILT_IN_DWARF_CFA), 0);
    gimple_call_set_lhs(call, make_ssa_name(ptr_type_node));
    gimple_call_set_nothrow(call, true);
    out.add(call);
    return out.compute(sizetype, NOP_EXPR, gimple_call_lhs(call));
}

void DeepCall::find_row(tree frame, const std::vector<tree> &inputs)
{
    int width = TYPE_PRECISION(sizetype);
    tree hash = compute(MULT_EXPR, compute(RSHIFT_EXPR, frame, size_int(region_bits)),
                        build_int_cstu(sizetype, golden_ratio >> (64 - width)));
    tree number = compute(RSHIFT_EXPR, hash, size_int(width - row_bits));
    for (tree input : inputs)
        number = compute(PLUS_EXPR, compute(MULT_EXPR, number, size_int(5)),
                         out.compute(sizetype, NOP_EXPR, input));
    if (!inputs.empty())
        number = compute(BIT_AND_EXPR, number, size_int((1 << row_bits) - 1));
    tree offset = compute(MULT_EXPR, number, size_int(FIELD_COUNT * int_size_in_bytes(sizetype)));
    row = out.compute(build_pointer_type(sizetype), POINTER_PLUS_EXPR, build_fold_addr_expr(table),
                      offset);
}

tree DeepCall::find_depth(tree step, tree old_depth)
{
    tree sum = compute(PLUS_EXPR, old_depth, compute(MIN_EXPR, step, size_int(longest_step)));
    tree is_nested = out.compute(boolean_type_node, LT_EXPR, step, size_int(1 << region_bits));
    tree depth = make_ssa_name(sizetype);
    out.add(gimple_build_assign(depth, COND_EXPR, is_nested, sum, size_zero_node));
    return depth;
}

/* The block's one edge becomes the false one. Gives the true one. */
edge DeepCall::branch_if_positive(basic_block block, tree number, basic_block target,
                                  profile_probability probability)
{
    out.add(gimple_build_cond(GT_EXPR, number, ssize_int(0), NULL_TREE, NULL_TREE));
    append(block, std::exchange(out.statements, nullptr));
    single_succ_edge(block)->flags = EDGE_FALSE_VALUE;
    single_succ_edge(block)->probability = probability.invert();
    edge taken = make_edge(block, target, EDGE_TRUE_VALUE);
    taken->probability = probability;
    return taken;
}

void DeepCall::repeat_epilogue(edge onward, tree times)
{
    basic_block start = onward->src, epilogue = onward->dest;
    profile_probability rarely = profile_probability::very_unlikely();
    basic_block head = add_block_after(start, start->count.apply_probability(rarely));
    basic_block latch = add_block_after(head, head->count);
    edge entry = branch_if_positive(start, times, head, rarely);
    copy_epilogue(epilogue, head, latch);
    make_single_succ_edge(latch, epilogue, 0);
    tree left = make_ssa_name(ssizetype);
    tree fewer = out.compute(ssizetype, MINUS_EXPR, left, ssize_int(1));
    edge back = branch_if_positive(latch, fewer, head, profile_probability::even());
    gphi *join = create_phi_node(left, head);
    add_phi_arg(join, times, entry, UNKNOWN_LOCATION);
    add_phi_arg(join, fewer, back, UNKNOWN_LOCATION);
}

void DeepCall::run(const std::vector<tree> &inputs)
{
    tree frame = find_frame();
    find_row(frame, inputs);
    tree old[] = {load(FRAME), load(DEPTH), load(JUMPS)};
    tree depth = find_depth(compute(MINUS_EXPR, old[FRAME], frame), old[DEPTH]);
    auto *test = as_a<gcond *>(gsi_stmt(gsi_last_bb(fork.fork)));
    put_before(gsi_for_stmt(test));
    gimple_cond_set_condition(test, GE_EXPR, depth, size_int(deep));
    update_stmt(test);

    store(JUMPS, compute(PLUS_EXPR, old[JUMPS], size_one_node));
    put_before(gsi_after_labels(fork.jump));

    store(FRAME, frame);
    store(DEPTH, depth);
    put_before(gsi_for_stmt(fork.call));
    edge onward = split_block(gimple_bb(fork.call), fork.call);
    tree jumps = out.compute(ssizetype, NOP_EXPR, compute(MINUS_EXPR, load(JUMPS), old[JUMPS]));
    for (Field field : {FRAME, DEPTH, JUMPS})
        store(field, old[field]);
    repeat_epilogue(onward, jumps);
}

} // namespace

void jump_when_deep(const TailFork &fork, const Epilogue &epilogue)
{
    DeepCall(fork).run(epilogue.inputs);
}
