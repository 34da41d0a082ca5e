#include "tools/qualify/setup.h"

#include <string.h>

#include "tools/base/messages.h"
#include "tools/base/paths.h"
#include "tools/firmware/linking.h"

#define PLUGIN_OPTION "-fplugin-arg-blkflow-"

/* As in `ccache gcc start.c -O2`, whose flags start with a source. */
static bool is_flag(const char *word)
{
    return *word == '-' || *word == '@' ||
           (g_file_test(word, G_FILE_TEST_IS_REGULAR) &&
            !g_file_test(word, G_FILE_TEST_IS_EXECUTABLE)) ||
           g_regex_match_simple("\\.(c|cc|cpp|[sSoa]|ld)$", word, 0, 0);
}

static bool has_flag(const Setup *setup, const char *flag)
{
    return g_strv_contains((const char *const *)setup->flags, flag);
}

static bool check_flags(const Setup *setup, GError **error)
{
    static const char *const own[] = {"-c", "-S", "-E", "-o", "-shared", NULL};
    for (char **flag = setup->flags; *flag; flag++) {
        if (g_strv_contains(own, *flag))
            return WRONG_CALL(error, "leave out %s: qualify links programs, and names them", *flag);
        if (g_str_has_prefix(*flag, "-fplugin=") && strstr(path_last_name(*flag), "blkflow"))
            return WRONG_CALL(error, "leave out %s: qualify adds this installation's plugin",
                              *flag);
    }
    return true;
}

static bool is_identifier(const char *name)
{
    return !name || g_regex_match_simple("^[A-Za-z_]\\w*$", name, G_REGEX_DOLLAR_ENDONLY, 0);
}

static bool check_target(const Setup *setup, GError **error)
{
    g_autofree char *cross = bare_compiler("gcc");
    bool is_bare = setup->target.kind == TARGET_BARE;
    if (is_bare && !cross)
        return WRONG_CALL(error,
                          "%s is for bare metal; use the blkflow of 'make install TARGET_CC=%s'",
                          setup->compiler[0], setup->compiler[0]);
    if (!is_bare && cross)
        return WRONG_CALL(error, "this blkflow is for %s, and %s is for Linux", cross,
                          setup->compiler[0]);
    if (is_bare && !setup->run)
        return WRONG_CALL(error, "firmware needs --run, with a command that prints its console");
    if (!is_bare && (setup->writer || setup->prepare))
        return WRONG_CALL(error, "--writer and --prepare are for firmware");
    return (is_identifier(setup->writer) && is_identifier(setup->prepare)) ||
           WRONG_CALL(error, "--writer and --prepare take the name of a function");
}

static void meet(Setup *setup, const char *need, bool is_met)
{
    if (is_met)
        g_ptr_array_add(setup->needs, (char *)need);
}

/* As doc/compiling.md has it: `program` and `paths` add up, and any other replaces all before it.
 */
static void read_levels(Setup *setup)
{
    bool has_flow = true, has_paths = false, has_program = false;
    for (char **flag = setup->flags; *flag; flag++) {
        if (!g_str_has_prefix(*flag, PLUGIN_OPTION "level="))
            continue;
        g_autofree char *list = g_ascii_strdown(strchr(*flag, '=') + 1, -1);
        g_auto(GStrv) levels = g_strsplit_set(list, ",+", -1);
        for (char **level = levels; *level; level++) {
            bool is_paths = g_str_equal(*level, "paths"),
                 is_program = g_str_equal(*level, "program");
            has_flow = !g_str_equal(*level, "blocks");
            has_paths = is_paths || (has_paths && is_program);
            has_program = is_program || (has_program && is_paths);
        }
    }
    meet(setup, "flow", has_flow);
    meet(setup, "paths", has_paths);
    meet(setup, "program", has_program);
    meet(setup, "shadow", has_program && setup->target.kind != TARGET_BARE);
}

static void read_needs(Setup *setup)
{
    bool is_linux = setup->target.kind != TARGET_BARE;
    const char *counters = is_linux ? "thread" : "hit";
    for (char **flag = setup->flags; *flag; flag++)
        if (g_str_has_prefix(*flag, PLUGIN_OPTION "counters="))
            counters = strchr(*flag, '=') + 1;
    setup->has_counts = g_ascii_strcasecmp(counters, "hit") != 0;
    bool has_gcov = has_flag(setup, "--coverage") || has_flag(setup, "-fprofile-arcs");
    bool may_race =
        g_ascii_strcasecmp(counters, "plain") == 0 || (has_gcov && !has_flag(setup, "-pthread"));
    bool is_cxx = strstr(path_last_name(setup->compiler[g_strv_length(setup->compiler) - 1]), "++");
    meet(setup, "-", true);
    meet(setup, "linux", is_linux);
    meet(setup, "threads", is_linux && setup->has_counts && !may_race);
    meet(setup, "c++", is_cxx);
    meet(setup, "exceptions", is_cxx && is_linux && !has_flag(setup, "-fno-exceptions"));
    read_levels(setup);
}

bool setup_read(Setup *setup, char *const *words, GError **error)
{
    guint count = 0;
    while (words[count] && (count == 0 ? **words != '-' : !is_flag(words[count])))
        count++;
    if (count == 0)
        return WRONG_CALL(error, "qualify needs a compiler; see 'blkflow qualify --help'");
    if (g_str_equal(path_last_name(words[0]), "blkflow"))
        return WRONG_CALL(error, "name the compiler itself, as in 'blkflow qualify -- gcc -O2'");
    setup->compiler = g_new0(char *, count + 1);
    for (guint i = 0; i < count; i++)
        setup->compiler[i] = g_strdup(words[i]);
    setup->flags = g_strdupv((char **)words + count);
    setup->needs = g_ptr_array_new();
    g_auto(GStrv) chosen = compiler_for_target(setup->compiler, setup->flags);
    if (!check_flags(setup, error) || !compiler_target(chosen, &setup->target, error) ||
        !check_target(setup, error) ||
        !(setup->version = compiler_says(setup->compiler, WORDS("--version"), error)))
        return false;
    setup->version[strcspn(setup->version, "\n")] = '\0';
    read_needs(setup);
    return true;
}

void setup_clear(Setup *setup)
{
    g_strfreev(setup->compiler);
    g_strfreev(setup->flags);
    g_free(setup->version);
    target_clear(&setup->target);
    g_clear_pointer(&setup->needs, g_ptr_array_unref);
}

const char *setup_lacks(const Setup *setup, const char *need)
{
    static const char *const meanings[][2] = {
        {"flow", "level=flow"},       {"paths", "level=paths"},
        {"program", "level=program"}, {"shadow", "level=program on Linux"},
        {"linux", "Linux"},           {"threads", "Linux, and exact counts in threads"},
        {"c++", "a C++ compiler"},    {"exceptions", "C++ exceptions on Linux"},
    };
    if (g_ptr_array_find_with_equal_func(setup->needs, need, g_str_equal, NULL))
        return NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(meanings); i++)
        if (g_str_equal(meanings[i][0], need))
            return meanings[i][1];
    g_assert_not_reached();
}
