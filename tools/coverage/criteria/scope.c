#include "tools/coverage/criteria/scope.h"

#include "tools/base/sort.h"

/* Gets the lines from `place` to `last`. A marker goes by the first, and a change by all. */
typedef bool LinesTest(const Place *place, uint32_t last, const void *data);

typedef struct {
    const Function *function;
    LinesTest *test;
    const void *data;
} Search;

static bool at_place(const Search *search, const Place *place)
{
    return search->test(place, place->line, search->data);
}

static bool at_node(const Search *search, uint32_t index)
{
    const Node *node = RECORD(search->function, PART_NODES, Node, index);
    return search->test(&node->site.place, node->last_line, search->data);
}

static bool at_decision(const Search *search, uint32_t index)
{
    const Function *function = search->function;
    EACH_RECORD (const Condition, condition, function, PART_CONDITIONS)
        if (condition->decision == index && at_place(search, &condition->site.place))
            return true;
    return at_place(search, &function_site(function, PART_DECISIONS, index)->place);
}

static bool at_table(const Search *search, uint32_t index)
{
    return at_decision(search,
                       RECORD(search->function, PART_TRUTH_TABLES, TruthTable, index)->decision);
}

static bool at_pair(const Search *search, const Pair *pair)
{
    return at_place(search, &pair->site.place) || at_place(search, &pair->outcome_place) ||
           at_place(search, &function_site(search->function, PART_DEFS, pair->def)->place);
}

static bool at_path(const Search *search, const Path *path)
{
    const Function *function = search->function;
    for (uint32_t number = path->step + 1; number > 0;) {
        const Step *step = RECORD(function, PART_STEPS, Step, number - 1);
        if (at_node(search, step->node))
            return true;
        number = step->before;
    }
    return path->kind == PATH_DU && at_pair(search, RECORD(function, PART_PAIRS, Pair, path->pair));
}

/* An operand rests on its own line alone, so that a marker can single it out. */
static bool rests_on(const Search *search, const Site *site, Part part)
{
    const Function *function = search->function;
    switch (part) {
    case PART_NODES:
        return search->test(&site->place, ((const Node *)site)->last_line, search->data);
    case PART_STATEMENTS:
        return search->test(&site->place, ((const Statement *)site)->last_line, search->data);
    case PART_BLOCKS:
        return search->test(&site->place, ((const Block *)site)->last_line, search->data);
    case PART_BRANCHES:
        return at_place(search, &site->place) ||
               at_decision(search, ((const Branch *)site)->decision);
    case PART_EVALUATIONS:
        return at_table(search, ((const Evaluation *)site)->table);
    case PART_EDGES:
        return at_place(search, &site->place) ||
               at_place(search,
                        &function_site(function, PART_NODES, ((const Edge *)site)->to)->place);
    case PART_PAIRS:
        return at_pair(search, (const Pair *)site);
    case PART_PATHS:
        return at_path(search, (const Path *)site);
    case PART_COUPLINGS:
        return at_place(search, &site->place) ||
               at_place(search, &((const Coupling *)site)->far->site.place);
    default:
        if (function && site == &function->site && function->end.file == site->place.file)
            return search->test(&site->place, function->end.line, search->data);
        return at_place(search, &site->place);
    }
}

bool has_narrow_scope(const Criterion *criterion, const Function *function)
{
    EACH (const SourceFile, file, function->files)
        if (file->exclusions || file->changes)
            return true;
    if (criterion->needs & MEASURE_PROGRAM)
        EACH_RECORD (const Coupling, coupling, function, PART_COUPLINGS)
            if (coupling->far->site.place.file->exclusions)
                return true;
    return false;
}

/* The diff */

static bool has_change(const Place *place, uint32_t last, G_GNUC_UNUSED const void *data)
{
    const GArray *changes = place->file->changes;
    return changes && ranges_overlap(changes, (LineRange){place->line, MAX(last, place->line)});
}

bool is_changed(const Function *function, const Site *site)
{
    Search search = {function, has_change, NULL};
    Part part = function ? function_part_of(function, site) : PART_COUNT;
    if (!site->place.file->changes || rests_on(&search, site, part))
        return true;
    /* What an operand can show depends on the others. */
    if (part == PART_OPERANDS)
        return at_table(&search, ((const Operand *)site)->table);
    for (guint i = 0; part == PART_DEFS && i < function->parts[PART_PAIRS].len; i++) {
        const Pair *pair = RECORD(function, PART_PAIRS, Pair, i);
        if (function_site(function, PART_DEFS, pair->def) == site && at_pair(&search, pair))
            return true;
    }
    return false;
}

static bool has_changed_line(const Function *function)
{
    EACH_ELEMENT (const Site, line, function->lines)
        if (is_changed(function, line) && line->place.file->selected)
            return true;
    return function->site.place.file->changes && is_changed(function, &function->site);
}

bool is_touched(const Function *function)
{
    EACH_RECORD (const Coupling, coupling, function, PART_COUPLINGS)
        if (coupling->kind != COUPLING_MEMBER && has_change(&coupling->far->site.place, 0, NULL))
            return true;
    return has_changed_line(function);
}

/* The markers */

/* What an exclusion can choose by. */
typedef struct {
    const Exclusion *only; /* or NULL for any */
    const Criterion *criterion;
    const Function *function; /* NULL for a line of a file */
    const Site *site;         /* NULL for all of the function */
    const char *asked;        /* the outcome that the requirement asks of a condition */
    const char *variable, *outcome, *written;
    bool is_outcome;
    bool wants_own; /* only an exclusion of this one requirement will do */
} Subject;

static void take_pair(Subject *subject, const Function *function, const Pair *pair)
{
    subject->variable = RECORD(function, PART_DEFS, Access, pair->def)->variable;
    subject->outcome = pair->outcome;
    subject->written = pair->written;
}

static void describe(Subject *subject, const Function *function, const Site *site, Part part)
{
    const Path *path = (const Path *)site;
    if (part == PART_BRANCHES)
        subject->outcome = ((const Branch *)site)->label;
    else if (part == PART_EDGES)
        subject->outcome = ((const Edge *)site)->outcome;
    else if (part == PART_DEFS)
        subject->variable = ((const Access *)site)->variable;
    else if (part == PART_STORES)
        subject->variable = ((const MemberStore *)site)->member;
    else if (part == PART_PAIRS)
        take_pair(subject, function, (const Pair *)site);
    else if (part == PART_PATHS && path->kind == PATH_DU)
        take_pair(subject, function, RECORD(function, PART_PAIRS, Pair, path->pair));
    if (part == PART_BRANCHES || part == PART_EDGES)
        subject->written =
            part == PART_EDGES ? ((const Edge *)site)->written : ((const Branch *)site)->written;
    subject->is_outcome = subject->outcome || part == PART_OPERANDS || part == PART_EVALUATIONS ||
                          (part == PART_BLOCKS && ((const Block *)site)->kind > BLOCK_SEGMENT);
}

static bool chooses(const Exclusion *exclusion, const Subject *subject)
{
    if (subject->only && subject->only != exclusion)
        return false;
    if (exclusion->kind == EXCLUDES_ONE)
        return exclusion->one.site == subject->site &&
               g_strcmp0(exclusion->one.outcome, subject->asked) == 0;
    /* Other functions may share its lines. A line, or a pair between two, belongs to each. */
    bool is_shared = subject->criterion->per_line || subject->criterion->needs & MEASURE_PROGRAM;
    return !subject->wants_own &&
           (!exclusion->function || exclusion->function == subject->function || is_shared) &&
           (exclusion->kind != EXCLUDES_BRANCHES || subject->is_outcome) &&
           (!exclusion->criteria || exclusion->criteria & CRITERION_BIT(subject->criterion)) &&
           (!exclusion->variable || exclusion->variable == subject->variable) &&
           (!exclusion->outcome || g_strcmp0(exclusion->outcome, subject->outcome) == 0 ||
            g_strcmp0(exclusion->outcome, subject->written) == 0);
}

/* Finds an exclusion that holds from the place to `last`. */
static bool is_within(const Place *place, uint32_t last, const Subject *subject)
{
    const GArray *exclusions = place->file->exclusions;
    guint end = exclusions ? COUNT_BELOW(exclusions, Exclusion, first, place->line + 1ULL) : 0;
    for (; end > 0 && g_array_index(exclusions, Exclusion, end - 1).reach >= last; end--) {
        const Exclusion *exclusion = &g_array_index(exclusions, Exclusion, end - 1);
        if (exclusion->last >= last && chooses(exclusion, subject))
            return true;
    }
    return false;
}

static bool has_exclusion(const Place *place, G_GNUC_UNUSED uint32_t last, const void *subject)
{
    return is_within(place, place->line, subject);
}

/* Each end goes by the name that the variable has there. */
static bool coupling_is_excused(Subject subject, const Coupling *coupling)
{
    Subject far = subject;
    if (coupling->kind == COUPLING_ARGUMENT || coupling->kind == COUPLING_GLOBAL)
        subject.variable = coupling->name;
    far.variable = coupling->far->name;
    return has_exclusion(&coupling->site.place, 0, &subject) ||
           has_exclusion(&coupling->far->site.place, 0, &far);
}

/* A path does not rest on its own place, which is that of its function. */
static bool has_own_excuse(const Site *site, const Subject *subject)
{
    Subject own = *subject;
    own.wants_own = true;
    return has_exclusion(&site->place, 0, &own);
}

static bool record_is_excused(Subject subject, const Function *function, const Site *site,
                              Part part)
{
    subject.site = site;
    if (part == PART_COUPLINGS)
        return coupling_is_excused(subject, (const Coupling *)site);
    describe(&subject, function, site, part);
    if (part == PART_PATHS && has_own_excuse(site, &subject))
        return true;
    return rests_on(&(Search){function, has_exclusion, &subject}, site, part);
}

bool exclusion_applies(const Exclusion *exclusion, const Criterion *criterion,
                       const Function *function, const Requirement *requirement)
{
    Subject subject = {exclusion, criterion, function, .asked = requirement->outcome,
                       .outcome = requirement->outcome};
    const Site *site = requirement->site;
    Part part = function ? function_part_of(function, site) : PART_COUNT;
    if (record_is_excused(subject, function, site, part))
        return true;
    /* A definition is left with nothing to reach if all its pairs are excused. */
    for (guint i = 0; part == PART_DEFS && i < function->parts[PART_PAIRS].len; i++) {
        const Pair *pair = RECORD(function, PART_PAIRS, Pair, i);
        if (function_site(function, PART_DEFS, pair->def) == site &&
            !record_is_excused(subject, function, &pair->site, PART_PAIRS))
            return false;
    }
    return part == PART_DEFS;
}

bool is_in_scope(const Criterion *criterion, const Function *function,
                 const Requirement *requirement)
{
    return requirement->site->place.file->selected && is_changed(function, requirement->site) &&
           !exclusion_applies(NULL, criterion, function, requirement);
}

bool line_is_in_scope(const Site *line)
{
    const SourceFile *file = line->place.file;
    return (!file->exclusions && !file->changes) ||
           is_in_scope(CRITERION_LINES, NULL, &(Requirement){.site = line});
}

bool function_is_excused(const Criterion *criterion, const Function *function)
{
    const Place *name = &function->site.place;
    if (name->file->changes && function->parts[PART_COUPLINGS].len > 0 &&
        !(criterion->needs & MEASURE_PROGRAM) && !has_changed_line(function))
        return true;
    return is_within(name, MAX(function->end.line, name->line),
                     &(Subject){.criterion = criterion, .function = function});
}
