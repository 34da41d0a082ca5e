/* `blkflow trace`: lists the nodes that each traced run passed. */
#include "tools/cli/commands.h"
#include "tools/cli/reporting.h"
#include "tools/coverage/trace/write.h"

typedef struct {
    char *format;
    char *output;
    char *last;
    char **functions;
    CoverageOptions coverage;
} Options;

static const char *const format_names[] = {"text", "json"};
static TraceWriter *const writers[] = {write_trace_text, write_trace_json};

static const Usage usage = {
    .operands = "[DB...]",
    .summary = "Lists the nodes that each run passed, in order, for each thread. The program must\n"
               "have been compiled with -fplugin-arg-blkflow-trace. With no operand it reads\n"
               "$BLKFLOW_DB, or else the .blkdb files in this directory.",
    .epilogue = "Examples:\n"
                "  blkflow trace --last 20\n"
                "  blkflow trace --test crash --function 'parse_*'\n",
};

static bool filter_functions(const Coverage *coverage, char **globs, GHashTable *set,
                             GError **error)
{
    g_autoptr(GPtrArray) chosen = choose_functions(coverage, globs, error);
    for (guint i = 0; chosen && i < chosen->len; i++)
        g_hash_table_add(set, chosen->pdata[i]);
    return chosen != NULL;
}

static bool choose_runs(const Coverage *coverage, GPtrArray *runs, GError **error)
{
    EACH_ELEMENT (const CountedRun, counted, coverage->runs)
        if (run_has_stops(counted->run))
            g_ptr_array_add(runs, run_trace_new(coverage, counted));
    return runs->len > 0 ||
           WRONG_CALL(error, "none of these runs has a trace; compile with "
                             "-fplugin-arg-blkflow-trace and run the program again");
}

static bool trace(void *data, char **paths, GError **error)
{
    const Options *options = data;
    StepFilter filter = {0};
    int format = choose_format(options->format, options->output, format_names,
                               G_N_ELEMENTS(format_names), error);
    if (format < 0 || !parse_limit("--last", options->last, &filter.last, error))
        return false;
    g_autoptr(Inputs) inputs = NULL;
    g_autoptr(Coverage) coverage = coverage_load(paths, &options->coverage, &inputs, error);
    g_autoptr(GPtrArray) runs = g_ptr_array_new_with_free_func((GDestroyNotify)run_trace_free);
    g_autoptr(GHashTable) functions = g_hash_table_new(NULL, NULL);
    if (!coverage || !choose_runs(coverage, runs, error) ||
        !filter_functions(coverage, options->functions, functions, error))
        return false;
    filter.functions = options->functions ? functions : NULL;
    FILE *out = output_open(options->output, sources_paths(coverage->sources), error);
    if (!out)
        return false;
    writers[format](&(TraceReport){coverage, runs, filter}, out);
    return output_close(out, options->output, error);
}

int command_trace(int argc, char **argv)
{
    Options options = {.coverage = {.no_markers = true, .no_excuses = true}};
    CoverageOptions *coverage = &options.coverage;
    const GOptionEntry entries[] = {
        OPTION_MANY("test", &coverage->tests, "GLOB", "Show only the runs of these tests"),
        OPTION_MANY("function", &options.functions, "GLOB", "Show only steps in these functions"),
        OPTION_ONE("last", 0, &options.last, "N", "Show only the last N steps of each thread"),
        OPTION_ONE("format", 0, &options.format, "FORMAT", "text or json"),
        OPTION_ONE("output", 'o', &options.output, "PATH", "Write the steps to this file"),
        SOURCE_OPTIONS(&coverage->sources),
        OPTION_MANY("debug-dir", &coverage->debug_directories, "DIR",
                    "Look for debug files here too"),
        G_OPTION_ENTRY_NULL,
    };
    return run_action(&usage, entries, argc, argv, trace, &options);
}
