/* mcdc, mcdc-masking and multiple-condition: the criteria that rest on truth tables. */
#include <string.h>

#include "tools/coverage/criteria/criteria.h"
#include "tools/coverage/criteria/mcdc.h"

static const char *const truth[] = {"false", "true"};

/* As in "'a' true, 'b' false". */
static void append_values(GString *out, const TableView *table, const char *values)
{
    const char *separator = "";
    for (guint i = 0; i < table->operand_count; i++) {
        if (values[i] == '-')
            continue;
        g_string_append_printf(out, "%s'%s' %s", separator, table->operands[i].text,
                               truth[values[i] == 'T']);
        separator = ", ";
    }
}

static void describe_operand(const Requirement *requirement, G_GNUC_UNUSED const Function *function,
                             GString *out)
{
    g_string_append_printf(out, "condition '%s' was never shown to affect the outcome on its own",
                           ((const Operand *)requirement->site)->text);
}

void list_mcdc(const Function *function, GArray *out)
{
    for (guint index = 0; index < function->parts[PART_TRUTH_TABLES].len; index++) {
        TableView table = view_table(function, index);
        g_autofree Verdict *verdicts = judge_operands(&table);
        for (guint i = 0; i < table.operand_count; i++) {
            const Verdict *verdict = &verdicts[i];
            if (!verdict->matters)
                continue;
            Requirement *added =
                require(out, &table.operands[i].site, verdict->shown, describe_operand);
            added->tests = verdict->showing;
            if (!verdict->shown && verdict->unshowable)
                added->infeasible = verdict->unshowable;
            memcpy(added->halves, verdict->halves, sizeof added->halves);
        }
    }
}

static void describe_masked(const Requirement *requirement, const Function *function, GString *out)
{
    bool value = requirement->outcome == truth[true];
    const Operand *operand = (const Operand *)requirement->site;
    TableView table = view_table(function, operand->table);
    g_string_append_printf(out, "condition '%s' was never %s", operand->text, truth[value]);
    if (table.operand_count == 1)
        return;
    g_string_append(out, " without being masked");
    if (requirement->infeasible)
        return;
    g_autofree char *values = unmasking_values(&table, (guint)(operand - table.operands), value);
    g_string_append(out, "; try ");
    append_values(out, &table, values);
}

/* All rows in which an operand has one value, and is not masked, have the same outcome. */
static bool unmasks_to_unreachable(const TableView *table, guint operand, bool value)
{
    if (!table->unreachable[false] && !table->unreachable[true])
        return false;
    g_autofree char *values = unmasking_values(table, operand, value);
    uint32_t at = SUCCESSOR_CONDITION;
    while (at >= SUCCESSOR_CONDITION) {
        guint i = at - SUCCESSOR_CONDITION;
        at = table->operands[i].successors[values[i] == 'T'];
    }
    return table->unreachable[at == SUCCESSOR_TRUE];
}

void list_masking(const Function *function, GArray *out)
{
    for (guint index = 0; index < function->parts[PART_TRUTH_TABLES].len; index++) {
        TableView table = view_table(function, index);
        g_autofree Verdict *verdicts = judge_operands(&table);
        for (guint i = 0; i < table.operand_count; i++) {
            if (!verdicts[i].matters)
                continue;
            for (int value = true; value >= false; value--) {
                Requirement *added = require(out, &table.operands[i].site,
                                             verdicts[i].unmasked[value], describe_masked);
                added->outcome = truth[value];
                added->tests = verdicts[i].unmasking[value];
                if (!added->covered && verdicts[i].unmaskable[value])
                    added->infeasible = verdicts[i].unmaskable[value];
                else if (!added->covered && unmasks_to_unreachable(&table, i, value))
                    added->infeasible = UNREACHABLE_REASON;
            }
        }
    }
}

static void describe_evaluation(const Requirement *requirement, const Function *function,
                                GString *out)
{
    const Evaluation *row = (const Evaluation *)requirement->site;
    TableView table = view_table(function, row->table);
    g_string_append(out, "decision was never evaluated with ");
    append_values(out, &table, row->values);
}

void list_evaluations(const Function *function, GArray *out)
{
    require_each(out, function, PART_EVALUATIONS, describe_evaluation);
}
