/* The JSON format; doc/reports.md lists its keys.
 *
 * json-c makes and prints each value. The outermost object and its lists are framed here, an
 * element on each line, so that only one function's tree is in memory at a time.
 */
#include <json.h>

#include "tools/model/text.h"
#include "tools/reports/report.h"

enum {
    JSON_VERSION = 1
};

static const char *const block_kinds[BLOCK_KIND_COUNT] = {
    [BLOCK_ENTRY] = "entry",       [BLOCK_EXIT] = "exit",
    [BLOCK_DECISION] = "decision", [BLOCK_JUNCTION] = "junction",
    [BLOCK_END] = "end",           [BLOCK_SEGMENT] = "segment",
    [BLOCK_NO_ELSE] = "no-else",   [BLOCK_NO_DEFAULT] = "no-default",
    [BLOCK_HIGH_END] = "high-end", [BLOCK_DO_REPEATS] = "do-repeats",
    [BLOCK_LOW_END] = "low-end",
};

static const char *const decision_kinds[DECISION_KIND_COUNT] = {
    [DECISION_IF] = "if",           [DECISION_WHILE] = "while",
    [DECISION_FOR] = "for",         [DECISION_DO] = "do",
    [DECISION_TERNARY] = "ternary", [DECISION_EXPRESSION] = "expression",
    [DECISION_SWITCH] = "switch",
};

static const char *const run_states[] = {
    [RUN_LIVE] = "live",
    [RUN_FINISHED] = "finished",
    [RUN_CUT_OFF] = "cut-off",
};

/* Values */

/* `key` is not copied. Returns `value`. */
static json_object *put(json_object *object, const char *key, json_object *value)
{
    json_object_object_add_ex(object, key, value,
                              JSON_C_OBJECT_ADD_KEY_IS_NEW | JSON_C_OBJECT_ADD_CONSTANT_KEY);
    return value;
}

static void put_number(json_object *object, const char *key, uint64_t number)
{
    put(object, key, json_object_new_uint64(number));
}

static void put_flag(json_object *object, const char *key, bool flag)
{
    put(object, key, json_object_new_boolean(flag));
}

/* For what is UTF-8 already, or NULL. */
static void put_text(json_object *object, const char *key, const char *text)
{
    put(object, key, text ? json_object_new_string(text) : NULL);
}

static void put_bytes(json_object *object, const char *key, const char *bytes)
{
    g_autofree char *text = bytes ? text_to_utf8(bytes, -1) : NULL;
    put_text(object, key, text);
}

static json_object *append_object(json_object *list)
{
    json_object *object = json_object_new_object();
    json_object_array_add(list, object);
    return object;
}

static void put_line(json_object *object, const Place *place, const Function *function)
{
    if (!function || place->file != function->site.place.file)
        put_bytes(object, "file", place->file->path);
    put_number(object, "line", place->line);
}

static void put_place(json_object *object, const Place *place, const Function *function)
{
    put_line(object, place, function);
    put_number(object, "column", place->column);
}

static void put_site(json_object *object, const Site *site, const Function *function)
{
    put_place(object, &site->place, function);
    put_number(object, "count", site->count);
    put_flag(object, "dead", site->traits & TRAIT_DEAD);
}

static json_object *new_tally(const Tally *tally)
{
    if (tally->measured == 0)
        return NULL;
    json_object *object = json_object_new_object();
    put_number(object, "covered", tally->covered);
    put_number(object, "total", tally->total);
    if (tally->unmeasured)
        put_number(object, "not_measured", tally->unmeasured);
    return object;
}

static json_object *new_criteria(const Row *row)
{
    json_object *object = json_object_new_object();
    for (size_t i = 0; i < criterion_count; i++)
        put(object, criteria[i].name, new_tally(&row->tallies[i]));
    return object;
}

/* A function's lists */

static void add_lines(json_object *list, const Function *function)
{
    for (guint i = 0; i < function->lines->len; i++) {
        const Site *line = &g_array_index(function->lines, Site, i);
        json_object *object = append_object(list);
        put_line(object, &line->place, function);
        put_number(object, "count", line->count);
    }
}

static void add_conditions(json_object *list, const Function *function)
{
    for (guint i = 0; i < function->parts[PART_CONDITIONS]->len; i++) {
        const Condition *condition = RECORD(function, PART_CONDITIONS, Condition, i);
        json_object *object = append_object(list);
        put_place(object, &condition->site.place, function);
        put_text(object, "text", condition->text);
        put_number(object, "true", condition->true_count);
        put_number(object, "false", condition->false_count);
    }
}

static void add_decisions(json_object *list, const Function *function)
{
    for (guint i = 0; i < function->parts[PART_DECISIONS]->len; i++) {
        const Decision *decision = RECORD(function, PART_DECISIONS, Decision, i);
        json_object *object = append_object(list);
        put_text(object, "kind", decision_kinds[decision->kind]);
        put_place(object, &decision->site.place, function);
        put_text(object, "text", decision->text);
        put(object, "outcomes", json_object_new_array());
    }
    for (guint i = 0; i < function->parts[PART_BRANCHES]->len; i++) {
        const Branch *branch = RECORD(function, PART_BRANCHES, Branch, i);
        json_object *decision = json_object_array_get_idx(list, branch->decision);
        json_object *object = append_object(json_object_object_get(decision, "outcomes"));
        put_text(object, "label", branch->label);
        put_place(object, &branch->site.place, function);
        put_number(object, "count", branch->site.count);
    }
}

static void add_blocks(json_object *list, const Function *function)
{
    for (guint i = 0; i < function->parts[PART_BLOCKS]->len; i++) {
        const Block *block = RECORD(function, PART_BLOCKS, Block, i);
        json_object *object = append_object(list);
        put_text(object, "kind", block_kinds[block->kind]);
        put_site(object, &block->site, function);
    }
}

static void add_nodes(json_object *list, const Function *function)
{
    for (guint i = 0; i < function->parts[PART_NODES]->len; i++)
        put_site(append_object(list), function_site(function, PART_NODES, i), function);
}

static void add_edges(json_object *list, const Function *function)
{
    for (guint i = 0; i < function->parts[PART_EDGES]->len; i++) {
        const Edge *edge = RECORD(function, PART_EDGES, Edge, i);
        if (edge->site.traits & TRAIT_IMPLICIT)
            continue;
        json_object *object = append_object(list);
        put_number(object, "from", edge->from);
        put_number(object, "to", edge->to);
        put_text(object, "outcome", edge->outcome);
        put_number(object, "count", edge->site.count);
    }
}

static void add_pairs(json_object *list, const Function *function)
{
    for (guint i = 0; i < function->parts[PART_PAIRS]->len; i++) {
        const Pair *pair = RECORD(function, PART_PAIRS, Pair, i);
        const Access *def = RECORD(function, PART_DEFS, Access, pair->def);
        json_object *object = append_object(list);
        put_text(object, "variable", def->variable);
        put_place(put(object, "def", json_object_new_object()), &def->site.place, function);
        put_place(put(object, "use", json_object_new_object()), &pair->site.place, function);
        put_text(object, "outcome", pair->outcome);
        put_flag(object, "covered", pair->site.count > 0);
    }
}

static const struct {
    const char *key;
    void (*add)(json_object *list, const Function *function);
} function_lists[] = {
    {"lines", add_lines},   {"conditions", add_conditions}, {"decisions", add_decisions},
    {"blocks", add_blocks}, {"nodes", add_nodes},           {"edges", add_edges},
    {"pairs", add_pairs},
};

/* Elements of the outer lists */

typedef void Filler(json_object *object, const Report *report, guint index);

static void fill_function(json_object *object, const Report *report, guint index)
{
    const Row *row = report->figures->rows[BY_FUNCTION]->pdata[index];
    const Function *function = row->function;
    put_text(object, "name", function->name);
    put_place(object, &function->site.place, NULL);
    if (function->site.place.file->age > 0)
        put_flag(object, "older_version", true);
    bool counted = function->measures & MEASURE_BLOCKS;
    put(object, "calls", counted ? json_object_new_uint64(function->site.count) : NULL);
    put_flag(object, "lower_bounds", function->lower_bounds);
    put(object, "criteria", new_criteria(row));
    for (size_t i = 0; i < G_N_ELEMENTS(function_lists); i++)
        function_lists[i].add(put(object, function_lists[i].key, json_object_new_array()),
                              function);
}

static void fill_file(json_object *object, const Report *report, guint index)
{
    const Row *row = report->figures->rows[BY_FILE]->pdata[index];
    put_bytes(object, "file", row->path);
    if (((const SourceFile *)report->coverage->files->pdata[index])->age > 0)
        put_flag(object, "older_version", true);
    put(object, "criteria", new_criteria(row));
}

static void fill_directory(json_object *object, const Report *report, guint index)
{
    const Row *row = report->figures->rows[BY_DIRECTORY]->pdata[index];
    put_bytes(object, "directory", row->path);
    put(object, "criteria", new_criteria(row));
}

static void put_run(json_object *object, const Run *run)
{
    g_autofree char *signal = run->signal ? signal_name(run->signal) : NULL;
    put_bytes(object, "test", run->test);
    put_bytes(object, "program", run->program);
    put_number(object, "pid", run->pid);
    put(object, "start_ns", json_object_new_int64(run->start_ns));
    put(object, "duration_ns",
        run->duration_ns < 0 ? NULL : json_object_new_int64(run->duration_ns));
    put_text(object, "state", run_states[run->state]);
    put_text(object, "signal", signal);
    put_flag(object, "threaded", run->threaded);
    put_flag(object, "shared", run->shared);
}

static json_object *new_fault(const CountedRun *counted)
{
    const Run *run = counted->run;
    const Place *place = &counted->fault;
    json_object *object = json_object_new_object();
    put_bytes(object, "file", place->file ? place->file->path : NULL);
    put(object, "line", place->file ? json_object_new_uint64(place->line) : NULL);
    put_bytes(object, "module", run->fault_module->path);
    put_number(object, "address", run->fault_address);
    return object;
}

static void fill_run(json_object *object, const Report *report, guint index)
{
    const CountedRun *counted = &g_array_index(report->coverage->runs, CountedRun, index);
    put_run(object, counted->run);
    put(object, "fault", counted->run->fault_module ? new_fault(counted) : NULL);
}

static void fill_stale_run(json_object *object, const Report *report, guint index)
{
    put_run(object, report->coverage->stale->pdata[index]);
}

static void fill_gate(json_object *object, const Report *report, guint index)
{
    const Gate *gate = &g_array_index(report->gates, Gate, index);
    g_autofree char *failure = gate_failure(gate, report->coverage, report->figures);
    g_autofree char *percent = g_strdup_printf("%.9g", gate_percent(gate));
    put_text(object, "criterion", gate->criterion->name);
    put(object, "percent", json_object_new_double_s(gate_percent(gate), percent));
    put_flag(object, "passed", !failure);
    put_text(object, "reason", failure);
}

static void fill_gap(json_object *object, const Report *report, guint index)
{
    const Gap *gap = &g_array_index(report->gaps, Gap, index);
    put_place(object, &gap->place, NULL);
    put_text(object, "function", gap->function->name);
    put_text(object, "criterion", gap->criterion->name);
    put_text(object, "message", gap->message);
}

static void fill_listing(json_object *object, const Report *report, guint index)
{
    const Listing *listing = report->listings->pdata[index];
    put_bytes(object, "file", listing->file->path);
    json_object *list = put(object, "lines", json_object_new_array());
    for (guint i = 0; i < listing->lines->len; i++) {
        const ListingLine *line = &g_array_index(listing->lines, ListingLine, i);
        g_autofree char *text = line->text ? text_to_utf8(line->text, (gssize)line->size) : NULL;
        json_object *element = append_object(list);
        put_number(element, "line", line->number);
        put(element, "count", line->site ? json_object_new_uint64(line->site->count) : NULL);
        put_flag(element, "partial", line->partial);
        put_text(element, "text", text);
    }
}

/* The frame */

/* Prints the value and frees it. */
static void print_value(json_object *value, FILE *out)
{
    fputs(json_object_to_json_string_ext(value, JSON_C_TO_STRING_NOSLASHESCAPE), out);
    json_object_put(value);
}

static void print_member(const char *key, json_object *value, FILE *out)
{
    fprintf(out, ",\n\"%s\":", key);
    print_value(value, out);
}

static void print_list(const char *key, guint count, Filler *fill, const Report *report, FILE *out)
{
    fprintf(out, ",\n\"%s\":[", key);
    for (guint i = 0; i < count; i++) {
        json_object *object = json_object_new_object();
        fill(object, report, i);
        fputs(i ? ",\n" : "\n", out);
        print_value(object, out);
    }
    fputc(']', out);
}

static json_object *new_warnings(const Coverage *coverage)
{
    json_object *list = json_object_new_array();
    for (guint i = 0; i < coverage->warnings->len; i++)
        json_object_array_add(list, json_object_new_string(coverage->warnings->pdata[i]));
    return list;
}

void write_json(const Report *report, FILE *out)
{
    const Coverage *coverage = report->coverage;
    GPtrArray *const *rows = report->figures->rows;
    fprintf(out, "{\"version\":%d", JSON_VERSION);
    print_member("totals", new_criteria(report->figures->totals), out);
    print_member("lower_bounds", json_object_new_boolean(coverage->lower_bounds), out);
    print_member("warnings", new_warnings(coverage), out);
    print_list("gates", report->gates->len, fill_gate, report, out);
    print_list("directories", rows[BY_DIRECTORY]->len, fill_directory, report, out);
    print_list("files", rows[BY_FILE]->len, fill_file, report, out);
    print_list("functions", rows[BY_FUNCTION]->len, fill_function, report, out);
    print_list("runs", coverage->runs->len, fill_run, report, out);
    print_list("stale_runs", coverage->stale->len, fill_stale_run, report, out);
    if (report->gaps)
        print_list("missing", report->gaps->len, fill_gap, report, out);
    if (report->listings->len > 0)
        print_list("annotated", report->listings->len, fill_listing, report, out);
    fputs("}\n", out);
}
