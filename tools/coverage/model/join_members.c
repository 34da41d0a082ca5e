/* Stores to members, and the loads that read them. Any load may read any store, so this goes by the
 * links that the runs made. */
#include <string.h>

#include "rt/format/coupling.h"
#include "tools/base/sort.h"
#include "tools/coverage/model/joining.h"

typedef struct {
    Joiner *joiner;
    GHashTable *stores, *loads; /* Endpoints, by id */
    GHashTable *indexes;        /* by the Endpoint of a store: 1 + that of its MemberStore */
    GArray *readings;           /* Reading */
} Members;

typedef struct {
    Endpoint *store;
    const Endpoint *load;
    TestSet tests;
} Reading;

static bool is_loaded(const Joiner *joiner, GHashTable *loaded, const Endpoint *store)
{
    EACH_END (end, store)
        if (end->detail & MEMBER_NAMED &&
            share_program(joiner, store->programs,
                          GPOINTER_TO_UINT(g_hash_table_lookup(loaded, JOIN_KEY(end->key)))))
            return true;
    return false;
}

static void list_accesses(Members *members)
{
    Joiner *joiner = members->joiner;
    GHashTable *loaded = programs_by_key(joiner, offsetof(UnitFacts, loaded));
    EACH (GArray, endpoints, joiner->endpoints) {
        EACH_ELEMENT (Endpoint, point, endpoints) {
            EndKind kind = point->records->kind;
            EACH_END (end, point)
                if (kind == END_STORE || kind == END_LOAD)
                    add_to_group(joiner, kind == END_STORE ? members->stores : members->loads,
                                 end->id, point);
            if (kind != END_STORE || !is_loaded(joiner, loaded, point))
                continue;
            function_add(point->function, PART_STORES,
                         &(MemberStore){point->records->site, point->records->name});
            g_hash_table_insert(members->indexes, point,
                                GUINT_TO_POINTER(point->function->parts[PART_STORES].len));
        }
    }
}

static const char *member_name(const Endpoint *point)
{
    const char *dot = strrchr(point->records->name, '.');
    return dot ? dot + 1 : point->records->name;
}

/* Structures that start alike are read as one another. */
static bool share_member(const Endpoint *store, const Endpoint *load)
{
    if (g_str_equal(member_name(store), member_name(load)))
        return true;
    EACH_END (own, store)
        EACH_END (other, load)
            if (own->key == other->key)
                return true;
    return false;
}

/* A write without a probe can leave a narrow cell with the id of some other store, by chance. Ids
 * are also shared by chance. In both cases the member tells. */
static bool fits(const Endpoint *store, const Endpoint *load, bool is_ambiguous)
{
    if (!load)
        return true;
    return share_member(store, load) ||
           !((is_ambiguous && load->records->key) ||
             store->records->detail & load->records->detail & MEMBER_NARROW);
}

static void credit_store(Members *members, Reading reading)
{
    guint number = GPOINTER_TO_UINT(g_hash_table_lookup(members->indexes, reading.store));
    if (number) {
        Site *site = function_site(reading.store->function, PART_STORES, number - 1);
        site->count = 1;
        site->tests =
            test_set_union(members->joiner->coverage->test_sets, site->tests, reading.tests);
    }
    if (reading.load)
        g_array_append_val(members->readings, reading);
}

/* A sink that no function has is code that GCC or a system header supplied. */
static void follow_link(Members *members, const SeenLink *link)
{
    const GPtrArray *stores =
        g_hash_table_lookup(members->stores, JOIN_KEY(link_source(link->word)));
    const GPtrArray *loads = g_hash_table_lookup(members->loads, JOIN_KEY(link_sink(link->word)));
    if (!stores || (!loads && link_sink(link->word) != UNWRITTEN_SINK))
        return;
    guint load_count = loads ? loads->len : 1;
    Reading found = {NULL, NULL, link->tests};
    EACH (Endpoint, store, stores) {
        for (guint i = 0; i < load_count; i++) {
            const Endpoint *load = loads ? loads->pdata[i] : NULL;
            if (!share_program(members->joiner, store->programs, link->programs) ||
                !fits(store, load, stores->len * load_count > 1))
                continue;
            if (found.store && found.store != store) {
                uncouple(found.store->function, MEASURE_MEMBERS, SAME_IDS);
                uncouple(store->function, MEASURE_MEMBERS, SAME_IDS);
            }
            found = (Reading){store, load, link->tests};
        }
    }
    if (found.store)
        credit_store(members, found);
}

static int compare_points(const Endpoint *a, const Endpoint *b)
{
    int order = place_compare(&a->records->site.place, &b->records->site.place);
    order = order ? order : g_strcmp0(a->function->name, b->function->name);
    order = order ? order : g_strcmp0(a->records->name, b->records->name);
    return order ? order : COMPARE(a->records->rank, b->records->rank);
}

static int compare_readings(const void *a, const void *b)
{
    const Reading *left = a, *right = b;
    int order = compare_points(left->load, right->load);
    return order ? order : compare_points(left->store, right->store);
}

static void add_readings(Members *members)
{
    g_array_sort(members->readings, compare_readings);
    guint index = G_MAXUINT;
    EACH_ELEMENT (const Reading, reading, members->readings) {
        if (reading_index == 0 || reading[-1].load != reading->load ||
            reading[-1].store != reading->store)
            index = add_coupling(members->joiner, COUPLING_MEMBER, reading->store, reading->load);
        if (index == G_MAXUINT)
            continue;
        Site *site = function_site(reading->load->function, PART_COUPLINGS, index);
        site->count = 1;
        site->tests =
            test_set_union(members->joiner->coverage->test_sets, site->tests, reading->tests);
    }
}

void join_members(Joiner *joiner)
{
    Pool *pool = joiner->pool;
    g_autoptr(GArray) readings = g_array_new(false, false, sizeof(Reading));
    Members members = {joiner, pool_table(pool, NULL, NULL), pool_table(pool, NULL, NULL),
                       pool_table(pool, NULL, NULL), readings};
    list_accesses(&members);
    GHashTableIter walk;
    g_hash_table_iter_init(&walk, joiner->links);
    for (void *link; g_hash_table_iter_next(&walk, NULL, &link);)
        follow_link(&members, link);
    add_readings(&members);
}
