/* Uses with no definition and definitions with no use (Fosdick and Osterweil, 1976).
 *
 * A report must be right, so variables that a pointer could read or write are left out, and so are
 * the parts of a whole: an element, a member of a union.
 */
#include <string.h>

#include "plugin/core/infeasible.h"
#include "plugin/core/origins.h"
#include "plugin/core/variables.h"

typedef struct {
    Flow *flow;
    const Walk *whole;
    bool *stops; /* the spans that write or declare the variable */
    Walk *walk;

    /* For one variable. */
    int variable;
    const History *history;
    int first_anomaly;
    Arena memory;
    Origins origins;
    int *before; /* by position in the history: the write or declaration last ahead in its span */
    int *last;   /* by origin, for a change: the position of the one that it ends with */
} Checker;

enum {
    WRITTEN = 1,
    UNWRITTEN = 2
};

static const Event *event_at(const Checker *checker, int position)
{
    return &checker->flow->events.at[checker->history->events.at[position]];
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

static void *array_of(Checker *checker, int count, size_t size)
{
    return arena_alloc(&checker->memory, (size_t)count * size);
}

static void find_changes(Checker *checker)
{
    int count = checker->history->events.count;
    IntList spans = {0};
    for (int i = 0; i < count; i++)
        if (event_at(checker, i)->kind != EVENT_READ)
            PUSH(&checker->memory, spans, event_at(checker, i)->span);
    checker->origins = find_origins(checker->flow->dominance, spans, &checker->memory);
    checker->before = array_of(checker, count, sizeof(int));
    checker->last = array_of(checker, checker->origins.list.count, sizeof(int));
    for (int i = 0; i < checker->origins.list.count; i++)
        checker->last[i] = ABSENT;
    for (int i = 0; i < count; i++) {
        const Event *event = event_at(checker, i);
        int origin = origin_behind(&checker->origins, event->span);
        bool is_own = checker->origins.list.at[origin].span == event->span;
        checker->before[i] = is_own ? checker->last[origin] : ABSENT;
        if (event->kind != EVENT_READ)
            checker->last[origin] = i;
    }
}

/* For each origin, whether the variable can be WRITTEN there, and whether UNWRITTEN. A jump past a
 * declaration leaves it without a value too, so the entry counts as one. */
static unsigned *find_states(Checker *checker)
{
    const Origins *origins = &checker->origins;
    unsigned *states = array_of(checker, origins->list.count, sizeof(unsigned));
    states[0] = UNWRITTEN;
    for (int i = 1; i < origins->list.count; i++)
        if (checker->last[i] != ABSENT)
            states[i] =
                event_at(checker, checker->last[i])->kind == EVENT_WRITE ? WRITTEN : UNWRITTEN;
    for (bool grows = true; grows;) {
        grows = false;
        EACH (join, origins->joins)
            EACH (source, origins->list.at[*join].sources) {
                grows |= (states[*source] & ~states[*join]) != 0;
                states[*join] |= states[*source];
            }
    }
    return states;
}

static void set_stops(Checker *checker, bool stop)
{
    for (int i = 1; i < checker->origins.list.count; i++)
        if (!checker->origins.list.at[i].is_join)
            checker->stops[checker->origins.list.at[i].span] = stop;
}

/* Leaves out the ways that constants rule out. */
static void walk_while_unwritten(Checker *checker, const unsigned *states)
{
    set_stops(checker, true);
    restart_walk(checker->walk);
    for (int i = 0; i < checker->origins.list.count; i++) {
        const Origin *origin = &checker->origins.list.at[i];
        if (!origin->is_join && states[i] == UNWRITTEN && has_reached(checker->whole, origin->span))
            walk_from(checker->walk, origin->span, known_at(checker->whole, origin->span));
    }
    set_stops(checker, false);
}

/* `&x` in a call is a use by definition, but is how C fills a variable. */
static void check_reads(Checker *checker)
{
    const unsigned *states = find_states(checker);
    bool has_walked = false;
    for (int i = 0; i < checker->history->events.count; i++) {
        const Event *event = event_at(checker, i);
        if (event->kind != EVENT_READ || event->lent)
            continue;
        unsigned state = states[origin_ahead(&checker->origins, event->span)];
        if (checker->before[i] != ABSENT)
            state =
                event_at(checker, checker->before[i])->kind == EVENT_WRITE ? WRITTEN : UNWRITTEN;
        if (state == UNWRITTEN)
            report(checker, ANOMALY_NEVER_DEFINED, event->place);
        if (state != (WRITTEN | UNWRITTEN) || !checker->flow->paths.at[event->path].is_private)
            continue;
        if (!has_walked)
            walk_while_unwritten(checker, states);
        has_walked = true;
        if (has_reached(checker->walk, event->span))
            report(checker, ANOMALY_MAYBE_DEFINED, event->place);
    }
}

static bool has_used_copy(const Checker *checker, const Event *write, const bool *used)
{
    for (int i = 0; write->origin != 0 && i < checker->history->events.count; i++)
        if (used[i] && event_at(checker, i)->origin == write->origin)
            return true;
    return false;
}

static void check_writes(Checker *checker)
{
    int count = checker->history->events.count;
    bool *used = array_of(checker, count, sizeof(bool));
    bool *is_read = array_of(checker, checker->origins.list.count, sizeof(bool));
    IntList pending = {0};
    for (int i = 0; i < count; i++) {
        const Event *event = event_at(checker, i);
        if (event->kind == EVENT_READ && checker->before[i] != ABSENT)
            used[checker->before[i]] = true;
        else if (event->kind == EVENT_READ)
            PUSH(&checker->memory, pending, origin_ahead(&checker->origins, event->span));
    }
    while (pending.count > 0) {
        int origin = pending.at[--pending.count];
        if (is_read[origin])
            continue;
        is_read[origin] = true;
        if (checker->last[origin] != ABSENT)
            used[checker->last[origin]] = true;
        EACH (source, checker->origins.list.at[origin].sources)
            PUSH(&checker->memory, pending, *source);
    }
    if (checker->history->defined_at_entry && !is_read[0])
        report(checker, ANOMALY_NEVER_USED, checker->history->entry);
    for (int i = 0; i < count; i++) {
        const Event *event = event_at(checker, i);
        if (event->kind == EVENT_WRITE && !used[i] && !has_used_copy(checker, event, used))
            report(checker, ANOMALY_NEVER_USED, event->place);
    }
}

static void check_variable(Checker *checker)
{
    const Path *path = &checker->flow->paths.at[checker->history->path];
    checker->first_anomaly = checker->flow->anomalies.count;
    find_changes(checker);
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
    Checker checker = {flow, whole_walk(constants), .stops = arena_alloc(scratch, spans)};
    checker.walk = new_walk(constants, checker.stops);
    for (; checker.variable < histories.count; checker.variable++) {
        checker.history = &histories.at[checker.variable];
        check_variable(&checker);
    }
}
