/* The lines that facts.jq must make of blkflow's report. Each of the searches finds the
 * requirements that belong to one function, by walking every path that the definitions speak of. */
#ifndef COUPLING_FACTS_H
#define COUPLING_FACTS_H

#include "events.h"
#include "graph.h"

enum criterion {
    CRITERION_STATEMENTS,
    CRITERION_CALLS,
    CRITERION_CALL_TARGETS,
    CRITERION_CALL_USES,
    CRITERION_GLOBAL_USES,
    CRITERION_MEMBER_DEFS,
    CRITERION_COUNT,
};

struct facts {
    const struct program *program;
    GPtrArray *graphs; /* of all functions */
    GHashTable *events;
    GHashTable *lines;
    int covered[CRITERION_COUNT], total[CRITERION_COUNT]; /* in the function at hand */
};

/* facts.c */
char *derive_facts(const struct program *program, GHashTable *events);
/* "a.c:3:5" */
char *place_name(struct place place);
/* Adds a line and owns it. Returns false if it was there. */
bool add_line(struct facts *facts, char *line);
/* Adds a requirement, once however often it is found, and owns its description. */
void require(struct facts *facts, enum criterion criterion, char *description, bool is_covered);
/* The same for one that a single event covers. */
void require_pair(struct facts *facts, enum criterion criterion, const char *name,
                  struct event event);

/* calls.c, globals.c, members.c */
void find_call_requirements(struct facts *facts, const struct graph *graph);
void find_global_requirements(struct facts *facts, const struct graph *graph);
void find_member_requirements(struct facts *facts, const struct graph *graph);

#endif
