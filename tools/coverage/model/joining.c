#include "tools/coverage/model/joining.h"

#include "rt/format/coupling.h"
#include "tools/base/sort.h"
#include "tools/coverage/model/tests.h"

#define TOO_MANY "the program has more pairs between functions than the limit of 20 million"

void add_to_group(Joiner *joiner, GHashTable *groups, uint64_t key, const void *item)
{
    GPtrArray *group = g_hash_table_lookup(groups, JOIN_KEY(key));
    if (!group)
        g_hash_table_insert(groups, JOIN_KEY(key), group = pool_list(joiner->pool));
    if (group->len == 0 || group->pdata[group->len - 1] != item)
        g_ptr_array_add(group, (void *)item);
}

void add_to_programs(Joiner *joiner, GHashTable *table, uint64_t key, TestSet programs)
{
    TestSet known = GPOINTER_TO_UINT(g_hash_table_lookup(table, JOIN_KEY(key)));
    g_hash_table_insert(
        table, JOIN_KEY(key),
        GUINT_TO_POINTER(test_set_union(joiner->coverage->test_sets, known, programs)));
}

GHashTable *programs_by_key(Joiner *joiner, size_t list)
{
    GHashTable *table = pool_table(joiner->pool, NULL, NULL);
    EACH_ELEMENT (const ReadUnit, unit, joiner->units)
        EACH_ELEMENT (const uint64_t, key, G_STRUCT_MEMBER(const GArray *, &unit->facts, list))
            add_to_programs(joiner, table, *key, unit->programs);
    return table;
}

bool share_program(const Joiner *joiner, TestSet a, TestSet b)
{
    return a == b ? a != 0 : test_set_intersection(joiner->coverage->test_sets, a, b) != 0;
}

bool can_meet(const Joiner *joiner, const Endpoint *source, const Endpoint *sink)
{
    return source->records->site.place.file->selected && sink->records->site.place.file->selected &&
           share_program(joiner, source->programs, sink->programs);
}

void uncouple(Function *function, unsigned measures, const char *reason)
{
    if (function->measures & measures && !function->uncoupled)
        function->uncoupled = reason;
    function->measures &= ~measures;
}

static const FarEnd *far_end_of(Joiner *joiner, Endpoint *source)
{
    const Function *function = source->function;
    if (!source->far)
        source->far = POOL_MAKE(
            joiner->coverage->far_ends, FarEnd, source->records->site, source->records->name,
            function ? function->name : NULL, function ? function->class_name : NULL,
            function ? function->site.place : source->records->site.place,
            function ? function->symbol : NULL, function ? function_text_digest(function) : 0);
    return source->far;
}

guint add_coupling(Joiner *joiner, CouplingKind kind, Endpoint *source, const Endpoint *sink)
{
    if (joiner->coupling_count++ >= MOST_COUPLINGS) {
        uncouple(sink->function, coupling_kinds[kind].measure, TOO_MANY);
        return G_MAXUINT;
    }
    Coupling coupling = {sink->records->site, kind, sink->records->name,
                         far_end_of(joiner, source)};
    if (!coupling.site.infeasible)
        coupling.site.infeasible = source->records->site.infeasible;
    function_add(sink->function, PART_COUPLINGS, &coupling);
    return sink->function->parts[PART_COUPLINGS].len - 1;
}

void credit_coupling(Joiner *joiner, guint index, const Endpoint *source, uint32_t id,
                     const Endpoint *sink)
{
    EACH_END (end, sink) {
        SeenLink *link = g_hash_table_lookup(joiner->links, JOIN_KEY(link_word(id, end->id)));
        if (index == G_MAXUINT || !link || !share_program(joiner, link->programs, source->programs))
            continue;
        Coupling *coupling = RECORD(sink->function, PART_COUPLINGS, Coupling, index);
        coupling->site.count = 1;
        coupling->site.tests =
            test_set_union(joiner->coverage->test_sets, coupling->site.tests, link->tests);
        if (link->sink && source->function && (link->source != source || link->sink != sink)) {
            uncouple(link->sink->function, coupling_kinds[coupling->kind].measure, SAME_IDS);
            uncouple(sink->function, coupling_kinds[coupling->kind].measure, SAME_IDS);
        }
        link->source = source;
        link->sink = sink;
    }
}

void couple(Joiner *joiner, CouplingKind kind, Endpoint *source, const Endpoint *sink)
{
    guint index = add_coupling(joiner, kind, source, sink);
    EACH_END (end, source)
        credit_coupling(joiner, index, source, end->id, sink);
}

/* The three kinds that stand for the function are one end. */
static EndKind family_of(const End *end)
{
    return end->kind < END_CALL ? END_FUNCTION : end->kind;
}

static int compare_ends(const void *a, const void *b, G_GNUC_UNUSED void *data)
{
    const End *left = a, *right = b;
    int order = COMPARE(family_of(left), family_of(right));
    if (order || family_of(left) == END_FUNCTION)
        return order;
    order = place_compare(&left->site.place, &right->site.place);
    order = order ? order : g_strcmp0(left->name, right->name);
    return order ? order : COMPARE(left->rank, right->rank);
}

static GArray *find_endpoints(Joiner *joiner, Function *function)
{
    GArray *endpoints = pool_keep(joiner->pool, g_array_new(false, false, sizeof(Endpoint)),
                                  (GDestroyNotify)g_array_unref);
    Records *ends = &function->parts[PART_ENDS];
    stable_sort(ends->data, ends->len, sizeof(End), compare_ends);
    EACH_RECORD (const End, end, function, PART_ENDS) {
        if (!(function->measures & MEASURE_PROGRAM))
            break;
        if (end_index == 0 || compare_ends(end - 1, end, NULL) != 0)
            g_array_append_vals(endpoints, &(Endpoint){function, end, 0, function->programs, NULL},
                                1);
        g_array_index(endpoints, Endpoint, endpoints->len - 1).count++;
    }
    return endpoints;
}

typedef struct {
    Joiner *joiner;
    TestSet programs;
    uint32_t test;
    GHashTable *tests; /* an array of TestRange, by SeenLink */
} Gatherer;

static void note_link(uint64_t word, void *data)
{
    const Gatherer *gatherer = data;
    Joiner *joiner = gatherer->joiner;
    SeenLink *link = g_hash_table_lookup(joiner->links, JOIN_KEY(word));
    if (!link)
        g_hash_table_insert(joiner->links, JOIN_KEY(word),
                            link = POOL_MAKE(joiner->pool, SeenLink, .word = word));
    link->programs =
        test_set_union(joiner->coverage->test_sets, link->programs, gatherer->programs);
}

static void note_test(uint64_t word, void *data)
{
    const Gatherer *gatherer = data;
    SeenLink *link = g_hash_table_lookup(gatherer->joiner->links, JOIN_KEY(word));
    GArray *ranges = g_hash_table_lookup(gatherer->tests, link);
    if (!ranges)
        g_hash_table_insert(gatherer->tests, link,
                            ranges = g_array_new(false, false, sizeof(TestRange)));
    test_ranges_add(ranges, (TestRange){gatherer->test, gatherer->test + 1});
}

static void gather_links(Joiner *joiner, GHashTable *programs, bool wants_tests)
{
    const Coverage *coverage = joiner->coverage;
    g_autoptr(GHashTable) tests =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    Gatherer gatherer = {joiner, .tests = tests};
    EACH_ELEMENT (const CountedRun, counted, coverage->runs) {
        gatherer.programs = GPOINTER_TO_UINT(g_hash_table_lookup(programs, counted->run));
        run_visit_links(counted->run, note_link, &gatherer);
    }
    for (; wants_tests && gatherer.test < coverage->tests->len; gatherer.test++)
        EACH (const Run, run, TEST_AT(coverage, gatherer.test)->runs)
            run_visit_links(run, note_test, &gatherer);
    GHashTableIter walk;
    g_hash_table_iter_init(&walk, tests);
    for (void *link, *ranges; g_hash_table_iter_next(&walk, &link, &ranges);)
        ((SeenLink *)link)->tests = test_set_of(coverage->test_sets, ranges);
}

void join_ends(Coverage *coverage, const GArray *units, GHashTable *programs, bool wants_tests)
{
    g_autoptr(Pool) pool = pool_new();
    Joiner joiner = {coverage, pool, units, pool_list(pool), pool_table(pool, NULL, NULL), 0};
    EACH (Function, function, coverage->functions)
        g_ptr_array_add(joiner.endpoints, find_endpoints(&joiner, function));
    gather_links(&joiner, programs, wants_tests);
    join_calls(&joiner);
    join_globals(&joiner);
    join_members(&joiner);
    doubt_lower_levels(&joiner);
    EACH (Function, function, coverage->functions) {
        function->parts[PART_ENDS].len = 0;
        function_trim(function);
    }
}
