/* Where the counters go.
 *
 * A span that is only entered by sure links runs as often as their sources together. Every other
 * span gets a counter: the entry, each outcome of a branch, each return from a call. Nothing is
 * subtracted, so a crash, a fork or a lost increment cannot make code look run that was not.
 */
#include "plugin/core/flow.h"

static void give_counter(Flow *flow, int index)
{
    add_op(flow, index, (Op){OP_COUNT, ABSENT, flow->counter_count});
    flow->spans.at[index].value = ++flow->counter_count;
    flow->spans.at[index].valued = true;
}

static bool is_summed(const Flow *flow, int index)
{
    const Span *span = &flow->spans.at[index];
    if (index == 0 || !span->live || span->valued)
        return false;
    EACH (link, span->in)
        if (link->kind != LINK_SURE && flow->spans.at[link->span].live)
            return false;
    return true;
}

static bool depends_on(const Flow *flow, int index, int target, int *visited_for)
{
    if (visited_for[index] == target || !is_summed(flow, index))
        return false;
    visited_for[index] = target;
    const Span *span = &flow->spans.at[index];
    if (span->twin != ABSENT)
        return span->twin == target || depends_on(flow, span->twin, target, visited_for);
    EACH (link, span->in)
        if (link->span == target || depends_on(flow, link->span, target, visited_for))
            return true;
    return false;
}

void break_counting_cycles(Flow *flow)
{
    int *visited_for = arena_alloc(flow->arena, (size_t)flow->spans.count * sizeof(int));
    for (int i = 1; i < flow->spans.count; i++)
        if (flow->spans.at[i].loop_target && depends_on(flow, i, i, visited_for))
            give_counter(flow, i);
}

Value total_value(Flow *flow, const IntList *spans)
{
    IntList terms = {0};
    EACH (span, *spans) {
        Value value = span_value(flow, *span);
        if (value != 0)
            PUSH(flow->arena, terms, value);
    }
    if (terms.count <= 1)
        return terms.count == 1 ? terms.at[0] : 0;
    return -1 - PUSH(flow->arena, flow->sums, terms);
}

Value span_value(Flow *flow, int index)
{
    Span *span = &flow->spans.at[index];
    if (span->valued || !span->live)
        return span->value;
    if (!is_summed(flow, index)) {
        give_counter(flow, index);
        return span->value;
    }
    IntList sources = {0};
    if (span->twin != ABSENT)
        PUSH(flow->arena, sources, span->twin);
    else
        EACH (link, span->in)
            PUSH(flow->arena, sources, link->span);
    span->value = total_value(flow, &sources);
    span->valued = true;
    return span->value;
}

void value_other_spans(Flow *flow)
{
    EACH (index, flow->order) {
        const Span *span = &flow->spans.at[*index];
        bool is_free = is_summed(flow, *index);
        if (span->twin != ABSENT)
            is_free &= flow->spans.at[span->twin].valued;
        else
            EACH (link, span->in)
                is_free &= flow->spans.at[link->span].valued || !flow->spans.at[link->span].live;
        if (is_free)
            span_value(flow, *index);
    }
}

static bool can_repeat(Flow *flow, int index, int *visited_for)
{
    const Loop *loop = &flow->loops.at[index];
    IntList pending = {0};
    PUSH(flow->arena, pending, loop->held);
    while (pending.count > 0) {
        const Span *span = &flow->spans.at[pending.at[--pending.count]];
        EACH (link, span->out) {
            if (link->kind == LINK_ABNORMAL || visited_for[link->span] == index + 1 ||
                !lies_in_loop(flow, link->span, index))
                continue;
            if (link->span == loop->left)
                return true;
            visited_for[link->span] = index + 1;
            PUSH(flow->arena, pending, link->span);
        }
    }
    return false;
}

/* A goto or a case label can enter a loop too. */
static void clear_on_entering(Flow *flow, int from, int to)
{
    for (int loop = flow->spans.at[to].loop; loop != ABSENT && !lies_in_loop(flow, from, loop);
         loop = flow->loops.at[loop].parent)
        if (flow->loops.at[loop].held_state != ABSENT)
            add_op(flow, from, (Op){OP_SET, flow->loops.at[loop].held_state, 0});
}

/* The low and the high end are two counters in a row, picked by whether the test has held. */
void count_loop_ends(Flow *flow)
{
    int *visited_for = arena_alloc(flow->arena, (size_t)flow->spans.count * sizeof(int));
    for (int i = 0; i < flow->loops.count; i++) {
        Loop *loop = &flow->loops.at[i];
        loop->held_state = ABSENT;
        if (loop->left == ABSENT)
            continue;
        loop->repeats = can_repeat(flow, i, visited_for);
        if (!loop->repeats || !flow->spans.at[loop->left].live) {
            loop->low = span_value(flow, loop->left);
            continue;
        }
        loop->held_state = flow->state_count++;
        add_op(flow, loop->held, (Op){OP_SET, loop->held_state, 1});
        add_op(flow, loop->left, (Op){OP_COUNT, loop->held_state, flow->counter_count});
        loop->low = ++flow->counter_count;
        loop->high = ++flow->counter_count;
    }
    EACH (span, flow->order)
        EACH (link, flow->spans.at[*span].out)
            clear_on_entering(flow, *span, link->span);
}
