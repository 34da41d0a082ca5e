/* SPDX-License-Identifier: MIT */
/* The hooks of level=program (rt/format/coupling.h), but for those of members. Only a program that
 * calls them gets this file.
 *
 * The links go into a hash table, which passes for the counts of one more unit, and so is dumped
 * and cleared with those. Start-up code with probes comes here before .bss is cleared, so the
 * tables hold no pointers, and each walk over them has a bound.
 */
#include <stdbool.h>
#include <stddef.h>

#include "rt/bare/atomics.h"
#include "rt/format/bare.h"
#include "rt/format/coupling.h"

/* A link may set these, with -D. */
#ifndef BLKFLOW_LINKS
#define BLKFLOW_LINKS 512
#endif
#ifndef BLKFLOW_GLOBALS
#define BLKFLOW_GLOBALS 128
#endif
_Static_assert(BLKFLOW_LINKS > 0 && (BLKFLOW_LINKS & (BLKFLOW_LINKS - 1)) == 0,
               "BLKFLOW_LINKS must be a power of two");
_Static_assert(BLKFLOW_GLOBALS > 0 && (BLKFLOW_GLOBALS & (BLKFLOW_GLOBALS - 1)) == 0,
               "BLKFLOW_GLOBALS must be a power of two");

enum {
    COPY_BYTES = 4 * BLKFLOW_GLOBALS,
    PENDING_CALLS = 8, /* a power of two */
    /* What a thunk, or GCC's wrapper of a constructor, may put on the stack. An interrupted task
     * needs more than that below its pointer, so no other stack begins there. */
    THUNK_BYTES = 32
};

/* A call that no function has taken yet. */
typedef struct {
    uint64_t call, choices; /* `call` is 0 where there is none */
    uintptr_t target;       /* 0 for a call by name */
    uintptr_t context;
    uintptr_t frame; /* the caller's */
    uintptr_t stack; /* the stack pointer at the call, which is the callee's frame */
} PendingCall;

/* A part of a global that a probe names. One with no bits stands for the variable: its `first` and
 * `time` are the place and size of its copy. */
typedef struct {
    uintptr_t address; /* of the variable; 0 where the table is free */
    uint32_t first, count;
    uint32_t source, check; /* of its own latest definition, and the value that this left */
    uint32_t time;          /* of that, among the variable's parts; 0 while it has had none */
} Part;

extern const volatile BareRoot blkflow_root;
extern volatile BareState blkflow_state;

/* A stack that forgets its oldest entries. */
static volatile PendingCall pending[PENDING_CALLS] CLEARED;
static volatile unsigned newest_call CLEARED;
static volatile uint64_t links[BLKFLOW_LINKS] CLEARED;
static Part parts[BLKFLOW_GLOBALS] CLEARED;
/* Of small variables: the first value, or what the latest definition of more than a scalar left. */
static uint8_t copies[COPY_BYTES] CLEARED;
static uint32_t copied CLEARED;
static bool has_lost_globals CLEARED;

const volatile BareUnit blkflow_links __attribute__((used, section(BARE_LIST_SECTION))) = {
    .counters = links, .count_count = BLKFLOW_LINKS};

void blkflow_hook_link(uint32_t source, uint32_t sink)
{
    uint64_t word = link_word(source, sink);
    if (!is_real_link(word) || blkflow_state.guard)
        return;
    for (uint32_t step = 0; step < BLKFLOW_LINKS; step++) {
        volatile uint64_t *slot = &links[((uint32_t)word + step) % BLKFLOW_LINKS];
        if (*slot == 0) {
            uintptr_t state = mask_interrupts();
            *slot = *slot ? *slot : word;
            restore_interrupts(state);
        }
        if (*slot == word)
            return;
    }
    blkflow_state.traits |= DUMP_LINKS_FULL;
}

void blkflow_hook_pass(uint64_t call, uint32_t position, uint32_t sink)
{
    blkflow_hook_link((uint32_t)call + (uint8_t)((uint32_t)(call >> 32) >> position * CHOICE_BITS),
                      sink);
}

/* A handler or another task may run between a call and its callee, and enter that same function
 * from code without probes. So a function takes a call only if it is where the callee has to be:
 *
 *  - Its frame, which is the stack pointer at its entry (DWARF's CFA), is the stack pointer at the
 *    call, but for THUNK_BYTES; or, after inlining or a tail call, the caller's own frame. No other
 * task has those.
 *  - It runs in the caller's context. That tells a handler that shares the caller's stack. */
static uintptr_t context_of(__attribute__((unused)) uintptr_t state)
{
#if defined __ARM_ARCH_PROFILE && __ARM_ARCH_PROFILE == 'M'
    __asm__ volatile("mrs %0, ipsr" : "=r"(state));
    return state;
#elif defined __riscv
    return state & 8; /* MIE */
#else
    return state & 0xdf; /* ARM's mode, and its masks of IRQ and FIQ */
#endif
}

/* The newest that a function with this frame may have made or been given; or null. */
static volatile PendingCall *find_call(uintptr_t state, uintptr_t frame)
{
    uintptr_t context = context_of(state);
    for (unsigned age = 0; age < PENDING_CALLS; age++) {
        volatile PendingCall *one = &pending[(newest_call - age) % PENDING_CALLS];
        if (one->call && one->context == context &&
            (one->frame == frame || one->stack - frame <= THUNK_BYTES))
            return one;
    }
    return NULL;
}

/* A caller's earlier call is over, though a callee without probes has left it here. */
void blkflow_hook_call(uint64_t call, uint64_t choices, uintptr_t frame)
{
    uintptr_t state = mask_interrupts(), context = context_of(state);
    volatile PendingCall *own = &pending[newest_call % PENDING_CALLS];
    if (!own->call || own->context != context || own->frame != frame)
        own = &pending[++newest_call % PENDING_CALLS];
    own->call = 0;
    own->choices = choices;
    own->target = 0;
    own->context = context;
    own->frame = frame;
    own->stack = (uintptr_t)__builtin_dwarf_cfa();
    own->call = call;
    restore_interrupts(state);
}

void blkflow_hook_aim(uintptr_t target, uintptr_t frame)
{
    uintptr_t state = mask_interrupts();
    volatile PendingCall *own = find_call(state, frame);
    if (own)
        own->target = target;
    restore_interrupts(state);
}

void blkflow_hook_thunk(uintptr_t thunk, uintptr_t function, uintptr_t frame)
{
    uintptr_t state = mask_interrupts();
    volatile PendingCall *own = find_call(state, frame);
    if (own && own->target == thunk)
        own->target = function;
    restore_interrupts(state);
}

/* It comes before blkflow_hook_enter, which gives the place away. */
uint64_t blkflow_hook_choices(uintptr_t frame)
{
    uintptr_t state = mask_interrupts();
    volatile PendingCall *own = find_call(state, frame);
    uint64_t choices = own ? own->choices : 0;
    restore_interrupts(state);
    return choices;
}

uint64_t blkflow_hook_enter(uintptr_t function, uint32_t id, uintptr_t frame)
{
    uintptr_t state = mask_interrupts(), target = 0;
    uint64_t call = 0;
    volatile PendingCall *own = find_call(state, frame);
    if (own) {
        call = own->call;
        target = own->target;
        own->call = 0;
        if (own == &pending[newest_call % PENDING_CALLS])
            newest_call--;
    }
    restore_interrupts(state);
    if (!target)
        return call;
    if (target != function)
        return 0;
    blkflow_hook_link(id, (uint32_t)call);
    return call;
}

/* For up to 64 bits. It is never 0, which stands for no check. */
static uint32_t check_of(uint64_t value, uint32_t count)
{
    uint32_t low = (uint32_t)value, high = (uint32_t)(value >> 32);
    low &= count < 32 ? (UINT32_C(1) << count) - 1 : UINT32_MAX;
    high &= count <= 32 ? 0 : UINT32_MAX >> (64 - count);
    high ^= high << 13;
    high ^= high >> 17;
    uint32_t check = low ^ high ^ high << 5 ^ 0x9e3779b9;
    return check ? check : UINT32_MAX;
}

/* From its highest bit on. A big-endian target numbers the bits of a byte from the highest too. */
static uint32_t check_in(const volatile uint8_t *bytes, const Part *part)
{
    bool is_big_endian = __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__;
    uint32_t step = (part->first | part->count) % 8 ? 1 : 8;
    uint64_t value = 0;
    for (uint32_t done = 0; done < part->count; done += step) {
        uint32_t bit = part->first + (is_big_endian ? done : part->count - step - done);
        uint32_t byte = bytes[bit / 8];
        value = step == 8 ? value << 8 | byte
                          : value << 1 | (byte >> (is_big_endian ? 7 - bit % 8 : bit % 8) & 1);
    }
    return check_of(value, part->count);
}

/* All parts of a variable lie between its place in the table and the next free one. */
static Part *part_at(uintptr_t address, uint32_t step)
{
    return &parts[((address >> 2 ^ address >> 7) * 3 + step) % BLKFLOW_GLOBALS];
}

#define EACH_PART(part, variable)                                                                  \
    for (uint32_t step = 0; step < BLKFLOW_GLOBALS && ((part) = part_at(variable, step))->address; \
         step++)                                                                                   \
        if ((part)->address == (variable))

/* A new one has no address yet. Null if the table is full. */
static Part *place_of(uintptr_t address, uint32_t first, uint32_t count)
{
    Part *part = NULL;
    EACH_PART(part, address)
    if (part->count == count && (count == 0 || part->first == first))
        return part;
    has_lost_globals |= part->address != 0;
    return part->address ? NULL : part;
}

static const BareGlobal *find_known(uintptr_t address)
{
    for (const BareUnit *unit = blkflow_root.first; unit; unit = unit->next)
        for (uintptr_t i = 0; i < unit->global_count; i++)
            if (unit->globals[i].address == address)
                return &unit->globals[i];
    return NULL;
}

static const Part *variable_at(uintptr_t address)
{
    Part *variable = place_of(address, 0, 0);
    if (!variable || variable->address)
        return variable;
    const BareGlobal *known = find_known(address);
    uint32_t size = known ? known->size : 0;
    if (copied > COPY_BYTES || size > COPY_BYTES - copied) {
        has_lost_globals = true;
        return NULL;
    }
    for (uint32_t i = 0; i < size; i++)
        copies[copied + i] = known->first_value ? known->first_value[i] : 0;
    variable->address = address;
    variable->first = copied;
    variable->time = size;
    copied += size;
    return variable;
}

static uint64_t end_of(const Part *part)
{
    return (uint64_t)part->first + part->count;
}

static uint32_t size_of_copy(const Part *variable)
{
    return variable->first <= COPY_BYTES && variable->time <= COPY_BYTES - variable->first
               ? variable->time
               : 0;
}

static uint32_t check_in_copy(const Part *variable, const Part *part, uint64_t id)
{
    return id & GLOBAL_IS_SCALAR && end_of(part) <= (uint64_t)size_of_copy(variable) * 8
               ? check_in(copies + variable->first, part)
               : 0;
}

static uint32_t check_now(const Part *variable, const Part *part, uint64_t id, uint64_t value)
{
    if (id & GLOBAL_IS_SCALAR && id & GLOBAL_HAS_VALUE)
        return check_of(value, part->count);
    bool can_read = !(id & BARE_GLOBAL_IS_VOLATILE) || size_of_copy(variable) > 0;
    return id & GLOBAL_IS_SCALAR && can_read ? check_in((const uint8_t *)part->address, part) : 0;
}

static Part *part_of(const Part *variable, uint64_t range, uint64_t id)
{
    Part *part = place_of(variable->address, (uint32_t)(range >> 32), (uint32_t)range);
    if (part && !part->address) {
        part->address = variable->address;
        part->first = (uint32_t)(range >> 32);
        part->count = (uint32_t)range;
        part->source = INITIAL_SOURCE;
        part->check = check_in_copy(variable, part, id);
    }
    return part;
}

static void use(const Part *variable, Part *own, uint64_t id, uint64_t value)
{
    const Part *newest = own, *other;
    EACH_PART(other, own->address)
    if (other->count && other->time > newest->time && own->first < end_of(other) &&
        other->first < end_of(own))
        newest = other;
    uint32_t then = newest == own ? own->check : 0;
    if (newest != own && !newest->check && newest->first <= own->first &&
        end_of(own) <= end_of(newest))
        then = check_in_copy(variable, own, id);
    uint32_t now = then ? check_now(variable, own, id, value) : 0;
    if (!now || now == then)
        blkflow_hook_link(newest->source, (uint32_t)id);
}

static void define(const Part *variable, Part *own, uint64_t id, uint64_t value)
{
    for (uint32_t i = own->first / 8;
         !(id & GLOBAL_IS_SCALAR) && i < size_of_copy(variable) && (uint64_t)i * 8 < end_of(own);
         i++)
        copies[variable->first + i] = ((const volatile uint8_t *)own->address)[i];
    own->source = (uint32_t)id;
    own->check = check_now(variable, own, id, value);
    uint32_t latest = 0;
    const Part *other;
    EACH_PART(other, own->address)
    if (other->count && other != own && other->time > latest)
        latest = other->time;
    has_lost_globals |= latest == UINT32_MAX;
    own->time = latest + 1;
}

/* Once a definition has been missed, any use could be credited to an older one. */
static void visit(void (*action)(const Part *, Part *, uint64_t, uint64_t), uintptr_t address,
                  uint64_t range, uint64_t id, uint64_t value)
{
    if (!address || (uint32_t)range == 0 || blkflow_state.guard)
        return;
    uintptr_t state = mask_interrupts();
    const Part *variable = has_lost_globals ? NULL : variable_at(address);
    Part *part = variable ? part_of(variable, range, id) : NULL;
    if (part)
        action(variable, part, id, value);
    else
        blkflow_state.traits |= DUMP_GLOBALS_FULL;
    restore_interrupts(state);
}

static uint64_t joined(uint32_t low, uint32_t high)
{
    return (uint64_t)high << 32 | low;
}

/* These get each word of 64 bits as two halves. */
void blkflow_hook_use(uintptr_t address, uint32_t count, uint32_t first, uint32_t id,
                      uint32_t traits, uint32_t low, uint32_t high)
{
    visit(use, address, joined(count, first), joined(id, traits), joined(low, high));
}

void blkflow_hook_define(uintptr_t address, uint32_t count, uint32_t first, uint32_t id,
                         uint32_t traits, uint32_t low, uint32_t high)
{
    visit(define, address, joined(count, first), joined(id, traits), joined(low, high));
}
