/* SPDX-License-Identifier: MIT */
/* What only librtblk.a has. It needs no other definition of a function of libc, so it can go into a
 * static program. */
#include "rt/linux/linked.h"

#include <dlfcn.h>
#include <link.h>
#include <sys/auxv.h>

#include "rt/common/store.h"

extern const ElfW(Ehdr) own_header __asm__("__ehdr_start") __attribute__((visibility("hidden")));

static ThreadMaker *thread_maker;

long flavour_prctl(long number, const long arguments[SYS_ARGUMENTS])
{
    return flavour_syscall(number, arguments);
}

bool flavour_can_record(void)
{
    return true;
}

ThreadMaker *flavour_thread_maker(void)
{
    if (!LOAD(thread_maker))
        STORE(thread_maker, static_thread_maker
                                ? static_thread_maker
                                : (ThreadMaker *)dlsym(RTLD_NEXT, "pthread_create"));
    return LOAD(thread_maker);
}

bool has_made_thread(void)
{
    return LOAD(thread_maker);
}

bool is_foremost(const char *name)
{
    Dl_info found, own;
    return dladdr(dlsym(RTLD_DEFAULT, name), &found) && dladdr(&own_header, &own) &&
           found.dli_fbase == own.dli_fbase;
}

bool is_in_charge(void)
{
    static int answer; /* plus 1 */
    if (!LOAD(answer))
        STORE(answer,
              1 + (!flavour_other() && is_own_thread_maker((void *)pthread_create) && hears_all()));
    return LOAD(answer) - 1;
}

/* 32 bits leave no addresses for them, so there the probes are atomic. */
bool flavour_gives_areas(void)
{
    return sizeof(void *) == sizeof(uint64_t) && is_in_charge();
}

bool flavour_misses_libraries(void)
{
    return true;
}

/* For a program whose probes all come by dlopen. */
__attribute__((constructor(101))) static void start(void)
{
    is_in_charge();
    run_starts();
    look_for_hidden_threads();
}

/* This is the last of its module's. A library may be on its way out through dlclose. */
__attribute__((destructor(101))) static void finish(void)
{
    if (flavour_other())
        return;
    look_for_hidden_threads();
    run_exits();
    if ((uintptr_t)&own_header + own_header.e_phoff == getauxval(AT_PHDR))
        return;
    run_unloads();
    faults_disarm();
}
