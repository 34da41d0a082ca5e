/* `blkflow next`: the tests to write next, the best first. */
#include "tools/cli/commands.h"
#include "tools/cli/reporting.h"
#include "tools/cli/settings.h"
#include "tools/coverage/changes/changes.h"
#include "tools/coverage/proofs/prove.h"
#include "tools/coverage/reports/advice.h"

static const char *const format_names[] = {"text", "json"};
static AdviceWriter *const writers[] = {write_advice_text, write_advice_json};

typedef struct {
    char *format, *output;
    char **criteria;
    char *limit, *time_limit;
    char *diff, *root;
    gboolean no_markers;
    SettingsChoice settings;
    CoverageOptions coverage;
} Options;

static const Usage usage = {
    .operands = "[DB...] [ELF...]",
    .summary =
        "Lists the tests to write next, by how many open requirements each would close: the\n"
        "outcomes to take, the recorded test that comes nearest, and values for the parameters\n"
        "where they can be found. With no operand it reads $BLKFLOW_DB, or else the .blkdb\n"
        "files in this directory.",
    .epilogue = "Examples:\n"
                "  blkflow next\n"
                "  blkflow next --criterion all-uses --function 'parse_*' --limit 3\n"
                "  blkflow next --diff origin/main\n",
};

static bool understand(const Options *options, GPtrArray *wanted, AdviceOptions *advice,
                       GError **error)
{
    uint64_t limit = USUAL_ADVICE_COUNT;
    *advice = (AdviceOptions){wanted, .time_limit = DEFAULT_TIME_LIMIT};
    if (options->limit && !parse_limit("--limit", options->limit, &limit, error))
        return false;
    advice->limit = (guint)MIN(limit, G_MAXINT);
    return parse_criteria(options->criteria, wanted, error) &&
           parse_seconds("--time-limit", options->time_limit, &advice->time_limit, error);
}

/* Silence about a criterion that nothing measures would pass for its being met. */
static bool check_measured(const Coverage *coverage, const GPtrArray *wanted, GError **error)
{
    EACH (const Criterion, criterion, wanted) {
        bool is_measured = coverage->functions->len == 0;
        EACH (const Function, function, coverage->functions)
            is_measured |= criterion_measures(criterion, function);
        const char *why =
            is_measured ? "" : why_unmeasured(criterion, coverage->functions->pdata[0]);
        if (!is_measured)
            return WRONG_CALL(error, "%s was not measured%s%s", criterion->name, *why ? "; " : "",
                              why);
    }
    return true;
}

static bool list_next(void *data, char **paths, GError **error)
{
    Options *options = data;
    g_autoptr(GPtrArray) wanted = g_ptr_array_new();
    AdviceOptions advice;
    int format = understand(options, wanted, &advice, error)
                     ? choose_format(options->format, options->output, format_names,
                                     G_N_ELEMENTS(format_names), error)
                     : -1;
    g_auto(Settings) settings = {0};
    options->coverage.no_markers = options->no_markers;
    if (format < 0 || !settings_read(&options->settings, &settings, &options->coverage, error))
        return false;
    settings_choose_root(&settings, options->root);
    g_autoptr(Inputs) inputs = NULL;
    g_autoptr(Coverage) coverage = coverage_load(paths, &options->coverage, &inputs, error);
    if (!coverage || !check_measured(coverage, wanted, error))
        return false;
    guint printed = coverage->warnings->len;
    g_autoptr(Patch) patch = options->diff ? change_read(coverage, options->diff, error) : NULL;
    if (options->diff && (!patch || !keep_changes(coverage, patch, settings.root, error)))
        return false;
    g_autoptr(AdviceList) list = advise(coverage, advice, error);
    print_warnings(coverage, printed);
    FILE *out = list ? output_open(options->output, sources_paths(coverage->sources), error) : NULL;
    if (!out)
        return false;
    writers[format](list, out);
    return output_close(out, options->output, error);
}

int command_next(int argc, char **argv)
{
    Options options = {.coverage = {.wants_tests = true, .adds_unloaded = true}};
    CoverageOptions *coverage = &options.coverage;
    const GOptionEntry entries[] = {
        OPTION_MANY("criterion", &options.criteria, "CRITERION", "Count only its requirements"),
        OPTION_MANY("function", &coverage->functions, "GLOB", "Look only at these functions"),
        OPTION_ONE("limit", 0, &options.limit, "N", "List N tests, not ten"),
        TIME_LIMIT_OPTION(&options.time_limit),
        OPTION_ONE("diff", 0, &options.diff, "REV|PATCH", "Count only what this change touched"),
        OPTION_ONE("format", 0, &options.format, "FORMAT", "text or json"),
        OPTION_ONE("output", 'o', &options.output, "PATH", "Write the list to this file"),
        OPTION_MANY("test", &coverage->tests, "GLOB", "Count only the runs of these tests"),
        OPTION_FLAG("no-markers", &options.no_markers, "Let no marker excuse anything"),
        EXCUSE_OPTIONS(coverage),
        INSTANCES_OPTION(coverage),
        BUILD_OPTIONS(coverage),
        SOURCE_OPTIONS(&coverage->sources),
        OPTION_ONE("root", 0, &options.root, "DIR", "Where the paths of a patch start from"),
        SETTINGS_OPTIONS(&options.settings),
        G_OPTION_ENTRY_NULL,
    };
    return run_action(&usage, entries, argc, argv, list_next, &options);
}
