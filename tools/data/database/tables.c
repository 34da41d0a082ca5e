#include "tools/data/database/tables.h"

#include <string.h>
#define ZLIB_CONST
#include <zlib.h>

#include "plugin/common/columns.h"
#include "tools/base/bounded.h"

GBytes *table_start(const StoredUnit *unit, size_t most)
{
    const NoteHeader *header = &unit->header;
    gsize note_size, size = MIN(most, header->table_size);
    const uint8_t *note = g_bytes_get_data(unit->note, &note_size);
    if ((uint64_t)header->header_size + header->packed_size > note_size ||
        size > (uint64_t)header->packed_size * MAX_INFLATION ||
        !limit_allows(LIMIT_TABLE, "", size, NULL))
        return NULL;
    g_autofree uint8_t *table = g_malloc(size);
    z_stream stream = {.next_in = note + header->header_size,
                       .avail_in = header->packed_size,
                       .next_out = table,
                       .avail_out = size};
    if (inflateInit(&stream) != Z_OK)
        return NULL;
    int result = inflate(&stream, Z_FINISH);
    inflateEnd(&stream);
    if (stream.avail_out > 0 || result != (size == header->table_size ? Z_STREAM_END : Z_BUF_ERROR))
        return NULL;
    return g_bytes_new_take(g_steal_pointer(&table), size);
}

GBytes *table_inflate(const StoredUnit *unit)
{
    g_autoptr(GBytes) stored = table_start(unit, SIZE_MAX);
    TableWalk walk = table_walk(stored);
    size_t left = walk.rest.left;
    while (table_next(&walk) && walk.tag != TAG_COLUMNS)
        left = walk.rest.left;
    if (walk.tag != TAG_COLUMNS)
        return g_steal_pointer(&stored);
    size_t start = g_bytes_get_size(stored) - left;
    uint64_t size = cursor_number(&walk.fields);
    if (walk.fields.failed || walk.rest.failed || walk.rest.left > 0 ||
        !limit_allows(LIMIT_TABLE, "", size, NULL))
        return NULL;
    g_autofree uint8_t *table = g_malloc(start + size + 1);
    memcpy(table, g_bytes_get_data(stored, NULL), start);
    return columns_unpack(walk.fields.next, walk.fields.left, table + start, size)
               ? g_bytes_new_take(g_steal_pointer(&table), start + size)
               : NULL;
}

TableWalk table_walk(GBytes *table)
{
    if (!table)
        return (TableWalk){.rest.failed = true};
    return (TableWalk){.rest = {g_bytes_get_data(table, NULL), g_bytes_get_size(table), false}};
}

UnitFile table_file(TableWalk *walk)
{
    Cursor *in = &walk->fields, text = cursor_bytes(in);
    g_autofree char *path = g_strndup((const char *)text.next, text.left);
    UnitFile file = {.path = g_intern_string(path)};
    file.digest = walk->tag == TAG_UNIT ? 0 : cursor_number(in);
    file.is_configured = walk->tag == TAG_DEPENDENCY && cursor_number(in);
    return file;
}
