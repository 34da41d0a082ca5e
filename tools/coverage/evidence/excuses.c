#include "tools/coverage/evidence/excuses.h"

#include <string.h>

#include "tools/base/paths.h"
#include "tools/base/text.h"
#include "tools/coverage/criteria/exclusions.h"

/* How well an excuse fits a function, from worst to best. */
typedef enum {
    FIT_NO_FUNCTION,
    FIT_UNKNOWN, /* the criterion was not measured in it, or it is not the instance that is meant */
    FIT_NO_GAP,
    FIT_OLD_BUILD,
    FIT_CHANGED,
    FIT_HOLDS,
} Fit;

typedef struct {
    Fit fit;
    const Function *function;
    const Requirement *requirement; /* NULL for the whole function */
} Match;

typedef struct {
    Coverage *coverage;
    Names *names;
    const ExcuseFile *file;
    GHashTable *sources; /* the absolute paths of the coverage's files */
    GHashTable *touched; /* a set of SourceFile: those that got an exclusion */
} Excuser;

/* One for a template is numbered among the arms of `if constexpr` that all its instances have. */
static bool is_of_other_instances(Names *names, const FiledExcuse *excuse, const Function *function)
{
    const char *code = function->pattern ? code_of(names, function, NULL) : NULL;
    return code && g_ascii_strncasecmp(code, excuse->code, strlen(code)) == 0 &&
           !names_are_alike(function_label(names, function), excuse->function);
}

static Match match_function(Names *names, const FiledExcuse *excuse, const Function *function)
{
    Match match = {FIT_UNKNOWN, function, NULL};
    if (!g_str_equal(excuse->gap, WHOLE_FUNCTION)) {
        if (!criterion_measures(excuse->criterion, function))
            return match;
        const NamedRequirement *found =
            find_requirement(names, function, excuse->criterion, excuse->gap);
        match.fit = is_of_other_instances(names, excuse, function) ? FIT_UNKNOWN : FIT_NO_GAP;
        if (!found)
            return match;
        match.requirement = &found->requirement;
    }
    const char *code = code_of(names, function, match.requirement);
    match.fit = !code                                         ? FIT_OLD_BUILD
                : g_ascii_strcasecmp(code, excuse->code) == 0 ? FIT_HOLDS
                                                              : FIT_CHANGED;
    return match;
}

static bool lies_in(const Function *function, const char *path)
{
    const SourceFile *file = function->site.place.file;
    return file->age == 0 && g_str_equal(file->absolute, path);
}

static Match best_match(Names *names, const FiledExcuse *excuse, const char *path)
{
    Match best = {FIT_NO_FUNCTION, NULL, NULL};
    EACH (const Function, function, functions_labelled(names, excuse->function)) {
        Match match = lies_in(function, path) ? match_function(names, excuse, function) : best;
        best = match.fit > best.fit ? match : best;
    }
    return best;
}

bool excuse_holds(Names *names, const FiledExcuse *excuse)
{
    return best_match(names, excuse, excuse->file).fit == FIT_HOLDS;
}

/* A function for which it holds, if all those are in one file; or NULL. */
static const Function *find_moved(Names *names, const FiledExcuse *excuse)
{
    const Function *moved = NULL;
    EACH (const Function, function, functions_labelled(names, excuse->function)) {
        const SourceFile *file = function->site.place.file;
        if (file->age > 0 || match_function(names, excuse, function).fit != FIT_HOLDS)
            continue;
        if (moved && moved->site.place.file != file)
            return NULL;
        moved = function;
    }
    return moved;
}

static const char *keep(const Excuser *excuser, const char *text)
{
    return g_string_chunk_insert_const(excuser->coverage->texts, text);
}

/* As in "excuses.csv:3". */
static const char *title_of(const Excuser *excuser, const FiledExcuse *excuse)
{
    g_autofree char *title =
        g_strdup_printf("%s:%u", path_last_name(excuser->file->sheet->path), excuse->row->line);
    return keep(excuser, title);
}

static void add_exclusion(const Excuser *excuser, const FiledExcuse *excuse, Match match)
{
    const Function *function = match.function;
    const Requirement *requirement = match.requirement;
    Place place = requirement ? requirement->site->place : function->site.place;
    Exclusion exclusion = {place,
                           .first = place.line,
                           .last = place.line,
                           .kind = EXCLUDES_CHOSEN,
                           .criteria = excuse->criterion ? CRITERION_BIT(excuse->criterion) : 0,
                           .marker = title_of(excuser, excuse),
                           .reason = keep(excuser, excuse->reason),
                           .gap = keep(excuser, excuse->gap),
                           .function = function};
    if (!requirement) {
        exclusion.kind = excuse->criterion ? EXCLUDES_CHOSEN : EXCLUDES_ALL;
        exclusion.last =
            function->end.file == place.file ? MAX(function->end.line, place.line) : place.line;
    } else if (excuse->criterion != CRITERION_LINES) {
        exclusion.kind = EXCLUDES_ONE;
        exclusion.one = *requirement;
    }
    if (!place.file->exclusions)
        place.file->exclusions = g_array_new(false, false, sizeof(Exclusion));
    g_array_append_val(place.file->exclusions, exclusion);
    g_hash_table_add(excuser->touched, place.file);
}

static char *why_stale(const FiledExcuse *excuse, Match match)
{
    if (match.fit == FIT_NO_FUNCTION && match.function)
        return g_strdup_printf("its file has no such function now, and the static one in %s may be "
                               "a copy; if it has moved there, correct the row's file",
                               match.function->site.place.file->name);
    if (match.fit == FIT_NO_FUNCTION)
        return g_strdup_printf(
            "%s has no such function now; remove the row%s", path_last_name(excuse->file),
            g_strrstr(excuse->function, "<") ? ", or for an instance give --instances" : "");
    if (match.fit == FIT_OLD_BUILD)
        return g_strdup("an earlier blkflow compiled the function; rebuild it");
    const Function *function = match.function;
    const Place *name = &function->site.place;
    return g_strdup_printf(
        "%s; remove the row, or if its reason still holds, run 'blkflow excuse --renew %s:%u-%u'",
        match.fit == FIT_CHANGED ? "its code has changed" : "the function has no such gap now",
        name->file->name, name->line, MAX(function->end.line, name->line));
}

static void report_stale(const Excuser *excuser, const FiledExcuse *excuse, Match match)
{
    Coverage *coverage = excuser->coverage;
    if (coverage->is_baseline)
        return;
    g_autofree char *why = why_stale(excuse, match);
    coverage_doubt(coverage, "%s: the excuse for %s in '%s' is stale: %s",
                   title_of(excuser, excuse), excuse->gap, excuse->function, why);
    g_ptr_array_add(coverage->stale_excuses,
                    coverage->warnings->pdata[coverage->warnings->len - 1]);
}

static bool is_not_compiled(const Coverage *coverage, const FiledExcuse *excuse)
{
    g_autofree char *symbol = unnumbered(excuse->function);
    EACH (const Function, function, coverage->not_compiled)
        if (lies_in(function, excuse->file) && g_str_equal(function->symbol, symbol))
            return true;
    return false;
}

/* Whether its function may be as it was, in code that this report leaves out. */
static bool is_out_of_sight(const Excuser *excuser, const FiledExcuse *excuse)
{
    const Coverage *coverage = excuser->coverage;
    return coverage->has_chosen_functions || !sources_select(coverage->sources, excuse->file) ||
           is_not_compiled(coverage, excuse) ||
           (!g_hash_table_contains(excuser->sources, excuse->file) &&
            g_file_test(excuse->file, G_FILE_TEST_EXISTS));
}

/* A filter takes with it the requirements whose other end it leaves out. */
static bool may_be_filtered(const Excuser *excuser, const FiledExcuse *excuse)
{
    return excuse->criterion->needs & MEASURE_PROGRAM &&
           sources_are_filtered(excuser->coverage->sources);
}

static void apply(const Excuser *excuser, const FiledExcuse *excuse)
{
    Coverage *coverage = excuser->coverage;
    const char *path = excuse->file;
    Match best = best_match(excuser->names, excuse, path);
    if (best.fit == FIT_UNKNOWN || (best.fit == FIT_NO_GAP && may_be_filtered(excuser, excuse)) ||
        (best.fit == FIT_NO_FUNCTION && is_out_of_sight(excuser, excuse))) {
        coverage->idle_excuses++;
        return;
    }
    if (best.fit == FIT_NO_FUNCTION)
        best.function = find_moved(excuser->names, excuse);
    /* A program may have many static functions of one name and text, each with its own callers. */
    if (best.fit == FIT_NO_FUNCTION && best.function &&
        !(best.function->traits & FUNCTION_STATIC)) {
        const SourceFile *home = best.function->site.place.file;
        path = home->absolute;
        coverage_warn(coverage, "%s: '%s' has moved to %s, and its excuse with it; correct the row",
                      title_of(excuser, excuse), excuse->function, home->name);
    } else if (best.fit != FIT_HOLDS) {
        report_stale(excuser, excuse, best);
        return;
    }
    EACH (const Function, function, functions_labelled(excuser->names, excuse->function)) {
        Match match = match_function(excuser->names, excuse, function);
        if (match.fit == FIT_HOLDS && lies_in(function, path))
            add_exclusion(excuser, excuse, match);
    }
}

static void apply_all(Coverage *coverage, const GPtrArray *files)
{
    g_autoptr(Pool) pool = pool_new();
    Excuser excuser = {coverage, names_new(pool, coverage),
                       .sources = pool_table(pool, g_str_hash, g_str_equal),
                       .touched = pool_table(pool, NULL, NULL)};
    EACH (const SourceFile, source, coverage->files)
        g_hash_table_add(excuser.sources, source->absolute);
    EACH (const ExcuseFile, file, files) {
        excuser.file = file;
        coverage_note_file(coverage, file->sheet->path, file->sheet->digest);
        EACH (const FiledExcuse, excuse, file->excuses)
            apply(&excuser, excuse);
    }
    GHashTableIter walk;
    g_hash_table_iter_init(&walk, excuser.touched);
    for (void *source; g_hash_table_iter_next(&walk, &source, NULL);)
        exclusions_sort(source);
}

static bool is_among(const GPtrArray *files, const char *path)
{
    EACH (const ExcuseFile, file, files)
        if (path_same_file(file->sheet->path, path))
            return true;
    return false;
}

bool excuses_apply(Coverage *coverage, char *const *paths, GError **error)
{
    g_autoptr(Pool) pool = pool_new();
    GPtrArray *files = pool_list(pool);
    for (; paths && *paths; paths++) {
        if (is_among(files, *paths))
            continue;
        ExcuseFile *file = excuse_file_read(pool, *paths, false, error);
        if (!file)
            return false;
        g_ptr_array_add(files, file);
    }
    for (; coverage && files->len > 0; coverage = coverage->evidence)
        apply_all(coverage, files);
    return true;
}
