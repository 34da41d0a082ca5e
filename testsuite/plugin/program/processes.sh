# shellcheck shell=bash
# Links under threads, forks, crashes and inner tests, and in programs of several levels.
# shellcheck source=testsuite/plugin/program/couplings.bash
. "$SUITE/plugin/program/couplings.bash"

# Each thread reads only what it has stored itself, in the byte beside the other's.
test_threads_get_no_pair_of_each_other() {
    LEVELS=-O2 couples 'member argument' a.c -pthread <<'E'
#include <pthread.h>
struct shared { volatile char left, right; } shared;
struct job { int rounds; };
static int take_left(int n) { return n; }                   // +left
static int take_right(int n) { return n; }                  // +right
static void *left(void *job)
{
    struct shared *volatile p = &shared;
    for (int i = 0; i < ((struct job *)job)->rounds; i++) { // +rounds
        p->left = 1;                                        // @own-left
        take_left(p->left);                                 // @left +own-left
    }
    return 0;
}
static void *right(void *job)
{
    struct shared *volatile p = &shared;
    for (int i = 0; i < ((struct job *)job)->rounds; i++) { // +rounds
        p->right = 1;                                       // @own-right
        take_right(p->right);                               // @right +own-right
    }
    return 0;
}
int main(void)
{
    struct job own, *job = &own;
    pthread_t threads[2];
    job->rounds = 200000;                                   // @rounds
    pthread_create(&threads[0], 0, left, job);
    pthread_create(&threads[1], 0, right, job);
    return pthread_join(threads[0], 0) | pthread_join(threads[1], 0);
}
E
}

test_a_child_that_is_killed_keeps_its_links() {
    couples 'global store' a.c <<'E'
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>
struct item { volatile int early, late; };
int stage;                                   // @first
static int in_child(void) { return stage; }  // -first +parent -child
static int in_parent(void) { return stage; } // -first +parent -child
int main(void)
{
    struct item own = {0}, *volatile p = &own;
    p->early = 1;                            // read
    stage = 1;                               // @parent
    if (fork() == 0) {
        p->late = in_child() - p->early;     // unread
        stage = 1;                           // @child
        raise(SIGKILL);
    }
    wait(0);
    return in_parent() + p->late != 1;
}
E
}

test_each_inner_test_has_its_own_links() {
    cat >a.c <<'E'
#include <blkflow.h>
int mode;
static void set_one(void) { mode = 1; }
static void set_two(void) { mode = 2; }
static int get(void) { return mode; }
static int call(int n) { return n; }
static void both(void) { get(), call(1); }
int main(void)
{
    get();
    blkflow_test_begin("one");
    set_one(), both();
    blkflow_test_begin("two");
    set_two(), both();
    blkflow_test_begin("again");
    set_one(), both();
    blkflow_test_end(1);
    return 0;
}
E
    instrument -O2 -w -I"$BUILD/include" "$PROGRAM" a.c -o a
    record ./a
    local name seen=()
    for name in one two again; do
        seen+=("$(query '[.functions[].couplings[] | select(.covered).from.line] | sort | join(",")' --test "$name" a.blkdb)")
    done
    same '2,3,7 2,4,7 2,3,7' "${seen[*]}" "the definitions that each test saw"
}

# 300 definitions and 300 uses make more links than the first tables hold.
test_the_table_of_links_grows() {
    local i
    {
        echo 'int g;'
        for i in {1..300}; do echo "void set$i(void) { g = $i; } int get$i(void) { return g; }"; done
        echo "void (*setters[])(void) = {$(printf 'set%d, ' {1..300})};"
        echo "int (*getters[])(void) = {$(printf 'get%d, ' {1..300})};"
        echo 'int main(void) { void (**set)(void) = setters; int (**get)(void) = getters;
            for (int i = 0; i < 300; i++) for (int j = 0; j < 300; j++) set[i](), get[j](); }'
    } >a.c
    instrument -w "$PROGRAM" a.c -o a
    record ./a
    blkflow-analyze a.blkdb >report
    contains report 90000/90300
    contains report 600/600
}

test_what_a_lower_level_hides_is_not_measured() {
    cat >a.c <<'E'
int shared, other(void);
static int own;
static int local(int n) { return n + own; }
int uses_shared(void) { return shared; }
int called(int n) { return n; }
int main(void) { local(1); other(); return 0; }
E
    echo 'extern int shared; int called(int); int other(void) { return shared = called(1); }' >b.c
    instrument "$PROGRAM" -c a.c
    instrument -c b.c
    "$CC" a.o b.o -o a
    record ./a
    local filter='.functions[] | "\(.name) " + (.criteria | [."all-call-uses", ."all-global-uses"]
        | map(if . then "\(.covered)/\(.total)" else "?" end) | join(" "))'
    same $'local 1/1 1/1\nuses_shared 0/0 ?\ncalled ? 0/0\nmain 0/0 0/0\nother ? ?' "$(query "$filter" a.blkdb)"
    exits 1 blkflow-analyze --fail-under all-call-uses=1 --missing all-call-uses a.blkdb
    cat stdout stderr >said
    contains said "such as 'other' in b.c"
    same $'local 1/1 1/1\nuses_shared 0/0 0/1\ncalled 0/0 0/0\nmain 0/0 0/0' "$(query "$filter" --exclude b.c a.blkdb)"
}

test_a_call_with_too_many_choices_is_not_measured() {
    cat >a.c <<'E'
static int last(int a, int b, int c, int d, int e, int f, int g, int h, int i, int j, int k, int l, int m) { return m; }
static int other(int n) { return n; }
static void calls(int n) { if (n) n = 5; last(0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, n); }
int main(void) { calls(1); other(0); }
E
    instrument "$PROGRAM" a.c -o a
    record ./a
    same other "$(query '[.functions[] | select(.criteria["all-call-uses"].total > 0).name] | join(" ")' a.blkdb)"
    same 'last calls' "$(query '[.functions[] | select(.criteria["all-call-uses"] | not).name] | join(" ")' a.blkdb)"
}

test_levels_add_up() {
    local row words seen=()
    for row in program 'paths program' 'program paths' program,paths 'program flow'; do
        read -ra words <<<"$row"
        instrument "${words[@]/#/-fplugin-arg-blkflow-level=}" -c "$SUITE/examples/tank.c"
        seen+=("$(query '.totals | [."all-du-paths", ."all-call-uses" | if . then "y" else "n" end] | add' tank.o 2>warnings)")
    done
    same 'ny yy yy yy nn' "${seen[*]}"
}

# tank_is_measured FLAG...
tank_is_measured() {
    rm -f tank.blkdb
    instrument "$PROGRAM" "$SUITE/examples/tank.c" "$@" -o tank
    ASAN_OPTIONS=detect_leaks=0 blkflow run -- ./tank 20 x || true
    same '5/8 1/6 2/2' "$(query '.totals | [."all-call-uses", ."all-global-uses", ."all-member-defs"
        | "\(.covered)/\(.total)"] | join(" ")' --only-run --count-failed ./*.blkdb)" "the figures with $*"
    rm ./*.blkdb
}

test_host_other_ways_to_build() {
    tank_is_measured -Os -ffunction-sections -fdata-sections -Wl,--gc-sections
    tank_is_measured -Og -g -no-pie
    tank_is_measured -O2 -flto
    tank_is_measured -O2 -fsanitize=address,undefined
    tank_is_measured -O2 --coverage
    tank_is_measured -O3 -g -static -L"$BUILD/lib" -l:librtblk.a
}

# The thread fills its cache again as soon as that is cleared. In a child, the table is the later one.
test_a_busy_thread_has_its_links_in_each_inner_test() {
    cat >a.c <<'E'
#include <blkflow.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>
struct job { volatile int size; } job;
static _Atomic long rounds;
static void *work(void *data)
{
    for (struct job *p = data;; rounds += p->size)
        p->size = 1;
}
int main(void)
{
    int status;
    pthread_t thread;
    if (fork() > 0)
        return wait(&status) < 0 || status;
    pthread_create(&thread, 0, work, &job);
    for (int i = 0; i < 20; i++) {
        char name[8];
        sprintf(name, "t%d", i);
        blkflow_test_begin(name);
        for (long start = rounds; rounds < start + 100;)
            sched_yield();
    }
    blkflow_test_end(1);
    return 0;
}
E
    instrument -O2 -w -pthread -I"$BUILD/include" "$PROGRAM" a.c -o a
    record ./a
    same 20 "$(blkflow values a.c:12 a.blkdb --format json | jq '[.ends[].tests[] | select(. // "" | test("t[0-9]+$"))] | unique | length')"
}

# The handler has no probes, and calls the function that the interrupted code is about to enter.
test_a_signal_handler_takes_no_call_of_the_code_that_it_interrupts() {
    cat >timer.c <<'E'
#include <signal.h>
#include <sys/time.h>
int take(int is_handler, int n);
volatile int ticks;
static void tick(int number) { ticks += take(1, 1); }
void start(void)
{
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = tick}, 0);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 200}, {0, 200}}, 0);
}
int stop(void)
{
    struct sigaction old;
    return sigaction(SIGALRM, 0, &old) || old.sa_handler != tick || signal(SIGALRM, SIG_IGN) != tick;
}
E
    "$CC" -c timer.c
    couples argument a.c timer.o <<'E'
extern volatile int ticks;
void start(void);
int stop(void);
__attribute__((noipa)) int take(int is_handler, int n)
{
    if (is_handler)  // +call
        return n;    // -call
    return n + 1;    // +call
}
int main(void)
{
    for (start(); ticks < 300;)
        take(0, 0);  // @call
    return stop();
}
E
}
