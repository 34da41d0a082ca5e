/* A record of the runtime's (rt/format/bare.h), from a log or from memory. */
#ifndef BLKFLOW_FIRMWARE_DUMP_H
#define BLKFLOW_FIRMWARE_DUMP_H

#include "tools/firmware/firmware.h"

typedef enum {
    DUMP_INTACT,
    DUMP_DAMAGED, /* it may have been one of this build's */
    DUMP_FOREIGN,
} DumpState;

typedef struct {
    DumpState state;
    const char *problem; /* unless it is intact, as in "is cut short" */
    gsize line;          /* at which it starts in a log; else 0 */
    uint64_t serial, interval;
    char *test, *next_test; /* NULL if there is none, or it is not known */
    unsigned traits;        /* DumpTrait bits */
    GBytes *cells;          /* the firmware's pages, in the sparse form of rt/common/codec.h */
} Dump;

/* An array that owns the Dumps that are added to it. */
GPtrArray *dumps_new(void);

/* Any bytes are safe to pass. The result is intact or damaged. */
Dump *dump_decode(const Firmware *firmware, ByteView record);

Dump *dump_refused(DumpState state, const char *problem);

/* Gives it those pages, or refuses it if its traits say that they are of no use. */
void dump_set_cells(Dump *dump, const Firmware *firmware, const uint64_t *pages);

/* What a cell holds goes to its place in those pages. */
void cell_set(uint64_t *pages, const CellArray *array, uint64_t index, uint64_t value);

static inline ByteView dump_cells(const Dump *dump)
{
    return (ByteView){g_bytes_get_data(dump->cells, NULL), g_bytes_get_size(dump->cells)};
}

#endif
