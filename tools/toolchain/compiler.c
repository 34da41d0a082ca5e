#include "tools/toolchain/compiler.h"

#include <string.h>

#include "tools/base/paths.h"

#if defined __x86_64__
#define OWN_PROCESSOR "__x86_64__"
#elif defined __aarch64__
#define OWN_PROCESSOR "__aarch64__"
#else
#define OWN_PROCESSOR "__linux__"
#endif

char **words_joined(char *const *first, char *const *second)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_addv(builder, (const char **)first);
    g_strv_builder_addv(builder, (const char **)second);
    return g_strv_builder_end(builder);
}

char *words_as_script(char *const *words)
{
    GString *script = g_string_new(NULL);
    for (; *words; words++) {
        bool is_plain = g_regex_match_simple("^[\\w./:=,+@%-]+$", *words,
                                             G_REGEX_DOLLAR_ENDONLY | G_REGEX_RAW, 0);
        g_autofree char *word = is_plain ? g_strdup(*words) : g_shell_quote(*words);
        g_string_append_printf(script, "%s%s", script->len ? " " : "", word);
    }
    return g_string_free(script, FALSE);
}

/* The last two would have each question write over the user's list of dependencies. */
static char **plain_environment(void)
{
    char **environment = g_environ_setenv(g_get_environ(), "LC_ALL", "C", TRUE);
    environment = g_environ_unsetenv(environment, "DEPENDENCIES_OUTPUT");
    return g_environ_unsetenv(environment, "SUNPRO_DEPENDENCIES");
}

char *compiler_says(char *const *command, char *const *more, GError **error)
{
    g_auto(GStrv) words = words_joined(command, more);
    g_auto(GStrv) environment = plain_environment();
    g_autofree char *output = NULL;
    g_autofree char *messages = NULL;
    int status;
    if (!g_spawn_sync(NULL, words, environment, G_SPAWN_SEARCH_PATH, NULL, NULL, &output, &messages,
                      &status, error))
        return NULL;
    if (status == 0)
        return g_strconcat(output, messages, NULL);
    g_set_error(error, G_SPAWN_ERROR, G_SPAWN_ERROR_FAILED, "%s failed: %s", words[0],
                g_strstrip(messages));
    return NULL;
}

/* How many arguments, from this one on, are an option that chooses the target. */
static int target_option(char *const *argument)
{
    static const char *const with_value[] = {"--sysroot", "-isysroot", "-specs",     "--specs",
                                             "-B",        "-isystem",  "-idirafter", NULL};
    if (g_strv_contains(with_value, *argument))
        return argument[1] ? 2 : 0;
    for (const char *const *name = with_value; *name; name++)
        if (g_str_has_prefix(*argument, *name))
            return 1;
    return g_str_has_prefix(*argument, "-m") || g_str_equal(*argument, "-nostdinc") ||
           g_str_equal(*argument, "-EB") || g_str_equal(*argument, "-EL");
}

char **compiler_for_target(char *const *command, char *const *arguments)
{
    static const char *const passes_one_on[] = {"-Xlinker", "-Xassembler", "-Xpreprocessor", "-o",
                                                NULL};
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    for (; *command; command++)
        if (!g_str_has_prefix(*command, "-fplugin"))
            g_strv_builder_add(builder, *command);
    while (*arguments) {
        int taken = target_option(arguments);
        if (!taken)
            arguments += g_strv_contains(passes_one_on, *arguments) && arguments[1] ? 2 : 1;
        for (; taken > 0; taken--)
            g_strv_builder_add(builder, *arguments++);
    }
    return g_strv_builder_end(builder);
}

static bool defines(const Target *target, const char *name)
{
    g_autofree char *line = g_strdup_printf("#define %s ", name);
    return strstr(target->macros, line);
}

/* A compiler for bare metal may have no C library. */
bool compiler_target(char *const *command, Target *target, GError **error)
{
    *target = (Target){.kind = TARGET_BARE};
    target->macros = compiler_says(
        command, WORDS("-w", "-E", "-dM", "-xc", "-include", "features.h", "-"), NULL);
    bool has_library = target->macros;
    if (!has_library)
        target->macros = compiler_says(command, WORDS("-w", "-E", "-dM", "-xc", "-"), error);
    if (!target->macros || !defines(target, "__linux__"))
        return target->macros;
    if (!has_library) {
        g_set_error(error, G_SPAWN_ERROR, G_SPAWN_ERROR_FAILED,
                    "%s finds no headers of a C library for this target", command[0]);
        return false;
    }
    target->is_narrow = !defines(target, "__LP64__");
    target->is_musl = !defines(target, "__GLIBC__");
    bool is_native = !target->is_narrow && !target->is_musl && defines(target, OWN_PROCESSOR);
    target->kind = is_native ? TARGET_NATIVE : TARGET_LINUX;
    return true;
}

void target_clear(Target *target)
{
    g_clear_pointer(&target->macros, g_free);
}

/* GCC lists each command that it would run on a line that starts with a space. */
static bool runs_linker(const char *line)
{
    g_auto(GStrv) words = NULL;
    return *line == ' ' && g_shell_parse_argv(line, NULL, &words, NULL) &&
           (g_str_has_suffix(words[0], "collect2") || g_str_has_suffix(words[0], "ld"));
}

char **compiler_link_options(char *const *command, char *const *arguments)
{
    static const char start[] = "COLLECT_GCC_OPTIONS=";
    g_auto(GStrv) dry = words_joined(WORDS("-###"), arguments);
    g_autofree char *plan = compiler_says(command, dry, NULL);
    g_auto(GStrv) lines = g_strsplit(plan ? plan : "", "\n", -1);
    const char *latest = "";
    char **options = NULL;
    for (char **line = lines; *line && !options; line++) {
        if (g_str_has_prefix(*line, start))
            latest = *line + strlen(start);
        else if (runs_linker(*line) && !g_shell_parse_argv(latest, NULL, &options, NULL))
            options = g_new0(char *, 1);
    }
    return options;
}

bool compiler_links(char *const *command, char *const *arguments)
{
    g_auto(GStrv) options = compiler_link_options(command, arguments);
    return options;
}
