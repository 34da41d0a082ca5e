/* SPDX-License-Identifier: MIT */
/* What the runtime needs of the kernel.
 *
 * These go around libc's wrappers: a program under test may replace open, write or clock_gettime
 * with mocks, and the wrappers are cancellation points. All are safe in a signal handler, and all
 * may change errno.
 *
 * A Problem is 0, an errno value, or one of the negative values below.
 */
#ifndef BLKFLOW_SYSTEM_H
#define BLKFLOW_SYSTEM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <time.h>

typedef int Problem;

enum {
    PROBLEM_NOT_A_FILE = -1,
    PROBLEM_NOT_A_DATABASE = -2,
    PROBLEM_VERSION = -3,
    PROBLEM_DAMAGED = -4,
    PROBLEM_LOCKED = -5,
    PROBLEM_REPLACED = -6,
    PROBLEM_NOTE_VERSION = -7,
    PROBLEM_LAYOUT = -8,
    PROBLEM_SET_ID = -9,
};

const char *problem_text(Problem problem);

/* Returns a descriptor that is closed on exec, or -1. */
int sys_open(const char *path, int flags);
void sys_close(int fd);

/* Looks up the limit on the size of files. A write past that then fails, and raises no signal. */
void sys_read_limit(void);

/* These move all `size` bytes or fail. */
Problem sys_read_at(int fd, void *bytes, size_t size, uint64_t offset);
Problem sys_write_at(int fd, const void *bytes, size_t size, uint64_t offset);

/* Maps part of a file, shared, or fresh memory if `fd` is -1. A `place` other than NULL is
 * replaced. Returns NULL on failure. */
void *sys_map(void *place, size_t size, int fd, uint64_t offset);
void sys_unmap(void *place, size_t size);

/* Whether the aligned word at `place`, which need not be mapped, has this value. */
bool sys_word_is(const void *place, uint32_t value);

size_t sys_page_size(void);
uint32_t sys_pid(void);
int64_t sys_time_ns(clockid_t clock);
void sys_sleep_ns(int64_t duration);

/* Memory that grows without malloc. Zero is an empty one. */
typedef struct {
    uint8_t *bytes;
    size_t size;
    size_t capacity;
} Scratch;

/* Makes room for `more` bytes behind `size`, which may hold anything; `bytes` may move. */
bool scratch_reserve(Scratch *scratch, size_t more);
bool scratch_add(Scratch *scratch, const void *bytes, size_t size);
void scratch_free(Scratch *scratch);

#endif
