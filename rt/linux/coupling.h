/* SPDX-License-Identifier: MIT */
/* Gives the units at level=program their hooks (rt/format/coupling.h). */
#ifndef BLKFLOW_LINUX_COUPLING_H
#define BLKFLOW_LINUX_COUPLING_H

#include "rt/format/coupling.h"
#include "rt/linux/modules.h"

/* Whether any such unit has been connected. */
bool coupling_is_on(void);

/* Sets the calling thread's, and gives what it was. A signal may come between a call and its
 * callee: the handler must neither take that call for its own nor make it forgotten. */
CallFrame coupling_swap_frame(CallFrame next);

/* These are called under the runtime's lock. */

/* For a module with such units that has just been attached. It may add to the run's modules. */
void coupling_connect(const LoadedModule *module);

/* The runtime's code is about to go. `modules` holds LoadedModule. */
void coupling_end(const Scratch *modules);

#endif
