/* A program that is linked for bare metal (rt/format/bare.h). */
#ifndef BLKFLOW_FIRMWARE_FIRMWARE_H
#define BLKFLOW_FIRMWARE_FIRMWARE_H

#include "rt/format/bare.h"
#include "tools/base/cursor.h"
#include "tools/data/units/binary.h"

/* Counters or flags of one unit. */
typedef struct {
    uint64_t address, count;
    bool are_counts; /* of 8 bytes each; else a record has a bit for each */
    bool are_flags;
    uint64_t offset; /* in pages like a module's (rt/format/format.h) */
} CellArray;

typedef struct {
    Binary *binary;
    unsigned word_size;
    bool is_big_endian;
    uint64_t parts[BARE_PART_COUNT]; /* addresses */
    uint8_t build[BARE_BUILD_SIZE];
    GArray
        *arrays;   /* CellArray: the counters and the flags of each unit, then any table of links */
    uint64_t size; /* of the pages that hold them all, a multiple of 8 */
    uint64_t links_start; /* in those */
} Firmware;

/* Chains the units of a file that has just been linked, and gives it its build. */
bool firmware_finish(const char *path, GError **error);

/* One that has been through that, and has units. Errors name the file. */
Firmware *firmware_read(const char *path, GError **error);
void firmware_free(Firmware *firmware);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Firmware, firmware_free)

/* A number of up to 8 bytes in the target's order. */
uint64_t firmware_number(const Firmware *firmware, Cursor *in, unsigned size);

#endif
