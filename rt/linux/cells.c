/* SPDX-License-Identifier: MIT */
#include "rt/linux/detours.h"

#include "rt/linux/cells.h"

#include <sys/mman.h>

#include "rt/linux/guest.h"
#include "rt/linux/links.h"

enum {
    CHUNK_BYTES = CHUNK + 64 + CHUNK / CELLS_PER_GROUP,
    WIPED_AT_ONCE = 1 << 16, /* a multiple of any page size */
    LEAST_PAGE = 1 << 12,
    MARGINS = 2 * SHADOW_REACH
};

uint8_t **cell_chunks;
uint8_t *direct_cells;

/* Memory that costs nothing until it is written. */
static void *map_sparse(size_t size)
{
    long result = sys_call(SYS_mmap, NULL, size, (long)(PROT_READ | PROT_WRITE),
                           (long)(MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE), -1L, 0L);
    if (result == -1)
        return NULL;
    sys_call(SYS_madvise, result, size, (long)MADV_NOHUGEPAGE);
    sys_call(SYS_madvise, result, size, (long)MADV_DONTDUMP);
    return (void *)result;
}

Problem cells_start(void)
{
    if (cell_chunks || direct_cells)
        return 0;
    uint8_t *all = detour_entry() && flavour_can_reserve() ? map_sparse(DIRECT_MAPPING) : NULL;
    if (all)
        direct_cells = all + SHADOW_REACH;
    else
        cell_chunks = map_sparse(CHUNK_COUNT * sizeof *cell_chunks);
    return all || cell_chunks ? 0 : errno;
}

uintptr_t cells_for_fast_paths(void)
{
    static uint32_t *split;
    if (direct_cells)
        return (uintptr_t)direct_cells;
    if (!split && (split = map_sparse(MARGINS)))
        for (size_t i = 0; i < MARGINS / CELL; i++)
            split[i] = SPLIT_CELL;
    return split ? (uintptr_t)split + SHADOW_REACH : 0;
}

typedef struct {
    void *start;
    size_t size;
} Pages;

static bool has_failed;

static void map_at(void *data)
{
    const Pages *wanted = data;
    void *found = NULL, *made = map_sparse(wanted->size);
    if (!made) {
        POKE(has_failed, true);
        links_give_up(ENOMEM);
    } else if (!__atomic_compare_exchange_n((void **)wanted->start, &found, made, false,
                                            __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST)) {
        sys_unmap(made, wanted->size);
    }
}

void *map_once(void **place, size_t size)
{
    if (!LOAD(*place) && !PEEK(has_failed))
        leave_detour(map_at, &(Pages){place, size});
    return LOAD(*place);
}

uint8_t *make_chunk(uint64_t address)
{
    return map_once((void **)&cell_chunks[address / CHUNK % CHUNK_COUNT], CHUNK_BYTES);
}

/* The size becomes 0 if that fails. */
static void drop_pages(void *data)
{
    Pages *pages = data;
    if (sys_call(SYS_madvise, pages->start, pages->size, (long)MADV_DONTNEED) != 0)
        pages->size = 0;
}

/* A page of zeros is not written, since that would cost memory. */
static void zero_cells(uint32_t *cells, const uint32_t *end)
{
    typedef uint64_t __attribute__((aligned(CELL), may_alias)) Pair;
    for (const uint32_t *stop; cells < end; cells += stop - cells) {
        stop = (const uint32_t *)round_up((uintptr_t)(cells + 1), LEAST_PAGE);
        stop = stop < end ? stop : end;
        volatile Pair *pairs = (Pair *)(cells + (stop - cells) % 2), *last = (Pair *)stop;
        uint64_t any = PEEK(*cells);
        for (const volatile Pair *at = pairs; at < last; at++)
            any |= *at;
        if (any)
            POKE(*cells, 0);
        for (; any && pairs < last; pairs++)
            *pairs = 0;
    }
}

void wipe_cells(uint32_t *cells, uint32_t *end)
{
    uint32_t *first = (uint32_t *)round_up((uintptr_t)cells, WIPED_AT_ONCE);
    Pages whole = {first, first < end ? (end - first) * CELL / WIPED_AT_ONCE * WIPED_AT_ONCE : 0};
    if (whole.size > 0)
        leave_detour(drop_pages, &whole);
    if (whole.size > 0) {
        zero_cells(cells, first);
        cells = first + whole.size / CELL;
    }
    zero_cells(cells, end);
}
