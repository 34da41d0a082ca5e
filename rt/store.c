/* SPDX-License-Identifier: MIT */
/* Opening, locking and appending to a database.
 *
 * A record is written behind the end, and then one write of the file header takes it in. That
 * write lies in one page, so a kill comes before it or after it.
 *
 * Runs of one program count much the same, so a large part is stored as its XOR with a baseline:
 * the counts of an earlier run, in a record of their own.
 */
#include "rt/store.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    FIRST_PAUSE_NS = 20000,
    LONGEST_PAUSE_NS = 5000000,
    SMALLEST_BASELINE = 512, /* below this, a part gains little and had better stand alone */
    BASELINES_TRIED = 4,
    CLOSE_FIT = 8,     /* a difference of an eighth of the plain size ends the search */
    RENEWAL_ODDS = 16, /* of the parts that no baseline fits closely, one in so many starts one */
};

static long lock_call(int fd, int command, struct flock *lock, int type)
{
    *lock = (struct flock){.l_type = (short)type, .l_whence = SEEK_SET, .l_len = 1};
    return syscall(SYS_fcntl, fd, command, lock);
}

/* The kernel's own wait has no time limit, so this polls. */
Problem store_lock(int fd, int type, int64_t patience_ns)
{
    struct flock lock;
    pid_t holder = 0;
    int64_t pause = FIRST_PAUSE_NS, waited = 0;
    while (lock_call(fd, F_SETLK, &lock, type) != 0) {
        if (errno != EAGAIN && errno != EACCES && errno != EINTR)
            return errno;
        if (lock_call(fd, F_GETLK, &lock, type) == 0 && lock.l_pid != holder) {
            holder = lock.l_pid;
            waited = 0;
        }
        if (waited >= patience_ns)
            return PROBLEM_LOCKED;
        sys_sleep_ns(pause);
        waited += pause;
        if (pause < LONGEST_PAUSE_NS)
            pause *= 2;
    }
    return 0;
}

Problem store_identify(const FileHeader *header, size_t size)
{
    if (size < sizeof header->magic ||
        memcmp(header->magic, DATABASE_MAGIC, sizeof header->magic) != 0)
        return PROBLEM_NOT_A_DATABASE;
    if (size >= offsetof(FileHeader, reserved) && header->version != DATABASE_VERSION)
        return PROBLEM_VERSION;
    return size < sizeof *header || header->check != file_header_check(header) ? PROBLEM_DAMAGED
                                                                               : 0;
}

static Problem write_header(Store *store, FileHeader *header)
{
    header->check = file_header_check(header);
    Problem problem = sys_write_at(store->fd, header, sizeof *header, 0);
    if (!problem)
        store->header = *header;
    return problem;
}

static Problem load_header(Store *store)
{
    if (syscall(SYS_fstat, store->fd, &store->status) != 0)
        return errno;
    if (!S_ISREG(store->status.st_mode))
        return PROBLEM_NOT_A_FILE;
    if (store->status.st_nlink == 0)
        return PROBLEM_REPLACED;

    FileHeader *header = &store->header;
    uint64_t size = store->status.st_size;
    if (size == 0) {
        FileHeader fresh = {.version = DATABASE_VERSION, .end = sizeof fresh};
        memcpy(fresh.magic, DATABASE_MAGIC, sizeof fresh.magic);
        return write_header(store, &fresh);
    }
    Problem problem =
        sys_read_at(store->fd, header, size < sizeof *header ? size : sizeof *header, 0);
    if (!problem)
        problem = store_identify(header, size);
    /* Writing behind a cut would fill it with zeros, which a cut slot would pass off as counts. */
    if (!problem && (header->end > size || header->end < sizeof *header))
        problem = PROBLEM_DAMAGED;
    return problem;
}

Problem store_begin(Store *store, int fd, int64_t patience_ns)
{
    *store = (Store){.fd = fd};
    sys_read_limit();
    Problem problem = store_lock(fd, F_WRLCK, patience_ns);
    if (problem)
        return problem;
    problem = load_header(store);
    if (problem)
        store_end(store);
    return problem;
}

void store_end(Store *store)
{
    struct flock lock;
    lock_call(store->fd, F_SETLK, &lock, F_UNLCK);
    scratch_free(&store->free_slots);
}

/* A merge may put another file in this one's place while we wait for the lock. */
Problem store_open(Store *store, const char *path)
{
    Problem problem = PROBLEM_REPLACED;
    for (int tries = 0; problem == PROBLEM_REPLACED && tries < STORE_OPEN_TRIES; tries++) {
        int fd = sys_open(path, O_RDWR | O_CREAT | O_NONBLOCK);
        if (fd < 0)
            return errno;
        problem = store_begin(store, fd, STORE_PATIENCE_NS);
        if (problem)
            sys_close(fd);
    }
    return problem;
}

void store_close(Store *store)
{
    store_end(store);
    sys_close(store->fd);
}

static size_t bucket_of(Key key)
{
    return key.half[0] % BUCKET_COUNT;
}

static uint64_t *chain_of(FileHeader *header, const RecordHeader *record)
{
    switch (record->kind) {
    case RECORD_SLOT:
        return &header->slots;
    case RECORD_UNIT:
    case RECORD_MODULE:
    case RECORD_BASELINE:
        return &header->buckets[bucket_of(record->key)];
    default:
        return NULL;
    }
}

/* Completes the header of a record that is to stand at the end, and writes both headers. */
static Problem commit(Store *store, RecordHeader *record, size_t size)
{
    FileHeader header = store->header;
    uint64_t offset = header.end, *chain = chain_of(&header, record);
    if (chain) {
        record->next = *chain;
        *chain = offset;
    }
    record->mark = RECORD_MARK;
    record->check = record_header_check(record, offset);
    header.end = round_up(offset + sizeof *record + record->size, RECORD_ALIGNMENT);
    Problem problem = sys_write_at(store->fd, record, size, store->header.end);
    return problem ? problem : write_header(store, &header);
}

Problem store_commit(Store *store, RecordHeader *record)
{
    return commit(store, record, sizeof *record);
}

Problem store_append_whole(Store *store, RecordKind kind, Key key, Scratch *whole)
{
    static const uint8_t padding[RECORD_ALIGNMENT];
    uint64_t size = whole->size - sizeof(RecordHeader);
    if (!scratch_add(whole, padding, -size % RECORD_ALIGNMENT))
        return ENOMEM;
    RecordHeader *record = (RecordHeader *)whole->bytes;
    *record = (RecordHeader){
        .kind = kind, .size = size, .key = key, .payload_check = checksum(0, record + 1, size)};
    return commit(store, record, whole->size);
}

Problem store_append(Store *store, RecordKind kind, Key key, Span head, Span rest)
{
    Scratch whole = {0};
    Problem problem = ENOMEM;
    if (scratch_add(&whole, &(RecordHeader){0}, sizeof(RecordHeader)) &&
        scratch_add(&whole, head.bytes, head.size) && scratch_add(&whole, rest.bytes, rest.size))
        problem = store_append_whole(store, kind, key, &whole);
    scratch_free(&whole);
    return problem;
}

/* A chain leads only backwards, so following it always ends. */
bool store_read_header(const Store *store, uint64_t offset, RecordHeader *record)
{
    uint64_t end = store->header.end;
    return offset >= sizeof(FileHeader) && offset <= end - sizeof *record &&
           sys_read_at(store->fd, record, sizeof *record, offset) == 0 &&
           record->check == record_header_check(record, offset) && record->next < offset &&
           record->size <= end - offset - sizeof *record;
}

/* The offset of the first such record in the chain from `offset` on, or 0. */
static uint64_t find(const Store *store, uint64_t offset, RecordKind kind, Key key,
                     RecordHeader *record)
{
    for (; store_read_header(store, offset, record); offset = record->next)
        if (record->kind == kind && same_key(record->key, key))
            return offset;
    return 0;
}

uint64_t store_find(const Store *store, RecordKind kind, Key key, RecordHeader *record)
{
    return find(store, store->header.buckets[bucket_of(key)], kind, key, record);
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
static uint64_t closest_baseline(const Store *store, Key module, Span words, Scratch *best)
{
    Scratch baseline = {0}, trial = {0};
    RecordHeader record = {.next = store->header.buckets[bucket_of(module)]};
    uint64_t found = 0;
    size_t shortest = words.size;
    for (int i = 0; i < BASELINES_TRIED && shortest > words.size / CLOSE_FIT; i++) {
        uint64_t offset = find(store, record.next, RECORD_BASELINE, module, &record);
        if (!offset)
            break;
        trial.size = 0;
        if (store_read_payload(store, offset, &record, &baseline) &&
            sparse_xor(&trial, words, span_of(&baseline)) && trial.size < shortest) {
            Scratch spare = *best;
            *best = trial;
            trial = spare;
            shortest = best->size;
            found = record.payload_check;
        }
    }
    scratch_free(&baseline);
    scratch_free(&trial);
    return found;
}

Problem store_add_part(Store *store, Key run, PartHeader part, Span words)
{
    Span head = {(const uint8_t *)&part, sizeof part};
    part.header_size = sizeof part;
    part.baseline = 0;
    if (part.kind != PART_COUNTS || words.size < SMALLEST_BASELINE)
        return store_append(store, RECORD_PART, run, head, words);

    Scratch difference = {0};
    Problem problem = 0;
    part.baseline = closest_baseline(store, part.module, words, &difference);
    bool renew = difference.size > words.size / CLOSE_FIT && run.half[1] % RENEWAL_ODDS == 0;
    if (!part.baseline || renew) {
        problem = store_append(store, RECORD_BASELINE, part.module, words, (Span){0});
        part.baseline = checksum(0, words.bytes, words.size);
        difference.size = 0;
    }
    if (!problem)
        problem = store_append(store, RECORD_PART, run, head, span_of(&difference));
    scratch_free(&difference);
    return problem;
}
