/* Only the first of a chain of gaps gets a note: nothing is said under a line that never ran, and
 * what follows from an outcome that was never taken gets no note of its own. */
#include "tools/coverage/html/notes.h"

#include "tools/coverage/criteria/scope.h"

typedef struct {
    const Page *page;
    Notes *notes; /* by line, from 0 */
    guint count;
    GArray *list; /* Requirement */
} Finder;

static Notes *notes_at(const Finder *finder, const Place *place)
{
    if (place->file != finder->page->file || place->line - 1 >= finder->count)
        return NULL;
    Notes *notes = &finder->notes[place->line - 1];
    if (!notes->texts) {
        notes->texts = g_ptr_array_new_with_free_func(g_free);
        notes->variables = g_ptr_array_new();
    }
    return notes;
}

static void add_note(Notes *notes, const char *kind, const char *text)
{
    g_ptr_array_add(notes->texts, g_strdup(kind));
    g_ptr_array_add(notes->texts, g_strdup(text));
}

static void explain(Notes *notes, const char *kind, const Requirement *gap,
                    const Function *function)
{
    g_autoptr(GString) text = g_string_new(NULL);
    gap->describe(gap, function, text);
    if (gap->infeasible)
        g_string_append_printf(text, " (infeasible: %s)", gap->infeasible);
    if (!g_ptr_array_find_with_equal_func(notes->texts, text->str, g_str_equal, NULL))
        add_note(notes, gap->infeasible ? "infeasible" : kind, text->str);
}

/* A decision with one condition has the same gap twice. */
static bool repeats_branch(const Function *function, const Condition *condition)
{
    const Condition *first = RECORD(function, PART_CONDITIONS, Condition, 0);
    const Condition *last = first + function->parts[PART_CONDITIONS].len - 1;
    return (condition == first || condition[-1].decision != condition->decision) &&
           (condition == last || condition[1].decision != condition->decision);
}

/* An infeasible outcome hides nothing that a test could cover. */
static bool follows_from_outcome(const Notes *notes, const char *infeasible)
{
    return infeasible ? notes->tells_outcome : notes->lacks_outcome;
}

static void note_pair(Notes *notes, const Requirement *gap, const Function *function)
{
    const Pair *pair = (const Pair *)gap->site;
    void *name = (void *)RECORD(function, PART_DEFS, Access, pair->def)->variable;
    if (!gap->infeasible && !(pair->outcome && notes->lacks_outcome) &&
        !g_ptr_array_find(notes->variables, name, NULL))
        g_ptr_array_add(notes->variables, name);
}

static void note_gap(Notes *notes, const Criterion *criterion, const Requirement *gap,
                     const Function *function)
{
    if (criterion == CRITERION_ALL_USES) {
        note_pair(notes, gap, function);
        return;
    }
    bool is_outcome = criterion == CRITERION_BRANCHES || criterion == CRITERION_CONDITIONS;
    if (criterion == CRITERION_CONDITIONS
            ? notes->tells_outcome && repeats_branch(function, (const Condition *)gap->site)
            : !is_outcome && follows_from_outcome(notes, gap->infeasible))
        return;
    explain(notes, "gap", gap, function);
    notes->tells_outcome |= is_outcome;
    notes->lacks_outcome |= is_outcome && !gap->infeasible;
    notes->lacks_test |= !gap->infeasible;
}

/* Whether a run came as far as the gap. The line of a case label or of a later argument has no
 * count of its own. A visible block that never ran shows in the counts, all but the exit. */
static bool was_reached(const Criterion *criterion, const Function *function, const Site *site)
{
    if (criterion == CRITERION_SC1_PLUS && ((const Block *)site)->kind <= BLOCK_SEGMENT)
        return ((const Block *)site)->kind == BLOCK_EXIT;
    const Site *line = source_line(site->place.file, site->place.line);
    if (line)
        return line->count > 0;
    if (criterion == CRITERION_ALL_USES) {
        uint32_t node = RECORD(function, PART_USES, Access, ((const Pair *)site)->use)->node;
        return function_site(function, PART_NODES, node)->count > 0;
    }
    return criterion == CRITERION_BRANCHES && decision_was_made(function, (const Branch *)site);
}

static void note_gaps(const Finder *finder, const Criterion *criterion, const Function *function)
{
    list_selected(criterion, function, finder->list);
    EACH_ELEMENT (const Requirement, each, finder->list) {
        Notes *notes = !each->covered && was_reached(criterion, function, each->site)
                           ? notes_at(finder, &each->site->place)
                           : NULL;
        if (notes)
            note_gap(notes, criterion, each, function);
    }
}

/* The shortest on each line, of those whose pair is covered by another path. */
static void note_paths(const Finder *finder, const Function *function)
{
    g_autoptr(GArray) gaps = html_function_gaps(finder->page, CRITERION_ALL_DU_PATHS, function);
    EACH_ELEMENT (const Gap, gap, gaps) {
        if (!gap->path || gap->infeasible ||
            !function_site(function, PART_PAIRS, gap->path->pair)->count)
            continue;
        Notes *notes = notes_at(finder, &gap->place);
        if (notes && !notes->lacks_path) {
            add_note(notes, "flow path", gap->message);
            notes->lacks_path = true;
        }
    }
}

/* A target that nothing called is a gap of the call all the same. */
static bool far_end_ran(const Coupling *coupling)
{
    const Place *place = &coupling->far->site.place;
    const Site *line = source_line(place->file, place->line);
    return coupling->kind == COUPLING_TARGET || !line || line->count > 0;
}

/* The first gap on each line stands for the others. */
static void note_couplings(const Finder *finder, const Criterion *criterion,
                           const Function *function)
{
    list_selected(criterion, function, finder->list);
    EACH_ELEMENT (const Requirement, each, finder->list) {
        if (each->covered || each->infeasible || !was_reached(criterion, function, each->site) ||
            (criterion != CRITERION_ALL_MEMBER_DEFS && !far_end_ran((const Coupling *)each->site)))
            continue;
        Notes *notes = notes_at(finder, &each->site->place);
        if (!notes || notes->coupling_gaps++ > 0)
            continue;
        notes->first_coupling_gap = g_string_new(NULL);
        each->describe(each, function, notes->first_coupling_gap);
    }
}

/* The name of a function that was never called, and the lines that no test can reach. */
static void note_unreached(const Finder *finder, const Criterion *criterion,
                           const Function *function)
{
    list_selected(criterion, function, finder->list);
    EACH_ELEMENT (const Requirement, each, finder->list) {
        const Place *place = &each->site->place;
        const Site *line = criterion->per_line ? source_line(place->file, place->line) : NULL;
        if (each->covered || (line && (line->count || !line->infeasible)))
            continue;
        Notes *notes = notes_at(finder, place);
        if (notes)
            explain(notes, "gap uncalled", each, function);
    }
}

static void describe_statement(G_GNUC_UNUSED const Requirement *requirement,
                               G_GNUC_UNUSED const Function *function, GString *out)
{
    g_string_append(out, "a statement on this line never ran");
}

/* On a line that ran, where no outcome accounts for it. */
static void note_statements(const Finder *finder, const Function *function)
{
    EACH_RECORD (const Statement, statement, function, PART_STATEMENTS) {
        const Site *site = &statement->site;
        const Site *line = site->count ? NULL : source_line(site->place.file, site->place.line);
        Notes *notes =
            line && line->count && line_is_in_scope(site) ? notes_at(finder, &site->place) : NULL;
        if (!notes || follows_from_outcome(notes, site->infeasible))
            continue;
        Requirement gap = {site, .infeasible = site->infeasible, .describe = describe_statement};
        explain(notes, "gap", &gap, function);
        notes->lacks_test |= !site->infeasible;
    }
}

static void note_function(const Finder *finder, const Function *function)
{
    const Criterion *explained[] = {CRITERION_BRANCHES, CRITERION_CONDITIONS, CRITERION_MCDC,
                                    CRITERION_SC1_PLUS, CRITERION_ALL_USES};
    const Criterion *between[] = {CRITERION_CALL_TARGETS, CRITERION_ALL_CALL_USES,
                                  CRITERION_ALL_GLOBAL_USES, CRITERION_ALL_MEMBER_DEFS};
    note_unreached(finder, CRITERION_FUNCTIONS, function);
    note_unreached(finder, CRITERION_LINES, function);
    if (function->site.count > 0) {
        for (size_t i = 0; i < G_N_ELEMENTS(explained); i++)
            note_gaps(finder, explained[i], function);
        note_paths(finder, function);
        for (size_t i = 0; i < G_N_ELEMENTS(between); i++)
            note_couplings(finder, between[i], function);
    }
    note_statements(finder, function);
}

Notes *notes_find(const Page *page, guint count)
{
    g_autoptr(GArray) list = g_array_new(false, false, sizeof(Requirement));
    g_autoptr(GPtrArray) crashes = crashes_by_place(page->report->coverage, page->file);
    Finder finder = {page, g_new0(Notes, count + 1), count, list};
    EACH (const GPtrArray, runs, crashes) {
        Notes *notes = notes_at(&finder, &((const CountedRun *)runs->pdata[0])->fault);
        g_autofree char *text = crashes_summary(runs);
        if (notes)
            add_note(notes, "crash", text);
    }
    EACH_ELEMENT (const Excuse, excuse, page->report->excuses) {
        Notes *notes = notes_at(&finder, &excuse->exclusion->place);
        g_autofree char *text = notes ? excuse_summary(excuse) : NULL;
        if (notes)
            add_note(notes, excuse->covered_after_all ? "excuse flagged" : "excuse", text);
    }
    EACH (const Function, function, page->file->functions)
        note_function(&finder, function);
    return finder.notes;
}

void notes_print(Notes *notes, FILE *out)
{
    if (!notes->texts)
        return;
    for (guint i = 0; i < notes->texts->len; i += 2) {
        fprintf(out, "<p class=\"%s\">", (const char *)notes->texts->pdata[i]);
        put_markup(out, notes->texts->pdata[i + 1], -1);
        fputs("</p>\n", out);
    }
    for (guint i = 0; i < notes->variables->len; i++) {
        fputs(i ? ", <var>" : "<p class=\"flow\">not every definition reached the use of <var>",
              out);
        put_markup(out, notes->variables->pdata[i], -1);
        fputs(i + 1 < notes->variables->len ? "</var>" : "</var></p>\n", out);
    }
    if (notes->first_coupling_gap) {
        fputs("<p class=\"flow\">", out);
        put_markup(out, notes->first_coupling_gap->str, -1);
        if (notes->coupling_gaps > 1)
            fprintf(out, ", and %u more between functions", notes->coupling_gaps - 1);
        fputs("</p>\n", out);
        g_string_free(notes->first_coupling_gap, true);
    }
    g_ptr_array_unref(notes->texts);
    g_ptr_array_unref(notes->variables);
}
