/* SPDX-License-Identifier: MIT */
/* The ELF note that the plugin leaves in each translation unit ("unit").
 *
 * A unit has an array of 64-bit counters and an array of one-byte flags. The arrays of all units
 * of an executable or library ("module") lie in one section. A head and a tail, both aligned to a
 * page and shared by all units, give that section whole pages, so that the runtime can map the
 * database over it:
 *
 *     section blkflow_counters                              section blkflow_counters_end
 *     | head | counters | flags | counters | ... | padding  | tail
 *     ^ page boundary                                       ^ page boundary
 *
 * The order inside the first section is the linker's choice; the head need not come first.
 * The tail is writable and has at least one byte, zero at first, which belongs to the runtime.
 */
#ifndef BLKFLOW_NOTE_H
#define BLKFLOW_NOTE_H

#include <stdint.h>

#define NOTE_SECTION ".note.blkflow"
#define NOTE_OWNER "blkflow"
#define NOTE_TYPE 1
#define NOTE_VERSION 1

#define COUNTER_SECTION "blkflow_counters"
#define COUNTER_END_SECTION "blkflow_counters_end"

/* Each module has one constructor, of the earliest priority, that calls this function,
 * `void (void)`, through a weak reference. That is how the runtime learns of a dlopen. */
#define ANNOUNCE_SYMBOL "blkflow_announce"

enum {
    UNIT_ID_SIZE = 16
};

typedef enum {
    COUNTERS_PLAIN,  /* threads may lose increments */
    COUNTERS_ATOMIC, /* exact */
    COUNTERS_HIT,    /* 0 or 1 */
} CounterMode;

/* The start of the note's descriptor, little-endian and aligned to 4 bytes only. */
typedef struct __attribute__((packed)) {
    uint32_t version;         /* NOTE_VERSION; stays the first field in every version */
    uint32_t header_size;     /* the packed table starts here; later versions may add fields */
    uint8_t id[UNIT_ID_SIZE]; /* a digest of the table: equal ids mean equal tables */
    uint32_t counter_mode;    /* CounterMode */
    uint32_t counter_count;
    uint32_t flag_count;
    uint32_t table_size;  /* inflated */
    uint32_t packed_size; /* as a zlib stream */
    /* Distances in bytes from the note's ELF header, which the linker fills in. On a 32-bit
     * target only the low half is set, so convert them to intptr_t. */
    int64_t counters;
    int64_t flags;
    int64_t head;
    int64_t tail;
} NoteHeader;

#endif
