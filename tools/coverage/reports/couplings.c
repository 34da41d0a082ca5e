#include "tools/coverage/reports/couplings.h"

#include <string.h>

#include "tools/base/sort.h"
#include "tools/base/text.h"
#include "tools/coverage/criteria/scope.h"

/* By kind, and by whether it is the source. */
static const struct {
    const char *named, *nameless, *relation;
} wordings[COUPLING_KIND_COUNT][2] = {
    [COUPLING_TARGET] = {{"virtual call of", "call through a pointer", "goes to"},
                         {"target", "target of indirect calls", "called at"}},
    [COUPLING_ARGUMENT] = {{"first use of the parameter", "first use of a parameter", "from"},
                           {"definition of the argument", "argument", "to"}},
    [COUPLING_RESULT] = {{"result of", "result of a call through a pointer", "from"},
                         {"definition of the result", "returned value", "to"}},
    [COUPLING_GLOBAL] = {{"use of the global", "use of a global", "from"},
                         {"definition of the global", "definition of a global", "to"}},
    [COUPLING_MEMBER] = {{"load of", "load", "from"}, {"store to", "store", "read at"}},
};

const Criterion *coupling_criterion(CouplingKind kind)
{
    const Criterion *const by_kind[COUPLING_KIND_COUNT] = {
        [COUPLING_TARGET] = CRITERION_CALL_TARGETS,
        [COUPLING_ARGUMENT] = CRITERION_ALL_CALL_USES,
        [COUPLING_RESULT] = CRITERION_ALL_CALL_USES,
        [COUPLING_GLOBAL] = CRITERION_ALL_GLOBAL_USES,
        [COUPLING_MEMBER] = CRITERION_ALL_MEMBER_DEFS,
    };
    return by_kind[kind];
}

bool has_couplings(const Function *function, CouplingKind kind)
{
    return criterion_measures(coupling_criterion(kind), function);
}

Standing standing_of(const Function *function, CouplingKind kind, const Site *site)
{
    if (!is_in_scope(coupling_criterion(kind), function, &(Requirement){.site = site}))
        return site->count ? STANDING_SPARE : STANDING_LEFT_OUT;
    return site->count        ? STANDING_COVERED
           : site->infeasible ? STANDING_INFEASIBLE
                              : STANDING_MISSING;
}

const char *standing_word(Standing standing)
{
    static const char *const words[STANDING_COUNT] = {"never", "covered", "infeasible", "covered",
                                                      "excused"};
    return words[standing];
}

typedef struct {
    TestSets *test_sets;
    GPtrArray *ends;
    GHashTable *known; /* a set of those */
} Finder;

static guint hash_end(const void *key)
{
    const CouplingEnd *end = key;
    const Place *place = &end->site->place;
    return (place->line * 131 + place->column) * 131 + end->site->macro +
           g_direct_hash(place->file) + g_direct_hash(end->function);
}

static int compare_ends(const CouplingEnd *a, const CouplingEnd *b)
{
    int order = place_compare(&a->site->place, &b->site->place);
    order = order ? order : COMPARE(a->kind, b->kind);
    order = order ? order : COMPARE(a->is_source, b->is_source);
    order = order ? order : g_strcmp0(a->function, b->function);
    order = order ? order : strcmp(a->name, b->name);
    return order ? order
                 : g_strcmp0(g_quark_to_string(a->site->macro), g_quark_to_string(b->site->macro));
}

static gboolean is_same_end(const void *left, const void *right)
{
    const CouplingEnd *a = left, *b = right;
    return a->kind == b->kind && a->is_source == b->is_source && a->name == b->name &&
           a->function == b->function && a->site->macro == b->site->macro &&
           place_compare(&a->site->place, &b->site->place) == 0;
}

static CouplingEnd *find_end(Finder *finder, CouplingEnd key)
{
    CouplingEnd *end = g_hash_table_lookup(finder->known, &key);
    if (end)
        return end;
    key.partners = g_array_new(false, false, sizeof(Partner));
    key.standing = STANDING_LEFT_OUT;
    end = g_memdup2(&key, sizeof key);
    g_hash_table_add(finder->known, end);
    g_ptr_array_add(finder->ends, end);
    return end;
}

static void free_end(void *end)
{
    g_array_unref(((CouplingEnd *)end)->partners);
    g_free(end);
}

static void count_requirement(CouplingEnd *end, Standing standing)
{
    end->standing = MIN(end->standing, standing);
    end->covered += standing == STANDING_COVERED;
    end->total += standing < STANDING_SPARE;
}

static void add_partner(const Finder *finder, CouplingEnd *end, Partner partner)
{
    g_array_append_val(end->partners, partner);
    end->tests = test_set_union(finder->test_sets, end->tests, partner.site->tests);
    if (end->kind == COUPLING_MEMBER)
        end->standing = MIN(end->standing, end->is_source ? STANDING_SPARE : STANDING_COVERED);
    else
        count_requirement(end, partner.standing);
}

static void add_function(Finder *finder, const Function *function)
{
    EACH_RECORD (const Coupling, coupling, function, PART_COUPLINGS) {
        CouplingKind kind = coupling->kind;
        const FarEnd *far = coupling->far;
        const Site *site = &coupling->site;
        if (!has_couplings(function, kind))
            continue;
        Standing standing =
            kind == COUPLING_MEMBER ? STANDING_COVERED : standing_of(function, kind, site);
        CouplingEnd *sink = find_end(
            finder, (CouplingEnd){kind, false, site, coupling->name, .function = function->name});
        CouplingEnd *source = find_end(
            finder, (CouplingEnd){kind, true, &far->site, far->name, .function = far->function});
        add_partner(finder, sink, (Partner){source, site, standing});
        add_partner(finder, source, (Partner){sink, site, standing});
    }
    EACH_RECORD (const MemberStore, store, function, PART_STORES) {
        if (!has_couplings(function, COUPLING_MEMBER))
            break;
        CouplingEnd *end =
            find_end(finder, (CouplingEnd){COUPLING_MEMBER, true, &store->site, store->member,
                                           .function = function->name});
        end->tests = test_set_union(finder->test_sets, end->tests, store->site.tests);
        count_requirement(end, standing_of(function, COUPLING_MEMBER, &store->site));
    }
}

static int compare_listed(const void *a, const void *b)
{
    return compare_ends(*(const CouplingEnd *const *)a, *(const CouplingEnd *const *)b);
}

static int compare_partners(const void *a, const void *b)
{
    return COMPARE(((const Partner *)a)->end->index, ((const Partner *)b)->end->index);
}

/* A function that --diff leaves out may still have read a store that it keeps. */
GPtrArray *coupling_ends(const Coverage *coverage)
{
    g_autoptr(GHashTable) known = g_hash_table_new(hash_end, is_same_end);
    Finder finder = {coverage->test_sets, g_ptr_array_new_with_free_func(free_end), known};
    EACH (const Function, function, coverage->functions)
        add_function(&finder, function);
    EACH (const Function, function, coverage->left_out)
        add_function(&finder, function);
    g_ptr_array_sort(finder.ends, compare_listed);
    EACH (CouplingEnd, end, finder.ends)
        end->index = end_index;
    EACH (CouplingEnd, end, finder.ends)
        g_array_sort(end->partners, compare_partners);
    return finder.ends;
}

guint coupling_ends_before(const GPtrArray *ends, const Place *place)
{
    guint low = 0;
    for (guint high = ends->len; low < high;) {
        guint middle = low + (high - low) / 2;
        if (place_compare(&((const CouplingEnd *)ends->pdata[middle])->site->place, place) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

char *coupling_end_title(const CouplingEnd *end)
{
    g_autoptr(GString) title = g_string_new(NULL);
    if (!*end->name)
        g_string_append(title, wordings[end->kind][end->is_source].nameless);
    else
        g_string_printf(title, "%s '%s'",
                        end->function ? wordings[end->kind][end->is_source].named
                                      : "first value of the global",
                        end->name);
    append_expansion(title, end->site);
    return text_to_line(title->str, -1);
}

char *coupling_end_summary(const CouplingEnd *end)
{
    static const char *const of_stores[STANDING_COUNT] = {
        "never read", "read", "never read, and infeasible", "read; not required",
        "never read; not required"};
    guint count = end->partners->len;
    if (end->kind == COUPLING_MEMBER)
        return end->is_source ? g_strdup(of_stores[end->standing])
                              : g_strdup_printf("read %u store%s", count, plural(count));
    if (end->total == 0)
        return g_strdup("not required");
    const char *noun = end->kind != COUPLING_TARGET ? "pair" : end->is_source ? "call" : "target";
    return g_strdup_printf("%u of %u %s%s covered", end->covered, end->total, noun,
                           plural(end->total));
}

const char *coupling_end_relation(const CouplingEnd *end)
{
    return wordings[end->kind][end->is_source].relation;
}
