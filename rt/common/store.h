/* SPDX-License-Identifier: MIT */
/* Writing to a database, for the runtime and the tools alike.
 *
 * Writers take no lock, so one that is stopped holds up nobody. Every function leaves the file
 * whole at each step, so the process may be killed at any moment. None calls malloc.
 */
#ifndef BLKFLOW_COMMON_STORE_H
#define BLKFLOW_COMMON_STORE_H

#include "rt/common/codec.h"

typedef struct {
    int fd;
    struct stat status;
    FileHeader *header; /* mapped */
} Store;

#define LOAD(word) __atomic_load_n(&(word), __ATOMIC_SEQ_CST)
#define STORE(word, value) __atomic_store_n(&(word), value, __ATOMIC_SEQ_CST)

static inline bool swap_if(uint64_t *word, uint64_t old, uint64_t new)
{
    return __atomic_compare_exchange_n(word, &old, new, false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);
}

/* attach.c: opening and closing. */

/* What a new file has between the two writes that make it a database. */
#define IDENTITY_SIZE offsetof(FileHeader, end)

/* Whether the first `size` bytes of a file are the intact header of a database, of this version or
 * an earlier one. */
Problem store_identify(const FileHeader *header, uint64_t size);

/* The header of an empty database whose records end at `end`. */
void store_fill_header(FileHeader *header, uint64_t end);

/* The mode for a file that becomes a database of this version: what a usual umask gave it is made
 * private, and any other was chosen on purpose. */
mode_t store_private_mode(mode_t mode);

/* Maps the header of the database that is open as `fd`. An empty file becomes one, and one of an
 * earlier version is upgraded. A file that is anything else, cut short or on an unfit file system
 * is left as it is. After success, store_end must follow. */
Problem store_begin(Store *store, int fd);
void store_end(Store *store);

/* The same by name. `flags` is O_CREAT or 0. */
Problem store_open(Store *store, const char *path, int flags);
void store_close(Store *store);

/* Gives a store whose descriptor was closed another one, if that is of the same, uncut file. */
Problem store_resume(Store *store, int fd);

/* Makes sure that a rewrite of the file keeps what has been written so far, or finds the seat that
 * has been taken. PROBLEM_REPLACED if it is too late for that. */
Problem store_confirm(Store *store);

/* Opens the database, calls `update`, confirms and closes. It starts over if the file was replaced
 * meanwhile. */
Problem store_update(const char *path, int flags, Problem (*update)(Store *store, void *data),
                     void *data);

/* The lock among those who rewrite or upgrade the file. It is the process's, and ends when the
 * process closes any descriptor of the file. */
Problem store_lock(int fd);

/* store.c: records. */

/* Appends a record whose payload is `head` and then `rest`. The size of `head` is free. */
Problem store_append(Store *store, RecordKind kind, Key key, ByteView head, ByteView rest);

/* The same without a copy: `whole` has room for a RecordHeader, and then the payload. Gives the
 * record's offset. */
Problem store_append_whole(Store *store, RecordKind kind, Key key, Scratch *whole,
                           uint64_t *offset);

/* Reserves a record that has `lead` bytes or more, and then `size` bytes of whole pages, and fills
 * it with zeros. With `is_hollow` the pages may be a hole. Completes `record` but for its kind.
 * store_commit must follow. */
Problem store_reserve_pages(Store *store, uint64_t lead, uint64_t size, bool is_hollow,
                            RecordHeader *record, uint64_t *offset);

/* Writes the header of a reserved record, and puts it first in the chain. */
Problem store_commit(Store *store, Link *chain, uint64_t offset, RecordHeader *record);

/* Writes `content`, and then zeros up to `size`. That also reserves the blocks: a full disk is an
 * error here, and not SIGBUS later. */
Problem store_fill(const Store *store, uint64_t offset, ByteView content, uint64_t size);

/* Makes whole pages zeros that take no room until they are written to, if the file system can do
 * that and has `reserve` bytes free. Otherwise it fills them. */
Problem store_hollow(const Store *store, uint64_t offset, uint64_t size, uint64_t reserve);

/* Reads the header of the record at `offset`; false if there is no intact one. */
bool store_read_header(const Store *store, uint64_t offset, RecordHeader *record);

/* Puts that record's payload in the place of what `out` held; false if it is not intact. */
bool store_read_payload(const Store *store, uint64_t offset, const RecordHeader *record,
                        Scratch *out);

/* A walk along a chain: `for (Chain at = chain_from(store, link); chain_next(&at);)`. */
typedef struct {
    const Store *store;
    uint64_t offset; /* 0 after the last record; else the walk has ended at damage */
    RecordHeader record;
    uint64_t steps, landmark;
} Chain;

Chain chain_from(const Store *store, Link link);
bool chain_next(Chain *chain);

/* The offset of the newest record with this kind and key, or 0; and whether there is one. Those
 * from before an upgrade are not found. */
uint64_t store_find(const Store *store, RecordKind kind, Key key, RecordHeader *record);
bool store_has(const Store *store, RecordKind kind, Key key);

/* Appends a part of a run, given its sparse words, in the shortest form at hand. */
Problem store_add_part(Store *store, Key run, PartHeader part, ByteView words);

/* Notes that a run of the command, which may be zero, is lost. This needs neither room on the disk
 * nor a descriptor. */
void store_note_loss(Store *store, Key command, Problem problem);

#endif
