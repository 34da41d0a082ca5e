/* Duplicate and stale runs; stale.h states the rule.
 *
 * Builds are ordered by when they were loaded, not by when a run began: a daemon of the old build
 * that still forks children does not make the old build the current one.
 */
#include "tools/database/stale.h"

#include <string.h>

#include "tools/database/contents.h"

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

enum {
    NAMED_TESTS = 5
};

/* A copy of a database shows a process that still ran as cut off, so the counts decide first. */
static int compare_progress(const Run *a, const Run *b)
{
    static const int rank[] = {[RUN_LIVE] = 0, [RUN_CUT_OFF] = 1, [RUN_FINISHED] = 2};
    if (a->generation != b->generation)
        return COMPARE(a->generation, b->generation);
    uint32_t stages[] = {((const RunEntry *)a)->header.stage, ((const RunEntry *)b)->header.stage};
    if (stages[0] != stages[1])
        return COMPARE(stages[0], stages[1]);
    RunProgress left = run_progress(a), right = run_progress(b);
    if (left != right)
        return COMPARE(left, right);
    if (a->signal != b->signal)
        return COMPARE(a->signal, b->signal);
    if (a->state != b->state)
        return COMPARE(rank[a->state], rank[b->state]);
    return COMPARE(((const RunEntry *)a)->header.marks, ((const RunEntry *)b)->header.marks);
}

static int compare_runs(gconstpointer a, gconstpointer b)
{
    const Run *left = *(Run *const *)a, *right = *(Run *const *)b;
    int order = COMPARE(left->start_ns, right->start_ns);
    return order ? order : memcmp(left->id, right->id, sizeof left->id);
}

static int compare_commands(gconstpointer a, gconstpointer b)
{
    const Command *left = *(Command *const *)a, *right = *(Command *const *)b;
    int order = COMPARE(left->start_ns, right->start_ns);
    return order ? order : memcmp(left->id, right->id, sizeof left->id);
}

static GPtrArray *sorted_values(GHashTable *table, GCompareFunc compare)
{
    GPtrArray *values = g_ptr_array_new();
    GHashTableIter iterator;
    gpointer value;
    for (g_hash_table_iter_init(&iterator, table); g_hash_table_iter_next(&iterator, NULL, &value);)
        g_ptr_array_add(values, value);
    g_ptr_array_sort(values, compare);
    return values;
}

static void collect(const Database *database, GHashTable *runs, GHashTable *commands)
{
    for (guint i = 0; i < database->runs->len; i++) {
        RunEntry *run = database->runs->pdata[i];
        const Run *other = g_hash_table_lookup(runs, &run->record->key);
        if (!other || compare_progress(&run->public, other) > 0)
            g_hash_table_insert(runs, (gpointer)&run->record->key, run);
    }
    for (guint i = 0; i < database->commands->len; i++) {
        CommandEntry *command = database->commands->pdata[i];
        g_hash_table_insert(commands, (gpointer)&command->record->key, command);
    }
}

/* From each path to the Part that loaded it last. */
static GHashTable *latest_loads(const GPtrArray *runs)
{
    GHashTable *latest = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < runs->len; i++) {
        GArray *parts = ((RunEntry *)runs->pdata[i])->parts;
        for (guint j = 0; j < parts->len; j++) {
            Part *part = &g_array_index(parts, Part, j);
            if (!part->module)
                continue;
            const Part *other = g_hash_table_lookup(latest, part->module->public.path);
            if (!other || part->header.loaded_ns >= other->header.loaded_ns)
                g_hash_table_insert(latest, part->module->public.path, part);
        }
    }
    return latest;
}

static int compare_ids(gconstpointer a, gconstpointer b)
{
    return memcmp(a, b, UNIT_ID_SIZE);
}

static GBytes *sorted_unit_ids(const Module *module)
{
    GArray *ids = g_array_new(FALSE, FALSE, UNIT_ID_SIZE);
    for (guint i = 0; i < module->units->len; i++)
        g_array_append_vals(ids, ((StoredUnit *)module->units->pdata[i])->header.id, 1);
    g_array_sort(ids, compare_ids);
    return g_bytes_new_take(g_array_free(ids, FALSE), (gsize)module->units->len * UNIT_ID_SIZE);
}

/* `verdicts` remembers the answer for each module. */
static bool has_changed(Module *module, GHashTable *latest, GHashTable *verdicts)
{
    gpointer verdict;
    if (g_hash_table_lookup_extended(verdicts, module, NULL, &verdict))
        return verdict != NULL;
    const Part *current = g_hash_table_lookup(latest, module->path);
    g_autoptr(GBytes) then = sorted_unit_ids(module);
    g_autoptr(GBytes) now = sorted_unit_ids(&current->module->public);
    bool changed = !g_bytes_equal(then, now);
    g_hash_table_insert(verdicts, module, changed ? module : NULL);
    return changed;
}

static void sort_out(RunSet *set, const GPtrArray *runs)
{
    g_autoptr(GHashTable) latest = latest_loads(runs);
    g_autoptr(GHashTable) verdicts = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < runs->len; i++) {
        Run *run = runs->pdata[i];
        Module *changed = NULL;
        for (guint j = 0; !changed && j < run->modules->len; j++)
            if (has_changed(run->modules->pdata[j], latest, verdicts))
                changed = run->modules->pdata[j];
        g_ptr_array_add(changed ? set->stale : set->current, run);
        if (changed)
            g_hash_table_insert(set->changed, run, changed);
    }
}

RunSet *run_set_new(const GPtrArray *databases)
{
    g_autoptr(GHashTable) runs = key_table_new(NULL);
    g_autoptr(GHashTable) commands = key_table_new(NULL);
    for (guint i = 0; i < databases->len; i++)
        collect(databases->pdata[i], runs, commands);

    RunSet *set = g_new(RunSet, 1);
    *set = (RunSet){.current = g_ptr_array_new(),
                    .stale = g_ptr_array_new(),
                    .commands = sorted_values(commands, compare_commands),
                    .changed = g_hash_table_new(NULL, NULL)};
    g_autoptr(GPtrArray) sorted = sorted_values(runs, compare_runs);
    sort_out(set, sorted);
    return set;
}

void run_set_free(RunSet *set)
{
    if (!set)
        return;
    g_ptr_array_unref(set->current);
    g_ptr_array_unref(set->stale);
    g_ptr_array_unref(set->commands);
    g_hash_table_unref(set->changed);
    g_free(set);
}

static char *notice_for(const char *path, const GPtrArray *runs)
{
    GString *notice = g_string_new(NULL);
    g_string_printf(notice, "%s has changed since %u %s, which %s stale and left out", path,
                    runs->len, runs->len == 1 ? "run" : "runs", runs->len == 1 ? "is" : "are");
    g_autoptr(GHashTable) tests = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < runs->len; i++) {
        char *test = ((Run *)runs->pdata[i])->test;
        if (test && g_hash_table_add(tests, test) && g_hash_table_size(tests) <= NAMED_TESTS)
            g_string_append_printf(notice, "%s'%s'",
                                   g_hash_table_size(tests) == 1 ? "; tests: " : ", ", test);
    }
    if (g_hash_table_size(tests) > NAMED_TESTS)
        g_string_append_printf(notice, " and %u more", g_hash_table_size(tests) - NAMED_TESTS);
    return g_string_free(notice, FALSE);
}

char **run_set_notices(const RunSet *set)
{
    g_autoptr(GHashTable) by_path =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GPtrArray) paths = g_ptr_array_new();
    for (guint i = 0; i < set->stale->len; i++) {
        char *path = ((Module *)g_hash_table_lookup(set->changed, set->stale->pdata[i]))->path;
        if (!g_hash_table_contains(by_path, path)) {
            g_hash_table_insert(by_path, path, g_ptr_array_new());
            g_ptr_array_add(paths, path);
        }
        g_ptr_array_add(g_hash_table_lookup(by_path, path), set->stale->pdata[i]);
    }
    char **notices = g_new0(char *, paths->len + 1);
    for (guint i = 0; i < paths->len; i++)
        notices[i] = notice_for(paths->pdata[i], g_hash_table_lookup(by_path, paths->pdata[i]));
    return notices;
}
