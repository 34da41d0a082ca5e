/* Def-use pairs, and the probes that tell which were covered.
 *
 * Counts cannot tell which definition a use saw. So a variable gets a state that holds the number
 * of its latest definition, and a use sets the flag that this number picks from a row of flags.
 * A p-use has a row for each outcome, and sets the flag once the outcome is known. A use that only
 * one definition reaches needs neither: a count tells.
 *
 * A use has several sites if it is read more than once in a condition, or in several of the
 * branches inside a system macro.
 */
#include <limits.h>

#include "plugin/core/def_use.h"
#include "plugin/core/reaching_defs.h"

/* Past these a function would hold up the build, or swell the program, for figures that nobody
 * could act on. The work is counted in words of bit sets: about two seconds. */
enum {
    MOST_WORK = 1000000000,
    MOST_PAIRS = 1000000,
    MOST_FLAGS = 16000000
};

typedef struct {
    int bb;
    Op op;
} Probe;

typedef struct {
    Flow *flow;
    LIST(Probe) probes; /* held back until the whole function is known to be within the limits */

    /* For one variable. */
    Arena scratch;
    Reaching reaching;
    int state;
} Planner;

/* The flags of one use. */
typedef struct {
    int sites;
    const Step *first_site;
    IntList reaching; /* definitions' numbers, ascending */
    int low, high;    /* the numbers that a row has flags for */
    int first_flag;
    bool flagged;
} Rows;

static void plan(Planner *planner, int bb, OpKind kind, int state, int number)
{
    PUSH(planner->flow->arena, planner->probes, (Probe){bb, {kind, state, number}});
}

static const Test *test_of(const Flow *flow, const Step *step)
{
    return flow->uses.at[step->use].detail == USE_P ? &flow->tests.at[step->event->test] : NULL;
}

static bool has_one_def(const Flow *flow, const Step *step)
{
    return step->reaching.count == 1 && is_predictable(flow);
}

static IntList united(Arena *arena, IntList first, IntList second)
{
    IntList both = {0};
    for (int i = 0, j = 0; i < first.count || j < second.count;) {
        int left = i < first.count ? first.at[i] : INT_MAX;
        int right = j < second.count ? second.at[j] : INT_MAX;
        PUSH(arena, both, left < right ? left : right);
        i += left <= right;
        j += right <= left;
    }
    return both;
}

static void add_site(Planner *planner, Rows *rows, const Step *step)
{
    const Flow *flow = planner->flow;
    if (rows->sites++ == 0) {
        rows->first_site = step;
        rows->low = is_predictable(flow) ? INT_MAX : UNDEFINED;
        rows->high = is_predictable(flow) ? INT_MIN : planner->reaching.def_count;
    }
    rows->reaching = united(&planner->scratch, rows->reaching, step->reaching);
    EACH (number, step->reaching) {
        rows->low = *number < rows->low ? *number : rows->low;
        rows->high = *number > rows->high ? *number : rows->high;
    }
    /* The first flag of a row takes the mark of a site that this evaluation has skipped. */
    bool may_be_skipped = test_of(flow, step) && !step->event->certain;
    rows->low -= may_be_skipped;
    rows->flagged |= rows->sites > 1 || may_be_skipped || !has_one_def(flow, step);
}

static int row_size(const Rows *rows)
{
    return rows->high - rows->low + 1;
}

static void add_pairs(Planner *planner, int use, Rows *rows)
{
    Flow *flow = planner->flow;
    const Test *test = test_of(flow, rows->first_site);
    int outcomes = test ? test->exits.count : 1;
    int before = flow->pairs.count;
    rows->first_flag = flow->flag_count;
    EACH (number, rows->reaching) {
        for (int i = 0; i < outcomes && *number != UNDEFINED; i++) {
            Pair pair = {
                planner->reaching.first_def + *number - 1,
                use,
                test ? test->first_outcome + i : ABSENT,
                {EVIDENCE_FLAG, rows->first_flag + i * row_size(rows) + *number - rows->low},
                NULL};
            if (!rows->flagged)
                pair.proof =
                    (Proof){EVIDENCE_VALUE,
                            bb_value(flow, test ? test->exits.at[i] : rows->first_site->event->bb)};
            PUSH(flow->arena, flow->pairs, pair);
        }
    }
    rows->flagged &= flow->pairs.count > before;
    if (rows->flagged)
        flow->flag_count += outcomes * row_size(rows);
}

static bool redefined_in_test(const Planner *planner, const Step *step, const Test *test)
{
    const Step *end = planner->reaching.steps.at + planner->reaching.steps.count;
    const Event *test_end = planner->flow->events.at + test->end_event;
    for (step++; step < end && step->event < test_end; step++)
        if (step->event->kind != EVENT_READ)
            return true;
    return false;
}

static void plan_site(Planner *planner, const Step *step, const Rows *rows)
{
    Flow *flow = planner->flow;
    const Test *test = test_of(flow, step);
    int bb = step->event->bb;
    bool fixed = has_one_def(flow, step);
    int state = fixed ? ABSENT : planner->state;
    int number = fixed ? step->reaching.at[0] : 0;
    if (!test) {
        plan(planner, bb, OP_MARK, state, rows->first_flag - rows->low + number);
        return;
    }
    if (!step->event->certain || !is_predictable(flow) ||
        (!fixed && redefined_in_test(planner, step, test))) {
        int snapshot = flow->state_count++;
        if (!step->event->certain)
            plan(planner, test->start, OP_SET, snapshot, rows->low);
        plan(planner, bb, fixed ? OP_SET : OP_COPY, snapshot, fixed ? number : state);
        state = snapshot;
        number = 0;
    }
    for (int i = 0; i < test->exits.count; i++)
        plan(planner, test->exits.at[i], OP_MARK, state,
             rows->first_flag + i * row_size(rows) - rows->low + number);
}

static bool is_within_limits(const Flow *flow)
{
    return flow->pairs.count <= MOST_PAIRS && flow->flag_count <= MOST_FLAGS;
}

static void keep_passing(Planner *planner, const Step *step)
{
    Flow *flow = planner->flow;
    Passing *passing = &flow->coupling.passings.at[step->event->passing - 1];
    passing->variable = flow->variables.count - 1;
    EACH (number, step->reaching)
        PUSH(flow->arena, passing->defs,
             *number == UNDEFINED ? ABSENT : planner->reaching.first_def + *number - 1);
}

/* Keeps what the searches for du-paths and for the pairs of calls need. */
static void keep_touches(Planner *planner, const Rows *rows, int first_use)
{
    Flow *flow = planner->flow;
    const Reaching *reaching = &planner->reaching;
    Variable *variable = &flow->variables.at[flow->variables.count - 1];
    if (reaching->entry_number != UNDEFINED)
        variable->entry_def = reaching->first_def;
    EACH (step, reaching->steps) {
        Touch touch = {
            .event = (int)(step->event - flow->events.at),
            .def = step->number == UNDEFINED ? ABSENT : reaching->first_def + step->number - 1,
            .use = step->use,
            .alone = step->use != ABSENT && rows[step->use - first_use].sites == 1,
        };
        if (step->event->kind != EVENT_READ || step->use != ABSENT)
            PUSH(flow->arena, variable->touches, touch);
        if (step->event->passing)
            keep_passing(planner, step);
    }
}

static void plan_variable(Planner *planner, int first_use)
{
    Flow *flow = planner->flow;
    int use_count = flow->uses.count - first_use;
    Rows *rows = arena_alloc(&planner->scratch, (size_t)use_count * sizeof *rows);
    EACH (step, planner->reaching.steps)
        if (step->use != ABSENT)
            add_site(planner, &rows[step->use - first_use], step);
    for (int i = 0; i < use_count && is_within_limits(flow); i++)
        add_pairs(planner, first_use + i, &rows[i]);
    if (!is_within_limits(flow))
        return;

    keep_touches(planner, rows, first_use);
    planner->state = ABSENT;
    EACH (step, planner->reaching.steps)
        if (planner->state == ABSENT && step->use != ABSENT &&
            rows[step->use - first_use].flagged && !has_one_def(flow, step))
            planner->state = flow->state_count++;
    if (planner->state != ABSENT)
        plan(planner, 0, OP_SET, planner->state, planner->reaching.entry_number);
    EACH (step, planner->reaching.steps) {
        if (step->event->kind != EVENT_READ && planner->state != ABSENT)
            plan(planner, step->event->bb, OP_SET, planner->state, step->number);
        else if (step->use != ABSENT && rows[step->use - first_use].flagged)
            plan_site(planner, step, &rows[step->use - first_use]);
    }
}

bool find_pairs(Flow *flow)
{
    Planner planner = {.flow = flow};
    Histories histories = find_histories(flow);
    flow->dominance = find_dominance(flow, flow->arena);
    Reach reach = start_reach(flow, MOST_WORK);
    int state_count = flow->state_count;
    EACH (history, histories) {
        int first_use = flow->uses.count;
        planner.reaching = find_reaching(&reach, history, &planner.scratch);
        if (reach.budget > 0)
            plan_variable(&planner, first_use);
        arena_free(&planner.scratch);
        if (reach.budget <= 0 || !is_within_limits(flow)) {
            flow->variables.count = flow->defs.count = flow->uses.count = flow->pairs.count = 0;
            flow->flag_count = 0;
            flow->state_count = state_count;
            return false;
        }
    }
    EACH (probe, planner.probes)
        add_op(flow, probe->bb, probe->op);
    return true;
}
