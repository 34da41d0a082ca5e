#include "plugin/core/unit.h"

#include "plugin/core/coupling.h"
#include "plugin/core/infeasible.h"
#include "plugin/core/records.h"

static void analyze(Flow *flow, Level level, int path_limit)
{
    find_live_bbs(flow);
    if (flow->bbs.at[flow->brace_bb].live) {
        Event brace = {.bb = flow->brace_bb, .place = flow->end, .last_line = flow->end.line};
        PUSH(flow->arena, flow->events, brace);
    }
    find_nodes(flow);
    break_counting_cycles(flow);
    count_loop_ends(flow);
    find_transfers(flow);
    find_successors(flow);
    flow->measures = MEASURE_BLOCKS | MEASURE_CALLS;
    if (level == LEVEL_BLOCKS)
        return;
    /* The states that pairs need are not shared with other threads. */
    if (!flow->has_threads && find_pairs(flow))
        flow->measures |= MEASURE_PAIRS;
    flow->measures |= find_evaluations(flow);
    if (level == LEVEL_PATHS)
        find_paths(flow, path_limit);
}

static void reason_about(Flow *flow)
{
    if (flow->has_threads || flow->has_hidden_writes || flow->landings.count > 0)
        return;
    Arena scratch = {0};
    Constants *constants = find_constants(flow, &scratch);
    mark_infeasible(flow, constants, &scratch);
    if (flow->measures & MEASURE_PAIRS) {
        find_anomalies(flow, constants, &scratch);
        flow->measures |= MEASURE_ANOMALIES;
    }
    arena_free(&scratch);
}

static void add_trace_probes(Flow *flow)
{
    for (int i = 0; i < flow->nodes.count; i++)
        add_op(flow, flow->nodes.at[i].bb, (Op){OP_TRACE, ABSENT, i});
    add_op(flow, flow->exit_bb, (Op){OP_TRACE, ABSENT, flow->nodes.count});
}

static unsigned char *find_slot_traits(const Flow *flow, Arena *arena)
{
    unsigned char *traits = arena_alloc(arena, (size_t)flow->bbs.count);
    const bool *leaves = flow->bbs.count > 0 ? find_ways_out(flow) : NULL;
    for (int i = 0; i < flow->bbs.count; i++)
        traits[i] =
            (flow->bbs.at[i].after_risk ? SLOT_AFTER_RISK : 0) | (leaves[i] ? SLOT_WAY_OUT : 0);
    return traits;
}

static void couple(Unit *unit, Flow *flow)
{
    const Coupling *coupling = &flow->coupling;
    flow->measures |= find_ends(flow, &unit->sources);
    for (int i = 0; i < coupling->sightings.count; i++)
        if (coupling->sightings.at[i].tap != ABSENT)
            unit->taps.at[coupling->sightings.at[i].tap].id = coupling->ids[i];
}

static void keep_link_ops(Unit *unit, const Flow *flow, UnitFunction *function)
{
    function->link_slots = arena_alloc(&unit->arena, (size_t)flow->bbs.count * sizeof(LinkOps));
    function->link_state_count = flow->coupling.state_count;
    function->may_be_pointed_at = flow->coupling.may_be_pointed_at;
    for (int i = 0; i < flow->bbs.count; i++)
        EACH (op, flow->bbs.at[i].link_ops)
            PUSH(&unit->arena, function->link_slots[i], *op);
}

int unit_add_function(Unit *unit, Flow *flow)
{
    if (flow->bbs.count > 0) {
        analyze(flow, unit->level, unit->path_limit);
        reason_about(flow);
        mark_unreachable(flow);
        if (flow->coupling.is_wanted)
            couple(unit, flow);
        if (unit->traces && !(flow->traits & FUNCTION_INITIALIZER))
            add_trace_probes(flow);
    }
    IntList files = {0}, expansions = {0};
    Bytes body = write_function(flow, &unit->sources, &files, &expansions);
    settle_ops(flow);

    UnitFunction function = {
        .slots = arena_alloc(&unit->arena, (size_t)flow->bbs.count * sizeof(OpList)),
        .slot_traits = find_slot_traits(flow, &unit->arena),
        .slot_count = flow->bbs.count,
        .exit_slot = flow->exit_bb,
        .state_count = flow->state_count,
        .volatile_states = flow->landings.count > 0,
        .counter_count = flow->counter_count,
        .flag_count = flow->flag_count,
        .first_counter = ABSENT,
        .first_stop = unit->stop_count,
        .digest = flow->digest,
        .body = {.arena = &unit->arena},
    };
    unit->stop_count += flow->nodes.count + 1;
    for (int i = 0; i < flow->bbs.count; i++)
        EACH (op, flow->bbs.at[i].ops)
            PUSH(&unit->arena, function.slots[i], *op);
    if (flow->coupling.is_wanted)
        keep_link_ops(unit, flow, &function);
    EACH (entry, flow->lookups)
        PUSH(&unit->arena, function.lookups, *entry);
    EACH (file, files)
        PUSH(&unit->arena, function.files, *file);
    EACH (expansion, expansions)
        PUSH(&unit->arena, function.expansions, *expansion);
    put_raw(&function.body, body.data.at, (size_t)body.data.count);
    int index = PUSH(&unit->arena, unit->functions, function);
    if (flow->unmeasured.reason)
        unit_give_up(unit, index, flow->unmeasured);
    return index;
}

void unit_give_up(Unit *unit, int function, Unmeasured why)
{
    UnitFunction *own = &unit->functions.at[function];
    if (own->unmeasured.reason)
        return;
    own->unmeasured.reason = arena_format(&unit->arena, "%s", why.reason);
    own->unmeasured.place = why.place;
    own->unmeasured.place.file = file_number(&unit->arena, &own->files, why.place.file);
}

void unit_reserve(Unit *unit, UnitFunction *function)
{
    if (function->first_counter != ABSENT)
        return;
    function->first_counter = unit->counter_count;
    function->first_flag = unit->flag_count;
    unit->counter_count += function->counter_count;
    unit->flag_count += function->flag_count;
    PUSH(&unit->arena, unit->reserved, (int)(function - unit->functions.at));
}

int unit_owner(const Unit *unit, bool is_flag, int index)
{
    int low = 0, high = unit->reserved.count - 1;
    while (low < high) {
        int middle = low + (high - low + 1) / 2;
        const UnitFunction *function = &unit->functions.at[unit->reserved.at[middle]];
        if ((is_flag ? function->first_flag : function->first_counter) <= index)
            low = middle;
        else
            high = middle - 1;
    }
    return unit->reserved.at[low];
}
