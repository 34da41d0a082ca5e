/* SPDX-License-Identifier: MIT */
/* A thread holds a robust mutex in the seat, whose futex the kernel marks when that thread is gone.
 * A thread that ends before its process lets go first, and then the process is taken to live on.
 *
 * The calls are those of C11, since tests and sanitizers replace their pthread twins.
 */
#include "rt/linux/exit_mutex.h"

#include <errno.h>
#include <string.h>
#include <threads.h>

#include "rt/common/settings.h"

/* The type of a mutex that is robust and shared between processes, which those rely on across the
 * versions of libc. */
#ifdef TARGET_IS_MUSL
#define ROBUST_AND_SHARED                                                                          \
    {                                                                                              \
        .__u.__i = { 4 | 128 }                                                                     \
    }
#else
#define ROBUST_AND_SHARED                                                                          \
    {                                                                                              \
        .__data.__kind = 16 | 128                                                                  \
    }
#endif

_Static_assert(sizeof(pthread_mutex_t) <= sizeof((Seat *)0)->exit_mutex, "the mutex fits");

static tss_t holder;
static bool has_key;

static void let_go(void *mutex)
{
    mtx_unlock(mutex);
}

/* To Helgrind and DRD, a mutex that is held at a thread's end is an error of the program's. */
bool is_checked_for_locks(void)
{
    for (const char *at = setting(SETTING_PRELOAD); at && *at; at++)
        if (text_after(at, "vgpreload_helgrind") || text_after(at, "vgpreload_drd"))
            return true;
    return false;
}

/* With a wrong size the call changes nothing, and each thread of libc's makes it too. */
bool exit_mutex_works(void)
{
    return !is_checked_for_locks() &&
           (sys_call(SYS_set_robust_list, NULL, 0) == 0 || errno != ENOSYS);
}

void exit_mutex_take(pthread_mutex_t *mutex)
{
    static const pthread_mutex_t fresh = ROBUST_AND_SHARED;
    memcpy((char *)mutex, &fresh, sizeof fresh);
    mtx_trylock((mtx_t *)mutex);
}

void exit_mutex_hold(Seat *seat)
{
    pthread_mutex_t *mutex = (pthread_mutex_t *)(seat->exit_mutex - FUTEX_INDEX);
    memset(seat->exit_mutex, 0, sizeof seat->exit_mutex);
    has_key = has_key || tss_create(&holder, let_go) == thrd_success;
    if (has_key && !is_checked_for_locks() && tss_set(holder, mutex) == thrd_success)
        exit_mutex_take(mutex);
}

void exit_mutex_unload(void)
{
    if (has_key)
        tss_delete(holder);
    has_key = false;
}
