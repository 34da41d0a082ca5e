/* The table reader.
 *
 * Each record gets a cursor of its own, so unknown records and trailing fields are skipped without
 * a thought. Every index is checked against the records read so far, and a record that fails
 * condemns the whole table: half a table would give a figure that looks right and is not.
 */
#include "tools/model/unit.h"

#include <string.h>
#include <zlib.h>

#include "tools/model/cursor.h"
#include "tools/model/text.h"

/* No zlib stream inflates to more than this many times its size. */
enum {
    MAX_INFLATION = 1032
};

typedef struct {
    Site site;
    const char *label;
} Outcome;

typedef struct {
    const NoteHeader *header;
    Counts counts;
    Sources *sources;
    GStringChunk *texts;
    GPtrArray *unit_files; /* SourceFile */
    GPtrArray *functions;

    /* About the function being read. */
    Function *function;
    bool emitted;
    uint32_t first_counter;
    uint32_t first_flag;
    uint32_t flag_count;
    GPtrArray *files;     /* SourceFile */
    GArray *values;       /* uint64_t; empty until the head is read */
    GArray *outcomes;     /* Outcome */
    GPtrArray *variables; /* their names */
} Reader;

GBytes *unit_inflate(const StoredUnit *unit)
{
    const NoteHeader *header = &unit->header;
    gsize size;
    const uint8_t *note = g_bytes_get_data(unit->note, &size);
    if ((uint64_t)header->header_size + header->packed_size > size ||
        header->table_size > (uint64_t)header->packed_size * MAX_INFLATION)
        return NULL;
    uLongf table_size = header->table_size;
    uint8_t *table = g_try_malloc(table_size + 1);
    if (table &&
        uncompress(table, &table_size, note + header->header_size, header->packed_size) == Z_OK &&
        table_size == header->table_size)
        return g_bytes_new_take(table, table_size);
    g_free(table);
    return NULL;
}

/* Fields */

static const char *read_text(Reader *reader, TableCursor *in)
{
    TableCursor bytes = table_bytes(in);
    g_autofree char *text = text_to_utf8((const char *)bytes.next, (gssize)bytes.left);
    return g_string_chunk_insert_const(reader->texts, text);
}

static void *read_element(TableCursor *in, const GPtrArray *array)
{
    uint32_t index = table_below(in, array->len);
    return in->failed ? NULL : array->pdata[index];
}

static Place read_place(Reader *reader, TableCursor *in)
{
    Place place = {.file = read_element(in, reader->files)};
    place.line = table_below(in, UINT32_MAX);
    place.column = table_below(in, UINT32_MAX);
    return place;
}

static uint64_t read_value(Reader *reader, TableCursor *in)
{
    uint32_t value = table_below(in, reader->values->len);
    return in->failed ? 0 : g_array_index(reader->values, uint64_t, value);
}

static uint32_t read_index(Reader *reader, TableCursor *in, Part part)
{
    return table_below(in, reader->function->parts[part]->len);
}

/* NULL for none. */
static const Outcome *read_optional_outcome(Reader *reader, TableCursor *in)
{
    uint32_t number = table_below(in, reader->outcomes->len + 1);
    return number ? &g_array_index(reader->outcomes, Outcome, number - 1) : NULL;
}

static void add(Reader *reader, Part part, const void *record)
{
    g_array_append_vals(reader->function->parts[part], record, 1);
}

/* Records of a function */

static bool has_counts(const Reader *reader)
{
    return reader->emitted && reader->counts.counters;
}

static void start_values(Reader *reader, TableCursor *in)
{
    uint32_t counter_count = table_below(in, UINT32_MAX);
    reader->flag_count = table_below(in, UINT32_MAX);
    if (reader->emitted) {
        const NoteHeader *header = reader->header;
        table_require(in, (uint64_t)reader->first_counter + counter_count <= header->counter_count);
        table_require(in, (uint64_t)reader->first_flag + reader->flag_count <= header->flag_count);
    }
    table_require(in, counter_count <= reader->header->table_size);
    if (in->failed)
        return;
    g_array_set_size(reader->values, 1 + counter_count);
    for (uint32_t i = 0; has_counts(reader) && i < counter_count; i++)
        g_array_index(reader->values, uint64_t, 1 + i) =
            reader->counts.counters[reader->first_counter + i];
}

static void read_head(Reader *reader, TableCursor *in)
{
    Function *function = reader->function;
    function->symbol = read_text(reader, in);
    function->name = read_text(reader, in);
    if (!*function->name)
        function->name = function->symbol;
    table_bytes(in); /* class */
    function->traits = table_number(in);
    function->site.place = read_place(reader, in);
    read_place(reader, in); /* closing brace */
    start_values(reader, in);
    function->site.count = read_value(reader, in);
    function->measures = table_number(in);
    function->digest = table_number(in);
}

static void read_sum(Reader *reader, TableCursor *in)
{
    uint64_t sum = 0;
    for (uint64_t left = table_number(in); left > 0 && !in->failed; left--)
        sum = count_add(sum, read_value(reader, in));
    g_array_append_val(reader->values, sum);
}

/* Place, last line, value and traits. */
static Site read_span(Reader *reader, TableCursor *in)
{
    Site site = {.place = read_place(reader, in)};
    table_number(in);
    site.count = read_value(reader, in);
    site.traits = table_number(in);
    return site;
}

static void read_node(Reader *reader, TableCursor *in)
{
    Site node = read_span(reader, in);
    add(reader, PART_NODES, &node);
}

static void read_statement(Reader *reader, TableCursor *in)
{
    Site statement = {.place = read_place(reader, in)};
    statement.count = read_value(reader, in);
    table_number(in); /* node */
    statement.traits = table_number(in);
    add(reader, PART_STATEMENTS, &statement);
}

static void read_block(Reader *reader, TableCursor *in)
{
    Block block = {.kind = table_below(in, BLOCK_KIND_COUNT)};
    block.site = read_span(reader, in);
    add(reader, PART_BLOCKS, &block);
}

static void read_outcome(Reader *reader, TableCursor *in)
{
    Outcome outcome = {.label = read_text(reader, in)};
    outcome.site.place = read_place(reader, in);
    outcome.site.count = read_value(reader, in);
    g_array_append_val(reader->outcomes, outcome);
}

static void read_decision(Reader *reader, TableCursor *in)
{
    Decision decision = {.kind = table_below(in, DECISION_KIND_COUNT)};
    decision.site.place = read_place(reader, in);
    decision.text = read_text(reader, in);
    uint32_t first = table_below(in, reader->outcomes->len + 1);
    uint32_t count = table_below(in, reader->outcomes->len + 1 - first);
    decision.site.traits = table_number(in);

    /* No outcome is a branch of two decisions. */
    GArray *const *parts = reader->function->parts;
    table_require(in, parts[PART_BRANCHES]->len + count <= reader->outcomes->len);
    for (uint32_t i = first; i < first + count && !in->failed; i++) {
        const Outcome *outcome = &g_array_index(reader->outcomes, Outcome, i);
        Branch branch = {outcome->site, parts[PART_DECISIONS]->len, outcome->label};
        branch.site.traits = decision.site.traits;
        add(reader, PART_BRANCHES, &branch);
    }
    add(reader, PART_DECISIONS, &decision);
}

static void read_condition(Reader *reader, TableCursor *in)
{
    Condition condition = {.decision = read_index(reader, in, PART_DECISIONS)};
    condition.site.place = read_place(reader, in);
    condition.text = read_text(reader, in);
    condition.site.count = read_value(reader, in);
    uint32_t first = table_below(in, MAX(reader->outcomes->len, 1) - 1);
    table_number(in); /* the successors */
    table_number(in);
    condition.site.traits = table_number(in);
    if (in->failed)
        return;
    condition.true_count = g_array_index(reader->outcomes, Outcome, first).site.count;
    condition.false_count = g_array_index(reader->outcomes, Outcome, first + 1).site.count;
    add(reader, PART_CONDITIONS, &condition);
}

static void read_edge(Reader *reader, TableCursor *in)
{
    Edge edge = {.from = read_index(reader, in, PART_NODES)};
    edge.to = read_index(reader, in, PART_NODES);
    const Outcome *outcome = read_optional_outcome(reader, in);
    edge.site.count = read_value(reader, in);
    edge.site.traits = table_number(in);
    if (in->failed)
        return;
    const Site *from = RECORD(reader->function, PART_NODES, Site, edge.from);
    edge.site.place = outcome ? outcome->site.place : from->place;
    edge.site.traits |= from->traits & TRAIT_DEAD;
    edge.outcome = outcome ? outcome->label : NULL;
    add(reader, PART_EDGES, &edge);
}

static void read_variable(Reader *reader, TableCursor *in)
{
    g_ptr_array_add(reader->variables, (char *)read_text(reader, in));
}

static Access read_access(Reader *reader, TableCursor *in)
{
    Access access = {.variable = read_element(in, reader->variables)};
    access.site.place = read_place(reader, in);
    table_number(in); /* node */
    return access;
}

static void read_def(Reader *reader, TableCursor *in)
{
    Access def = read_access(reader, in);
    def.site.traits = table_number(in);
    add(reader, PART_DEFS, &def);
}

static void read_use(Reader *reader, TableCursor *in)
{
    Access use = read_access(reader, in);
    use.kind = table_below(in, USE_P + 1);
    add(reader, PART_USES, &use);
}

static bool read_evidence(Reader *reader, TableCursor *in)
{
    if (table_below(in, EVIDENCE_FLAG + 1) == EVIDENCE_VALUE)
        return read_value(reader, in) != 0;
    uint32_t flag = table_below(in, reader->flag_count);
    return !in->failed && has_counts(reader) && reader->counts.flags[reader->first_flag + flag];
}

static void read_pair(Reader *reader, TableCursor *in)
{
    Pair pair = {.def = read_index(reader, in, PART_DEFS)};
    pair.use = read_index(reader, in, PART_USES);
    const Outcome *outcome = read_optional_outcome(reader, in);
    pair.site.count = read_evidence(reader, in);
    if (in->failed)
        return;
    pair.site.place = RECORD(reader->function, PART_USES, Access, pair.use)->site.place;
    pair.outcome = outcome ? outcome->label : NULL;
    add(reader, PART_PAIRS, &pair);
}

typedef void RecordReader(Reader *reader, TableCursor *in);

static RecordReader *const body_readers[] = {
    [TAG_HEAD] = read_head,         [TAG_SUM] = read_sum,
    [TAG_NODE] = read_node,         [TAG_STATEMENT] = read_statement,
    [TAG_BLOCK] = read_block,       [TAG_OUTCOME] = read_outcome,
    [TAG_DECISION] = read_decision, [TAG_CONDITION] = read_condition,
    [TAG_EDGE] = read_edge,         [TAG_VARIABLE] = read_variable,
    [TAG_DEF] = read_def,           [TAG_USE] = read_use,
    [TAG_PAIR] = read_pair,
};

static void read_body(Reader *reader, TableCursor *body)
{
    while (body->left > 0) {
        uint64_t tag = table_number(body);
        TableCursor record = table_bytes(body);
        table_require(&record, (tag == TAG_HEAD) == (reader->values->len == 0));
        if (!record.failed && tag < G_N_ELEMENTS(body_readers) && body_readers[tag])
            body_readers[tag](reader, &record);
        table_require(body, !record.failed);
    }
    table_require(body, reader->values->len > 0);
}

/* Records of a unit */

static void read_file(Reader *reader, TableCursor *in)
{
    TableCursor bytes = table_bytes(in);
    uint64_t digest = table_number(in);
    g_autofree char *path = g_strndup((const char *)bytes.next, bytes.left);
    if (!in->failed)
        g_ptr_array_add(reader->unit_files, sources_intern(reader->sources, path, digest));
}

static void read_function(Reader *reader, TableCursor *in)
{
    reader->function = function_new();
    g_ptr_array_add(reader->functions, reader->function);
    g_ptr_array_set_size(reader->files, 0);
    g_ptr_array_set_size(reader->variables, 0);
    g_array_set_size(reader->values, 0);
    g_array_set_size(reader->outcomes, 0);

    uint32_t first_counter = table_below(in, UINT32_MAX);
    reader->emitted = first_counter > 0;
    reader->first_counter = first_counter - reader->emitted;
    reader->first_flag = table_below(in, UINT32_MAX);
    for (uint64_t left = table_number(in); left > 0 && !in->failed; left--)
        g_ptr_array_add(reader->files, read_element(in, reader->unit_files));
    TableCursor body = table_bytes(in);
    read_body(reader, &body);
    table_require(in, !body.failed);
}

static void read_records(Reader *reader, TableCursor *table)
{
    while (table->left > 0) {
        uint64_t tag = table_number(table);
        TableCursor record = table_bytes(table);
        if (tag == TAG_FILE)
            read_file(reader, &record);
        else if (tag == TAG_FUNCTION)
            read_function(reader, &record);
        table_require(table, !record.failed);
    }
}

GPtrArray *unit_read(GBytes *table, const NoteHeader *header, Counts counts, Sources *sources,
                     GStringChunk *texts)
{
    g_autoptr(GPtrArray) functions = g_ptr_array_new_with_free_func((GDestroyNotify)function_free);
    g_autoptr(GPtrArray) unit_files = g_ptr_array_new();
    g_autoptr(GPtrArray) files = g_ptr_array_new();
    g_autoptr(GPtrArray) variables = g_ptr_array_new();
    g_autoptr(GArray) values = g_array_new(false, true, sizeof(uint64_t));
    g_autoptr(GArray) outcomes = g_array_new(false, false, sizeof(Outcome));
    Reader reader = {
        .header = header,
        .counts = counts,
        .sources = sources,
        .texts = texts,
        .unit_files = unit_files,
        .functions = functions,
        .files = files,
        .values = values,
        .outcomes = outcomes,
        .variables = variables,
    };
    TableCursor cursor = {.next = g_bytes_get_data(table, NULL), .left = g_bytes_get_size(table)};
    read_records(&reader, &cursor);
    if (cursor.failed)
        return NULL;
    g_ptr_array_set_free_func(functions, NULL);
    return g_steal_pointer(&functions);
}
