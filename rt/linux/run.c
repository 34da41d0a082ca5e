/* SPDX-License-Identifier: MIT */
/* The run of this process: a seat with its RunHeader, a slot over the counters of each module, and
 * one for the steps of each traced thread (trace.c). run_threads.c adds those of the threads'
 * areas, and run_fork.c gives a child its own run.
 *
 * A process without instrumented modules has no run, unless it begins a test (inner.c). Once the
 * slots are mapped, no later step is needed for the counts to survive, and they go on to the last
 * instruction of the process.
 */
#include "rt/linux/run.h"

#include <errno.h>
#include <linux/sched.h>
#include <string.h>

#include "rt/common/settings.h"
#include "rt/linux/access.h"
#include "rt/linux/areas.h"
#include "rt/linux/coupling.h"
#include "rt/linux/exit_mutex.h"
#include "rt/linux/guest.h"
#include "rt/linux/inner.h"
#include "rt/linux/modules.h"
#include "rt/linux/paths.h"
#include "rt/linux/runtime.h"
#include "rt/linux/seccomp.h"
#include "rt/linux/trace.h"

enum {
    DEATH_PATIENCE_NS = 200000000,
    BEGIN_TRIES = 100
};

Run run;

/* A filter may forbid asking. */
bool run_is_own(void)
{
    if (!run.own.header || run.is_inherited)
        return false;
    uint32_t pid = sys_pid();
    return run.own.header->pid == pid || pid == UINT32_MAX;
}

bool run_is_recorded(void)
{
    return run.own.header;
}

Key run_first_ancestor(void)
{
    return same_key(run.process, (Key){0}) ? run.own.id : run.process;
}

static bool describe_run(Scratch *out, ByteView program)
{
    ByteView test = view_of(run.inner.size ? &run.inner : &run.test);
    RunMark place = run.inner.size ? MARK_INNER : run.among_tests ? MARK_OUTSIDE : 0;
    RunHeader header = {.header_size = sizeof header,
                        .program_size = program.size,
                        .test_size = test.size,
                        .outer_size = run.inner.size ? run.test.size : 0,
                        .pid = sys_pid(),
                        .marks = place | (flavour_misses_threads() ? MARK_UNWATCHED : MARK_APART),
                        .start_ns = sys_time_ns(CLOCK_REALTIME),
                        .duration_ns = -1,
                        .command = run.command,
                        .process = run_first_ancestor()};
    return scratch_add(out, &header, sizeof header) &&
           scratch_add(out, program.bytes, program.size) &&
           scratch_add(out, test.bytes, test.size) &&
           scratch_add(out, run.test.bytes, header.outer_size);
}

void tenancy_give_up(Tenancy *tenancy)
{
    if (tenancy->seat.seat)
        seat_leave(&tenancy->seat);
    lifeline_drop(&tenancy->lifeline);
}

Problem tenancy_take(Store *store, ByteView program, Tenancy *new)
{
    *new = (Tenancy){.lifeline = lifeline_new(run.own.lifeline.line),
                     .id = key_unique(),
                     .start_ns = sys_time_ns(CLOCK_MONOTONIC)};
    Scratch payload = {0};
    Problem problem = describe_run(&payload, program) ? 0 : ENOMEM;
    if (!problem)
        problem = seat_take(store, new->lifeline.line, payload.size, &new->seat);
    if (!problem)
        problem = store_confirm(store);
    if (problem) {
        tenancy_give_up(new);
    } else {
        new->size = payload.size;
        new->header = memcpy(new->seat.seat + 1, payload.bytes, payload.size);
    }
    scratch_free(&payload);
    return problem;
}

void tenancy_publish(Tenancy *new)
{
    exit_mutex_hold(new->seat.seat);
    seat_publish(&new->seat, new->id, new->size);
}

Problem tenancy_add_part(Store *store, Tenancy *tenancy, PartHeader part, size_t size,
                         Filling filling, uint64_t *pages)
{
    part.header_size = sizeof part;
    part.index = tenancy->header->part_count;
    SlotHeader slot = {.holds = RECORD_PART, .size = size, .run = tenancy->id, .part = part};
    Problem problem = seat_add_part(store, &tenancy->seat, &slot, filling);
    *pages = slot.pages;
    if (!problem)
        STORE(tenancy->header->part_count, part.index + 1);
    return problem;
}

PartHeader part_for(const LoadedModule *module)
{
    return (PartHeader){.kind = PART_COUNTS,
                        .first_stop = module->first_stop,
                        .module = module->key,
                        .loaded_ns = module->loaded_ns};
}

static Problem read_names(void)
{
    const char *test = setting(SETTING_TEST);
    const char *inner = key_setting(SETTING_INNER, &run.process);
    run.among_tests = inner;
    key_setting(SETTING_COMMAND, &run.command);
    trace_read_settings();
    run.test.size = run.inner.size = 0;
    bool has_memory = test ? scratch_add(&run.test, test, strlen(test))
                           : inner || !setting(SETTING_NAME_TESTS) || add_command_line(&run.test);
    return has_memory && scratch_add(&run.inner, inner, inner_name(inner).size) ? 0 : ENOMEM;
}

/* After success the store is open. A merge may replace the file until the seat is taken. */
static Problem begin_run(Store **store)
{
    static Path program;
    run.has_tried = true;
    Problem problem = flavour_can_record() ? read_names() : PROBLEM_FOREIGN;
    if (problem)
        return problem;
    module_path("", &program);
    Tenancy new;
    for (int tries = 0; (problem = access_open(store)) == 0; tries++) {
        problem = tenancy_take(
            *store, (ByteView){(const uint8_t *)program.text, strlen(program.text)}, &new);
        if (problem)
            access_close();
        if (problem != PROBLEM_REPLACED || tries == BEGIN_TRIES)
            break;
        access_forget();
    }
    if (problem)
        return problem;
    tenancy_publish(&new);
    run.own = new;
    faults_arm();
    return 0;
}

/* The pages are copied first, since ifunc resolvers count before any constructor runs. */
static Problem attach(Store *store, LoadedModule *module)
{
    uint64_t pages;
    Problem problem = scratch_reserve(&run.modules, sizeof *module) ? 0 : ENOMEM;
    if (!problem)
        problem = module_store(module, store);
    if (problem)
        return problem;
    trace_number_stops(module);
    module->part = run.own.header->part_count;
    problem = tenancy_add_part(store, &run.own, part_for(module), module->size,
                               (Filling){.bytes = module->pages}, &pages);
    if (problem || !sys_map(module->pages, module->size, store->fd, pages))
        return problem ? problem : errno;
    scratch_add(&run.modules, module, sizeof *module);
    module->seen = true;
    if (!areas_add_module(&run.modules))
        areas_recall();
    return 0;
}

static bool is_mapped(uint32_t part)
{
    FOR_EACH_MODULE (module, run.modules)
        if (module->part == part)
            return true;
    return false;
}

static Problem attach_all(const Scratch *fresh)
{
    Store *store;
    Problem problem = !run.own.header ? begin_run(&store)
                      : run_is_own()  ? access_open(&store)
                                      : PROBLEM_SHARED_RUN;
    if (problem)
        return problem;
    seat_settle_parts(store, &run.own.seat, is_mapped);
    FOR_EACH_MODULE (module, *fresh)
        if (!problem && !module->problem)
            problem = attach(store, module);
    access_close();
    return problem;
}

static void record_modules(const Scratch *fresh)
{
    bool any = false;
    FOR_EACH_MODULE (module, *fresh) {
        any |= !module->problem;
        run.has_per_thread |= module->is_per_thread;
    }
    size_t known = run.modules.size;
    Problem problem = any ? attach_all(fresh) : 0;
    if (problem)
        access_report_loss("in ", access_path(), problem);
    FOR_EACH_MODULE (module, *fresh) {
        if (module->problem)
            access_report_loss("", *module->name ? module->name : program_invocation_name,
                               module->problem);
        if (module->is_per_thread && !module->seen)
            areas_recall();
    }
    if (run.modules.size > known)
        trace_connect((LoadedModule *)(run.modules.bytes + known),
                      (run.modules.size - known) / sizeof(LoadedModule));
    FOR_EACH_MODULE (module, *fresh)
        if (module->seen && module->is_coupled)
            coupling_connect(module);
}

Ring *run_add_ring(size_t bytes)
{
    Store *store;
    uint64_t pages;
    Ring *ring = NULL;
    Problem problem = access_open(&store);
    if (!problem) {
        problem = tenancy_add_part(store, &run.own, (PartHeader){.kind = PART_RING}, bytes,
                                   (Filling){0}, &pages);
        if (!problem && !(ring = sys_map(NULL, bytes, store->fd, pages)))
            problem = errno;
        access_close();
    }
    if (problem)
        access_report_loss("a trace in ", access_path(), problem);
    return ring;
}

uint32_t run_count_thread(void)
{
    return __atomic_add_fetch(&run.own.header->thread_count, 1, __ATOMIC_SEQ_CST);
}

void run_starts(void)
{
    KEEP_ERRNO;
    settings_capture();
    seccomp_inherit();
    access_locate();
    run.has_started = true;
}

bool run_has_started(void)
{
    return run.has_started;
}

bool run_is_left_to_other(void)
{
    return !flavour_can_record() && modules_with_note(RUNTIME_NOTE_TYPE) > 1;
}

void run_announce(void)
{
    KEEP_ERRNO;
    run_starts();
    if (modules_with_note(NOTE_TYPE) == 0 || run_is_left_to_other())
        return;
    watch_forks();
    guest_enter();
    Scratch fresh = {0};
    if (!modules_scan(&run.modules, &fresh))
        areas_recall();
    /* If another runtime came first, it can record only if it is of this version. */
    if (!run.has_tried && fresh.size == 0 && modules_with_note(RUNTIME_NOTE_TYPE) == 1)
        access_report_loss("", program_invocation_name, PROBLEM_OTHER_RUNTIME);
    record_modules(&fresh);
    scratch_free(&fresh);
    look_for_threads();
    guest_leave();
}

/* After a lost boundary the verdict may be that of a later test than the one that is open. */
static void cross(ByteView test, TestVerdict verdict)
{
    static Problem problem;
    Transition transition = {.run = run.own.id,
                             .header = run.own.header,
                             .test = test,
                             .verdict = problem ? VERDICT_NONE : verdict};
    problem = access_open(&transition.store);
    if (!problem) {
        problem = inner_cross(&transition, &run.modules);
        access_close();
    }
    if (problem)
        access_report_loss("a test boundary in ", access_path(), problem);
    if (test.size || run.own.header->last_boundary)
        inner_publish(run_first_ancestor(), test);
}

/* A harness that is not instrumented has verdicts for what it loads or starts. */
void run_cross(const char *name, TestVerdict verdict)
{
    KEEP_ERRNO;
    ByteView test = inner_name(name);
    if (test.size && !run.has_tried) {
        run_announce();
        watch_forks();
    }
    guest_enter();
    Problem problem = test.size && !run.has_tried ? attach_all(&(Scratch){0}) : 0;
    if (test.size && run.own.header && !run_is_own())
        problem = PROBLEM_SHARED_RUN;
    if (problem)
        access_report_loss("in ", access_path(), problem);
    if (run_is_own())
        cross(test, verdict);
    guest_leave();
}

void run_clones(long flags)
{
    if (flags & CLONE_NEWNET)
        run_confines(CONFINE_NETWORK);
    if (flags & CLONE_THREAD)
        run_thread_shares();
    else if (run.own.header && !(flags & CLONE_VFORK))
        set_mark(MARK_SHARED);
}

/* A child of vfork would leave its note of the descriptor in its parent's memory. */
void run_confines(Confinement how)
{
    KEEP_ERRNO;
    run_starts();
    guest_enter();
    if (!run.own.header || run.is_inherited || run_is_own())
        access_keep(how);
    guest_leave();
}

static void note_end(void)
{
    int64_t now = sys_time_ns(CLOCK_MONOTONIC);
    run.own.header->duration_ns = now ? now - run.own.start_ns : -1;
    look_for_threads();
    clear_mark(MARK_UNWATCHED);
}

void run_dies(int signal, uintptr_t instruction)
{
    KEEP_ERRNO;
    if (!guest_enter_within(DEATH_PATIENCE_NS))
        return;
    RunHeader *header = run.own.header;
    if (run_is_own() && !header->signal) {
        note_end();
        FOR_EACH_MODULE (module, run.modules) {
            if (instruction >= module->code_start && instruction < module->code_end &&
                module_is_loaded(module)) {
                header->fault_address = instruction - module->bias;
                header->fault_module = module->key;
            }
        }
        trace_note_signal(signal);
        header->signal = signal;
    }
    guest_leave();
}

void run_exits(void)
{
    KEEP_ERRNO;
    const char *unseen = module_unannounced(flavour_misses_libraries());
    if (unseen) {
        run_starts();
        access_report_loss("", unseen, PROBLEM_UNANNOUNCED);
    }
    if (run_is_own()) {
        note_end();
        set_mark(MARK_FINISHED);
    } else if (run.own.header) {
        set_mark(MARK_SHARED);
    }
}

void run_unloads(void)
{
    KEEP_ERRNO;
    guest_enter();
    trace_end(&run.modules);
    coupling_end(&run.modules);
    exit_mutex_unload();
    guest_leave();
}
