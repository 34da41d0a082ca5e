/* SPDX-License-Identifier: MIT */
/* What the runtime needs of the kernel.
 *
 * These go around libc's wrappers: a program under test may replace open, write or clock_gettime
 * with mocks, and the wrappers are cancellation points. All are safe in a signal handler, and all
 * may change errno.
 *
 * A Problem is 0, an errno value, or one of the negative values below.
 */
#ifndef BLKFLOW_COMMON_SYSTEM_H
#define BLKFLOW_COMMON_SYSTEM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <time.h>

#include "rt/common/target.h"

typedef int Problem;

/* Databases store these numbers. */
enum {
    PROBLEM_LOST_DUMP = -64, /* on bare metal */
    PROBLEM_NOT_A_FILE = -1,
    PROBLEM_NOT_A_DATABASE = -2,
    PROBLEM_VERSION = -3,
    PROBLEM_DAMAGED = -4,
    PROBLEM_LOCKED = -5,
    PROBLEM_REPLACED = -6,
    PROBLEM_NOTE_VERSION = -7,
    PROBLEM_LAYOUT = -8,
    PROBLEM_SET_ID = -9,
    PROBLEM_FILE_SYSTEM = -10,
    PROBLEM_SECCOMP = -11,
    PROBLEM_STATIC = -12,
    PROBLEM_FOREIGN = -13,
    PROBLEM_NO_RUNTIME = -14,
    PROBLEM_SHARED_RUN = -15,
    PROBLEM_DELETED = -16,
    PROBLEM_KILLED = -17,
    PROBLEM_TOO_LARGE = -18,
    PROBLEM_UNANNOUNCED = -19,
    PROBLEM_OTHER_RUNTIME = -20,
    PROBLEM_SEGMENT = -21,
    PROBLEM_TOO_MANY_LINKS = -22,
    PROBLEM_NO_COUPLING = -23,
};

const char *problem_text(Problem problem);

#if defined __x86_64__ || defined __aarch64__ || defined TARGET_IS_NARROW
#define SYS_IS_DIRECT 1 /* sys_raw does without libc's syscall */
#endif

enum {
    SYS_ARGUMENTS = 6
};

/* These are like syscall(2). */
long sys_raw(long number, const long arguments[SYS_ARGUMENTS]);
long sys_filtered(long number, const long arguments[SYS_ARGUMENTS]);

/* If this is set, sys_filtered asks it first. A call that it refuses is not made, and fails with
 * PROBLEM_SECCOMP in errno. */
extern bool (*sys_filter)(long number, const long arguments[SYS_ARGUMENTS]);
bool sys_permits(long number, const long arguments[SYS_ARGUMENTS]);

#define SYS_PADDED(n, a, b, c, d, e, f, ...)                                                       \
    n, (const long[])                                                                              \
    {                                                                                              \
        (long)(a), (long)(b), (long)(c), (long)(d), (long)(e), (long)(f)                           \
    }
#define sys_call(...) sys_filtered(SYS_PADDED(__VA_ARGS__, 0, 0, 0, 0, 0, 0, 0))
#define sys_allows(...) sys_permits(SYS_PADDED(__VA_ARGS__, 0, 0, 0, 0, 0, 0, 0))

/* An argument of 64 bits. */
#ifdef TARGET_IS_NARROW
#define SYS_WIDE(value) (uint32_t)(value), (uint32_t)((uint64_t)(value) >> 32)
#else
#define SYS_WIDE(value) value
#endif

/* Returns a descriptor that is closed on exec, or -1. A file that it creates is its owner's alone.
 */
int sys_open(const char *path, int flags);
void sys_close(int fd);

/* The same for reading and writing. The descriptor is never 0, 1 or 2, not even for a moment in
 * which another thread might write to it. */
int sys_open_to_write(const char *path, int flags);

/* Fills those of the descriptors 0 to 2 that are closed with ones on which reads and writes fail in
 * the same way. sys_unplug takes the result, closes them again and keeps errno. */
unsigned sys_plug(void);
void sys_unplug(unsigned plugged);

/* Of the file at `path`, or if that is empty, of the one open as `fd`. */
Problem sys_stat(int fd, const char *path, struct stat *status);

/* False if it cannot be told. */
bool sys_file_system(int fd, struct statfs *system);

static inline bool same_file(const struct stat *a, const struct stat *b)
{
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

/* Looks up the limit on the size of files. A write past that then fails, and raises no signal. */
void sys_read_limit(void);

/* These move all `size` bytes or fail. */
Problem sys_read_at(int fd, void *bytes, size_t size, uint64_t offset);
Problem sys_write_at(int fd, const void *bytes, size_t size, uint64_t offset);

/* Maps part of a file, shared, or fresh memory if `fd` is -1. A `place` other than NULL is
 * replaced. Returns NULL on failure. */
void *sys_map(void *place, size_t size, int fd, uint64_t offset);
void sys_unmap(void *place, size_t size);

/* Whether reading these mapped pages of a file would raise SIGBUS, as a hole does on a full tmpfs.
 * Before Linux 5.14 that cannot be told. */
bool sys_lacks_room(const void *pages, size_t size);

/* Whether the aligned word at `place`, which need not be mapped, has this value. If not, errno is
 * EAGAIN or EFAULT; any other means that it cannot be told. */
bool sys_word_is(const void *place, uint32_t value);

/* Whether the process may ever have had a second thread. musl does not tell. */
bool sys_had_threads(void);

/* False also if it cannot be told. */
bool sys_thread_has_ended(uint32_t pid, uint32_t tid);

size_t sys_page_size(void);
/* Under a filter these may give UINT32_MAX and 0. */
uint32_t sys_pid(void);
int64_t sys_time_ns(clockid_t clock);
void sys_sleep_ns(int64_t duration);

/* Memory that grows without malloc. Zero is an empty one. */
typedef struct {
    uint8_t *bytes;
    size_t size;
    size_t capacity;
} Scratch;

/* Makes room for `more` bytes after `size`, which may hold anything; `bytes` may move. */
bool scratch_reserve(Scratch *scratch, size_t more);
bool scratch_add(Scratch *scratch, const void *bytes, size_t size);
void scratch_free(Scratch *scratch);

#endif
