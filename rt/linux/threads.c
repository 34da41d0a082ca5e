/* SPDX-License-Identifier: MIT */
/* Both kinds of runtime define these functions, weakly, so a program's own win.
 *
 * The creator claims the area, since a new thread may have little stack. It blocks signals until
 * that thread has its base, so that no handler counts with the inherited one.
 *
 * Other threads get past the wrappers: those of asynchronous I/O, or of a library that is bound to
 * libc directly. But glibc has the loader set up the thread-local storage of each, and that is
 * seen.
 */
#include "rt/linux/threads.h"

#include <dlfcn.h>
#include <threads.h>

#include "rt/linux/areas.h"
#include "rt/linux/guest.h"
#include "rt/linux/runtime.h"

#define BIT(signal) (UINT64_C(1) << ((signal)-1))

/* Those of faults, and those that libc's threads send each other and wait for. */
#define NEVER_BLOCKED                                                                              \
    (BIT(SIGSEGV) | BIT(SIGBUS) | BIT(SIGFPE) | BIT(SIGILL) | BIT(SIGTRAP) | BIT(SIGSYS) |         \
     BIT(SIGKILL) | BIT(SIGSTOP) | (BIT(SIGNAL_OF_LIBC + SIGNALS_OF_LIBC) - BIT(SIGNAL_OF_LIBC)))

static THREAD_LOCAL bool has_arrived, expects_others;

bool thread_expects_others(bool expects)
{
    bool expected = expects_others;
    expects_others = expects;
    return expected;
}

static void enter(Area *area)
{
    KEEP_ERRNO;
    has_arrived = true;
    if (area && !area_enter(area))
        run_thread_shares();
}

void thread_arrives(void)
{
    enter(run_thread_starts());
}

static void *start(void *area)
{
    Handover handover = *area_handover(area);
    enter(area);
    if (handover.inherits_mask)
        guest_change_mask(SIG_SETMASK, handover.mask);
    return handover.function(handover.argument);
}

/* If so, libc gives the thread that in the place of its creator's. */
static bool has_mask(const pthread_attr_t *attributes)
{
#ifdef TARGET_IS_MUSL
    return (void)attributes, false;
#else
/* The preloaded runtime must load into a program of musl's, whose threads then get no area. */
#pragma weak pthread_attr_getsigmask_np
    sigset_t mask;
    pthread_attr_t defaults;
    if (attributes)
        return pthread_attr_getsigmask_np(attributes, &mask) == 0;
    if (pthread_getattr_default_np(&defaults) != 0)
        return false;
    bool has_one = pthread_attr_getsigmask_np(&defaults, &mask) == 0;
    pthread_attr_destroy(&defaults);
    return has_one;
#endif
}

static int create(pthread_t *thread, const pthread_attr_t *attributes, void *(*function)(void *),
                  void *argument)
{
    ThreadMaker *make = flavour_thread_maker();
    Area *area = run_thread_starts();
    if (!area)
        return make(thread, attributes, function, argument);
    Handover handover = {function, argument, .inherits_mask = !has_mask(attributes)};
    if (handover.inherits_mask)
        handover.mask = guest_change_mask(SIG_BLOCK, ~NEVER_BLOCKED);
    *area_handover(area) = handover;
    bool expected = thread_expects_others(true);
    int error = make(thread, attributes, start, area);
    thread_expects_others(expected);
    if (handover.inherits_mask)
        guest_change_mask(SIG_SETMASK, handover.mask);
    if (error)
        area_release(area);
    return error;
}

EXPORT __attribute__((weak, alias("create"))) __typeof__(pthread_create) pthread_create;

bool is_own_thread_maker(const void *function)
{
    return function == (const void *)create;
}

/* thrd_join takes only the low half of the result. */
EXPORT __attribute__((weak)) int thrd_create(thrd_t *thread, thrd_start_t function, void *argument)
{
    int error = create(thread, NULL, (void *(*)(void *))(void *)function, argument);
    return !error ? thrd_success : error == ENOMEM ? thrd_nomem : thrd_error;
}

#ifndef TARGET_IS_MUSL
/* A thread that has not arrived is a helper of libc's, whose children will, or its run is marked.
 */
static bool is_unexpected(void)
{
    KEEP_ERRNO;
    return !expects_others && (has_arrived || sys_call(SYS_gettid) == (int)sys_pid());
}

static void *set_up_storage(const char *name, void **cache, void *block, long more)
{
    if (is_unexpected())
        run_thread_shares();
    if (!LOAD(*cache))
        STORE(*cache, dlsym(RTLD_NEXT, name));
    return ((void *(*)(void *, long))LOAD(*cache))(block, more);
}

/* For a new stack, and for one that is reused. */
#define WATCH_STORAGE(name)                                                                        \
    EXPORT __attribute__((weak)) void *watch##name(void *block, long more) __asm__(#name);         \
    void *watch##name(void *block, long more)                                                      \
    {                                                                                              \
        static void *cache;                                                                        \
        return set_up_storage(#name, &cache, block, more);                                         \
    }
WATCH_STORAGE(_dl_allocate_tls)
WATCH_STORAGE(_dl_allocate_tls_init)
#endif
