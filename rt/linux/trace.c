/* SPDX-License-Identifier: MIT */
/* Each thread's steps go to a ring of its own, which is a slot of the database.
 *
 * A thread takes its ring at its first step. A process has at most MOST_RINGS; after that a new
 * thread takes over the ring of the oldest one that has ended, and goes untraced if all still run.
 *
 * Only a signal handler can write to a ring beside its thread. So a step takes no lock and no
 * system call: one instruction puts it in, a second moves the position on, and a handler that comes
 * between the two does the second itself.
 */
#include "rt/linux/trace.h"

#include <sys/mman.h>
#include <unistd.h>

#include "rt/common/settings.h"
#include "rt/linux/access.h"
#include "rt/linux/guest.h"

enum {
    MOST_RINGS = 64,
    /* Signal handlers may enter join_trace again; so would, without end, a traced `syscall`. */
    MOST_NESTED_JOINS = 4,
};

#define JOIN_PATIENCE_NS INT64_C(40000000000)

#define TEXT_OF(token) #token
#define DIGITS_OF(number) TEXT_OF(number)

static struct {
    uint64_t size; /* of each ring */
    bool bad_setting;
    uint32_t stop_count;
    uint32_t pid;
    /* In a page that the kernel clears in any child, also one that the runtime does not hear of. */
    volatile bool *recording;
    Ring *rings[MOST_RINGS];
    size_t ring_count;
} trace;

static THREAD_LOCAL volatile struct {
    Ring *ring;
    bool joined; /* so without a ring it is not traced */
    bool lent;   /* a child of vfork may be running on this thread's memory */
    uint8_t nested_joins;
} self;

/* In one instruction, which a signal cannot split. No other processor writes here. */
static inline bool replace(volatile uint64_t *word, uint64_t old, uint64_t new)
{
#ifdef __x86_64__
    bool replaced;
    __asm__ volatile("cmpxchgq %3, %1" : "+a"(old), "+m"(*word), "=@ccz"(replaced) : "r"(new));
    return replaced;
#else
    return __atomic_compare_exchange_n(word, &old, new, false, __ATOMIC_RELEASE, __ATOMIC_RELAXED);
#endif
}

static inline void put_step(volatile Ring *ring, uint32_t step)
{
    for (bool done = false; !done;) {
        uint64_t position = ring->next;
        volatile uint64_t *entry = &ring->entries[position % trace.size];
        uint64_t old = *entry;
        bool taken = old && entry_position(old) == (uint32_t)position;
        if (!taken && (ring->next != position || !replace(entry, old, ring_entry(position, step))))
            continue;
        replace(&ring->next, position, position + 1);
        done = !taken;
    }
}

static Ring *oldest_left_ring(void)
{
    Ring *oldest = NULL;
    for (size_t i = 0; i < trace.ring_count; i++)
        if ((!oldest || trace.rings[i]->thread < oldest->thread) &&
            sys_thread_has_ended(trace.pid, trace.rings[i]->tid))
            oldest = trace.rings[i];
    return oldest;
}

static Ring *find_ring(void)
{
    Ring *ring = trace.ring_count < MOST_RINGS ? run_add_ring(ring_bytes(trace.size)) : NULL;
    if (!ring)
        return oldest_left_ring();
    trace.rings[trace.ring_count++] = ring;
    return ring;
}

static void publish(uint64_t *word, uint64_t value)
{
    __atomic_store_n(word, value, __ATOMIC_SEQ_CST);
}

/* The old thread may have been cancelled between the two halves of a step. */
static void hand_over(Ring *ring, uint32_t thread)
{
    publish(&ring->thread, 0);
    publish(&ring->entries[trace.size], thread);
    ring->tid = sys_call(SYS_gettid);
    ring->first = ++ring->next;
    publish(&ring->thread, thread);
}

static void take_ring(void)
{
    if (self.joined || !*trace.recording || !run_is_own())
        return;
    self.joined = true;
    uint32_t thread = run_count_thread();
    Ring *ring = find_ring();
    if (ring)
        hand_over(ring, thread);
    self.ring = ring;
}

/* The wait is bounded, since this thread may hold a lock that the holder of ours needs. */
static __attribute__((noinline)) void join_trace(void)
{
    KEEP_ERRNO;
    if (self.nested_joins == MOST_NESTED_JOINS)
        return;
    self.nested_joins++;
    if (guest_enter_within(JOIN_PATIENCE_NS)) {
        take_ring();
        guest_leave();
    } else {
        self.joined = true;
        if (run_is_own())
            run_count_thread();
    }
    self.nested_joins--;
}

static void record(const TraceLink *link, uint32_t stop)
{
    if (!*trace.recording)
        return;
    if (stop == STOP_AFTER_VFORK || self.lent)
        self.lent = sys_pid() != trace.pid;
    if (stop == STOP_AFTER_VFORK)
        return;
    if (!self.joined)
        join_trace();
    Ring *ring = self.ring;
    if (ring)
        put_step(ring, ((uint32_t)link->first_stop + stop) | (self.lent ? STEP_BORROWED : 0));
}

void trace_read_settings(void)
{
    const char *text = setting(SETTING_TRACE_STEPS);
    uint64_t size = text ? 0 : USUAL_STEPS;
    for (; text && *text >= '0' && *text <= '9' && size <= MOST_STEPS; text++)
        size = size * 10 + (uint64_t)(*text - '0');
    trace.bad_setting = (text && *text) || size < 1 || size > MOST_STEPS;
    trace.size = trace.bad_setting ? USUAL_STEPS : size;
}

static bool start_tracing(void)
{
    bool *page = sys_map(NULL, sys_page_size(), -1, 0);
    if (!page) {
        access_report_loss("a trace", "", errno);
        return false;
    }
    sys_call(SYS_madvise, page, sys_page_size(), MADV_WIPEONFORK);
    *page = true;
    trace.recording = page;
    trace.pid = sys_pid();
    if (trace.bad_setting)
        guest_say(STEPS_VARIABLE " must be a number from 1 to " DIGITS_OF(
            MOST_STEPS) "; keeping " DIGITS_OF(USUAL_STEPS) " steps");
    return true;
}

/* A child that shares its parent's run would give out the same numbers as the parent. */
void trace_number_stops(LoadedModule *module)
{
    if (module->stop_count == 0 || !run_is_own() || (!trace.recording && !start_tracing()))
        return;
    if (module->stop_count > STEP_STOP - trace.stop_count) {
        access_report_loss("the trace of ", module->name, EOVERFLOW);
        return;
    }
    module->first_stop = trace.stop_count + 1;
    trace.stop_count += module->stop_count;
}

/* Steps that did not fit leave a gap in the positions, so they and all before them are lost. */
static void put_early_steps(const LoadedModule *module, Ring *ring)
{
    const EarlySteps *early = module->early;
    uint64_t count = early->count, first = count > EARLY_STEPS ? count - EARLY_STEPS : 0;
    ring->next += first;
    for (uint64_t i = first; i < count; i++) {
        uint32_t stop = module_early_stop(module, early->steps[i % EARLY_STEPS]);
        if (stop)
            put_step(ring, stop | STEP_EARLY);
    }
}

/* The ring is taken at once, while the database is sure to be in reach. The loader runs the ifunc
 * resolvers of the last module first. */
void trace_connect(LoadedModule *modules, size_t count)
{
    for (size_t i = count; i-- > 0;) {
        if (!modules[i].first_stop)
            continue;
        take_ring();
        module_link_units(&modules[i], record);
        if (self.ring && *trace.recording)
            put_early_steps(&modules[i], self.ring);
    }
}

/* This thread's ring gives way to plain memory: a signal handler that forks returns to a step that
 * may be half done. */
static void leave_rings(void)
{
    for (size_t i = 0; i < trace.ring_count; i++) {
        if (trace.rings[i] == self.ring)
            sys_map(trace.rings[i], ring_bytes(trace.size), -1, 0);
        else
            sys_unmap(trace.rings[i], ring_bytes(trace.size));
    }
    trace.ring_count = 0;
    self.ring = NULL;
    self.joined = false;
}

void trace_after_fork(bool own_run)
{
    if (!trace.recording)
        return;
    bool was_traced = self.joined;
    leave_rings();
    trace.pid = sys_pid();
    *trace.recording = own_run;
    if (was_traced)
        take_ring();
}

void trace_note_signal(int signal)
{
    if (self.ring)
        self.ring->signal = signal;
}

void trace_end(const Scratch *modules)
{
    if (!trace.recording)
        return;
    *trace.recording = false;
    FOR_EACH_MODULE (module, *modules)
        if (module->first_stop && module_is_loaded(module))
            module_link_units(module, NULL);
}
