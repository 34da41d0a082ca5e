/* Asking Z3 about one formula, within a budget of its own steps. Those do not depend on the
 * machine's speed, so neither does any answer. */
#ifndef BLKFLOW_SOLVER_QUERY_H
#define BLKFLOW_SOLVER_QUERY_H

#include "tools/solver/terms.h"

typedef struct {
    Terms *terms;
    guint64 limit, used; /* all queries on these terms share them */
} Budget;

typedef struct {
    Budget *budget;
    Z3_solver solver;
    Z3_model model; /* of the last check that had one */
} Query;

Query query_start(Budget *budget, Term axioms);
void query_clear(Query *query);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Query, query_clear)

void query_assert(Query *query, Term truth);

/* A literal that can be assumed, and then demands the truth. */
Term query_literal(Query *query, Term truth);

/* `assumed` has literals. Z3_L_UNDEF once the budget is spent. */
Z3_lbool query_check(Query *query, const GPtrArray *assumed);

/* After a check that failed: leaves in `assumed` those that its refutation used. */
void query_keep_core(Query *query, GPtrArray *assumed);

/* In the model. */
bool query_holds(const Query *query, Term truth);
guint64 query_value(const Query *query, Term value);

#endif
