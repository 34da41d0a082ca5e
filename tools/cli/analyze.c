/* `blkflow analyze`: reads databases and ELF files, writes a report and applies the gates.
 *
 * The call is checked in full before any input is read, and the output file is opened only when
 * there is a report to put in it.
 */
#include "tools/cli/commands.h"
#include "tools/cli/reporting.h"
#include "tools/reports/report.h"

/* The call as it was typed. */
typedef struct {
    char *format;
    char *output;
    char *by;
    char **columns;
    char **missing;
    char **annotate;
    char **gates;
    gboolean every_path;
    gboolean feasible_only;
    gboolean anomalies;
    CoverageOptions coverage;
} Options;

/* The call as it was understood. */
typedef struct {
    const Format *format;
    Grouping grouping;
    GPtrArray *columns; /* Criterion */
    GPtrArray *missing; /* Criterion */
    GArray *gates;      /* Gate */
} Request;

static const Usage usage = {
    .operands = "[DB...] [ELF...]",
    .summary =
        "Merges the runs in the databases and reports what they covered. With no operand it\n"
        "reads $BLKFLOW_DB, or else the .blkdb files in this directory. An executable,\n"
        "library, object or archive adds the code that never ran.",
    .epilogue = "Examples:\n"
                "  blkflow-analyze prog.blkdb --by function\n"
                "  blkflow-analyze --missing all-uses\n"
                "  blkflow-analyze --exclude tests --fail-under lines=90 --fail-under sc1+=75\n",
};

static bool read_options(Options *options, int *argc, char ***argv)
{
    CoverageOptions *coverage = &options->coverage;
    const GOptionEntry entries[] = {
        OPTION_ONE("format", 0, &options->format, "FORMAT", "text, json or html"),
        OPTION_ONE("output", 'o', &options->output, "PATH", "Write the report to this file"),
        OPTION_ONE("by", 0, &options->by, "VIEW",
                   "A row for each file, directory, function or class"),
        OPTION_MANY("criteria", &options->columns, "A,B,...", "The criteria that the text shows"),
        OPTION_MANY("missing", &options->missing, "CRITERION", "List what is left to test"),
        OPTION_FLAG("all", &options->every_path, "With --missing, list every path, not a few"),
        OPTION_FLAG("feasible-only", &options->feasible_only, "Leave out what constants rule out"),
        OPTION_FLAG("anomalies", &options->anomalies,
                    "List dead code, undefined uses and unused definitions"),
        OPTION_MANY("annotate", &options->annotate, "FILE", "Show a source file with its counts"),
        OPTION_MANY("fail-under", &options->gates, "CRITERION=PERCENT",
                    "Exit with 1 below this figure"),
        OPTION_MANY("test", &coverage->tests, "GLOB", "Count only the runs of these tests"),
        SOURCE_OPTIONS(&coverage->sources),
        OPTION_MANY("debug-dir", &coverage->debug_directories, "DIR",
                    "Look for debug files here too"),
        G_OPTION_ENTRY_NULL,
    };
    return parse_options(&usage, entries, argc, argv);
}

static void clear_options(Options *options)
{
    g_free(options->format);
    g_free(options->output);
    g_free(options->by);
    g_strfreev(options->columns);
    g_strfreev(options->missing);
    g_strfreev(options->annotate);
    g_strfreev(options->gates);
    coverage_options_clear(&options->coverage);
}

static void clear_request(Request *request)
{
    g_ptr_array_unref(request->columns);
    g_ptr_array_unref(request->missing);
    g_array_unref(request->gates);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Options, clear_options)
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Request, clear_request)

/* Repeating an option and listing its values with commas are the same. An empty value stays in
 * the list, to be refused: a gate from an unset variable must not vanish. */
static char **split_values(char **values)
{
    g_autofree char *joined = values ? g_strjoinv(",", values) : NULL;
    if (joined && !*joined)
        return g_strdupv(values);
    return g_strsplit(joined ? joined : "", ",", -1);
}

static bool parse_criteria(char **values, GPtrArray *found, GError **error)
{
    g_auto(GStrv) names = split_values(values);
    for (char **name = names; *name; name++) {
        const Criterion *criterion = criterion_find(*name, error);
        if (!criterion)
            return false;
        if (!g_ptr_array_find(found, criterion, NULL))
            g_ptr_array_add(found, (void *)criterion);
    }
    return true;
}

static bool parse_gates(char **values, GArray *gates, GError **error)
{
    g_auto(GStrv) texts = split_values(values);
    for (char **text = texts; *text; text++) {
        Gate gate;
        if (!gate_parse(*text, &gate, error))
            return false;
        g_array_append_val(gates, gate);
    }
    return true;
}

static bool parse_grouping(const char *text, Grouping *grouping, GError **error)
{
    int chosen = choose_name(text ? text : "file", grouping_names, GROUPING_COUNT, "a view", error);
    *grouping = (Grouping)chosen;
    return chosen >= 0;
}

static bool understand(const Options *options, Request *request, GError **error)
{
    request->format = format_find(options->format, options->output, error);
    if (request->format && request->format->save &&
        (options->missing || options->annotate || options->anomalies))
        return WRONG_CALL(error,
                          "--missing, --annotate and --anomalies go with text or json, not %s",
                          request->format->name);
    return request->format && parse_grouping(options->by, &request->grouping, error) &&
           parse_criteria(options->columns, request->columns, error) &&
           parse_criteria(options->missing, request->missing, error) &&
           parse_gates(options->gates, request->gates, error);
}

static bool write_report(const Format *format, const Report *report, const char *path,
                         GError **error)
{
    if (format->save)
        return format->save(report, path, error);
    FILE *out = output_open(path, report->coverage, error);
    if (!out)
        return false;
    format->write(report, out);
    return output_close(out, path, error);
}

static Status apply_gates(const Report *report)
{
    Status status = STATUS_OK;
    for (guint i = 0; i < report->gates->len; i++) {
        const Gate *gate = &g_array_index(report->gates, Gate, i);
        g_autofree char *failure = gate_failure(gate, report->coverage, report->figures);
        if (failure) {
            complain("gate failed: %s", failure);
            status = STATUS_FAILED;
        }
    }
    return status;
}

static Status report_on(const Coverage *coverage, const Options *options, const Request *request,
                        GError **error)
{
    g_autoptr(GPtrArray) listings = g_ptr_array_new_with_free_func((GDestroyNotify)listing_free);
    for (char **path = options->annotate; path && *path; path++) {
        Listing *listing = listing_new(coverage, *path, error);
        if (!listing)
            return STATUS_BAD_INPUT;
        g_ptr_array_add(listings, listing);
    }
    g_autoptr(Figures) figures = figures_new(coverage, options->feasible_only);
    GapOptions wanted = {options->feasible_only, options->every_path};
    g_autoptr(GArray) gaps =
        options->missing ? gaps_find(coverage, request->missing, wanted) : NULL;
    g_autoptr(GArray) anomalies = options->anomalies ? anomalies_find(coverage) : NULL;
    Report report = {
        .coverage = coverage,
        .figures = figures,
        .grouping = request->grouping,
        .columns = request->columns,
        .gaps = gaps,
        .anomalies = anomalies,
        .listings = listings,
        .gates = request->gates,
    };
    if (!write_report(request->format, &report, options->output, error))
        return STATUS_BAD_INPUT;
    return apply_gates(&report);
}

static Status analyze(const Options *options, char **paths, GError **error)
{
    g_auto(Request) request = {
        .columns = g_ptr_array_new(),
        .missing = g_ptr_array_new(),
        .gates = g_array_new(false, false, sizeof(Gate)),
    };
    if (!understand(options, &request, error))
        return STATUS_BAD_INPUT;
    g_autoptr(Inputs) inputs = NULL;
    g_autoptr(Coverage) coverage = coverage_load(paths, &options->coverage, &inputs, error);
    return coverage ? report_on(coverage, options, &request, error) : STATUS_BAD_INPUT;
}

int command_analyze(int argc, char **argv)
{
    g_auto(Options) options = {0};
    if (!read_options(&options, &argc, &argv))
        return STATUS_BAD_INPUT;
    g_autoptr(GError) error = NULL;
    Status status = analyze(&options, argv + 1, &error);
    if (error)
        complain("%s", error->message);
    return status;
}
