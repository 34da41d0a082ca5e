/* The table of criteria, in the order in which reports show them. doc/criteria.md defines them. */
#include "tools/criteria/criteria.h"

#include <string.h>

const Criterion criteria[] = {
    {"functions", list_functions, .needs = MEASURE_BLOCKS},
    {"lines", list_lines, .needs = MEASURE_BLOCKS, .per_line = true},
    {"branches", list_branches, .needs = MEASURE_BLOCKS},
    {"conditions", list_conditions, .needs = MEASURE_BLOCKS},
    {"mcdc", list_mcdc, .needs = MEASURE_EVALUATIONS, .style = GAPS_BY_DECISION},
    {"mcdc-masking", list_masking, .needs = MEASURE_MASKING},
    {"multiple-condition", list_evaluations, .needs = MEASURE_EVALUATIONS},
    {"sc0", list_sc0, .needs = MEASURE_BLOCKS},
    {"sc1", list_sc1, .needs = MEASURE_BLOCKS},
    {"sc1+", list_sc1_plus, .needs = MEASURE_BLOCKS},
    {"j-coverage", list_j_coverage, .needs = MEASURE_BLOCKS},
    {"all-nodes", list_nodes, .needs = MEASURE_BLOCKS},
    {"all-edges", list_edges, .needs = MEASURE_BLOCKS},
    {"all-defs", list_defs, .needs = MEASURE_PAIRS},
    {"all-c-uses", list_c_uses, .needs = MEASURE_PAIRS},
    {"all-p-uses", list_p_uses, .needs = MEASURE_PAIRS},
    {"all-c-uses-some-p-uses", list_c_uses_some_p_uses, .needs = MEASURE_PAIRS},
    {"all-p-uses-some-c-uses", list_p_uses_some_c_uses, .needs = MEASURE_PAIRS},
    {"all-uses", list_uses, .needs = MEASURE_PAIRS},
    {"all-du-paths", list_du_paths, .needs = MEASURE_DU_PATHS, .style = GAPS_SHORTEST_PATHS},
    {"all-paths", list_whole_paths, .needs = MEASURE_ALL_PATHS, .style = GAPS_SHORTEST_PATHS},
    {"prime-paths", list_prime_paths, .needs = MEASURE_PRIME_PATHS, .style = GAPS_SHORTEST_PATHS},
};

const size_t criterion_count = G_N_ELEMENTS(criteria);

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
        return "; it has no probes";
    if (criterion->needs == MEASURE_EVALUATIONS && (function->measures & MEASURE_MASKING))
        return "; one of its decisions has too many evaluations for all but mcdc-masking";
    if (criterion->style != GAPS_SHORTEST_PATHS)
        return "";
    if (function->traits & FUNCTION_TOO_MANY_PATHS)
        return "; it has more paths than -fplugin-arg-blkflow-path-limit allows";
    if (function->traits & FUNCTION_UNTRACEABLE)
        return "; it has setjmp, threads, or a jump that can take no probe";
    return "; compile with -fplugin-arg-blkflow-level=paths";
}

void list_selected(const Criterion *criterion, const Function *function, GArray *out)
{
    g_array_set_size(out, 0);
    if (criterion_measures(criterion, function))
        criterion->list(function, out);
    guint kept = 0;
    for (guint i = 0; i < out->len; i++)
        if (g_array_index(out, Requirement, i).site->place.file->selected)
            g_array_index(out, Requirement, kept++) = g_array_index(out, Requirement, i);
    g_array_set_size(out, kept);
}

void require(GArray *out, const Site *site, bool covered, Describer *describe)
{
    Requirement requirement = {site, covered, covered ? NULL : site->infeasible, describe};
    g_array_append_val(out, requirement);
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
