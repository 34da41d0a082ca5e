/* SPDX-License-Identifier: MIT */
/* A lifeline is a System V shared memory segment that is attached and already marked for removal.
 * The kernel destroys it with the last address space that has it. That is just as long as anyone
 * can write to the pages that the process has mapped: through any thread, a vfork or a raw clone.
 * It needs no descriptor, no help from the file system and no process id. It is never touched, and
 * so takes no memory.
 *
 * A lock on the file would not do: on overlayfs it ends with the descriptor, since a mapping holds
 * the underlying file. Nor would a process id, which outlives an exec and knows of no clone.
 */
#include "rt/common/lifeline.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/shm.h>

enum {
    /* These tell our segments from others. */
    SEGMENT_SIZE = 3023,
    SEGMENT_MODE = 0444,
    /* An id's low bits are its index in the kernel's table, which by default has 4,096 entries. The
     * last quarter is left to the programs themselves. */
    INDEX_MASK = 0x7fff,
    MOST_SEGMENTS = 3072,
    ATTACH_TRIES = 3,
    NS_PER_SECOND = 1000000000
};

/* ARM gives a structure of the last century unless it is asked for today's, by IPC_64. musl's
 * IPC_STAT has that bit already on 32-bit targets, and x86 refuses it. */
static long control(long id, int command, void *result)
{
    enum {
        NEW_LAYOUT = 0x100
    };
#ifdef __arm__
    return sys_call(SYS_shmctl, id, command | NEW_LAYOUT, result);
#else
    return sys_call(SYS_shmctl, id, command & ~NEW_LAYOUT, result);
#endif
}

static uint32_t namespace_of(Lifeline line)
{
    return line >> 32;
}

static Problem inspect(Lifeline line, struct shmid_ds *segment)
{
    if (control((int)line, IPC_STAT, segment) != 0)
        return errno;
    return segment->shm_segsz == SEGMENT_SIZE ? 0 : EINVAL;
}

/* A thread can enter a namespace by itself. */
Lifeline lifeline_observer(void)
{
    struct stat space;
    const char *path = sys_had_threads() ? "/proc/thread-self/ns/ipc" : "/proc/self/ns/ipc";
    return sys_stat(AT_FDCWD, path, &space) == 0 ? (Lifeline)space.st_ino << 32 : 0;
}

/* A sweep may remove the segment before it is attached. */
static void *attach_new(long *id)
{
    for (int tries = 0; tries < ATTACH_TRIES && sys_allows(SYS_shmctl, 0, IPC_RMID); tries++) {
        *id = sys_call(SYS_shmget, IPC_PRIVATE, SEGMENT_SIZE, SEGMENT_MODE | SHM_NORESERVE);
        if (*id < 0)
            break;
        long address =
            (*id & INDEX_MASK) < MOST_SEGMENTS ? sys_call(SYS_shmat, *id, NULL, SHM_RDONLY) : -1;
        if (control(*id, IPC_RMID, NULL) == 0 && address != -1)
            return (void *)address;
    }
    return NULL;
}

/* After a chroot there may be no /proc. A child that sees its parent's segment is in its namespace.
 */
OwnLifeline lifeline_new(Lifeline inherited)
{
    struct shmid_ds segment;
    Lifeline space = lifeline_observer();
    if (!space && namespace_of(inherited) && inspect(inherited, &segment) == 0)
        space = (Lifeline)namespace_of(inherited) << 32;
    long id = 0;
    void *address = space ? attach_new(&id) : NULL;
    return (OwnLifeline){address ? space | id : NO_LIFELINE, address};
}

void lifeline_drop(OwnLifeline *own)
{
    if (own->address)
        sys_call(SYS_shmdt, own->address);
    *own = (OwnLifeline){NO_LIFELINE, NULL};
}

Life lifeline_state(Lifeline line, Lifeline observer, int64_t since_ns)
{
    if (!namespace_of(line) || namespace_of(line) != namespace_of(observer))
        return LIFE_UNKNOWN;
    struct shmid_ds segment;
    Problem problem = inspect(line, &segment);
    if (problem)
        return problem == EINVAL || problem == EIDRM ? LIFE_ENDED : LIFE_UNKNOWN;
    return since_ns && segment.shm_ctime > since_ns / NS_PER_SECOND + 1 ? LIFE_ENDED : LIFE_GOES_ON;
}

bool lifeline_is_unshared(Lifeline own)
{
    struct shmid_ds segment;
    return namespace_of(own) && inspect(own, &segment) == 0 && segment.shm_nattch == 1;
}

void lifelines_sweep(void)
{
    struct shm_info table;
    for (long index = control(0, SHM_INFO, &table); index >= 0; index--) {
        struct shmid_ds segment;
        long id = control(index, SHM_STAT, &segment);
        if (id >= 0 && segment.shm_segsz == SEGMENT_SIZE && segment.shm_nattch == 0 &&
            segment.shm_perm.mode == SEGMENT_MODE && segment.shm_perm.__key == IPC_PRIVATE)
            control(id, IPC_RMID, NULL);
    }
}
