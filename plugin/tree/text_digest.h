/* A digest of a function as it is written, by which an excuse outside the source knows its code.
 *
 * It takes in the text from the function's name to its end, and what the user's macros, `-D`
 * and constants bring to it.
 * Unlike the digest of the tokens, it is blind to where the function stands, to `__LINE__` and
 * `__FILE__`, and to what system headers make of their macros for one target or level of -O.
 */
#ifndef BLKFLOW_TREE_TEXT_DIGEST_H
#define BLKFLOW_TREE_TEXT_DIGEST_H

#include "plugin/source/body.h"

/* For a flow that has its places. Where the source cannot be read, it is that of the tokens. */
uint64_t digest_of_text(tree function, const Flow &flow, const Body &body);

#endif
