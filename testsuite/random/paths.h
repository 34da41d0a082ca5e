/* Paths by brute force. A path is written as the numbers of its nodes, as in "0,1,3". */
#ifndef RANDOM_PATHS_H
#define RANDOM_PATHS_H

#include "graph.h"

struct path {
    char *nodes;
    const struct def_use_pair *pair; /* of a du-path */
    bool is_covered;
};

/* The paths of one kind in a function. */
struct path_set {
    GHashTable *paths;
    guint limit; /* the search ends once it has found more */
    long steps;  /* nodes that the search has entered */
    bool is_infinite;
};

/* rows.c: a row is an array of nodes. */
struct path_set *new_path_set(guint limit);
bool is_over_limit(const struct path_set *set);
void add_path(struct path_set *set, const GPtrArray *row, const struct def_use_pair *pair);
/* Returns false if the row is no path of the set. */
bool cover_path(struct path_set *set, const GPtrArray *row, const struct def_use_pair *pair);
char *spell_row(const GPtrArray *row);
bool row_has(const GPtrArray *row, const struct node *node);
bool starts_node(const struct step *step);
/* The nodes that the steps of a trace from `first` to `last` lie in. */
GPtrArray *row_of(const GPtrArray *trace, guint first, guint last);

/* paths.c: need the nodes and the traces. */
struct path_set *find_prime_paths(const struct graph *graph, guint limit);
struct path_set *find_whole_paths(const struct graph *graph, guint limit);

/* du-paths.c: needs the pairs too. */
struct path_set *find_du_paths(const struct graph *graph, guint limit);

#endif
