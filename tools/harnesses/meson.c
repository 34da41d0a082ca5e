/* Meson tells a wrapper the command of a test, but not its name. So it is looked for, by that and
 * its environment, in the build's list of tests. */
#include <json.h>
#include <string.h>
#include <sys/stat.h>

#include "tools/base/bounded.h"
#include "tools/base/messages.h"
#include "tools/base/paths.h"
#include "tools/data/builds/build_trees.h"
#include "tools/harnesses/asking.h"

enum {
    SKIP_STATUS = 77,
    ERROR_STATUS = 99,
    LONGEST_NAMES = 100000 /* bytes, on one command line */
};

/* Whether a test should fail: '0', '1', or '?' if that is unknown. */
typedef int Expectation;

/* Tests that a wrapper cannot tell apart share one. */
typedef struct {
    json_object *entry; /* of the first */
    const char *name;
    GString *definition;
    Expectation expectation;
    GPtrArray *entries; /* json_object */
} MesonTest;

static const char *text_in(json_object *object, const char *key)
{
    const char *text = json_object_get_string(json_object_object_get(object, key));
    return text ? text : "";
}

static json_object *list_in(json_object *object, const char *key, size_t *length)
{
    json_object *list = json_object_object_get(object, key);
    *length = json_object_is_type(list, json_type_array) ? json_object_array_length(list) : 0;
    return list;
}

static json_object *read_info(Pool *pool, const char *directory, const char *name, GError **error)
{
    const char *path = pool_text(pool, "%s/meson-info/%s", directory, name);
    g_autoptr(GError) failure = NULL;
    g_autofree char *text = bounded_read(path, LIMIT_JSON, NULL, &failure);
    json_object *list = text ? parse_json(pool, text) : NULL;
    if (json_object_is_type(list, json_type_array))
        return list;
    if (g_error_matches(failure, G_FILE_ERROR, G_FILE_ERROR_NOSPC))
        g_propagate_error(error, g_steal_pointer(&failure));
    else
        g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_NOENT,
                    "cannot read %s; --meson takes the absolute path of the build's directory",
                    path);
    return NULL;
}

static int64_t time_of(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 ? nanoseconds_of(status.st_mtim) : 0;
}

/* The list lacks should_fail and the test setups, so Meson's own Python reads them from its private
 * files. The answer is kept beside those. It has a line with an Expectation for each test, and then
 * one for each setup, with tabs between its name, 1 for the default, its excluded suites and the
 * rest. If there is no answer, the result is a text that changes with those files. */
static const char *ask_private(Pool *pool, const char *directory)
{
    static const char script[] =
        "import pickle\n"
        "from mesonbuild import build\n"
        "for t in pickle.load(open('meson-private/meson_test_setup.dat', 'rb')):\n"
        "    fails = getattr(t, 'should_fail', getattr(t, 'expected_fail', None))\n"
        "    known = fails is not None and not getattr(t, 'expected_exitcode', 0)\n"
        "    print(int(fails) if known else '?', end='')\n"
        "print()\n"
        "b = build.load('.')\n"
        "for name, s in sorted(b.test_setups.items()):\n"
        "    print(name, int(name == b.test_setup_default_name), ' '.join(s.exclude_suites),\n"
        "          [s.exe_wrapper, s.gdb, s.timeout_multiplier, s.env.get_env({})], sep='\\t')\n";
    char *kept = pool_text(pool, "%s/meson-private/blkflow-settings", directory), *text = NULL;
    char *stamp =
        pool_text(pool, "%" G_GINT64_FORMAT " %" G_GINT64_FORMAT " ",
                  time_of(pool_text(pool, "%s/meson-private/meson_test_setup.dat", directory)),
                  time_of(pool_text(pool, "%s/meson-private/build.dat", directory)));
    g_file_get_contents(kept, &text, NULL, NULL);
    if (!pool_take(pool, text) || !g_str_has_prefix(text, stamp)) {
        Invocation python = invocation_of(pool, NULL, "meson", "runpython", "-c", script, NULL);
        const char *answer = ask(pool, invocation_end(python), directory, NULL);
        text = pool_text(pool, "%s%s", stamp, answer ? answer : "");
        g_file_set_contents_full(kept, text, -1, G_FILE_SET_CONTENTS_CONSISTENT, 0644, NULL);
    }
    const char *answer = text + strlen(stamp);
    return answer[strspn(answer, "01")] == '\n' ? answer : text;
}

static void append_keys(GString *text, json_object *entry, const char *const *keys)
{
    for (; *keys; keys++)
        g_string_append_printf(text, "%s\n",
                               json_object_to_json_string_ext(json_object_object_get(entry, *keys),
                                                              JSON_C_TO_STRING_NOSLASHESCAPE));
}

/* A name that two have gets its suite before it, as Meson prints it, and then a number. */
static void name_tests(Pool *pool, const GPtrArray *tests)
{
    GHashTable *uses = pool_table(pool, g_str_hash, g_str_equal);
    GHashTable *taken = pool_table(pool, g_str_hash, g_str_equal);
    EACH (const MesonTest, test, tests)
        g_hash_table_insert(uses, (char *)test->name,
                            GINT_TO_POINTER(g_hash_table_contains(uses, test->name)));
    EACH (MesonTest, test, tests) {
        size_t count;
        json_object *suites = list_in(test->entry, "suite", &count);
        if (g_hash_table_lookup(uses, test->name) && count > 0)
            test->name =
                pool_text(pool, "%s / %s",
                          json_object_get_string(json_object_array_get_idx(suites, 0)), test->name);
        int number = GPOINTER_TO_INT(g_hash_table_lookup(taken, test->name)) + 1;
        g_hash_table_insert(taken, (char *)test->name, GINT_TO_POINTER(number));
        if (number > 1)
            test->name = pool_text(pool, "%s (%d)", test->name, number);
        g_string_append(test->definition, test->name);
    }
}

static GPtrArray *read_tests(Pool *pool, const char *directory, GError **error)
{
    json_object *entries = read_info(pool, directory, "intro-tests.json", error);
    if (!entries)
        return NULL;
    size_t count = json_object_array_length(entries);
    const char *expectations = ask_private(pool, directory);
    bool are_known = strspn(expectations, "01") == count && expectations[count] == '\n';
    GPtrArray *tests = pool_list(pool);
    GHashTable *by_command = pool_table(pool, g_str_hash, g_str_equal);
    for (size_t i = 0; i < count; i++) {
        json_object *entry = json_object_array_get_idx(entries, i);
        Expectation expectation = are_known ? expectations[i] : '?';
        GString *command = pool_string(pool);
        append_keys(command, entry, (const char *[]){"cmd", "env", "workdir", NULL});
        MesonTest *test = g_hash_table_lookup(by_command, command->str);
        if (!test) {
            test = POOL_MAKE(pool, MesonTest, entry, text_in(entry, "name"),
                             g_string_assign(pool_string(pool), command->str), expectation,
                             pool_list(pool));
            g_hash_table_insert(by_command, command->str, test);
            g_ptr_array_add(tests, test);
        }
        test->expectation = test->expectation == expectation ? expectation : '?';
        append_keys(test->definition, entry, (const char *[]){"name", "timeout", "protocol", NULL});
        g_string_append_len(test->definition, are_known ? expectations + i : expectations,
                            are_known ? 1 : -1);
        g_string_append(test->definition, are_known ? expectations + count : "");
        g_ptr_array_add(test->entries, entry);
    }
    name_tests(pool, tests);
    return tests;
}

/* `meson test --test-args` adds words. -1 if the test's are not the first ones. */
static int matching_words(json_object *entry, char *const *command)
{
    size_t count;
    json_object *words = list_in(entry, "cmd", &count);
    for (size_t i = 0; i < count; i++) {
        const char *word = json_object_get_string(json_object_array_get_idx(words, i));
        if (!word || !command[i] ||
            !(g_str_equal(word, command[i]) || path_same_file(word, command[i])))
            return -1;
    }
    const char *directory = text_in(entry, "workdir");
    if (count == 0 || (*directory && !path_same_file(directory, ".")))
        return -1;
    return 2 * (int)count + (*directory != '\0');
}

/* -1 if one is not set. Of a value that is added to another, the list has only the added part. */
static int matching_variables(json_object *variables)
{
    int score = 0;
    if (!json_object_is_type(variables, json_type_object))
        return 0;
    json_object_object_foreach(variables, name, value)
    {
        const char *listed = value ? json_object_get_string(value) : "", *actual = g_getenv(name);
        if (!actual || !(strstr(actual, listed) || g_str_has_suffix(name, "PATH")))
            return -1;
        score += 1 + g_str_equal(actual, listed);
    }
    return score;
}

static TestVerdict tap_verdict(const Command *command, const char *text)
{
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    guint64 planned = 0, points = 0;
    bool has_failed = command->exit_status != 0, has_plan = false;
    for (char **line = lines; *line; line++) {
        bool is_ok = g_str_has_prefix(*line, "ok"), is_not_ok = g_str_has_prefix(*line, "not ok");
        points += is_ok || is_not_ok;
        has_failed |= g_str_has_prefix(*line, "Bail out!") ||
                      ((is_ok || is_not_ok) &&
                       is_ok == g_regex_match_simple("#\\s*todo\\b", *line,
                                                     G_REGEX_RAW | G_REGEX_CASELESS, 0));
        if (g_str_has_prefix(*line, "1..")) {
            planned = g_ascii_strtoull(*line + strlen("1.."), NULL, 10);
            has_plan = true;
        }
    }
    if (has_failed || (has_plan && planned != points))
        return VERDICT_FAILED;
    return points > 0 ? VERDICT_PASSED : VERDICT_SKIPPED;
}

static TestVerdict judge(const HarnessTest *test, const Command *command, const char *output)
{
    const MesonTest *rules = test->rules;
    int status = command->exit_status;
    if (test->reads_output && !output)
        return VERDICT_NONE;
    if (!test->reads_output && (status == SKIP_STATUS || status == ERROR_STATUS))
        return status == SKIP_STATUS ? VERDICT_SKIPPED : VERDICT_FAILED;
    TestVerdict verdict = test->reads_output ? tap_verdict(command, output)
                          : status == 0      ? VERDICT_PASSED
                                             : VERDICT_FAILED;
    if (rules->expectation != '1' || verdict == VERDICT_SKIPPED)
        return verdict;
    /* Meson does not take each failure of TAP for the expected one. */
    return verdict == VERDICT_PASSED ? VERDICT_FAILED
           : test->reads_output      ? VERDICT_NONE
                                     : VERDICT_PASSED;
}

HarnessTest *meson_test(Pool *pool, const char *directory, char *const *command, GError **error)
{
    static const char *const options[] = {
        "--setup", "--suite", "--no-suite", "--test-args", "-t", "--timeout-multiplier", NULL};
    const GPtrArray *tests = read_tests(pool, directory, error);
    const MesonTest *fittest = NULL;
    int best = -1;
    for (guint i = 0; tests && i < tests->len; i++) {
        const MesonTest *test = tests->pdata[i];
        int words = matching_words(test->entry, command);
        int variables = matching_variables(json_object_object_get(test->entry, "env"));
        if (words >= 0 && variables >= 0 && words + variables > best) {
            best = words + variables;
            fittest = test;
        }
    }
    if (!fittest)
        return NULL;
    HarnessTest *test =
        harness_test_new(pool, HARNESS_MESON, pool_take(pool, path_resolve(directory)));
    add_parents_options(pool, test, options);
    test->name = fittest->name;
    test->definition = fittest->definition->str;
    test->reads_output = g_str_equal(text_in(fittest->entry, "protocol"), "tap");
    test->is_indivisible = test->reads_output || fittest->expectation != '0';
    test->judge = judge;
    test->rules = fittest;
    json_object *variables = json_object_object_get(fittest->entry, "env");
    if (json_object_is_type(variables, json_type_object)) {
        json_object_object_foreach(variables, name, value)
        {
            (void)value;
            g_ptr_array_add(test->variables, name);
        }
    }
    return test;
}

/* A suite is listed as PROJECT or PROJECT:SUITE, and asked for as either, or as SUITE or :SUITE. */
static bool is_in_suite(json_object *entry, const char *wanted)
{
    size_t count, size = strlen(wanted) - g_str_has_suffix(wanted, ":");
    json_object *suites = list_in(entry, "suite", &count);
    for (size_t i = 0; i < count; i++) {
        const char *suite = json_object_get_string(json_object_array_get_idx(suites, i));
        const char *colon = suite ? strchr(suite, ':') : NULL;
        if (suite && strncmp(suite, wanted, size) == 0 && (!suite[size] || suite + size == colon))
            return true;
        if (colon && g_str_equal(colon + (*wanted != ':'), wanted))
            return true;
    }
    return false;
}

static bool is_chosen(json_object *entry, const GPtrArray *options)
{
    bool has_suites = false, is_in_one = false;
    for (guint i = 0; i + 1 < options->len; i += 2) {
        bool is_in = is_in_suite(entry, options->pdata[i + 1]);
        if (is_in && g_str_equal(options->pdata[i], "--no-suite"))
            return false;
        has_suites |= g_str_equal(options->pdata[i], "--suite");
        is_in_one |= is_in && g_str_equal(options->pdata[i], "--suite");
    }
    return is_in_one || !has_suites;
}

/* With a --no-suite for each that the setup leaves out, unless suites are named. */
static GPtrArray *options_with_setup(Pool *pool, const HarnessCall *call)
{
    GPtrArray *options = pool_list(pool);
    const char *chosen = NULL;
    g_ptr_array_extend(options, call->options, NULL, NULL);
    for (guint i = 0; i + 1 < options->len; i += 2) {
        if (g_str_equal(options->pdata[i], "--suite"))
            return options;
        if (g_str_equal(options->pdata[i], "--setup"))
            chosen = options->pdata[i + 1];
    }
    g_auto(GStrv) lines = g_strsplit(ask_private(pool, call->directory), "\n", -1);
    for (char **line = lines; *line; line++) {
        g_auto(GStrv) fields = g_strsplit(*line, "\t", -1);
        if (g_strv_length(fields) < 3 ||
            !(chosen ? g_str_equal(fields[0], chosen) ||
                           g_str_has_suffix(fields[0], pool_text(pool, ":%s", chosen))
                     : *fields[1] == '1'))
            continue;
        for (char **suite =
                 pool_keep(pool, g_strsplit(fields[2], " ", -1), (GDestroyNotify)g_strfreev);
             *suite; suite++) {
            g_ptr_array_add(options, "--no-suite");
            g_ptr_array_add(options, *suite);
        }
    }
    return options;
}

static bool is_configured(Pool *pool, const char *directory, GError **error)
{
    json_object *files = read_info(pool, directory, "intro-buildsystem_files.json", NULL);
    int64_t configured = time_of(pool_text(pool, "%s/build.ninja", directory));
    for (size_t i = 0; configured && files && i < json_object_array_length(files); i++) {
        const char *path = json_object_get_string(json_object_array_get_idx(files, i));
        if (path && time_of(path) > configured)
            return WRONG_CALL(error, "%s is newer than the build in %s; build first", path,
                              directory);
    }
    return true;
}

static GArray *list(Pool *pool, const HarnessCall *call, const char *scratch G_GNUC_UNUSED,
                    GError **error)
{
    const GPtrArray *all = is_configured(pool, call->directory, error)
                               ? read_tests(pool, call->directory, error)
                               : NULL;
    const GPtrArray *options = all ? options_with_setup(pool, call) : NULL;
    GArray *tests = all ? pool_array(pool, sizeof(ListedTest)) : NULL;
    for (guint i = 0; all && i < all->len; i++) {
        const MesonTest *test = all->pdata[i];
        EACH (json_object, entry, test->entries) {
            ListedTest listed = {test->name, test->definition->str,
                                 .handle = pool_text(pool, ":%s", text_in(entry, "name"))};
            if (is_chosen(entry, options))
                g_array_append_val(tests, listed);
        }
    }
    return tests;
}

static Invocation build(Pool *pool, const HarnessCall *call G_GNUC_UNUSED,
                        const char *scratch G_GNUC_UNUSED)
{
    return invocation_end(invocation_of(pool, NULL, "ninja", "all", "meson-test-prereq", NULL));
}

/* Later versions take a name for a pattern. Where names will not do, all tests are run. */
static Invocation run(Pool *pool, const HarnessCall *call, const GPtrArray *handles,
                      const char *scratch G_GNUC_UNUSED)
{
    g_autofree char *own = installed_path("bin/blkflow");
    g_autofree char *program = g_shell_quote(own);
    g_autofree char *directory = g_shell_quote(call->directory);
    Invocation meson =
        invocation_of(pool, NULL, "meson", "test", "--no-rebuild", "--print-errorlogs", "--wrapper",
                      pool_text(pool, "%s run --meson %s --", program, directory), NULL);
    for (guint i = 0; i + 1 < call->options->len; i += 2)
        g_ptr_array_add(meson.words, pool_text(pool, "%s=%s", (char *)call->options->pdata[i],
                                               (char *)call->options->pdata[i + 1]));
    size_t size = 0;
    EACH (const char, name, handles)
        size += strchr(name, '[') ? LONGEST_NAMES : strlen(name) + 1;
    if (size < LONGEST_NAMES)
        g_ptr_array_extend(meson.words, (GPtrArray *)handles, NULL, NULL);
    return invocation_end(meson);
}

const HarnessType meson_type = {"meson", build, list, run};
