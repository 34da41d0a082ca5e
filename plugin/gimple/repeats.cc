#include "plugin/gimple/repeats.h"

#include "plugin/gcc/passes.h"
#include "plugin/gimple/fast_accesses.h"

#include <predict.h>

namespace
{

const size_t most_known = 16;

/* An access to one cell or two. */
struct Known {
    const gimple *load; /* null for a store */
    uint32_t id;
    Address address;
    unsigned bits;
    tree value;

    bool operator==(const Known &other) const
    {
        return load == other.load && id == other.id && repeats(other);
    }
    bool repeats(const Known &other) const
    {
        return has_base(other.address.base) && address.offset == other.address.offset &&
               bits == other.bits && operand_equal_p(value, other.value, 0);
    }
    bool has_base(tree base) const
    {
        return operand_equal_p(address.base, base, 0);
    }
};

typedef std::vector<Known> State;

template <typename Test> void drop_if(State *state, Test test)
{
    state->erase(std::remove_if(state->begin(), state->end(), test), state->end());
}

/* What holds on all ways in. A block that is yet to come knows nothing. */
State state_before(basic_block block, const std::vector<State> &after)
{
    State state;
    edge way;
    edge_iterator at;
    FOR_EACH_EDGE(way, at, block->preds)
    {
        const State &other = after[size_t(way->src->index)];
        if (way->flags & EDGE_COMPLEX)
            return {};
        if (at.index == 0)
            state = other;
        drop_if(&state, [&](const Known &known) {
            return std::find(other.begin(), other.end(), known) == other.end();
        });
    }
    return state;
}

bool keeps_cells(Hook hook)
{
    return hook < HOOK_LENT || hook == HOOK_LOAD_4 || hook == HOOK_LOAD_8 ||
           hook == HOOK_LOAD_BITS || hook == HOOK_LOAD_SMALL || hook == HOOK_LOAD_BYTES ||
           hook == HOOK_USE || hook == HOOK_DEFINE;
}

void link_to_store(const HookCall &call, uint32_t store, uint32_t load)
{
    Emitter out(gimple_location(call.statement));
    call_hook(&out, HOOK_LINK, {word_constant(store), word_constant(load)});
    gimple_stmt_iterator at = gsi_for_stmt(call.statement);
    gsi_insert_seq_before(&at, out.statements, GSI_SAME_STMT);
    remove_hook(call.statement);
}

void follow(const HookCall &call, State *state, std::map<const gimple *, const gimple *> *repeats)
{
    unsigned bits = is_deferred_hook(call.statement) ? bits_in_cells(call) : 0;
    uint64_t traits = bits ? tree_to_uhwi(call.arguments[2]) : 0;
    if (!bits || traits & MEMBER_IS_VOLATILE) {
        if (!keeps_cells(call.hook))
            state->clear();
        return;
    }
    bool loads = keeps_cells(call.hook);
    Known now = {loads ? call.statement : nullptr, uint32_t(traits),
                 split_address(call.arguments[0]), bits, call.arguments[1]};
    auto earlier = std::find_if(state->begin(), state->end(),
                                [&](const Known &known) { return known.repeats(now); });
    if (loads && earlier != state->end()) {
        if (earlier->load)
            (*repeats)[call.statement] = earlier->load;
        else
            link_to_store(call, earlier->id, now.id);
        return;
    }
    if (!loads)
        drop_if(state, [&](const Known &known) {
            return !known.has_base(now.address.base) ||
                   (known.address.offset <
                        now.address.offset + std::max<int64_t>(bits / 8, cell_size) &&
                    now.address.offset <
                        known.address.offset + std::max<int64_t>(known.bits / 8, cell_size));
        });
    if (state->size() == most_known)
        state->erase(state->begin());
    if (!loads || traits & ACCESS_NAMES_MEMBER)
        state->push_back(now);
}

} // namespace

std::map<const gimple *, const gimple *> find_repeats()
{
    std::map<const gimple *, const gimple *> repeats;
    std::vector<State> after(size_t(last_basic_block_for_fn(cfun)));
    for (basic_block block : blocks_in_order()) {
        if (!optimize_bb_for_speed_p(block))
            continue;
        State state = state_before(block, after);
        for (gimple_stmt_iterator at = gsi_start_bb(block); !gsi_end_p(at);) {
            HookCall call(gsi_stmt(at));
            gsi_next(&at);
            if (is_gimple_call(call.statement))
                follow(call, &state, &repeats);
        }
        after[size_t(block->index)] = std::move(state);
    }
    return repeats;
}
