/* SPDX-License-Identifier: MIT */
/* The run of this process, as run.c, run_fork.c and run_threads.c share it. */
#ifndef BLKFLOW_LINUX_RUN_H
#define BLKFLOW_LINUX_RUN_H

#include "rt/common/seats.h"
#include "rt/linux/modules.h"

/* What a process has for itself, and a child gets anew. */
typedef struct {
    OwnLifeline lifeline;
    OwnSeat seat;
    Key id;
    RunHeader *header; /* in the seat */
    size_t size;       /* with the names that follow it */
    int64_t start_ns;  /* by the monotonic clock */
} Tenancy;

typedef struct {
    bool has_started;
    bool has_tried;   /* to begin its run */
    Scratch test;     /* of the whole process */
    Scratch inner;    /* the inner test in which it was started or forked */
    bool among_tests; /* it, or an ancestor, had inner tests by then */
    Key command;
    Key process; /* zero if it has no recorded ancestor */

    Tenancy own;       /* its header is NULL while nothing is recorded */
    bool is_inherited; /* that is an ancestor's */
    Scratch modules;   /* LoadedModule */
    uint64_t boundary_at_fork;
    uint32_t forking_pid; /* from before a fork until each side has seen to it; else 0 */
    bool has_per_thread;  /* counters, in any module that it has loaded */
    bool is_crowded;      /* two threads may have the same area */
} Run;

extern Run run;

static inline void set_mark(RunMark mark)
{
    __atomic_fetch_or(&run.own.header->marks, mark, __ATOMIC_SEQ_CST);
}

static inline void clear_mark(RunMark mark)
{
    __atomic_fetch_and(&run.own.header->marks, ~mark, __ATOMIC_SEQ_CST);
}

/* run.c */

Key run_first_ancestor(void);
PartHeader part_for(const LoadedModule *module);
/* Takes a seat and fills it. Readers pass it over until tenancy_publish. */
Problem tenancy_take(Store *store, ByteView program, Tenancy *new);
void tenancy_publish(Tenancy *new);
void tenancy_give_up(Tenancy *tenancy);
/* Gives the offset of its pages. */
Problem tenancy_add_part(Store *store, Tenancy *tenancy, PartHeader part, size_t size,
                         Filling filling, uint64_t *pages);

/* run_fork.c */

/* Registers the handlers of fork, once. */
void watch_forks(void);
/* In a child whose handler has not run yet, does its work now. */
void catch_up_with_fork(void);

/* run_threads.c */

/* Brings the run's marks up to date. */
void look_for_threads(void);

#endif
