/* Nearly each time a hook finds its link recorded, or has only a word or two to store. So that much
 * is done in line, with the words that the runtime shares (rt/format/coupling.h), and the hook is
 * called for the rest:
 *
 *     [test] --> [test] --> [work] --> done
 *        |          |                   ^
 *        '----------'--> [the call] ----'
 *
 * The constant links between two calls or branches are made together, behind one test.
 */
#include "plugin/gimple/fast_paths.h"

#include "plugin/gcc/passes.h"
#include "plugin/gimple/hooks.h"

#include <alias.h>
#include <cfghooks.h>
#include <cfgloop.h>
#include <predict.h>
#include <stor-layout.h>
#include <tree-cfg.h>
#include <tree-into-ssa.h>

namespace
{

/* A function with more gets plain calls, since its time in the back end would grow out of bounds.
 */
const size_t most_fast_paths = 20000;

/* Such memory is none of the program's. */
tree private_type(unsigned bits)
{
    static tree types[2];
    tree &type = types[bits == 64];
    if (!type) {
        type = make_unsigned_type(int(bits));
        TYPE_ALIAS_SET(type) = new_alias_set();
        keep_tree(&type);
    }
    return type;
}

/* Builds the blocks in the place of one statement. */
class FastPath
{
  public:
    explicit FastPath(gimple *statement);
    Emitter out;

    tree compute(tree_code code, tree first, tree second)
    {
        return out.compute(uint64_type_node, code, first, second);
    }
    tree compute(tree_code code, tree first, uint64_t second)
    {
        return compute(code, first, word_constant(second));
    }
    tree load(tree address, uint64_t offset, unsigned bits = 64);
    void store(tree address, uint64_t offset, tree value, unsigned bits = 64);
    tree shared(SharedWord word);
    /* These go to the call, and to the end. */
    void call_if(tree_code code, tree first, tree second = word_constant(0));
    void end_if_zero(tree value);
    /* `call` has the statements of the slow way. Each result may be null. */
    void finish(gimple_seq call, tree slow_result = NULL_TREE, tree fast_result = NULL_TREE);

  private:
    gimple *statement;
    basic_block current, slow, done;

    tree memory(tree address, uint64_t offset, unsigned bits);
    void flush();
    void branch(tree_code code, tree first, tree second, basic_block target,
                profile_probability share);
};

basic_block new_block(basic_block after, basic_block like)
{
    basic_block made = create_empty_bb(after);
    made->count = like->count;
    if (current_loops)
        add_bb_to_loop(made, like->loop_father);
    return made;
}

FastPath::FastPath(gimple *statement)
    : out(gimple_location(statement)), statement(statement), current(gimple_bb(statement))
{
    edge onward = split_block(current, statement);
    done = onward->dest;
    remove_edge(onward);
    slow = new_block(current, current);
    slow->count = current->count.apply_probability(profile_probability::very_unlikely());
}

tree FastPath::memory(tree address, uint64_t offset, unsigned bits)
{
    tree pointer = build_pointer_type(private_type(bits));
    return build2(MEM_REF, private_type(bits), out.compute(pointer, NOP_EXPR, address),
                  build_int_cstu(pointer, offset));
}

tree FastPath::load(tree address, uint64_t offset, unsigned bits)
{
    return word_of(&out, memory(address, offset, bits));
}

void FastPath::store(tree address, uint64_t offset, tree value, unsigned bits)
{
    value = out.compute(private_type(bits), NOP_EXPR, value);
    out.add(gimple_build_assign(memory(address, offset, bits), value));
}

tree FastPath::shared(SharedWord word)
{
    return word_of(&out, build4(ARRAY_REF, uint64_type_node, hook_table(), size_int(word),
                                NULL_TREE, NULL_TREE));
}

void FastPath::flush()
{
    gimple_stmt_iterator at = gsi_last_bb(current);
    gsi_insert_seq_after(&at, std::exchange(out.statements, nullptr), GSI_NEW_STMT);
}

void FastPath::branch(tree_code code, tree first, tree second, basic_block target,
                      profile_probability share)
{
    out.add(gimple_build_cond(code, first, second, NULL_TREE, NULL_TREE));
    flush();
    basic_block next = new_block(current, current);
    make_edge(current, target, EDGE_TRUE_VALUE)->probability = share;
    make_edge(current, next, EDGE_FALSE_VALUE)->probability = share.invert();
    current = next;
}

void FastPath::call_if(tree_code code, tree first, tree second)
{
    branch(code, first, second, slow, profile_probability::very_unlikely());
}

void FastPath::end_if_zero(tree value)
{
    branch(EQ_EXPR, value, word_constant(0), done, profile_probability::unlikely());
}

void FastPath::finish(gimple_seq call, tree slow_result, tree fast_result)
{
    flush();
    gimple_stmt_iterator at = gsi_start_bb(slow);
    gsi_insert_seq_after(&at, call, GSI_NEW_STMT);
    edge fast_way = make_single_succ_edge(current, done, EDGE_FALLTHRU);
    edge slow_way = make_single_succ_edge(slow, done, EDGE_FALLTHRU);
    tree result = gimple_call_lhs(statement);
    gimple_call_set_lhs(statement, NULL_TREE);
    remove_hook(statement);
    if (!result)
        return;
    gphi *join = create_phi_node(result, done);
    add_phi_arg(join, fast_result, fast_way, UNKNOWN_LOCATION);
    add_phi_arg(join, slow_result, slow_way, UNKNOWN_LOCATION);
}

void call_unless_recorded(FastPath *path, tree recent, tree word)
{
    tree offset =
        TREE_CODE(word) == INTEGER_CST
            ? NULL_TREE
            : path->compute(LSHIFT_EXPR, path->compute(BIT_AND_EXPR, word, RECENT_LINKS - 1), 3);
    tree found = offset ? path->load(path->compute(PLUS_EXPR, recent, offset), 0)
                        : path->load(recent, tree_to_uhwi(word) % RECENT_LINKS * sizeof(uint64_t));
    path->call_if(NE_EXPR, found, word);
}

/* The low half of a word in both. */
tree doubled(FastPath *path, tree word)
{
    if (TREE_CODE(word) == INTEGER_CST)
        return word_constant(link_word(uint32_t(tree_to_uhwi(word)), 0));
    return path->compute(BIT_IOR_EXPR, path->compute(LSHIFT_EXPR, word, 32),
                         path->compute(BIT_AND_EXPR, word, UINT32_MAX));
}

void test_link(FastPath *path, tree source, tree sink)
{
    tree recent = path->shared(SHARED_RECENT);
    path->end_if_zero(recent);
    bool is_constant = TREE_CODE(source) == INTEGER_CST && TREE_CODE(sink) == INTEGER_CST;
    call_unless_recorded(
        path, recent,
        is_constant
            ? word_constant(link_word(uint32_t(tree_to_uhwi(source)), uint32_t(tree_to_uhwi(sink))))
            : path->compute(BIT_XOR_EXPR, path->compute(BIT_AND_EXPR, sink, UINT32_MAX),
                            doubled(path, source)));
}

/* The address of the cell. Without the runtime, the path ends. */
tree find_cell(FastPath *path, tree pointer, bool stores)
{
    tree chunks = path->shared(SHARED_SHADOW), address = word_of(&path->out, pointer);
    path->end_if_zero(chunks);
    tree number =
        path->compute(BIT_AND_EXPR, path->compute(RSHIFT_EXPR, address, exact_log2(SHADOW_CHUNK)),
                      SHADOW_CHUNKS - 1);
    tree chunk =
        path->load(path->compute(PLUS_EXPR, chunks, path->compute(LSHIFT_EXPR, number, 3)), 0);
    if (stores)
        path->call_if(EQ_EXPR, chunk);
    else
        path->end_if_zero(chunk);
    return path->compute(PLUS_EXPR, chunk, path->compute(BIT_AND_EXPR, address, SHADOW_CHUNK - 4));
}

void test_load(FastPath *path, const std::vector<tree> &given, unsigned bits)
{
    tree cell = path->load(find_cell(path, given[0], false), 0, bits);
    path->end_if_zero(cell);
    tree ids = path->compute(BIT_XOR_EXPR, cell, given[1]);
    call_unless_recorded(
        path, path->shared(SHARED_RECENT),
        path->compute(BIT_XOR_EXPR, bits == 64 ? ids : doubled(path, ids), given[2]));
}

/* Null on a target for which it is not known. It is read each time, since a fiber may change
 * threads. */
tree thread_pointer(Emitter *out)
{
#if defined TARGET_X32
    const char *text = TARGET_LP64 ? "{movq %%fs:0, %0|mov %0, QWORD PTR fs:0}" : nullptr;
#elif defined GCC_AARCH64_H
    const char *text = "mrs %0, tpidr_el0";
#else
    const char *text = nullptr;
#endif
    if (!text || !out)
        return text ? integer_one_node : NULL_TREE;
    vec<tree, va_gc> *outputs = nullptr;
    tree pointer = new_value(uint64_type_node);
    vec_safe_push(outputs, asm_operand("=r", pointer));
    gasm *read = gimple_build_asm_vec(text, nullptr, outputs, nullptr, nullptr);
    SSA_NAME_DEF_STMT(pointer) = read;
    out->add_volatile(read);
    return pointer;
}

/* Gives the result of HOOK_ENTER. */
tree use_frame(FastPath *path, const HookCall &call)
{
    const std::vector<tree> &given = call.arguments;
    tree distance = path->shared(SHARED_FRAME);
    path->call_if(EQ_EXPR, distance);
    tree frame = path->compute(PLUS_EXPR, thread_pointer(&path->out), distance);
    if (call.hook == HOOK_CALL) {
        path->store(frame, offsetof(CallFrame, target), word_constant(0));
        path->store(frame, offsetof(CallFrame, choices), given[1]);
        path->store(frame, offsetof(CallFrame, call), given[0]);
    } else if (call.hook == HOOK_AIM) {
        path->store(frame, offsetof(CallFrame, target), given[0]);
    } else if (call.hook == HOOK_LEAVE) {
        path->store(
            frame, offsetof(CallFrame, returned),
            path->compute(BIT_IOR_EXPR, path->compute(LSHIFT_EXPR, given[0], 32), given[1]));
    } else {
        path->call_if(NE_EXPR, path->load(frame, offsetof(CallFrame, target)));
        tree result = path->load(frame, offsetof(CallFrame, call));
        path->store(frame, offsetof(CallFrame, call), word_constant(0));
        return result;
    }
    return NULL_TREE;
}

/* How many bytes of shadow tell whether a small access needs its hook; 0 for any other. */
unsigned bytes_to_test(const HookCall &call)
{
    tree size = call.hook == HOOK_FORGET ? call.arguments[1] : call.arguments[3];
    uint64_t bits =
        !tree_fits_uhwi_p(size) ? 0 : tree_to_uhwi(size) * (call.hook == HOOK_FORGET ? 8 : 1);
    return bits == 8 || bits == 16 || bits == 32 ? 4 : bits == 64 ? 8 : 0;
}

bool has_fast_path(const HookCall &call)
{
    switch (call.hook) {
    case HOOK_CALL:
    case HOOK_AIM:
    case HOOK_ENTER:
    case HOOK_LEAVE:
        return thread_pointer(nullptr);
    case HOOK_FORGET:
    case HOOK_LOAD_BITS:
    case HOOK_LOAD_SMALL:
        return bytes_to_test(call) > 0;
    default:
        return call.hook == HOOK_LINK || (call.hook >= HOOK_LOAD_4 && call.hook <= HOOK_STORE_8);
    }
}

tree add_fast_path(FastPath *path, const HookCall &call)
{
    const std::vector<tree> &given = call.arguments;
    unsigned bits = call.hook == HOOK_LOAD_4 || call.hook == HOOK_STORE_4 ? 32 : 64;
    if (call.hook == HOOK_LINK)
        test_link(path, given[0], given[1]);
    else if (call.hook == HOOK_LOAD_4 || call.hook == HOOK_LOAD_8)
        test_load(path, given, bits);
    else if (call.hook == HOOK_STORE_4 || call.hook == HOOK_STORE_8)
        path->store(find_cell(path, given[0], true), 0,
                    path->compute(BIT_XOR_EXPR, given[1], doubled(path, given[2])), bits);
    else if (call.hook == HOOK_FORGET || call.hook == HOOK_LOAD_BITS ||
             call.hook == HOOK_LOAD_SMALL)
        path->call_if(NE_EXPR,
                      path->load(find_cell(path, given[0], false), 0, 8 * bytes_to_test(call)));
    else
        return use_frame(path, call);
    return NULL_TREE;
}

/* A deferred call, and the constant links that wait for it. */
struct Site {
    HookCall call;
    std::set<uint64_t> links;
};

/* Several links have a word of their own in the cache, which is no real link. */
void stand_for_links(Site *site, Emitter *slow)
{
    uint64_t digest = DIGEST_START;
    for (uint64_t word : site->links) {
        digest = digest_add(digest, &word, sizeof word);
        call_hook_now(slow, HOOK_LINK,
                      {word_constant(link_source(word)), word_constant(link_sink(word))});
    }
    site->call.arguments = {
        word_constant(digest >> 32),
        word_constant(UNWRITTEN_SINK + 1 + uint32_t(digest) % (FIRST_ID - UNWRITTEN_SINK - 1))};
}

void lower(Site site, bool is_in_line)
{
    gimple *statement = site.call.statement;
    Emitter slow(gimple_location(statement));
    if (site.links.size() > 1)
        stand_for_links(&site, &slow);
    tree result = call_hook_now(&slow, site.call.hook, site.call.arguments);
    if (is_in_line && has_fast_path(site.call)) {
        FastPath path(statement);
        tree fast_result = add_fast_path(&path, site.call);
        path.finish(slow.statements, result, fast_result);
        return;
    }
    if (gimple_call_lhs(statement))
        slow.add(gimple_build_assign(gimple_call_lhs(statement), result));
    gimple_call_set_lhs(statement, NULL_TREE);
    gimple_stmt_iterator at = gsi_for_stmt(statement);
    gsi_insert_seq_before(&at, slow.statements, GSI_SAME_STMT);
    remove_hook(statement);
}

/* A constant link waits for the last one before a call, so none is made before it is due. */
void find_sites(basic_block block, std::vector<Site> *sites, std::vector<gimple *> *spent)
{
    size_t waiting = SIZE_MAX;
    for (gimple_stmt_iterator at = gsi_start_bb(block); !gsi_end_p(at); gsi_next(&at)) {
        HookCall call(gsi_stmt(at));
        if (!is_deferred_hook(call.statement) && call.hook != HOOK_LOAD_BITS) {
            waiting =
                is_gimple_call(call.statement) && call.hook == HOOK_COUNT ? SIZE_MAX : waiting;
            continue;
        }
        const std::vector<tree> &given = call.arguments;
        if (call.hook != HOOK_LINK || (!integer_zerop(given[0]) && (!tree_fits_uhwi_p(given[0]) ||
                                                                    !tree_fits_uhwi_p(given[1])))) {
            sites->push_back({call, {}});
            continue;
        }
        uint64_t word = integer_zerop(given[0]) ? 0
                                                : link_word(uint32_t(tree_to_uhwi(given[0])),
                                                            uint32_t(tree_to_uhwi(given[1])));
        if (!is_real_link(word)) {
            spent->push_back(call.statement);
        } else if (waiting == SIZE_MAX) {
            waiting = sites->size();
            sites->push_back({call, {word}});
        } else {
            spent->push_back(std::exchange((*sites)[waiting].call, call).statement);
            (*sites)[waiting].links.insert(word);
        }
    }
}

unsigned lower_hooks(function *compiled)
{
    std::vector<Site> sites;
    std::vector<gimple *> spent;
    basic_block block;
    FOR_EACH_BB_FN(block, compiled)
    find_sites(block, &sites, &spent);
    if (sites.empty() && spent.empty())
        return 0;
    std::for_each(spent.begin(), spent.end(), remove_hook);
    free_dominance_info(CDI_DOMINATORS);
    free_dominance_info(CDI_POST_DOMINATORS);
    /* Splitting a block moves all that follows in it. */
    for (auto site = sites.rbegin(); site != sites.rend(); ++site)
        lower(*site, sites.size() <= most_fast_paths &&
                         optimize_bb_for_speed_p(gimple_bb(site->call.statement)));
    if (current_loops)
        loops_state_set(LOOPS_NEED_FIXUP);
    mark_virtual_operands_for_renaming(compiled);
    return TODO_update_ssa_only_virtuals | TODO_cleanup_cfg;
}

} // namespace

/* It must be registered after the merging, and so runs after that. */
void register_fast_paths()
{
    add_function_pass("blkflow_hooks", {PASS_POS_INSERT_BEFORE, "optimized"}, has_deferred_hooks,
                      lower_hooks);
}
