/* In a loop, most states only tell whether this is the first pass. With that pass peeled off, they
 * are constants in both copies, and need neither a register nor a probe of their own. */
#ifndef BLKFLOW_GIMPLE_PEELING_H
#define BLKFLOW_GIMPLE_PEELING_H

void register_peeling();

#endif
