/* GIMPLE as the solver's IR (plugin/common/ir.h). */
#ifndef BLKFLOW_GIMPLE_IR_H
#define BLKFLOW_GIMPLE_IR_H

#include "plugin/gcc/gimple.h"

/* Adds the function, which still has its slots, to the unit's IR. `index` is the function of the
 * unit whose probes it will get. */
void translate_function(function *compiled, int index);

#endif
