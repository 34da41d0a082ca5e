/* Finding the source that the user means, and cutting it into lines as GCC does. */
#include "tools/coverage/listings/listing.h"

#include <inttypes.h>
#include <string.h>

#include "tools/base/paths.h"
#include "tools/base/text.h"
#include "tools/coverage/criteria/scope.h"

static bool is_at(const SourceFile *file, const char *path)
{
    return path_same_file(file->path, path);
}

static bool has_name_of(const SourceFile *file, const char *path)
{
    g_autofree char *name = g_path_get_basename(file->path);
    g_autofree char *typed = g_path_get_basename(path);
    return g_ascii_strcasecmp(name, typed) == 0;
}

static bool is_copied_to(const SourceFile *file, const char *path)
{
    return has_name_of(file, path) && source_read(file, path, NULL) == SOURCE_CURRENT;
}

static bool ends_in(const SourceFile *file, const char *path)
{
    g_autofree char *tail = g_strconcat(path[0] == '/' ? "" : "/", path, NULL);
    return !g_file_test(path, G_FILE_TEST_EXISTS) && g_str_has_suffix(file->absolute, tail);
}

/* Of several versions of one file, the newest comes first. */
const SourceFile *find_file_among(const GPtrArray *files, const char *path, GError **error)
{
    static bool (*const tests[])(const SourceFile *, const char *) = {is_at, is_copied_to, ends_in};
    const SourceFile *found = NULL;
    for (size_t test = 0; !found && test < G_N_ELEMENTS(tests); test++) {
        EACH (const SourceFile, file, files) {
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
    for (guint i = 0; !found && i < files->len; i++) {
        const SourceFile *file = files->pdata[i];
        if (has_name_of(file, path) && source_read(file, path, NULL) == SOURCE_CHANGED) {
            g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_INVAL,
                        "%s is none of the report's source files: its text differs from that of %s",
                        path, file->name);
            return NULL;
        }
    }
    if (!found)
        g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_NOENT,
                    "%s is none of the report's source files; '--by file' lists them, and "
                    "--path-map finds those that have moved",
                    path);
    return found;
}

const SourceFile *find_source_file(const Coverage *coverage, const char *path, GError **error)
{
    return find_file_among(coverage->files, path, error);
}

/* A line ends in LF, CRLF or CR. */
static void split_lines(Listing *listing)
{
    gsize size;
    const char *next = g_bytes_get_data(listing->content, &size);
    const char *end = next + size;
    next = size ? skip_byte_order_mark(next) : next;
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
    EACH_ELEMENT (const Site, site, listing->file->lines) {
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
    for (guint i = 0; i < function->parts[PART_STATEMENTS].len; i++) {
        const Site *site = function_site(function, PART_STATEMENTS, i);
        if (site->count == 0 && line_is_in_scope(site))
            note_place(partial, listing, &site->place);
    }
    g_autoptr(GArray) list = g_array_new(false, false, sizeof(Requirement));
    const Criterion *outcomes[] = {CRITERION_BRANCHES, CRITERION_CONDITIONS};
    for (size_t kind = 0; kind < G_N_ELEMENTS(outcomes); kind++) {
        list_selected(outcomes[kind], function, list);
        for (guint i = 0; i < list->len; i++)
            if (!g_array_index(list, Requirement, i).covered)
                note_place(partial, listing, &g_array_index(list, Requirement, i).site->place);
    }
}

static void mark_lines(Listing *listing)
{
    const GPtrArray *functions = listing->file->functions;
    g_autoptr(GHashTable) partial = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) inexact = g_hash_table_new(NULL, NULL);
    EACH (const Function, function, functions) {
        note_gaps(partial, listing, function);
        for (guint j = 0; function->lower_bounds && j < function->lines->len; j++)
            note_place(inexact, listing, &g_array_index(function->lines, Site, j).place);
    }
    EACH_ELEMENT (ListingLine, line, listing->lines) {
        bool ran = line->site && line->site->count > 0;
        line->partial = ran && g_hash_table_contains(partial, line->site);
        line->left_out = line->site && !line_is_in_scope(line->site);
        line->lower_bound = ran && g_hash_table_contains(inexact, line->site);
    }
}

Listing *listing_of(const SourceFile *file, const char *path, GError **error)
{
    GBytes *content =
        source_text(file, g_file_test(path, G_FILE_TEST_EXISTS) ? path : file->path, error);
    if (!content)
        return NULL;
    Listing *listing = g_new(Listing, 1);
    *listing = (Listing){file, content, g_array_new(false, false, sizeof(ListingLine))};
    split_lines(listing);
    add_lines_past_end(listing);
    mark_lines(listing);
    return listing;
}

Listing *listing_new(const Coverage *coverage, const char *path, GError **error)
{
    const SourceFile *file = find_source_file(coverage, path, error);
    return file ? listing_of(file, path, error) : NULL;
}

void listing_free(Listing *listing)
{
    g_bytes_unref(listing->content);
    g_array_unref(listing->lines);
    g_free(listing);
}

const ListingLine *listing_line(const Listing *listing, uint32_t number)
{
    if (number - 1 >= listing->lines->len)
        return NULL;
    const ListingLine *line = &g_array_index(listing->lines, ListingLine, number - 1);
    return line->text ? line : NULL;
}

char *listing_count(const ListingLine *line)
{
    if (!line->site)
        return g_strdup("-");
    if (line->site->count == 0 && line->left_out)
        return g_strdup(is_changed(NULL, line->site) ? "excused" : "0");
    if (line->site->count == 0)
        return g_strdup(line->site->traits & TRAIT_DEAD ? "dead" : "#####");
    return g_strdup_printf("%s%" PRIu64 "%s", line->lower_bound ? ">=" : "", line->site->count,
                           line->partial ? "*" : "");
}
