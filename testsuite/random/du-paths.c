/* Du-paths, one pair at a time.
 *
 * The search walks the steps from the pair's definition, enters no node twice, and turns back where
 * the variable is defined again or the use is out of reach. What is covered comes from pairs.c,
 * which notes each stretch of a trace that covers the pair. */
#include "paths.h"

struct search {
    struct path_set *set;
    const struct def_use_pair *pair;
    GHashTable *onward; /* from a node to those that can follow with the definition intact */
    GPtrArray *row;
};

/* What lies between a step and the next nodes. */
struct stretch {
    bool has_use;
    GPtrArray *nodes;
};

static void follow(const struct def_use_pair *pair, const struct step *step,
                   struct stretch *stretch);

static void pass(const struct def_use_pair *pair, const struct step *step, struct stretch *stretch)
{
    stretch->has_use |= step == pair->use;
    if (!ends_definition(step, pair->variable))
        follow(pair, step, stretch);
}

static void follow(const struct def_use_pair *pair, const struct step *step,
                   struct stretch *stretch)
{
    for (guint i = 0; i < step->next->len; i++) {
        const struct step *next = step->next->pdata[i];
        if (!starts_node(next))
            pass(pair, next, stretch);
        else if (!row_has(stretch->nodes, next->node))
            g_ptr_array_add(stretch->nodes, next->node);
    }
}

static const struct stretch *stretch_of(struct search *search, struct node *node)
{
    struct stretch *stretch = g_hash_table_lookup(search->onward, node);
    if (!stretch) {
        stretch = g_new0(struct stretch, 1);
        stretch->nodes = g_ptr_array_new();
        pass(search->pair, node->steps->pdata[0], stretch);
        g_hash_table_insert(search->onward, node, stretch);
    }
    return stretch;
}

/* The definition's own node may come again. Nothing can follow it, since it defines. */
static bool is_free(const struct search *search, const struct node *node)
{
    return node == search->row->pdata[0] || !row_has(search->row, node);
}

static bool can_reach_use(struct search *search, struct node *node, GHashTable *seen)
{
    if (!is_free(search, node) || !g_hash_table_add(seen, node))
        return false;
    const struct stretch *stretch = stretch_of(search, node);
    bool can = stretch->has_use;
    for (guint i = 0; !can && i < stretch->nodes->len; i++)
        can = can_reach_use(search, stretch->nodes->pdata[i], seen);
    return can;
}

static void walk(struct search *search, struct node *node, const struct stretch *stretch)
{
    g_ptr_array_add(search->row, node);
    search->set->steps++;
    if (stretch->has_use)
        add_path(search->set, search->row, search->pair);
    for (guint i = 0; i < stretch->nodes->len && !is_over_limit(search->set); i++) {
        struct node *next = stretch->nodes->pdata[i];
        g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
        if (can_reach_use(search, next, seen))
            walk(search, next, stretch_of(search, next));
    }
    g_ptr_array_set_size(search->row, (int)search->row->len - 1);
}

static void find_paths_of(struct path_set *set, const struct def_use_pair *pair)
{
    g_autoptr(GHashTable) onward = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) row = g_ptr_array_new();
    g_autoptr(GPtrArray) nodes = g_ptr_array_new();
    struct search search = {set, pair, onward, row};
    struct stretch first = {.nodes = nodes};
    follow(pair, pair->definition, &first);
    walk(&search, pair->definition->node, &first);
    for (guint i = 0; i < pair->passages->len; i++) {
        const struct passage *passage = pair->passages->pdata[i];
        g_autoptr(GPtrArray) taken = row_of(passage->trace, passage->definition, passage->use);
        cover_path(set, taken, pair);
    }
}

struct path_set *find_du_paths(const struct graph *graph, guint limit)
{
    struct path_set *set = new_path_set(limit);
    for (guint i = 0; i < graph->pairs->len && !is_over_limit(set); i++)
        find_paths_of(set, graph->pairs->pdata[i]);
    return set;
}
