/* Where GCC has found that a load gives the value of an earlier load or store of the same place,
 * and nothing in between can have changed the cell, the probe need not look at that again. */
#ifndef BLKFLOW_GIMPLE_REPEATS_H
#define BLKFLOW_GIMPLE_REPEATS_H

#include "plugin/gimple/hooks.h"

/* The hook of such a load after a store becomes a constant link. Gives each other one's earlier
 * load.
 */
std::map<const gimple *, const gimple *> find_repeats();

#endif
