#include "tools/coverage/evidence/provenance.h"

#include <string.h>

#include "plugin/common/digest.h"
#include "tools/base/bounded.h"
#include "tools/base/sort.h"
#include "tools/base/text.h"
#include "tools/data/database/unit_files.h"
#include "tools/data/database/unit_sets.h"
#include "tools/data/units/binary.h"

typedef struct {
    Pool *pool;
    const Coverage *coverage;
    Provenance *result;
    GHashTable *known; /* by a text that tells each thing from all others */
} Finder;

static const char *next_text(Pool *pool, Cursor *in)
{
    if (in->left == 0)
        return NULL;
    Cursor bytes = cursor_bytes(in);
    return pool_take(pool,
                     text_to_line(bytes.left ? (const char *)bytes.next : "", (gssize)bytes.left));
}

static void add_compilation(Finder *finder, const StoredUnit *unit, const char *source)
{
    const size_t most = 1 << 20;
    Pool *pool = finder->pool;
    g_autoptr(GBytes) start = table_start(unit, most);
    TableWalk walk = table_walk(start);
    if (!table_next(&walk))
        return;
    Compilation own = {0};
    cursor_bytes(&walk.fields);
    own.compiler = next_text(pool, &walk.fields);
    own.language = next_text(pool, &walk.fields);
    cursor_number(&walk.fields);
    own.plugin = next_text(pool, &walk.fields);
    own.options = next_text(pool, &walk.fields);
    if (!own.language)
        return;
    char *key = pool_text(pool, "%s\n%s\n%s\n%s", own.compiler, own.language,
                          own.plugin ? own.plugin : "", own.options ? own.options : "");
    Compilation *found = g_hash_table_lookup(finder->known, key);
    if (!found) {
        found = POOL_MAKE(pool, Compilation, own.compiler, own.language, own.plugin, own.options,
                          pool_list(pool));
        g_hash_table_insert(finder->known, key, found);
        g_ptr_array_add(finder->result->compilations, found);
    }
    char *path = pool_take(pool, sources_locate(finder->coverage->sources, source));
    if (g_hash_table_add(finder->known, pool_text(pool, "%s\n%s", key, path)))
        g_ptr_array_add(found->sources, path);
}

static void add_source(Finder *finder, const UnitFile *file)
{
    Pool *pool = finder->pool;
    g_autofree char *key = g_strdup_printf("%" G_GUINT64_FORMAT " %s", file->digest, file->path);
    if (g_hash_table_contains(finder->known, key))
        return;
    g_hash_table_add(finder->known, pool_take(pool, g_steal_pointer(&key)));
    Artifact *source =
        POOL_MAKE(pool, Artifact,
                  .path = pool_take(pool, sources_locate(finder->coverage->sources, file->path)));
    gsize size = 0;
    g_autofree char *text = g_file_test(source->path, G_FILE_TEST_IS_REGULAR)
                                ? bounded_read(source->path, LIMIT_SOURCE, &size, NULL)
                                : NULL;
    if (!file->digest)
        source->lack = "the compiler could not read it";
    else if (!text)
        source->lack = "it cannot be read now";
    else if (source_digest(text, size) != file->digest)
        source->lack = "it has changed since it was compiled";
    else
        source->digest = pool_take(
            pool, g_compute_checksum_for_data(G_CHECKSUM_SHA256, (const guchar *)text, size));
    g_ptr_array_add(finder->result->sources, source);
}

static bool has_chosen_code(const Finder *finder, const UnitFiles *files)
{
    for (guint i = 0; i < files->with_code; i++) {
        g_autofree char *path = sources_locate(finder->coverage->sources, files->at[i].path);
        if (sources_select(finder->coverage->sources, path))
            return true;
    }
    return false;
}

static const char *digest_of_file(Pool *pool, const char *path)
{
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, false, NULL);
    g_autoptr(GBytes) bytes = file ? g_mapped_file_get_bytes(file) : NULL;
    return bytes ? pool_take(pool, g_compute_checksum_for_bytes(G_CHECKSUM_SHA256, bytes)) : NULL;
}

static bool is_same_build(const Binary *binary, const Module *module)
{
    return same_units(binary->units, module->units) &&
           (g_bytes_get_size(module->build_id) == 0 ||
            (binary->build_id && g_bytes_equal(binary->build_id, module->build_id)));
}

static void add_program(Finder *finder, const Module *module)
{
    Pool *pool = finder->pool;
    gsize size;
    const guchar *id = g_bytes_get_data(module->build_id, &size);
    GString *hex = pool_string(pool);
    for (gsize i = 0; i < size; i++)
        g_string_append_printf(hex, "%02x", id[i]);
    Artifact *program = POOL_MAKE(
        pool, Artifact, pool_take(pool, sources_locate(finder->coverage->sources, module->path)),
        .build_id = hex->str);
    Binary *binary = g_file_test(program->path, G_FILE_TEST_IS_REGULAR)
                         ? binary_read(program->path, NULL)
                         : NULL;
    if (binary && is_same_build(binary, module))
        program->digest = digest_of_file(pool, program->path);
    if (!program->digest)
        program->lack = binary ? "it has been built anew since it ran" : "it cannot be read now";
    g_clear_pointer(&binary, binary_free);
    if (g_hash_table_add(finder->known, pool_text(pool, "program %s %d %s", hex->str,
                                                  !program->digest, program->path)))
        g_ptr_array_add(finder->result->programs, program);
}

static int compare_artifacts(const void *a, const void *b)
{
    const Artifact *left = *(Artifact *const *)a, *right = *(Artifact *const *)b;
    int order = strcmp(left->path, right->path);
    order = order ? order : g_strcmp0(left->lack, right->lack);
    return order ? order : g_strcmp0(left->build_id, right->build_id);
}

static int compare_compilations(const void *a, const void *b)
{
    const Compilation *left = *(Compilation *const *)a, *right = *(Compilation *const *)b;
    int order = strcmp(left->compiler, right->compiler);
    order = order ? order : strcmp(left->language, right->language);
    order = order ? order : g_strcmp0(left->plugin, right->plugin);
    return order ? order : g_strcmp0(left->options, right->options);
}

const Provenance *provenance_find(Pool *pool, const Coverage *coverage)
{
    Provenance *result =
        POOL_MAKE(pool, Provenance, pool_list(pool), pool_list(pool), pool_list(pool));
    Finder finder = {pool, coverage, result, pool_table(pool, g_str_hash, g_str_equal)};
    g_autoptr(GHashTable) cache = unit_files_cache_new();
    EACH (const StoredUnit, unit, coverage->units) {
        const UnitFiles *files = unit_files(cache, unit);
        if (!files || !has_chosen_code(&finder, files))
            continue;
        add_compilation(&finder, unit, files->at[0].path);
        for (guint i = 0; i < files->total; i++)
            add_source(&finder, &files->at[i]);
    }
    g_autoptr(GHashTable) modules = g_hash_table_new(NULL, NULL);
    EACH_ELEMENT (const CountedRun, counted, coverage->runs)
        EACH (Module, module, counted->run->modules)
            if (g_hash_table_add(modules, module))
                add_program(&finder, module);
    g_ptr_array_sort(result->compilations, compare_compilations);
    EACH (const Compilation, compilation, result->compilations)
        g_ptr_array_sort(compilation->sources, compare_texts);
    g_ptr_array_sort(result->sources, compare_artifacts);
    g_ptr_array_sort(result->programs, compare_artifacts);
    return result;
}
