/* SPDX-License-Identifier: MIT */
/* A thread may run probes until its last instruction, as in the destructors of its keys. So it
 * holds a robust mutex, and its area is free when the kernel has marked that. This comes before
 * pthread_join returns.
 *
 * Only a thread itself can set its base, so a recall sends it a signal: the one with which glibc
 * makes all threads change their user, and musl cancels one. No function of either blocks it.
 */
#include "rt/linux/areas.h"

#include <linux/futex.h>
#include <signal.h>

#include "rt/linux/bases.h"
#include "rt/linux/exit_mutex.h"
#include "rt/linux/guest.h"

enum {
    MOST_AREAS = 4096,
    MOST_ENTRIES = 8192, /* each is a mapping, of which Linux allows a process 65,530 */
    /* So many are made before one is reused. Otherwise a database's size would turn on whether a
     * short thread ends before the next one starts. */
    FEWEST_AREAS = 4,
    RECALL_SIGNAL = SIGNAL_OF_LIBC + 1,
    RECALL_PAUSE_NS = 100000,
    RECALL_PAUSES = 200
};

struct Area {
    pthread_mutex_t holder;
    intptr_t base;
    uint32_t tid;     /* 0 until the thread has entered it */
    uint64_t threads; /* that have */
    Handover handover;
};

static Area *areas;
static size_t count;
static bool are_recalled;
static bool lacks_robust_lists; /* so the kernel is asked whether a thread lives */

Handover *area_handover(Area *area)
{
    return &area->handover;
}

static bool has_ended(const Area *area, int word)
{
    return word & FUTEX_OWNER_DIED || (lacks_robust_lists && word && word == (int)LOAD(area->tid) &&
                                       sys_thread_has_ended(sys_pid(), word));
}

/* A checker would not know that the old thread's counts came before the new one's. */
Area *area_reuse(void)
{
    size_t known = LOAD(count);
    if (known < FEWEST_AREAS || LOAD(are_recalled) ||
        (lacks_robust_lists && is_checked_for_locks()))
        return NULL;
    for (Area *area = areas; area < areas + known; area++) {
        int word = LOAD(FUTEX_OF(area->holder));
        if (has_ended(area, word) &&
            __atomic_compare_exchange_n(&FUTEX_OF(area->holder), &word, 0, false, __ATOMIC_SEQ_CST,
                                        __ATOMIC_SEQ_CST)) {
            STORE(area->tid, 0);
            return area;
        }
    }
    return NULL;
}

/* A recall sets its flag and then looks for threads, so one of the two sees the other. */
bool area_enter(Area *area)
{
    __atomic_fetch_add(&area->threads, 1, __ATOMIC_SEQ_CST);
    if (lacks_robust_lists)
        STORE(FUTEX_OF(area->holder), (int)sys_call(SYS_gettid));
    else
        exit_mutex_take(&area->holder);
    bool has_entered = base_set(area->base);
    STORE(area->tid, LOAD(FUTEX_OF(area->holder)) & FUTEX_TID_MASK);
    if (LOAD(are_recalled))
        base_set(0);
    return has_entered;
}

void area_release(Area *area)
{
    STORE(FUTEX_OF(area->holder), FUTEX_OWNER_DIED);
}

uint64_t area_rest(const Area *area)
{
    uint64_t threads = area ? LOAD(area->threads) : 0;
    return area && LOAD(FUTEX_OF(area->holder)) & FUTEX_OWNER_DIED ? threads : 0;
}

static Area *area_with(intptr_t base)
{
    for (size_t i = 0, known = LOAD(count); i < known; i++)
        if (areas[i].base == base)
            return &areas[i];
    return NULL;
}

bool areas_are_recalled(void)
{
    return LOAD(are_recalled);
}

bool base_is_foreign(void)
{
    intptr_t base = base_get();
    return base && !area_with(base);
}

bool area_leave(void)
{
    return area_with(base_get()) && base_set(0);
}

/* Whether the limits allow so many areas of these modules. */
static bool can_grow(const Scratch *modules, size_t area_count)
{
    uint64_t entries = 0, bytes = 0;
    FOR_EACH_MODULE (module, *modules)
        if (is_first_entry(module)) {
            entries += area_count;
            bytes += area_count * module->size;
        }
    return area_count <= MOST_AREAS && entries <= MOST_ENTRIES && bytes <= MOST_AREA_BYTES;
}

static bool add_entry(Scratch *modules, size_t index, const Area *area)
{
    LoadedModule entry = ((const LoadedModule *)modules->bytes)[index];
    entry.base = area->base;
    entry.area = area;
    entry.known = NULL;
    entry.first_stop = 0;
    if (!scratch_reserve(modules, sizeof entry) || !base_reserve(&entry))
        return false;
    if (run_add_area_part(&entry))
        return scratch_add(modules, &entry, sizeof entry);
    module_drop(&entry);
    return false;
}

/* After a failure no further one is tried, since each try may leave parts behind. */
Area *area_add(Scratch *modules)
{
    static bool has_failed;
    if (!areas) {
        areas = sys_map(NULL, MOST_AREAS * sizeof *areas, -1, 0);
        lacks_robust_lists = !exit_mutex_works();
    }
    if (!areas || are_recalled || has_failed || !can_grow(modules, count + 1))
        return NULL;
    Area *area = &areas[count];
    *area = (Area){.base = base_find(modules, areas)};
    has_failed = !area->base;
    for (size_t i = 0, known = modules->size / sizeof(LoadedModule); !has_failed && i < known; i++)
        has_failed =
            is_first_entry((LoadedModule *)modules->bytes + i) && !add_entry(modules, i, area);
    if (has_failed)
        return NULL;
    STORE(count, count + 1);
    return area;
}

bool areas_add_module(Scratch *modules)
{
    size_t last = modules->size / sizeof(LoadedModule) - 1;
    if (are_recalled || !((LoadedModule *)modules->bytes)[last].is_per_thread)
        return true;
    bool has_all = can_grow(modules, count);
    for (size_t i = 0; has_all && i < count; i++)
        has_all = add_entry(modules, last, &areas[i]);
    if (has_all)
        base_connect((LoadedModule *)modules->bytes + last);
    return has_all;
}

/* As the kernel has it. */
typedef struct {
    void (*handler)(int, siginfo_t *, void *);
    unsigned long flags;
    void (*restorer)(void);
    uint64_t mask;
} SignalAction;

static SignalAction libc_action;
static int unanswered;

static void on_recall(int signal, siginfo_t *info, void *context)
{
    KEEP_ERRNO;
    if (info->si_code != SI_QUEUE) {
        if (libc_action.flags & SA_SIGINFO)
            libc_action.handler(signal, info, context);
        return;
    }
    area_leave();
    __atomic_fetch_sub(&unanswered, 1, __ATOMIC_SEQ_CST);
}

/* glibc has installed its handler if it has ever started a thread. Where musl has not, the way back
 * from a handler is taken from that of faults. */
static bool catch_recall(void)
{
    sys_call(SYS_rt_sigaction, RECALL_SIGNAL, NULL, &libc_action, sizeof libc_action.mask);
    SignalAction own = libc_action;
#ifdef TARGET_IS_MUSL
    if (!(own.flags & SA_SIGINFO) &&
        sys_call(SYS_rt_sigaction, SIGSEGV, NULL, &own, sizeof own.mask) == 0 && own.restorer)
        own.flags = SA_SIGINFO | SA_RESTART | SA_RESTORER;
#endif
    own.handler = on_recall;
    return own.flags & SA_SIGINFO &&
           sys_call(SYS_rt_sigaction, RECALL_SIGNAL, &own, NULL, sizeof own.mask) == 0;
}

/* A thread that does not answer at once is not running, and takes the signal before it goes on. */
void areas_recall(void)
{
    if (__atomic_exchange_n(&are_recalled, true, __ATOMIC_SEQ_CST) || count == 0)
        return;
    area_leave();
    if (!catch_recall())
        return;
    siginfo_t info = {.si_signo = RECALL_SIGNAL, .si_code = SI_QUEUE};
    for (Area *area = areas; area < areas + count; area++) {
        uint32_t tid = LOAD(area->tid);
        if (tid && tid != (uint32_t)sys_call(SYS_gettid) &&
            sys_call(SYS_rt_tgsigqueueinfo, sys_pid(), tid, RECALL_SIGNAL, &info) == 0)
            __atomic_fetch_add(&unanswered, 1, __ATOMIC_SEQ_CST);
    }
    for (int i = 0; i < RECALL_PAUSES && LOAD(unanswered) > 0; i++)
        sys_sleep_ns(RECALL_PAUSE_NS);
}

/* This thread's pages give way to plain memory: a signal handler that forks returns to a probe that
 * may be half done. */
void areas_after_fork(Scratch *modules)
{
    intptr_t own = count > 0 ? base_get() : 0;
    if (own)
        area_leave();
    size_t kept = 0;
    FOR_EACH_MODULE (module, *modules) {
        if (!module->base) {
            ((LoadedModule *)modules->bytes)[kept++] = *module;
            continue;
        }
        module_drop(module);
        if (module->base == own)
            sys_map(module_words(module), module->size, -1, 0);
    }
    modules->size = kept * sizeof(LoadedModule);
    count = 0;
}
