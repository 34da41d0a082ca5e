/* What a decision's truth table shows of each condition, and which rows would show the rest. */
#ifndef BLKFLOW_CRITERIA_MCDC_H
#define BLKFLOW_CRITERIA_MCDC_H

#include "tools/data/units/function.h"

enum {
    /* A completion is the smallest for tables of up to this many rows. */
    MOST_ROWS_SEARCHED = 64
};

/* A truth table with its columns and rows. */
typedef struct {
    const Decision *decision;
    const Operand *operands;
    const Evaluation *rows;
    guint operand_count;
    guint row_count;
    TestSets *test_sets;
    const bool *unreachable; /* by outcome */
    const bool *wanted;      /* by operand: complete_table is to show it; NULL for all */
} TableView;

/* One of the function's truth tables. The view points into its records. */
TableView view_table(const Function *function, guint index);

typedef struct {
    bool matters;     /* it can affect the outcome, so it is a requirement */
    bool shown;       /* to affect it on its own */
    bool unmasked[2]; /* by its value */
    TestSet unmasking[2];
    TestSet showing;   /* the tests that show it alone */
    TestSet halves[2]; /* those of the two rows that show it and have the most */
    /* If infeasible rows leave no way to show it, or to unmask a value: the reason of one. */
    const char *unshowable, *unmaskable[2];
} Verdict;

/* One for each operand. The caller frees them. */
Verdict *judge_operands(const TableView *table);

static inline bool is_possible(const Evaluation *row)
{
    return row->site.count > 0 || !row->site.infeasible;
}

/* The operand that these two rows show to affect the outcome on its own, or -1. */
int shown_operand(const Evaluation *first, const Evaluation *second);

/* The values of an evaluation in which an operand that matters has `value` and is not masked: one
 * that is possible, if there is any. The caller frees them. */
char *unmasking_values(const TableView *table, guint operand, bool value);

/* Possible rows that have not been seen and would show every operand that can be shown, as
 * ascending guint indexes. The caller frees them. */
GArray *complete_table(const TableView *table);

/* As in "a=T b=- -> true". The caller frees it. */
char *evaluation_text(const TableView *table, const Evaluation *row);

/* "a" to "z", then "aa" and so on. The caller frees it. */
char *operand_name(guint index);

#endif
