/* `blkflow run`: runs a command with the runtime preloaded, and records its verdict and time.
 *
 * All that the processes under it need travels in the environment. The database is checked first:
 * a long test suite should not run only to find that nothing could be recorded.
 */
#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "tools/cli/commands.h"
#include "tools/cli/reporting.h"
#include "tools/database/write.h"
#include "tools/run/meson.h"
#include "tools/run/supervise.h"

enum {
    STATUS_TIMED_OUT = 124,
    STATUS_SIGNAL_BASE = 128
}; /* as timeout(1) and the shell have it */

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

/* The option, else the variable, else NULL. As in the runtime, an empty value is none. */
static const char *choose(const char *option, const char *variable)
{
    const char *value = option ? option : g_getenv(variable);
    return value && *value ? value : NULL;
}

static int exit_as(const Command *command, double timeout)
{
    if (command->timed_out) {
        complain("%s was ended at its time limit of %g s", command->arguments[0], timeout);
        return STATUS_TIMED_OUT;
    }
    if (!command->signal)
        return command->exit_status;
    die_by_signal(command->signal);
    return STATUS_SIGNAL_BASE + command->signal;
}

static int run_recorded(char **arguments, const char *name, const char *test, double timeout)
{
    g_autofree char *runtime = installed_path("lib/" RUNTIME_NAME);
    if (!check_runtime(runtime))
        return STATUS_BAD_INPUT;
    g_autofree char *directory = g_get_current_dir();
    g_autofree char *database =
        g_path_is_absolute(name) ? g_strdup(name) : g_build_filename(directory, name, NULL);
    g_autoptr(GError) error = NULL;
    if (!database_prepare(database, &error)) {
        complain("%s", error->message);
        return STATUS_BAD_INPUT;
    }

    g_auto(GStrv) environment = add_runtime(g_get_environ(), runtime);
    environment = g_environ_setenv(environment, "BLKFLOW_DB", database, TRUE);
    environment = test ? g_environ_setenv(environment, "BLKFLOW_TEST", test, TRUE)
                       : g_environ_unsetenv(environment, "BLKFLOW_TEST");
    Command command = {.test = (char *)test, .arguments = arguments, .directory = directory};
    supervise(&command, environment, timeout);
    if (!database_add_command(database, &command, &error))
        complain("cannot record the verdict in %s", error->message);
    return exit_as(&command, timeout);
}

int command_run(int argc, char **argv)
{
    static const Usage usage = {
        .operands = "-- COMMAND [ARGUMENT...]",
        .summary = "Runs a command and records every instrumented process under it in one "
                   "database.\nExits as the command did.",
        .epilogue = "Examples:\n"
                    "  blkflow run -- make test\n"
                    "  blkflow run --name-tests -- ./run-tests.sh\n"
                    "  blkflow run --test empty-input --timeout 10 -- ./prog empty.txt\n",
        .options_come_first = true,
    };
    g_autofree char *database = NULL;
    g_autofree char *test = NULL;
    g_autofree char *limit = NULL;
    g_autofree char *meson = NULL;
    gboolean names_tests = false, looks_here = false;
    const GOptionEntry entries[] = {
        {"db", 0, 0, G_OPTION_ARG_FILENAME, &database,
         "The database (default: $BLKFLOW_DB, else blkflow.blkdb)", "FILE"},
        {"test", 0, 0, G_OPTION_ARG_FILENAME, &test,
         "The test that the runs belong to (default: $BLKFLOW_TEST)", "NAME"},
        {"name-tests", 0, 0, G_OPTION_ARG_NONE, &names_tests,
         "Name each run that belongs to no test by its command", NULL},
        {"meson", 0, 0, G_OPTION_ARG_FILENAME, &meson,
         "As a wrapper for Meson: name the test as this build does", "DIR"},
        {"here", 0, 0, G_OPTION_ARG_NONE, &looks_here,
         "Look for the command in this directory first, as CTest does", NULL},
        {"timeout", 0, 0, G_OPTION_ARG_FILENAME, &limit,
         "End the command and all its processes after this time", "SECONDS"},
        {0},
    };
    double timeout = 0;
    if (!parse_options(&usage, entries, &argc, &argv))
        return STATUS_BAD_INPUT;
    if (argc < 2) {
        complain("run needs a command; see 'blkflow run --help'");
        return STATUS_BAD_INPUT;
    }
    g_autoptr(GError) error = NULL;
    if (parse_seconds("--timeout", limit, &timeout, &error) && meson && !test)
        test = meson_test_name(meson, argv + 1, &error);
    if (error) {
        complain("%s", error->message);
        return STATUS_BAD_INPUT;
    }
    if (names_tests || meson)
        g_setenv("BLKFLOW_NAME_TESTS", "1", true);
    g_autofree char *local = g_strconcat("./", argv[1], NULL);
    if (looks_here && !strchr(argv[1], '/') && g_file_test(local, G_FILE_TEST_IS_REGULAR))
        argv[1] = local;
    g_autofree char *usual = g_build_filename(meson ? meson : "", "blkflow.blkdb", NULL);
    const char *name = choose(database, "BLKFLOW_DB");
    return run_recorded(argv + 1, name ? name : usual, choose(test, "BLKFLOW_TEST"), timeout);
}
