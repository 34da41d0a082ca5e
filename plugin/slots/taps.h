/* Taps: marks on the accesses of level=program (core/ends.h). The walk puts one around the pointer
 * that an access goes through, where no folding can lose it, and the first pass takes it away. */
#ifndef BLKFLOW_SLOTS_TAPS_H
#define BLKFLOW_SLOTS_TAPS_H

#include "plugin/gcc/gcc.h"

/* `*pointer` becomes a tap with the same value. Gives its index in the unit. */
int tap_pointer(tree *pointer, Tap tap);

/* The same for an object that is a variable or `*p`. */
int tap_object(tree *object, Tap tap);

/* The pointer inside any taps. */
tree without_taps(tree pointer);

/* The variable that an object is, tapped or not; otherwise null. */
tree tapped_variable(tree object);

/* Null if the statement is no tap. Its first argument is the pointer. */
const Tap *tap_of(const gimple *statement);

#endif
