/* SPDX-License-Identifier: MIT */
/* What a process does when a test begins or ends in it.
 *
 * It keeps a private copy of each module's words, so that a boundary holds only what has changed.
 * The copy is good only if the previous boundary was this process's own. After one from
 * `blkflow mark`, after a fork and after a failure, it starts again from zeros.
 */
#include "rt/linux/inner.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "rt/common/settings.h"
#include "rt/linux/areas.h"

enum {
    ENTRY_SIZE = sizeof INNER_VARIABLE + 2 * sizeof(Key) + LONGEST_INNER_NAME + 1
};

typedef struct {
    const Transition *transition;
    Scratch *modules;
    Problem problem;
} Job;

ByteView inner_name(const char *name)
{
    size_t size = name ? strlen(name) : 0;
    return (ByteView){(const uint8_t *)name, size < LONGEST_INNER_NAME ? size : LONGEST_INNER_NAME};
}

static bool add_module(Scratch *record, LoadedModule *module, bool is_relative, bool is_apart)
{
    /* The area of a thread that ended before the last boundary has nothing new. */
    uint64_t rest = area_rest(module->area);
    module->is_still = module->known && is_relative && rest && rest == module->rest && is_apart;
    module->rest = rest;
    if (!module->known || !is_relative) {
        uint64_t *zeros = sys_map(module->known, module->size, -1, 0);
        if (!zeros)
            return false;
        module->known = zeros;
    }
    return boundary_add_sample(record, module->part, module_words(module), module->known,
                               module->is_still || module->is_cache ? 0 : module->size);
}

static Problem set_boundary(const Transition *transition, const Scratch *modules)
{
    static Scratch record; /* kept, since fresh pages would cost more than all the rest */
    static uint64_t own_last;
    bool is_relative = own_last && own_last == transition->previous;
    bool is_apart = (LOAD(transition->header->marks) & (MARK_APART | MARK_SHARED)) == MARK_APART;
    own_last = 0;
    if (!boundary_start(&record, transition, is_relative ? BOUNDARY_RELATIVE : 0,
                        sys_time_ns(CLOCK_REALTIME)))
        return ENOMEM;
    FOR_EACH_MODULE (module, *modules) {
        if (module->area && !module->known && sys_lacks_room(module_words(module), module->size))
            return ENOSPC;
        if (module->part != NO_PART && !add_module(&record, module, is_relative, is_apart))
            return ENOMEM;
    }
    uint64_t offset;
    Problem problem = boundary_append(transition, &record, &offset);
    if (problem)
        return problem;
    FOR_EACH_MODULE (module, *modules)
        if (module->part != NO_PART && !module->is_still && !module->is_cache)
            module_clear_hits(module);
    FOR_EACH_MODULE (module, *modules)
        if (module->part != NO_PART && module->is_cache)
            boundary_clear_cache(module_words(module), module->size);
    if (!boundary_commit(transition, offset))
        return EAGAIN;
    own_last = offset;
    return 0;
}

/* While the loader waits for this callback, no other thread can unmap a library. */
static int with_loader_held(struct dl_phdr_info *info, size_t size, void *data)
{
    static unsigned long long unloads;
    (void)size;
    Job *job = data;
    if (info->dlpi_subs != unloads)
        modules_scan(job->modules, NULL);
    unloads = info->dlpi_subs;
    job->problem = set_boundary(job->transition, job->modules);
    return 1;
}

Problem inner_cross(Transition *transition, Scratch *modules)
{
    Job job = {transition, modules, EAGAIN};
    while (job.problem == EAGAIN) {
        job.problem = 0;
        if (boundary_is_needed(transition))
            dl_iterate_phdr(with_loader_held, &job);
    }
    return job.problem;
}

/* Unlike setenv, this calls no malloc, and leaves the old list to threads that are reading it. */
static void add_entry(char *entry)
{
    size_t count = environment_size(environ);
    char **list = sys_map(NULL, (count + 2) * sizeof *list, -1, 0);
    if (!list)
        return;
    for (size_t i = 0; i < count; i++)
        list[i] = environ[i];
    list[count] = entry;
    __atomic_store_n(&environ, list, __ATOMIC_RELEASE);
}

static void write_entry(char *entry, Key process, ByteView test)
{
    char *name = write_key_entry(entry, SETTING_INNER, process);
    if (test.size > 0)
        memcpy(name, test.bytes, test.size);
    name[test.size] = '\0';
}

/* Two entries take turns, so that a thread that is starting a program reads a whole one. They are
 * mapped, since a library that the runtime is linked into may go. */
void inner_publish(Key process, ByteView test)
{
    static char(*entries)[ENTRY_SIZE];
    static unsigned turn;
    if (!entries)
        entries = sys_map(NULL, 2 * sizeof *entries, -1, 0);
    if (!entries)
        return;
    char *entry = entries[turn++ % 2], **place = setting_place(environ, SETTING_INNER);
    write_entry(entry, process, test);
    setting_replace(SETTING_INNER, entry);
    if (place)
        __atomic_store_n(place, entry, __ATOMIC_RELEASE);
    else
        add_entry(entry);
}
