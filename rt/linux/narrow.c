/* SPDX-License-Identifier: MIT */
/* On a 32-bit target this takes the place of the files for level=program and for the threads'
 * bases, which both need the addresses of a 64-bit one. The plugin makes no unit that uses them. */
#include "rt/linux/access.h"
#include "rt/linux/bases.h"
#include "rt/linux/coupling.h"
#include "rt/linux/links.h"

void coupling_connect(const LoadedModule *module)
{
    access_report_loss("", module->name, PROBLEM_NO_COUPLING);
}

void coupling_end(const Scratch *modules)
{
    (void)modules;
}

void links_leave_parent(void)
{
}

void links_after_fork(void)
{
}

intptr_t base_get(void)
{
    return 0;
}

bool base_set(intptr_t base)
{
    return base == 0;
}

void base_connect(const LoadedModule *module)
{
    (void)module;
}

bool base_reserve(const LoadedModule *entry)
{
    (void)entry;
    return false;
}

intptr_t base_find(const Scratch *modules, const void *anchor)
{
    (void)modules, (void)anchor;
    return 0;
}
