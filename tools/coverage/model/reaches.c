#include "tools/coverage/model/reaches.h"

/* A place in a function. */
typedef struct {
    const void *function; /* or its name */
    Place place;
} Spot;

struct Reaches {
    Pool *pool;
    GHashTable *functions; /* by the Spot of its name */
    GHashTable *by_spot;   /* Reach */
    GHashTable *by_far_end;
};

static guint hash_spot(const void *data)
{
    const Spot *spot = data;
    return g_direct_hash(spot->function) + spot->place.line * 131 + spot->place.column;
}

static gboolean equal_spots(const void *a, const void *b)
{
    const Spot *left = a, *right = b;
    return left->function == right->function && place_compare(&left->place, &right->place) == 0;
}

Reaches *reaches_new(const Coverage *coverage)
{
    Pool *pool = pool_new();
    Reaches *reaches =
        POOL_MAKE(pool, Reaches, pool, pool_table(pool, hash_spot, equal_spots),
                  pool_table(pool, hash_spot, equal_spots), pool_table(pool, NULL, NULL));
    const GPtrArray *lists[] = {coverage->functions, coverage->left_out};
    for (size_t list = 0; list < G_N_ELEMENTS(lists); list++) {
        EACH (Function, function, lists[list]) {
            Spot *spot = POOL_MAKE(pool, Spot, function->name, function->site.place);
            g_hash_table_insert(reaches->functions, spot,
                                g_hash_table_contains(reaches->functions, spot) ? NULL : function);
        }
    }
    return reaches;
}

void reaches_free(Reaches *reaches)
{
    pool_free(reaches->pool);
}

static void add_site(Reach *reach, const Site *site, bool is_first)
{
    reach->may_have_run |= site->count > 0;
    reach->tests = test_set_union(reach->function->test_sets, reach->tests, site->tests);
    if (is_first || !site->infeasible)
        reach->infeasible = site->infeasible;
}

const Reach *reach_at(Reaches *reaches, const Function *function, const Place *place)
{
    Pool *pool = reaches->pool;
    Reach *reach = g_hash_table_lookup(reaches->by_spot, &(Spot){function, *place});
    if (reach)
        return reach;
    reach = POOL_MAKE(
        pool, Reach, function,
        .records = pool_keep(pool, records_around(function, place), (GDestroyNotify)g_array_unref));
    if (reach->records->len == 0)
        add_site(reach, &function->site, true);
    EACH_ELEMENT (const RecordIndex, record, reach->records)
        add_site(reach, function_site(function, record->part, record->index), record_index == 0);
    g_hash_table_insert(reaches->by_spot, POOL_MAKE(pool, Spot, function, *place), reach);
    return reach;
}

const Reach *reach_of_far_end(Reaches *reaches, const FarEnd *far)
{
    void *reach = NULL;
    if (g_hash_table_lookup_extended(reaches->by_far_end, far, NULL, &reach))
        return reach;
    const Function *function =
        g_hash_table_lookup(reaches->functions, &(Spot){far->function, far->function_place});
    if (function && function->measures & MEASURE_BLOCKS)
        reach = (void *)reach_at(reaches, function, &far->site.place);
    g_hash_table_insert(reaches->by_far_end, (void *)far, reach);
    return reach;
}
