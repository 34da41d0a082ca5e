/* `blkflow qualify`: checks blkflow against programs with known results. */
#include <errno.h>
#include <glib/gstdio.h>

#include "tools/base/each.h"
#include "tools/base/paths.h"
#include "tools/cli/commands.h"
#include "tools/cli/reporting.h"
#include "tools/qualify/record.h"
#include "tools/qualify/trial.h"

#define TEXT_RECORD "qualification.txt"
#define JSON_RECORD "qualification.json"

enum {
    USUAL_SECONDS = 60
};

typedef struct {
    char *folder, *format, *run, *writer, *prepare, *timeout;
} Options;

typedef void Writer(const Setup *setup, const GPtrArray *subjects, FILE *out);

static const char *const format_names[] = {"text", "json"};
static Writer *const writers[] = {write_summary, write_json_record};

static const Usage usage = {
    .operands = "-- CC [FLAG...]",
    .summary = "Builds programs with known results with your compiler and options, runs them your\n"
               "way, and writes which of blkflow's documented rules held. This supports a tool\n"
               "qualification, and is no certificate.",
    .epilogue = "Examples:\n"
                "  blkflow qualify -- gcc -O2\n"
                "  blkflow qualify --run './flash.sh {}' --writer uart_write -- \\\n"
                "      arm-none-eabi-gcc -mcpu=cortex-m3 -Os -T board.ld startup.c uart.c\n",
    .options_come_first = true,
};

/* Folders in it are replaced, so it must be new, empty, or from an earlier call. That call's result
 * goes first, lest it be taken for this one's. */
static bool claim_folder(const char *folder, GError **error)
{
    g_autofree char *record = g_build_filename(folder, TEXT_RECORD, NULL);
    g_autofree char *json = g_build_filename(folder, JSON_RECORD, NULL);
    if (g_mkdir_with_parents(folder, 0777) != 0)
        return WRONG_CALL(error, "%s: %s", folder, g_strerror(errno));
    g_autoptr(GDir) entries = g_dir_open(folder, 0, error);
    if (!entries)
        return false;
    if (g_dir_read_name(entries) && !g_file_test(record, G_FILE_TEST_IS_REGULAR))
        return WRONG_CALL(error, "%s has other files; name a new folder with -o", folder);
    g_unlink(json);
    return g_file_set_contents(record, "blkflow qualify has not finished.\n", -1, error);
}

static bool save(const Setup *setup, const GPtrArray *subjects, const char *name, Writer *write,
                 GError **error)
{
    g_autofree char *path = g_build_filename(setup->folder, name, NULL);
    FILE *out = output_open(path, NULL, error);
    if (out)
        write(setup, subjects, out);
    return out && output_close(out, path, error);
}

static bool try_all(const Setup *setup, GPtrArray *subjects, GError **error)
{
    Supervisor supervisor = {0};
    if (!jobs_begin(&supervisor, error))
        return false;
    bool is_done = true;
    EACH (Subject, subject, subjects)
        is_done = is_done && try_subject(subject, setup, &supervisor, error);
    supervisor_stop(&supervisor, NULL);
    supervisor_end(&supervisor);
    return is_done;
}

static bool qualify(void *data, char **words, GError **error)
{
    const Options *options = data;
    const char *named = options->folder ? options->folder : "blkflow-qualify";
    int format =
        choose_format(options->format, NULL, format_names, G_N_ELEMENTS(format_names), error);
    g_auto(Setup) setup = {.run = options->run,
                           .writer = options->writer,
                           .prepare = options->prepare,
                           .timeout = USUAL_SECONDS};
    if (format < 0 || !parse_seconds("--timeout", options->timeout, &setup.timeout, error) ||
        !setup_read(&setup, words, error) || !claim_folder(named, error))
        return false;
    g_autofree char *folder = path_resolve(named);
    g_autoptr(GPtrArray) subjects = subjects_new();
    setup.folder = folder;
    if (!try_all(&setup, subjects, error) ||
        !save(&setup, subjects, JSON_RECORD, write_json_record, error) ||
        !save(&setup, subjects, TEXT_RECORD, write_record, error))
        return false;
    writers[format](&setup, subjects, stdout);
    fflush(stdout);
    complain("the record is in %s/" TEXT_RECORD, named);
    return has_passed(subjects);
}

int command_qualify(int argc, char **argv)
{
    Options options = {0};
    const GOptionEntry entries[] = {
        OPTION_ONE("output", 'o', &options.folder, "DIR",
                   "The folder for the record; by default blkflow-qualify"),
        OPTION_ONE("run", 0, &options.run, "COMMAND", "How to run a program, for which {} stands"),
        OPTION_ONE("timeout", 0, &options.timeout, "SECONDS", "For each run; by default 60"),
        OPTION_ONE("writer", 0, &options.writer, "FUNCTION",
                   "What firmware gives blkflow_dump; by default it uses stdout"),
        OPTION_ONE("prepare", 0, &options.prepare, "FUNCTION",
                   "What firmware calls first, to set up the board"),
        OPTION_ONE("format", 0, &options.format, "FORMAT", "text or json"),
        G_OPTION_ENTRY_NULL,
    };
    return run_action(&usage, entries, argc, argv, qualify, &options);
}
