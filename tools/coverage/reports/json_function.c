/* The lists that the JSON format has for each function. */
#include "tools/base/sort.h"
#include "tools/coverage/criteria/mcdc.h"
#include "tools/coverage/reports/json_values.h"

static const char *const decision_kinds[DECISION_KIND_COUNT] = {
    [DECISION_IF] = "if",           [DECISION_WHILE] = "while",
    [DECISION_FOR] = "for",         [DECISION_DO] = "do",
    [DECISION_TERNARY] = "ternary", [DECISION_EXPRESSION] = "expression",
    [DECISION_SWITCH] = "switch",
};

static const struct {
    const char *name;
    Measure measure;
} path_kinds[PATH_KIND_COUNT] = {
    [PATH_DU] = {"du", MEASURE_DU_PATHS},
    [PATH_PRIME] = {"prime", MEASURE_PRIME_PATHS},
    [PATH_WHOLE] = {"whole", MEASURE_ALL_PATHS},
};

static void add_lines(json_object *list, const Function *function)
{
    EACH_ELEMENT (const Site, line, function->lines) {
        json_object *object = append_object(list);
        put_line(object, &line->place, function);
        put_number(object, "count", line->count);
        put_text(object, "infeasible", line->infeasible);
    }
}

static void add_condition(json_object *list, const Function *function, guint index)
{
    const Condition *condition = RECORD(function, PART_CONDITIONS, Condition, index);
    json_object *object = append_object(list);
    put_place(object, &condition->site.place, function);
    put_text(object, "text", condition->text);
    put_number(object, "true", condition->outcomes[true].count);
    put_number(object, "false", condition->outcomes[false].count);
    if (condition->infeasible[true])
        put_text(object, "true_infeasible", condition->infeasible[true]);
    if (condition->infeasible[false])
        put_text(object, "false_infeasible", condition->infeasible[false]);
}

static void add_decision(json_object *list, const Function *function, guint index)
{
    const Decision *decision = RECORD(function, PART_DECISIONS, Decision, index);
    json_object *object = append_object(list);
    put_text(object, "kind", decision_kinds[decision->kind]);
    put_place(object, &decision->site.place, function);
    put_text(object, "text", decision->text);
    json_object *outcomes = put(object, "outcomes", json_object_new_array());
    const Records *branches = &function->parts[PART_BRANCHES];
    guint end = COUNT_BELOW(branches, Branch, decision, index + 1);
    for (guint i = COUNT_BELOW(branches, Branch, decision, index); i < end; i++) {
        const Branch *branch = RECORD(function, PART_BRANCHES, Branch, i);
        json_object *outcome = append_object(outcomes);
        put_text(outcome, "label", branch->label);
        if (branch->written != branch->label)
            put_text(outcome, "written", branch->written);
        put_place(outcome, &branch->site.place, function);
        put_number(outcome, "count", branch->site.count);
        put_text(outcome, "infeasible", branch->site.infeasible);
    }
}

static void add_block(json_object *list, const Function *function, guint index)
{
    const Block *block = RECORD(function, PART_BLOCKS, Block, index);
    json_object *object = append_object(list);
    put_text(object, "kind", block_kind_names[block->kind]);
    put_site(object, &block->site, function);
    put_text(object, "infeasible", block->site.infeasible);
}

static void add_node(json_object *list, const Function *function, guint index)
{
    put_site(append_object(list), function_site(function, PART_NODES, index), function);
}

static void add_edge(json_object *list, const Function *function, guint index)
{
    const Edge *edge = RECORD(function, PART_EDGES, Edge, index);
    if (edge->site.traits & TRAIT_IMPLICIT)
        return;
    json_object *object = append_object(list);
    put_number(object, "from", edge->from);
    put_number(object, "to", edge->to);
    put_text(object, "outcome", edge->outcome);
    put_number(object, "count", edge->site.count);
}

static void add_pair(json_object *list, const Function *function, guint index)
{
    const Pair *pair = RECORD(function, PART_PAIRS, Pair, index);
    const Access *def = RECORD(function, PART_DEFS, Access, pair->def);
    json_object *object = append_object(list);
    put_text(object, "variable", def->variable);
    put_place(put(object, "def", json_object_new_object()), &def->site.place, function);
    put_place(put(object, "use", json_object_new_object()), &pair->site.place, function);
    put_text(object, "outcome", pair->outcome);
    put_flag(object, "covered", pair->site.count > 0);
    put_text(object, "infeasible", pair->site.infeasible);
}

static json_object *append_operand(json_object *list, const Function *function,
                                   const Operand *operand)
{
    json_object *object = append_object(list);
    put_place(object, &operand->site.place, function);
    put_text(object, "text", operand->text);
    return object;
}

static json_object *append_row(json_object *list, const Evaluation *row)
{
    json_object *object = append_object(list);
    put_text(object, "values", row->values);
    put_flag(object, "outcome", row->outcome);
    if (row->site.infeasible)
        put_text(object, "infeasible", row->site.infeasible);
    return object;
}

static void put_verdict(json_object *object, const char *key, bool required, bool covered)
{
    put(object, key, required ? json_object_new_boolean(covered) : NULL);
}

static void add_truth_table(json_object *list, const Function *function, guint index)
{
    json_object *object = append_object(list);
    TableView table = view_table(function, index);
    g_autofree Verdict *verdicts = judge_operands(&table);
    put_place(object, &table.decision->site.place, function);
    json_object *conditions = put(object, "conditions", json_object_new_array());
    for (guint i = 0; i < table.operand_count; i++) {
        const Verdict *verdict = &verdicts[i];
        json_object *condition = append_operand(conditions, function, &table.operands[i]);
        put_verdict(condition, "mcdc", verdict->matters && table.row_count > 0, verdict->shown);
        put_verdict(condition, "unmasked_true", verdict->matters, verdict->unmasked[true]);
        put_verdict(condition, "unmasked_false", verdict->matters, verdict->unmasked[false]);
    }
    json_object *rows = put(object, "evaluations", json_object_new_array());
    for (guint i = 0; i < table.row_count; i++)
        put_flag(append_row(rows, &table.rows[i]), "covered", table.rows[i].site.count > 0);
}

void put_completion(json_object *object, const Function *function, guint index,
                    const GArray *further)
{
    TableView table = view_table(function, index);
    g_autofree Verdict *verdicts = judge_operands(&table);
    json_object *conditions = put(object, "conditions", json_object_new_array());
    for (guint i = 0; i < table.operand_count; i++) {
        g_autofree char *name = operand_name(i);
        json_object *condition = append_operand(conditions, function, &table.operands[i]);
        put_text(condition, "name", name);
        put_verdict(condition, "covered", verdicts[i].matters, verdicts[i].shown);
    }
    json_object *rows = put(object, "seen", json_object_new_array());
    for (guint i = 0; i < table.row_count; i++)
        if (table.rows[i].site.count > 0)
            append_row(rows, &table.rows[i]);
    rows = put(object, "further", json_object_new_array());
    for (guint i = 0; i < further->len; i++)
        append_row(rows, &table.rows[g_array_index(further, guint, i)]);
    put_flag(object, "smallest", table.row_count <= MOST_ROWS_SEARCHED);
}

void put_path_nodes(json_object *object, const Function *function, const Path *path)
{
    g_autoptr(GArray) nodes = path_nodes(function, path);
    json_object *list = put(object, "nodes", json_object_new_array_ext((int)nodes->len));
    for (guint i = 0; i < nodes->len; i++)
        json_object_array_add(list, json_object_new_uint64(g_array_index(nodes, guint32, i)));
}

static void add_path(json_object *list, const Function *function, guint index)
{
    const Path *path = RECORD(function, PART_PATHS, Path, index);
    if (!(function->measures & path_kinds[path->kind].measure))
        return;
    json_object *object = append_object(list);
    put_text(object, "kind", path_kinds[path->kind].name);
    put_path_nodes(object, function, path);
    put(object, "pair", path->kind == PATH_DU ? json_object_new_uint64(path->pair) : NULL);
    put_flag(object, "covered", path->site.count > 0);
    put_text(object, "infeasible", path->site.infeasible);
}

static void add_coupling(json_object *list, const Function *function, guint index)
{
    const Coupling *coupling = RECORD(function, PART_COUPLINGS, Coupling, index);
    if (!(function->measures & coupling_kinds[coupling->kind].measure))
        return;
    json_object *object = append_object(list);
    put_text(object, "kind", coupling_kinds[coupling->kind].name);
    put_text(object, "name", *coupling->name ? coupling->name : NULL);
    put_place(object, &coupling->site.place, function);
    json_object *far = put(object, "from", json_object_new_object());
    put_text(far, "name", *coupling->far->name ? coupling->far->name : NULL);
    put_text(far, "function", coupling->far->function);
    put_place(far, &coupling->far->site.place, function);
    put_flag(object, "covered", coupling->site.count > 0);
    put_text(object, "infeasible", coupling->site.infeasible);
}

static void add_store(json_object *list, const Function *function, guint index)
{
    const MemberStore *store = RECORD(function, PART_STORES, MemberStore, index);
    if (!(function->measures & MEASURE_MEMBERS))
        return;
    json_object *object = append_object(list);
    put_text(object, "member", store->member);
    put_place(object, &store->site.place, function);
    put_flag(object, "covered", store->site.count > 0);
    put_text(object, "infeasible", store->site.infeasible);
}

static void put_records(json_object *object, const char *key, const Function *function, Part part,
                        void (*add)(json_object *list, const Function *function, guint index))
{
    json_object *list = put(object, key, json_object_new_array());
    for (guint i = 0; i < function->parts[part].len; i++)
        add(list, function, i);
}

void put_function_lists(json_object *object, const Function *function)
{
    add_lines(put(object, "lines", json_object_new_array()), function);
    put_records(object, "conditions", function, PART_CONDITIONS, add_condition);
    put_records(object, "decisions", function, PART_DECISIONS, add_decision);
    put_records(object, "blocks", function, PART_BLOCKS, add_block);
    put_records(object, "nodes", function, PART_NODES, add_node);
    put_records(object, "edges", function, PART_EDGES, add_edge);
    put_records(object, "pairs", function, PART_PAIRS, add_pair);
    put_records(object, "truth_tables", function, PART_TRUTH_TABLES, add_truth_table);
    put_records(object, "paths", function, PART_PATHS, add_path);
    put_records(object, "couplings", function, PART_COUPLINGS, add_coupling);
    put_records(object, "stores", function, PART_STORES, add_store);
}
