/* SPDX-License-Identifier: MIT */
/* What only librtblk.a has. It needs no other definition of a function of libc, so it can go into a
 * static program. */
#include <aio.h>
#include <dlfcn.h>
#include <link.h>
#include <mqueue.h>
#include <netdb.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/single_threaded.h>

#include "rt/common/store.h"
#include "rt/format/note.h"
#include "rt/linux/runtime.h"

/* Only libc.a has this name. */
extern ThreadMaker static_thread_maker __asm__("__pthread_create") __attribute__((weak));

/* With these, libc starts threads of its own. */
#pragma weak timer_create
#pragma weak mq_notify
#pragma weak getaddrinfo_a
#pragma weak aio_read
#pragma weak aio_write
#pragma weak aio_fsync
#pragma weak lio_listio

extern const ElfW(Ehdr) own_header __asm__("__ehdr_start") __attribute__((visibility("hidden")));

/* A weak reference takes nothing out of libc.a. The last of these brings __pthread_create. */
__attribute__((used)) static const void *const needed[] = {strerrordesc_np, &__libc_single_threaded,
                                                           pthread_attr_getsigmask_np, aio_init};

/* Our wrappers hide those of a preloaded runtime, which has to see the same calls. */
extern EXPORT SystemCall blkflow_preloaded_syscall __attribute__((weak));

long flavour_syscall(long number, const long arguments[SYS_ARGUMENTS])
{
    return (blkflow_preloaded_syscall ? blkflow_preloaded_syscall : sys_raw)(number, arguments);
}

long flavour_prctl(long number, const long arguments[SYS_ARGUMENTS])
{
    return flavour_syscall(number, arguments);
}

int flavour_sigaction(int signal, const struct sigaction *action, struct sigaction *old)
{
    __typeof__(sigaction) libc_sigaction __asm__("__sigaction");
    return libc_sigaction(signal, action, old);
}

bool flavour_can_record(void)
{
    return true;
}

ThreadMaker *flavour_thread_maker(void)
{
    static ThreadMaker *found;
    if (!LOAD(found))
        STORE(found, static_thread_maker ? static_thread_maker
                                         : (ThreadMaker *)dlsym(RTLD_NEXT, "pthread_create"));
    return LOAD(found);
}

/* Whether other modules come to this one's definition. */
static bool is_foremost(const char *name)
{
    Dl_info found, own;
    return dladdr(dlsym(RTLD_DEFAULT, name), &found) && dladdr(&own_header, &own) &&
           found.dli_fbase == own.dli_fbase;
}

bool flavour_gives_areas(void)
{
    static int answer; /* plus 1 */
    if (!LOAD(answer))
        STORE(answer, 1 + (!flavour_other() && is_own_thread_maker((void *)pthread_create) &&
                           (static_thread_maker ||
                            (is_foremost("pthread_create") && is_foremost(BEACON_SYMBOL)))));
    return LOAD(answer) - 1;
}

/* A static program has no loader to tell of libc's own. */
bool flavour_misses_threads(void)
{
    return !flavour_gives_areas() ||
           (static_thread_maker && (timer_create || mq_notify || getaddrinfo_a || aio_read ||
                                    aio_write || aio_fsync || lio_listio));
}

Cloner *flavour_cloner(void)
{
    Cloner libc_clone __asm__("__clone");
    return flavour_other() ? (Cloner *)dlsym(RTLD_NEXT, "clone") : libc_clone;
}

bool flavour_misses_libraries(void)
{
    return true;
}

extern EXPORT const Runtime blkflow_preloaded_runtime __attribute__((weak));

/* That of 0.1.0 is shorter, and has no such function. */
const Runtime *flavour_other(void)
{
    return blkflow_preloaded_syscall ? &blkflow_preloaded_runtime : NULL;
}

/* For a program whose probes all come by dlopen. */
__attribute__((constructor(101))) static void start(void)
{
    flavour_gives_areas();
    run_starts();
}

/* This is the last of its module's. A library may be on its way out through dlclose. */
__attribute__((destructor(101))) static void finish(void)
{
    if (flavour_other())
        return;
    run_exits();
    if ((uintptr_t)&own_header + own_header.e_phoff == getauxval(AT_PHDR))
        return;
    run_unloads();
    faults_disarm();
}
