/* Sets of tests, by their indexes. Each is stored once, so a record needs only its number. */
#ifndef BLKFLOW_MODEL_TEST_SETS_H
#define BLKFLOW_MODEL_TEST_SETS_H

#include <glib.h>
#include <stdint.h>

/* 0 is the empty set. */
typedef uint32_t TestSet;

typedef struct {
    uint32_t first, end; /* `end` is not in it */
} TestRange;

typedef struct TestSets TestSets;

TestSets *test_sets_new(void);
void test_sets_free(TestSets *sets);

/* Appends to an array of TestRange, none of which starts later. */
void test_ranges_add(GArray *ranges, TestRange range);

TestSet test_set_of(TestSets *sets, const GArray *ranges);

/* `sets` may be NULL if one of the two is empty. */
TestSet test_set_union(TestSets *sets, TestSet a, TestSet b);

/* They ascend, and do not touch. */
const TestRange *test_set_ranges(const TestSets *sets, TestSet set, gsize *count);

#endif
