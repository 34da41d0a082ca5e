/* Counts are only ever added, so the tests that reach a record are the union of those of its
 * counters. The table reader takes that union wherever it takes a sum. */
#include "tools/model/tests.h"

#include <fnmatch.h>

#include "tools/model/runs.h"

const char *test_verdict(const Test *test)
{
    if (test->command)
        return test->command->exit_status == 0 && !test->command->timed_out ? "passed" : "failed";
    for (guint i = 0; test->name && i < test->runs->len; i++)
        if (((const Run *)test->runs->pdata[i])->signal)
            return "failed";
    return NULL;
}

double test_seconds(const Test *test)
{
    double sum = test->command ? (double)test->command->duration_ns : -1;
    for (guint i = 0; !test->command && i < test->runs->len; i++) {
        int64_t duration = ((const Run *)test->runs->pdata[i])->duration_ns;
        sum = duration < 0 ? sum : MAX(sum, 0) + (double)duration;
    }
    return sum / 1e9;
}

const char *test_label(const Test *test)
{
    return test->name ? test->name : "(runs with no name)";
}

bool test_matches(const char *name, char *const *globs)
{
    for (; *globs; globs++)
        if (g_str_equal(*globs, name) || fnmatch(*globs, name, 0) == 0)
            return true;
    return false;
}

static int compare_names(const void *a, const void *b)
{
    return g_strcmp0((*(Run *const *)a)->test, (*(Run *const *)b)->test);
}

static void clear_test(void *test)
{
    g_ptr_array_unref(((Test *)test)->runs);
}

/* From the name of each test. */
static GHashTable *latest_commands(const GPtrArray *databases)
{
    GHashTable *latest = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < databases->len; i++) {
        const GPtrArray *commands = ((const Database *)databases->pdata[i])->commands;
        for (guint j = 0; j < commands->len; j++) {
            Command *command = commands->pdata[j];
            const Command *other =
                command->test ? g_hash_table_lookup(latest, command->test) : NULL;
            if (command->test && (!other || other->start_ns < command->start_ns))
                g_hash_table_insert(latest, command->test, command);
        }
    }
    return latest;
}

void list_tests(Coverage *coverage, const Inputs *inputs)
{
    g_autoptr(GHashTable) commands = latest_commands(inputs->databases);
    g_autoptr(GPtrArray) runs = g_ptr_array_new();
    for (guint i = 0; i < coverage->runs->len; i++)
        g_ptr_array_add(runs, (void *)g_array_index(coverage->runs, CountedRun, i).run);
    g_ptr_array_sort(runs, compare_names);
    coverage->tests = g_array_new(false, false, sizeof(Test));
    g_array_set_clear_func(coverage->tests, clear_test);
    for (guint i = 0; i < runs->len; i++) {
        const char *name = ((const Run *)runs->pdata[i])->test;
        if (i == 0 || compare_names(&runs->pdata[i - 1], &runs->pdata[i]) != 0) {
            Test test = {name, g_ptr_array_new(),
                         name ? g_hash_table_lookup(commands, name) : NULL};
            g_array_append_val(coverage->tests, test);
        }
        g_ptr_array_add(TEST_AT(coverage, coverage->tests->len - 1)->runs, runs->pdata[i]);
    }
}

typedef struct {
    GHashTable *units; /* from each StoredUnit to an array of TestRange, or NULL, for each cell */
    uint32_t test;
    const StoredUnit *unit; /* of the cell before */
    GArray **cells;
} Gatherer;

static gsize cell_count(const StoredUnit *unit)
{
    return 2 * (gsize)MAX(unit->header.counter_count, unit->header.flag_count);
}

static void note_cell(const StoredUnit *unit, gsize cell, void *data)
{
    Gatherer *gatherer = data;
    if (gatherer->unit != unit) {
        gatherer->unit = unit;
        gatherer->cells = g_hash_table_lookup(gatherer->units, unit);
    }
    if (!gatherer->cells) {
        gatherer->cells = g_new0(GArray *, cell_count(unit));
        g_hash_table_insert(gatherer->units, (void *)unit, gatherer->cells);
    }
    if (!gatherer->cells[cell])
        gatherer->cells[cell] = g_array_new(false, false, sizeof(TestRange));
    test_ranges_add(gatherer->cells[cell], (TestRange){gatherer->test, gatherer->test + 1});
}

void find_tests_of_cells(Coverage *coverage, const GPtrArray *units)
{
    g_autoptr(GHashTable) gathered = unit_table_new(g_free);
    Gatherer gatherer = {.units = gathered};
    for (; gatherer.test < coverage->tests->len; gatherer.test++) {
        const GPtrArray *runs = TEST_AT(coverage, gatherer.test)->runs;
        for (guint i = 0; i < runs->len; i++)
            run_visit_cells(runs->pdata[i], note_cell, &gatherer);
    }
    for (guint i = 0; i < units->len; i++) {
        CountedUnit *counted = units->pdata[i];
        GArray **cells = g_hash_table_lookup(gathered, counted->unit);
        counted->tests = cells ? g_new0(TestSet, cell_count(counted->unit)) : NULL;
        for (gsize cell = 0; cells && cell < cell_count(counted->unit); cell++) {
            g_autoptr(GArray) ranges = cells[cell];
            counted->tests[cell] = ranges ? test_set_of(coverage->test_sets, ranges) : 0;
        }
    }
}
