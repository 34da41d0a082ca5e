/* The `blkflow` program: picks a command by its first argument, or by the name that it was
 * started under, so that a link named blkflow-analyze is `blkflow analyze`. */
#include <errno.h>
#include <locale.h>
#include <stdio.h>
#include <string.h>

#include "tools/base/out_of_memory.h"
#include "tools/cli/commands.h"

typedef struct {
    const char *name;
    int (*run)(int argc, char **argv);
    const char *job;
} CommandRow;

static const CommandRow commands[] = {
    {"analyze", command_analyze, "report what the recorded runs covered"},
    {"next", command_next, "list the tests to write next"},
    {"excuse", command_excuse, "justify a gap in a file, outside the source"},
    {"cc", command_cc, "run gcc with the plugin; stands in for CC"},
    {"c++", command_cxx, "run g++ with the plugin; stands in for CXX"},
    {"env", command_env, "print the settings that let a shell find the plugin and the runtime"},
    {"run", command_run, "run a command and record every instrumented process under it"},
    {"import", command_import, "record what firmware ran, from a console log or a memory image"},
    {"runtime", command_runtime, "print the path of the static runtime for a compiler's target"},
    {"mark", command_mark, "begin or end a test in processes that are running"},
    {"merge", command_merge, "make one database from many"},
    {"graph", command_graph, "draw control flow, data flow, calls, coupling or overrides"},
    {"values", command_values, "tell where a read's values came from, or who read a store"},
    {"metrics", command_metrics, "list complexity beside coverage"},
    {"trace", command_trace, "list the nodes that a run passed, in order"},
    {"tests", command_tests, "list the tests, or those that reach a line"},
    {"select", command_select, "choose the tests that a change can affect, and repeat them"},
    {"minimize", command_minimize, "choose the fewest tests with the same coverage"},
    {"suspects", command_suspects, "rank code by how well it explains the failed tests"},
    {"msc", command_msc, "build a test suite from an event structure, as charts or plans"},
    {"plan", command_plan, "check, run and draw system tests that are written as graphs"},
    {"flow", command_flow, "check, test and draw the data flows through components"},
    {"qualify", command_qualify, "check blkflow with your compiler, options and target"},
    {"doctor", command_doctor, "say why there is no data, and what to do"},
};

static const CommandRow *find_command(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
        if (strcmp(commands[i].name, name) == 0)
            return &commands[i];
    return NULL;
}

static void print_help(FILE *out)
{
    fputs("Usage: blkflow COMMAND [ARGUMENT...]\n\n"
          "Block, branch and data-flow coverage for programs built with GCC.\n\n"
          "Commands:\n",
          out);
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
        fprintf(out, "  %-9s %s\n", commands[i].name, commands[i].job);
    fputs("\nExample:\n"
          "  blkflow cc -O2 prog.c -o prog\n"
          "  blkflow run -- ./prog\n"
          "  blkflow analyze\n\n"
          "'blkflow COMMAND --help' describes a command; 'blkflow --version' gives the version.\n",
          out);
}

static int run_command(const CommandRow *command, int argc, char **argv)
{
    g_autofree char *name = g_strconcat("blkflow ", command->name, NULL);
    g_set_prgname(name);
    argv[0] = (char *)command->name;
    return command->run(argc, argv);
}

static int dispatch(int argc, char **argv)
{
    const char *first = argc > 1 ? argv[1] : "";
    if (strcmp(first, "--version") == 0) {
        puts("blkflow " BLKFLOW_VERSION);
        return STATUS_OK;
    }

    g_autofree char *program = g_path_get_basename(argv[0]);
    const CommandRow *command = NULL;
    if (g_str_has_prefix(program, "blkflow-"))
        command = find_command(program + strlen("blkflow-"));
    if (command)
        return run_command(command, argc, argv);

    command = find_command(first);
    if (command)
        return run_command(command, argc - 1, argv + 1);
    if (strcmp(first, "--help") == 0 || strcmp(first, "-h") == 0 || strcmp(first, "help") == 0) {
        print_help(stdout);
        return STATUS_OK;
    }
    if (argc > 1)
        complain("'%s' is not a command; see 'blkflow --help'", first);
    else
        print_help(stderr);
    return STATUS_BAD_INPUT;
}

int main(int argc, char **argv)
{
    /* Only the character set follows the locale: figures look the same everywhere. */
    setlocale(LC_CTYPE, "");
    out_of_memory_exits_with(STATUS_BAD_INPUT);
    int status = dispatch(argc, argv);
    if (fflush(stdout) != 0 || ferror(stdout)) {
        complain("cannot write to standard output: %s", g_strerror(errno));
        return STATUS_BAD_INPUT;
    }
    return status;
}
