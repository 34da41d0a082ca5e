/* Uses with no definition and definitions with no use (Fosdick and Osterweil, 1976).
 *
 * A report must be right, so variables that a pointer could read or write are left out, and so are
 * the parts of a whole: an element, a member of a union.
 */
#include <string.h>

#include "plugin/core/infeasible.h"
#include "plugin/core/variables.h"

typedef struct {
    Flow *flow;
    const Walk *whole;
    bool *stops; /* the spans that write or declare the variable */
    Walk *walk;
    int *change; /* by span: the latest such event so far, or ABSENT */

    /* For one variable. */
    int variable;
    const History *history;
    int first_anomaly;
    Arena memory;
} Checker;

static const Event *event_at(const Checker *checker, int index)
{
    return &checker->flow->events.at[index];
}

/* Copies that a system macro has made share their place. */
static void report(Checker *checker, AnomalyKind kind, Place place)
{
    Flow *flow = checker->flow;
    for (int i = checker->first_anomaly; i < flow->anomalies.count; i++)
        if (flow->anomalies.at[i].kind == kind &&
            memcmp(&flow->anomalies.at[i].place, &place, sizeof place) == 0)
            return;
    PUSH(flow->arena, flow->anomalies, (Anomaly){kind, checker->variable, place});
}

static void forget_changes(Checker *checker)
{
    EACH (index, checker->history->events)
        checker->change[event_at(checker, *index)->span] = ABSENT;
}

/* The write or declaration that comes last ahead of this event in its span, or null. To be called
 * for each of the variable's events in turn. */
static const Event *pass_event(Checker *checker, int index)
{
    const Event *event = event_at(checker, index);
    int before = checker->change[event->span];
    if (event->kind != EVENT_READ)
        checker->change[event->span] = index;
    return before == ABSENT ? NULL : event_at(checker, before);
}

/* The spans that end with the variable written, or with it declared and no more. */
static IntList spans_that_end_with(Checker *checker, EventKind kind)
{
    IntList spans = {0};
    forget_changes(checker);
    EACH (index, checker->history->events)
        pass_event(checker, *index);
    EACH (index, checker->history->events) {
        const Event *event = event_at(checker, *index);
        if (event->kind == kind && checker->change[event->span] == *index)
            PUSH(&checker->memory, spans, event->span);
    }
    return spans;
}

/* A jump past a declaration leaves the variable without a value too, so one walk starts at the
 * entry. `&x` in a call is a use by definition, but is how C fills a variable. */
static void check_reads(Checker *checker)
{
    IntList declared = spans_that_end_with(checker, EVENT_DECLARE);
    const bool *defined =
        find_connected(checker->flow, &checker->memory, spans_that_end_with(checker, EVENT_WRITE),
                       FORWARDS, checker->stops);
    PUSH(&checker->memory, declared, 0);
    restart_walk(checker->walk);
    EACH (span, declared)
        if (has_reached(checker->whole, *span))
            walk_from(checker->walk, *span, known_at(checker->whole, *span));
    forget_changes(checker);
    EACH (index, checker->history->events) {
        const Event *event = event_at(checker, *index);
        const Event *change = pass_event(checker, *index);
        if (event->kind != EVENT_READ || event->lent)
            continue;
        if (change ? change->kind == EVENT_DECLARE : !defined[event->span])
            report(checker, ANOMALY_NEVER_DEFINED, event->place);
        else if (!change && has_reached(checker->walk, event->span) &&
                 checker->flow->paths.at[event->path].is_private)
            report(checker, ANOMALY_MAYBE_DEFINED, event->place);
    }
}

static bool has_used_copy(const Checker *checker, const Event *write, const bool *used)
{
    const IntList *events = &checker->history->events;
    for (int i = 0; write->origin != 0 && i < events->count; i++)
        if (used[i] && event_at(checker, events->at[i])->origin == write->origin)
            return true;
    return false;
}

static void check_writes(Checker *checker)
{
    const IntList *events = &checker->history->events;
    bool *read_ahead = arena_alloc(&checker->memory, (size_t)checker->flow->events.count);
    IntList exposed = {0};
    forget_changes(checker);
    EACH (index, *events) {
        const Event *change = pass_event(checker, *index);
        if (event_at(checker, *index)->kind == EVENT_READ && change)
            read_ahead[change - checker->flow->events.at] = true;
        else if (event_at(checker, *index)->kind == EVENT_READ)
            PUSH(&checker->memory, exposed, event_at(checker, *index)->span);
    }
    const bool *read_later =
        find_connected(checker->flow, &checker->memory, exposed, BACKWARDS, checker->stops);
    if (checker->history->defined_at_entry && !read_later[0])
        report(checker, ANOMALY_NEVER_USED, checker->history->entry);

    bool *used = arena_alloc(&checker->memory, (size_t)events->count);
    for (int i = 0; i < events->count; i++) {
        int span = event_at(checker, events->at[i])->span;
        used[i] = read_ahead[events->at[i]] ||
                  (checker->change[span] == events->at[i] && read_later[span]);
    }
    for (int i = 0; i < events->count; i++) {
        const Event *event = event_at(checker, events->at[i]);
        if (event->kind == EVENT_WRITE && !used[i] && !has_used_copy(checker, event, used))
            report(checker, ANOMALY_NEVER_USED, event->place);
    }
}

static void check_variable(Checker *checker)
{
    const Path *path = &checker->flow->paths.at[checker->history->path];
    checker->first_anomaly = checker->flow->anomalies.count;
    memset(checker->stops, 0, (size_t)checker->flow->spans.count);
    EACH (index, checker->history->events)
        if (event_at(checker, *index)->kind != EVENT_READ)
            checker->stops[event_at(checker, *index)->span] = true;
    if (path->kind == VARIABLE_LOCAL && !path->is_aliased)
        check_reads(checker);
    if (path->is_private && !path->may_be_unused)
        check_writes(checker);
    arena_free(&checker->memory);
}

void find_anomalies(Flow *flow, Constants *constants, Arena *scratch)
{
    size_t spans = (size_t)flow->spans.count;
    Histories histories = find_histories(flow);
    Checker checker = {flow, whole_walk(constants), .stops = arena_alloc(scratch, spans),
                       .change = arena_alloc(scratch, spans * sizeof(int))};
    checker.walk = new_walk(constants, checker.stops);
    for (; checker.variable < histories.count; checker.variable++) {
        checker.history = &histories.at[checker.variable];
        check_variable(&checker);
    }
}
