/* SPDX-License-Identifier: MIT */
/* librtblk.a has none of the wrappers of preload_limits.c. A static program has these functions
 * only if it calls them. */
#include <sys/mman.h>
#include <sys/resource.h>

#include "rt/linux/cells.h"

#pragma weak mlockall
#pragma weak setrlimit
#pragma weak prlimit

bool flavour_can_reserve(void)
{
    return !mlockall && !setrlimit && !prlimit;
}
