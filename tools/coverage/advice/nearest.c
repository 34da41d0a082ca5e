/* The recorded test that comes nearest to an entry's way. The counts tell which outcomes a test has
 * taken, but not in which order, so it is the one that takes the most of them before the first that
 * it comes to and never takes. */
#include "tools/coverage/advice/entry.h"

enum {
    MOST_CALLERS = 3
};

static bool calls(const Call *call, const Function *function)
{
    return call->target.file
               ? place_compare(&call->target, &function->site.place) == 0
               : call->callee == function->symbol && !(function->traits & FUNCTION_STATIC);
}

const Test *first_test(const Coverage *coverage, TestSet tests)
{
    gsize count;
    return tests ? TEST_AT(coverage, test_set_ranges(coverage->test_sets, tests, &count)->first)
                 : NULL;
}

/* Those that have run come first. */
static void find_callers(Advice *entry, const Coverage *coverage)
{
    for (int has_run = true; has_run >= false; has_run--)
        EACH (const Function, caller, coverage->functions)
            EACH_RECORD (const Call, call, caller, PART_CALLS)
                if ((caller->site.count > 0) == has_run && entry->callers->len < MOST_CALLERS &&
                    calls(call, entry->function)) {
                    g_ptr_array_add(entry->call_sites, (void *)call);
                    g_ptr_array_add(entry->callers, (void *)caller);
                }
}

static void find_nearest_caller(Advice *entry, const Coverage *coverage, Pool *pool)
{
    const Function *caller = entry->callers->len ? entry->callers->pdata[0] : NULL;
    entry->nearest = caller ? first_test(coverage, caller->site.tests) : NULL;
    if (entry->nearest) {
        entry->turn = entry->call_sites->pdata[0];
        entry->turn_text = pool_text(pool, "it runs '%s', but not this call", caller->name);
    }
}

/* Twice the number of outcomes, and one more if it comes to the test of the next. */
static guint progress_of(const Advice *entry, const TestSets *sets, guint32 test,
                         const Waypoint **turn)
{
    guint progress = 1;
    *turn = NULL;
    EACH_ELEMENT (const Waypoint, waypoint, entry->waypoints) {
        if (test_set_has(sets, waypoint->took, test)) {
            progress += 2;
        } else if (test_set_has(sets, waypoint->came, test)) {
            *turn = waypoint;
            return progress + 1;
        }
    }
    return progress;
}

/* A test that takes all the outcomes, but not in one go, gets its value from elsewhere. */
static void find_other_definition(Advice *entry, const Coverage *coverage, const Pair *own,
                                  Pool *pool)
{
    guint32 test = (guint32)(entry->nearest - TEST_AT(coverage, 0));
    EACH_RECORD (const Pair, pair, entry->function, PART_PAIRS)
        if (pair->use == own->use && pair->outcome == own->outcome &&
            test_set_has(coverage->test_sets, pair->site.tests, test)) {
            const Access *def = RECORD(entry->function, PART_DEFS, Access, pair->def);
            entry->turn = &def->site;
            entry->turn_text = pool_text(pool, "it takes '%s' from here instead", def->variable);
            return;
        }
}

void find_nearest(Advice *entry, const Coverage *coverage, const Pair *pair, Pool *pool)
{
    TestSet callers = entry->function->site.tests;
    if (entry->function->site.count == 0 || entry->function->traits & FUNCTION_STATIC)
        find_callers(entry, coverage);
    if (entry->function->site.count == 0)
        find_nearest_caller(entry, coverage, pool);
    gsize count;
    const TestRange *ranges = test_set_ranges(coverage->test_sets, callers, &count);
    const Waypoint *best_turn = NULL, *turn;
    guint best = 0;
    for (gsize i = 0; i < count; i++)
        for (guint32 test = ranges[i].first; test < ranges[i].end; test++) {
            guint progress = progress_of(entry, coverage->test_sets, test, &turn);
            if (progress > best) {
                best = progress;
                best_turn = turn;
                entry->nearest = TEST_AT(coverage, test);
            }
        }
    if (best_turn) {
        bool is_truth = function_part_of(entry->function, best_turn->site) == PART_CONDITIONS;
        entry->turn = best_turn->site;
        entry->turn_text = pool_text(pool, is_truth ? "'%s' is never %s" : "'%s' never leads to %s",
                                     best_turn->text, best_turn->outcome);
    } else if (pair && entry->nearest) {
        find_other_definition(entry, coverage, pair, pool);
    }
}
