#include "tools/coverage/criteria/criteria.h"

#include <string.h>

#include "tools/coverage/criteria/scope.h"

const Criterion criteria[] = {
#define CRITERION(id, name, list, ...) {name, list, __VA_ARGS__},
#include "tools/coverage/criteria/criteria.def"
};

const size_t criterion_count = G_N_ELEMENTS(criteria);

_Static_assert(G_N_ELEMENTS(criteria) <= 64, "a set of criteria is one word (exclusions.h)");

const Criterion *criterion_find(const char *name, GError **error)
{
    g_autofree char *spelling = g_strdelimit(g_strstrip(g_ascii_strdown(name, -1)), "_ ", '-');
    g_autoptr(GString) names = g_string_new(NULL);
    for (size_t i = 0; i < criterion_count; i++) {
        if (strcmp(criteria[i].name, spelling) == 0)
            return &criteria[i];
        g_string_append_printf(names, "%s%s", names->len ? ", " : "", criteria[i].name);
    }
    g_set_error(error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
                "'%s' is not a criterion; choose from %s", name, names->str);
    return NULL;
}

bool criteria_add(GPtrArray *list, const char *name, GError **error)
{
    const Criterion *criterion = criterion_find(name, error);
    if (criterion && !g_ptr_array_find(list, criterion, NULL))
        g_ptr_array_add(list, (void *)criterion);
    return criterion != NULL;
}

bool criterion_measures(const Criterion *criterion, const Function *function)
{
    return (function->measures & criterion->needs) && !criterion_is_infinite(criterion, function);
}

bool criterion_is_infinite(const Criterion *criterion, const Function *function)
{
    return criterion->needs == MEASURE_ALL_PATHS && (function->traits & FUNCTION_LOOPS);
}

const char *why_unmeasured(const Criterion *criterion, const Function *function)
{
    if (!(function->measures & MEASURE_BLOCKS))
        return function->unmeasured;
    if (criterion->needs == MEASURE_EVALUATIONS && (function->measures & MEASURE_MASKING))
        return "one of its decisions has too many evaluations for all but mcdc-masking";
    if (criterion->needs == MEASURE_CALLS)
        return "an earlier blkflow compiled it; rebuild it";
    if (criterion->needs == MEASURE_MEMBERS && !function->uncoupled &&
        function->measures & MEASURE_PROGRAM)
        return "bare metal has no shadow memory";
    if (criterion->needs & MEASURE_PROGRAM)
        return function->uncoupled ? function->uncoupled
               : function->measures & MEASURE_PROGRAM
                   ? "it has no pairs, or a call of it has too many arguments or definitions"
                   : "compile with -fplugin-arg-blkflow-level=program, which measures all but "
                     "coroutines";
    if (criterion->style != GAPS_SHORTEST_PATHS)
        return "";
    if (function->traits & FUNCTION_TOO_MANY_PATHS)
        return "it has more paths than -fplugin-arg-blkflow-path-limit allows";
    if (function->traits & FUNCTION_UNTRACEABLE)
        return "it has setjmp, threads, or a jump that can take no probe";
    return "compile with -fplugin-arg-blkflow-level=paths";
}

void list_requirements(const Criterion *criterion, const Function *function, GArray *out)
{
    g_array_set_size(out, 0);
    if (criterion_measures(criterion, function) &&
        (criterion->of_decisions || !(function->traits & FUNCTION_INITIALIZER)))
        criterion->list(function, out);
}

void list_selected(const Criterion *criterion, const Function *function, GArray *out)
{
    list_requirements(criterion, function, out);
    bool is_narrow = has_narrow_scope(criterion, function);
    guint kept = 0;
    EACH_ELEMENT (const Requirement, each, out)
        if (is_narrow ? is_in_scope(criterion, function, each) : each->site->place.file->selected)
            g_array_index(out, Requirement, kept++) = *each;
    g_array_set_size(out, kept);
}

Requirement *require(GArray *out, const Site *site, bool covered, Describer *describe)
{
    Requirement requirement = {site, covered, covered ? NULL : site->infeasible, describe,
                               .tests = site->tests};
    g_array_append_val(out, requirement);
    return &g_array_index(out, Requirement, out->len - 1);
}

void require_each(GArray *out, const Function *function, Part part, Describer *describe)
{
    for (guint i = 0; i < function->parts[part].len; i++) {
        const Site *site = function_site(function, part, i);
        require(out, site, site->count > 0, describe);
    }
}

void append_place(GString *out, const Place *place, const Place *from)
{
    if (place->file != from->file)
        g_string_append_printf(out, "%s:", place->file->name);
    g_string_append_printf(out, "%u", place->line);
    if (place->column)
        g_string_append_printf(out, ":%u", place->column);
}

void append_expansion(GString *out, const Site *site)
{
    if (site->macro)
        g_string_append_printf(out, " (in macro %s)", g_quark_to_string(site->macro));
}
