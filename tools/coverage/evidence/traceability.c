/* Sets of requirements are kept as sets of tests are. Each set of tests in a record is turned into
 * the requirements that those tests have, so one pass gives the figures of all. The number after
 * the last requirement stands for any of them. */
#include "tools/coverage/evidence/traceability.h"

#include <fnmatch.h>
#include <string.h>

#include "tools/base/text.h"
#include "tools/coverage/criteria/by_test.h"
#include "tools/coverage/criteria/gaps.h"
#include "tools/coverage/criteria/gate.h"
#include "tools/coverage/criteria/mcdc.h"
#include "tools/coverage/criteria/scope.h"
#include "tools/coverage/evidence/requirements_file.h"
#include "tools/coverage/model/tests.h"
#include "tools/data/database/redaction.h"

const char *const test_standing_names[STANDS_COUNT] = {
    [STANDS_PASSED] = "passed",   [STANDS_NO_VERDICT] = "no verdict",
    [STANDS_SKIPPED] = "skipped", [STANDS_INCOMPLETE] = "incomplete",
    [STANDS_NOT_RUN] = "not run", [STANDS_FAILED] = "failed",
    [STANDS_NO_TEST] = "no test",
};

typedef struct {
    Traceability *result;
    Pool *pool;
    const Coverage *coverage, *judged;
    GHashTable *by_name; /* the set of the coverage's tests that each name stands for */
    TestSet traced;      /* those that some requirement has */
    TestSets *sets;      /* of requirements */
    GHashTable *owners;  /* from a test's name to the ranges of its requirements */
    GHashTable *known;   /* from a set of the judged tests to that of their requirements */
} Tracer;

/* Tests */

static bool has_test(const Coverage *coverage, const char *name)
{
    guint low = 0;
    for (guint high = coverage->tests->len; low < high;) {
        guint middle = low + (high - low) / 2;
        if (g_strcmp0(TEST_AT(coverage, middle)->name, name) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low < coverage->tests->len && g_strcmp0(TEST_AT(coverage, low)->name, name) == 0;
}

/* A test may say that it passed in a command that then failed for no test's sake. */
TestStanding test_standing(const Coverage *coverage, guint test)
{
    const char *verdict = test_verdict(TEST_AT(coverage, test));
    TestStanding standing = STANDS_NO_VERDICT;
    for (TestStanding each = 0; each < STANDS_COUNT; each++)
        standing = g_strcmp0(verdict, test_standing_names[each]) == 0 ? each : standing;
    bool counts = has_test(coverage_evidence(coverage), TEST_AT(coverage, test)->name);
    return counts ? standing : standing <= STANDS_NO_VERDICT ? STANDS_INCOMPLETE : standing;
}

TestStanding runless_standing(const Command *command)
{
    return command_has_failed(command) ? STANDS_FAILED : STANDS_SKIPPED;
}

static void add_name(Tracer *tracer, const char *name, guint test)
{
    if (!name)
        return;
    TestSets *sets = tracer->coverage->test_sets;
    char *key = pool_take(tracer->pool, text_to_utf8(name, -1));
    TestSet known = GPOINTER_TO_UINT(g_hash_table_lookup(tracer->by_name, key));
    g_hash_table_insert(
        tracer->by_name, key,
        GUINT_TO_POINTER(test_set_union(sets, known, test_set_between(sets, test, test + 1))));
}

/* An outer test stands for those inside it, as with --test. */
static void index_names(Tracer *tracer)
{
    EACH_ELEMENT (const Test, test, tracer->coverage->tests) {
        add_name(tracer, test->name, test_index);
        add_name(tracer, real_test_name(test->name), test_index);
        EACH (const Run, run, test->runs)
            if (g_strcmp0(run->test, test->name) == 0)
                add_name(tracer, run->outer, test_index);
    }
}

static TestSet tests_named(const Tracer *tracer, const char *name)
{
    TestSet tests = GPOINTER_TO_UINT(g_hash_table_lookup(tracer->by_name, name));
    if (tests || !strpbrk(name, "*?[") || strpbrk(name, ",;\r\n"))
        return tests;
    GHashTableIter walk;
    g_hash_table_iter_init(&walk, tracer->by_name);
    for (void *key, *set; g_hash_table_iter_next(&walk, &key, &set);)
        if (fnmatch(name, key, 0) == 0)
            tests = test_set_union(tracer->coverage->test_sets, tests, GPOINTER_TO_UINT(set));
    return tests;
}

static bool any_is_named(const Tracer *tracer, char **names)
{
    for (; *names; names++)
        if (tests_named(tracer, *names))
            return true;
    return false;
}

/* Without these, a glob would pass when one of its tests could not even start. */
static bool add_runless(const Tracer *tracer, char *name, GArray *others)
{
    guint before = others->len;
    EACH (const Command, command, tracer->coverage->runless)
        if (test_matches(command->test, (char *[]){name, NULL}))
            g_array_append_vals(others, &(TracedTest){command->test, runless_standing(command)}, 1);
    return others->len > before;
}

/* The names of tests may hold any separator, so a text is split only if no test has it, and by
 * the strongest first. Adds to `others` a TracedTest for what has no run. */
static TestSet resolve(const Tracer *tracer, const char *cell, guint level, GArray *others)
{
    static const char *const separators[] = {"\r\n", ";", ",", " \t"};
    const guint blanks = G_N_ELEMENTS(separators) - 1;
    char *name = pool_take(tracer->pool, cell_text(cell));
    TestSet tests = tests_named(tracer, name);
    if (add_runless(tracer, name, others) || tests || (says_none(name) && !says_later(name)))
        return tests;
    while (level <= blanks && !strpbrk(name, separators[level]))
        level++;
    g_auto(GStrv) parts = level <= blanks ? g_strsplit_set(name, separators[level], -1) : NULL;
    if (!parts || (level == blanks && !any_is_named(tracer, parts))) {
        g_array_append_vals(others, &(TracedTest){name, STANDS_NOT_RUN}, 1);
        return 0;
    }
    for (char **part = parts; *part; part++)
        tests = test_set_union(tracer->coverage->test_sets, tests,
                               resolve(tracer, *part, level + 1, others));
    return tests;
}

static void append_test(const Tracer *tracer, GArray *list, guint test)
{
    TracedTest traced = {test_label(TEST_AT(tracer->coverage, test)),
                         test_standing(tracer->coverage, test)};
    g_array_append_val(list, traced);
}

static void add_requirement(Tracer *tracer, const FiledRequirement *filed)
{
    const Coverage *coverage = tracer->coverage;
    Traceability *result = tracer->result;
    g_autoptr(GArray) others = g_array_new(false, false, sizeof(TracedTest));
    TestSet tests = 0;
    EACH (const char, cell, filed->cells)
        tests = test_set_union(coverage->test_sets, tests, resolve(tracer, cell, 0, others));
    tracer->traced = test_set_union(coverage->test_sets, tracer->traced, tests);
    TracedRequirement *added = POOL_MAKE(tracer->pool, TracedRequirement, filed->id, filed->text,
                                         .tests = pool_array(tracer->pool, sizeof(TracedTest)));
    guint number = result->requirements->len;
    EACH_TEST(test, coverage->test_sets, tests)
    {
        append_test(tracer, added->tests, test.first);
        char *name = (char *)TEST_AT(coverage, test.first)->name;
        GArray *ranges = name ? g_hash_table_lookup(tracer->owners, name) : NULL;
        if (name && !ranges)
            g_hash_table_insert(tracer->owners, name,
                                ranges = pool_array(tracer->pool, sizeof(TestRange)));
        if (ranges)
            test_ranges_add(ranges, (TestRange){number, number + 1});
    }
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    /* "TBD" alone is no test; beside one, it is a test that has yet to be written. */
    EACH_ELEMENT (const TracedTest, other, others)
        if ((tests || !says_later(other->name)) && g_hash_table_add(seen, (void *)other->name))
            g_array_append_vals(added->tests, other, 1);
    added->standing = added->tests->len ? STANDS_PASSED : STANDS_NO_TEST;
    EACH_ELEMENT (const TracedTest, test, added->tests)
        added->standing = MAX(added->standing, test->standing);
    result->counts[added->standing]++;
    g_ptr_array_add(result->requirements, added);
}

/* Figures */

static TestSet owners_of(const Tracer *tracer, TestSet tests)
{
    void *known;
    if (g_hash_table_lookup_extended(tracer->known, GUINT_TO_POINTER(tests), NULL, &known))
        return GPOINTER_TO_UINT(known);
    TestSet owners = 0;
    EACH_TEST(test, tracer->judged->test_sets, tests)
    {
        const char *name = TEST_AT(tracer->judged, test.first)->name;
        const GArray *ranges = name ? g_hash_table_lookup(tracer->owners, name) : NULL;
        if (ranges)
            owners = test_set_union(tracer->sets, owners, test_set_of(tracer->sets, ranges));
    }
    guint any = tracer->result->requirements->len;
    if (owners)
        owners = test_set_union(tracer->sets, owners, test_set_between(tracer->sets, any, any + 1));
    g_hash_table_insert(tracer->known, GUINT_TO_POINTER(tests), GUINT_TO_POINTER(owners));
    return owners;
}

/* The two evaluations may come from two tests of one requirement. */
static TestSet owners_of_operand(const Tracer *tracer, const Function *function,
                                 const Operand *operand)
{
    TableView table = view_table(function, operand->table);
    g_autoptr(GPtrArray) seen = g_ptr_array_new();
    TestSet owners = 0;
    for (const Evaluation *row = table.rows; row < table.rows + table.row_count; row++) {
        TestSet own = row->site.count ? owners_of(tracer, row->site.tests) : 0;
        if (!own || row->values[operand - table.operands] == '-')
            continue;
        EACH (const Evaluation, earlier, seen)
            if (shown_operand(earlier, row) == operand - table.operands)
                owners =
                    test_set_union(tracer->sets, owners,
                                   test_set_intersection(tracer->sets, own,
                                                         owners_of(tracer, earlier->site.tests)));
        g_ptr_array_add(seen, (void *)row);
    }
    return owners;
}

/* A set for each thing that the criterion asks for. */
static GArray *list_owners(const Tracer *tracer, const Criterion *criterion)
{
    GArray *sets = criterion == CRITERION_MCDC ? g_array_new(false, false, sizeof(TestSet))
                                               : sets_to_cover(tracer->judged, criterion);
    EACH_ELEMENT (TestSet, set, sets)
        *set = owners_of(tracer, *set);
    g_autoptr(GArray) list = g_array_new(false, false, sizeof(Requirement));
    for (guint i = 0; criterion == CRITERION_MCDC && i < tracer->judged->functions->len; i++) {
        const Function *function = tracer->judged->functions->pdata[i];
        list_selected(criterion, function, list);
        EACH_ELEMENT (const Requirement, each, list)
            g_array_append_vals(
                sets, &(TestSet){owners_of_operand(tracer, function, (const Operand *)each->site)},
                1);
    }
    return sets;
}

static void add_figures(const Tracer *tracer, const Row *totals)
{
    Traceability *result = tracer->result;
    guint count = result->requirements->len + 1;
    g_autoptr(GPtrArray) rows = g_ptr_array_new();
    for (guint i = 0; i < count; i++)
        g_ptr_array_add(rows, pool_keep(tracer->pool, row_new(NULL, NULL), row_free));
    for (size_t i = 0; i < criterion_count; i++) {
        g_autoptr(GArray) sets = list_owners(tracer, &criteria[i]);
        rows_count_sets(rows, totals, &criteria[i], tracer->sets, sets);
    }
    EACH (TracedRequirement, requirement, result->requirements)
        requirement->row = rows->pdata[requirement_index];
    result->together = rows->pdata[count - 1];
}

/* Code */

static bool is_untraced(const Tracer *tracer, const Site *site)
{
    return site->count > 0 && !owners_of(tracer, site->tests);
}

static void add_untraced(const Tracer *tracer, const Function *function, const Criterion *criterion,
                         const Site *site, const char *what, TestSet tests)
{
    gsize count;
    const TestRange *ranges = test_set_ranges(tracer->judged->test_sets, tests, &count);
    guint more = count ? test_set_size(tracer->judged->test_sets, tests) - 1 : 0;
    g_autofree char *others = more ? g_strdup_printf(" and %u more", more) : g_strdup("");
    gaps_add(tracer->result->untraced_code, function, site->place, criterion->name,
             "%s, in '%s', only by '%s'%s", what, function->name,
             count ? test_label(TEST_AT(tracer->judged, ranges[count - 1].end - 1)) : "(no test)",
             others);
}

/* Those that follow each other are one entry. */
static void add_untraced_lines(const Tracer *tracer, const Function *function, GArray *list)
{
    list_selected(CRITERION_LINES, function, list);
    const Requirement *lines = (const Requirement *)list->data;
    for (guint first = 0, end; first < list->len; first = MAX(end, first + 1)) {
        TestSet tests = 0;
        const Place *start = &lines[first].site->place;
        for (end = first; end < list->len && lines[end].site->place.file == start->file &&
                          is_untraced(tracer, lines[end].site);
             end++)
            tests = test_set_union(tracer->judged->test_sets, tests, lines[end].tests);
        if (end == first)
            continue;
        g_autofree char *what = end == first + 1
                                    ? g_strdup("this line was run")
                                    : g_strdup_printf("lines %u-%u were run", start->line,
                                                      lines[end - 1].site->place.line);
        add_untraced(tracer, function, CRITERION_LINES, lines[first].site, what, tests);
    }
}

/* Only where the decision itself is traced, since the lines tell of the others. */
static void add_untraced_branches(const Tracer *tracer, const Function *function, GArray *list)
{
    g_autofree bool *is_traced = ZEROED(bool, function->parts[PART_DECISIONS].len);
    EACH_RECORD (const Branch, branch, function, PART_BRANCHES)
        is_traced[branch->decision] |= owners_of(tracer, branch->site.tests) != 0;
    list_selected(CRITERION_BRANCHES, function, list);
    EACH_ELEMENT (const Requirement, each, list) {
        const Branch *branch = (const Branch *)each->site;
        if (!is_traced[branch->decision] || !is_untraced(tracer, each->site))
            continue;
        g_autofree char *what =
            g_strdup_printf("the outcome %s of '%s' was taken", branch->written,
                            RECORD(function, PART_DECISIONS, Decision, branch->decision)->text);
        add_untraced(tracer, function, CRITERION_BRANCHES, each->site, what, each->tests);
    }
}

static void trace(Tracer *tracer, const GPtrArray *filed, const Figures *figures)
{
    Traceability *result = tracer->result;
    index_names(tracer);
    EACH (const FiledRequirement, requirement, filed)
        add_requirement(tracer, requirement);
    for (guint test = 0; test < tracer->coverage->tests->len; test++)
        if (!test_set_has(tracer->coverage->test_sets, tracer->traced, test))
            append_test(tracer, result->other_tests, test);
    add_figures(tracer, (figures->evidence ? figures->evidence : figures)->totals);
    GArray *list = pool_array(tracer->pool, sizeof(Requirement));
    EACH (const Function, function, tracer->judged->functions) {
        add_untraced_lines(tracer, function, list);
        add_untraced_branches(tracer, function, list);
    }
    gaps_sort(result->untraced_code);
}

Traceability *traceability_new(Coverage *coverage, const Figures *figures, char *const *paths,
                               GError **error)
{
    g_autoptr(Pool) pool = pool_new();
    GPtrArray *filed = pool_list(pool);
    for (; *paths; paths++) {
        const Sheet *sheet = requirements_read(pool, *paths, filed, error);
        if (!sheet)
            return NULL;
        coverage_note_file(coverage, sheet->path, sheet->digest);
    }
    Traceability *result =
        POOL_MAKE(pool, Traceability, pool, pool_list(pool),
                  .other_tests = pool_array(pool, sizeof(TracedTest)),
                  .untraced_code = pool_keep(pool, gaps_new(), (GDestroyNotify)g_array_unref));
    Tracer tracer = {result,
                     pool,
                     coverage,
                     coverage_evidence(coverage),
                     pool_table(pool, g_str_hash, g_str_equal),
                     .sets = pool_keep(pool, test_sets_new(), (GDestroyNotify)test_sets_free),
                     .owners = pool_table(pool, g_str_hash, g_str_equal),
                     .known = pool_table(pool, NULL, NULL)};
    trace(&tracer, filed, figures);
    result->pool = g_steal_pointer(&pool);
    return result;
}

void traceability_free(Traceability *traceability)
{
    pool_free(traceability->pool);
}

char *standings_summary(const char *noun, const guint counts[STANDS_COUNT])
{
    g_autoptr(GString) text = g_string_new(NULL);
    guint sum = 0;
    for (TestStanding each = 0; each < STANDS_COUNT; sum += counts[each++])
        if (counts[each] > 0)
            g_string_append_printf(text, "%s%u %s%s", sum ? ", " : ": ", counts[each],
                                   each == STANDS_NO_TEST || each == STANDS_NO_VERDICT ? "with "
                                                                                       : "",
                                   test_standing_names[each]);
    return g_strdup_printf("%u %s%s%s", sum, noun, plural(sum), text->str);
}

char *traceability_summary(const Traceability *traceability)
{
    return standings_summary("requirement", traceability->counts);
}

char *traced_tests_text(const GArray *tests)
{
    g_autoptr(GString) text = g_string_new(NULL);
    EACH_ELEMENT (const TracedTest, test, tests)
        g_string_append_printf(text, "%s%s (%s)", test_index ? ", " : "", test->name,
                               test_standing_names[test->standing]);
    return text_to_line(text->str, -1);
}

char *unverified_gate_failure(const Traceability *traceability, const Coverage *coverage)
{
    g_autoptr(GPtrArray) ids = g_ptr_array_new();
    EACH (const TracedRequirement, requirement, traceability->requirements)
        if (requirement->standing != STANDS_PASSED)
            g_ptr_array_add(ids, (void *)requirement->id);
    g_autofree char *names = names_in_short(ids);
    g_autofree char *doubt = gate_doubt(coverage);
    if (ids->len > 0)
        return g_strdup_printf("%u requirement%s not verified: %s", ids->len,
                               ids->len == 1 ? " is" : "s are", names);
    return doubt ? g_strconcat("the requirements cannot be judged, since ", doubt, NULL) : NULL;
}
