/* The oracle's command line.
 *
 *   oracle [--size N] [--without FEATURE,...] [--calls N] [--path-limit N] SEED
 *       writes program.c, and beside it the arguments to run it with, the output that it must
 *       give, the facts that blkflow must report and the calls that it must trace: arguments,
 *       output.expected, facts.expected, calls.expected
 *   oracle --example NAME [ARGUMENT...]
 *       prints the facts of a worked example, after as many calls as there are arguments for */
#include "generate.h"
#include "graph.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    FEATURE_PERCENT = 70,
    DEFAULT_PATH_LIMIT = 10000,
    ATTEMPTS_PER_CALL = 4,
};

struct options {
    int size, calls;
    int path_limit; /* 0 for the default level */
    char *without, *example;
};

static const char *const feature_names[FEATURE_COUNT] = {
    [FEATURE_GOTO] = "goto",         [FEATURE_JUMP_IN] = "jump-in", [FEATURE_DEAD] = "dead",
    [FEATURE_CONSTANT] = "constant", [FEATURE_STOP] = "stop",       [FEATURE_UNSET] = "unset",
    [FEATURE_STATIC] = "static",     [FEATURE_ARRAY] = "array",     [FEATURE_MEMBER] = "member",
    [FEATURE_ADDRESS] = "address",   [FEATURE_EFFECT] = "effect",   [FEATURE_VALUE] = "value",
    [FEATURE_NESTED] = "nested",     [FEATURE_IDIOM] = "idiom",     [FEATURE_COMMA] = "comma",
    [FEATURE_SHADOW] = "shadow",     [FEATURE_LAYOUT] = "layout",   [FEATURE_FLAG] = "flag",
};

G_NORETURN static void refuse(const char *problem, const char *word)
{
    fprintf(stderr, "oracle: %s: %s\n", problem, word);
    exit(2);
}

static int parse_number(const char *text)
{
    gint64 number = 0;
    if (!g_ascii_string_to_signed(text, 10, G_MININT, G_MAXINT, &number, NULL))
        refuse("not a number", text);
    return (int)number;
}

static unsigned parse_features(const char *list)
{
    unsigned features = 0;
    g_auto(GStrv) names = g_strsplit(list, ",", -1);
    for (char **name = names; *name; name++) {
        int feature = 0;
        while (feature < FEATURE_COUNT && !g_str_equal(*name, feature_names[feature]))
            feature++;
        if (feature == FEATURE_COUNT)
            refuse("no such feature", *name);
        features |= 1U << feature;
    }
    return features;
}

static unsigned draw_features(GRand *random)
{
    unsigned features = 0;
    for (int feature = 0; feature < FEATURE_COUNT; feature++)
        if (g_rand_int_range(random, 0, 100) < FEATURE_PERCENT)
            features |= 1U << feature;
    return features;
}

static void save(const char *path, const char *text)
{
    GError *error = NULL;
    if (!g_file_set_contents_full(path, text, -1, G_FILE_SET_CONTENTS_NONE, 0666, &error))
        refuse("cannot write", error->message);
}

/* Returns the source. */
static char *prepare(struct program *program)
{
    char *source = print_program(program);
    for (guint i = 0; i < program->functions->len; i++) {
        struct function *function = program->functions->pdata[i];
        function->graph = lower_function(function);
    }
    return source;
}

static char *derive_facts(const struct program *program, guint path_limit)
{
    GString *facts = g_string_new("");
    for (guint i = 0; i < program->functions->len; i++) {
        struct graph *graph = ((struct function *)program->functions->pdata[i])->graph;
        find_nodes_and_edges(graph);
        find_pairs(graph);
        write_facts(graph, path_limit, facts);
    }
    return g_string_free(facts, false);
}

static char *list_calls(const struct program *program)
{
    GString *calls = g_string_new("");
    for (guint i = 0; i < program->functions->len; i++)
        write_calls_in_order(((struct function *)program->functions->pdata[i])->graph, calls);
    return g_string_free(calls, false);
}

static void make_random_calls(const struct program *program, GRand *random, int most)
{
    struct machine *machine = new_machine(program);
    g_autoptr(GString) words = g_string_new("");
    g_autoptr(GString) output = g_string_new("");
    int wanted = g_rand_int_range(random, most / 4, most + 1);
    for (int attempts = wanted * ATTEMPTS_PER_CALL; attempts > 0 && wanted > 0; attempts--) {
        int entry = g_rand_int_range(random, 0, (int)program->functions->len);
        const struct function *function = program->functions->pdata[entry];
        int arguments[MAX_OPERANDS] = {g_rand_int_range(random, 0, 5)};
        arguments[1] = g_rand_int_range(random, -2, 7);
        arguments[2] = g_rand_int_range(random, -2, 7);
        g_autofree char *line = function->is_entry ? try_call(machine, function, arguments) : NULL;
        if (!line)
            continue;
        g_string_append_printf(words, "%d\n%d\n%d\n%d\n", entry, arguments[0], arguments[1],
                               arguments[2]);
        g_string_append(output, line);
        wanted--;
    }
    save("arguments", words->str);
    save("output.expected", output->str);
}

static void write_random_case(int seed, const struct options *options)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    unsigned features = draw_features(random) & ~parse_features(options->without);
    struct program *program = generate_program(random, features, options->size);
    save("program.c", prepare(program));
    make_random_calls(program, random, options->calls);
    save("facts.expected", derive_facts(program, options->path_limit));
    save("calls.expected", list_calls(program));
}

static void print_example(const char *name, char **words)
{
    struct program *program = example_program(name);
    if (!program)
        refuse("no such example", name);
    prepare(program);
    struct machine *machine = new_machine(program);
    const struct function *function = program->functions->pdata[program->functions->len - 1];
    do {
        int arguments[MAX_OPERANDS] = {0};
        for (guint i = 0; i < function->parameters->len && *words; i++)
            arguments[i] = parse_number(*words++);
        if (!try_call(machine, function, arguments))
            refuse("undefined behaviour", name);
    } while (*words && function->parameters->len);
    fputs(derive_facts(program, DEFAULT_PATH_LIMIT), stdout);
}

int main(int argc, char **argv)
{
    struct options set = {.size = 30, .calls = 32, .without = ""};
    const GOptionEntry entries[] = {
        {"size", 0, 0, G_OPTION_ARG_INT, &set.size, "Statements in a function, at most", "N"},
        {"without", 0, 0, G_OPTION_ARG_STRING, &set.without, "Features to leave out", "NAME,..."},
        {"calls", 0, 0, G_OPTION_ARG_INT, &set.calls, "Calls from the runner, at most", "N"},
        {"path-limit", 0, 0, G_OPTION_ARG_INT, &set.path_limit, "Expect level=paths", "N"},
        {"example", 0, 0, G_OPTION_ARG_STRING, &set.example, "Print the facts of it", "gcd|halve"},
        {0},
    };
    GError *error = NULL;
    g_autoptr(GOptionContext) context = g_option_context_new("SEED");
    g_option_context_add_main_entries(context, entries, NULL);
    if (!g_option_context_parse(context, &argc, &argv, &error))
        refuse("bad option", error->message);
    if (set.example)
        print_example(set.example, argv + 1);
    else if (argc == 2 && set.size > 0 && set.calls > 0 && set.path_limit >= 0)
        write_random_case(parse_number(argv[1]), &set);
    else
        refuse("usage", "oracle [OPTION...] SEED");
    return 0;
}
