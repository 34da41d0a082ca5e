/* Last definitions and first uses (Jin and Offutt, 1998), and their probes.
 *
 * A variable that is passed on has a state with the number of its latest definition, which goes
 * with the call as the argument's "choice". A parameter has a state with the source of its value,
 * which is 0 once it has been defined again. The result is linked to the call when the callee
 * leaves.
 *
 *     caller:  x = ...;   state = 1          callee:  entry       source = call + choice
 *              f(x);      call(id, state)             use of p    link(source, this use)
 *                                                     return y;   link(y's definition, call)
 */
#include "plugin/core/coupling.h"
#include "rt/format/coupling.h"

typedef struct {
    Flow *flow;
    int *numbers;      /* by definition: its number among those of its variable that are passed */
    int *counts;       /* by variable: how many have one */
    int *snapshots;    /* by passing: the state that has its choice, or ABSENT */
    IntList *passings; /* by variable: those with a choice, in the order of their events */
    bool *is_returned; /* by definition: it has its END_RESULT */
    int result;        /* a state, or ABSENT */
} Planner;

static int new_state(Flow *flow)
{
    return flow->coupling.state_count++;
}

static void plan(Flow *flow, int bb, LinkKind kind, int state, uint32_t number)
{
    add_link_op(flow, bb, (LinkOp){kind, state, ABSENT, number});
}

static bool is_live(const Flow *flow, const Passing *passing)
{
    return flow->bbs.at[passing->bb].live &&
           (passing->call == ABSENT || flow->coupling.ids[passing->call]);
}

static bool has_choice(const Flow *flow, const Passing *passing)
{
    return passing->defs.count > (is_predictable(flow) ? 1 : 0);
}

/* False if a choice does not fit into a call's words. */
static bool number_defs(Planner *planner)
{
    Flow *flow = planner->flow;
    bool fits = true;
    EACH (passing, flow->coupling.passings) {
        int index = (int)(passing - flow->coupling.passings.at);
        planner->snapshots[index] = ABSENT;
        if (!is_live(flow, passing))
            continue;
        EACH (def, passing->defs)
            if (*def != ABSENT && !planner->numbers[*def] &&
                (has_choice(flow, passing) || passing->call == ABSENT))
                planner->numbers[*def] = ++planner->counts[passing->variable];
        if (!has_choice(flow, passing))
            continue;
        planner->snapshots[index] = new_state(flow);
        IntList *own = &planner->passings[passing->variable];
        int at = PUSH(flow->arena, *own, index);
        for (; at > 0 && flow->coupling.passings.at[own->at[at - 1]].event > passing->event; at--)
            own->at[at] = own->at[at - 1];
        own->at[at] = index;
        fits &= passing->call == ABSENT ||
                (passing->position < MOST_CHOICES &&
                 planner->counts[passing->variable] < (1 << CHOICE_BITS) - 1);
    }
    return fits;
}

static void plan_snapshot(const Planner *planner, int passing, int state)
{
    Flow *flow = planner->flow;
    int bb = flow->events.at[flow->coupling.passings.at[passing].event].bb;
    add_link_op(flow, bb, (LinkOp){LINK_ADD, planner->snapshots[passing], state, 0});
}

static void follow_definitions(const Planner *planner, int index)
{
    Flow *flow = planner->flow;
    const Variable *variable = &flow->variables.at[index];
    const IntList *passings = &planner->passings[index];
    if (passings->count == 0)
        return;
    int state = new_state(flow), next = 0;
    plan(flow, 0, LINK_SET, state,
         variable->entry_def == ABSENT ? 0 : (uint32_t)planner->numbers[variable->entry_def]);
    EACH (touch, variable->touches) {
        while (next < passings->count &&
               flow->coupling.passings.at[passings->at[next]].event < touch->event)
            plan_snapshot(planner, passings->at[next++], state);
        if (touch->use == ABSENT)
            plan(flow, flow->events.at[touch->event].bb, LINK_SET, state,
                 touch->def == ABSENT ? 0 : (uint32_t)planner->numbers[touch->def]);
    }
    while (next < passings->count)
        plan_snapshot(planner, passings->at[next++], state);
}

static bool is_same_place(Place a, Place b)
{
    return a.file == b.file && a.line == b.line && a.column == b.column;
}

static End end_of_def(const Flow *flow, EndKind kind, int index)
{
    const Access *def = &flow->defs.at[index];
    End end = {kind, def->place, flow->variables.at[def->variable].name, .bb = def->bb};
    for (const Access *other = def;
         other > flow->defs.at && is_same_place(other[-1].place, def->place) &&
         other[-1].variable == def->variable;
         other--)
        end.rank++;
    return end;
}

static End own_end(Flow *flow, EndKind kind, const Passing *passing)
{
    End end = {kind, passing->place, "", .bb = passing->bb};
    rank_end(flow, &end);
    return end;
}

static void add_argument(const Planner *planner, const Passing *passing, End end, int choice)
{
    Flow *flow = planner->flow;
    end.key = flow->coupling.ids[passing->call];
    end.id = (uint32_t)end.key + (uint32_t)choice;
    end.detail = (uint64_t)passing->position;
    PUSH(flow->arena, flow->coupling.ends, end);
}

static void plan_argument(const Planner *planner, const Passing *passing, int snapshot)
{
    Flow *flow = planner->flow;
    if (passing->defs.count == 0)
        add_argument(planner, passing, own_end(flow, END_ARGUMENT, passing), 0);
    EACH (def, passing->defs)
        if (*def != ABSENT)
            add_argument(planner, passing, end_of_def(flow, END_ARGUMENT, *def),
                         snapshot == ABSENT ? 0 : planner->numbers[*def]);
    if (snapshot != ABSENT)
        plan(flow, passing->bb, LINK_CHOOSE, snapshot, (uint32_t)passing->position);
}

/* The definitions of one variable have ids in a row. */
static uint32_t id_before_defs(const Flow *flow, int variable)
{
    const Variable *own = &flow->variables.at[variable];
    const Event *first = own->touches.count ? &flow->events.at[own->touches.at[0].event] : NULL;
    return end_id(flow, &(End){END_RESULT, first ? first->place : flow->place, own->name,
                               .rank = -1 - variable});
}

static void plan_result(Planner *planner, const Passing *passing, int snapshot)
{
    Flow *flow = planner->flow;
    if (planner->result == ABSENT)
        plan(flow, 0, LINK_SET, planner->result = new_state(flow), 0);
    if (passing->defs.count == 0) {
        End end = own_end(flow, END_RESULT, passing);
        PUSH(flow->arena, flow->coupling.ends, end);
        plan(flow, passing->bb, LINK_SET, planner->result, end.id);
        return;
    }
    uint32_t before = id_before_defs(flow, passing->variable), only = 0;
    EACH (def, passing->defs) {
        if (*def == ABSENT)
            continue;
        End end = end_of_def(flow, END_RESULT, *def);
        only = end.id = before + (uint32_t)planner->numbers[*def];
        if (!planner->is_returned[*def])
            PUSH(flow->arena, flow->coupling.ends, end);
        planner->is_returned[*def] = true;
    }
    add_link_op(flow, passing->bb,
                (LinkOp){snapshot == ABSENT ? LINK_SET : LINK_ADD, planner->result, snapshot,
                         snapshot == ABSENT ? only : before});
}

/* By use: whether it is the first touch on some path from the entry. */
static void find_first_uses(const Flow *flow, const Variable *variable, bool *is_first)
{
    Arena scratch = {0};
    const Touch **first = arena_alloc(&scratch, (size_t)flow->bbs.count * sizeof(const Touch *));
    bool *seen = arena_alloc(&scratch, (size_t)flow->bbs.count);
    for (int i = variable->touches.count; i-- > 0;)
        first[flow->events.at[variable->touches.at[i].event].bb] = &variable->touches.at[i];
    IntList waiting = {0};
    for (PUSH(&scratch, waiting, 0); waiting.count > 0;) {
        int bb = waiting.at[--waiting.count];
        if (first[bb] && first[bb]->use != ABSENT)
            is_first[first[bb]->use] = true;
        EACH (arc, flow->bbs.at[bb].out) {
            if (first[bb] || seen[arc->bb])
                continue;
            seen[arc->bb] = true;
            PUSH(&scratch, waiting, arc->bb);
        }
    }
    arena_free(&scratch);
}

static void plan_parameter(Flow *flow, const Variable *variable, int position, bool *is_first,
                           uint32_t *ids)
{
    find_first_uses(flow, variable, is_first);
    int state = new_state(flow);
    plan(flow, 0, LINK_TAKE, state, (uint32_t)position);
    EACH (touch, variable->touches) {
        int bb = flow->events.at[touch->event].bb;
        if (touch->use == ABSENT)
            plan(flow, bb, LINK_SET, state, 0);
        if (touch->use == ABSENT || !is_first[touch->use])
            continue;
        if (!ids[touch->use]) {
            End end = {END_PARAMETER, flow->uses.at[touch->use].place, variable->name,
                       .detail = (uint64_t)position, .bb = bb};
            rank_end(flow, &end);
            PUSH(flow->arena, flow->coupling.ends, end);
            ids[touch->use] = end.id;
        }
        add_link_op(flow, bb, (LinkOp){LINK_USE, state, position, ids[touch->use]});
    }
}

static void plan_parameters(Flow *flow)
{
    const IntList *parameters = &flow->coupling.parameters;
    bool *is_first = arena_alloc(flow->arena, (size_t)flow->uses.count);
    uint32_t *ids = arena_alloc(flow->arena, (size_t)flow->uses.count * sizeof *ids);
    if (parameters->count > FIRST_CHOICES)
        plan(flow, 0, LINK_CHOICES, CHOICES_STATE, 0);
    EACH (variable, flow->variables)
        for (int i = 0; variable->kind == VARIABLE_PARAMETER && i < parameters->count; i++)
            if (parameters->at[i] == variable->path)
                plan_parameter(flow, variable, i, is_first, ids);
}

static void plan_passings(Planner *planner)
{
    Flow *flow = planner->flow;
    plan_parameters(flow);
    for (int i = 0; i < flow->variables.count; i++)
        follow_definitions(planner, i);
}

/* A call's choices come just before it, and after all else in its basic block. */
static void plan_calls(Planner *planner, bool has_passings)
{
    Flow *flow = planner->flow;
    const Coupling *coupling = &flow->coupling;
    int next = 0;
    for (int call = 0; call <= coupling->sightings.count; call++) {
        int arguments = 0;
        for (; next < coupling->passings.count && coupling->passings.at[next].call <= call;
             next++) {
            const Passing *passing = &coupling->passings.at[next];
            if (passing->call == call && passing->position >= arguments)
                arguments = passing->position + 1;
            if (has_passings && is_live(flow, passing) && passing->call == ABSENT)
                plan_result(planner, passing, planner->snapshots[next]);
            else if (has_passings && is_live(flow, passing))
                plan_argument(planner, passing, planner->snapshots[next]);
        }
        if (call < coupling->sightings.count && coupling->ids[call] &&
            coupling->sightings.at[call].end.kind == END_CALL)
            add_link_op(flow, coupling->sightings.at[call].end.bb,
                        (LinkOp){LINK_CALL, ABSENT, arguments, coupling->ids[call]});
    }
}

static bool returns_value(const Coupling *coupling)
{
    EACH (passing, coupling->passings)
        if (passing->call == ABSENT)
            return true;
    return false;
}

bool find_call_ends(Flow *flow)
{
    Coupling *coupling = &flow->coupling;
    size_t variables = (size_t)flow->variables.count, defs = (size_t)flow->defs.count;
    Planner planner = {flow,
                       arena_alloc(flow->arena, defs * sizeof(int)),
                       arena_alloc(flow->arena, variables * sizeof(int)),
                       arena_alloc(flow->arena, (size_t)coupling->passings.count * sizeof(int)),
                       arena_alloc(flow->arena, variables * sizeof(IntList)),
                       arena_alloc(flow->arena, defs),
                       ABSENT};
    coupling->state_count = FIRST_FREE_STATE;
    if (coupling->may_be_pointed_at || coupling->takes_pointers || coupling->parameters.count > 0 ||
        returns_value(coupling))
        plan(flow, 0, LINK_ENTER, CALL_STATE, coupling->ids[0]);
    bool has_passings = (flow->measures & MEASURE_PAIRS) && number_defs(&planner);
    if (has_passings)
        plan_passings(&planner);
    plan_calls(&planner, has_passings);
    if (planner.result != ABSENT || coupling->takes_pointers)
        plan(flow, flow->exit_bb, LINK_LEAVE, planner.result, coupling->takes_pointers);
    return has_passings;
}
