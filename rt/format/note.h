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
#ifndef BLKFLOW_FORMAT_NOTE_H
#define BLKFLOW_FORMAT_NOTE_H

#include <stdint.h>

#define NOTE_SECTION ".note.blkflow"
#define NOTE_OWNER "blkflow"
#define NOTE_TYPE 1
#define NOTE_VERSION 2

/* A module that has the runtime in it says so by an empty note of this type, in another section. */
#define RUNTIME_NOTE_TYPE 2

#define COUNTER_SECTION "blkflow_counters"
#define COUNTER_END_SECTION "blkflow_counters_end"

/* Each module has one constructor, of the earliest priority, that calls this function,
 * `void (void)`, through a weak reference. That is how the runtime learns of a dlopen. */
#define ANNOUNCE_SYMBOL "blkflow_announce"

/* Before that it calls this one in the same way, and so does a library's ifunc resolver. A program
 * exports the former only if it is told to, but its replacement of a function of libc always. The
 * runtime defines both, and libc's own has no effect. */
#define BEACON_SYMBOL "gnu_get_libc_release"

enum {
    UNIT_ID_SIZE = 16
};

typedef enum {
    COUNTERS_PLAIN,  /* threads that share them may lose increments */
    COUNTERS_ATOMIC, /* exact */
    COUNTERS_HIT,    /* 0 or 1 */
} CounterMode;

typedef enum {
    /* Each probe adds its thread's base to the address (rt/linux/areas.h). That is %gs on x86-64,
     * and on aarch64 a thread-local word (NoteThreads). */
    NOTE_PER_THREAD = 1
} NoteTrait;

/* The start of the note's descriptor, little-endian and aligned to 4 bytes only. */
typedef struct __attribute__((packed)) {
    uint32_t version;         /* NOTE_VERSION; stays the first field in every version */
    uint32_t header_size;     /* the packed table starts here; later versions may add fields */
    uint8_t id[UNIT_ID_SIZE]; /* a digest of the table: equal ids mean equal tables */
    uint16_t counter_mode;    /* CounterMode */
    uint16_t traits;          /* NoteTrait bits; 0 in version 1 */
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

/* Follows the NoteHeader, within header_size, in a unit that was compiled with `trace`.
 *
 * The places at which such a unit takes a step are its "stops". They are numbered from 0: each
 * function in the order of the table has one for each node, and then one for its return. */
typedef struct __attribute__((packed)) {
    uint32_t stop_count;
    /* Distances, as above, to writable memory that starts as zeros. */
    int64_t link;  /* the unit's TraceLink */
    int64_t early; /* the module's EarlySteps */
} NoteTrace;

/* On aarch64, this ends the header of a unit with NOTE_PER_THREAD. */
typedef struct __attribute__((packed)) {
    /* The distance to a writable word of the module. While that is 0, so is the base. The runtime
     * sets it to the distance from the thread pointer to the base. */
    int64_t locator;
} NoteThreads;

/* No stop, but news for the runtime: a call of vfork has just returned. */
#define STOP_AFTER_VFORK UINT32_MAX

/* The runtime fills this in. Once `record` is not 0, the unit calls it at each stop. */
typedef struct {
    uint64_t record;     /* the address of a StepRecorder */
    uint64_t first_stop; /* the number of the unit's stop 0 in the run */
} TraceLink;

typedef void StepRecorder(const TraceLink *link, uint32_t stop);

enum {
    EARLY_STEPS = 1024
};

/* Until then, the last steps wait in this ring. Each has its stop in the low half, and the low half
 * of its TraceLink's address above that. */
typedef struct {
    uint64_t count;
    uint64_t steps[EARLY_STEPS];
} EarlySteps;

#endif
