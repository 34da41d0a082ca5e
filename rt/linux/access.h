/* SPDX-License-Identifier: MIT */
/* How this process comes to its database, and tells of a run that it has lost.
 *
 * The ways are the path; a descriptor that was kept when the process or an ancestor gave up rights;
 * and the `blkflow run` that it runs under (broker.h). The header stays mapped from the first
 * opening on, and the descriptor is closed after each use.
 */
#ifndef BLKFLOW_LINUX_ACCESS_H
#define BLKFLOW_LINUX_ACCESS_H

#include "rt/common/store.h"
#include "rt/linux/runtime.h"

/* Settles which database it is, by the settings and the current directory. Only the first call does
 * anything. */
void access_locate(void);
const char *access_path(void);

/* These are called under the runtime's lock. */

/* Opens the file that was opened before, and never another that has taken its name. After success,
 * access_close must follow. Such pairs may nest. */
Problem access_open(Store **store);
void access_close(void);

/* Forgets the file that was opened, so that the next opening goes by the name. */
void access_forget(void);

/* Keeps a descriptor, if the process or its children may need one after this. */
void access_keep(Confinement how);

/* "Cannot record WHAT NAME": tells the command and the database, or else standard error. Only the
 * first call does anything. */
void access_report_loss(const char *what, const char *name, Problem problem);

/* These need no lock, and may be called in a child of vfork. */

/* The same for a program that is about to be started. */
void access_report_child(const char *program, Problem problem);

/* If the program that is about to be started, with this value of BLKFLOW_DB or NULL, needs the kept
 * descriptor, leaves that open across exec and returns true. */
bool access_hand_down(const char *database);

/* The kept descriptor if it is in this range and there is no other way to the database; else -1. */
int access_needed_fd(unsigned first, unsigned last);

#endif
