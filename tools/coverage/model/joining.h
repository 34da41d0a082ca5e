/* Joins the ends of all functions at level=program: each unit has said what it defines and uses,
 * and the runs which values went from one end to another. That gives the functions their Couplings
 * and MemberStores. */
#ifndef BLKFLOW_MODEL_JOINING_H
#define BLKFLOW_MODEL_JOINING_H

#include "tools/coverage/model/programs.h"

enum {
    MOST_PAIRS_OF_GLOBAL = 4000000,
    MOST_COUPLINGS = 20000000 /* in all */
};

/* For the united functions, before any is left out. `units` holds ReadUnit, and `programs` is what
 * find_programs gave. */
void join_ends(Coverage *coverage, const GArray *units, GHashTable *programs, bool wants_tests);

/* What follows is for joining.c and the join_*.c files. */

/* The records of a function that are one end. */
typedef struct {
    Function *function; /* NULL for the first value of a global */
    const End *records; /* in a row */
    guint count;
    TestSet programs;
    const FarEnd *far; /* made when it is first needed */
} Endpoint;

#define EACH_END(end, point)                                                                       \
    for (const End *end = (point)->records; /* NOLINT(bugprone-macro-parentheses) */               \
         (end) < (point)->records + (point)->count; (end)++)

/* A link that some run made. */
typedef struct {
    uint64_t word;
    TestSet programs, tests;
    const Endpoint *source, *sink; /* that it was first taken for */
} SeenLink;

typedef struct {
    Coverage *coverage;
    Pool *pool;
    const GArray *units;
    GPtrArray *endpoints; /* a GArray of Endpoint for each function, ordered by kind */
    GHashTable *links;    /* SeenLink, by word */
    guint64 coupling_count;
} Joiner;

/* Tables by a key or an id. */
#define JOIN_KEY(key) GSIZE_TO_POINTER(key)

/* Adds the item to the key's GPtrArray, unless it is the last there. */
void add_to_group(Joiner *joiner, GHashTable *groups, uint64_t key, const void *item);
/* Likewise for tables of sets of programs. */
void add_to_programs(Joiner *joiner, GHashTable *table, uint64_t key, TestSet programs);
/* Such a table, of the units that have each key in the list at this offset of their UnitFacts. */
GHashTable *programs_by_key(Joiner *joiner, size_t list);
bool share_program(const Joiner *joiner, TestSet a, TestSet b);

/* Whether the two may be the ends of a requirement: the filters keep both, in one program. */
bool can_meet(const Joiner *joiner, const Endpoint *source, const Endpoint *sink);

/* Adds one that is not yet covered to the sink's function. G_MAXUINT if there are too many. */
guint add_coupling(Joiner *joiner, CouplingKind kind, Endpoint *source, const Endpoint *sink);
/* Covers it if this id of the source was linked to one of the sink's. */
void credit_coupling(Joiner *joiner, guint index, const Endpoint *source, uint32_t id,
                     const Endpoint *sink);
/* Both of those, for all ids of the source. */
void couple(Joiner *joiner, CouplingKind kind, Endpoint *source, const Endpoint *sink);

/* Takes these Measure bits from it. The reason must outlive it. */
void uncouple(Function *function, unsigned measures, const char *reason);

#define SAME_IDS                                                                                   \
    "two of the places that it shares values with have the same id; moving either helps"

void join_calls(Joiner *joiner);
void join_globals(Joiner *joiner);
void join_members(Joiner *joiner);
/* Uncouples the functions whose requirements depend on code that has no ends. */
void doubt_lower_levels(Joiner *joiner);

#endif
