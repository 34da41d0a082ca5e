/* SPDX-License-Identifier: MIT */
/* What the plugin, the runtime and the tools know of each other on a target with no operating
 * system.
 *
 * A vendor's linker script and start-up code place, clear and copy only the sections that they
 * know, and may run no constructors. So all that is loaded lies in .rodata, .data and .bss, and
 * `blkflow cc` chains the units after the link, by writing to the ELF file:
 *
 *     not loaded   runtime's note          unit's note     unit's note
 *                   |       |                  |               |
 *     flash         |      BareRoot ------> BareUnit ------> BareUnit
 *                   v                          |               |
 *     RAM          BareStamp, BareState     counters, flags  counters, flags
 *
 * A unit's note is as in note.h, with no distances, and ends in the address of its BareUnit. The
 * runtime's has the addresses in the order of BarePart. The structures here, those addresses and
 * the notes' ELF headers have the target's word size and byte order.
 */
#ifndef BLKFLOW_FORMAT_BARE_H
#define BLKFLOW_FORMAT_BARE_H

#include <stdint.h>

/* Not .note.*, which some scripts discard. */
#define BARE_NOTE_SECTION ".blkflow"
#define BARE_LIST_SECTION ".rodata.blkflow"
#define BARE_RUNTIME_NOTE_TYPE 4

/* void (size_t flag, uint32_t *flags). Each flag is a bit, from the lowest of the first word. */
#define BARE_SET_SYMBOL "blkflow_runtime_set"

/* void (uint64_t *counter), for counters=atomic */
#define BARE_INCREMENT_SYMBOL "blkflow_runtime_increment"

/* With the name of a Hook (coupling.h) in small letters. Ids have 32 bits there, and addresses a
 * word. */
#define BARE_HOOK_PREFIX "blkflow_hook_"
/* Beside the GLOBAL_ bits: the memory may be read only if it is a BareGlobal. */
#define BARE_GLOBAL_IS_VOLATILE (UINT64_C(1) << 40)

#define BARE_STAMP_MAGIC "\211BLKRAM\n"

/* Each line of a dump has one of these, and then hexadecimal digits: two for each byte of a record
 * or, in the last, its CRC-32. */
#define DUMP_BEGIN "#blkflow-begin:"
#define DUMP_MORE "#blkflow:"
#define DUMP_END "#blkflow-end:"

enum {
    BARE_BUILD_SIZE = 8,
    BARE_NAME_SIZE = 128
};

typedef enum {
    BARE_ROOT,
    BARE_STAMP,
    BARE_STATE,
    BARE_LINKS, /* 0, or a BareUnit whose counts are a table of links. It is the last in the chain.
                 */
    BARE_PART_COUNT
} BarePart;

/* A KnownGlobal (coupling.h). */
typedef struct {
    uintptr_t address, size;
    const uint8_t *first_value; /* null for zeros */
} BareGlobal;

/* With counters=hit a counter is a byte, which a probe makes odd. Then `count_count` is 0, and
 * otherwise `hit_count`. */
typedef struct BareUnit {
    const struct BareUnit *next;
    volatile void *counters;
    volatile uint32_t *flags;
    uintptr_t count_count, hit_count, flag_count;
    const BareGlobal *globals;
    uintptr_t global_count;
} BareUnit;

typedef struct {
    const BareUnit *first;
    uint8_t build[BARE_BUILD_SIZE]; /* a digest of the program; zeros until the units are chained */
} BareRoot;

/* By this an image of the RAM tells its place and its build. */
typedef struct {
    char magic[8];
    uint8_t build[BARE_BUILD_SIZE];
} BareStamp;

/* All of its fields are words. */
typedef struct {
    uintptr_t serial;   /* of the next record, from 0 at each start */
    uintptr_t interval; /* how often the cells have been cleared, at the boundary of a test */
    uintptr_t traits;   /* the DumpTrait bits that the next record will have at least */
    char *name;         /* of the open test, in BARE_NAME_SIZE bytes; null or empty if none is */
    uintptr_t kept;  /* bytes that follow those: records that wait, each after its size in 16 bits,
                        little-endian */
    uintptr_t guard; /* never written, so 0 if the start-up code has cleared .bss */
} BareState;

/* A record tells what the cells hold, which is all that ran in its interval so far:
 *
 *     serial, interval       unsigned LEB128
 *     name of the test       with a zero byte after it; empty outside the tests
 *     name of the next       likewise, for the test that begins as it ends
 *     cells of each unit     counts in 8 bytes, little-endian; then hits and flags, a bit each from
 *                            the lowest, each array filled up to a byte
 *     DumpTrait bits         a byte
 *
 * Among the cells, a zero byte is followed by the number of further ones that it stands for, and
 * two bytes, 0 and DUMP_CELLS_END, stand for zeros to the end. In a dump, the build comes first. */
enum {
    DUMP_CELLS_END = 255
};

typedef enum {
    DUMP_PASSED = 1, /* with 0 for none, the numbers of a TestVerdict (format.h) */
    DUMP_FAILED = 2,
    DUMP_SKIPPED = 3,
    DUMP_VERDICT = 3,
    DUMP_CLOSES = 4,   /* it is the last of its interval */
    DUMP_MIXED = 8,    /* for want of room, the interval holds parts of several tests */
    DUMP_UNCLEAN = 16, /* the memory held what no probe writes */
    DUMP_LINKS_FULL = 32,
    DUMP_GLOBALS_FULL = 64,
} DumpTrait;

#endif
