#include "tools/base/test_sets.h"

#include "tools/base/sort.h"

/* Set n lies in the shelf that has as many places as the highest bit of n says. A shelf never
 * moves, so only the making of a set needs the lock. */
struct TestSets {
    GBytes **shelves[32];
    guint count;
    GHashTable *numbers; /* from the ranges of each, which it owns, to its set */
    GMutex lock;
};

TestSets *test_sets_new(void)
{
    TestSets *sets = g_new0(TestSets, 1);
    sets->numbers =
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
    g_mutex_init(&sets->lock);
    return sets;
}

void test_sets_free(TestSets *sets)
{
    g_hash_table_unref(sets->numbers);
    for (size_t i = 0; i < G_N_ELEMENTS(sets->shelves); i++)
        g_free(sets->shelves[i]);
    g_mutex_clear(&sets->lock);
    g_free(sets);
}

static GBytes **place_of(const TestSets *sets, TestSet set)
{
    guint shelf = g_bit_storage(set) - 1;
    return &sets->shelves[shelf][set - (1U << shelf)];
}

void test_ranges_add(GArray *ranges, TestRange range)
{
    TestRange *last = ranges->len ? &g_array_index(ranges, TestRange, ranges->len - 1) : NULL;
    if (last && range.first <= last->end)
        last->end = MAX(last->end, range.end);
    else
        g_array_append_val(ranges, range);
}

TestSet test_set_of(TestSets *sets, const GArray *ranges)
{
    g_autoptr(GBytes) bytes = g_bytes_new(ranges->data, ranges->len * sizeof(TestRange));
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&sets->lock);
    TestSet set = GPOINTER_TO_UINT(g_hash_table_lookup(sets->numbers, bytes));
    if (set || ranges->len == 0)
        return set;
    set = ++sets->count;
    if ((set & (set - 1)) == 0)
        sets->shelves[g_bit_storage(set) - 1] = g_new(GBytes *, set);
    g_hash_table_insert(sets->numbers, *place_of(sets, set) = g_steal_pointer(&bytes),
                        GUINT_TO_POINTER(set));
    return set;
}

const TestRange *test_set_ranges(const TestSets *sets, TestSet set, gsize *count)
{
    *count = 0;
    const TestRange *ranges = set ? g_bytes_get_data(*place_of(sets, set), count) : NULL;
    *count /= sizeof *ranges;
    return ranges;
}

TestSet test_set_union(TestSets *sets, TestSet a, TestSet b)
{
    if (!a || !b || a == b)
        return a | b;
    gsize left, right;
    const TestRange *first = test_set_ranges(sets, a, &left);
    const TestRange *second = test_set_ranges(sets, b, &right);
    g_autoptr(GArray) both = g_array_sized_new(false, false, sizeof(TestRange), left + right);
    for (gsize i = 0, j = 0; i < left || j < right;) {
        bool takes_first = j == right || (i < left && first[i].first < second[j].first);
        test_ranges_add(both, takes_first ? first[i++] : second[j++]);
    }
    return test_set_of(sets, both);
}

TestSet test_set_between(TestSets *sets, uint32_t first, uint32_t end)
{
    g_autoptr(GArray) ranges = g_array_new(false, false, sizeof(TestRange));
    if (first < end)
        test_ranges_add(ranges, (TestRange){first, end});
    return test_set_of(sets, ranges);
}

TestSet test_set_intersection(TestSets *sets, TestSet a, TestSet b)
{
    if (!a || !b || a == b)
        return a & b;
    gsize left, right;
    const TestRange *first = test_set_ranges(sets, a, &left);
    const TestRange *second = test_set_ranges(sets, b, &right);
    g_autoptr(GArray) both = g_array_new(false, false, sizeof(TestRange));
    for (gsize i = 0, j = 0; i < left && j < right; first[i].end < second[j].end ? i++ : j++) {
        TestRange shared = {MAX(first[i].first, second[j].first), MIN(first[i].end, second[j].end)};
        if (shared.first < shared.end)
            test_ranges_add(both, shared);
    }
    return test_set_of(sets, both);
}

bool test_set_has(const TestSets *sets, TestSet set, uint32_t test)
{
    gsize count;
    const TestRange *ranges = test_set_ranges(sets, set, &count);
    guint passed =
        count_below(ranges, count, sizeof *ranges, offsetof(TestRange, end), test + 1ULL);
    return passed < count && ranges[passed].first <= test;
}

guint test_set_size(const TestSets *sets, TestSet set)
{
    gsize count;
    const TestRange *ranges = test_set_ranges(sets, set, &count);
    guint size = 0;
    for (gsize i = 0; i < count; i++)
        size += ranges[i].end - ranges[i].first;
    return size;
}

GArray *test_sets_tally(const GArray *list)
{
    GArray *tallies = g_array_new(false, false, sizeof(SetTally));
    g_autoptr(GHashTable) places = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < list->len; i++) {
        SetTally fresh = {g_array_index(list, TestSet, i), 0};
        guint place = GPOINTER_TO_UINT(g_hash_table_lookup(places, GUINT_TO_POINTER(fresh.set)));
        if (!place) {
            place = g_array_append_val(tallies, fresh)->len;
            g_hash_table_insert(places, GUINT_TO_POINTER(fresh.set), GUINT_TO_POINTER(place));
        }
        g_array_index(tallies, SetTally, place - 1).count++;
    }
    return tallies;
}

void add_to_steps(gint64 *steps, const TestSets *sets, SetTally tally)
{
    gsize count;
    const TestRange *ranges = test_set_ranges(sets, tally.set, &count);
    for (gsize i = 0; i < count; i++) {
        steps[ranges[i].first] += tally.count;
        steps[ranges[i].end] -= tally.count;
    }
}
