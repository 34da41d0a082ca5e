/* SPDX-License-Identifier: MIT */
#include "rt/linux/detours.h"

#include "rt/linux/guest.h"

#ifdef __x86_64__
#include <cpuid.h>

#include "rt/linux/cells.h"
#include "rt/linux/links.h"
#include "rt/linux/shadow.h"

enum {
    SAVED_PARTS = 0xe7, /* x87, SSE, AVX and AVX-512 */
    SAVED_BYTES = 2688,
    HEADER_START = 512,
    HEADER_END = 576
};

static bool has_xsave;

/* In the order of the stack. */
typedef struct {
    uint64_t how, third, second, first;
} Detour;

/* The fast path of a load gives its key, which is the value XOR the cells that it has seen. */
static uint64_t value_of_key(uint64_t address, uint64_t key, unsigned bits)
{
    const uint32_t *cells = direct_cells ? find_cell(address - address % CELL) : NULL;
    uint64_t low = cells ? PEEK(cells[0]) : SPLIT_CELL;
    uint64_t high = bits < 64 ? 0 : cells ? PEEK(cells[1]) : SPLIT_CELL;
    uint64_t value = key ^ (high << 32 | low);
    return bits < 64 ? value % (UINT64_C(1) << bits) : value;
}

/* A key of a load stands for the same store each time, unless the cell is split. */
static __attribute__((used)) bool take_detour(const Detour *detour)
{
    uint64_t first = detour->first, second = detour->second, id = (uint32_t)detour->third;
    unsigned bits = (uint8_t)(detour->how >> DETOUR_RANGE_SHIFT);
    id |= detour->how & DETOUR_IS_VOLATILE ? MEMBER_IS_VOLATILE : 0;
    switch ((Hook)(uint8_t)detour->how) {
    case HOOK_LINK:
        record_link(first, second);
        return true;
    case HOOK_PASS:
        record_link(passed_source(first, second), id);
        return true;
    case HOOK_LOAD_4:
        shadow_load_4(first, value_of_key(first, second, bits), id);
        return shadow_is_plain(first, sizeof(uint32_t));
    case HOOK_LOAD_8:
        shadow_load_8(first, value_of_key(first, second, bits), id);
        return shadow_is_plain(first, sizeof(uint64_t));
    case HOOK_LOAD_BITS:
        return shadow_load_narrow(first, second, id, bits);
    case HOOK_LOAD_SMALL:
        return shadow_load_lone(first, value_of_key(first, second, bits), id, bits);
    case HOOK_LOAD_BYTES:
        shadow_load_bytes(first, second, id);
        return shadow_is_plain(first, second);
    case HOOK_STORE_4:
        shadow_store_4(first, second ^ id, id);
        return false;
    case HOOK_STORE_8:
        shadow_store_8(first, second ^ link_word(id, 0), id);
        return false;
    case HOOK_STORE_BYTES:
        shadow_store_bytes(first, second, id);
        return false;
    case HOOK_STORE_LONE:
        shadow_store_lone(first, second ^ id ^ lone_mark(bits), id, bits);
        return false;
    default:
        shadow_forget(first, second);
        return false;
    }
}

_Static_assert(sizeof(Detour) + RED_ZONE == 160, "the operand of ret");

void enter_detour(void) __attribute__((visibility("hidden")));
__asm__(".pushsection .text\n"
        ".p2align 4\n"
        ".type enter_detour, @function\n"
        "enter_detour:\n"
        "endbr64\n"
        ".irp name, rbp, rax, rcx, rdx, rsi, rdi, r8, r9, r10, r11\n"
        "push %\\name\n"
        ".endr\n"
        "mov %rsp, %rbp\n"
        "lea 88(%rsp), %rdi\n"
        "and $-16, %rsp\n"
        "call take_detour\n"
        "mov %rbp, %rsp\n"
        "test %al, %al\n"
        ".irp name, r11, r10, r9, r8, rdi, rsi, rdx, rcx, rax, rbp\n"
        "pop %\\name\n"
        ".endr\n"
        "ret $160\n"
        ".size enter_detour, . - enter_detour\n"
        ".popsection");

uintptr_t detour_entry(void)
{
    static bool has_asked;
    unsigned a, b, c = 0, d;
    if (!has_asked)
        has_xsave = __get_cpuid(1, &a, &b, &c, &d) && c & bit_OSXSAVE;
    has_asked = true;
    return (uintptr_t)enter_detour;
}

void leave_detour(void (*function)(void *), void *argument)
{
    KEEP_ERRNO;
    _Alignas(64) volatile uint64_t area[SAVED_BYTES / sizeof(uint64_t)];
    bool is_extended = has_xsave;
    for (size_t i = HEADER_START / sizeof *area; i < HEADER_END / sizeof *area; i++)
        area[i] = 0;
    if (is_extended)
        __asm__ volatile("xsave64 (%0)" : : "r"(area), "a"(SAVED_PARTS), "d"(0) : "memory");
    else
        __asm__ volatile("fxsave64 (%0)" : : "r"(area) : "memory");
    function(argument);
    if (is_extended)
        __asm__ volatile("xrstor64 (%0)" : : "r"(area), "a"(SAVED_PARTS), "d"(0) : "memory");
    else
        __asm__ volatile("fxrstor64 (%0)" : : "r"(area) : "memory");
}
#else
uintptr_t detour_entry(void)
{
    return 0;
}

void leave_detour(void (*function)(void *), void *argument)
{
    KEEP_ERRNO;
    function(argument);
}
#endif
