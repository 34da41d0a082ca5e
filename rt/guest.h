/* SPDX-License-Identifier: MIT */
/* Running inside someone else's program without its noticing. */
#ifndef BLKFLOW_GUEST_H
#define BLKFLOW_GUEST_H

#include "rt/system.h"

/* Blocks signals, saves errno and takes the runtime's lock; guest_leave undoes it. A fork may come
 * between the two, and then both processes leave. */
void guest_enter(void);
void guest_leave(void);

/* For a dying process, which must not hang: gives up after a moment. */
bool guest_try_enter(void);

/* Prints "blkflow: cannot record WHAT NAME: CAUSE", the first time only. */
void guest_complain(const char *what, const char *name, Problem problem);

#endif
