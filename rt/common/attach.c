/* SPDX-License-Identifier: MIT */
/* Opening a database to write in it: creating, checking and upgrading the file.
 *
 * Any number of processes may create one file at once, so each step of that can be repeated,
 * however late: two writes of constant bytes, and then atomic changes of words that are still zero.
 *
 * A rewrite puts another file in this one's place. It notes the header's activity, reads the file,
 * and retires it only if the activity is still the same. A writer raises the activity after its
 * writes. So either the rewrite sees them, or it fails, or the writer finds the file retired and
 * starts over.
 */
#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <string.h>

#include "rt/common/store.h"

#define PATIENCE_NS INT64_C(20000000000)

enum {
    PERMISSIONS = 0777,
    PAUSE_NS = 1000000,
    MOST_TRIES = PATIENCE_NS / PAUSE_NS
};

/* The links of a header lie between these. */
#define FIRST_LINK offsetof(FileHeader, written)
#define LINK_COUNT ((offsetof(FileHeader, activity) - FIRST_LINK) / sizeof(Link))

static Link *links_of(const FileHeader *header)
{
    return (Link *)((char *)header + FIRST_LINK);
}

/* `written` was read before the size, since both rise. */
static bool is_intact(const FileHeader *header, uint64_t size)
{
    Link end = LOAD(header->end);
    if (!end)
        return size == sizeof *header;
    for (size_t i = 0; i < LINK_COUNT; i++)
        if (!link_is_intact(LOAD(links_of(header)[i])))
            return false;
    return link_is_intact(end) && link_offset(end) >= sizeof *header &&
           link_offset(end) % RECORD_ALIGNMENT == 0;
}

Problem store_identify(const FileHeader *header, uint64_t size)
{
    if (size < sizeof header->magic ||
        memcmp(header->magic, DATABASE_MAGIC, sizeof header->magic) != 0)
        return PROBLEM_NOT_A_DATABASE;
    if (size >= offsetof(FileHeader, reserved) &&
        (header->version < 1 || header->version > DATABASE_VERSION))
        return PROBLEM_VERSION;
    if (size < sizeof *header)
        return PROBLEM_DAMAGED;
    if (header->version == 1)
        return header->last == checksum(0, header, offsetof(FileHeader1, check)) ? 0
                                                                                 : PROBLEM_DAMAGED;
    return is_intact(header, size) ? 0 : PROBLEM_DAMAGED;
}

static void set_links(FileHeader *header, uint64_t end)
{
    for (size_t i = 0; i < LINK_COUNT; i++)
        swap_if(&links_of(header)[i], 0, link_to(0));
    swap_if(&header->end, 0, link_to(end));
}

void store_fill_header(FileHeader *header, uint64_t end)
{
    *header =
        (FileHeader){.version = DATABASE_VERSION, .written = link_to(end), .solid = link_to(end)};
    memcpy(header->magic, DATABASE_MAGIC, sizeof header->magic);
    set_links(header, end);
}

mode_t store_private_mode(mode_t mode)
{
    mode &= PERMISSIONS;
    return (mode & ~S_IWGRP) == (S_IRUSR | S_IWUSR | S_IRGRP | S_IROTH) ? S_IRUSR | S_IWUSR : mode;
}

static void make_private(const Store *store)
{
    mode_t mode = store_private_mode(store->status.st_mode);
    if (mode != (store->status.st_mode & PERMISSIONS))
        sys_call(SYS_fchmod, store->fd, mode);
}

/* Counts are exact where all processes share one copy of each page. On a network or FUSE file
 * system another kernel may have its own, and nothing tells whether one does. */
static bool keeps_counts(int fd)
{
    enum {
        BCACHEFS = (int)0xca451a4e,
        EXFAT = 0x2011bab0,
        JFS = 0x3153464a,
        NTFS3 = 0x7366746e,
        UBIFS = 0x24051905,
        ZFS = 0x2fc12fc1
    };
    static const uint32_t local[] = {EXT4_SUPER_MAGIC,
                                     OVERLAYFS_SUPER_MAGIC,
                                     TMPFS_MAGIC,
                                     XFS_SUPER_MAGIC,
                                     BTRFS_SUPER_MAGIC,
                                     F2FS_SUPER_MAGIC,
                                     RAMFS_MAGIC,
                                     REISERFS_SUPER_MAGIC,
                                     NILFS_SUPER_MAGIC,
                                     MSDOS_SUPER_MAGIC,
                                     ECRYPTFS_SUPER_MAGIC,
                                     BCACHEFS,
                                     EXFAT,
                                     JFS,
                                     NTFS3,
                                     UBIFS,
                                     ZFS};
    struct statfs system;
    if (!sys_file_system(fd, &system))
        return true; /* under a filter; whoever made the file has looked */
    for (size_t i = 0; i < sizeof local / sizeof *local; i++)
        if ((uint32_t)system.f_type == local[i])
            return true;
    return false;
}

static bool try_lock(int fd, int command)
{
    struct flock lock = {.l_type = F_WRLCK, .l_whence = SEEK_SET, .l_len = 1};
    return sys_call(SYS_FCNTL, fd, command, &lock) == 0 &&
           (command == F_SETLK || lock.l_type == F_UNLCK);
}

/* The kernel's own wait has no time limit, so this polls. */
Problem store_lock(int fd)
{
    for (int tries = 0; !try_lock(fd, F_SETLK); tries++) {
        if (errno != EAGAIN && errno != EACCES && errno != EINTR)
            return errno;
        if (tries == MOST_TRIES)
            return PROBLEM_LOCKED;
        sys_sleep_ns(PAUSE_NS);
    }
    return 0;
}

static Problem create(Store *store)
{
    static const struct {
        char magic[8];
        uint32_t version, reserved;
    } identity = {DATABASE_MAGIC, DATABASE_VERSION, 0};
    char found[IDENTITY_SIZE];
    Problem problem = store->status.st_size
                          ? sys_read_at(store->fd, found, sizeof found, 0)
                          : sys_write_at(store->fd, &identity, sizeof identity, 0);
    if (problem || (store->status.st_size && memcmp(found, &identity, sizeof found) != 0))
        return problem;
    make_private(store);
    problem = sys_write_at(store->fd, &(uint64_t){0}, sizeof(uint64_t), offsetof(FileHeader, last));
    return problem ? problem : sys_stat(store->fd, "", &store->status);
}

/* The records stay where they are, and in no chain. The lock is that of version 1's writers. */
static Problem upgrade(Store *store)
{
    Problem problem = store_lock(store->fd);
    if (!problem)
        problem = sys_stat(store->fd, "", &store->status);
    if (!problem && store->status.st_nlink == 0)
        problem = PROBLEM_REPLACED;
    if (!problem && store->header->version == 1) {
        FileHeader header;
        uint64_t end = store->header->end;
        problem = store_identify(store->header, store->status.st_size);
        if (problem || end < sizeof header || end > (uint64_t)store->status.st_size)
            return PROBLEM_DAMAGED;
        make_private(store);
        store_fill_header(&header, end);
        problem = sys_write_at(store->fd, &header, sizeof header, 0);
    }
    sys_call(SYS_FCNTL, store->fd, F_SETLK, &((struct flock){.l_type = F_UNLCK, .l_len = 1}));
    return problem;
}

/* Writing after a cut would fill it with zeros, which a cut slot would pass off as counts. */
static Problem check_length(Store *store)
{
    uint64_t written = link_offset(LOAD(store->header->written));
    Problem problem =
        written > (uint64_t)store->status.st_size ? sys_stat(store->fd, "", &store->status) : 0;
    return !problem && written > (uint64_t)store->status.st_size ? PROBLEM_DAMAGED : problem;
}

static Problem check_header(Store *store)
{
    FileHeader *header = store->header;
    uint64_t size = store->status.st_size;
    Problem problem = store_identify(header, size);
    /* What looks damaged may be another process's upgrade, half-way through its write. */
    bool may_be_old = problem == PROBLEM_DAMAGED || (!problem && header->version == 1);
    if (may_be_old && size >= sizeof *header) {
        problem = upgrade(store);
        problem = problem ? problem : store_identify(header, size);
    }
    if (!problem && !LOAD(header->end))
        set_links(header, sizeof *header);
    return problem ? problem : check_length(store);
}

Problem store_begin(Store *store, int fd)
{
    *store = (Store){.fd = fd};
    Problem problem = sys_stat(fd, "", &store->status);
    if (problem || !S_ISREG(store->status.st_mode))
        return problem ? problem : PROBLEM_NOT_A_FILE;
    if (store->status.st_nlink == 0)
        return PROBLEM_REPLACED;
    if (!keeps_counts(fd))
        return PROBLEM_FILE_SYSTEM;
    sys_read_limit();
    if ((store->status.st_size == 0 || store->status.st_size == IDENTITY_SIZE) &&
        (problem = create(store)))
        return problem;
    store->header = sys_map(NULL, sizeof *store->header, fd, 0);
    problem = store->header ? check_header(store) : errno;
    if (problem)
        store_end(store);
    return problem;
}

void store_end(Store *store)
{
    if (store->header)
        sys_unmap(store->header, sizeof *store->header);
    store->header = NULL;
}

Problem store_resume(Store *store, int fd)
{
    struct stat status;
    Problem problem = sys_stat(fd, "", &status);
    if (problem || !same_file(&status, &store->status))
        return problem ? problem : PROBLEM_REPLACED;
    store->fd = fd;
    store->status = status;
    sys_read_limit();
    return (size_t)status.st_size < sizeof *store->header ? PROBLEM_DAMAGED : check_length(store);
}

/* A retired file that keeps its name, with nobody rewriting it, is a copy or was left by a kill. */
static bool is_in_service(Store *store, const char *path)
{
    uint64_t activity = LOAD(store->header->activity);
    struct stat named;
    return !(activity & ACTIVITY_RETIRED) ||
           (try_lock(store->fd, F_GETLK) && sys_stat(AT_FDCWD, path, &named) == 0 &&
            same_file(&named, &store->status) &&
            swap_if(&store->header->activity, activity, activity + 1));
}

Problem store_open(Store *store, const char *path, int flags)
{
    for (int tries = 0; tries < MOST_TRIES; tries++) {
        int fd = sys_open_to_write(path, flags);
        if (fd < 0)
            return errno;
        Problem problem = store_begin(store, fd);
        if (!problem && is_in_service(store, path))
            return 0;
        store_close(store);
        if (problem && problem != PROBLEM_REPLACED)
            return problem;
        sys_sleep_ns(PAUSE_NS);
    }
    return PROBLEM_LOCKED;
}

void store_close(Store *store)
{
    store_end(store);
    sys_close(store->fd);
}

Problem store_confirm(Store *store)
{
    uint64_t *activity = &store->header->activity;
    return __atomic_add_fetch(activity, ACTIVITY_STEP, __ATOMIC_SEQ_CST) & ACTIVITY_RETIRED
               ? PROBLEM_REPLACED
               : 0;
}

Problem store_update(const char *path, int flags, Problem (*update)(Store *store, void *data),
                     void *data)
{
    Problem problem = PROBLEM_REPLACED;
    for (int tries = 0; problem == PROBLEM_REPLACED && tries < MOST_TRIES; tries++) {
        Store store;
        if ((problem = store_open(&store, path, flags)))
            break;
        problem = update(&store, data);
        problem = problem ? problem : store_confirm(&store);
        store_close(&store);
    }
    return problem;
}
