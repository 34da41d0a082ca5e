/* Control and data coupling between components, as DO-178C asks for it: the requirements between
 * functions, added up by the components of their two ends.
 */
#ifndef BLKFLOW_GRAPHS_COUPLING_H
#define BLKFLOW_GRAPHS_COUPLING_H

#include <stdio.h>

#include "tools/coverage/criteria/figures.h"

/* Control goes from the caller to the callee, and data from the definition to the use. */
typedef enum {
    CHANNEL_CALLS,
    CHANNEL_TARGETS,
    CHANNEL_ARGUMENTS,
    CHANNEL_RESULTS,
    CHANNEL_GLOBALS,
    CHANNEL_MEMBERS, /* any load may read any store, so only what happened has two ends */
    CHANNEL_COUNT
} Channel;

extern const char *const channel_names[CHANNEL_COUNT];

typedef struct {
    char *name;
    guint index;
    GPtrArray *files;               /* SourceFile, in order */
    Tally functions[CHANNEL_COUNT]; /* how many of its own were measured, and how many not */
    Tally stores;                   /* its figure for all-member-defs */
    GArray *unread;                 /* OpenRequirement: those stores, if gaps were asked for */
} Component;

typedef struct {
    Requirement requirement;
    const Function *function;
    Channel channel;
} OpenRequirement;

/* What goes from one component to another, or to itself. */
typedef struct {
    const Component *from, *to;
    /* That of members has the stores of `from` that `to` read, as both covered and total. */
    Tally tallies[CHANNEL_COUNT];
    GArray *gaps; /* OpenRequirement, by place; empty unless they were asked for */
} Interface;

typedef struct {
    char **components; /* as components.h takes these two */
    bool by_directory;
    bool feasible_only;
    bool lists_gaps;
} CouplingOptions;

typedef struct {
    CouplingOptions options;
    GPtrArray *components;        /* Component, by name */
    GPtrArray *interfaces;        /* Interface, by their components */
    Tally between[CHANNEL_COUNT]; /* the sums of those that join two */
    GPtrArray *remarks;           /* char *: what the figures lack */
} CouplingGraph;

/* NULL if a component is ill-formed or has no file. The coverage must outlive the result. */
CouplingGraph *coupling_graph_new(const Coverage *coverage, CouplingOptions options,
                                  GError **error);
void coupling_graph_free(CouplingGraph *graph);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(CouplingGraph, coupling_graph_free)

/* Such as "2/3", or "2 read" for members; empty for none. The caller frees it. */
char *channel_text(Channel channel, const Tally *tally);

/* In the words of --missing. The caller frees it. */
char *open_requirement_text(const OpenRequirement *open);

typedef bool CouplingWriter(const CouplingGraph *graph, FILE *out, GError **error);

CouplingWriter write_coupling_table, write_coupling_csv, write_coupling_dot, write_coupling_svg,
    write_coupling_json;

#endif
