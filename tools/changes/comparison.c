/* Where a function's tokens are the same, its requirements correspond one to one. In one that has
 * changed, nothing says which is which, so only its figures are compared. */
#include "tools/changes/comparison.h"

#include <string.h>

#include "tools/criteria/scope.h"
#include "tools/model/zeroed.h"

typedef char *KeyMaker(const Function *function);

static char *key_by_path(const Function *function)
{
    return g_strconcat(function->symbol, "\n", function->site.place.file->absolute, NULL);
}

/* The baseline may come from a checkout in another place. */
static char *key_by_name(const Function *function)
{
    return g_strconcat(function->symbol, "\n", strrchr(function->site.place.file->absolute, '/'),
                       NULL);
}

static const Function *function_at(const GPtrArray *rows, guint index)
{
    return ((const Row *)rows->pdata[index])->function;
}

/* Gives a partner to each row of `after` that lacks one. Those with one key pair off in order. */
static void pair_off(const GPtrArray *before, const GPtrArray *after, KeyMaker *key_of,
                     const Row **partners, GHashTable *taken)
{
    g_autoptr(GHashTable) waiting =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_queue_free);
    for (guint i = 0; i < before->len; i++) {
        if (g_hash_table_contains(taken, before->pdata[i]))
            continue;
        g_autofree char *key = key_of(function_at(before, i));
        if (!g_hash_table_contains(waiting, key))
            g_hash_table_insert(waiting, g_strdup(key), g_queue_new());
        g_queue_push_tail(g_hash_table_lookup(waiting, key), before->pdata[i]);
    }
    for (guint i = 0; i < after->len; i++) {
        g_autofree char *key = key_of(function_at(after, i));
        GQueue *queue = g_hash_table_lookup(waiting, key);
        if (!partners[i] && queue && (partners[i] = g_queue_pop_head(queue)))
            g_hash_table_add(taken, (void *)partners[i]);
    }
}

/* The same tokens can be broken into other lines. */
static bool has_same_breaks(const Function *before, const Function *after)
{
    static const Part counted[] = {PART_STATEMENTS, PART_CONDITIONS};
    const Function *both[] = {before, after};
    for (size_t part = 0; part < G_N_ELEMENTS(counted); part++)
        for (guint i = 0; i < after->parts[counted[part]].len; i++) {
            guint ranks[] = {0, 0};
            for (int side = 0; side < 2; side++)
                ranks[side] = function_line_index(
                    both[side], &function_site(both[side], counted[part], i)->place);
            if (ranks[0] != ranks[1])
                return false;
        }
    return true;
}

/* A function whose copies differ has no digest. */
static bool stands_as_it_stood(const Function *before, const Function *after)
{
    uint64_t digest = after->site.place.file->digest;
    bool is_same =
        digest && digest == before->site.place.file->digest && before->digest == after->digest;
    for (Part part = 0; is_same && part < PART_COUNT; part++) {
        is_same = before->parts[part].len == after->parts[part].len;
        for (guint i = 0; is_same && i < after->parts[part].len; i++) {
            const Place *old = &function_site(before, part, i)->place;
            const Place *new = &function_site(after, part, i)->place;
            is_same = old->line == new->line && old->column == new->column;
        }
    }
    return is_same;
}

static bool is_unchanged(const Function *before, const Function *after)
{
    return (function_same_code(before, after) && has_same_breaks(before, after)) ||
           stands_as_it_stood(before, after);
}

static void add_differences(Comparison *comparison, const Criterion *criterion,
                            const Function *before, const Function *after)
{
    g_autoptr(GArray) old = g_array_new(false, false, sizeof(Requirement));
    g_autoptr(GArray) new = g_array_new(false, false, sizeof(Requirement));
    criterion->list(before, old);
    criterion->list(after, new);
    for (guint i = 0; old->len == new->len &&i < new->len; i++) {
        const Requirement *now = &g_array_index(new, Requirement, i);
        if (now->covered == g_array_index(old, Requirement, i).covered ||
            !is_in_scope(criterion, after, now))
            continue;
        g_autoptr(GString) text = g_string_new(NULL);
        now->describe(now, after, text);
        gaps_add(now->covered ? comparison->gained : comparison->lost, after, now->site->place,
                 criterion->name, "%s", text->str);
    }
}

static void compare(Comparison *comparison, FunctionChange change, const GPtrArray *wanted)
{
    const Function *before = change.before ? change.before->function : NULL;
    const Function *after = change.after ? change.after->function : NULL;
    if (!before || !after || !is_unchanged(before, after)) {
        g_array_append_val(comparison->functions, change);
        return;
    }
    for (guint i = 0; i < wanted->len; i++)
        if (criterion_measures(wanted->pdata[i], before) &&
            criterion_measures(wanted->pdata[i], after))
            add_differences(comparison, wanted->pdata[i], before, after);
}

Comparison *comparison_new(const Coverage *before, const Coverage *after, const GPtrArray *wanted,
                           bool feasible_only)
{
    Comparison *comparison = g_new(Comparison, 1);
    *comparison =
        (Comparison){figures_new(before, feasible_only), figures_new(after, feasible_only),
                     gaps_new(), gaps_new(), g_array_new(false, false, sizeof(FunctionChange))};
    const GPtrArray *old = comparison->before->rows[BY_FUNCTION];
    const GPtrArray *new = comparison->after->rows[BY_FUNCTION];
    g_autofree const Row **partners = ZEROED(const Row *, new->len);
    g_autoptr(GHashTable) taken = g_hash_table_new(NULL, NULL);
    pair_off(old, new, key_by_path, partners, taken);
    pair_off(old, new, key_by_name, partners, taken);
    for (guint i = 0; i < new->len; i++)
        compare(comparison, (FunctionChange){partners[i], new->pdata[i]}, wanted);
    for (guint i = 0; i < old->len; i++)
        if (!g_hash_table_contains(taken, old->pdata[i]))
            compare(comparison, (FunctionChange){old->pdata[i], NULL}, wanted);
    gaps_sort(comparison->lost);
    gaps_sort(comparison->gained);
    return comparison;
}

void comparison_free(Comparison *comparison)
{
    figures_free(comparison->before);
    figures_free(comparison->after);
    g_array_unref(comparison->lost);
    g_array_unref(comparison->gained);
    g_array_unref(comparison->functions);
    g_free(comparison);
}

const char *function_change_name(const FunctionChange *change)
{
    return !change->before ? "new" : !change->after ? "removed" : "changed";
}

char *tally_difference(const Tally *before, const Tally *after)
{
    if (before->total == 0 || after->total == 0)
        return g_strdup("");
    return g_strdup_printf("%+.1f",
                           ((double)tally_tenths(after) - (double)tally_tenths(before)) / 10);
}
