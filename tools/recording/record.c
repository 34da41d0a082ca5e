/* All that the processes under a command need travels in the environment. The database is checked
 * first: a long test suite should not run only to find that nothing could be recorded.
 */
#include "tools/recording/record.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "rt/common/codec.h"
#include "rt/common/program.h"
#include "rt/common/settings.h"
#include "tools/base/messages.h"
#include "tools/base/paths.h"
#include "tools/data/database/write.h"
#include "tools/harnesses/harness.h"
#include "tools/process/foreground.h"
#include "tools/process/relay.h"
#include "tools/recording/broker.h"
#include "tools/recording/input.h"
#include "tools/recording/journal.h"
#include "tools/recording/notes.h"

enum {
    /* As timeout(1) has them. */
    STATUS_TIMED_OUT = 124,
    STATUS_INCOMPLETE = 125
};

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
static char **add_runtime(char **environment, const char *runtime, ProgramKind kind)
{
    g_autofree char *folder = g_path_get_dirname(runtime);
    g_autofree char *narrow = g_build_filename(folder, NARROW_FOLDER, NULL);
    if (kind == PROGRAM_FOREIGN || (kind == PROGRAM_NARROW && access(narrow, X_OK) != 0))
        return environment;
    if (kind == PROGRAM_NARROW)
        environment = add_to_list(environment, "LD_LIBRARY_PATH", narrow, false);
    if (kind == PROGRAM_NARROW || strchr(runtime, ' ')) {
        environment = add_to_list(environment, "LD_LIBRARY_PATH", folder, true);
        runtime = RUNTIME_NAME;
    }
    /* qemu-user would hand it on to a loader that is for another machine, and complains. */
    if (!g_environ_getenv(environment, "LD_PRELOAD"))
        environment = g_environ_setenv(environment, EMULATOR_VARIABLE, "LD_PRELOAD", FALSE);
    environment = add_to_list(environment, "LD_PRELOAD", runtime, false);
    return add_to_list(environment, "ASAN_OPTIONS", SANITIZER_OPTION, true);
}

static bool check_runtime(const char *runtime)
{
    if (access(runtime, R_OK) != 0)
        complain("%s: %s; the installation is incomplete, or is one for bare metal", runtime,
                 g_strerror(errno));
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

static char **add_settings(char **environment, const Command *command, const char *database,
                           const Journal *journal)
{
    for (char **change = command->changes; change && *change; change++) {
        g_auto(GStrv) sides = g_strsplit(*change, "=", 2);
        environment = set_or_unset(environment, sides[0], sides[1]);
    }
    environment = harness_environment(command, environment);
    environment =
        set_or_unset(environment, JOURNAL_VARIABLE, journal ? journal_name(journal) : NULL);
    g_autofree char *id = id_to_text(command->id);
    environment = set_or_unset(environment, COMMAND_VARIABLE, id);
    environment = set_or_unset(environment, INNER_VARIABLE, NULL);
    environment = set_or_unset(environment, "BLKFLOW_DB", database);
    environment = set_or_unset(environment, "BLKFLOW_TEST", command->test);
    return set_or_unset(environment, "BLKFLOW_NAME_TESTS", command->names_tests ? "1" : NULL);
}

/* Gives the command its times, status and output, and returns its journal, if it has one. */
static Journal *run(Command *command, const char *runtime, const char *database,
                    Recording *recording, pid_t parent)
{
    Program program = program_named(command->arguments[0], g_getenv("PATH"));
    bool reads_output = command->harness_test && command->harness_test->reads_output;
    Relay *relay = command->keeps_output || reads_output ? relay_start() : NULL;
    Journal *journal =
        command->is_unfollowed ? NULL : journal_new(command->arguments[0], program.kind);
    g_auto(GStrv) environment = add_settings(add_runtime(g_get_environ(), runtime, program.kind),
                                             command, database, journal);
    Broker broker = broker_start(command, database, recording);
    if (program_loss(program))
        broker_note_loss(&broker, command->arguments[0], program_loss(program));
    const char *lost = program.kind == PROGRAM_SECURE
                           ? program_launched_by(command->arguments, g_getenv("PATH"))
                           : NULL;
    if (lost)
        broker_note_loss(&broker, lost, PROBLEM_SET_ID);
    command->start_ns = sys_time_ns(CLOCK_REALTIME);
    int64_t started = sys_time_ns(CLOCK_MONOTONIC);
    Watch requests = {broker.fd, broker_serve, &broker};
    ForegroundResult result =
        run_foreground(&(Foreground){command->arguments, environment, command->timeout, parent,
                                     relay ? relay_pid(relay) : 0, requests});
    command->duration_ns = sys_time_ns(CLOCK_MONOTONIC) - started;
    command->exit_status = WIFEXITED(result.status) ? WEXITSTATUS(result.status) : -1;
    command->signal = WIFSIGNALED(result.status) ? WTERMSIG(result.status) : 0;
    command->timed_out = result.timed_out;
    command->never_began = result.never_began;
    broker_stop(&broker);
    command->output = relay ? relay_finish(relay) : NULL;
    return journal;
}

static int status_of(const Command *command, bool is_stored)
{
    if (command->loss)
        complain("the record of %s is incomplete, and fails every gate: %s", command->arguments[0],
                 command->loss);
    if (command->timed_out) {
        complain("%s was ended at its time limit of %g s", command->arguments[0], command->timeout);
        return STATUS_TIMED_OUT;
    }
    int status = command->signal ? FIRST_SIGNAL_STATUS + command->signal : command->exit_status;
    return status == 0 && (command->loss || !is_stored) ? STATUS_INCOMPLETE : status;
}

/* The stored command has what holds only for this time, and does not outlive it. */
static Command to_be_stored(const Command *command, char *directory, const Input *input)
{
    Command stored = *command;
    Key id = key_unique();
    memcpy(stored.id, &id, sizeof stored.id);
    stored.directory = directory;
    Key outer = {{0}};
    const char *running = g_getenv(COMMAND_VARIABLE);
    if (!running || !read_hex(running, &outer, sizeof outer))
        outer = (Key){{0}};
    memcpy(stored.outer, &outer, sizeof stored.outer);
    stored.input = input->kind;
    stored.input_offset = input->offset;
    stored.input_path = input->path;
    stored.verdict = VERDICT_NONE;
    stored.output = NULL;
    stored.start_ns = sys_time_ns(CLOCK_REALTIME);
    stored.duration_ns = -1;
    stored.exit_status = 0;
    stored.timed_out = false;
    return stored;
}

static void take_outcome(Command *command, const Command *stored)
{
    memcpy(command->id, stored->id, sizeof command->id);
    command->start_ns = stored->start_ns;
    command->duration_ns = stored->duration_ns;
    command->exit_status = stored->exit_status;
    command->signal = stored->signal;
    command->timed_out = stored->timed_out;
    command->loss = stored->loss;
    command->never_began = stored->never_began;
}

int record_command(Command *command, const char *database, pid_t parent)
{
    command->signal = 0;
    g_autofree char *runtime = installed_path("lib/" RUNTIME_NAME);
    if (!check_runtime(runtime))
        return STATUS_BAD_INPUT;
    g_autofree char *directory = g_get_current_dir();
    g_autofree char *path = g_path_is_absolute(database)
                                ? g_strdup(database)
                                : g_build_filename(directory, database, NULL);
    journal_leave_outer();
    Input input = input_begin();
    g_autofree char *input_path = input.path;
    Command stored = to_be_stored(command, directory, &input);
    g_autoptr(GError) error = NULL;
    Problem problem = note_start(&stored, path);
    Recording *recording = recording_begin(path, &stored, &error);
    if (!recording) {
        complain("%s", error->message);
        return STATUS_BAD_INPUT;
    }
    g_autoptr(Journal) journal = run(&stored, runtime, path, recording, parent);
    stored.input = input_end(&input);
    if (journal && input_path)
        journal_add_input(journal, input_path);
    if (journal && stored.harness_test)
        EACH (const char, file, stored.harness_test->files)
            journal_add_input(journal, file);
    if (stored.harness_test)
        stored.verdict = harness_verdict(stored.harness_test, &stored);
    recording_note_loss(recording,
                        problem ? problem
                                : note_end(&stored, journal ? journal_read(journal) : NULL, path));
    if (!stored.keeps_output)
        g_clear_pointer(&stored.output, g_bytes_unref);
    if (!recording_end(recording, &stored, &error))
        complain("cannot record the verdict in %s", error->message);
    g_clear_pointer(&stored.output, g_bytes_unref);
    take_outcome(command, &stored);
    return status_of(command, !error);
}

/* What a child that records shares with its parent. */
typedef struct {
    Command command;
    const ChildRecording *child;
} Shared;

static int record_shared(void *data)
{
    Shared *shared = data;
    const ChildRecording *child = shared->child;
    g_autofree char *database = path_resolve(child->database);
    if (!child->prepare(child->data))
        return STATUS_BAD_INPUT;
    int status = record_command(&shared->command, database, 0);
    if (child->stops_daemons)
        supervisor_stop(&(Supervisor){0}, NULL);
    return status;
}

bool record_in_child(Command *command, ChildRecording *child)
{
    Shared *shared =
        mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (shared == MAP_FAILED)
        return false;
    *shared = (Shared){*command, child};
    int status = call_in_child(record_shared, shared, &child->interrupt);
    child->has_failed = status != 0;
    *command = shared->command;
    munmap(shared, sizeof *shared);
    return status >= 0;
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
