/* SARIF 2.1.0: each gap is a result, and its criterion is the rule. */
#include "tools/base/text.h"
#include "tools/coverage/reports/json_values.h"
#include "tools/coverage/reports/report.h"

#define ROOT_ID "SRCROOT"

/* GitHub's code scanning refuses a run with more. */
enum {
    MOST_RESULTS = 25000
};

typedef struct {
    const Report *report;
    FILE *out;
    GPtrArray *rules;       /* char *: those that results have named */
    const SourceFile *file; /* of the last result, and its listing if it has one */
    Listing *listing;
    guint printed, left_out;
} Writer;

static json_object *put_object(json_object *object, const char *key)
{
    return put(object, key, json_object_new_object());
}

/* Braces would be placeholders (3.11.5), and [...](...) a link (3.11.6). */
static void put_message(json_object *object, const char *key, const char *text)
{
    g_autoptr(GString) escaped = g_string_new(text);
    g_string_replace(escaped, "{", "{{", 0);
    g_string_replace(escaped, "}", "}}", 0);
    g_string_replace(escaped, "](", "] (", 0);
    put_text(put_object(object, key), "text", escaped->str);
}

static void put_uri(json_object *object, const char *path, const char *ending)
{
    g_autofree char *escaped = g_uri_escape_string(path, "/", false);
    g_autofree char *uri = g_strconcat(path[0] == '/' ? "file://" : "", escaped, ending, NULL);
    put_text(object, "uri", uri);
    if (path[0] != '/')
        put_text(object, "uriBaseId", ROOT_ID);
}

/* Columns count characters here. 0 if the source is not at hand. */
static glong column_of(Writer *writer, const Place *place)
{
    if (writer->file != place->file) {
        g_clear_pointer(&writer->listing, listing_free);
        writer->file = place->file;
        writer->listing = listing_of(place->file, place->file->path, NULL);
    }
    const ListingLine *line = writer->listing ? listing_line(writer->listing, place->line) : NULL;
    if (!line || place->column - 1 >= line->size)
        return 0;
    g_autofree char *before = text_to_utf8(line->text, place->column - 1);
    return g_utf8_strlen(before, -1) + 1;
}

static void put_location(Writer *writer, json_object *location, const Gap *gap)
{
    json_object *physical = put_object(location, "physicalLocation");
    put_uri(put_object(physical, "artifactLocation"), report_path(writer->report, gap->place.file),
            "");
    json_object *region = put_object(physical, "region");
    glong column = column_of(writer, &gap->place);
    put_number(region, "startLine", MAX(gap->place.line, 1));
    if (column)
        put_number(region, "startColumn", column);
    json_object *logical =
        append_object(put(location, "logicalLocations", json_object_new_array()));
    put_text(logical, "fullyQualifiedName", gap->function->name);
    put_text(logical, "kind", "function");
}

static void print_results(Writer *writer, const GArray *gaps, guint limit)
{
    for (guint i = 0; gaps && i < gaps->len; i++) {
        const Gap *gap = &g_array_index(gaps, Gap, i);
        if (gap->place.file->age > 0)
            continue;
        if (writer->printed >= limit) {
            writer->left_out++;
            continue;
        }
        fputs(writer->printed++ ? ",\n" : "\n", writer->out);
        guint rule = writer->rules->len;
        if (!g_ptr_array_find_with_equal_func(writer->rules, gap->kind, g_str_equal, &rule))
            g_ptr_array_add(writer->rules, (void *)gap->kind);
        json_object *result = json_object_new_object();
        put_text(result, "ruleId", gap->kind);
        put_text(result, "level", gap->infeasible ? "note" : "warning");
        put_message(result, "message", gap->message);
        put_location(writer, append_object(put(result, "locations", json_object_new_array())), gap);
        print_json(result, writer->out);
    }
}

static json_object *new_tool(const GPtrArray *rules)
{
    json_object *tool = json_object_new_object();
    json_object *driver = put_object(tool, "driver");
    put_text(driver, "name", "blkflow");
    put_text(driver, "version", BLKFLOW_VERSION);
    json_object *list = put(driver, "rules", json_object_new_array());
    EACH (const char, name, rules) {
        g_autofree char *text =
            g_strconcat(criterion_find(name, NULL) ? "Not covered: " : "Anomaly: ", name, NULL);
        json_object *rule = append_object(list);
        put_text(rule, "id", name);
        put_message(rule, "shortDescription", text);
    }
    return tool;
}

static GArray *usual_gaps(const Report *report)
{
    g_autoptr(GPtrArray) wanted = g_ptr_array_copy((GPtrArray *)report->columns, NULL, NULL);
    if (wanted->len == 0) {
        g_ptr_array_add(wanted, (void *)CRITERION_LINES);
        g_ptr_array_add(wanted, (void *)CRITERION_BRANCHES);
    }
    return gaps_find(report->coverage, wanted,
                     (GapOptions){report->figures->feasible_only, PATHS_SHOWN});
}

static void tell_of_omission(const Writer *writer)
{
    char *text =
        g_strdup_printf("SARIF has %u of %u results, since code scanning takes no more; choose "
                        "fewer with --diff, --include or --missing",
                        writer->printed, writer->printed + writer->left_out);
    g_ptr_array_add(writer->report->warnings, text);
    json_object *invocations = json_object_new_array(), *invocation = append_object(invocations);
    put_flag(invocation, "executionSuccessful", true);
    json_object *notification =
        append_object(put(invocation, "toolExecutionNotifications", json_object_new_array()));
    put_text(notification, "level", "warning");
    put_message(notification, "message", text);
    fputs(",\n\"invocations\":", writer->out);
    print_json(invocations, writer->out);
}

void write_sarif(const Report *report, FILE *out)
{
    g_autoptr(GPtrArray) rules = g_ptr_array_new();
    g_autoptr(GArray) usual = report->gaps || report->anomalies ? NULL : usual_gaps(report);
    Writer writer = {report, out, .rules = rules};
    fputs("{\"version\":\"2.1.0\",\"runs\":[{\"columnKind\":\"unicodeCodePoints\",\"results\":[",
          out);
    guint anomalies = report->anomalies ? MIN(report->anomalies->len, MOST_RESULTS) : 0;
    print_results(&writer, usual ? usual : report->gaps, MOST_RESULTS - anomalies);
    print_results(&writer, report->anomalies, MOST_RESULTS);
    g_clear_pointer(&writer.listing, listing_free);
    fputs("],\n\"originalUriBaseIds\":", out);
    json_object *bases = json_object_new_object();
    put_uri(put_object(bases, ROOT_ID), report->root, g_str_equal(report->root, "/") ? "" : "/");
    print_json(bases, out);
    fputs(",\n\"tool\":", out);
    print_json(new_tool(rules), out);
    if (writer.left_out > 0)
        tell_of_omission(&writer);
    fputs("}]}\n", out);
}
