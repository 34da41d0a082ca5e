/* The blocks, pairs and paths that constants rule out.
 *
 * Each requirement describes a way through the function. A walk (constants.h) starts where that
 * way does, with what is known there on every run, and is stopped wherever the way must not go.
 * If it does not arrive, no run can.
 *
 *     sum = 0;                     From `sum = 0`, stopped at `sum += i`, the test is only
 *     for (i = 0; i < 10; i++)     reached with `i` at 0. So this definition reaches neither
 *         sum += i;                the false outcome nor the return.
 *     return sum;
 */
#include "plugin/core/infeasible.h"

#include <string.h>

typedef struct {
    Flow *flow;
    Arena *scratch;
    Constants *constants;
    const Walk *whole;
    bool *stops;
    Walk *walk;
    IntList *pairs_of; /* by definition */
    IntList *reads_of; /* by use: indexes of its variable's touches */
} Marker;

static void *array_of(const Marker *marker, int count, size_t size)
{
    return arena_alloc(marker->scratch, (size_t)count * size);
}

/* Blocks */

static const char *why_no_low_end(Marker *marker, int index)
{
    const Flow *flow = marker->flow;
    const Loop *loop = &flow->loops.at[index];
    for (int span = 0; span < flow->spans.count; span++)
        marker->stops[span] = span == loop->held || !lies_in_loop(flow, span, index);
    restart_walk(marker->walk);
    EACH (span, flow->order) {
        bool enters = false;
        if (*span != loop->held && marker->stops[*span] && has_reached(marker->whole, *span))
            EACH (link, flow->spans.at[*span].out)
                enters |= lies_in_loop(flow, link->span, index);
        if (enters)
            walk_from(marker->walk, *span, known_at(marker->whole, *span));
    }
    return why_not_reached(marker->walk, loop->left);
}

static void mark_blocks(Marker *marker)
{
    EACH (block, marker->flow->blocks) {
        if (!marker->flow->spans.at[block->span].live || !worth_walking(marker->constants))
            continue;
        block->infeasible = why_not_reached(marker->whole, block->span);
        if (!block->infeasible && block->kind == BLOCK_HIGH_END)
            block->infeasible =
                why_not_reached(marker->whole, marker->flow->loops.at[block->loop].held);
        if (!block->infeasible && block->kind == BLOCK_LOW_END)
            block->infeasible = why_no_low_end(marker, block->loop);
    }
}

/* Pairs */

static int span_of(const Marker *marker, const Touch *touch)
{
    return marker->flow->events.at[touch->event].span;
}

/* The last write or declaration that comes ahead of event `limit` in the span. */
static const Touch *last_change(const Marker *marker, const Touches *touches, int span, int limit)
{
    const Touch *last = NULL;
    EACH (touch, *touches)
        if (touch->use == ABSENT && touch->event < limit && span_of(marker, touch) == span)
            last = touch;
    return last;
}

/* Why a read, in a span that begins with this knowledge, is not followed by the pair's outcome. */
static const char *why_no_outcome(const Marker *marker, const Pair *pair, const Touch *read,
                                  Knowledge start)
{
    const Flow *flow = marker->flow;
    if (pair->outcome == ABSENT)
        return NULL;
    const Test *test = &flow->tests.at[flow->events.at[read->event].test];
    int exit = test->exits.at[pair->outcome - test->first_outcome];
    int span = span_of(marker, read);
    const char *reason = flow->spans.at[exit].in.at[0].span == span
                             ? why_not_taken(marker->constants, span, start, exit)
                             : NULL;
    return reason ? reason : why_not_reached(marker->whole, exit);
}

/* Whether the pair can be covered at this read, after the walk from its definition. */
static bool may_cover(const Marker *marker, const Touches *touches, const Pair *pair,
                      const Touch *read, const char **reason)
{
    int span = span_of(marker, read);
    const Touch *change = last_change(marker, touches, span, read->event);
    if (change && change->def != pair->def)
        return false;
    const Walk *walk = change ? marker->whole : marker->walk;
    bool reached = has_reached(walk, span);
    const char *own = reached ? why_no_outcome(marker, pair, read, known_at(walk, span))
                              : why_not_reached(walk, span);
    *reason = own ? own : *reason;
    return reached && !own;
}

/* Gives the reason if the definition cannot be made at all. */
static const char *walk_from_def(Marker *marker, const Variable *variable, int def)
{
    const char *reason = NULL;
    bool made = def == variable->entry_def;
    restart_walk(marker->walk);
    if (made)
        walk_from(marker->walk, 0, known_at(marker->whole, 0));
    EACH (write, variable->touches) {
        int span = span_of(marker, write);
        if (write->def != def)
            continue;
        if (!has_reached(marker->whole, span)) {
            reason = why_not_reached(marker->whole, span);
            continue;
        }
        made = true;
        if (last_change(marker, &variable->touches, span, marker->flow->events.count) == write)
            walk_from(marker->walk, span, known_at(marker->whole, span));
    }
    return made ? NULL : reason;
}

static void mark_pairs_of(Marker *marker, const Variable *variable, int def)
{
    const Touches *touches = &variable->touches;
    const char *unmade = walk_from_def(marker, variable, def);
    EACH (index, marker->pairs_of[def]) {
        Pair *pair = &marker->flow->pairs.at[*index];
        const char *reason = unmade;
        bool possible = false;
        if (!unmade && worth_walking(marker->constants))
            EACH (read, marker->reads_of[pair->use])
                possible |= may_cover(marker, touches, pair, &touches->at[*read], &reason);
        pair->infeasible = possible ? NULL : reason;
    }
}

/* For each span, whether a way of one link or more leads to one of `pending`, past no stop. */
static bool *find_leading(const Marker *marker, Arena *memory, IntList pending)
{
    bool *leads = arena_alloc(memory, (size_t)marker->flow->spans.count);
    while (pending.count > 0) {
        const Span *span = &marker->flow->spans.at[pending.at[--pending.count]];
        EACH (link, span->in) {
            if (!leads[link->span] && !marker->stops[link->span])
                PUSH(memory, pending, link->span);
            leads[link->span] = true;
        }
    }
    return leads;
}

/* Walks end at the next definition, and where no use lies ahead. */
static void set_stops(Marker *marker, const Touches *touches)
{
    const Flow *flow = marker->flow;
    Arena memory = {0};
    IntList reads = {0};
    memset(marker->stops, 0, (size_t)flow->spans.count);
    for (int i = 0; i < touches->count; i++) {
        const Touch *touch = &touches->at[i];
        if (touch->use == ABSENT) {
            marker->stops[span_of(marker, touch)] = true;
        } else {
            PUSH(&memory, reads, span_of(marker, touch));
            PUSH(marker->scratch, marker->reads_of[touch->use], i);
        }
    }
    const bool *ahead = find_leading(marker, &memory, reads);
    for (int span = 0; span < flow->spans.count; span++)
        marker->stops[span] |= !ahead[span];
    arena_free(&memory);
}

/* The definitions of a variable come in a row. */
static void mark_pairs(Marker *marker)
{
    Flow *flow = marker->flow;
    marker->pairs_of = array_of(marker, flow->defs.count, sizeof(IntList));
    marker->reads_of = array_of(marker, flow->uses.count, sizeof(IntList));
    for (int pair = 0; pair < flow->pairs.count; pair++)
        PUSH(marker->scratch, marker->pairs_of[flow->pairs.at[pair].def], pair);
    int current = ABSENT;
    for (int def = 0; def < flow->defs.count && worth_walking(marker->constants); def++) {
        const Variable *variable = &flow->variables.at[flow->defs.at[def].variable];
        if (marker->pairs_of[def].count == 0)
            continue;
        if (flow->defs.at[def].variable != current)
            set_stops(marker, &variable->touches);
        current = flow->defs.at[def].variable;
        mark_pairs_of(marker, variable, def);
    }
}

/* Paths */

/* What holds at the start of a step's node, for a run that has come along the path. */
typedef struct {
    bool followed;
    Knowledge start;
    const char *infeasible;
    IntList du_paths; /* that end here */
} Arrival;

static int start_of(const Flow *flow, int node)
{
    return node == flow->nodes.count ? flow->exit_span : flow->nodes.at[node].span;
}

static Arrival arrival_at(const Walk *walk, int span, IntList du_paths)
{
    return (Arrival){has_reached(walk, span), known_at(walk, span), why_not_reached(walk, span),
                     du_paths};
}

/* A du-path of a p-use goes on to an outcome. */
static void mark_outcome(Marker *marker, Route *route, int first, Knowledge start)
{
    int span = span_of(marker, route->read);
    if (route->read->alone && (span == first || has_reached(marker->walk, span)))
        route->infeasible =
            why_no_outcome(marker, &marker->flow->pairs.at[route->pair], route->read,
                           span == first ? start : known_at(marker->walk, span));
}

static void take_step(Marker *marker, int index, Arrival *arrivals)
{
    Flow *flow = marker->flow;
    const PathStep *step = &flow->steps.at[index];
    Arrival *own = &arrivals[index];
    int first = start_of(flow, step->node);
    if (!worth_walking(marker->constants))
        own->followed = false;
    else if (step->parent == ABSENT)
        *own = arrival_at(marker->whole, first, own->du_paths);
    if (own->followed) {
        restart_walk(marker->walk);
        walk_from(marker->walk, first, own->start);
        EACH (route, own->du_paths)
            mark_outcome(marker, &flow->routes.at[*route], first, own->start);
    }
    for (int next = step->first_child; next != ABSENT; next = flow->steps.at[next].next_sibling)
        if (own->followed)
            arrivals[next] = arrival_at(marker->walk, start_of(flow, flow->steps.at[next].node),
                                        arrivals[next].du_paths);
        else
            arrivals[next].infeasible = own->infeasible;
}

/* Each step is a walk through one node. Steps come behind their parents. */
static void mark_paths(Marker *marker)
{
    Flow *flow = marker->flow;
    Arrival *arrivals = array_of(marker, flow->steps.count, sizeof *arrivals);
    memset(marker->stops, 0, (size_t)flow->spans.count);
    for (int node = 0; node <= flow->nodes.count; node++)
        marker->stops[start_of(flow, node)] = true;
    for (int i = 0; i < flow->routes.count; i++)
        if (flow->routes.at[i].kind == PATH_DU)
            PUSH(marker->scratch, arrivals[flow->routes.at[i].step].du_paths, i);
    for (int step = 0; step < flow->steps.count; step++)
        take_step(marker, step, arrivals);
    EACH (route, flow->routes) {
        if (arrivals[route->step].infeasible)
            route->infeasible = arrivals[route->step].infeasible;
        if (!route->infeasible && route->kind == PATH_DU)
            route->infeasible = flow->pairs.at[route->pair].infeasible;
    }
}

void mark_infeasible(Flow *flow, Constants *constants, Arena *scratch)
{
    if (!worth_walking(constants))
        return;
    Marker marker = {flow, scratch, constants, .whole = whole_walk(constants)};
    marker.stops = array_of(&marker, flow->spans.count, sizeof(bool));
    marker.walk = new_walk(constants, marker.stops);
    mark_blocks(&marker);
    mark_pairs(&marker);
    if (flow->routes.count > 0)
        mark_paths(&marker);
}
