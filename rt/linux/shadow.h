/* SPDX-License-Identifier: MIT */
/* Shadow memory: which store to a member wrote each part of the program's memory last.
 *
 * Each four bytes have a cell, which holds the store's id XOR their value. So a load finds the id
 * only if the value is still that one; a write that had no probe leaves a number that no store has.
 * So does a lone member, with its lone_mark too. Four bytes that are written in other small pieces
 * are split (pieces.h).
 *
 * The functions are the hooks of rt/format/coupling.h. Any thread, signal handler or detour may
 * call them.
 */
#ifndef BLKFLOW_LINUX_SHADOW_H
#define BLKFLOW_LINUX_SHADOW_H

#include "rt/common/system.h"

/* Under the runtime's lock, before any of the others: makes these ids known as those of stores.
 * They need no alignment. */
Problem shadow_add_stores(const uint8_t *ids, size_t count);

/* Whether fast paths see these cells, and none of them is split. */
bool shadow_is_plain(uint64_t address, uint64_t size);

void shadow_load_4(uint64_t address, uint64_t value, uint64_t id);
void shadow_load_8(uint64_t address, uint64_t value, uint64_t id);
void shadow_store_4(uint64_t address, uint64_t value, uint64_t id);
void shadow_store_8(uint64_t address, uint64_t value, uint64_t id);
void shadow_load_bits(uint64_t address, uint64_t value, uint64_t id, uint64_t range);
/* True if that found the store to a lone member, in a cell that fast paths see. */
bool shadow_load_lone(uint64_t address, uint64_t value, uint64_t id, uint64_t bits);
/* Likewise, or if it was one of whole bytes with the values of their ByteGroup. */
bool shadow_load_narrow(uint64_t address, uint64_t value, uint64_t id, uint64_t bits);
void shadow_store_lone(uint64_t address, uint64_t value, uint64_t id, uint64_t bits);
void shadow_store_bits(uint64_t address, uint64_t value, uint64_t id, uint64_t range);
void shadow_load_bytes(uint64_t address, uint64_t size, uint64_t id);
void shadow_store_bytes(uint64_t address, uint64_t size, uint64_t id);
void shadow_forget(uint64_t address, uint64_t size);
void shadow_forget_bits(uint64_t address, uint64_t value, uint64_t id, uint64_t range);
void shadow_forget_text(uint64_t text);

#endif
