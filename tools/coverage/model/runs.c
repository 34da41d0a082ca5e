/* Runs are added up as raw arrays, one pair for each distinct unit, before any table is read. So
 * the cost of a run is that of its counters, and tables are read once however many runs there are.
 */
#include "tools/coverage/model/runs.h"

#include "tools/coverage/model/freshness.h"
#include "tools/coverage/model/tests.h"
#include "tools/coverage/model/unloaded.h"
#include "tools/data/builds/survey.h"
#include "tools/data/units/binary.h"
#include "tools/data/units/debuginfo.h"

typedef struct {
    GHashTable *known;   /* StoredUnit to CountedUnit */
    GHashTable *targets; /* Module to Targets */
    const Run *run;      /* the one being added */
} Sums;

/* Where the counts of a module's units go, and what the runs that were added had. */
typedef struct {
    bool shared, threaded, crowded;
    Counts counts[];
} Targets;

static void free_counted(void *counted)
{
    g_free(((CountedUnit *)counted)->counts.counters);
    g_free(((CountedUnit *)counted)->counts.flags);
    g_free(((CountedUnit *)counted)->tests);
    g_free(counted);
}

static Counts counts_of_unit(Sums *sums, const StoredUnit *unit, const Targets *targets)
{
    CountedUnit *counted = g_hash_table_lookup(sums->known, unit);
    if (!counted->counts.counters) {
        counted->counts.counters = g_new0(uint64_t, unit->header.counter_count + (gsize)1);
        counted->counts.flags = g_new0(uint8_t, unit->header.flag_count + (gsize)1);
    }
    uint32_t mode = unit->header.counter_mode;
    bool may_race = unit->header.traits & NOTE_PER_THREAD ? targets->crowded : targets->threaded;
    counted->lower_bounds |=
        targets->shared || mode == COUNTERS_HIT || (may_race && mode == COUNTERS_PLAIN);
    return counted->counts;
}

/* Most runs bring no news of the module, and then its units are not looked at. */
static const Counts *counts_of(const Module *module, void *data)
{
    Sums *sums = data;
    Targets *targets = g_hash_table_lookup(sums->targets, module);
    if (targets && targets->shared >= sums->run->shared &&
        targets->threaded >= sums->run->threaded && targets->crowded >= sums->run->crowded)
        return targets->counts;
    if (!targets) {
        targets = g_malloc0(sizeof *targets + module->units->len * sizeof(Counts));
        g_hash_table_insert(sums->targets, (void *)module, targets);
    }
    targets->shared |= sums->run->shared;
    targets->threaded |= sums->run->threaded;
    targets->crowded |= sums->run->crowded;
    for (guint i = 0; i < module->units->len; i++)
        targets->counts[i] = counts_of_unit(sums, module->units->pdata[i], targets);
    return targets->counts;
}

/* An inner test brings what its process did outside the tests. */
static GPtrArray *choose_runs(const GPtrArray *runs, char **tests)
{
    g_autoptr(GHashTable) processes = key_table_new(NULL);
    EACH (Run, run, runs)
        if (run->is_inner && run_is_named_by(run, tests))
            g_hash_table_add(processes, run->process);
    GPtrArray *chosen = g_ptr_array_new();
    EACH (Run, run, runs)
        if (run_is_named_by(run, tests) ||
            (run->is_outside && g_hash_table_contains(processes, run->process)))
            g_ptr_array_add(chosen, run);
    return chosen;
}

static void take_hit_back(const StoredUnit *unit, gsize cell, void *sums)
{
    CountedUnit *counted = g_hash_table_lookup(((Sums *)sums)->known, unit);
    counted->counts.counters[cell / 2]--;
}

GPtrArray *sum_runs(Coverage *coverage, const RunChoice *choice, const GPtrArray *runs)
{
    g_autoptr(GHashTable) known = unit_table_new(NULL);
    g_autoptr(GHashTable) targets = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    GPtrArray *units = g_ptr_array_new_with_free_func(free_counted);
    Sums sums = {known, targets, NULL};
    for (guint i = 0; i < choice->units->len; i++) {
        CountedUnit *counted =
            g_memdup2(&g_array_index(choice->units, CountedUnit, i), sizeof *counted);
        g_hash_table_insert(known, (void *)counted->unit, counted);
        g_ptr_array_add(units, counted);
    }
    for (guint i = 0; i < runs->len; i++) {
        CountedRun counted = {.run = sums.run = runs->pdata[i]};
        run_add_counts(counted.run, counts_of, &sums);
        g_array_append_val(coverage->runs, counted);
    }
    runs_visit_repeated_hits(runs, take_hit_back, &sums);
    return units;
}

static void hold_units(RunChoice *choice, GHashTable *held, const GPtrArray *units,
                       const char *origin)
{
    for (guint i = 0; i < units->len; i++)
        if (g_hash_table_add(held, units->pdata[i]))
            g_array_append_vals(choice->units, &(CountedUnit){units->pdata[i], .origin = origin},
                                1);
}

static void hold_loaded(RunChoice *choice, Coverage *coverage, const GPtrArray *binaries)
{
    g_autoptr(GHashTable) held = unit_table_new(NULL);
    EACH (const Binary, binary, binaries) {
        hold_units(choice, held, binary->units, binary->path);
        if (binary->units->len == 0)
            coverage_warn(coverage,
                          "%s holds no blkflow tables: it was compiled without the plugin, or "
                          "with -flto and is not linked yet",
                          binary->path);
    }
    g_autoptr(GHashTable) modules = g_hash_table_new(NULL, NULL);
    for (guint i = choice->set->current->len; i-- > 0;) {
        const Run *run = choice->set->current->pdata[i];
        EACH (Module, module, run->modules)
            if (g_hash_table_add(modules, module))
                hold_units(choice, held, module->units, module->path);
    }
}

static void doubt_incomplete_commands(Coverage *coverage, const GPtrArray *commands)
{
    EACH (const Command, command, commands)
        if (command->loss)
            coverage_doubt(coverage, "the %s '%s' is incomplete: %s; %s",
                           command->test ? "test" : "command",
                           command->test ? command->test : command->arguments[0], command->loss,
                           command->test ? "run it again" : "record in a new database");
}

static void add_compiled(GPtrArray *files, const GPtrArray *compiled)
{
    EACH (const CompiledFile, file, compiled)
        g_ptr_array_add(files, file->units);
}

static void list_files(RunChoice *choice, const Coverage *coverage, const Inputs *inputs)
{
    EACH (const Binary, binary, inputs->binaries)
        g_ptr_array_add(choice->files, binary->units);
    EACH (const Database, database, inputs->databases) {
        EACH (const Module, module, database->modules)
            g_ptr_array_add(choice->files, module->units);
        add_compiled(choice->files, database->compiled);
    }
    if (coverage->survey)
        add_compiled(choice->files, coverage->survey->files);
}

RunChoice *run_choice_new(Coverage *coverage, const Inputs *inputs, const CoverageOptions *options)
{
    RunSet *set = sort_runs(coverage, inputs, options);
    RunChoice *choice = g_new(RunChoice, 1);
    *choice = (RunChoice){set, choose_runs(set->current, options->tests),
                          g_array_new(false, false, sizeof(CountedUnit)), g_ptr_array_new()};
    hold_loaded(choice, coverage, inputs->binaries);
    g_ptr_array_extend(coverage->stale, set->stale, NULL, NULL);
    g_auto(GStrv) notices = run_set_notices(set);
    for (char **notice = notices; *notice; notice++)
        coverage_warn(coverage, "%s", *notice);
    doubt_incomplete_commands(coverage, set->commands);
    add_unloaded(coverage, choice, inputs, options);
    list_files(choice, coverage, inputs);
    return choice;
}

void run_choice_free(RunChoice *choice)
{
    run_set_free(choice->set);
    g_ptr_array_unref(choice->runs);
    g_array_unref(choice->units);
    g_ptr_array_unref(choice->files);
    g_free(choice);
}

void locate_faults(Coverage *coverage, const Inputs *inputs, char **debug_directories)
{
    DebugFinder *finder = debug_finder_new(inputs->binaries, debug_directories);
    EACH_ELEMENT (CountedRun, counted, coverage->runs) {
        if (!counted->run->fault_module)
            continue;
        g_autofree char *path = debug_find_fault(finder, counted->run, &counted->fault.line);
        if (path)
            counted->fault.file = sources_intern(coverage->sources, path, 0);
    }
    debug_finder_free(finder);
}
