/* SPDX-License-Identifier: MIT */
/* Appending records to a database, and finding them.
 *
 *     move `end` on ---> write the record ---> raise `written` ---> put it first in its chain
 *
 * All but the write are atomic instructions on the mapped header. A writer that is killed or
 * stopped on the way leaves a gap, or a record that no chain leads to; so a reader can tell that
 * from damage.
 *
 * Runs of one program count much the same, so a large part is stored as its XOR with a baseline:
 * the counts of an earlier run, in a record of their own.
 */
#include "rt/common/store.h"

#include <errno.h>
#include <linux/falloc.h>

enum {
    SMALLEST_BASELINE = 512, /* below this, a part gains little and had better stand alone */
    BASELINES_TRIED = 4,
    CLOSE_FIT = 8,     /* a difference of an eighth of the plain size ends the search */
    RENEWAL_ODDS = 16, /* of the parts that no baseline fits closely, one in so many starts one */
};

static Link *chain_of(const Store *store, RecordKind kind, Key key)
{
    switch (kind) {
    case RECORD_COMMAND:
    case RECORD_CONTEXT:
    case RECORD_FOOTPRINT:
        return &store->header->commands;
    case RECORD_RUN:
    case RECORD_PART:
    case RECORD_BOUNDARY:
        return &store->header->runs;
    default:
        return &store->header->buckets[key.half[0] % BUCKET_COUNT];
    }
}

typedef struct {
    uint64_t start, end;
} Room;

/* Takes `lead` bytes, padding up to a multiple of `alignment`, and `size` bytes. */
static Problem reserve(Store *store, uint64_t lead, uint64_t alignment, uint64_t size, Room *room)
{
    Link old;
    do {
        old = LOAD(store->header->end);
        room->start = link_offset(old);
        room->end = round_up(room->start + lead, alignment) + size;
        if (!link_is_intact(old) || room->end > LARGEST_DATABASE)
            return link_is_intact(old) ? PROBLEM_TOO_LARGE : PROBLEM_DAMAGED;
    } while (!swap_if(&store->header->end, old, link_to(room->end)));
    return 0;
}

/* Room that could not be written is given back, unless more has been reserved after it. */
static Problem conclude(Store *store, Room room, Problem problem)
{
    FileHeader *header = store->header;
    if (problem)
        swap_if(&header->end, link_to(room.end), link_to(room.start));
    for (Link old; !problem && link_offset(old = LOAD(header->written)) < room.end;)
        swap_if(&header->written, old, link_to(room.end));
    return problem;
}

static Problem write_record(const Store *store, Link next, uint64_t offset, RecordHeader *record,
                            size_t size)
{
    record->mark = RECORD_MARK;
    record->next = link_offset(next);
    record->check = record_header_check(record, offset);
    return sys_write_at(store->fd, record, size, offset);
}

Problem store_commit(Store *store, Link *chain, uint64_t offset, RecordHeader *record)
{
    Link next;
    Problem problem;
    do {
        next = LOAD(*chain);
        problem = write_record(store, next, offset, record, sizeof *record);
    } while (!problem && !swap_if(chain, next, link_to(offset)));
    return problem;
}

Problem store_append_whole(Store *store, RecordKind kind, Key key, Scratch *whole, uint64_t *offset)
{
    static const uint8_t padding[RECORD_ALIGNMENT];
    uint64_t size = whole->size - sizeof(RecordHeader);
    Room room;
    Problem problem = scratch_add(whole, padding, -size % RECORD_ALIGNMENT)
                          ? reserve(store, 0, RECORD_ALIGNMENT, whole->size, &room)
                          : ENOMEM;
    if (problem)
        return problem;
    RecordHeader *record = (RecordHeader *)whole->bytes;
    *record = (RecordHeader){
        .kind = kind, .size = size, .key = key, .payload_check = checksum(0, record + 1, size)};
    *offset = room.start;
    Link *chain = chain_of(store, kind, key), next = LOAD(*chain);
    problem = conclude(store, room, write_record(store, next, room.start, record, whole->size));
    return problem || swap_if(chain, next, link_to(room.start))
               ? problem
               : store_commit(store, chain, room.start, record);
}

Problem store_append(Store *store, RecordKind kind, Key key, ByteView head, ByteView rest)
{
    Scratch whole = {0};
    uint64_t offset;
    Problem problem = ENOMEM;
    if (scratch_add(&whole, &(RecordHeader){0}, sizeof(RecordHeader)) &&
        scratch_add(&whole, head.bytes, head.size) && scratch_add(&whole, rest.bytes, rest.size))
        problem = store_append_whole(store, kind, key, &whole, &offset);
    scratch_free(&whole);
    return problem;
}

Problem store_fill(const Store *store, uint64_t offset, ByteView content, uint64_t size)
{
    static uint8_t zeros[1 << 16];
    Problem problem = sys_write_at(store->fd, content.bytes, content.size, offset);
    for (uint64_t done = content.size; !problem && done < size; done += sizeof zeros) {
        uint64_t left = size - done;
        problem = sys_write_at(store->fd, zeros, left < sizeof zeros ? left : sizeof zeros,
                               offset + done);
    }
    return problem;
}

Problem store_hollow(const Store *store, uint64_t offset, uint64_t size, uint64_t reserve)
{
    struct statfs disk;
    bool is_hollow = sys_file_system(store->fd, &disk) && disk.f_bavail * disk.f_bsize >= reserve &&
                     sys_call(SYS_fallocate, store->fd, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE,
                              SYS_WIDE(offset), SYS_WIDE(size)) == 0;
    return is_hollow ? 0 : store_fill(store, offset, (ByteView){0}, size);
}

Problem store_reserve_pages(Store *store, uint64_t lead, uint64_t size, bool is_hollow,
                            RecordHeader *record, uint64_t *offset)
{
    Room room;
    Problem problem = reserve(store, sizeof *record + lead, sys_page_size(), size, &room);
    if (problem)
        return problem;
    *offset = room.start;
    record->size = room.end - room.start - sizeof *record;
    uint64_t filled = is_hollow ? room.end - sizeof(uint64_t) : room.start;
    return conclude(store, room, store_fill(store, filled, (ByteView){0}, room.end - filled));
}

bool store_read_header(const Store *store, uint64_t offset, RecordHeader *record)
{
    uint64_t end = link_offset(LOAD(store->header->written));
    return offset >= sizeof(FileHeader) && offset < end && sizeof *record <= end - offset &&
           sys_read_at(store->fd, record, sizeof *record, offset) == 0 &&
           record->check == record_header_check(record, offset) &&
           record->size <= end - offset - sizeof *record;
}

Chain chain_from(const Store *store, Link link)
{
    return (Chain){.store = store, .record.next = link_is_intact(link) ? link_offset(link) : 1};
}

/* A chain need not lead backwards. Brent's method finds a cycle, which only forgery can make. */
bool chain_next(Chain *chain)
{
    chain->offset = chain->record.next;
    if (chain->offset == chain->landmark ||
        !store_read_header(chain->store, chain->offset, &chain->record))
        return false;
    chain->steps++;
    if ((chain->steps & (chain->steps - 1)) == 0)
        chain->landmark = chain->offset;
    return true;
}

static bool find(Chain *chain, RecordKind kind, Key key)
{
    while (chain_next(chain))
        if (chain->record.kind == kind && same_key(chain->record.key, key))
            return true;
    return false;
}

uint64_t store_find(const Store *store, RecordKind kind, Key key, RecordHeader *record)
{
    Chain at = chain_from(store, LOAD(*chain_of(store, kind, key)));
    bool found = find(&at, kind, key);
    *record = at.record;
    return found ? at.offset : 0;
}

bool store_has(const Store *store, RecordKind kind, Key key)
{
    RecordHeader record;
    return store_find(store, kind, key, &record) != 0;
}

bool store_read_payload(const Store *store, uint64_t offset, const RecordHeader *record,
                        Scratch *out)
{
    out->size = 0;
    if (!scratch_reserve(out, record->size) ||
        sys_read_at(store->fd, out->bytes, record->size, offset + sizeof *record) != 0)
        return false;
    out->size = record->size;
    return checksum(0, out->bytes, out->size) == record->payload_check;
}

/* Leaves in `best` the shortest XOR of `words` with one of the module's newest baselines, and
 * returns that baseline; 0 if none makes them shorter. */
static uint64_t closest_baseline(const Store *store, Key module, ByteView words, Scratch *best)
{
    Scratch baseline = {0}, trial = {0};
    Chain at = chain_from(store, LOAD(*chain_of(store, RECORD_BASELINE, module)));
    uint64_t found = 0;
    size_t shortest = words.size;
    for (int i = 0; i < BASELINES_TRIED && shortest > words.size / CLOSE_FIT; i++) {
        if (!find(&at, RECORD_BASELINE, module))
            break;
        trial.size = 0;
        if (store_read_payload(store, at.offset, &at.record, &baseline) &&
            sparse_xor(&trial, words, view_of(&baseline)) && trial.size < shortest) {
            Scratch spare = *best;
            *best = trial;
            trial = spare;
            shortest = best->size;
            found = at.record.payload_check;
        }
    }
    scratch_free(&baseline);
    scratch_free(&trial);
    return found;
}

Problem store_add_part(Store *store, Key run, PartHeader part, ByteView words)
{
    ByteView head = {(const uint8_t *)&part, sizeof part};
    part.header_size = sizeof part;
    part.baseline = 0;
    if (part.kind != PART_COUNTS || words.size < SMALLEST_BASELINE)
        return store_append(store, RECORD_PART, run, head, words);

    Scratch difference = {0};
    Problem problem = 0;
    part.baseline = closest_baseline(store, part.module, words, &difference);
    bool renew = difference.size > words.size / CLOSE_FIT && run.half[1] % RENEWAL_ODDS == 0;
    if (!part.baseline || renew) {
        problem = store_append(store, RECORD_BASELINE, part.module, words, (ByteView){0});
        part.baseline = checksum(0, words.bytes, words.size);
        difference.size = 0;
    }
    if (!problem)
        problem = store_append(store, RECORD_PART, run, head, view_of(&difference));
    scratch_free(&difference);
    return problem;
}

/* The last word is for those that find no other, and belongs to no command. */
void store_note_loss(Store *store, Key command, Problem problem)
{
    uint64_t *losses = store->header->losses, word = loss_word(command, problem);
    for (int i = 0; i < LOSS_COUNT - 1; i++)
        if (swap_if(&losses[i], 0, word) ||
            LOAD(losses[i]) == loss_word(command, loss_problem(LOAD(losses[i]))))
            return;
    STORE(losses[LOSS_COUNT - 1], loss_word((Key){0}, problem));
}
