#include "tools/solver/behind.h"

#include "tools/base/digraph.h"
#include "tools/base/zeroed.h"

bool *reached_without(const Body *body, const Bits *edges)
{
    bool *reached = ZEROED(bool, body->blocks->len);
    g_autoptr(GPtrArray) graph = adjacency_new(body->blocks->len);
    EACH_ELEMENT (const IrEdge, edge, body->edges)
        if (!bits_has(edges, edge_index))
            g_array_append_val(graph->pdata[g_array_index(body->edge_sources, guint, edge_index)],
                               edge->target);
    reached[0] = true;
    mark_reachable(graph, adjacency_successor, body->blocks->len, reached, NULL);
    return reached;
}

/* A probe without a state hits its cell whenever its block is entered. */
Bits *cells_behind(const Body *body, const States *states, Cell cell, guint cell_count)
{
    Bits *behind = bits_new(bits_words(cell_count));
    g_autofree Bits *entrances = bits_new(bits_words(body->edges->len));
    guint count;
    const ProbeSite *sites = sites_of(states, cell, &count);
    bool has_entrance = false;
    for (guint i = 0; i < count; i++)
        if (INSTRUCTION(body, sites[i].instruction)->state < 0)
            EACH_ELEMENT (const guint, edge, BLOCK(body, sites[i].block)->sources) {
                bits_add(entrances, *edge);
                has_entrance = true;
            }
    if (!has_entrance)
        return behind;
    g_autofree bool *reached = reached_without(body, entrances);
    for (Cell other = 0; other < cell_count; other++) {
        sites = sites_of(states, other, &count);
        bool is_behind = count > 0;
        for (guint i = 0; i < count; i++)
            is_behind &= !reached[sites[i].block];
        if (is_behind)
            bits_add(behind, other);
    }
    return behind;
}
