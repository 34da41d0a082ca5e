/* Prime paths and whole paths: every simple path is walked, and those of the kind are kept. */
#include "paths.h"

static struct node *first_of(const GPtrArray *row)
{
    return row->pdata[0];
}

static struct node *last_of(const GPtrArray *row)
{
    return row->pdata[row->len - 1];
}

static bool is_cycle(const GPtrArray *row)
{
    return row->len > 1 && first_of(row) == last_of(row);
}

/* Whether the path stays simple with this node put at the end opposite to `far_end`. */
static bool can_take(const GPtrArray *row, const struct node *node, const struct node *far_end)
{
    return !is_cycle(row) && (node == far_end || !row_has(row, node));
}

static bool can_take_any(const GPtrArray *row, const GPtrArray *nodes, const struct node *far_end)
{
    for (guint i = 0; i < nodes->len; i++)
        if (can_take(row, nodes->pdata[i], far_end))
            return true;
    return false;
}

/* A simple path that is part of a longer one is also part of one that is longer by a node. */
static bool is_prime(const GPtrArray *row)
{
    return !can_take_any(row, last_of(row)->successors, first_of(row)) &&
           !can_take_any(row, first_of(row)->predecessors, last_of(row));
}

static bool is_whole(const GPtrArray *row)
{
    const struct node *node = last_of(row);
    const struct step *last = node->steps->pdata[node->steps->len - 1];
    return !node->successors->len && last->kind != STEP_STOP;
}

static void walk(struct path_set *set, GPtrArray *row, struct node *node,
                 bool (*is_wanted)(const GPtrArray *))
{
    g_ptr_array_add(row, node);
    set->steps++;
    if (is_wanted(row))
        add_path(set, row, NULL);
    for (guint i = 0; i < node->successors->len && !is_over_limit(set); i++)
        if (can_take(row, node->successors->pdata[i], first_of(row)))
            walk(set, row, node->successors->pdata[i], is_wanted);
    g_ptr_array_set_size(row, (int)row->len - 1);
}

/* Covers the prime paths among the simple paths that start at this place of a call. */
static void cover_from(struct path_set *set, const GPtrArray *call, guint start)
{
    g_autoptr(GPtrArray) row = g_ptr_array_new();
    for (guint i = start; i < call->len; i++) {
        if (row->len && !can_take(row, call->pdata[i], first_of(row)))
            return;
        g_ptr_array_add(row, call->pdata[i]);
        if (is_prime(row) && !cover_path(set, row, NULL))
            g_error("a trace covers a prime path that the search did not find");
    }
}

struct path_set *find_prime_paths(const struct graph *graph, guint limit)
{
    struct path_set *set = new_path_set(limit);
    g_autoptr(GPtrArray) row = g_ptr_array_new();
    for (guint i = 0; i < graph->live_nodes->len; i++)
        walk(set, row, graph->live_nodes->pdata[i], is_prime);
    for (guint i = 0; i < graph->traces->len && !is_over_limit(set); i++) {
        const GPtrArray *trace = graph->traces->pdata[i];
        g_autoptr(GPtrArray) call = row_of(trace, 0, trace->len - 1);
        for (guint start = 0; start < call->len; start++)
            cover_from(set, call, start);
    }
    return set;
}

static void add_successors(GHashTable *reached, const struct node *node)
{
    for (guint i = 0; i < node->successors->len; i++)
        if (g_hash_table_add(reached, node->successors->pdata[i]))
            add_successors(reached, node->successors->pdata[i]);
}

static bool has_loop(const struct graph *graph)
{
    for (guint i = 0; i < graph->live_nodes->len; i++) {
        g_autoptr(GHashTable) reached = g_hash_table_new(NULL, NULL);
        add_successors(reached, graph->live_nodes->pdata[i]);
        if (g_hash_table_contains(reached, graph->live_nodes->pdata[i]))
            return true;
    }
    return false;
}

struct path_set *find_whole_paths(const struct graph *graph, guint limit)
{
    struct path_set *set = new_path_set(limit);
    set->is_infinite = has_loop(graph);
    if (set->is_infinite)
        return set;
    g_autoptr(GPtrArray) row = g_ptr_array_new();
    walk(set, row, graph->live_nodes->pdata[0], is_whole);
    for (guint i = 0; i < graph->traces->len && !is_over_limit(set); i++) {
        const GPtrArray *trace = graph->traces->pdata[i];
        const struct step *last = trace->pdata[trace->len - 1];
        g_autoptr(GPtrArray) call = row_of(trace, 0, trace->len - 1);
        if (last->kind == STEP_RETURN && !cover_path(set, call, NULL))
            g_error("a call took a whole path that the search did not find");
    }
    return set;
}
