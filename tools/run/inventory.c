#include "tools/run/inventory.h"

#include <string.h>
#include <unistd.h>

#include "plugin/core/digest.h"
#include "tools/database/lineage.h"
#include "tools/model/bounded.h"
#include "tools/model/sources.h"

/* A path from -ffile-prefix-map is relative to the top of the project, wherever that is. */
static char *locate(const char *recorded, const char *near)
{
    if (g_path_is_absolute(recorded) || access(recorded, F_OK) == 0)
        return g_strdup(recorded);
    g_autofree char *directory = g_strdup(near);
    for (char *slash; (slash = strrchr(directory, '/'));) {
        *slash = '\0';
        g_autofree char *path = g_strjoin("/", directory, recorded, NULL);
        if (access(path, F_OK) == 0)
            return g_steal_pointer(&path);
    }
    return g_strdup(recorded);
}

static bool is_current(Sources *sources, const UnitFiles *files, const char *near)
{
    for (guint i = 0; files && i < files->count; i++) {
        g_autofree char *path = locate(files->at[i].path, near);
        SourceState state = sources_check(sources, path, files->at[i].digest);
        if (state == SOURCE_CHANGED || (state == SOURCE_MISSING && i == 0))
            return false;
    }
    return files != NULL;
}

void follow_sources(Survey *survey)
{
    for (guint i = 0; i < survey->files->len; i++) {
        const CompiledFile *file = survey->files->pdata[i];
        for (guint j = 0; access(file->path, X_OK) == 0 && j < file->units->len; j++) {
            const char *recorded = unit_source(survey->cache, file->units->pdata[j]);
            g_autofree char *source = recorded ? locate(recorded, file->path) : NULL;
            if (source)
                build_trees_add_source(survey->trees, file->path, source);
        }
    }
}

/* The headers of one directory. They go into one record, to keep the database's index short. */
typedef struct {
    GPtrArray *paths;
    GArray *changes; /* int64_t */
} Folder;

static void free_folder(void *folder)
{
    g_ptr_array_unref(((Folder *)folder)->paths);
    g_array_unref(((Folder *)folder)->changes);
    g_free(folder);
}

static void gather_include(const char *path, const struct stat *status, void *folders)
{
    g_autofree char *directory = g_path_get_dirname(path);
    Folder *folder = g_hash_table_lookup(folders, directory);
    if (!folder) {
        folder = g_new(Folder, 1);
        *folder = (Folder){g_ptr_array_new_with_free_func(g_free),
                           g_array_new(false, false, sizeof(int64_t))};
        g_hash_table_insert(folders, g_steal_pointer(&directory), folder);
    }
    g_ptr_array_add(folder->paths, g_strdup(path));
    g_array_append_vals(folder->changes, &(int64_t){changed_by(status)}, 1);
}

static Problem put_folder(Store *store, const Folder *folder, IncludeHeader common)
{
    const int64_t *changes = (const int64_t *)folder->changes->data;
    g_autoptr(GString) stamp = g_string_new(NULL);
    for (guint i = 0; i < folder->paths->len; i++)
        g_string_append_printf(stamp, "%jd %s\n", (intmax_t)changes[i],
                               (char *)folder->paths->pdata[i]);
    Key key = key_of(stamp->str, stamp->len);
    if (store_has(store, RECORD_INCLUDES, key))
        return 0;
    g_autoptr(GByteArray) payload = g_byte_array_new();
    for (guint i = 0; i < folder->paths->len; i++) {
        gsize size;
        g_autofree char *text = bounded_read(folder->paths->pdata[i], LIMIT_SOURCE, &size, NULL);
        if (!text)
            continue;
        common.digest = source_digest(text, size);
        common.changed_ns = changes[i];
        append_include(payload, common, folder->paths->pdata[i]);
    }
    return store_append(store, RECORD_INCLUDES, key, (Span){payload->data, payload->len},
                        (Span){0});
}

static Problem put_includes(Store *store, Survey *survey, IncludeHeader common)
{
    g_autoptr(GHashTable) folders =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_folder);
    for (guint i = 0; i < survey->files->len; i++) {
        const CompiledFile *file = survey->files->pdata[i];
        survey_includes(survey, file->path, file->units, NULL, gather_include, folders);
    }
    Problem problem = 0;
    GHashTableIter walk;
    g_hash_table_iter_init(&walk, folders);
    for (void *folder; !problem && g_hash_table_iter_next(&walk, NULL, &folder);)
        problem = put_folder(store, folder, common);
    return problem;
}

Problem store_put_survey(Store *store, Survey *survey, Key origin, int64_t start_ns)
{
    Sources *sources = sources_new(&(SourceOptions){0});
    Problem problem =
        put_includes(store, survey, (IncludeHeader){.seen_ns = start_ns, .origin = origin});
    for (guint i = 0; !problem && i < survey->files->len; i++) {
        CompiledFile *file = survey->files->pdata[i];
        file->origin = origin;
        for (guint j = 0; j < file->units->len; j++)
            file->was_current->data[j] =
                is_current(sources, unit_files(survey->cache, file->units->pdata[j]), file->path);
        problem = store_put_compiled(store, file);
    }
    sources_free(sources);
    return problem;
}
