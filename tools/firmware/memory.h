/* Reading the cells out of a copy of the target's RAM, as a debugger saves it. */
#ifndef BLKFLOW_FIRMWARE_MEMORY_H
#define BLKFLOW_FIRMWARE_MEMORY_H

#include "tools/firmware/dump.h"

/* Whether the bytes hold the BareStamp of any build. */
bool is_memory_image(ByteView bytes);

/* The addresses that an image must hold, from `*start` up to `*end`. */
void memory_range(const Firmware *firmware, uint64_t *start, uint64_t *end);

/* Each Dump that the runtime would have written at that moment; NULL after an error, which does
 * not name the file. Any bytes are safe to pass. */
GPtrArray *memory_read(const Firmware *firmware, ByteView image, GError **error);

#endif
