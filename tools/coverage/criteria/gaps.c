/* A gap is a requirement from a criterion's list that is not covered. How they are shown is the
 * criterion's GapStyle. */
#include "tools/coverage/criteria/gaps.h"

#include "tools/base/sort.h"
#include "tools/base/text.h"
#include "tools/base/zeroed.h"
#include "tools/coverage/criteria/mcdc.h"
#include "tools/coverage/criteria/scope.h"

typedef struct {
    GArray *gaps;
    GapOptions options;
    GHashTable *named_lines;
    const Criterion *criterion;
    const Function *function;
} Finder;

static void clear_gap(void *element)
{
    Gap *gap = element;
    g_free(gap->message);
    g_clear_pointer(&gap->further, g_array_unref);
}

GArray *gaps_new(void)
{
    GArray *gaps = g_array_new(false, false, sizeof(Gap));
    g_array_set_clear_func(gaps, clear_gap);
    return gaps;
}

Gap *gaps_add(GArray *gaps, const Function *function, Place place, const char *kind,
              const char *format, ...)
{
    g_autofree char *message = FORMAT_ARGUMENTS(format);
    Gap gap = {place, place, function, kind, .message = text_to_line(message, -1)};
    g_array_append_val(gaps, gap);
    return &g_array_index(gaps, Gap, gaps->len - 1);
}

static int compare_gaps(const void *a, const void *b)
{
    return place_compare(&((const Gap *)a)->order, &((const Gap *)b)->order);
}

void gaps_sort(GArray *gaps)
{
    g_array_sort(gaps, compare_gaps);
}

/* What tells the record from others at its place. A line is that of all its copies. */
static void append_copy(GString *out, const Finder *finder, const Site *site)
{
    const Function *function = finder->function;
    if (!finder->criterion->per_line && site != &function->site) {
        append_expansion(out, site);
        if (function->shares_place || site->place.file != function->site.place.file)
            g_string_append_printf(out, " (in '%s')", function->name);
    }
    if (site->traits & TRAIT_DEAD)
        g_string_append(out, " (dead code)");
}

static Gap *add_requirement(Finder *finder, const Requirement *requirement)
{
    g_autoptr(GString) message = g_string_new(NULL);
    requirement->describe(requirement, finder->function, message);
    append_copy(message, finder, requirement->site);
    if (requirement->infeasible)
        g_string_append_printf(message, " (infeasible: %s)", requirement->infeasible);
    Gap *gap = gaps_add(finder->gaps, finder->function, requirement->site->place,
                        finder->criterion->name, "%s", message->str);
    gap->infeasible = requirement->infeasible;
    return gap;
}

/* A shared line is missing only if no function ran it, and is named once. */
static bool is_missing_line(const Site *site, GHashTable *named)
{
    const Site *line = source_line(site->place.file, site->place.line);
    return line->count == 0 && g_hash_table_add(named, (void *)line);
}

static void add_each(Finder *finder, const GArray *missing)
{
    EACH_ELEMENT (const Requirement, requirement, missing)
        if (!finder->criterion->per_line || is_missing_line(requirement->site, finder->named_lines))
            add_requirement(finder, requirement);
}

static uint32_t table_of(const GArray *missing, guint index)
{
    return ((const Operand *)g_array_index(missing, Requirement, index).site)->table;
}

static void add_decisions(Finder *finder, const GArray *missing)
{
    for (guint first = 0, end = 0; first < missing->len; first = end) {
        uint32_t index = table_of(missing, first);
        guint infeasible = 0;
        const char *reason = NULL;
        for (; end < missing->len && table_of(missing, end) == index; end++) {
            const char *own = g_array_index(missing, Requirement, end).infeasible;
            infeasible += own != NULL;
            reason = reason ? reason : own;
        }
        TableView table = view_table(finder->function, index);
        g_autofree bool *wanted = ZEROED(bool, table.operand_count);
        for (guint i = first; i < end; i++)
            wanted[(const Operand *)g_array_index(missing, Requirement, i).site - table.operands] =
                true;
        table.wanted = wanted;
        const Site *site = function_site(finder->function, PART_TRUTH_TABLES, index);
        g_autoptr(GString) remarks = g_string_new(NULL);
        append_copy(remarks, finder, site);
        if (infeasible == end - first)
            g_string_append_printf(remarks, " (infeasible: %s)", reason);
        else if (infeasible > 0)
            g_string_append_printf(remarks, " (%u infeasible: %s)", infeasible, reason);
        Gap *gap =
            gaps_add(finder->gaps, finder->function, site->place, finder->criterion->name,
                     "decision '%s' lacks MC/DC for %u of %u condition%s%s", table.decision->text,
                     end - first, table.operand_count, plural(table.operand_count), remarks->str);
        gap->infeasible = infeasible == end - first ? reason : NULL;
        gap->table = index;
        gap->further = complete_table(&table);
    }
}

/* Those that a test can take come first. */
static int compare_paths(const void *a, const void *b, void *function)
{
    const Requirement *left = a, *right = b;
    if (!left->infeasible != !right->infeasible)
        return left->infeasible ? 1 : -1;
    const Step *steps = RECORD((const Function *)function, PART_STEPS, Step, 0);
    return COMPARE(steps[((const Path *)left->site)->step].length,
                   steps[((const Path *)right->site)->step].length);
}

static void add_paths(Finder *finder, GArray *missing)
{
    const Function *function = finder->function;
    g_array_sort_with_data(missing, compare_paths, (void *)function);
    guint shown = MIN(missing->len, finder->options.most_paths);
    for (guint i = 0; i < shown; i++) {
        const Requirement *requirement = &g_array_index(missing, Requirement, i);
        Gap *gap = add_requirement(finder, requirement);
        gap->path = (const Path *)requirement->site;
        gap->order = function->site.place;
    }
    guint more = missing->len - shown;
    if (more > 0)
        gaps_add(finder->gaps, function, function->site.place, finder->criterion->name,
                 "'%s' lacks %u more path%s for %s; --all lists them", function->name, more,
                 plural(more), finder->criterion->name);
}

static GArray *list_missing(const Finder *finder)
{
    GArray *list = g_array_new(false, false, sizeof(Requirement));
    list_selected(finder->criterion, finder->function, list);
    guint kept = 0;
    for (guint i = 0; i < list->len; i++) {
        Requirement requirement = g_array_index(list, Requirement, i);
        if (!requirement.covered && !(requirement.infeasible && finder->options.feasible_only))
            g_array_index(list, Requirement, kept++) = requirement;
    }
    return g_array_set_size(list, kept);
}

static void add_function_gaps(Finder *finder)
{
    const Criterion *criterion = finder->criterion;
    const Function *function = finder->function;
    if (function_is_excused(criterion, function))
        return;
    const char *why = why_unmeasured(criterion, function);
    if (criterion_is_infinite(criterion, function))
        gaps_add(finder->gaps, function, function->site.place, criterion->name,
                 "%s is infinite in '%s', which has a loop", criterion->name, function->name);
    else if (!criterion_measures(criterion, function))
        gaps_add(finder->gaps, function,
                 function->unmeasured ? function->unmeasured_at : function->site.place,
                 criterion->name, "%s was not measured in '%s'%s%s", criterion->name,
                 function->name, *why ? "; " : "", why);
    g_autoptr(GArray) missing = list_missing(finder);
    if (criterion->style == GAPS_BY_DECISION)
        add_decisions(finder, missing);
    else if (criterion->style == GAPS_SHORTEST_PATHS)
        add_paths(finder, missing);
    else
        add_each(finder, missing);
}

GArray *gaps_find(const Coverage *coverage, const GPtrArray *wanted, GapOptions options)
{
    g_autoptr(GHashTable) named_lines = g_hash_table_new(NULL, NULL);
    Finder finder = {.gaps = gaps_new(), .options = options, .named_lines = named_lines};
    for (guint i = 0; i < wanted->len; i++)
        for (guint j = 0; j < coverage->functions->len; j++) {
            finder.criterion = wanted->pdata[i];
            finder.function = coverage->functions->pdata[j];
            add_function_gaps(&finder);
        }
    gaps_sort(finder.gaps);
    return finder.gaps;
}

GArray *gaps_of_function(const Function *function, const Criterion *criterion, GapOptions options)
{
    g_autoptr(GHashTable) named_lines = g_hash_table_new(NULL, NULL);
    Finder finder = {gaps_new(), options, named_lines, criterion, function};
    add_function_gaps(&finder);
    gaps_sort(finder.gaps);
    return finder.gaps;
}
