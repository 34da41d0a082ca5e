/* SPDX-License-Identifier: MIT */
#include "rt/linux/detours.h"

#include "rt/linux/shadow.h"

#include <string.h>

#include "rt/linux/cells.h"
#include "rt/linux/guest.h"
#include "rt/linux/links.h"
#include "rt/linux/pieces.h"

enum {
    CELL_BITS = 32,
    FEW_BYTES = 256
};

/* A hash set. One that is half full is copied to a larger one, and stays for those who read it. */
typedef struct {
    size_t mask, count;
    uint32_t ids[];
} Stores;

static Stores *stores;

#define FLATTENED __attribute__((flatten))
#define RARELY(test) __builtin_expect(!!(test), 0)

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

/* Cells */

static uint32_t program_word(uint64_t address)
{
    return PEEK(*(const uint32_t *)address);
}

bool shadow_is_plain(uint64_t address, uint64_t size)
{
    bool is_plain = direct_cells && address % CELL == 0;
    for (uint64_t at = 0; is_plain && at < size; at += CELL)
        is_plain = PEEK(*(uint32_t *)find_cell(address + at)) != SPLIT_CELL;
    return is_plain;
}

/* The store that has a cell to itself, if that is known from these bits of the program's word.
 * Otherwise it has no bits. */
static inline Share owner_of(uint64_t address, uint32_t cell, uint32_t word, uint32_t known)
{
    if (known == UINT32_MAX && is_store(cell ^ word))
        return (Share){address, UINT32_MAX, word, cell ^ word};
    for (unsigned count = 8; count <= 16; count += 8) {
        uint32_t bits = (1U << count) - 1, id = cell ^ (word & bits) ^ lone_mark(count);
        if ((known & bits) == bits && is_store(id))
            return (Share){address, bits, word & bits, id};
    }
    return (Share){0};
}

static inline void load_share(Share share)
{
    uint32_t *place = find_cell(share.address), cell = place ? PEEK(*place) : 0;
    if (cell == SPLIT_CELL) {
        pieces_load(&share);
    } else if (cell && !(share.bits == UINT32_MAX && is_recorded(cell ^ share.value, share.id))) {
        uint32_t rest = share.id & MEMBER_IS_VOLATILE ? 0 : ~share.bits;
        uint32_t word = share.value | (rest ? program_word(share.address) & rest : 0);
        Share owner = owner_of(share.address, cell, word, share.bits | rest);
        if (owner.bits & share.bits)
            record_link(owner.id, share.id);
    }
}

/* Its bytes may still have the stores of an earlier time at which it was split. A neighbour's
 * thread may split it at the same moment, and then one of the two stores can be lost. */
static __attribute__((noinline)) void split_cell(uint32_t *place, uint32_t cell, Share share)
{
    Share owner = cell && !(share.id & MEMBER_IS_VOLATILE)
                      ? owner_of(share.address, cell, program_word(share.address), UINT32_MAX)
                      : (Share){0};
    pieces_store(&(Share){share.address, ~owner.bits, 0, 0});
    if (owner.bits)
        pieces_store(&owner);
    STORE(*place, SPLIT_CELL);
}

static inline void store_share(Share share)
{
    uint32_t *place = make_cell(share.address);
    if (place && share.bits == UINT32_MAX) {
        POKE(*place, (uint32_t)share.id ^ share.value);
    } else if (place) {
        uint32_t cell = PEEK(*place);
        if (cell != SPLIT_CELL)
            split_cell(place, cell, share);
        pieces_store(&share);
    }
}

/* The program's memory may be gone by now, so the rest of a whole cell cannot be kept. */
static inline void forget_share(Share share)
{
    uint32_t *place = find_cell(share.address), cell = place ? PEEK(*place) : 0;
    if (cell == SPLIT_CELL && share.bits != UINT32_MAX)
        pieces_store(&(Share){share.address, share.bits, 0, 0});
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
    if ((uint32_t)range - 1 < CELL_BITS - shift) {
        uint32_t bits = UINT32_MAX >> (CELL_BITS - (uint32_t)range) << shift;
        act((Share){address, bits, (uint32_t)value << shift & bits, id});
        return;
    }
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

FLATTENED void shadow_load_4(uint64_t address, uint64_t value, uint64_t id)
{
    on_bits(load_share, address, value, id, CELL_BITS);
}

void shadow_load_8(uint64_t address, uint64_t value, uint64_t id)
{
    const uint64_t *place = find_cell(address);
    uint64_t cells = place ? PEEK(*place) : 0, ids = cells ^ value;
    if (cells && (uint32_t)ids == ids >> CELL_BITS && is_store(ids))
        record_link(ids, id);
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

bool shadow_load_narrow(uint64_t address, uint64_t value, uint64_t id, uint64_t bits)
{
    unsigned shift = address % CELL * 8;
    uint32_t own = ((1U << bits) - 1) << shift;
    const uint32_t *cell = find_cell(address - address % CELL);
    if (direct_cells && shift + bits <= CELL_BITS && PEEK(*cell) == SPLIT_CELL)
        return pieces_load(&(Share){address - address % CELL, own, value << shift & own, id});
    return shadow_load_lone(address, value % (1U << bits), id, bits);
}

bool shadow_load_lone(uint64_t address, uint64_t value, uint64_t id, uint64_t bits)
{
    shadow_load_bits(address, value, id, bits);
    return shadow_is_plain(address, CELL) &&
           is_store(PEEK(*(uint32_t *)find_cell(address)) ^ value ^ lone_mark(bits));
}

/* A cell is split only if the memory has served as another type, whose members may still be read.
 */
void shadow_store_lone(uint64_t address, uint64_t value, uint64_t id, uint64_t bits)
{
    uint32_t *place = make_cell(address);
    if (place && (PEEK(*place) == SPLIT_CELL || address % CELL != 0))
        shadow_store_bits(address, value, id, bits);
    else if (place)
        POKE(*place, (uint32_t)(id ^ value % (1U << bits)) ^ lone_mark(bits));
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

FLATTENED void shadow_load_bytes(uint64_t address, uint64_t size, uint64_t id)
{
    if (RARELY(!are_cells(address, size))) {
        on_bytes(load_share, address, size, id);
        return;
    }
    const uint32_t *cells = find_cell(address);
    for (uint64_t at = 0; cells && at < size; at += CELL)
        if (PEEK(cells[at / CELL]))
            load_share((Share){address + at, UINT32_MAX, program_word(address + at), id});
}

FLATTENED void shadow_store_bytes(uint64_t address, uint64_t size, uint64_t id)
{
    on_bytes(store_share, address, size, id);
}

static inline bool are_zero(const uint32_t *cells, uint64_t bytes)
{
    for (uint64_t at = 0; at < bytes; at += CELL)
        if (PEEK(cells[at / CELL]))
            return false;
    return true;
}

/* An allocation that failed has the address 0, and may have any size. */
FLATTENED void shadow_forget(uint64_t address, uint64_t size)
{
    if (!address || size >= (uint64_t)CHUNK * CHUNK_COUNT)
        return;
    if (direct_cells && size <= FEW_BYTES &&
        are_zero(find_cell(address - address % CELL), address % CELL + size))
        return;
    uint64_t head = -address % CELL < size ? -address % CELL : size, tail = (size - head) % CELL;
    uint64_t end = address + size - tail;
    if (head)
        on_bits(forget_share, address, 0, 0, 8 * head);
    if (tail)
        on_bits(forget_share, end, 0, 0, 8 * tail);
    for (uint64_t at = address + head, next; at < end; at = next) {
        next = end / CHUNK == at / CHUNK ? end : at - at % CHUNK + CHUNK;
        uint32_t *cells = find_cell(at);
        if (cells)
            wipe_cells(cells, cells + (next - at) / CELL);
    }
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
