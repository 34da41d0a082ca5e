/* The lines and pairs that best explain the failed tests, as tables or JSON. */
#include "tools/base/messages.h"
#include "tools/base/text.h"
#include "tools/coverage/listings/excerpts.h"
#include "tools/coverage/model/tests.h"
#include "tools/output/table.h"
#include "tools/regression/suites/suspects.h"
#include "tools/regression/suites/write.h"

const char *const suspects_formats[] = {"text", "json", NULL};
enum {
    SOURCE_WIDTH = 60
};

/* `sets` gets the tests that passed, and those that failed. */
static bool sort_tests(const Coverage *coverage, char **globs, TestSet *sets, GError **error)
{
    guint unknown = 0;
    for (guint i = 0; i < coverage->tests->len; i++) {
        const Test *test = TEST_AT(coverage, i);
        if (!test->name)
            continue;
        bool failed =
            globs ? test_matches(test->name, globs) : g_strcmp0(test_verdict(test), "failed") == 0;
        unknown += !globs && !test_verdict(test);
        sets[failed] = test_set_union(coverage->test_sets, sets[failed],
                                      test_set_between(coverage->test_sets, i, i + 1));
    }
    if (!sets[true])
        return WRONG_CALL(error, "%s",
                          globs ? "--failed matches no test"
                                : "no test is known to have failed; 'blkflow run --test' "
                                  "records a verdict, and --failed gives one");
    if (unknown > 0)
        complain("warning: %u test%s no verdict, and count%s as passed", unknown,
                 unknown == 1 ? " has" : "s have", unknown == 1 ? "s" : "");
    return true;
}

/* A pair, within a function or between two. */
typedef struct {
    const char *variable; /* NULL for the result of a call */
    const Place *def;
    const char *outcome; /* or NULL */
} PairView;

static PairView view_pair(const Suspect *suspect)
{
    if (function_part_of(suspect->function, suspect->site) == PART_COUPLINGS) {
        const Coupling *coupling = (const Coupling *)suspect->site;
        return (PairView){coupling->kind == COUPLING_RESULT ? NULL : coupling->name,
                          &coupling->far->site.place, NULL};
    }
    const Pair *pair = (const Pair *)suspect->site;
    const Access *def = RECORD(suspect->function, PART_DEFS, Access, pair->def);
    return (PairView){def->variable, &def->site.place, pair->outcome};
}

static char *describe(const Suspect *suspect, bool is_pair, Excerpts *excerpts)
{
    if (!is_pair)
        return excerpt_line(excerpts, &suspect->site->place);
    PairView pair = view_pair(suspect);
    g_autoptr(GString) text = g_string_new("the result from ");
    if (pair.variable)
        g_string_printf(text, "'%s' from ", pair.variable);
    append_place(text, pair.def, &suspect->site->place);
    if (pair.outcome)
        g_string_append_printf(text, " with the outcome %s", pair.outcome);
    return text_to_line(text->str, -1);
}

static void print_suspects(const GArray *suspects, guint shown, bool of_pairs, FILE *out)
{
    g_autoptr(Excerpts) excerpts = excerpts_new(SOURCE_WIDTH);
    Table *table = table_new("rrrll");
    table_cells(table,
                of_pairs ? "score,failed,passed,use,pair" : "score,failed,passed,line,source");
    for (guint i = 0; i < shown; i++) {
        const Suspect *suspect = &g_array_index(suspects, Suspect, i);
        g_autofree char *text = describe(suspect, of_pairs, excerpts);
        table_cell(table, "%.3f", suspect->score);
        table_cell(table, "%u", suspect->failed);
        table_cell(table, "%u", suspect->passed);
        table_cell(table, "%s:%u", suspect->site->place.file->name, suspect->site->place.line);
        table_cell(table, "%s", text ? text : "");
    }
    fputs(of_pairs && shown ? "\n" : "", out);
    table_print(table, out);
    guint tied = shown;
    while (tied < suspects->len && g_array_index(suspects, Suspect, tied).score ==
                                       g_array_index(suspects, Suspect, shown - 1).score)
        tied++;
    if (tied > shown)
        fprintf(out, "and %u more with that score\n", tied - shown);
}

static void put_suspects(json_object *result, const GArray *suspects, guint shown, bool of_pairs)
{
    json_object *list = put(result, of_pairs ? "pairs" : "lines", json_object_new_array());
    for (guint i = 0; i < shown; i++) {
        const Suspect *suspect = &g_array_index(suspects, Suspect, i);
        json_object *object = append_object(list);
        put_real(object, "score", suspect->score);
        put_number(object, "failed", suspect->failed);
        put_number(object, "passed", suspect->passed);
        put_text(object, "function", suspect->function->name);
        put_place(object, &suspect->site->place, NULL);
        if (!of_pairs)
            continue;
        PairView pair = view_pair(suspect);
        put_text(object, "variable", pair.variable);
        put_place(put(object, "def", json_object_new_object()), pair.def, NULL);
        put_text(object, "outcome", pair.outcome);
    }
}

bool write_suspects(const Coverage *coverage, int is_json, const void *data, FILE *out,
                    GError **error)
{
    const SuspectsRequest *request = data;
    TestSet sets[2] = {0};
    if (!has_named_tests(coverage, error) || !sort_tests(coverage, request->failed, sets, error))
        return false;
    json_object *result = is_json ? new_result() : NULL;
    for (int of_pairs = 0; of_pairs < 2; of_pairs++) {
        g_autoptr(GArray) suspects = suspects_find(coverage, of_pairs, sets[true], sets[false]);
        guint shown = MIN(suspects->len, request->top);
        if (result)
            put_suspects(result, suspects, shown, of_pairs);
        else
            print_suspects(suspects, shown, of_pairs, out);
    }
    if (result)
        print_result(result, out);
    return true;
}
