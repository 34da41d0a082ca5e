/* The files come first in a table, so only as much of it is inflated as it takes to pass them. */
#include "tools/data/database/unit_files.h"

enum {
    SHORTEST_START = 4096,
    LONGEST_START = 64 << 20
};

UnitFilesCache *unit_files_cache_new(void)
{
    return g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref,
                                 g_free);
}

static void add_file(UnitFiles **list, TableWalk *walk)
{
    UnitFile file = table_file(walk);
    UnitFiles *files = *list;
    bool is_dependency = walk->tag == TAG_DEPENDENCY;
    cursor_require(&walk->fields, is_dependency || !files->lists_all);
    files->lists_all |= is_dependency;
    if (files->count > 0 && files->at[0].path == file.path) {
        files->at[0].digest = files->at[0].digest ? files->at[0].digest : file.digest;
        return;
    }
    files = *list = g_realloc(files, sizeof *files + (files->total + 1) * sizeof file);
    guint place = file.is_configured ? files->total : files->count++;
    if (place < files->total)
        files->at[files->total] = files->at[place];
    files->at[place] = file;
    files->total++;
    files->with_code += !is_dependency;
}

static bool follows_files(uint64_t tag)
{
    return tag == TAG_COLUMNS || tag == TAG_SHARE || tag == TAG_FUNCTION || tag == TAG_SYMBOL;
}

/* NULL if the bytes are damaged, or end among the files of a table that goes on. */
static UnitFiles *read_start(GBytes *start, bool is_whole)
{
    UnitFiles *files = g_new0(UnitFiles, 1);
    TableWalk walk = table_walk(start);
    while (table_next(&walk) && !follows_files(walk.tag)) {
        cursor_require(&walk.fields, (walk.tag == TAG_UNIT) == (files->count == 0));
        if (walk.tag == TAG_UNIT || walk.tag == TAG_FILE || walk.tag == TAG_DEPENDENCY)
            add_file(&files, &walk);
    }
    if (files->count > 0 && (follows_files(walk.tag) || (is_whole && !walk.rest.failed)))
        return files;
    g_free(files);
    return NULL;
}

static UnitFiles *read_files(const StoredUnit *unit)
{
    for (size_t wanted = SHORTEST_START; wanted <= LONGEST_START; wanted *= 4) {
        bool is_whole = wanted >= unit->header.table_size;
        g_autoptr(GBytes) start = table_start(unit, wanted);
        UnitFiles *files = read_start(start, is_whole);
        if (files || is_whole || !start)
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
