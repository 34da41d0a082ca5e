/* SPDX-License-Identifier: MIT */
/* Where shadow memory (shadow.h) lies. The address space is cut into chunks, and each gets its
 * memory when a store first needs it:
 *
 *     chunks[address / CHUNK] ---> | a cell for each 4 bytes | the number of a group (pieces.c) for
 * each 16 |
 *
 * Fast paths have no time for that table. For them all is in one mapping instead, where an address
 * gives its cell modulo half the address space. No two addresses outside the mapping are equal in
 * that way.
 *
 *     | margin | cells | margin | numbers of groups | groups | */
#ifndef BLKFLOW_LINUX_CELLS_H
#define BLKFLOW_LINUX_CELLS_H

#include "rt/common/system.h"
#include "rt/format/coupling.h"

enum {
    CELL = sizeof(uint32_t),
    CELLS_PER_GROUP = 4,
    CHUNK = 1 << 25,
    CHUNK_COUNT = 1 << 23
};

#define DIRECT_BYTES (UINT64_C(1) << 46)
/* From the first cell. */
#define DIRECT_NUMBERS (DIRECT_BYTES + SHADOW_REACH)
#define DIRECT_GROUPS (DIRECT_NUMBERS + DIRECT_BYTES / CELLS_PER_GROUP)
#define DIRECT_MAPPING (SHADOW_REACH + DIRECT_GROUPS + (UINT64_C(1) << 34) + SHADOW_REACH)

#define PEEK(word) __atomic_load_n(&(word), __ATOMIC_RELAXED)
#define POKE(word, value) __atomic_store_n(&(word), value, __ATOMIC_RELAXED)

extern uint8_t **cell_chunks __attribute__((visibility("hidden")));
/* The first cell of that mapping, or NULL. */
extern uint8_t *direct_cells __attribute__((visibility("hidden")));

/* Under the runtime's lock, before the others. */
Problem cells_start(void);
/* Likewise: for SHARED_SHADOW; 0 for want of memory. */
uintptr_t cells_for_fast_paths(void);

/* preload_limits.c or linked_limits.c: whether the program's calls that limit or lock its memory
 * are safe from that mapping. */
bool flavour_can_reserve(void);

/* Any thread, signal handler or detour may call the others. */

/* Gives `*place`, which is mapped if it was NULL and there is room. */
void *map_once(void **place, size_t size);
/* NULL for want of memory. */
uint8_t *make_chunk(uint64_t address);
/* Zeroes cells of one chunk. */
void wipe_cells(uint32_t *cells, uint32_t *end);

static inline uint8_t *find_chunk(uint64_t address)
{
    return PEEK(cell_chunks[address / CHUNK % CHUNK_COUNT]);
}

/* NULL only if nothing in its chunk was ever stored. */
static inline void *find_cell(uint64_t address)
{
    if (direct_cells)
        return direct_cells + address % DIRECT_BYTES;
    uint8_t *chunk = find_chunk(address);
    return chunk ? chunk + address % CHUNK : NULL;
}

/* NULL for want of memory. */
static inline void *make_cell(uint64_t address)
{
    void *cell = find_cell(address);
    return cell || !make_chunk(address) ? cell : find_cell(address);
}

/* NULL if its cell is. An access that is not aligned may spill over the end of a chunk's cells. */
static inline uint32_t *group_number(uint64_t address)
{
    if (direct_cells)
        return (uint32_t *)(direct_cells + DIRECT_NUMBERS) +
               address % DIRECT_BYTES / CELL / CELLS_PER_GROUP;
    uint8_t *chunk = find_chunk(address);
    return chunk ? (uint32_t *)(chunk + CHUNK + 64) + address % CHUNK / CELL / CELLS_PER_GROUP
                 : NULL;
}

#endif
