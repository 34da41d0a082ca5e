/* wrap-tests.cmake puts `blkflow run` before each test's command, and all of its properties into a
 * variable: keys and values with commas between, and each percent-encoded. CTest's list of tests
 * shows both, so the same definition can be made from either side. */
#include <json.h>
#include <string.h>

#include "tools/base/messages.h"
#include "tools/base/paths.h"
#include "tools/harnesses/asking.h"
#include "tools/harnesses/ctest_settings.h"

/* From each key to an array with the items of all its values. */
static GHashTable *read_properties(Pool *pool, const char *encoded)
{
    GHashTable *properties = pool_table(pool, g_str_hash, g_str_equal);
    char **words = pool_keep(pool, g_strsplit(encoded, ",", -1), (GDestroyNotify)g_strfreev);
    for (; words[0] && words[1]; words += 2) {
        if (!g_hash_table_contains(properties, words[0]))
            g_hash_table_insert(properties, words[0], pool_list(pool));
        g_autofree char *value = g_uri_unescape_string(words[1], NULL);
        GString *item = pool_string(pool);
        int depth = 0;
        for (const char *at = value ? value : "";; at++) {
            depth += (*at == '[') - (*at == ']');
            if (*at && (*at != ';' || depth != 0)) {
                at += at[0] == '\\' && at[1] == ';';
                g_string_append_c(item, *at);
                continue;
            }
            if (item->len > 0)
                g_ptr_array_add(g_hash_table_lookup(properties, words[0]), item->str);
            item = pool_string(pool);
            if (!*at)
                break;
        }
    }
    return properties;
}

static GPtrArray *items_of(const GHashTable *properties, const char *key)
{
    GPtrArray *items = g_hash_table_lookup((GHashTable *)properties, key);
    return items && items->len > 0 ? items : NULL;
}

static const char *value_of(const GHashTable *properties, const char *key)
{
    const GPtrArray *items = items_of(properties, key);
    return items ? items->pdata[items->len - 1] : "";
}

static bool is_on(const GHashTable *properties, const char *key)
{
    static const char *const truths[] = {"1", "ON", "YES", "TRUE", "Y", NULL};
    g_autofree char *value = g_ascii_strup(value_of(properties, key), -1);
    return g_strv_contains(truths, value);
}

/* In CMake's patterns a backslash only ever quotes, and not between brackets; braces are plain. */
static char *as_perl_pattern(const char *pattern)
{
    GString *perl = g_string_new(NULL);
    const char *first = NULL; /* between brackets, where a ']' would be plain */
    for (const char *at = pattern; *at; at++) {
        bool is_quoted = !first && *at == '\\' && at[1];
        at += is_quoted;
        if (is_quoted || strchr(first ? "\\[" : "{}", *at)) {
            g_string_append_printf(perl, "\\x%02x", (guchar)*at);
            continue;
        }
        g_string_append_c(perl, *at);
        if (!first && *at == '[')
            first = at + 1 + (at[1] == '^');
        else if (first && *at == ']' && at != first)
            first = NULL;
    }
    return g_string_free(perl, false);
}

/* Whether one of the patterns is in the text. It clears `is_known` if that cannot be told. */
static bool is_found(const GPtrArray *patterns, const char *text, bool *is_known)
{
    for (guint i = 0; patterns && i < patterns->len; i++) {
        g_autofree char *perl = as_perl_pattern(patterns->pdata[i]);
        g_autoptr(GRegex) regex =
            g_regex_new(perl, G_REGEX_RAW | G_REGEX_DOTALL | G_REGEX_DOLLAR_ENDONLY, 0, NULL);
        g_autoptr(GError) error = NULL;
        if (regex && text && g_regex_match_full(regex, text, -1, 0, 0, NULL, &error))
            return true;
        *is_known = *is_known && regex && text && !error;
    }
    return false;
}

static TestVerdict judge(const HarnessTest *test, const Command *command, const char *output)
{
    const GHashTable *rules = test->rules;
    const GPtrArray *wanted = items_of(rules, "PASS_REGULAR_EXPRESSION");
    const char *skip_code = value_of(rules, "SKIP_RETURN_CODE");
    bool is_known = true;
    if (command->signal)
        return VERDICT_FAILED;
    if ((*skip_code && g_ascii_strtoll(skip_code, NULL, 10) == command->exit_status) ||
        is_found(items_of(rules, "SKIP_REGULAR_EXPRESSION"), output, &is_known))
        return VERDICT_SKIPPED;
    bool succeeded = (wanted ? is_found(wanted, output, &is_known) : command->exit_status == 0) &&
                     !is_found(items_of(rules, "FAIL_REGULAR_EXPRESSION"), output, &is_known);
    return !is_known                                ? VERDICT_NONE
           : succeeded != is_on(rules, "WILL_FAIL") ? VERDICT_PASSED
                                                    : VERDICT_FAILED;
}

static char *define(Pool *pool, const char *name, const char *directory, const char *properties,
                    const char *time_limit, char *const *command)
{
    g_autofree char *place = path_resolve(directory);
    g_autofree char *words = g_strjoinv("\n", (char **)command);
    return pool_text(pool, "%s\n%s\n%s\n%s\n%s", name, place, properties, time_limit, words);
}

static void add_variables(Pool *pool, HarnessTest *test, const char *key)
{
    const GPtrArray *entries = items_of(test->rules, key);
    for (guint i = 0; entries && i < entries->len; i++) {
        const char *entry = entries->pdata[i];
        g_ptr_array_add(test->variables, pool_text(pool, "%.*s", (int)strcspn(entry, "="), entry));
    }
}

HarnessTest *ctest_test(Pool *pool, const char *directory, const char *name, char *const *command)
{
    const char *properties = g_getenv(PROPERTIES_VARIABLE) ? g_getenv(PROPERTIES_VARIABLE) : "";
    HarnessTest *test = harness_test_new(pool, HARNESS_CTEST, directory);
    add_ctest_settings(pool, test);
    test->definition =
        define(pool, name, ".", properties, ctest_time_limit(pool, directory), command);
    test->rules = read_properties(pool, properties);
    test->judge = judge;
    bool has_patterns = items_of(test->rules, "PASS_REGULAR_EXPRESSION") ||
                        items_of(test->rules, "FAIL_REGULAR_EXPRESSION");
    test->reads_output = has_patterns || items_of(test->rules, "SKIP_REGULAR_EXPRESSION");
    test->is_indivisible = has_patterns || is_on(test->rules, "WILL_FAIL");
    add_variables(pool, test, "ENVIRONMENT");
    add_variables(pool, test, "ENVIRONMENT_MODIFICATION");
    return test;
}

static size_t length_of(json_object *array)
{
    return json_object_is_type(array, json_type_array) ? json_object_array_length(array) : 0;
}

static const char *text_of(json_object *value)
{
    return value ? json_object_get_string(value) : "";
}

static json_object *property_of(json_object *test, const char *name)
{
    json_object *all = json_object_object_get(test, "properties");
    for (size_t i = 0; i < length_of(all); i++) {
        json_object *property = json_object_array_get_idx(all, i);
        if (g_str_equal(text_of(json_object_object_get(property, "name")), name))
            return json_object_object_get(property, "value");
    }
    return NULL;
}

static GPtrArray *texts_of(Pool *pool, json_object *array)
{
    GPtrArray *texts = pool_list(pool);
    for (size_t i = 0; i < length_of(array); i++)
        g_ptr_array_add(texts, (char *)text_of(json_object_array_get_idx(array, i)));
    return texts;
}

/* One that is not wrapped gets a definition that no recorded test has. */
static ListedTest describe(Pool *pool, json_object *test, GHashTable *limits)
{
    const char *name = text_of(json_object_object_get(test, "name")), *properties = "";
    EACH (const char, entry, texts_of(pool, property_of(test, "ENVIRONMENT")))
        if (g_str_has_prefix(entry, PROPERTIES_VARIABLE "="))
            properties = entry + sizeof PROPERTIES_VARIABLE;
    GPtrArray *words = texts_of(pool, json_object_object_get(test, "command"));
    guint first = 0;
    const char *build = "";
    while (first < words->len && !g_str_equal(words->pdata[first++], "--"))
        if (first < words->len && g_str_equal(words->pdata[first - 1], "--ctest"))
            build = words->pdata[first];
    if (!g_hash_table_contains(limits, build))
        g_hash_table_insert(limits, (char *)build, (char *)ctest_time_limit(pool, build));
    g_ptr_array_add(words, NULL);
    const char *directory = text_of(property_of(test, "WORKING_DIRECTORY"));
    ListedTest listed = {name,
                         define(pool, name, directory, properties,
                                g_hash_table_lookup(limits, build), (char **)words->pdata + first),
                         .sets_up = texts_of(pool, property_of(test, "FIXTURES_SETUP")),
                         .needs = texts_of(pool, property_of(test, "FIXTURES_REQUIRED")),
                         .files = pool_list(pool)};
    EACH (const char, file, texts_of(pool, property_of(test, "REQUIRED_FILES")))
        g_ptr_array_add(listed.files, pool_take(pool, path_resolve_from(directory, file)));
    return listed;
}

/* With a pattern for -FA, it adds no tests for the sake of fixtures. */
static json_object *ask_for_tests(Pool *pool, const HarnessCall *call, const char *fixtures,
                                  GError **error)
{
    Invocation show = invocation_of(pool, call->options, "ctest", "--show-only=json-v1",
                                    fixtures ? "-FA" : NULL, fixtures, NULL);
    g_ptr_array_add(show.changes, "BLKFLOW_LIST=1");
    const char *text = ask(pool, invocation_end(show), call->directory, error);
    /* A preset or a command of CTestCustom.cmake may print first. */
    const char *start = text && *text != '{' && strstr(text, "\n{") ? strstr(text, "\n{") : text;
    json_object *all = start ? parse_json(pool, start) : NULL;
    json_object *tests = json_object_object_get(all, "tests");
    if (text && !json_object_is_type(tests, json_type_array))
        return (void)WRONG_CALL(error, "ctest lists no tests in %s", call->directory), NULL;
    return tests;
}

/* A test is asked for by its number among those that the options choose. */
static GArray *list(Pool *pool, const HarnessCall *call, const char *scratch G_GNUC_UNUSED,
                    GError **error)
{
    json_object *all = ask_for_tests(pool, call, NULL, error);
    json_object *chosen =
        all && call->options->len > 0 ? ask_for_tests(pool, call, ".*", error) : all;
    if (!chosen)
        return NULL;
    GArray *tests = pool_array(pool, sizeof(ListedTest));
    GHashTable *limits = pool_table(pool, g_str_hash, g_str_equal);
    GHashTable *numbered = pool_table(pool, g_str_hash, g_str_equal);
    for (size_t i = 0, count = length_of(chosen); i < count + (all == chosen ? 0 : length_of(all));
         i++) {
        json_object *entry = i < count ? json_object_array_get_idx(chosen, i)
                                       : json_object_array_get_idx(all, i - count);
        ListedTest test = describe(pool, entry, limits);
        test.handle = i < count ? pool_text(pool, "%zu", i + 1) : NULL;
        if ((g_hash_table_add(numbered, (char *)test.definition) || test.handle) &&
            !json_object_get_boolean(property_of(entry, "DISABLED")))
            g_array_append_val(tests, test);
    }
    return tests;
}

/* A file holds any number of them. The three zeros stand for no range. */
static Invocation run(Pool *pool, const HarnessCall *call, const GPtrArray *handles,
                      const char *scratch)
{
    GString *numbers = g_string_assign(pool_string(pool), "0,0,0");
    EACH (const char, number, handles)
        g_string_append_printf(numbers, ",%s", number);
    char *path = write_scratch(pool, scratch, "numbers", g_string_append_c(numbers, '\n')->str);
    return invocation_end(
        invocation_of(pool, call->options, "ctest", "--output-on-failure", "-I", path, NULL));
}

const HarnessType ctest_type = {"ctest", NULL, list, run};
