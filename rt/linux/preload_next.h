/* SPDX-License-Identifier: MIT */
/* The functions of libc that librtblk.so wraps, as the next library defines them. */
#ifndef BLKFLOW_LINUX_PRELOAD_NEXT_H
#define BLKFLOW_LINUX_PRELOAD_NEXT_H

#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include "rt/common/system.h"

/* What `signal` means in a strict ISO C mode. */
sighandler_t iso_signal(int number, sighandler_t handler) __asm__("__sysv_signal");

void assertion_fails(const char *text, const char *file, unsigned line,
                     const char *function) __asm__("__assert_fail");

/* clang-format off */
#define WRAPPED(X) \
    X(abort) X(pthread_create) X(_Fork) X(clone) \
    X(setuid) X(seteuid) X(setreuid) X(setresuid) X(chroot) X(sigaction) X(signal) \
    X(syscall) X(prctl) X(execve) X(execv) X(execvp) X(execvpe) X(execveat) X(fexecve) \
    X(unshare) X(setns) X(close) X(close_range) X(closefrom) \
    X(posix_spawn) X(posix_spawnp) X(system) X(popen) X(mlockall) X(setrlimit) X(prlimit)
/* clang-format on */

typedef struct {
#define DECLARE(name) __typeof__(name) *(name);
    WRAPPED(DECLARE)
    DECLARE(assertion_fails)
    DECLARE(iso_signal)
#undef DECLARE
} Next;

extern Next next;

/* Each wrapper calls this, since another library's constructor may come before ours. */
void find_next(void);

/* preload_exec.c: the wrapper of `syscall(SYS_execve, ...)`. */
long launch_by_syscall(const char *path, char *const arguments[], char *const given[]);

/* preload_files.c: for after any other call of `syscall`. */
void note_system_call(long number, const long arguments[SYS_ARGUMENTS], long result);

#endif
