/* A quantifier becomes the conjunction of its instances, and an atom the set of its steps. */
#include "tools/plan/ground.h"

#include "tools/model/zeroed.h"

/* Before the name of a captured value. No UTF-8 text starts so. */
#define CAPTURED "\xff"

static GQuark quark_of(const PlanValue *operand, const PlanCase *chosen)
{
    const char *value = operand_value(operand, chosen);
    g_autofree char *name = value ? NULL : g_strconcat(CAPTURED, operand->text, NULL);
    return g_quark_from_string(value ? value : name);
}

/* `seen` has a table for each variable. */
static void match_atom(Grounding *grounding, const Plan *plan, const PlanCase *chosen,
                       const Sltl *atom, GHashTable **seen)
{
    GArray *matches = grounding->matches[atom->index];
    g_autofree guint *parameters = ZEROED(guint, atom->arguments->len);
    for (guint step = 0; step < plan->steps->len; step++) {
        if (!atom_fits(atom, STEP_AT(plan, step)->block, parameters))
            continue;
        g_array_append_val(matches, step);
        for (guint i = 0; i < atom->arguments->len; i++) {
            const SltlArgument *argument = atom->arguments->pdata[i];
            const PlanValue *operand = &STEP_AT(plan, step)->operands[parameters[i]];
            GQuark value = quark_of(operand, chosen);
            int variable = argument->variable;
            g_array_append_val(matches, value);
            grounding->is_varied |=
                operand->origin == ORIGIN_VARIED && (variable >= 0 || argument->value);
            if (variable >= 0 && g_hash_table_add(seen[variable], GUINT_TO_POINTER(value)))
                g_array_append_val(grounding->domains[variable], value);
        }
    }
}

Grounding *grounding_new(const Plan *plan, const PlanCase *chosen, const Constraint *constraint)
{
    guint variables = constraint->variables->len;
    Grounding *grounding = g_new(Grounding, 1);
    *grounding = (Grounding){constraint, ZEROED(GArray *, constraint->leaves->len),
                             ZEROED(GArray *, variables), ZEROED(GQuark, variables), false};
    g_autofree GHashTable **seen = ZEROED(GHashTable *, variables);
    for (guint i = 0; i < variables; i++) {
        grounding->domains[i] = g_array_new(false, false, sizeof(GQuark));
        seen[i] = g_hash_table_new(NULL, NULL);
    }
    for (guint i = 0; i < constraint->leaves->len; i++) {
        const Sltl *leaf = constraint->leaves->pdata[i];
        grounding->matches[i] = g_array_new(false, false, sizeof(guint));
        if (leaf->op == SLTL_ATOM)
            match_atom(grounding, plan, chosen, leaf, seen);
    }
    for (guint i = 0; i < variables; i++)
        g_hash_table_unref(seen[i]);
    return grounding;
}

void grounding_free(Grounding *grounding)
{
    for (guint i = 0; i < grounding->constraint->leaves->len; i++)
        g_array_unref(grounding->matches[i]);
    for (guint i = 0; i < grounding->constraint->variables->len; i++)
        g_array_unref(grounding->domains[i]);
    g_free(grounding->matches);
    g_free(grounding->domains);
    g_free(grounding->values);
    g_free(grounding);
}

/* 0 for any value. */
static GQuark value_of(const Grounding *grounding, const Sltl *leaf, guint position)
{
    const SltlArgument *argument = leaf->arguments->pdata[position];
    return argument->variable >= 0 ? grounding->values[argument->variable]
                                   : g_quark_from_string(argument->value);
}

static guint ground_atom(const Grounding *grounding, Automaton *automaton, const Sltl *atom,
                         bool is_negated)
{
    const GArray *matches = grounding->matches[atom->index];
    guint arity = atom->arguments->len, count = 0;
    g_autofree GQuark *wanted = ZEROED(GQuark, arity);
    g_autofree guint *steps = ZEROED(guint, matches->len / (arity + 1));
    for (guint i = 0; i < arity; i++)
        wanted[i] = value_of(grounding, atom, i);
    for (guint row = 0; row < matches->len; row += arity + 1) {
        const guint *match = &g_array_index(matches, guint, row);
        guint agree = 0;
        while (agree < arity && (!wanted[agree] || wanted[agree] == match[agree + 1]))
            agree++;
        if (agree == arity)
            steps[count++] = *match;
    }
    automaton_spend(automaton, matches->len / 16);
    return term_at(automaton, steps, count, is_negated);
}

/* By halves, which keeps the term shallow. */
static guint ground_instances(Grounding *grounding, Automaton *automaton, const Sltl *quantifier,
                              guint first, guint count, bool is_negated)
{
    if (count == 0)
        return is_negated ? TERM_FALSE : TERM_TRUE;
    if (count == 1) {
        grounding->values[quantifier->index] =
            g_array_index(grounding->domains[quantifier->index], GQuark, first);
        return ground_formula(grounding, automaton, quantifier->left, is_negated);
    }
    guint half = count / 2;
    guint left = ground_instances(grounding, automaton, quantifier, first, half, is_negated);
    guint right =
        ground_instances(grounding, automaton, quantifier, first + half, count - half, is_negated);
    return term_and(automaton, left, right, is_negated);
}

guint ground_formula(Grounding *grounding, Automaton *automaton, const Sltl *formula,
                     bool is_negated)
{
    if (!automaton_spend(automaton, 1))
        return TERM_FALSE;
    switch (formula->op) {
    case SLTL_TRUE:
        return is_negated ? TERM_FALSE : TERM_TRUE;
    case SLTL_EQUAL:
        return (value_of(grounding, formula, 0) == value_of(grounding, formula, 1)) == is_negated
                   ? TERM_FALSE
                   : TERM_TRUE;
    case SLTL_ATOM:
        return ground_atom(grounding, automaton, formula, is_negated);
    case SLTL_NOT:
        return ground_formula(grounding, automaton, formula->left, !is_negated);
    case SLTL_FORALL:
        return ground_instances(grounding, automaton, formula, 0,
                                grounding->domains[formula->index]->len, is_negated);
    default:
        break;
    }
    guint right = ground_formula(grounding, automaton, formula->right, is_negated);
    if (formula->op == SLTL_NEXT)
        return term_next(automaton, formula->left, right, is_negated);
    guint left = ground_formula(grounding, automaton, formula->left, is_negated);
    if (formula->op == SLTL_AND || formula->op == SLTL_OR)
        return term_and(automaton, left, right, is_negated != (formula->op == SLTL_OR));
    return term_until(automaton, left, right, formula->op == SLTL_WEAK_UNTIL, is_negated);
}

void describe_variable(const Grounding *grounding, guint variable, GString *text)
{
    const Sltl *quantifier = grounding->constraint->variables->pdata[variable];
    const char *value = g_quark_to_string(grounding->values[variable]);
    bool is_captured = g_str_has_prefix(value, CAPTURED);
    g_string_append_printf(text, "%s%s%s", quantifier->name, is_captured ? " from " : "=",
                           value + is_captured);
}
