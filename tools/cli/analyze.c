/* `blkflow analyze`: reads databases and ELF files, writes reports and applies the gates.
 *
 * The call is checked in full before any input is read, and an output file is opened only when
 * there is a report to put in it.
 */
#include "tools/base/text.h"
#include "tools/cli/commands.h"
#include "tools/cli/destinations.h"
#include "tools/cli/reporting.h"
#include "tools/cli/settings.h"
#include "tools/coverage/advice/advice.h"
#include "tools/coverage/changes/changes.h"
#include "tools/coverage/criteria/by_test.h"
#include "tools/coverage/proofs/prove.h"

/* The call as it was typed. */
typedef struct {
    char **formats, **outputs;
    char *by, *colour, *root;
    char **columns, **missing, **annotate;
    char **gates, **file_gates;
    char **requirements;
    char *diff, *time_limit;
    gboolean every_path, feasible_only, anomalies, excused, no_markers, fail_on_lost, prove;
    gboolean fail_on_unverified;
    SettingsChoice settings;
    CoverageOptions coverage;
} Options;

/* The call as it was understood. */
typedef struct {
    GArray *destinations; /* Destination */
    GPtrArray *missing;   /* Criterion */
    Settings *settings;   /* with what the call overrules */
    char **requirements;  /* the files, if they are wanted */
    ProofScope proofs;
    double time_limit;
    Report report; /* what is known of it before the inputs are read */
} Request;

static const Usage usage = {
    .operands = "[DB...] [ELF...]",
    .summary =
        "Merges the runs in the databases and reports what they covered. With no operand it\n"
        "reads $BLKFLOW_DB, or else the .blkdb files in this directory. Code that was\n"
        "compiled with probes and never ran counts too, as does that of a named ELF file.\n\n"
        "Formats: text, json, html, markdown, csv, lcov, cobertura, sonar, sarif, sqlite,\n"
        "evidence.",
    .epilogue = "Examples:\n"
                "  blkflow-analyze prog.blkdb --by function\n"
                "  blkflow-analyze --missing all-uses\n"
                "  blkflow-analyze --exclude tests --fail-under lines=90 --fail-under sc1+=75\n"
                "  blkflow-analyze --format html,cobertura -o coverage\n"
                "  blkflow-analyze --diff origin/main --format markdown\n"
                "  blkflow-analyze --excuses excuses.csv --requirements reqs.csv -o evidence.txt\n",
};

/* They replace the settings' gates of the same kind and criterion. */
static bool parse_gates(char **values, bool per_file, GArray *gates, GError **error)
{
    g_auto(GStrv) texts = split_values(values);
    guint settled = gates->len;
    for (char **text = texts; *text; text++) {
        if (!gates_add(gates, *text, per_file, error))
            return false;
        const Criterion *criterion = g_array_index(gates, Gate, gates->len - 1).criterion;
        for (guint i = settled; i-- > 0;)
            if (g_array_index(gates, Gate, i).criterion == criterion &&
                g_array_index(gates, Gate, i).per_file == per_file) {
                g_array_remove_index(gates, i);
                settled--;
            }
    }
    return true;
}

static bool add_lost_gate(const Options *options, const Settings *settings, GError **error)
{
    if (!options->fail_on_lost && !settings->fail_on_lost)
        return true;
    g_array_append_vals(settings->gates, &(Gate){0}, 1);
    return options->coverage.baselines ||
           WRONG_CALL(error, "%sfail-on-lost needs --baseline DB, or the setting baseline",
                      options->fail_on_lost ? "--" : "the setting ");
}

/* Those of the command line replace the settings'. */
static bool choose_requirements(const Options *options, Request *request, unsigned traits,
                                GError **error)
{
    const Settings *settings = request->settings;
    char **paths = options->requirements ? options->requirements : settings->requirements;
    bool is_gated = options->fail_on_unverified || settings->fail_on_unverified;
    if (is_gated)
        g_array_append_vals(settings->gates, &(Gate){.of_requirements = true}, 1);
    request->requirements = is_gated || traits & FORMAT_TRACES ? paths : NULL;
    if (is_gated && !paths)
        return WRONG_CALL(
            error, "%sfail-on-unverified needs --requirements FILE, or the setting requirements",
            options->fail_on_unverified ? "--" : "the setting ");
    return request->requirements || !options->requirements ||
           WRONG_CALL(error, "--requirements goes with text, json, html, markdown or evidence");
}

static bool check_formats(const Options *options, unsigned traits, GError **error)
{
    if ((options->annotate || options->excused) && !(traits & FORMAT_SHOWS_ALL))
        return WRONG_CALL(error, "--annotate and --excused go with text or json");
    if ((options->missing || options->anomalies) && !(traits & FORMAT_SHOWS_GAPS))
        return WRONG_CALL(
            error,
            "--missing and --anomalies go with text, json, markdown, csv, sarif or evidence");
    return true;
}

/* A figure must not depend on what else is printed, so --feasible-only always has the rows of MC/DC
 * checked. */
static ProofScope choose_proofs(const Options *options, const Request *request, unsigned traits)
{
    bool advises_rows = traits & FORMAT_ADVISES_ROWS;
    EACH (const Criterion, criterion, request->missing)
        advises_rows |= criterion->needs & (MEASURE_EVALUATIONS | MEASURE_MASKING);
    return options->prove                                     ? PROVE_ALL
           : advises_rows || request->settings->feasible_only ? PROVE_DECISIONS
                                                              : PROVE_NOTHING;
}

static bool understand(Options *options, Request *request, GError **error)
{
    Settings *settings = request->settings;
    options->coverage.no_markers = options->no_markers;
    if (!settings_read(&options->settings, settings, &options->coverage, error))
        return false;
    unsigned traits = destinations_traits(request->destinations);
    settings->feasible_only |= options->feasible_only;
    settings_choose_root(settings, options->root);
    int grouping = choose_name(options->by ? options->by : "file", grouping_names, GROUPING_COUNT,
                               "a view", error);
    int colour = grouping < 0 ? -1
                              : choose_name(options->colour, colouring_names, COLOURING_COUNT,
                                            "a choice", error);
    request->report = (Report){.grouping = grouping,
                               .colouring = colour,
                               .columns = settings->criteria,
                               .missing = request->missing,
                               .counts_failed = options->coverage.count_failed,
                               .gates = settings->gates,
                               .root = settings->root,
                               .diff = options->diff,
                               .names_all = options->every_path,
                               .lists_excuses = options->excused};
    return colour >= 0 && check_formats(options, traits, error) &&
           parse_criteria(options->columns, settings->criteria, error) &&
           parse_criteria(options->missing, request->missing, error) &&
           parse_gates(options->gates, false, settings->gates, error) &&
           parse_gates(options->file_gates, true, settings->gates, error) &&
           add_lost_gate(options, settings, error) &&
           choose_requirements(options, request, traits, error) &&
           parse_seconds("--time-limit", options->time_limit, &request->time_limit, error);
}

static bool apply_gates(const Report *report)
{
    bool have_passed = true;
    EACH_ELEMENT (const Gate, gate, report->gates) {
        g_autofree char *failure = report_gate_failure(report, gate);
        if (failure) {
            complain("gate failed: %s", failure);
            have_passed = false;
        }
    }
    return have_passed;
}

static void name_filters(GPtrArray *names, const char *option, char **values)
{
    for (; values && *values; values++) {
        g_autofree char *name = g_strconcat(option, " ", *values, NULL);
        g_ptr_array_add(names, text_to_line(name, -1));
    }
}

static GPtrArray *list_filters(const Options *options)
{
    const CoverageOptions *coverage = &options->coverage;
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    name_filters(names, "--include", coverage->sources.typed.includes);
    name_filters(names, "--exclude", coverage->sources.typed.excludes);
    name_filters(names, "the setting include", coverage->sources.settled.includes);
    name_filters(names, "the setting exclude", coverage->sources.settled.excludes);
    name_filters(names, "--function", coverage->functions);
    name_filters(names, "--test", coverage->tests);
    if (coverage->only_run)
        g_ptr_array_add(names, g_strdup("--only-run"));
    return names;
}

static GPtrArray *list_choices(const Options *options, const Request *request)
{
    const CoverageOptions *coverage = &options->coverage;
    const struct {
        bool is_on;
        const char *name;
    } flags[] = {
        {request->settings->feasible_only, "--feasible-only"},
        {options->prove, "--prove"},
        {coverage->count_failed, "--count-failed"},
        {coverage->no_markers, "--no-markers"},
        {coverage->no_excuses, "--no-excuses"},
        {coverage->keeps_instances, "--instances"},
    };
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < G_N_ELEMENTS(flags); i++)
        if (flags[i].is_on)
            g_ptr_array_add(names, g_strdup(flags[i].name));
    name_filters(names, "--time-limit", (char *[]){options->time_limit, NULL});
    name_filters(names, "--diff", (char *[]){options->diff, NULL});
    name_filters(names, "--build-dir", coverage->build_directories);
    return names;
}

static bool report_on(Coverage *coverage, const Options *options, const Request *request,
                      GError **error)
{
    guint printed = coverage->warnings->len;
    g_autoptr(Patch) patch = options->diff ? change_read(coverage, options->diff, error) : NULL;
    if (options->diff && (!patch || !keep_changes(coverage, patch, request->settings->root, error)))
        return false;
    if (!prove(coverage, request->proofs, request->time_limit, error))
        return false;
    bool advises = destinations_traits(request->destinations) & FORMAT_ADVISES_TESTS;
    AdviceOptions asked = {request->settings->criteria, USUAL_ADVICE_COUNT, request->time_limit};
    g_autoptr(AdviceList) advice = advises ? advise(coverage, asked, error) : NULL;
    if (advises && !advice)
        return false;
    g_autoptr(GArray) excuses = excuses_find(coverage);
    print_warnings(coverage, printed);
    g_autoptr(GPtrArray) listings = g_ptr_array_new_with_free_func((GDestroyNotify)listing_free);
    for (char **path = options->annotate; path && *path; path++) {
        Listing *listing = listing_new(coverage, *path, error);
        if (!listing)
            return false;
        g_ptr_array_add(listings, listing);
    }
    GapOptions wanted = {request->settings->feasible_only,
                         options->every_path ? G_MAXUINT : PATHS_SHOWN};
    g_autoptr(Figures) figures = figures_new(coverage, wanted.feasible_only);
    if (request->report.grouping == BY_TEST)
        figures_add_tests(figures, coverage);
    g_autoptr(GArray) gaps =
        options->missing ? gaps_find(coverage, request->missing, wanted) : NULL;
    g_autoptr(GArray) anomalies = options->anomalies ? anomalies_find(coverage) : NULL;
    g_autoptr(GPtrArray) filters = list_filters(options);
    g_autoptr(GPtrArray) choices = list_choices(options, request);
    g_autoptr(Traceability) traceability =
        request->requirements ? traceability_new(coverage, figures, request->requirements, error)
                              : NULL;
    if (request->requirements && !traceability)
        return false;
    Report report = request->report;
    report.choices = choices;
    report.traceability = traceability;
    report.filters = filters;
    report.advice = advice;
    report.coverage = coverage;
    report.figures = figures;
    report.gaps = gaps;
    report.anomalies = anomalies;
    report.listings = listings;
    report.excuses = excuses;
    return write_destinations(request->destinations, &report, error) && apply_gates(&report);
}

/* Its sources have changed as a matter of course, so only damage gets a warning. */
static Coverage *load_baseline(const Options *options, Coverage *coverage, Inputs **inputs,
                               GError **error)
{
    CoverageOptions same = options->coverage;
    same.wants_tests = same.is_judged = false;
    same.is_baseline = true;
    *inputs = inputs_read(same.baselines, NULL, error);
    g_autoptr(Coverage) baseline = *inputs ? coverage_new(*inputs, &same, error) : NULL;
    if (!baseline || *error) {
        g_prefix_error(error, "--baseline: ");
        return NULL;
    }
    if (!coverage_excuse(baseline, &same, error))
        return NULL;
    if (baseline->damaged) {
        coverage_warn(coverage, "part of the baseline is damaged, so its figures may be too low");
        print_warnings(coverage, coverage->warnings->len - 1);
    }
    return g_steal_pointer(&baseline);
}

static bool analyze(void *data, char **paths, GError **error)
{
    Options *options = data;
    g_auto(GStrv) formats = split_values(options->formats);
    g_autoptr(GArray) destinations =
        destinations_new(formats, options->outputs ? options->outputs : (char *[]){NULL}, error);
    g_autoptr(GPtrArray) missing = g_ptr_array_new();
    g_auto(Settings) settings = {0};
    Request request = {destinations, missing, .settings = &settings,
                       .time_limit = DEFAULT_TIME_LIMIT};
    if (!destinations || !understand(options, &request, error))
        return false;
    unsigned traits = destinations_traits(destinations);
    request.proofs = choose_proofs(options, &request, traits);
    options->coverage.wants_tests =
        traits & FORMAT_WANTS_TESTS || request.report.grouping == BY_TEST || request.requirements;
    options->coverage.adds_unloaded = true;
    options->coverage.sources.names_from = traits & FORMAT_IS_RECORD ? settings.root : NULL;
    options->coverage.is_judged =
        settings.gates->len > 0 || request.requirements || traits & FORMAT_IS_RECORD;
    g_autoptr(Inputs) inputs = NULL;
    g_autoptr(Coverage) coverage = coverage_load(paths, &options->coverage, &inputs, error);
    g_autoptr(Inputs) old_inputs = NULL;
    g_autoptr(Coverage) baseline = coverage && options->coverage.baselines
                                       ? load_baseline(options, coverage, &old_inputs, error)
                                       : NULL;
    if (!coverage || *error)
        return false;
    /* The comparison is of the whole, so it comes before --diff, and its proofs with it. */
    if (baseline && (!prove(baseline, request.proofs, request.time_limit, error) ||
                     !prove(coverage, request.proofs, request.time_limit, error)))
        return false;
    request.proofs = baseline ? PROVE_NOTHING : request.proofs;
    g_autoptr(GPtrArray) columns = report_columns(&request.report);
    bool is_gated = options->fail_on_lost || settings.fail_on_lost;
    ComparisonOptions compared = {columns, is_gated && request.report.columns->len == 0,
                                  settings.feasible_only};
    g_autoptr(Comparison) comparison =
        baseline ? comparison_new(baseline, coverage, &compared) : NULL;
    request.report.comparison = comparison;
    return report_on(coverage, options, &request, error);
}

int command_analyze(int argc, char **argv)
{
    Options options = {0};
    CoverageOptions *coverage = &options.coverage;
    const GOptionEntry entries[] = {
        OPTION_MANY("format", &options.formats, "FORMAT", "Write these formats"),
        {"output", 'o', 0, G_OPTION_ARG_FILENAME_ARRAY, &options.outputs,
         "The file of each report, or a directory for all", "PATH"},
        OPTION_ONE("by", 0, &options.by, "VIEW",
                   "A row for each file, directory, function, class or test"),
        OPTION_MANY("criteria", &options.columns, "A,B,...", "The criteria that tables show"),
        OPTION_MANY("missing", &options.missing, "CRITERION", "List what is left to test"),
        OPTION_FLAG("all", &options.every_path,
                    "List every missing path, and in evidence every test"),
        OPTION_FLAG("feasible-only", &options.feasible_only, "Leave out what is marked infeasible"),
        OPTION_FLAG("prove", &options.prove, "Also mark what the solver proves infeasible"),
        TIME_LIMIT_OPTION(&options.time_limit),
        OPTION_FLAG("anomalies", &options.anomalies,
                    "List dead code, undefined uses, unused definitions and tests with & or |"),
        OPTION_FLAG("excused", &options.excused, "List what markers and files excuse"),
        OPTION_FLAG("no-markers", &options.no_markers, "Let no marker excuse anything"),
        EXCUSE_OPTIONS(coverage),
        OPTION_MANY("annotate", &options.annotate, "FILE", "Show a source file with its counts"),
        OPTION_MANY("fail-under", &options.gates, "CRITERION=PERCENT",
                    "Exit with 1 if the total is lower"),
        OPTION_MANY("fail-under-file", &options.file_gates, "CRITERION=PERCENT",
                    "The same for each file"),
        OPTION_FLAG("fail-on-lost", &options.fail_on_lost,
                    "Exit with 1 if what the baseline covered is now uncovered"),
        OPTION_MANY("requirements", &options.requirements, "FILE",
                    "A CSV of requirements and their tests"),
        OPTION_FLAG("fail-on-unverified", &options.fail_on_unverified,
                    "Exit with 1 unless each has tests, and they passed"),
        OPTION_FLAG("count-failed", &coverage->count_failed, "Let failed tests count for gates"),
        OPTION_ONE("diff", 0, &options.diff, "REV|PATCH", "Count only what this change touched"),
        OPTION_MANY("baseline", &coverage->baselines, "DB", "Show what was lost and gained since"),
        OPTION_MANY("test", &coverage->tests, "GLOB", "Count only the runs of these tests"),
        OPTION_MANY("function", &coverage->functions, "GLOB", "Count only these functions"),
        INSTANCES_OPTION(coverage),
        BUILD_OPTIONS(coverage),
        SOURCE_OPTIONS(&coverage->sources),
        OPTION_ONE("root", 0, &options.root, "DIR", "Where paths for other tools start from"),
        OPTION_MANY("debug-dir", &coverage->debug_directories, "DIR",
                    "Look for debug files here too"),
        SETTINGS_OPTIONS(&options.settings),
        OPTION_ONE("color", 0, &options.colour, "WHEN", "auto, always or never"),
        G_OPTION_ENTRY_NULL,
    };
    return run_action(&usage, entries, argc, argv, analyze, &options);
}
