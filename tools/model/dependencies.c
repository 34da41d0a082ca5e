/* A file is known by its own name and its digest, so it may have been compiled in another place. */
#include "tools/model/dependencies.h"

#include <inttypes.h>

#include "plugin/core/digest.h"
#include "tools/model/bounded.h"
#include "tools/model/cursor.h"
#include "tools/model/paths.h"
#include "tools/model/unit.h"

struct Dependencies {
    const Coverage *coverage;
    GHashTable *without_code; /* their keys; NULL until it is needed */
};

static char *key_of(const char *path, uint64_t digest)
{
    return g_strdup_printf("%" PRIx64 "/%s", digest, path_last_name(path));
}

static void add_unit(void *unit, G_GNUC_UNUSED void *stops, void *keys)
{
    g_autoptr(GBytes) table = unit_inflate(unit);
    if (!table)
        return;
    TableCursor in = {.next = g_bytes_get_data(table, NULL), .left = g_bytes_get_size(table)};
    while (in.left > 0) {
        uint64_t tag = table_number(&in);
        TableCursor record = table_bytes(&in);
        if (tag != TAG_FILE && tag != TAG_DEPENDENCY)
            continue;
        TableCursor bytes = table_bytes(&record);
        uint64_t digest = table_number(&record);
        g_autofree char *path = g_strndup((const char *)bytes.next, bytes.left);
        if (!record.failed && path)
            g_hash_table_add(keys, key_of(path, digest));
    }
}

static GHashTable *find_without_code(const Coverage *coverage)
{
    GHashTable *keys = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_hash_table_foreach(coverage->stops, add_unit, keys);
    for (guint i = 0; i < coverage->files->len; i++) {
        const SourceFile *file = coverage->files->pdata[i];
        g_autofree char *key = key_of(file->absolute, file->digest);
        g_hash_table_remove(keys, key);
    }
    return keys;
}

bool dependencies_hold_no_code(Dependencies *dependencies, const char *path)
{
    gsize size;
    g_autofree char *text = g_file_test(path, G_FILE_TEST_IS_REGULAR)
                                ? bounded_read(path, LIMIT_SOURCE, &size, NULL)
                                : NULL;
    if (!text)
        return false;
    if (!dependencies->without_code)
        dependencies->without_code = find_without_code(dependencies->coverage);
    g_autofree char *key = key_of(path, source_digest(text, size));
    return g_hash_table_contains(dependencies->without_code, key);
}

Dependencies *dependencies_new(const Coverage *coverage)
{
    Dependencies *dependencies = g_new(Dependencies, 1);
    *dependencies = (Dependencies){coverage, NULL};
    return dependencies;
}

void dependencies_free(Dependencies *dependencies)
{
    g_clear_pointer(&dependencies->without_code, g_hash_table_unref);
    g_free(dependencies);
}
