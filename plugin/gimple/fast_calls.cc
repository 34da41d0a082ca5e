#include "plugin/gimple/fast_calls.h"

#include "plugin/gimple/fast_addresses.h"

namespace
{

/* The key of a site whose links are constant. */
const uint32_t constant_key = 0x6c1e5d37;
/* The word of a call also differs in its high half, so its hash is the top of this product. */
const char multiply_key[] = "imul $0x61c88647";

bool is_constant(tree value)
{
    return TREE_CODE(value) == INTEGER_CST;
}

uint64_t number_of(tree value)
{
    return is_constant(value) ? TREE_INT_CST_LOW(value) : UINT64_MAX;
}

tree join_halves(Emitter *out, tree high, tree low)
{
    tree type = uint64_type_node;
    return out->compute(type, BIT_XOR_EXPR,
                        out->compute(type, LSHIFT_EXPR, high, word_constant(32)),
                        out->compute(type, BIT_AND_EXPR, low, word_constant(UINT32_MAX)));
}

/* Into %0, and gives the key's operand. The id of a store has the hash that it has in a load. A key
 * with several origins is often 0, since its parameter has been defined again. */
std::string hash_key(FastCode *code, tree key, bool is_store)
{
    std::string number = code->input("r", key);
    if (TREE_CODE(key) == SSA_NAME && is_a<gphi *>(SSA_NAME_DEF_STMT(key)))
        code->line("test %q{}, %q{}; jz @done", {number, number});
    if (is_store)
        code->line("movzwl %w{}, %k0", {number});
    else
        code->line("{}, %q{}, %0; shr $48, %0", {multiply_key, number});
    return "%q" + number;
}

void add_detour(FastCode *code, const HookCall &call)
{
    const std::vector<tree> &given = call.arguments;
    if (call.hook == HOOK_PASS && is_constant(given[0]))
        code->detour(HOOK_LINK,
                     immediate(passed_source(number_of(given[0]), unsigned(number_of(given[1])))),
                     immediate(uint32_t(number_of(given[2]))), 0);
    else
        code->detour(call.hook, code->pushable(given[0]), code->pushable(given[1]),
                     call.hook == HOOK_PASS ? uint32_t(number_of(given[2])) : 0);
}

std::string in_frame(size_t offset)
{
    return "%%fs:" + std::to_string(offset) + "(%0)";
}

void find_frame(FastCode *code)
{
    code->line("mov {}, %0; test %0, %0; jz @done", {shared_word(SHARED_FRAME)});
}

void add_call(Emitter *out, const std::vector<tree> &given)
{
    FastCode code(1);
    find_frame(&code);
    if (number_of(given[2]) > FIRST_CHOICES)
        code.line("movq %{}, {}",
                  {code.input("re", given[1]), in_frame(offsetof(CallFrame, choices))});
    code.line("movq %{}, {}", {code.input("re", given[0]), in_frame(offsetof(CallFrame, call))});
    code.add_to(out);
}

void add_aim(Emitter *out, tree target)
{
    FastCode code(2);
    find_frame(&code);
    std::string call = in_frame(offsetof(CallFrame, call));
    code.line("mov {}, %1; mov %1, {}; mov %{}, {}; movq {}, {}",
              {call, in_frame(offsetof(CallFrame, aimed)), code.input("r", target),
               in_frame(offsetof(CallFrame, target)), immediate(AIMED_CALL), call});
    code.add_to(out);
}

void add_enter(Emitter *out, const std::vector<tree> &given, tree result)
{
    bool has_address = !integer_zerop(given[0]);
    FastCode code(has_address ? 3 : 2, result);
    find_frame(&code);
    code.line("mov %0, %1; mov %%fs:{}(%1), %0; movq $0, %%fs:{}(%1); cmp {}, %0; je @rare",
              {std::to_string(offsetof(CallFrame, call)), std::to_string(offsetof(CallFrame, call)),
               immediate(AIMED_CALL)});
    code.start_rare();
    code.line("xor %k0, %k0");
    if (has_address) {
        uint32_t id = uint32_t(number_of(given[1]));
        code.line("cmp %{}, %%fs:{}(%1); jne @done; mov %%fs:{}(%1), %0",
                  {code.input("r", given[0]), std::to_string(offsetof(CallFrame, target)),
                   std::to_string(offsetof(CallFrame, aimed))});
        code.line("mov {}, %2", {shared_word(SHARED_CACHE)});
        std::string slot = std::to_string(site_offset({HOOK_ENTER, id})) + "(%2,%1,8)";
        code.line("{}, %0, %1; shr $48, %1; cmp %0, {}; je @done", {multiply_key, slot});
        code.leave_if_off();
        code.detour(HOOK_LINK, immediate(id), "%0", 0);
        code.line("mov %0, {}", {slot});
    }
    code.add_to(out);
}

void add_choices(Emitter *out, tree result)
{
    FastCode code(1, result);
    find_frame(&code);
    code.line("mov {}, %0", {in_frame(offsetof(CallFrame, choices))});
    code.add_to(out);
}

void add_leave(Emitter *out, const std::vector<tree> &given)
{
    FastCode code(1);
    find_frame(&code);
    size_t returned = offsetof(CallFrame, returned);
    code.line("movl {}, {}; movl {}, {}",
              {immediate(uint32_t(number_of(given[1]))), in_frame(returned),
               is_constant(given[0]) ? immediate(uint32_t(number_of(given[0])))
                                     : "%k" + code.input("r", given[0]),
               in_frame(returned + sizeof(uint32_t))});
    code.add_to(out);
}

void add_lent(Emitter *out, const std::vector<tree> &given)
{
    FastCode code(2);
    find_frame(&code);
    uint64_t size = number_of(given[1]), callee = number_of(given[2]);
    size_t half = callee >> 32 ? sizeof(uint32_t) : 0;
    code.line("cmpl {}, {}; jne @rare", {immediate(uint32_t(callee >> 8 * half)),
                                         in_frame(offsetof(CallFrame, returned) + half)});
    code.start_rare();
    std::string memory = code.memory(given[0], 0);
    if (size <= largest_fast_access) {
        code.line("lea {}, %0; test $3, %b0; jnz @hook", {memory});
        look_up_cell(&code, memory, "%0");
        code.line("xor %k1, %k1");
        uint64_t span = std::max<uint64_t>((size + cell_size - 1) & -cell_size, 8), last = span - 8;
        for (uint64_t at = 0; at < span; at += 8)
            code.line("or {}(%0), %1", {std::to_string(std::min(at, last))});
        code.line("jz @done\n@hook:");
    }
    code.leave_if_off();
    code.line("lea {}, %0", {memory});
    code.detour(HOOK_FORGET, "%0", immediate(uint32_t(size)), 0);
    code.add_to(out);
}

} // namespace

tree key_of_link(const HookCall &call)
{
    tree source = call.arguments[0], sink = call.arguments.back();
    return is_constant(sink)     ? (is_constant(source) ? integer_zero_node : source)
           : is_constant(source) ? sink
                                 : NULL_TREE;
}

bool is_link_of_store(const HookCall &call)
{
    tree sink = call.arguments.back();
    return !is_constant(call.arguments[0]) && is_constant(sink) &&
           number_of(sink) & ACCESS_NAMES_MEMBER;
}

bool is_idle_link(const HookCall &call)
{
    return integer_zerop(call.arguments[0]) || integer_zerop(call.arguments.back());
}

void add_fast_links(Emitter *out, const std::vector<HookCall> &calls)
{
    std::map<std::vector<uint64_t>, const HookCall *> links;
    for (const HookCall &call : calls) {
        std::vector<uint64_t> link = {call.hook};
        for (tree argument : call.arguments)
            link.push_back(number_of(argument));
        links.emplace(link, &call);
    }
    std::vector<uint64_t> meaning;
    for (const auto &link : links)
        meaning.insert(meaning.end(), link.first.begin(), link.first.end());
    tree key = key_of_link(calls[0]);
    key = key ? key : join_halves(out, calls[0].arguments[0], calls[0].arguments[1]);
    FastCode code(is_constant(key) ? 0 : 1);
    std::string kept = is_constant(key) ? immediate(constant_key)
                                        : hash_key(&code, key, is_link_of_store(calls[0]));
    std::string slot = std::to_string(site_offset(meaning)) + "(" + code.cache() +
                       (is_constant(key) ? ")" : ",%0,8)");
    code.line("cmpq {}, {}; jne @rare", {kept, slot});
    code.start_rare();
    code.leave_if_off();
    for (const auto &link : links)
        add_detour(&code, *link.second);
    code.line("movq {}, {}", {kept, slot});
    code.add_to(out);
}

bool add_fast_frame(Emitter *out, const HookCall &call, tree result)
{
    const std::vector<tree> &given = call.arguments;
    if (call.hook == HOOK_CALL)
        add_call(out, given);
    else if (call.hook == HOOK_AIM)
        add_aim(out, given[0]);
    else if (call.hook == HOOK_ENTER)
        add_enter(out, given, result);
    else if (call.hook == HOOK_CHOICES)
        add_choices(out, result);
    else if (call.hook == HOOK_LEAVE)
        add_leave(out, given);
    else if (call.hook == HOOK_LENT && number_of(given[1]) <= INT32_MAX)
        add_lent(out, given);
    else
        return false;
    return true;
}
