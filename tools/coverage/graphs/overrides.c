#include "tools/coverage/graphs/overrides.h"

#include <string.h>

#include "tools/base/messages.h"
#include "tools/base/text.h"

static const CouplingEnd *find_target(const GPtrArray *ends, const Function *function)
{
    const Place *place = &function->site.place;
    for (guint i = coupling_ends_before(ends, place); i < ends->len; i++) {
        const CouplingEnd *end = ends->pdata[i];
        if (place_compare(&end->site->place, place) != 0)
            break;
        if (end->kind == COUPLING_TARGET && end->is_source && end->function == function->name)
            return end;
    }
    return NULL;
}

static OverridingClass *class_of(Overrides *overrides, GHashTable *known, const Function *function)
{
    OverridingClass *class = g_hash_table_lookup(known, function->class_name);
    if (!class) {
        class = POOL_MAKE(overrides->pool, OverridingClass, function->class_name, function->bases,
                          .overrides = pool_array(overrides->pool, sizeof(Override)));
        g_hash_table_insert(known, (void *)class->name, class);
        g_ptr_array_add(overrides->classes, class);
    }
    return class;
}

static int compare_classes(const void *a, const void *b)
{
    return strcmp((*(const OverridingClass *const *)a)->name,
                  (*(const OverridingClass *const *)b)->name);
}

Overrides *overrides_new(const Coverage *coverage, const GPtrArray *functions, GError **error)
{
    guint unmeasured = 0;
    EACH (const Function, function, coverage->functions)
        unmeasured += !has_couplings(function, COUPLING_TARGET);
    if (unmeasured == coverage->functions->len) {
        (void)WRONG_CALL(error, "call-targets was not measured; %s",
                         why_unmeasured(CRITERION_CALL_TARGETS, coverage->functions->pdata[0]));
        return NULL;
    }
    Pool *pool = pool_new();
    Overrides *overrides = POOL_MAKE(pool, Overrides, coverage, pool_list(pool), NULL, pool);
    if (unmeasured > 0)
        overrides->remark = pool_text(pool,
                                      "the calls of %u function%s were not measured; "
                                      "'blkflow analyze --missing call-targets' says why",
                                      unmeasured, plural(unmeasured));
    const GPtrArray *ends =
        pool_keep(pool, coupling_ends(coverage), (GDestroyNotify)g_ptr_array_unref);
    const GArray *none = pool_array(pool, sizeof(Partner));
    GHashTable *known = pool_table(pool, NULL, NULL);
    EACH (const Function, function, functions) {
        if (!(function->traits & FUNCTION_VIRTUAL) || !function->class_name)
            continue;
        const CouplingEnd *end = find_target(ends, function);
        if (!end && function->traits & FUNCTION_DESTRUCTOR) /* `delete` is no written call */
            continue;
        OverridingClass *class = class_of(overrides, known, function);
        g_array_append_vals(class->overrides, &(Override){function, end ? end->partners : none}, 1);
        class->tally.covered += end ? end->covered : 0;
        class->tally.total += end ? end->total : 0;
    }
    g_ptr_array_sort(overrides->classes, compare_classes);
    return overrides;
}

void overrides_free(Overrides *overrides)
{
    pool_free(overrides->pool);
}

char *class_title(const OverridingClass *class)
{
    g_autoptr(GString) title = g_string_new(class->name);
    EACH (const char, base, class->bases)
        g_string_append_printf(title, "%s%s", base_index ? ", " : " : ", base);
    g_autofree char *fraction = tally_fraction(&class->tally);
    g_string_append_printf(title, " (%s)", fraction);
    return text_to_line(title->str, -1);
}
