/* The instructions by which a probe counts in its thread's area on aarch64. */
#ifndef BLKFLOW_GIMPLE_AARCH64_H
#define BLKFLOW_GIMPLE_AARCH64_H

#include "plugin/gimple/emitter.h"

/* The locator is read anew after each call, in which a coroutine may change thread. */
tree aarch64_load_base(Emitter *out);

/* An atomic increment, for which GCC might call libgcc. False where GCC has one instruction. */
bool aarch64_increment(Emitter *out, tree memory);

#endif
