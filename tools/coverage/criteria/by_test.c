#include "tools/coverage/criteria/by_test.h"

#include "tools/base/zeroed.h"
#include "tools/coverage/criteria/scope.h"
#include "tools/coverage/model/tests.h"

static void add_lines(GArray *sets, const SourceFile *file)
{
    EACH_ELEMENT (const Site, line, file->lines)
        if (line->tests && line_is_in_scope(line))
            g_array_append_val(sets, line->tests);
}

/* With `together`, the halves stand for a requirement that has them. */
static GArray *find_sets(const Coverage *coverage, const Criterion *criterion, bool together)
{
    GArray *sets = g_array_new(false, false, sizeof(TestSet));
    g_autoptr(GArray) list = g_array_new(false, false, sizeof(Requirement));
    for (guint i = 0; criterion->per_line && i < coverage->files->len; i++)
        add_lines(sets, coverage->files->pdata[i]);
    for (guint i = 0; !criterion->per_line && i < coverage->functions->len; i++) {
        list_selected(criterion, coverage->functions->pdata[i], list);
        EACH_ELEMENT (const Requirement, each, list) {
            if (together && each->halves[0])
                g_array_append_vals(sets, each->halves, 2);
            else if (each->tests)
                g_array_append_val(sets, each->tests);
        }
    }
    return sets;
}

GArray *sets_to_cover(const Coverage *coverage, const Criterion *criterion)
{
    return find_sets(coverage, criterion, true);
}

void rows_count_sets(const GPtrArray *rows, const Row *totals, const Criterion *criterion,
                     const TestSets *known, const GArray *sets)
{
    g_autoptr(GArray) tallies = test_sets_tally(sets);
    g_autofree gint64 *steps = ZEROED(gint64, rows->len + 1);
    EACH_ELEMENT (const SetTally, tally, tallies)
        add_to_steps(steps, known, *tally);
    gint64 covered = 0;
    EACH (Row, row, rows) {
        Tally *tally = &row->tallies[criterion - criteria];
        *tally = *row_tally(totals, criterion);
        covered += steps[row_index];
        tally->covered = covered;
    }
}

void figures_add_tests(Figures *figures, const Coverage *coverage)
{
    for (guint test = 0; test < coverage->tests->len; test++)
        g_ptr_array_add(figures->rows[BY_TEST], row_new(NULL, test_label(TEST_AT(coverage, test))));
    for (const Criterion *each = criteria; each < criteria + criterion_count; each++) {
        g_autoptr(GArray) sets = find_sets(coverage, each, false);
        rows_count_sets(figures->rows[BY_TEST], figures->totals, each, coverage->test_sets, sets);
    }
}
