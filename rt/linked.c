/* SPDX-License-Identifier: MIT */
/* What only librtblk.a has. It wraps no function of libc, so it can go into a static program. */
#include <link.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/auxv.h>

#include "rt/runtime.h"

#pragma weak pthread_create

extern const ElfW(Ehdr) own_header __asm__("__ehdr_start") __attribute__((visibility("hidden")));

void flavour_start(void)
{
}

/* A static program that lacks the function has no way to start a thread. */
bool flavour_misses_threads(void)
{
    return pthread_create != NULL;
}

extern EXPORT const Runtime blkflow_preloaded_runtime __attribute__((weak));

const Runtime *flavour_other(void)
{
    const Runtime *other = &blkflow_preloaded_runtime;
    return other && other->is_recorded() ? other : NULL;
}

static void finish(int status, void *data)
{
    (void)status, (void)data;
    run_exits(true);
}

/* All destructors run from one exit handler, and a handler that is added meanwhile runs next.
 * A library cannot do that: it may be on its way out through dlclose. */
__attribute__((destructor)) static void finish_after_destructors(void)
{
    bool in_executable = (uintptr_t)&own_header + own_header.e_phoff == getauxval(AT_PHDR);
    if (in_executable && on_exit(finish, NULL) == 0)
        return;
    run_exits(false);
    run_unloads();
    faults_disarm();
}
