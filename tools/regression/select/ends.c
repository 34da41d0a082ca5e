/* The ends of two versions of a function at level=program, matched by name.
 *
 * No slot is an end's anchor, so it is named by its statement: by the text of that, and by the old
 * cells from which the unaffected runs give it its count. An end of a statement that those runs did
 * not begin gets no name.
 *
 * An edit can also make an end of code that it leaves alone, as a new call does of the use of a
 * global after it. The runs that came there have no links for it, and cannot be carried over.
 */
#include "tools/data/units/around.h"
#include "tools/regression/select/cells.h"

typedef struct {
    const Mapper *mapper;
    Pool *pool;
    GHashTable *runs;    /* by old cell */
    GHashTable *origins; /* by new cell: the set of old ones that add to it */
} Matcher;

typedef struct {
    const Matcher *matcher;
    const Function *function;
    /* In the order of their places. The test of a `do` counts as a statement. */
    GPtrArray *statements, *ends;
    GHashTable *names; /* by End */
    GHashTable *named; /* End, by name */
} Namer;

static TestSet set_at(GHashTable *table, guint64 cell)
{
    return GPOINTER_TO_UINT(g_hash_table_lookup(table, GSIZE_TO_POINTER(cell)));
}

static void study_cells(const Matcher *matcher, guint first_link)
{
    const Mapper *mapper = matcher->mapper;
    const GArray *slots = mapper->old->layout->slots, *links = mapper->map->links;
    for (guint i = 0; i < slots->len; i++) {
        Value own = g_array_index(slots, Slot, i).value;
        Members cell = members_of(mapper->history, own.tests);
        TestSet runs = g_array_index(mapper->recorded->layout->slots, Slot, i).value.tests;
        if (g_array_index(slots, Slot, i).is_counted && own.count == 1 && members_next(&cell))
            g_hash_table_insert(matcher->runs, GSIZE_TO_POINTER(cell.at), GUINT_TO_POINTER(runs));
    }
    for (guint i = first_link; i < links->len; i++) {
        CellLink link = g_array_index(links, CellLink, i);
        TestSet origins = set_at(matcher->origins, link.to);
        include(mapper->history, &origins,
                test_set_between(mapper->history->sets, link.from, link.from + 1));
        g_hash_table_insert(matcher->origins, GSIZE_TO_POINTER(link.to), GUINT_TO_POINTER(origins));
    }
}

static TestSet runs_of_cell(const Matcher *matcher, guint64 cell)
{
    return g_hash_table_contains(matcher->runs, GSIZE_TO_POINTER(cell))
               ? set_at(matcher->runs, cell)
               : matcher->mapper->runs;
}

/* The old cells that the record's count is made of, and that an unaffected run has hit. */
static TestSet live_cells(const Namer *namer, const Site *site)
{
    const Mapper *mapper = namer->matcher->mapper;
    const History *history = mapper->history;
    TestSet cells = namer->function == mapper->old ? site->tests : 0, live = 0;
    for (Members cell = members_of(history, namer->function == mapper->old ? 0 : site->tests);
         members_next(&cell);)
        include(history, &cells, set_at(namer->matcher->origins, cell.at));
    for (Members cell = members_of(history, cells); members_next(&cell);)
        if (test_set_union(history->sets, runs_of_cell(namer->matcher, cell.at),
                           mapper->affected) != mapper->affected)
            include(history, &live, test_set_between(history->sets, cell.at, cell.at + 1));
    return live;
}

static int compare_sites(const void *a, const void *b)
{
    return place_compare(&(*(const Site *const *)a)->place, &(*(const Site *const *)b)->place);
}

static GPtrArray *sorted_records(Pool *pool, const Function *function, Part part)
{
    GPtrArray *sites = pool_list(pool);
    for (guint i = 0; i < function->parts[part].len; i++)
        g_ptr_array_add(sites, function_site(function, part, i));
    EACH_RECORD (Condition, condition, function, PART_CONDITIONS)
        if (part == PART_STATEMENTS && starts_last_test(function, condition))
            g_ptr_array_add(sites, condition);
    g_ptr_array_sort(sites, compare_sites);
    return sites;
}

/* All but its rank, or NULL. `statement` is NULL for the function's head. */
static char *describe(const Namer *namer, const End *end, const Site *statement, GHashTable *calls)
{
    TestSet cells = live_cells(namer, statement ? statement : &namer->function->site);
    const char *call =
        end->kind == END_ARGUMENT ? g_hash_table_lookup(calls, GSIZE_TO_POINTER(end->key)) : "";
    bool has_text = statement && function_part_of(namer->function, statement) == PART_STATEMENTS;
    if (end->kind < END_CALL)
        return pool_text(namer->matcher->pool, "%d", end->kind);
    if (!cells || !call)
        return NULL;
    return pool_text(namer->matcher->pool, "%d %u %u %u %s (%s)", end->kind, cells,
                     has_text ? ((const Statement *)statement)->fingerprint : 0, end_position(end),
                     end->name, call);
}

/* An argument is named after its call. */
static void name_ends(Namer *namer, bool are_arguments, GHashTable *calls)
{
    Pool *pool = namer->matcher->pool;
    GHashTable *groups = pool_table(pool, g_str_hash, g_str_equal);
    guint next = 0;
    EACH (const End, end, namer->ends) {
        while (next < namer->statements->len &&
               compare_sites(&namer->statements->pdata[next], &end) <= 0)
            next++;
        const Site *statement = next ? namer->statements->pdata[next - 1] : NULL;
        if (statement && statement->place.file != end->site.place.file)
            statement = NULL;
        char *text = (end->kind == END_ARGUMENT) == are_arguments
                         ? describe(namer, end, statement, calls)
                         : NULL;
        if (text && !g_hash_table_contains(groups, text))
            g_hash_table_insert(groups, text, pool_list(pool));
        if (text)
            g_ptr_array_add(g_hash_table_lookup(groups, text), (void *)end);
    }
    GHashTableIter walk;
    g_hash_table_iter_init(&walk, groups);
    for (void *text, *value; g_hash_table_iter_next(&walk, &text, &value);) {
        const GPtrArray *group = value;
        for (guint i = 0; i < group->len; i++) {
            End *end = group->pdata[i];
            char *name = pool_text(pool, "%u/%u %s", i, group->len, (const char *)text);
            g_hash_table_insert(namer->names, end, name);
            g_hash_table_insert(namer->named, name, end);
            if (end->kind == END_CALL)
                g_hash_table_insert(calls, GSIZE_TO_POINTER(end->id), name);
        }
    }
}

static Namer name_function(const Matcher *matcher, const Function *function)
{
    Pool *pool = matcher->pool;
    Namer namer = {matcher,
                   function,
                   sorted_records(pool, function, PART_STATEMENTS),
                   sorted_records(pool, function, PART_ENDS),
                   pool_table(pool, NULL, NULL),
                   pool_table(pool, g_str_hash, g_str_equal)};
    GHashTable *calls = pool_table(pool, NULL, NULL);
    name_ends(&namer, false, calls);
    name_ends(&namer, true, calls);
    return namer;
}

static const End *partner_in(const Namer *other, const Namer *own, const End *end)
{
    const char *name = g_hash_table_lookup(own->names, end);
    return name ? g_hash_table_lookup(other->named, name) : NULL;
}

/* The unaffected runs that may come to it, and perhaps more. */
static TestSet runs_at(const Namer *namer, const Place *place)
{
    const Mapper *mapper = namer->matcher->mapper;
    g_autoptr(GArray) records = records_around(namer->function, place);
    TestSet runs = records->len ? 0 : mapper->runs;
    EACH_ELEMENT (const RecordIndex, record, records) {
        TestSet cells =
            live_cells(namer, function_site(namer->function, record->part, record->index));
        for (Members cell = members_of(mapper->history, cells); members_next(&cell);)
            include(mapper->history, &runs, runs_of_cell(namer->matcher, cell.at));
    }
    return runs;
}

/* A variable's definition is an end because of the call or `return` that it reaches. A run that
 * goes from the one to the other did so in the old code too. */
static bool is_passed_variable(const End *end)
{
    return (end->kind == END_ARGUMENT || end->kind == END_RESULT) && *end->name;
}

static void add_match(const Mapper *mapper, const End *old, const End *new)
{
    g_array_append_vals(mapper->map->ends, &(EndMatch){end_key(old), new->id}, 1);
}

static void match_by_name(const Mapper *mapper, guint first_link)
{
    g_autoptr(Pool) pool = pool_new();
    Matcher matcher = {mapper, pool, pool_table(pool, NULL, NULL), pool_table(pool, NULL, NULL)};
    study_cells(&matcher, first_link);
    Namer old = name_function(&matcher, mapper->old), new = name_function(&matcher, mapper->new);
    EACH (const End, end, new.ends) {
        const End *partner = partner_in(&old, &new, end);
        if (partner)
            add_match(mapper, partner, end);
        else if (end->kind >= END_CALL && !is_passed_variable(end))
            include(mapper->history, &mapper->map->unfit, runs_at(&new, &end->site.place));
    }
}

static bool have_like_ends(const Function *old, const Function *new)
{
    if (old->parts[PART_ENDS].len != new->parts[PART_ENDS].len)
        return false;
    EACH_RECORD (const End, end, old, PART_ENDS) {
        const End *other = RECORD(new, PART_ENDS, End, end_index);
        if (end->kind != other->kind || end->name != other->name ||
            end_position(end) != end_position(other))
            return false;
    }
    return true;
}

void match_ends(const Mapper *mapper, guint first_link, bool is_unchanged)
{
    if (!(mapper->old->measures & MEASURE_PROGRAM))
        return;
    if (!is_unchanged || !have_like_ends(mapper->old, mapper->new)) {
        match_by_name(mapper, first_link);
        return;
    }
    EACH_RECORD (const End, end, mapper->old, PART_ENDS)
        add_match(mapper, end, RECORD(mapper->new, PART_ENDS, End, end_index));
}
