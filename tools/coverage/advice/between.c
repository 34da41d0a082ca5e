/* A requirement gets no entry while another one is sure to take its first step: that of an open
 * line with one of its ends, or that of the call through a pointer by which its value would go. */
#include "tools/coverage/advice/between.h"

#include "tools/base/sort.h"
#include "tools/coverage/criteria/scope.h"

/* The ends of a requirement that lie in one function and never ran. The second may be NULL. */
typedef struct {
    const Reach *ends[2];
} Waiting;

struct Between {
    Pool *pool;
    const Coverage *coverage;
    const GPtrArray *wanted;
    Reaches *reaches;
    GHashTable *waiting; /* an array of Waiting, by Function */
    GHashTable *unmade;  /* by caller: the set of callees that it has an open target in */
    GHashTable *causes;  /* OpenGroup, by a Reach that never ran */
    GPtrArray *groups;   /* OpenGroup */
};

static bool wants(const Between *between, const Criterion *criterion)
{
    return g_ptr_array_find((GPtrArray *)between->wanted, criterion, NULL);
}

static const Reach *if_unrun(const Reach *reach)
{
    return reach && !reach->may_have_run ? reach : NULL;
}

static void add_waiting(Between *between, const Reach *first, const Reach *second)
{
    GArray *list = g_hash_table_lookup(between->waiting, first->function);
    if (!list)
        g_hash_table_insert(between->waiting, (void *)first->function,
                            list = pool_array(between->pool, sizeof(Waiting)));
    g_array_append_vals(list, &(Waiting){{first, second}}, 1);
}

static void note_waiting(Between *between, const Reach *near, const Reach *far)
{
    bool is_shared = near && far && near->function == far->function;
    if (near)
        add_waiting(between, near, is_shared ? far : NULL);
    if (far && !is_shared)
        add_waiting(between, far, NULL);
}

static bool is_open_under(const Between *between, const Criterion *criterion,
                          const Function *function, const Site *site)
{
    return wants(between, criterion) && site && site->count == 0 &&
           is_in_scope(criterion, function, &(Requirement){.site = site});
}

static bool is_open_code(const Between *between, const Reach *reach)
{
    const Function *function = reach->function;
    const GPtrArray *kept = between->coverage->functions;
    if (function->index >= kept->len || kept->pdata[function->index] != function)
        return false;
    bool is_open = is_open_under(between, CRITERION_FUNCTIONS, function, &function->site);
    EACH_ELEMENT (const RecordIndex, record, reach->records) {
        const Site *site = function_site(function, record->part, record->index);
        is_open |= is_open_under(between, CRITERION_LINES, NULL,
                                 source_line(site->place.file, site->place.line)) ||
                   (record->part == PART_STATEMENTS &&
                    is_open_under(between, CRITERION_STATEMENTS, function, site));
    }
    return is_open;
}

static GHashTable *unmade_by(Between *between, const Function *caller)
{
    GHashTable *callees = g_hash_table_lookup(between->unmade, caller);
    if (!callees)
        g_hash_table_insert(between->unmade, (void *)caller,
                            callees = pool_table(between->pool, NULL, NULL));
    return callees;
}

/* It needs the targets to come first. */
static bool follows_target(Between *between, const OpenPair *open)
{
    if (!open->far || open->coupling->kind == COUPLING_GLOBAL)
        return false;
    const Function *other = open->far->function;
    if (open->coupling->kind == COUPLING_ARGUMENT)
        return g_hash_table_contains(unmade_by(between, other), open->function);
    if (open->coupling->kind == COUPLING_RESULT)
        return g_hash_table_contains(unmade_by(between, open->function), other);
    g_hash_table_add(unmade_by(between, open->function), (void *)other);
    return false;
}

/* Whether some test comes to both ends, though not in the right order. */
static bool is_close(const OpenPair *open)
{
    return !open->far || test_set_intersection(open->function->test_sets, open->near->tests,
                                               open->far->tests) != 0;
}

static void add_to_group(Between *between, GHashTable *groups, const OpenPair *open,
                         const Reach *unrun)
{
    const Reach *cause = unrun ? unrun : open->near;
    OpenGroup *group = g_hash_table_lookup(groups, cause);
    const OpenPair *best = group ? &group->best : NULL;
    /* A macro or a call can have several uses at one place. */
    if (!best ||
        (!unrun && open->coupling &&
         (best->function != open->function || best->coupling->kind != open->coupling->kind ||
          best->coupling->name != open->coupling->name))) {
        group = POOL_MAKE(between->pool, OpenGroup, *open, unrun, 0);
        g_hash_table_insert(groups, (void *)cause, group);
        g_ptr_array_add(between->groups, group);
    }
    if (group->count++ > 0 && !is_close(&group->best) && is_close(open))
        group->best = *open;
}

static void add_requirement(Between *between, OpenPair open, GHashTable *uses)
{
    const Site *site = open.requirement.site;
    open.coupling = open.criterion == CRITERION_ALL_MEMBER_DEFS ? NULL : (const Coupling *)site;
    open.near = reach_at(between->reaches, open.function, &site->place);
    open.far = open.coupling ? reach_of_far_end(between->reaches, open.coupling->far) : NULL;
    const Reach *near = if_unrun(open.near), *far = if_unrun(open.far);
    note_waiting(between, near, far);
    if (follows_target(between, &open) || (near && is_open_code(between, near)) ||
        (far && is_open_code(between, far)))
        return;
    add_to_group(between, near || far ? between->causes : uses, &open, near ? near : far);
}

static void add_criterion(Between *between, const Criterion *criterion)
{
    g_autoptr(GArray) list = g_array_new(false, false, sizeof(Requirement));
    g_autoptr(GHashTable) uses = g_hash_table_new(NULL, NULL);
    EACH (const Function, function, between->coverage->functions) {
        list_selected(criterion, function, list);
        EACH_ELEMENT (const Requirement, each, list)
            if (!each->covered && !each->infeasible && !(each->site->traits & TRAIT_DEAD))
                add_requirement(between, (OpenPair){criterion, function, .requirement = *each},
                                uses);
    }
}

static int compare_groups(const void *a, const void *b)
{
    const OpenGroup *left = *(OpenGroup *const *)a, *right = *(OpenGroup *const *)b;
    int order = COMPARE(right->count, left->count);
    return order ? order
                 : place_compare(&left->best.requirement.site->place,
                                 &right->best.requirement.site->place);
}

Between *between_new(const Coverage *coverage, const GPtrArray *wanted)
{
    Pool *pool = pool_new();
    Between *between =
        POOL_MAKE(pool, Between, pool, coverage, wanted,
                  pool_keep(pool, reaches_new(coverage), (GDestroyNotify)reaches_free),
                  pool_table(pool, NULL, NULL), pool_table(pool, NULL, NULL),
                  pool_table(pool, NULL, NULL), pool_list(pool));
    for (size_t i = 0; i < criterion_count; i++)
        if (criteria[i].needs & MEASURE_PROGRAM && wants(between, &criteria[i]))
            add_criterion(between, &criteria[i]);
    g_ptr_array_sort(between->groups, compare_groups);
    return between;
}

void between_free(Between *between)
{
    pool_free(between->pool);
}

guint count_waiting(const Between *between, const Function *function, ReachTest *test, void *data)
{
    const GArray *list = g_hash_table_lookup(between->waiting, function);
    guint count = 0;
    for (guint i = 0; list && i < list->len; i++) {
        const Reach *const *ends = g_array_index(list, Waiting, i).ends;
        count += !test || test(ends[0], data) || (ends[1] && test(ends[1], data));
    }
    return count;
}

void add_entries_between(const Between *between, AdviceList *list, guint limit)
{
    for (guint i = 0; i < MIN(limit, between->groups->len); i++)
        g_ptr_array_add(list->entries, make_entry_between(between->coverage,
                                                          between->groups->pdata[i], list->pool));
}
