/* The definitions and uses of one variable, and which definitions reach each use. */
#ifndef BLKFLOW_REACHING_H
#define BLKFLOW_REACHING_H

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
    IntList reaching; /* for such a read: definitions' numbers, ascending */
} Step;

typedef struct {
    int first_def; /* index in the function of definition 1 */
    int def_count;
    int entry_number;
    LIST(Step) steps;
} Reaching;

/* Adds the variable, its definitions and its uses to the function. The result lives in `scratch`.
 * Takes the work done off `budget`, and stops early if that runs out. */
Reaching find_reaching(Flow *flow, const History *history, Arena *scratch, long long *budget);

#endif
