/* SPDX-License-Identifier: MIT */
/* What only librtblk.so has: its start and end, and thin wrappers of libc's functions for the
 * events that have no hook.
 *
 *     _Fork                         a child that skips the atfork handlers
 *     setuid and its kin, chroot    the database may soon be out of reach by its name
 *     unshare, setns                so may the command
 *     close and its kin             a descriptor that is the last way to the database stays open
 *     abort, assert's failure       the signal will come from libc; the place of the call is news
 *
 * threads.c, watch.c and the other preload files have more. It must be possible to load this into a
 * program of musl's, so it refers only weakly to what that lacks.
 */
#include <dlfcn.h>
#include <gnu/libc-version.h>
#include <limits.h>

#include "rt/common/settings.h"
#include "rt/linux/access.h"
#include "rt/linux/guest.h"
#include "rt/linux/preload_launch.h"
#include "rt/linux/preload_next.h"
#include "rt/linux/preload_uses.h"
#include "rt/linux/runtime.h"

#pragma weak gnu_get_libc_version

Next next;

void find_next(void)
{
    static bool found;
    if (__atomic_load_n(&found, __ATOMIC_ACQUIRE))
        return;
    KEEP_ERRNO;
#define FIND(name) next.name = dlsym(RTLD_NEXT, #name);
    WRAPPED(FIND)
    next.assertion_fails = dlsym(RTLD_NEXT, "__assert_fail");
    next.iso_signal = dlsym(RTLD_NEXT, "__sysv_signal");
    if (!flavour_can_record())
        dlerror();
    __atomic_store_n(&found, true, __ATOMIC_RELEASE);
}

__attribute__((constructor)) static void start(void)
{
    KEEP_ERRNO;
    find_next();
    run_starts();
    launch_prepare();
    journal_arrive();
    if (journal_is_open())
        note_files_of_variables();
    if (!run_is_left_to_other())
        settings_hide();
    run_announce();
}

__attribute__((destructor)) static void finish(void)
{
    KEEP_ERRNO;
    journal_libraries();
    run_exits();
}

bool flavour_can_record(void)
{
    return gnu_get_libc_version;
}

int flavour_sigaction(int signal, const struct sigaction *action, struct sigaction *old)
{
    __typeof__(sigaction) libc_sigaction __asm__("__sigaction") __attribute__((weak));
    return libc_sigaction(signal, action, old);
}

/* An allocator may come here before all else, and dlsym may allocate. */
long flavour_syscall(long number, const long arguments[SYS_ARGUMENTS])
{
    const long *a = arguments;
    if (number == SYS_execve && next.syscall)
        return launch_by_syscall((const char *)a[0], (char *const *)a[1], (char *const *)a[2]);
    long result = next.syscall ? next.syscall(number, a[0], a[1], a[2], a[3], a[4], a[5])
                               : sys_raw(number, a);
    note_system_call(number, a, result);
    return result;
}

long flavour_prctl(long number, const long arguments[SYS_ARGUMENTS])
{
    const long *a = arguments;
    return next.prctl ? next.prctl((int)a[0], a[1], a[2], a[3], a[4]) : sys_raw(number, a);
}

#ifdef SYS_IS_DIRECT
EXPORT long blkflow_preloaded_syscall(long number, const long arguments[SYS_ARGUMENTS])
{
    return watch_call(number == SYS_prctl ? flavour_prctl : flavour_syscall, number, arguments);
}
#endif

bool flavour_misses_libraries(void)
{
    return false;
}

bool flavour_had_threads(void)
{
    return sys_had_threads();
}

bool flavour_misses_threads(void)
{
    return false;
}

bool flavour_gives_areas(void)
{
    return flavour_can_record();
}

ThreadMaker *flavour_thread_maker(void)
{
    find_next();
    return next.pthread_create;
}

Cloner *flavour_cloner(void)
{
    find_next();
    return next.clone;
}

EXPORT const Runtime blkflow_preloaded_runtime = {run_is_recorded, run_cross, run_announce};

const Runtime *flavour_other(void)
{
    return NULL;
}

EXPORT pid_t _Fork(void)
{
    find_next();
    if (!run_is_recorded())
        return next._Fork();
    run_before_fork();
    pid_t child = next._Fork();
    if (child == 0)
        run_after_fork_in_child();
    else
        run_after_fork_in_parent();
    return child;
}

static void before_privileges_change(void)
{
    find_next();
    run_confines(CONFINE_PATH);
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

static void note_new_root(void)
{
    KEEP_ERRNO;
    journal_text(ENTRY_UNSEEN, "changes its root or its mounts", NULL);
}

EXPORT int chroot(const char *path)
{
    before_privileges_change();
    note_new_root();
    return next.chroot(path);
}

EXPORT int unshare(int flags)
{
    find_next();
    watch_namespaces(flags);
    return next.unshare(flags);
}

EXPORT int setns(int fd, int kind)
{
    find_next();
    watch_namespaces(kind);
    if (kind == 0 || kind & CLONE_NEWNS)
        note_new_root();
    return next.setns(fd, kind);
}

/* An allocator may come here before all else, too. */
EXPORT int close(int fd)
{
    if (access_needed_fd(fd, fd) >= 0)
        return 0;
    return next.close ? next.close(fd) : (int)sys_raw(SYS_PADDED(SYS_close, fd, 0, 0, 0, 0, 0, 0));
}

EXPORT int close_range(unsigned first, unsigned last, int flags)
{
    find_next();
    return access_needed_fd(first, last) < 0 ? next.close_range(first, last, flags)
                                             : (int)watch_close_range(sys_raw, first, last, flags);
}

EXPORT void closefrom(int first)
{
    find_next();
    int spared = access_needed_fd(first < 0 ? 0 : first, UINT_MAX);
    for (int fd = first < 0 ? 0 : first; fd < spared; fd++)
        sys_close(fd);
    next.closefrom(spared < 0 ? first : spared + 1);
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
