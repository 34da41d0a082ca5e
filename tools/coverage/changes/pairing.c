#include "tools/coverage/changes/pairing.h"

#include <inttypes.h>
#include <string.h>

#include "tools/base/paths.h"
#include "tools/base/zeroed.h"

/* What two functions have to share. Lambdas share a symbol, so equal tokens come first. */
typedef struct {
    enum {
        SAME_PATH,
        SAME_FILE_NAME, /* the baseline may come from a checkout in another place */
        ANY_FILE,
    } place;
    bool same_tokens;
    bool any_parameters;
} Likeness;

static const Likeness likenesses[] = {
    {SAME_PATH, .same_tokens = true},      {SAME_PATH, .same_tokens = false},
    {SAME_FILE_NAME, .same_tokens = true}, {SAME_FILE_NAME, .same_tokens = false},
    {ANY_FILE, .same_tokens = true},       {SAME_FILE_NAME, .any_parameters = true},
};

static char *key_of(const Function *function, const Likeness *likeness)
{
    const char *path = function->site.place.file->absolute;
    const char *name = likeness->any_parameters ? function->name : function->symbol;
    const char *place = likeness->place == SAME_PATH        ? path
                        : likeness->place == SAME_FILE_NAME ? path_last_name(path)
                                                            : "";
    return g_strdup_printf("%.*s\n%s\n%" PRIx64,
                           (int)strcspn(name, likeness->any_parameters ? "(" : ""), name, place,
                           likeness->same_tokens ? function->digest : 0);
}

static const Function *function_at(const GPtrArray *rows, guint index)
{
    return ((const Row *)rows->pdata[index])->function;
}

/* Gives a partner to each row of `after` that lacks one. Those with one key pair off in order. */
static void pair_off(const GPtrArray *before, const GPtrArray *after, const Likeness *likeness,
                     const Row **partners, GHashTable *taken)
{
    g_autoptr(GHashTable) waiting =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_queue_free);
    for (guint i = 0; i < before->len; i++) {
        if (g_hash_table_contains(taken, before->pdata[i]))
            continue;
        g_autofree char *key = key_of(function_at(before, i), likeness);
        if (!g_hash_table_contains(waiting, key))
            g_hash_table_insert(waiting, g_strdup(key), g_queue_new());
        g_queue_push_tail(g_hash_table_lookup(waiting, key), before->pdata[i]);
    }
    for (guint i = 0; i < after->len; i++) {
        g_autofree char *key = partners[i] ? NULL : key_of(function_at(after, i), likeness);
        GQueue *queue = key ? g_hash_table_lookup(waiting, key) : NULL;
        if (queue && (partners[i] = g_queue_pop_head(queue)))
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

/* A function whose copies differ has no digest. What it shares with others depends on those. */
static bool stands_as_it_stood(const Function *before, const Function *after)
{
    uint64_t digest = after->site.place.file->digest;
    bool is_same =
        digest && digest == before->site.place.file->digest && before->digest == after->digest;
    for (Part part = 0; is_same && part < PART_ENDS; part++) {
        is_same = before->parts[part].len == after->parts[part].len;
        for (guint i = 0; is_same && i < after->parts[part].len; i++) {
            const Place *old = &function_site(before, part, i)->place;
            const Place *new = &function_site(after, part, i)->place;
            is_same = old->line == new->line && old->column == new->column;
        }
    }
    return is_same;
}

bool function_is_unchanged(const FunctionChange *change)
{
    if (!change->before || !change->after)
        return false;
    const Function *before = change->before->function, *after = change->after->function;
    return (function_same_code(before, after) && has_same_breaks(before, after)) ||
           stands_as_it_stood(before, after);
}

GArray *pair_functions(const Figures *before, const Figures *after)
{
    const GPtrArray *old = before->rows[BY_FUNCTION], *new = after->rows[BY_FUNCTION];
    g_autofree const Row **partners = ZEROED(const Row *, new->len);
    g_autoptr(GHashTable) taken = g_hash_table_new(NULL, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(likenesses); i++)
        pair_off(old, new, &likenesses[i], partners, taken);
    GArray *pairs = g_array_new(false, false, sizeof(FunctionChange));
    for (guint i = 0; i < new->len; i++)
        g_array_append_vals(pairs, &(FunctionChange){partners[i], new->pdata[i]}, 1);
    for (guint i = 0; i < old->len; i++)
        if (!g_hash_table_contains(taken, old->pdata[i]))
            g_array_append_vals(pairs, &(FunctionChange){old->pdata[i], NULL}, 1);
    return pairs;
}
