/* From counted units to one list of functions. */
#include "tools/coverage/model/coverage.h"

#include <string.h>

#include "tools/base/messages.h"
#include "tools/base/paths.h"
#include "tools/base/progress.h"
#include "tools/base/text.h"
#include "tools/coverage/model/freshness.h"
#include "tools/coverage/model/identity.h"
#include "tools/coverage/model/joining.h"
#include "tools/coverage/model/passed.h"
#include "tools/coverage/model/runs.h"
#include "tools/coverage/model/tests.h"
#include "tools/data/builds/survey.h"
#include "tools/data/units/stops.h"
#include "tools/data/units/unit.h"

/* A moved checkout would otherwise bury the report in warnings. */
enum {
    MAX_MISSING_FILES_NAMED = 5
};

void coverage_warn(Coverage *coverage, const char *format, ...)
{
    g_autofree char *message = FORMAT_ARGUMENTS(format);
    g_ptr_array_add(coverage->warnings, text_to_line(message, -1));
}

void coverage_doubt(Coverage *coverage, const char *format, ...)
{
    g_autofree char *message = FORMAT_ARGUMENTS(format);
    coverage_warn(coverage, "%s", message);
    g_ptr_array_add(coverage->doubts, coverage->warnings->pdata[coverage->warnings->len - 1]);
}

void coverage_note_file(Coverage *coverage, const char *path, const char *digest)
{
    g_autofree char *absolute = path_resolve(path);
    NotedFile file = {g_string_chunk_insert(coverage->texts, absolute),
                      g_string_chunk_insert(coverage->texts, digest)};
    g_array_append_val(coverage->noted_files, file);
}

static void take_database_warnings(Coverage *coverage, const GPtrArray *databases)
{
    EACH (const Database, database, databases) {
        for (guint j = 0; j < database->warnings->len; j++)
            coverage_warn(coverage, "%s", (const char *)database->warnings->pdata[j]);
        coverage->damaged |= database->warnings->len > 0;
        for (guint j = 0; j < database->losses->len; j++)
            coverage_doubt(coverage, "%s is incomplete: %s", database->path,
                           (const char *)database->losses->pdata[j]);
    }
}

static void find_callees(const GPtrArray *functions)
{
    g_autoptr(GHashTable) defined = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < functions->len; i++)
        g_hash_table_insert(defined, (void *)((Function *)functions->pdata[i])->symbol,
                            functions->pdata[i]);
    EACH (const Function, caller, functions) {
        EACH_RECORD (Call, call, caller, PART_CALLS) {
            const Function *callee = g_hash_table_lookup(defined, call->callee);
            if (callee)
                call->target = callee->site.place;
        }
    }
}

static void clear_read_unit(void *data)
{
    ReadUnit *unit = data;
    g_ptr_array_unref(unit->functions);
    g_array_unref(unit->facts.globals);
    g_array_unref(unit->facts.taken);
    g_array_unref(unit->facts.loaded);
}

static void read_unit(Coverage *coverage, const CountedUnit *counted, GPtrArray *copies,
                      GArray *read)
{
    ReadUnit own = {counted, g_ptr_array_new(),
                    .facts = {g_array_new(false, false, sizeof(Global)),
                              g_array_new(false, false, sizeof(uint64_t)),
                              g_array_new(false, false, sizeof(uint64_t))}};
    g_array_append_val(read, own);
    UnitContext context = {coverage->sources, coverage->texts, .test_sets = coverage->test_sets,
                           .facts = &own.facts, .keeps_instances = coverage->keeps_instances};
    GPtrArray *functions = unit_read(counted->unit, counted->counts, counted->tests, context);
    if (!functions) {
        coverage_warn(coverage, "%s: the table of one source file is damaged; its code is left out",
                      counted->origin);
        coverage->damaged = true;
        return;
    }
    for (guint i = 0; i < functions->len; i++)
        ((Function *)functions->pdata[i])->lower_bounds = counted->lower_bounds;
    find_callees(functions);
    g_ptr_array_add(coverage->units, (void *)counted->unit);
    g_hash_table_insert(coverage->stops, (void *)counted->unit, stops_new(functions));
    g_ptr_array_extend(own.functions, functions, NULL, NULL);
    g_ptr_array_extend_and_steal(copies, functions);
}

/* Adds the function's selected files to `files`, and its lines to them. False if it has none. */
static bool enter_in_files(const Function *function, GHashTable *files)
{
    EACH_ELEMENT (const Site, line, function->lines)
        g_array_append_vals(line->place.file->lines, line, 1);
    bool selected = false;
    EACH (SourceFile, file, function->files) {
        if (file->selected)
            g_hash_table_add(files, file);
        selected |= file->selected;
    }
    return selected;
}

static int compare_files(const void *a, const void *b)
{
    return source_compare(*(SourceFile *const *)a, *(SourceFile *const *)b);
}

static void index_files(Coverage *coverage)
{
    for (guint i = 0; i < coverage->files->len; i++) {
        SourceFile *file = coverage->files->pdata[i];
        file->index = i;
        g_ptr_array_set_size(file->functions, 0);
    }
    for (guint i = 0; i < coverage->functions->len; i++) {
        Function *function = coverage->functions->pdata[i];
        function->index = i;
        EACH (SourceFile, file, function->files)
            if (file->selected)
                g_ptr_array_add(file->functions, function);
    }
}

static void list_files(Coverage *coverage, GHashTable *files)
{
    GHashTableIter walk;
    g_hash_table_iter_init(&walk, files);
    for (void *file; g_hash_table_iter_next(&walk, &file, NULL);)
        g_ptr_array_add(coverage->files, file);
    g_ptr_array_sort(coverage->files, compare_files);
    for (guint i = 0; i < coverage->files->len; i++)
        keep_one_per_line(((SourceFile *)coverage->files->pdata[i])->lines, coverage->test_sets);
    index_files(coverage);
}

void coverage_relist_lines(Coverage *coverage)
{
    EACH (SourceFile, file, coverage->files)
        g_array_set_size(file->lines, 0);
    const GPtrArray *lists[] = {coverage->functions, coverage->left_out};
    for (size_t list = 0; list < G_N_ELEMENTS(lists); list++)
        EACH (const Function, function, lists[list])
            EACH_ELEMENT (const Site, line, function->lines)
                if (line->place.file->selected)
                    g_array_append_vals(line->place.file->lines, line, 1);
    EACH (SourceFile, file, coverage->files)
        keep_one_per_line(file->lines, coverage->test_sets);
}

GPtrArray *coverage_reached_files(const Coverage *coverage)
{
    GPtrArray *files = g_ptr_array_copy(coverage->files, NULL, NULL);
    g_autoptr(GHashTable) known = g_hash_table_new(NULL, NULL);
    EACH (SourceFile, file, coverage->files)
        g_hash_table_add(known, file);
    EACH (const Function, function, coverage->functions)
        EACH_RECORD (const Coupling, coupling, function, PART_COUPLINGS)
            if (coupling->kind != COUPLING_MEMBER &&
                g_hash_table_add(known, coupling->far->site.place.file))
                g_ptr_array_add(files, coupling->far->site.place.file);
    g_ptr_array_sort(files, compare_files);
    return files;
}

static void share_changes(const Coverage *coverage, const Coverage *evidence)
{
    g_autoptr(GPtrArray) files = coverage_reached_files(evidence);
    EACH (SourceFile, file, files) {
        const SourceFile *same = sources_find(coverage->sources, file);
        if (same && same->changes && !file->changes)
            file->changes = g_array_ref(same->changes);
    }
}

void coverage_narrow(Coverage *coverage, bool (*keeps)(const Function *function))
{
    if (coverage->evidence) {
        share_changes(coverage, coverage->evidence);
        coverage_narrow(coverage->evidence, keeps);
    }
    GPtrArray *lists[] = {coverage->functions, coverage->not_compiled};
    for (size_t list = 0; list < G_N_ELEMENTS(lists); list++) {
        for (guint i = lists[list]->len; i-- > 0;)
            if (!keeps(lists[list]->pdata[i]))
                g_ptr_array_add(coverage->left_out, g_ptr_array_steal_index_fast(lists[list], i));
        g_ptr_array_sort(lists[list], compare_functions);
    }
    index_files(coverage);
    for (guint i = coverage->files->len; i-- > 0;) {
        SourceFile *file = coverage->files->pdata[i];
        file->selected = file->functions->len > 0;
        if (!file->selected)
            g_ptr_array_remove_index(coverage->files, i);
    }
    index_files(coverage);
}

static bool is_chosen(const Function *function, char **globs)
{
    for (char **glob = globs; glob && *glob; glob++)
        if (function_is_named(function, *glob))
            return true;
    return !globs;
}

static void keep_selected(Coverage *coverage, char **globs)
{
    g_autoptr(GHashTable) files = g_hash_table_new(NULL, NULL);
    coverage->has_chosen_functions = globs != NULL;
    for (guint i = coverage->functions->len; i-- > 0;) {
        Function *function = coverage->functions->pdata[i];
        if (!is_chosen(function, globs)) {
            g_ptr_array_remove_index_fast(coverage->functions, i);
            continue;
        }
        function_finish(function);
        bool is_compiled = function->emitted || !(function->traits & FUNCTION_NOT_COMPILED);
        if (!is_compiled && function->site.place.file->selected &&
            !(function->traits & FUNCTION_TAKEN))
            g_ptr_array_add(coverage->not_compiled,
                            g_ptr_array_steal_index_fast(coverage->functions, i));
        else if (is_compiled && enter_in_files(function, files))
            coverage->lower_bounds |= function->lower_bounds;
        else
            g_ptr_array_remove_index_fast(coverage->functions, i);
    }
    g_ptr_array_sort(coverage->functions, compare_functions);
    g_ptr_array_sort(coverage->not_compiled, compare_functions);
    for (guint i = 1; i < coverage->functions->len; i++) {
        Function *const *pair = (Function **)coverage->functions->pdata + i - 1;
        if (place_compare(&pair[0]->site.place, &pair[1]->site.place) == 0)
            pair[0]->shares_place = pair[1]->shares_place = true;
    }
    list_files(coverage, files);
}

/* A file that only a #line names was missing for the compiler too, and raises no doubt. */
static void check_sources(Coverage *coverage)
{
    unsigned missing[] = {0, 0};
    EACH (const SourceFile, file, coverage->files) {
        SourceState state = source_read(file, file->path, NULL);
        if (file->age > 0 || state == SOURCE_CHANGED)
            g_hash_table_add(coverage->doubted, file->absolute);
        if (file->age > 0)
            coverage_doubt(
                coverage,
                "%s was compiled in more than one version, and the functions that differ "
                "count once for each; rebuild all programs and run them again",
                file->name);
        else if (state == SOURCE_CHANGED)
            coverage_doubt(coverage,
                           "%s has changed since it was compiled; figures and line numbers are "
                           "those of the build",
                           file->name);
        else if (state == SOURCE_TOO_LARGE)
            coverage_doubt(coverage,
                           "%s is larger than the limit for a source file, so it may not be what "
                           "was compiled; leave it out with --exclude",
                           file->name);
        else if (state == SOURCE_MISSING && missing[!file->digest]++ < MAX_MISSING_FILES_NAMED)
            (file->digest ? coverage_doubt
                          : coverage_warn)(coverage,
                                           "%s is missing; if it has moved, use --path-map "
                                           "OLD=NEW, and if it was generated, --exclude",
                                           file->name);
    }
    if (MAX(missing[0], missing[1]) > MAX_MISSING_FILES_NAMED)
        coverage_warn(coverage, "%u source files are missing in all", missing[0] + missing[1]);
}

/* A settings file may exclude what this build lacks. */
static void name_idle_globs(Coverage *coverage, const SourceOptions *options)
{
    const struct {
        const char *name;
        char **globs;
        const char *directory;
    } lists[] = {
        {"--include", options->typed.includes, NULL},
        {"--exclude", options->typed.excludes, NULL},
        {"the setting include", options->settled.includes, options->settled.directory},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        for (char **glob = lists[i].globs; glob && *glob; glob++)
            if (!sources_match(coverage->sources, *glob, lists[i].directory))
                coverage_warn(coverage,
                              "%s '%s' matches no source; it takes one glob, not a list or "
                              "a regular expression",
                              lists[i].name, *glob);
}

/* Their lines would otherwise look like lines with no code. */
static void name_unmeasured(Coverage *coverage)
{
    EACH (const Function, function, coverage->functions) {
        const Place *place = &function->unmeasured_at;
        if (!(function->measures & MEASURE_BLOCKS))
            coverage_warn(coverage, "%s:%u: '%s' is not measured: %s", place->file->name,
                          place->line, function->name, function->unmeasured);
    }
}

static bool names_any(const Coverage *coverage, const char *glob)
{
    EACH (const Function, function, coverage->functions)
        if (function_is_named(function, glob))
            return true;
    return false;
}

/* NULL if there is something to report on. */
static char *why_empty(const Coverage *coverage, const CoverageOptions *options,
                       const GPtrArray *units, const char *any_file)
{
    if (units->len == 0)
        return g_strdup("nothing was recorded: the input holds no instrumented code. Compile with "
                        "'blkflow cc' and run with 'blkflow run -- PROGRAM'");
    if (!any_file && coverage->damaged)
        return g_strdup("no intact table is left; rebuild the program and run it again");
    if (!any_file)
        return g_strdup("nothing was recorded: the plugin instrumented no function; check its "
                        "include= and exclude= arguments");
    for (char **glob = options->functions; glob && *glob && !options->is_baseline; glob++)
        if (!names_any(coverage, *glob))
            return g_strdup_printf(NO_SUCH_FUNCTION, *glob);
    if (coverage->functions->len == 0 && options->functions)
        return NULL;
    if (coverage->functions->len == 0 && coverage->not_compiled->len > 0)
        return g_strdup("none of the functions in these sources was compiled");
    const SourceFilter *settled = &options->sources.settled;
    if (coverage->functions->len == 0)
        return g_strdup_printf(
            "--include and --exclude%s leave no source file; they are matched "
            "against paths such as %s",
            settled->includes || settled->excludes ? ", with those of the settings file," : "",
            any_file);
    if (options->tests && coverage->runs->len == 0)
        return g_strdup_printf(
            "--test '%s' matches no current run; name tests with 'blkflow run --test NAME' "
            "or BLKFLOW_TEST",
            options->tests[0]);
    return NULL;
}

static Coverage *coverage_empty(const CoverageOptions *options)
{
    Coverage *coverage = g_new0(Coverage, 1);
    coverage->functions = g_ptr_array_new_with_free_func((GDestroyNotify)function_free);
    coverage->not_compiled = g_ptr_array_new_with_free_func((GDestroyNotify)function_free);
    coverage->left_out = g_ptr_array_new_with_free_func((GDestroyNotify)function_free);
    coverage->twins = g_ptr_array_new_with_free_func((GDestroyNotify)function_free);
    coverage->units = g_ptr_array_new();
    coverage->files = g_ptr_array_new();
    coverage->runs = g_array_new(false, false, sizeof(CountedRun));
    coverage->test_sets = test_sets_new();
    coverage->runless = g_ptr_array_new();
    coverage->stale = g_ptr_array_new();
    coverage->warnings = g_ptr_array_new_with_free_func(g_free);
    coverage->doubts = g_ptr_array_new();
    coverage->stale_excuses = g_ptr_array_new();
    coverage->noted_files = g_array_new(false, false, sizeof(NotedFile));
    coverage->doubted = g_hash_table_new(g_str_hash, g_str_equal);
    coverage->uncounted = g_ptr_array_new();
    coverage->stops = unit_table_new((GDestroyNotify)g_array_unref);
    coverage->sources = sources_new(&options->sources);
    coverage->texts = g_string_chunk_new(1 << 16);
    coverage->far_ends = pool_new();
    coverage->is_baseline = options->is_baseline;
    coverage->keeps_instances = options->keeps_instances;
    return coverage;
}

Coverage *coverage_of_runs(const Inputs *inputs, const GPtrArray *runs)
{
    static const CoverageOptions none;
    Coverage *coverage = coverage_empty(&none);
    take_database_warnings(coverage, inputs->databases);
    for (guint i = 0; i < runs->len; i++)
        g_array_append_vals(coverage->runs, &(CountedRun){.run = runs->pdata[i]}, 1);
    list_tests(coverage, inputs);
    return coverage;
}

static bool has_ends(const GPtrArray *functions)
{
    EACH (const Function, function, functions)
        if (function->measures & MEASURE_PROGRAM)
            return true;
    return false;
}

/* The ends of all instances of a template have the same ids, so a link would count for each. */
static void uncouple_instances(const GPtrArray *functions)
{
    bool has_instances = false;
    EACH (const Function, function, functions)
        has_instances |= function->pattern && function->measures & MEASURE_PROGRAM;
    for (guint i = 0; has_instances && i < functions->len; i++)
        uncouple(functions->pdata[i], MEASURE_PROGRAM,
                 "runs do not tell from which instance a value came; leave out --instances");
}

/* Gives the name of any file that holds a function, or NULL. */
static const char *read_units(Coverage *coverage, const RunChoice *choice, const GPtrArray *units,
                              char **globs, bool wants_tests)
{
    g_autoptr(GPtrArray) copies = g_ptr_array_new();
    g_autoptr(GArray) read = g_array_new(false, false, sizeof(ReadUnit));
    g_array_set_clear_func(read, clear_read_unit);
    for (guint i = 0; i < units->len; i++) {
        read_unit(coverage, units->pdata[i], copies, read);
        show_progress("Reading", i + 1, units->len);
    }
    const char *any_file =
        copies->len ? ((const Function *)copies->pdata[0])->site.place.file->name : NULL;
    sources_rank_versions(coverage->sources);
    g_autoptr(GHashTable) programs =
        has_ends(copies) ? find_programs(coverage->test_sets, choice, read) : NULL;
    unite_copies(copies, coverage->functions);
    uncouple_instances(coverage->functions);
    if (programs)
        join_ends(coverage, read, programs, wants_tests);
    keep_selected(coverage, globs);
    return any_file;
}

static void find_evidence(Coverage *coverage, const Inputs *inputs, const RunChoice *choice,
                          const CoverageOptions *options)
{
    g_autoptr(GPtrArray) runs = passed_runs(choice->set, choice->runs, coverage->uncounted);
    if (coverage->uncounted->len == 0)
        return;
    Coverage *evidence = coverage->evidence = coverage_empty(options);
    g_autoptr(GPtrArray) units = sum_runs(evidence, choice, runs);
    list_tests(evidence, inputs);
    if (options->wants_tests)
        find_tests_of_cells(evidence, units);
    read_units(evidence, choice, units, options->functions, options->wants_tests);
    g_autofree char *names = names_in_short(coverage->uncounted);
    coverage_warn(coverage, UNCOUNTED_WARNING ": %s", names);
}

Coverage *coverage_new(const Inputs *inputs, const CoverageOptions *options, GError **error)
{
    Coverage *coverage = coverage_empty(options);
    take_database_warnings(coverage, inputs->databases);
    g_autoptr(RunChoice) choice = run_choice_new(coverage, inputs, options);
    g_autoptr(GPtrArray) units = sum_runs(coverage, choice, choice->runs);
    list_tests(coverage, inputs);
    list_runless_tests(coverage, inputs, options->tests);
    if (options->wants_tests)
        find_tests_of_cells(coverage, units);
    const char *any_file =
        read_units(coverage, choice, units, options->functions, options->wants_tests);
    if (!options->is_baseline)
        check_sources(coverage);
    if (options->is_judged && !options->is_baseline)
        doubt_old_runs(coverage, choice, options->tests);
    if (options->is_judged && !options->count_failed)
        find_evidence(coverage, inputs, choice, options);
    name_unmeasured(coverage);
    if (coverage->functions->len > 0)
        name_idle_globs(coverage, &options->sources);
    locate_faults(coverage, inputs, options->debug_directories);

    g_autofree char *reason = why_empty(coverage, options, units, any_file);
    if (reason)
        g_set_error_literal(error, G_FILE_ERROR, G_FILE_ERROR_NOENT, reason);
    else if (coverage->runs->len == 0 && !options->needs_no_run)
        coverage_warn(coverage, "no run counts, so nothing is covered; record one with "
                                "'blkflow run -- PROGRAM' and name its database");
    return coverage;
}

void coverage_free(Coverage *coverage)
{
    g_ptr_array_unref(coverage->functions);
    g_ptr_array_unref(coverage->not_compiled);
    g_ptr_array_unref(coverage->left_out);
    g_ptr_array_unref(coverage->twins);
    g_ptr_array_unref(coverage->units);
    g_clear_pointer(&coverage->copies, copies_free);
    g_clear_pointer(&coverage->cell_sets, test_sets_free);
    g_ptr_array_unref(coverage->files);
    g_array_unref(coverage->runs);
    g_array_unref(coverage->tests);
    test_sets_free(coverage->test_sets);
    g_ptr_array_unref(coverage->runless);
    g_ptr_array_unref(coverage->stale);
    g_ptr_array_unref(coverage->warnings);
    g_ptr_array_unref(coverage->doubts);
    g_ptr_array_unref(coverage->stale_excuses);
    g_array_unref(coverage->noted_files);
    g_hash_table_unref(coverage->doubted);
    g_ptr_array_unref(coverage->uncounted);
    g_clear_pointer(&coverage->evidence, coverage_free);
    g_hash_table_unref(coverage->stops);
    g_clear_pointer(&coverage->survey, survey_free);
    sources_free(coverage->sources);
    g_string_chunk_free(coverage->texts);
    pool_free(coverage->far_ends);
    g_free(coverage);
}

void print_warnings(const Coverage *coverage, guint first)
{
    for (guint i = first; i < coverage->warnings->len; i++)
        complain("warning: %s", (const char *)coverage->warnings->pdata[i]);
}
