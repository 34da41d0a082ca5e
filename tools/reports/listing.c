/* Finding the source that the user means, and cutting it into lines as GCC does. */
#include "tools/reports/listing.h"

#include <inttypes.h>
#include <string.h>

#include "tools/model/paths.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

static bool is_at(const SourceFile *file, const char *path)
{
    return path_same_file(file->path, path);
}

static bool is_copied_to(const SourceFile *file, const char *path)
{
    g_autofree char *name = g_path_get_basename(file->path);
    g_autofree char *typed = g_path_get_basename(path);
    return strcmp(name, typed) == 0 && source_read(file, path, NULL) == SOURCE_CURRENT;
}

static bool ends_in(const SourceFile *file, const char *path)
{
    g_autofree char *tail = g_strconcat(path[0] == '/' ? "" : "/", path, NULL);
    return !g_file_test(path, G_FILE_TEST_EXISTS) && g_str_has_suffix(file->absolute, tail);
}

/* Of several versions of one file, the newest comes first. */
static const SourceFile *find_file(const Coverage *coverage, const char *path, GError **error)
{
    static bool (*const tests[])(const SourceFile *, const char *) = {is_at, is_copied_to, ends_in};
    const SourceFile *found = NULL;
    for (size_t test = 0; !found && test < G_N_ELEMENTS(tests); test++) {
        for (guint i = 0; i < coverage->files->len; i++) {
            const SourceFile *file = coverage->files->pdata[i];
            if ((found && strcmp(found->absolute, file->absolute) == 0) || !tests[test](file, path))
                continue;
            if (found) {
                g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_INVAL,
                            "%s can mean %s or %s; give more of the path", path, found->name,
                            file->name);
                return NULL;
            }
            found = file;
        }
    }
    if (!found)
        g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_NOENT,
                    "%s is none of the report's source files; '--by file' lists them, and "
                    "--path-map finds those that have moved",
                    path);
    return found;
}

static GBytes *read_content(const SourceFile *file, const char *typed, GError **error)
{
    static const char *const causes[] = {
        [SOURCE_CHANGED] = "it has changed since it was compiled; rebuild and run again",
        [SOURCE_MISSING] = "it cannot be read; if it has moved, use --path-map OLD=NEW",
        [SOURCE_UNKNOWN] = "the compiler could not read it, so its lines cannot be vouched for",
    };
    GBytes *content = NULL;
    const char *path = g_file_test(typed, G_FILE_TEST_EXISTS) ? typed : file->path;
    SourceState state = source_read(file, path, &content);
    if (state != SOURCE_CURRENT)
        g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_INVAL, "cannot annotate %s: %s", file->name,
                    causes[state]);
    return content;
}

/* A line ends in LF, CRLF or CR. */
static void split_lines(Listing *listing)
{
    gsize size;
    const char *next = g_bytes_get_data(listing->content, &size);
    const char *end = next + size;
    size_t mark = strlen(BYTE_ORDER_MARK);
    if (size >= mark && memcmp(next, BYTE_ORDER_MARK, mark) == 0)
        next += mark;
    while (next < end) {
        ListingLine line = {.number = listing->lines->len + 1, .text = next};
        while (next < end && *next != '\n' && *next != '\r')
            next++;
        line.size = next - line.text;
        line.site = source_line(listing->file, line.number);
        g_array_append_val(listing->lines, line);
        next += next < end && *next == '\r';
        next += next < end && *next == '\n';
    }
}

/* A #line can place code there. */
static void add_lines_past_end(Listing *listing)
{
    guint last = listing->lines->len;
    for (guint i = 0; i < listing->file->lines->len; i++) {
        const Site *site = &g_array_index(listing->file->lines, Site, i);
        ListingLine line = {.number = site->place.line, .site = site};
        if (line.number > last)
            g_array_append_val(listing->lines, line);
    }
}

/* The sets hold the file's line Sites. */
static void note_place(GHashTable *set, const Listing *listing, const Place *place)
{
    if (place->file == listing->file)
        g_hash_table_add(set, (void *)source_line(place->file, place->line));
}

static void note_gaps(GHashTable *partial, const Listing *listing, const Function *function)
{
    static const Part counted[] = {PART_STATEMENTS, PART_BRANCHES};
    for (size_t part = 0; part < G_N_ELEMENTS(counted); part++) {
        for (guint i = 0; i < function->parts[counted[part]].len; i++) {
            const Site *site = function_site(function, counted[part], i);
            if (site->count == 0)
                note_place(partial, listing, &site->place);
        }
    }
    for (guint i = 0; i < function->parts[PART_CONDITIONS].len; i++) {
        const Condition *condition = RECORD(function, PART_CONDITIONS, Condition, i);
        if (condition->true_count == 0 || condition->false_count == 0)
            note_place(partial, listing, &condition->site.place);
    }
}

static void mark_lines(Listing *listing, const GPtrArray *functions)
{
    g_autoptr(GHashTable) partial = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) inexact = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < functions->len; i++) {
        const Function *function = functions->pdata[i];
        note_gaps(partial, listing, function);
        for (guint j = 0; function->lower_bounds && j < function->lines->len; j++)
            note_place(inexact, listing, &g_array_index(function->lines, Site, j).place);
    }
    for (guint i = 0; i < listing->lines->len; i++) {
        ListingLine *line = &g_array_index(listing->lines, ListingLine, i);
        bool ran = line->site && line->site->count > 0;
        line->partial = ran && g_hash_table_contains(partial, line->site);
        line->lower_bound = ran && g_hash_table_contains(inexact, line->site);
    }
}

Listing *listing_of(const SourceFile *file, const char *path, const GPtrArray *functions,
                    GError **error)
{
    GBytes *content = read_content(file, path, error);
    if (!content)
        return NULL;
    Listing *listing = g_new(Listing, 1);
    *listing = (Listing){file, content, g_array_new(false, false, sizeof(ListingLine))};
    split_lines(listing);
    add_lines_past_end(listing);
    mark_lines(listing, functions);
    return listing;
}

Listing *listing_new(const Coverage *coverage, const char *path, GError **error)
{
    const SourceFile *file = find_file(coverage, path, error);
    return file ? listing_of(file, path, coverage->functions, error) : NULL;
}

void listing_free(Listing *listing)
{
    g_bytes_unref(listing->content);
    g_array_unref(listing->lines);
    g_free(listing);
}

char *listing_count(const ListingLine *line)
{
    if (!line->site)
        return g_strdup("-");
    if (line->site->count == 0)
        return g_strdup(line->site->traits & TRAIT_DEAD ? "dead" : "#####");
    return g_strdup_printf("%s%" PRIu64 "%s", line->lower_bound ? ">=" : "", line->site->count,
                           line->partial ? "*" : "");
}
