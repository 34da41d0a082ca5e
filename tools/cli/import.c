/* `blkflow import`: runs from the logs and memory images of firmware. */
#include <elf.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "tools/base/bounded.h"
#include "tools/base/paths.h"
#include "tools/base/text.h"
#include "tools/cli/commands.h"
#include "tools/cli/reporting.h"
#include "tools/firmware/log.h"
#include "tools/firmware/memory.h"
#include "tools/firmware/storing.h"

enum {
    MOST_MESSAGES = 100 /* for one log */
};

typedef struct {
    char *database, *test;
    gboolean adds;
} Options;

static const Usage usage = {
    .operands = "ELF LOG...",
    .summary =
        "Records what firmware ran. A LOG holds the output of blkflow_dump among any other,\n"
        "or is a debugger's image of the RAM; '-' is standard input. The exit status is 1 if\n"
        "a part was refused or is missing, and 2 if nothing could be used.",
    .epilogue = "Examples:\n"
                "  blkflow import firmware.elf console.log\n"
                "  blkflow import firmware.elf ram.bin --db target.blkdb\n",
};

static GPtrArray *find_dumps(const Firmware *firmware, const char *path, GError **error)
{
    gsize size;
    g_autofree char *text = g_str_equal(path, "-")
                                ? bounded_read_fd(STDIN_FILENO, path, LIMIT_LOG, &size, error)
                                : bounded_read(path, LIMIT_LOG, &size, error);
    if (!text)
        return NULL;
    ByteView bytes = {(const uint8_t *)text, size};
    g_autoptr(GPtrArray) dumps = NULL;
    uint64_t start, end;
    memory_range(firmware, &start, &end);
    if (g_str_has_prefix(text, ELFMAG))
        (void)WRONG_CALL(error, "an ELF file is neither a log nor a raw image of the RAM");
    else if (is_memory_image(bytes))
        dumps = memory_read(firmware, bytes, error);
    else if ((dumps = log_read(firmware, text, size))->len == 0)
        (void)WRONG_CALL(error,
                         "holds no output of blkflow_dump, and is no raw image of the RAM from "
                         "0x%" PRIx64 " to 0x%" PRIx64,
                         start, end);
    g_prefix_error(error, "%s: ", path);
    return *error ? NULL : g_steal_pointer(&dumps);
}

static void summarize(const char *path, const TargetHistory *history)
{
    guint tests = 0, failed = 0;
    EACH_ELEMENT (const TargetRun, run, history->runs) {
        tests += run->test != NULL;
        failed += run->test && run->verdict == VERDICT_FAILED;
    }
    printf("%s: %u dump%s", path, history->used, plural(history->used));
    if (history->refused)
        printf(" kept and %u refused", history->refused);
    if (tests)
        printf(", %u test%s", tests, plural(tests));
    if (failed)
        printf(", of which %u failed", failed);
    putchar('\n');
}

/* `is_stored` is set if any of it is. */
static bool import_log(const Options *options, const Firmware *firmware, const char *path,
                       bool *is_stored, GError **error)
{
    g_autoptr(GError) refusal = NULL;
    g_autoptr(GPtrArray) dumps = find_dumps(firmware, path, &refusal);
    if (!dumps) {
        complain("%s", refusal->message);
        return false;
    }
    g_autoptr(TargetHistory) history = target_history_new(path, dumps);
    for (guint i = 0; i < MIN(history->messages->len, MOST_MESSAGES); i++)
        complain("%s", (char *)history->messages->pdata[i]);
    if (history->messages->len > MOST_MESSAGES)
        complain("%s: and %u more", path, history->messages->len - MOST_MESSAGES);
    bool is_stream = g_str_equal(path, "-");
    g_autofree char *absolute = is_stream ? g_strdup(path) : path_resolve(path);
    Import import = {choose_database(options->database), absolute,
                     options->test ? options->test
                                   : path_last_name(is_stream ? firmware->binary->path : path),
                     options->adds || (is_stream && !options->test)};
    /* A log with nothing but damage leaves its mark on a database too. */
    if (!history->used &&
        !(history->is_incomplete && g_file_test(import.database, G_FILE_TEST_EXISTS)))
        return false;
    if (!store_history(&import, firmware, history, error))
        return false;
    *is_stored |= history->used > 0;
    summarize(path, history);
    return !history->refused && !history->is_incomplete;
}

static bool import_all(void *data, char **operands, GError **error)
{
    const Options *options = data;
    if (!operands[0] || !operands[1])
        return WRONG_CALL(error, "import needs the ELF file and at least one log; see 'blkflow "
                                 "import --help'");
    if (options->test && !*options->test)
        return WRONG_CALL(error, "--test takes a name");
    g_autoptr(Firmware) firmware = firmware_read(operands[0], error);
    bool is_whole = true, is_stored = false;
    for (char **path = operands + 1; firmware && *path && !*error; path++)
        is_whole &= import_log(options, firmware, *path, &is_stored, error);
    if (*error)
        return false;
    return is_stored ? is_whole : WRONG_CALL(error, "nothing was imported");
}

int command_import(int argc, char **argv)
{
    Options options = {0};
    const GOptionEntry entries[] = {
        OPTION_ONE("db", 0, &options.database, "FILE",
                   "The database; the default is $BLKFLOW_DB, else blkflow.blkdb"),
        OPTION_ONE("test", 0, &options.test, "NAME", "The test that a log is; by default its name"),
        OPTION_FLAG("add", &options.adds,
                    "Add to an earlier import of a log instead of replacing it"),
        G_OPTION_ENTRY_NULL,
    };
    return run_action(&usage, entries, argc, argv, import_all, &options);
}
