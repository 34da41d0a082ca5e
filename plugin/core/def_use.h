/* The definitions and uses of one variable, and which definitions reach each use. */
#ifndef BLKFLOW_CORE_DEF_USE_H
#define BLKFLOW_CORE_DEF_USE_H

#include "plugin/core/variables.h"

/* A variable's definitions are numbered from 1; this stands for "none yet". */
enum {
    UNDEFINED = 0
};

/* What one event of the variable's history is. */
typedef struct {
    const Event *event;
    int number;       /* for a write or declaration: the latest definition from here on */
    int use;          /* for a read that makes pairs; otherwise ABSENT */
    IntList reaching; /* for such a read, or a Passing: definitions' numbers, ascending */
} Step;

typedef struct {
    int first_def; /* index in the function of definition 1 */
    int def_count;
    int entry_number;
    LIST(Step) steps;
} Reaching;

typedef struct {
    int variable;
    const Step *step;
} LatestRead;

/* What the variables of one function share. */
typedef struct {
    Flow *flow;
    long long budget;   /* of work; the search stops early if it runs out */
    int *c_uses;        /* by node: 1 + its latest */
    LatestRead *p_uses; /* by a test's first outcome: the latest read that makes pairs there */
} Reach;

/* `budget` is counted in words of bit sets. The nodes must have been found. */
Reach start_reach(Flow *flow, long long budget);

/* Adds the variable, its definitions and its uses to the function. The result lives in `scratch`.
 */
Reaching find_reaching(Reach *reach, const History *history, Arena *scratch);

#endif
