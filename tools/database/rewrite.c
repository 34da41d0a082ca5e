#include "tools/database/rewrite.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void rewrite_record(Rewrite *rewrite, const Record *record)
{
    if (!rewrite->problem)
        rewrite->problem =
            store_append(&rewrite->store, record->kind, record->key, record->payload, (Span){0});
}

static void put_module(Rewrite *rewrite, const ModuleEntry *module)
{
    if (store_has(&rewrite->store, RECORD_MODULE, module->record->key))
        return;
    for (guint i = 0; i < module->public.units->len; i++) {
        const UnitEntry *unit = module->public.units->pdata[i];
        if (!store_has(&rewrite->store, RECORD_UNIT, unit->record->key))
            rewrite_record(rewrite, unit->record);
    }
    rewrite_record(rewrite, module->record);
}

/* The part leaves its old baseline and is given the best one of the new file. */
void rewrite_part(Rewrite *rewrite, Key run, const Part *part)
{
    if (part->module)
        put_module(rewrite, part->module);
    Scratch words = {0};
    if (!rewrite->problem)
        rewrite->problem = sparse_xor(&words, part->words, part->baseline)
                               ? store_add_part(&rewrite->store, run, part->header,
                                                (Span){words.bytes, words.size})
                               : ENOMEM;
    scratch_free(&words);
}

void rewrite_run(Rewrite *rewrite, const RunEntry *run)
{
    for (guint i = 0; i < run->parts->len; i++)
        rewrite_part(rewrite, run->record->key, &g_array_index(run->parts, Part, i));
    Record record = *run->record;
    g_autofree RunHeader *header = g_memdup2(record.payload.bytes, record.payload.size);
    if (run->public.state == RUN_LIVE)
        header->marks |= MARK_SNAPSHOT;
    record.payload.bytes = (const uint8_t *)header;
    rewrite_record(rewrite, &record);
}

static int compare_records(gconstpointer a, gconstpointer b)
{
    const Record *left = *(Record *const *)a, *right = *(Record *const *)b;
    uint64_t first[] = {left->kind, left->key.half[0], left->key.half[1], left->check};
    uint64_t second[] = {right->kind, right->key.half[0], right->key.half[1], right->check};
    return memcmp(first, second, sizeof first);
}

void rewrite_unknown_records(Rewrite *rewrite, const GPtrArray *databases)
{
    g_autoptr(GPtrArray) unknown = g_ptr_array_new();
    for (guint i = 0; i < databases->len; i++) {
        GArray *records = ((DatabaseEntry *)databases->pdata[i])->records;
        for (guint j = 0; j < records->len; j++)
            if (g_array_index(records, Record, j).kind > RECORD_SLOT)
                g_ptr_array_add(unknown, &g_array_index(records, Record, j));
    }
    g_ptr_array_sort(unknown, compare_records);
    for (guint i = 0; i < unknown->len; i++)
        if (i == 0 || compare_records(&unknown->pdata[i - 1], &unknown->pdata[i]) != 0)
            rewrite_record(rewrite, unknown->pdata[i]);
}

static Problem complete(Rewrite *rewrite, int fd)
{
    store_end(&rewrite->store);
    if (rewrite->problem)
        return rewrite->problem;
    if (rewrite->old_fd >= 0)
        fchmod(fd, rewrite->status.st_mode & ACCESSPERMS);
    return fsync(fd) == 0 ? 0 : errno;
}

/* A file that has appeared there meanwhile was never checked. Not all file systems can tell. */
static Problem move_into_place(const Rewrite *rewrite, const char *temporary, const char *path)
{
    unsigned flags = rewrite->old_fd < 0 ? RENAME_NOREPLACE : 0;
    if (renameat2(AT_FDCWD, temporary, AT_FDCWD, path, flags) == 0)
        return 0;
    return (errno == EINVAL || errno == ENOSYS) && rename(temporary, path) == 0 ? 0 : errno;
}

bool rewrite_commit(Rewrite *rewrite, void (*fill)(Rewrite *rewrite, void *data), void *data,
                    GError **error)
{
    /* A symlink stays, and its target is replaced. */
    g_autofree char *target = realpath(rewrite->output, NULL);
    const char *path = target ? target : rewrite->output;
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *temporary = g_build_filename(folder, ".blkflow-merge-XXXXXX", NULL);
    int fd = g_mkstemp_full(temporary, O_RDWR | O_CLOEXEC, DEFFILEMODE);
    if (fd < 0)
        return database_fail(error, rewrite->output, errno);
    Problem problem = store_begin(&rewrite->store, fd, STORE_PATIENCE_NS);
    if (!problem) {
        fill(rewrite, data);
        problem = complete(rewrite, fd);
    }
    close(fd);
    if (!problem)
        problem = move_into_place(rewrite, temporary, path);
    if (problem)
        g_unlink(temporary);
    return !problem || database_fail(error, rewrite->output, problem);
}

/* Another rewrite may put its result there while this one waits for the lock. */
static Problem lock_old_output(Rewrite *rewrite)
{
    for (int tries = 0; tries < STORE_OPEN_TRIES; tries++) {
        if (rewrite->old_fd >= 0)
            close(rewrite->old_fd);
        rewrite->old_fd = open(rewrite->output, O_RDWR | O_CLOEXEC | O_NOCTTY | O_NONBLOCK);
        if (rewrite->old_fd < 0)
            return errno == ENOENT ? 0 : errno;
        Problem problem = store_lock(rewrite->old_fd, F_WRLCK, STORE_PATIENCE_NS);
        if (problem || fstat(rewrite->old_fd, &rewrite->status) != 0)
            return problem ? problem : errno;
        if (!S_ISREG(rewrite->status.st_mode))
            return PROBLEM_NOT_A_FILE;
        if (rewrite->status.st_nlink > 0)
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

/* The old output is read through the descriptor that has the lock, since closing another would end
 * that. */
bool rewrite_begin(Rewrite *rewrite, const char *output, GError **error)
{
    *rewrite = (Rewrite){.output = output, .old_fd = -1};
    Problem problem = lock_old_output(rewrite);
    if (problem)
        return database_fail(error, output, problem);
    if (rewrite->old_fd < 0)
        return true;
    rewrite->old = database_read_fd(output, rewrite->old_fd, error);
    if (!rewrite->old || !is_in_use((DatabaseEntry *)rewrite->old))
        return rewrite->old != NULL;
    g_set_error(error, DATABASE_ERROR, EBUSY,
                "%s: a running program records in it; let that end, or merge to another file",
                output);
    return false;
}

void rewrite_end(Rewrite *rewrite)
{
    database_free(rewrite->old);
    if (rewrite->old_fd >= 0)
        close(rewrite->old_fd);
}
