/* Judging a truth table.
 *
 * An operand is masked in a row if the outcome would be the same with the operand's other value,
 * whatever the operands that the row skipped might be. That is GCC's masking, stated without the
 * operators: the right operand of && masks the left one when false, and that of || when true.
 */
#include "tools/coverage/criteria/mcdc.h"

#include <string.h>

#include "tools/base/zeroed.h"

TableView view_table(const Function *function, guint index)
{
    const TruthTable *table = RECORD(function, PART_TRUTH_TABLES, TruthTable, index);
    return (TableView){
        .decision = RECORD(function, PART_DECISIONS, Decision, table->decision),
        .operands = RECORD(function, PART_OPERANDS, Operand, table->first_operand),
        .rows = table->evaluation_count
                    ? RECORD(function, PART_EVALUATIONS, Evaluation, table->first_evaluation)
                    : NULL,
        .operand_count = table->operand_count,
        .row_count = table->evaluation_count,
        .test_sets = function->test_sets,
        .unreachable = table->unreachable,
    };
}

int shown_operand(const Evaluation *first, const Evaluation *second)
{
    if (first->outcome == second->outcome)
        return -1;
    int shown = -1;
    for (int i = 0; first->values[i]; i++) {
        char mine = first->values[i];
        char other = second->values[i];
        if (mine == other || mine == '-' || other == '-')
            continue;
        if (shown >= 0)
            return -1;
        shown = i;
    }
    return shown;
}

/* For each Successor, the first from there on that makes a difference. One that does not, as `a` in
 * `(a || 1) && b`, leads to the same either way. */
static uint32_t *find_deciding(const TableView *table)
{
    uint32_t *deciding = ZEROED(uint32_t, SUCCESSOR_CONDITION + table->operand_count);
    deciding[SUCCESSOR_FALSE] = SUCCESSOR_FALSE;
    deciding[SUCCESSOR_TRUE] = SUCCESSOR_TRUE;
    for (guint i = table->operand_count; i-- > 0;) {
        const uint32_t *next = table->operands[i].successors;
        bool alike = deciding[next[false]] == deciding[next[true]];
        deciding[SUCCESSOR_CONDITION + i] = alike ? deciding[next[true]] : SUCCESSOR_CONDITION + i;
    }
    return deciding;
}

static void mark_mattering(const TableView *table, Verdict *verdicts)
{
    g_autofree uint32_t *deciding = find_deciding(table);
    g_autofree bool *reached = ZEROED(bool, SUCCESSOR_CONDITION + table->operand_count);
    reached[SUCCESSOR_CONDITION] = true;
    for (guint i = 0; i < table->operand_count; i++) {
        uint32_t self = SUCCESSOR_CONDITION + i;
        verdicts[i].matters = reached[self] && deciding[self] == self;
        for (int value = 0; value < 2; value++)
            reached[table->operands[i].successors[value]] |= reached[self];
    }
}

/* By operand. The caller frees the marks. */
static bool *find_unmasked(const TableView *table, const Evaluation *row)
{
    bool *unmasked = ZEROED(bool, table->operand_count);
    /* For each Successor: can the other outcome follow, while the row's values stand? */
    g_autofree bool *flips = ZEROED(bool, SUCCESSOR_CONDITION + table->operand_count);
    flips[row->outcome ? SUCCESSOR_FALSE : SUCCESSOR_TRUE] = true;
    for (guint i = table->operand_count; i-- > 0;) {
        const uint32_t *next = table->operands[i].successors;
        bool value = row->values[i] == 'T';
        bool skipped = row->values[i] == '-';
        flips[SUCCESSOR_CONDITION + i] = flips[next[value]] || (skipped && flips[next[!value]]);
        unmasked[i] = !skipped && flips[next[!value]];
    }
    return unmasked;
}

static void mark_unmasked(const TableView *table, const Evaluation *row, Verdict *verdicts)
{
    g_autofree bool *unmasked = find_unmasked(table, row);
    for (guint i = 0; i < table->operand_count; i++) {
        if (!unmasked[i])
            continue;
        bool value = row->values[i] == 'T';
        TestSet *tests = &verdicts[i].unmasking[value];
        verdicts[i].unmasked[value] = true;
        *tests = test_set_union(table->test_sets, *tests, row->site.tests);
    }
}

static bool has_impossible_row(const TableView *table)
{
    for (guint row = 0; row < table->row_count; row++)
        if (!is_possible(&table->rows[row]))
            return true;
    return false;
}

/* Takes account of one way to meet a requirement, which `obstacle` rules out unless it is NULL. */
static void note_way(const char **infeasible, bool *is_feasible, const char *obstacle)
{
    *is_feasible |= !obstacle;
    *infeasible = *is_feasible ? NULL : *infeasible ? *infeasible : obstacle;
}

static void mark_infeasible(const TableView *table, Verdict *verdicts)
{
    g_autofree bool *showable = ZEROED(bool, table->operand_count);
    g_autofree bool *unmaskable = ZEROED(bool, 2 * (gsize)table->operand_count);
    for (const Evaluation *row = table->rows; row < table->rows + table->row_count; row++) {
        const char *obstacle = is_possible(row) ? NULL : row->site.infeasible;
        g_autofree bool *unmasked = find_unmasked(table, row);
        for (guint i = 0; i < table->operand_count; i++) {
            bool value = row->values[i] == 'T';
            if (unmasked[i])
                note_way(&verdicts[i].unmaskable[value], &unmaskable[2 * i + value], obstacle);
        }
        for (const Evaluation *earlier = table->rows; earlier < row; earlier++) {
            int operand = shown_operand(earlier, row);
            if (operand >= 0)
                note_way(&verdicts[operand].unshowable, &showable[operand],
                         is_possible(earlier) ? obstacle : earlier->site.infeasible);
        }
    }
}

static void mark_shown(TestSets *sets, Verdict *verdict, TestSet first, TestSet second)
{
    verdict->shown = true;
    if (!first || !second)
        return;
    verdict->showing =
        test_set_union(sets, verdict->showing, test_set_intersection(sets, first, second));
    if (test_set_size(sets, first) + test_set_size(sets, second) >
        test_set_size(sets, verdict->halves[0]) + test_set_size(sets, verdict->halves[1])) {
        verdict->halves[0] = first;
        verdict->halves[1] = second;
    }
}

Verdict *judge_operands(const TableView *table)
{
    Verdict *verdicts = ZEROED(Verdict, table->operand_count);
    mark_mattering(table, verdicts);
    for (guint i = 0; i < table->operand_count; i++) {
        memcpy(verdicts[i].unmasked, table->operands[i].unmasked, sizeof verdicts->unmasked);
        memcpy(verdicts[i].unmasking, table->operands[i].unmasking, sizeof verdicts->unmasking);
    }
    for (const Evaluation *row = table->rows; row < table->rows + table->row_count; row++) {
        if (row->site.count == 0)
            continue;
        mark_unmasked(table, row, verdicts);
        for (const Evaluation *earlier = table->rows; earlier < row; earlier++) {
            int operand = earlier->site.count ? shown_operand(earlier, row) : -1;
            if (operand >= 0)
                mark_shown(table->test_sets, &verdicts[operand], earlier->site.tests,
                           row->site.tests);
        }
    }
    if (has_impossible_row(table))
        mark_infeasible(table, verdicts);
    return verdicts;
}

/* Sets values that lead from the first operand to this one. */
static void lead_to(const TableView *table, guint operand, bool *values)
{
    g_autofree bool *leads = ZEROED(bool, SUCCESSOR_CONDITION + table->operand_count);
    leads[SUCCESSOR_CONDITION + operand] = true;
    for (guint i = operand; i-- > 0;) {
        const uint32_t *next = table->operands[i].successors;
        values[i] = leads[next[true]];
        leads[SUCCESSOR_CONDITION + i] = leads[next[values[i]]];
    }
}

/* Follows the ways from both values of the operand at once, and never lets them meet. */
static void keep_apart(const TableView *table, guint operand, bool *values)
{
    g_autofree uint32_t *deciding = find_deciding(table);
    const uint32_t *start = table->operands[operand].successors;
    uint32_t ways[2] = {deciding[start[false]], deciding[start[true]]};
    for (guint i = operand + 1; i < table->operand_count; i++) {
        const uint32_t *next = table->operands[i].successors;
        for (int way = 0; way < 2; way++)
            if (ways[way] == SUCCESSOR_CONDITION + i) {
                values[i] = deciding[next[true]] != ways[!way];
                ways[way] = deciding[next[values[i]]];
            }
    }
}

static const Evaluation *possible_unmasking(const TableView *table, guint operand, bool value)
{
    for (const Evaluation *row = table->rows; row < table->rows + table->row_count; row++) {
        bool fits = is_possible(row) && row->values[operand] == (value ? 'T' : 'F');
        g_autofree bool *unmasked = fits ? find_unmasked(table, row) : NULL;
        if (fits && unmasked[operand])
            return row;
    }
    return NULL;
}

char *unmasking_values(const TableView *table, guint operand, bool value)
{
    const Evaluation *row =
        has_impossible_row(table) ? possible_unmasking(table, operand, value) : NULL;
    if (row)
        return g_strdup(row->values);
    g_autofree bool *values = ZEROED(bool, table->operand_count);
    lead_to(table, operand, values);
    values[operand] = value;
    keep_apart(table, operand, values);
    char *text = g_strnfill(table->operand_count, '-');
    for (uint32_t at = SUCCESSOR_CONDITION; at >= SUCCESSOR_CONDITION;) {
        guint i = at - SUCCESSOR_CONDITION;
        text[i] = values[i] ? 'T' : 'F';
        at = table->operands[i].successors[values[i]];
    }
    return text;
}

char *operand_name(guint index)
{
    const guint letters = 'z' - 'a' + 1;
    GString *name = g_string_new(NULL);
    for (index++; index > 0; index = (index - 1) / letters)
        g_string_prepend_c(name, (char)('a' + (index - 1) % letters));
    return g_string_free(name, false);
}

char *evaluation_text(const TableView *table, const Evaluation *row)
{
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < table->operand_count; i++) {
        g_autofree char *name = operand_name(i);
        g_string_append_printf(text, "%s=%c ", name, row->values[i]);
    }
    g_string_append(text, row->outcome ? "-> true" : "-> false");
    return g_string_free(text, false);
}
