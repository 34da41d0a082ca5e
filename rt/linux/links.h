/* SPDX-License-Identifier: MIT */
/* The links of this process (rt/format/coupling.h): a hash table in pages of the database.
 *
 * It is stored as the pages of a module that has no units. So it survives a crash as counters do,
 * and a boundary between tests takes its words and clears them as it does flags. */
#ifndef BLKFLOW_LINUX_LINKS_H
#define BLKFLOW_LINUX_LINKS_H

#include "rt/format/coupling.h"
#include "rt/linux/modules.h"

typedef struct {
    uint64_t *words;
    uint64_t mask; /* their number, less one */
} LinkTable;

/* The latest; NULL while there is none. */
extern LinkTable *link_table __attribute__((visibility("hidden")));

/* Any thread, signal handler or detour may call these three. */

void links_add(uint64_t word);

/* It looks only where most links are. */
static inline bool is_recorded(uint32_t source, uint32_t sink)
{
    const LinkTable *table = __atomic_load_n(&link_table, __ATOMIC_ACQUIRE);
    uint64_t word = link_word(source, sink);
    return table && __atomic_load_n(&table->words[word & table->mask], __ATOMIC_RELAXED) == word;
}

static inline void record_link(uint32_t source, uint32_t sink)
{
    if (!is_recorded(source, sink))
        links_add(link_word(source, sink));
}

/* Says, once, that links have been lost. */
void links_give_up(Problem problem);

/* guest_enter for a probe, whose thread may hold a lock that a handler of fork waits for while that
 * holds ours. False if it has given up instead. */
bool links_lock(void);

/* These are called under the runtime's lock. */

/* Makes the first table, unless that is there. */
Problem links_start(void);
/* For SHARED_CACHE. It is stored like the table, so that a boundary clears it too. */
Problem links_make_cache(size_t site_count, uint64_t **cache);
/* Whether the entry is one that a child does not take along. */
static inline bool is_table_of_links(const LoadedModule *module)
{
    return module->holds_links && !module->is_cache;
}
/* In a child that has a run of its own, but whose modules have not yet moved there. */
void links_leave_parent(void);
/* Once they have. */
void links_after_fork(void);

#endif
