/* `blkflow graph`: shows the control flow or data flow of functions, the calls between them, the
 * coupling between components, or the overrides that virtual calls reached. */
#include "tools/coverage/graphs/graph.h"

#include "tools/cli/commands.h"
#include "tools/cli/reporting.h"
#include "tools/cli/settings.h"
#include "tools/coverage/graphs/coupling.h"
#include "tools/coverage/graphs/overrides.h"

enum {
    SOURCE_WIDTH = 60
};

/* The last two show figures of the analyzer's, not a Graph. */
static const char *const kind_names[] = {"cfg", "def-use", "calls", "coupling", "overrides"};
static GraphBuilder *const builders[] = {build_cfg, build_def_use, build_calls};
enum {
    KIND_COUPLING = G_N_ELEMENTS(builders),
    KIND_OVERRIDES
};

static const char *const format_names[] = {"table", "dot", "svg", "json", "text"};
static GraphWriter *const writers[] = {write_graph_table, write_graph_dot, write_graph_svg,
                                       write_graph_json, write_graph_table};

static const char *const figure_formats[] = {"table", "dot", "svg", "json", "csv", "text"};
static CouplingWriter *const coupling_writers[] = {write_coupling_table, write_coupling_dot,
                                                   write_coupling_svg,   write_coupling_json,
                                                   write_coupling_csv,   write_coupling_table};
static OverridesWriter *const overrides_writers[] = {write_overrides_table, write_overrides_dot,
                                                     write_overrides_svg,   write_overrides_json,
                                                     write_overrides_csv,   write_overrides_table};

static const char *const view_names[] = {"file", "directory"};

typedef struct {
    char *format;
    char *output;
    char **functions;
    char **tests;
    char *by;
    char **components;
    gboolean missing, feasible_only;
    SettingsChoice settings;
    CoverageOptions coverage;
} Options;

static const Usage usage = {
    .operands = "cfg|def-use|calls|coupling|overrides [DB...] [ELF...]",
    .summary =
        "Shows the blocks of functions, their def-use graphs, or the calls between them, with\n"
        "the counts of all runs; the control and data coupling between components; or the\n"
        "overrides that virtual calls reached. An ELF file is enough. With no file it reads\n"
        "$BLKFLOW_DB, or else the .blkdb files in this directory.",
    .epilogue = "Examples:\n"
                "  blkflow graph cfg --function parse --test empty-input -o parse.svg\n"
                "  blkflow graph def-use gcd.o\n"
                "  blkflow graph calls --format dot\n"
                "  blkflow graph coupling --component 'io=src/io,src/net*.c' --by directory\n",
};

static GPtrArray *build(GraphBuilder *builder, const Coverage *coverage, char **globs,
                        GError **error)
{
    g_autoptr(GPtrArray) functions = choose_functions(coverage, globs, error);
    if (!functions)
        return NULL;
    g_autoptr(Excerpts) excerpts = excerpts_new(SOURCE_WIDTH);
    GPtrArray *graphs = g_ptr_array_new_with_free_func((GDestroyNotify)graph_free);
    builder(&(Subject){coverage, functions, excerpts}, graphs);
    return graphs;
}

/* A choice of tests changes the counts of a coverage, but not its code. */
static bool highlight(GraphBuilder *builder, const Inputs *inputs, const Options *options,
                      GPtrArray *graphs, GError **error)
{
    CoverageOptions chosen = options->coverage;
    chosen.tests = options->tests;
    g_autoptr(Coverage) coverage = coverage_new(inputs, &chosen, error);
    g_autoptr(GPtrArray) own = *error ? NULL : build(builder, coverage, options->functions, error);
    for (guint i = 0; own && i < MIN(graphs->len, own->len); i++)
        graph_highlight(graphs->pdata[i], own->pdata[i]);
    return own != NULL;
}

static bool draw_graphs(Options *options, int kind, char **paths, GError **error)
{
    int format = choose_format(options->format, options->output, format_names,
                               G_N_ELEMENTS(format_names), error);
    if (format < 0)
        return false;
    options->coverage.no_markers = true;
    options->coverage.no_excuses = true;
    g_autoptr(Inputs) inputs = NULL;
    g_autoptr(Coverage) coverage = coverage_load(paths, &options->coverage, &inputs, error);
    g_autoptr(GPtrArray) graphs =
        coverage ? build(builders[kind], coverage, options->functions, error) : NULL;
    if (!graphs || (options->tests && !highlight(builders[kind], inputs, options, graphs, error)))
        return false;
    g_autofree char *test = options->tests ? g_strjoinv(", ", options->tests) : NULL;
    Drawing drawing = {kind_names[kind], graphs, coverage->runs->len > 0, test,
                       coverage->lower_bounds};
    g_auto(OutputBuffer) buffer = {0};
    return writers[format](&drawing, buffer_open(&buffer), error) &&
           buffer_save(&buffer, options->output, sources_paths(coverage->sources), error);
}

static bool write_coupling(const Coverage *coverage, CouplingOptions chosen, int format, FILE *out,
                           GError **error)
{
    g_autoptr(CouplingGraph) graph = coupling_graph_new(coverage, chosen, error);
    return graph && coupling_writers[format](graph, out, error);
}

static bool write_overrides(const Coverage *coverage, char **globs, int format, FILE *out,
                            GError **error)
{
    g_autoptr(GPtrArray) functions = choose_functions(coverage, globs, error);
    g_autoptr(Overrides) overrides = functions ? overrides_new(coverage, functions, error) : NULL;
    return overrides && overrides_writers[format](overrides, out, error);
}

/* What counts is chosen as for the analyzer, so that the figures add up to its own. */
static bool draw_figures(Options *options, int kind, char **paths, GError **error)
{
    int view = choose_name(options->by, view_names, G_N_ELEMENTS(view_names), "a view", error);
    int format = view < 0 ? -1
                          : choose_format(options->format, options->output, figure_formats,
                                          G_N_ELEMENTS(figure_formats), error);
    g_auto(Settings) settings = {0};
    if (format < 0 || !settings_read(&options->settings, &settings, &options->coverage, error))
        return false;
    CouplingWriter *writer = coupling_writers[format];
    if (options->missing && writer != write_coupling_table && writer != write_coupling_json)
        return WRONG_CALL(error, "--missing needs the format table or json");
    options->coverage.tests = options->tests;
    options->coverage.adds_unloaded = true;
    options->coverage.wants_tests = kind == KIND_OVERRIDES;
    g_autoptr(Inputs) inputs = NULL;
    g_autoptr(Coverage) coverage = coverage_load(paths, &options->coverage, &inputs, error);
    if (!coverage)
        return false;
    CouplingOptions chosen = {options->components, view > 0,
                              options->feasible_only || settings.feasible_only, options->missing};
    g_auto(OutputBuffer) buffer = {0};
    FILE *out = buffer_open(&buffer);
    return (kind == KIND_COUPLING
                ? write_coupling(coverage, chosen, format, out, error)
                : write_overrides(coverage, options->functions, format, out, error)) &&
           buffer_save(&buffer, options->output, sources_paths(coverage->sources), error);
}

static bool draw(void *data, char **operands, GError **error)
{
    Options *options = data;
    if (!*operands)
        return WRONG_CALL(error,
                          "name a kind of graph: cfg, def-use, calls, coupling or overrides");
    int kind =
        choose_name(*operands, kind_names, G_N_ELEMENTS(kind_names), "a kind of graph", error);
    bool is_coupling = kind == KIND_COUPLING, has_figures = kind >= KIND_COUPLING;
    const OptionUse uses[] = {
        {"--function", options->functions, !is_coupling},
        {"--by", options->by, is_coupling},
        {"--component", options->components, is_coupling},
        {"--missing", options->missing, is_coupling},
        {"--feasible-only", options->feasible_only, is_coupling},
        {"--only-run", options->coverage.only_run, has_figures},
        {"--build-dir", options->coverage.build_directories, has_figures},
        {"--settings", options->settings.path, has_figures},
        {0},
    };
    return kind >= 0 && check_option_uses(uses, kind_names[kind], error) &&
           (has_figures ? draw_figures : draw_graphs)(options, kind, operands + 1, error);
}

int command_graph(int argc, char **argv)
{
    Options options = {.coverage.needs_no_run = true};
    const GOptionEntry entries[] = {
        OPTION_MANY("function", &options.functions, "GLOB", "Show only these functions"),
        OPTION_MANY("test", &options.tests, "GLOB",
                    "Highlight what this test ran, or count only that"),
        OPTION_ONE("by", 0, &options.by, "VIEW", "A component for each file or directory"),
        OPTION_MANY("component", &options.components, "NAME=GLOB,...",
                    "Make these files one component"),
        OPTION_FLAG("missing", &options.missing, "List what is left to test between components"),
        OPTION_FLAG("feasible-only", &options.feasible_only, "Leave out what is marked infeasible"),
        OPTION_ONE("format", 0, &options.format, "FORMAT",
                   "table, dot, svg or json; csv for coupling and overrides"),
        OPTION_ONE("output", 'o', &options.output, "PATH", "Write the graph to this file"),
        BUILD_OPTIONS(&options.coverage),
        SOURCE_OPTIONS(&options.coverage.sources),
        SETTINGS_OPTIONS(&options.settings),
        G_OPTION_ENTRY_NULL,
    };
    return run_action(&usage, entries, argc, argv, draw, &options);
}
