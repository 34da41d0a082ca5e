/* The nodes and edges of Rapps and Weyuker, from the spans.
 *
 * Spans that always follow each other form a chain. A chain with code in it is a node; the others
 * only pass edges on. Branches that the user did not write have been glued to the span ahead of
 * them where that was possible, and otherwise give edges that are no requirement.
 */
#include "plugin/core/flow.h"

typedef struct {
    Flow *flow;
    bool *real; /* live, or dead code, or behind dead code: not a mere gap behind a jump */
    bool *has_code;
    int *chain;  /* the first span of the chain that each span is part of */
    int *onward; /* for the first span of a chain with no code, the next chain */
} Chains;

static int unglued(const Flow *flow, int span)
{
    while (flow->spans.at[span].glue != ABSENT)
        span = flow->spans.at[span].glue;
    return span;
}

static void mark_real(Chains *chains)
{
    Flow *flow = chains->flow;
    IntList pending = {0};
    PUSH(flow->arena, pending, 0);
    EACH (span, flow->order)
        PUSH(flow->arena, pending, *span);
    EACH (event, flow->events)
        PUSH(flow->arena, pending, event->span);
    while (pending.count > 0) {
        int span = pending.at[--pending.count];
        if (chains->real[span])
            continue;
        chains->real[span] = true;
        EACH (link, flow->spans.at[span].out)
            PUSH(flow->arena, pending, link->span);
    }
}

/* The span that `index` always and only follows, or ABSENT. Dead code does not break live nodes. */
static int sole_source(const Chains *chains, int index)
{
    const Flow *flow = chains->flow;
    const Span *span = &flow->spans.at[index];
    if (span->glue != ABSENT || index == flow->exit_span)
        return span->glue;
    int source = ABSENT;
    EACH (link, span->in) {
        if (link->kind == LINK_ABNORMAL || !chains->real[link->span] ||
            flow->spans.at[link->span].live != span->live)
            continue;
        if (source != ABSENT || link->kind == LINK_BRANCH)
            return ABSENT;
        source = link->span;
    }
    return source == 0 ? ABSENT : source;
}

static void find_chains(Chains *chains)
{
    enum {
        UNKNOWN = -2,
        ON_TRAIL = -3
    };
    Flow *flow = chains->flow;
    for (int i = 0; i < flow->spans.count; i++)
        chains->chain[i] = UNKNOWN;
    IntList trail = {0};
    for (int i = 0; i < flow->spans.count; i++) {
        int at = i;
        trail.count = 0;
        while (chains->chain[at] == UNKNOWN) {
            chains->chain[at] = ON_TRAIL;
            PUSH(flow->arena, trail, at);
            int source = sole_source(chains, at);
            at = source == ABSENT ? at : source;
        }
        int first = chains->chain[at] == ON_TRAIL ? unglued(flow, at) : chains->chain[at];
        EACH (span, trail)
            chains->chain[*span] = first;
    }
}

static int node_of(const Chains *chains, int span)
{
    return chains->flow->spans.at[chains->chain[span]].node;
}

/* How many spans of its chain come ahead of this one. A goto can make that differ from the order
 * of the text. */
static int position(const Chains *chains, int span, int *known)
{
    if (span != chains->chain[span] && known[span] == 0)
        known[span] = 1 + position(chains, sole_source(chains, span), known);
    return known[span];
}

static void make_nodes(Chains *chains)
{
    Flow *flow = chains->flow;
    int *known = arena_alloc(flow->arena, (size_t)flow->spans.count * sizeof(int));
    flow->spans.at[0].node =
        PUSH(flow->arena, flow->nodes, (Node){flow->place, flow->place.line, 0});
    EACH (event, flow->events) {
        if (event->kind == EVENT_DECLARE)
            continue;
        chains->has_code[event->span] = true;
        Node here = {event->place, event->last_line, unglued(flow, event->span)};
        Span *first = &flow->spans.at[chains->chain[event->span]];
        if (first->node == ABSENT)
            first->node = PUSH(flow->arena, flow->nodes, here);
        Node *node = &flow->nodes.at[first->node];
        if (position(chains, here.span, known) < position(chains, node->span, known))
            *node = here;
        else if (event->place.file == node->place.file && event->last_line > node->last_line)
            node->last_line = event->last_line;
    }
}

static bool leaves_chain(const Chains *chains, int from, const Link *link)
{
    return link->kind != LINK_ABNORMAL && chains->real[from] &&
           chains->chain[link->span] == link->span;
}

/* The node that control comes to from the start of this span, or ABSENT. */
static int next_node(const Chains *chains, int span)
{
    int at = chains->chain[span];
    for (int steps = 0; at != ABSENT && steps < chains->flow->spans.count; steps++) {
        if (node_of(chains, at) != ABSENT)
            return node_of(chains, at);
        at = chains->onward[at];
    }
    return ABSENT;
}

/* Dead code can lead into the middle of a live chain, and so past all the code in that. */
static int skip_tail(const Chains *chains, int span)
{
    const Flow *flow = chains->flow;
    for (int steps = 0; steps < flow->spans.count; steps++) {
        const LinkList *out = &flow->spans.at[span].out;
        if (span == chains->chain[span] || chains->has_code[span] || out->count == 0 ||
            out->at[0].kind == LINK_BRANCH || out->at[0].kind == LINK_ABNORMAL)
            break;
        span = out->at[0].span;
    }
    return span;
}

static void find_onward(Chains *chains)
{
    Flow *flow = chains->flow;
    for (int i = 0; i < flow->spans.count; i++)
        chains->onward[i] = ABSENT;
    for (int i = 0; i < flow->spans.count; i++)
        EACH (link, flow->spans.at[i].out)
            if (link->kind != LINK_ABNORMAL && chains->real[i] &&
                chains->chain[link->span] != chains->chain[i]) {
                chains->onward[chains->chain[i]] = chains->chain[skip_tail(chains, link->span)];
                bool skips_nodes = link->kind == LINK_BRANCH || link->span == flow->exit_span;
                flow->has_loose_edges |=
                    skips_nodes && flow->spans.at[i].live && node_of(chains, i) == ABSENT;
            }
}

static void add_edge(Chains *chains, int from, const Link *link)
{
    Flow *flow = chains->flow;
    Edge edge = {node_of(chains, from),
                 next_node(chains, skip_tail(chains, link->span)),
                 from,
                 ABSENT,
                 false,
                 false};
    if (edge.to == ABSENT)
        return;
    if (link->kind == LINK_BRANCH) {
        edge.outcome = flow->spans.at[link->span].outcome;
        edge.implicit = edge.outcome == ABSENT;
    }
    edge.enters_span = link->kind != LINK_SURE && flow->spans.at[link->span].in.count == 1;
    if (edge.enters_span)
        edge.span = link->span;
    else if (link->kind == LINK_BRANCH)
        flow->has_loose_edges = true;
    PUSH(flow->arena, flow->edges, edge);
}

static void make_edges(Chains *chains)
{
    const Flow *flow = chains->flow;
    for (int i = 0; i < flow->spans.count; i++) {
        if (node_of(chains, i) == ABSENT)
            continue;
        EACH (link, flow->spans.at[i].out) {
            bool into_live = flow->spans.at[link->span].live && !flow->spans.at[i].live;
            if (leaves_chain(chains, i, link) ||
                (into_live && chains->real[i] && flow->spans.at[link->span].glue == ABSENT &&
                 link->kind != LINK_ABNORMAL))
                add_edge(chains, i, link);
        }
    }
}

void find_nodes(Flow *flow)
{
    size_t count = (size_t)flow->spans.count;
    Chains chains = {
        .flow = flow,
        .real = arena_alloc(flow->arena, count),
        .has_code = arena_alloc(flow->arena, count),
        .chain = arena_alloc(flow->arena, count * sizeof(int)),
        .onward = arena_alloc(flow->arena, count * sizeof(int)),
    };
    mark_real(&chains);
    find_chains(&chains);
    make_nodes(&chains);
    find_onward(&chains);
    make_edges(&chains);

    int *nodes = arena_alloc(flow->arena, count * sizeof(int));
    for (int i = 0; i < flow->spans.count; i++)
        nodes[i] = next_node(&chains, i);
    for (int i = 0; i < flow->spans.count; i++) {
        flow->spans.at[i].node = nodes[i];
        flow->spans.at[i].chain = chains.chain[i];
    }
}
