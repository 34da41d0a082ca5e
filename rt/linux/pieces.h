/* SPDX-License-Identifier: MIT */
/* The shadow of split cells (shadow.h): the store and the value of each byte, and of each
 * bit-field. Any thread, signal handler or detour may call these. */
#ifndef BLKFLOW_LINUX_PIECES_H
#define BLKFLOW_LINUX_PIECES_H

#include <stdint.h>

/* One cell's share of an access. */
typedef struct {
    uint64_t address;
    uint32_t bits, value;
    uint64_t id; /* may have MEMBER_IS_VOLATILE */
} Share;

/* True if its ByteGroup has told all, and has that value. */
bool pieces_load(const Share *share);
/* With the id 0, it forgets those bits. */
void pieces_store(const Share *share);

#endif
