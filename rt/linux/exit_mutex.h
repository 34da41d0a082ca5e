/* SPDX-License-Identifier: MIT */
/* Having the kernel mark a seat when its process dies or calls exec, for readers in other IPC
 * namespaces, who cannot see the lifeline. Call these under the runtime's lock. */
#ifndef BLKFLOW_LINUX_EXIT_MUTEX_H
#define BLKFLOW_LINUX_EXIT_MUTEX_H

#include <pthread.h>
#include <stdbool.h>

#include "rt/common/target.h"
#include "rt/format/format.h"

/* Which word of a mutex is its futex. */
#ifdef TARGET_IS_MUSL
#define FUTEX_INDEX 1
#else
#define FUTEX_INDEX 0
#endif
#define FUTEX_OF(mutex) (((int *)&(mutex))[FUTEX_INDEX])

/* Makes a mutex and locks it. When the calling thread ends, its futex gets FUTEX_OWNER_DIED.
 * This needs no lock. */
void exit_mutex_take(pthread_mutex_t *mutex);

/* Whether Helgrind or DRD runs the process. */
bool is_checked_for_locks(void);

/* It does not under some emulators and checkers. */
bool exit_mutex_works(void);

/* The seat must stay mapped for the life of the process. */
void exit_mutex_hold(Seat *seat);

/* The runtime's own code is about to go. */
void exit_mutex_unload(void);

#endif
