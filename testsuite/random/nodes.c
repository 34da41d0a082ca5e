/* Rapps and Weyuker's nodes and edges.
 *
 * Only steps that are code take part; marks between them are skipped. One step continues
 * another's node if it is the only way on from it and has no other way in. Dead code is no
 * way into live code, whose statements still always run one after the other. */
#include "graph.h"

static bool ends_node(const struct step *step)
{
    return step->kind == STEP_ENTRY || step->kind == STEP_TEST || step->kind == STEP_SWITCH;
}

/* The first code on a way out of a step, or NULL at the function's end. The two ends of a loop
 * meet again at once, so either will do. */
static struct step *code_after(const struct step *step, guint way)
{
    struct step *next = way < step->next->len ? step->next->pdata[way] : NULL;
    while (next && !next->is_code)
        next = next->next->len ? next->next->pdata[0] : NULL;
    return next;
}

/* Says of each step whether it continues the node of another. */
static bool *find_followers(const struct graph *graph)
{
    int *ways_in = g_new0(int, graph->steps->len);
    bool *follows = g_new0(bool, graph->steps->len);
    for (guint i = 0; i < graph->steps->len; i++) {
        const struct step *step = graph->steps->pdata[i];
        for (guint way = 0; step->is_code && way < step->next->len; way++) {
            const struct step *next = code_after(step, way);
            if (next && next->is_live == step->is_live)
                follows[next->index] = ++ways_in[next->index] == 1 && !ends_node(step);
        }
    }
    g_free(ways_in);
    return follows;
}

static void grow_node(struct graph *graph, struct step *step, const bool *follows)
{
    struct node *node = g_new0(struct node, 1);
    node->steps = g_ptr_array_new();
    node->number = -1;
    node->successors = g_ptr_array_new();
    node->predecessors = g_ptr_array_new();
    g_ptr_array_add(graph->nodes, node);
    bool is_live = step->is_live;
    do {
        step->node = node;
        g_ptr_array_add(node->steps, step);
        step = code_after(step, 0);
    } while (step && follows[step->index] && !step->node && step->is_live == is_live);
}

static void add_edges(struct graph *graph, struct node *node)
{
    struct step *last = node->steps->pdata[node->steps->len - 1];
    bool has_outcomes = last->kind == STEP_TEST || last->kind == STEP_SWITCH;
    for (guint way = 0; way < last->next->len; way++) {
        const struct step *next = code_after(last, way);
        if (!next)
            continue;
        struct edge edge = {node, next->node, has_outcomes ? last->next->pdata[way] : last};
        g_ptr_array_add(graph->edges, g_memdup2(&edge, sizeof edge));
    }
}

static int compare_outcomes(const void *left, const void *right)
{
    const struct edge *one = *(struct edge *const *)left, *other = *(struct edge *const *)right;
    return g_strcmp0(one->step->outcome, other->step->outcome);
}

/* Numbers the live nodes depth first, taking outcomes in alphabetical order. facts.jq numbers
 * blkflow's nodes by the same rule, so equal graphs get equal numbers. */
static void link_live_nodes(struct graph *graph, struct node *node)
{
    node->number = (int)graph->live_nodes->len;
    g_ptr_array_add(graph->live_nodes, node);
    for (guint i = 0; i < graph->edges->len; i++) {
        const struct edge *edge = graph->edges->pdata[i];
        if (edge->from != node || g_ptr_array_find(node->successors, edge->to, NULL))
            continue;
        g_ptr_array_add(node->successors, edge->to);
        g_ptr_array_add(edge->to->predecessors, node);
        if (edge->to->number < 0)
            link_live_nodes(graph, edge->to);
    }
}

void find_nodes_and_edges(struct graph *graph)
{
    bool *follows = find_followers(graph);
    for (guint i = 0; i < graph->steps->len; i++) {
        struct step *step = graph->steps->pdata[i];
        if (step->is_code && !follows[i])
            grow_node(graph, step, follows);
    }
    /* What is left is dead code that runs in a circle. */
    for (guint i = 0; i < graph->steps->len; i++) {
        struct step *step = graph->steps->pdata[i];
        if (step->is_code && !step->node)
            grow_node(graph, step, follows);
    }
    for (guint i = 0; i < graph->nodes->len; i++)
        add_edges(graph, graph->nodes->pdata[i]);
    g_ptr_array_sort(graph->edges, compare_outcomes);
    graph->live_nodes = g_ptr_array_new();
    link_live_nodes(graph, graph->nodes->pdata[0]);
    g_free(follows);
}
