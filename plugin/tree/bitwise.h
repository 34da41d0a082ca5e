/* Truths that are joined with `&` or `|`. They make one condition, so MC/DC asks nothing of each.
 *
 * C's parser folds `(a == 0) & (b == 0)` into `(a | b) == 0`, so the operators are found among the
 * tokens. The tree only tells which names are of type bool, and which operators are not built in.
 */
#ifndef BLKFLOW_TREE_BITWISE_H
#define BLKFLOW_TREE_BITWISE_H

#include "plugin/source/body.h"

/* Adds them to the flow. `code` is the body's tree, before it is walked. */
void find_bitwise_logic(Flow *flow, const Body &body, tree *code);

#endif
