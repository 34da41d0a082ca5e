/* SPDX-License-Identifier: MIT */
/* A child takes its own seat just after the fork, when it has no other thread. Until then it has
 * its parent's lifeline, so the pages that it still shares stay with that run even if the parent
 * ends.
 */
#include "rt/linux/access.h"
#include "rt/linux/areas.h"
#include "rt/linux/guest.h"
#include "rt/linux/inner.h"
#include "rt/linux/links.h"
#include "rt/linux/run.h"
#include "rt/linux/trace.h"

/* This takes a lock of libc's, which a thread that waits for ours may hold. pthread_atfork itself
 * would keep musl from loading the runtime that is built for glibc. */
void watch_forks(void)
{
    static bool done;
    if (__atomic_test_and_set(&done, __ATOMIC_SEQ_CST))
        return;
#ifdef TARGET_IS_MUSL
    pthread_atfork(run_before_fork, run_after_fork_in_parent, run_after_fork_in_child);
#else
    extern void *own_handle __asm__("__dso_handle") __attribute__((visibility("hidden")));
    int register_atfork(void (*)(void), void (*)(void), void (*)(void),
                        void *) __asm__("__register_atfork") __attribute__((weak));
    if (register_atfork)
        register_atfork(run_before_fork, run_after_fork_in_parent, run_after_fork_in_child,
                        own_handle);
#endif
}

void run_before_fork(void)
{
    KEEP_ERRNO;
    guest_enter();
    STORE(run.forking_pid, sys_pid());
    if (run.own.header)
        run.boundary_at_fork = LOAD(run.own.header->last_boundary);
}

void run_after_fork_in_parent(void)
{
    KEEP_ERRNO;
    STORE(run.forking_pid, 0);
    guest_leave();
}

/* The parent has gone on meanwhile. Its own later boundaries are not the child's, but one from
 * `blkflow mark` was meant for all. */
static Problem inherit_test(const Store *store)
{
    uint64_t latest = LOAD(run.own.header->last_boundary);
    uint64_t boundary = latest != run.boundary_at_fork && boundary_is_marked(store, latest)
                            ? latest
                            : run.boundary_at_fork;
    run.among_tests |= boundary != 0;
    return boundary_test(store, run.own.header, boundary, &run.inner);
}

static Problem add_parts_for_child(Store *store, Tenancy *child)
{
    Problem problem = 0;
    FOR_EACH_MODULE (module, run.modules) {
        module->child_pages = 0;
        if (is_table_of_links(module))
            continue;
        if (!problem && module_is_loaded(module))
            problem = tenancy_add_part(store, child, part_for(module), module->size, (Filling){0},
                                       &module->child_pages);
        else if (!problem && errno != EAGAIN && errno != EFAULT)
            problem = errno;
    }
    return problem;
}

/* A module that cannot be moved goes on counting in the parent's run. */
static void move_in(const Store *store, Tenancy *child)
{
    uint32_t index = 0;
    bool shares = false;
    tenancy_publish(child);
    links_leave_parent();
    FOR_EACH_MODULE (module, run.modules) {
        bool has_moved = module->child_pages &&
                         sys_map(module->pages, module->size, store->fd, module->child_pages);
        module->part = has_moved ? index : NO_PART;
        index += module->child_pages != 0;
        shares |= module->child_pages && !has_moved;
    }
    if (shares)
        set_mark(MARK_SHARED);
    else
        lifeline_drop(&run.own.lifeline);
    run.process = run_first_ancestor();
    seat_forget(&run.own.seat);
    run.own = *child;
    if (run.among_tests)
        inner_publish(run.process, view_of(&run.inner));
}

static Problem begin_run_of_child(void)
{
    Store *store;
    Problem problem = access_open(&store);
    if (problem)
        return problem;
    Tenancy child;
    const RunHeader *parent = run.own.header;
    problem = inherit_test(store);
    if (!problem)
        problem = tenancy_take(
            store, (ByteView){(const uint8_t *)(parent + 1), parent->program_size}, &child);
    if (!problem && (problem = add_parts_for_child(store, &child)))
        tenancy_give_up(&child);
    if (!problem)
        move_in(store, &child);
    access_close();
    return problem;
}

static void leave_parent(void)
{
    STORE(run.forking_pid, 0);
    areas_after_fork(&run.modules);
    run.is_crowded = false;
    run.is_inherited = run.own.header && begin_run_of_child() != 0;
    if (run.is_inherited)
        set_mark(MARK_SHARED);
    trace_after_fork(run_is_own());
    links_after_fork();
}

void run_after_fork_in_child(void)
{
    KEEP_ERRNO;
    if (LOAD(run.forking_pid))
        leave_parent();
    guest_leave();
}

void catch_up_with_fork(void)
{
    uint32_t parent = LOAD(run.forking_pid);
    if (parent && parent != sys_pid())
        leave_parent();
}
