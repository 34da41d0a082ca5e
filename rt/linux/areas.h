/* SPDX-License-Identifier: MIT */
/* Counters and flags for each thread.
 *
 * An area is a base (bases.h) and, at that distance from the pages of each module, another part of
 * the run. One thread at a time counts in it; the next goes on where that has stopped. The first
 * thread has the base 0, and so the modules' own pages.
 *
 * A probe in a module that lacks its pages in an area would write astray. So each area has all
 * modules, or else the areas are recalled: every thread goes back to the base 0, for good.
 */
#ifndef BLKFLOW_LINUX_AREAS_H
#define BLKFLOW_LINUX_AREAS_H

#include "rt/linux/modules.h"

/* In all areas together. */
#define MOST_AREA_BYTES (UINT64_C(1) << 30)

/* What a creator hands to a new thread. */
typedef struct {
    void *(*function)(void *);
    void *argument;
    bool inherits_mask;
    uint64_t mask; /* then the signals that its creator had blocked */
} Handover;

/* A thread's claim to an area. */
typedef struct Area Area;

Handover *area_handover(Area *area);

/* These need no lock. */

/* Claims the area of a thread that has ended, if there is one. */
Area *area_reuse(void);
/* The calling thread counts there until it ends. False if it cannot. */
bool area_enter(Area *area);
/* Gives up a claim that no thread will use. */
void area_release(Area *area);
/* 0 while a thread may count there, and for NULL. Otherwise a number that stays until one has. */
uint64_t area_rest(const Area *area);
bool areas_are_recalled(void);
/* Whether the program has set the calling thread's base, for a purpose of its own. */
bool base_is_foreign(void);
/* Takes the calling thread back to the base 0. False if it was in no area. */
bool area_leave(void);

/* These are called under the runtime's lock. `modules` holds LoadedModule. */

/* Makes and claims one; NULL if there can be no more. */
Area *area_add(Scratch *modules);
/* Gives each area the module that is the last of them. False if they must be recalled. */
bool areas_add_module(Scratch *modules);
void areas_recall(void);
/* The child has the base 0, and none of its parent's areas. */
void areas_after_fork(Scratch *modules);

/* run_threads.c, for areas.c: makes a new part of the run for this entry, and maps it there. */
bool run_add_area_part(LoadedModule *entry);

#endif
