/* SPDX-License-Identifier: MIT */
/* `syscall`, `prctl`, `arch_prctl` and `clone`, through which programs install seccomp filters, set
 * %gs, change users or namespaces, or make children without the handlers of a fork. Both kinds of
 * runtime define them, weakly, so a program's own win. */
#include <linux/sched.h>
#include <linux/seccomp.h>
#include <sched.h>
#include <stdarg.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "rt/linux/access.h"
#include "rt/linux/guest.h"
#include "rt/linux/runtime.h"
#include "rt/linux/seccomp.h"

#ifdef __x86_64__
#include <asm/prctl.h>
#endif

/* To setns, 0 is any namespace. */
void watch_namespaces(long flags)
{
    if (flags == 0 || flags & CLONE_NEWNET)
        run_confines(CONFINE_NETWORK);
}

EXPORT __attribute__((weak)) int clone(int (*function)(void *), void *stack, int flags,
                                       void *argument, ...)
{
    va_list rest;
    va_start(rest, argument);
    pid_t *parent_id = va_arg(rest, pid_t *);
    void *storage = va_arg(rest, void *);
    pid_t *child_id = va_arg(rest, pid_t *);
    va_end(rest);
    Cloner *call = flavour_cloner();
    run_clones(flags);
    return call(function, stack, flags, argument, parent_id, storage, child_id);
}

long watch_close_range(SystemCall *call, unsigned first, unsigned last, long flags)
{
    long spared = access_needed_fd(first, last);
    if (spared < 0)
        return call(SYS_PADDED(SYS_close_range, first, last, flags, 0, 0, 0, 0));
    long result = first < (unsigned)spared
                      ? call(SYS_PADDED(SYS_close_range, first, spared - 1, flags, 0, 0, 0, 0))
                      : 0;
    return result == 0 && (unsigned)spared < last
               ? call(SYS_PADDED(SYS_close_range, spared + 1, last, flags, 0, 0, 0, 0))
               : result;
}

#ifdef SYS_IS_DIRECT

/* The fault handlers come back only if the filter lets them do their work. */
static long install_filter(SystemCall *call, long number, const long *arguments, bool is_strict)
{
    bool is_recorded = run_is_recorded();
    run_confines(CONFINE_CALLS);
    if (is_recorded)
        faults_disarm();
    long result = call(number, arguments);
    KEEP_ERRNO;
    if (result >= 0)
        seccomp_add(is_strict ? NULL : (const struct sock_fprog *)arguments[2]);
    if (is_recorded)
        faults_arm();
    return result;
}

long watch_call(SystemCall *call, long number, const long arguments[SYS_ARGUMENTS])
{
    switch (number) {
    case SYS_prctl:
        if ((int)arguments[0] == PR_SET_SECCOMP)
            return install_filter(call, number, arguments, arguments[1] == SECCOMP_MODE_STRICT);
        break;
    case SYS_seccomp:
        if ((unsigned)arguments[0] <= SECCOMP_SET_MODE_FILTER)
            return install_filter(call, number, arguments,
                                  (unsigned)arguments[0] == SECCOMP_SET_MODE_STRICT);
        break;
    case SYS_ID(setuid):
    case SYS_ID(setreuid):
    case SYS_ID(setresuid):
    case SYS_chroot:
    case SYS_pivot_root:
        run_confines(CONFINE_PATH);
        break;
    case SYS_unshare:
    case SYS_setns:
        watch_namespaces((int)arguments[number == SYS_setns]);
        break;
    case SYS_close_range:
        return watch_close_range(call, arguments[0], arguments[1], arguments[2]);
    case SYS_clone:
        run_clones(arguments[0]);
        break;
    case SYS_clone3:
        if (arguments[0] && arguments[1] >= CLONE_ARGS_SIZE_VER0)
            run_clones((long)((const struct clone_args *)arguments[0])->flags);
        break;
#ifdef __x86_64__
    case SYS_arch_prctl:
        if ((int)arguments[0] != ARCH_SET_GS || !run_uses_bases())
            break;
        access_report_loss("", program_invocation_name, PROBLEM_SEGMENT);
        errno = EPERM;
        return -1;
#endif
#ifdef SYS_fork
    case SYS_fork:
        run_clones(0);
        break;
#endif
    default:
        break;
    }
    return call(number, arguments);
}

static void take_arguments(long *arguments, int count, va_list list)
{
    for (int i = 0; i < count; i++)
        arguments[i] = va_arg(list, long);
}

EXPORT __attribute__((weak)) long syscall(long number, ...)
{
    long arguments[SYS_ARGUMENTS];
    va_list list;
    va_start(list, number);
    take_arguments(arguments, SYS_ARGUMENTS, list);
    va_end(list);
    return watch_call(flavour_syscall, number, arguments);
}

EXPORT __attribute__((weak)) int prctl(int option, ...)
{
    long arguments[SYS_ARGUMENTS] = {option};
    va_list list;
    va_start(list, option);
    take_arguments(arguments + 1, SYS_ARGUMENTS - 2, list);
    va_end(list);
    return (int)watch_call(flavour_prctl, SYS_prctl, arguments);
}

#ifdef __x86_64__
EXPORT __attribute__((weak)) int arch_prctl(int code, unsigned long address)
{
    return (int)watch_call(flavour_syscall,
                           SYS_PADDED(SYS_arch_prctl, code, address, 0, 0, 0, 0, 0));
}
#endif

#endif
