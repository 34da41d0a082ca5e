/* SPDX-License-Identifier: MIT */
/* The one mapping of cells (cells.h) takes no memory. But mlockall would fill it, and it would use
 * up any limit of the address space. */
#include "rt/linux/cells.h"
#include "rt/linux/preload_next.h"
#include "rt/linux/runtime.h"

#ifdef __x86_64__
/* Even with MCL_ONFAULT, Linux before 5.18 would visit each page. */
EXPORT int mlockall(int flags)
{
    find_next();
    if (!direct_cells || !(flags & MCL_CURRENT))
        return next.mlockall(flags);
    return flags & MCL_FUTURE ? next.mlockall(flags & ~MCL_CURRENT) : 0;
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
    find_next();
    return next.setrlimit(resource, with_room(resource, limit, &(struct rlimit){0}));
}

EXPORT int prlimit(pid_t process, enum __rlimit_resource resource, const struct rlimit *limit,
                   struct rlimit *old)
{
    find_next();
    bool is_own = process == 0 || (direct_cells && process == sys_call(SYS_getpid));
    return next.prlimit(process, resource,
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
