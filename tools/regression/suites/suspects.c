#include "tools/regression/suites/suspects.h"

#include <math.h>

#include "tools/coverage/criteria/criteria.h"

static guint count_among(TestSets *sets, TestSet set, TestSet among)
{
    return test_set_size(sets, test_set_intersection(sets, set, among));
}

/* Only the division rounds before the root, so equal fractions get equal scores. */
static double ochiai(double failed, double passed, double all_failed)
{
    return sqrt(failed * failed / (all_failed * (failed + passed)));
}

/* Of equal scores, that with more failures comes first. */
static int compare_suspects(const void *a, const void *b)
{
    const Suspect *first = a, *second = b;
    if (first->score != second->score)
        return first->score > second->score ? -1 : 1;
    if (first->failed != second->failed)
        return first->failed > second->failed ? -1 : 1;
    return place_compare(&first->site->place, &second->site->place);
}

static void add_suspects(GArray *suspects, const Coverage *coverage, const Criterion *criterion,
                         TestSet failed, TestSet passed)
{
    TestSets *sets = coverage->test_sets;
    double all_failed = test_set_size(sets, failed);
    g_autoptr(GArray) list = g_array_new(false, false, sizeof(Requirement));
    EACH (const Function, function, coverage->functions) {
        list_selected(criterion, function, list);
        for (guint j = 0; j < list->len; j++) {
            const Site *site = g_array_index(list, Requirement, j).site;
            Suspect suspect = {function, site, .failed = count_among(sets, site->tests, failed)};
            if (suspect.failed == 0)
                continue;
            suspect.passed = count_among(sets, site->tests, passed);
            suspect.score = ochiai(suspect.failed, suspect.passed, all_failed);
            g_array_append_val(suspects, suspect);
        }
    }
}

GArray *suspects_find(const Coverage *coverage, bool of_pairs, TestSet failed, TestSet passed)
{
    GArray *suspects = g_array_new(false, false, sizeof(Suspect));
    add_suspects(suspects, coverage, of_pairs ? CRITERION_ALL_USES : CRITERION_LINES, failed,
                 passed);
    if (of_pairs) {
        add_suspects(suspects, coverage, CRITERION_ALL_CALL_USES, failed, passed);
        add_suspects(suspects, coverage, CRITERION_ALL_GLOBAL_USES, failed, passed);
    }
    g_array_sort(suspects, compare_suspects);
    return suspects;
}
