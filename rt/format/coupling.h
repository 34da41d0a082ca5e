/* SPDX-License-Identifier: MIT */
/* What a unit at level=program and the runtime know of each other.
 *
 * Each place that a value can come from (a "source") or go to (a "sink") has an id of 32 bits,
 * which the unit's table explains. The probes tell the runtime what happens at these places, and it
 * records a "link" whenever a value has gone from a source to a sink.
 */
#ifndef BLKFLOW_FORMAT_COUPLING_H
#define BLKFLOW_FORMAT_COUPLING_H

#include <stdint.h>

/* Such a unit has a second note, of this type. */
#define COUPLING_NOTE_TYPE 3

/* Its descriptor. The id of each of the unit's stores to members follows. */
typedef struct __attribute__((packed)) {
    /* Distances, as in a NoteHeader. */
    int64_t hooks;   /* to HOOK_WORDS words; the hooks are 0 until the runtime sets them */
    int64_t globals; /* to the KnownGlobals */
    uint32_t global_count;
    uint32_t store_count;
    uint32_t site_count; /* see SHARED_CACHE; 0 if the unit has no fast paths */
} NoteCoupling;

/* A variable whose first value the runtime keeps, to notice writes that had no probe. */
typedef struct {
    uint64_t address, size;
} KnownGlobal;

/* The runtime's functions. All parameters and results have 64 bits. */
typedef enum {
    /* (source, sink) */
    HOOK_LINK,
    /* (what HOOK_ENTER gave, position below FIRST_CHOICES, sink): a link from an argument */
    HOOK_PASS,

    /* A call is about to be made: (id and first choices, more choices, number of arguments). The
     * choice of an argument tells which definition gave its value, and is added to the call's id to
     * give its source. */
    HOOK_CALL,
    /* (address): and it goes through this pointer */
    HOOK_AIM,
    /* (thunk, function): the one leads to the other, which is about to be entered */
    HOOK_THUNK,
    /* (address of the function, its id) gives the first word of HOOK_CALL, or 0 if its caller is
     * not known. */
    HOOK_ENTER,
    /* () gives the second word. */
    HOOK_CHOICES,
    /* (what HOOK_ENTER gave, digest of the function's name) */
    HOOK_LEAVE,
    /* (address, size, callee): the call that has just returned could write there. `callee` is the
     * digest of its name or, shifted up by 32 bits, the id of a call through a pointer. */
    HOOK_LENT,
    /* (result, callee, first argument, last argument) of a call through a pointer that has the form
     * of one of `malloc` */
    HOOK_ALLOCATED,

    /* Members of 4 and 8 aligned bytes, before the access: (address, value, id) */
    HOOK_LOAD_4,
    HOOK_LOAD_8,
    HOOK_STORE_4,
    HOOK_STORE_8,
    /* Other members of up to 64 bits: (address, value, id, bit_range) */
    HOOK_LOAD_BITS,
    HOOK_LOAD_SMALL, /* the same function, for a plain pointer or a lone member */
    HOOK_STORE_BITS,
    HOOK_STORE_LONE,
    /* Larger ones, before a load and after a store: (address, size, id) */
    HOOK_LOAD_BYTES,
    HOOK_STORE_BYTES,
    /* Something else writes there: (address, size, ACCESS_ bits); (address, 0, 0, bit_range);
     * (text) */
    HOOK_FORGET,
    HOOK_FORGET_BITS,
    HOOK_FORGET_TEXT,

    /* A part of a global: (address of the whole, bit_range, id with GLOBAL_ bits, value) */
    HOOK_USE,
    HOOK_DEFINE,
    HOOK_COUNT
} Hook;

/* The words after the hooks. With them a fast path sees for itself that its hook has nothing to do,
 * or does the work. They are 0 at first, but SHARED_SHADOW and SHARED_CACHE point at zeros. */
typedef enum {
    /* The cell of an address is at (address & mask) + shadow, and those within SHADOW_REACH bytes
     * follow from that. Where there is no such mapping, they all seem to be SPLIT_CELL. */
    SHARED_MASK = HOOK_COUNT,
    SHARED_SHADOW,
    SHARED_IS_DIRECT, /* there is one */
    /* If so, a quarter of the address of a number for each 16 bytes of (address & mask), and of the
     * words that it counts to find their ByteGroup. */
    SHARED_GROUP_NUMBERS,
    SHARED_GROUPS,
    /* The address of site_count + CACHE_ROW words, and an eighth of it. A site that has dealt with
     * a key leaves that at its own number plus a hash of the key. No other site can take it for its
     * own, since the same key has the same hash. */
    SHARED_CACHE,
    SHARED_CACHE_EIGHTH,
    SHARED_FRAME, /* the distance from the thread pointer to the thread's CallFrame */
    /* The way from a fast path to a hook. It keeps all registers, takes the DETOUR_WORDS first
     * arguments and then the Hook from the stack, drops those and RED_ZONE bytes, and clears the
     * zero flag if the same key would have the same effect again. In the place of a value, a load
     * of a word or a lone member gives its key, and a store the cell. */
    SHARED_DETOUR,
    HOOK_WORDS
} SharedWord;

/* The stores to the bytes of cells that are SPLIT_CELL, and the values that those left. */
typedef struct {
    uint32_t ids[16];
    uint8_t values[16];
} ByteGroup;

typedef struct {
    uint64_t call, choices; /* the words of HOOK_CALL */
    uint64_t aimed, target; /* if `call` is AIMED_CALL: what that was, and the word of HOOK_AIM */
    uint64_t returned;      /* the call that ended last, and below that the name of its function */
} CallFrame;

enum {
    CHOICE_BITS = 8,
    FIRST_CHOICES = 4, /* in the high half of the first word */
    MOST_CHOICES = 12,
    INITIAL_SOURCE = 1, /* stands for the first value of any global */
    UNWRITTEN_SINK = 2, /* for each load that GCC or a system header supplied */
    FIRST_ID = 1 << 16,
    LARGEST_KNOWN_GLOBAL = 256,
    AIMED_CALL = 1
};

enum {
    CACHE_ROW = 1 << 16,
    SHADOW_REACH = 1 << 15,
    SPLIT_CELL = 0x1d2c5681, /* no likely value, or that would give a load the key 0 */
    DETOUR_WORDS = 3,
    DETOUR_RANGE_SHIFT = 8, /* a fourth argument, a number of bits, goes above the Hook */
    DETOUR_IS_VOLATILE = 1 << 16,
    RED_ZONE = 128
};

/* The part has up to 64 bits, so its value can be checked. */
#define GLOBAL_IS_SCALAR (UINT64_C(1) << 32)
/* That value is the argument. Otherwise it is in memory. */
#define GLOBAL_HAS_VALUE (UINT64_C(1) << 33)
/* With the id of a member: the runtime must not read the memory. */
#define MEMBER_IS_VOLATILE (UINT64_C(1) << 32)
/* These are likewise above an id, and only choose among fast paths. */
#define ACCESS_NAMES_MEMBER (UINT64_C(1) << 33)
#define ACCESS_IS_ALIGNED (UINT64_C(1) << 34) /* to 4 bytes, or else to its smaller size */
#define ACCESS_IS_LONE (UINT64_C(1) << 35)    /* 8 or 16 bits, and padding up to 4 bytes */

/* What a lone member of so many bits adds to its cell, by XOR. */
static inline uint32_t lone_mark(unsigned bits)
{
    return bits == 8 ? 0x5b1c9e00 : 0xa6e30000;
}

/* The source of the argument at this position. */
static inline uint32_t passed_source(uint64_t call, unsigned position)
{
    return (uint32_t)call + (uint8_t)(call >> (32 + position * CHOICE_BITS));
}

static inline uint64_t bit_range(uint32_t first, uint32_t count)
{
    return (uint64_t)first << 32 | count;
}

/* A link as it is stored. Its low bits tell where in a table it goes. */
static inline uint64_t link_word(uint32_t source, uint32_t sink)
{
    return (uint64_t)source << 32 | (source ^ sink);
}

static inline uint32_t link_source(uint64_t word)
{
    return (uint32_t)(word >> 32);
}

static inline uint32_t link_sink(uint64_t word)
{
    return (uint32_t)(word >> 32 ^ word);
}

/* The others come from a caller without probes. */
static inline int is_real_link(uint64_t word)
{
    return (link_source(word) >= FIRST_ID || link_source(word) == INITIAL_SOURCE) &&
           (link_sink(word) >= FIRST_ID || link_sink(word) == UNWRITTEN_SINK);
}

#endif
