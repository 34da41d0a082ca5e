/* A patch that is laid on the wrong file, or on none, would pass any gate. So the lines that it
 * quotes are compared with the compiled source, and a C or C++ file that it changes and the report
 * lacks is named. */
#include "tools/changes/changes.h"

#include <string.h>
#include <unistd.h>

#include "tools/changes/patch.h"
#include "tools/criteria/scope.h"
#include "tools/model/bounded.h"
#include "tools/model/paths.h"
#include "tools/model/text.h"
#include "tools/reports/listing.h"

typedef struct {
    Coverage *coverage;
    const char *root;
    GHashTable *by_path; /* from a resolved path to the newest SourceFile there */
} Matcher;

static bool same_but_for_spaces(const char *quoted, const ListingLine *line)
{
    for (size_t i = 0;; i++, quoted++) {
        while (i < line->size && g_ascii_isspace(line->text[i]))
            i++;
        while (g_ascii_isspace(*quoted))
            quoted++;
        if (i == line->size || *quoted != line->text[i])
            return i == line->size && !*quoted;
    }
}

static bool check_fit(const PatchedFile *patched, const SourceFile *file, GError **error)
{
    g_autoptr(Listing) listing = listing_of(file, file->path, error);
    for (guint i = 0; listing && patched->lines && i < patched->lines->len; i++) {
        const PatchLine *quoted = &g_array_index(patched->lines, PatchLine, i);
        const ListingLine *line = listing_line(listing, quoted->number);
        const char *text = quoted->number == 1 ? skip_byte_order_mark(quoted->text) : quoted->text;
        if (!line || !same_but_for_spaces(text, line)) {
            g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_INVAL,
                        "line %u of %s is not what the patch has there; the program must be built "
                        "from the sources with the patch applied",
                        quoted->number, file->name);
            return false;
        }
    }
    return listing != NULL;
}

/* `other` is set, once, to a file at this path that was not compiled. The caller frees it. */
static SourceFile *find_at(const Matcher *matcher, const char *path, char **other)
{
    const char *starts[] = {".", matcher->root};
    for (size_t i = 0; i < G_N_ELEMENTS(starts); i++) {
        g_autofree char *resolved = path_resolve_from(starts[i], path);
        SourceFile *file = g_hash_table_lookup(matcher->by_path, resolved);
        if (file)
            return file;
        if (!*other && g_file_test(resolved, G_FILE_TEST_EXISTS))
            *other = g_steal_pointer(&resolved);
    }
    return NULL;
}

/* Of the files that end in `tail`, the one that the patch fits; or else any, to be refused. If the
 * patch names a file that exists, only a copy of that will do. */
static SourceFile *find_by_tail(const Matcher *matcher, const PatchedFile *patched,
                                const char *tail, const char *existing, GError **error)
{
    g_autofree char *suffix = g_strconcat("/", tail, NULL);
    SourceFile *fitting = NULL, *any = NULL;
    for (guint i = 0; i < matcher->coverage->files->len; i++) {
        SourceFile *file = matcher->coverage->files->pdata[i];
        if (file->age > 0 || !g_str_has_suffix(file->absolute, suffix) ||
            (existing && source_read(file, existing, NULL) != SOURCE_CURRENT))
            continue;
        any = file;
        if (!check_fit(patched, file, NULL))
            continue;
        if (fitting) {
            g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_INVAL,
                        "%s can mean %s or %s; --root names the directory that it starts from",
                        patched->path, fitting->name, file->name);
            return NULL;
        }
        fitting = file;
    }
    return fitting ? fitting : any;
}

static const char *without_first_directory(const char *path)
{
    const char *slash = strchr(path, '/');
    return slash && slash != path ? slash + 1 : path;
}

/* The path is tried as it is and without its first directory, like `patch -p0` and `-p1`. */
static SourceFile *find_source(const Matcher *matcher, const PatchedFile *patched, GError **error)
{
    const char *path = patched->path, *stripped = without_first_directory(path);
    g_autofree char *other = NULL;
    SourceFile *file = find_at(matcher, path, &other);
    file = file ? file : find_at(matcher, stripped, &other);
    return file ? file : find_by_tail(matcher, patched, stripped, other, error);
}

static void add_changes(GArray *changes, const PatchedFile *patched)
{
    LineRange whole = {1, UINT32_MAX};
    if (!patched->lines)
        g_array_append_val(changes, whole);
    for (guint i = 0; patched->lines && i < patched->lines->len; i++) {
        const PatchLine *line = &g_array_index(patched->lines, PatchLine, i);
        LineRange range = {line->number, line->number};
        if (line->is_added)
            g_array_append_val(changes, range);
    }
}

static void name_unrecorded(const Matcher *matcher, const PatchedFile *patched)
{
    g_autofree char *path = path_resolve_from(matcher->root, patched->path);
    g_autofree char *stripped =
        path_resolve_from(matcher->root, without_first_directory(patched->path));
    bool is_prefixed = !g_file_test(path, G_FILE_TEST_EXISTS);
    if (patched->lines &&
        !sources_know(matcher->coverage->sources, is_prefixed ? stripped : path) &&
        g_regex_match_simple("\\.(c|cc|cpp|cxx|c\\+\\+)$", path, G_REGEX_RAW | G_REGEX_CASELESS, 0))
        coverage_warn(matcher->coverage,
                      "%s has changed, but no recorded program holds its code; name the program "
                      "or library that does, and it counts as not covered",
                      patched->path);
}

/* `diff -r` names a new directory without its files. */
static void add_directory(const Matcher *matcher, const PatchedFile *patched)
{
    const char *paths[] = {patched->path, without_first_directory(patched->path)};
    for (size_t i = 0; i < G_N_ELEMENTS(paths); i++) {
        g_autofree char *directory = path_resolve(paths[i]);
        for (guint j = 0;
             g_file_test(directory, G_FILE_TEST_IS_DIR) && j < matcher->coverage->files->len; j++) {
            SourceFile *file = matcher->coverage->files->pdata[j];
            if (file->age == 0 && file->changes->len == 0 && path_below(file->absolute, directory))
                add_changes(file->changes, patched);
        }
    }
}

static bool apply(const Matcher *matcher, const PatchedFile *patched, GError **error)
{
    if (!patched->lines)
        add_directory(matcher, patched);
    SourceFile *file = find_source(matcher, patched, error);
    if (!file) {
        if (!*error)
            name_unrecorded(matcher, patched);
        return !*error;
    }
    if (file->changes->len > 0) {
        g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_INVAL,
                    "the patch changes %s twice; make one diff of the whole change", file->name);
        return false;
    }
    add_changes(file->changes, patched);
    return check_fit(patched, file, error);
}

static GPtrArray *read_patch(const Coverage *coverage, const char *change, GError **error)
{
    bool is_input = g_str_equal(change, "-");
    if (is_input || (access(change, F_OK) == 0 && !g_file_test(change, G_FILE_TEST_IS_DIR))) {
        gsize size;
        g_autofree char *text =
            is_input ? bounded_read_fd(STDIN_FILENO, "standard input", LIMIT_PATCH, &size, error)
                     : bounded_read(change, LIMIT_PATCH, &size, error);
        if (!text)
            return NULL;
        return patch_parse(is_input ? "standard input" : change, text, size, error);
    }
    /* A build's directory may lie outside the repository. */
    g_autofree char *top = path_find_above(".", ".git");
    for (guint i = 0; !top && i < coverage->files->len; i++)
        top = path_find_above(((const SourceFile *)coverage->files->pdata[i])->absolute, ".git");
    GPtrArray *patch = patch_from_git(top ? top : ".", change, error);
    if (!patch)
        g_prefix_error(error, "'%s' is neither a file nor a revision to compare with; ", change);
    return patch;
}

static int compare_ranges(const void *a, const void *b)
{
    uint32_t left = ((const LineRange *)a)->first, right = ((const LineRange *)b)->first;
    return (left > right) - (left < right);
}

/* A statement counts on its first line, so a change of a later one changes that too. */
static void add_first_lines(SourceFile *file)
{
    g_autoptr(GArray) more = g_array_new(false, false, sizeof(LineRange));
    for (guint i = 0; file->changes->len > 0 && i < file->functions->len; i++) {
        const Function *function = file->functions->pdata[i];
        for (guint j = 0; j < function->parts[PART_STATEMENTS].len; j++) {
            const Site *site = function_site(function, PART_STATEMENTS, j);
            LineRange first = {site->place.line, site->place.line};
            if (site->place.file == file && is_changed(function, site) && !is_changed(NULL, site))
                g_array_append_val(more, first);
        }
    }
    g_array_append_vals(file->changes, more->data, more->len);
    g_array_sort(file->changes, compare_ranges);
}

static bool is_touched(const Function *function)
{
    for (guint i = 0; i < function->lines->len; i++)
        if (is_changed(function, &g_array_index(function->lines, Site, i)) &&
            g_array_index(function->lines, Site, i).place.file->selected)
            return true;
    return function->site.place.file->changes && is_changed(function, &function->site);
}

bool keep_changes(Coverage *coverage, const char *change, const char *root, GError **error)
{
    g_autoptr(GHashTable) by_path = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < coverage->files->len; i++) {
        SourceFile *file = coverage->files->pdata[i];
        file->changes = g_array_new(false, false, sizeof(LineRange));
        if (file->age == 0)
            g_hash_table_insert(by_path, path_resolve(file->absolute), file);
    }
    g_autoptr(GPtrArray) patch = read_patch(coverage, change, error);
    bool fits = patch != NULL;
    for (guint i = 0; fits && i < patch->len; i++)
        fits = apply(&(Matcher){coverage, root, by_path}, patch->pdata[i], error);
    for (guint i = 0; fits && i < coverage->files->len; i++)
        add_first_lines(coverage->files->pdata[i]);
    if (fits)
        coverage_narrow(coverage, is_touched);
    else
        g_prefix_error(error, "--diff: ");
    return fits;
}
