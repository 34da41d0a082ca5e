/* SPDX-License-Identifier: MIT */
/* Writing to a database, for the runtime and the tools alike.
 *
 * A Store is a database that is open and locked. Every function leaves the file whole at each
 * step, so the process may be killed at any moment. None calls malloc.
 */
#ifndef BLKFLOW_STORE_H
#define BLKFLOW_STORE_H

#include <sys/stat.h>

#include "rt/codec.h"

/* How long to wait for a lock that stays with one holder, which has probably been stopped. */
#define STORE_PATIENCE_NS INT64_C(20000000000)

/* How often to start over when a merge has replaced the file meanwhile. Merges that follow one
 * another can win the race for the lock many times in a row. */
enum {
    STORE_OPEN_TRIES = 10000
};

typedef struct {
    int fd;
    struct stat status;
    FileHeader header;
    Scratch free_slots; /* found by slots_settle */
} Store;

/* Takes the lock on the whole database, as F_RDLCK or F_WRLCK. It is the process's, and ends when
 * the process closes any descriptor of the file. */
Problem store_lock(int fd, int type, int64_t patience_ns);

/* Whether the first `size` bytes of a file are those of a database of this version. */
Problem store_identify(const FileHeader *header, size_t size);

/* Locks the database that is open as `fd`; an empty file becomes one. A file that is anything
 * else, or cut short, is left as it is. After success, store_end must follow. */
Problem store_begin(Store *store, int fd, int64_t patience_ns);
void store_end(Store *store);

/* The same by name, creating the file if need be. */
Problem store_open(Store *store, const char *path);
void store_close(Store *store);

/* Appends a record whose payload is `head` and then `rest`. The size of `head` is free. */
Problem store_append(Store *store, RecordKind kind, Key key, Span head, Span rest);

/* The same without a copy: `whole` has room for a RecordHeader, and then the payload. */
Problem store_append_whole(Store *store, RecordKind kind, Key key, Scratch *whole);

/* Adds a record whose payload the caller has written behind header.end and room for `record`. */
Problem store_commit(Store *store, RecordHeader *record);

/* Reads the header of the record at `offset`; false if there is no intact one. */
bool store_read_header(const Store *store, uint64_t offset, RecordHeader *record);

/* Puts that record's payload in the place of what `out` held; false if it is not intact. */
bool store_read_payload(const Store *store, uint64_t offset, const RecordHeader *record,
                        Scratch *out);

/* The offset of the unit or module with this key, or 0; and whether there is one. */
uint64_t store_find(const Store *store, RecordKind kind, Key key, RecordHeader *record);
bool store_has(const Store *store, RecordKind kind, Key key);

/* Appends a part of a run, given its sparse words, in the shortest form at hand. */
Problem store_add_part(Store *store, Key run, PartHeader part, Span words);

/* Appends the sparse words that the pages of a part become, and makes `part` their header. */
bool slot_encode(Scratch *words, PartHeader *part, Span pages);

/* Reads the header of the slot whose record is at `offset`; false if it is of no use. */
bool slot_read(const Store *store, uint64_t offset, const RecordHeader *record, SlotHeader *slot);

/* Turns the slots of processes that have ended into records, as far as there is room. */
void slots_settle(Store *store);

/* Takes a slot that slots_settle found free, or a new one, and fills slot->size bytes of it with
 * `content` and then zeros. Sets slot->pages. The slot is taken for as long as the store's
 * descriptor, or a mapping made from it, exists in any process. */
Problem slots_claim(Store *store, SlotHeader *slot, Span content);

/* Whether a process holds the slot whose record is at `offset`. */
bool slot_is_held(int fd, uint64_t offset);

#endif
