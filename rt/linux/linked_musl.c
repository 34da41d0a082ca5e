/* SPDX-License-Identifier: MIT */
/* The part of librtblk.a that is particular to musl.
 *
 * musl starts the threads of timers, message queues and asynchronous I/O by pthread_create. In a
 * static program that is ours. libc.so is bound to its own, and nothing tells of such a thread, so
 * a program that names one of those functions is taken to have had one.
 */
#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <stdarg.h>
#include <string.h>

#include "rt/common/settings.h"
#include "rt/common/store.h"
#include "rt/format/note.h"
#include "rt/linux/linked.h"

/* A weak reference takes nothing out of libc.a. This brings __pthread_create, and that __clone. */
__attribute__((used)) static const void *const needed = pthread_exit;

extern Cloner static_cloner __asm__("__clone") __attribute__((weak));

long flavour_syscall(long number, const long arguments[SYS_ARGUMENTS])
{
    return sys_raw(number, arguments);
}

int flavour_sigaction(int signal, const struct sigaction *action, struct sigaction *old)
{
    return sigaction(signal, action, old);
}

bool hears_all(void)
{
    return static_thread_maker || (is_foremost("pthread_create") && is_foremost(ANNOUNCE_SYMBOL));
}

/* The linker lets a name be the end of another. */
static bool names_thread_starter(const char *strings, size_t size)
{
    static const char *const starters[] = {"timer_create", "mq_notify", "aio_read",
                                           "aio_write",    "aio_fsync", "lio_listio"};
    for (const char *at = strings; at < strings + size; at++)
        for (size_t i = 0; i < sizeof starters / sizeof *starters; i++)
            if (text_after(at, starters[i]))
                return true;
    return false;
}

static uintptr_t dynamic_value(const ElfW(Dyn) * entry, long tag)
{
    while (entry->d_tag != DT_NULL && entry->d_tag != tag)
        entry++;
    return entry->d_un.d_val;
}

/* libc itself needs no library, and the preloaded runtime only passes calls on. */
static int uses_thread_starter(struct dl_phdr_info *module, size_t size, void *unused)
{
    (void)size, (void)unused;
    if (text_after(text_last_name(module->dlpi_name), RUNTIME_NAME))
        return false;
    for (size_t i = 0; i < module->dlpi_phnum; i++) {
        const ElfW(Dyn) *entries = (void *)(module->dlpi_addr + module->dlpi_phdr[i].p_vaddr);
        if (module->dlpi_phdr[i].p_type == PT_DYNAMIC && dynamic_value(entries, DT_NEEDED))
            return names_thread_starter(
                (const char *)(module->dlpi_addr + dynamic_value(entries, DT_STRTAB)),
                dynamic_value(entries, DT_STRSZ));
    }
    return false;
}

static bool may_hide_threads;

void look_for_hidden_threads(void)
{
    if (!static_thread_maker && dl_iterate_phdr(uses_thread_starter, NULL))
        STORE(may_hide_threads, true);
    if (LOAD(may_hide_threads))
        run_thread_shares();
}

bool flavour_had_threads(void)
{
    return has_made_thread() || flavour_misses_threads();
}

bool flavour_misses_threads(void)
{
    return !is_in_charge() || LOAD(may_hide_threads);
}

/* What the kernel returns, libc's own gives as it is. */
static int clone_statically(int (*function)(void *), void *stack, int flags, void *argument, ...)
{
    va_list rest;
    va_start(rest, argument);
    pid_t *parent_id = va_arg(rest, pid_t *);
    void *storage = va_arg(rest, void *);
    int result =
        static_cloner(function, stack, flags, argument, parent_id, storage, va_arg(rest, pid_t *));
    va_end(rest);
    if (result < 0)
        errno = -result;
    return result < 0 ? -1 : result;
}

Cloner *flavour_cloner(void)
{
    return static_cloner ? clone_statically : (Cloner *)dlsym(RTLD_NEXT, "clone");
}

/* One that has been preloaded is glibc's, and cannot record here. */
const Runtime *flavour_other(void)
{
    return NULL;
}
