#include "tools/data/units/copies.h"

#include <string.h>
#include <zlib.h>

#include "tools/base/bounded.h"
#include "tools/base/groups.h"
#include "tools/base/pool.h"
#include "tools/data/database/tables.h"

/* The table is packed too, so zlib's own bound would let a few hundred bytes ask for gigabytes. A
 * real IR is about a tenth of its table. */
enum {
    FREE_IR_SIZE = 1 << 20,
    IR_PER_TABLE_BYTE = 4,
    MOST_BODIES = 1024 /* of one function */
};

struct Copies {
    Pool *pool;
    GHashTable *known; /* from a digest to its Copy */
    uint32_t cell_count;
    /* Of the current unit. */
    uint8_t *inflated;
    GHashTable *bodies; /* from a function's index to its array of StoredIr * */
};

Copies *copies_new(void)
{
    Pool *pool = pool_new();
    return POOL_MAKE(
        pool, Copies, pool, pool_table(pool, g_str_hash, g_str_equal),
        .bodies = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref));
}

void copies_free(Copies *copies)
{
    g_free(copies->inflated);
    g_hash_table_unref(copies->bodies);
    pool_free(copies->pool);
}

static bool read_bodies(Copies *copies, Cursor *in, guint64 table_size)
{
    uLongf size = cursor_number(in), room = size;
    if (in->failed || copies->inflated || size > FREE_IR_SIZE + IR_PER_TABLE_BYTE * table_size ||
        !limit_allows(LIMIT_TABLE, "", size, NULL))
        return false;
    copies->inflated = g_malloc(size + 1);
    if (uncompress(copies->inflated, &size, in->next, in->left) != Z_OK || size != room)
        return false;
    Cursor rest = {copies->inflated, size, false};
    while (rest.left > 0) {
        guint index = cursor_below(&rest, UINT32_MAX);
        StoredIr *body = g_new(StoredIr, 1);
        body->code = cursor_take(&rest, cursor_number(&rest));
        body->names = cursor_take(&rest, cursor_number(&rest));
        GPtrArray *group = group_at(copies->bodies, GUINT_TO_POINTER(index));
        g_ptr_array_set_free_func(group, g_free);
        g_ptr_array_add(group, body);
        cursor_require(&rest, group->len <= MOST_BODIES);
    }
    return !rest.failed;
}

bool copies_start_unit(Copies *copies, GBytes *table)
{
    g_clear_pointer(&copies->inflated, g_free);
    g_hash_table_remove_all(copies->bodies);
    TableWalk walk = table_walk(table);
    while (table_next(&walk))
        if (walk.tag == TAG_IR)
            cursor_require(&walk.fields,
                           read_bodies(copies, &walk.fields, g_bytes_get_size(table)));
    return !walk.rest.failed;
}

static void add_to_digest(GChecksum *digest, ByteView view)
{
    g_checksum_update(digest, (const guchar *)&view.size, sizeof view.size);
    g_checksum_update(digest, view.bytes, (gssize)view.size);
}

static ByteView kept_view(Pool *pool, ByteView view)
{
    return (ByteView){pool_take(pool, g_memdup2(view.bytes, view.size)), view.size};
}

/* The variants of a constructor tend to be the same code. */
static void add_body(Pool *pool, Copy *copy, const StoredIr *body)
{
    EACH_ELEMENT (const StoredIr, other, copy->bodies)
        if (other->code.size == body->code.size &&
            (!body->code.size || memcmp(other->code.bytes, body->code.bytes, body->code.size) == 0))
            return;
    StoredIr kept = {kept_view(pool, body->code), kept_view(pool, body->names)};
    g_array_append_val(copy->bodies, kept);
}

const Copy *copies_find(Copies *copies, guint index, ByteView records, uint32_t cell_count)
{
    const GPtrArray *bodies = group_at(copies->bodies, GUINT_TO_POINTER(index));
    g_autoptr(GChecksum) digest = g_checksum_new(G_CHECKSUM_SHA1);
    add_to_digest(digest, records);
    EACH (const StoredIr, body, bodies)
        add_to_digest(digest, body->code);
    Copy *copy = g_hash_table_lookup(copies->known, g_checksum_get_string(digest));
    if (copy || cell_count > UINT32_MAX - copies->cell_count)
        return copy;
    Pool *pool = copies->pool;
    copy =
        POOL_MAKE(pool, Copy, copies->cell_count, cell_count, pool_array(pool, sizeof(StoredIr)));
    copies->cell_count += cell_count;
    EACH (const StoredIr, body, bodies)
        add_body(pool, copy, body);
    g_hash_table_insert(copies->known, pool_text(pool, "%s", g_checksum_get_string(digest)), copy);
    return copy;
}
