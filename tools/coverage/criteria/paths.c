/* all-du-paths, prime-paths and all-paths. A missing path is spelled as the lines of its nodes,
 * each with the outcome that leads on: "5 -> 7 true -> 8-10 -> 12:9 false". */
#include "tools/base/sort.h"
#include "tools/coverage/criteria/criteria.h"

/* The index of the first edge that leaves this node or a later one. */
static guint first_edge(const Function *function, uint32_t node)
{
    return COUNT_BELOW(&function->parts[PART_EDGES], Edge, from, node);
}

static bool shares_line(const Function *function, const Place *place)
{
    guint count = 0;
    for (guint i = 0; i < function->parts[PART_CONDITIONS].len; i++) {
        const Place *other = &function_site(function, PART_CONDITIONS, i)->place;
        count += other->file == place->file && other->line == place->line;
    }
    return count > 1;
}

static bool is_truth(const char *outcome)
{
    return g_str_equal(outcome, "true") || g_str_equal(outcome, "false");
}

/* The node's lines. One that ends with a condition is named up to there, with the column if that
 * is needed to tell which. */
static void append_node(GString *out, const Function *function, uint32_t index)
{
    const Node *node = RECORD(function, PART_NODES, Node, index);
    Place first = {node->site.place.file, node->site.place.line, 0};
    Place last = {first.file, node->last_line, 0};
    guint at = first_edge(function, index);
    const Edge *edge =
        at < function->parts[PART_EDGES].len ? RECORD(function, PART_EDGES, Edge, at) : NULL;
    if (edge && edge->from == index && edge->outcome && is_truth(edge->outcome)) {
        last = edge->site.place;
        last.column = shares_line(function, &last) ? last.column : 0;
    }
    if (last.file != first.file || last.line != first.line) {
        append_place(out, &first, &function->site.place);
        g_string_append_c(out, last.line > first.line ? '-' : ',');
    }
    append_place(out, &last, &function->site.place);
}

static void append_outcomes(GString *out, const Function *function, uint32_t from, uint32_t to)
{
    const char *separator = " ";
    for (guint i = first_edge(function, from); i < function->parts[PART_EDGES].len; i++) {
        const Edge *edge = RECORD(function, PART_EDGES, Edge, i);
        if (edge->from != from)
            break;
        if (edge->to == to && edge->outcome) {
            g_string_append_printf(out, "%s%s", separator, edge->written);
            separator = " or ";
        }
    }
}

static void append_path(GString *out, const Function *function, const Path *path)
{
    g_autoptr(GArray) nodes = path_nodes(function, path);
    for (guint i = 0; i < nodes->len; i++) {
        uint32_t node = g_array_index(nodes, guint32, i);
        if (node == 0)
            g_string_append(out, "entry");
        else
            append_node(out, function, node);
        if (i + 1 < nodes->len) {
            append_outcomes(out, function, node, g_array_index(nodes, guint32, i + 1));
            g_string_append(out, " -> ");
        }
    }
}

static void describe_du_path(const Requirement *requirement, const Function *function, GString *out)
{
    const Path *path = (const Path *)requirement->site;
    describe_pair(&(Requirement){.site = function_site(function, PART_PAIRS, path->pair)}, function,
                  out);
    g_string_append(out, " by ");
    append_path(out, function, path);
}

static void describe_path(const Requirement *requirement, const Function *function, GString *out)
{
    const Path *path = (const Path *)requirement->site;
    g_string_append_printf(out, "'%s' never took the %spath ", function->name,
                           path->kind == PATH_PRIME ? "prime " : "");
    append_path(out, function, path);
}

static void list_paths(const Function *function, PathKind kind, GArray *out)
{
    EACH_RECORD (const Path, path, function, PART_PATHS)
        if (path->kind == kind)
            require(out, &path->site, path->site.count > 0,
                    kind == PATH_DU ? describe_du_path : describe_path);
}

void list_du_paths(const Function *function, GArray *out)
{
    list_paths(function, PATH_DU, out);
}

void list_prime_paths(const Function *function, GArray *out)
{
    list_paths(function, PATH_PRIME, out);
}

void list_whole_paths(const Function *function, GArray *out)
{
    list_paths(function, PATH_WHOLE, out);
}
