#include "tools/coverage/graphs/components.h"

#include <string.h>

#include "plugin/common/globs.h"
#include "tools/base/messages.h"
#include "tools/base/paths.h"
#include "tools/base/text.h"

typedef struct {
    const char *name, *glob;
} Rule;

struct ComponentRules {
    GArray *list;          /* Rule */
    const char *directory; /* that the globs start from */
    bool by_directory;
};

static bool read_text(Pool *pool, const char *text, const Sources *sources, GArray *list,
                      GError **error)
{
    const char *equals = strchr(text, '=');
    if (!equals || equals == text || !equals[1])
        return WRONG_CALL(error, "--component takes NAME=GLOB[,GLOB...], not '%s'", text);
    const char *name = pool_take(pool, text_to_line(text, equals - text));
    char **globs = pool_keep(pool, g_strsplit(equals + 1, ",", -1), (GDestroyNotify)g_strfreev);
    for (; *globs; globs++) {
        if (!**globs || !sources_match(sources, *globs, NULL))
            return WRONG_CALL(error, "--component %s: '%s' matches no source file", name, *globs);
        g_array_append_vals(list, &(Rule){name, *globs}, 1);
    }
    return true;
}

const ComponentRules *component_rules_read(Pool *pool, char **texts, bool by_directory,
                                           const Sources *sources, GError **error)
{
    GArray *list = pool_array(pool, sizeof(Rule));
    for (; texts && *texts; texts++)
        if (!read_text(pool, *texts, sources, list, error))
            return NULL;
    return POOL_MAKE(pool, ComponentRules, list, pool_take(pool, path_resolve(".")), by_directory);
}

char *component_name(const ComponentRules *rules, const SourceFile *file)
{
    EACH_ELEMENT (const Rule, rule, rules->list)
        if (glob_matches_path(rule->glob, file->absolute, rules->directory))
            return g_strdup(rule->name);
    return rules->by_directory ? g_path_get_dirname(file->name) : g_strdup(file->name);
}
