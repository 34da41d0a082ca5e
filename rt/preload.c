/* SPDX-License-Identifier: MIT */
/* What only librtblk.so has: its start and end, and thin wrappers of libc's functions for the
 * events that have no hook.
 *
 *     pthread_create, thrd_create   plain counters may lose increments from here on
 *     _Fork                         a fork that skips the atfork handlers
 *     setuid and its kin, chroot    the database may soon be out of reach by its name
 *     abort, assert's failure       the signal will come from libc; the place of the call is news
 *     sigaction, signal             the program sees the default action where our handler is
 */
#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>
#include <threads.h>
#include <unistd.h>

#include "rt/guest.h"
#include "rt/runtime.h"

/* What `signal` means in a strict ISO C mode. */
sighandler_t iso_signal(int number, sighandler_t handler) __asm__("__sysv_signal");

void assertion_fails(const char *text, const char *file, unsigned line,
                     const char *function) __asm__("__assert_fail");

static struct {
    void (*abort)(void);
    __typeof__(assertion_fails) *assertion_fails;
    __typeof__(pthread_create) *pthread_create;
    __typeof__(thrd_create) *thrd_create;
    __typeof__(fork) *fork;
    __typeof__(setuid) *setuid, *seteuid;
    __typeof__(setreuid) *setreuid;
    __typeof__(setresuid) *setresuid;
    __typeof__(chroot) *chroot;
    __typeof__(sigaction) *sigaction;
    __typeof__(signal) *signal, *iso_signal;
} next;

/* Also called from the wrappers, since another library's constructor may come before ours. */
static void find_next(void)
{
    static bool found;
    if (__atomic_load_n(&found, __ATOMIC_ACQUIRE))
        return;
    KEEP_ERRNO;
    next.abort = dlsym(RTLD_NEXT, "abort");
    next.assertion_fails = dlsym(RTLD_NEXT, "__assert_fail");
    next.pthread_create = dlsym(RTLD_NEXT, "pthread_create");
    next.thrd_create = dlsym(RTLD_NEXT, "thrd_create");
    next.fork = dlsym(RTLD_NEXT, "_Fork");
    next.setuid = dlsym(RTLD_NEXT, "setuid");
    next.seteuid = dlsym(RTLD_NEXT, "seteuid");
    next.setreuid = dlsym(RTLD_NEXT, "setreuid");
    next.setresuid = dlsym(RTLD_NEXT, "setresuid");
    next.chroot = dlsym(RTLD_NEXT, "chroot");
    next.sigaction = dlsym(RTLD_NEXT, "sigaction");
    next.signal = dlsym(RTLD_NEXT, "signal");
    next.iso_signal = dlsym(RTLD_NEXT, "__sysv_signal");
    __atomic_store_n(&found, true, __ATOMIC_RELEASE);
}

__attribute__((constructor)) static void start(void)
{
    find_next();
    run_announce();
}

static bool destructors_began, came_early;

static void finish(int status, void *data)
{
    (void)status, (void)data;
    came_early = !destructors_began;
    run_exits(destructors_began);
}

/* Handlers run last to first, and the one that runs all destructors is added after this. */
void flavour_start(void)
{
    on_exit(finish, NULL);
}

/* That is not so if we came through dlopen, as what a library needs. */
__attribute__((destructor)) static void note_destructors(void)
{
    destructors_began = true;
    if (came_early)
        on_exit(finish, NULL);
}

bool flavour_misses_threads(void)
{
    return false;
}

EXPORT const Runtime blkflow_preloaded_runtime = {run_is_recorded, run_cross};

const Runtime *flavour_other(void)
{
    return NULL;
}

EXPORT int pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
                          void *(*function)(void *), void *argument)
{
    find_next();
    run_thread_starts();
    return next.pthread_create(thread, attributes, function, argument);
}

EXPORT int thrd_create(thrd_t *thread, thrd_start_t function, void *argument)
{
    find_next();
    run_thread_starts();
    return next.thrd_create(thread, function, argument);
}

EXPORT pid_t _Fork(void)
{
    find_next();
    run_before_fork();
    pid_t child = next.fork();
    if (child == 0)
        run_after_fork_in_child();
    else
        run_after_fork_in_parent();
    return child;
}

static void before_privileges_change(void)
{
    find_next();
    run_privileges_change();
}

EXPORT int setuid(uid_t user)
{
    before_privileges_change();
    return next.setuid(user);
}

EXPORT int seteuid(uid_t user)
{
    before_privileges_change();
    return next.seteuid(user);
}

EXPORT int setreuid(uid_t real, uid_t effective)
{
    before_privileges_change();
    return next.setreuid(real, effective);
}

EXPORT int setresuid(uid_t real, uid_t effective, uid_t saved)
{
    before_privileges_change();
    return next.setresuid(real, effective, saved);
}

EXPORT int chroot(const char *path)
{
    before_privileges_change();
    return next.chroot(path);
}

EXPORT void abort(void)
{
    find_next();
    fault_aborts_at((uintptr_t)__builtin_return_address(0) - 1);
    next.abort();
    __builtin_unreachable();
}

EXPORT void assertion_fails(const char *text, const char *file, unsigned line, const char *function)
{
    find_next();
    fault_aborts_at((uintptr_t)__builtin_return_address(0) - 1);
    next.assertion_fails(text, file, line, function);
}

EXPORT int sigaction(int number, const struct sigaction *action, struct sigaction *old)
{
    find_next();
    int result = next.sigaction(number, action, old);
    if (result == 0 && old && is_fault_handler(old->sa_handler))
        *old = (struct sigaction){.sa_handler = SIG_DFL};
    if (result == 0 && action)
        faults_rearm(number);
    return result;
}

static sighandler_t after_signal(int number, sighandler_t old)
{
    if (old != SIG_ERR)
        faults_rearm(number);
    return is_fault_handler(old) ? SIG_DFL : old;
}

EXPORT sighandler_t signal(int number, sighandler_t handler)
{
    find_next();
    return after_signal(number, next.signal(number, handler));
}

EXPORT sighandler_t iso_signal(int number, sighandler_t handler)
{
    find_next();
    return after_signal(number, next.iso_signal(number, handler));
}
