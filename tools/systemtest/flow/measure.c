/* What a flow's tests have just covered. Earlier runs of the same tests do not count. */
#include "tools/base/messages.h"
#include "tools/coverage/criteria/exclusions.h"
#include "tools/systemtest/flow/crossings.h"
#include "tools/systemtest/flow/testing.h"

static GPtrArray *own_runs(Pool *pool, const Database *database, FlowOutcome *outcome)
{
    g_autoptr(GHashTable) commands = key_table_new(NULL);
    for (guint i = 0; i < outcome->tests->len; i++)
        g_hash_table_add(commands, ((TestOutcome *)outcome->tests->pdata[i])->command);
    GPtrArray *runs = g_ptr_array_new();
    EACH (Run, run, database->runs) {
        if (!g_hash_table_contains(commands, run->command))
            continue;
        g_ptr_array_add(runs, run);
        for (guint j = 0; j < run->modules->len; j++)
            g_hash_table_add(outcome->modules,
                             pool_text(pool, "%s", ((Module *)run->modules->pdata[j])->path));
    }
    return runs;
}

/* The sources of its components, as globs that match nothing else. */
static char **source_globs(const Flow *flow)
{
    GPtrArray *globs = g_ptr_array_new();
    for (guint i = 0; i < flow->components->len; i++) {
        const GPtrArray *sources = ((const Component *)flow->components->pdata[i])->sources;
        for (guint j = 0; j < sources->len; j++)
            g_ptr_array_add(globs, quote_glob(sources->pdata[j]));
    }
    g_ptr_array_add(globs, NULL);
    return (char **)g_ptr_array_free(globs, false);
}

static Row *copy_row(Pool *pool, const Row *row)
{
    Row *copy = pool_keep(pool, row_new(row->path, row->name), row_free);
    row_add(copy, row);
    return copy;
}

static void take_figures(Pool *pool, const Inputs *inputs, const CoverageOptions *options,
                         FlowOutcome *outcome)
{
    g_autoptr(GError) empty = NULL;
    g_autoptr(Coverage) coverage = coverage_new(inputs, options, &empty);
    exclusions_read(coverage);
    print_warnings(coverage, 0);
    if (empty)
        return;
    g_autoptr(Figures) figures = figures_new(coverage, false);
    outcome->totals = copy_row(pool, figures->totals);
    for (guint i = 0; i < figures->rows[BY_FILE]->len; i++)
        g_ptr_array_add(outcome->files, copy_row(pool, figures->rows[BY_FILE]->pdata[i]));
}

static void take_traffic(const Notes *notes, const Inputs *inputs, FlowOutcome *outcome)
{
    const Flow *flow = outcome->flow;
    g_autoptr(GPtrArray) none = g_ptr_array_new();
    g_autoptr(Coverage) coverage = coverage_of_runs(inputs, none);
    g_autoptr(RunChoice) choice = run_choice_new(coverage, inputs, &(CoverageOptions){0});
    g_autoptr(GPtrArray) counted = sum_runs(coverage, choice, choice->runs);
    g_autoptr(Crossings) crossings = crossings_new(notes, inputs);
    measure_mentions(notes, flow, counted, crossings, outcome->traffic);
    const SourceFile *other = notes_find_other_build(notes, counted);
    if (other)
        complain("warning: the tests of %s ran a build of %s that is in none of the 'programs', so "
                 "they may have exercised more connections",
                 flow->name, other->name);
    if (coverage->runs->len == 0)
        complain("warning: the tests of %s ran no instrumented program", flow->name);
    for (guint i = 0; i < flow->connections->len; i++)
        if (other || !((const Connection *)flow->connections->pdata[i])->mentions)
            outcome->traffic[i].state = MAX(outcome->traffic[i].state, EXERCISED_UNKNOWN);
}

bool measure_flow(const Architecture *architecture, const TestOptions *options,
                  FlowOutcome *outcome, GError **error)
{
    Database *database = database_read(options->database, error);
    if (!database)
        return false;
    g_autoptr(GPtrArray) runs = own_runs(architecture->pool, database, outcome);
    Database view = *database;
    view.runs = runs;
    g_autoptr(GPtrArray) databases = g_ptr_array_new();
    g_autoptr(GPtrArray) none = g_ptr_array_new();
    g_ptr_array_add(databases, &view);

    bool is_derived = flow_is_derived(outcome->flow);
    Inputs inputs = {databases, is_derived ? architecture->notes->binaries : none};
    g_auto(GStrv) globs = is_derived ? source_globs(outcome->flow) : NULL;
    CoverageOptions chosen = {.sources = {.typed = *options->filter, .settled.includes = globs},
                              .needs_no_run = true};
    take_figures(architecture->pool, &inputs, &chosen, outcome);
    if (is_derived)
        take_traffic(architecture->notes, &inputs, outcome);
    database_free(database);
    return true;
}
