/* The command line of the oracle for the criteria between functions.
 *
 *   oracle SEED [--size N]
 *       writes declarations.h, a.c, b.c and c.c, and beside them the arguments of each run, the
 *       output that the runs must give and the facts that blkflow must report: runs,
 *       output.expected, facts.expected
 *   oracle tank RUN...
 *       the same for the worked example; each RUN is "ARGC AMOUNT" */
#include "../../dice.h"
#include "facts.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    DEFAULT_SIZE = 12,
    RUNS = 3,
    NUMBERS_PER_RUN = 7,
    LARGEST_NUMBER = 6,
};

static int parse_number(const char *text)
{
    gint64 number = 0;
    if (!g_ascii_string_to_signed(text, 10, 0, G_MAXINT, &number, NULL)) {
        fprintf(stderr, "oracle: not a number: %s\n", text);
        exit(2);
    }
    return (int)number;
}

static void save(const char *path, const char *text)
{
    if (!g_file_set_contents_full(path, text, -1, G_FILE_SET_CONTENTS_NONE, 0666, NULL)) {
        fprintf(stderr, "oracle: cannot write %s\n", path);
        exit(1);
    }
}

static char **draw_runs(uint64_t dice)
{
    char **runs = g_new0(char *, RUNS + 1);
    for (int i = 0; i < RUNS; i++) {
        GString *run = g_string_new(NULL);
        for (int j = 0; j < NUMBERS_PER_RUN; j++)
            g_string_append_printf(run, "%s%d", j ? " " : "", (int)roll(&dice, LARGEST_NUMBER + 1));
        runs[i] = g_string_free(run, false);
    }
    return runs;
}

static char *interpret(const struct program *program, const char *run, GHashTable *events)
{
    g_auto(GStrv) words = g_strsplit(run, " ", -1);
    int numbers[NUMBERS_PER_RUN] = {0}, count = 0;
    for (; count < NUMBERS_PER_RUN && words[count]; count++)
        numbers[count] = parse_number(words[count]);
    return run_program(program, numbers, MAX(count, 1), events);
}

static void write_folder(const struct program *program, char **runs)
{
    save("declarations.h", print_header(program));
    for (int file = 0; file < FILES; file++)
        save(file_names[file], print_file(program, file));
    GHashTable *events = new_events();
    GString *arguments = g_string_new(NULL), *output = g_string_new(NULL);
    for (; *runs; runs++) {
        g_string_append_printf(arguments, "%s\n", *runs);
        g_string_append(output, interpret(program, *runs, events));
    }
    save("runs", arguments->str);
    save("output.expected", output->str);
    save("facts.expected", derive_facts(program, events));
}

int main(int argc, char **argv)
{
    if (argc > 1 && g_str_equal(argv[1], "tank")) {
        write_folder(tank_program(), argv + 2);
    } else if (argc == 2 || (argc == 4 && g_str_equal(argv[2], "--size"))) {
        int seed = parse_number(argv[1]);
        write_folder(generate_program(seed, argc == 4 ? parse_number(argv[3]) : DEFAULT_SIZE),
                     draw_runs((uint64_t)seed));
    } else {
        fputs("usage: oracle SEED [--size N] | oracle tank RUN...\n", stderr);
        return 2;
    }
    return 0;
}
