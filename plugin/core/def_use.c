/* Reaching definitions, as a bit set for each join that is iterated to a fixed point. */
#include "plugin/core/def_use.h"

#include "plugin/core/reaching_defs.h"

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
    ReachingDefs reaching;
    int words;
    int *last; /* by reaching definition, for a change: the number that it leaves as the latest */
    uint64_t **sets; /* by reaching definition, for a join: what reaches it */
} Solver;

static int earlier_copy(const Solver *solver, const Event *event)
{
    if (event->origin != 0)
        EACH (step, solver->result.steps)
            if (step->event->kind == EVENT_WRITE && step->event->origin == event->origin)
                return step->number;
    return ABSENT;
}

static int add_def(Solver *solver, Place place, int bb, int traits)
{
    Flow *flow = solver->flow;
    PUSH(flow->arena, flow->defs, (Access){solver->variable, place, bb, traits});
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
                step.number = add_def(solver, event->place, event->bb, 0);
        }
        if (event->kind != EVENT_READ)
            PUSH(solver->scratch, changes, event->bb);
        PUSH(solver->scratch, solver->result.steps, step);
    }
    solver->reaching = find_reaching_defs(solver->flow->dominance, changes, solver->scratch);
    solver->last = arena_alloc(solver->scratch, (size_t)solver->reaching.list.count * sizeof(int));
    solver->last[0] = solver->result.entry_number;
    EACH (step, solver->result.steps)
        if (step->event->kind != EVENT_READ)
            solver->last[reaching_def_after(&solver->reaching, step->event->bb)] = step->number;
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
    const ReachingDefs *reaching = &solver->reaching;
    solver->sets = arena_alloc(solver->scratch, (size_t)reaching->list.count * sizeof(uint64_t *));
    EACH (join, reaching->joins)
        solver->sets[*join] =
            arena_alloc(solver->scratch, (size_t)solver->words * sizeof(uint64_t));
    for (bool grows = true; grows && solver->reach->budget > 0;) {
        grows = false;
        EACH (join, reaching->joins)
            EACH (source, reaching->list.at[*join].sources) {
                solver->reach->budget -= solver->sets[*source] ? solver->words : 1;
                grows |= pass_on(solver, *source, *join);
            }
    }
}

/* `change` is the last one before the read in its basic block, or null. */
static IntList reaching_step(const Solver *solver, const Step *read, const Step *change)
{
    IntList numbers = {0};
    int reaching_def = reaching_def_before(&solver->reaching, read->event->bb);
    if (change || !solver->sets[reaching_def]) {
        PUSH(solver->scratch, numbers, change ? change->number : solver->last[reaching_def]);
        return numbers;
    }
    for (int i = 0; i < solver->words; i++)
        for (uint64_t rest = solver->sets[reaching_def][i]; rest; rest &= rest - 1)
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
    ReachingDefs reaching;
    bool *certain; /* by reaching definition: every way from the start of its chain to there has a
                      touch */
    bool *passed;  /* by reaching definition, for a touch: the search for uses has come to it */
} Cover;

static bool touches(const Flow *flow, const Event *event)
{
    return event->kind == EVENT_WRITE || is_c_use(flow, event);
}

static bool covers(const Cover *cover, int reaching_def, int bb)
{
    const BasicBlock *bbs = cover->flow->bbs.at;
    return cover->certain[reaching_def] &&
           bbs[cover->reaching.list.at[reaching_def].bb].chain == bbs[bb].chain;
}

static bool is_covered_join(const Cover *cover, int index)
{
    const BasicBlock *bbs = cover->flow->bbs.at;
    bool reached = false;
    EACH (arc, bbs[index].in) {
        const BasicBlock *source = &bbs[arc->bb];
        if (!source->live || source->rank >= bbs[index].rank || arc->kind == ARC_ABNORMAL)
            continue;
        if (!covers(cover, reaching_def_after(&cover->reaching, arc->bb), index))
            return false;
        reached = true;
    }
    return reached && bbs[index].chain != index;
}

static Cover find_cover(const Solver *solver)
{
    IntList bbs = {0};
    EACH (step, solver->result.steps)
        if (touches(solver->flow, step->event))
            PUSH(solver->scratch, bbs, step->event->bb);
    Cover cover = {solver->flow,
                   .reaching = find_reaching_defs(solver->flow->dominance, bbs, solver->scratch)};
    cover.certain = arena_alloc(solver->scratch, (size_t)cover.reaching.list.count);
    cover.passed = arena_alloc(solver->scratch, (size_t)cover.reaching.list.count);
    for (int i = 1; i < cover.reaching.list.count; i++)
        cover.certain[i] = !cover.reaching.list.at[i].is_join;
    EACH (join, cover.reaching.joins)
        cover.certain[*join] = is_covered_join(&cover, cover.reaching.list.at[*join].bb);
    return cover;
}

/* To be called for each touch in turn: whether its node has had one on every way there. */
static bool pass_touch(Cover *cover, int bb)
{
    bool *passed = &cover->passed[reaching_def_after(&cover->reaching, bb)];
    bool hidden = *passed || covers(cover, reaching_def_before(&cover->reaching, bb), bb);
    *passed = true;
    return hidden;
}

static int add_use(Solver *solver, const Event *event, UseKind kind)
{
    Flow *flow = solver->flow;
    Access use = {solver->variable, event->place, event->bb, (int)kind};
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
    int *known = &solver->reach->c_uses[solver->flow->bbs.at[event->bb].node];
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
        bool hidden = touches(flow, event) && pass_touch(&cover, event->bb);
        if (event->kind != EVENT_READ)
            last_change = step;
        else if (!is_c_use(flow, event))
            step->use = find_p_use(solver, step, last_change);
        else if (!hidden)
            step->use = find_c_use(solver, event);
        place_use(solver, i);
        bool follows_change = last_change && last_change->event->bb == event->bb;
        if (step->use != ABSENT || event->passing)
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
    if ((size_t)solver.reaching.joins.count * (size_t)solver.words > MOST_WORDS)
        reach->budget = 0;
    else
        solve(&solver);
    if (reach->budget > 0)
        find_uses(&solver);
    return solver.result;
}
