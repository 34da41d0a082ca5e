/* Most proofs need only the code near the cell, and no more of a loop than that it changes some
 * variables. So the formula starts small, and grows for as long as it has a model that is no run:
 * first the region, then the copies of its loops. */
#include "tools/solver/solve.h"

#include "tools/base/sort.h"
#include "tools/solver/query.h"

enum {
    MOST_VISITS = 1200,
    STEPS_TO_SHRINK = 100000 /* a reason, beyond as many as its proof took */
};

static const guint region_sizes[] = {40, 250, 1200};
static const guint unrollings[] = {0, 1, 4, 12, 40};

typedef struct {
    const Body *body;
    Aim aim;
    Budget budget;
    guint64 circuits; /* their cost so far */
    Answer *answer;
} Solver;

typedef enum {
    STEP_DONE,
    STEP_NEEDS_REGION,
    STEP_NEEDS_COPIES
} Step;

Answer *answer_new(AnswerKind kind)
{
    Answer answer = {kind, g_array_new(false, false, sizeof(Ground)), script_new(0), 0};
    return g_memdup2(&answer, sizeof answer);
}

void answer_free(Answer *answer)
{
    g_array_unref(answer->grounds);
    script_free(answer->script);
    g_free(answer);
}

/* Houdini (Flanagan and Leino, 2001): the guesses that some pass breaks are dropped, until the rest
 * hold each other up. `assumed` gets those. False if the budget ends first. */
static bool settle_bounds(Query *query, const Encoding *encoding, GPtrArray *assumed)
{
    const Terms *terms = encoding->terms;
    g_autofree bool *is_dropped = ZEROED(bool, encoding->premises->len);
    for (;;) {
        Term any_broken = terms->no;
        g_ptr_array_set_size(assumed, 0);
        EACH_ELEMENT (const Premise, premise, encoding->premises)
            if (!is_dropped[premise_index]) {
                g_ptr_array_add(assumed, premise->literal);
                any_broken =
                    premise->broken ? either(terms, any_broken, premise->broken) : any_broken;
            }
        if (any_broken == terms->no)
            return true;
        g_ptr_array_add(assumed, query_literal(query, any_broken));
        Z3_lbool result = query_check(query, assumed);
        g_ptr_array_set_size(assumed, (gint)assumed->len - 1);
        if (result != Z3_L_TRUE)
            return result == Z3_L_FALSE;
        EACH_ELEMENT (const Premise, premise, encoding->premises)
            is_dropped[premise_index] |= premise->broken && query_holds(query, premise->broken);
    }
}

/* Grounds */

/* Each premise that is left is needed, unless the budget ends first. */
static void shrink_core(Query *query, GPtrArray *core)
{
    query_keep_core(query, core);
    g_autoptr(GHashTable) needed = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < core->len; i++) {
        if (!g_hash_table_add(needed, core->pdata[i]))
            continue;
        g_autoptr(GPtrArray) rest = g_ptr_array_copy(core, NULL, NULL);
        g_ptr_array_remove_index(rest, i);
        if (query_check(query, rest) != Z3_L_FALSE)
            continue;
        query_keep_core(query, rest);
        g_ptr_array_set_size(core, 0);
        g_ptr_array_extend(core, rest, NULL, NULL);
        i = G_MAXUINT;
    }
}

static void add_grounds(Solver *solver, const Region *region, const Premise *premise)
{
    GArray *grounds = solver->answer->grounds;
    Ground ground = {premise->kind, premise->index, G_MAXUINT32};
    g_autoptr(GArray) way = premise->kind == PREMISE_TEST ? region_way(region, G_MAXUINT) : NULL;
    guint count = grounds->len;
    for (guint i = 0; way && i < way->len; i++) {
        guint edge = g_array_index(way, guint, i);
        if (g_array_index(solver->body->edge_sources, guint, edge) != premise->index)
            continue;
        g_autoptr(GArray) other = region_way(region, edge);
        if (!other)
            g_array_append_vals(grounds, &(Ground){ground.kind, ground.index, edge}, 1);
    }
    if (grounds->len == count)
        g_array_append_val(grounds, ground);
}

/* The proof is made again, with a literal for each test and assignment. If that is too hard, it
 * rests on all of them. It has a budget of its own. */
static void explain(Solver *solver, const Region *region, EncodingOptions options)
{
    options.names_premises = true;
    options.most_visits *= 3;
    Budget *budget = &solver->budget;
    budget->limit += budget->used;
    g_autoptr(Encoding) encoding = encode(solver->body, region, budget->terms, options);
    g_auto(Query) query = query_start(budget, encoding->axioms);
    g_autoptr(GPtrArray) core = g_ptr_array_new();
    bool is_settled = settle_bounds(&query, encoding, core);
    query_assert(&query, encoding->reaches);
    bool has_core = is_settled && query_check(&query, core) == Z3_L_FALSE;
    budget->limit = MIN(budget->limit, 2 * budget->used + STEPS_TO_SHRINK);
    if (has_core)
        shrink_core(&query, core);
    EACH_ELEMENT (const Premise, premise, encoding->premises)
        if (has_core ? g_ptr_array_find(core, premise->literal, NULL) : !premise->broken)
            add_grounds(solver, region, premise);
}

/* Scripts */

static const Entrance *entrance_taken(const Query *query, const Visit *visit)
{
    EACH_ELEMENT (const Entrance, entrance, visit->entrances)
        if (query_holds(query, entrance->taken))
            return entrance;
    return NULL;
}

/* The model's visits, from the goal back to the entry. */
static GPtrArray *find_visits(const Query *query, const Encoding *encoding, GArray *guide)
{
    GPtrArray *visits = g_ptr_array_new();
    const Entrance *entrance = NULL;
    const Visit *visit = (const Visit *)encoding->visits->data;
    while (!NODE(encoding->region, visit->node)->is_goal ||
           !(entrance = entrance_taken(query, visit)))
        visit++;
    for (g_ptr_array_add(visits, (void *)visit); entrance->visit >= 0;) {
        g_array_prepend_val(guide, entrance->edge);
        visit = &g_array_index(encoding->visits, Visit, entrance->visit);
        g_ptr_array_add(visits, (void *)visit);
        entrance = entrance_taken(query, visit);
    }
    return visits;
}

static void set_choice(Script *script, guint subject, guint occurrence, guint64 value)
{
    g_array_append_vals(script->settings, &(Setting){{subject, occurrence}, value}, 1);
}

static void take_model(Solver *solver, const Query *query, const Encoding *encoding)
{
    const Body *body = solver->body;
    Script *script = solver->answer->script;
    g_autoptr(GPtrArray) visits = find_visits(query, encoding, script->guide);
    g_autofree guint *counts = ZEROED(guint, body->blocks->len);
    EACH_ELEMENT (const IrVariable, variable, body->variables)
        if (variable->slot >= 0 && variable->name)
            set_choice(script, body->instructions->len + variable_index, 0,
                       query_value(query, encoding->starts[variable->slot]));
    for (guint i = visits->len; i-- > 0;) {
        const Visit *visit = visits->pdata[i];
        guint occurrence = counts[NODE(encoding->region, visit->node)->block]++;
        for (guint at = visit->first_choice; at < visit->end_choice; at++) {
            const OpenChoice *choice = &g_array_index(encoding->choices, OpenChoice, at);
            set_choice(script, choice->instruction, occurrence, query_value(query, choice->value));
        }
    }
    solver->answer->kind = ANSWER_FEASIBLE;
}

/* Seeks a model that enters the last copy of no loop. */
static Z3_lbool find_run(Solver *solver, Query *query, const Encoding *encoding, Term reaches)
{
    const Terms *terms = encoding->terms;
    Term is_unreal = either(terms, encoding->abstracts,
                            solver->aim == AIM_RUN ? encoding->misbehaves : terms->no);
    g_autoptr(GPtrArray) assumed = g_ptr_array_new();
    Z3_lbool result = Z3_L_TRUE;
    if (!query->model || query_holds(query, is_unreal)) {
        g_ptr_array_add(assumed, reaches);
        g_ptr_array_add(assumed, query_literal(query, negation(terms, is_unreal)));
        result = query_check(query, assumed);
    }
    if (result == Z3_L_TRUE)
        take_model(solver, query, encoding);
    return result;
}

static Z3_lbool refute(Solver *solver, Query *query, const Encoding *encoding, Term reaches,
                       GPtrArray *assumed)
{
    if (!settle_bounds(query, encoding, assumed))
        return Z3_L_UNDEF;
    g_ptr_array_add(assumed, reaches);
    Z3_lbool result = query_check(query, assumed);
    if (result == Z3_L_FALSE)
        solver->answer->kind = ANSWER_INFEASIBLE;
    if (result == Z3_L_FALSE && solver->aim != AIM_RUN)
        explain(solver, encoding->region, encoding->options);
    return result;
}

/* Once loops are unrolled, a run is likelier than a proof, and costs less. */
static Step take_step(Solver *solver, const Region *region, EncodingOptions options)
{
    g_autoptr(Encoding) encoding = encode(solver->body, region, solver->budget.terms, options);
    const Terms *terms = encoding->terms;
    solver->circuits += encoding->cost;
    g_auto(Query) query = query_start(&solver->budget, encoding->axioms);
    g_autoptr(GPtrArray) assumed = g_ptr_array_new();
    Term reaches = query_literal(&query, encoding->reaches);
    bool is_first = options.unrollings == 0;
    if ((!is_first && find_run(solver, &query, encoding, reaches) != Z3_L_FALSE) ||
        refute(solver, &query, encoding, reaches, assumed) != Z3_L_TRUE)
        return STEP_DONE;
    if (!region->is_whole)
        return STEP_NEEDS_REGION;
    if (is_first && find_run(solver, &query, encoding, reaches) != Z3_L_FALSE)
        return STEP_DONE;
    if (solver->aim == AIM_RUN)
        g_ptr_array_add(assumed, query_literal(&query, negation(terms, encoding->misbehaves)));
    if (solver->aim == AIM_RUN && query_check(&query, assumed) == Z3_L_FALSE) {
        solver->answer->kind = ANSWER_UNDEFINED;
        return STEP_DONE;
    }
    return !is_first && encoding->visits->len >= options.most_visits ? STEP_DONE
                                                                     : STEP_NEEDS_COPIES;
}

/* Each step costs several times as much as the one before, so it starts only with most of the
 * budget left. */
static bool goes_on(const Solver *solver, size_t step)
{
    return step == 0 || (solver->aim != AIM_NEARBY &&
                         solver->budget.used + solver->circuits / 2 < solver->budget.limit / 2);
}

static Step unroll(Solver *solver, const Region *region)
{
    Step next = STEP_NEEDS_COPIES;
    for (size_t i = 0;
         next == STEP_NEEDS_COPIES && i < G_N_ELEMENTS(unrollings) && goes_on(solver, i); i++)
        next = take_step(solver, region,
                         (EncodingOptions){unrollings[i], MOST_VISITS, solver->budget.limit,
                                           .guesses_bounds = i > 0});
    return next;
}

Answer *solve(const Body *body, const States *states, Cell cell, Effort effort)
{
    g_autoptr(Terms) terms = terms_new();
    Solver solver = {body, effort.aim, {terms, effort.steps, 0}, 0, answer_new(ANSWER_UNKNOWN)};
    Step next = STEP_NEEDS_REGION;
    for (size_t i = 0;
         next == STEP_NEEDS_REGION && i < G_N_ELEMENTS(region_sizes) && goes_on(&solver, i); i++) {
        g_autoptr(Region) region = region_new(body, states, cell, region_sizes[i]);
        next = unroll(&solver, region);
    }
    if (!body->is_complete && solver.answer->kind != ANSWER_FEASIBLE) {
        solver.answer->kind = ANSWER_UNKNOWN;
        g_array_set_size(solver.answer->grounds, 0);
    }
    solver.answer->steps = solver.budget.used + solver.circuits;
    return solver.answer;
}
