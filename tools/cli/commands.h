/* The commands of `blkflow`, and what they share.
 *
 * To add a command, write its file, declare it here and give it a row in main.c. It gets its own
 * name as argv[0] and returns a Status. Results go to standard output, the rest to standard error.
 */
#ifndef BLKFLOW_CLI_COMMANDS_H
#define BLKFLOW_CLI_COMMANDS_H

#include <glib.h>
#include <stdbool.h>

#include "tools/base/messages.h"

int command_analyze(int argc, char **argv);
int command_cc(int argc, char **argv);
int command_cxx(int argc, char **argv);
int command_doctor(int argc, char **argv);
int command_env(int argc, char **argv);
int command_excuse(int argc, char **argv);
int command_flow(int argc, char **argv);
int command_graph(int argc, char **argv);
int command_import(int argc, char **argv);
int command_mark(int argc, char **argv);
int command_merge(int argc, char **argv);
int command_metrics(int argc, char **argv);
int command_minimize(int argc, char **argv);
int command_msc(int argc, char **argv);
int command_next(int argc, char **argv);
int command_plan(int argc, char **argv);
int command_qualify(int argc, char **argv);
int command_run(int argc, char **argv);
int command_runtime(int argc, char **argv);
int command_select(int argc, char **argv);
int command_suspects(int argc, char **argv);
int command_tests(int argc, char **argv);
int command_trace(int argc, char **argv);
int command_values(int argc, char **argv);

/* What --help says about a command. */
typedef struct {
    const char *operands; /* as in "[DB...]"; may be NULL */
    const char *summary;
    const char *epilogue;    /* examples, after the options; may be NULL */
    bool options_come_first; /* the first operand ends them, as when it names a program */
} Usage;

/* Takes the options in `entries` (which may be NULL) and a "--" that ends them out of argv, and
 * leaves argv[0] and the operands. Answers --help and exits. After a wrong call it complains and
 * returns false. Declare text options as G_OPTION_ARG_FILENAME, which keeps their bytes. */
bool parse_options(const Usage *usage, const GOptionEntry *entries, int *argc, char ***argv);

/* The work of a command. It is false with the error set after a wrong call or bad input, and false
 * without if a gate, check or test has failed. `operands` ends in NULL. */
typedef bool CommandAction(void *options, char **operands, GError **error);

/* A whole command: parses the options, calls the action, complains of its error, and frees the
 * texts that `entries` were given. */
Status run_action(const Usage *usage, const GOptionEntry *entries, int argc, char **argv,
                  CommandAction *action, void *options);

/* Frees the texts that parse_options has given to these. */
void free_options(const GOptionEntry *entries);

#endif
