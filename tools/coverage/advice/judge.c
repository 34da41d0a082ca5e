/* A run gives a candidate for each cause that it meets before its first new outcome, and one for
 * that outcome. If its inputs alone lead there, it claims all that they lead to. Otherwise it
 * claims only what follows from a few outcomes in a row, which the user is to bring about. */
#include "tools/coverage/advice/search.h"

enum {
    OUTCOMES_BEFORE = 6, /* the target, in a window */
    OUTCOMES_AFTER = 8,
    /* Inputs are worth more than a list of outcomes, unless that closes so many times as much. */
    WORTH_OF_INPUTS = 3,
    WORTH_OF_CONSISTENCY = 8 /* likewise, of a way with no surprise over one with some */
};

static const CellUse *use_of(const Judge *judge, Cell cell)
{
    static const CellUse none;
    return cell < judge->instance->copy->cell_count ? &judge->needs->uses[judge->copy][cell]
                                                    : &none;
}

/* That which led to the visit, or NULL. */
static const NamedOutcome *outcome_before(const Judge *judge, const Trace *trace, guint visit)
{
    return visit ? outcome_of(judge->instance, g_array_index(trace->edges, guint, visit - 1))
                 : NULL;
}

/* A way that no entry can name, such as that to one of several handlers. */
static bool comes_by_chance(const Judge *judge, const Trace *trace, guint visit)
{
    const IrInstruction *end =
        edge_origin(judge->instance->body, g_array_index(trace->edges, guint, visit - 1));
    return end->opcode == IR_ANY && end->edge_count > 1;
}

static bool comes_by_exception(const Judge *judge, const Trace *trace, guint visit)
{
    return is_thrown(judge->instance->body, g_array_index(trace->edges, guint, visit - 1));
}

/* The first visit from this one on that has a surprise, or else G_MAXUINT. */
static guint next_surprise(const Trace *trace, guint first)
{
    EACH_ELEMENT (const guint, visit, trace->surprises)
        if (*visit >= first)
            return *visit;
    return G_MAXUINT;
}

const Hit *first_hit(const Trace *trace, Cell cell)
{
    EACH_ELEMENT (const Hit, hit, trace->hits)
        if (hit->cell == cell)
            return hit;
    return NULL;
}

bool has_sound_inputs(const Trace *trace)
{
    return trace->end != RUN_UNDEFINED && !trace->is_forced &&
           (trace->end != RUN_CUT || trace->exact < trace->visits->len);
}

static void claim(const Judge *judge, const Hit *hit, GArray *claims)
{
    const CellUse *use = use_of(judge, hit->cell);
    guint met = judge->needs->met->len, rows = judge->needs->rows->len;
    tally_cell(judge->needs, use);
    if (claims && (judge->needs->met->len > met || judge->needs->rows->len > rows))
        g_array_append_val(claims, hit->cell);
}

void tally_exact(const Judge *judge, const Trace *trace, GArray *claims)
{
    tally_start(judge->needs);
    EACH_ELEMENT (const Hit, hit, trace->hits)
        if (hit->visit < trace->exact)
            claim(judge, hit, claims);
}

/* It starts where the target's state was set, or the function if that was never called, unless that
 * is too far back. */
static guint window_start(const Judge *judge, const Trace *trace, const Hit *target)
{
    guint wanted = judge->needs->function->site.count == 0 ? 0 : target->since;
    guint nearest = target->visit, outcomes = 0;
    for (guint visit = target->visit; visit > wanted; visit--)
        if (comes_by_chance(judge, trace, visit) ||
            (outcome_before(judge, trace, visit) && outcomes++ >= OUTCOMES_BEFORE))
            return nearest;
    return wanted;
}

/* After the target it goes on through tests that no run has come to, since the others have entries
 * of their own, and not past a surprise. It ends with the last outcome that gains anything. */
Window find_window(const Judge *judge, const Trace *trace, const Hit *target, GArray *claims)
{
    Window window = {window_start(judge, trace, target), target->visit + 1};
    const Hit *hit = target, *first = (const Hit *)trace->hits->data,
              *end = first + trace->hits->len;
    while (hit > first && hit[-1].visit >= window.first)
        hit--;
    const NamedOutcome *own = outcome_before(judge, trace, target->visit);
    const Site *own_test = own ? own->test : NULL;
    tally_start(judge->needs);
    claim(judge, target, claims);
    guint outcomes = 0,
          last = trace->is_forced ? 0 : trace->visits->len - (trace->end == RUN_UNDEFINED);
    for (guint visit = window.first; visit < last && visit <= next_surprise(trace, target->visit);
         visit++) {
        const NamedOutcome *outcome = outcome_before(judge, trace, visit);
        if (visit > target->visit && outcome &&
            (outcome->was_tested || outcome->test == own_test || outcomes++ == OUTCOMES_AFTER))
            break;
        if (visit > target->visit &&
            (comes_by_chance(judge, trace, visit) || comes_by_exception(judge, trace, visit)))
            break;
        guint met = judge->needs->met->len;
        for (; hit < end && hit->visit == visit; hit++)
            if (hit->since >= window.first)
                claim(judge, hit, claims);
        if (judge->needs->met->len > met)
            window.end = MAX(window.end, visit + 1);
    }
    return window;
}

static bool is_better(const Candidate *made, const Candidate *old)
{
    if (made->is_unsure != old->is_unsure)
        return old->is_unsure;
    return made->score != old->score ? made->score > old->score : made->length < old->length;
}

void offer(Prospects *prospects, const Needs *needs, Candidate candidate)
{
    candidate.function = prospects->function;
    candidate.closes = needs->met->len;
    candidate.score *= candidate.closes + 1;
    const Candidate *old = g_hash_table_lookup(prospects->candidates, &candidate.cause);
    if (old && !is_better(&candidate, old))
        return;
    candidate.script = candidate.script ? script_copy(candidate.script) : NULL;
    candidate.claims = g_array_copy(candidate.claims);
    Candidate *kept = g_memdup2(&candidate, sizeof candidate);
    g_hash_table_replace(prospects->candidates, &kept->cause, kept);
}

/* The pairs of one definition and use come in a row, and the first stands for all. */
Cause own_cause(const Function *function, const CellUse *use)
{
    const Site *site = use->record ? use->record : use->row ? &use->row->site : &function->site;
    Part part = function_part_of(function, site);
    if (part == PART_PATHS && ((const Path *)site)->kind == PATH_DU)
        site = function_site(function, PART_PAIRS, ((const Path *)site)->pair);
    else if (part != PART_PAIRS)
        return (Cause){site, NULL};
    const Pair *pair = (const Pair *)site;
    while (pair > RECORD(function, PART_PAIRS, Pair, 0) && pair[-1].def == pair->def &&
           pair[-1].use == pair->use)
        pair--;
    return (Cause){&pair->site, NULL};
}

/* `claims` is room to work in. */
static void judge_target(const Judge *judge, const Trace *trace, const Hit *target,
                         Candidate candidate, GArray *claims)
{
    candidate.target = target->cell;
    candidate.claims = claims;
    if (target->visit < trace->exact && has_sound_inputs(trace)) {
        Candidate exact = candidate;
        exact.is_exact = true;
        exact.score = trace->end == RUN_STOPPED && trace->exact == trace->visits->len
                          ? WORTH_OF_INPUTS
                          : 4 * WORTH_OF_INPUTS;
        exact.score *= WORTH_OF_CONSISTENCY;
        tally_exact(judge, trace, g_array_set_size(claims, 0));
        offer(judge->prospects, judge->needs, exact);
        if (trace->exact == trace->visits->len)
            return;
    }
    Window window = find_window(judge, trace, target, g_array_set_size(claims, 0));
    candidate.score = (trace->end == RUN_RETURNED ? 4 : 2) *
                      (next_surprise(trace, 0) < target->visit ? 1 : WORTH_OF_CONSISTENCY);
    candidate.length = window.end;
    offer(judge->prospects, judge->needs, candidate);
}

static bool is_new(const NamedOutcome *outcome)
{
    return outcome && outcome->value.count == 0;
}

void judge_run(const Script *script, const Trace *trace, void *data)
{
    const Judge *judge = data;
    const Function *function = judge->needs->function;
    if (!judge->insists && !has_sound_inputs(trace))
        return;
    Candidate candidate = {.instance = judge->instance_index,
                           .script = (Script *)script,
                           .copy = judge->copy,
                           .length = trace->visits->len,
                           .is_unsure = trace->is_forced};
    g_autoptr(GArray) claims = g_array_new(false, false, sizeof(Cell));
    g_autoptr(GPtrArray) judged = g_ptr_array_new();
    Cause obstacle = {function->site.count == 0 ? &function->site : NULL, NULL};
    bool is_past_obstacle = false;
    guint visit = 0;
    EACH_ELEMENT (const Hit, hit, trace->hits) {
        const CellUse *use = use_of(judge, hit->cell);
        if (!use->is_useful || (judge->insists && hit->cell != judge->insisted))
            continue;
        bits_remove(judge->missed, hit->cell);
        for (; !obstacle.site && visit <= hit->visit; visit++)
            if (is_new(outcome_before(judge, trace, visit)))
                obstacle = (Cause){outcome_before(judge, trace, visit)->site,
                                   outcome_before(judge, trace, visit)->label};
        candidate.cause = obstacle.site ? obstacle : own_cause(function, use);
        if (is_past_obstacle ||
            (!obstacle.site && g_ptr_array_find(judged, candidate.cause.site, NULL)))
            continue;
        is_past_obstacle = obstacle.site != NULL;
        g_ptr_array_add(judged, (void *)candidate.cause.site);
        judge_target(judge, trace, hit, candidate, claims);
    }
}
