#include "tools/regression/select/files.h"

#include <string.h>

#include "tools/base/file_types.h"
#include "tools/base/groups.h"
#include "tools/base/messages.h"
#include "tools/base/paths.h"
#include "tools/data/builds/build_trees.h"
#include "tools/data/files/digest.h"
#include "tools/data/files/image.h"
#include "tools/recording/inventory.h"
#include "tools/regression/select/impact.h"

struct Files {
    Builds *builds;
    const History *history;
    const char *database;
    char *here;
    int64_t since_ns;
    GHashTable *makers;   /* an array of Recorded, by path */
    GHashTable *programs; /* Build, by its recorded path */
    GHashTable *sources;  /* a set: the paths of those that the programs are compiled from */
    GHashTable *digests[FACT_KIND_COUNT]; /* by path: as they were when first asked for */
    GHashTable *images;                   /* GBytes, by path */
    GHashTable *verdicts;                 /* for a pair of images */
    UnitFilesCache *cache;
};

static void add_sources(Files *files, const GPtrArray *units, const char *near)
{
    EACH (const StoredUnit, unit, units) {
        const UnitFiles *list = unit_files(files->cache, unit);
        for (guint i = 0; list && i < list->count; i++) {
            if (g_hash_table_contains(files->sources, list->at[i].path))
                continue;
            g_autofree char *located = locate_source(list->at[i].path, near);
            g_hash_table_add(files->sources,
                             pool_take(files->history->pool, path_resolve(located)));
        }
    }
}

Files *files_new(Builds *builds, const char *database)
{
    const History *history = builds->history;
    Pool *pool = history->pool;
    GDestroyNotify unref = (GDestroyNotify)g_hash_table_unref;
    Files *files = POOL_MAKE(pool, Files, builds, history, pool_take(pool, path_resolve(database)),
                             pool_take(pool, path_resolve(".")), sys_time_ns(CLOCK_REALTIME_COARSE),
                             pool_keep(pool, named_groups_new(), unref),
                             pool_table(pool, g_str_hash, g_str_equal),
                             .images = pool_table(pool, g_str_hash, g_str_equal),
                             .verdicts = pool_table(pool, g_str_hash, g_str_equal),
                             .cache = pool_keep(pool, unit_files_cache_new(), unref));
    for (FactKind kind = 0; kind < FACT_KIND_COUNT; kind++)
        files->digests[kind] = pool_table(pool, g_str_hash, g_str_equal);
    EACH (Build, build, builds->list)
        g_hash_table_insert(files->programs, build->old->path, build);
    EACH (Recorded, recorded, history->recorded)
        if (recorded->facts)
            EACH_ELEMENT (const Fact, fact, recorded->facts)
                if (fact->kind == FACT_MADE)
                    g_ptr_array_add(named_group(files->makers, fact->text), recorded);
    return files;
}

const GPtrArray *makers_of(const Files *files, const char *path)
{
    return g_hash_table_lookup(files->makers, path);
}

static const char *shown(const Files *files, const char *path)
{
    const char *below = path_below(path, files->here);
    return !below ? path : *below ? below : ".";
}

/* A program that was named stands for the recorded one. */
static const char *present_path(const Files *files, const Fact *fact)
{
    const Build *build =
        fact->kind == FACT_PROGRAM ? g_hash_table_lookup(files->programs, fact->text) : NULL;
    return build ? build->new.path : fact->text;
}

static uint64_t digest_of(Files *files, const Fact *fact)
{
    void *digest;
    if (!g_hash_table_lookup_extended(files->digests[fact->kind], fact->text, NULL, &digest)) {
        digest = GSIZE_TO_POINTER(file_digest(fact->kind, present_path(files, fact), NULL));
        g_hash_table_insert(files->digests[fact->kind], fact->text, digest);
    }
    return GPOINTER_TO_SIZE(digest);
}

bool fact_differs(Files *files, const Fact *fact)
{
    return is_of_file(fact) && digest_of(files, fact) != fact->digest;
}

static bool is_passed_over(const Files *files, const char *path)
{
    return g_str_equal(path, files->database) || builds_exclude(files->builds, path);
}

static const char *entry_change(const Files *files, const Fact *listing, const char *name,
                                const char *how)
{
    g_autofree char *path = g_build_filename(listing->text, name, NULL);
    if (is_passed_over(files, path) || makers_of(files, path))
        return NULL;
    return phrase(files->history, "lists %s, where %s %s", shown(files, listing->text), name, how);
}

/* Both lists are in order. */
static const char *listing_change(const Files *files, const Fact *fact)
{
    g_autoptr(GArray) olds = facts_unpack(fact->detail);
    g_autoptr(GArray) news = directory_names(fact->text);
    if (!olds || !news)
        return !olds == !news || (olds && makers_of(files, fact->text))
                   ? NULL
                   : phrase(files->history, "lists %s, which is %s", shown(files, fact->text),
                            news ? "new" : "gone");
    const char *change = NULL;
    for (guint i = 0, j = 0; !change && (i < olds->len || j < news->len);) {
        const char *old = i < olds->len ? g_array_index(olds, Fact, i).text : NULL;
        const char *new = j < news->len ? g_array_index(news, Fact, j).text : NULL;
        int order = !old ? 1 : !new ? -1 : strcmp(old, new);
        if (order)
            change =
                entry_change(files, fact, order < 0 ? old : new, order < 0 ? "is gone" : "is new");
        i += order <= 0;
        j += order >= 0;
    }
    return change;
}

/* Its tables say what has changed in it, if it has counted for the command. */
static bool has_run(const Files *files, const Recorded *recorded, const char *path)
{
    for (Members run = members_of(files->history, recorded->runs); members_next(&run);)
        EACH (const Module, module, run_at(files->history, run.at)->modules)
            if (g_str_equal(module->path, path))
                return true;
    return false;
}

static const char *image_change(Files *files, const Fact *fact)
{
    Pool *pool = files->history->pool;
    const char *path = present_path(files, fact);
    char *key = pool_text(pool, "%" G_GUINT64_FORMAT "%s", fact->detail_key.half[0], path);
    void *verdict;
    if (g_hash_table_lookup_extended(files->verdicts, key, NULL, &verdict))
        return verdict;
    if (!g_hash_table_contains(files->images, path))
        g_hash_table_insert(files->images, (char *)path,
                            pool_keep(pool, image_of(path), (GDestroyNotify)g_bytes_unref));
    GBytes *image = g_hash_table_lookup(files->images, path);
    g_autofree char *what = image ? image_difference(fact->detail, image, files->builds->excludes)
                                  : g_strdup("all of it");
    verdict = what ? (char *)phrase(files->history, "runs %s, which has changed: %s",
                                    shown(files, fact->text), what)
                   : NULL;
    g_hash_table_insert(files->verdicts, key, verdict);
    return verdict;
}

/* Make looks at the times of all sources and objects, but the programs tell what has changed. */
static bool is_built_with_probes(Files *files, const char *path)
{
    if (!files->sources) {
        files->sources = pool_table(files->history->pool, g_str_hash, g_str_equal);
        EACH (const Build, build, files->builds->list)
            add_sources(files, build->new.units, build->new.path);
    }
    const Binary *binary = is_binary(path) ? builds_file_at(files->builds, path) : NULL;
    return g_hash_table_contains(files->sources, path) ||
           (binary && (binary->units->len > 0 || binary->unlinked->len > 0));
}

const char *fact_change(Files *files, const Recorded *recorded, const Fact *fact)
{
    static const char *const verbs[] = {
        [FACT_PRESENCE] = "looks for", [FACT_STATUS] = "looks at",
        [FACT_CONTENT] = "reads",      [FACT_PROGRAM] = "runs",
        [FACT_RUNPATH] = "runs",       [FACT_LINK] = "follows the link"};
    if (fact->kind == FACT_LISTING)
        return is_passed_over(files, fact->text) ? NULL : listing_change(files, fact);
    if (!fact_differs(files, fact) || is_passed_over(files, fact->text))
        return NULL;
    uint64_t digest = digest_of(files, fact);
    const char *how = fact->digest == DIGEST_UNKNOWN  ? "changed while it ran"
                      : digest == DIGEST_ABSENT       ? "is gone"
                      : fact->digest == DIGEST_ABSENT ? "is new"
                      : fact->kind == FACT_RUNPATH    ? "has another search path for libraries"
                                                      : NULL;
    if (fact->digest != DIGEST_UNKNOWN && digest == DIGEST_ABSENT && makers_of(files, fact->text))
        return NULL;
    if (!how && fact->kind == FACT_STATUS && is_built_with_probes(files, fact->text))
        return NULL;
    if (!how && fact->kind == FACT_PROGRAM && fact->detail && has_run(files, recorded, fact->text))
        return image_change(files, fact);
    return phrase(files->history, "%s %s, which %s", verbs[fact->kind], shown(files, fact->text),
                  how ? how : "has changed");
}

const char *changed_meanwhile(Files *files, const Recorded *recorded)
{
    for (guint i = 0; recorded->facts && i < recorded->facts->len; i++) {
        const Fact *fact = &g_array_index(recorded->facts, Fact, i);
        struct stat status;
        if (!is_of_file(fact) || makers_of(files, fact->text) ||
            is_passed_over(files, fact->text) ||
            (lstat(fact->text, &status) == 0 && nanoseconds_of(status.st_ctim) < files->since_ns))
            continue;
        if (digest_of(files, fact) != file_digest(fact->kind, present_path(files, fact), NULL))
            return shown(files, fact->text);
    }
    return NULL;
}

static const char *outdated_source(Files *files, Sources *sources, const Build *build)
{
    EACH (const StoredUnit, unit, build->new.units) {
        const UnitFiles *list = unit_files(files->cache, unit);
        for (guint i = 0; list && i < list->count; i++) {
            g_autofree char *located = locate_source(list->at[i].path, build->new.path);
            if (sources_check(sources, located, list->at[i].digest) != SOURCE_CHANGED)
                continue;
            char *path = pool_take(files->history->pool, path_resolve(located));
            if (!builds_exclude(files->builds, path))
                return path;
        }
    }
    return NULL;
}

/* Such a test is selected for having read the source. */
static bool is_compiled_by_test(const Files *files, const char *program, const char *source)
{
    const GPtrArray *makers = makers_of(files, program);
    const Recorded *maker = makers ? makers->pdata[0] : NULL;
    if (maker && !maker->is_frame)
        EACH_ELEMENT (const Fact, fact, maker->facts)
            if (fact->kind == FACT_CONTENT && g_str_equal(fact->text, source))
                return true;
    return false;
}

bool programs_are_current(Files *files, GError **error)
{
    Sources *sources = pool_keep(files->history->pool, sources_new(&(SourceOptions){0}),
                                 (GDestroyNotify)sources_free);
    EACH (const Build, build, files->builds->list) {
        const char *source = outdated_source(files, sources, build);
        if (source && !is_compiled_by_test(files, build->old->path, source))
            return WRONG_CALL(error, "%s has changed since %s was compiled; build first",
                              shown(files, source), shown(files, build->new.path));
    }
    return true;
}
