/* Reaching definitions, as a bit set per span that is iterated to a fixed point. */
#include "plugin/core/reaching.h"

#include <string.h>

enum {
    WORD_BITS = 64,
    MOST_WORDS = 1 << 25
};

typedef struct {
    Flow *flow;
    Arena *scratch;
    Reaching result;
    int variable;
    int words;
    uint64_t *sets; /* what reaches the start of each span */
    int *last;      /* 1 + the number that each span leaves as the latest; 0 if it changes none */
    const Step **p_uses; /* by a test's first outcome: the latest read that makes pairs there */
} Solver;

static int earlier_copy(const Solver *solver, const Event *event)
{
    if (event->origin != 0)
        EACH (step, solver->result.steps)
            if (step->event->kind == EVENT_WRITE && step->event->origin == event->origin)
                return step->number;
    return ABSENT;
}

static int add_def(Solver *solver, Place place, int span, int traits)
{
    Flow *flow = solver->flow;
    PUSH(flow->arena, flow->defs,
         (Access){solver->variable, place, flow->spans.at[span].node, traits});
    return ++solver->result.def_count;
}

static void number_defs(Solver *solver, const History *history)
{
    solver->result.first_def = solver->flow->defs.count;
    if (history->defined_at_entry)
        solver->result.entry_number = add_def(solver, history->entry, 0, TRAIT_IMPLICIT);
    solver->last[0] = 1 + solver->result.entry_number;
    EACH (index, history->events) {
        const Event *event = &solver->flow->events.at[*index];
        Step step = {.event = event, .number = UNDEFINED, .use = ABSENT};
        if (event->kind == EVENT_WRITE) {
            step.number = earlier_copy(solver, event);
            if (step.number == ABSENT)
                step.number = add_def(solver, event->place, event->span, 0);
        }
        if (event->kind != EVENT_READ)
            solver->last[event->span] = 1 + step.number;
        PUSH(solver->scratch, solver->result.steps, step);
    }
}

static uint64_t *set_of(const Solver *solver, int span)
{
    return solver->sets + (size_t)span * (size_t)solver->words;
}

static bool add_bits(uint64_t *word, uint64_t bits)
{
    bool grows = (bits & ~*word) != 0;
    *word |= bits;
    return grows;
}

static bool pass_on(Solver *solver, int from, int to)
{
    uint64_t *target = set_of(solver, to);
    int latest = solver->last[from] - 1;
    if (latest >= 0)
        return add_bits(&target[latest / WORD_BITS], UINT64_C(1) << latest % WORD_BITS);
    bool grows = false;
    for (int i = 0; i < solver->words; i++)
        grows |= add_bits(&target[i], set_of(solver, from)[i]);
    return grows;
}

static void solve(Solver *solver, long long *budget)
{
    const Flow *flow = solver->flow;
    for (bool grows = true; grows && *budget > 0;) {
        grows = false;
        EACH (span, flow->order) {
            *budget -= (long long)solver->words * flow->spans.at[*span].out.count;
            EACH (link, flow->spans.at[*span].out)
                grows |= pass_on(solver, *span, link->span) &&
                         flow->spans.at[link->span].rank <= flow->spans.at[*span].rank;
        }
    }
}

static IntList reaching_step(const Solver *solver, int index)
{
    const Step *steps = solver->result.steps.at;
    int span = steps[index].event->span;
    IntList numbers = {0};
    for (int i = index - 1; i >= 0 && steps[i].event->span == span; i--)
        if (steps[i].event->kind != EVENT_READ) {
            PUSH(solver->scratch, numbers, steps[i].number);
            return numbers;
        }
    for (int number = 0; number <= solver->result.def_count; number++)
        if (set_of(solver, span)[number / WORD_BITS] >> number % WORD_BITS & 1)
            PUSH(solver->scratch, numbers, number);
    return numbers;
}

static bool is_c_use(const Flow *flow, const Event *event)
{
    return event->kind == EVENT_READ &&
           (event->test == ABSENT || flow->tests.at[event->test].exits.count == 0);
}

/* For each span, whether its node has defined or c-used the variable on every way to its start. */
static bool *find_touched(const Solver *solver)
{
    const Flow *flow = solver->flow;
    size_t count = (size_t)flow->spans.count;
    bool *touches = arena_alloc(solver->scratch, count);
    bool *touched = arena_alloc(solver->scratch, count);
    bool *done = arena_alloc(solver->scratch, count);
    EACH (step, solver->result.steps)
        touches[step->event->span] |=
            step->event->kind == EVENT_WRITE || is_c_use(flow, step->event);
    EACH (index, flow->order) {
        const Span *span = &flow->spans.at[*index];
        bool always = !span->starts_chain;
        bool reached = false;
        for (const Link *link = span->in.at; always && link < span->in.at + span->in.count; link++)
            if (done[link->span] && link->kind != LINK_ABNORMAL) {
                always &= touched[link->span] || touches[link->span];
                reached = true;
            }
        touched[*index] = always && reached;
        done[*index] = true;
    }
    return touched;
}

static int add_use(Solver *solver, const Event *event, UseKind kind)
{
    Flow *flow = solver->flow;
    Access use = {solver->variable, event->place, flow->spans.at[event->span].node, (int)kind};
    return PUSH(flow->arena, flow->uses, use);
}

/* A read adds nothing to an earlier one of its test that is sure to see the same definition. */
static int find_p_use(Solver *solver, Step *step, const Step *last_change)
{
    const Event *event = step->event;
    const Step **known = &solver->p_uses[solver->flow->tests.at[event->test].first_outcome];
    const Step *earlier = *known;
    if (earlier && earlier->event->test == event->test && earlier->event->certain &&
        (!last_change || last_change < earlier))
        return ABSENT;
    *known = step;
    return earlier ? earlier->use : add_use(solver, event, USE_P);
}

/* Of the reads in an expression that make one use, the first in the text gives it its place. */
static void place_use(Solver *solver, int index)
{
    const Step *steps = solver->result.steps.at;
    const Event *event = steps[index].event;
    for (int i = index;
         i >= 0 && steps[i].event->kind == EVENT_READ && steps[i].event->region == event->region;
         i--) {
        if (steps[i].use == ABSENT)
            continue;
        Place *place = &solver->flow->uses.at[steps[i].use].place;
        if (place->file == event->place.file &&
            (event->place.line < place->line ||
             (event->place.line == place->line && event->place.column < place->column)))
            *place = event->place;
        return;
    }
}

static void find_uses(Solver *solver)
{
    const Flow *flow = solver->flow;
    bool *touched = find_touched(solver);
    int *use_in_node = arena_alloc(solver->scratch, (size_t)flow->nodes.count * sizeof(int));
    const Step *last_change = NULL;
    solver->p_uses = arena_alloc(solver->scratch, (size_t)flow->outcomes.count * sizeof(Step *));
    for (int i = 0; i < solver->result.steps.count; i++) {
        Step *step = &solver->result.steps.at[i];
        const Event *event = step->event;
        if (is_c_use(flow, event) && !touched[event->span]) {
            int *known = &use_in_node[flow->spans.at[event->span].node];
            if (*known == 0)
                *known = 1 + add_use(solver, event, USE_C);
            step->use = *known - 1;
        } else if (event->kind == EVENT_READ && !is_c_use(flow, event)) {
            step->use = find_p_use(solver, step, last_change);
        } else if (event->kind != EVENT_READ) {
            last_change = step;
        }
        touched[event->span] |= event->kind == EVENT_WRITE || is_c_use(flow, event);
        place_use(solver, i);
        if (step->use != ABSENT)
            step->reaching = reaching_step(solver, i);
    }
}

Reaching find_reaching(Flow *flow, const History *history, Arena *scratch, long long *budget)
{
    size_t spans = (size_t)flow->spans.count;
    Solver solver = {
        .flow = flow,
        .scratch = scratch,
        .variable = PUSH(flow->arena, flow->variables, history->variable),
        .last = arena_alloc(scratch, spans * sizeof(int)),
    };
    number_defs(&solver, history);
    solver.words = solver.result.def_count / WORD_BITS + 1;
    if (spans * (size_t)solver.words > MOST_WORDS) {
        *budget = 0;
        return solver.result;
    }
    solver.sets = arena_alloc(scratch, spans * (size_t)solver.words * sizeof(uint64_t));
    solve(&solver, budget);
    if (*budget > 0)
        find_uses(&solver);
    return solver.result;
}
