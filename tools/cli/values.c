/* `blkflow values`: where the values at a place came from, and who read those that it stored. */
#include "tools/coverage/reports/values.h"

#include "tools/cli/commands.h"
#include "tools/cli/reporting.h"
#include "tools/cli/settings.h"

static const char *const format_names[] = {"text", "json"};
static ValuesWriter *const writers[] = {write_values_text, write_values_json};

typedef struct {
    char *format;
    char *output;
    gboolean all;
    SettingsChoice settings;
    CoverageOptions coverage;
} Options;

static const Usage usage = {
    .operands = "FILE:LINE[:COLUMN] [DB...]",
    .summary = "Tells of each read at that place which stores its values came from, and of each\n"
               "store who read it, with the tests and the pairs that are still open. It follows\n"
               "globals, members, arguments, results and indirect calls, in programs that were\n"
               "compiled with -fplugin-arg-blkflow-level=program.",
    .epilogue = "Examples:\n"
                "  blkflow values tank.c:47\n"
                "  blkflow values valve.c:30:8 --format json\n",
};

static bool answer(Coverage *coverage, const TypedPlace *place, ValuesWriter *writer,
                   const Options *options, GError **error)
{
    guint known_warnings = coverage->warnings->len;
    g_autoptr(GPtrArray) ends = coupling_ends(coverage);
    g_autoptr(GPtrArray) found = ends_at(coverage, ends, place, error);
    print_warnings(coverage, known_warnings);
    FILE *out =
        found ? output_open(options->output, sources_paths(coverage->sources), error) : NULL;
    if (!out)
        return false;
    writer(&(ValuesReport){coverage, found, options->all}, out);
    return output_close(out, options->output, error);
}

static bool follow(void *data, char **operands, GError **error)
{
    Options *options = data;
    if (!*operands)
        return WRONG_CALL(error, "name a place: FILE:LINE or FILE:LINE:COLUMN");
    int format = choose_format(options->format, options->output, format_names,
                               G_N_ELEMENTS(format_names), error);
    g_auto(TypedPlace) place = {0};
    if (format < 0 || !parse_place(*operands, &place, error))
        return false;
    g_auto(Settings) settings = {0};
    if (!settings_read(&options->settings, &settings, &options->coverage, error))
        return false;
    g_autoptr(Inputs) inputs = NULL;
    g_autoptr(Coverage) coverage = coverage_load(operands + 1, &options->coverage, &inputs, error);
    return coverage && answer(coverage, &place, writers[format], options, error);
}

int command_values(int argc, char **argv)
{
    Options options = {.coverage = {.wants_tests = true, .adds_unloaded = true}};
    const GOptionEntry entries[] = {
        OPTION_FLAG("all", &options.all, "Name all tests, not the first five"),
        OPTION_ONE("format", 0, &options.format, "FORMAT", "text or json"),
        OPTION_ONE("output", 'o', &options.output, "PATH", "Write to this file"),
        OPTION_MANY("test", &options.coverage.tests, "GLOB", "Count only the runs of these tests"),
        BUILD_OPTIONS(&options.coverage),
        SOURCE_OPTIONS(&options.coverage.sources),
        SETTINGS_OPTIONS(&options.settings),
        G_OPTION_ENTRY_NULL,
    };
    return run_action(&usage, entries, argc, argv, follow, &options);
}
