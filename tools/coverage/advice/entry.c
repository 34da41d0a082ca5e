/* The way of an entry has each outcome of its window. Of those before that, it has the ones that
 * no way can do without, those that pass a guard, and from the definition on those whose other way
 * loses the target. */
#include "tools/coverage/advice/entry.h"

#include "tools/base/text.h"
#include "tools/coverage/criteria/exclusions.h"
#include "tools/solver/behind.h"

typedef struct {
    const Coverage *coverage;
    const Between *between;
    const Candidate *candidate;
    Judge judge;
    Advice *entry;
    const Site *record; /* that the entry is about, unless its cause is a call or an outcome */
    const Pair *pair;   /* likewise */
} Writer;

char *waypoint_text(const Waypoint *waypoint)
{
    if (waypoint->phrase)
        return g_strdup(waypoint->phrase);
    return g_strdup_printf("'%s' %s", waypoint->text,
                           waypoint->kind == WAYPOINT_OUTCOME        ? waypoint->outcome
                           : waypoint->kind == WAYPOINT_USE          ? "used"
                           : waypoint->site->traits & TRAIT_IMPLICIT ? "as it is on entry"
                                                                     : "defined");
}

static void add_outcome(Writer *writer, guint edge)
{
    const Instance *instance = writer->judge.instance;
    const NamedOutcome *outcome = outcome_of(instance, edge);
    Waypoint made = {WAYPOINT_OUTCOME, outcome->test, outcome->text, outcome->label,
                     .took = outcome->value.tests};
    const IrInstruction *end = edge_origin(instance->body, edge);
    for (int i = 0; i < end->edge_count; i++)
        made.came = test_set_union(writer->coverage->test_sets, made.came,
                                   instance->outcomes[end->first_edge + i].value.tests);
    g_array_append_val(writer->entry->waypoints, made);
}

/* It comes from the last call that the run has counted. */
static void add_exception(Writer *writer, const Trace *trace, guint visit)
{
    const Instance *instance = writer->judge.instance;
    Cell latest = 0;
    EACH_ELEMENT (const Hit, hit, trace->hits)
        if (hit->visit < visit && hit->cell % 2 == 0)
            latest = hit->cell;
    const Call *call = last_call_in(instance, latest);
    Waypoint made = {WAYPOINT_OUTCOME, call ? &call->site : &instance->function->site,
                     call && *call->callee ? call->callee : "a call", .outcome = "throws"};
    g_array_append_val(writer->entry->waypoints, made);
}

static void add_access(Writer *writer, WaypointKind kind)
{
    const Function *function = writer->entry->function;
    const Access *access = kind == WAYPOINT_USE
                               ? RECORD(function, PART_USES, Access, writer->pair->use)
                               : RECORD(function, PART_DEFS, Access, writer->pair->def);
    Waypoint made = {kind, &access->site, .text = access->variable};
    g_array_append_val(writer->entry->waypoints, made);
}

/* By edge: whether it leads on to the target, once the state that this needs has been set. */
static Bits *find_onward(const Body *body, const Region *region)
{
    Bits *onward = bits_new(bits_words(body->edges->len));
    g_autofree bool *has_demand = ZEROED(bool, body->blocks->len);
    EACH_ELEMENT (const RegionNode, node, region->nodes)
        has_demand[node->block] |= node->demand.state >= 0;
    EACH_ELEMENT (const RegionNode, node, region->nodes)
        if (node->demand.state >= 0 || !has_demand[node->block])
            EACH_ELEMENT (const Arc, arc, node->arcs)
                bits_add(onward, arc->edge);
    return onward;
}

static const Condition *condition_of(const Instance *instance, guint edge)
{
    const NamedOutcome *outcome = outcome_of(instance, edge);
    return outcome && outcome->test == outcome->site ? (const Condition *)outcome->site : NULL;
}

/* By decision: whether one of its outcomes loses the target, as that of an early return does. There
 * may be several ways past it, but a test has to take one. */
static bool *find_guards(const Instance *instance, const Region *region)
{
    const Body *body = instance->body;
    bool *guards = ZEROED(bool, instance->function->parts[PART_DECISIONS].len);
    g_autofree Bits *arcs = bits_new(bits_words(body->edges->len));
    EACH_ELEMENT (const RegionNode, node, region->nodes)
        EACH_ELEMENT (const Arc, arc, node->arcs)
            bits_add(arcs, arc->edge);
    for (guint edge = 0; edge < body->edges->len; edge++)
        if (condition_of(instance, edge) && !bits_has(arcs, edge))
            guards[condition_of(instance, edge)->decision] = true;
    return guards;
}

static bool matters(const Body *body, const Region *region, const Bits *onward, guint edge)
{
    const IrInstruction *end = edge_origin(body, edge);
    for (int i = 0; onward && i < end->edge_count; i++)
        if (!bits_has(onward, (guint)(end->first_edge + i)))
            return true;
    g_autoptr(GArray) other = region_way(region, edge);
    return !other;
}

/* By visit: whether the outcome that leads there is listed. Of a loop's, the last pass is. */
static bool *choose_listed(const Writer *writer, const Trace *trace, const Hit *target,
                           Window window)
{
    const Instance *instance = writer->judge.instance;
    const Body *body = instance->body;
    g_autoptr(Region) region = region_before(instance, target->cell);
    g_autofree Bits *onward = region ? find_onward(body, region) : NULL;
    g_autofree bool *guards = region ? find_guards(instance, region) : NULL;
    g_autofree Bits *seen = bits_new(bits_words(body->edges->len));
    bool *listed = ZEROED(bool, window.end);
    for (guint visit = window.end; visit-- > 1;) {
        guint edge = g_array_index(trace->edges, guint, visit - 1);
        const NamedOutcome *outcome = outcome_of(instance, edge);
        if (!outcome || (visit < window.first && bits_has(seen, edge)))
            continue;
        listed[visit] =
            visit > window.first || !region || outcome->value.count == 0 ||
            visit == target->visit ||
            (condition_of(instance, edge) && guards[condition_of(instance, edge)->decision]) ||
            matters(body, region, visit > target->since ? onward : NULL, edge);
        if (visit <= target->visit)
            bits_add(seen, edge);
    }
    return listed;
}

static void add_way(Writer *writer, const Trace *trace, const Hit *target, Window window)
{
    g_autofree bool *listed = choose_listed(writer, trace, target, window);
    for (guint visit = 0; visit < window.end; visit++) {
        bool is_p_use = writer->pair && writer->pair->outcome;
        if (is_p_use && visit == target->since && visit == target->visit)
            add_access(writer, WAYPOINT_DEFINITION);
        if (listed[visit])
            add_outcome(writer, g_array_index(trace->edges, guint, visit - 1));
        else if (visit > 0 && is_thrown(writer->judge.instance->body,
                                        g_array_index(trace->edges, guint, visit - 1)))
            add_exception(writer, trace, visit);
        if (writer->pair && visit == target->since && (!is_p_use || visit < target->visit))
            add_access(writer, WAYPOINT_DEFINITION);
        if (writer->pair && !is_p_use && visit == target->visit)
            add_access(writer, WAYPOINT_USE);
    }
}

typedef struct {
    const Instance *instance;
    const bool *reached; /* by block, without the cause */
} Barrier;

static bool is_cell_behind(const Barrier *barrier, guint32 cell)
{
    const Copy *copy = barrier->instance->copy;
    guint count = 0;
    const ProbeSite *sites =
        cell - copy->first_cell < copy->cell_count
            ? sites_of(subject_states(barrier->instance->subject), cell - copy->first_cell, &count)
            : NULL;
    for (guint i = 0; i < count; i++)
        if (barrier->reached[sites[i].block])
            return false;
    return count > 0;
}

static bool is_end_behind(const Reach *reach, void *barrier)
{
    EACH_ELEMENT (const RecordIndex, record, reach->records) {
        const Site *twin = twin_site(reach->function, record->part, record->index);
        if (!twin || !twin->tests)
            return false;
        g_autoptr(GArray) cells = list_cells(reach->function, twin->tests);
        EACH_ELEMENT (const guint32, cell, cells)
            if (!is_cell_behind(barrier, *cell))
                return false;
    }
    return reach->records->len > 0;
}

/* The needs that have no cell outside the part of the graph that only the cause leads to. */
static guint count_behind(const Writer *writer)
{
    const Instance *instance = writer->judge.instance;
    const Body *body = instance->body;
    const States *states = subject_states(instance->subject);
    Needs *needs = writer->judge.needs;
    if (!states)
        return 0;
    g_autofree Bits *edges = bits_new(bits_words(body->edges->len));
    for (guint edge = 0; edge < body->edges->len; edge++)
        if (is_cause(writer->candidate->cause, outcome_of(instance, edge)))
            bits_add(edges, edge);
    g_autofree bool *reached = reached_without(body, edges);
    guint outside = 0;
    tally_start(needs);
    for (int is_behind = false; is_behind <= true; is_behind++) {
        outside = needs->met->len;
        for (Cell cell = 0; cell < instance->copy->cell_count; cell++) {
            guint count;
            const ProbeSite *sites = sites_of(states, cell, &count);
            for (guint i = 0; i < count; i++)
                if (reached[sites[i].block] != is_behind)
                    tally_cell(needs, &needs->uses[writer->judge.copy][cell]);
        }
    }
    return needs->met->len - outside +
           count_waiting(writer->between, instance->function, is_end_behind,
                         &(Barrier){instance, reached});
}

static void take_tally(Advice *entry, const Needs *needs)
{
    entry->closes = needs->met->len;
    EACH_ELEMENT (const guint, index, needs->met)
        for (size_t i = 0; i < criterion_count; i++)
            entry->by_criterion[i] += (g_array_index(needs->needs, Need, *index).criteria &
                                       CRITERION_BIT(&criteria[i])) != 0;
}

static void follow_script(Writer *writer, Pool *pool)
{
    const Candidate *candidate = writer->candidate;
    const Body *body = writer->judge.instance->body;
    g_autoptr(Simulator) simulator = simulator_new(body);
    g_autoptr(Script) script = candidate->is_exact
                                   ? simplify_inputs(simulator, writer->judge.instance, candidate)
                                   : script_copy(candidate->script);
    const Trace *trace = simulate(simulator, script);
    const Hit *target = first_hit(trace, candidate->target);
    Window window = find_window(&writer->judge, trace, target, NULL);
    if (candidate->is_exact) {
        window.end =
            trace->exact == trace->visits->len ? target->visit + 1 : MIN(window.end, trace->exact);
        tally_exact(&writer->judge, trace, NULL);
        name_inputs(writer->entry, body, trace, pool);
    }
    take_tally(writer->entry, writer->judge.needs);
    add_way(writer, trace, target, window);
    if (candidate->cause.outcome)
        writer->entry->behind = count_behind(writer);
}

static const char *tested_text(const Function *function, const Site **site)
{
    if (function_part_of(function, *site) == PART_CONDITIONS)
        return ((const Condition *)*site)->text;
    const Decision *decision =
        RECORD(function, PART_DECISIONS, Decision, ((const Branch *)*site)->decision);
    *site = &decision->site;
    return decision->text;
}

/* With no IR, a call is sure to meet only what stands for the function's entry. */
static void follow_records(Writer *writer)
{
    const Candidate *candidate = writer->candidate;
    const Function *function = candidate->function;
    Needs *needs = writer->judge.needs;
    tally_start(needs);
    if (candidate->cause.outcome) {
        Waypoint made = {WAYPOINT_OUTCOME, candidate->cause.site,
                         .outcome = candidate->cause.outcome};
        made.text = tested_text(function, &made.site);
        made.came = made.site->tests;
        g_array_append_val(writer->entry->waypoints, made);
        tally_cell(needs, &needs->uses[candidate->copy][candidate->target]);
    }
    EACH_ELEMENT (const Need, need, needs->needs)
        if (!candidate->cause.outcome && (need->site == &function->site ||
                                          need->site == function_site(function, PART_BLOCKS, 0) ||
                                          need->site == function_site(function, PART_NODES, 0)))
            g_array_append_val(needs->met, need_index);
    take_tally(writer->entry, needs);
}

/* In the words of the first criterion that has the record. */
static void describe_record(const Function *function, const Site *record, GString *out)
{
    g_autoptr(GArray) list = g_array_new(false, false, sizeof(Requirement));
    for (const Criterion *criterion = criteria; criterion < criteria + criterion_count;
         criterion++) {
        if (criterion_measures(criterion, function))
            criterion->list(function, g_array_set_size(list, 0));
        EACH_ELEMENT (const Requirement, each, list)
            if (each->site == record) {
                each->describe(each, function, out);
                return;
            }
    }
    g_string_append(out, "this code never ran");
}

static void give_title(Writer *writer, Pool *pool)
{
    Advice *entry = writer->entry;
    Cause cause = writer->candidate->cause;
    g_autoptr(GString) title = g_string_new(NULL);
    entry->site = writer->record ? writer->record : cause.site;
    if (cause.outcome) {
        const Site *test = cause.site;
        const char *text = tested_text(entry->function, &test);
        g_string_printf(title,
                        test == cause.site ? "'%s' was never %s" : "switch on '%s' never took %s",
                        text, cause.outcome);
    } else {
        describe_record(entry->function, entry->site, title);
    }
    entry->title = pool_take(pool, text_to_line(title->str, -1));
}

static void add_variants(const Writer *writer)
{
    const Function *function = writer->entry->function;
    const Pair *own = writer->pair;
    EACH_RECORD (const Pair, pair, function, PART_PAIRS) {
        if (pair == own || pair->def != own->def || pair->use != own->use || pair->site.count > 0 ||
            pair->site.infeasible)
            continue;
        g_ptr_array_add(writer->entry->variants, (void *)pair->written);
    }
}

static void find_record(Writer *writer)
{
    const Candidate *candidate = writer->candidate;
    const Function *function = candidate->function;
    if (candidate->cause.outcome || candidate->cause.site == &function->site)
        return;
    const Site *record = writer->judge.needs->uses[candidate->copy][candidate->target].record;
    writer->record = record ? record : candidate->cause.site;
    if (function_part_of(function, writer->record) == PART_PAIRS)
        writer->pair = (const Pair *)writer->record;
}

Advice *entry_new(const Function *function, Pool *pool)
{
    return POOL_MAKE(pool, Advice, function, .by_criterion = POOL_NEW(pool, guint, criterion_count),
                     .waypoints = pool_array(pool, sizeof(Waypoint)), .variants = pool_list(pool),
                     .call_sites = pool_list(pool), .callers = pool_list(pool));
}

Advice *make_entry(const Coverage *coverage, const Between *between, const Workbench *bench,
                   const Candidate *candidate, Pool *pool)
{
    const Function *function = candidate->function;
    Advice *entry = entry_new(function, pool);
    entry->is_unsure = candidate->is_unsure;
    Writer writer = {coverage,
                     between,
                     candidate,
                     {.needs = bench->needs, .copy = candidate->copy},
                     .entry = entry};
    find_record(&writer);
    give_title(&writer, pool);
    if (candidate->script) {
        writer.judge.instance = bench->instances->pdata[candidate->instance];
        follow_script(&writer, pool);
    } else {
        follow_records(&writer);
    }
    if (candidate->cause.site == &function->site)
        entry->behind = bench->needs->needs->len + count_waiting(between, function, NULL, NULL);
    if (writer.pair)
        add_variants(&writer);
    find_nearest(entry, coverage, writer.pair, pool);
    return entry;
}
