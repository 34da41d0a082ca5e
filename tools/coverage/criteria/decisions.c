/* branches and conditions: the outcomes of whole decisions, and of their operands. */
#include "tools/coverage/criteria/criteria.h"

static void describe_branch(const Requirement *requirement, const Function *function, GString *out)
{
    const Branch *branch = (const Branch *)requirement->site;
    const Decision *decision = RECORD(function, PART_DECISIONS, Decision, branch->decision);
    if (decision->kind == DECISION_SWITCH)
        g_string_append_printf(out, "switch on '%s' never took %s", decision->text,
                               branch->written);
    else
        g_string_append_printf(out, "decision '%s' was never %s", decision->text, branch->label);
}

void list_branches(const Function *function, GArray *out)
{
    require_each(out, function, PART_BRANCHES, describe_branch);
}

static void describe_condition(const Requirement *requirement,
                               G_GNUC_UNUSED const Function *function, GString *out)
{
    g_string_append_printf(out, "condition '%s' was never %s",
                           ((const Condition *)requirement->site)->text, requirement->outcome);
}

void list_conditions(const Function *function, GArray *out)
{
    EACH_RECORD (const Condition, condition, function, PART_CONDITIONS) {
        for (int value = true; value >= false; value--) {
            uint64_t count = condition->outcomes[value].count;
            Requirement *added = require(out, &condition->site, count > 0, describe_condition);
            added->outcome = value ? "true" : "false";
            added->tests = condition->outcomes[value].tests;
            if (count == 0 && condition->infeasible[value])
                added->infeasible = condition->infeasible[value];
        }
    }
}
