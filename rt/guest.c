/* SPDX-License-Identifier: MIT */
/* The runtime's lock and its one message. With signals blocked while the lock is held, a handler
 * that forks or exits cannot find it taken by its own thread. */
#include "rt/guest.h"

#include <errno.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

enum {
    PAUSE_NS = 100000,
    SHORT_WAIT = 2000
};

typedef uint64_t SignalSet; /* as the kernel has it */

static atomic_flag taken = ATOMIC_FLAG_INIT;
static SignalSet saved_mask;
static int saved_errno;

static bool enter(uint64_t tries)
{
    int error = errno;
    SignalSet all = ~(SignalSet)0, mask = 0;
    syscall(SYS_rt_sigprocmask, SIG_SETMASK, &all, &mask, sizeof all);
    while (atomic_flag_test_and_set(&taken)) {
        if (--tries == 0) {
            syscall(SYS_rt_sigprocmask, SIG_SETMASK, &mask, NULL, sizeof mask);
            errno = error;
            return false;
        }
        sys_sleep_ns(PAUSE_NS);
    }
    saved_mask = mask;
    saved_errno = error;
    return true;
}

void guest_enter(void)
{
    enter(UINT64_MAX);
}

bool guest_try_enter(void)
{
    return enter(SHORT_WAIT);
}

void guest_leave(void)
{
    SignalSet mask = saved_mask;
    errno = saved_errno;
    atomic_flag_clear(&taken);
    syscall(SYS_rt_sigprocmask, SIG_SETMASK, &mask, NULL, sizeof mask);
}

static SignalSet pending_signals(void)
{
    SignalSet pending = 0;
    syscall(SYS_rt_sigpending, &pending, sizeof pending);
    return pending;
}

/* Standard error may be a broken pipe or a file at its size limit. The signal for that is ours. */
static void write_quietly(const struct iovec *pieces, size_t count)
{
    SignalSet before = pending_signals();
    if (syscall(SYS_writev, STDERR_FILENO, pieces, count) >= 0 ||
        (errno != EPIPE && errno != EFBIG))
        return;
    SignalSet ours = (SignalSet)1 << ((errno == EPIPE ? SIGPIPE : SIGXFSZ) - 1);
    if (!(before & ours))
        syscall(SYS_rt_sigtimedwait, &ours, NULL, &(struct timespec){0}, sizeof ours);
}

void guest_complain(const char *what, const char *name, Problem problem)
{
    static bool complained;
    if (complained)
        return;
    complained = true;
    const char *texts[] = {"blkflow: cannot record ", what, name, ": ",
                           problem_text(problem),     "\n"};
    struct iovec pieces[sizeof texts / sizeof *texts];
    for (size_t i = 0; i < sizeof texts / sizeof *texts; i++)
        pieces[i] = (struct iovec){(void *)texts[i], strlen(texts[i])};
    write_quietly(pieces, sizeof texts / sizeof *texts);
}
