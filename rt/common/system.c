/* SPDX-License-Identifier: MIT */
/* System calls, made directly; see system.h. */
#include "rt/common/system.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/futex.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#ifndef TARGET_IS_MUSL
#include <sys/single_threaded.h>
#endif

#ifdef TARGET_IS_NARROW
#define MAP_UNIT 4096 /* of the offset of mmap2 */
#define LARGE_FILE O_LARGEFILE
#else
#define MAP_UNIT 1
#define LARGE_FILE 0
#endif

/* ARM starts an argument of 64 bits in an even register. */
#ifdef __arm__
#define FOURTH_WIDE(value) 0, SYS_WIDE(value)
#else
#define FOURTH_WIDE(value) SYS_WIDE(value)
#endif

enum {
    NS_PER_SECOND = 1000000000,
    SMALLEST_SCRATCH = 1 << 16,
    LARGEST_ERRNO = 4095,
    OPEN_TRIES = 100,
    POPULATE_READ = 22, /* MADV_POPULATE_READ, which glibc 2.34 lacks */
    POCKETS = 8,
    POCKET_SIZE = 1024
};

/* Most scratch memory is small, and a mapping costs two system calls and a page fault. */
static _Alignas(max_align_t) uint8_t pockets[POCKETS][POCKET_SIZE];
static bool pocket_taken[POCKETS];

static uint64_t file_size_limit = UINT64_MAX;

bool (*sys_filter)(long number, const long arguments[SYS_ARGUMENTS]);

#ifdef SYS_IS_DIRECT
/* With a call's number in sight of the instruction, `select` would take a program that links this
 * file for one that opens its files without libc. */
/* NOLINTNEXTLINE(clang-diagnostic-unknown-attributes) */
__attribute__((noipa)) long sys_raw(long number, const long arguments[SYS_ARGUMENTS])
{
    const long *a = arguments;
#ifdef __x86_64__
    register long r10 __asm__("r10") = a[3], r8 __asm__("r8") = a[4], r9 __asm__("r9") = a[5];
    long result = number;
    __asm__ volatile("syscall"
                     : "+a"(result)
                     : "D"(a[0]), "S"(a[1]), "d"(a[2]), "r"(r10), "r"(r8), "r"(r9)
                     : "rcx", "r11", "memory");
#elif defined __i386__
    /* The sixth goes in %ebp, which may be the frame pointer, and no other register is left. */
    long rest[] = {number, a[5]}, result = (long)rest;
    __asm__ volatile("push %%ebp\n\tmov 4(%%eax), %%ebp\n\tmov (%%eax), %%eax\n\t"
                     "int $0x80\n\tpop %%ebp"
                     : "+a"(result)
                     : "b"(a[0]), "c"(a[1]), "d"(a[2]), "S"(a[3]), "D"(a[4])
                     : "memory");
#elif defined __arm__
    /* The number goes in r7, which is the frame pointer of Thumb code. */
    register long r0 __asm__("r0") = a[0], r1 __asm__("r1") = a[1], r2 __asm__("r2") = a[2];
    register long r3 __asm__("r3") = a[3], r4 __asm__("r4") = a[4], r5 __asm__("r5") = a[5];
    register long r6 __asm__("r6") = number;
    __asm__ volatile("mov ip, r7\n\tmov r7, r6\n\tsvc 0\n\tmov r7, ip"
                     : "+r"(r0)
                     : "r"(r1), "r"(r2), "r"(r3), "r"(r4), "r"(r5), "r"(r6)
                     : "ip", "memory");
    long result = r0;
#else
    register long x8 __asm__("x8") = number, x0 __asm__("x0") = a[0], x1 __asm__("x1") = a[1];
    register long x2 __asm__("x2") = a[2], x3 __asm__("x3") = a[3], x4 __asm__("x4") = a[4];
    register long x5 __asm__("x5") = a[5];
    __asm__ volatile("svc 0"
                     : "+r"(x0)
                     : "r"(x8), "r"(x1), "r"(x2), "r"(x3), "r"(x4), "r"(x5)
                     : "memory");
    long result = x0;
#endif
    if (result >= 0 || result < -LARGEST_ERRNO)
        return result;
    errno = (int)-result;
    return -1;
}
#else
long sys_raw(long number, const long arguments[SYS_ARGUMENTS])
{
    const long *a = arguments;
    return syscall(number, a[0], a[1], a[2], a[3], a[4], a[5]);
}
#endif

bool sys_permits(long number, const long arguments[SYS_ARGUMENTS])
{
    return !sys_filter || sys_filter(number, arguments);
}

long sys_filtered(long number, const long arguments[SYS_ARGUMENTS])
{
    if (sys_permits(number, arguments))
        return sys_raw(number, arguments);
    errno = PROBLEM_SECCOMP;
    return -1;
}

int sys_open(const char *path, int flags)
{
    return (int)sys_call(SYS_openat, AT_FDCWD, path, flags | O_CLOEXEC | O_NOCTTY | LARGE_FILE,
                         S_IRUSR | S_IWUSR);
}

void sys_close(int fd)
{
    sys_call(SYS_close, fd);
}

unsigned sys_plug(void)
{
    unsigned plugged = 0;
    int fd;
    while ((fd = sys_open("/", O_PATH)) >= 0 && fd <= STDERR_FILENO)
        plugged |= 1U << fd;
    if (fd >= 0)
        sys_close(fd);
    return plugged;
}

/* Another thread may have put a file of its own there meanwhile. */
void sys_unplug(unsigned plugged)
{
    int kept = errno;
    for (int fd = 0; fd <= STDERR_FILENO; fd++)
        if (plugged & 1U << fd && sys_call(SYS_FCNTL, fd, F_GETFL) & O_PATH)
            sys_close(fd);
    errno = kept;
}

/* Another thread may close one of the three between the plugging and the opening. What it then
 * writes goes to the end of the file, where it harms no record. */
int sys_open_to_write(const char *path, int flags)
{
    bool has_threads = sys_had_threads();
    flags |= O_RDWR | O_NONBLOCK;
    for (int tries = 0; tries < OPEN_TRIES; tries++) {
        unsigned plugged = sys_plug();
        int fd = sys_open(path, flags | (has_threads ? O_APPEND : 0));
        sys_unplug(plugged);
        if (fd < 0)
            return fd;
        if (fd > STDERR_FILENO && (!has_threads || sys_call(SYS_FCNTL, fd, F_SETFL, flags) == 0))
            return fd;
        Problem problem = fd > STDERR_FILENO ? errno : EBADF;
        sys_close(fd);
        errno = problem;
    }
    return -1;
}

Problem sys_stat(int fd, const char *path, struct stat *status)
{
    return sys_call(SYS_STAT, fd, path, status, *path ? 0 : AT_EMPTY_PATH) == 0 ? 0 : errno;
}

bool sys_file_system(int fd, struct statfs *system)
{
#ifdef TARGET_IS_NARROW
    return sys_call(SYS_fstatfs64, fd, sizeof *system, system) == 0;
#else
    return sys_call(SYS_fstatfs, fd, system) == 0;
#endif
}

static Problem transfer(long call, int fd, const uint8_t *bytes, size_t size, uint64_t offset)
{
    for (size_t done = 0; done < size;) {
        long count = sys_call(call, fd, bytes + done, size - done, FOURTH_WIDE(offset + done));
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
    struct rlimit limit = {0};
    if (sys_call(SYS_prlimit64, 0, RLIMIT_FSIZE, NULL, &limit) == 0)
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
    return as_mapping(sys_call(SYS_MMAP, place, size, (long)(PROT_READ | PROT_WRITE), flags,
                               (long)fd, offset / MAP_UNIT));
}

void sys_unmap(void *place, size_t size)
{
    sys_call(SYS_munmap, place, size);
}

bool sys_lacks_room(const void *pages, size_t size)
{
    return sys_call(SYS_madvise, pages, size, POPULATE_READ) != 0 && errno == EFAULT;
}

/* Moving no waiter of a futex does nothing but compare its word. */
bool sys_word_is(const void *place, uint32_t value)
{
    uint32_t other = 0;
    return sys_call(SYS_futex, place, FUTEX_CMP_REQUEUE_PRIVATE, 0, 0L, &other, value) == 0;
}

/* The preloaded runtime may find itself in a program of musl's, which lacks the variable. */
bool sys_had_threads(void)
{
#ifdef TARGET_IS_MUSL
    return true;
#else
#pragma weak __libc_single_threaded
    return &__libc_single_threaded && !__libc_single_threaded;
#endif
}

bool sys_thread_has_ended(uint32_t pid, uint32_t tid)
{
    return sys_call(SYS_tgkill, pid, tid, 0) != 0 && errno == ESRCH;
}

size_t sys_page_size(void)
{
    return getauxval(AT_PAGESZ);
}

uint32_t sys_pid(void)
{
    return (uint32_t)sys_call(SYS_getpid);
}

int64_t sys_time_ns(clockid_t clock)
{
    int64_t now[2] = {0};
#ifdef TARGET_IS_NARROW
    uint32_t old[2] = {0}; /* before Linux 5.1 */
    if (sys_call(SYS_clock_gettime64, clock, now) != 0 && sys_call(SYS_OLD_CLOCK, clock, old) == 0)
        return (int64_t)old[0] * NS_PER_SECOND + old[1];
#else
    sys_call(SYS_clock_gettime, clock, now);
#endif
    return now[0] * NS_PER_SECOND + now[1];
}

void sys_sleep_ns(int64_t duration)
{
    long time[] = {duration / NS_PER_SECOND, duration % NS_PER_SECOND};
    sys_call(SYS_nanosleep, time, NULL);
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
    larger.bytes = is_mapped ? as_mapping(sys_call(SYS_mremap, scratch->bytes, scratch->capacity,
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
