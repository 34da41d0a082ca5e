/* Threads of each kind that call `step` at once. A scenario that ends prints how often they did. */
#include <aio.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <mqueue.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <threads.h>
#include <time.h>
#include <ucontext.h>
#include <unistd.h>

#include "rt/include/blkflow.h"
#include "testsuite/rt/scenario.h"

#ifdef __x86_64__
#include <asm/prctl.h>
#endif

#ifndef RTLD_DEEPBIND
#define RTLD_DEEPBIND 0 /* musl has none */
#endif

enum {
    STEPS = 300000,
    MOST = 64,
    STACK = 1 << 18
};

static long total;
static pthread_barrier_t barrier;
static sem_t done;
static const char *library;
static int (*volatile work)(int);

__attribute__((noinline)) static int step(int number)
{
    int sign = 1;
    __asm__ volatile("" : : : "memory");
    if (number % 2)
        sign = -1;
    return sign;
}

static void call(int (*function)(int), int count)
{
    for (int i = 0; i < count; i++)
        function(i);
    __atomic_fetch_add(&total, count, __ATOMIC_RELAXED);
}

static void meet(void)
{
    pthread_barrier_wait(&barrier);
}

static void *race(void *unused)
{
    meet();
    call(step, STEPS);
    return unused;
}

static pthread_t threads[MOST];

/* The barrier is for them and the caller. */
static void start(int count, void *(*function)(void *))
{
    pthread_barrier_init(&barrier, NULL, count + 1);
    for (long i = 0; i < count; i++)
        CHECK(pthread_create(&threads[i], NULL, function, (void *)i) == 0);
}

static void join(int count)
{
    for (int i = 0; i < count; i++)
        CHECK(pthread_join(threads[i], NULL) == 0);
}

static void race_with(int count, void *(*function)(void *))
{
    start(count, function);
    function((void *)(long)count);
    join(count);
}

static void many(void)
{
    race_with(MOST, race);
}

static void *race_and_stay(void *unused)
{
    race(unused);
    meet();
    pause();
    return unused;
}

static void stay(void)
{
    start(MOST, race_and_stay);
    race(NULL);
    meet();
    printf("%ld\n", total);
    fflush(stdout);
    pause();
}

static void *step_once(void *unused)
{
    call(step, 1);
    return unused;
}

static void in_eights(void)
{
    for (long left = strtol(library, NULL, 10); left > 0; left -= 8) {
        start(8, step_once);
        join(8);
        pthread_barrier_destroy(&barrier);
    }
}

static int race_in_iso(void *unused)
{
    race(unused);
    return -7;
}

static void iso(void)
{
    thrd_t other;
    int result;
    pthread_barrier_init(&barrier, NULL, 2);
    CHECK(thrd_create(&other, race_in_iso, NULL) == thrd_success);
    race(NULL);
    CHECK(thrd_join(other, &result) == thrd_success && result == -7);
}

static void *have_children(void *unused)
{
    race_with(3, race);
    return unused;
}

static void nested(void)
{
    pthread_t parent;
    CHECK(pthread_create(&parent, NULL, have_children, NULL) == 0);
    call(step, STEPS);
    pthread_join(parent, NULL);
}

/* A key's destructor runs after the thread's function, while later threads look for an area. */
static pthread_key_t key;

static void at_the_end(void *unused)
{
    (void)unused;
    sem_post(&done);
    call(step, STEPS);
}

static void *set_key(void *unused)
{
    pthread_setspecific(key, &key);
    pthread_exit(unused);
}

static void destructors(void)
{
    pthread_key_create(&key, at_the_end);
    for (int i = 0; i < 12; i++) {
        CHECK(pthread_create(&threads[i], NULL, set_key, NULL) == 0);
        sem_wait(&done);
    }
    join(12);
}

static void on_signal(int number)
{
    (void)number;
    call(step, 1);
}

static void *have_mask(void *expected)
{
    sigset_t mask;
    pthread_sigmask(SIG_BLOCK, NULL, &mask);
    for (int number = 1; number < 32; number++)
        CHECK(sigismember(&mask, number) == sigismember(expected, number));
    return NULL;
}

static void start_with_mask(const pthread_attr_t *attributes, sigset_t *expected)
{
    CHECK(pthread_create(&threads[0], attributes, have_mask, expected) == 0);
    join(1);
}

#ifdef __GLIBC__
/* A thread has its creator's, unless its attributes or the default ones have another. */
static void pass_masks_on(void)
{
    static const int spared[] = {SIGSEGV, SIGBUS, SIGFPE,  SIGILL,
                                 SIGTRAP, SIGSYS, SIGKILL, SIGSTOP};
    sigset_t own, most;
    sigemptyset(&own);
    sigaddset(&own, SIGUSR2);
    pthread_sigmask(SIG_SETMASK, &own, NULL);
    sigfillset(&most);
    for (size_t i = 0; i < sizeof spared / sizeof *spared; i++)
        sigdelset(&most, spared[i]);
    pthread_attr_t plain, masked;
    pthread_attr_init(&plain);
    pthread_attr_init(&masked);
    pthread_attr_setsigmask_np(&masked, &most);
    start_with_mask(NULL, &own);
    start_with_mask(&masked, &most);
    CHECK(pthread_setattr_default_np(&masked) == 0);
    start_with_mask(NULL, &most);
    start_with_mask(&plain, &own);
    CHECK(pthread_setattr_default_np(&plain) == 0);
    have_mask(&own);
}
#else
static void pass_masks_on(void)
{
    sigset_t own;
    sigemptyset(&own);
    sigaddset(&own, SIGUSR2);
    pthread_sigmask(SIG_SETMASK, &own, NULL);
    start_with_mask(NULL, &own);
}
#endif

static void signals(void)
{
    signal(SIGUSR1, on_signal);
    pass_masks_on();
    start(2, race);
    meet();
    for (int i = 0; i < 20000; i++)
        pthread_kill(threads[i % 2], SIGUSR1);
    join(2);
}

#ifdef __GLIBC__
/* The coroutine makes its steps in one frame, by turns in each thread, while the other makes its
 * own. */
static ucontext_t coroutine, hosts[2];
static volatile long host;

static void resume_elsewhere(void)
{
    for (;;) {
        call(step, STEPS / 10);
        swapcontext(&coroutine, &hosts[host]);
    }
}

static void *take_turns(void *own)
{
    for (long turn = 0; turn < 20; turn++) {
        meet();
        if (turn % 2 == (long)own)
            swapcontext(&hosts[host = (long)own], &coroutine);
        else
            call(step, STEPS / 10);
    }
    return NULL;
}

static void coroutines(void)
{
    static char stack[STACK];
    getcontext(&coroutine);
    coroutine.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
    makecontext(&coroutine, resume_elsewhere, 0);
    race_with(1, take_turns);
}
#endif

/* Each child has threads too, but for qemu, which then fails an assertion of its own. */
static void *fork_midway(void *unused)
{
    race(unused);
    pid_t child = fork();
    if (child == 0) {
        if (getenv("EMULATOR"))
            call(step, 3 * STEPS);
        else
            race_with(2, race);
        _exit(0);
    }
    int status;
    CHECK(waitpid(child, &status, 0) == child && status == 0);
    __atomic_fetch_add(&total, 3L * STEPS, __ATOMIC_RELAXED);
    return unused;
}

static void forks(void)
{
    race_with(3, fork_midway);
}

static void *race_in_each_test(void *unused)
{
    race(unused);
    meet();
    meet();
    call(step, 1);
    meet();
    return unused;
}

static void inner_tests(void)
{
    blkflow_test_begin("begins");
    start(3, race_in_each_test);
    meet();
    meet();
    blkflow_test_begin("goes on");
    meet();
    meet();
    join(3);
    blkflow_test_begin("rests");
    blkflow_test_begin("reuses");
    race_with(5, race);
    blkflow_test_begin("rests");
    blkflow_test_begin("reuses once more");
    race_with(5, race);
    blkflow_test_end(BLKFLOW_PASSED);
}

static void *load(void *(*opener)(const char *))
{
    void *handle = opener(library);
    CHECK(handle);
    work = (int (*)(int))dlsym(handle, "work");
    return handle;
}

static void *open_plainly(const char *name)
{
    return dlopen(name, RTLD_NOW);
}

static void *(*opener)(const char *) = open_plainly;
static int loads = 1;

/* With all signals blocked, no handler of the runtime's can help. */
static void *use_library(void *own)
{
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, NULL);
    for (int i = 0; i < loads; i++) {
        meet();
        void *handle = own ? NULL : load(opener);
        meet();
        call(work, STEPS);
        meet();
        if (handle)
            dlclose(handle);
    }
    return NULL;
}

static void loading(void)
{
    loads = 3;
    race_with(3, use_library);
}

#ifdef __GLIBC__
static void *open_apart(const char *name)
{
    return dlmopen(LM_ID_NEWLM, name, RTLD_NOW);
}

static void namespace(void)
{
    opener = open_apart;
    race_with(3, use_library);
}
#endif

static void forbid_opening(void)
{
    CHECK(setrlimit(RLIMIT_NOFILE, &(struct rlimit){3, 3}) == 0);
}

static void no_access(void)
{
    forbid_opening();
    race_with(3, race);
}

#ifdef __x86_64__
/* Takes all the addresses at which this thread would count in a library. */
static void *open_in_a_crowd(const char *name)
{
    unsigned long base, here = (unsigned long)dlsym(RTLD_DEFAULT, "getpid") & -4096UL;
    const unsigned long reach = 1UL << 30;
    __asm__ volatile("rdgsbase %0" : "=r"(base));
    for (unsigned long at = here - reach; at < here + reach; at += 1 << 20)
        (void)mmap((void *)(at + base), 1 << 20, PROT_NONE,
                   MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0);
    return open_plainly(name);
}

static void no_addresses(void)
{
    opener = open_in_a_crowd;
    race_with(3, use_library);
    CHECK(setuid(getuid()) == 0);
}
#endif

static void *open_deeply(const char *name)
{
    return dlopen(name, RTLD_NOW | RTLD_DEEPBIND);
}

static void deep_binding(void)
{
    void (*run)(void *(*)(void *)) =
        (void (*)(void *(*)(void *)))dlsym(open_deeply(library), "run_two");
    pthread_barrier_init(&barrier, NULL, 2);
    run(race);
}

static void in_library(void)
{
    void (*run)(void *(*)(void *)) =
        (void (*)(void *(*)(void *)))dlsym(open_plainly(library), "run_two");
    pthread_barrier_init(&barrier, NULL, 2);
    run(race);
}

static void *call_work(void *unused)
{
    call(work, 1);
    return unused;
}

/* The linked runtime does not hear of this library, so no area has pages for it. */
static void stranger(void)
{
    load(open_deeply);
    start(1, call_work);
    join(1);
    call(step, 1);
}

static void *work_later(void *unused)
{
    meet();
    meet();
    return call_work(unused);
}

/* The disk fills up before the thread has touched its pages for the library. */
static void full_disk(void)
{
    load(open_plainly);
    start(1, work_later);
    meet();
    CHECK(system("./fill") == 0); /* NOLINT(cert-env33-c) */
    meet();
    join(1);
    blkflow_test_begin("too late");
}

static void (*crash)(void);

static void *step_and_crash(void *unused)
{
    call(step, 7);
    crash();
    return unused;
}

static void crash_in_thread(void (*how)(void))
{
    crash = how;
    start(1, step_and_crash);
    join(1);
}

static void write_past_all_addresses(void)
{
    *(volatile int *)(uintptr_t)UINT64_C(0xdeadbeeffffffee0) = 1;
}

static void wild_address(void)
{
    crash_in_thread(write_past_all_addresses);
}

/* It starts with the byte of the prefix for %gs. */
static void call_a_text(void)
{
    static char text[] __attribute__((aligned(4))) = "error";
    ((void (*)(void))(void *)text)();
}

static void wild_call(void)
{
    crash_in_thread(call_a_text);
}

static void call_nothing(void)
{
    work(0);
}

static void null_call(void)
{
    crash_in_thread(call_nothing);
}

#ifdef __x86_64__
static void halt(void)
{
    __asm__ volatile("hlt");
}

static void privileged(void)
{
    crash_in_thread(halt);
}

/* Where a probe of this thread's would write, if `total` were a counter. */
static void write_at_the_base(void)
{
    unsigned long base;
    CHECK(syscall(SYS_arch_prctl, ARCH_GET_GS, &base) == 0 && base);
    *(volatile long *)((unsigned long)&total + base) = 1;
}

static void like_a_probe(void)
{
    crash_in_thread(write_at_the_base);
}
#endif

#ifdef NOTIFIED
static void on_notice(union sigval value)
{
    CHECK(value.sival_int == 42);
    race(NULL);
    sem_post(&done);
}

static struct sigevent notice = {
    .sigev_notify = SIGEV_THREAD, .sigev_notify_function = on_notice, .sigev_value.sival_int = 42};

static void race_with_notices(int count)
{
    race(NULL);
    while (count-- > 0)
        sem_wait(&done);
}

static void timers(void)
{
    pthread_barrier_init(&barrier, NULL, 4);
    for (int i = 0; i < 3; i++) {
        timer_t timer;
        CHECK(timer_create(CLOCK_MONOTONIC, &notice, &timer) == 0);
        timer_settime(timer, 0, &(struct itimerspec){.it_value.tv_nsec = 1}, NULL);
    }
    race_with_notices(3);
}

static void queue(void)
{
    char name[32];
    snprintf(name, sizeof name, "/blkflow-%d", getpid());
    mqd_t messages = mq_open(name, O_CREAT | O_RDWR, 0600, NULL);
    if (messages < 0)
        exit(77);
    mq_unlink(name);
    pthread_barrier_init(&barrier, NULL, 2);
    CHECK(mq_notify(messages, &notice) == 0 && mq_send(messages, "", 1, 0) == 0);
    race_with_notices(1);
}

static void asynchronous(void)
{
    char byte;
    struct aiocb request = {.aio_fildes = open("/dev/zero", O_RDONLY),
                            .aio_buf = &byte,
                            .aio_nbytes = 1,
                            .aio_sigevent = notice};
    pthread_barrier_init(&barrier, NULL, 2);
    CHECK(aio_read(&request) == 0);
    race_with_notices(1);
}
#endif

int main(int argc, char **argv)
{
    static const Scenario scenarios[] = {
        {"many", many},
        {"stay", stay},
        {"in_eights", in_eights},
        {"iso", iso},
        {"nested", nested},
        {"destructors", destructors},
        {"signals", signals},
        {"forks", forks},
        {"inner_tests", inner_tests},
        {"loading", loading},
        {"no_access", no_access},
        {"deep_binding", deep_binding},
        {"in_library", in_library},
        {"stranger", stranger},
        {"full_disk", full_disk},
        {"wild_address", wild_address},
        {"wild_call", wild_call},
        {"null_call", null_call},
#ifdef __GLIBC__
        {"coroutines", coroutines},
        {"namespace", namespace},
#endif
#ifdef __x86_64__
        {"no_addresses", no_addresses},
        {"privileged", privileged},
        {"like_a_probe", like_a_probe},
#endif
#ifdef NOTIFIED
        {"timers", timers},
        {"queue", queue},
        {"asynchronous", asynchronous},
#endif
        {NULL, NULL},
    };
    library = argv[argc - 1];
    sem_init(&done, 0, 0);
    play(scenarios, argv[1]);
    CHECK(total > 0);
    printf("%ld\n", total);
    return 0;
}
