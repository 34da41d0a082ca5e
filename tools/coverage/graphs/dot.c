/* A graph in Graphviz's language. Colour never stands alone: a count or a word says the same. */
#include <string.h>

#include "tools/coverage/graphs/graph.h"
#include "tools/output/dot.h"

enum {
    MOST_LINES = 8, /* of source in a vertex */
    REACHES_PER_LINE = 6,
};

#define VERTEX_NAME "g%uv%u"
#define SET_INK "#6a1b9a"

static const struct {
    const char *shape, *style;
} looks[SHAPE_COUNT] = {
    [SHAPE_TERMINAL] = {"shape=ellipse", "filled"},
    [SHAPE_CODE] = {"shape=box", "filled"},
    [SHAPE_DECISION] = {"shape=octagon margin=0", "filled"},
    [SHAPE_JUNCTION] = {"shape=invhouse margin=0", "filled"},
    [SHAPE_END] = {"shape=box", "filled,rounded"},
    [SHAPE_INVISIBLE] = {"shape=box", "filled,dashed"},
    [SHAPE_OUTSIDE] = {"shape=ellipse", "filled,dotted"},
};

static const struct {
    const char *fill, *ink;
} colours[STATE_COUNT] = {
    [STATE_UNKNOWN] = {"#ffffff", PLAIN_INK},    [STATE_COVERED] = {SUCCESS_FILL, PLAIN_INK},
    [STATE_UNCOVERED] = {ERROR_FILL, ERROR_INK}, [STATE_INFEASIBLE] = {"#e8e8e8", FAINT_INK},
    [STATE_DEAD] = {"#e8e8e8", FAINT_INK},
};

static void print_set(Dot *dot, const char *title, const GPtrArray *names, const char *end)
{
    if (names->len == 0)
        return;
    g_autofree char *set = set_text(names);
    dot_font(dot, 9, SET_INK, "%s %s", title, set);
    dot_markup(dot, "%s", end);
}

/* Empty if it is unknown. The caller frees it. */
static char *count_after(const char *before, const Drawing *drawing, const Element *element)
{
    g_autofree char *count = count_text(drawing, element);
    return g_strconcat(*count ? before : "", count, *count && element->site.count > 0 ? "×" : "",
                       NULL);
}

static void print_caption(Dot *dot, const Drawing *drawing, const Graph *graph, guint index)
{
    const Vertex *vertex = VERTEX(graph, index);
    const Place *place = &vertex->element.site.place;
    bool says_kind = vertex->text->len == 0 && strcmp(vertex->kind, "node") != 0;
    g_autofree char *count = count_after(" · ", drawing, &vertex->element);
    if (graph->function)
        dot_font(dot, 9, CAPTION_INK, "%s%u%s%s · line %u%s", graph->prefix, index,
                 says_kind ? " " : "", says_kind ? vertex->kind : "", place->line, count);
    else
        dot_font(dot, 9, CAPTION_INK, "%s%s", place->file->name, count);
}

static void print_source(Dot *dot, const Vertex *vertex, const char *end)
{
    for (guint i = 0; i < vertex->text->len; i++) {
        bool is_left_out =
            vertex->text->len > MOST_LINES && i >= MOST_LINES - 2 && i + 1 < vertex->text->len;
        if (is_left_out && i > MOST_LINES - 2)
            continue;
        dot_markup(dot, "<font face=\"Courier\">");
        dot_text(dot, is_left_out ? "..." : vertex->text->pdata[i]);
        dot_markup(dot, " </font>%s", end);
    }
}

static void print_outline(Dot *dot, const Element *element, State state)
{
    dot_set(dot, "color", element->test_count ? HIGHLIGHT_INK : colours[state].ink);
    dot_style(dot, element->test_count ? "penwidth=2.5" : "");
}

static void print_vertex(Dot *dot, const Drawing *drawing, guint number, guint index)
{
    const Graph *graph = drawing->graphs->pdata[number];
    const Vertex *vertex = VERTEX(graph, index);
    const Element *element = &vertex->element;
    State state = state_of(drawing, &element->site, element->counted);
    const char *end = vertex->shape == SHAPE_CODE && graph->function ? LEFT_BREAK : CENTRED_BREAK;
    dot_node(dot, VERTEX_NAME, number, index);
    dot_style(dot, looks[vertex->shape].shape);
    dot_set(dot, "style", looks[vertex->shape].style);
    dot_set(dot, "fillcolor", colours[state].fill);
    print_outline(dot, element, state);
    dot_label(dot);
    if (element->site.place.file) {
        print_caption(dot, drawing, graph, index);
        dot_markup(dot, "%s", end);
    }
    print_source(dot, vertex, end);
    print_set(dot, "def", vertex->defs, end);
    print_set(dot, "c-use", vertex->c_uses, end);
    if (strcmp(vertex->kind, "exit") != 0)
        return;
    dot_subgraph(dot, VERTEX_NAME "last", number, index);
    dot_style(dot, "rank=max");
    dot_node(dot, VERTEX_NAME, number, index);
    dot_close(dot);
}

/* An arc that no test decides has the count of the vertex that it leaves. */
static void print_arc(Dot *dot, const Drawing *drawing, guint number, const Arc *arc)
{
    const Graph *graph = drawing->graphs->pdata[number];
    State state = state_of(drawing, &arc->element.site, arc->element.counted);
    dot_edge(dot, g_strdup_printf(VERTEX_NAME, number, arc->from),
             g_strdup_printf(VERTEX_NAME, number, arc->to));
    dot_set(dot, "fontcolor", colours[state].ink);
    dot_style(dot, state != STATE_COVERED && state != STATE_UNKNOWN ? "style=dashed" : "");
    print_outline(dot, &arc->element, state);
    if (arc->outcome || (!graph->function && drawing->has_runs)) {
        g_autofree char *count = count_after(" ", drawing, &arc->element);
        dot_label(dot);
        dot_text(dot, " ");
        dot_text(dot, arc->written ? arc->written : "");
        dot_markup(dot, "%s " LEFT_BREAK, count);
        print_set(dot, " p-use", arc->p_uses, LEFT_BREAK);
    }
}

static void print_reaches(Dot *dot, const Drawing *drawing, const Graph *graph,
                          const GArray *reaches)
{
    dot_markup(dot, "<td align=\"left\" balign=\"left\"> ");
    for (guint i = 0; i < reaches->len; i++) {
        const Reach *reach = &g_array_index(reaches, Reach, i);
        State state = state_of(drawing, &reach->pair->site, true);
        g_autofree char *name = reach_text(graph, reach);
        dot_markup(dot, "%s<font color=\"%s\">%s%s </font> ",
                   i && i % REACHES_PER_LINE == 0 ? CENTRED_BREAK " " : "", colours[state].ink,
                   name, reach_mark(state));
    }
    dot_markup(dot, "</td>");
}

static void print_definitions(Dot *dot, const Drawing *drawing, const Graph *graph)
{
    dot_style(dot, "labelloc=b fontsize=10");
    dot_label(dot);
    dot_markup(dot, "<table border=\"0\" cellborder=\"1\" cellspacing=\"0\" color=\"#bbbbbb\">\n"
                    "<tr><td>x, i</td><td>dcu(x, i)</td><td>dpu(x, i)</td></tr>\n");
    EACH_ELEMENT (const Definition, definition, graph->definitions) {
        dot_markup(dot, "<tr><td align=\"left\">");
        dot_text(dot, definition->def->variable);
        dot_markup(dot, ", %u</td>", definition->def->node);
        print_reaches(dot, drawing, graph, definition->dcu);
        print_reaches(dot, drawing, graph, definition->dpu);
        dot_markup(dot, "</tr>\n");
    }
    dot_markup(dot, "<tr><td colspan=\"3\" border=\"0\">" REACH_LEGEND "</td></tr></table>");
}

static void print_title(Dot *dot, const Drawing *drawing, const Graph *graph)
{
    g_autofree char *title = graph_title(graph);
    dot_set(dot, "color", "#cccccc");
    dot_style(dot, "fontsize=14");
    dot_label(dot);
    dot_text(dot, title);
    if (drawing->test) {
        dot_markup(dot, CENTRED_BREAK);
        dot_font(dot, 10, HIGHLIGHT_INK, "thick blue: test %s", drawing->test);
    }
    if (graph->remark) {
        dot_markup(dot, CENTRED_BREAK);
        dot_font(dot, 9, CAPTION_INK, "%s", graph->remark);
    }
}

/* A cluster has one label, so the table of definitions needs a second one inside. */
static void print_graph(Dot *dot, const Drawing *drawing, guint number)
{
    const Graph *graph = drawing->graphs->pdata[number];
    dot_subgraph(dot, "cluster%u", number);
    print_title(dot, drawing, graph);
    dot_subgraph(dot, "cluster%uinside", number);
    dot_style(dot, "color=none margin=0");
    if (graph->definitions->len > 0)
        print_definitions(dot, drawing, graph);
    else
        dot_set(dot, "label", "");
    if (graph->vertices->len == 0) {
        dot_node(dot, "g%unothing", number);
        dot_style(dot, "style=invis");
    }
    for (guint i = 0; i < graph->vertices->len; i++)
        print_vertex(dot, drawing, number, i);
    for (guint i = 0; i < graph->arcs->len; i++)
        print_arc(dot, drawing, number, ARC(graph, i));
    dot_close(dot);
    dot_close(dot);
}

static void draw(Dot *dot, const void *subject)
{
    const Drawing *drawing = subject;
    bool is_calls = !((const Graph *)drawing->graphs->pdata[0])->function;
    dot_graph(dot, drawing->kind, TIGHT_NODES, "fontsize=10");
    dot_style(dot, is_calls ? "ranksep=0.25 rankdir=LR" : "ranksep=0.25 rankdir=TB");
    for (guint i = 0; i < drawing->graphs->len; i++)
        print_graph(dot, drawing, i);
    dot_close(dot);
}

bool write_graph_dot(const Drawing *drawing, FILE *out, G_GNUC_UNUSED GError **error)
{
    dot_write(draw, drawing, out);
    return true;
}

bool write_graph_svg(const Drawing *drawing, FILE *out, GError **error)
{
    return dot_write_svg(draw, drawing, "edges", "choose with --function or --include, or ", out,
                         error);
}
