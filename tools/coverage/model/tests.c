/* Counts are only ever added, so the tests that reach a record are the union of those of its
 * counters. The table reader takes that union wherever it takes a sum. */
#include "tools/coverage/model/tests.h"

#include <fnmatch.h>
#include <signal.h>
#include <string.h>

#include "tools/base/groups.h"
#include "tools/coverage/model/runs.h"
#include "tools/data/database/redaction.h"

#define RUN_AT(test, index) ((const Run *)(test)->runs->pdata[index])

static bool same_id(const uint8_t *a, const uint8_t *b)
{
    return memcmp(a, b, sizeof(Key)) == 0;
}

/* Whether the same program has since given the test a verdict in another process. */
static bool was_repeated(const Test *test, guint index)
{
    const Run *run = RUN_AT(test, index);
    for (guint i = index + 1; i < test->runs->len; i++) {
        const Run *later = RUN_AT(test, i);
        if (later->is_inner && later->verdict && later->start_ns > run->start_ns &&
            !same_id(later->process, run->process) && g_str_equal(later->program, run->program) &&
            g_strcmp0(later->outer, run->outer) == 0)
            return true;
    }
    return false;
}

/* The latest inner run with a verdict; but one that failed stands until it is repeated. */
static const Run *deciding_run(const Test *test)
{
    const Run *latest = NULL;
    for (guint i = test->runs->len; i-- > 0;) {
        const Run *run = RUN_AT(test, i);
        if (run->is_inner && run->verdict == VERDICT_FAILED && !was_repeated(test, i))
            return run;
        if (run->is_inner && run->verdict && !latest)
            latest = run;
    }
    return latest;
}

/* CTest can run each inner test by itself, under the same name. */
static const Command *command_beside(const Test *test, const Run *deciding)
{
    bool holds = test->command && (!deciding || same_id(test->command->id, deciding->command));
    return holds ? test->command : NULL;
}

static bool is_own(const Test *test, const Run *run)
{
    return g_strcmp0(run->test, test->name) == 0;
}

static bool had_signal(const Test *test)
{
    for (guint i = 0; i < test->runs->len; i++)
        if (RUN_AT(test, i)->signal && is_own(test, RUN_AT(test, i)))
            return true;
    return false;
}

bool command_has_failed(const Command *command)
{
    return !command->is_running &&
           (command->timed_out ||
            (command->is_judged ? command->verdict == VERDICT_FAILED : command->exit_status != 0));
}

bool was_stopped(const Command *command)
{
    return !command->timed_out && (command->signal == SIGTERM || command->signal == SIGINT ||
                                   command->signal == SIGHUP || command->signal == SIGKILL);
}

bool test_is_incomplete(const Test *test)
{
    return test->lacks_runs || (test->command && test->command->loss);
}

const char *test_verdict(const Test *test)
{
    static const char *const names[] = {
        [VERDICT_PASSED] = "passed", [VERDICT_FAILED] = "failed", [VERDICT_SKIPPED] = "skipped"};
    const Run *deciding = deciding_run(test);
    const Command *command = command_beside(test, deciding);
    if (command && command_has_failed(command))
        return "failed";
    if (test_is_incomplete(test) && !(deciding && deciding->verdict == VERDICT_FAILED))
        return "incomplete";
    if (deciding)
        return names[deciding->verdict];
    if (command && !command->is_running && (!command->is_judged || command->verdict))
        return names[command->is_judged ? command->verdict : VERDICT_PASSED];
    return test->name && had_signal(test) ? "failed" : NULL;
}

/* The runs of an inner test, in a process and its children, overlap. */
static double duration_of_runs(const Test *test)
{
    double sum = -1, longest = -1;
    bool is_inner = false;
    for (guint i = 0; i < test->runs->len; i++) {
        const Run *run = RUN_AT(test, i);
        double duration = (double)run->duration_ns;
        is_inner |= run->is_inner;
        longest = run->is_inner ? MAX(longest, duration) : longest;
        sum = duration < 0 ? sum : MAX(sum, 0) + duration;
    }
    return is_inner ? longest : sum;
}

double test_seconds(const Test *test)
{
    const Run *deciding = deciding_run(test);
    const Command *command = command_beside(test, deciding);
    command = command && command->is_running ? NULL : command;
    if (command || deciding)
        return (double)(command ? command->duration_ns : deciding->duration_ns) / 1e9;
    return duration_of_runs(test) / 1e9;
}

const char *test_label(const Test *test)
{
    return test->name ? test->name : "(runs with no name)";
}

bool test_matches(const char *name, char *const *globs)
{
    const char *real = real_test_name(name);
    for (; *globs; globs++)
        if (g_str_equal(*globs, name) || fnmatch(*globs, name, 0) == 0 ||
            g_str_equal(*globs, real) || fnmatch(*globs, real, 0) == 0)
            return true;
    return false;
}

bool run_is_named_by(const Run *run, char *const *globs)
{
    return !globs || (run->test && test_matches(run->test, globs)) ||
           (run->outer && test_matches(run->outer, globs));
}

static int compare_names(const void *a, const void *b)
{
    return g_strcmp0((*(Run *const *)a)->test, (*(Run *const *)b)->test);
}

static void clear_test(void *test)
{
    g_ptr_array_unref(((Test *)test)->runs);
}

typedef struct {
    GHashTable *by_name;   /* the latest Command */
    GHashTable *by_id;     /* Command */
    GHashTable *explained; /* the ids of the commands under which an inner test failed */
    GHashTable *outside;   /* from each process with inner tests to its outside runs */
    bool has_losses;       /* of runs with no command */
} Lister;

static void keep_latest(GHashTable *by_name, Command *command)
{
    const Command *other = command->test ? g_hash_table_lookup(by_name, command->test) : NULL;
    if (command->test && (!other || other->start_ns < command->start_ns))
        g_hash_table_insert(by_name, command->test, command);
}

static void add_database(Lister *lister, const Database *database)
{
    lister->has_losses |= database->losses->len > 0;
    EACH (Command, command, database->commands) {
        keep_latest(lister->by_name, command);
        g_hash_table_insert(lister->by_id, command->id, command);
    }
    EACH (Run, run, database->runs)
        if (run->is_inner && run->verdict == VERDICT_FAILED)
            g_hash_table_add(lister->explained, run->command);
}

static void find_outside(Lister *lister, const GPtrArray *runs)
{
    EACH (Run, run, runs)
        if (run->is_inner)
            group_at(lister->outside, run->process);
    EACH (Run, run, runs) {
        GPtrArray *list = g_hash_table_lookup(lister->outside, run->process);
        if (run->is_outside && list)
            g_ptr_array_add(list, run);
    }
}

/* Whether the inner tests say all that there is to say of this one. */
static bool is_only_a_frame(const Lister *lister, const Test *test)
{
    for (guint i = 0; i < test->runs->len; i++)
        if (!RUN_AT(test, i)->is_outside ||
            !g_hash_table_contains(lister->outside, RUN_AT(test, i)->process))
            return false;
    if (!test->command)
        return !test->name || !had_signal(test);
    return !command_has_failed(test->command) ||
           g_hash_table_contains(lister->explained, test->command->id);
}

static void add_outside(const Lister *lister, Test *test)
{
    g_autoptr(GHashTable) processes = key_table_new(NULL);
    for (guint i = 0, own = test->runs->len; i < own; i++) {
        Run *run = test->runs->pdata[i];
        if (!run->is_inner || !g_hash_table_add(processes, run->process))
            continue;
        const GPtrArray *outside = g_hash_table_lookup(lister->outside, run->process);
        for (guint j = 0; j < outside->len; j++)
            if (!is_own(test, outside->pdata[j]))
                g_ptr_array_add(test->runs, outside->pdata[j]);
    }
}

/* Takes the runs from `*next` on that have one name. */
static void add_test(const Lister *lister, GArray *tests, const GPtrArray *runs, guint *next)
{
    Test test = {.name = ((const Run *)runs->pdata[*next])->test, .runs = g_ptr_array_new()};
    while (*next < runs->len && is_own(&test, runs->pdata[*next]))
        g_ptr_array_add(test.runs, runs->pdata[(*next)++]);
    test.command = test.name ? g_hash_table_lookup(lister->by_name, test.name) : NULL;
    test.under = g_hash_table_lookup(lister->by_id, RUN_AT(&test, test.runs->len - 1)->command);
    for (guint i = 0; i < test.runs->len; i++) {
        const Command *command = g_hash_table_lookup(lister->by_id, RUN_AT(&test, i)->command);
        test.lacks_runs |= command ? command->loss != NULL : lister->has_losses;
    }
    if (is_only_a_frame(lister, &test)) {
        clear_test(&test);
        return;
    }
    add_outside(lister, &test);
    g_array_append_val(tests, test);
}

void list_tests(Coverage *coverage, const Inputs *inputs)
{
    g_autoptr(GHashTable) by_name = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) by_id = key_table_new(NULL);
    g_autoptr(GHashTable) explained = key_table_new(NULL);
    g_autoptr(GHashTable) outside = key_table_new((GDestroyNotify)g_ptr_array_unref);
    Lister lister = {by_name, by_id, explained, outside, false};
    for (guint i = 0; i < inputs->databases->len; i++)
        add_database(&lister, inputs->databases->pdata[i]);
    g_autoptr(GPtrArray) runs = g_ptr_array_new();
    for (guint i = 0; i < coverage->runs->len; i++)
        g_ptr_array_add(runs, (void *)g_array_index(coverage->runs, CountedRun, i).run);
    find_outside(&lister, runs);
    g_ptr_array_sort(runs, compare_names);
    coverage->tests = g_array_new(false, false, sizeof(Test));
    g_array_set_clear_func(coverage->tests, clear_test);
    for (guint next = 0; next < runs->len;)
        add_test(&lister, coverage->tests, runs, &next);
}

static int compare_commands(const void *a, const void *b)
{
    return strcmp((*(Command *const *)a)->test, (*(Command *const *)b)->test);
}

void list_runless_tests(Coverage *coverage, const Inputs *inputs, char *const *globs)
{
    g_autoptr(GHashTable) by_name = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) with_runs = key_table_new(NULL);
    EACH (const Database, database, inputs->databases)
        EACH (Command, command, database->commands)
            keep_latest(by_name, command);
    EACH_ELEMENT (const CountedRun, counted, coverage->runs)
        g_hash_table_add(with_runs, (void *)counted->run->command);
    EACH_ELEMENT (const Test, test, coverage->tests)
        if (test->name)
            g_hash_table_remove(by_name, test->name);
    g_autoptr(GList) commands = g_hash_table_get_values(by_name);
    for (const GList *each = commands; each; each = each->next) {
        Command *command = each->data;
        bool is_skipped = command->is_judged && command->verdict == VERDICT_SKIPPED;
        if ((is_skipped || command_has_failed(command)) &&
            !g_hash_table_contains(with_runs, command->id) &&
            (!globs || test_matches(command->test, globs)))
            g_ptr_array_add(coverage->runless, command);
    }
    g_ptr_array_sort(coverage->runless, compare_commands);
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
    EACH (CountedUnit, counted, units) {
        GArray **cells = g_hash_table_lookup(gathered, counted->unit);
        counted->tests = cells ? g_new0(TestSet, cell_count(counted->unit)) : NULL;
        for (gsize cell = 0; cells && cell < cell_count(counted->unit); cell++) {
            g_autoptr(GArray) ranges = cells[cell];
            counted->tests[cell] = ranges ? test_set_of(coverage->test_sets, ranges) : 0;
        }
    }
}
