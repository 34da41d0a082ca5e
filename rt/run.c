/* SPDX-License-Identifier: MIT */
/* The run of this process: one slot with its RunHeader, one over the counters of each module, and
 * one for the steps of each traced thread (trace.c).
 *
 * A process without instrumented modules has no run and touches no file, unless it begins a test
 * (inner.c). Once the slots are mapped, no later step is needed for the counts to survive; the one
 * at exit only makes them compact and gives them a checksum.
 *
 * The parent takes a child's slots before the fork. So a child that is stopped or killed at birth
 * holds no lock, and the parent knows when the child has to share its slots.
 */
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/single_threaded.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "rt/boundary.h"
#include "rt/guest.h"
#include "rt/inner.h"
#include "rt/modules.h"
#include "rt/paths.h"
#include "rt/runtime.h"
#include "rt/trace.h"

enum {
    EXIT_PATIENCE_NS = 200000000,
    KEPT_FD_FLOOR = 512, /* clear of the numbers that a program expects to get */
    /* Slots that are taken through the kept descriptor stay held until the whole family ends. */
    KEPT_FD_USES = 256,
};

/* A run whose slot has been taken. */
typedef struct {
    Key id;
    uint64_t pages;
    size_t size;
} RunSlot;

static struct {
    bool started;
    bool has_tried; /* to begin its run */
    Path path;
    Problem path_problem;
    Scratch test;     /* of the whole process */
    Scratch inner;    /* the inner test in which it was started, or in which it last forked */
    bool among_tests; /* it, or an ancestor, had inner tests by then */
    Key command;
    Key process;      /* zero if it has no recorded ancestor */
    struct stat file; /* the database that the run is in */
    int kept_fd;      /* 0 if none */
    int kept_fd_uses;

    RunHeader *header; /* mapped; NULL while nothing is recorded */
    RunSlot slot;
    int64_t start_ns; /* by the monotonic clock */
    Scratch modules;  /* LoadedModule */

    int child_fd; /* during a fork: holds the child's slots; -1 if it gets none */
    RunSlot child;
} run;

static void set_mark(RunMark mark)
{
    __atomic_fetch_or(&run.header->marks, mark, __ATOMIC_SEQ_CST);
}

bool run_is_own(void)
{
    return run.header && run.header->pid == sys_pid();
}

static bool is_the_database(int fd)
{
    struct stat status;
    return syscall(SYS_fstat, fd, &status) == 0 && status.st_dev == run.file.st_dev &&
           status.st_ino == run.file.st_ino;
}

static int use_kept_fd(void)
{
    if (!run.kept_fd || run.kept_fd_uses >= KEPT_FD_USES || !is_the_database(run.kept_fd))
        return -1;
    run.kept_fd_uses++;
    return (int)syscall(SYS_fcntl, run.kept_fd, F_DUPFD_CLOEXEC, 0);
}

/* Opens the file that the run is in, and never another that has taken its name. */
static Problem reopen(int *fd)
{
    *fd = sys_open(run.path.text, O_RDWR | O_NONBLOCK);
    Problem problem = *fd < 0 ? errno : is_the_database(*fd) ? 0 : PROBLEM_REPLACED;
    if (!problem)
        return 0;
    if (*fd >= 0)
        sys_close(*fd);
    *fd = use_kept_fd();
    return *fd < 0 ? problem : 0;
}

static Problem reopen_store(Store *store, int64_t patience_ns)
{
    int fd;
    Problem problem = reopen(&fd);
    if (problem)
        return problem;
    problem = store_begin(store, fd, patience_ns);
    if (problem)
        sys_close(fd);
    return problem;
}

static Problem claim_part(Store *store, Key id, uint32_t index, const LoadedModule *module,
                          Span counts, uint64_t *pages)
{
    SlotHeader slot = {.holds = RECORD_PART,
                       .size = module->size,
                       .run = id,
                       .part = {.header_size = sizeof slot.part,
                                .kind = PART_COUNTS,
                                .index = index,
                                .first_stop = module->first_stop,
                                .module = module->key,
                                .loaded_ns = module->loaded_ns}};
    Problem problem = slots_claim(store, &slot, counts);
    *pages = slot.pages;
    return problem;
}

static Key first_ancestor(void)
{
    return same_key(run.process, (Key){0}) ? run.slot.id : run.process;
}

static bool describe_run(Scratch *out, Span program, uint32_t part_count)
{
    Span test = span_of(run.inner.size ? &run.inner : &run.test);
    RunMark place = run.inner.size ? MARK_INNER : run.among_tests ? MARK_OUTSIDE : 0;
    RunHeader header = {.header_size = sizeof header,
                        .program_size = program.size,
                        .test_size = test.size,
                        .outer_size = run.inner.size ? run.test.size : 0,
                        .marks = place | (flavour_misses_threads() ? MARK_UNWATCHED : 0),
                        .part_count = part_count,
                        .duration_ns = -1,
                        .command = run.command,
                        .process = first_ancestor()};
    return scratch_add(out, &header, sizeof header) &&
           scratch_add(out, program.bytes, program.size) &&
           scratch_add(out, test.bytes, test.size) &&
           scratch_add(out, run.test.bytes, header.outer_size);
}

static Problem claim_run(Store *store, Span program, uint32_t part_count, RunSlot *claimed)
{
    Scratch content = {0};
    Problem problem = describe_run(&content, program, part_count) ? 0 : ENOMEM;
    SlotHeader slot = {.holds = RECORD_RUN, .size = content.size, .run = key_unique()};
    if (!problem)
        problem = slots_claim(store, &slot, span_of(&content));
    scratch_free(&content);
    *claimed = (RunSlot){slot.run, slot.pages, slot.size};
    return problem;
}

/* Makes the run this process's. Until it has a pid, readers pass it over. */
static Problem enter_run(int fd, RunSlot slot)
{
    RunHeader *header = sys_map(NULL, slot.size, fd, slot.pages);
    if (!header)
        return errno;
    if (run.header)
        sys_unmap(run.header, run.slot.size);
    run.header = header;
    run.slot = slot;
    run.start_ns = sys_time_ns(CLOCK_MONOTONIC);
    header->start_ns = sys_time_ns(CLOCK_REALTIME);
    __atomic_store_n(&header->pid, sys_pid(), __ATOMIC_SEQ_CST);
    return 0;
}

static Problem begin_run(Store *store)
{
    static Path program;
    module_path("", &program);
    RunSlot slot;
    Problem problem =
        claim_run(store, (Span){(const uint8_t *)program.text, strlen(program.text)}, 0, &slot);
    run.file = store->status;
    return problem ? problem : enter_run(store->fd, slot);
}

/* The pages are copied first, since ifunc resolvers count before any constructor runs. */
static Problem attach(Store *store, LoadedModule *module)
{
    uint64_t pages;
    Problem problem = scratch_reserve(&run.modules, sizeof *module) ? 0 : ENOMEM;
    if (!problem)
        problem = module_store(module, store);
    if (!problem)
        trace_number_stops(module);
    if (!problem)
        problem = claim_part(store, run.slot.id, run.header->part_count, module,
                             (Span){module->pages, module->size}, &pages);
    if (problem)
        return problem;
    module->part = run.header->part_count++;
    if (!sys_map(module->pages, module->size, store->fd, pages))
        return errno;
    scratch_add(&run.modules, module, sizeof *module);
    return 0;
}

static Problem attach_all(const Scratch *fresh)
{
    static Store store;
    run.has_tried = true;
    Problem problem = run.path_problem;
    if (!problem)
        problem = run.header ? reopen_store(&store, STORE_PATIENCE_NS)
                             : store_open(&store, run.path.text);
    if (problem)
        return problem;
    slots_settle(&store);
    if (!run.header)
        problem = begin_run(&store);
    FOR_EACH_MODULE (module, *fresh)
        if (!problem && !module->problem)
            problem = attach(&store, module);
    store_close(&store);
    return problem;
}

static void record_modules(const Scratch *fresh)
{
    bool any = false;
    FOR_EACH_MODULE (module, *fresh) {
        if (module->problem)
            guest_complain("", *module->name ? module->name : program_invocation_name,
                           module->problem);
        any |= !module->problem;
    }
    size_t known = run.modules.size;
    Problem problem = any ? attach_all(fresh) : 0;
    if (problem)
        guest_complain("in ", run.path.text, problem);
    if (run.modules.size > known)
        trace_connect((LoadedModule *)(run.modules.bytes + known),
                      (run.modules.size - known) / sizeof(LoadedModule));
}

static Problem map_ring(Store *store, size_t bytes, Ring **ring)
{
    SlotHeader slot = {.holds = RECORD_PART,
                       .size = bytes,
                       .run = run.slot.id,
                       .part = {.header_size = sizeof slot.part,
                                .kind = PART_RING,
                                .index = run.header->part_count}};
    slots_settle(store);
    Problem problem = slots_claim(store, &slot, (Span){0});
    if (problem)
        return problem;
    run.header->part_count++;
    *ring = sys_map(NULL, bytes, store->fd, slot.pages);
    return *ring ? 0 : errno;
}

Ring *run_add_ring(size_t bytes)
{
    static Store store;
    Ring *ring = NULL;
    Problem problem = reopen_store(&store, STORE_PATIENCE_NS);
    if (!problem) {
        problem = map_ring(&store, bytes, &ring);
        store_close(&store);
    }
    if (problem)
        guest_complain("a trace in ", run.path.text, problem);
    return ring;
}

uint32_t run_count_thread(void)
{
    return __atomic_add_fetch(&run.header->thread_count, 1, __ATOMIC_SEQ_CST);
}

static void read_settings(void)
{
    run.path_problem = database_path(&run.path);
    /* Or else whoever starts the program could create files with its owner's rights. */
    if (getauxval(AT_SECURE))
        run.path_problem = PROBLEM_SET_ID;
    const char *test = setting("BLKFLOW_TEST");
    const char *inner = key_setting(INNER_VARIABLE, &run.process);
    if (test ? !scratch_add(&run.test, test, strlen(test))
             : !inner && setting("BLKFLOW_NAME_TESTS") && !add_command_line(&run.test))
        run.path_problem = ENOMEM;
    if (inner && !scratch_add(&run.inner, inner, inner_name(inner).size))
        run.path_problem = ENOMEM;
    run.among_tests = inner;
    key_setting(COMMAND_VARIABLE, &run.command);
    trace_read_settings();
}

static void look_for_threads(void)
{
    if (run.header && !__libc_single_threaded)
        set_mark(MARK_THREADED);
}

void run_announce(void)
{
    KEEP_ERRNO;
    guest_enter();
    bool first = !run.started, was_recorded = run.header;
    if (first)
        read_settings();
    run.started = true;
    Scratch fresh = {0};
    modules_scan(&run.modules, &fresh);
    record_modules(&fresh);
    scratch_free(&fresh);
    look_for_threads();
    if (run.header && !was_recorded)
        faults_arm();
    guest_leave();

    /* These take libc's locks, which a thread that waits for ours may hold. */
    if (first) {
        pthread_atfork(run_before_fork, run_after_fork_in_parent, run_after_fork_in_child);
        flavour_start();
    }
}

bool run_is_recorded(void)
{
    return run.header;
}

/* A harness that is not instrumented has verdicts for what it loads or starts. */
static void begin_without_modules(void)
{
    Problem problem = attach_all(&(Scratch){0});
    if (problem)
        guest_complain("in ", run.path.text, problem);
    else
        faults_arm();
}

/* The limit on the kept descriptor is for those who take slots through it. */
static Problem reopen_to_append(Store *store)
{
    int uses = run.kept_fd_uses;
    run.kept_fd_uses = 0;
    Problem problem = reopen_store(store, STORE_PATIENCE_NS);
    run.kept_fd_uses = uses;
    return problem;
}

/* After a lost boundary the verdict may be that of a later test than the one that is open. */
static void cross(Span test, TestVerdict verdict)
{
    static Store store;
    static Problem problem;
    Crossing crossing = {&store, run.slot.id, run.header, test, problem ? VERDICT_NONE : verdict};
    problem = reopen_to_append(&store);
    if (!problem) {
        problem = inner_cross(&crossing, &run.modules);
        store_close(&store);
    }
    if (problem)
        guest_complain("a test boundary in ", run.path.text, problem);
    if (test.size || run.header->last_boundary)
        inner_publish(first_ancestor(), test);
}

void run_cross(const char *name, TestVerdict verdict)
{
    KEEP_ERRNO;
    Span test = inner_name(name);
    if (test.size && !run.started)
        run_announce();
    guest_enter();
    if (test.size && !run.has_tried)
        begin_without_modules();
    if (run_is_own())
        cross(test, verdict);
    guest_leave();
}

void run_thread_starts(void)
{
    KEEP_ERRNO;
    guest_enter();
    if (run.header)
        set_mark(MARK_THREADED);
    guest_leave();
}

void run_privileges_change(void)
{
    KEEP_ERRNO;
    if (!run_is_own())
        return;
    guest_enter();
    int fd;
    if (!(run.kept_fd && is_the_database(run.kept_fd)) && reopen(&fd) == 0) {
        long kept = syscall(SYS_fcntl, fd, F_DUPFD_CLOEXEC, KEPT_FD_FLOOR);
        run.kept_fd = kept < 0 ? 0 : (int)kept;
        sys_close(fd);
    }
    guest_leave();
}

static Problem claim_for_child(Store *store)
{
    uint32_t part_count = 0;
    FOR_EACH_MODULE (module, run.modules) {
        module->inherited = module_is_loaded(module);
        part_count += module->inherited;
    }
    run.among_tests |= run.header->last_boundary != 0;
    Problem problem = boundary_test(store, run.header, &run.inner);
    Span program = {(const uint8_t *)(run.header + 1), run.header->program_size};
    if (!problem)
        problem = claim_run(store, program, part_count, &run.child);

    uint32_t index = 0;
    FOR_EACH_MODULE (module, run.modules)
        if (!problem && module->inherited)
            problem =
                claim_part(store, run.child.id, index++, module, (Span){0}, &module->child_pages);
    return problem;
}

void run_before_fork(void)
{
    static Store store;
    KEEP_ERRNO;
    guest_enter();
    run.child_fd = -1;
    if (!run.header)
        return;
    if (reopen_store(&store, STORE_PATIENCE_NS) == 0) {
        slots_settle(&store);
        Problem problem = claim_for_child(&store);
        store_end(&store);
        if (problem)
            sys_close(store.fd);
        else
            run.child_fd = store.fd;
    }
    if (run.child_fd < 0)
        set_mark(MARK_SHARED);
}

void run_after_fork_in_parent(void)
{
    KEEP_ERRNO;
    if (run.child_fd >= 0)
        sys_close(run.child_fd);
    guest_leave();
}

static void move_module(LoadedModule *module, uint32_t part)
{
    if (!module_is_loaded(module))
        return;
    if (sys_map(module->pages, module->size, run.child_fd, module->child_pages))
        module->part = part;
    else
        guest_complain("in ", run.path.text, errno);
}

static void move_to_child_slots(void)
{
    run.process = first_ancestor();
    if (enter_run(run.child_fd, run.child) != 0) {
        set_mark(MARK_SHARED);
        return;
    }
    uint32_t index = 0;
    FOR_EACH_MODULE (module, run.modules) {
        module->part = NO_PART;
        if (module->inherited)
            move_module(module, index++);
    }
    if (run.among_tests)
        inner_publish(run.process, span_of(&run.inner));
}

void run_after_fork_in_child(void)
{
    KEEP_ERRNO;
    if (run.child_fd >= 0) {
        move_to_child_slots();
        sys_close(run.child_fd);
    }
    trace_after_fork(run_is_own());
    guest_leave();
}

static void note_end(void)
{
    run.header->duration_ns = sys_time_ns(CLOCK_MONOTONIC) - run.start_ns;
    look_for_threads();
    __atomic_fetch_and(&run.header->marks, ~MARK_UNWATCHED, __ATOMIC_SEQ_CST);
}

void run_dies(int signal, uintptr_t instruction)
{
    KEEP_ERRNO;
    if (!guest_enter_within(EXIT_PATIENCE_NS))
        return;
    if (run_is_own() && !run.header->signal) {
        note_end();
        FOR_EACH_MODULE (module, run.modules) {
            if (instruction >= module->code_start && instruction < module->code_end &&
                module_is_loaded(module)) {
                run.header->fault_address = instruction - module->bias;
                run.header->fault_module = module->key;
            }
        }
        trace_note_signal(signal);
        run.header->signal = signal;
    }
    guest_leave();
}

/* The task folder has a link for each thread, beside the two that every folder has. */
static bool is_only_thread(void)
{
    struct stat tasks;
    return __libc_single_threaded ||
           (syscall(SYS_newfstatat, AT_FDCWD, "/proc/self/task", &tasks, 0) == 0 &&
            tasks.st_nlink == 3);
}

/* exit flushes streams after the last handler, and one from fopencookie runs the program's code. */
static bool has_custom_stream(void)
{
    extern FILE *all_streams __asm__("_IO_list_all");
    for (FILE *stream = all_streams; stream; stream = stream->_chain)
        if (stream->_fileno < 0)
            return true;
    return false;
}

/* Gives up the slots and settles them like anyone else's. Whatever goes wrong here, or whoever
 * still shares them, they keep their counts. */
static void leave_run(void)
{
    static Store store;
    if (reopen_store(&store, EXIT_PATIENCE_NS) != 0)
        return;
    trace_end(&run.modules, true);
    FOR_EACH_MODULE (module, run.modules)
        if (module_is_loaded(module))
            sys_map(module->pages, module->size, -1, 0);
    run.modules.size = 0;
    sys_unmap(run.header, run.slot.size);
    run.header = NULL;
    slots_settle(&store);
    store_close(&store);
}

void run_exits(bool last)
{
    KEEP_ERRNO;
    guest_enter();
    if (run_is_own()) {
        note_end();
        set_mark(MARK_FINISHED);
        if (last && is_only_thread() && !has_custom_stream())
            leave_run();
    } else if (run.header) {
        set_mark(MARK_SHARED);
    }
    guest_leave();
}

void run_unloads(void)
{
    KEEP_ERRNO;
    guest_enter();
    trace_end(&run.modules, is_only_thread());
    guest_leave();
}
