/* The enumerators and constants that a function names. GCC puts their values in their place as it
 * parses, so they are looked up again, by the tokens. */
#ifndef BLKFLOW_TREE_NAMED_CONSTANTS_H
#define BLKFLOW_TREE_NAMED_CONSTANTS_H

#include "plugin/source/body.h"

/* Of the numbers that they stand for. Those of the system, and strings, add nothing. */
uint64_t digest_of_constants(tree function, const Body &body);

/* Each language defines this. What the body's names are declared as outside the function, in their
 * order; a local that hides one of them may be overlooked. */
std::vector<tree> declarations_named(tree function, const Body &body);

#endif
