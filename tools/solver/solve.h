/* Whether a run can hit one cell. */
#ifndef BLKFLOW_SOLVER_SOLVE_H
#define BLKFLOW_SOLVER_SOLVE_H

#include "tools/solver/encoding.h"

typedef enum {
    ANSWER_UNKNOWN,
    ANSWER_INFEASIBLE,
    ANSWER_UNDEFINED, /* only a run with undefined behaviour could; that is no proof */
    ANSWER_FEASIBLE,  /* as far as the IR tells */
    ANSWER_KIND_COUNT
} AnswerKind;

/* A premise of a proof. */
typedef struct {
    guint32 kind; /* PremiseKind */
    guint32 index;
    guint32 edge; /* of a test: one that each way to the cell takes, or G_MAXUINT32 */
} Ground;

typedef struct {
    AnswerKind kind;
    GArray *grounds; /* Ground: why it is infeasible, in the order of the code */
    Script *script;  /* of a run that hits it, if it is feasible; otherwise it is empty */
    guint64 steps;   /* that Z3 took */
} Answer;

typedef enum {
    AIM_NEARBY, /* a proof from the code just before the cell */
    AIM_PROOF,  /* any proof; a script may have undefined behaviour */
    AIM_RUN,    /* or else a run without any; a proof has no grounds */
} Aim;

typedef struct {
    guint64 steps; /* that Z3 may take */
    Aim aim;
} Effort;

/* The answer depends on the arguments alone. Any thread may ask, after z3_load. */
Answer *solve(const Body *body, const States *states, Cell cell, Effort effort);

Answer *answer_new(AnswerKind kind);
void answer_free(Answer *answer);

#endif
