/* The truth table of each decision: its formula from the syntax tree, and the evaluations that the
 * traces hold. One that a call abandons has no outcome, and does not count. */
#include "graph.h"
#include "truth.h"

#include <string.h>

static struct formula *formula_of(const struct expression *expression, int *conditions)
{
    if (!is_logical(expression))
        return new_leaf(FORMULA_CONDITION, (*conditions)++);
    struct formula *left = formula_of(expression->operands[0], conditions);
    if (expression->kind == EXPRESSION_NOT)
        return new_formula(FORMULA_NOT, left, NULL);
    return new_formula(expression->kind == EXPRESSION_AND ? FORMULA_AND : FORMULA_OR, left,
                       formula_of(expression->operands[1], conditions));
}

/* The place and text of each condition. */
static char *name_of(const struct decision *decision)
{
    GString *name = g_string_new("");
    for (guint i = 0; i < decision->conditions->len; i++) {
        const struct expression *expression =
            ((struct condition *)decision->conditions->pdata[i])->expression;
        g_string_append_printf(name, "%s%d:%d:%s", i ? ";" : "", expression->place.line,
                               expression->place.column, expression->text);
    }
    return g_string_free(name, false);
}

static void note_value(const struct decision *decision, const struct step *step, char *values)
{
    for (guint i = 0; i < decision->conditions->len; i++) {
        const struct step *test = ((struct condition *)decision->conditions->pdata[i])->test;
        if (step == test->next->pdata[0] || step == test->next->pdata[1])
            values[i] = step == test->next->pdata[0] ? 'T' : 'F';
    }
}

static void replay(struct truth_table *table, const struct decision *decision,
                   const GPtrArray *trace)
{
    g_autofree char *values = g_strnfill(table->conditions, '-');
    for (guint i = 0; i < trace->len; i++) {
        const struct step *step = trace->pdata[i];
        if (!step->outcome)
            continue;
        note_value(decision, step, values);
        if (!g_ptr_array_find(decision->outcomes, step, NULL))
            continue;
        const struct evaluation *seen = see(table, values);
        g_assert(g_str_equal(seen->values, values));
        g_assert(seen->outcome == (step == decision->outcomes->pdata[0]));
        memset(values, '-', table->conditions);
    }
}

GPtrArray *find_truth_tables(const struct graph *graph)
{
    GPtrArray *tables = g_ptr_array_new();
    for (guint i = 0; i < graph->decisions->len; i++) {
        const struct decision *decision = graph->decisions->pdata[i];
        if (!decision->conditions->len)
            continue;
        int conditions = 0;
        const struct formula *formula = formula_of(decision->test, &conditions);
        struct truth_table *table = new_truth_table(name_of(decision), formula, conditions);
        for (guint j = 0; j < graph->traces->len; j++)
            replay(table, decision, graph->traces->pdata[j]);
        g_ptr_array_add(tables, table);
    }
    return tables;
}
