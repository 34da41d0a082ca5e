/* `blkflow cc` and `blkflow c++`: stand-ins for CC and CXX.
 *
 * They become the compiler, with the plugin and blkflow.h at hand, so its output, exit status and
 * signals are the compiler's own. Only a link for bare metal has further steps. CC and CXX are not
 * consulted, since they may name these commands.
 */
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "tools/cli/commands.h"

#include "tools/base/paths.h"
#include "tools/firmware/linking.h"
#include "tools/toolchain/linux_runtime.h"

static bool has_any(char **argv, const char *const *options)
{
    for (; *argv; argv++)
        if (g_strv_contains(options, *argv))
            return true;
    return false;
}

/* Nothing can be preloaded into a static program, or one for another target. But the runtime needs
 * the C library and its start files, and must come into a program only once. */
static char **runtime_arguments(char **compiler, char **argv, bool is_bare, GError **error)
{
    static const char *const is_static[] = {"-static", "--static", "-static-pie", "--static-pie",
                                            NULL};
    static const char *const is_no_usual_program[] = {"-nostdlib",
                                                      "--no-standard-libraries",
                                                      "-nodefaultlibs",
                                                      "-nolibc",
                                                      "-nostartfiles",
                                                      "-r",
                                                      "-shared",
                                                      "--shared",
                                                      NULL};
    if (is_bare || has_any(argv, is_no_usual_program))
        return g_strdupv(WORDS(NULL));
    g_auto(GStrv) foreign = linux_runtime_arguments(compiler, argv + 1, error);
    if (!foreign || *foreign || !has_any(argv, is_static))
        return g_steal_pointer(&foreign);
    /* GCC passes this on only when it links. */
    g_autofree char *runtime = installed_path("lib/librtblk.a");
    return g_strdupv(WORDS("-Xlinker", runtime));
}

static int run_compiler(const char *variable, const char *driver, int argc, char **argv)
{
    g_autofree char *cross = bare_compiler(driver);
    const char *usual = cross ? cross : driver;
    if (argc == 2 && strcmp(argv[1], "--help") == 0) {
        printf("Usage: %s ARGUMENT...\n\n"
               "Runs %s, or the command in $%s, with the plugin and these arguments.\n\n"
               "Example:\n  make %s='%s'\n",
               g_get_prgname(), usual, variable, variable + strlen("BLKFLOW_"), g_get_prgname());
        return STATUS_OK;
    }
    const char *named = g_getenv(variable);
    const char *command = named && *named ? named : usual;
    g_auto(GStrv) words = NULL;
    g_autoptr(GError) error = NULL;
    if (!g_shell_parse_argv(command, NULL, &words, &error)) {
        complain("%s is not a command: %s", variable, error->message);
        return STATUS_BAD_INPUT;
    }

    if (g_str_equal(path_last_name(words[0]), "blkflow")) {
        complain("%s must name the compiler, not blkflow itself", variable);
        return STATUS_BAD_INPUT;
    }

    g_autofree char *plugin = installed_path("lib/blkflow.so");
    g_autofree char *include = installed_path("include");
    g_autofree char *option = g_strconcat("-fplugin=", plugin, NULL);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_addv(builder, (const char **)words);
    g_strv_builder_add_many(builder, option, "-idirafter", include, NULL);
    g_strv_builder_addv(builder, (const char **)argv + 1);
    g_auto(GStrv) runtime = runtime_arguments(words, argv, cross, &error);
    if (!runtime) {
        complain("%s", error->message);
        return STATUS_BAD_INPUT;
    }
    g_strv_builder_addv(builder, (const char **)runtime);
    g_auto(GStrv) arguments = g_strv_builder_end(builder);
    g_autoptr(BareLink) link = cross ? bare_link_find(words, arguments) : NULL;
    if (link)
        return bare_link_run(link);
    execvp(arguments[0], arguments);
    complain("cannot run %s: %s; %s names the compiler", arguments[0], g_strerror(errno), variable);
    return STATUS_BAD_INPUT;
}

int command_cc(int argc, char **argv)
{
    return run_compiler("BLKFLOW_CC", "gcc", argc, argv);
}

int command_cxx(int argc, char **argv)
{
    return run_compiler("BLKFLOW_CXX", "g++", argc, argv);
}
