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

/* A full table gives way to a larger one that starts empty. None is ever unmapped. */
extern const LinkTable *link_table __attribute__((visibility("hidden")));

/* Most links are where this looks, and then there is nothing to do. */
static inline bool is_recorded(uint64_t word)
{
    const LinkTable *table = __atomic_load_n(&link_table, __ATOMIC_ACQUIRE);
    return __atomic_load_n(&table->words[word & table->mask], __ATOMIC_RELAXED) == word;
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

/* These are called under the runtime's lock. */

/* Makes the first table, unless there is one. */
void links_start(void);
/* In a child that has a run of its own, but whose modules have not yet moved there. */
void links_leave_parent(void);
/* Once they have. */
void links_after_fork(void);

#endif
