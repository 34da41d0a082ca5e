#include "plugin/gimple/fast_accesses.h"

#include <gimple-fold.h>

#include "plugin/gimple/x86.h"

namespace
{

uint64_t constant(const HookCall &call, size_t position)
{
    tree value = call.arguments[position];
    return tree_fits_uhwi_p(value) ? tree_to_uhwi(value) : UINT64_MAX;
}

bool stores(const HookCall &call)
{
    return call.hook == HOOK_STORE_4 || call.hook == HOOK_STORE_8 || call.hook == HOOK_STORE_LONE;
}

bool is_narrow_load(const HookCall &call)
{
    return (call.hook == HOOK_LOAD_BITS || call.hook == HOOK_LOAD_SMALL) &&
           !(constant(call, 2) & ACCESS_IS_LONE);
}

/* Such an access only asks whether there is any store near it, so its cell need not be exact. */
bool is_loose(const HookCall &call)
{
    return is_narrow_load(call) ||
           ((call.hook == HOOK_FORGET || call.hook == HOOK_LOAD_BYTES) &&
            (!(constant(call, 2) & ACCESS_IS_ALIGNED) || constant(call, 1) % cell_size != 0));
}

/* One access's statement. %0 is a key or a spare register, and %1 the key's place in the cache. */
class AccessCode
{
  public:
    AccessCode(const HookCall &call, Address address, unsigned registers, tree key);
    /* `cell` is null, or that of the address's base. Then it goes into that register. */
    void find_cell(tree cell, unsigned spare);
    void load(unsigned bits);
    void load_again(unsigned bits, tree key);
    void load_narrow(unsigned bits);
    void load_bytes(uint64_t size);
    void store(unsigned bits, tree content);
    void store_bytes(uint64_t size);
    void forget(uint64_t size);
    FastCode code;

  private:
    const HookCall &call;
    Address address;
    uint64_t id;
    std::string memory, first_cell;
    int64_t cell_offset = 0;
    bool is_exact = true;

    std::string cell(uint64_t distance = 0) const;
    void test_cells(uint64_t size);
    void call_with_size(uint64_t size);
    std::string find_slot(uint64_t site, const std::string &key = "0");
    void learn_key(Hook hook, unsigned bits, const std::string &second, uint64_t site);
    void detour(Hook hook, unsigned bits, const std::string &first, const std::string &second);
    std::string read_value(unsigned bits);
    void mix_value(const std::string &value, unsigned bits);
};

AccessCode::AccessCode(const HookCall &call, Address address, unsigned registers, tree key)
    : code(registers, key), call(call), address(address), id(constant(call, 2)),
      memory(code.memory(address.base, address.offset))
{
}

void AccessCode::find_cell(tree cell, unsigned spare)
{
    first_cell = "%" + (cell ? code.input("r", cell) : std::to_string(spare));
    if (!cell) {
        look_up_cell(&code, memory, first_cell);
        return;
    }
    cell_offset = address.offset & -cell_size;
    is_exact = cell_offset == address.offset || !is_loose(call);
}

std::string AccessCode::cell(uint64_t distance) const
{
    return std::to_string(cell_offset + int64_t(distance)) + "(" + first_cell + ")";
}

/* Starts the rare part, for when a cell of so many bytes is not 0. */
void AccessCode::test_cells(uint64_t size)
{
    bool is_tight = size == 1 || id & ACCESS_IS_ALIGNED;
    uint64_t slack = (is_tight ? 0 : cell_size - 1) + (is_exact ? 0 : cell_size);
    uint64_t span = (size + slack + cell_size - 1) & -cell_size;
    if (span <= 8) {
        code.line("cmp{} $0, {}; jne @rare", {span == 8 ? "q" : "l", cell()});
    } else {
        for (uint64_t at = 0; at < span; at += 8)
            code.line("{} {}, %0", {at == 0 ? "mov" : "or", cell(std::min(at, span - 8))});
        code.line("jnz @rare");
    }
    code.start_rare();
}

void AccessCode::call_with_size(uint64_t size)
{
    code.leave_if_off();
    code.line("lea {}, %0", {memory});
    detour(call.hook, 0, "%0", immediate(uint32_t(size)));
}

/* A rare part takes no register for the cache. */
std::string AccessCode::find_slot(uint64_t site, const std::string &key)
{
    if (code.is_rare()) {
        code.line("movzwl %w{}, %k1; add {}, %1", {key, shared_word(SHARED_CACHE_EIGHTH)});
        return std::to_string(site) + "(,%1,8)";
    }
    code.line("movzwl %w{}, %k1", {key});
    return std::to_string(site) + "(" + code.cache() + ",%1,8)";
}

void AccessCode::detour(Hook hook, unsigned bits, const std::string &first,
                        const std::string &second)
{
    uint64_t how = hook | bits << DETOUR_RANGE_SHIFT;
    code.detour(how | (id & MEMBER_IS_VOLATILE ? DETOUR_IS_VOLATILE : 0), first, second,
                uint32_t(id));
}

/* Calls the hook of a load, and keeps the key in the cache if that may be. */
void AccessCode::learn_key(Hook hook, unsigned bits, const std::string &second, uint64_t site)
{
    code.leave_if_off();
    code.line("lea {}, %1", {memory});
    detour(hook, bits, "%1", second);
    code.line("jz @done");
    code.line("mov %0, {}", {find_slot(site)});
}

/* Gives the number of a general register that has the loaded value in its low bits, which may be
 * %1. */
std::string AccessCode::read_value(unsigned bits)
{
    tree value = call.arguments[1];
    for (const gassign *source; (source = assignment_to(value));) {
        tree from = gimple_assign_rhs1(source);
        bool is_view = TREE_CODE(from) == VIEW_CONVERT_EXPR;
        from = is_view ? TREE_OPERAND(from, 0) : from;
        if ((!is_view && !CONVERT_EXPR_CODE_P(gimple_assign_rhs_code(source))) ||
            TREE_CODE(from) != SSA_NAME || !can_live_longer(from))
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
    return code.input("r", value);
}

void AccessCode::mix_value(const std::string &value, unsigned bits)
{
    if (bits < 32)
        code.line(bits == 8 ? "movzbl %b{}, %k1; xor %k1, %k0" : "movzwl %w{}, %k1; xor %k1, %k0",
                  {value});
    else
        code.line(bits == 64 ? "xor %q{}, %q0" : "xor %k{}, %k0", {value});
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
    mix_value(read_value(bits), bits);
    uint64_t site = site_offset({call.hook, bits, uint32_t(id)});
    code.line(is_likely ? "cmp %0, {}; jne @rare" : "cmp %0, {}; je @done", {find_slot(site)});
    if (is_likely)
        code.start_rare();
    learn_key(call.hook, bits, "%0", site);
}

void AccessCode::load_again(unsigned bits, tree key)
{
    std::string number = code.input("r", key);
    uint64_t site = site_offset({call.hook, bits, uint32_t(id)});
    code.line("test %{}, %{}; jz @done", {number, number});
    code.line("cmp %{}, {}; jne @rare", {number, find_slot(site, number)});
    code.start_rare();
    code.line("mov %{}, %0", {number});
    learn_key(call.hook, bits, "%0", site);
}

/* The key is that of a lone member, or in a split cell the ids of the bytes. A key of 0 stands for
 * none.
 */
void AccessCode::load_narrow(unsigned bits)
{
    test_cells(bits / 8);
    std::string value = read_value(bits), mask = shared_word(SHARED_MASK);
    uint64_t site = site_offset({call.hook, bits, uint32_t(id)});
    code.line("lea {}, %0; mov %0, %1; and {}, %1; jz @blind", {memory, mask});
    code.line("add {}, %1; cmpl {}, (%1); je @split",
              {shared_word(SHARED_SHADOW), immediate(SPLIT_CELL)});
    code.line("cmpl $0, (%1); je @done; test $3, %b0; jnz @blind; mov (%1), %k0");
    mix_value(value, bits);
    code.line("jmp @key\n@split:");
    code.line("mov %0, %1; and {}, %1; shr $4, %1; add {}, %1; mov (,%1,4), %k1; add {}, %1",
              {mask, shared_word(SHARED_GROUP_NUMBERS), shared_word(SHARED_GROUPS)});
    code.line("and $15, %k0; cmp %{}{}, {}(%0,%1,4); jne @blind; add %0, %1; mov (,%1,4), %{}0",
              {bits == 8 ? "b" : "w", value, std::to_string(offsetof(ByteGroup, values)),
               bits == 8 ? "k" : "q"});
    code.line("\n@key:");
    code.line("cmp %0, {}; je @done; jmp @hook\n@blind:\n\txor %k0, %k0\n@hook:",
              {find_slot(site)});
    learn_key(HOOK_LOAD_BITS, bits, "%q" + value, site);
}

/* Like loads of eight bytes, and perhaps one of four. */
void AccessCode::load_bytes(uint64_t size)
{
    if (is_loose(call)) {
        test_cells(size);
        call_with_size(size);
        return;
    }
    std::map<uint64_t, std::string> parts;
    auto each_part = [&](auto add) {
        for (uint64_t at = 0; at < size; at += 8)
            add(std::to_string(at), at, std::min<uint64_t>(size - at, 8),
                site_offset({call.hook, at, size, uint32_t(id)}));
    };
    each_part([&](const std::string &part, uint64_t at, uint64_t count, uint64_t site) {
        const char *width = count == 8 ? "q" : "k";
        parts[at] = at ? code.memory(address.base, address.offset + int64_t(at)) : memory;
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

void AccessCode::store_bytes(uint64_t size)
{
    code.line("cmpb $0, {}; je @rare", {shared_word(SHARED_IS_DIRECT)});
    for (uint64_t at = 0; at < size; at += 8) {
        const char *width = size - at >= 8 ? "q" : "k";
        code.line("movabs ${}, %0; xor {}, %{}0; mov %{}0, {}",
                  {std::to_string(link_word(uint32_t(id), 0)),
                   code.memory(address.base, address.offset + int64_t(at)), width, width,
                   cell(at)});
    }
    code.start_rare();
    call_with_size(size);
}

/* Cells that are 0 are not written, since that might cost a page. */
void AccessCode::forget(uint64_t size)
{
    test_cells(size);
    if (!is_loose(call)) {
        code.line("cmpb $0, {}; je @hook", {shared_word(SHARED_IS_DIRECT)});
        for (uint64_t at = 0; at < size; at += 8)
            code.line("mov{} $0, {}", {size - at >= 8 ? "q" : "l", cell(at)});
        code.line("jmp @done\n@hook:");
    } else if (size == 1 || (size == 2 && id & ACCESS_IS_ALIGNED)) {
        look_up_cell(&code, memory, "%0");
        code.line("cmpl $0, (%0); je @done; cmpl {}, (%0); je @hook", {immediate(SPLIT_CELL)});
        code.line("movl $0, (%0); jmp @done\n@hook:");
    }
    call_with_size(size);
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
    case HOOK_STORE_BYTES:
        return is_aligned && size > 0 && size <= largest_fast_access && size % cell_size == 0;
    case HOOK_LOAD_BYTES:
    case HOOK_FORGET:
        return size > 0 && size <= largest_fast_access;
    default:
        return call.hook <= HOOK_STORE_8 ||
               (call.hook == HOOK_STORE_LONE && constant(call, 3) <= 16);
    }
}

Address shared_part(const HookCall &call)
{
    Address address = split_address(call.arguments[0]);
    return {address.base, is_loose(call) ? 0 : address.offset & (cell_size - 1)};
}

unsigned bits_in_cells(const HookCall &call)
{
    return has_fast_access(call) && call.hook < HOOK_LOAD_BYTES && !is_narrow_load(call)
               ? bits_of(call)
               : 0;
}

tree add_fast_access(Emitter *out, const HookCall &call, SharedCells *cells)
{
    tree cell = cells->find(out, gimple_bb(call.statement), shared_part(call));
    tree content = stores(call) ? content_of_cell(out, call) : NULL_TREE;
    Address address = split_address(call.arguments[0]);
    bool has_key = !stores(call) && call.hook != HOOK_FORGET && call.hook != HOOK_STORE_BYTES;
    unsigned spare = has_key && !is_narrow_load(call) ? 2 : 1;
    tree key = new_value(uint64_type_node);
    AccessCode path(call, {pointer_to(out, address.base), address.offset},
                    std::max(1U + has_key, spare + !cell), key);
    path.find_cell(cell, spare);
    if (stores(call))
        path.store(bits_of(call), content);
    else if (call.hook == HOOK_STORE_BYTES)
        path.store_bytes(constant(call, 1));
    else if (call.hook == HOOK_FORGET)
        path.forget(constant(call, 1));
    else if (call.hook == HOOK_LOAD_BYTES)
        path.load_bytes(constant(call, 1));
    else if (is_narrow_load(call))
        path.load_narrow(bits_of(call));
    else
        path.load(bits_of(call));
    path.code.add_to(out, !is_deferred_hook(call.statement));
    return key;
}

void add_repeated_load(Emitter *out, const HookCall &call, tree key)
{
    Address address = split_address(call.arguments[0]);
    AccessCode path(call, {pointer_to(out, address.base), address.offset}, 2, NULL_TREE);
    path.load_again(bits_of(call), key);
    path.code.add_to(out);
}
