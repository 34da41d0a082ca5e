/* The form of a TAG_COLUMNS record, in which other records compress to half the size.
 *
 * Each field of each kind of record has a column of numbers, and most are told as their distance
 * from a guess. The record holds the size of the records in their plain form, the size of each
 * column, and the columns. columns.c defines the guesses, which are part of the format.
 */
#ifndef BLKFLOW_COMMON_COLUMNS_H
#define BLKFLOW_COMMON_COLUMNS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef void PieceTaker(const uint8_t *bytes, size_t size, size_t rest, void *data);

/* Hands over the fields of such a record in pieces: the sizes, and then each column. `rest` is the
 * size of those that follow. The records must be well formed. False for want of memory. */
bool columns_pack(const uint8_t *records, size_t size, PieceTaker *take, void *data);

/* Fills the `size` bytes of `records` from the fields that follow that size. False if they are
 * damaged. */
bool columns_unpack(const uint8_t *fields, size_t fields_size, uint8_t *records, size_t size);

#endif
