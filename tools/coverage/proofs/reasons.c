/* A reason has the outcomes that the way needs, and then what else the proof rests on:
 *
 *     the way needs 'n > 9' true (line 3) and 'm < 5' true (line 7), which is impossible, given
 *     'm' as set at line 5
 */
#include "tools/coverage/proofs/instances.h"

enum {
    MOST_NAMED = 8
};

static void add_phrase(GPtrArray *phrases, char *text)
{
    if (g_ptr_array_find_with_equal_func(phrases, text, g_str_equal, NULL))
        g_free(text);
    else
        g_ptr_array_add(phrases, text);
}

static const NamedOutcome *any_outcome(const Instance *instance, guint block)
{
    const IrInstruction *end = block_end(instance->body, block);
    for (int i = 0; i < end->edge_count; i++)
        if (outcome_of(instance, (guint)(end->first_edge + i)))
            return outcome_of(instance, (guint)(end->first_edge + i));
    return NULL;
}

static char *spell_assignment(const Instance *instance, const IrInstruction *assignment)
{
    const Body *body = instance->body;
    guint line = instance->function->site.place.line + (guint)assignment->line - 1;
    const char *name =
        assignment->opcode != IR_STORE ? VARIABLE(body, assignment->target.number)->name
        : g_ascii_isalpha(*assignment->member) || *assignment->member == '_' ? assignment->member
        : assignment->object >= 0 ? OBJECT(body, assignment->object)->name
                                  : "";
    return *name ? g_strdup_printf("'%s' as set at line %u", name, line)
                 : g_strdup_printf("the store at line %u", line);
}

/* NULL for a test that the user did not write. */
static char *spell_given(const Instance *instance, const Ground *ground)
{
    if (ground->kind == PREMISE_ASSIGNMENT)
        return spell_assignment(instance, INSTRUCTION(instance->body, ground->index));
    if (ground->kind != PREMISE_TEST)
        return g_strdup_printf("that '%s' never %s in its loop",
                               VARIABLE(instance->body, ground->index)->name,
                               ground->kind == PREMISE_RISING ? "falls" : "rises");
    const NamedOutcome *outcome = any_outcome(instance, ground->index);
    return outcome ? g_strdup_printf("the test of '%s' (line %u)", outcome->text,
                                     outcome->test->place.line)
                   : NULL;
}

static void append_list(GString *out, const GPtrArray *phrases)
{
    guint shown = MIN(phrases->len, MOST_NAMED);
    for (guint i = 0; i < shown; i++)
        g_string_append_printf(out, "%s%s",
                               i == 0                 ? ""
                               : i + 1 < phrases->len ? ", "
                                                      : " and ",
                               (const char *)phrases->pdata[i]);
    if (shown < phrases->len)
        g_string_append_printf(out, " and %u more", phrases->len - shown);
}

static bool is_truth(const NamedOutcome *outcome)
{
    return outcome->test == outcome->site;
}

char *spell_reason(const Instance *instance, const Answer *answer)
{
    g_autoptr(GPtrArray) needed = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) given = g_ptr_array_new_with_free_func(g_free);
    const NamedOutcome *last = NULL;
    bool has_hidden_test = false;
    EACH_ELEMENT (const Ground, ground, answer->grounds) {
        const NamedOutcome *outcome =
            ground->edge == G_MAXUINT32 ? NULL : outcome_of(instance, ground->edge);
        char *text = outcome ? g_strdup_printf("'%s' %s%s (line %u)", outcome->text,
                                               is_truth(outcome) ? "" : "to ", outcome->label,
                                               outcome->test->place.line)
                             : spell_given(instance, ground);
        last = outcome ? outcome : last;
        has_hidden_test |= !text && ground->edge != G_MAXUINT32;
        if (text)
            add_phrase(outcome ? needed : given, text);
    }
    if (has_hidden_test)
        add_phrase(given, g_strdup("a test that a system header or the compiler adds"));
    GString *out = g_string_new(NULL);
    if (last && needed->len == 1)
        g_string_printf(out, "'%s' (line %u) cannot %s %s on the way", last->text,
                        last->test->place.line, is_truth(last) ? "be" : "lead to", last->label);
    else
        append_list(g_string_assign(out, needed->len ? "the way needs " : ""), needed);
    if (needed->len != 1)
        g_string_append(out, needed->len ? ", which is impossible" : "no way leads there");
    g_string_append(out, given->len ? ", given " : "");
    append_list(out, given);
    return g_string_free(out, false);
}
