# shellcheck shell=bash disable=SC2119
# What GCC makes a tail call stays one, with the figures of a build that has none.

# shellcheck source=testsuite/plugin/expect.bash
. "$SUITE/plugin/expect.bash"

depth=30000

# figures_of STACK SOURCE FLAG...: the output and all the counts of a run with so many KiB of stack.
figures_of() {
    local compiler=$CC
    [[ $2 == *.c ]] || compiler=$CXX
    CC=$compiler instrument -fchecking "${@:2}" -o t
    rm -f t.blkdb
    (ulimit -s "$1" && record ./t "$depth")
    blkflow-analyze --format json t.blkdb | jq '.functions[]'
}

# stays_flat SOURCE 'FLAGS'...: 256 KiB are less than a return address and a register for each call.
stays_flat() {
    local expected actual flags
    expected=$(figures_of 16384 "$1" -O0 ${LEVEL:+"$LEVEL"})
    for flags in "${@:2}"; do
        read -ra flags <<<"$flags"
        actual=$(figures_of 256 "$1" "${flags[@]}" ${LEVEL:+"$LEVEL"})
        same "$expected" "$actual" "${flags[*]}"
    done
}

test_host_deep_recursion_in_c() {
    stays_flat "$HERE/tails.c" '-O2 -g' -O3 -Os '-O2 -flto' '-O2 -fplugin-arg-blkflow-trace' '-O2 -pthread -fPIC'
}

test_host_deep_recursion_with_profiles() {
    stays_flat "$HERE/tails.c" '-O2 -fprofile-use -Wno-missing-profile'
}

# These have code of their own after a call, but GCC has turned a recursive one into a loop by then.
test_host_a_function_that_calls_itself_with_gcov_and_sanitizers() {
    printf '%s\n' 'static long sum;' 'static void down(long n) { if (n) { sum++; down(n - 1); } }' \
        'int main(int argc, char **argv) { down(argc * 100000L); return !sum; }' >t.c
    ASAN_OPTIONS=verify_asan_link_order=0 stays_flat t.c '-O2 --coverage' '-O2 -fsanitize=address'
}

test_host_deep_recursion_in_cxx() {
    cp "$HERE/tails.c" t.cc
    stays_flat t.cc -O2
}

test_host_deep_recursion_with_paths() {
    LEVEL=-fplugin-arg-blkflow-level=paths stays_flat "$HERE/tails.c" -O2
}

test_host_deep_recursion_through_virtual_calls_and_lambdas() {
    cat >t.cc <<'END'
struct Step {
    Step *next = this;
    virtual bool run(long n);
    virtual void walk(long n);
};
__attribute__((noipa)) bool Step::run(long n) { return n == 0 || next->run(n - 1); }
__attribute__((noipa)) void Step::walk(long n)
{
    auto go = [&] { return next->walk(n - 1); };
    if (n)
        go();
}
int main()
{
    Step step;
    step.walk(30000);
    return !step.run(30000);
}
END
    stays_flat t.cc -O2
}

test_host_deep_recursion_through_a_choice_of_objects() {
    cat >t.cc <<'END'
struct Pair { long a, b; };
__attribute__((noipa)) Pair down(long n);
__attribute__((noipa)) Pair turn(long n) { return n ? down(n - 1) : Pair{0, 1}; }
Pair down(long n) { return n > 1 ? turn(n - 1) : turn(0); }
int main() { return int(turn(30000).a); }
END
    stays_flat t.cc -O2
}

test_host_deep_recursion_in_threads() {
    cat >t.c <<'END'
#include <pthread.h>
__attribute__((noipa)) static void down(long n)
{
    if (n) {
        down(n - 1);
        return;
    }
}
static void *work(void *n) { down((long)n); return 0; }
int main(void)
{
    pthread_t other;
    pthread_create(&other, 0, work, (void *)2000000);
    work((void *)2000000);
    return pthread_join(other, 0);
}
END
    instrument -O2 -pthread t.c -o t
    (ulimit -s 8192 && record ./t)
    same 4000002 "$(query '.functions[] | select(.name == "down").calls')"
}

test_long_deep_recursion_of_a_function_with_20000_probes() {
    {
        echo 'volatile long in, out; __attribute__((noipa)) static int f(long n) { long a; if (n == 0) return 0;'
        seq -f 'a = %g; if (in) a = in; out = a;' 5000
        echo 'return f(n - 1); } int main(int argc, char **argv) { return f(argc * 15000L); }'
    } >t.c
    instrument -O2 t.c -o t
    (ulimit -s 256 && record ./t "$depth")
    same 'FNDA:30001,f' "$(blkflow-analyze --format lcov t.blkdb | grep '^FNDA:.*,f$')"
}

test_host_a_call_that_only_the_exit_follows_is_a_jump() {
    printf '%s\n' 'int g(int);' 'int f(int a) { return a ? g(1) : g(a + 2); }' \
        'void h(int a) { if (a) g(a); }' >t.c
    instrument -O2 -S t.c
    same 0 "$(sed '/^_sub_I/,$d' t.s | grep -cE 'call\s+g' || true)"
    grep -qE 'jmp\s+g' t.s
}

test_only_the_exit_is_credited_after_a_tail_call_that_does_not_return() {
    LEVELS=-O2 expect <<'END'
#include <stdlib.h>
static void note(void) {}                                 //= count none; block entry 0, exit 0
__attribute__((noipa)) static _Bool stop(long n) { if (n == 0) exit(0); return n < 0; }
__attribute__((noipa)) static _Bool both(long n)
{
    return n >= 0 && stop(n);                             //= cond n >= 0 1/0, stop(n) 0/0
}
__attribute__((noipa)) static void last(long n)
{
    both(n);
}                                                         //= block exit 1
__attribute__((noipa)) static void down(long n)
{
    if (n) {
        down(n - 1);                                      //= count 5000
        return;                                           //= count 0
    }
    last(n);
    note();                                               //= count 0
}
int main(void) { down(5000); return 1; }
END
}

# Each longjmp leaves deep calls that never return.
test_calls_that_a_longjmp_has_left_are_not_made_up_for() {
    expect <<'END'
#include <setjmp.h>
static jmp_buf out;
__attribute__((noipa)) static void down(long n, int jumps)
{
    if (n) {
        down(n - 1, jumps); //= count 20003
        return;             //= count 5003
    }
    if (jumps)
        longjmp(out, 1);
}
int main(void)
{
    for (volatile int i = 0; i < 3; i++)
        if (!setjmp(out))
            down(5000, 1);
    down(3, 0);
    down(5000, 0);
    return 0;
}
END
}

test_host_musttail() {
    local suffix level compiler
    skip_before_gcc 15
    for suffix in c cc; do
        LEVELS='-O0 -Og -O1 -O2' SUFFIX=$suffix expect <<'END'
struct Pair { long a, b; };
static int tock(long n);
static int tick(long n)
{
    if (n == 0)
        return 0;                             //= count 1
    [[gnu::musttail]] return tock(n - 1);     //= count 1000000
}                                             //= block exit 1000001
__attribute__((noinline)) static int tock(long n)
{
    for (int i = 0; i < 2; i++)
        if (i)
            __attribute__((musttail)) return tick(n); //= count 1000000
    return 1;                                 //= count 0
}                                             //= block exit 1000000
static void down(long n)
{
    if (n) {
        [[gnu::musttail]] return down(n - 1); //= count 1000000
    }
}                                             //= block exit 1000001
static struct Pair pair(long n)
{
    if (n) {
        [[gnu::musttail]] return pair(n - 1); //= count 1000000
    }
    return (struct Pair){0, 0};
}                                             //= block exit 1000001
int main(void) { down(1000000); return tick(1000000) + (int)pair(1000000).b; }
END
        compiler=$CC
        [[ $suffix == c ]] || compiler=$CXX
        for level in '-O0 -fplugin-arg-blkflow-trace' '-O2 -flto' '-O2 -fplugin-arg-blkflow-level=paths'; do
            # shellcheck disable=SC2086 # several flags
            CC=$compiler instrument $level -fchecking t.$suffix -o t
            ./t
        done
    done
}

# The value of the tail call is another at each level, since an ordinary call lies between them.
write_mixed_recursion() {
    cat >t.c <<'END'
#include <setjmp.h>
#include <stdlib.h>
#define APART __attribute__((noipa)) static
static jmp_buf *out;
APART _Bool turn(long n);
APART _Bool both(long n)
{
    return n > 0 && turn(n - 1);
}
APART _Bool turn(long n) { return n % 7 ? both(n) : !both(n); }

APART void catches(long n, long at);
APART void falls(long n, long at)
{
    if (n == 0)
        longjmp(*out, 1);
    if (n == at) {
        catches(n, at);
    } else {
        falls(n - 1, at);
        return;
    }
}
APART void catches(long n, long at)
{
    jmp_buf here;
    out = &here;
    if (!setjmp(here))
        falls(n - 1, at);
}
int main(int argc, char **argv)
{
    long depth = atol(argv[argc - 1]);
    both(depth);
    falls(depth + 5, depth);
    if (getenv("CATCH_DEEP"))
        falls(2 * depth, depth);
    return 0;
}
END
}

test_host_a_recursion_with_other_calls_too_has_the_counts_of_no_optimization() {
    local depth=4000 expected flags
    write_mixed_recursion
    expected=$(figures_of 16384 t.c -O0)
    for flags in -O2 '-O2 -flto'; do
        # shellcheck disable=SC2086 # several flags
        same "$expected" "$(figures_of 16384 t.c $flags)" "$flags"
    done
}

test_host_what_cannot_be_made_up_for_is_not_measured() {
    local depth=4000
    local unmeasured='select(.not_measured.reason // "" | contains("tail call")).name'
    write_mixed_recursion
    same falls "$(CATCH_DEEP=1 figures_of 16384 t.c -O2 2>stderr | jq -r "$unmeasured")"
    same both "$(depth=100000 figures_of 65536 t.c -O2 2>stderr | jq -r "$unmeasured")"

    # Arguments on the stack hide that these calls are a chain, but the stack stays bounded.
    cat >t.c <<'END'
#define MANY long a, long b, long c, long d, long e, long f, long g, long h, long i
__attribute__((noipa)) _Bool pong(long n, MANY);
__attribute__((noipa)) _Bool ping(long n, MANY) { return n > 0 && pong(n - 1, a, b, c, d, e, f, g, h, i); }
_Bool pong(long n, MANY) { return ping(n, b, a, c, d, e, f, g, h, i); }
int main(void) { return ping(3000000, 1, 2, 3, 4, 5, 6, 7, 8, 9); }
END
    same ping "$(figures_of 4096 t.c -O2 2>stderr | jq -r "$unmeasured")"
}

test_host_a_chain_through_two_files() {
    local name
    for name in ping:pong pong:ping; do
        echo "_Bool ${name#*:}(long); _Bool ${name%:*}(long n) { return n == 0 || ${name#*:}(n - 1); }" >"${name%:*}.c"
    done
    echo "_Bool ping(long); int main(void) { return !ping($depth); }" >t.c
    same "$(figures_of 16384 t.c -O0 ping.c pong.c)" "$(figures_of 256 t.c -O2 ping.c pong.c)"
}

# GCC expects each return of such a function to name its result.
test_a_structure_in_memory_that_a_tail_call_returns() {
    cat >a.c <<'E'
struct large { long a, b, c; } kept = {1, 2, 3};
static struct large make(void) { return (struct large){4, 5, 6}; }
struct large (*volatile maker)(void) = make;
__attribute__((noipa)) struct large choose(int n)
{
    struct large own = kept;
    if (n)
        return maker();
    kept.a = own.b;
    return kept;
}
int main(void) { return choose(1).c != 6 || choose(0).a != 2; }
E
    instrument -O2 -fchecking -fplugin-arg-blkflow-level=program a.c -o a
    record ./a
}
