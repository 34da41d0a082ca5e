/* SPDX-License-Identifier: MIT */
/* The pages of a database that processes map: a seat for each process, with a slot for each part of
 * its run. None of these calls malloc or waits. */
#ifndef BLKFLOW_COMMON_SEATS_H
#define BLKFLOW_COMMON_SEATS_H

#include "rt/common/lifeline.h"
#include "rt/common/store.h"

/* A seat that this process owns. Zero is none. */
typedef struct {
    Seat *seat; /* mapped, with the room for the payload */
    size_t size;
    Scratch slots;
} OwnSeat;

/* Takes an empty seat with room for a payload of `size` bytes: one whose owner has ended, after
 * turning what it holds into records, or a new one. */
Problem seat_take(Store *store, Lifeline owner, size_t size, OwnSeat *own);

/* From here on the seat holds this run, whose payload the caller has put after the Seat. */
void seat_publish(OwnSeat *own, Key run, size_t size);

typedef struct {
    const uint8_t *bytes; /* NULL for zeros */
    uint64_t reserve;     /* if not 0, those are left to store_hollow */
} Filling;

/* Takes a slot of the seat, and fills slot->size bytes of it. Sets slot->pages. */
Problem seat_add_part(Store *store, OwnSeat *own, SlotHeader *slot, Filling filling);

/* Turns the parts with counts that nobody maps any more into records, as far as there is room. */
void seat_settle_parts(Store *store, OwnSeat *own, bool (*is_mapped)(uint32_t part));

/* Gives the seat up. Nothing of it may be mapped but `own` itself. */
void seat_leave(OwnSeat *own);

/* Only unmaps it: for a child, whose parent owns it. */
void seat_forget(OwnSeat *own);

/* Turns the runs of processes that have ended into records, and frees their seats. */
void seats_settle(Store *store, Lifeline owner);

/* Whether the record at `offset` is a seat, which is then read. */
bool seat_read(const Store *store, uint64_t offset, const RecordHeader *record, Seat *seat);

/* Whether it holds a run that fits in its `size` bytes. If not, it is empty or damaged. */
bool seat_has_run(const Seat *seat, uint64_t size);

/* Whether the process of its run, which began at `start_ns`, still lives, as far as can be told. */
bool seat_is_live(const Seat *seat, Lifeline observer, int64_t start_ns);

/* Reads the header of the slot whose record is at `offset`; false if it is of no use. */
bool slot_read(const Store *store, uint64_t offset, const RecordHeader *record, SlotHeader *slot);

/* Appends the sparse words that the pages of a part become, and makes `part` their header. */
bool slot_encode(Scratch *words, PartHeader *part, ByteView pages);

#endif
