/* SPDX-License-Identifier: MIT */
/* Lists are only added to under the lock, and nothing is freed, so they are read without it. */
#include "rt/linux/globals.h"

#include <string.h>

#include "rt/linux/guest.h"
#include "rt/linux/links.h"

enum {
    BUCKET_BITS = 13,
    ROOM_AT_ONCE = 1 << 16
};

typedef struct Variable {
    struct Variable *next; /* in its bucket */
    uint64_t address;      /* 0 once its module has gone */
    struct Member *members;
    uint64_t clock;
    uint64_t known_size;
    uint8_t value[]; /* its first, or what the latest definition of more than a scalar left */
} Variable;

typedef struct Overlap {
    struct Overlap *next;
    const struct Member *member;
} Overlap;

/* Or the whole variable. */
typedef struct Member {
    struct Member *next, *sibling; /* in its bucket, and in its variable */
    Variable *variable;
    uint64_t range;
    Overlap *overlaps;
    /* The id of its own latest definition, and above that a check of the value that this left. */
    uint64_t latest;
    uint64_t time; /* of that, by its variable's clock; 0 while it has had none */
} Member;

static Variable *variables[1 << BUCKET_BITS];
static Member *members[1 << BUCKET_BITS];

static size_t bucket_of(uint64_t key)
{
    return key * UINT64_C(0x9e3779b97f4a7c15) >> (64 - BUCKET_BITS);
}

static void *allocate(size_t size)
{
    static uint8_t *next, *end;
    size = round_up(size, sizeof(uint64_t));
    if ((size_t)(end - next) < size) {
        uint8_t *room = sys_map(NULL, ROOM_AT_ONCE, -1, 0);
        if (!room)
            return NULL;
        next = room;
        end = room + ROOM_AT_ONCE;
    }
    next += size;
    return next - size;
}

static Variable *variable_at(uint64_t address, uint64_t known_size)
{
    Variable **bucket = &variables[bucket_of(address)], *variable = *bucket;
    while (variable && variable->address != address)
        variable = variable->next;
    if (variable || !(variable = allocate(sizeof *variable + known_size)))
        return variable;
    *variable = (Variable){*bucket, address, .known_size = known_size};
    memcpy(variable->value, (const void *)address, known_size);
    return *bucket = variable;
}

void globals_forget(uintptr_t start, uintptr_t end)
{
    for (size_t i = 0; i < sizeof variables / sizeof *variables; i++)
        for (Variable *variable = variables[i]; variable; variable = variable->next)
            if (variable->address >= start && variable->address < end)
                STORE(variable->address, 0);
}

Problem globals_keep_value(KnownGlobal global)
{
    return global.size > LARGEST_KNOWN_GLOBAL || variable_at(global.address, global.size) ? 0
                                                                                          : ENOMEM;
}

static uint64_t first_of(uint64_t range)
{
    return range >> 32;
}

static uint64_t end_of(uint64_t range)
{
    return first_of(range) + (uint32_t)range;
}

/* For a range of up to 64 bits. It is never 0, which stands for no check. */
static uint32_t check_of(uint64_t value, uint64_t range)
{
    value &= UINT64_MAX >> (64 - (uint32_t)range);
    uint32_t check = value * UINT64_C(0x9e3779b97f4a7c15) >> 32;
    return check ? check : UINT32_MAX;
}

static uint64_t value_in(const uint8_t *bytes, uint64_t range)
{
    const uint8_t *first = bytes + first_of(range) / 8;
    if (first_of(range) % 8 == 0 && (uint32_t)range == 32 && (uintptr_t)first % 4 == 0)
        return __atomic_load_n((const uint32_t *)first, __ATOMIC_RELAXED);
    if (first_of(range) % 8 == 0 && (uint32_t)range == 64 && (uintptr_t)first % 8 == 0)
        return __atomic_load_n((const uint64_t *)first, __ATOMIC_RELAXED);
    unsigned __int128 bits = 0;
    for (unsigned i = 0; first + i < bytes + (end_of(range) + 7) / 8; i++)
        bits |= (unsigned __int128)first[i] << 8 * i;
    return bits >> first_of(range) % 8;
}

static Member *find_member(uint64_t address, uint64_t range)
{
    Member *member = LOAD(members[bucket_of(address + range)]);
    while (member && (member->range != range || LOAD(member->variable->address) != address))
        member = member->next;
    return member;
}

static bool add_overlap(Member *member, const Member *other)
{
    Overlap *overlap = allocate(sizeof *overlap);
    if (overlap) {
        *overlap = (Overlap){member->overlaps, other};
        STORE(member->overlaps, overlap);
    }
    return overlap;
}

static Member *add_member(uint64_t address, uint64_t range, bool is_scalar)
{
    Variable *variable = variable_at(address, 0);
    Member **bucket = &members[bucket_of(address + range)];
    Member *member = variable ? allocate(sizeof *member) : NULL;
    if (!member)
        return NULL;
    *member = (Member){*bucket, variable->members, variable, range, .latest = INITIAL_SOURCE};
    if (is_scalar && end_of(range) <= 8 * variable->known_size)
        member->latest |= (uint64_t)check_of(value_in(variable->value, range), range) << 32;
    for (Member *other = variable->members; other; other = other->sibling)
        if (first_of(range) < end_of(other->range) && first_of(other->range) < end_of(range) &&
            !(add_overlap(member, other) && add_overlap(other, member)))
            return NULL;
    variable->members = member;
    STORE(*bucket, member);
    return member;
}

static Member *member_of(uint64_t address, uint64_t range, uint64_t id)
{
    Member *member = find_member(address, range);
    if (member)
        return member;
    KEEP_ERRNO;
    if (!links_lock())
        return NULL;
    member = find_member(address, range);
    if (!member && !(member = add_member(address, range, id & GLOBAL_IS_SCALAR)))
        links_give_up(ENOMEM);
    guest_leave();
    return member;
}

static uint32_t check_now(uint64_t address, uint64_t range, uint64_t id, uint64_t value)
{
    if (!(id & GLOBAL_IS_SCALAR))
        return 0;
    return check_of(id & GLOBAL_HAS_VALUE ? value : value_in((const uint8_t *)address, range),
                    range);
}

void global_use(uint64_t address, uint64_t range, uint64_t id, uint64_t value)
{
    const Member *member = member_of(address, range, id), *newest = member;
    if (!member)
        return;
    for (const Overlap *at = LOAD(member->overlaps); at; at = at->next)
        newest = LOAD(at->member->time) > LOAD(newest->time) ? at->member : newest;
    uint64_t latest = LOAD(newest->latest);
    uint32_t then = newest == member ? latest >> 32 : 0;
    const Variable *variable = member->variable;
    if (newest != member && !(latest >> 32) && id & GLOBAL_IS_SCALAR &&
        first_of(newest->range) <= first_of(range) && end_of(range) <= end_of(newest->range) &&
        end_of(range) <= 8 * variable->known_size)
        then = check_of(value_in(variable->value, range), range);
    uint32_t now = then ? check_now(address, range, id, value) : 0;
    if (!now || now == then)
        record_link(latest, id);
}

/* Once a member is the last one to have been defined, its time need not move. */
void global_define(uint64_t address, uint64_t range, uint64_t id, uint64_t value)
{
    Member *member = member_of(address, range, id);
    if (!member)
        return;
    uint64_t first = first_of(range) / 8, end = (end_of(range) + 7) / 8;
    end = end < member->variable->known_size ? end : member->variable->known_size;
    if (!(id & GLOBAL_IS_SCALAR) && first < end)
        memcpy(member->variable->value + first, (const uint8_t *)address + first, end - first);
    __atomic_store_n(&member->latest,
                     (uint64_t)check_now(address, range, id, value) << 32 | (uint32_t)id,
                     __ATOMIC_RELEASE);
    uint64_t *clock = &member->variable->clock;
    if (!LOAD(member->time) || LOAD(member->time) != LOAD(*clock))
        __atomic_store_n(&member->time, __atomic_add_fetch(clock, 1, __ATOMIC_SEQ_CST),
                         __ATOMIC_RELEASE);
}
