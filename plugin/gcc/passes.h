/* Adding passes to GCC's pipeline. */
#ifndef BLKFLOW_GCC_PASSES_H
#define BLKFLOW_GCC_PASSES_H

#include "plugin/gcc/gimple.h"

/* Before or after the first of GCC's passes that has this name. */
struct PassPlace {
    pass_positioning_ops side;
    const char *neighbour;
};

/* One that runs on each function for which `gate` holds, or on all if that is null. `execute` gives
 * TODO_ bits, and `needs` are PROP_ bits. */
void add_function_pass(const char *name, PassPlace place, bool (*gate)(),
                       unsigned (*execute)(function *), unsigned needs = PROP_cfg);

/* One that runs once, on the whole unit. */
void add_unit_pass(const char *name, PassPlace place, bool (*gate)(), void (*execute)());

/* The current function's blocks that can be reached, each before those that it dominates. */
std::vector<basic_block> blocks_in_order();

#endif
