/* Which of a report's functions a call names. */
#ifndef BLKFLOW_GRAPHS_CALLEES_H
#define BLKFLOW_GRAPHS_CALLEES_H

#include "tools/coverage/model/coverage.h"

typedef struct Callees Callees;

Callees *callees_new(const Coverage *coverage);
void callees_free(Callees *callees);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Callees, callees_free)

/* A callee that is not defined beside its caller is known by its name alone. NULL if that fits no
 * function of the report, or several; `is_ambiguous`, unless NULL, is then set to which it is. */
const Function *callee_of(const Callees *callees, const Function *caller, const Call *call,
                          bool *is_ambiguous);

#endif
