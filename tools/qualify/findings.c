/* The report is read as any user's script would read it (doc/formats.md). Whatever it lacks comes
 * out as "?", which no check expects. */
#include "tools/qualify/findings.h"

#include <string.h>

#include "tools/base/sort.h"

typedef struct {
    const Subject *subject;
    const Check *check;
    json_object *report, *function;
    bool has_counts;
    GPtrArray *items;
} Finding;

static json_object *get(json_object *object, const char *key)
{
    json_object *value = NULL;
    json_object_object_get_ex(object, key, &value);
    return value;
}

static json_object *element(json_object *list, size_t index)
{
    return json_object_is_type(list, json_type_array) ? json_object_array_get_idx(list, index)
                                                      : NULL;
}

#define EACH_IN(item, object, key)                                                                 \
    for (size_t item##_index = 0, item##_once = 1; item##_once; item##_once = 0)                   \
        for (json_object * (item); ((item) = element(get(object, key), item##_index));             \
             item##_index++)

static const char *text(json_object *object, const char *key)
{
    return get(object, key) ? json_object_get_string(get(object, key)) : "?";
}

static int line_of(json_object *place)
{
    return json_object_get_int(get(place, "line"));
}

static const char *sign(json_object *object, const char *key)
{
    return !get(object, key) ? "?" : json_object_get_boolean(get(object, key)) ? "+" : "-";
}

#define ADD(finding, ...) g_ptr_array_add((finding)->items, g_strdup_printf(__VA_ARGS__))

static void find_count(Finding *finding)
{
    EACH_IN(line, finding->function, "lines")
    if (line_of(line) == finding->check->line)
        ADD(finding, "[%s]", text(line, "count"));
}

static void find_entries(Finding *finding)
{
    ADD(finding, "[%s]", text(finding->function, "calls"));
}

static void find_criterion(Finding *finding)
{
    json_object *figure = get(get(finding->function, "criteria"), finding->check->kind);
    if (!figure || get(figure, "not_measured"))
        ADD(finding, "not measured");
    else if (get(figure, "infinite"))
        ADD(finding, "infinite");
    else
        ADD(finding, "%s/%s", text(figure, "covered"), text(figure, "total"));
}

static void find_branches(Finding *finding)
{
    EACH_IN(decision, finding->function, "decisions")
    {
        g_autoptr(GString) counts = g_string_new(NULL);
        EACH_IN(outcome, decision, "outcomes")
        g_string_append_printf(counts, "%s%s", counts->len ? "/" : "", text(outcome, "count"));
        ADD(finding, "%s [%s]", text(decision, "kind"), counts->str);
    }
}

static void find_conditions(Finding *finding)
{
    EACH_IN(condition, finding->function, "conditions")
    ADD(finding, "%s [%s/%s]", text(condition, "text"), text(condition, "true"),
        text(condition, "false"));
}

static void find_blocks(Finding *finding)
{
    EACH_IN(block, finding->function, "blocks")
    ADD(finding, "%s %s", text(block, "kind"), sign(block, "count"));
}

static void find_evaluations(Finding *finding)
{
    EACH_IN(table, finding->function, "truth_tables")
    EACH_IN(evaluation, table, "evaluations")
    ADD(finding, "%s %s", text(evaluation, "values"), sign(evaluation, "covered"));
}

static void find_shown(Finding *finding)
{
    EACH_IN(table, finding->function, "truth_tables")
    EACH_IN(condition, table, "conditions")
    ADD(finding, "%s %s", text(condition, "text"), sign(condition, "mcdc"));
}

static void find_unmasked(Finding *finding)
{
    EACH_IN(table, finding->function, "truth_tables")
    EACH_IN(condition, table, "conditions")
    {
        if (json_object_get_boolean(get(condition, "unmasked_true")))
            ADD(finding, "%s true", text(condition, "text"));
        if (json_object_get_boolean(get(condition, "unmasked_false")))
            ADD(finding, "%s false", text(condition, "text"));
    }
}

/* As in "x a>b true". */
static char *name_pair(const Finding *finding, const char *name, json_object *from, json_object *to,
                       json_object *outcome)
{
    g_autofree char *start = subject_label(finding->subject, line_of(from));
    g_autofree char *end = subject_label(finding->subject, line_of(to));
    return g_strdup_printf("%s %s>%s%s%s", name, start, end, outcome ? " " : "",
                           outcome ? json_object_get_string(outcome) : "");
}

static void find_pairs(Finding *finding)
{
    bool wants_marks = g_str_equal(finding->check->kind, "infeasible");
    EACH_IN(pair, finding->function, "pairs")
    {
        g_autofree char *name = name_pair(finding, text(pair, "variable"), get(pair, "def"),
                                          get(pair, "use"), get(pair, "outcome"));
        if (!wants_marks)
            ADD(finding, "%s %s", name, sign(pair, "covered"));
        else if (get(pair, "infeasible"))
            ADD(finding, "%s", name);
    }
}

static void find_couplings(Finding *finding)
{
    EACH_IN(coupling, finding->function, "couplings")
    {
        g_autofree char *name =
            name_pair(finding, text(coupling, "kind"), get(coupling, "from"), coupling, NULL);
        ADD(finding, "%s %s", name, sign(coupling, "covered"));
    }
}

static void find_anomalies(Finding *finding)
{
    EACH_IN(anomaly, finding->report, "anomalies")
    {
        g_autofree char *label = subject_label(finding->subject, line_of(anomaly));
        if (g_str_equal(text(anomaly, "function"), text(finding->function, "name")))
            ADD(finding, "%s %s", text(anomaly, "kind"), label);
    }
}

/* The sum of the edges whose `end` is this node; -1 if there are none. */
static int64_t flow_at(json_object *function, const char *end, size_t node)
{
    int64_t sum = -1;
    EACH_IN(edge, function, "edges")
    if (json_object_get_uint64(get(edge, end)) == node)
        sum = MAX(sum, 0) + json_object_get_int64(get(edge, "count"));
    return sum;
}

static bool agrees(const Finding *finding, int64_t flow, int64_t count)
{
    return flow < 0 || (finding->has_counts ? flow == count : !flow == !count);
}

/* This one is about all functions. */
static void find_unbalanced(Finding *finding)
{
    EACH_IN(function, finding->report, "functions")
    {
        if (!element(get(function, "nodes"), 0))
            ADD(finding, "%s ?", text(function, "name"));
        EACH_IN(node, function, "nodes")
        {
            int64_t count = json_object_get_int64(get(node, "count"));
            if (!agrees(finding, flow_at(function, "to", node_index), count) ||
                !agrees(finding, flow_at(function, "from", node_index), count))
                ADD(finding, "line %d", line_of(node));
        }
    }
}

/* And so is this. C++ has the parameters in a name. */
static void find_unfinished(Finding *finding)
{
    EACH_IN(function, finding->report, "functions")
    {
        const char *name = text(function, "name");
        int64_t exits = 0;
        EACH_IN(block, function, "blocks")
        if (g_str_equal(text(block, "kind"), "exit"))
            exits = json_object_get_int64(get(block, "count"));
        if (!agrees(finding, exits, json_object_get_int64(get(function, "calls"))))
            ADD(finding, "%.*s", (int)strcspn(name, "("), name);
    }
}

/* Any other kind is a criterion. */
static const struct {
    const char *kind;
    void (*find)(Finding *finding);
} finders[] = {
    {"unfinished", find_unfinished}, {"unbalanced", find_unbalanced},
    {"count", find_count},           {"entered", find_entries},
    {"branch", find_branches},       {"cond", find_conditions},
    {"blocks", find_blocks},         {"evaluations", find_evaluations},
    {"shown", find_shown},           {"unmasked", find_unmasked},
    {"pairs", find_pairs},           {"infeasible", find_pairs},
    {"couplings", find_couplings},   {"anomalies", find_anomalies},
};

static json_object *function_before(json_object *report, int line)
{
    json_object *last = NULL;
    EACH_IN(function, report, "functions")
    if (line_of(function) <= line && line_of(function) > line_of(last))
        last = function;
    return last;
}

const char *function_checked(const Check *check, json_object *report)
{
    json_object *function = function_before(report, check->line);
    return function ? text(function, "name") : NULL;
}

/* A list in the one form that equal ones share. */
static char *normal_form(const char *list, bool has_counts)
{
    g_auto(GStrv) pieces = g_regex_split_simple("[1-9]\\d*(?=[\\d/]*\\])", list, 0, 0);
    g_autofree char *plain = has_counts ? g_strdup(list) : g_strjoinv("1", pieces);
    g_auto(GStrv) items = g_strsplit(plain, ", ", -1);
    qsort(items, g_strv_length(items), sizeof *items, compare_texts);
    return g_strjoinv(", ", items);
}

void make_check(Check *check, const Subject *subject, json_object *report, bool has_counts)
{
    g_autoptr(GPtrArray) items = g_ptr_array_new_with_free_func(g_free);
    Finding finding = {subject,    check, report, function_before(report, check->line),
                       has_counts, items};
    void (*find)(Finding *) = find_criterion;
    for (size_t i = 0; i < G_N_ELEMENTS(finders); i++)
        find = g_str_equal(finders[i].kind, check->kind) ? finders[i].find : find;
    find(&finding);
    if (items->len == 0)
        ADD(&finding, "%s", finding.function ? "none" : "?");
    g_ptr_array_add(items, NULL);
    check->found = g_strjoinv(", ", (char **)items->pdata);
    g_autofree char *found = normal_form(check->found, has_counts);
    g_autofree char *expected = normal_form(check->expected, has_counts);
    check->holds = g_str_equal(found, expected);
}
