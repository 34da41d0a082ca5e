#include "tools/data/files/variables.h"

#include <string.h>
#include <unistd.h>

#include "rt/common/settings.h"
#include "tools/base/each.h"
#include "tools/base/paths.h"
#include "tools/base/secrets.h"
#include "tools/data/files/digest.h"

static bool is_bookkeeping(const char *name)
{
    static const char *const names[] = {"_",         "SHLVL",  "PWD",       "OLDPWD",
                                        "MAKEFLAGS", "MFLAGS", "MAKELEVEL", "MAKEOVERRIDES",
                                        "MAKEFILES", NULL};
    return g_str_has_prefix(name, "BLKFLOW_") || g_str_has_prefix(name, "MAKE_TERM") ||
           g_strv_contains(names, name);
}

/* Without what an outer `blkflow run` has added. NULL if nothing else is in it. */
static char *without_runtime(const char *list)
{
    g_auto(GStrv) items = g_strsplit(list, ":", -1);
    GString *rest = g_string_new(NULL);
    for (char **item = items; *item; item++)
        if (!g_str_equal(path_last_name(*item), RUNTIME_NAME) &&
            !g_str_equal(*item, SANITIZER_OPTION) &&
            !g_str_equal(*item, setting_name(SETTING_PRELOAD)))
            g_string_append_printf(rest, "%s:", *item);
    return g_string_free(rest, rest->len == 0);
}

uint64_t variable_digest(const char *name, const char *value, const Moves *back)
{
    bool has_runtime = g_str_equal(name, setting_name(SETTING_PRELOAD)) ||
                       g_str_equal(name, setting_name(SETTING_SANITIZER)) ||
                       g_str_equal(name, EMULATOR_VARIABLE);
    g_autofree char *own = value && has_runtime ? without_runtime(value) : g_strdup(value);
    if (!own || is_bookkeeping(name))
        return 0;
    g_autofree char *shown = redact_value(name, own, NULL);
    return 1 + text_digest(shown, back) % UINT16_MAX;
}

static void add_entry(Facts *variables, const char *entry)
{
    const char *sign = strchr(entry, '=');
    g_autofree char *name = sign ? g_strndup(entry, sign - entry) : NULL;
    uint64_t digest = name ? variable_digest(name, sign + 1, NULL) : 0;
    if (digest)
        facts_add(variables, FACT_VARIABLE, name, digest);
}

Facts *present_variables(void)
{
    Facts *variables = facts_new();
    g_auto(GStrv) entries = g_get_environ();
    for (char **entry = entries; *entry; entry++)
        add_entry(variables, *entry);
    facts_sort(variables);
    return variables;
}

static void append_entry(GString *entries, const char *entry)
{
    g_autofree char *name = g_strndup(entry, strcspn(entry, "="));
    if (*name && !is_bookkeeping(name))
        g_string_append_len(entries, entry, (gssize)strlen(entry) + 1);
}

/* If the parent's cannot be read, all count as set for the one test. */
GString *variable_entries(pid_t parent, bool has_harness)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/environ", parent);
    g_autofree char *ambient = NULL;
    gsize size = 0;
    g_file_get_contents(path, &ambient, &size, NULL);
    GString *entries = g_string_new(NULL);
    for (gsize at = 0; at < size; at += strlen(ambient + at) + 1)
        append_entry(entries, ambient + at);
    g_string_append_c(entries, '\0');
    for (char **entry = environ; *entry && !has_harness; entry++)
        append_entry(entries, *entry);
    return entries;
}

Facts *variable_facts(const GString *entries)
{
    Facts *facts = facts_new();
    g_autoptr(GArray) ambient = facts_new();
    g_autoptr(GHashTable) inherited = g_hash_table_new(g_str_hash, g_str_equal);
    char *entry = entries->str;
    for (; *entry; entry += strlen(entry) + 1)
        if (g_hash_table_add(inherited, entry))
            add_entry(ambient, entry);
    facts_sort(ambient);
    fact_set_detail(facts_add(facts, FACT_AMBIENT, "", 0), facts_pack(ambient));
    for (entry++; *entry; entry += strlen(entry) + 1)
        if (!g_hash_table_contains(inherited, entry))
            add_entry(facts, entry);
    EACH_ELEMENT (const Fact, variable, ambient)
        if (!g_getenv(variable->text))
            facts_add(facts, FACT_VARIABLE, variable->text, 0);
    return facts;
}
