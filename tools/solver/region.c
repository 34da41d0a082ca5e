#include "tools/solver/region.h"

#include <string.h>

typedef struct {
    Region *region;
    GPtrArray **by_block; /* the indexes of its nodes */
} Builder;

static bool same_demand(Demand a, Demand b)
{
    return a.state == b.state && (a.state < 0 || (a.values->len == b.values->len &&
                                                  memcmp(a.values->data, b.values->data,
                                                         a.values->len * sizeof(int)) == 0));
}

/* Takes the demand's values. */
static guint find_node(Builder *builder, guint block, Demand demand)
{
    Region *region = builder->region;
    if (!builder->by_block[block])
        builder->by_block[block] = pool_list(region->pool);
    GPtrArray *known = builder->by_block[block];
    for (guint i = 0; i < known->len; i++)
        if (same_demand(NODE(region, GPOINTER_TO_UINT(known->pdata[i]))->demand, demand)) {
            g_clear_pointer(&demand.values, g_array_unref);
            return GPOINTER_TO_UINT(known->pdata[i]);
        }
    if (demand.values)
        pool_keep(region->pool, demand.values, (GDestroyNotify)g_array_unref);
    RegionNode node = {block, demand, .is_root = true,
                       .arcs = pool_array(region->pool, sizeof(Arc))};
    g_ptr_array_add(known, GUINT_TO_POINTER(region->nodes->len));
    g_array_append_val(region->nodes, node);
    return region->nodes->len - 1;
}

static void add_goals(Builder *builder, const Body *body, const States *states, Cell cell)
{
    guint count;
    const ProbeSite *sites = sites_of(states, cell, &count);
    g_autoptr(GArray) value = g_array_new(false, false, sizeof(int));
    for (guint i = 0; i < count; i++) {
        g_array_append_val(g_array_set_size(value, 0), sites[i].value);
        Demand demand = {INSTRUCTION(body, sites[i].instruction)->state, value};
        if (demand_before(states, sites[i].block, sites[i].instruction, demand, &demand)) {
            guint goal = find_node(builder, sites[i].block, demand);
            NODE(builder->region, goal)->is_goal = true;
        }
    }
}

static void expand(Builder *builder, const Body *body, const States *states, guint index)
{
    RegionNode node = *NODE(builder->region, index);
    NODE(builder->region, index)->is_root = node.block == 0;
    EACH_ELEMENT (const guint, edge, BLOCK(body, node.block)->sources) {
        guint from = g_array_index(body->edge_sources, guint, *edge);
        Demand demand;
        if (!demand_before(states, from, BLOCK(body, from)->last, node.demand, &demand))
            continue;
        guint source = find_node(builder, from, demand);
        if (!NODE(builder->region, source)->is_goal)
            g_array_append_vals(NODE(builder->region, source)->arcs, &(Arc){*edge, index}, 1);
    }
}

Region *region_new(const Body *body, const States *states, Cell cell, guint most_nodes)
{
    Pool *pool = pool_new();
    Region *region = POOL_MAKE(pool, Region, pool, .nodes = pool_array(pool, sizeof(RegionNode)));
    Builder builder = {region, POOL_NEW(pool, GPtrArray *, body->blocks->len)};
    add_goals(&builder, body, states, cell);
    guint next = 0;
    while (next < region->nodes->len && region->nodes->len <= most_nodes)
        expand(&builder, body, states, next++);
    region->is_whole = next == region->nodes->len;
    return region;
}

void region_free(Region *region)
{
    pool_free(region->pool);
}

GArray *region_way(const Region *region, guint avoided)
{
    g_autofree Arc *came_by = ZEROED(Arc, region->nodes->len); /* from 1 + a node */
    g_autoptr(GArray) queue = g_array_new(false, false, sizeof(guint));
    EACH_ELEMENT (const RegionNode, node, region->nodes)
        if (node->is_root)
            g_array_append_val(queue, node_index);
    for (guint i = 0; i < queue->len; i++) {
        guint at = g_array_index(queue, guint, i);
        if (NODE(region, at)->is_goal) {
            GArray *edges = g_array_new(false, false, sizeof(guint));
            for (; came_by[at].node > 0; at = came_by[at].node - 1)
                g_array_prepend_val(edges, came_by[at].edge);
            return edges;
        }
        EACH_ELEMENT (const Arc, arc, NODE(region, at)->arcs)
            if (arc->edge != avoided && !came_by[arc->node].node &&
                !NODE(region, arc->node)->is_root) {
                came_by[arc->node] = (Arc){arc->edge, at + 1};
                g_array_append_val(queue, arc->node);
            }
    }
    return NULL;
}

/* The order is Bourdoncle's (1993): the search for strongly connected components is repeated inside
 * each, without its head. The places are found from the last to the first. */
typedef struct {
    const Region *region;
    guint *numbers; /* by node: 0 if it is new, and G_MAXUINT if it has its place */
    guint count;
    GArray *stack, *order;
} Sorter;

static guint sort_from(Sorter *sorter, guint node)
{
    const GArray *arcs = NODE(sorter->region, node)->arcs;
    guint bottom = sorter->stack->len, lowest = sorter->numbers[node] = ++sorter->count;
    bool is_loop = false;
    g_array_append_val(sorter->stack, node);
    EACH_ELEMENT (const Arc, arc, arcs) {
        guint number = sorter->numbers[arc->node];
        number = number ? number : sort_from(sorter, arc->node);
        is_loop |= number <= lowest;
        lowest = MIN(lowest, number);
    }
    if (lowest != sorter->numbers[node])
        return lowest;
    while (sorter->stack->len > bottom)
        sorter->numbers[g_array_index(sorter->stack, guint, --sorter->stack->len)] = 0;
    sorter->numbers[node] = G_MAXUINT;
    guint end = sorter->order->len;
    EACH_ELEMENT (const Arc, arc, arcs)
        if (sorter->numbers[arc->node] == 0)
            sort_from(sorter, arc->node);
    Position head = {node, is_loop ? sorter->order->len - end + 1 : 0};
    g_array_append_val(sorter->order, head);
    return lowest;
}

GArray *region_order(const Region *region)
{
    g_autofree guint *numbers = ZEROED(guint, region->nodes->len);
    g_autoptr(GArray) stack = g_array_new(false, false, sizeof(guint));
    g_autoptr(GArray) reversed = g_array_new(false, false, sizeof(Position));
    Sorter sorter = {region, numbers, 0, stack, reversed};
    EACH_ELEMENT (const RegionNode, node, region->nodes)
        if (node->is_root && numbers[node_index] == 0)
            sort_from(&sorter, node_index);
    GArray *order = g_array_sized_new(false, false, sizeof(Position), reversed->len);
    for (guint i = reversed->len; i-- > 0;)
        g_array_append_val(order, g_array_index(reversed, Position, i));
    return order;
}
