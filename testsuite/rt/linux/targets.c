/* What a runtime does through the kernel, on any target. A scenario prints how often its processes
 * have called `hit`. */
#include <errno.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include "testsuite/rt/scenario.h"

static char **arguments;

__attribute__((noinline)) static void hit(void)
{
    __asm__ volatile("" : : : "memory");
}

static void hits(long count)
{
    while (count-- > 0)
        hit();
}

static void reap(void)
{
    for (int status; wait(&status) > 0;)
        CHECK(status == 0);
}

/* Each takes a seat while the earlier ones are counting in theirs. */
static void crowd(void)
{
    int gate[2];
    char byte;
    CHECK(pipe(gate) == 0);
    for (int i = 1; i <= 20; i++)
        if (fork() == 0) {
            close(gate[1]);
            hits(i);
            CHECK(read(gate[0], &byte, 1) == 0);
            hits(1000);
            _exit(0);
        }
    close(gate[1]);
    reap();
    puts("20210");
}

static void turns(void)
{
    for (int i = 0; i < 100; i++) {
        if (fork() == 0) {
            hit();
            exit(0);
        }
        reap();
    }
    puts("100");
}

static volatile sig_atomic_t ticks;

static void tick(int number)
{
    (void)number;
    hit();
    ticks++;
}

static void interrupted(void)
{
    long count = 0;
    signal(SIGALRM, tick);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 200}, {0, 200}}, NULL);
    for (; ticks < 500; count++)
        hit();
    signal(SIGALRM, SIG_IGN);
    printf("%ld\n", count + ticks);
}

static int hit_once(void *unused)
{
    hit();
    return unused != NULL;
}

static void cloned(void)
{
    static char stack[1 << 16] __attribute__((aligned(16)));
    CHECK(clone(hit_once, stack + sizeof stack, CLONE_THREAD, NULL) == -1 && errno == EINVAL);
    CHECK(clone(hit_once, stack + sizeof stack, SIGCHLD, NULL) > 0);
    reap();
    puts("1");
}

static int *volatile nowhere;

static void fault(void)
{
    hits(3);
    *nowhere = 1; /* here */
    hits(3);
}

static void aborts(void)
{
    hits(3);
    abort();
}

static void killed(void)
{
    hits(3);
    raise(SIGKILL);
}

static void becomes(void)
{
    hits(3);
    execv(arguments[2], arguments + 2);
}

int main(int argc, char **argv)
{
    static const Scenario scenarios[] = {
        {"crowd", crowd},   {"turns", turns},     {"interrupted", interrupted},
        {"cloned", cloned}, {"fault", fault},     {"aborts", aborts},
        {"killed", killed}, {"becomes", becomes}, {NULL, NULL},
    };
    arguments = argv;
    play(scenarios, argc > 1 ? argv[1] : "");
    return 0;
}
