/* The record for an assessor: plain text that can be read, printed, compared and signed with no
 * tool of ours. doc/evidence.md describes its sections.
 *
 * It holds no time, process id or count of executions, so the same programs and tests give the same
 * bytes. All figures are those of the runs that count for a gate.
 */
#include "tools/coverage/reports/evidence.h"

#include <inttypes.h>
#include <string.h>

#include "tools/base/groups.h"
#include "tools/base/paths.h"
#include "tools/base/secrets.h"
#include "tools/base/sort.h"
#include "tools/base/text.h"
#include "tools/coverage/evidence/provenance.h"
#include "tools/coverage/model/tests.h"
#include "tools/coverage/reports/text.h"
#include "tools/output/table.h"
#include "tools/toolchain/compiler.h"

typedef struct {
    const Report *report;
    const Coverage *judged;
    const Figures *figures; /* of that */
    GPtrArray *criteria;    /* those whose gaps are listed */
    const Provenance *provenance;
    const GArray *excuses;
    const GRegex *root; /* finds it in a text */
    Pool *pool;
    FILE *out;
} Record;

static const char *shown_path(const Record *record, const char *absolute)
{
    const char *below = path_below(absolute, record->report->root);
    return pool_take(record->pool, text_to_line(below && *below ? below : absolute, -1));
}

/* Not where it is a part of another path; but it may follow an option, as in `-I/root`. */
static GRegex *root_pattern(const char *root)
{
    g_autoptr(GString) pattern = g_string_new("(?:^|[^\\w./+~\\x80-\\xff-])(?:-\\w+)?\\K");
    for (; *root; root++)
        g_string_append_printf(pattern, "\\x%02x", (guchar)*root);
    g_string_append(pattern, "(?![\\w.+~\\x80-\\xff-])");
    return g_regex_new(pattern->str, G_REGEX_RAW, 0, NULL);
}

/* For a text that may have paths in it. */
static const char *without_root(const Record *record, const char *text)
{
    if (g_str_equal(record->report->root, "/"))
        return text;
    return pool_take(record->pool,
                     g_regex_replace_literal(record->root, text, -1, 0, ".", 0, NULL));
}

static void print_lines(const Record *record, const GPtrArray *lines)
{
    EACH (const char, line, lines)
        fprintf(record->out, "  %s\n", without_root(record, line));
}

static bool has_criterion(const Record *record, const Criterion *criterion)
{
    return g_ptr_array_find(record->criteria, criterion, NULL);
}

/* Sections */

static void print_gates(const Record *record)
{
    const Report *report = record->report;
    fputs(report->gates->len ? "\nGates\n" : "\nNo gate was set.\n", record->out);
    EACH_ELEMENT (const Gate, gate, report->gates) {
        g_autofree char *failure = report_gate_failure(report, gate);
        g_autofree char *text = gate_text(gate, report->coverage);
        fprintf(record->out, "  %s  %s\n", failure ? "FAILED" : "passed", failure ? failure : text);
    }
}

static void print_verdict_counts(const Record *record)
{
    const Coverage *coverage = record->report->coverage;
    guint counts[STANDS_COUNT] = {0};
    for (guint test = 0; test < coverage->tests->len; test++)
        counts[test_standing(coverage, test)]++;
    EACH (const Command, command, coverage->runless)
        counts[runless_standing(command)]++;
    g_autofree char *text = standings_summary("test", counts);
    fprintf(record->out, "%s\n", text);
}

static void print_summary(const Record *record)
{
    const Report *report = record->report;
    const Coverage *coverage = report->coverage;
    FILE *out = record->out;
    if (coverage->damaged || coverage->doubts->len > 0)
        fputs("THIS EVIDENCE IS NOT COMPLETE, and passes no gate:\n", out);
    fputs(coverage->damaged ? "  part of the input is damaged\n" : "", out);
    print_lines(record, coverage->doubts);
    fputs(coverage->damaged || coverage->doubts->len > 0 ? "\n" : "", out);
    Table *table = table_new("lrrrrl");
    table_cells(table, "criterion,covered,open,infeasible,excused,what is counted");
    EACH (const Criterion, criterion, record->criteria) {
        const Tally *tally = row_tally(record->figures->totals, criterion);
        table_cell(table, "%s", criterion->name);
        table_take(table, tally_text(tally));
        table_cell(table, "%" PRIu64, tally->total - tally->covered);
        table_cell(table, "%" PRIu64, tally->infeasible);
        table_cell(table, "%u", count_excused(record->judged, criterion));
        table_cell(table, "%s", criterion->meaning);
    }
    table_print(table, out);
    fprintf(
        out,
        "\nWhat is excused is in no other column. What is infeasible is %s.\n"
        "A figure with a star leaves out functions that were not measured; the gaps name them.\n\n",
        record->figures->feasible_only ? "left out of them too" : "among the open ones");
    print_verdict_counts(record);
    if (report->traceability)
        fprintf(out, "%s\n",
                (char *)pool_take(record->pool, traceability_summary(report->traceability)));
    print_gates(record);
    bool has_heading = false;
    EACH (const char, warning, coverage->warnings)
        if (!g_ptr_array_find(coverage->doubts, warning, NULL) &&
            !g_str_has_prefix(warning, UNCOUNTED_WARNING)) {
            fprintf(out, "%s  %s\n", has_heading ? "" : "\nWarnings\n",
                    without_root(record, warning));
            has_heading = true;
        }
}

static void print_compilation(const Record *record, const Compilation *compilation)
{
    fprintf(record->out, "\nCompiled as %s by %s, with %s%s\n", compilation->language,
            compilation->compiler,
            compilation->plugin ? "the plugin of blkflow "
                                : "an earlier plugin, which noted no options",
            compilation->plugin ? compilation->plugin : "");
    g_auto(GStrv) options = compilation->options ? g_strsplit(compilation->options, " ", -1) : NULL;
    if (options)
        print_wrapped("  options ", options, g_strv_length(options), record->out);
    GPtrArray *paths = pool_list(record->pool);
    EACH (const char, path, compilation->sources)
        g_ptr_array_add(paths, (void *)shown_path(record, path));
    print_wrapped("  sources ", (char **)paths->pdata, paths->len, record->out);
}

static void print_tools(const Record *record)
{
    const Report *report = record->report;
    FILE *out = record->out;
    fputs("Analyzed by blkflow " BLKFLOW_VERSION, out);
    fputs(report->filters->len + report->choices->len > 0 ? ", with\n"
                                                          : ", with no filter or option\n",
          out);
    print_lines(record, report->filters);
    print_lines(record, report->choices);
    EACH (const Compilation, compilation, record->provenance->compilations)
        print_compilation(record, compilation);
    fputs("\nThe compiler's options for macros, paths, warnings and debugging are not recorded.\n",
          out);
}

static void print_artifacts(const Record *record, const char *title, const GPtrArray *artifacts)
{
    if (artifacts->len > 0)
        fprintf(record->out, "\n%s\n", title);
    EACH (const Artifact, artifact, artifacts) {
        const char *path = shown_path(record, artifact->path);
        if (artifact->digest)
            fprintf(record->out, "%s  %s\n", artifact->digest, path);
        else
            fprintf(record->out, "NO DIGEST: %-53s  %s\n", artifact->lack, path);
        if (artifact->build_id && *artifact->build_id)
            fprintf(record->out, "    with the build ID %s\n", artifact->build_id);
        else if (artifact->build_id && artifact->digest)
            fputs("    with no build ID, so only its code with probes is known to be what ran\n",
                  record->out);
    }
}

static void print_files(const Record *record)
{
    fputs(
        "SHA-256 of each file. It was checked that the file is the one that was compiled or run.\n",
        record->out);
    print_artifacts(record, "Sources, with their headers other than the system's",
                    record->provenance->sources);
    print_artifacts(record, "Programs and libraries that the tests ran",
                    record->provenance->programs);
    GPtrArray *others = pool_list(record->pool);
    EACH_ELEMENT (const NotedFile, file, record->report->coverage->noted_files)
        g_ptr_array_add(others,
                        POOL_MAKE(record->pool, Artifact, file->path, .digest = file->digest));
    print_artifacts(record, "Excuses and requirements", others);
}

static char *command_line(const Record *record, const Command *command)
{
    g_autoptr(GPtrArray) secrets = secrets_new();
    secrets_add_words(secrets, command->arguments);
    secrets_add_words(secrets, command->kept);
    g_autofree char *joined = g_strjoinv(" ", command->arguments);
    g_autofree char *safe = redact_joined(joined, secrets);
    /* Quotes could keep a secret from being found, so a command with one gets none. */
    if (!g_str_equal(safe, joined))
        return text_to_line(without_root(record, safe), -1);
    GPtrArray *words = pool_list(record->pool);
    for (char **word = command->arguments; *word; word++)
        g_ptr_array_add(words, (void *)without_root(record, *word));
    g_ptr_array_add(words, NULL);
    g_autofree char *script = words_as_script((char **)words->pdata);
    return text_to_line(script, -1);
}

static void print_test(const Record *record, const char *name, TestStanding standing)
{
    g_autofree char *line = text_to_line(name, -1);
    bool has_failed = standing == STANDS_PASSED &&
                      g_ptr_array_find_with_equal_func(record->report->coverage->uncounted, name,
                                                       g_str_equal, NULL);
    fprintf(record->out, "    %-10s  %s%s\n", test_standing_names[standing], line,
            has_failed ? "  (but not every time)" : "");
}

static void print_command(const Record *record, const char *command, const GPtrArray *tests)
{
    const Coverage *coverage = record->report->coverage;
    fprintf(record->out, "%s%s\n", *command ? "$ " : "With no command of their own", command);
    EACH (void, index, tests) {
        guint test = GPOINTER_TO_UINT(index);
        print_test(record, test_label(TEST_AT(coverage, test)), test_standing(coverage, test));
    }
}

static void print_tests(const Record *record)
{
    const Coverage *coverage = record->report->coverage;
    fputs(coverage->tests->len + coverage->runless->len == 0 ? "No test was recorded.\n"
          : record->report->counts_failed ? "Tests that did not pass count too.\n\n"
                                          : "Each test has its latest verdict. Runs that failed or "
                                            "were skipped count for nothing.\n\n",
          record->out);
    g_autoptr(GHashTable) by_command = named_groups_new();
    GPtrArray *commands = pool_list(record->pool);
    EACH_ELEMENT (const Test, test, coverage->tests) {
        char *command = test->name && test->under
                            ? pool_take(record->pool, command_line(record, test->under))
                            : "";
        GPtrArray *group = named_group(by_command, command);
        if (group->len == 0)
            g_ptr_array_add(commands, command);
        g_ptr_array_add(group, GUINT_TO_POINTER(test_index));
    }
    EACH (const char, command, commands)
        print_command(record, command, named_group(by_command, command));
    fputs(coverage->runless->len ? "\nTests that ran none of today's code\n" : "", record->out);
    EACH (const Command, command, coverage->runless) {
        g_autofree char *line = command_line(record, command);
        fprintf(record->out, "$ %s\n", line);
        print_test(record, command->test, runless_standing(command));
    }
    g_autoptr(GPtrArray) faults = fault_summaries(coverage);
    g_ptr_array_sort(faults, compare_texts);
    fputs(faults->len ? "\nRuns that a signal ended\n" : "", record->out);
    print_lines(record, faults);
}

static void print_traceability(const Record *record)
{
    if (record->report->traceability)
        print_requirements(record->report->traceability, record->criteria, record->out);
    else
        fputs("None were given, so the tests are traced to no requirements.\n", record->out);
}

static void print_rows(const Record *record, Grouping grouping)
{
    g_autofree char *figures = g_strnfill(record->criteria->len, 'r');
    Table *table = table_new(pool_text(record->pool, "%sl", figures));
    EACH (const Criterion, criterion, record->criteria)
        table_cell(table, "%s", criterion->name);
    table_cell(table, "%s", grouping_names[grouping]);
    EACH (const Row, row, record->figures->rows[grouping]) {
        EACH (const Criterion, criterion, record->criteria)
            table_take(table, tally_fraction(row_tally(row, criterion)));
        table_take(table,
                   row->function ? function_title(row->function) : text_to_line(row->name, -1));
    }
    table_print(table, record->out);
}

static void print_figures(const Record *record)
{
    print_rows(record, BY_FILE);
    fputc('\n', record->out);
    print_rows(record, BY_FUNCTION);
    fputs(record->judged->not_compiled->len ? "\nNot compiled, and in no figure\n" : "",
          record->out);
    EACH (const Function, function, record->judged->not_compiled)
        fprintf(record->out, "  %s\n", (char *)pool_take(record->pool, function_title(function)));
    const char *heading = "\nTotals of other criteria, whose gaps this record does not list\n";
    for (const Criterion *criterion = criteria; criterion < criteria + criterion_count;
         criterion++) {
        g_autofree char *text = tally_text(row_tally(record->figures->totals, criterion));
        if (has_criterion(record, criterion))
            continue;
        fprintf(record->out, "%s  %-22s %21s\n", heading, criterion->name, text);
        heading = "";
    }
}

static void print_all_gaps(const Record *record)
{
    GPtrArray *wanted = pool_list(record->pool);
    EACH (Criterion, criterion, record->criteria) {
        g_ptr_array_set_size(wanted, 0);
        g_ptr_array_add(wanted, criterion);
        /* What is infeasible is listed even if it is in no figure. */
        g_autoptr(GArray) gaps = gaps_find(record->judged, wanted, (GapOptions){false, G_MAXUINT});
        fprintf(record->out, "%s%s%s\n", criterion_index ? "\n" : "", criterion->name,
                gaps->len ? "" : ": none");
        print_gaps_with_source(gaps, record->out);
    }
}

static void print_excuses(const Record *record)
{
    const Coverage *coverage = record->report->coverage;
    FILE *out = record->out;
    if (record->excuses->len == 0)
        fputs("Nothing is excused.\n", out);
    EACH_ELEMENT (const Excuse, excuse, record->excuses) {
        fputs(excuse_index ? "\n" : "", out);
        print_excuse_in_full(excuse, out);
    }
    fputs(coverage->stale_excuses->len ? "\nStale, so they excuse nothing\n" : "", out);
    print_lines(record, coverage->stale_excuses);
    if (coverage->idle_excuses > 0)
        fprintf(out, "\nFor code or criteria that this record lacks: %u filed excuse%s\n",
                coverage->idle_excuses, plural(coverage->idle_excuses));
}

static void print_mcdc(const Record *record)
{
    if (has_criterion(record, CRITERION_MCDC))
        print_independence_pairs(record->report, record->out);
    else
        fputs("mcdc is not among the criteria of this record.\n", record->out);
}

static void print_anomalies(const Record *record)
{
    g_autoptr(GArray) found = anomalies_find(record->judged);
    GArray *shown = pool_array(record->pool, sizeof(Gap));
    EACH_ELEMENT (const Gap, gap, found)
        if (record->report->anomalies || !is_about_a_variable(gap))
            g_array_append_vals(shown, gap, 1);
    fprintf(record->out, "Dead code, %stests that escape MC/DC by using & or |%s\n",
            record->report->anomalies ? "variables that lack a definition or a use, and " : "and ",
            shown->len ? "" : ": none");
    print_gaps_with_source(shown, record->out);
}

static const struct {
    const char *title;
    void (*print)(const Record *record);
} sections[] = {
    {"Summary", print_summary},
    {"Tools and options", print_tools},
    {"Files", print_files},
    {"Tests", print_tests},
    {"Requirements", print_traceability},
    {"Figures", print_figures},
    {"Gaps", print_all_gaps},
    {"Excuses", print_excuses},
    {"MC/DC", print_mcdc},
    {"Anomalies", print_anomalies},
};

/* By default those that DO-178C and ISO 26262 name, as far as the build has measured them. */
static void choose_criteria(Record *record)
{
    const Report *report = record->report;
    uint64_t chosen = 0;
    EACH (const Criterion, criterion, report->columns)
        chosen |= CRITERION_BIT(criterion);
    for (size_t i = 0; report->columns->len == 0 && i < criterion_count; i++) {
        const Criterion *criterion = &criteria[i];
        bool is_usual = criterion == CRITERION_FUNCTIONS || criterion == CRITERION_STATEMENTS ||
                        criterion == CRITERION_CALLS || criterion == CRITERION_BRANCHES ||
                        criterion == CRITERION_MCDC || criterion->needs & MEASURE_PROGRAM;
        if (is_usual && row_tally(record->figures->totals, criterion)->measured > 0)
            chosen |= CRITERION_BIT(criterion);
    }
    EACH_ELEMENT (const Gate, gate, report->gates)
        chosen |= gate->criterion ? CRITERION_BIT(gate->criterion) : 0;
    EACH (const Criterion, criterion, report->missing)
        chosen |= CRITERION_BIT(criterion);
    chosen = chosen ? chosen : CRITERION_BIT(CRITERION_STATEMENTS);
    for (size_t i = 0; i < criterion_count; i++)
        if (chosen & CRITERION_BIT(&criteria[i]))
            g_ptr_array_add(record->criteria, (void *)&criteria[i]);
}

void write_evidence(const Report *report, FILE *out)
{
    g_autoptr(Pool) pool = pool_new();
    Coverage *passed = report->coverage->evidence;
    g_autoptr(GArray) excuses = passed ? excuses_find(passed) : NULL;
    g_autoptr(GRegex) root = root_pattern(report->root);
    Record record = {report,
                     coverage_evidence(report->coverage),
                     passed ? report->figures->evidence : report->figures,
                     pool_list(pool),
                     provenance_find(pool, report->coverage),
                     .excuses = passed ? excuses : report->excuses,
                     .root = root,
                     .pool = pool,
                     .out = out};
    choose_criteria(&record);
    fprintf(out,
            "RECORD OF STRUCTURAL COVERAGE%s\n\n"
            "It says what the tests below ran of the sources below. It is no certificate.\n"
            "blkflow's manual defines the criteria, in criteria.md.\n\n",
            report->diff ? ", OF A CHANGE ALONE" : "");
    for (size_t i = 0; i < G_N_ELEMENTS(sections); i++)
        fprintf(out, "  %2zu. %s\n", i + 1, sections[i].title);
    for (size_t i = 0; i < G_N_ELEMENTS(sections); i++) {
        char *title = pool_text(pool, "%zu. %s", i + 1, sections[i].title);
        fprintf(out, "\n\n%s\n%s\n\n", title,
                (char *)pool_take(pool, g_strnfill(strlen(title), '=')));
        sections[i].print(&record);
    }
    fputs("\n\nEnd of the record.\n", out);
}
