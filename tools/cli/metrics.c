/* `blkflow metrics`: ranks functions, files or classes by how complex and how poorly covered they
 * are. */
#include "tools/coverage/metrics/metrics.h"

#include "tools/cli/commands.h"
#include "tools/cli/reporting.h"
#include "tools/cli/settings.h"
#include "tools/coverage/proofs/prove.h"

static const char *const format_names[] = {"text", "json"};
static RankingWriter *const writers[] = {write_ranking_text, write_ranking_json};

typedef struct {
    char *format;
    char *output;
    char *by;
    char *criterion;
    char *top;
    gboolean feasible_only;
    SettingsChoice settings;
    CoverageOptions coverage;
} Options;

static const Usage usage = {
    .operands = "[DB...] [ELF...]",
    .summary =
        "Lists the cyclomatic complexity, blocks and pairs of each function. Those that are\n"
        "complex and poorly covered come first. With no operand it reads $BLKFLOW_DB, or else\n"
        "the .blkdb files in this directory.",
    .epilogue = "Examples:\n"
                "  blkflow metrics --top 10\n"
                "  blkflow metrics --by file --criterion all-uses\n",
};

static bool rank(void *data, char **paths, GError **error)
{
    Options *options = data;
    uint64_t top;
    const Criterion *criterion =
        criterion_find(options->criterion ? options->criterion : "j-coverage", error);
    if (!criterion || !parse_limit("--top", options->top, &top, error))
        return false;
    int view = choose_name(options->by, metrics_view_names, METRICS_VIEW_COUNT, "a view", error);
    int format = view < 0 ? -1
                          : choose_format(options->format, options->output, format_names,
                                          G_N_ELEMENTS(format_names), error);
    g_auto(Settings) settings = {0};
    if (format < 0 || !settings_read(&options->settings, &settings, &options->coverage, error))
        return false;
    g_autoptr(Inputs) inputs = NULL;
    g_autoptr(Coverage) coverage = coverage_load(paths, &options->coverage, &inputs, error);
    bool feasible_only = options->feasible_only || settings.feasible_only;
    if (!coverage || !prove(coverage, feasible_only ? PROVE_DECISIONS : PROVE_NOTHING,
                            DEFAULT_TIME_LIMIT, error))
        return false;
    FILE *out = output_open(options->output, sources_paths(coverage->sources), error);
    if (!out)
        return false;
    g_autoptr(Figures) figures = figures_new(coverage, feasible_only);
    g_autoptr(Ranking) ranking = ranking_new(figures, criterion, view, MIN(top, G_MAXUINT));
    writers[format](ranking, out);
    return output_close(out, options->output, error);
}

int command_metrics(int argc, char **argv)
{
    Options options = {.coverage.adds_unloaded = true};
    const GOptionEntry entries[] = {
        OPTION_ONE("by", 0, &options.by, "VIEW", "A row for each function, file or class"),
        OPTION_ONE("criterion", 0, &options.criterion, "CRITERION",
                   "Rank by this one, not j-coverage"),
        OPTION_ONE("top", 0, &options.top, "N", "Show only the first N rows"),
        OPTION_FLAG("feasible-only", &options.feasible_only, "Leave out what is marked infeasible"),
        OPTION_ONE("format", 0, &options.format, "FORMAT", "text or json"),
        OPTION_ONE("output", 'o', &options.output, "PATH", "Write the list to this file"),
        OPTION_MANY("test", &options.coverage.tests, "GLOB", "Count only the runs of these tests"),
        BUILD_OPTIONS(&options.coverage),
        SOURCE_OPTIONS(&options.coverage.sources),
        SETTINGS_OPTIONS(&options.settings),
        G_OPTION_ENTRY_NULL,
    };
    return run_action(&usage, entries, argc, argv, rank, &options);
}
