/* Faults that the graph shows without any run. */
#include "tools/coverage/criteria/gaps.h"
#include "tools/coverage/criteria/scope.h"

static const struct {
    const char *name;
    const char *ending; /* of the message, after the variable or expression */
} kinds[ANOMALY_KIND_COUNT] = {
    [ANOMALY_NEVER_DEFINED] = {"never-defined", "is used here, but no definition reaches this use"},
    [ANOMALY_MAYBE_DEFINED] = {"maybe-defined",
                               "is used here, but some path to this use has no definition"},
    [ANOMALY_NEVER_USED] = {"never-used", "is defined here, but this value is never used"},
    [ANOMALY_BITWISE] = {"bitwise-logic", "joins Boolean operands with '&' or '|', so MC/DC asks "
                                          "nothing of each; write '&&' or '||'"},
};

static void add_dead_code(GArray *gaps, const Function *function)
{
    EACH_RECORD (const Block, block, function, PART_BLOCKS) {
        const Site *site = &block->site;
        if ((block->kind != BLOCK_SEGMENT && block->kind != BLOCK_DECISION) ||
            site->traits & TRAIT_UNREACHABLE || !site->place.file->selected ||
            !is_changed(function, site))
            continue;
        if (site->traits & TRAIT_DEAD)
            gaps_add(gaps, function, site->place, "dead-code",
                     "dead code: no path from the entry of '%s' leads here", function->name);
        else if (site->infeasible && site->count == 0)
            gaps_add(gaps, function, site->place, "dead-code", "dead code: %s", site->infeasible);
    }
}

static void add_recorded(GArray *gaps, const Function *function)
{
    if (!(function->measures & MEASURE_ANOMALIES))
        gaps_add(gaps, function, function->site.place, "not-measured",
                 "definitions and uses were not checked in '%s'", function->name);
    else if (!function_text_digest(function))
        gaps_add(gaps, function, function->site.place, "not-measured",
                 "'&' and '|' were not checked in '%s', which an earlier blkflow compiled",
                 function->name);
    EACH_RECORD (const Anomaly, anomaly, function, PART_ANOMALIES)
        if (anomaly->site.place.file->selected && is_changed(function, &anomaly->site) &&
            (anomaly->kind == ANOMALY_BITWISE || function->measures & MEASURE_PAIRS))
            gaps_add(gaps, function, anomaly->site.place, kinds[anomaly->kind].name, "'%s' %s",
                     anomaly->text, kinds[anomaly->kind].ending);
}

bool is_about_a_variable(const Gap *anomaly)
{
    for (AnomalyKind kind = 0; kind < ANOMALY_BITWISE; kind++)
        if (anomaly->kind == kinds[kind].name)
            return true;
    return false;
}

GArray *anomalies_find(const Coverage *coverage)
{
    GArray *gaps = gaps_new();
    for (guint i = 0; i < coverage->functions->len; i++) {
        add_dead_code(gaps, coverage->functions->pdata[i]);
        add_recorded(gaps, coverage->functions->pdata[i]);
    }
    gaps_sort(gaps);
    return gaps;
}
