#include "tools/coverage/graphs/callees.h"

#include "tools/base/groups.h"

struct Callees {
    GHashTable *namesakes; /* from a symbol to an array of Function */
    TestSets *sets;
};

Callees *callees_new(const Coverage *coverage)
{
    Callees callees = {g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref),
                       coverage->test_sets};
    EACH (Function, function, coverage->functions)
        g_ptr_array_add(group_at(callees.namesakes, function->symbol), function);
    return g_memdup2(&callees, sizeof callees);
}

void callees_free(Callees *callees)
{
    g_hash_table_unref(callees->namesakes);
    g_free(callees);
}

/* Functions know their programs only in a report with code at level=program. */
static bool can_call(const Callees *callees, const Function *caller, const Call *call,
                     const Function *function)
{
    if (call->target.file)
        return place_compare(&function->site.place, &call->target) == 0;
    return !(function->traits & (FUNCTION_STATIC | FUNCTION_NESTED)) &&
           (!caller->programs || !function->programs ||
            test_set_intersection(callees->sets, caller->programs, function->programs));
}

const Function *callee_of(const Callees *callees, const Function *caller, const Call *call,
                          bool *is_ambiguous)
{
    const GPtrArray *candidates = g_hash_table_lookup(callees->namesakes, call->callee);
    const Function *found = NULL;
    guint count = 0;
    for (guint i = 0; candidates && i < candidates->len && count < 2; i++) {
        if (can_call(callees, caller, call, candidates->pdata[i])) {
            found = candidates->pdata[i];
            count++;
        }
    }
    if (is_ambiguous)
        *is_ambiguous = count > 1;
    return count == 1 ? found : NULL;
}
