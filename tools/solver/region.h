/* The ways to a cell, as a graph.
 *
 * To hit a flag, a run must come to a probe with the right value in its state. So a node is a block
 * together with what the state must hold there. For a pair, the blocks between the definition and
 * the use get nodes of their own, and no other definition has one among them:
 *
 *     x = 0;                      [x = 0] -> [test: x from line 1] -> [use: x from line 1]
 *     while (test) x = 1;
 *     use(x);                     The loop is gone, and the solver has no need to guess at it.
 */
#ifndef BLKFLOW_SOLVER_REGION_H
#define BLKFLOW_SOLVER_REGION_H

#include "tools/solver/states.h"

typedef struct {
    guint edge; /* of the body */
    guint node;
} Arc;

typedef struct {
    guint block;
    Demand demand;
    bool is_goal; /* a run that comes here hits the cell; no arc leaves it */
    bool is_root; /* the function's entry, or a place where the region was cut off */
    GArray *arcs; /* Arc. Of several for one edge, a run takes any one. */
} RegionNode;

typedef struct {
    Pool *pool;
    GArray *nodes; /* RegionNode, from the goals backwards */
    bool is_whole; /* it has no root but the entry */
} Region;

#define NODE(region, index) (&g_array_index((region)->nodes, RegionNode, index))

/* Takes the nodes that are nearest to the goals, until it has about `most_nodes`. Each run that
 * hits the cell comes to a goal from a root, along arcs. */
Region *region_new(const Body *body, const States *states, Cell cell, guint most_nodes);
void region_free(Region *region);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Region, region_free)

/* The edges, as guint, of a shortest way from a root to a goal that does not take `avoided`, which
 * may be G_MAXUINT. NULL if there is none. The caller frees them. */
GArray *region_way(const Region *region, guint avoided);

/* A node in a weak topological order. The head of a loop has the number of places that the loop
 * takes, with its own; each cycle passes the head of a loop that it lies in. */
typedef struct {
    guint node;
    guint loop_size; /* or 0 */
} Position;

/* Those that a root leads to. The caller frees them. */
GArray *region_order(const Region *region);

#endif
