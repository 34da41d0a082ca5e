# shellcheck shell=bash
# Counters for each thread. threads.c prints how often its threads have called one function.
# shellcheck source=testsuite/rt/linux/threads.bash
. "$SUITE/rt/linux/threads.bash"

LINKED=$BUILD/lib/librtblk.a

build_threads() {
    instrument -D_GNU_SOURCE -I"$ROOT" "$HERE/threads.c" "$@" -o threads 2>stderr || fail "$(cat stderr)"
}

# build_library [FLAG...]: its resolver runs before its constructor.
build_library() {
    instrument -O2 -shared -fPIC -xc - -o libwork.so "$@" <<'C'
static int counted(int number) { __asm__ volatile(""); return number; }
static int (*choose(void))(int) { return counted; }
static int chosen(int) __attribute__((ifunc("choose")));
int work(int number) { return chosen(number); }
C
}

# each_kind_is_exact [LAUNCHER]
each_kind_is_exact() {
    local scenario
    for scenario in many iso nested destructors signals coroutines forks; do
        is_exact step "$@" ./threads $scenario
    done
}

test_each_kind_of_thread() {
    local level
    for level in -O0 -O2; do
        build_threads $level
        each_kind_is_exact record
    done
}

test_with_the_linked_runtime() {
    build_threads -O2 "$LINKED"
    each_kind_is_exact execute
    is_exact step record ./threads many
    build_threads -O2 -static "$LINKED"
    each_kind_is_exact execute
}

test_at_fixed_addresses() {
    build_threads -O2 -fno-pie -no-pie
    build_library
    is_exact step record ./threads many
    is_exact work record ./threads loading ./libwork.so
}

test_a_thread_that_starts_before_the_runtime() {
    "$CC" -shared -fPIC -xc - -o libearly.so <<'C'
#include <pthread.h>
#include <unistd.h>
static void *idle(void *data) { pause(); return data; }
__attribute__((constructor)) static void start(void) { pthread_t thread; pthread_create(&thread, 0, idle, 0); }
C
    build_threads -O2 -fno-pie -no-pie -Wl,--no-as-needed,-rpath,. -L. -learly
    is_exact step record ./threads nested
}

# The library's handler comes before the runtime's, in the child of a thread that has an area.
test_host_a_thread_that_starts_amid_a_fork() {
    instrument -shared -fPIC -xc - -o libpool.so <<'C'
#include <pthread.h>
static void *work(void *data) { return data; }
static void restart(void) { pthread_t thread; pthread_create(&thread, 0, work, 0); pthread_join(thread, 0); }
void (*pool_handler)(void) = restart;
C
    "$CC" -shared -fPIC -xc - -o libfirst.so <<'C'
#include <pthread.h>
extern void (*pool_handler)(void);
__attribute__((constructor)) static void start(void) { pthread_atfork(0, 0, pool_handler); }
C
    build_threads -O2 -Wl,--no-as-needed,-rpath,. -L. -lpool -lfirst
    is_exact step record ./threads forks
    same '4 exact' "$(calls_of work)"
}

test_host_without_randomization() {
    local flags
    setarch -R true || skip 'randomization cannot be turned off'
    build_library
    for flags in '-fpie -pie' '-fno-pie -no-pie'; do
        # shellcheck disable=SC2086 # two flags
        build_threads -O2 $flags
        is_exact step record setarch -R ./threads many
        is_exact work record setarch -R ./threads loading ./libwork.so
    done
}

test_without_the_runtime() {
    build_threads -O2
    exits 0 execute ./threads many
    same $((65 * 300000)) "$(cat stdout)"
}

test_the_other_modes() {
    local option=-fplugin-arg-blkflow-counters
    build_threads -O2 $option=atomic
    is_exact step record ./threads iso
    build_threads -O2 $option=plain
    is_marked step record ./threads iso
    build_threads -O2 $option=hit
    is_marked step record ./threads iso
    same '2/2' "$(query '.functions[] | select(.name == "step").criteria.branches | "\(.covered)/\(.total)"' db)"
}

test_a_live_process_is_read_and_a_kill_loses_nothing() {
    local steps pid
    build_threads -O2
    mkfifo pipe
    if [[ ${EMULATOR:-} ]]; then
        "$EMULATOR" -E LD_PRELOAD="$BUILD/lib/librtblk.so" ./threads stay >pipe &
    else
        LD_PRELOAD=$BUILD/lib/librtblk.so ./threads stay >pipe &
    fi
    pid=$!
    read -r steps <pipe
    same "$steps exact" "$(calls_of step)"
    blkflow mark db --test later
    kill -KILL $pid
    wait $pid || true
    same "$((65 * 300000)) exact" "$(calls_of step)"
    blkflow merge -o db db
    same "$steps exact" "$(calls_of step)"
}

test_inner_tests() {
    build_threads -O2
    is_exact step record ./threads inner_tests
    same '900000 exact,3 exact,1800000 exact,1800000 exact,0 exact' \
        "$(for test in begins 'goes on' reuses 'reuses once more' rests; do calls_of step --test "$test"; done | paste -sd,)"
    # `sign` is 1 for the number 0, which is the only one in the second test.
    same '2 1' "$(for test in begins 'goes on'; do
        query '[.functions[] | select(.name == "step").pairs[] | select(.variable == "sign" and .covered)] | length' db --test "$test"
    done | xargs)"
}

# reuses_areas THREADS
reuses_areas() {
    local few
    build_threads -O2
    is_exact step record ./threads in_eights 8
    few=$(stat -c %s db)
    is_exact step record ./threads in_eights "$1"
    (($(stat -c %s db) <= 2 * few)) || fail "$(stat -c %s db) bytes, against $few for 8 threads"
}

test_areas_are_reused() {
    reuses_areas 2000
}

test_long_a_hundred_thousand_threads() {
    reuses_areas 100000
}

test_host_only_the_pages_that_are_touched_take_room() {
    head -c 8192 /dev/zero >probe
    fallocate --punch-hole -l 8192 probe || skip 'the file system has no holes'
    (($(df -B1M --output=avail . | tail -n 1) > 2048)) || skip 'the disk is nearly full'
    awk 'BEGIN { for (i = 0; i < 200; i++) { print "void f" i "(void) {"; for (j = 0; j < 80; j++) print "f0();"; print "}" } }' >idle.c
    build_threads idle.c
    is_exact step record ./threads many
    (($(du -B1 db | cut -f1) * 3 < $(stat -c %s db))) || fail "$(du -B1 db) bytes of $(stat -c %s db)"
}

# On tmpfs, even reading a hole takes room: at a test's boundary, and when the next process packs the run.
test_host_a_disk_that_fills_up_kills_no_program() {
    [[ $("$CC" -dumpmachine) == x86_64-* ]] || skip 'only on x86-64 can a probe go on after a fault'
    mkdir disk
    unshare -rm mount -t tmpfs none disk || skip 'it needs a mount namespace'
    build_library
    build_threads
    cat >fill <<'SH'
#!/bin/sh
mount -t tmpfs -o "remount,size=$(df -B1 --output=used disk | tail -n 1 | xargs)" none disk
SH
    chmod +x fill
    # shellcheck disable=SC2016 # the inner shell expands these
    BLKFLOW_DB=disk/db exits 0 unshare -rm bash -ec 'mount -t tmpfs -o size=2g none disk
        LD_PRELOAD=$1 ./threads full_disk ./libwork.so
        LD_PRELOAD=$1 ./threads in_eights 8
        cp disk/db db' - "$BUILD/lib/librtblk.so"
    same '1 8' "$(xargs <stdout)"
    same "$(printf 'blkflow: cannot record %s: No space left on device\n' {'a test boundary ',}"in $PWD/disk/db")" \
        "$(cat stderr)"
    same '1 at least' "$(calls_of work)"
}

test_libraries_come_and_go_while_threads_run() {
    build_library
    build_threads -O2
    is_exact work record ./threads loading ./libwork.so
    same '3 exact' "$(calls_of choose)"
    build_threads -O2 "$LINKED"
    is_exact work execute ./threads loading ./libwork.so
    "$CC" -D_GNU_SOURCE -I"$ROOT" "$HERE/threads.c" -o threads
    is_exact work record ./threads loading ./libwork.so
}

test_threads_of_libraries_without_probes() {
    "$CC" -shared -fPIC -xc - -o libtwo.so <<'C'
#include <pthread.h>
void run_two(void *(*function)(void *))
{
    pthread_t other;
    pthread_create(&other, 0, function, 0);
    function(0);
    pthread_join(other, 0);
}
C
    build_threads -O2
    is_exact step record ./threads in_library ./libtwo.so
    [[ ${EMULATOR:-} ]] || is_marked step record ./threads deep_binding ./libtwo.so
}

test_openmp_and_cxx_threads() {
    cat >both.cc <<'C'
#include <cstdio>
#include <thread>
__attribute__((noinline)) static void step() { __asm__ volatile(""); }
int main()
{
    std::thread other([] { for (int i = 0; i < 2000000; i++) step(); });
#pragma omp parallel for num_threads(4)
    for (int i = 0; i < 4000000; i++)
        step();
    other.join();
    std::puts("6000000");
}
C
    CC=$CXX instrument -O2 -fopenmp both.cc -o both
    is_exact 'step()' record ./both
}

test_host_threads_that_libc_starts() {
    build_threads -O2 -DNOTIFIED
    is_exact step record ./threads timers
    is_marked step record ./threads asynchronous
    build_threads -O2 -DNOTIFIED "$LINKED"
    is_marked step ./threads timers
    build_threads -O2 -DNOTIFIED -static "$LINKED"
    is_marked step ./threads timers
    build_threads -O2 -DNOTIFIED
    ./threads queue >log || skip 'there are no message queues'
    is_exact step record ./threads queue
}

test_host_threads_without_an_area_are_marked() {
    build_threads -O2
    build_library
    is_marked step record ./threads no_access
    grep -qw fsgsbase /proc/cpuinfo || skip 'the processor cannot read its base'
    is_marked work record ./threads no_addresses ./libwork.so
}

test_host_a_library_that_cannot_be_recorded_still_runs() {
    build_threads -O2
    build_library
    exits 0 record ./threads namespace ./libwork.so
    same $((4 * 300000)) "$(cat stdout)"
}

test_host_a_crash_in_a_thread_leaves_the_counts_exact() {
    local scenario scenarios=(wild_address wild_call null_call)
    [[ $("$CC" -dumpmachine) != x86_64-* ]] || scenarios+=(privileged like_a_probe)
    ulimit -c 0
    build_threads
    for scenario in "${scenarios[@]}"; do
        rm -f db
        exits 139 record ./threads "$scenario"
        same '7 exact' "$(calls_of step)" "the count of $scenario"
    done
}

# With a large stack and no randomization, the base leads from a library past the last address.
test_host_a_probe_that_faults_goes_on_without_its_area() {
    [[ $("$CC" -dumpmachine) == x86_64-* ]] || skip 'only on x86-64 can a probe fault'
    build_library -Wl,--no-as-needed
    build_threads "$LINKED"
    exits 0 ./threads stranger ./libwork.so
    same '1 at least' "$(calls_of step)"
    setarch -R true || skip 'randomization cannot be turned off'
    ulimit -s 200000 || skip 'the stack cannot be that large'
    rm db
    exits 0 setarch -R ./threads stranger ./libwork.so
    same '1 at least' "$(calls_of step)"
}

test_host_a_debugger_stops_in_a_thread() {
    needs gdb
    build_threads -g
    local debug=(gdb -batch -ex 'tbreak step_once' -ex run -ex 'set scheduler-locking on' -ex 'print step(1)'
        -ex 'set scheduler-locking off' -ex continue --args ./threads in_eights 8)
    "${debug[@]}" >log 2>&1 || true
    grep -q ' = -1' log || skip 'gdb cannot call a function here'
    blkflow run --db db -- "${debug[@]}" >log 2>&1
    contains log ' = -1'
    contains log 'exited normally'
    same '9 exact' "$(calls_of step)"
}

test_host_valgrind_finds_no_fault() {
    local tool
    needs valgrind
    build_threads -O1
    for tool in memcheck helgrind drd; do
        is_exact step blkflow run --db db -- valgrind -q --tool=$tool --error-exitcode=9 ./threads in_eights 16
    done
}

test_host_sanitizers() {
    local sanitizer
    for sanitizer in address thread; do
        build_threads -O1 -fsanitize=$sanitizer
        setarch -R ./threads nested >log || skip "-fsanitize=$sanitizer does not work here"
        is_exact step setarch -R blkflow run --db db -- ./threads nested
    done
}

test_host_a_program_that_sets_the_segment() {
    local words
    cat >sets.c <<'C'
#include <asm/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>
static long cell = 42;
int other(int);
int main(void)
{
    if (syscall(SYS_arch_prctl, ARCH_SET_GS, &cell) != 0)
        return 3;
    return other(*(long __seg_gs *)0);
}
C
    echo 'int other(int n) { return n == 42 ? 0 : 1; }' >other.c
    cat sets.c other.c >whole.c
    cat other.c sets.c >reversed.c
    for words in '-O2 whole.c' '-O0 whole.c' '-O0 reversed.c'; do
        # shellcheck disable=SC2086 # a flag and a file
        exits 0 instrument $words -o whole
        contains stderr "${words#* } sets %gs"
        ./whole
        rm -f db
        record ./whole
        same '1 exact' "$(calls_of other)"
    done
    rm whole
    instrument -O2 sets.c other.c -o apart 2>log
    exits 3 blkflow run -- ./apart
    contains stderr 'counters=atomic'
    exits 0 instrument -O2 -fplugin-arg-blkflow-counters=atomic sets.c other.c -o apart
    same '' "$(cat stderr)"
    is_exact other blkflow run --db db -- sh -c './apart && echo 1'
}
