/* `blkflow runtime`: the static runtime for a compiler, for a build that does not link with
 * `blkflow cc`. */
#include <stdio.h>

#include "tools/cli/commands.h"

#include "tools/base/paths.h"
#include "tools/toolchain/linux_runtime.h"

static bool print_runtime(void *options, char **words, GError **error)
{
    (void)options;
    g_auto(Target) target = {0};
    if (!*words)
        return WRONG_CALL(error, "runtime needs a compiler; see 'blkflow runtime --help'");
    g_auto(GStrv) command = compiler_for_target(words, WORDS(NULL));
    if (!compiler_target(command, &target, error))
        return false;
    if (target.kind == TARGET_BARE)
        return WRONG_CALL(error, "%s is not for Linux; link firmware with 'blkflow cc'", words[0]);
    g_autofree char *path = target.kind == TARGET_NATIVE ? installed_path("lib/librtblk.a")
                                                         : linux_runtime(command, &target, error);
    return path && puts(path) >= 0;
}

int command_runtime(int argc, char **argv)
{
    static const Usage usage = {
        .operands = "-- CC [FLAG...]",
        .summary = "Prints the path of a librtblk.a for this compiler's target, and builds it if "
                   "need be.",
        .epilogue = "Example:\n  gcc -m32 prog.o \"$(blkflow runtime -- gcc -m32)\" -o prog\n",
        .options_come_first = true,
    };
    return run_action(&usage, (const GOptionEntry[]){G_OPTION_ENTRY_NULL}, argc, argv,
                      print_runtime, NULL);
}
