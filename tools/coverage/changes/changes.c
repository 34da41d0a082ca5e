/* Each changed C or C++ file ends in one of four ways: its lines are laid on measured code, a
 * filter leaves it out, the compiler has read it as it is now and found no code, or it fails the
 * gates. In the first three, the lines that use its changed macros count as changed too. Changed
 * code that the preprocessor skipped fails the gates as a file of its own would. */
#include "tools/coverage/changes/changes.h"

#include <string.h>
#include <unistd.h>

#include "tools/base/bounded.h"
#include "tools/base/messages.h"
#include "tools/base/paths.h"
#include "tools/base/sort.h"
#include "tools/coverage/changes/edits.h"
#include "tools/coverage/changes/locate.h"
#include "tools/coverage/changes/revisions.h"
#include "tools/coverage/criteria/scope.h"
#include "tools/coverage/model/dependencies.h"
#include "tools/coverage/model/joining.h"

/* A build's directory that git does not ignore would otherwise bury the report. */
enum {
    MOST_FILES_NAMED = 20
};

typedef struct {
    Coverage *coverage;
    const Locator *locator;
    Dependencies *dependencies;
    Edits *edits;
    guint unmeasured_count;
} Matcher;

Patch *change_read(const Coverage *coverage, const char *change, GError **error)
{
    bool is_input = g_str_equal(change, "-");
    const char *name = is_input ? "standard input" : change;
    g_autoptr(Patch) patch = NULL;
    if (is_input || (access(change, F_OK) == 0 && !g_file_test(change, G_FILE_TEST_IS_DIR))) {
        gsize size;
        char *text = is_input ? bounded_read_fd(STDIN_FILENO, name, LIMIT_PATCH, &size, error)
                              : bounded_read(change, LIMIT_PATCH, &size, error);
        patch = patch_new();
        if (!text || !patch_parse(patch, name, text, size, error))
            g_clear_pointer(&patch, patch_free);
    } else if (*change) {
        patch = patch_from_git(coverage, change, error);
    } else {
        g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_INVAL, "the name of the change is empty");
    }
    g_prefix_error(error, "--diff: ");
    return g_steal_pointer(&patch);
}

/* Files with measured code */

static bool check_fit(const PatchedFile *patched, const Location *location, GError **error)
{
    const SourceFile *file = location->file;
    g_autoptr(GBytes) text = source_text(file, location->absolute, error);
    uint32_t misfit;
    if (!text || patch_fits(patched, text, &misfit))
        return text != NULL;
    return WRONG_CALL(
        error,
        "line %u of %s is not what the patch has there; the program must be built from the "
        "sources with the patch applied",
        misfit, file->name);
}

static bool add_changes(Matcher *matcher, const PatchedFile *patched, const Location *location,
                        GError **error)
{
    const SourceFile *file = location->file;
    if (file->changes->len > 0)
        return WRONG_CALL(error, "the patch changes %s twice; make one diff of the whole change",
                          file->name);
    append_changed_lines(file->changes, patched);
    edits_add(matcher->edits, patched,
              (EditedFile){file->absolute, file->name, file->digest, .measured = file});
    return check_fit(patched, location, error);
}

/* The others */

static char *name_of(const PatchedFile *patched, const Location *location)
{
    g_autofree char *here = path_resolve(".");
    const char *below = path_below(location->absolute, here);
    return g_strdup(!location->is_sure && !patched->top ? patched->path
                    : below                             ? below
                                                        : location->absolute);
}

/* Build systems write their trial programs there. */
static bool is_generated_trial(const char *absolute)
{
    return strstr(absolute, "/CMakeFiles/") || strstr(absolute, "/meson-private/");
}

static bool is_source(const Matcher *matcher, const char *path)
{
    return has_source_extension(path) || dependencies_have_name(matcher->dependencies, path);
}

static bool is_accounted_for(const Matcher *matcher, const PatchedFile *patched,
                             const Location *location)
{
    const Sources *sources = matcher->coverage->sources;
    const char *absolute = location->absolute;
    /* An --include that misses a directory, or a path that is a guess, may still take in the file.
     */
    if (patched->kind == PATCHED_UNSEEN || (!location->is_sure && !patched->top))
        return sources_exclude_tree(sources, absolute);
    return !is_source(matcher, absolute) || !sources_select(sources, absolute) ||
           is_generated_trial(absolute);
}

/* False unless the compiler has read the file as it is now. */
static bool add_dependency(Matcher *matcher, const PatchedFile *patched, const Location *location)
{
    uint64_t digest =
        location->is_sure && patched->kind != PATCHED_UNSEEN
            ? dependencies_find_without_code(matcher->dependencies, location->absolute)
            : 0;
    if (!digest)
        return false;
    g_autofree char *name = name_of(patched, location);
    edits_add(matcher->edits, patched,
              (EditedFile){location->absolute, name, digest,
                           .is_left_out = is_accounted_for(matcher, patched, location)});
    return true;
}

static void doubt_unmeasured(Matcher *matcher, const PatchedFile *patched, const Location *location)
{
    if (is_accounted_for(matcher, patched, location) ||
        ++matcher->unmeasured_count > MOST_FILES_NAMED)
        return;
    g_autofree char *name = name_of(patched, location);
    if (patched->kind == PATCHED_UNSEEN)
        coverage_doubt(matcher->coverage,
                       "the files of the submodule %s cannot be compared; %s, or leave it out with "
                       "--exclude",
                       name, patched->remedy);
    else
        coverage_doubt(matcher->coverage,
                       "%s has changed, but no recorded program holds its code; compile it as it "
                       "is now with 'blkflow cc' and name the object or program, or leave it out "
                       "with --exclude",
                       name);
}

static bool apply(Matcher *matcher, const PatchedFile *patched, GError **error);

static bool apply_below(Matcher *matcher, const char *directory, GError **error)
{
    g_autoptr(GDir) listing = g_dir_open(directory, 0, error);
    g_autoptr(Patch) inner = patch_new();
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        g_autofree char *path = g_build_filename(directory, name, NULL);
        if (!g_file_test(path, G_FILE_TEST_IS_SYMLINK))
            patch_add_file(inner, PATCHED_ONLY_IN, name)->top = g_strdup(directory);
    }
    for (guint i = 0; i < inner->files->len; i++)
        if (!apply(matcher, inner->files->pdata[i], error))
            return false;
    return listing != NULL;
}

static bool apply(Matcher *matcher, const PatchedFile *patched, GError **error)
{
    bool may_be_directory = patched->kind >= PATCHED_ONLY_IN;
    if (!may_be_directory && !locator_has_name(matcher->locator, patched->path) &&
        !is_source(matcher, patched->path))
        return true;
    Location location;
    if (!locate(matcher->locator, patched, &location, error))
        return false;
    g_autofree char *absolute = location.absolute;
    if (location.file && patched->kind != PATCHED_UNSEEN)
        return add_changes(matcher, patched, &location, error);
    if (patched->kind == PATCHED_ONLY_IN && g_file_test(absolute, G_FILE_TEST_IS_DIR))
        return apply_below(matcher, absolute, error);
    if (!add_dependency(matcher, patched, &location) &&
        (may_be_directory || is_source(matcher, patched->path)))
        doubt_unmeasured(matcher, patched, &location);
    return true;
}

/* Narrowing */

static int compare_ranges(const void *a, const void *b)
{
    return COMPARE(((const LineRange *)a)->first, ((const LineRange *)b)->first);
}

static void sort_and_join(GArray *ranges)
{
    g_array_sort(ranges, compare_ranges);
    LineRange *at = (LineRange *)ranges->data;
    guint count = 0;
    for (guint i = 0; i < ranges->len; i++)
        if (count > 0 && at[i].first <= at[count - 1].last)
            at[count - 1].last = MAX(at[count - 1].last, at[i].last);
        else
            at[count++] = at[i];
    g_array_set_size(ranges, count);
}

/* A statement counts on its first line, so a change of a later one changes that too. */
static void add_first_lines(SourceFile *file)
{
    sort_and_join(file->changes);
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
    sort_and_join(file->changes);
}

/* A pair belongs to the function with its use. If that is left out and not measured, the change may
 * have pairs that nothing counts. */
static void doubt_far_uses(const Coverage *coverage, const Criterion *criterion)
{
    TestSet programs = 0;
    EACH (const Function, function, coverage->left_out)
        if (function->emitted && !(function->traits & FUNCTION_INITIALIZER) &&
            !criterion_measures(criterion, function) && !function_is_excused(criterion, function))
            programs = test_set_union(coverage->test_sets, programs, function->programs);
    EACH (Function, function, coverage->functions)
        if (test_set_intersection(coverage->test_sets, programs, function->programs))
            uncouple(function, criterion->needs,
                     "its values may go to an unchanged function that is not measured");
    if (coverage->evidence)
        doubt_far_uses(coverage->evidence, criterion);
}

/* No test can have run such a template, yet it is in no figure. One that is `constexpr` may be
 * meant for the compiler alone. */
static void doubt_templates(Coverage *coverage)
{
    EACH (const Function, function, coverage->not_compiled) {
        const Place *place = &function->site.place;
        if (function_is_excused(CRITERION_FUNCTIONS, function))
            continue;
        if (function->traits & FUNCTION_ARM)
            coverage_doubt(coverage,
                           "%s:%u: the %s has changed, but nothing takes it; use it in a test, or "
                           "excuse it with a marker",
                           place->file->name, place->line, function->name);
        else if (function->traits & FUNCTION_TEMPLATE && !(function->traits & FUNCTION_CONSTEXPR))
            coverage_doubt(coverage,
                           "%s:%u: the template '%s' has changed, but has no instance; use it in a "
                           "test, or excuse it with a marker",
                           place->file->name, place->line, function->name);
    }
}

/* Those with code, compiled or not, or with the end of a pair. */
static GPtrArray *start_files(const Coverage *coverage)
{
    GPtrArray *files = coverage_reached_files(coverage);
    EACH (SourceFile, file, files)
        file->changes = g_array_new(false, false, sizeof(LineRange));
    EACH (const Function, function, coverage->not_compiled) {
        SourceFile *file = function->site.place.file;
        if (file->changes)
            continue;
        file->changes = g_array_new(false, false, sizeof(LineRange));
        g_ptr_array_add(files, file);
    }
    return files;
}

bool keep_changes(Coverage *coverage, const Patch *patch, const char *root, GError **error)
{
    g_autoptr(GPtrArray) files = start_files(coverage);
    g_autoptr(Locator) locator = locator_new(files, root);
    g_autoptr(Dependencies) dependencies = dependencies_new(coverage);
    g_autoptr(Edits) edits = edits_new(coverage);
    Matcher matcher = {coverage, locator, dependencies, edits, 0};
    for (guint i = 0; i < patch->files->len; i++)
        if (!apply(&matcher, patch->files->pdata[i], error)) {
            g_prefix_error(error, "--diff: ");
            return false;
        }
    if (matcher.unmeasured_count > MOST_FILES_NAMED)
        coverage_doubt(coverage, "%u changed files in all are in no recorded program",
                       matcher.unmeasured_count);
    edits_follow(edits);
    for (guint i = 0; i < files->len; i++)
        add_first_lines(files->pdata[i]);
    coverage_narrow(coverage, is_touched);
    doubt_templates(coverage);
    doubt_far_uses(coverage, CRITERION_CALL_TARGETS);
    doubt_far_uses(coverage, CRITERION_ALL_CALL_USES);
    doubt_far_uses(coverage, CRITERION_ALL_GLOBAL_USES);
    return true;
}
