/* The fast paths of loads and stores, for one function. */
#ifndef BLKFLOW_GIMPLE_FAST_ACCESSES_H
#define BLKFLOW_GIMPLE_FAST_ACCESSES_H

#include "plugin/gimple/fast_code.h"

bool has_fast_access(const HookCall &call);

/* Accesses at constant distances from one pointer find their cells from one look-up, which also
 * leaves the loops that the pointer does not change in. */
class FastAccesses
{
  public:
    /* Each call that `add` will get, first. */
    void count(const HookCall &call);
    /* A call must come after those that dominate it. */
    void add(Emitter *out, const HookCall &call);

  private:
    struct Base {
        size_t uses = 0;
        std::vector<std::pair<basic_block, tree>> cells; /* the look-ups, and where they are */
    };
    /* By the pointer's version or its variable's DECL_UID, and the distance from a cell's start. */
    std::map<std::pair<int64_t, int64_t>, Base> bases;

    tree share_cell(Emitter *out, basic_block block, tree pointer, int64_t offset);
};

#endif
