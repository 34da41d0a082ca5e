/* SPDX-License-Identifier: MIT */
/* The part of librtblk.a that is particular to glibc. */
#include <aio.h>
#include <dlfcn.h>
#include <mqueue.h>
#include <netdb.h>
#include <string.h>
#include <sys/single_threaded.h>

#include "rt/format/note.h"
#include "rt/linux/linked.h"

/* With these, libc starts threads of its own. */
#pragma weak timer_create
#pragma weak mq_notify
#pragma weak getaddrinfo_a
#pragma weak aio_read
#pragma weak aio_write
#pragma weak aio_fsync
#pragma weak lio_listio

/* A weak reference takes nothing out of libc.a. The last of these brings __pthread_create. */
__attribute__((used)) static const void *const needed[] = {strerrordesc_np, &__libc_single_threaded,
                                                           pthread_attr_getsigmask_np, aio_init};

/* Our wrappers hide those of a preloaded runtime, which has to see the same calls. */
extern EXPORT SystemCall blkflow_preloaded_syscall __attribute__((weak));

long flavour_syscall(long number, const long arguments[SYS_ARGUMENTS])
{
    return (blkflow_preloaded_syscall ? blkflow_preloaded_syscall : sys_raw)(number, arguments);
}

int flavour_sigaction(int signal, const struct sigaction *action, struct sigaction *old)
{
    __typeof__(sigaction) libc_sigaction __asm__("__sigaction");
    return libc_sigaction(signal, action, old);
}

bool hears_all(void)
{
    return static_thread_maker || (is_foremost("pthread_create") && is_foremost(BEACON_SYMBOL));
}

bool flavour_had_threads(void)
{
    return sys_had_threads();
}

/* A static program has no loader to tell of libc's own. */
bool flavour_misses_threads(void)
{
    return !is_in_charge() ||
           (static_thread_maker && (timer_create || mq_notify || getaddrinfo_a || aio_read ||
                                    aio_write || aio_fsync || lio_listio));
}

Cloner *flavour_cloner(void)
{
    Cloner libc_clone __asm__("__clone");
    return flavour_other() ? (Cloner *)dlsym(RTLD_NEXT, "clone") : libc_clone;
}

extern EXPORT const Runtime blkflow_preloaded_runtime __attribute__((weak));

/* That of 0.1.0 is shorter, and has no such function. */
const Runtime *flavour_other(void)
{
    return blkflow_preloaded_syscall ? &blkflow_preloaded_runtime : NULL;
}

/* The loader tells of each; see threads.c. */
void look_for_hidden_threads(void)
{
}
