/* A gate passes only on proof: runs that passed, whole and current inputs, and a figure for every
 * function. */
#include "tools/coverage/criteria/gate.h"

#include <inttypes.h>
#include <string.h>

#include "tools/base/messages.h"
#include "tools/base/text.h"

#define ONE_PERCENT UINT64_C(1000000)

static bool parse_percent(const char *text, uint64_t *millionths)
{
    if (!g_regex_match_simple("^\\s*([0-9]+\\.?[0-9]*|\\.[0-9]+)\\s*%?\\s*$", text, G_REGEX_RAW, 0))
        return false;
    double percent = g_ascii_strtod(text, NULL);
    if (percent > 100)
        return false;
    *millionths = (uint64_t)(percent * ONE_PERCENT * 2 + 1) / 2;
    return true;
}

bool gates_add(GArray *gates, const char *text, bool per_file, GError **error)
{
    Gate gate = {.per_file = per_file};
    const char *sign = strchr(text, '=');
    if (!sign || !parse_percent(sign + 1, &gate.millionths))
        return WRONG_CALL(error,
                          "'%s' is not a gate; write a criterion and a percentage from 0 to 100, "
                          "as in lines=80 or all-uses=62.5",
                          text);
    g_autofree char *name = g_strndup(text, sign - text);
    gate.criterion = criterion_find(name, error);
    if (gate.criterion)
        g_array_append_val(gates, gate);
    return gate.criterion != NULL;
}

double gate_percent(const Gate *gate)
{
    return (double)gate->millionths / ONE_PERCENT;
}

char *gate_add_proviso(char *text, const Coverage *coverage)
{
    const GPtrArray *uncounted = coverage->uncounted;
    if (!text || uncounted->len == 0)
        return text;
    g_autofree char *bare = text;
    g_autofree char *names = names_in_short(uncounted);
    return g_strdup_printf("%s, without %s, which did not pass", bare, names);
}

char *gate_text(const Gate *gate, const Coverage *coverage)
{
    if (gate->of_requirements)
        return g_strdup("each requirement has tests, and they all passed");
    if (!gate->criterion)
        return gate_add_proviso(g_strdup("nothing was lost since the baseline"), coverage);
    return gate_add_proviso(g_strdup_printf("%s is at least %.9g%%%s", gate->criterion->name,
                                            gate_percent(gate),
                                            gate->per_file ? " in each file" : ""),
                            coverage);
}

/* The row's figure if it is too low, or else NULL. */
static char *shortfall(const Gate *gate, const Row *row)
{
    const Tally *tally = row_tally(row, gate->criterion);
    if (tally->covered * 100 * ONE_PERCENT >= gate->millionths * tally->total)
        return NULL;
    g_autofree char *percent = tally_percent(tally);
    return g_strdup_printf("%s (%" PRIu64 "/%" PRIu64 ")", percent, tally->covered, tally->total);
}

static char *failure_of_files(const Gate *gate, const GPtrArray *rows)
{
    g_autoptr(GString) files = g_string_new(NULL);
    guint count = 0;
    EACH (const Row, row, rows) {
        g_autofree char *figure = shortfall(gate, row);
        if (figure)
            g_string_append_printf(files, "%s%s %s", count++ ? ", " : "", row->name, figure);
    }
    return count == 0
               ? NULL
               : g_strdup_printf("%s is under %.9g%% in %u file%s: %s", gate->criterion->name,
                                 gate_percent(gate), count, plural(count), files->str);
}

static char *failure_of_figures(const Gate *gate, const Coverage *coverage, const Figures *figures)
{
    const char *name = gate->criterion->name;
    if (coverage->runs->len == 0)
        return g_strdup_printf("%s has no run to be judged by", name);
    if (gate->per_file)
        return failure_of_files(gate, figures->rows[BY_FILE]);
    g_autofree char *figure = shortfall(gate, figures->totals);
    return figure ? g_strdup_printf("%s is %s, under %.9g%%", name, figure, gate_percent(gate))
                  : NULL;
}

char *gate_doubt(const Coverage *coverage)
{
    const GPtrArray *doubts = coverage->doubts;
    if (coverage->damaged)
        return g_strdup("part of the input is damaged");
    if (doubts->len > 1)
        return g_strdup_printf("%s (and %u more among the warnings)",
                               (const char *)doubts->pdata[0], doubts->len - 1);
    return doubts->len ? g_strdup(doubts->pdata[0]) : NULL;
}

char *gate_failure(const Gate *gate, const Coverage *coverage, const Figures *figures)
{
    const char *name = gate->criterion->name;
    const Tally *tally = row_tally(figures->totals, gate->criterion);
    if (tally->infinite > 0)
        return g_strdup_printf("%s is infinite in %u function%s with a loop", name, tally->infinite,
                               plural(tally->infinite));
    if (!tally_is_known(tally))
        return g_strdup_printf("%s was not measured", name);
    if (tally->unmeasured > 0)
        return g_strdup_printf("%s was not measured in %u function%s; see --missing %s", name,
                               tally->unmeasured, plural(tally->unmeasured), name);
    g_autofree char *doubt = gate_doubt(coverage);
    if (doubt)
        return g_strdup_printf("%s cannot be judged, since %s", name, doubt);
    return gate_add_proviso(failure_of_figures(gate, coverage_evidence(coverage),
                                               figures->evidence ? figures->evidence : figures),
                            coverage);
}
