/* SPDX-License-Identifier: MIT */
/* System calls, made directly; see system.h. */
#include "rt/system.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/futex.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    NS_PER_SECOND = 1000000000,
    SMALLEST_SCRATCH = 1 << 16,
    POCKETS = 8,
    POCKET_SIZE = 1024
};

/* Most scratch memory is small, and a mapping costs two system calls and a page fault. */
static _Alignas(max_align_t) uint8_t pockets[POCKETS][POCKET_SIZE];
static bool pocket_taken[POCKETS];

static uint64_t file_size_limit = UINT64_MAX;

const char *problem_text(Problem problem)
{
    static const char *const texts[] = {
        [-PROBLEM_NOT_A_FILE] = "not a regular file",
        [-PROBLEM_NOT_A_DATABASE] = "not a blkflow database",
        [-PROBLEM_VERSION] = "written by another version of blkflow",
        [-PROBLEM_DAMAGED] = "cut short or damaged; 'blkflow merge' can save its intact runs",
        [-PROBLEM_LOCKED] = "another process keeps it locked",
        [-PROBLEM_REPLACED] = "it was replaced while the program ran",
        [-PROBLEM_NOTE_VERSION] = "compiled by another version of blkflow",
        [-PROBLEM_LAYOUT] = "the linker did not give its counters whole pages",
        [-PROBLEM_SET_ID] = "the program is set-user-ID or set-group-ID",
    };
    /* Unlike strerror, this neither translates nor allocates. */
    const char *text = problem < 0 ? texts[-problem] : strerrordesc_np(problem);
    return text ? text : "unknown error";
}

int sys_open(const char *path, int flags)
{
    return (int)syscall(SYS_openat, AT_FDCWD, path, flags | O_CLOEXEC | O_NOCTTY, 0666);
}

void sys_close(int fd)
{
    syscall(SYS_close, fd);
}

static Problem transfer(long call, int fd, const uint8_t *bytes, size_t size, uint64_t offset)
{
    for (size_t done = 0; done < size;) {
        long count = syscall(call, fd, bytes + done, size - done, offset + done);
        if (count == 0)
            return PROBLEM_DAMAGED;
        if (count > 0)
            done += count;
        else if (errno != EINTR)
            return errno;
    }
    return 0;
}

Problem sys_read_at(int fd, void *bytes, size_t size, uint64_t offset)
{
    return transfer(SYS_pread64, fd, bytes, size, offset);
}

void sys_read_limit(void)
{
    struct rlimit limit;
    if (syscall(SYS_prlimit64, 0, RLIMIT_FSIZE, NULL, &limit) == 0)
        file_size_limit = limit.rlim_cur;
}

Problem sys_write_at(int fd, const void *bytes, size_t size, uint64_t offset)
{
    if (offset + size > file_size_limit)
        return EFBIG;
    return transfer(SYS_pwrite64, fd, bytes, size, offset);
}

static void *as_mapping(long result)
{
    return result == -1 ? NULL : (void *)result;
}

void *sys_map(void *place, size_t size, int fd, uint64_t offset)
{
    long flags = (fd < 0 ? MAP_PRIVATE | MAP_ANONYMOUS : MAP_SHARED) | (place ? MAP_FIXED : 0);
    return as_mapping(
        syscall(SYS_mmap, place, size, (long)(PROT_READ | PROT_WRITE), flags, (long)fd, offset));
}

void sys_unmap(void *place, size_t size)
{
    syscall(SYS_munmap, place, size);
}

/* Moving no waiter of a futex does nothing but compare its word. */
bool sys_word_is(const void *place, uint32_t value)
{
    uint32_t other = 0;
    return syscall(SYS_futex, place, FUTEX_CMP_REQUEUE_PRIVATE, 0, 0L, &other, value) == 0;
}

size_t sys_page_size(void)
{
    return getauxval(AT_PAGESZ);
}

uint32_t sys_pid(void)
{
    return (uint32_t)syscall(SYS_getpid);
}

int64_t sys_time_ns(clockid_t clock)
{
    struct timespec now = {0};
    syscall(SYS_clock_gettime, clock, &now);
    return (int64_t)now.tv_sec * NS_PER_SECOND + now.tv_nsec;
}

void sys_sleep_ns(int64_t duration)
{
    struct timespec time = {duration / NS_PER_SECOND, duration % NS_PER_SECOND};
    syscall(SYS_nanosleep, &time, NULL);
}

static bool take_pocket(Scratch *scratch)
{
    for (int i = 0; i < POCKETS; i++)
        if (!__atomic_test_and_set(&pocket_taken[i], __ATOMIC_ACQUIRE)) {
            *scratch = (Scratch){pockets[i], 0, POCKET_SIZE};
            return true;
        }
    return false;
}

bool scratch_reserve(Scratch *scratch, size_t more)
{
    if (more <= scratch->capacity - scratch->size ||
        (!scratch->bytes && more <= POCKET_SIZE && take_pocket(scratch)))
        return true;
    if (more > SIZE_MAX / 4)
        return false;
    Scratch larger = {NULL, scratch->size, SMALLEST_SCRATCH};
    while (larger.capacity < scratch->size + more)
        larger.capacity *= 2;
    bool is_mapped = scratch->capacity > POCKET_SIZE;
    larger.bytes = is_mapped ? as_mapping(syscall(SYS_mremap, scratch->bytes, scratch->capacity,
                                                  larger.capacity, (long)MREMAP_MAYMOVE))
                             : sys_map(NULL, larger.capacity, -1, 0);
    if (!larger.bytes)
        return false;
    if (!is_mapped && scratch->bytes) {
        memcpy(larger.bytes, scratch->bytes, scratch->size);
        scratch_free(scratch);
    }
    *scratch = larger;
    return true;
}

bool scratch_add(Scratch *scratch, const void *bytes, size_t size)
{
    if (size == 0)
        return true;
    if (!scratch_reserve(scratch, size))
        return false;
    memcpy(scratch->bytes + scratch->size, bytes, size);
    scratch->size += size;
    return true;
}

void scratch_free(Scratch *scratch)
{
    if (scratch->capacity > POCKET_SIZE)
        sys_unmap(scratch->bytes, scratch->capacity);
    else if (scratch->bytes)
        __atomic_clear(&pocket_taken[(scratch->bytes - (uint8_t *)pockets) / POCKET_SIZE],
                       __ATOMIC_RELEASE);
    *scratch = (Scratch){0};
}
