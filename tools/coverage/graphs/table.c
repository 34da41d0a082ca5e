/* A graph as text: a table of vertices, one of arcs, and one of dcu and dpu. */
#include "tools/output/table.h"

#include <inttypes.h>

#include "tools/base/text.h"
#include "tools/coverage/graphs/graph.h"

static void add_counts(Table *table, const Drawing *drawing, const Element *element)
{
    table_take(table, count_text(drawing, element));
    if (drawing->test && element->counted)
        table_cell(table, "%" PRIu64, element->test_count);
    else
        table_take(table, g_strdup(""));
}

static void add_set(Table *table, const GPtrArray *names)
{
    table_take(table, names->len ? set_text(names) : g_strdup(""));
}

static char *place_text(const Graph *graph, const Place *place)
{
    if (!place->file)
        return g_strdup("");
    if (graph->function && place->file == graph->function->site.place.file)
        return g_strdup_printf("%u", place->line);
    return g_strdup_printf("%s:%u", place->file->name, place->line);
}

static char *joined_text(const Vertex *vertex)
{
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < vertex->text->len; i++)
        g_string_append_printf(text, "%s%s", i ? " " : "", (const char *)vertex->text->pdata[i]);
    return g_string_free(text, false);
}

static void print_vertices(const Drawing *drawing, const Graph *graph, FILE *out)
{
    Table *table = table_new("llrrrlll");
    table_cells(table, "id,kind,line,count,test,def,c-use");
    table_cells(table, graph->function ? "source" : "name");
    for (guint i = 0; i < graph->vertices->len; i++) {
        const Vertex *vertex = VERTEX(graph, i);
        table_cell(table, "%s%u", graph->prefix, i);
        table_cell(table, "%s", vertex->kind);
        table_take(table, place_text(graph, &vertex->element.site.place));
        add_counts(table, drawing, &vertex->element);
        add_set(table, vertex->defs);
        add_set(table, vertex->c_uses);
        table_take(table, joined_text(vertex));
    }
    table_print(table, out);
}

static char *end_text(const Graph *graph, guint vertex)
{
    return graph->function ? g_strdup_printf("%s%u", graph->prefix, vertex)
                           : g_strdup_printf("%s%u %s", graph->prefix, vertex,
                                             (const char *)VERTEX(graph, vertex)->text->pdata[0]);
}

static void print_arcs(const Drawing *drawing, const Graph *graph, FILE *out)
{
    Table *table = table_new("lllrrl");
    table_cells(table, "from,to,outcome,count,test,p-use");
    for (guint i = 0; i < graph->arcs->len; i++) {
        const Arc *arc = ARC(graph, i);
        table_take(table, end_text(graph, arc->from));
        table_take(table, end_text(graph, arc->to));
        table_take(table, text_to_line(arc->written ? arc->written : "", -1));
        add_counts(table, drawing, &arc->element);
        add_set(table, arc->p_uses);
    }
    fputs(graph->arcs->len ? "\n" : "", out);
    table_print(table, out);
}

static char *reaches_text(const Drawing *drawing, const Graph *graph, const GArray *reaches)
{
    GString *text = g_string_new("{");
    for (guint i = 0; i < reaches->len; i++) {
        const Reach *reach = &g_array_index(reaches, Reach, i);
        g_autofree char *name = reach_text(graph, reach);
        State state = state_of(drawing, &reach->pair->site, true);
        g_string_append_printf(text, "%s%s%s", i ? ", " : "", name, reach_mark(state));
    }
    return g_string_free(g_string_append_c(text, '}'), false);
}

static void print_definitions(const Drawing *drawing, const Graph *graph, FILE *out)
{
    Table *table = table_new("lrrll");
    table_cells(table, "variable,node,line,dcu,dpu");
    EACH_ELEMENT (const Definition, definition, graph->definitions) {
        table_take(table, text_to_line(definition->def->variable, -1));
        table_cell(table, "%u", definition->def->node);
        table_take(table, place_text(graph, &definition->def->site.place));
        table_take(table, reaches_text(drawing, graph, definition->dcu));
        table_take(table, reaches_text(drawing, graph, definition->dpu));
    }
    fputs(graph->definitions->len ? "\n" : "", out);
    table_print(table, out);
    fputs(graph->definitions->len ? REACH_LEGEND "\n" : "", out);
}

bool write_graph_table(const Drawing *drawing, FILE *out, G_GNUC_UNUSED GError **error)
{
    for (guint i = 0; i < drawing->graphs->len; i++) {
        const Graph *graph = drawing->graphs->pdata[i];
        g_autofree char *title = graph_title(graph);
        fprintf(out, "%s%s\n", i ? "\n" : "", title);
        if (graph->remark)
            fprintf(out, "%s\n", graph->remark);
        fputc('\n', out);
        print_vertices(drawing, graph, out);
        print_arcs(drawing, graph, out);
        print_definitions(drawing, graph, out);
    }
    return true;
}
