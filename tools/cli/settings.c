/* Each line is the name of an option and its values. Whatever could be read in two ways is refused,
 * since a filter or gate that is silently lost changes the verdict of a build. */
#include "tools/cli/settings.h"

#include <string.h>

#include "tools/base/bounded.h"
#include "tools/base/paths.h"
#include "tools/base/text.h"
#include "tools/base/zeroed.h"
#include "tools/cli/reporting.h"
#include "tools/coverage/criteria/gate.h"

/* Each glob is tried on each source. */
enum {
    MOST_VALUES = 10000
};

typedef enum {
    TAKES_GLOBS, /* in which a space or a semicolon may be meant to separate two */
    TAKES_PATHS,
    TAKES_PATH_MAPS,
    TAKES_PATH,
    TAKES_CRITERIA, /* in these three, quotes protect nothing */
    TAKES_GATES,
    TAKES_FILE_GATES,
    TAKES_FLAG,
    TAKES_SWITCH, /* a flag that the command line can turn on too */
} ValueKind;

/* A setting, and where its values go. */
typedef struct {
    const char *name;
    ValueKind kind;
    union {
        char ***list;
        char **path;
        GPtrArray *criteria;
        GArray *gates;
        bool *flag;
        gboolean *option;
    };
} Setting;

typedef struct {
    const Setting *settings;
    int setting_count;
    const char *directory;
    guint value_count;
} Reader;

static bool append(char ***list, char *text)
{
    guint count = *list ? g_strv_length(*list) : 0;
    *list = g_renew(char *, *list, count + 2);
    (*list)[count] = text;
    (*list)[count + 1] = NULL;
    return true;
}

static bool add_path_map(char ***maps, const char *value, const char *directory, GError **error)
{
    g_auto(GStrv) sides = g_strsplit(value, "=", 2);
    if (!sides[1])
        return WRONG_CALL(error, "path-map takes OLD=NEW, not '%s'", value);
    g_autofree char *new = path_resolve_from(directory, g_strchug(sides[1]));
    return append(maps, g_strconcat(g_strchomp(sides[0]), "=", new, NULL));
}

static bool set_flag(const Setting *setting, const char *value, GError **error)
{
    static const char *const words[] = {"yes", "no", "true", "false", "on", "off", "1", "0"};
    int chosen = choose_name(value, words, G_N_ELEMENTS(words), "yes or no", error);
    if (setting->kind == TAKES_SWITCH)
        *setting->option |= chosen % 2 == 0;
    else
        *setting->flag = chosen % 2 == 0;
    return chosen >= 0;
}

static bool set(const Setting *setting, const char *value, const char *directory, GError **error)
{
    switch (setting->kind) {
    case TAKES_GLOBS:
        return append(setting->list, g_strdup(value));
    case TAKES_PATHS:
        return append(setting->list, path_resolve_from(directory, value));
    case TAKES_PATH_MAPS:
        return add_path_map(setting->list, value, directory, error);
    case TAKES_PATH:
        g_free(*setting->path);
        *setting->path = path_resolve_from(directory, value);
        return true;
    case TAKES_CRITERIA:
        return criteria_add(setting->criteria, value, error);
    case TAKES_GATES:
    case TAKES_FILE_GATES:
        return gates_add(setting->gates, value, setting->kind == TAKES_FILE_GATES, error);
    default:
        return set_flag(setting, value, error);
    }
}

static const Setting *find_setting(const Reader *reader, char *name, GError **error)
{
    g_autofree const char **names = ZEROED(const char *, reader->setting_count);
    for (int i = 0; i < reader->setting_count; i++)
        names[i] = reader->settings[i].name;
    int index =
        choose_name(g_strdelimit(name, "_", '-'), names, reader->setting_count, "a setting", error);
    return index < 0 ? NULL : &reader->settings[index];
}

/* Takes one value off the line, with the comma or the comment after it. */
static char *take_value(const char **rest, ValueKind kind, GError **error)
{
    const char *start = *rest;
    bool is_quoted = *start == '"' || *start == '\'';
    const char *end = is_quoted ? strchr(start + 1, *start) : start;
    while (!is_quoted && *end && *end != ',' && !(*end == '#' && g_ascii_isspace(end[-1])))
        end++;
    const char *next = end ? end + is_quoted + strspn(end + is_quoted, " \t") : NULL;
    if (!next || !strchr(",#", *next)) {
        (void)WRONG_CALL(error, "the quotes in '%s' do not enclose a whole value", start);
        return NULL;
    }
    *rest = *next == ',' ? next + 1 + strspn(next + 1, " \t") : "";
    g_autofree char *value = g_strndup(start + is_quoted, end - start - is_quoted);
    if (is_quoted ? strstr(value, ", ")
                  : strpbrk(g_strchomp(value), kind == TAKES_GLOBS ? " \t;\"'\\" : "\"'"))
        (void)WRONG_CALL(error,
                         "'%s' could be read in more than one way; put commas between values, '/' "
                         "between directories, and quotes around a value with odd characters",
                         value);
    else if (!*value)
        (void)WRONG_CALL(error, "a value is empty");
    return *error ? NULL : g_steal_pointer(&value);
}

static bool read_line(Reader *reader, const char *typed, GError **error)
{
    /* Text that is pasted from a web page has no-break spaces. */
    g_auto(GStrv) parts = g_strsplit(typed, "\u00a0", -1);
    g_autofree char *plain = g_strjoinv(" ", parts);
    char *line = plain + strspn(plain, " \t");
    if (strchr("#;", *line))
        return true;
    line += strspn(line, "-");
    g_autofree char *name = g_strndup(line, strcspn(line, " \t=:"));
    const char *rest = line + strlen(name);
    const Setting *setting = find_setting(reader, name, error);
    if (!setting)
        return false;
    if (setting->kind >= TAKES_CRITERIA && setting->kind <= TAKES_FILE_GATES)
        g_strdelimit(line, "\"'", ' ');
    rest += strspn(rest, " \t");
    rest += *rest == '=' || *rest == ':';
    rest += strspn(rest, " \t");
    if (strchr("#", *rest))
        return setting->kind >= TAKES_FLAG ? set_flag(setting, "yes", error)
                                           : WRONG_CALL(error, "%s has no value", setting->name);
    while (!strchr("#", *rest)) {
        if (++reader->value_count > MOST_VALUES)
            return WRONG_CALL(error, "a settings file can have %d values", MOST_VALUES);
        g_autofree char *value = take_value(&rest, setting->kind, error);
        if (!value || !set(setting, value, reader->directory, error))
            return false;
    }
    return true;
}

static bool read_file(const char *path, Settings *settings, CoverageOptions *options,
                      GError **error)
{
    gsize size;
    g_autofree char *text = bounded_read(path, LIMIT_SETTINGS, &size, error);
    g_auto(GStrv) lines = text ? text_lines(path, text, size, error) : NULL;
    g_autofree char *directory = g_path_get_dirname(path);
    SourceOptions *sources = &options->sources;
    sources->settled.directory = path_resolve(directory);
    settings->root = path_resolve(directory);
    g_auto(GStrv) overruled = NULL; /* baselines on the command line replace ours */
    gboolean no_markers = options->no_markers;
    const Setting known[] = {
        {"include", TAKES_GLOBS, .list = &sources->settled.includes},
        {"exclude", TAKES_GLOBS, .list = &sources->settled.excludes},
        {"path-map", TAKES_PATH_MAPS, .list = &sources->path_maps},
        {"debug-dir", TAKES_PATHS, .list = &options->debug_directories},
        {"build-dir", TAKES_PATHS, .list = &options->build_directories},
        {"baseline", TAKES_PATHS, .list = options->baselines ? &overruled : &options->baselines},
        {"excuses", TAKES_PATHS, .list = &options->excuses},
        {"requirements", TAKES_PATHS, .list = &settings->requirements},
        {"root", TAKES_PATH, .path = &settings->root},
        {"criteria", TAKES_CRITERIA, .criteria = settings->criteria},
        {"fail-under", TAKES_GATES, .gates = settings->gates},
        {"fail-under-file", TAKES_FILE_GATES, .gates = settings->gates},
        {"fail-on-lost", TAKES_FLAG, .flag = &settings->fail_on_lost},
        {"fail-on-unverified", TAKES_FLAG, .flag = &settings->fail_on_unverified},
        {"feasible-only", TAKES_FLAG, .flag = &settings->feasible_only},
        {"no-markers", TAKES_SWITCH, .option = &no_markers},
        {"instances", TAKES_SWITCH, .option = &options->keeps_instances},
        {"only-run", TAKES_SWITCH, .option = &options->only_run},
        {"count-failed", TAKES_SWITCH, .option = &options->count_failed},
    };
    Reader reader = {known, G_N_ELEMENTS(known), sources->settled.directory, 0};
    g_autoptr(GError) failure = NULL;
    for (guint i = 0; lines && lines[i]; i++)
        if (!read_line(&reader, lines[i], &failure) && failure) {
            g_autofree char *cause = text_to_short_line(failure->message);
            return WRONG_CALL(error, "%s:%u: %s", path, i + 1, cause);
        }
    options->no_markers = no_markers;
    return lines != NULL;
}

bool settings_read(const SettingsChoice *choice, Settings *settings, CoverageOptions *options,
                   GError **error)
{
    *settings = (Settings){.criteria = g_ptr_array_new(),
                           .gates = g_array_new(false, false, sizeof(Gate)),
                           .options = options};
    if (choice->none)
        return true;
    if (choice->path)
        return read_file(choice->path, settings, options, error);
    /* One above the top of a repository is not this project's. */
    g_autofree char *directory = path_find_above(".", ".blkflow");
    g_autofree char *top = path_find_above(".", ".git");
    if (!directory || (top && !path_below(directory, top)))
        return true;
    g_autofree char *path = g_build_filename(directory, ".blkflow", NULL);
    return read_file(path, settings, options, error);
}

void settings_clear(Settings *settings)
{
    g_free(settings->root);
    g_strfreev(settings->requirements);
    g_clear_pointer(&settings->criteria, g_ptr_array_unref);
    g_clear_pointer(&settings->gates, g_array_unref);
    CoverageOptions *options = settings->options;
    if (!options)
        return;
    SourceOptions *sources = &options->sources;
    char ***lists[] = {&sources->settled.includes,
                       &sources->settled.excludes,
                       &sources->path_maps,
                       &options->debug_directories,
                       &options->build_directories,
                       &options->baselines,
                       &options->excuses};
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        g_strfreev(g_steal_pointer(lists[i]));
    g_clear_pointer(&sources->settled.directory, g_free);
}

void settings_choose_root(Settings *settings, const char *typed)
{
    if (typed)
        g_clear_pointer(&settings->root, g_free);
    if (!typed && !settings->root)
        settings->root = path_find_above(".", ".git");
    if (!settings->root)
        settings->root = path_resolve(typed ? typed : ".");
}
