/* A function's compiled bodies, tied to its records. */
#ifndef BLKFLOW_PROOFS_INSTANCES_H
#define BLKFLOW_PROOFS_INSTANCES_H

#include "tools/coverage/model/cells.h"
#include "tools/solver/subject.h"

/* One way out of a condition or a switch. */
typedef struct {
    const Site *test;  /* the Condition or Decision */
    const Site *site;  /* the Condition or Branch */
    const char *text;  /* of what is tested */
    const char *label; /* "true", "false", "case 3" or "default" */
    Value value;
    bool was_tested; /* some run has come to the test */
} NamedOutcome;

typedef struct {
    const Function *function;
    const Copy *copy;
    Subject *subject; /* NULL if its IR is damaged */
    const Body *body;
    NamedOutcome *outcomes; /* by edge; one that the user did not write has no `test` */
} Instance;

/* An array that owns an Instance for each body of each copy, in the order of the copies. It needs
 * coverage_read_cells and solver_start. Any thread may call it. */
GPtrArray *instances_of(const Function *function);

/* The outcomes by the copy's counters; the others have no `test`. The caller frees them. */
NamedOutcome *name_counters(const Function *function, const Copy *copy);

/* The last of the calls that a cell counts, or NULL. */
const Call *last_call_in(const Instance *instance, Cell cell);

/* Warns if functions have no IR, since their table is that of an earlier release. */
void warn_of_old_code(Coverage *coverage);

/* NULL unless the edge is an outcome of one of the user's tests. */
static inline const NamedOutcome *outcome_of(const Instance *instance, guint edge)
{
    return instance->outcomes[edge].test ? &instance->outcomes[edge] : NULL;
}

/* Why the answer is ANSWER_INFEASIBLE, in the source's words. The caller frees it. */
char *spell_reason(const Instance *instance, const Answer *answer);

#endif
