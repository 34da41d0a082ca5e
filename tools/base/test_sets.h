/* Sets of tests, by their indexes. Each is stored once, so a record needs only its number. */
#ifndef BLKFLOW_BASE_TEST_SETS_H
#define BLKFLOW_BASE_TEST_SETS_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#include "tools/base/each.h"

/* 0 is the empty set. */
typedef uint32_t TestSet;

typedef struct {
    uint32_t first, end; /* `end` is not in it */
} TestRange;

typedef struct TestSets TestSets;

/* A TestSet has a meaning only with the TestSets that gave it, and lasts as long. Any thread
 * may use them. */
TestSets *test_sets_new(void);
void test_sets_free(TestSets *sets);

/* Appends to an array of TestRange, none of which starts later. */
void test_ranges_add(GArray *ranges, TestRange range);

/* The set of such an array, which is copied. */
TestSet test_set_of(TestSets *sets, const GArray *ranges);

/* From `first` up to, but without, `end`. */
TestSet test_set_between(TestSets *sets, uint32_t first, uint32_t end);

/* `sets` may be NULL if one of the two is empty. */
TestSet test_set_union(TestSets *sets, TestSet a, TestSet b);
TestSet test_set_intersection(TestSets *sets, TestSet a, TestSet b);

bool test_set_has(const TestSets *sets, TestSet set, uint32_t test);
guint test_set_size(const TestSets *sets, TestSet set);

/* They ascend, and do not touch. */
const TestRange *test_set_ranges(const TestSets *sets, TestSet set, gsize *count);

/* Runs a statement with `test.first` as each test of the set. `break` leaves only one range. */
#define EACH_TEST(test, sets, set)                                                                 \
    for (gsize test##_count, test##_range = 0;                                                     \
         test_set_ranges(sets, set, &test##_count), test##_range < test##_count; test##_range++)   \
        for (TestRange test = test_set_ranges(sets, set, &test##_count)[test##_range];             \
             (test).first < (test).end; (test).first++)

typedef struct {
    TestSet set;
    gint64 count;
} SetTally;

/* How often each set is in an array of them, as an array of SetTally. */
GArray *test_sets_tally(const GArray *list);

/* `steps` has, for each test and one more, its sum less that of the test before. This adds the
 * count to the sum of each test in the set. */
void add_to_steps(gint64 *steps, const TestSets *sets, SetTally tally);

#endif
