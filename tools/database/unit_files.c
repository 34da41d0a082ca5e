/* The files come first in a table, so only as much of it is inflated as it takes to pass them. */
#include "tools/database/unit_files.h"

#include <string.h>
#define ZLIB_CONST
#include <zlib.h>

#include "plugin/core/table.h"
#include "tools/model/cursor.h"

enum {
    SHORTEST_START = 4096,
    LONGEST_START = 64 << 20
};

static void free_files(void *data)
{
    UnitFiles *files = data;
    for (guint i = 0; files && i < files->count; i++)
        g_free(files->at[i].path);
    g_free(files);
}

UnitFilesCache *unit_files_cache_new(void)
{
    return g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref,
                                 free_files);
}

static bool inflate_start(const StoredUnit *unit, uint8_t *start, size_t size)
{
    const uint8_t *note = g_bytes_get_data(unit->note, NULL);
    z_stream stream = {.next_in = note + unit->header.header_size,
                       .avail_in = unit->header.packed_size,
                       .next_out = start,
                       .avail_out = size};
    if (inflateInit(&stream) != Z_OK)
        return false;
    int result = inflate(&stream, Z_SYNC_FLUSH);
    inflateEnd(&stream);
    return (result == Z_OK || result == Z_STREAM_END) && stream.avail_out == 0;
}

static void add_file(UnitFiles **files, TableCursor *record, bool has_digest)
{
    TableCursor text = table_bytes(record);
    uint64_t digest = has_digest ? table_number(record) : 0;
    if (record->failed)
        return;
    g_autofree char *path = g_strndup((const char *)text.next, text.left);
    guint count = (*files)->count;
    if (count > 0 && !(*files)->at[0].digest && g_str_equal((*files)->at[0].path, path)) {
        (*files)->at[0].digest = digest;
        return;
    }
    *files = g_realloc(*files, sizeof **files + (count + 1) * sizeof(UnitFile));
    (*files)->at[(*files)->count++] = (UnitFile){g_steal_pointer(&path), digest};
}

/* NULL if the bytes are damaged, or end among the files of a table that goes on. */
static UnitFiles *read_start(TableCursor table, bool is_whole)
{
    UnitFiles *files = g_new0(UnitFiles, 1);
    while (table.left > 0) {
        uint64_t tag = table_number(&table);
        table_require(&table, (tag == TAG_UNIT) == (files->count == 0));
        if (!table.failed && (tag == TAG_SHARE || tag == TAG_FUNCTION || tag == TAG_SYMBOL))
            return files;
        TableCursor record = table_bytes(&table);
        if (tag == TAG_UNIT || tag == TAG_FILE)
            add_file(&files, &record, tag == TAG_FILE);
        table_require(&table, !record.failed);
    }
    if (is_whole && !table.failed && files->count > 0)
        return files;
    free_files(files);
    return NULL;
}

static UnitFiles *read_files(const StoredUnit *unit)
{
    for (size_t wanted = SHORTEST_START; wanted <= LONGEST_START; wanted *= 4) {
        size_t size = MIN(wanted, unit->header.table_size);
        bool is_whole = size == unit->header.table_size;
        g_autofree uint8_t *start = g_malloc(size + 1);
        if (!inflate_start(unit, start, size))
            return NULL;
        UnitFiles *files = read_start((TableCursor){start, size, false}, is_whole);
        if (files || is_whole)
            return files;
    }
    return NULL;
}

const UnitFiles *unit_files(UnitFilesCache *cache, const StoredUnit *unit)
{
    g_autoptr(GBytes) id = g_bytes_new(unit->header.id, UNIT_ID_SIZE);
    void *files;
    if (!g_hash_table_lookup_extended(cache, id, NULL, &files)) {
        files = read_files(unit);
        g_hash_table_insert(cache, g_steal_pointer(&id), files);
    }
    return files;
}

const char *unit_source(UnitFilesCache *cache, const StoredUnit *unit)
{
    const UnitFiles *files = unit_files(cache, unit);
    return files ? files->at[0].path : NULL;
}
