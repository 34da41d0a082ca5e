/* SPDX-License-Identifier: MIT */
/* Gives the units at level=program their hooks (rt/format/coupling.h). These are called under the
 * runtime's lock. */
#ifndef BLKFLOW_LINUX_COUPLING_H
#define BLKFLOW_LINUX_COUPLING_H

#include "rt/linux/modules.h"

/* For a module with such units that has just been attached. It may add to the run's modules. */
void coupling_connect(const LoadedModule *module);

/* The runtime's code is about to go. `modules` holds LoadedModule. */
void coupling_end(const Scratch *modules);

#endif
