#include "tools/base/parallel.h"

#include <sched.h>

#include "tools/base/progress.h"

typedef struct {
    GFunc work;
    void *data;
    const char *step;
    GMutex lock;
    guint done, total;
} Job;

static void do_piece(void *piece, void *data)
{
    Job *job = data;
    job->work(piece, job->data);
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&job->lock);
    if (job->step)
        show_progress(job->step, ++job->done, job->total);
}

/* A container may be given few of the machine's cores, which older GLibs do not heed. */
static int usable_cores(void)
{
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores)
                                                           : (int)g_get_num_processors();
}

void run_parallel(const GPtrArray *pieces, GFunc work, void *data, const char *step)
{
    Job job = {work, data, step, .total = pieces->len};
    g_mutex_init(&job.lock);
    GThreadPool *pool = g_thread_pool_new(do_piece, &job, usable_cores(), false, NULL);
    for (guint i = 0; i < pieces->len; i++)
        g_thread_pool_push(pool, pieces->pdata[i], NULL);
    g_thread_pool_free(pool, false, true);
    g_mutex_clear(&job.lock);
}
