/* The def-use graph of Rapps and Weyuker: nodes with their def and c-use sets, edges with their
 * p-use sets, and dcu and dpu for each definition. */
#include "tools/coverage/graphs/graph.h"

static void add_name(GPtrArray *set, const char *name)
{
    if (!g_ptr_array_find(set, name, NULL))
        g_ptr_array_add(set, (void *)name);
}

/* A node that is a test and no more has the shape of a decision. */
static void add_edges(const Subject *subject, Graph *graph)
{
    const Function *function = graph->function;
    for (guint i = 0; i < function->parts[PART_EDGES].len; i++) {
        const Edge *edge = RECORD(function, PART_EDGES, Edge, i);
        Vertex *from = VERTEX(graph, edge->from);
        if (edge->test && (i == 0 || edge[-1].from != edge->from)) {
            g_autofree char *test = excerpt_text(subject->excerpts, edge->test);
            from->shape = from->text->len ? SHAPE_CODE : SHAPE_DECISION;
            add_text(from, g_strconcat(test, " ?", NULL));
        }
        Arc *arc = add_arc(graph, &edge->site, edge->from, edge->to, edge);
        arc->element.counted = !(edge->site.traits & TRAIT_IMPLICIT);
    }
}

/* The conditions from one use of a macro share its place; then the use's own node tells. */
static int arc_of(const Graph *graph, const Pair *pair, guint node)
{
    int found = -1;
    for (guint i = 0; pair->outcome && i < graph->arcs->len; i++) {
        const Arc *arc = ARC(graph, i);
        if (arc->outcome == pair->outcome &&
            place_compare(&arc->element.site.place, &pair->outcome_place) == 0 &&
            (found < 0 || arc->from == node))
            found = (int)i;
    }
    return found;
}

static int compare_reaches(const void *a, const void *b)
{
    const Reach *first = a, *second = b;
    return first->arc != second->arc ? first->arc - second->arc : (int)(first->node - second->node);
}

static int compare_definitions(const void *a, const void *b)
{
    const Access *first = ((const Definition *)a)->def, *second = ((const Definition *)b)->def;
    return first->node != second->node ? (int)(first->node - second->node)
                                       : place_compare(&first->site.place, &second->site.place);
}

static void add_definitions(Graph *graph)
{
    const Function *function = graph->function;
    for (guint i = 0; i < function->parts[PART_DEFS].len; i++) {
        Definition definition = {RECORD(function, PART_DEFS, Access, i),
                                 g_array_new(false, false, sizeof(Reach)),
                                 g_array_new(false, false, sizeof(Reach))};
        g_array_append_val(graph->definitions, definition);
    }
    EACH_RECORD (const Pair, pair, function, PART_PAIRS) {
        const Access *use = RECORD(function, PART_USES, Access, pair->use);
        const Definition *definition = &g_array_index(graph->definitions, Definition, pair->def);
        Reach reach = {pair, use->node, arc_of(graph, pair, use->node)};
        g_array_append_val(pair->outcome ? definition->dpu : definition->dcu, reach);
        if (reach.arc >= 0)
            add_name(ARC(graph, reach.arc)->p_uses, use->variable);
    }
    g_array_sort(graph->definitions, compare_definitions);
    EACH_ELEMENT (const Definition, definition, graph->definitions) {
        g_array_sort(definition->dcu, compare_reaches);
        g_array_sort(definition->dpu, compare_reaches);
        add_name(VERTEX(graph, definition->def->node)->defs, definition->def->variable);
    }
}

static Graph *def_use_of(const Subject *subject, const Function *function)
{
    Graph *graph = graph_new(function, "");
    if (!graph->remark && !(function->measures & MEASURE_PAIRS))
        graph->remark = "Definitions and uses were not measured in this function.";
    for (guint i = 0; i < function->parts[PART_NODES].len; i++)
        add_vertex(graph, function_site(function, PART_NODES, i), i ? "node" : "entry",
                   i ? SHAPE_CODE : SHAPE_TERMINAL);
    quote_statements(subject, graph, PART_NODES, NULL);
    add_edges(subject, graph);
    EACH_RECORD (const Access, use, function, PART_USES)
        if (use->kind == USE_C)
            add_name(VERTEX(graph, use->node)->c_uses, use->variable);
    add_definitions(graph);
    return graph;
}

void build_def_use(const Subject *subject, GPtrArray *graphs)
{
    for (guint i = 0; i < subject->functions->len; i++)
        g_ptr_array_add(graphs, def_use_of(subject, subject->functions->pdata[i]));
}
