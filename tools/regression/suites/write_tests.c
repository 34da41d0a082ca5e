/* The tests with their verdicts, times and output, or those that reach a line. */
#include <string.h>

#include "tools/base/messages.h"
#include "tools/base/text.h"
#include "tools/coverage/listings/listing.h"
#include "tools/coverage/model/tests.h"
#include "tools/data/database/redaction.h"
#include "tools/output/table.h"
#include "tools/regression/suites/write.h"

/* The last ones have the order of NamesForm. */
const char *const test_list_formats[] = {"text", "json",  "csv",   "names",
                                         "null", "ctest", "gtest", NULL};
enum {
    AS_TEXT,
    AS_JSON,
    AS_CSV,
    AS_NAMES
};

/* A later line of a statement stands for that statement. */
static const Site *code_at(const SourceFile *file, uint32_t line)
{
    const Site *found = source_line(file, line);
    for (guint i = 0; !found && i < file->functions->len; i++) {
        const Function *function = file->functions->pdata[i];
        EACH_RECORD (const Statement, statement, function, PART_STATEMENTS) {
            const Place *place = &statement->site.place;
            if (place->file == file && place->line < line && line <= statement->last_line)
                found = &statement->site;
        }
        if (!found && function->site.place.file == file && function->site.place.line == line)
            found = &function->site;
    }
    return found;
}

static bool add_tests_at(const Coverage *coverage, const char *place, TestSet *tests,
                         GError **error)
{
    const char *colon = strrchr(place, ':');
    guint64 line;
    if (!colon || !g_ascii_string_to_unsigned(colon + 1, 10, 1, UINT32_MAX, &line, NULL))
        return WRONG_CALL(error, "--at takes FILE:LINE, not '%s'", place);
    g_autofree char *path = g_strndup(place, colon - place);
    const SourceFile *file = find_source_file(coverage, path, error);
    const Site *site = file ? code_at(file, line) : NULL;
    if (file && !site)
        return WRONG_CALL(error, "%s has no statement, condition or name of a function", place);
    *tests = test_set_union(coverage->test_sets, *tests, site ? site->tests : 0);
    return site != NULL;
}

static void print_table(const Coverage *coverage, const GArray *tests, FILE *out)
{
    Table *table = table_new("lrrl");
    table_cells(table, "verdict,seconds,runs,test");
    for (guint i = 0; i < tests->len; i++) {
        const Test *test = TEST_AT(coverage, g_array_index(tests, guint, i));
        table_cell(table, "%s", test_verdict(test) ? test_verdict(test) : "-");
        table_take(table, test_seconds(test) < 0 ? g_strdup("-")
                                                 : g_strdup_printf("%.3f", test_seconds(test)));
        table_cell(table, "%u", test->runs->len);
        table_take(table, text_to_line(test_label(test), -1));
    }
    table_print(table, out);
}

static GBytes *output_of(const Test *test)
{
    return test->under ? test->under->output : NULL;
}

static bool has_output(const Coverage *coverage, const GArray *tests, GError **error)
{
    for (guint i = 0; i < tests->len; i++)
        if (output_of(TEST_AT(coverage, g_array_index(tests, guint, i))))
            return true;
    return tests->len == 0 ||
           WRONG_CALL(error, "no output was kept of these tests; record them with "
                             "'blkflow run --keep-output'");
}

/* The tests that ran under one command share its output, which is printed once. */
static void print_output(const Test *test, GHashTable *printed, FILE *out)
{
    g_autofree char *label = text_to_line(test_label(test), -1);
    fprintf(out, "==> %s: %s <==\n", label, test_verdict(test) ? test_verdict(test) : "no verdict");
    GBytes *output = output_of(test);
    const char *first = g_hash_table_lookup(printed, output);
    if (!output || first) {
        fprintf(out, "(%s%s)\n", first ? "the same output as " : "no output was kept",
                first ? first : "");
        return;
    }
    g_hash_table_insert(printed, output, g_steal_pointer(&label));
    g_autoptr(GBytes) shown = shown_output(test->under);
    gsize size;
    const char *bytes = g_bytes_get_data(shown, &size);
    if (size > 0 && fwrite(bytes, 1, size, out) == size && bytes[size - 1] != '\n')
        fputc('\n', out);
}

static void print_outputs(const Coverage *coverage, const GArray *tests, FILE *out)
{
    g_autoptr(GHashTable) printed = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    for (guint i = 0; i < tests->len; i++)
        print_output(TEST_AT(coverage, g_array_index(tests, guint, i)), printed, out);
}

/* Tests that share an output share one string. */
static void put_output(json_object *object, const Test *test, GHashTable *strings)
{
    GBytes *output = output_of(test);
    json_object *string = g_hash_table_lookup(strings, output);
    if (string || !output) {
        put(object, "output", json_object_get(string));
        return;
    }
    g_autoptr(GBytes) shown = shown_output(test->under);
    gsize size;
    const char *bytes = g_bytes_get_data(shown, &size);
    g_autofree char *text = text_to_utf8(size ? bytes : "", (gssize)size);
    g_hash_table_insert(strings, output, put(object, "output", json_object_new_string(text)));
}

static void print_as_json(const Coverage *coverage, const GArray *tests, bool with_output,
                          FILE *out)
{
    json_object *result = new_result();
    json_object *list = put(result, "tests", new_test_list(coverage, tests));
    g_autoptr(GHashTable) strings = g_hash_table_new(NULL, NULL);
    for (guint i = 0; with_output && i < tests->len; i++)
        put_output(json_object_array_get_idx(list, i),
                   TEST_AT(coverage, g_array_index(tests, guint, i)), strings);
    print_result(result, out);
}

static void print_list(const Coverage *coverage, const GArray *tests, int format, bool with_output,
                       FILE *out)
{
    if (format == AS_JSON)
        print_as_json(coverage, tests, with_output, out);
    else if (format >= AS_NAMES)
        print_names(coverage, tests, format - AS_NAMES, out);
    else if (format == AS_CSV)
        print_matrix(coverage, tests, out);
    else
        (with_output ? print_outputs : print_table)(coverage, tests, out);
}

bool write_test_list(const Coverage *coverage, int format, const void *data, FILE *out,
                     GError **error)
{
    const ListRequest *request = data;
    if (request->shows_output && format > AS_JSON)
        return WRONG_CALL(error, "--show-output needs the format text or json");
    TestSet chosen =
        request->places ? 0 : test_set_between(coverage->test_sets, 0, coverage->tests->len);
    for (char **place = request->places; place && *place; place++)
        if (!add_tests_at(coverage, *place, &chosen, error))
            return false;
    g_autoptr(GArray) tests = g_array_new(false, false, sizeof(guint));
    for (guint test = 0; test < coverage->tests->len; test++)
        if (test_set_has(coverage->test_sets, chosen, test))
            g_array_append_val(tests, test);
    g_autoptr(Suite) suite =
        request->order->len ? suite_new(coverage, request->order, error) : NULL;
    if (*error || (format >= AS_NAMES && !has_named_tests(coverage, error)) ||
        (request->shows_output && !has_output(coverage, tests, error)))
        return false;
    if (suite)
        cover_order(&suite->task, tests);
    print_list(coverage, tests, format, request->shows_output, out);
    return true;
}
