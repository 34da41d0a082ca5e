/* A body with all that has been solved about it. The answers are kept in the user's cache folder,
 * under a digest of the code, so a function is not solved again until it changes. */
#ifndef BLKFLOW_SOLVER_SUBJECT_H
#define BLKFLOW_SOLVER_SUBJECT_H

#include "tools/solver/solve.h"

typedef struct Subject Subject;

/* Loads Z3, and clears the cache of what has long been unused. To be called before the others. */
bool solver_start(GError **error);

/* NULL if the IR is damaged. */
Subject *subject_new(ByteView code, ByteView names);

/* Saves the new answers. A cache that cannot be written costs only time. */
void subject_free(Subject *subject);

const Body *subject_body(const Subject *subject);

/* Any thread may call these two, and the subject owns their results. The first is NULL if the
 * function is too large. */
const States *subject_states(Subject *subject);
const Answer *subject_solve(Subject *subject, Cell cell, Effort effort);

/* The steps that Z3 takes in about so many seconds on a machine of today. */
guint64 steps_in(double seconds);

#endif
