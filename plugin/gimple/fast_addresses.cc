#include "plugin/gimple/fast_addresses.h"

#include <cfgloop.h>
#include <tree-cfg.h>
#include <tree-dfa.h>

namespace
{

const int64_t farthest = SHADOW_REACH - 2 * largest_fast_access;
/* To keep the search for one that dominates short. */
const size_t most_lookups = 16;

bool can_be_base(tree value)
{
    tree type = TREE_TYPE(value);
    return (POINTER_TYPE_P(type) || (INTEGRAL_TYPE_P(type) && TREE_CODE(value) == SSA_NAME)) &&
           TYPE_PRECISION(type) == POINTER_SIZE && can_live_longer(value);
}

Address step_to_object(tree object, bool is_computed)
{
    poly_int64 offset;
    tree base = get_addr_base_and_unit_offset(object, &offset);
    bool is_indirect =
        base && (TREE_CODE(base) == MEM_REF ||
                 (TREE_CODE(base) == TARGET_MEM_REF && !TMR_INDEX(base) && !TMR_INDEX2(base)));
    if (is_indirect && cst_and_fits_in_hwi(TREE_OPERAND(base, 1)))
        return {TREE_OPERAND(base, 0), offset.to_constant() + int_cst_value(TREE_OPERAND(base, 1))};
    if (base && DECL_P(base) && (is_computed || base != object) &&
        is_gimple_val(build_fold_addr_expr(base)))
        return {build_fold_addr_expr(base), offset.to_constant()};
    return {NULL_TREE, 0};
}

/* What this is a constant away from; null for nothing. */
Address step_back(tree value)
{
    const gassign *source = assignment_to(value);
    tree_code code = source ? gimple_assign_rhs_code(source) : TREE_CODE(value);
    tree first = source ? gimple_assign_rhs1(source) : value;
    if (code == ADDR_EXPR)
        return step_to_object(TREE_OPERAND(first, 0), source);
    if ((code == POINTER_PLUS_EXPR || code == PLUS_EXPR) &&
        cst_and_fits_in_hwi(gimple_assign_rhs2(source)))
        return {first, int_cst_value(gimple_assign_rhs2(source))};
    return {source && (code == SSA_NAME || CONVERT_EXPR_CODE_P(code)) ? first : NULL_TREE, 0};
}

/* 0 for a pointer that is not shared. */
int64_t name_of(tree pointer)
{
    if (cfun->calls_setjmp || cfun->has_nonlocal_label || !can_live_longer(pointer))
        return 0;
    if (TREE_CODE(pointer) == SSA_NAME)
        return SSA_NAME_VERSION(pointer);
    bool is_variable = TREE_CODE(pointer) == ADDR_EXPR && DECL_P(TREE_OPERAND(pointer, 0)) &&
                       !is_global_var(TREE_OPERAND(pointer, 0));
    return is_variable ? -1 - int64_t(DECL_UID(TREE_OPERAND(pointer, 0))) : 0;
}

/* The block before the outermost loop around this one in which the pointer stays; or that itself.
 */
basic_block outside_loops(basic_block block, tree pointer)
{
    gimple *source = TREE_CODE(pointer) == SSA_NAME ? SSA_NAME_DEF_STMT(pointer) : nullptr;
    basic_block home = source ? gimple_bb(source) : nullptr;
    while (current_loops && loop_outer(block->loop_father)) {
        basic_block before = get_immediate_dominator(CDI_DOMINATORS, block->loop_father->header);
        if (!before || before->index == ENTRY_BLOCK ||
            (home &&
             (!dominated_by_p(CDI_DOMINATORS, before, home) ||
              (before == home && gimple_code(source) != GIMPLE_PHI && stmt_ends_bb_p(source)))))
            break;
        block = before;
    }
    return block;
}

} // namespace

bool can_live_longer(tree value)
{
    return TREE_CODE(value) != SSA_NAME || !SSA_NAME_OCCURS_IN_ABNORMAL_PHI(value);
}

const gassign *assignment_to(tree value)
{
    return TREE_CODE(value) == SSA_NAME ? dyn_cast<gassign *>(SSA_NAME_DEF_STMT(value)) : nullptr;
}

Address split_address(tree pointer)
{
    Address address = {pointer, 0};
    for (Address back; (back = step_back(address.base)).base && can_be_base(back.base) &&
                       back.offset > -farthest && back.offset < farthest &&
                       std::abs(address.offset + back.offset) < farthest;)
        address = {back.base, address.offset + back.offset};
    return address;
}

tree pointer_to(Emitter *out, tree base)
{
    return POINTER_TYPE_P(TREE_TYPE(base)) ? base : out->compute(ptr_type_node, NOP_EXPR, base);
}

void look_up_cell(FastCode *code, const std::string &memory, const std::string &cell)
{
    code->line("lea {}, {}; and {}, {}; add {}, {}",
               {memory, cell, shared_word(SHARED_MASK), cell, shared_word(SHARED_SHADOW), cell});
}

void SharedCells::expect(Address address)
{
    bases[{name_of(address.base), address.offset}].uses++;
}

tree SharedCells::find(Emitter *out, basic_block block, Address address)
{
    if (!name_of(address.base))
        return NULL_TREE;
    Base &base = bases[{name_of(address.base), address.offset}];
    base.uses--;
    for (auto [home, cell] : base.cells)
        if (dominated_by_p(CDI_DOMINATORS, block, home))
            return cell;
    basic_block home = outside_loops(block, address.base);
    if (home == block && base.uses == 0)
        return NULL_TREE;
    Emitter earlier(UNKNOWN_LOCATION);
    out = home == block ? out : &earlier;
    tree cell = new_value(uint64_type_node);
    FastCode code(1, cell);
    look_up_cell(&code, code.memory(pointer_to(out, address.base), address.offset), "%0");
    code.add_to(out);
    gimple_stmt_iterator last = gsi_last_bb(home);
    if (!gsi_end_p(last) && stmt_ends_bb_p(gsi_stmt(last)))
        gsi_insert_seq_before(&last, earlier.statements, GSI_SAME_STMT);
    else
        gsi_insert_seq_after(&last, earlier.statements, GSI_NEW_STMT);
    if (base.cells.size() == most_lookups)
        base.cells.pop_back();
    base.cells.emplace_back(home, cell);
    return cell;
}
