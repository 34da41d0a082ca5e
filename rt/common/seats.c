/* SPDX-License-Identifier: MIT */
/* Seats and their slots.
 *
 *              seat_take, seat_publish           exit, exec, kill         the next seat_take
 *     empty ---------------------------> live ---------------------> left ------------------> empty
 *                                                                           writes records
 *
 * A seat changes hands by one atomic instruction, and only when its owner's lifeline proves that no
 * process has it mapped. All else in a seat and its slots has one writer. Nobody has to clean up
 * after an exit or a crash: whoever comes next settles what was left, and if that one is killed
 * half-way, so does the one after it.
 *
 * The search looks at a bounded number of seats, so it costs the same however many are live: those
 * that were taken last, which suits processes that follow one another, and the next few under a
 * clock hand, which comes to every seat in turn.
 */
#include "rt/common/seats.h"

#include <errno.h>
#include <linux/futex.h>

#include "rt/common/ring.h"

enum {
    CLOCK_STEPS = 4,
    MOST_LIVE_PASSED = 64 /* by seats_settle; the rest is left to the clock hand */
};

typedef struct {
    uint64_t offset; /* of its record */
    uint64_t capacity;
    SlotHeader header;
} OwnSlot;

#define FOR_EACH_SLOT(slot, own)                                                                   \
    for (OwnSlot * (slot) = (OwnSlot *)(own)->slots.bytes;                                         \
         (slot) && (uint8_t *)(slot) < (own)->slots.bytes + (own)->slots.size; (slot)++)

bool slot_encode(Scratch *words, PartHeader *part, ByteView pages)
{
    if (part->kind != PART_RING)
        return sparse_encode(words, (const uint64_t *)pages.bytes, pages.size / sizeof(uint64_t));
    part->kind = PART_TRACE;
    return ring_pack(words, pages);
}

bool slot_read(const Store *store, uint64_t offset, const RecordHeader *record, SlotHeader *slot)
{
    return record->kind == RECORD_SLOT &&
           sys_read_at(store->fd, slot, sizeof *slot, slot_header_offset(offset)) == 0 &&
           slot_header_valid(slot, record, offset);
}

static Problem write_slot_header(const Store *store, OwnSlot *slot, SlotHeader header)
{
    header.pages = slot->header.pages;
    header.check = slot_header_check(&header);
    Problem problem =
        sys_write_at(store->fd, &header, sizeof header, slot_header_offset(slot->offset));
    if (!problem)
        slot->header = header;
    return problem;
}

static Problem write_part(Store *store, const SlotHeader *slot)
{
    uint8_t *pages = sys_map(NULL, slot->size, store->fd, slot->pages);
    if (!pages)
        return errno;
    Scratch words = {0};
    PartHeader part = slot->part;
    Problem problem = sys_lacks_room(pages, slot->size) ? ENOSPC
                      : slot_encode(&words, &part, (ByteView){pages, slot->size})
                          ? store_add_part(store, slot->run, part, view_of(&words))
                          : ENOMEM;
    scratch_free(&words);
    sys_unmap(pages, slot->size);
    return problem;
}

/* A kill between the two writes leaves the same thing twice, and readers take it once. */
static Problem settle_slot(Store *store, const Seat *seat, OwnSlot *slot)
{
    bool counts = seat->state != SEAT_EMPTY && same_key(slot->header.run, seat->run);
    Problem problem = counts ? write_part(store, &slot->header) : 0;
    return problem ? problem : write_slot_header(store, slot, (SlotHeader){0});
}

/* The run's record comes last, so a reader that finds it finds its parts too. */
static Problem settle(Store *store, OwnSeat *own)
{
    Seat *seat = own->seat;
    Chain at = chain_from(store, seat->slots);
    while (chain_next(&at)) {
        OwnSlot slot = {.offset = at.offset};
        if (!slot_read(store, at.offset, &at.record, &slot.header))
            return PROBLEM_DAMAGED;
        slot.capacity = at.offset + sizeof at.record + at.record.size - slot.header.pages;
        Problem problem = slot.header.holds ? settle_slot(store, seat, &slot) : 0;
        if (problem || !scratch_add(&own->slots, &slot, sizeof slot))
            return problem ? problem : ENOMEM;
    }
    Problem problem = at.offset ? PROBLEM_DAMAGED : 0;
    if (!problem && seat->state != SEAT_EMPTY)
        problem = store_append(store, RECORD_RUN, seat->run,
                               (ByteView){(const uint8_t *)(seat + 1), seat->size}, (ByteView){0});
    if (!problem)
        STORE(seat->state, SEAT_EMPTY);
    return problem;
}

bool seat_read(const Store *store, uint64_t offset, const RecordHeader *record, Seat *seat)
{
    return record->kind == RECORD_SEAT && seat_size(record) > sizeof *seat &&
           sys_read_at(store->fd, seat, sizeof *seat, seat_offset(offset, record)) == 0;
}

bool seat_has_run(const Seat *seat, uint64_t size)
{
    return LOAD(seat->state) == seat_check(seat) && seat->size <= size - sizeof *seat;
}

/* From another IPC namespace the lifeline cannot be seen, but the kernel's mark on the mutex can.
 * That is no proof, since another thread or a clone may outlast its holder. */
bool seat_is_live(const Seat *seat, Lifeline observer, int64_t start_ns)
{
    if (LOAD(seat->owner) != seat->tenant)
        return false;
    Life life = lifeline_state(seat->tenant, observer, start_ns);
    return life == LIFE_UNKNOWN ? !(seat->exit_mutex[0] & FUTEX_OWNER_DIED) : life == LIFE_GOES_ON;
}

void seat_forget(OwnSeat *own)
{
    if (own->seat)
        sys_unmap(own->seat, own->size);
    scratch_free(&own->slots);
    *own = (OwnSeat){0};
}

void seat_leave(OwnSeat *own)
{
    STORE(own->seat->owner, 0);
    seat_forget(own);
}

static bool is_left(const Seat *seat, Lifeline observer)
{
    return !seat->visitors &&
           (!seat->owner || lifeline_state(seat->owner, observer, 0) == LIFE_ENDED);
}

/* A visitor counts itself and then looks at the owner, so one of the two sees the other. */
static bool take_over(Store *store, const Chain *at, Lifeline old, Lifeline new, OwnSeat *own)
{
    size_t size = seat_size(&at->record);
    *own =
        (OwnSeat){sys_map(NULL, size, store->fd, seat_offset(at->offset, &at->record)), size, {0}};
    Seat *seat = own->seat;
    if (!seat || !swap_if(&seat->owner, old, new)) {
        seat_forget(own);
        return false;
    }
    if (!LOAD(seat->visitors) && (seat->state == SEAT_EMPTY || seat_has_run(seat, size)) &&
        settle(store, own) == 0)
        return true;
    seat_leave(own);
    return false;
}

static bool try_next(Store *store, Chain *at, Lifeline owner, size_t size, OwnSeat *own)
{
    Seat seat;
    return chain_next(at) && seat_size(&at->record) >= size &&
           seat_read(store, at->offset, &at->record, &seat) && is_left(&seat, owner) &&
           take_over(store, at, seat.owner, owner, own);
}

/* Returns its offset, or 0. */
static uint64_t find_seat(Store *store, Lifeline owner, size_t size, OwnSeat *own)
{
    FileHeader *header = store->header;
    for (int i = 0; i < RECENT_SEATS; i++) {
        Chain at = chain_from(store, LOAD(header->recent[i]));
        if (try_next(store, &at, owner, size, own))
            return at.offset;
    }
    for (int i = 0; i < CLOCK_STEPS; i++) {
        Link hand = LOAD(header->clock_hand);
        Chain at = chain_from(store, link_offset(hand) ? hand : LOAD(header->seats));
        bool found = try_next(store, &at, owner, size, own);
        STORE(header->clock_hand, link_to(at.steps ? at.record.next : 0));
        if (found)
            return at.offset;
    }
    return 0;
}

static Problem append_seat(Store *store, Lifeline owner, size_t size, OwnSeat *own,
                           uint64_t *offset)
{
    *own = (OwnSeat){.size = sys_page_size()};
    while (own->size < size)
        own->size *= 2;
    RecordHeader record = {.kind = RECORD_SEAT};
    Problem problem = store_reserve_pages(store, 0, own->size, false, &record, offset);
    if (problem)
        return problem;
    own->seat = sys_map(NULL, own->size, store->fd, seat_offset(*offset, &record));
    if (!own->seat)
        return errno;
    *own->seat = (Seat){.owner = owner, .state = SEAT_EMPTY, .slots = link_to(0)};
    problem = store_commit(store, &store->header->seats, *offset, &record);
    if (problem)
        seat_leave(own);
    return problem;
}

/* These are only hints, so it does no harm that two writers may mix them up. */
static void note_recent(FileHeader *header, uint64_t offset)
{
    Link moved = link_to(offset);
    for (int i = 0; i < RECENT_SEATS && (i == 0 || moved != link_to(offset)); i++)
        moved = __atomic_exchange_n(&header->recent[i], moved, __ATOMIC_RELAXED);
}

Problem seat_take(Store *store, Lifeline owner, size_t size, OwnSeat *own)
{
    uint64_t offset = find_seat(store, owner, sizeof(Seat) + size, own);
    Problem problem = offset ? 0 : append_seat(store, owner, sizeof(Seat) + size, own, &offset);
    if (!problem)
        note_recent(store->header, offset);
    return problem;
}

void seat_publish(OwnSeat *own, Key run, size_t size)
{
    Seat *seat = own->seat;
    seat->tenant = seat->owner;
    seat->run = run;
    seat->size = size;
    STORE(seat->state, seat_check(seat));
}

void seats_settle(Store *store, Lifeline owner)
{
    int live = 0;
    Seat seat;
    OwnSeat own;
    for (Chain at = chain_from(store, LOAD(store->header->seats));
         live < MOST_LIVE_PASSED && chain_next(&at);) {
        if (!seat_read(store, at.offset, &at.record, &seat) ||
            (!seat.owner && seat.state == SEAT_EMPTY))
            continue;
        if (!is_left(&seat, owner))
            live += seat_is_live(&seat, owner, 0);
        else if (take_over(store, &at, seat.owner, owner, &own))
            seat_leave(&own);
    }
}

void seat_settle_parts(Store *store, OwnSeat *own, bool (*is_mapped)(uint32_t part))
{
    FOR_EACH_SLOT (slot, own)
        if (slot->header.holds && slot->header.part.kind == PART_COUNTS &&
            !is_mapped(slot->header.part.index) && lifeline_is_unshared(own->seat->owner))
            settle_slot(store, own->seat, slot);
}

/* Sizes go up in steps of at most a quarter, so a program that grows still fits its old slots. */
static uint64_t capacity_for(uint64_t size)
{
    uint64_t step = sys_page_size();
    while (step * 8 <= size)
        step *= 2;
    return round_up(size, step);
}

static Problem append_slot(Store *store, OwnSeat *own, uint64_t size, bool is_hollow,
                           OwnSlot **added)
{
    OwnSlot slot = {.capacity = capacity_for(size)};
    RecordHeader record = {.kind = RECORD_SLOT};
    Problem problem = scratch_reserve(&own->slots, sizeof slot)
                          ? store_reserve_pages(store, SLOT_HEADER_ALIGNMENT + sizeof slot.header,
                                                slot.capacity, is_hollow, &record, &slot.offset)
                          : ENOMEM;
    slot.header.pages = slot.offset + sizeof record + record.size - slot.capacity;
    if (!problem)
        problem = write_slot_header(store, &slot, (SlotHeader){0});
    if (!problem)
        problem = store_commit(store, &own->seat->slots, slot.offset, &record);
    *added = (OwnSlot *)(own->slots.bytes + own->slots.size);
    if (!problem)
        scratch_add(&own->slots, &slot, sizeof slot);
    return problem;
}

/* A visitor may still have a slot mapped that has become free under it. */
static OwnSlot *best_free_slot(OwnSeat *own, uint64_t size)
{
    OwnSlot *best = NULL;
    FOR_EACH_SLOT (slot, own)
        if (!slot->header.holds && slot->capacity >= size &&
            (!best || slot->capacity < best->capacity))
            best = slot;
    return LOAD(own->seat->visitors) ? NULL : best;
}

Problem seat_add_part(Store *store, OwnSeat *own, SlotHeader *header, Filling filling)
{
    OwnSlot *slot = best_free_slot(own, header->size);
    Problem problem = slot ? 0 : append_slot(store, own, header->size, filling.reserve, &slot);
    if (problem)
        return problem;
    header->pages = slot->header.pages;
    problem =
        filling.reserve
            ? store_hollow(store, header->pages, header->size, filling.reserve)
            : store_fill(store, header->pages,
                         (ByteView){filling.bytes, filling.bytes ? header->size : 0}, header->size);
    return problem ? problem : write_slot_header(store, slot, *header);
}
