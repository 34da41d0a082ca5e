#include "tools/coverage/criteria/excused.h"

#include "tools/base/text.h"
#include "tools/coverage/criteria/scope.h"

static uint64_t shown_criteria(const Exclusion *exclusion)
{
    if (exclusion->criteria)
        return exclusion->criteria;
    return CRITERION_BIT(exclusion->kind == EXCLUDES_ALL ? CRITERION_LINES
                         : exclusion->variable           ? CRITERION_ALL_USES
                                                         : CRITERION_BRANCHES);
}

static bool may_reach(const Exclusion *exclusion, const Function *function)
{
    return function->files->len > 1 ||
           (exclusion->first <= function->end.line && exclusion->last >= function->site.place.line);
}

static void add_requirement(Excuse *excuse, ExcusedRequirement excused)
{
    if (!is_changed(excused.function, excused.requirement.site))
        return;
    g_array_append_val(excuse->requirements, excused);
    excuse->covered += excused.requirement.covered;
}

/* False if it is clear that the exclusion has no effect here. */
static bool add_requirements(Excuse *excuse, const Criterion *criterion, const Function *function)
{
    if (!criterion_measures(criterion, function))
        return true;
    g_autoptr(GArray) list = g_array_new(false, false, sizeof(Requirement));
    criterion->list(function, list);
    bool applies = false;
    EACH_ELEMENT (const Requirement, each, list) {
        if (!exclusion_applies(excuse->exclusion, criterion, function, each))
            continue;
        applies = true;
        add_requirement(excuse, (ExcusedRequirement){criterion, function, *each});
    }
    return applies;
}

/* Such a requirement may belong to any function. False as for add_requirements. */
static bool add_between_functions(Excuse *excuse, const Criterion *criterion,
                                  const Coverage *coverage)
{
    const Exclusion *exclusion = excuse->exclusion;
    bool is_named = exclusion->criteria & CRITERION_BIT(criterion), applies = false;
    guint before = excuse->requirements->len;
    if (!is_named && (exclusion->criteria || !exclusion->variable))
        return false;
    EACH (const Function, function, coverage->functions)
        if (criterion_measures(criterion, function))
            applies |= add_requirements(excuse, criterion, function);
        else
            applies |= is_named || function->uncoupled;
    if (excuse->requirements->len > before)
        excuse->criteria |= CRITERION_BIT(criterion);
    return applies;
}

/* False likewise. */
static bool add_within_functions(Excuse *excuse, const Criterion *criterion)
{
    bool applies = false;
    EACH (const Function, function, excuse->exclusion->place.file->functions)
        if (may_reach(excuse->exclusion, function))
            applies |= add_requirements(excuse, criterion, function);
    return applies;
}

static void add_excuse(GArray *excuses, Coverage *coverage, const Exclusion *exclusion)
{
    const SourceFile *file = exclusion->place.file;
    Excuse excuse = {exclusion, shown_criteria(exclusion),
                     .requirements = g_array_new(false, false, sizeof(ExcusedRequirement))};
    bool applies = false, is_whole = !file->changes && !coverage->has_chosen_functions;
    for (size_t j = 0; j < criterion_count; j++) {
        const Criterion *criterion = &criteria[j];
        bool is_named = excuse.criteria & CRITERION_BIT(criterion);
        if (exclusion->kind == EXCLUDES_ONE && !is_named)
            continue;
        if (exclusion->kind == EXCLUDES_ONE)
            add_requirement(&excuse,
                            (ExcusedRequirement){criterion, exclusion->function, exclusion->one});
        else if (exclusion->gap && criterion->per_line)
            applies |= is_named && add_requirements(&excuse, criterion, exclusion->function);
        else if (criterion->needs & MEASURE_PROGRAM)
            applies |= add_between_functions(&excuse, criterion, coverage);
        else if (is_named)
            applies |= add_within_functions(&excuse, criterion);
    }
    /* A decision that runs at all has a covered branch, which its marker does not mean. */
    excuse.covered_after_all = excuse.covered > 0 && (exclusion->kind != EXCLUDES_BRANCHES ||
                                                      excuse.covered == excuse.requirements->len);
    if (exclusion->kind == EXCLUDES_CHOSEN && !exclusion->gap && is_whole && !applies)
        coverage_warn(coverage, "%s:%u: %s fits no requirement of its line", file->name,
                      exclusion->place.line, exclusion->marker);
    if (exclusion->is_unreachable && excuse.covered > 0)
        coverage_warn(coverage, "%s:%u: %s marks code that ran", file->name, exclusion->place.line,
                      exclusion->marker);
    if (excuse.requirements->len > 0 || is_whole)
        g_array_append_val(excuses, excuse);
    else
        g_array_unref(excuse.requirements);
}

static void clear_excuse(void *excuse)
{
    g_array_unref(((Excuse *)excuse)->requirements);
}

GArray *excuses_find(Coverage *coverage)
{
    GArray *excuses = g_array_new(false, false, sizeof(Excuse));
    g_array_set_clear_func(excuses, clear_excuse);
    g_autoptr(GPtrArray) files = coverage_reached_files(coverage);
    EACH (const SourceFile, file, files) {
        const GArray *exclusions = file->exclusions;
        for (guint j = 0; exclusions && j < exclusions->len; j++)
            add_excuse(excuses, coverage, &g_array_index(exclusions, Exclusion, j));
    }
    return excuses;
}

char *excuse_summary(const Excuse *excuse)
{
    const Exclusion *exclusion = excuse->exclusion;
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "%s excuses ", exclusion->marker);
    if (exclusion->gap)
        g_string_append_printf(text, "%s, ", exclusion->gap);
    g_string_append_printf(text, "%u of", excuse->requirements->len);
    const char *separator = " ";
    for (size_t i = 0; i < criterion_count; i++)
        if (excuse->criteria & CRITERION_BIT(&criteria[i])) {
            g_string_append_printf(text, "%s%s", separator, criteria[i].name);
            separator = " and ";
        }
    if (exclusion->variable)
        g_string_append_printf(text, " for '%s'", exclusion->variable);
    if (excuse->covered_after_all)
        g_string_append_printf(text, ", %u covered after all", excuse->covered);
    if (exclusion->reason)
        g_string_append_printf(text, ": %s", exclusion->reason);
    return text_to_line(text->str, -1);
}
