#include "tools/solver/memory.h"

#include <string.h>

#include "plugin/common/digest.h"

enum {
    MOST_DEPTH = 4000
};

/* Has no padding, so that it can be hashed and compared as bytes. */
typedef struct {
    Term base;
    int64_t offset, size;
    int object;
    guint bits; /* of the value */
} Location;

struct Memory {
    enum {
        MEMORY_STORE,
        MEMORY_CLOBBER,
        MEMORY_SELECT
    } kind;
    const Memory *before, *otherwise;
    Term term; /* the value that is stored, or the truth that selects `before` */
    Location location;
};

typedef struct {
    const Memory *memory;
    Location location;
} Reading;

static guint hash_key(const void *key)
{
    return (guint)digest_add(DIGEST_START, key, sizeof(Reading));
}

static gboolean equal_keys(const void *a, const void *b)
{
    return memcmp(a, b, sizeof(Reading)) == 0;
}

Memories memories_start(const Body *body, Terms *terms, Pool *pool)
{
    return (Memories){body, terms, pool, pool_table(pool, hash_key, equal_keys)};
}

static bool is_private(const Memories *memories, const Location *location)
{
    return location->object >= 0 && OBJECT(memories->body, location->object)->traits & IR_PRIVATE;
}

static bool may_overlap(const Memories *memories, const Location *a, const Location *b)
{
    if (a->object != b->object)
        return (a->object < 0 || b->object < 0) && !is_private(memories, a) &&
               !is_private(memories, b);
    return a->base != b->base || a->size == 0 || b->size == 0 ||
           (a->offset < b->offset + b->size && b->offset < a->offset + a->size);
}

static bool is_beside(const Memories *memories, const Memory *change, const Location *location)
{
    return change->kind == MEMORY_CLOBBER ? is_private(memories, location)
                                          : change->kind == MEMORY_STORE &&
                                                !may_overlap(memories, &change->location, location);
}

static Term value_in(Memories *memories, const Memory *memory, const Location *location,
                     guint depth)
{
    while (memory && is_beside(memories, memory, location))
        memory = memory->before;
    if (memory && memory->kind == MEMORY_STORE && memory->term &&
        memcmp(&memory->location, location, sizeof *location) == 0)
        return memory->term;
    Reading key = {memory, *location};
    Term value = g_hash_table_lookup(memories->loaded, &key);
    if (value)
        return value;
    if (memory && memory->kind == MEMORY_SELECT && depth < MOST_DEPTH) {
        Term first = value_in(memories, memory->before, location, depth + 1);
        Term second = value_in(memories, memory->otherwise, location, depth + 1);
        value = selection(memories->terms, memory->term, first, second);
    } else {
        value = unknown_value(memories->terms, location->bits);
    }
    g_hash_table_insert(memories->loaded, pool_take(memories->pool, g_memdup2(&key, sizeof key)),
                        value);
    return value;
}

Term memory_load(Memories *memories, const Memory *memory, const IrInstruction *load, Term base)
{
    Location location = {base, load->offset, load->size, load->object, load->target.type.bits};
    return value_in(memories, memory, &location, 0);
}

const Memory *memory_store(Memories *memories, const Memory *memory, const IrInstruction *store,
                           Term base, Term value)
{
    return POOL_MAKE(
        memories->pool, Memory, MEMORY_STORE, memory, .term = value,
        .location = {base, store->offset, store->size, store->object, store->right.type.bits});
}

const Memory *memory_clobber(Memories *memories, const Memory *memory)
{
    return POOL_MAKE(memories->pool, Memory, .kind = MEMORY_CLOBBER, .before = memory);
}

const Memory *memory_select(Memories *memories, Term truth, const Memory *if_true,
                            const Memory *if_false)
{
    return if_true == if_false
               ? if_true
               : POOL_MAKE(memories->pool, Memory, MEMORY_SELECT, if_true, if_false, .term = truth);
}
