#include "plugin/gimple/fast_accesses.h"

#include <cfgloop.h>
#include <gimple-fold.h>
#include <tree-cfg.h>
#include <tree-dfa.h>

#include "plugin/gimple/x86.h"

namespace
{

const uint64_t largest_copy = 64;
const int64_t cell_size = 4, farthest = SHADOW_REACH - 2 * largest_copy;
/* To keep the search for one that dominates short. */
const size_t most_lookups = 16;

struct Address {
    tree pointer;
    int64_t offset;
};

bool is_usable(tree value)
{
    return TREE_CODE(value) != SSA_NAME || !SSA_NAME_OCCURS_IN_ABNORMAL_PHI(value);
}

const gassign *assignment_to(tree value)
{
    return TREE_CODE(value) == SSA_NAME ? dyn_cast<gassign *>(SSA_NAME_DEF_STMT(value)) : nullptr;
}

/* The pointer that this one is a constant away from; null for none. */
Address step_back(tree pointer)
{
    const gassign *source = assignment_to(pointer);
    tree_code code = source ? gimple_assign_rhs_code(source) : TREE_CODE(pointer);
    tree first = source ? gimple_assign_rhs1(source) : pointer;
    poly_int64 offset;
    if (code == ADDR_EXPR) {
        tree base = get_addr_base_and_unit_offset(TREE_OPERAND(first, 0), &offset);
        if (base && TREE_CODE(base) == MEM_REF && cst_and_fits_in_hwi(TREE_OPERAND(base, 1)))
            return {TREE_OPERAND(base, 0),
                    offset.to_constant() + int_cst_value(TREE_OPERAND(base, 1))};
        if (base && DECL_P(base) && (source || base != TREE_OPERAND(first, 0)) &&
            is_gimple_val(build_fold_addr_expr(base)))
            return {build_fold_addr_expr(base), offset.to_constant()};
    } else if (code == POINTER_PLUS_EXPR && cst_and_fits_in_hwi(gimple_assign_rhs2(source))) {
        return {first, int_cst_value(gimple_assign_rhs2(source))};
    } else if (source && (code == SSA_NAME || CONVERT_EXPR_CODE_P(code)) &&
               POINTER_TYPE_P(TREE_TYPE(first))) {
        return {first, 0};
    }
    return {NULL_TREE, 0};
}

Address address_of(const HookCall &call)
{
    Address address = {call.arguments[0], 0};
    for (Address back; (back = step_back(address.pointer)).pointer && is_usable(back.pointer) &&
                       back.offset > -farthest && back.offset < farthest &&
                       std::abs(address.offset + back.offset) < farthest;)
        address = {back.pointer, address.offset + back.offset};
    return address;
}

/* 0 for a pointer that is not shared. */
int64_t name_of(tree pointer)
{
    if (cfun->calls_setjmp || cfun->has_nonlocal_label || !is_usable(pointer))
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

void look_up(FastCode *code, const std::string &memory, const std::string &cell)
{
    code->line("lea {}, {}; and {}, {}; add {}, {}",
               {memory, cell, shared_word(SHARED_MASK), cell, shared_word(SHARED_SHADOW), cell});
}

uint64_t constant(const HookCall &call, size_t position)
{
    tree value = call.arguments[position];
    return tree_fits_uhwi_p(value) ? tree_to_uhwi(value) : UINT64_MAX;
}

/* One access's statement. %0 is a key or a spare register, and %1 the key's place in the cache. */
class AccessCode
{
  public:
    /* `cell` is null, or that of the pointer. */
    AccessCode(const HookCall &call, Address address, tree cell, unsigned registers);
    void load(unsigned bits);
    void load_piece(unsigned bits);
    void load_bytes(uint64_t size);
    void store(unsigned bits, tree content);
    void forget(uint64_t size);
    FastCode code;

  private:
    const HookCall &call;
    Address address;
    uint64_t id;
    std::string memory, first_cell;
    int64_t cell_offset = 0;

    std::string cell(uint64_t distance = 0) const;
    std::string find_slot(uint64_t site);
    void detour(Hook hook, unsigned bits, const std::string &first, const std::string &second);
    std::string read_value(unsigned bits);
};

AccessCode::AccessCode(const HookCall &call, Address address, tree cell, unsigned registers)
    : code(registers + !cell), call(call), address(address), id(constant(call, 2))
{
    memory = code.memory(address.pointer, address.offset);
    first_cell = "%" + (cell ? code.input("r", cell) : std::to_string(registers));
    if (cell)
        cell_offset = address.offset & -cell_size;
    else
        look_up(&code, memory, first_cell);
}

std::string AccessCode::cell(uint64_t distance) const
{
    return std::to_string(cell_offset + int64_t(distance)) + "(" + first_cell + ")";
}

std::string AccessCode::find_slot(uint64_t site)
{
    code.line("movzwl %w0, %k1; add {}, %1", {shared_word(SHARED_CACHE_EIGHTH)});
    return std::to_string(site) + "(,%1,8)";
}

void AccessCode::detour(Hook hook, unsigned bits, const std::string &first,
                        const std::string &second)
{
    uint64_t how = hook | bits << DETOUR_RANGE_SHIFT;
    code.detour(how | (id & MEMBER_IS_VOLATILE ? DETOUR_IS_VOLATILE : 0), first, second,
                uint32_t(id));
}

/* Gives the number of a general register that has the loaded value, which may be %1. */
std::string AccessCode::read_value(unsigned bits)
{
    tree value = call.arguments[1];
    for (const gassign *source; (source = assignment_to(value));) {
        tree from = gimple_assign_rhs1(source);
        bool is_view = TREE_CODE(from) == VIEW_CONVERT_EXPR;
        from = is_view ? TREE_OPERAND(from, 0) : from;
        if ((!is_view && !CONVERT_EXPR_CODE_P(gimple_assign_rhs_code(source))) ||
            TREE_CODE(from) != SSA_NAME || !is_usable(from))
            break;
        tree type = TREE_TYPE(from);
        if (is_view && SCALAR_FLOAT_TYPE_P(type) && bits >= 32 && TYPE_PRECISION(type) == bits &&
            x86_has_sse_math()) {
            code.line(bits == 64 ? "%vmovq %{}, %q1" : "%vmovd %{}, %k1", {code.input("x", from)});
            return "1";
        }
        if (!(INTEGRAL_TYPE_P(type) || POINTER_TYPE_P(type)) || TYPE_PRECISION(type) > 64 ||
            (TYPE_PRECISION(type) < bits &&
             (TREE_CODE(type) != BOOLEAN_TYPE || !TYPE_UNSIGNED(type) || bits != 8)))
            break;
        value = from;
    }
    std::string number = code.input("r", value);
    if (bits < 32)
        code.line(bits == 8 ? "movzbl %b{}, %k1" : "movzwl %w{}, %k1", {number});
    return bits < 32 ? "1" : number;
}

/* The key is the cell XOR the value. A load through a plain pointer most likely finds no store. */
void AccessCode::load(unsigned bits)
{
    const char *size = bits == 64 ? "q" : "k";
    bool is_likely = id & ACCESS_NAMES_MEMBER;
    if (!is_likely) {
        code.line("cmp{} $0, {}; jne @rare", {bits == 64 ? "q" : "l", cell()});
        code.start_rare();
    }
    code.line("mov {}, %{}0", {cell(), size});
    if (is_likely)
        code.line("test %{}0, %{}0; jz @done", {size, size});
    code.line("xor %{}{}, %{}0", {size, read_value(bits), size});
    uint64_t site = site_offset({call.hook, bits, uint32_t(id)});
    code.line(is_likely ? "cmp %0, {}; jne @rare" : "cmp %0, {}; je @done", {find_slot(site)});
    if (is_likely)
        code.start_rare();
    code.leave_if_off();
    code.line("lea {}, %1", {memory});
    detour(call.hook, bits, "%1", "%0");
    code.line("jz @done");
    code.line("mov %0, {}", {find_slot(site)});
}

void AccessCode::load_piece(unsigned bits)
{
    code.line("cmpl $0, {}; jne @rare", {cell()});
    code.start_rare();
    code.leave_if_off();
    code.line("lea {}, %0", {memory});
    detour(HOOK_LOAD_BITS, bits, "%0", "%q" + read_value(bits));
}

/* Like loads of eight bytes, and perhaps one of four. */
void AccessCode::load_bytes(uint64_t size)
{
    std::map<uint64_t, std::string> parts;
    auto each_part = [&](auto add) {
        for (uint64_t at = 0; at < size; at += 8)
            add(std::to_string(at), at, std::min<uint64_t>(size - at, 8),
                site_offset({call.hook, at, size, uint32_t(id)}));
    };
    each_part([&](const std::string &part, uint64_t at, uint64_t count, uint64_t site) {
        const char *width = count == 8 ? "q" : "k";
        parts[at] = at ? code.memory(address.pointer, address.offset + int64_t(at)) : memory;
        code.line("mov {}, %{}0; test %0, %0; jz @after{}; xor {}, %{}0",
                  {cell(at), width, part, parts[at], width});
        code.line("cmp %0, {}; jne @rare{}\n@after{}:", {find_slot(site), part, part});
    });
    code.start_rare();
    each_part([&](const std::string &part, uint64_t at, uint64_t count, uint64_t site) {
        code.line("@rare{}:", {part});
        code.leave_if_off();
        code.line("lea {}, %1", {parts[at]});
        detour(HOOK_LOAD_BYTES, 0, "%1", immediate(uint32_t(count)));
        code.line("jz @after{}", {part});
        code.line("mov %0, {}; jmp @after{}", {find_slot(site), part});
    });
}

/* `content` is what the cell gets. */
void AccessCode::store(unsigned bits, tree content)
{
    std::string operand = code.input(bits == 64 ? "re" : "ri", content);
    code.line("cmpb $0, {}; je @rare", {shared_word(SHARED_IS_DIRECT)});
    if (bits < 32)
        code.line("cmpl {}, {}; je @rare", {immediate(SPLIT_CELL), cell()});
    code.line(bits == 64 ? "movq %q{}, {}" : "movl %k{}, {}", {operand, cell()});
    code.start_rare();
    code.leave_if_off();
    code.line("lea {}, %0", {memory});
    detour(call.hook, bits, "%0", "%q" + operand);
}

/* Cells that are 0 are not written, since that might cost a page. */
void AccessCode::forget(uint64_t size)
{
    bool is_aligned = id & ACCESS_IS_ALIGNED, is_whole = is_aligned && size % cell_size == 0;
    uint64_t span =
        (size + (is_aligned || size == 1 ? 0 : cell_size - 1) + cell_size - 1) & -cell_size;
    if (span <= 8) {
        code.line("cmp{} $0, {}; jne @rare", {span == 8 ? "q" : "l", cell()});
    } else {
        for (uint64_t at = 0; at < span; at += 8)
            code.line("{} {}, %0", {at == 0 ? "mov" : "or", cell(std::min(at, span - 8))});
        code.line("jnz @rare");
    }
    code.start_rare();
    if (is_whole) {
        code.line("cmpb $0, {}; je @hook", {shared_word(SHARED_IS_DIRECT)});
        for (uint64_t at = 0; at < size; at += 8)
            code.line("mov{} $0, {}", {size - at >= 8 ? "q" : "l", cell(at)});
        code.line("jmp @done\n@hook:");
    }
    code.leave_if_off();
    code.line("lea {}, %0", {memory});
    detour(HOOK_FORGET, 0, "%0", immediate(uint32_t(size)));
}

bool stores(const HookCall &call)
{
    return call.hook == HOOK_STORE_4 || call.hook == HOOK_STORE_8 || call.hook == HOOK_STORE_LONE;
}

unsigned bits_of(const HookCall &call)
{
    return call.hook == HOOK_LOAD_4 || call.hook == HOOK_STORE_4   ? 32
           : call.hook == HOOK_LOAD_8 || call.hook == HOOK_STORE_8 ? 64
                                                                   : unsigned(constant(call, 3));
}

tree content_of_cell(Emitter *out, const HookCall &call)
{
    unsigned bits = bits_of(call);
    uint32_t id = uint32_t(constant(call, 2));
    tree type = bits == 64 ? uint64_type_node : uint32_type_node;
    tree mark = build_int_cstu(type, bits == 64 ? link_word(id, 0)
                                                : id ^ (bits < 32 ? lone_mark(bits) : 0));
    tree value = gimple_convert(&out->statements, build_nonstandard_integer_type(bits, true),
                                call.arguments[1]);
    return gimple_build(&out->statements, BIT_XOR_EXPR, type,
                        gimple_convert(&out->statements, type, value), mark);
}

} // namespace

bool has_fast_access(const HookCall &call)
{
    if (call.hook < HOOK_LOAD_4 || call.hook > HOOK_FORGET ||
        !POINTER_TYPE_P(TREE_TYPE(call.arguments[0])) || constant(call, 2) == UINT64_MAX)
        return false;
    bool is_aligned = constant(call, 2) & ACCESS_IS_ALIGNED;
    uint64_t size = constant(call, 1);
    switch (call.hook) {
    case HOOK_LOAD_BITS:
    case HOOK_LOAD_SMALL:
        return is_aligned && (constant(call, 3) == 8 || constant(call, 3) == 16);
    case HOOK_LOAD_BYTES:
        return is_aligned && size > 0 && size <= largest_copy && size % cell_size == 0;
    case HOOK_FORGET:
        return size > 0 && size <= largest_copy;
    default:
        return call.hook <= HOOK_STORE_8 ||
               (call.hook == HOOK_STORE_LONE && constant(call, 3) <= 16);
    }
}

void FastAccesses::count(const HookCall &call)
{
    Address address = address_of(call);
    bases[{name_of(address.pointer), address.offset & (cell_size - 1)}].uses++;
}

/* Null if the access had better look for itself. */
tree FastAccesses::share_cell(Emitter *out, basic_block block, tree pointer, int64_t offset)
{
    if (!name_of(pointer))
        return NULL_TREE;
    Base &base = bases[{name_of(pointer), offset}];
    base.uses--;
    for (auto [home, cell] : base.cells)
        if (dominated_by_p(CDI_DOMINATORS, block, home))
            return cell;
    basic_block home = outside_loops(block, pointer);
    if (home == block && base.uses == 0)
        return NULL_TREE;
    tree cell = new_value(uint64_type_node);
    FastCode code(1, cell);
    look_up(&code, code.memory(pointer, offset), "%0");
    Emitter earlier(UNKNOWN_LOCATION);
    code.add_to(home == block ? out : &earlier);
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

void FastAccesses::add(Emitter *out, const HookCall &call)
{
    Address address = address_of(call);
    tree cell = share_cell(out, gimple_bb(call.statement), address.pointer,
                           address.offset & (cell_size - 1));
    tree content = stores(call) ? content_of_cell(out, call) : NULL_TREE;
    AccessCode path(call, address, cell, stores(call) || call.hook == HOOK_FORGET ? 1 : 2);
    if (stores(call))
        path.store(bits_of(call), content);
    else if (call.hook == HOOK_FORGET)
        path.forget(constant(call, 1));
    else if (call.hook == HOOK_LOAD_BYTES)
        path.load_bytes(constant(call, 1));
    else if (call.hook <= HOOK_LOAD_8 || constant(call, 2) & ACCESS_IS_LONE)
        path.load(bits_of(call));
    else
        path.load_piece(bits_of(call));
    path.code.add_to(out, !is_deferred_hook(call.statement));
}
