/* What leads only to __builtin_unreachable, and so cannot run in a program that is correct.
 *
 * The search goes backwards from each such call, and takes in a span once all its ways on are known
 * to be doomed. It ends at whatever may stop the program first, so in `fatal(); unreachable();`
 * only the second statement is marked; nor does it enter a loop, which may never end.
 */
#include "plugin/core/flow.h"

static bool is_doomed(const Flow *flow, const Span *span)
{
    EACH (link, span->out) {
        const Span *next = &flow->spans.at[link->span];
        if (!next->unreachable || link->kind == LINK_ABNORMAL ||
            (link->kind == LINK_UNSURE && !next->after_plain_code))
            return false;
    }
    return true;
}

/* False if there is none. */
static bool mark_spans(Flow *flow)
{
    IntList pending = {0};
    for (int span = 0; span < flow->spans.count; span++)
        if (flow->spans.at[span].unreachable)
            PUSH(flow->arena, pending, span);
    for (int i = 0; i < pending.count; i++)
        EACH (link, flow->spans.at[pending.at[i]].in) {
            Span *before = &flow->spans.at[link->span];
            if (!before->unreachable && is_doomed(flow, before)) {
                before->unreachable = true;
                PUSH(flow->arena, pending, link->span);
            }
        }
    return pending.count > 0;
}

bool are_unreachable(const Flow *flow, const IntList *spans)
{
    EACH (span, *spans)
        if (!flow->spans.at[*span].unreachable)
            return false;
    return spans->count > 0;
}

static bool ends_unreachable(const Flow *flow, const Pair *pair)
{
    return pair->outcome == ABSENT ? flow->spans.at[flow->uses.at[pair->use].span].unreachable
                                   : are_unreachable(flow, &flow->outcomes.at[pair->outcome].spans);
}

void mark_unreachable(Flow *flow)
{
    if (!mark_spans(flow))
        return;
    EACH (pair, flow->pairs)
        if (ends_unreachable(flow, pair))
            pair->infeasible = UNREACHABLE_REASON;
    EACH (route, flow->routes) {
        int last = flow->steps.at[route->step].node;
        if (route->kind == PATH_DU
                ? ends_unreachable(flow, &flow->pairs.at[route->pair])
                : last < flow->nodes.count && flow->spans.at[flow->nodes.at[last].span].unreachable)
            route->infeasible = UNREACHABLE_REASON;
    }
}
