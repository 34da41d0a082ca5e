/* Duplicate and stale runs; stale.h states the rule.
 *
 * Builds are ordered by when they were loaded, not by when a run began: a daemon of the old build
 * that still forks children does not make the old build the current one.
 */
#include "tools/data/database/stale.h"

#include <string.h>

#include "tools/base/groups.h"
#include "tools/base/sort.h"
#include "tools/base/text.h"
#include "tools/data/database/contents.h"
#include "tools/data/database/replaced.h"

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

int compare_runs(gconstpointer a, gconstpointer b)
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

static int compare_compiled(gconstpointer a, gconstpointer b)
{
    const CompiledFile *left = *(CompiledFile *const *)a, *right = *(CompiledFile *const *)b;
    int order = COMPARE(left->seen_ns, right->seen_ns);
    return order ? order : memcmp(&left->key, &right->key, sizeof left->key);
}

/* A copy of a database may be from before a command's end, or before a late loss. */
static int command_progress(const Command *command)
{
    return 2 * !((const CommandEntry *)command)->is_open + (command->loss != NULL);
}

static void collect_commands(RunSet *set, const Database *database)
{
    EACH (Command, command, database->commands) {
        const Command *other = g_hash_table_lookup(set->by_id, command->id);
        if (!other || command_progress(command) > command_progress(other))
            g_hash_table_insert(set->by_id, command->id, command);
    }
    EACH (Context, context, database->contexts) {
        const ContextHeader *other = run_set_context(set, context->command);
        if (!other || context->header.verdict > other->verdict)
            g_hash_table_insert(set->contexts, context->command, context);
    }
}

static void collect(const Database *database, GHashTable *runs, GHashTable *compiled)
{
    EACH (RunEntry, run, database->runs) {
        const Run *other = g_hash_table_lookup(runs, &run->record->key);
        if (!other || compare_progress(&run->public, other) > 0)
            g_hash_table_insert(runs, (gpointer)&run->record->key, run);
    }
    EACH (CompiledFile, file, database->compiled) {
        const CompiledFile *other = g_hash_table_lookup(compiled, &file->key);
        if (!other || file->seen_ns > other->seen_ns)
            g_hash_table_insert(compiled, &file->key, file);
    }
}

const ContextHeader *run_set_context(const RunSet *set, const uint8_t command[16])
{
    const Context *context = g_hash_table_lookup(set->contexts, command);
    return context ? &context->header : NULL;
}

void run_set_add_loads(const RunSet *set, const GPtrArray *runs, GArray *observations)
{
    g_autoptr(GHashTable) ends = g_hash_table_new(NULL, NULL); /* 1 + the index for each module */
    EACH (const RunEntry, run, runs) {
        const ContextHeader *context = run_set_context(set, run->public.command);
        EACH_ELEMENT (const Part, part, run->parts) {
            if (!part->module || holds_links(part->module))
                continue;
            const Module *module = &part->module->public;
            Observation load = {module, module->path, module->units, part->header.loaded_ns,
                                .origin = context ? context->origin : (Key){{0}}};
            guint end = GPOINTER_TO_UINT(g_hash_table_lookup(ends, module));
            if (!end) {
                g_array_append_val(observations, load);
                g_hash_table_insert(ends, (void *)module, GUINT_TO_POINTER(observations->len));
            } else if (load.seen_ns >= g_array_index(observations, Observation, end - 1).seen_ns) {
                g_array_index(observations, Observation, end - 1) = load;
            }
        }
    }
}

void move_members(GPtrArray *from, GHashTable *members, GPtrArray *to)
{
    guint kept = 0;
    for (guint i = 0; i < from->len; i++)
        if (g_hash_table_contains(members, from->pdata[i]))
            g_ptr_array_add(to, from->pdata[i]);
        else
            from->pdata[kept++] = from->pdata[i];
    g_ptr_array_set_size(from, (gint)kept);
}

void run_set_outdate(RunSet *set, GHashTable *modules)
{
    EACH (Run, run, set->current) {
        for (guint j = run->modules->len; j-- > 0;) {
            if (!g_hash_table_contains(modules, run->modules->pdata[j]))
                continue;
            g_hash_table_insert(set->changed, run, run->modules->pdata[j]);
            if (modules != set->outdated)
                g_hash_table_add(set->outdated, run->modules->pdata[j]);
        }
    }
    move_members(set->current, set->changed, set->stale);
    g_ptr_array_sort(set->stale, compare_runs);
}

/* A file that was only compiled makes no run stale. */
static void judge_builds(RunSet *set, const GArray *more)
{
    g_autoptr(GArray) observations = g_array_new(FALSE, FALSE, sizeof(Observation));
    EACH (const CompiledFile, file, set->compiled) {
        Observation seen = {file, file->path, file->units, file->seen_ns, file->origin};
        g_array_append_val(observations, seen);
    }
    g_autoptr(GHashTable) outdated = find_outdated_builds(observations, set->lineage, set->files);
    move_members(set->compiled, outdated, set->outdated_compiled);
    g_array_set_size(observations, 0);
    if (more)
        g_array_append_vals(observations, more->data, more->len);
    run_set_add_loads(set, set->current, observations);
    set->outdated = find_outdated_builds(observations, set->lineage, set->files);
}

RunSet *run_set_with(const GPtrArray *databases, const GArray *observations)
{
    RunSet *set = g_new(RunSet, 1);
    *set = (RunSet){.stale = g_ptr_array_new(),
                    .replaced = g_ptr_array_new(),
                    .replaced_commands = g_ptr_array_new(),
                    .outdated_compiled = g_ptr_array_new(),
                    .changed = g_hash_table_new(NULL, NULL),
                    .repeated = g_hash_table_new(NULL, NULL),
                    .by_id = key_table_new(NULL),
                    .contexts = key_table_new(NULL),
                    .lineage = lineage_new(databases),
                    .files = unit_files_cache_new()};
    g_autoptr(GHashTable) runs = key_table_new(NULL);
    g_autoptr(GHashTable) compiled = key_table_new(NULL);
    for (guint i = 0; i < databases->len; i++) {
        collect(databases->pdata[i], runs, compiled);
        collect_commands(set, databases->pdata[i]);
    }
    set->current = sorted_values(runs, compare_runs);
    set->commands = sorted_values(set->by_id, compare_commands);
    set->compiled = sorted_values(compiled, compare_compiled);
    judge_builds(set, observations);
    g_autoptr(GHashTable) replaced = find_replaced(set, set->current);
    move_members(set->current, replaced, set->replaced);
    move_members(set->commands, replaced, set->replaced_commands);
    run_set_outdate(set, set->outdated);
    return set;
}

RunSet *run_set_new(const GPtrArray *databases)
{
    return run_set_with(databases, NULL);
}

void run_set_free(RunSet *set)
{
    if (!set)
        return;
    GPtrArray *lists[] = {
        set->current,           set->stale,    set->replaced,         set->commands,
        set->replaced_commands, set->compiled, set->outdated_compiled};
    GHashTable *tables[] = {set->outdated, set->changed, set->repeated, set->by_id,
                            set->contexts, set->files,   set->lineage};
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        g_ptr_array_unref(lists[i]);
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++)
        g_hash_table_unref(tables[i]);
    g_free(set);
}

static char *notice_for(const char *path, const GPtrArray *runs)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) tests = g_ptr_array_new();
    for (guint i = 0; i < runs->len; i++) {
        char *test = ((Run *)runs->pdata[i])->test;
        if (test && g_hash_table_add(seen, test))
            g_ptr_array_add(tests, test);
    }
    g_autofree char *names = names_in_short(tests);
    return g_strdup_printf("%s has changed since %u run%s, which %s stale and left out%s%s", path,
                           runs->len, plural(runs->len), runs->len == 1 ? "is" : "are",
                           *names ? "; tests: " : "", names);
}

char **run_set_notices(const RunSet *set)
{
    g_autoptr(GHashTable) by_path = named_groups_new();
    g_autoptr(GPtrArray) paths = g_ptr_array_new();
    for (guint i = 0; i < set->stale->len; i++) {
        char *path = ((Module *)g_hash_table_lookup(set->changed, set->stale->pdata[i]))->path;
        if (!g_hash_table_contains(by_path, path))
            g_ptr_array_add(paths, path);
        g_ptr_array_add(named_group(by_path, path), set->stale->pdata[i]);
    }
    char **notices = g_new0(char *, paths->len + 1);
    for (guint i = 0; i < paths->len; i++)
        notices[i] = notice_for(paths->pdata[i], g_hash_table_lookup(by_path, paths->pdata[i]));
    return notices;
}
