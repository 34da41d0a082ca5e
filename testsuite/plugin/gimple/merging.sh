# shellcheck shell=bash
# With optimization, probes that run together share an instruction. A crash must not show that.
# qemu itself aborts when the runtime passes a SIGSEGV on, so those tests are for the host.
# Where main ends in `!f()`, that keeps it from reaching its exit through a tail call.

# shellcheck source=testsuite/plugin/expect.bash
. "$SUITE/plugin/expect.bash"

LEVELS='-O0 -O1 -O2 -O3'

test_host_a_fault_in_an_inlined_call_parts_what_ran_from_what_did_not() {
    expect -g <<'END'
static int *volatile nowhere;
static volatile int sink;
static void put(int *p, int value)
{
    *(volatile int *)p = value; //= count 2
}
static int twice(int n)
{
    return 2 * n;               //= count 1
}
int main(int argc, char **argv)
{
    int own = 0;
    put(&own, argc);            //= count 1
    if (argc > 0 && argv)       //= cond argc > 0 1/0, argv 1/0
        own = twice(own);       //= count 1
    put(nowhere, own);          //= count 1
    sink = twice(own);          //= count 0
    return 0;                   //= count 0
}
END
}

test_host_a_fault_in_a_condition_leaves_the_outcomes_ahead_of_it() {
    expect <<'END'
struct Node { struct Node *next; int value; };
__attribute__((noipa)) static int second(const struct Node *node, int wanted)
{
    if (wanted && node->value > 0 && node->next->value > 0) //= cond wanted 1/0, node->value > 0 1/0, node->next->value > 0 0/0
        return 1;
    return 0;
}
int main(void) { return !second(&(struct Node){0, 1}, 1); }
END
}

# The pointer has served before, but there is a call in between.
test_host_a_fault_on_memory_that_a_call_has_unmapped() {
    expect <<'END'
#include <sys/mman.h>
struct Box { int first, second; };
__attribute__((noipa)) static int f(struct Box *box, int n)
{
    int sum = box->first;
    if (n > 1)
        munmap(box, 4096);     //= count 1
    if (n > 2 && box->second)  //= cond n > 2 1/0, box->second 0/0
        sum++;
    return sum;
}
int main(void) { return !f(mmap(0, 4096, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), 3); }
END
}

test_host_a_division_by_zero_is_a_fault() {
    expect <<'END'
__attribute__((noipa)) static int f(int a, int b)
{
    if (a > 0 && a / b > 1) //= cond a > 0 1/0, a / b > 1 0/0
        return 1;
    return 2;
}
int main(void) { return !f(1, 0); }
END
}

test_an_endless_loop_leaves_all_ahead_of_it_counted() {
    expect <<'END'
#include <sys/time.h>
__attribute__((noipa)) static void f(int a)
{
    if (a > 1 || a < 0) //= cond a > 1 0/1, a < 0 1/0
        for (;;)
            ;
}
int main(void)
{
    setitimer(ITIMER_VIRTUAL, &(struct itimerval){.it_value.tv_usec = 20000}, 0);
    f(-1);
    return 0;           //= count 0
}
END
}

# Without its probes GCC would take the function for a constant, and call it once or never.
test_a_function_with_no_effect_but_its_probes_is_called() {
    expect <<'END'
__attribute__((noinline)) static int sign(int a)
{
    return a < 0 ? -1 : 1; //= count 3; cond a < 0 0/3
}
int main(int argc, char **argv)
{
    sign(argc);
    return argv ? sign(argc) + sign(argc) : 0;
}
END
}

# The label and the loop get a head each, which misleads GCC 12's search for dead stores.
test_a_store_ahead_of_two_ways_back_is_kept() {
    expect <<'END'
char digits[4];
int again;
__attribute__((noipa)) static void split(unsigned number)
{
    int n = 0;
    do {
    retry:
        digits[n] = number % 8;
        number /= 8;
        if (number) {
            digits[n] += 16; //= count 1
            if (again)
                goto retry;
        }
        n++;
    } while (number);
}
int main(void) { return split(9), digits[0]; }
END
}

test_host_inlined_calls_share_one_counter() {
    printf '%s\n' 'static int next(int a) { return a + 1; }' 'int f(int a) { return next(next(next(a))); }' >t.c
    instrument -O2 -S t.c
    same 1 "$(grep -c incq t.s)"
}

test_hits_are_the_same_at_every_level() {
    local level
    printf '%s\n' 'static int sign(int a) { return a < 0 ? -1 : 1; }' \
        'int main(int argc, char **argv) { return argv[sign(argc) + sign(argc) - 1] ? sign(-1) : 0; }' >t.c
    for level in -O0 -O2; do
        instrument $level -fplugin-arg-blkflow-counters=hit t.c -o t
        BLKFLOW_DB=t$level.blkdb record ./t
        same '[[1,0,1],[1,0,1]]' \
            "$(query '[.functions[] | [.calls, .conditions[0].true, .conditions[0].false]]' ./t$level.blkdb --only-run)"
    done
}

# Once all has been hit, the program takes away its own right to write to the counters.
test_host_shared_hits_are_tested_before_they_are_written() {
    cat >t.c <<'END'
#include <sys/mman.h>
extern char __start_blkflow_counters[], __stop_blkflow_counters[];
void takes_the_segment(void) { __asm__("wrgsbase %0" : : "r"(0L)); }
static int odd(int a) { int b = 0; if (a & 1) b = 1; return b; }
int main(void)
{
    char *start = (char *)((unsigned long)__start_blkflow_counters & -4096UL);
    for (volatile int i = 0; i < 100; i += odd(i) + 1 - odd(i))
        mprotect(start, __stop_blkflow_counters - start, PROT_READ | ((i < 50) | (i > 90)) * PROT_WRITE);
    return 0;
}
END
    instrument -O2 -fplugin-arg-blkflow-counters=hit t.c -o t
    ./t
    instrument -O2 t.c -o t
    exits 139 ./t
}
