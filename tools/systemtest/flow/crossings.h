/* At level=program: whether a value went over a connection, by the pairs between functions. */
#ifndef BLKFLOW_FLOW_CROSSINGS_H
#define BLKFLOW_FLOW_CROSSINGS_H

#include "tools/systemtest/flow/notes.h"

/* NULL if none of the programs' code is at that level. The arguments must outlive the result. */
Crossings *crossings_new(const Notes *notes, const Inputs *inputs);
void crossings_free(Crossings *crossings);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Crossings, crossings_free)

/* `by_counts` is what the counts say, and the answer where the pairs have none. */
Exercised mention_was_crossed(const Crossings *crossings, const Mention *mention,
                              ConnectionKind kind, Exercised by_counts);

/* Whether a call through a pointer, or a virtual one, went from the component at the connection's
 * start to the function that is its end. */
bool indirect_call_was_made(const Crossings *crossings, const Connection *connection);

#endif
