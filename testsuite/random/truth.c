/* Evaluations are listed by running the formula and trying both values wherever it asks for one.
 * MC/DC is then a search of all pairs of them. */
#include "truth.h"

#include <string.h>

struct totals {
    struct tally mcdc, masking, multiple;
    bool has_all_evaluations;
};

struct formula *new_formula(enum formula_kind kind, struct formula *left, struct formula *right)
{
    struct formula formula = {.kind = kind, .left = left, .right = right};
    return g_memdup2(&formula, sizeof formula);
}

struct formula *new_leaf(enum formula_kind kind, int value)
{
    struct formula *leaf = new_formula(kind, NULL, NULL);
    leaf->value = value;
    return leaf;
}

/* Copies the inputs that it reads to `values`, with ? for one that is neither T nor F. */
static bool run(const struct formula *formula, const char *inputs, char *values)
{
    switch (formula->kind) {
    case FORMULA_CONSTANT:
        return formula->value;
    case FORMULA_NOT:
        return !run(formula->left, inputs, values);
    case FORMULA_AND:
        return run(formula->left, inputs, values) && run(formula->right, inputs, values);
    case FORMULA_OR:
        return run(formula->left, inputs, values) || run(formula->right, inputs, values);
    default:
        values[formula->value] = inputs[formula->value];
        if (inputs[formula->value] == '-')
            values[formula->value] = '?';
        return inputs[formula->value] == 'T';
    }
}

static struct evaluation evaluate(const struct truth_table *table, const char *inputs)
{
    char *values = g_strnfill(table->conditions, '-');
    return (struct evaluation){values, run(table->formula, inputs, values)};
}

static void list_evaluations(struct truth_table *table, char *inputs)
{
    struct evaluation evaluation = evaluate(table, inputs);
    const char *open = strchr(evaluation.values, '?');
    if (!open) {
        g_ptr_array_add(table->possible, g_memdup2(&evaluation, sizeof evaluation));
        return;
    }
    char *input = inputs + (open - evaluation.values);
    g_free(evaluation.values);
    for (const char *value = "TF"; *value && table->possible->len <= MAX_EVALUATIONS; value++) {
        *input = *value;
        list_evaluations(table, inputs);
    }
    *input = '-';
}

struct truth_table *new_truth_table(const char *name, const struct formula *formula, int conditions)
{
    struct truth_table table = {name, formula, conditions, g_ptr_array_new(), g_ptr_array_new()};
    g_autofree char *inputs = g_strnfill(conditions, '-');
    list_evaluations(&table, inputs);
    if (table.possible->len > MAX_EVALUATIONS)
        table.possible = NULL;
    return g_memdup2(&table, sizeof table);
}

static const struct evaluation *find_seen(const struct truth_table *table, const char *values)
{
    for (guint i = 0; i < table->seen->len; i++) {
        const struct evaluation *evaluation = table->seen->pdata[i];
        if (g_str_equal(evaluation->values, values))
            return evaluation;
    }
    return NULL;
}

bool was_seen(const struct truth_table *table, const char *values)
{
    return find_seen(table, values) != NULL;
}

const struct evaluation *see(struct truth_table *table, const char *inputs)
{
    struct evaluation evaluation = evaluate(table, inputs);
    if (strchr(evaluation.values, '?'))
        g_error("%s: %s skips a condition that is evaluated", table->name, inputs);
    if (!was_seen(table, evaluation.values))
        g_ptr_array_add(table->seen, g_memdup2(&evaluation, sizeof evaluation));
    return find_seen(table, evaluation.values);
}

int condition_shown(const struct evaluation *one, const struct evaluation *other)
{
    int shown = -1;
    for (int i = 0; one->outcome != other->outcome && one->values[i]; i++) {
        if (one->values[i] == '-' || other->values[i] == '-' || one->values[i] == other->values[i])
            continue;
        if (shown >= 0)
            return -1;
        shown = i;
    }
    return shown;
}

static bool has_partner(const struct evaluation *evaluation, const GPtrArray *others, int condition)
{
    for (guint i = 0; evaluation->values[condition] != '-' && i < others->len; i++)
        if (condition_shown(evaluation, others->pdata[i]) == condition)
            return true;
    return false;
}

static bool has_pair(const GPtrArray *evaluations, int condition)
{
    for (guint i = 0; i < evaluations->len; i++)
        if (has_partner(evaluations->pdata[i], evaluations, condition))
            return true;
    return false;
}

/* Whether some choice for the open inputs gives the formula this value. Each condition occurs
 * once, so the two operands choose apart. */
static bool can_yield(const struct formula *formula, const char *inputs, bool wanted)
{
    if (formula->kind == FORMULA_CONDITION)
        return inputs[formula->value] != (wanted ? 'F' : 'T');
    if (formula->kind == FORMULA_CONSTANT)
        return (formula->value != 0) == wanted;
    if (formula->kind == FORMULA_NOT)
        return can_yield(formula->left, inputs, !wanted);
    bool left = can_yield(formula->left, inputs, wanted);
    bool right = can_yield(formula->right, inputs, wanted);
    return (formula->kind == FORMULA_AND) == wanted ? left && right : left || right;
}

/* A condition is unmasked if changing it, and no other that was evaluated, can change the outcome.
 * That needs no list of evaluations. Where there is one, a search of it must agree. */
static bool is_unmasked(const struct truth_table *table, const struct evaluation *evaluation,
                        int condition)
{
    g_autofree char *changed = g_strdup(evaluation->values);
    changed[condition] = changed[condition] == 'T' ? 'F' : 'T';
    bool matters = can_yield(table->formula, changed, !evaluation->outcome);
    g_assert(!table->possible || matters == has_partner(evaluation, table->possible, condition));
    return matters;
}

static bool was_unmasked(const struct truth_table *table, int condition, char value)
{
    for (guint i = 0; i < table->seen->len; i++) {
        const struct evaluation *evaluation = table->seen->pdata[i];
        if (evaluation->values[condition] == value && is_unmasked(table, evaluation, condition))
            return true;
    }
    return false;
}

/* Whether the formula can have both values. */
static bool is_open(const struct formula *formula, const char *blanks)
{
    return can_yield(formula, blanks, true) && can_yield(formula, blanks, false);
}

/* Whether every operand beside the way down to the condition can leave the outcome to it. */
static bool can_affect(const struct formula *formula, const char *blanks, int condition)
{
    if (!formula->left)
        return formula->kind == FORMULA_CONDITION && formula->value == condition;
    if (formula->kind == FORMULA_NOT)
        return can_affect(formula->left, blanks, condition);
    bool neutral = formula->kind == FORMULA_AND;
    if (can_affect(formula->left, blanks, condition))
        return can_yield(formula->right, blanks, neutral);
    return can_affect(formula->right, blanks, condition) &&
           can_yield(formula->left, blanks, neutral);
}

static const char *verdict(struct tally *tally, bool is_required, bool is_covered)
{
    if (!is_required)
        return "null";
    count(tally, is_covered);
    return yes_or_no(is_covered);
}

static void write_verdicts(const struct sheet *sheet, const struct truth_table *table,
                           int condition, bool is_required, struct totals *totals)
{
    const char *mcdc =
        verdict(&totals->mcdc, is_required && table->possible, has_pair(table->seen, condition));
    const char *high = verdict(&totals->masking, is_required, was_unmasked(table, condition, 'T'));
    const char *low = verdict(&totals->masking, is_required, was_unmasked(table, condition, 'F'));
    fact(sheet, "verdicts %s %d mcdc=%s true=%s false=%s", table->name, condition, mcdc, high, low);
}

static void write_table(const struct sheet *sheet, const struct truth_table *table,
                        struct totals *totals)
{
    g_autofree char *blanks = g_strnfill(table->conditions, '-');
    if (!is_open(table->formula, blanks))
        return;
    for (int i = 0; i < table->conditions; i++)
        write_verdicts(sheet, table, i, can_affect(table->formula, blanks, i), totals);
    totals->has_all_evaluations &= table->possible != NULL;
    for (guint i = 0; table->possible && i < table->possible->len; i++) {
        const struct evaluation *evaluation = table->possible->pdata[i];
        fact(sheet, "evaluation %s %s %s %s", table->name, evaluation->values,
             evaluation->outcome ? "true" : "false",
             verdict(&totals->multiple, true, was_seen(table, evaluation->values)));
    }
}

void write_truth_tables(const struct sheet *sheet, const GPtrArray *tables)
{
    struct totals totals = {.has_all_evaluations = true};
    for (guint i = 0; i < tables->len; i++)
        write_table(sheet, tables->pdata[i], &totals);
    write_total(sheet, "mcdc-masking", totals.masking);
    if (totals.has_all_evaluations) {
        write_total(sheet, "mcdc", totals.mcdc);
        write_total(sheet, "multiple-condition", totals.multiple);
    } else {
        write_not_measured(sheet, "mcdc");
        write_not_measured(sheet, "multiple-condition");
    }
}
