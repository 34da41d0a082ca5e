/* SPDX-License-Identifier: MIT */
/* The kernel places mappings downwards from below the stack, and leaves most addresses alone. The
 * bases lead from the modules into those:
 *
 *     0 .. executable at a fixed address ... executable ........... libraries ... stack
 *                          <-- down --------'        <-- down -----'        '- up ->
 *
 * Down has the most room, but takes a negative base and no module at a low address. Up has the gap
 * that randomization leaves, of up to a terabyte, or without that a hundred megabytes. Where that
 * is full, a far base suits all modules but the libraries.
 *
 * Each new base halves a gap between the earlier ones. So they stay far apart, and a library that
 * comes later hardly ever finds another's pages in its place.
 */
#include "rt/linux/bases.h"

#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include "rt/linux/guest.h"

#ifdef __x86_64__
#include <asm/hwcap2.h>
#include <asm/prctl.h>

/* ptrace refuses to write back a negative one, so a debugger could not go on from a breakpoint. */
static const bool can_be_negative = false;

static bool has_instructions(void)
{
    return getauxval(AT_HWCAP2) & HWCAP2_FSGSBASE;
}

intptr_t base_get(void)
{
    intptr_t base = 0;
    if (has_instructions())
        __asm__ volatile("rdgsbase %0" : "=r"(base));
    else
        sys_call(SYS_arch_prctl, ARCH_GET_GS, &base);
    return base;
}

bool base_set(intptr_t base)
{
    if (!has_instructions())
        return sys_call(SYS_arch_prctl, ARCH_SET_GS, base) == 0;
    __asm__ volatile("wrgsbase %0" : : "r"(base));
    return true;
}

void base_connect(const LoadedModule *module)
{
    (void)module;
}
#else
static THREAD_LOCAL volatile intptr_t own_base;

static const bool can_be_negative = true;

intptr_t base_get(void)
{
    return own_base;
}

bool base_set(intptr_t base)
{
    own_base = base;
    return true;
}

void base_connect(const LoadedModule *module)
{
    module_set_locator(module, (intptr_t)&own_base - (intptr_t)__builtin_thread_pointer());
}
#endif

enum {
    TRIES = 24, /* in each range */
    FRACTION_BITS = 20,
    ALIGNMENT = 1 << 16,
    STACK_MARGIN = 16 << 20
};

#define LOW_ADDRESSES (INT64_C(1) << 32)
#define FAR (INT64_C(1) << 44)

typedef struct {
    intptr_t start, size;
    bool suits_libraries;
} Range;

/* A mere hint, since MAP_FIXED_NOREPLACE is one to emulators and older kernels too. */
bool base_reserve(const LoadedModule *entry)
{
    long found = sys_call(SYS_mmap, module_words(entry), entry->size, PROT_NONE,
                          MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    bool is_there = found == (long)module_words(entry);
    if (found != -1 && !is_there)
        sys_unmap((void *)found, entry->size);
    return is_there;
}

static bool is_free(LoadedModule module, intptr_t base)
{
    module.base = base;
    bool has_room = base_reserve(&module);
    if (has_room)
        sys_unmap(module_words(&module), module.size);
    return has_room;
}

static bool has_room(const Scratch *modules, intptr_t base)
{
    FOR_EACH_MODULE (module, *modules)
        if (is_first_entry(module) && !is_free(*module, base))
            return false;
    return true;
}

/* 1/2, 1/4, 3/4, 1/8, ... of the way. */
static intptr_t candidate(Range range, uint32_t number)
{
    intptr_t fraction = 0;
    for (int i = 0; i < FRACTION_BITS; i++)
        fraction = fraction << 1 | (number >> i & 1);
    return (range.start + (range.size >> FRACTION_BITS) * fraction) & -ALIGNMENT;
}

/* As low as the first thread's stack may grow. */
static intptr_t stack_floor(void)
{
    struct rlimit limit = {0};
    sys_call(SYS_prlimit64, 0, RLIMIT_STACK, NULL, &limit);
    return (intptr_t)getauxval(AT_RANDOM) - STACK_MARGIN -
           (limit.rlim_cur < FAR ? (intptr_t)limit.rlim_cur : FAR);
}

intptr_t base_find(const Scratch *modules, const void *anchor)
{
    static uint32_t tried[3];
    LoadedModule library = {.pages = (uint8_t *)anchor, .size = sys_page_size()};
    intptr_t lowest = (intptr_t)anchor, highest = (intptr_t)anchor;
    FOR_EACH_MODULE (module, *modules) {
        intptr_t start = (intptr_t)module->pages, end = start + (intptr_t)module->size;
        lowest = module->is_per_thread && start < lowest ? start : lowest;
        highest = module->is_per_thread && end > highest ? end : highest;
    }
    intptr_t below = can_be_negative && lowest > LOW_ADDRESSES ? lowest / 16 : 0;
    intptr_t above = (stack_floor() - highest) / 2;
    const Range ranges[] = {{-7 * below, 6 * below, true}, {above, above, true}, {FAR, FAR, false}};
    for (size_t i = 0; i < sizeof ranges / sizeof *ranges; i++)
        for (int tries = 0; ranges[i].size > STACK_MARGIN && tries < TRIES; tries++) {
            intptr_t base = candidate(ranges[i], ++tried[i]);
            if ((!ranges[i].suits_libraries || is_free(library, base)) && has_room(modules, base))
                return base;
        }
    return 0;
}
