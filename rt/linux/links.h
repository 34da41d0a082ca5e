/* SPDX-License-Identifier: MIT */
/* The links of this process (rt/format/coupling.h): a hash table in pages of the database.
 *
 * It is stored as the pages of a module that has no units. So it survives a crash as counters do,
 * and a boundary between tests takes its words and clears them as it does flags. */
#ifndef BLKFLOW_LINUX_LINKS_H
#define BLKFLOW_LINUX_LINKS_H

#include "rt/format/coupling.h"
#include "rt/linux/modules.h"

/* A cache before that table, which probes look into themselves. It is stored in the same way, so
 * that a boundary clears it too. NULL until links_start. */
extern uint64_t *recent_links __attribute__((visibility("hidden")));

static inline bool is_recorded(uint64_t word)
{
    return __atomic_load_n(&recent_links[word % RECENT_LINKS], __ATOMIC_RELAXED) == word;
}

/* Any thread or signal handler may call it. */
void links_add(uint64_t word);

static inline void record_link(uint32_t source, uint32_t sink)
{
    if (__builtin_expect(!is_recorded(link_word(source, sink)), 0))
        links_add(link_word(source, sink));
}

/* Says, once, that links have been lost. */
void links_give_up(Problem problem);

/* guest_enter for a probe, whose thread may hold a lock that a handler of fork waits for while that
 * holds ours. False if it has given up instead. */
bool links_lock(void);

/* These are called under the runtime's lock. */

/* Makes the cache and the first table, unless they are there. */
Problem links_start(void);
/* Whether the entry is one that a child does not take along. */
static inline bool is_table_of_links(const LoadedModule *module)
{
    return module->holds_links && (uint64_t *)module->pages != recent_links;
}
/* In a child that has a run of its own, but whose modules have not yet moved there. */
void links_leave_parent(void);
/* Once they have. */
void links_after_fork(void);

#endif
