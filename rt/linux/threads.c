/* SPDX-License-Identifier: MIT */
/* Both kinds of runtime define these functions, weakly, so a program's own win.
 *
 * The creator claims the area, since a new thread may have little stack. It blocks signals until
 * that thread has its base, so that no handler counts with the inherited one.
 *
 * Other threads get past the wrappers: those of asynchronous I/O, or of a library that is bound to
 * libc directly. But libc has the loader set up the thread-local storage of each, and that is seen.
 */
#include "rt/linux/threads.h"

#include <dlfcn.h>
#include <threads.h>

#include "rt/linux/areas.h"
#include "rt/linux/guest.h"
#include "rt/linux/runtime.h"

#define BIT(signal) (UINT64_C(1) << ((signal)-1))

/* Those of faults, and the two that glibc's threads send each other and wait for. */
#define NEVER_BLOCKED                                                                              \
    (BIT(SIGSEGV) | BIT(SIGBUS) | BIT(SIGFPE) | BIT(SIGILL) | BIT(SIGTRAP) | BIT(SIGSYS) |         \
     BIT(SIGKILL) | BIT(SIGSTOP) | BIT(__SIGRTMIN) | BIT(__SIGRTMIN + 1))

static THREAD_LOCAL bool has_arrived, expects_others;

bool thread_expects_others(bool expects)
{
    bool expected = expects_others;
    expects_others = expects;
    return expected;
}

static uint64_t change_mask(int how, uint64_t mask)
{
    KEEP_ERRNO;
    uint64_t old = 0;
    sys_call(SYS_rt_sigprocmask, how, &mask, &old, sizeof mask);
    return old;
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

/* A thread whose attributes have a mask of their own keeps that. */
static void *start(void *area)
{
    Handover handover = *area_handover(area);
    enter(area);
    if (change_mask(SIG_BLOCK, 0) == handover.blocked)
        change_mask(SIG_SETMASK, handover.mask);
    return handover.function ? handover.function(handover.argument)
                             : (void *)(intptr_t)handover.iso_function(handover.argument);
}

static int create(pthread_t *thread, const pthread_attr_t *attributes, Handover handover)
{
    ThreadMaker *make = flavour_thread_maker();
    Area *area = run_thread_starts();
    /* libc calls a function of C11's through such a pointer too, and thrd_join takes the low half.
     */
    void *(*function)(void *) =
        handover.function ? handover.function : (void *(*)(void *))(void *)handover.iso_function;
    if (!area)
        return make(thread, attributes, function, handover.argument);
    handover.mask = change_mask(SIG_BLOCK, ~NEVER_BLOCKED);
    handover.blocked = change_mask(SIG_BLOCK, 0); /* an emulator may lack some signals */
    *area_handover(area) = handover;
    bool expected = thread_expects_others(true);
    int error = make(thread, attributes, start, area);
    thread_expects_others(expected);
    change_mask(SIG_SETMASK, handover.mask);
    if (error)
        area_release(area);
    return error;
}

static int create_posix(pthread_t *thread, const pthread_attr_t *attributes,
                        void *(*function)(void *), void *argument)
{
    return create(thread, attributes, (Handover){function, .argument = argument});
}

EXPORT __attribute__((weak, alias("create_posix"))) __typeof__(pthread_create) pthread_create;

bool is_own_thread_maker(const void *function)
{
    return function == (const void *)create_posix;
}

EXPORT __attribute__((weak)) int thrd_create(thrd_t *thread, thrd_start_t function, void *argument)
{
    int error = create(thread, NULL, (Handover){NULL, function, .argument = argument});
    return !error ? thrd_success : error == ENOMEM ? thrd_nomem : thrd_error;
}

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
