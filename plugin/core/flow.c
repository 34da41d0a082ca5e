/* Building a function's graph of spans, and the walks over it that all analyses need. */
#include "plugin/core/flow.h"

#include <string.h>

int add_span(Flow *flow, bool slotted, int loop)
{
    Span span = {.slotted = slotted,
                 .loop = loop,
                 .glue = ABSENT,
                 .twin = ABSENT,
                 .outcome = ABSENT,
                 .node = ABSENT};
    return PUSH(flow->arena, flow->spans, span);
}

void add_link(Flow *flow, int from, int to, LinkKind kind)
{
    PUSH(flow->arena, flow->spans.at[from].out, (Link){to, kind});
    PUSH(flow->arena, flow->spans.at[to].in, (Link){from, kind});
}

void add_op(Flow *flow, int span, Op op)
{
    if (flow->spans.at[span].live)
        PUSH(flow->arena, flow->spans.at[span].ops, op);
}

int member_path(Flow *flow, int parent, const char *name, bool arrow)
{
    int first = flow->paths.at[parent].first_child;
    for (int child = first; child != ABSENT; child = flow->paths.at[child].next_sibling)
        if (flow->paths.at[child].arrow == arrow && strcmp(flow->paths.at[child].name, name) == 0)
            return child;
    Path path = {parent, ABSENT, first, name, arrow, .kind = VARIABLE_MEMBER};
    int index = PUSH(flow->arena, flow->paths, path);
    flow->paths.at[parent].first_child = index;
    return index;
}

/* The spans that can be reached from `start`, each behind all that it leads to. */
static IntList postorder(Flow *flow, int start)
{
    int *next_link = arena_alloc(flow->arena, (size_t)flow->spans.count * sizeof(int));
    bool *seen = arena_alloc(flow->arena, (size_t)flow->spans.count);
    IntList stack = {0};
    IntList order = {0};
    PUSH(flow->arena, stack, start);
    seen[start] = true;
    while (stack.count > 0) {
        int top = stack.at[stack.count - 1];
        const LinkList *out = &flow->spans.at[top].out;
        if (next_link[top] == out->count) {
            PUSH(flow->arena, order, top);
            stack.count--;
            continue;
        }
        int next = out->at[next_link[top]++].span;
        if (!seen[next])
            PUSH(flow->arena, stack, next);
        seen[next] = true;
    }
    return order;
}

void find_live_spans(Flow *flow)
{
    EACH (landing, flow->landings) {
        IntList later = postorder(flow, landing->armed);
        EACH (span, later)
            if (flow->spans.at[*span].may_longjmp)
                add_link(flow, *span, landing->span, LINK_ABNORMAL);
    }
    IntList order = postorder(flow, 0);
    for (int i = order.count - 1; i >= 0; i--) {
        flow->spans.at[order.at[i]].rank = PUSH(flow->arena, flow->order, order.at[i]);
        flow->spans.at[order.at[i]].live = true;
    }
}

bool lies_in_loop(const Flow *flow, int span, int loop)
{
    int inner = flow->spans.at[span].loop;
    while (inner > loop)
        inner = flow->loops.at[inner].parent;
    return inner == loop;
}

void settle_ops(Flow *flow)
{
    for (int i = flow->order.count - 1; i >= 0; i--) {
        Span *span = &flow->spans.at[flow->order.at[i]];
        if (span->slotted)
            continue;
        EACH (link, span->in)
            EACH (op, span->ops)
                add_op(flow, link->span, *op);
        span->ops.count = 0;
    }
}

bool *find_ways_out(const Flow *flow)
{
    bool *has_code = arena_alloc(flow->arena, (size_t)flow->spans.count);
    EACH (statement, flow->statements)
        has_code[statement->span] = true;
    EACH (event, flow->events)
        has_code[event->span] |= event->kind == EVENT_READ;
    bool *leaves = arena_alloc(flow->arena, (size_t)flow->spans.count);
    for (int i = flow->order.count - 1; i > 0; i--) {
        int span = flow->order.at[i];
        const LinkList *out = &flow->spans.at[span].out;
        leaves[span] = span == flow->exit_span ||
                       (!has_code[span] && flow->spans.at[span].outcome == ABSENT &&
                        out->count == 1 && out->at[0].kind == LINK_SURE && leaves[out->at[0].span]);
    }
    return leaves;
}
