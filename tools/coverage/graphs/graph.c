#include "tools/coverage/graphs/graph.h"

#include <inttypes.h>

#include "tools/base/text.h"
#include "tools/base/zeroed.h"
#include "tools/coverage/reports/summaries.h"

static void clear_vertex(void *element)
{
    Vertex *vertex = element;
    g_ptr_array_unref(vertex->text);
    g_ptr_array_unref(vertex->defs);
    g_ptr_array_unref(vertex->c_uses);
}

static void clear_arc(void *arc)
{
    g_ptr_array_unref(((Arc *)arc)->p_uses);
}

static void clear_definition(void *definition)
{
    g_array_unref(((Definition *)definition)->dcu);
    g_array_unref(((Definition *)definition)->dpu);
}

static GArray *new_array(guint element_size, GDestroyNotify clear)
{
    GArray *array = g_array_new(false, false, element_size);
    g_array_set_clear_func(array, clear);
    return array;
}

Graph *graph_new(const Function *function, const char *prefix)
{
    Graph graph = {function, prefix, .vertices = new_array(sizeof(Vertex), clear_vertex),
                   .arcs = new_array(sizeof(Arc), clear_arc),
                   .definitions = new_array(sizeof(Definition), clear_definition)};
    if (function && !(function->measures & MEASURE_BLOCKS))
        graph.remark = "This function was not measured.";
    return g_memdup2(&graph, sizeof graph);
}

void graph_free(Graph *graph)
{
    g_array_unref(graph->vertices);
    g_array_unref(graph->arcs);
    g_array_unref(graph->definitions);
    g_free(graph);
}

static Element element_at(const Site *site)
{
    return site ? (Element){*site, .counted = true} : (Element){0};
}

Vertex *add_vertex(Graph *graph, const Site *site, const char *kind, Shape shape)
{
    Vertex vertex = {
        element_at(site), kind, shape, g_ptr_array_new_with_free_func(g_free), g_ptr_array_new(),
        g_ptr_array_new()};
    g_array_append_val(graph->vertices, vertex);
    return VERTEX(graph, graph->vertices->len - 1);
}

Arc *add_arc(Graph *graph, const Site *site, guint from, guint to, const Edge *edge)
{
    Arc arc = {element_at(site), from, to, edge ? edge->outcome : NULL, edge ? edge->written : NULL,
               g_ptr_array_new()};
    g_array_append_val(graph->arcs, arc);
    return ARC(graph, graph->arcs->len - 1);
}

void add_text(Vertex *vertex, char *text)
{
    if (text)
        g_ptr_array_add(vertex->text, text);
}

void quote_statements(const Subject *subject, Graph *graph, Part holders, const guint *numbers)
{
    g_autofree const char **quoted = ZEROED(const char *, graph->vertices->len);
    g_autofree char *outer_code = NULL;
    const SourceFile *outer_file = NULL;
    Extent outer = {0};
    for (guint i = 0; i < graph->function->parts[PART_STATEMENTS].len; i++) {
        const Statement *statement = RECORD(graph->function, PART_STATEMENTS, Statement, i);
        const Place *place = &statement->site.place;
        Extent extent;
        g_autofree char *code = excerpt_code(subject->excerpts, place, &extent);
        if (!code || extent.is_head)
            continue;
        if (place->file != outer_file || extent.start < outer.start || extent.start >= outer.end) {
            g_free(outer_code);
            outer_code = g_steal_pointer(&code);
            outer_file = place->file;
            outer = extent;
        }
        guint holder = holders == PART_NODES ? statement->node : statement->segment;
        guint vertex = numbers ? numbers[holder] : holder;
        if (holder > 0 && quoted[vertex] != outer.start) {
            quoted[vertex] = outer.start;
            add_text(VERTEX(graph, vertex), g_strdup(outer_code));
        }
    }
}

void graph_highlight(Graph *graph, const Graph *test)
{
    if (graph->vertices->len != test->vertices->len || graph->arcs->len != test->arcs->len) {
        graph->remark = "The test ran another build of this code, so it is not highlighted.";
        return;
    }
    for (guint i = 0; i < graph->vertices->len; i++)
        VERTEX(graph, i)->element.test_count = VERTEX(test, i)->element.site.count;
    for (guint i = 0; i < graph->arcs->len; i++)
        ARC(graph, i)->element.test_count = ARC(test, i)->element.site.count;
}

State state_of(const Drawing *drawing, const Site *site, bool counted)
{
    if (site->count > 0)
        return STATE_COVERED;
    if (site->traits & TRAIT_DEAD)
        return STATE_DEAD;
    if (site->infeasible)
        return STATE_INFEASIBLE;
    return counted && drawing->has_runs ? STATE_UNCOVERED : STATE_UNKNOWN;
}

const char *reach_mark(State state)
{
    return state == STATE_UNCOVERED ? "*" : state == STATE_INFEASIBLE ? "!" : "";
}

char *count_text(const Drawing *drawing, const Element *element)
{
    static const char *const words[STATE_COUNT] = {
        [STATE_UNKNOWN] = "",
        [STATE_UNCOVERED] = "never",
        [STATE_INFEASIBLE] = "infeasible",
        [STATE_DEAD] = "dead",
    };
    const char *word = words[state_of(drawing, &element->site, element->counted)];
    return word ? g_strdup(word)
                : g_strdup_printf("%s%" PRIu64,
                                  drawing->lower_bounds && element->site.count ? ">=" : "",
                                  element->site.count);
}

char *set_text(const GPtrArray *names)
{
    g_autoptr(GString) text = g_string_new("{");
    for (guint i = 0; i < names->len; i++)
        g_string_append_printf(text, "%s%s", i ? ", " : "", (const char *)names->pdata[i]);
    return text_to_line(g_string_append_c(text, '}')->str, -1);
}

char *reach_text(const Graph *graph, const Reach *reach)
{
    if (reach->arc < 0)
        return g_strdup_printf("%u", reach->node);
    return g_strdup_printf("(%u,%u)", ARC(graph, reach->arc)->from, ARC(graph, reach->arc)->to);
}

char *graph_title(const Graph *graph)
{
    return graph->function ? function_title(graph->function) : g_strdup("calls");
}
