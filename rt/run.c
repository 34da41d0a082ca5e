/* SPDX-License-Identifier: MIT */
/* The run of this process: one slot with its RunHeader, one over the counters of each module, and
 * one for the steps of each traced thread (trace.c).
 *
 * A process without instrumented modules has no run and touches no file. Once the slots are
 * mapped, no later step is needed for the counts to survive; the one at exit only makes them
 * compact and gives them a checksum.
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

#include "rt/guest.h"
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
    Path path;
    Problem path_problem;
    Scratch test;
    Key command;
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

static Problem claim_run(Store *store, const RunHeader *header, RunSlot *claimed)
{
    SlotHeader slot = {.holds = RECORD_RUN,
                       .size = sizeof *header + header->program_size + header->test_size,
                       .run = key_unique()};
    Problem problem = slots_claim(store, &slot, (Span){(const uint8_t *)header, slot.size});
    *claimed = (RunSlot){slot.run, slot.pages, slot.size};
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

static RunHeader blank_header(size_t program_size, size_t test_size)
{
    return (RunHeader){.header_size = sizeof(RunHeader),
                       .program_size = program_size,
                       .test_size = test_size,
                       .marks = flavour_misses_threads() ? MARK_UNWATCHED : 0,
                       .duration_ns = -1,
                       .command = run.command};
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
    RunHeader header = blank_header(strlen(program.text), run.test.size);
    Scratch content = {0};
    RunSlot slot;
    Problem problem = ENOMEM;
    if (scratch_add(&content, &header, sizeof header) &&
        scratch_add(&content, program.text, header.program_size) &&
        scratch_add(&content, run.test.bytes, run.test.size))
        problem = claim_run(store, (const RunHeader *)content.bytes, &slot);
    scratch_free(&content);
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
    run.header->part_count++;
    if (!sys_map(module->pages, module->size, store->fd, pages))
        return errno;
    scratch_add(&run.modules, module, sizeof *module);
    return 0;
}

static Problem attach_all(const Scratch *fresh)
{
    static Store store;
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
    if (test ? !scratch_add(&run.test, test, strlen(test))
             : setting("BLKFLOW_NAME_TESTS") && !add_command_line(&run.test))
        run.path_problem = ENOMEM;
    run.command = command_key();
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
    RunHeader header = blank_header(run.header->program_size, run.header->test_size);
    FOR_EACH_MODULE (module, run.modules) {
        module->inherited = module_is_loaded(module);
        header.part_count += module->inherited;
    }
    Scratch content = {0};
    Problem problem = ENOMEM;
    if (scratch_add(&content, &header, sizeof header) &&
        scratch_add(&content, run.header + 1, run.slot.size - sizeof header))
        problem = claim_run(store, (const RunHeader *)content.bytes, &run.child);
    scratch_free(&content);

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

static void move_to_child_slots(void)
{
    if (enter_run(run.child_fd, run.child) != 0) {
        set_mark(MARK_SHARED);
        return;
    }
    FOR_EACH_MODULE (module, run.modules)
        if (module->inherited && module_is_loaded(module) &&
            !sys_map(module->pages, module->size, run.child_fd, module->child_pages))
            guest_complain("in ", run.path.text, errno);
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
