# shellcheck shell=bash
# The code that level=program puts in line at -O2, and the one mapping that it reads.
# shellcheck source=testsuite/plugin/program/couplings.bash
. "$SUITE/plugin/program/couplings.bash"

# Each kind of access, with the values 0 and 1, in functions that cannot see each other's.
write_accesses() {
    cat <<'E'
#include <string.h>
#define APART __attribute__((noipa))
struct lone { char tag; int word; short half; long wide; };
struct pair { short low, high; };
struct dense { unsigned char a, b; unsigned short c; };
struct whole { struct pair pair; double real; union { long all; float part; } any; };
APART void fill(struct lone *p, struct dense *q, int n)
{
    p->tag = n;                                 // read
    p->word = n;                                // read
    p->half = n;                                // unread
    p->wide = n;                                // read
    q->a = n;                                   // read
    q->b = n;                                   // unread
    q->c = n;                                   // read
}
APART void spoil(char *byte, short *half, int n) { *byte = n, *half = n; }
APART long take(struct lone *p, struct dense *q) { return p->word + p->half + p->wide + q->a + q->b + q->c; }
int never(struct lone *p) { return p->tag; }
APART int first_byte(const char *byte) { return *byte; }
APART void build(struct whole *w, struct pair *pair, int n)
{
    pair->low = n;                              // read
    pair->high = 0;                             // read
    w->real = n;                                // read
    w->any.all = n;                             // unread
}
APART void copy(struct whole *w, struct pair *pair) { w->pair = *pair; } // read
APART double again(struct whole *w, struct whole *same)
{
    double before = w->real;
    same->real = before;                        // read
    return w->real + w->real + w->any.all + w->pair.low;
}
APART void wipe(void *memory, int n) { memcpy(memory, &(long){n}, sizeof(long)); }
int main(void)
{
    struct lone lone;
    _Alignas(4) struct dense dense;
    _Alignas(4) struct pair pair;
    struct whole whole;
    long sum = 0;
    for (int round = 0; round < 4; round++) {
        int n = round % 2;
        fill(&lone, &dense, n);
        spoil((char *)&dense.b, &lone.half, n);
        sum += take(&lone, &dense) + first_byte(&lone.tag);
        build(&whole, &pair, n);
        copy(&whole, &pair);
        wipe(&whole.any, n);
        sum += again(&whole, &whole);
    }
    return sum != 2 * (6 + 1 + 4);
}
E
}

test_each_kind_of_access() {
    write_accesses | couples store a.c
}

test_host_other_options_for_the_processor() {
    local flags
    [[ $(uname -m) == x86_64 ]] || skip "they are x86-64's"
    for flags in -mfpmath=387 -masm=intel -mcmodel=large '-fPIC -fcf-protection -mno-red-zone' '-fno-pie -no-pie'; do
        # shellcheck disable=SC2086 # several flags
        write_accesses | LEVELS=-O2 couples store a.c $flags
    done
}

# The one mapping does not fit then.
test_host_a_limit_of_the_address_space() {
    ulimit -v 8000000
    write_accesses | LEVELS=-O2 couples store a.c
}

test_host_a_program_that_limits_and_locks_its_memory() {
    LEVELS=-O2 couples store a.c <<'E'
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
struct item { int size; };
int main(void)
{
    mlockall(MCL_CURRENT);
    munlockall();
    setrlimit(RLIMIT_AS, &(struct rlimit){1L << 30, 1L << 30});
    struct item *volatile p = malloc(1 << 24);
    void *volatile huge = malloc(1L << 31);
    p->size = 1;  // read
    return huge || p->size != 1;
}
E
}

# 100 stores and 100 loads make the table of links grow, while sums are in vector registers and in the
# red zone.
test_the_rare_part_keeps_all_registers() {
    local i
    {
        echo 'struct item { int size; char a, b; };'
        for i in {1..100}; do echo "void set$i(struct item *p) { p->size = $i; p->a = p->b = 1; }"; done
        echo "void (*setters[])(struct item *) = {$(printf 'set%d, ' {1..100})};"
        echo '__attribute__((noipa)) double add(volatile struct item *p) {'
        echo "volatile double low = 0; double $(printf 'd%d = p->a, ' {0..17}) end = 0;"
        for i in {1..100}; do echo "d$((i % 18)) += p->size * 0.5; low += p->b;"; done
        echo "return $(printf 'd%d + ' {0..17}) low + end; }"
        echo 'int main(void) { struct item item; int wrong = 0;
            for (int i = 0; i < 100; i++) setters[i](&item), wrong += add(&item) != 18 + 100 + 50 * (i + 1);
            return wrong; }'
    } >a.c
    instrument -O2 -w "$PROGRAM" a.c -o a
    record ./a
    same $((100 * 100 + 100 * 100 + 100 * 18)) \
        "$(query '[.functions[].couplings[] | select(.kind == "member" and .covered)] | length' a.blkdb)"
}

test_host_the_rare_part_reaches_no_vector_code() {
    [[ $(uname -m) == x86_64 ]] || skip "only x86-64 has one"
    objdump -dr "$BUILD"/obj/target/rt/linux/{detours,shadow,pieces,cells,links}.o >code
    contains code take_detour
    same 0 "$(grep -cE '%[xyz]?mm[0-9]' code || true)" 'the uses of vector registers'
}

test_a_unit_with_nothing_in_it_links() {
    echo 'typedef int nothing;' >a.c
    instrument -O2 "$PROGRAM" -shared -fPIC a.c -o a.so
}
