/* The call graph: the chosen functions, with those that they call and those that call them. */
#include "tools/coverage/graphs/graph.h"

#include "tools/base/text.h"
#include "tools/coverage/graphs/callees.h"

typedef struct {
    Graph *graph;
    GHashTable *chosen; /* a set of Function */
    const Callees *callees;
    GHashTable *vertices; /* from a Function, or the name of another callee, to 1 + an index */
} Builder;

static guint vertex_of(Builder *builder, const Function *function, const char *name)
{
    const void *key = function ? (const void *)function : name;
    Graph *graph = builder->graph;
    if (!g_hash_table_contains(builder->vertices, key)) {
        Vertex *vertex =
            function ? add_vertex(graph, &function->site, "function", SHAPE_CODE)
                     : add_vertex(graph, NULL, *name ? "outside" : "pointer", SHAPE_OUTSIDE);
        vertex->element.counted = function && (function->measures & MEASURE_BLOCKS);
        add_text(vertex, text_to_line(function ? function->name
                                      : *name  ? name
                                               : "(through a pointer)",
                                      -1));
        g_hash_table_insert(builder->vertices, (void *)key, GUINT_TO_POINTER(graph->vertices->len));
    }
    return GPOINTER_TO_UINT(g_hash_table_lookup(builder->vertices, key)) - 1;
}

static void add_calls(Builder *builder, const Function *caller)
{
    Graph *graph = builder->graph;
    guint first = graph->arcs->len;
    EACH_RECORD (const Call, call, caller, PART_CALLS) {
        const Function *callee = callee_of(builder->callees, caller, call, NULL);
        if (!g_hash_table_contains(builder->chosen, caller) &&
            !g_hash_table_contains(builder->chosen, callee))
            continue;
        guint from = vertex_of(builder, caller, "");
        guint to = vertex_of(builder, callee, call->callee);
        guint arc = first;
        while (arc < graph->arcs->len && ARC(graph, arc)->to != to)
            arc++;
        if (arc == graph->arcs->len)
            add_arc(graph, &(Site){.place = call->site.place}, from, to, NULL);
        Site *sum = &ARC(graph, arc)->element.site;
        sum->count = count_add(sum->count, call->site.count);
    }
}

void build_calls(const Subject *subject, GPtrArray *graphs)
{
    const GPtrArray *all = subject->coverage->functions;
    g_autoptr(GHashTable) chosen = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) vertices = g_hash_table_new(NULL, NULL);
    g_autoptr(Callees) callees = callees_new(subject->coverage);
    Builder builder = {graph_new(NULL, "F"), chosen, callees, vertices};
    for (guint i = 0; i < subject->functions->len; i++) {
        g_hash_table_add(chosen, subject->functions->pdata[i]);
        vertex_of(&builder, subject->functions->pdata[i], "");
    }
    for (guint i = 0; i < all->len; i++)
        add_calls(&builder, all->pdata[i]);
    g_ptr_array_add(graphs, builder.graph);
}
