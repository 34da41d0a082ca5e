/* Rows of nodes, and sets of them. */
#include "paths.h"

static guint hash_path(const void *key)
{
    const struct path *path = key;
    return g_str_hash(path->nodes) ^ g_direct_hash(path->pair);
}

static gboolean are_same_path(const void *left, const void *right)
{
    const struct path *one = left, *other = right;
    return one->pair == other->pair && g_str_equal(one->nodes, other->nodes);
}

struct path_set *new_path_set(guint limit)
{
    struct path_set set = {.paths = g_hash_table_new(hash_path, are_same_path), .limit = limit};
    return g_memdup2(&set, sizeof set);
}

bool is_over_limit(const struct path_set *set)
{
    return g_hash_table_size(set->paths) > set->limit;
}

char *spell_row(const GPtrArray *row)
{
    GString *text = g_string_new("");
    for (guint i = 0; i < row->len; i++)
        g_string_append_printf(text, "%s%d", i ? "," : "", ((struct node *)row->pdata[i])->number);
    return g_string_free(text, false);
}

void add_path(struct path_set *set, const GPtrArray *row, const struct def_use_pair *pair)
{
    struct path path = {spell_row(row), pair, false};
    if (!g_hash_table_add(set->paths, g_memdup2(&path, sizeof path)))
        g_error("the search found %s twice", path.nodes);
}

bool cover_path(struct path_set *set, const GPtrArray *row, const struct def_use_pair *pair)
{
    g_autofree char *nodes = spell_row(row);
    struct path *path = g_hash_table_lookup(set->paths, &(struct path){nodes, pair, false});
    if (path)
        path->is_covered = true;
    return path != NULL;
}

bool row_has(const GPtrArray *row, const struct node *node)
{
    return g_ptr_array_find((GPtrArray *)row, node, NULL);
}

bool starts_node(const struct step *step)
{
    return step->node && step->node->steps->pdata[0] == step;
}

GPtrArray *row_of(const GPtrArray *trace, guint first, guint last)
{
    GPtrArray *row = g_ptr_array_new();
    for (guint i = first; i <= last; i++) {
        const struct step *step = trace->pdata[i];
        if (i == first || starts_node(step))
            g_ptr_array_add(row, step->node);
    }
    return row;
}
