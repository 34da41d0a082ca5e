/* One database from many.
 *
 * Runs are copied, never summed, so merging is the union of sets: order, grouping and repetition
 * make no difference. They are written by start time, each after the tables that it needs, to a
 * new file that is then renamed. An output that exists stays locked until then, and a program that
 * waits for that lock notices the change and records in the new file.
 */
#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "tools/database/contents.h"
#include "tools/database/stale.h"
#include "tools/database/write.h"

typedef struct {
    const char *output;
    int old_fd; /* the output as it was, locked; -1 if there was none */
    struct stat old;
    GPtrArray *databases;
    RunSet *set;
    bool prune;
    Store store;
    Problem problem; /* the first; once it is set, nothing more is written */
} Merge;

static void put(Merge *merge, const Record *record)
{
    if (!merge->problem)
        merge->problem =
            store_append(&merge->store, record->kind, record->key, record->payload, (Span){0});
}

static void put_module(Merge *merge, const ModuleEntry *module)
{
    if (store_has(&merge->store, RECORD_MODULE, module->record->key))
        return;
    for (guint i = 0; i < module->public.units->len; i++) {
        const UnitEntry *unit = module->public.units->pdata[i];
        if (!store_has(&merge->store, RECORD_UNIT, unit->record->key))
            put(merge, unit->record);
    }
    put(merge, module->record);
}

/* The part leaves its old baseline and is given the best one of the new file. */
static void put_part(Merge *merge, Key run, const Part *part)
{
    if (part->module)
        put_module(merge, part->module);
    Scratch words = {0};
    if (!merge->problem)
        merge->problem =
            sparse_xor(&words, part->words, part->baseline)
                ? store_add_part(&merge->store, run, part->header, (Span){words.bytes, words.size})
                : ENOMEM;
    scratch_free(&words);
}

static void put_run(Merge *merge, const RunEntry *run)
{
    for (guint i = 0; i < run->parts->len; i++)
        put_part(merge, run->record->key, &g_array_index(run->parts, Part, i));
    Record record = *run->record;
    g_autofree RunHeader *header = g_memdup2(record.payload.bytes, record.payload.size);
    if (run->public.state == RUN_LIVE)
        header->marks |= MARK_SNAPSHOT;
    record.payload.bytes = (const uint8_t *)header;
    put(merge, &record);
}

static void put_runs(Merge *merge, const GPtrArray *runs)
{
    for (guint i = 0; i < runs->len; i++)
        put_run(merge, runs->pdata[i]);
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

static void put_commands(Merge *merge)
{
    for (guint i = 0; i < merge->set->commands->len; i++) {
        const CommandEntry *command = merge->set->commands->pdata[i];
        if (!merge->prune || !has_run_among(&command->public, merge->set->stale) ||
            has_run_among(&command->public, merge->set->current))
            put(merge, command->record);
    }
}

static int compare_records(gconstpointer a, gconstpointer b)
{
    const Record *left = *(Record *const *)a, *right = *(Record *const *)b;
    uint64_t first[] = {left->kind, left->key.half[0], left->key.half[1], left->check};
    uint64_t second[] = {right->kind, right->key.half[0], right->key.half[1], right->check};
    return memcmp(first, second, sizeof first);
}

/* Records that a later blkflow has added within this version of the format are passed on. */
static void put_unknown_records(Merge *merge)
{
    g_autoptr(GPtrArray) unknown = g_ptr_array_new();
    for (guint i = 0; i < merge->databases->len; i++) {
        GArray *records = ((DatabaseEntry *)merge->databases->pdata[i])->records;
        for (guint j = 0; j < records->len; j++)
            if (g_array_index(records, Record, j).kind > RECORD_SLOT)
                g_ptr_array_add(unknown, &g_array_index(records, Record, j));
    }
    g_ptr_array_sort(unknown, compare_records);
    for (guint i = 0; i < unknown->len; i++)
        if (i == 0 || compare_records(&unknown->pdata[i - 1], &unknown->pdata[i]) != 0)
            put(merge, unknown->pdata[i]);
}

static Problem fill(Merge *merge, int fd)
{
    Problem problem = store_begin(&merge->store, fd, STORE_PATIENCE_NS);
    if (problem)
        return problem;
    if (!merge->prune)
        put_runs(merge, merge->set->stale);
    put_runs(merge, merge->set->current);
    put_commands(merge);
    put_unknown_records(merge);
    store_end(&merge->store);
    if (merge->problem)
        return merge->problem;
    if (merge->old_fd >= 0)
        fchmod(fd, merge->old.st_mode & ACCESSPERMS);
    return fsync(fd) == 0 ? 0 : errno;
}

/* A file that has appeared there meanwhile was never checked. Not all file systems can tell. */
static Problem move_into_place(const Merge *merge, const char *temporary, const char *path)
{
    unsigned flags = merge->old_fd < 0 ? RENAME_NOREPLACE : 0;
    if (renameat2(AT_FDCWD, temporary, AT_FDCWD, path, flags) == 0)
        return 0;
    return (errno == EINVAL || errno == ENOSYS) && rename(temporary, path) == 0 ? 0 : errno;
}

static bool write_output(Merge *merge, GError **error)
{
    /* A symlink stays, and its target is replaced. */
    g_autofree char *target = realpath(merge->output, NULL);
    const char *path = target ? target : merge->output;
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *temporary = g_build_filename(folder, ".blkflow-merge-XXXXXX", NULL);
    int fd = g_mkstemp_full(temporary, O_RDWR | O_CLOEXEC, DEFFILEMODE);
    if (fd < 0)
        return database_fail(error, merge->output, errno);
    Problem problem = fill(merge, fd);
    close(fd);
    if (!problem)
        problem = move_into_place(merge, temporary, path);
    if (problem)
        g_unlink(temporary);
    return !problem || database_fail(error, merge->output, problem);
}

/* Another merge may put its result there while this one waits for the lock. */
static Problem lock_old_output(Merge *merge)
{
    for (int tries = 0; tries < STORE_OPEN_TRIES; tries++) {
        if (merge->old_fd >= 0)
            close(merge->old_fd);
        merge->old_fd = open(merge->output, O_RDWR | O_CLOEXEC | O_NOCTTY | O_NONBLOCK);
        if (merge->old_fd < 0)
            return errno == ENOENT ? 0 : errno;
        Problem problem = store_lock(merge->old_fd, F_WRLCK, STORE_PATIENCE_NS);
        if (problem || fstat(merge->old_fd, &merge->old) != 0)
            return problem ? problem : errno;
        if (!S_ISREG(merge->old.st_mode))
            return PROBLEM_NOT_A_FILE;
        if (merge->old.st_nlink > 0)
            return 0;
    }
    return PROBLEM_LOCKED;
}

static bool is_in_use(const DatabaseEntry *database)
{
    for (guint i = 0; i < database->records->len; i++)
        if (g_array_index(database->records, Record, i).held)
            return true;
    return false;
}

static bool is_old_output(const Merge *merge, const char *path)
{
    struct stat status;
    return merge->old_fd >= 0 && stat(path, &status) == 0 && status.st_dev == merge->old.st_dev &&
           status.st_ino == merge->old.st_ino;
}

/* Reading the old output proves that it is a database, whether or not it is an input. It is read
 * through the descriptor that has the lock, since closing another would end that. */
static bool read_old_output(Merge *merge, char *const *inputs, GError **error)
{
    Problem problem = lock_old_output(merge);
    if (problem)
        return database_fail(error, merge->output, problem);
    if (merge->old_fd < 0)
        return true;
    Database *old = database_read_fd(merge->output, merge->old_fd, error);
    if (!old)
        return false;
    bool in_use = is_in_use((DatabaseEntry *)old), is_input = false;
    for (; *inputs; inputs++)
        is_input |= is_old_output(merge, *inputs);
    if (is_input)
        g_ptr_array_add(merge->databases, old);
    else
        database_free(old);
    if (in_use)
        g_set_error(error, DATABASE_ERROR, EBUSY,
                    "%s: a running program records in it; let that end, or merge to another file",
                    merge->output);
    return !in_use;
}

static bool read_inputs(Merge *merge, char *const *inputs, GError **error)
{
    for (; *inputs; inputs++) {
        if (is_old_output(merge, *inputs))
            continue;
        Database *database = database_read(*inputs, error);
        if (!database)
            return false;
        g_ptr_array_add(merge->databases, database);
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
    Merge merge = {.output = output, .old_fd = -1, .databases = databases, .prune = prune};
    bool done = read_old_output(&merge, inputs, error) && read_inputs(&merge, inputs, error);
    if (done) {
        merge.set = run_set_new(databases);
        collect_messages(&merge, messages);
        done = write_output(&merge, error);
        run_set_free(merge.set);
    }
    if (merge.old_fd >= 0)
        close(merge.old_fd);
    return done;
}
