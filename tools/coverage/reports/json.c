/* The JSON format; doc/reports.md lists its keys.
 *
 * json-c makes and prints each value. The outermost object and its lists are framed here, an
 * element on each line, so that only one function's tree is in memory at a time.
 */
#include "tools/base/text.h"
#include "tools/coverage/model/tests.h"
#include "tools/coverage/reports/json_values.h"
#include "tools/coverage/reports/report.h"

enum {
    JSON_VERSION = 1
};

static const char *const run_states[] = {
    [RUN_LIVE] = "live",
    [RUN_FINISHED] = "finished",
    [RUN_CUT_OFF] = "cut-off",
};

static json_object *new_criteria(const Row *row)
{
    json_object *object = json_object_new_object();
    for (size_t i = 0; i < criterion_count; i++)
        put(object, criteria[i].name, new_tally(&row->tallies[i]));
    return object;
}

static json_object *new_infeasible(const Row *row)
{
    json_object *object = json_object_new_object();
    for (size_t i = 0; i < criterion_count; i++)
        if (row->tallies[i].infeasible > 0)
            put_number(object, criteria[i].name, row->tallies[i].infeasible);
    return object;
}

/* Elements of the outer lists */

typedef void Filler(json_object *object, const Report *report, guint index);

static json_object *new_reason(const Function *function)
{
    json_object *object = json_object_new_object();
    put_text(object, "reason", function->unmeasured);
    put_place(object, &function->unmeasured_at, NULL);
    return object;
}

static void fill_function(json_object *object, const Report *report, guint index)
{
    const Row *row = report->figures->rows[BY_FUNCTION]->pdata[index];
    const Function *function = row->function;
    put_text(object, "name", function->name);
    put_text(object, "class", function->class_name);
    put_place(object, &function->site.place, NULL);
    if (function->site.place.file->age > 0)
        put_flag(object, "older_version", true);
    bool counted = function->measures & MEASURE_BLOCKS;
    put(object, "calls", counted ? json_object_new_uint64(function->site.count) : NULL);
    put(object, "not_measured", counted ? NULL : new_reason(function));
    put_flag(object, "lower_bounds", function->lower_bounds);
    put(object, "criteria", new_criteria(row));
    put_function_lists(object, function);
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
    g_autofree char *failure = report_gate_failure(report, gate);
    put_text(object, "kind",
             gate->criterion         ? "fail-under"
             : gate->of_requirements ? "fail-on-unverified"
                                     : "fail-on-lost");
    put_text(object, "criterion", gate->criterion ? gate->criterion->name : NULL);
    if (gate->criterion)
        put_real(object, "percent", gate_percent(gate));
    else
        put(object, "percent", NULL);
    put_flag(object, "per_file", gate->per_file);
    put_flag(object, "passed", !failure);
    put_text(object, "reason", failure);
    json_object *list = put(object, "uncounted", json_object_new_array());
    for (guint i = 0; i < report->coverage->uncounted->len; i++) {
        g_autofree char *name = text_to_utf8(report->coverage->uncounted->pdata[i], -1);
        json_object_array_add(list, json_object_new_string(name));
    }
}

static void fill_class(json_object *object, const Report *report, guint index)
{
    const Row *row = report->figures->rows[BY_CLASS]->pdata[index];
    put_text(object, "class", row->name);
    put_texts(object, "bases", row->bases);
    put(object, "criteria", new_criteria(row));
}

static void fill_test(json_object *object, const Report *report, guint index)
{
    put_bytes(object, "test", TEST_AT(report->coverage, index)->name);
    put(object, "criteria", new_criteria(report->figures->rows[BY_TEST]->pdata[index]));
}

static void fill_not_compiled(json_object *object, const Report *report, guint index)
{
    const Function *function = report->coverage->not_compiled->pdata[index];
    put_text(object, "name", function->name);
    put_place(object, &function->site.place, NULL);
}

static void put_gap(json_object *object, const Gap *gap, const char *kind_key)
{
    put_place(object, &gap->place, NULL);
    put_text(object, "function", gap->function->name);
    put_text(object, kind_key, gap->kind);
    put_text(object, "message", gap->message);
}

static void fill_gap(json_object *object, const Report *report, guint index)
{
    const Gap *gap = &g_array_index(report->gaps, Gap, index);
    put_gap(object, gap, "criterion");
    if (gap->infeasible)
        put_text(object, "infeasible", gap->infeasible);
    if (gap->path)
        put_path_nodes(object, gap->function, gap->path);
    if (gap->further)
        put_completion(object, gap->function, gap->table, gap->further);
}

static void fill_anomaly(json_object *object, const Report *report, guint index)
{
    put_gap(object, &g_array_index(report->anomalies, Gap, index), "kind");
}

static void fill_listing(json_object *object, const Report *report, guint index)
{
    const Listing *listing = report->listings->pdata[index];
    put_bytes(object, "file", listing->file->path);
    json_object *list = put(object, "lines", json_object_new_array());
    EACH_ELEMENT (const ListingLine, line, listing->lines) {
        g_autofree char *text = line->text ? text_to_utf8(line->text, (gssize)line->size) : NULL;
        json_object *element = append_object(list);
        put_number(element, "line", line->number);
        put(element, "count", line->site ? json_object_new_uint64(line->site->count) : NULL);
        put_flag(element, "partial", line->partial);
        put_text(element, "text", text);
    }
}

static void fill_excuse(json_object *object, const Report *report, guint index)
{
    const Excuse *excuse = &g_array_index(report->excuses, Excuse, index);
    put_line(object, &excuse->exclusion->place, NULL);
    put_text(object, "marker", excuse->exclusion->marker);
    put_text(object, "gap", excuse->exclusion->gap);
    put_text(object, "variable", excuse->exclusion->variable);
    put_text(object, "reason", excuse->exclusion->reason);
    put_flag(object, "covered_after_all", excuse->covered_after_all);
    json_object *list = put(object, "requirements", json_object_new_array());
    for (guint i = 0; i < excuse->requirements->len; i++) {
        const ExcusedRequirement *each =
            &g_array_index(excuse->requirements, ExcusedRequirement, i);
        json_object *element = append_object(list);
        put_text(element, "criterion", each->criterion->name);
        put_place(element, &each->requirement.site->place, NULL);
        put_flag(element, "covered", each->requirement.covered);
    }
}

static json_object *new_comparison(const Comparison *comparison)
{
    json_object *object = json_object_new_object();
    put(object, "before", new_criteria(comparison->before->totals));
    put(object, "after", new_criteria(comparison->after->totals));
    for (int is_gain = 0; is_gain < 2; is_gain++) {
        const GArray *gaps = is_gain ? comparison->gained : comparison->lost;
        json_object *list = put(object, is_gain ? "gained" : "lost", json_object_new_array());
        for (guint i = 0; i < gaps->len; i++) {
            json_object *element = append_object(list);
            put_gap(element, &g_array_index(gaps, Gap, i), "criterion");
            put_flag(element, "certain", !g_array_index(gaps, Gap, i).is_uncertain);
        }
    }
    json_object *list = put(object, "functions", json_object_new_array());
    EACH_ELEMENT (const FunctionChange, change, comparison->functions) {
        const Function *function = (change->after ? change->after : change->before)->function;
        json_object *element = append_object(list);
        put_text(element, "name", function->name);
        put_line(element, &function->site.place, NULL);
        put(element, "before", change->before ? new_criteria(change->before) : NULL);
        put(element, "after", change->after ? new_criteria(change->after) : NULL);
    }
    return object;
}

static void put_traced_tests(json_object *object, const char *key, const GArray *tests)
{
    json_object *list = put_list(object, key);
    EACH_ELEMENT (const TracedTest, test, tests) {
        json_object *element = append_object(list);
        put_bytes(element, "test", test->name);
        put_text(element, "verdict", test_standing_names[test->standing]);
    }
}

static void fill_requirement(json_object *object, const Report *report, guint index)
{
    const TracedRequirement *requirement = report->traceability->requirements->pdata[index];
    put_text(object, "id", requirement->id);
    put_text(object, "text", requirement->text);
    put_text(object, "verdict", test_standing_names[requirement->standing]);
    put_traced_tests(object, "tests", requirement->tests);
    put(object, "criteria", new_criteria(requirement->row));
}

static json_object *new_untraced(const Traceability *traceability)
{
    json_object *object = json_object_new_object();
    put_traced_tests(object, "tests", traceability->other_tests);
    json_object *list = put_list(object, "code");
    EACH_ELEMENT (const Gap, gap, traceability->untraced_code)
        put_gap(append_object(list), gap, "criterion");
    return object;
}

/* The frame */

static void print_member(const char *key, json_object *value, FILE *out)
{
    fprintf(out, ",\n\"%s\":", key);
    print_json(value, out);
}

static void print_list(const char *key, guint count, Filler *fill, const Report *report, FILE *out)
{
    fprintf(out, ",\n\"%s\":[", key);
    for (guint i = 0; i < count; i++) {
        json_object *object = json_object_new_object();
        fill(object, report, i);
        fputs(i ? ",\n" : "\n", out);
        print_json(object, out);
    }
    fputc(']', out);
}

static json_object *new_texts(const GPtrArray *texts)
{
    json_object *list = json_object_new_array();
    EACH (const char, text, texts)
        append_text(list, text);
    return list;
}

void write_json(const Report *report, FILE *out)
{
    const Coverage *coverage = report->coverage;
    GPtrArray *const *rows = report->figures->rows;
    fprintf(out, "{\"version\":%d", JSON_VERSION);
    print_member("totals", new_criteria(report->figures->totals), out);
    print_member("infeasible", new_infeasible(report->figures->totals), out);
    print_member("feasible_only", json_object_new_boolean(report->figures->feasible_only), out);
    print_member("lower_bounds", json_object_new_boolean(coverage->lower_bounds), out);
    print_member("warnings", new_texts(coverage->warnings), out);
    print_list("gates", report->gates->len, fill_gate, report, out);
    print_list("directories", rows[BY_DIRECTORY]->len, fill_directory, report, out);
    print_list("files", rows[BY_FILE]->len, fill_file, report, out);
    print_list("functions", rows[BY_FUNCTION]->len, fill_function, report, out);
    print_list("classes", rows[BY_CLASS]->len, fill_class, report, out);
    if (report->grouping == BY_TEST)
        print_list("tests", rows[BY_TEST]->len, fill_test, report, out);
    print_list("not_compiled", coverage->not_compiled->len, fill_not_compiled, report, out);
    print_list("runs", coverage->runs->len, fill_run, report, out);
    print_list("stale_runs", coverage->stale->len, fill_stale_run, report, out);
    print_list("excused", report->excuses->len, fill_excuse, report, out);
    print_member("stale_excuses", new_texts(coverage->stale_excuses), out);
    if (report->traceability) {
        const Traceability *traceability = report->traceability;
        print_list("requirements", traceability->requirements->len, fill_requirement, report, out);
        print_member("traced", new_criteria(traceability->together), out);
        print_member("untraced", new_untraced(traceability), out);
    }
    if (report->comparison)
        print_member("baseline", new_comparison(report->comparison), out);
    if (report->gaps)
        print_list("missing", report->gaps->len, fill_gap, report, out);
    if (report->anomalies)
        print_list("anomalies", report->anomalies->len, fill_anomaly, report, out);
    if (report->listings->len > 0)
        print_list("annotated", report->listings->len, fill_listing, report, out);
    fputs("}\n", out);
}
