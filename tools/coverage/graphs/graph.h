/* The graphs that `blkflow graph` shows, in one form for all output formats.
 *
 * To add a kind of graph or a format, write its builder or writer in a file of its own, declare it
 * below and give it a row in tools/cli/graph.c. Every text is one line of valid UTF-8.
 */
#ifndef BLKFLOW_GRAPHS_GRAPH_H
#define BLKFLOW_GRAPHS_GRAPH_H

#include <stdio.h>

#include "tools/coverage/listings/excerpts.h"

typedef enum {
    SHAPE_TERMINAL, /* entry or exit */
    SHAPE_CODE,
    SHAPE_DECISION,
    SHAPE_JUNCTION,
    SHAPE_END,
    SHAPE_INVISIBLE,
    SHAPE_OUTSIDE, /* a callee that is not in the report */
    SHAPE_COUNT
} Shape;

/* What a vertex and an arc share. */
typedef struct {
    Site site;
    bool counted;        /* false if the count is unknown */
    uint64_t test_count; /* of the highlighted test */
} Element;

typedef struct {
    Element element; /* its place has no file for SHAPE_OUTSIDE */
    const char *kind;
    Shape shape;
    GPtrArray *text;          /* char *: the source, or a function's name */
    GPtrArray *defs, *c_uses; /* names of variables, each once */
} Vertex;

typedef struct {
    Element element;
    guint from, to;
    const char *outcome, *written; /* as an Edge has them */
    GPtrArray *p_uses;
} Arc;

/* An element of dcu(x, i), which is a node, or of dpu(x, i), which is an edge. */
typedef struct {
    const Pair *pair;
    guint node;
    int arc; /* -1 for a c-use */
} Reach;

typedef struct {
    const Access *def;
    GArray *dcu, *dpu; /* Reach */
} Definition;

typedef struct {
    const Function *function; /* NULL for the calls */
    const char *prefix;       /* of a vertex's number, to make its name */
    const char *remark;       /* what is not shown and why; may be NULL */
    GArray *vertices;         /* Vertex */
    GArray *arcs;             /* Arc */
    GArray *definitions;      /* Definition */
} Graph;

/* What to draw. */
typedef struct {
    const Coverage *coverage;
    const GPtrArray *functions; /* the chosen ones */
    Excerpts *excerpts;
} Subject;

/* Appends to an array of Graph. What is built from equal functions differs only in counts. */
typedef void GraphBuilder(const Subject *subject, GPtrArray *graphs);

GraphBuilder build_cfg, build_def_use, build_calls;

/* What to write. */
typedef struct {
    const char *kind;
    const GPtrArray *graphs;
    bool has_runs;    /* without any, no counts are shown */
    const char *test; /* what is highlighted; may be NULL */
    bool lower_bounds;
} Drawing;

typedef bool GraphWriter(const Drawing *drawing, FILE *out, GError **error);

GraphWriter write_graph_table, write_graph_dot, write_graph_svg, write_graph_json;

/* graph.c */

/* An empty one. Neither argument is copied. */
Graph *graph_new(const Function *function, const char *prefix);
void graph_free(Graph *graph);

#define VERTEX(graph, index) (&g_array_index((graph)->vertices, Vertex, index))
#define ARC(graph, index) (&g_array_index((graph)->arcs, Arc, index))

/* The results are valid until the next of their kind is added. A NULL site has no count. */
Vertex *add_vertex(Graph *graph, const Site *site, const char *kind, Shape shape);
Arc *add_arc(Graph *graph, const Site *site, guint from, guint to, const Edge *edge);

/* Takes the text, which may be NULL. */
void add_text(Vertex *vertex, char *text);

/* Adds the source of each statement to the vertex of its node or block, as `holders` says, unless
 * that is the entry. `numbers` gives the vertex of each, or is NULL if they have the same index.
 * Heads of statements are left out, and one use of a macro is quoted once. */
void quote_statements(const Subject *subject, Graph *graph, Part holders, const guint *numbers);

/* Takes the counts of `test`, a graph of the same code, as those of the highlighted test. */
void graph_highlight(Graph *graph, const Graph *test);

typedef enum {
    STATE_UNKNOWN, /* not measured, or nothing has run at all */
    STATE_COVERED,
    STATE_UNCOVERED,
    STATE_INFEASIBLE,
    STATE_DEAD,
    STATE_COUNT
} State;

State state_of(const Drawing *drawing, const Site *site, bool counted);

/* What follows a pair of this state in dcu or dpu. */
const char *reach_mark(State state);
#define REACH_LEGEND "* not covered, ! infeasible"

/* The caller frees these. */

/* The count, or a word for why it is zero; empty if it is unknown. */
char *count_text(const Drawing *drawing, const Element *element);
/* "{a, b}" */
char *set_text(const GPtrArray *names);
/* "3" or "(3,4)" */
char *reach_text(const Graph *graph, const Reach *reach);
/* "gcd (gcd.c:4)" */
char *graph_title(const Graph *graph);

#endif
