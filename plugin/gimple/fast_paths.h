/* Replaces the deferred calls of hooks (hooks.h), once the function is final. */
#ifndef BLKFLOW_GIMPLE_FAST_PATHS_H
#define BLKFLOW_GIMPLE_FAST_PATHS_H

void register_fast_paths();

#endif
