#include "plugin/gimple/fast_calls.h"

#include "plugin/gimple/fast_code.h"

namespace
{

/* The key of a site whose links are constant. */
const uint32_t constant_key = 0x6c1e5d37;

bool is_constant(tree value)
{
    return TREE_CODE(value) == INTEGER_CST;
}

uint64_t number_of(tree value)
{
    return is_constant(value) ? TREE_INT_CST_LOW(value) : UINT64_MAX;
}

/* Whether it is 0 or what a caller gave. Without the runtime, its place is among the zeros then. */
bool comes_from_caller(tree key, int depth = 3)
{
    gimple *source = TREE_CODE(key) == SSA_NAME ? SSA_NAME_DEF_STMT(key) : nullptr;
    if (auto *join = safe_dyn_cast<gphi *>(source)) {
        bool all = depth > 0 && gimple_phi_num_args(join) <= 4;
        for (unsigned i = 0; all && i < gimple_phi_num_args(join); i++)
            all = PHI_ARG_DEF(join, i) == key || comes_from_caller(PHI_ARG_DEF(join, i), depth - 1);
        return all;
    }
    if (auto *code = safe_dyn_cast<gasm *>(source))
        return strstr(gimple_asm_string(code), hook_table_name);
    return source ? HookCall(source).hook == HOOK_ENTER : integer_zerop(key);
}

/* The id of a store has the hash that it has in a load. The word of a call also differs in its high
 * half. Gives the slot. */
std::string find_slot(FastCode *code, const std::string &key, bool is_store, uint64_t site)
{
    code->line(is_store ? "movzwl %w{}, %k0" : "imul $0x61c88647, %q{}, %0; shr $48, %0", {key});
    return std::to_string(site) + "(%1,%0,8)";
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
        std::string slot = std::to_string(site_offset({HOOK_ENTER, id})) + "(%2,%1,8)";
        code.line("cmp %{}, %%fs:{}(%1); jne @done; mov %%fs:{}(%1), %0",
                  {code.input("r", given[0]), std::to_string(offsetof(CallFrame, target)),
                   std::to_string(offsetof(CallFrame, aimed))});
        code.line("imul $0x61c88647, %0, %1; shr $48, %1; mov {}, %2; cmp %0, {}; je @done",
                  {shared_word(SHARED_CACHE), slot});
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
    FastCode code(1);
    find_frame(&code);
    uint64_t callee = number_of(given[2]);
    size_t half = callee >> 32 ? sizeof(uint32_t) : 0;
    code.line("cmpl {}, {}; jne @rare", {immediate(uint32_t(callee >> 8 * half)),
                                         in_frame(offsetof(CallFrame, returned) + half)});
    code.start_rare();
    code.leave_if_off();
    code.line("lea {}, %0", {code.memory(given[0], 0)});
    code.detour(HOOK_FORGET, "%0", immediate(uint32_t(number_of(given[1]))), 0);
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
    std::set<std::vector<uint64_t>> links;
    std::vector<uint64_t> meaning;
    std::vector<const HookCall *> distinct;
    for (const HookCall &call : calls) {
        std::vector<uint64_t> link = {call.hook};
        for (tree argument : call.arguments)
            link.push_back(number_of(argument));
        if (links.insert(link).second)
            distinct.push_back(&call);
    }
    for (const std::vector<uint64_t> &link : links)
        meaning.insert(meaning.end(), link.begin(), link.end());
    uint64_t site = site_offset(meaning);
    const std::vector<tree> &given = calls[0].arguments;
    tree key = key_of_link(calls[0]);
    if (!key) {
        auto compute = [out](tree_code code, tree first, tree second) {
            return out->compute(uint64_type_node, code, first, second);
        };
        key = compute(BIT_XOR_EXPR, compute(LSHIFT_EXPR, given[0], word_constant(32)),
                      compute(BIT_AND_EXPR, given[1], word_constant(UINT32_MAX)));
    }
    FastCode code(is_constant(key) ? 1 : 2);
    std::string slot = std::to_string(site) + "(%0)", kept = immediate(constant_key);
    if (is_constant(key)) {
        code.line("mov {}, %0", {shared_word(SHARED_CACHE)});
    } else {
        if (!comes_from_caller(key))
            code.leave_if_off();
        std::string number = code.input("r", key);
        if (TREE_CODE(key) == SSA_NAME && is_a<gphi *>(SSA_NAME_DEF_STMT(key)))
            code.line("test %q{}, %q{}; jz @done", {number, number});
        kept = "%q" + number;
        slot = find_slot(&code, number, is_link_of_store(calls[0]), site);
        code.line("mov {}, %1", {shared_word(SHARED_CACHE)});
    }
    code.line("cmpq {}, {}; jne @rare", {kept, slot});
    code.start_rare();
    code.leave_if_off();
    for (const HookCall *call : distinct)
        add_detour(&code, *call);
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
