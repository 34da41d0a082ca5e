#include "tools/cli/reporting.h"

#include <string.h>

#include "tools/coverage/criteria/exclusions.h"
#include "tools/coverage/evidence/excuses.h"
#include "tools/coverage/model/identity.h"

int choose_name(const char *text, const char *const *names, int count, const char *what,
                GError **error)
{
    g_autofree char *spelling = g_strstrip(g_ascii_strdown(text ? text : *names, -1));
    g_autoptr(GString) choices = g_string_new(NULL);
    for (int i = 0; i < count; i++) {
        if (strcmp(names[i], spelling) == 0)
            return i;
        g_string_append_printf(choices, "%s%s", i ? ", " : "", names[i]);
    }
    (void)WRONG_CALL(error, "'%s' is not %s; choose from %s", text, what, choices->str);
    return -1;
}

int choose_format(const char *format, const char *output, const char *const *names, int count,
                  GError **error)
{
    if (format)
        return choose_name(format, names, count, "a format", error);
    const char *extension = output ? strrchr(output, '.') : NULL;
    int implied = extension ? choose_name(extension + 1, names, count, "", NULL) : -1;
    return MAX(implied, 0);
}

const char *choose_database(const char *option)
{
    const char *path = option ? option : g_getenv("BLKFLOW_DB");
    return path && *path ? path : "blkflow.blkdb";
}

bool check_option_uses(const OptionUse *uses, const char *what, GError **error)
{
    for (; uses->name; uses++)
        if (uses->is_given && !uses->fits)
            return WRONG_CALL(error, "%s does not go with %s", uses->name, what);
    return true;
}

bool parse_limit(const char *option, const char *text, uint64_t *limit, GError **error)
{
    *limit = UINT64_MAX;
    return !text || g_ascii_string_to_unsigned(text, 10, 1, UINT64_MAX, limit, NULL) ||
           WRONG_CALL(error, "%s takes a whole number from 1 up, not '%s'", option, text);
}

char **split_values(char **values)
{
    g_autofree char *joined = values ? g_strjoinv(",", values) : NULL;
    if (joined && !*joined)
        return g_strdupv(values);
    return g_strsplit(joined ? joined : "", ",", -1);
}

bool parse_criteria(char **values, GPtrArray *found, GError **error)
{
    g_auto(GStrv) names = split_values(values);
    if (values)
        g_ptr_array_set_size(found, 0);
    for (char **name = names; *name; name++)
        if (!criteria_add(found, *name, error))
            return false;
    return true;
}

bool parse_seconds(const char *option, const char *text, double *seconds, GError **error)
{
    const double longest = 1e9;
    char *end = NULL;
    *seconds = text ? g_ascii_strtod(text, &end) : *seconds;
    return !text || (end != text && !*end && *seconds > 0 && *seconds <= longest) ||
           WRONG_CALL(error, "%s needs a number of seconds above 0, not '%s'", option, text);
}

GPtrArray *choose_functions(const Coverage *coverage, char **globs, GError **error)
{
    g_autoptr(GPtrArray) chosen = g_ptr_array_new();
    g_autoptr(GHashTable) used = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < coverage->functions->len; i++) {
        if (((const Function *)coverage->functions->pdata[i])->traits & FUNCTION_INITIALIZER)
            continue;
        bool matches = !globs;
        for (char **glob = globs; glob && *glob; glob++)
            if (function_is_named(coverage->functions->pdata[i], *glob)) {
                g_hash_table_add(used, glob);
                matches = true;
            }
        if (matches)
            g_ptr_array_add(chosen, coverage->functions->pdata[i]);
    }
    for (char **glob = globs; glob && *glob; glob++)
        if (!g_hash_table_contains(used, glob)) {
            (void)WRONG_CALL(error, NO_SUCH_FUNCTION, *glob);
            return NULL;
        }
    return g_steal_pointer(&chosen);
}

static bool check_path_maps(char **maps, GError **error)
{
    for (; maps && *maps; maps++)
        if (!strchr(*maps, '='))
            return WRONG_CALL(error, "--path-map takes OLD=NEW, not '%s'", *maps);
    return true;
}

static bool check_directories(char **directories, GError **error)
{
    for (; directories && *directories; directories++)
        if (!g_file_test(*directories, G_FILE_TEST_IS_DIR))
            return WRONG_CALL(error, "--build-dir: %s is not a directory", *directories);
    return true;
}

bool coverage_excuse(Coverage *coverage, const CoverageOptions *options, GError **error)
{
    if (!options->no_markers)
        exclusions_read(coverage);
    return options->no_excuses || excuses_apply(coverage, options->excuses, error);
}

Coverage *coverage_load(char *const *paths, const CoverageOptions *options, Inputs **inputs,
                        GError **error)
{
    if (!check_path_maps(options->sources.path_maps, error) ||
        !check_directories(options->build_directories, error))
        return NULL;
    *inputs = inputs_read(paths, options->baselines, error);
    if (!*inputs)
        return NULL;
    g_autoptr(Coverage) coverage = coverage_new(*inputs, options, error);
    if (!*error)
        coverage_excuse(coverage, options, error);
    print_warnings(coverage, 0);
    return *error ? NULL : g_steal_pointer(&coverage);
}
