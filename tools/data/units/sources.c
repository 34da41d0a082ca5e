/* Source files are told apart by path and digest alone. What is on the disk now decides whether
 * counts may be shown beside it, and which of several versions is the newest. */
#include "tools/data/units/sources.h"

#include <string.h>

#include "plugin/common/digest.h"
#include "plugin/common/globs.h"
#include "tools/base/bounded.h"
#include "tools/base/paths.h"
#include "tools/base/sort.h"
#include "tools/base/text.h"
#include "tools/data/units/function.h"

/* What is on the disk. */
typedef struct {
    SourceState state; /* SOURCE_CURRENT if it could be read */
    uint64_t digest;
} DiskState;

struct Sources {
    SourceOptions options;
    char *directory;     /* the current one */
    GHashTable *files;   /* absolute path to its first version */
    GPtrArray *paths;    /* of those */
    GHashTable *on_disk; /* recorded path to DiskState */
};

bool ranges_overlap(const GArray *ranges, LineRange range)
{
    guint passed = COUNT_BELOW(ranges, LineRange, last, range.first);
    return passed < ranges->len && g_array_index(ranges, LineRange, passed).first <= range.last;
}

static void free_versions(void *first)
{
    for (SourceFile *file = first, *next; file; file = next) {
        next = file->next_version;
        g_free(file->path);
        g_free(file->absolute);
        g_free(file->name);
        g_array_unref(file->lines);
        g_ptr_array_unref(file->functions);
        g_array_unref(file->marked_lines);
        g_clear_pointer(&file->exclusions, g_array_unref);
        g_clear_pointer(&file->changes, g_array_unref);
        g_free(file);
    }
}

Sources *sources_new(const SourceOptions *options)
{
    Sources *sources = g_new(Sources, 1);
    sources->options = *options;
    sources->directory = path_resolve(".");
    sources->files = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, free_versions);
    sources->paths = g_ptr_array_new();
    sources->on_disk = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    return sources;
}

void sources_free(Sources *sources)
{
    g_hash_table_unref(sources->files);
    g_ptr_array_unref(sources->paths);
    g_hash_table_unref(sources->on_disk);
    g_free(sources->directory);
    g_free(sources);
}

static bool matches_any(char **globs, const char *absolute, const char *directory)
{
    for (; globs && *globs; globs++)
        if (glob_matches_path(*globs, absolute, directory))
            return true;
    return false;
}

static bool passes(const Sources *sources, const SourceFilter *filter, const char *absolute)
{
    const char *directory = filter->directory ? filter->directory : sources->directory;
    return (!filter->includes || matches_any(filter->includes, absolute, directory)) &&
           !matches_any(filter->excludes, absolute, directory);
}

bool sources_select(const Sources *sources, const char *absolute)
{
    return passes(sources, &sources->options.typed, absolute) &&
           passes(sources, &sources->options.settled, absolute);
}

bool sources_are_filtered(const Sources *sources)
{
    const SourceFilter *typed = &sources->options.typed, *settled = &sources->options.settled;
    return typed->includes || typed->excludes || settled->includes || settled->excludes;
}

static SourceFile *new_version(const Sources *sources, const char *path, const char *absolute)
{
    SourceFile *file = g_new0(SourceFile, 1);
    file->path = g_strdup(path);
    file->absolute = g_strdup(absolute);
    const char *start = sources->options.names_from;
    const char *below = path_below(path, start ? start : sources->directory);
    file->name = text_to_line(below && *below ? below : path, -1);
    file->selected = sources_select(sources, absolute);
    file->functions = g_ptr_array_new();
    file->marked_lines = g_array_new(false, false, sizeof(MarkedLine));
    file->lines = g_array_new(false, false, sizeof(Site));
    return file;
}

static SourceFile *find_version(const Sources *sources, SourceFile *file, uint64_t digest)
{
    for (; digest && file->digest && file->digest != digest; file = file->next_version) {
        if (!file->next_version) {
            file->next_version = new_version(sources, file->path, file->absolute);
            file->next_version->age = file->age + 1;
        }
    }
    if (digest)
        file->digest = digest;
    return file;
}

SourceFile *sources_intern(Sources *sources, const char *recorded, uint64_t digest)
{
    g_autofree char *path = path_map(recorded, sources->options.path_maps);
    g_autofree char *absolute = g_canonicalize_filename(path, sources->directory);
    SourceFile *first = g_hash_table_lookup(sources->files, absolute);
    if (!first) {
        first = new_version(sources, path, absolute);
        g_hash_table_insert(sources->files, first->absolute, first);
        g_ptr_array_add(sources->paths, first->path);
    }
    return find_version(sources, first, digest);
}

const SourceFile *sources_find(const Sources *sources, const SourceFile *other)
{
    const SourceFile *file = g_hash_table_lookup(sources->files, other->absolute);
    while (file && file->digest != other->digest)
        file = file->next_version;
    return file;
}

bool sources_exclude_tree(const Sources *sources, const char *absolute)
{
    SourceFilter typed = sources->options.typed, settled = sources->options.settled;
    typed.includes = settled.includes = NULL;
    g_autofree char *anything = g_build_filename(absolute, "*", NULL);
    return !passes(sources, &typed, anything) || !passes(sources, &settled, anything);
}

const GPtrArray *sources_paths(const Sources *sources)
{
    return sources->paths;
}

bool sources_match(const Sources *sources, const char *glob, const char *directory)
{
    GHashTableIter walk;
    g_hash_table_iter_init(&walk, sources->files);
    for (void *absolute; g_hash_table_iter_next(&walk, &absolute, NULL);)
        if (glob_matches_path(glob, absolute, directory ? directory : sources->directory))
            return true;
    return false;
}

static void rank_versions(G_GNUC_UNUSED void *path, void *value, G_GNUC_UNUSED void *data)
{
    SourceFile *first = value;
    SourceFile *current = first->next_version;
    while (current && source_read(current, current->path, NULL) != SOURCE_CURRENT)
        current = current->next_version;
    if (!current)
        return;
    for (SourceFile *file = first; file != current; file = file->next_version)
        file->age++;
    current->age = 0;
}

void sources_rank_versions(Sources *sources)
{
    g_hash_table_foreach(sources->files, rank_versions, NULL);
}

int source_compare(const SourceFile *a, const SourceFile *b)
{
    int order = strcmp(a->absolute, b->absolute);
    return order ? order : COMPARE(a->age, b->age);
}

static char *read_source(const char *path, gsize *size, SourceState *state)
{
    g_autoptr(GError) error = NULL;
    /* A #line can name anything, also a pipe that would never end. */
    char *content = g_file_test(path, G_FILE_TEST_IS_REGULAR)
                        ? bounded_read(path, LIMIT_SOURCE, size, &error)
                        : NULL;
    *state = content                                                    ? SOURCE_CURRENT
             : g_error_matches(error, G_FILE_ERROR, G_FILE_ERROR_NOSPC) ? SOURCE_TOO_LARGE
                                                                        : SOURCE_MISSING;
    return content;
}

char *sources_locate(const Sources *sources, const char *recorded)
{
    g_autofree char *path = path_map(recorded, sources->options.path_maps);
    return g_canonicalize_filename(path, sources->directory);
}

SourceState sources_check(Sources *sources, const char *recorded, uint64_t digest)
{
    DiskState *found = g_hash_table_lookup(sources->on_disk, recorded);
    if (!found) {
        found = g_new(DiskState, 1);
        gsize size = 0;
        g_autofree char *path = sources_locate(sources, recorded);
        g_autofree char *content = read_source(path, &size, &found->state);
        found->digest = content ? source_digest(content, size) : 0;
        g_hash_table_insert(sources->on_disk, g_strdup(recorded), found);
    }
    if (found->state != SOURCE_CURRENT)
        return found->state;
    return !digest ? SOURCE_UNKNOWN : digest == found->digest ? SOURCE_CURRENT : SOURCE_CHANGED;
}

SourceState source_read(const SourceFile *file, const char *path, GBytes **text)
{
    gsize size = 0;
    SourceState state;
    g_autofree char *content = read_source(path, &size, &state);
    if (!content)
        return state;
    if (file->digest == 0)
        return SOURCE_UNKNOWN;
    if (file->digest != source_digest(content, size))
        return SOURCE_CHANGED;
    if (text)
        *text = g_bytes_new_take(g_steal_pointer(&content), size);
    return SOURCE_CURRENT;
}

GBytes *source_text(const SourceFile *file, const char *path, GError **error)
{
    static const char *const causes[] = {
        [SOURCE_CHANGED] = "it has changed since it was compiled; rebuild and run again",
        [SOURCE_MISSING] = "it cannot be read; if it has moved, use --path-map OLD=NEW",
        [SOURCE_UNKNOWN] = "the compiler could not read it, so its lines cannot be vouched for",
        [SOURCE_TOO_LARGE] = "it is larger than the limit for a source file",
    };
    GBytes *content = NULL;
    SourceState state = source_read(file, path, &content);
    if (state != SOURCE_CURRENT)
        g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_INVAL, "cannot use the text of %s: %s",
                    file->name, causes[state]);
    return content;
}
