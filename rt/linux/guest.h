/* SPDX-License-Identifier: MIT */
/* Running inside someone else's program without its noticing. */
#ifndef BLKFLOW_LINUX_GUEST_H
#define BLKFLOW_LINUX_GUEST_H

#include <errno.h>

#include "rt/common/system.h"

/* Any other model may call malloc at the first use. */
#define THREAD_LOCAL _Thread_local __attribute__((tls_model("initial-exec")))

static inline void restore_errno(const int *saved)
{
    errno = *saved;
}

/* Gives errno its present value back at the end of the block. */
#define KEEP_ERRNO __attribute__((cleanup(restore_errno), unused)) const int kept_errno = errno

/* The first of the signals that libc keeps for its threads, and how many it has. */
enum {
    SIGNAL_OF_LIBC = 32,
#ifdef TARGET_IS_MUSL
    SIGNALS_OF_LIBC = 3
#else
    SIGNALS_OF_LIBC = 2
#endif
};

typedef uint64_t SignalSet; /* as the kernel has it */

/* Like sigprocmask, but for libc's own signals too. Gives the old mask. */
SignalSet guest_change_mask(int how, SignalSet mask);

/* Blocks signals and takes the runtime's lock; guest_leave undoes it. A fork may come
 * between the two, and then both processes leave. */
void guest_enter(void);
void guest_leave(void);

/* For one who must not hang: false if the lock was not to be had in about this time. */
bool guest_enter_within(int64_t patience_ns);

/* Prints "blkflow: TEXT". */
void guest_say(const char *text);

/* Prints "blkflow: cannot record WHAT NAME: CAUSE". */
void guest_complain(const char *what, const char *name, Problem problem);

#endif
