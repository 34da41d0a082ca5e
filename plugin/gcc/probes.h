/* Slots for probes in the trees, and the pass that fills them. */
#ifndef BLKFLOW_PROBES_H
#define BLKFLOW_PROBES_H

#include "plugin/gcc/gcc.h"

/* An expression of type void that stands for the probes of this span. With ABSENT it only says
 * whose code this is. */
tree build_slot(tree function, int span);

bool is_slot(tree node);
bool is_slot(const gimple *statement);

/* The slot whose probes go ahead of the statement, or ABSENT. */
int slot_of(const gimple *statement, int exit_slot);

/* The slot, with its probes' states in this array instead of in locals of their own. */
tree with_states(tree slot, tree states);

/* Says that the slots in `function` are those of this function of the unit. */
void expect_slots(tree function, int index);

void register_probe_pass(const char *plugin_name);

#endif
