/* SPDX-License-Identifier: MIT */
/* Threads that do not race for a member do not race for its bytes or its piece either. Those that
 * do may see another store's, which the check of the value then turns down. Nothing is ever freed.
 */
#include "rt/linux/detours.h"

#include "rt/linux/pieces.h"

#include "rt/linux/cells.h"
#include "rt/linux/guest.h"
#include "rt/linux/links.h"

enum {
    IN_PIECES = 1, /* for the id of a byte */
    WORDS_PER_BLOCK = 1 << 18,
    BLOCK_COUNT = 1 << 14
};

typedef struct {
    ByteGroup bytes;
    uint32_t pieces;
} Group;

/* The bits of one cell that one store wrote, if those are not whole bytes. */
typedef struct {
    uint32_t next, cell; /* among those of the group */
    uint32_t bits;       /* 0 if it is free */
    uint32_t id, value;
} Piece;

/* Groups and pieces go by the number of their first word here. No store is in the group 0. */
static uint32_t *blocks[BLOCK_COUNT];
static uint64_t word_count = sizeof(Group) / sizeof(uint32_t);

static void *object_at(uint32_t number)
{
    if (direct_cells)
        return number ? (uint32_t *)(direct_cells + DIRECT_GROUPS) + number : NULL;
    return number ? &blocks[number / WORDS_PER_BLOCK][number % WORDS_PER_BLOCK] : NULL;
}

/* 0 for want of memory. A block has room for the object that starts at its end. */
static __attribute__((noinline)) uint32_t allocate(size_t size)
{
    uint64_t number = __atomic_fetch_add(&word_count, size / sizeof(uint32_t), __ATOMIC_RELAXED);
    if (number / WORDS_PER_BLOCK >= BLOCK_COUNT) {
        links_give_up(ENOMEM);
        return 0;
    }
    void **block = (void **)&blocks[number / WORDS_PER_BLOCK];
    return direct_cells || map_once(block, WORDS_PER_BLOCK * sizeof(uint32_t) + sizeof(Group))
               ? number
               : 0;
}

static bool swap_half(uint32_t *word, uint32_t old, uint32_t new)
{
    return __atomic_compare_exchange_n(word, &old, new, false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);
}

static inline Group *find_group(uint64_t address)
{
    const uint32_t *number = group_number(address);
    return number ? object_at(LOAD(*number)) : NULL;
}

static __attribute__((noinline)) Group *make_group(uint64_t address)
{
    if (make_cell(address))
        swap_half(group_number(address), 0, allocate(sizeof(Group)));
    return find_group(address);
}

static inline unsigned cell_in_group(const Share *share)
{
    return share->address / CELL % CELLS_PER_GROUP;
}

#define EACH_PIECE(piece, group, share)                                                            \
    for (Piece * (piece) = object_at(LOAD((group)->pieces)); (piece);                              \
         (piece) = object_at((piece)->next))                                                       \
        if ((piece)->cell == cell_in_group(share))

static void drop_pieces(Group *group, const Share *share)
{
    EACH_PIECE (piece, group, share)
        if (PEEK(piece->bits) & share->bits)
            __atomic_fetch_and(&piece->bits, ~share->bits, __ATOMIC_RELAXED);
}

static void put_piece(Group *group, const Share *share)
{
    Piece *own = NULL;
    EACH_PIECE (piece, group, share)
        if (PEEK(piece->bits) == share->bits && (own = piece))
            break;
    if (!own) {
        drop_pieces(group, share);
        EACH_PIECE (piece, group, share)
            if (!own && PEEK(piece->bits) == 0 && swap_half(&piece->bits, 0, share->bits))
                own = piece;
    }
    if (own) {
        POKE(own->value, share->value);
        POKE(own->id, share->id);
        return;
    }
    uint32_t number = allocate(sizeof *own);
    if (!(own = object_at(number)))
        return;
    *own = (Piece){0, cell_in_group(share), share->bits, share->id, share->value};
    do
        own->next = LOAD(group->pieces);
    while (!swap_half(&group->pieces, own->next, number));
}

static inline uint32_t bits_of_byte(unsigned byte)
{
    return UINT32_C(0xff) << 8 * byte;
}

static inline uint32_t values_of(const Group *group, unsigned cell)
{
    return PEEK(((const uint32_t *)group->bytes.values)[cell]);
}

/* What a byte's earlier store keeps of it becomes a piece too. */
static __attribute__((noinline)) void store_bit_field(Group *group, const Share *share)
{
    unsigned cell = cell_in_group(share);
    for (unsigned byte = 0; byte < CELL; byte++) {
        uint32_t *place = &group->bytes.ids[cell * CELL + byte], id = PEEK(*place);
        if (!(share->bits & bits_of_byte(byte)) || id == IN_PIECES)
            continue;
        Share whole = {share->address, bits_of_byte(byte), values_of(group, cell), id};
        if (id)
            put_piece(group, &whole);
        else
            drop_pieces(group, &whole);
        POKE(*place, IN_PIECES);
    }
    if ((uint32_t)share->id)
        put_piece(group, share);
    else
        drop_pieces(group, share);
}

void pieces_store(const Share *share)
{
    Group *group = find_group(share->address);
    if (!group && (!(uint32_t)share->id || !(group = make_group(share->address))))
        return;
    if ((share->bits & 0x01010101) * 0xff != share->bits) {
        store_bit_field(group, share);
        return;
    }
    unsigned first = cell_in_group(share) * CELL;
    for (uint32_t left = share->bits & 0x01010101; left; left &= left - 1) {
        unsigned byte = __builtin_ctz(left) / 8;
        POKE(group->bytes.values[first + byte], share->value >> 8 * byte);
        POKE(group->bytes.ids[first + byte], share->id);
    }
}

static __attribute__((noinline)) void load_pieces(const Group *group, const Share *share,
                                                  uint32_t wanted)
{
    EACH_PIECE (piece, group, share) {
        uint32_t bits = PEEK(piece->bits) & wanted;
        if (bits && !((PEEK(piece->value) ^ share->value) & bits))
            record_link(PEEK(piece->id), share->id);
    }
}

/* Neighbours with the same store are one value. */
bool pieces_load(const Share *share)
{
    const Group *group = find_group(share->address);
    if (!group)
        return false;
    unsigned cell = cell_in_group(share);
    const uint32_t *ids = &group->bytes.ids[(size_t)cell * CELL];
    uint32_t changed = values_of(group, cell) ^ share->value, in_pieces = 0;
    for (uint32_t left = share->bits, bits; left; left &= ~bits) {
        unsigned byte = __builtin_ctz(left) / 8;
        uint32_t id = PEEK(ids[byte]);
        for (bits = bits_of_byte(byte);
             ++byte < CELL && left & bits_of_byte(byte) && PEEK(ids[byte]) == id;)
            bits |= bits_of_byte(byte);
        if (id == IN_PIECES)
            in_pieces |= bits & left;
        else if (id && !(changed & bits & left))
            record_link(id, share->id);
    }
    if (in_pieces)
        load_pieces(group, share, in_pieces);
    return !in_pieces && !(changed & share->bits);
}
