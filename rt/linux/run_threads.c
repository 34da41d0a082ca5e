/* SPDX-License-Identifier: MIT */
/* What threads mean for the run: a part for each of their areas, and its marks. */
#include <unistd.h>

#include "rt/linux/access.h"
#include "rt/linux/areas.h"
#include "rt/linux/guest.h"
#include "rt/linux/run.h"
#include "rt/linux/trace.h"

enum {
    /* A thread's creator may hold a lock that a handler of fork waits for, which holds ours. */
    AREA_PATIENCE_NS = 2000000000
};

/* The rest of a database is kept for runs. */
#define ROOM_FOR_AREAS (LARGEST_DATABASE / 4)

void look_for_threads(void)
{
    if (!run.own.header)
        return;
    if (flavour_had_threads())
        set_mark(MARK_THREADED);
    if (LOAD(run.is_crowded) || areas_are_recalled())
        clear_mark(MARK_APART);
}

bool run_add_area_part(LoadedModule *entry)
{
    Store *store;
    uint64_t pages;
    if (access_open(&store) != 0)
        return false;
    entry->part = run.own.header->part_count;
    bool is_mapped = link_offset(LOAD(store->header->end)) < ROOM_FOR_AREAS &&
                     tenancy_add_part(store, &run.own, part_for(entry), entry->size,
                                      (Filling){NULL, MOST_AREA_BYTES}, &pages) == 0 &&
                     sys_map(module_words(entry), entry->size, store->fd, pages);
    access_close();
    return is_mapped;
}

void run_thread_shares(void)
{
    STORE(run.is_crowded, true);
    if (!run.own.header)
        return;
    set_mark(MARK_THREADED);
    clear_mark(MARK_APART);
}

static Area *claim_area(void)
{
    if (!flavour_gives_areas() || base_is_foreign())
        return NULL;
    /* A library's constructor may start a thread before ours has run, and the base must suit all.
     */
    static bool has_looked;
    if (environ && !__atomic_test_and_set(&has_looked, __ATOMIC_SEQ_CST) && !run.has_tried)
        run_announce();
    watch_forks();
    Area *area = area_reuse();
    if (area || !guest_enter_within(AREA_PATIENCE_NS))
        return area;
    area = !run.own.header || run_is_own() ? area_add(&run.modules) : NULL;
    guest_leave();
    return area;
}

/* A library's handler of fork may start a thread in the child before ours has run. */
Area *run_thread_starts(void)
{
    KEEP_ERRNO;
    catch_up_with_fork();
    if (run.own.header)
        set_mark(MARK_THREADED);
    Area *area = claim_area();
    if (!area)
        run_thread_shares();
    return area;
}

void run_recalls_areas(void)
{
    KEEP_ERRNO;
    guest_enter();
    areas_recall();
    look_for_threads();
    guest_leave();
}

bool run_uses_bases(void)
{
    return LOAD(run.has_per_thread);
}

bool run_has_probes_at(uintptr_t address)
{
    KEEP_ERRNO;
    bool is_found = false;
    guest_enter();
    FOR_EACH_MODULE (module, run.modules)
        is_found |=
            module->is_per_thread && address >= module->code_start && address < module->code_end;
    guest_leave();
    return is_found;
}
