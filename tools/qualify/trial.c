#include "tools/qualify/trial.h"

#include <errno.h>
#include <string.h>

#include "tools/base/each.h"
#include "tools/base/messages.h"
#include "tools/base/paths.h"
#include "tools/base/text.h"
#include "tools/qualify/findings.h"

/* Firmware prints this last, so a command that never ends by itself can be stopped. */
#define LAST_WORDS "blkflow-qualify: results"

enum {
    TOOL_SECONDS = 600,
    POLL_MICROSECONDS = 100000,
    STOPPED = -1
};

typedef struct {
    Subject *subject;
    const Setup *setup;
    Supervisor *supervisor;
    char *folder, *tool, *source, *program, *database;
    GString *log;
    char *output; /* of the last step */
} Trial;

static void trial_clear(Trial *trial)
{
    char *texts[] = {trial->folder,  trial->tool,     trial->source,
                     trial->program, trial->database, trial->output};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        g_free(texts[i]);
    g_string_free(trial->log, TRUE);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Trial, trial_clear)

static bool is_firmware(const Trial *trial)
{
    return trial->setup->target.kind == TARGET_BARE;
}

static char **environment_of(const Trial *trial)
{
    static const char *const unwanted[] = {"BLKFLOW_TEST", "BLKFLOW_NAME_TESTS", "BLKFLOW_ONLY",
                                           "BLKFLOW_COMMAND", "BLKFLOW_INNER"};
    g_autofree char *compiler = words_as_script(trial->setup->compiler);
    char **environment = g_environ_setenv(g_get_environ(), "BLKFLOW_CC", compiler, TRUE);
    for (size_t i = 0; i < G_N_ELEMENTS(unwanted); i++)
        environment = g_environ_unsetenv(environment, unwanted[i]);
    return g_environ_setenv(environment, "BLKFLOW_DB", trial->database, TRUE);
}

static bool has_said(const char *output, const char *result)
{
    g_autofree char *words = g_strconcat(LAST_WORDS " ", result, NULL);
    return strstr(output, words);
}

/* Gives the exit status, or STOPPED. `directory` may be NULL. */
static int step(Trial *trial, const char *script, const char *directory, double seconds)
{
    g_auto(GStrv) environment = environment_of(trial);
    g_autoptr(GError) error = NULL;
    g_autoptr(Job) job =
        job_start(trial->supervisor,
                  &(ShellCommand){script, directory ? directory : ".", environment}, &error);
    gint64 deadline = deadline_after(g_get_monotonic_time(), seconds);
    g_clear_pointer(&trial->output, g_free);
    bool has_ended = false, is_cut;
    while (job && !has_ended && !trial->supervisor->interrupt &&
           g_get_monotonic_time() < deadline) {
        has_ended = job_wait(trial->supervisor, job, g_get_monotonic_time() + POLL_MICROSECONDS);
        g_autofree char *so_far = job_output(job, &is_cut);
        if (has_said(so_far, "right") || has_said(so_far, "wrong"))
            break;
    }
    if (job)
        job_stop(job);
    trial->output = job ? job_output(job, &is_cut) : g_strdup(error->message);
    g_string_append_printf(trial->log, "$ %s\n%s", script, trial->output);
    if (has_ended)
        g_string_append_printf(trial->log, "[status %d]\n", job->status);
    else
        g_string_append(trial->log, "[stopped]\n");
    return has_ended ? job->status : STOPPED;
}

static int call_tool(Trial *trial, char *const *arguments, const char *directory)
{
    g_auto(GStrv) words = words_joined(WORDS(trial->tool), arguments);
    g_autofree char *script = words_as_script(words);
    return step(trial, script, directory, TOOL_SECONDS);
}

/* Sets the problem, with the likeliest line of the last step's output, and is false. */
static bool give_up(Trial *trial, const char *what)
{
    g_auto(GStrv) lines = g_strsplit(g_strstrip(trial->output), "\n", -1);
    char **line = lines;
    while (*line && !g_regex_match_simple("error|undefined|^blkflow( \\w+)?: ", *line, 0, 0))
        line++;
    const char *cause = *line ? *line : line > lines ? line[-1] : NULL;
    g_autofree char *shown = cause ? text_to_short_line(cause) : NULL;
    if (!trial->subject->problem)
        trial->subject->problem = g_strconcat(what, shown ? ": " : NULL, shown, NULL);
    return false;
}

static bool save(const Trial *trial, const char *name, const char *text, GError **error)
{
    g_autofree char *path = g_build_filename(trial->folder, name, NULL);
    return g_file_set_contents_full(path, text, -1, G_FILE_SET_CONTENTS_NONE, 0666, error);
}

/* The user's flags come last, as they may have libraries. The programs have faults on purpose, so
 * warnings are off. */
static bool build(Trial *trial)
{
    const Setup *setup = trial->setup;
    g_autofree char *driver = g_build_filename(trial->folder, "driver.c", NULL);
    g_autofree char *only = g_strconcat("-fplugin-arg-blkflow-include=*/", trial->subject->name,
                                        "/", path_last_name(trial->source), NULL);
    g_autofree char *writer = g_strconcat("-DQUALIFY_WRITER=", setup->writer, NULL);
    g_autofree char *prepare = g_strconcat("-DQUALIFY_PREPARE=", setup->prepare, NULL);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add_many(builder, "cc", only, "-w", trial->source, driver, "-o", trial->program,
                            NULL);
    if (setup->writer)
        g_strv_builder_add(builder, writer);
    if (setup->prepare)
        g_strv_builder_add(builder, prepare);
    g_strv_builder_addv(builder, (const char **)setup->flags);
    g_auto(GStrv) arguments = g_strv_builder_end(builder);
    return call_tool(trial, arguments, NULL) == 0 || give_up(trial, "it could not be built");
}

static char *run_script(const Trial *trial)
{
    g_autofree char *program = words_as_script(WORDS(trial->program));
    const char *run = trial->setup->run ? trial->setup->run : "{}";
    g_auto(GStrv) pieces = g_strsplit(run, "{}", -1);
    return strstr(run, "{}") ? g_strjoinv(program, pieces) : g_strjoin(" ", run, program, NULL);
}

static bool run_firmware(Trial *trial)
{
    g_autofree char *script = run_script(trial);
    g_autofree char *log = g_build_filename(trial->folder, "console.log", NULL);
    int status = step(trial, script, NULL, trial->setup->timeout);
    if (!save(trial, "console.log", trial->output, NULL))
        return give_up(trial, "its log could not be saved");
    if (has_said(trial->output, "wrong"))
        return give_up(trial, "it computed wrong results");
    if (!has_said(trial->output, "right"))
        return give_up(trial, status == STOPPED ? "it did not end in time"
                                                : "the command ended without its last line");
    return call_tool(trial, WORDS("import", trial->program, log), trial->folder) == 0 ||
           give_up(trial, "its log was refused");
}

/* A command of the user's may fetch the database from elsewhere, which `blkflow run` would take for
 * a loss. Only the host's programs need that, for its runtime. */
static bool run_on_linux(Trial *trial)
{
    const Setup *setup = trial->setup;
    g_autofree char *script = run_script(trial);
    g_autofree char *recorded =
        words_as_script(WORDS(trial->tool, "run", "--no-follow", "--", "sh", "-c", script));
    bool is_linked = setup->run && setup->target.kind != TARGET_NATIVE;
    int status = step(trial, is_linked ? script : recorded, setup->run ? NULL : trial->folder,
                      setup->timeout);
    g_autofree char *what = g_strdup_printf("it ended with status %d", status);
    return status == 0 || give_up(trial, status == STOPPED ? "it did not end in time" : what);
}

static int analyze(Trial *trial, char *const *options)
{
    g_auto(GStrv) arguments =
        words_joined(WORDS("analyze", "--no-settings", "--only-run", "--include",
                           (char *)path_last_name(trial->source)),
                     options);
    return call_tool(trial, arguments, trial->folder);
}

/* `test` may be NULL. So is the result, after a failure. */
static json_object *report_on(Trial *trial, const char *test, GHashTable *reports)
{
    g_autofree char *name = g_strconcat(test ? test : "report", ".json", NULL);
    g_autofree char *path = g_build_filename(trial->folder, name, NULL);
    if (!g_hash_table_contains(reports, name)) {
        bool is_written = analyze(trial, WORDS("--anomalies", "-o", name, test ? "--test" : NULL,
                                               (char *)test)) == 0;
        json_object *report = is_written ? json_object_from_file(path) : NULL;
        if (!report)
            give_up(trial, "there is no report");
        g_hash_table_insert(reports, g_strdup(name), report);
    }
    return g_hash_table_lookup(reports, name);
}

/* As in "gate lines=80 passes". */
static void try_gate(Trial *trial, Check *check, json_object *report)
{
    g_autofree char *gate = g_strndup(check->expected, strcspn(check->expected, " "));
    char *function = (char *)function_checked(check, report);
    int status =
        function ? analyze(trial, WORDS("--function", function, "--fail-under", gate)) : STOPPED;
    check->found = g_strconcat(gate,
                               status == STATUS_OK       ? " passes"
                               : status == STATUS_FAILED ? " fails"
                                                         : " ?",
                               NULL);
    check->holds = g_str_equal(check->found, check->expected);
}

static void free_report(void *report)
{
    json_object_put(report);
}

static void make_checks(Trial *trial)
{
    g_autoptr(GHashTable) reports =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_report);
    EACH (const Rule, rule, trial->subject->rules)
        EACH (Check, check, rule->checks) {
            json_object *report = rule->lacks ? NULL : report_on(trial, check->test, reports);
            if (report && g_str_equal(check->kind, "gate"))
                try_gate(trial, check, report);
            else if (report)
                make_check(check, trial->subject, report, trial->setup->has_counts);
        }
}

static bool lay_out(const Trial *trial, GError **error)
{
    if (g_mkdir_with_parents(trial->folder, 0777) != 0)
        return WRONG_CALL(error, "%s: %s", trial->folder, g_strerror(errno));
    return save(trial, path_last_name(trial->source), trial->subject->source, error) &&
           save(trial, "driver.c", driver_source, error) &&
           save(trial, "driver.h", driver_header, error);
}

bool try_subject(Subject *subject, const Setup *setup, Supervisor *supervisor, GError **error)
{
    EACH (Rule, rule, subject->rules) {
        rule->lacks = setup_lacks(setup, rule->need);
        subject->is_tried |= !rule->lacks;
    }
    char *folder = g_build_filename(setup->folder, subject->name, NULL);
    g_auto(Trial)
        trial = {.subject = subject,
                 .setup = setup,
                 .supervisor = supervisor,
                 .folder = folder,
                 .tool = path_resolve("/proc/self/exe"),
                 .source = g_strconcat(folder, "/", subject->name, ".c", NULL),
                 .program = g_strconcat(folder, "/", subject->name,
                                        setup->target.kind == TARGET_BARE ? ".elf" : "", NULL),
                 .database = g_build_filename(folder, "runs.blkdb", NULL),
                 .log = g_string_new(NULL)};
    path_remove_tree(folder);
    if (!subject->is_tried)
        return true;
    if (!lay_out(&trial, error))
        return false;
    if (build(&trial) && (is_firmware(&trial) ? run_firmware : run_on_linux)(&trial))
        make_checks(&trial);
    return save(&trial, "steps.log", trial.log->str, error) &&
           (!supervisor->interrupt || WRONG_CALL(error, "interrupted; there is no result"));
}
