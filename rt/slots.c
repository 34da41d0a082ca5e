/* SPDX-License-Identifier: MIT */
/* Slots: the pages of a database that processes map.
 *
 *            slots_claim              last mapping gone             slots_settle
 *     free ---------------> held -------------------------> left ----------------> free
 *                                  exit, exec, kill, dlclose        writes a record
 *
 * "Held" is an open file description lock on the slot's first byte. The kernel keeps it while a
 * mapping made from that description exists, so no descriptor has to stay open, and nobody has
 * to clean up after a crash: whoever comes next settles what was left.
 */
#include <errno.h>
#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "rt/ring.h"
#include "rt/store.h"

typedef struct {
    uint64_t offset; /* of its record */
    uint64_t pages;
    uint64_t capacity; /* 0 once it is taken */
} FreeSlot;

static struct flock lock_on(uint64_t offset)
{
    return (struct flock){
        .l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = (off_t)offset, .l_len = 1};
}

/* Unlike F_OFD_GETLK, this also sees the locks that were taken through `fd` itself. */
bool slot_is_held(int fd, uint64_t offset)
{
    struct flock lock = lock_on(offset);
    return syscall(SYS_fcntl, fd, F_GETLK, &lock) != 0 || lock.l_type != F_UNLCK;
}

static Problem hold(int fd, uint64_t offset)
{
    struct flock lock = lock_on(offset);
    return syscall(SYS_fcntl, fd, F_OFD_SETLK, &lock) == 0 ? 0 : errno;
}

static Problem write_slot_header(const Store *store, uint64_t offset, SlotHeader *slot)
{
    slot->check = slot_header_check(slot);
    return sys_write_at(store->fd, slot, sizeof *slot, slot_header_offset(offset));
}

bool slot_encode(Scratch *words, PartHeader *part, Span pages)
{
    if (part->kind != PART_RING)
        return sparse_encode(words, (const uint64_t *)pages.bytes, pages.size / sizeof(uint64_t));
    part->kind = PART_TRACE;
    return ring_pack(words, pages);
}

static Problem write_record(Store *store, const SlotHeader *slot, Span content)
{
    if (slot->holds != RECORD_PART)
        return store_append(store, slot->holds, slot->run, content, (Span){0});
    Scratch words = {0};
    PartHeader part = slot->part;
    Problem problem = ENOMEM;
    if (slot_encode(&words, &part, content))
        problem = store_add_part(store, slot->run, part, (Span){words.bytes, words.size});
    scratch_free(&words);
    return problem;
}

/* A kill between the two writes leaves the same thing twice, and readers take it once. */
static Problem settle(Store *store, uint64_t offset, const SlotHeader *slot)
{
    uint8_t *pages = sys_map(NULL, slot->size, store->fd, slot->pages);
    if (!pages)
        return errno;
    Problem problem = write_record(store, slot, (Span){pages, slot->size});
    sys_unmap(pages, slot->size);
    SlotHeader emptied = {.pages = slot->pages};
    return problem ? problem : write_slot_header(store, offset, &emptied);
}

bool slot_read(const Store *store, uint64_t offset, const RecordHeader *record, SlotHeader *slot)
{
    return sys_read_at(store->fd, slot, sizeof *slot, slot_header_offset(offset)) == 0 &&
           slot_header_valid(slot, record, offset) && slot->pages % sys_page_size() == 0;
}

void slots_settle(Store *store)
{
    RecordHeader record;
    store->free_slots.size = 0;
    for (uint64_t offset = store->header.slots; store_read_header(store, offset, &record);
         offset = record.next) {
        SlotHeader slot;
        if (!slot_read(store, offset, &record, &slot))
            continue;
        if (slot.holds != RECORD_NONE &&
            (slot_is_held(store->fd, offset) || settle(store, offset, &slot) != 0))
            continue;
        FreeSlot found = {offset, slot.pages, offset + sizeof record + record.size - slot.pages};
        scratch_add(&store->free_slots, &found, sizeof found);
    }
}

/* Sizes go up in steps of at most a quarter, so a program that grows still fits its old slots. */
static uint64_t capacity_for(uint64_t size)
{
    uint64_t step = sys_page_size();
    while (step * 8 <= size)
        step *= 2;
    return round_up(size, step);
}

/* Writing the pages also reserves their blocks: a full disk is an error here, not SIGBUS later. */
static Problem fill(const Store *store, uint64_t pages, Span content, uint64_t size)
{
    static uint8_t zeros[1 << 16];
    Problem problem = sys_write_at(store->fd, content.bytes, content.size, pages);
    for (uint64_t done = content.size; !problem && done < size; done += sizeof zeros) {
        uint64_t left = size - done;
        problem =
            sys_write_at(store->fd, zeros, left < sizeof zeros ? left : sizeof zeros, pages + done);
    }
    return problem;
}

static Problem append_slot(Store *store, FreeSlot *added)
{
    added->offset = store->header.end;
    added->pages =
        round_up(slot_header_offset(added->offset) + sizeof(SlotHeader), sys_page_size());
    uint64_t payload = added->offset + sizeof(RecordHeader);
    RecordHeader record = {.kind = RECORD_SLOT, .size = added->pages + added->capacity - payload};
    SlotHeader empty = {.pages = added->pages};

    Problem problem = fill(store, payload, (Span){0}, record.size);
    if (!problem)
        problem = write_slot_header(store, added->offset, &empty);
    if (!problem)
        problem = store_commit(store, &record);
    return problem ? problem : hold(store->fd, added->offset);
}

static Problem take_slot(Store *store, FreeSlot *wanted)
{
    FreeSlot *slots = (FreeSlot *)store->free_slots.bytes;
    for (size_t i = 0; i < store->free_slots.size / sizeof *slots; i++) {
        if (slots[i].capacity == wanted->capacity && hold(store->fd, slots[i].offset) == 0) {
            *wanted = slots[i];
            slots[i].capacity = 0;
            return 0;
        }
    }
    return append_slot(store, wanted);
}

Problem slots_claim(Store *store, SlotHeader *slot, Span content)
{
    FreeSlot taken = {.capacity = capacity_for(slot->size)};
    Problem problem = take_slot(store, &taken);
    if (!problem)
        problem = fill(store, taken.pages, content, slot->size);
    slot->pages = taken.pages;
    return problem ? problem : write_slot_header(store, taken.offset, slot);
}
