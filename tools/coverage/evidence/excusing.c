#include "tools/coverage/evidence/excusing.h"

#include <stdio.h>
#include <string.h>

#include "tools/base/messages.h"
#include "tools/base/text.h"
#include "tools/coverage/criteria/scope.h"
#include "tools/coverage/evidence/excuses.h"
#include "tools/coverage/listings/excerpts.h"
#include "tools/coverage/listings/listing.h"

enum {
    MOST_SHOWN = 20,
    LONGEST_SOURCE = 200
};

/* An excuse that could be written. */
typedef struct {
    FiledExcuse excuse;
    const char *description; /* with its place, as --missing has it */
    bool is_taken;
} Candidate;

typedef struct {
    Pool *pool;
    Names *names;
    const GapChoice *choice;
    bool repeats; /* a requirement is to be listed for each of its criteria */
    const SourceFile *file;
    Excerpts *excerpts;
    GPtrArray *candidates;
    GHashTable *seen; /* a set of keys for requirements */
} Finder;

static bool is_chosen(const Finder *finder, const Place *place)
{
    const GapChoice *choice = finder->choice;
    return place->file == finder->file && place->line >= choice->first &&
           place->line <= choice->last && (!choice->column || place->column == choice->column);
}

static const char *source_at(const Finder *finder, const Place *place)
{
    g_autofree char *line = excerpt_line(finder->excerpts, place);
    return line ? pool_take(finder->pool, cell_text(line)) : "";
}

static void add_candidate(Finder *finder, const Function *function, const Criterion *criterion,
                          const NamedRequirement *named)
{
    const Requirement *requirement = named ? &named->requirement : NULL;
    const Site *site = named ? requirement->site : &function->site;
    GString *text = pool_string(finder->pool);
    append_place(text, &site->place, &(Place){0});
    g_string_append(text, ": ");
    if (named)
        requirement->describe(requirement, function, text);
    else
        g_string_append_printf(text, "all of '%s'", function->name);
    append_expansion(text, site);
    if (named && function->shares_place)
        g_string_append_printf(text, " (in '%s')", function->name);
    if (criterion)
        g_string_append_printf(text, " [%s]", criterion->name);
    if (finder->choice->text && !strstr(text->str, finder->choice->text))
        return;
    FiledExcuse excuse = {function->site.place.file->absolute,
                          function_label(finder->names, function),
                          named ? named->name : WHOLE_FUNCTION,
                          code_of(finder->names, function, requirement),
                          criterion,
                          source_at(finder, &site->place),
                          .is_new = true};
    g_ptr_array_add(finder->candidates,
                    POOL_MAKE(finder->pool, Candidate, excuse,
                              pool_take(finder->pool, text_to_line(text->str, -1)), false));
}

/* --missing places a condition that lacks MC/DC at its decision. */
static bool lies_in_choice(const Finder *finder, const Function *function, const Site *site)
{
    return is_chosen(finder, &site->place) ||
           (function_part_of(function, site) == PART_OPERANDS && site->place.file == finder->file &&
            is_chosen(finder,
                      &function_site(function, PART_TRUTH_TABLES, ((const Operand *)site)->table)
                           ->place));
}

static void add_gaps(Finder *finder, const Function *function, const Criterion *criterion)
{
    EACH_ELEMENT (const NamedRequirement, each,
                  named_requirements(finder->names, function, criterion)) {
        const Requirement *requirement = &each->requirement;
        const Site *site = requirement->site;
        if (requirement->covered || !lies_in_choice(finder, function, site) ||
            !is_in_scope(criterion, function, requirement))
            continue;
        char *key = pool_text(finder->pool, "%p %p", (void *)site, (void *)requirement->outcome);
        if (g_hash_table_add(finder->seen, key) || finder->repeats)
            add_candidate(finder, function, criterion, each);
    }
}

static void add_whole(Finder *finder, const Function *function, const Criterion *criterion)
{
    if (is_chosen(finder, &function->site.place) ||
        (function->unmeasured && is_chosen(finder, &function->unmeasured_at)))
        add_candidate(finder, function, criterion, NULL);
}

static bool start_finder(Finder *finder, Pool *pool, const Coverage *coverage,
                         const GapChoice *choice, GError **error)
{
    *finder = (Finder){pool, names_new(pool, coverage), choice, .candidates = pool_list(pool),
                       .seen = pool_table(pool, g_str_hash, g_str_equal)};
    finder->file = find_source_file(coverage, choice->path, error);
    if (!finder->file)
        return false;
    g_autoptr(GBytes) content = source_text(finder->file, finder->file->path, error);
    finder->excerpts = pool_keep(pool, excerpts_new(LONGEST_SOURCE), (GDestroyNotify)excerpts_free);
    return content != NULL;
}

static bool check_candidates(const Finder *finder, GError **error)
{
    const GPtrArray *candidates = finder->candidates;
    const GapChoice *choice = finder->choice;
    if (candidates->len == 0)
        return WRONG_CALL(error, "%s",
                          choice->is_whole
                              ? "no function has its name there"
                              : "there is no such gap, or it is excused already; give the place "
                                "that --missing gives, and --whole for what was not measured");
    g_autoptr(GString) list = g_string_new(NULL);
    EACH (const Candidate, candidate, candidates) {
        if (!candidate->excuse.code)
            return WRONG_CALL(error, "an earlier blkflow compiled '%s'; rebuild it",
                              candidate->excuse.function);
        if (candidate_index <= MOST_SHOWN)
            g_string_append_printf(list, "%s\n",
                                   candidate_index < MOST_SHOWN ? candidate->description : "...");
    }
    guint meant = choice->is_whole ? MAX(choice->criteria->len, 1) : 1;
    if (candidates->len <= meant || choice->takes_all)
        return true;
    fputs(list->str, stderr);
    return WRONG_CALL(error, "%u gaps fit; choose one with a column or --match TEXT, or give --all",
                      candidates->len);
}

static bool is_of_same_function(const FiledExcuse *a, const FiledExcuse *b)
{
    return a->criterion == b->criterion && g_str_equal(a->file, b->file) &&
           g_str_equal(a->function, b->function);
}

static void take(Candidate *candidate, FiledExcuse *excuse, const char *verb, GString *told)
{
    candidate->is_taken = true;
    candidate->excuse.row = excuse->row;
    candidate->excuse.reason = excuse->reason;
    *excuse = candidate->excuse;
    g_string_append_printf(told, "%s %s\n", verb, candidate->description);
}

static FiledExcuse *place_for(Pool *pool, ExcuseFile *file, const FiledExcuse *wanted)
{
    EACH (FiledExcuse, excuse, file->excuses)
        if (!excuse->is_new && is_of_same_function(excuse, wanted) &&
            compare_unspaced(excuse->gap, wanted->gap) == 0)
            return excuse;
    FiledExcuse *added = POOL_NEW(pool, FiledExcuse, 1);
    g_ptr_array_add(file->excuses, added);
    return added;
}

bool excuse_gaps(Pool *pool, ExcuseFile *file, const Coverage *coverage, const GapChoice *choice,
                 const char *reason, GString *told, GError **error)
{
    Finder finder;
    if (!start_finder(&finder, pool, coverage, choice, error))
        return false;
    EACH (const Function, function, finder.file->functions) {
        if (function->site.place.file->age > 0)
            continue;
        if (choice->is_whole && choice->criteria->len == 0)
            add_whole(&finder, function, NULL);
        EACH (const Criterion, criterion, choice->criteria)
            (choice->is_whole ? add_whole : add_gaps)(&finder, function, criterion);
    }
    if (!check_candidates(&finder, error))
        return false;
    EACH (Candidate, candidate, finder.candidates) {
        FiledExcuse *excuse = place_for(pool, file, &candidate->excuse);
        excuse->reason = reason;
        take(candidate, excuse, "excused", told);
    }
    return true;
}

/* As when lines have been split or joined. */
static bool is_part_of(const char *part, const char *line)
{
    g_autoptr(GString) inner = g_string_new(part);
    g_autoptr(GString) outer = g_string_new(line);
    g_string_replace(inner, " ", "", 0);
    g_string_replace(outer, " ", "", 0);
    return inner->len > 0 && strstr(outer->str, inner->str);
}

/* The one with its very name, or else the only one that differs just in its numbers. */
static Candidate *find_heir(const Finder *finder, const FiledExcuse *excuse)
{
    g_autofree char *plain = unnumbered(excuse->gap);
    Candidate *heir = NULL;
    guint count = 0;
    EACH (Candidate, candidate, finder->candidates) {
        const FiledExcuse *own = &candidate->excuse;
        if (!own->code || !is_of_same_function(own, excuse))
            continue;
        if (compare_unspaced(own->gap, excuse->gap) == 0 &&
            (is_part_of(own->source, excuse->source) || is_part_of(excuse->source, own->source)))
            return candidate->is_taken ? NULL : candidate;
        if (compare_unspaced(own->source, excuse->source) != 0)
            continue;
        g_autofree char *own_plain = unnumbered(own->gap);
        if (compare_unspaced(own_plain, plain) == 0 && count++ == 0)
            heir = candidate;
    }
    return count == 1 && !heir->is_taken ? heir : NULL;
}

bool renew_excuses(Pool *pool, ExcuseFile *file, const Coverage *coverage, const GapChoice *choice,
                   GString *told, GError **error)
{
    Finder finder;
    if (!start_finder(&finder, pool, coverage, choice, error))
        return false;
    finder.repeats = true;
    g_autoptr(GPtrArray) stale = g_ptr_array_new();
    EACH (FiledExcuse, excuse, file->excuses) {
        if (excuse_holds(finder.names, excuse) ||
            (choice->criteria->len > 0 &&
             !g_ptr_array_find((GPtrArray *)choice->criteria, excuse->criterion, NULL)))
            continue;
        g_ptr_array_add(stale, excuse);
        bool is_whole = g_str_equal(excuse->gap, WHOLE_FUNCTION);
        EACH (const Function, function, functions_labelled(finder.names, excuse->function))
            if (g_hash_table_add(finder.seen,
                                 pool_text(pool, "%d %p %p", is_whole, (void *)function,
                                           (void *)excuse->criterion)))
                (is_whole ? add_whole : add_gaps)(&finder, function, excuse->criterion);
    }
    EACH (FiledExcuse, excuse, stale) {
        Candidate *heir = find_heir(&finder, excuse);
        if (heir) {
            take(heir, excuse, "renewed", told);
            g_autofree char *reason = text_to_line(excuse->reason, -1);
            g_string_append_printf(told, "    %s\n", reason);
        }
    }
    return told->len > 0 ||
           WRONG_CALL(error,
                      "no stale excuse has a gap there that is like its own, on a line that "
                      "reads the same; remove its row, and excuse the new gap with --reason");
}
