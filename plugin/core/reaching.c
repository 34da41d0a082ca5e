/* Reaching definitions, as a bit set for each join that is iterated to a fixed point. */
#include "plugin/core/reaching.h"

#include "plugin/core/origins.h"

enum {
    WORD_BITS = 64,
    MOST_WORDS = 1 << 25
};

typedef struct {
    Flow *flow;
    Reach *reach;
    Arena *scratch;
    Reaching result;
    int variable;
    int first_use;
    Origins origins;
    int words;
    int *last;       /* by origin, for a change: the number that it leaves as the latest */
    uint64_t **sets; /* by origin, for a join: what reaches it */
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
    PUSH(flow->arena, flow->defs, (Access){solver->variable, place, span, traits});
    return ++solver->result.def_count;
}

static void number_defs(Solver *solver, const History *history)
{
    solver->result.first_def = solver->flow->defs.count;
    if (history->defined_at_entry)
        solver->result.entry_number = add_def(solver, history->entry, 0, TRAIT_IMPLICIT);
    IntList changes = {0};
    EACH (index, history->events) {
        const Event *event = &solver->flow->events.at[*index];
        Step step = {.event = event, .number = UNDEFINED, .use = ABSENT};
        if (event->kind == EVENT_WRITE) {
            step.number = earlier_copy(solver, event);
            if (step.number == ABSENT)
                step.number = add_def(solver, event->place, event->span, 0);
        }
        if (event->kind != EVENT_READ)
            PUSH(solver->scratch, changes, event->span);
        PUSH(solver->scratch, solver->result.steps, step);
    }
    solver->origins = find_origins(solver->flow->dominance, changes, solver->scratch);
    solver->last = arena_alloc(solver->scratch, (size_t)solver->origins.list.count * sizeof(int));
    solver->last[0] = solver->result.entry_number;
    EACH (step, solver->result.steps)
        if (step->event->kind != EVENT_READ)
            solver->last[origin_behind(&solver->origins, step->event->span)] = step->number;
}

static bool add_bits(uint64_t *word, uint64_t bits)
{
    bool grows = (bits & ~*word) != 0;
    *word |= bits;
    return grows;
}

static bool pass_on(Solver *solver, int from, int to)
{
    uint64_t *target = solver->sets[to];
    int latest = solver->last[from];
    if (!solver->sets[from])
        return add_bits(&target[latest / WORD_BITS], UINT64_C(1) << latest % WORD_BITS);
    bool grows = false;
    for (int i = 0; i < solver->words; i++)
        grows |= add_bits(&target[i], solver->sets[from][i]);
    return grows;
}

static void solve(Solver *solver)
{
    const Origins *origins = &solver->origins;
    solver->sets = arena_alloc(solver->scratch, (size_t)origins->list.count * sizeof(uint64_t *));
    EACH (join, origins->joins)
        solver->sets[*join] =
            arena_alloc(solver->scratch, (size_t)solver->words * sizeof(uint64_t));
    for (bool grows = true; grows && solver->reach->budget > 0;) {
        grows = false;
        EACH (join, origins->joins)
            EACH (source, origins->list.at[*join].sources) {
                solver->reach->budget -= solver->sets[*source] ? solver->words : 1;
                grows |= pass_on(solver, *source, *join);
            }
    }
}

/* `change` is the last one ahead of the read in its span, or null. */
static IntList reaching_step(const Solver *solver, const Step *read, const Step *change)
{
    IntList numbers = {0};
    int origin = origin_ahead(&solver->origins, read->event->span);
    if (change || !solver->sets[origin]) {
        PUSH(solver->scratch, numbers, change ? change->number : solver->last[origin]);
        return numbers;
    }
    for (int i = 0; i < solver->words; i++)
        for (uint64_t rest = solver->sets[origin][i]; rest; rest &= rest - 1)
            PUSH(solver->scratch, numbers, i * WORD_BITS + __builtin_ctzll(rest));
    return numbers;
}

static bool is_c_use(const Flow *flow, const Event *event)
{
    return event->kind == EVENT_READ &&
           (event->test == ABSENT || flow->tests.at[event->test].exits.count == 0);
}

/* The definitions and c-uses of the variable, which hide it from later c-uses in their node. */
typedef struct {
    const Flow *flow;
    Origins origins;
    bool *certain; /* by origin: every way from the start of its chain to there has a touch */
    bool *passed;  /* by origin, for a touch: the search for uses has come to it */
} Cover;

static bool touches(const Flow *flow, const Event *event)
{
    return event->kind == EVENT_WRITE || is_c_use(flow, event);
}

static bool covers(const Cover *cover, int origin, int span)
{
    const Span *spans = cover->flow->spans.at;
    return cover->certain[origin] &&
           spans[cover->origins.list.at[origin].span].chain == spans[span].chain;
}

static bool is_covered_join(const Cover *cover, int index)
{
    const Span *spans = cover->flow->spans.at;
    bool reached = false;
    EACH (link, spans[index].in) {
        const Span *source = &spans[link->span];
        if (!source->live || source->rank >= spans[index].rank || link->kind == LINK_ABNORMAL)
            continue;
        if (!covers(cover, origin_behind(&cover->origins, link->span), index))
            return false;
        reached = true;
    }
    return reached && spans[index].chain != index;
}

static Cover find_cover(const Solver *solver)
{
    IntList spans = {0};
    EACH (step, solver->result.steps)
        if (touches(solver->flow, step->event))
            PUSH(solver->scratch, spans, step->event->span);
    Cover cover = {solver->flow,
                   .origins = find_origins(solver->flow->dominance, spans, solver->scratch)};
    cover.certain = arena_alloc(solver->scratch, (size_t)cover.origins.list.count);
    cover.passed = arena_alloc(solver->scratch, (size_t)cover.origins.list.count);
    for (int i = 1; i < cover.origins.list.count; i++)
        cover.certain[i] = !cover.origins.list.at[i].is_join;
    EACH (join, cover.origins.joins)
        cover.certain[*join] = is_covered_join(&cover, cover.origins.list.at[*join].span);
    return cover;
}

/* To be called for each touch in turn: whether its node has had one on every way there. */
static bool pass_touch(Cover *cover, int span)
{
    bool *passed = &cover->passed[origin_behind(&cover->origins, span)];
    bool hidden = *passed || covers(cover, origin_ahead(&cover->origins, span), span);
    *passed = true;
    return hidden;
}

static int add_use(Solver *solver, const Event *event, UseKind kind)
{
    Flow *flow = solver->flow;
    Access use = {solver->variable, event->place, event->span, (int)kind};
    return PUSH(flow->arena, flow->uses, use);
}

/* A read adds nothing to an earlier one of its test that is sure to see the same definition. */
static int find_p_use(Solver *solver, Step *step, const Step *last_change)
{
    const Event *event = step->event;
    LatestRead *known = &solver->reach->p_uses[solver->flow->tests.at[event->test].first_outcome];
    const Step *earlier = known->variable == solver->variable ? known->step : NULL;
    if (earlier && earlier->event->test == event->test && earlier->event->certain &&
        (!last_change || last_change < earlier))
        return ABSENT;
    *known = (LatestRead){solver->variable, step};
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

static int find_c_use(Solver *solver, const Event *event)
{
    int *known = &solver->reach->c_uses[solver->flow->spans.at[event->span].node];
    if (*known <= solver->first_use)
        *known = 1 + add_use(solver, event, USE_C);
    return *known - 1;
}

static void find_uses(Solver *solver)
{
    const Flow *flow = solver->flow;
    Cover cover = find_cover(solver);
    const Step *last_change = NULL;
    for (int i = 0; i < solver->result.steps.count; i++) {
        Step *step = &solver->result.steps.at[i];
        const Event *event = step->event;
        bool hidden = touches(flow, event) && pass_touch(&cover, event->span);
        if (event->kind != EVENT_READ)
            last_change = step;
        else if (!is_c_use(flow, event))
            step->use = find_p_use(solver, step, last_change);
        else if (!hidden)
            step->use = find_c_use(solver, event);
        place_use(solver, i);
        bool follows_change = last_change && last_change->event->span == event->span;
        if (step->use != ABSENT)
            step->reaching = reaching_step(solver, step, follows_change ? last_change : NULL);
    }
}

Reach start_reach(Flow *flow, long long budget)
{
    return (Reach){
        .flow = flow,
        .budget = budget,
        .c_uses = arena_alloc(flow->arena, (size_t)flow->nodes.count * sizeof(int)),
        .p_uses = arena_alloc(flow->arena, (size_t)flow->outcomes.count * sizeof(LatestRead)),
    };
}

Reaching find_reaching(Reach *reach, const History *history, Arena *scratch)
{
    Flow *flow = reach->flow;
    Solver solver = {
        .flow = flow,
        .reach = reach,
        .scratch = scratch,
        .variable = PUSH(flow->arena, flow->variables, history->variable),
        .first_use = flow->uses.count,
    };
    number_defs(&solver, history);
    solver.words = solver.result.def_count / WORD_BITS + 1;
    if ((size_t)solver.origins.joins.count * (size_t)solver.words > MOST_WORDS)
        reach->budget = 0;
    else
        solve(&solver);
    if (reach->budget > 0)
        find_uses(&solver);
    return solver.result;
}
