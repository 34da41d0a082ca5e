/* SPDX-License-Identifier: MIT */
/* The runtime's lock and its messages.
 *
 * Signals are blocked while the lock is held, so no handler finds the runtime half-way through a
 * step. The lock is recursive: it is held across a fork, when the atfork handlers of libraries that
 * started before us run, and these may start threads or load modules.
 */
#include "rt/linux/guest.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/uio.h>
#include <unistd.h>

enum {
    PAUSE_NS = 100000
};

#define ALL_SIGNALS (~(SignalSet)0)

static _Atomic pthread_t holder;
static int depth;
static SignalSet saved_mask;

SignalSet guest_change_mask(int how, SignalSet mask)
{
    KEEP_ERRNO;
    SignalSet old = 0;
    sys_call(SYS_rt_sigprocmask, how, &mask, &old, sizeof mask);
    return old;
}

static bool try_lock(void)
{
    pthread_t found = 0;
    return atomic_compare_exchange_strong(&holder, &found, pthread_self()) ||
           found == pthread_self();
}

static bool enter(uint64_t tries)
{
    SignalSet mask = guest_change_mask(SIG_SETMASK, ALL_SIGNALS);
    while (!try_lock()) {
        if (--tries == 0) {
            guest_change_mask(SIG_SETMASK, mask);
            return false;
        }
        sys_sleep_ns(PAUSE_NS);
    }
    if (depth++ == 0)
        saved_mask = mask;
    return true;
}

void guest_enter(void)
{
    enter(UINT64_MAX);
}

bool guest_enter_within(int64_t patience_ns)
{
    return enter(patience_ns / PAUSE_NS);
}

void guest_leave(void)
{
    if (--depth > 0)
        return;
    SignalSet mask = saved_mask;
    holder = 0;
    guest_change_mask(SIG_SETMASK, mask);
}

static SignalSet pending_signals(void)
{
    SignalSet pending = 0;
    sys_call(SYS_rt_sigpending, &pending, sizeof pending);
    return pending;
}

/* Standard error may be a broken pipe or a file at its size limit. The signal for that is ours. */
static void write_quietly(const struct iovec *pieces, size_t count)
{
    SignalSet mask = guest_change_mask(SIG_SETMASK, ALL_SIGNALS);
    SignalSet before = pending_signals();
    if (sys_call(SYS_writev, STDERR_FILENO, pieces, count) < 0 &&
        (errno == EPIPE || errno == EFBIG)) {
        SignalSet ours = (SignalSet)1 << ((errno == EPIPE ? SIGPIPE : SIGXFSZ) - 1);
        if (!(before & ours))
            sys_call(SYS_rt_sigtimedwait, &ours, NULL, &(struct timespec){0}, sizeof ours);
    }
    guest_change_mask(SIG_SETMASK, mask);
}

static struct iovec piece(const char *text)
{
    return (struct iovec){(void *)text, strlen(text)};
}

void guest_say(const char *text)
{
    struct iovec pieces[] = {piece("blkflow: "), piece(text), piece("\n")};
    write_quietly(pieces, sizeof pieces / sizeof *pieces);
}

void guest_complain(const char *what, const char *name, Problem problem)
{
    const char *texts[] = {"blkflow: cannot record ", what, name, ": ",
                           problem_text(problem),     "\n"};
    struct iovec pieces[sizeof texts / sizeof *texts];
    for (size_t i = 0; i < sizeof texts / sizeof *texts; i++)
        pieces[i] = piece(texts[i]);
    write_quietly(pieces, sizeof texts / sizeof *texts);
}
