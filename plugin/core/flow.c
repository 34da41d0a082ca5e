/* Building a function's graph of basic blocks, and the walks over it that all analyses need. */
#include "plugin/core/flow.h"

#include <string.h>

int add_bb(Flow *flow, bool slotted, int loop)
{
    BasicBlock bb = {.slotted = slotted,
                     .loop = loop,
                     .glue = ABSENT,
                     .twin = ABSENT,
                     .outcome = ABSENT,
                     .node = ABSENT};
    return PUSH(flow->arena, flow->bbs, bb);
}

void add_arc(Flow *flow, int from, int to, ArcKind kind)
{
    PUSH(flow->arena, flow->bbs.at[from].out, (Arc){to, kind});
    PUSH(flow->arena, flow->bbs.at[to].in, (Arc){from, kind});
}

void add_op(Flow *flow, int bb, Op op)
{
    if (flow->bbs.at[bb].live)
        PUSH(flow->arena, flow->bbs.at[bb].ops, op);
}

void add_link_op(Flow *flow, int bb, LinkOp op)
{
    if (flow->bbs.at[bb].live)
        PUSH(flow->arena, flow->bbs.at[bb].link_ops, op);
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

/* The basic blocks that can be reached from `start`, each after all that it leads to. */
static IntList postorder(Flow *flow, int start)
{
    int *next_arc = arena_alloc(flow->arena, (size_t)flow->bbs.count * sizeof(int));
    bool *seen = arena_alloc(flow->arena, (size_t)flow->bbs.count);
    IntList stack = {0};
    IntList order = {0};
    PUSH(flow->arena, stack, start);
    seen[start] = true;
    while (stack.count > 0) {
        int top = stack.at[stack.count - 1];
        const ArcList *out = &flow->bbs.at[top].out;
        if (next_arc[top] == out->count) {
            PUSH(flow->arena, order, top);
            stack.count--;
            continue;
        }
        int next = out->at[next_arc[top]++].bb;
        if (!seen[next])
            PUSH(flow->arena, stack, next);
        seen[next] = true;
    }
    return order;
}

void find_live_bbs(Flow *flow)
{
    EACH (landing, flow->landings) {
        IntList later = postorder(flow, landing->armed);
        EACH (bb, later)
            if (flow->bbs.at[*bb].may_longjmp)
                add_arc(flow, *bb, landing->bb, ARC_ABNORMAL);
    }
    IntList order = postorder(flow, 0);
    for (int i = order.count - 1; i >= 0; i--) {
        flow->bbs.at[order.at[i]].rank = PUSH(flow->arena, flow->order, order.at[i]);
        flow->bbs.at[order.at[i]].live = true;
    }
}

bool lies_in_loop(const Flow *flow, int bb, int loop)
{
    int inner = flow->bbs.at[bb].loop;
    while (inner > loop)
        inner = flow->loops.at[inner].parent;
    return inner == loop;
}

void settle_ops(Flow *flow)
{
    for (int i = flow->order.count - 1; i >= 0; i--) {
        BasicBlock *bb = &flow->bbs.at[flow->order.at[i]];
        if (bb->slotted)
            continue;
        EACH (arc, bb->in) {
            EACH (op, bb->ops)
                add_op(flow, arc->bb, *op);
            EACH (op, bb->link_ops)
                add_link_op(flow, arc->bb, *op);
        }
        bb->ops.count = bb->link_ops.count = 0;
    }
}

bool *find_ways_out(const Flow *flow)
{
    bool *has_code = arena_alloc(flow->arena, (size_t)flow->bbs.count);
    EACH (statement, flow->statements)
        has_code[statement->bb] = true;
    EACH (event, flow->events)
        has_code[event->bb] |= event->kind == EVENT_READ;
    bool *leaves = arena_alloc(flow->arena, (size_t)flow->bbs.count);
    for (int i = flow->order.count - 1; i > 0; i--) {
        int bb = flow->order.at[i];
        const ArcList *out = &flow->bbs.at[bb].out;
        leaves[bb] = bb == flow->exit_bb ||
                     (!has_code[bb] && flow->bbs.at[bb].outcome == ABSENT && out->count == 1 &&
                      out->at[0].kind == ARC_SURE && leaves[out->at[0].bb]);
    }
    return leaves;
}
