/* A function's open requirements, by the cells that would meet them. */
#ifndef BLKFLOW_ADVICE_NEEDS_H
#define BLKFLOW_ADVICE_NEEDS_H

#include "tools/base/pool.h"
#include "tools/coverage/criteria/criteria.h"
#include "tools/coverage/model/cells.h"

/* An open requirement that is not known to be infeasible. Several criteria may have it. */
typedef struct {
    const Site *site;
    guint64 criteria; /* CRITERION_BIT */
    guint64 stamp;    /* of the last tally that has counted it */
} Need;

/* What hitting a cell is good for. */
typedef struct {
    GArray *needs;         /* guint: those that it meets by itself; may be NULL */
    const Evaluation *row; /* that it shows, if that is new and its decision lacks MC/DC */
    const Site *record;    /* an open one that it covers, to name it by */
    bool is_useful;        /* it meets a need, or is one of two rows that do */
} CellUse;

typedef struct {
    Pool *pool;
    const Function *function;
    GArray *needs;        /* Need */
    CellUse **uses;       /* by copy and cell */
    guint *operand_needs; /* by operand: 1 + its need for MC/DC, or 0 */

    /* The current tally. */
    guint64 stamp;
    GArray *met;     /* guint: needs */
    GPtrArray *rows; /* Evaluation */
} Needs;

/* `wanted` has Criterion. Any thread may call it, after coverage_read_cells. */
Needs *needs_new(const Function *function, const GPtrArray *wanted);
void needs_free(Needs *needs);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Needs, needs_free)

/* Counting what some cells meet together, in `met`. */
void tally_start(Needs *needs);
void tally_cell(Needs *needs, const CellUse *use);

#endif
