/* All that the processes under a command need travels in the environment. The database is checked
 * first: a long test suite should not run only to find that nothing could be recorded.
 */
#include "tools/run/record.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "rt/codec.h"
#include "tools/cli/commands.h"
#include "tools/database/write.h"
#include "tools/run/relay.h"
#include "tools/run/supervise.h"

enum {
    STATUS_TIMED_OUT = 124 /* as timeout(1) has it */
};

#define RUNTIME_NAME "librtblk.so"

/* Joins `entry` to a list with colons, unless it is there already. */
static char **add_to_list(char **environment, const char *variable, const char *entry, bool first)
{
    const char *old = g_environ_getenv(environment, variable);
    g_auto(GStrv) entries = g_strsplit(old ? old : "", ":", -1);
    if (g_strv_contains((const char *const *)entries, entry))
        return environment;
    g_autofree char *list = !*entries ? g_strdup(entry)
                            : first   ? g_strjoin(":", entry, old, NULL)
                                      : g_strjoin(":", old, entry, NULL);
    return g_environ_setenv(environment, variable, list, TRUE);
}

/* LD_PRELOAD splits at spaces too, so a path with one has to go through the search path. */
static char **add_runtime(char **environment, const char *runtime)
{
    if (strchr(runtime, ' ')) {
        g_autofree char *folder = g_path_get_dirname(runtime);
        environment = add_to_list(environment, "LD_LIBRARY_PATH", folder, true);
        runtime = RUNTIME_NAME;
    }
    environment = add_to_list(environment, "LD_PRELOAD", runtime, false);
    /* AddressSanitizer would refuse to start behind another library. */
    return add_to_list(environment, "ASAN_OPTIONS", "verify_asan_link_order=0", true);
}

static bool check_runtime(const char *runtime)
{
    if (access(runtime, R_OK) != 0)
        complain("%s: %s; the installation is incomplete", runtime, g_strerror(errno));
    else if (strchr(runtime, ':'))
        complain("%s: the loader cannot preload from a folder with ':' in its name", runtime);
    else
        return true;
    return false;
}

static char **set_or_unset(char **environment, const char *variable, const char *value)
{
    return value ? g_environ_setenv(environment, variable, value, TRUE)
                 : g_environ_unsetenv(environment, variable);
}

static char **environment_for(const Command *command, const char *runtime, const char *database)
{
    g_autofree char *id = id_to_text(command->id);
    char **environment = add_runtime(g_get_environ(), runtime);
    environment = set_or_unset(environment, COMMAND_VARIABLE, id);
    environment = set_or_unset(environment, INNER_VARIABLE, NULL);
    environment = set_or_unset(environment, "BLKFLOW_DB", database);
    environment = set_or_unset(environment, "BLKFLOW_TEST", command->test);
    return set_or_unset(environment, "BLKFLOW_NAME_TESTS", command->names_tests ? "1" : NULL);
}

static bool names_file(const char *path, const struct stat *file)
{
    struct stat named;
    return path && stat(path, &named) == 0 && named.st_dev == file->st_dev &&
           named.st_ino == file->st_ino;
}

/* A shell's here-document is a regular file too, but has lost its name. */
static InputKind find_input(char **path, uint64_t *offset)
{
    struct stat input;
    if (fstat(STDIN_FILENO, &input) != 0 || isatty(STDIN_FILENO) || names_file("/dev/null", &input))
        return INPUT_NONE;
    g_autofree char *name = g_file_read_link("/proc/self/fd/0", NULL);
    if (!S_ISREG(input.st_mode) || !names_file(name, &input))
        return INPUT_STREAM;
    *path = g_steal_pointer(&name);
    *offset = lseek(STDIN_FILENO, 0, SEEK_CUR);
    return INPUT_FILE;
}

static void run_and_store(Command *command, char **environment, const char *database)
{
    g_autofree char *directory = g_get_current_dir();
    g_autofree char *input_path = NULL;
    uint64_t input_offset = 0;
    InputKind input = find_input(&input_path, &input_offset);
    Relay *relay = command->keeps_output ? relay_start() : NULL;
    supervise(command, environment);
    g_autoptr(GBytes) output = relay ? relay_finish(relay) : NULL;

    Command stored = *command;
    stored.directory = directory;
    stored.output = output;
    stored.input = input;
    stored.input_path = input_path;
    stored.input_offset = input_offset;
    g_autoptr(GError) error = NULL;
    if (!database_add_command(database, &stored, &error))
        complain("cannot record the verdict in %s", error->message);
}

static int status_of(const Command *command)
{
    if (command->timed_out) {
        complain("%s was ended at its time limit of %g s", command->arguments[0], command->timeout);
        return STATUS_TIMED_OUT;
    }
    return command->signal ? FIRST_SIGNAL_STATUS + command->signal : command->exit_status;
}

int record_command(Command *command, const char *database)
{
    command->signal = 0;
    g_autofree char *runtime = installed_path("lib/" RUNTIME_NAME);
    if (!check_runtime(runtime))
        return STATUS_BAD_INPUT;
    g_autofree char *directory = g_get_current_dir();
    g_autofree char *path = g_path_is_absolute(database)
                                ? g_strdup(database)
                                : g_build_filename(directory, database, NULL);
    g_autoptr(GError) error = NULL;
    if (!database_prepare(path, &error)) {
        complain("%s", error->message);
        return STATUS_BAD_INPUT;
    }
    Key id = key_unique();
    memcpy(command->id, &id, sizeof command->id);
    g_auto(GStrv) environment = environment_for(command, runtime, path);
    run_and_store(command, environment, path);
    return status_of(command);
}

static bool fail_at(const char *path, GError **error)
{
    int cause = errno;
    g_set_error(error, G_FILE_ERROR, g_file_error_from_errno(cause), "%s: %s", path,
                g_strerror(cause));
    return false;
}

bool return_to_command(const Command *command, GError **error)
{
    if (chdir(command->directory) != 0)
        return fail_at(command->directory, error);
    g_setenv("PWD", command->directory, TRUE);
    for (char **variable = command->kept; variable && *variable; variable++)
        putenv(*variable); /* glibc unsets a name that has no value */
    const char *path = command->input_path ? command->input_path : "/dev/null";
    int fd = open(path, O_RDONLY | O_NOCTTY);
    if (fd < 0)
        return fail_at(path, error);
    bool done =
        (lseek(fd, (off_t)command->input_offset, SEEK_SET) >= 0 && dup2(fd, STDIN_FILENO) >= 0) ||
        fail_at(path, error);
    if (fd != STDIN_FILENO)
        close(fd);
    return done;
}
