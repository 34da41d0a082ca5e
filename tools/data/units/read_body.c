/* The records of a function. A last field that may be missing is one that 0.1.0 did not write. */
#include "tools/data/units/reader.h"

static void find_copy(Reader *reader, Cursor *in)
{
    uint32_t most = MAX(reader->counter_count, reader->flag_count);
    if (most < UINT32_MAX / 2)
        reader->copy = copies_find(reader->context.copies, reader->functions->len - 1,
                                   reader->records, 2 * most);
    cursor_require(in, reader->copy != NULL);
    reader->function->copies = g_ptr_array_new();
    g_ptr_array_add(reader->function->copies, (void *)reader->copy);
}

static void start_values(Reader *reader, Cursor *in)
{
    uint32_t counter_count = reader->counter_count = cursor_below(in, UINT32_MAX);
    reader->flag_count = cursor_below(in, UINT32_MAX);
    if (reader->storage.emitted) {
        const NoteHeader *header = reader->header;
        cursor_require(in, (uint64_t)reader->storage.first_counter + counter_count <=
                               header->counter_count);
        cursor_require(in, (uint64_t)reader->storage.first_flag + reader->flag_count <=
                               header->flag_count);
    }
    cursor_require(in, counter_count <= reader->header->table_size);
    reader->copy = NULL;
    if (!in->failed && reader->context.copies && reader->storage.emitted)
        find_copy(reader, in);
    if (in->failed)
        return;
    g_array_set_size(reader->values, 1 + counter_count);
    for (uint32_t i = 0; i < counter_count; i++)
        g_array_index(reader->values, Value, 1 + i) = counter_value(reader, i);
}

static void read_head(Reader *reader, Cursor *in)
{
    Function *function = reader->function;
    function->symbol = read_text(reader, in);
    function->name = read_text(reader, in);
    if (!*function->name)
        function->name = function->symbol;
    const char *class_name = read_text(reader, in);
    function->class_name = *class_name ? class_name : NULL;
    function->traits = cursor_number(in);
    function->site.place = read_place(reader, in);
    function->end = read_place(reader, in);
    start_values(reader, in);
    set_value(&function->site, read_value(reader, in));
    function->measures = cursor_number(in);
    function->digest = cursor_number(in);
    for (uint64_t left = cursor_number(in); left > 0 && !in->failed; left--)
        g_ptr_array_add(function->bases, (void *)read_text(reader, in));
    function->rank = in->left ? cursor_below(in, UINT32_MAX) : 0;
    uint64_t text_digest = in->left ? cursor_number(in) : 0;
    /* A template with no instance is only listed. */
    if (text_digest || function->measures)
        g_array_append_val(function->text_digests, text_digest);
}

static void read_instance(Reader *reader, Cursor *in)
{
    Function *function = reader->function;
    if (!reader->context.keeps_instances)
        return;
    function->pattern = function->symbol;
    function->name = function->symbol = read_text(reader, in);
}

static void read_sum(Reader *reader, Cursor *in)
{
    Value sum = {0};
    for (uint64_t left = cursor_number(in); left > 0 && !in->failed; left--)
        add_value(reader->context.test_sets, &sum, read_value(reader, in));
    g_array_append_val(reader->values, sum);
}

/* Place, last line, value, traits and macro. */
static Site read_extent(Reader *reader, Cursor *in, uint32_t *last_line)
{
    Site site = {.place = read_place(reader, in)};
    *last_line = cursor_below(in, UINT32_MAX);
    set_value(&site, read_value(reader, in));
    site.traits = cursor_number(in);
    read_macro(reader, in, &site);
    return site;
}

static void read_node(Reader *reader, Cursor *in)
{
    Node node;
    node.site = read_extent(reader, in, &node.last_line);
    add_record(reader, PART_NODES, &node);
}

static void read_statement(Reader *reader, Cursor *in)
{
    Statement statement = {.site.place = read_place(reader, in)};
    set_value(&statement.site, read_value(reader, in));
    statement.node = read_index(reader, in, PART_NODES);
    statement.site.traits = cursor_number(in);
    statement.segment = read_index(reader, in, PART_BLOCKS);
    statement.last_line = cursor_below(in, UINT32_MAX);
    statement.fingerprint = in->left ? cursor_below(in, UINT32_MAX) : 0;
    read_macro(reader, in, &statement.site);
    add_record(reader, PART_STATEMENTS, &statement);
}

static void read_call(Reader *reader, Cursor *in)
{
    Call call = {.callee = read_text(reader, in)};
    call.site.place = read_place(reader, in);
    call.node = read_index(reader, in, PART_NODES);
    set_value(&call.site, read_value(reader, in));
    call.site.traits = in->left ? cursor_number(in) : 0;
    read_macro(reader, in, &call.site);
    add_record(reader, PART_CALLS, &call);
}

static void read_block(Reader *reader, Cursor *in)
{
    Block block = {.kind = cursor_below(in, BLOCK_KIND_COUNT)};
    block.site = read_extent(reader, in, &block.last_line);
    add_record(reader, PART_BLOCKS, &block);
}

static void read_outcome(Reader *reader, Cursor *in)
{
    Outcome outcome = {.label = read_text(reader, in)};
    outcome.site.place = read_place(reader, in);
    set_value(&outcome.site, read_value(reader, in));
    outcome.site.traits = in->left ? cursor_number(in) : 0;
    read_macro(reader, in, &outcome.site);
    outcome.written = in->left > 1 ? read_text(reader, in) : outcome.label;
    g_array_append_val(reader->outcomes, outcome);
}

static void read_decision(Reader *reader, Cursor *in)
{
    Decision decision = {.kind = cursor_below(in, DECISION_KIND_COUNT)};
    decision.site.place = read_place(reader, in);
    decision.text = read_text(reader, in);
    uint32_t first = cursor_below(in, reader->outcomes->len + 1);
    uint32_t count = cursor_below(in, reader->outcomes->len + 1 - first);
    decision.site.traits = cursor_number(in);
    read_macro(reader, in, &decision.site);

    /* No outcome is a branch of two decisions. */
    const Records *parts = reader->function->parts;
    cursor_require(in, parts[PART_BRANCHES].len + count <= reader->outcomes->len);
    for (uint32_t i = first; i < first + count && !in->failed; i++) {
        Outcome *outcome = &g_array_index(reader->outcomes, Outcome, i);
        outcome->test = decision.text;
        Branch branch = {outcome->site, parts[PART_DECISIONS].len, outcome->label,
                         outcome->written};
        branch.site.traits |= decision.site.traits;
        add_record(reader, PART_BRANCHES, &branch);
    }
    add_record(reader, PART_DECISIONS, &decision);
    g_array_set_size(reader->operands, 0);
}

static void read_condition(Reader *reader, Cursor *in)
{
    Condition condition = {.decision = read_index(reader, in, PART_DECISIONS)};
    condition.site.place = read_place(reader, in);
    condition.text = read_text(reader, in);
    set_value(&condition.site, read_value(reader, in));
    uint32_t first = cursor_below(in, MAX(reader->outcomes->len, 1) - 1);
    Operand operand = {.text = condition.text};
    operand.successors[true] = cursor_below(in, UINT32_MAX);
    operand.successors[false] = cursor_below(in, UINT32_MAX);
    condition.site.traits = cursor_number(in);
    read_macro(reader, in, &condition.site);
    if (in->failed)
        return;
    for (int value = 0; value < 2; value++) {
        Outcome *outcome = &g_array_index(reader->outcomes, Outcome, first + !value);
        outcome->test = condition.text;
        condition.outcomes[value] = (Value){outcome->site.count, outcome->site.tests};
        condition.infeasible[value] =
            outcome->site.traits & TRAIT_UNREACHABLE ? UNREACHABLE_REASON : NULL;
    }
    add_record(reader, PART_CONDITIONS, &condition);
    operand.site = condition.site;
    g_array_append_val(reader->operands, operand);
}

static void read_edge(Reader *reader, Cursor *in)
{
    Edge edge = {.from = read_index(reader, in, PART_NODES)};
    edge.to = read_index(reader, in, PART_NODES);
    const Outcome *outcome = read_optional_outcome(reader, in);
    set_value(&edge.site, read_value(reader, in));
    edge.site.traits = cursor_number(in);
    if (in->failed)
        return;
    const Site *from = function_site(reader->function, PART_NODES, edge.from);
    edge.site.place = outcome ? outcome->site.place : from->place;
    edge.site.traits |= (from->traits & TRAIT_DEAD) | (outcome ? outcome->site.traits : 0);
    edge.site.macro = outcome ? outcome->site.macro : from->macro;
    edge.outcome = outcome ? outcome->label : NULL;
    edge.written = outcome ? outcome->written : NULL;
    edge.test = outcome ? outcome->test : NULL;
    add_record(reader, PART_EDGES, &edge);
}

static void read_transfer(Reader *reader, Cursor *in)
{
    Transfer transfer = {.from = read_index(reader, in, PART_BLOCKS)};
    transfer.to = read_index(reader, in, PART_BLOCKS);
    const Outcome *outcome = read_optional_outcome(reader, in);
    set_value(&transfer.site, read_value(reader, in));
    if (in->failed)
        return;
    transfer.site.place = function_site(reader->function, PART_BLOCKS, transfer.from)->place;
    transfer.outcome = outcome ? outcome->label : NULL;
    transfer.written = outcome ? outcome->written : NULL;
    transfer.test = outcome ? outcome->test : NULL;
    add_record(reader, PART_TRANSFERS, &transfer);
}

static void read_variable(Reader *reader, Cursor *in)
{
    Variable variable = {.name = read_text(reader, in)};
    variable.kind = cursor_below(in, VARIABLE_MEMBER + 1);
    g_array_append_val(reader->variables, variable);
}

static Variable read_variable_index(Reader *reader, Cursor *in)
{
    uint32_t index = cursor_below(in, reader->variables->len);
    return in->failed ? (Variable){0} : g_array_index(reader->variables, Variable, index);
}

static Access read_access(Reader *reader, Cursor *in)
{
    Variable variable = read_variable_index(reader, in);
    Access access = {.variable = variable.name, .variable_kind = variable.kind};
    access.site.place = read_place(reader, in);
    access.node = read_index(reader, in, PART_NODES);
    return access;
}

static void read_def(Reader *reader, Cursor *in)
{
    Access def = read_access(reader, in);
    def.site.traits = cursor_number(in);
    read_macro(reader, in, &def.site);
    add_record(reader, PART_DEFS, &def);
}

static void read_use(Reader *reader, Cursor *in)
{
    Access use = read_access(reader, in);
    use.kind = cursor_below(in, USE_P + 1);
    read_macro(reader, in, &use.site);
    add_record(reader, PART_USES, &use);
}

static void read_pair(Reader *reader, Cursor *in)
{
    Pair pair = {.def = read_index(reader, in, PART_DEFS)};
    pair.use = read_index(reader, in, PART_USES);
    const Outcome *outcome = read_optional_outcome(reader, in);
    set_value(&pair.site, read_evidence(reader, in));
    if (in->failed)
        return;
    const Site *use = function_site(reader->function, PART_USES, pair.use);
    pair.site.place = use->place;
    pair.site.macro = use->macro;
    pair.written = outcome ? outcome->written : NULL;
    pair.outcome = outcome ? outcome->label : NULL;
    pair.outcome_place = outcome ? outcome->site.place : pair.site.place;
    add_record(reader, PART_PAIRS, &pair);
}

static void read_anomaly(Reader *reader, Cursor *in)
{
    Anomaly anomaly = {.kind = cursor_below(in, ANOMALY_BITWISE)};
    anomaly.text = read_variable_index(reader, in).name;
    anomaly.site.place = read_place(reader, in);
    add_record(reader, PART_ANOMALIES, &anomaly);
}

static void read_bitwise(Reader *reader, Cursor *in)
{
    Anomaly anomaly = {.site.place = read_place(reader, in), .kind = ANOMALY_BITWISE};
    anomaly.text = read_text(reader, in);
    read_macro(reader, in, &anomaly.site);
    add_record(reader, PART_ANOMALIES, &anomaly);
}

static void read_step(Reader *reader, Cursor *in)
{
    const Function *function = reader->function;
    Step step = {.before = cursor_below(in, function->parts[PART_STEPS].len + 1), .length = 1};
    step.node = read_index(reader, in, PART_NODES);
    if (in->failed)
        return;
    step.site.place = function_site(function, PART_NODES, step.node)->place;
    if (step.before > 0)
        step.length += RECORD(function, PART_STEPS, Step, step.before - 1)->length;
    add_record(reader, PART_STEPS, &step);
}

static void read_path(Reader *reader, Cursor *in)
{
    const Function *function = reader->function;
    Path path = {.site.place = function->site.place, .kind = cursor_below(in, PATH_KIND_COUNT)};
    path.step = read_index(reader, in, PART_STEPS);
    uint32_t pair = cursor_below(in, function->parts[PART_PAIRS].len + 1);
    cursor_require(in, (pair > 0) == (path.kind == PATH_DU));
    uint64_t first_flag = cursor_number(in);
    set_value(&path.site, any_flag(reader, in, first_flag, cursor_number(in)));
    if (in->failed)
        return;
    if (pair > 0) {
        path.pair = pair - 1;
        path.site.place = function_site(function, PART_PAIRS, path.pair)->place;
        path.site.macro = function_site(function, PART_PAIRS, path.pair)->macro;
    }
    add_record(reader, PART_PATHS, &path);
}

static void read_infeasible(Reader *reader, Cursor *in)
{
    const char *reason = read_text(reader, in);
    guint count = reader->function->parts[reader->latest].len;
    cursor_require(in, count > 0);
    if (!in->failed)
        function_site(reader->function, reader->latest, count - 1)->infeasible = reason;
}

static RecordReader *const body_readers[] = {
    [TAG_HEAD] = read_head,
    [TAG_SUM] = read_sum,
    [TAG_NODE] = read_node,
    [TAG_STATEMENT] = read_statement,
    [TAG_BLOCK] = read_block,
    [TAG_OUTCOME] = read_outcome,
    [TAG_DECISION] = read_decision,
    [TAG_CONDITION] = read_condition,
    [TAG_EDGE] = read_edge,
    [TAG_VARIABLE] = read_variable,
    [TAG_DEF] = read_def,
    [TAG_USE] = read_use,
    [TAG_PAIR] = read_pair,
    [TAG_CALL] = read_call,
    [TAG_EVALUATIONS] = read_evaluations,
    [TAG_UNMASKED] = read_unmasked,
    [TAG_STEP] = read_step,
    [TAG_PATH] = read_path,
    [TAG_INFEASIBLE] = read_infeasible,
    [TAG_ANOMALY] = read_anomaly,
    [TAG_TRANSFER] = read_transfer,
    [TAG_ANCHORS] = read_layout,
    [TAG_END] = read_end,
    [TAG_LOADED] = read_loaded,
    [TAG_BITWISE] = read_bitwise,
    [TAG_INSTANCE] = read_instance,
};

/* So that equal instances are one Copy. */
static ByteView before_instance(TableWalk walk)
{
    ByteView records = {walk.rest.next, 0};
    while (table_next(&walk) && walk.tag != TAG_INSTANCE)
        records.size = (size_t)(walk.rest.next - records.bytes);
    return records;
}

void read_body(Reader *reader, Cursor *in)
{
    TableWalk walk = {.rest = cursor_bytes(in)};
    if (reader->context.copies)
        reader->records = before_instance(walk);
    while (table_next(&walk)) {
        cursor_require(&walk.fields, (walk.tag == TAG_HEAD) == (reader->values->len == 0));
        cursor_require(&walk.fields, !reader->function->layout || walk.tag > TAG_ANCHORS);
        if (!walk.fields.failed && walk.tag < G_N_ELEMENTS(body_readers) && body_readers[walk.tag])
            body_readers[walk.tag](reader, &walk.fields);
    }
    cursor_require(in, !walk.rest.failed && reader->values->len > 0);
}
