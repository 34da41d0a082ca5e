/* SPDX-License-Identifier: MIT */
/* The address space is cut into chunks, whose shadow is mapped when a store first needs it:
 *
 *     chunks[address / CHUNK] ---> | a cell for each 4 bytes | a list of pieces for each 16 |
 *
 * Threads that do not race for a member do not race for its cell or piece either. Those that do may
 * see another store's, which the check of the value then turns down.
 */
#include "rt/linux/shadow.h"

#include <string.h>
#include <sys/mman.h>

#include "rt/linux/guest.h"
#include "rt/linux/links.h"

enum {
    CELL = sizeof(uint32_t),
    CELL_BITS = 32,
    SPLIT = 1, /* in a cell: see its pieces */
    CELLS_PER_LIST = 4,
    CHUNK = SHADOW_CHUNK,
    CHUNK_COUNT = SHADOW_CHUNKS,
    LISTS = CHUNK + 64, /* where they start; an access that is not aligned may spill over */
    CHUNK_BYTES = LISTS + CHUNK / CELLS_PER_LIST,
    PIECES_PER_BLOCK = 1 << 16,
    BLOCK_COUNT = 1 << 14,
    WIPED_AT_ONCE = 1 << 16 /* a multiple of any page size */
};

/* The bits of one cell that one store wrote. A piece stays in its list for good. */
typedef struct {
    uint32_t next : 30;
    uint32_t cell : 2; /* among those of the list */
    uint32_t bits;     /* 0 if it is free */
    uint32_t id, value;
} Piece;

/* A hash set. One that is half full is copied to a larger one, and stays for those who read it. */
typedef struct {
    size_t mask, count;
    uint32_t ids[];
} Stores;

static uint8_t **chunks;
static Piece *blocks[BLOCK_COUNT];
static uint64_t piece_count;
static Stores *stores;

#define PEEK(word) __atomic_load_n(&(word), __ATOMIC_RELAXED)
#define POKE(word, value) __atomic_store_n(&(word), value, __ATOMIC_RELAXED)
#define FLATTENED __attribute__((flatten))
#define RARELY(test) __builtin_expect(!!(test), 0)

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

/* Gives `*place`, which is mapped if it was NULL and there is room. */
static __attribute__((noinline)) void *map_once(void **place, size_t size)
{
    KEEP_ERRNO;
    static bool has_failed;
    void *found = NULL, *made = PEEK(has_failed) ? NULL : map_sparse(size);
    if (!made) {
        POKE(has_failed, true);
        links_give_up(ENOMEM);
    } else if (!__atomic_compare_exchange_n(place, &found, made, false, __ATOMIC_SEQ_CST,
                                            __ATOMIC_SEQ_CST)) {
        sys_unmap(made, size);
    }
    return LOAD(*place);
}

/* The ids of stores */

static uint32_t *place_of_store(Stores *set, uint32_t id)
{
    size_t at = id & set->mask;
    while (PEEK(set->ids[at]) && PEEK(set->ids[at]) != id)
        at = (at + 1) & set->mask;
    return &set->ids[at];
}

static bool is_store(uint32_t id)
{
    return id && PEEK(*place_of_store(LOAD(stores), id)) == id;
}

static void add_store(Stores *set, uint32_t id)
{
    uint32_t *place = place_of_store(set, id);
    set->count += *place != id;
    POKE(*place, id);
}

Problem shadow_add_stores(const uint8_t *ids, size_t count)
{
    if (!chunks && !(chunks = map_sparse(CHUNK_COUNT * sizeof *chunks)))
        return errno;
    size_t needed = 2 * ((stores ? stores->count : 0) + count), room = 512;
    while (room <= needed)
        room *= 2;
    if (!stores || room > stores->mask + 1) {
        Stores *larger = sys_map(NULL, sizeof *larger + room * sizeof(uint32_t), -1, 0);
        if (!larger)
            return errno;
        larger->mask = room - 1;
        for (size_t i = 0; stores && i <= stores->mask; i++)
            add_store(larger, stores->ids[i]);
        STORE(stores, larger);
    }
    for (size_t i = 0; i < count; i++) {
        uint32_t id;
        memcpy(&id, ids + i * sizeof id, sizeof id);
        add_store(stores, id);
    }
    return 0;
}

uint8_t *const *shadow_chunks(void)
{
    return chunks;
}

/* Cells */

static inline uint8_t **chunk_place(uint64_t address)
{
    return &chunks[address / CHUNK % CHUNK_COUNT];
}

/* NULL if nothing in its chunk was ever stored. */
static inline void *find_cell(uint64_t address)
{
    uint8_t *chunk = PEEK(*chunk_place(address));
    return chunk ? chunk + address % CHUNK : NULL;
}

/* NULL for want of memory. */
static inline void *make_cell(uint64_t address)
{
    uint8_t *chunk = PEEK(*chunk_place(address));
    if (RARELY(!chunk) && !(chunk = map_once((void **)chunk_place(address), CHUNK_BYTES)))
        return NULL;
    return chunk + address % CHUNK;
}

static uint32_t program_word(uint64_t address)
{
    return PEEK(*(const uint32_t *)address);
}

static __attribute__((noinline)) void add_if_store(uint64_t word)
{
    if (is_store(link_source(word)))
        links_add(word);
}

static inline void credit(uint32_t source, uint32_t sink)
{
    if (RARELY(!is_recorded(link_word(source, sink))))
        add_if_store(link_word(source, sink));
}

/* Pieces. The address is that of a cell that exists. */

static uint32_t *list_of(uint64_t address)
{
    return (uint32_t *)(PEEK(*chunk_place(address)) + LISTS) +
           address % CHUNK / CELL / CELLS_PER_LIST;
}

static Piece *piece_at(uint32_t number)
{
    return number ? &blocks[number / PIECES_PER_BLOCK][number % PIECES_PER_BLOCK] : NULL;
}

#define EACH_PIECE(piece, address)                                                                 \
    for (Piece * (piece) = piece_at(__atomic_load_n(list_of(address), __ATOMIC_ACQUIRE)); (piece); \
         (piece) = piece_at((piece)->next))                                                        \
        if ((piece)->cell == (address) / CELL % CELLS_PER_LIST)

static bool swap_half(uint32_t *word, uint32_t old, uint32_t new)
{
    return __atomic_compare_exchange_n(word, &old, new, false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);
}

static __attribute__((noinline)) void add_piece(uint64_t address, Piece made)
{
    uint64_t number = __atomic_add_fetch(&piece_count, 1, __ATOMIC_RELAXED);
    if (number / PIECES_PER_BLOCK >= BLOCK_COUNT) {
        links_give_up(ENOMEM);
        return;
    }
    Piece **block = &blocks[number / PIECES_PER_BLOCK];
    if (!LOAD(*block) && !map_once((void **)block, PIECES_PER_BLOCK * sizeof(Piece)))
        return;
    made.cell = address / CELL % CELLS_PER_LIST;
    do {
        made.next = LOAD(*list_of(address));
        *piece_at(number) = made;
    } while (!swap_half(list_of(address), made.next, number));
}

static void drop_bits(uint64_t address, uint32_t bits)
{
    EACH_PIECE (piece, address)
        if (PEEK(piece->bits) & bits)
            __atomic_fetch_and(&piece->bits, ~bits, __ATOMIC_RELAXED);
}

static void put_piece(uint64_t address, Piece made)
{
    Piece *own = NULL;
    EACH_PIECE (piece, address)
        if (PEEK(piece->bits) == made.bits && (own = piece))
            break;
    if (!own) {
        drop_bits(address, made.bits);
        EACH_PIECE (piece, address)
            if (!own && PEEK(piece->bits) == 0 && swap_half(&piece->bits, 0, made.bits))
                own = piece;
    }
    if (!own) {
        add_piece(address, made);
        return;
    }
    POKE(own->value, made.value);
    POKE(own->id, made.id);
}

/* One cell's share of an access. */
typedef struct {
    uint64_t address;
    uint32_t bits, value;
    uint64_t id; /* may have MEMBER_IS_VOLATILE */
} Share;

/* The store that wrote all of a cell that is not split; 0 if that is not known. */
static uint32_t writer_of(uint32_t cell, Share share)
{
    return cell && !(share.id & MEMBER_IS_VOLATILE) ? cell ^ program_word(share.address) : 0;
}

static inline void load_share(Share share)
{
    uint32_t *place = find_cell(share.address), cell = place ? PEEK(*place) : 0;
    if (cell == SPLIT) {
        EACH_PIECE (piece, share.address) {
            uint32_t bits = PEEK(piece->bits) & share.bits;
            if (bits && !((PEEK(piece->value) ^ share.value) & bits))
                record_link(PEEK(piece->id), share.id);
            if (bits == share.bits)
                return;
        }
    } else if (cell) {
        credit(share.bits == UINT32_MAX ? cell ^ share.value : writer_of(cell, share), share.id);
    }
}

static void store_share(Share share)
{
    uint32_t *place = make_cell(share.address);
    if (!place)
        return;
    if (share.bits == UINT32_MAX) {
        POKE(*place, (uint32_t)share.id ^ share.value);
        return;
    }
    uint32_t cell = PEEK(*place);
    if (cell != SPLIT) {
        uint32_t writer = writer_of(cell, share);
        drop_bits(share.address, UINT32_MAX);
        if (is_store(writer))
            put_piece(share.address,
                      (Piece){.bits = ~share.bits, .id = writer, .value = cell ^ writer});
        STORE(*place, SPLIT);
    }
    put_piece(share.address, (Piece){.bits = share.bits, .id = share.id, .value = share.value});
}

/* The program's memory may be gone by now, so the rest of a whole cell cannot be kept. */
static void forget_share(Share share)
{
    uint32_t *place = find_cell(share.address), cell = place ? PEEK(*place) : 0;
    if (cell == SPLIT && share.bits != UINT32_MAX)
        drop_bits(share.address, share.bits);
    else if (cell)
        POKE(*place, 0);
}

typedef void ShareAction(Share share);

static inline void on_bits(ShareAction *act, uint64_t address, uint64_t value, uint64_t id,
                           uint64_t range)
{
    uint64_t first = address % CELL * 8 + (range >> 32);
    address += first / CELL_BITS * CELL - address % CELL;
    unsigned shift = first % CELL_BITS;
    for (unsigned left = (uint32_t)range; left > 0; address += CELL, shift = 0) {
        unsigned count = left < CELL_BITS - shift ? left : CELL_BITS - shift;
        uint32_t bits = UINT32_MAX >> (CELL_BITS - count) << shift;
        act((Share){address, bits, (uint32_t)value << shift & bits, id});
        value >>= count;
        left -= count;
    }
}

static inline void on_bytes(ShareAction *act, uint64_t address, uint64_t size, uint64_t id)
{
    for (uint64_t end = address + size, count; address < end; address += count) {
        count = CELL - address % CELL < end - address ? CELL - address % CELL : end - address;
        uint32_t value = 0;
        if (count == CELL)
            value = program_word(address);
        for (uint64_t i = 0; count < CELL && i < count; i++)
            value |= (uint32_t)((const uint8_t *)address)[i] << 8 * i;
        on_bits(act, address, value, id, 8 * count);
    }
}

/* The hooks */

void shadow_load_4(uint64_t address, uint64_t value, uint64_t id)
{
    const uint32_t *place = find_cell(address);
    uint32_t cell = place ? PEEK(*place) : 0;
    if (RARELY(cell == SPLIT))
        shadow_load_bits(address, value, id, CELL_BITS);
    else if (cell)
        credit(cell ^ value, id);
}

void shadow_load_8(uint64_t address, uint64_t value, uint64_t id)
{
    const uint64_t *place = find_cell(address);
    uint64_t cells = place ? PEEK(*place) : 0, ids = cells ^ value;
    if (cells && (uint32_t)ids == ids >> CELL_BITS)
        credit(ids, id);
}

void shadow_store_4(uint64_t address, uint64_t value, uint64_t id)
{
    uint32_t *place = make_cell(address);
    if (place)
        POKE(*place, (uint32_t)(id ^ value));
}

void shadow_store_8(uint64_t address, uint64_t value, uint64_t id)
{
    uint64_t *place = make_cell(address);
    if (place)
        POKE(*place, (id << CELL_BITS | (uint32_t)id) ^ value);
}

FLATTENED void shadow_load_bits(uint64_t address, uint64_t value, uint64_t id, uint64_t range)
{
    on_bits(load_share, address, value, id, range);
}

FLATTENED void shadow_store_bits(uint64_t address, uint64_t value, uint64_t id, uint64_t range)
{
    on_bits(store_share, address, value, id, range);
}

/* Whether the bytes are whole cells of one chunk, as those of most structures are. */
static inline bool are_cells(uint64_t address, uint64_t size)
{
    return (address | size) % CELL == 0 && size <= CHUNK - address % CHUNK;
}

static FLATTENED __attribute__((noinline)) void load_in_shares(uint64_t address, uint64_t size,
                                                               uint64_t id)
{
    on_bytes(load_share, address, size, id);
}

void shadow_load_bytes(uint64_t address, uint64_t size, uint64_t id)
{
    if (RARELY(!are_cells(address, size))) {
        load_in_shares(address, size, id);
        return;
    }
    const uint32_t *cells = find_cell(address);
    uint32_t last = 0;
    for (uint64_t at = 0; cells && at < size; at += CELL) {
        uint32_t cell = PEEK(cells[at / CELL]);
        if (RARELY(cell == SPLIT))
            load_in_shares(address + at, CELL, id);
        else if (cell && (cell ^= program_word(address + at)) != last)
            credit(last = cell, id);
    }
}

void shadow_store_bytes(uint64_t address, uint64_t size, uint64_t id)
{
    on_bytes(store_share, address, size, id);
}

/* Cells of one chunk. One that is 0 is not written, since that might cost a page. */
static void forget_cells(uint32_t *cells, uint32_t *end)
{
    uint32_t *first_page = (uint32_t *)round_up((uintptr_t)cells, WIPED_AT_ONCE);
    size_t wiped = first_page < end ? (end - first_page) * CELL / WIPED_AT_ONCE * WIPED_AT_ONCE : 0;
    if (wiped > 0) {
        KEEP_ERRNO;
        wiped = sys_call(SYS_madvise, first_page, wiped, (long)MADV_DONTNEED) == 0 ? wiped : 0;
    }
    for (; cells < end; cells++) {
        cells += cells == first_page ? wiped / CELL : 0;
        if (cells < end && PEEK(*cells))
            POKE(*cells, 0);
    }
}

static __attribute__((noinline)) void forget_range(uint64_t address, uint64_t size)
{
    uint64_t head = -address % CELL < size ? -address % CELL : size, tail = (size - head) % CELL;
    uint64_t end = address + size - tail;
    on_bits(forget_share, address, 0, 0, 8 * head);
    on_bits(forget_share, end, 0, 0, 8 * tail);
    for (uint64_t at = address + head, next; at < end; at = next) {
        next = end / CHUNK == at / CHUNK ? end : at - at % CHUNK + CHUNK;
        uint32_t *cells = find_cell(at);
        if (cells)
            forget_cells(cells, cells + (next - at) / CELL);
    }
}

/* An allocation that failed has the address 0, and may have any size. */
void shadow_forget(uint64_t address, uint64_t size)
{
    if (are_cells(address, size) && size < WIPED_AT_ONCE) {
        uint32_t *cells = address ? find_cell(address) : NULL;
        for (uint64_t i = 0; cells && i < size / CELL; i++)
            if (PEEK(cells[i]))
                POKE(cells[i], 0);
        return;
    }
    if (address % (2 * (uint64_t)CELL) + size <= 2 * (uint64_t)CELL) {
        const uint64_t *cells = find_cell(address - address % (2 * (uint64_t)CELL));
        if (!cells || !PEEK(*cells))
            return;
    }
    if (address && size < (uint64_t)CHUNK * CHUNK_COUNT)
        forget_range(address, size);
}

void shadow_forget_bits(uint64_t address, uint64_t value, uint64_t id, uint64_t range)
{
    on_bits(forget_share, address, value, id, range);
}

void shadow_forget_text(uint64_t text)
{
    if (text)
        shadow_forget(text, strlen((const char *)text) + 1);
}
