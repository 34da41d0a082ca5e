/* The def-use criteria of Rapps and Weyuker.
 *
 * Each is made of two kinds of requirement: every pair whose use is of a wanted kind, and any one
 * pair of each definition that has no pair of a wanted kind. all-defs wants no kind.
 */
#include "tools/base/zeroed.h"
#include "tools/coverage/criteria/criteria.h"

enum {
    C_USES = 1 << USE_C,
    P_USES = 1 << USE_P
};

static unsigned kind_of(const Function *function, const Pair *pair)
{
    return 1U << RECORD(function, PART_USES, Access, pair->use)->kind;
}

void describe_pair(const Requirement *requirement, const Function *function, GString *out)
{
    const Pair *pair = (const Pair *)requirement->site;
    const Access *def = RECORD(function, PART_DEFS, Access, pair->def);
    g_string_append_printf(out, "'%s' defined at ", def->variable);
    append_place(out, &def->site.place, &pair->site.place);
    append_expansion(out, &def->site);
    g_string_append(out, " never reached this use");
    if (pair->outcome)
        g_string_append_printf(out, " with the outcome %s", pair->written);
}

static void list_pairs(const Function *function, unsigned wanted, GArray *out)
{
    EACH_RECORD (const Pair, pair, function, PART_PAIRS)
        if (kind_of(function, pair) & wanted)
            require(out, &pair->site, pair->site.count > 0, describe_pair);
}

static void describe_def(const Requirement *requirement, G_GNUC_UNUSED const Function *function,
                         GString *out)
{
    const Access *def = (const Access *)requirement->site;
    g_string_append_printf(out, "'%s' defined %s never reached a use", def->variable,
                           def->site.traits & TRAIT_IMPLICIT ? "on entry" : "here");
}

/* What the pairs of one definition have in common. */
typedef struct {
    unsigned kinds;
    bool covered;
    bool feasible;
    const char *infeasible;
    TestSet tests;
} DefSummary;

static void list_defs_without(const Function *function, unsigned wanted, GArray *out)
{
    guint def_count = function->parts[PART_DEFS].len;
    g_autofree DefSummary *defs = ZEROED(DefSummary, def_count);
    EACH_RECORD (const Pair, pair, function, PART_PAIRS) {
        DefSummary *def = &defs[pair->def];
        def->kinds |= kind_of(function, pair);
        def->covered |= pair->site.count > 0;
        def->feasible |= pair->site.count > 0 || !pair->site.infeasible;
        def->infeasible = pair->site.infeasible;
        def->tests = test_set_union(function->test_sets, def->tests, pair->site.tests);
    }
    for (guint i = 0; i < def_count; i++) {
        if (!defs[i].kinds || defs[i].kinds & wanted)
            continue;
        Requirement *added =
            require(out, function_site(function, PART_DEFS, i), defs[i].covered, describe_def);
        added->infeasible = defs[i].feasible ? NULL : defs[i].infeasible;
        added->tests = defs[i].tests;
    }
}

void list_defs(const Function *function, GArray *out)
{
    list_defs_without(function, 0, out);
}

void list_c_uses(const Function *function, GArray *out)
{
    list_pairs(function, C_USES, out);
}

void list_p_uses(const Function *function, GArray *out)
{
    list_pairs(function, P_USES, out);
}

void list_uses(const Function *function, GArray *out)
{
    list_pairs(function, C_USES | P_USES, out);
}

void list_c_uses_some_p_uses(const Function *function, GArray *out)
{
    list_pairs(function, C_USES, out);
    list_defs_without(function, C_USES, out);
}

void list_p_uses_some_c_uses(const Function *function, GArray *out)
{
    list_pairs(function, P_USES, out);
    list_defs_without(function, P_USES, out);
}
