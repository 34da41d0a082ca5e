/* SPDX-License-Identifier: MIT */
/* The one mapping of cells (cells.h) takes no memory. But mlockall would fill it, and it would use
 * up any limit of the address space. */
#include <dlfcn.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include "rt/common/store.h"
#include "rt/linux/cells.h"
#include "rt/linux/runtime.h"

#ifdef __x86_64__
#define NEXT(name) ((__typeof__(name) *)dlsym(RTLD_NEXT, #name))

static __typeof__(mlockall) *next_mlockall;
static __typeof__(setrlimit) *next_setrlimit;
static __typeof__(prlimit) *next_prlimit;

/* The child of a fork or vfork sets limits, and must not wait for the loader's lock. */
static __attribute__((constructor)) void find_limits(void)
{
    if (LOAD(next_prlimit))
        return;
    next_mlockall = NEXT(mlockall);
    next_setrlimit = NEXT(setrlimit);
    STORE(next_prlimit, NEXT(prlimit));
}

/* Even with MCL_ONFAULT, Linux before 5.18 would visit each page. */
EXPORT int mlockall(int flags)
{
    find_limits();
    if (!direct_cells || !(flags & MCL_CURRENT))
        return next_mlockall(flags);
    return flags & MCL_FUTURE ? next_mlockall(flags & ~MCL_CURRENT) : 0;
}

static rlim_t widened(rlim_t limit)
{
    return limit < DIRECT_MAPPING ? limit + DIRECT_MAPPING : limit;
}

static const struct rlimit *with_room(int resource, const struct rlimit *limit, struct rlimit *room)
{
    if (!direct_cells || !limit || (resource != RLIMIT_AS && resource != RLIMIT_DATA))
        return limit;
    *room = (struct rlimit){widened(limit->rlim_cur), widened(limit->rlim_max)};
    return room;
}

EXPORT int setrlimit(__rlimit_resource_t resource, const struct rlimit *limit)
{
    find_limits();
    return next_setrlimit(resource, with_room(resource, limit, &(struct rlimit){0}));
}

EXPORT int prlimit(pid_t process, enum __rlimit_resource resource, const struct rlimit *limit,
                   struct rlimit *old)
{
    find_limits();
    bool is_own = process == 0 || (direct_cells && process == sys_call(SYS_getpid));
    return next_prlimit(process, resource,
                        is_own ? with_room(resource, limit, &(struct rlimit){0}) : limit, old);
}

EXPORT int setrlimit64(__rlimit_resource_t resource, const struct rlimit64 *limit)
{
    return setrlimit(resource, (const struct rlimit *)limit);
}

EXPORT int prlimit64(pid_t process, enum __rlimit_resource resource, const struct rlimit64 *limit,
                     struct rlimit64 *old)
{
    return prlimit(process, resource, (const struct rlimit *)limit, (struct rlimit *)old);
}
#endif

bool flavour_can_reserve(void)
{
    return true;
}
