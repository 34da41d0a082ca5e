/* One database from many.
 *
 * Runs are copied, never summed, so merging is the union of sets: order, grouping and repetition
 * make no difference. They are written by start time, each after the tables that it needs.
 */
#include "tools/database/rewrite.h"
#include "tools/database/stale.h"
#include "tools/database/write.h"

typedef struct {
    GPtrArray *databases;
    RunSet *set;
    bool prune;
} Merge;

static void put_runs(Rewrite *rewrite, const GPtrArray *runs)
{
    for (guint i = 0; i < runs->len; i++)
        rewrite_run(rewrite, runs->pdata[i]);
}

/* Whether one of `runs`, which are sorted by start time, began under the command. */
static bool has_run_among(const Command *command, const GPtrArray *runs)
{
    guint low = 0, high = runs->len;
    while (low < high) {
        guint middle = low + (high - low) / 2;
        if (((const Run *)runs->pdata[middle])->start_ns < command->start_ns)
            low = middle + 1;
        else
            high = middle;
    }
    for (; low < runs->len; low++) {
        const Run *run = runs->pdata[low];
        if ((uint64_t)run->start_ns - (uint64_t)command->start_ns > (uint64_t)command->duration_ns)
            break;
        if (!command->test || g_strcmp0(run->test, command->test) == 0)
            return true;
    }
    return false;
}

static void fill(Rewrite *rewrite, void *data)
{
    const Merge *merge = data;
    if (!merge->prune)
        put_runs(rewrite, merge->set->stale);
    put_runs(rewrite, merge->set->current);
    for (guint i = 0; i < merge->set->commands->len; i++) {
        const CommandEntry *command = merge->set->commands->pdata[i];
        if (!merge->prune || !has_run_among(&command->public, merge->set->stale) ||
            has_run_among(&command->public, merge->set->current))
            rewrite_record(rewrite, command->record);
    }
    rewrite_unknown_records(rewrite, merge->databases);
}

static bool is_old_output(const Rewrite *rewrite, const char *path)
{
    struct stat status;
    return rewrite->old_fd >= 0 && stat(path, &status) == 0 &&
           status.st_dev == rewrite->status.st_dev && status.st_ino == rewrite->status.st_ino;
}

static bool read_inputs(Rewrite *rewrite, char *const *inputs, GPtrArray *databases, GError **error)
{
    for (; *inputs; inputs++) {
        bool is_output = is_old_output(rewrite, *inputs);
        Database *database =
            is_output ? g_steal_pointer(&rewrite->old) : database_read(*inputs, error);
        if (database)
            g_ptr_array_add(databases, database);
        else if (!is_output)
            return false;
    }
    return true;
}

static void collect_messages(const Merge *merge, GPtrArray *messages)
{
    for (guint i = 0; i < merge->databases->len; i++) {
        GPtrArray *warnings = ((Database *)merge->databases->pdata[i])->warnings;
        for (guint j = 0; j < warnings->len; j++)
            g_ptr_array_add(messages, g_strdup(warnings->pdata[j]));
    }
    g_auto(GStrv) notices = run_set_notices(merge->set);
    for (char **notice = notices; merge->prune && *notice; notice++)
        g_ptr_array_add(messages, g_strdup(*notice));
}

bool database_merge(const char *output, char *const *inputs, bool prune, GPtrArray *messages,
                    GError **error)
{
    g_autoptr(GPtrArray) databases = g_ptr_array_new_with_free_func((GDestroyNotify)database_free);
    Rewrite rewrite;
    bool done =
        rewrite_begin(&rewrite, output, error) && read_inputs(&rewrite, inputs, databases, error);
    if (done) {
        g_autoptr(RunSet) set = run_set_new(databases);
        Merge merge = {databases, set, prune};
        collect_messages(&merge, messages);
        done = rewrite_commit(&rewrite, fill, &merge, error);
    }
    rewrite_end(&rewrite);
    return done;
}
