/* The probes that are calls on bare metal (rt/format/bare.h), where few processors can set a bit or
 * add to 64 in one instruction. */
#ifndef BLKFLOW_GIMPLE_BARE_H
#define BLKFLOW_GIMPLE_BARE_H

#include "plugin/gimple/emitter.h"

/* Once all of the unit's own functions are lowered. */
void define_flag_setter();

/* `state` may be null. */
void add_flag_call(Emitter *out, int index, tree state);

/* With counters=hit, any odd byte tells of a hit. So an optimized function keeps an odd address
 * among its counters in a register, and most probes are one store of that register relative to
 * itself. */
class HitBase
{
  public:
    /* False, with nothing added, for a hit of another kind or on another target. */
    bool add_hit(Emitter *out, const CodeHit &hit);
    /* After the current function's last hit. */
    void define();

  private:
    int index = unit.counter_count | 1;
    tree address = NULL_TREE;
};

/* For counters=atomic. */
void add_increment_call(Emitter *out, tree memory);

#endif
