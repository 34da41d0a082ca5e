# shellcheck shell=bash
# call-targets and all-call-uses.
# shellcheck source=testsuite/plugin/program/couplings.bash
. "$SUITE/plugin/program/couplings.bash"

test_last_definitions_and_first_uses() {
    couples 'argument result' a.c <<'E'
int sink;
static void branches(int n, int which)
{
    if (which)                           // +yes +no
        sink = n;                        // +one -two
    sink += n;                           // +one +two
    sink += n * 2;
}
static int counts_down(int n)
{
    int steps = 0;                       // @none
    while (n > 0) {                      // +three
        n--;
        steps++;                         // @some
    }
    if (steps > 5)
        return -1;                       // @many
    return steps;
}
static void redefined(int n, int skip)
{
    if (skip)                            // +skip
        n = 0;
    sink = n;                            // -skip
}
static int last(int a, int b, int c, int d, int e, int f)
{
    return f;                            // -early +late
}
int main(int argc, char **argv)
{
    int x = 1;                           // @one
    for (int i = 0; i < 2; i++) {
        if (i == 0)
            branches(x, 1);              // @yes
        else
            branches(x, 0);              // @no
        x = 2;                           // @two
    }
    sink = counts_down(3);               // @three -none +some -many
    redefined(7, 1);                     // @skip
    long y = 0;                          // @early
    if (argc == 1)
        y = 5;                           // @late
    last(0, 0, 0, 0, 0, (int)y);
    return 0;
}
E
}

test_recursion_and_longjmp() {
    couples 'argument result' a.c <<'E'
#include <setjmp.h>
static jmp_buf out;
static int depth(int n)
{
    if (n == 0)                          // +first +deeper
        return 0;                        // @bottom
    return 1 + depth(n - 1);             // @deeper +bottom +deeper
}
static int leaves(void)
{
    longjmp(out, 1);
}
static int passes_on(void)
{
    return leaves();                     // @never
}
int main(void)
{
    if (!setjmp(out))
        return passes_on();              // -never
    return depth(2) - 2;                 // @first -bottom +deeper
}
E
}

test_targets() {
    cat >plain.c <<'E'
int twice(int);
int detour(int n)
{
    return twice(n + 1);
}
E
    "$CC" -O2 -c plain.c
    couples 'target argument' a.c plain.o <<'E'
typedef int Number;
typedef Number Step(Number);
Step detour;
int twice(int n)                         // @twice
{
    return 2 * n;                        // -call
}
static int same(const int n)             // @same
{
    return n;                            // +call
}
static int unnamed(int n) { return n; }
static long wider(long n) { return n; }
static Step *table[] = {same, detour, twice};
long (*other)(long) = wider;
int main(void)
{
    for (int i = 0; i < 2; i++)
        table[i](1);                     // @call +same -twice
    return 0;
}
E
}

test_a_target_whose_address_is_taken_later() {
    couples target a.c <<'E'
static int up(int n) { return n + 1; }   // @up
static int down(int n) { return n - 1; } // @down
int main(int argc, char **argv)
{
    int (*const steps[])(int) = {down, up};
    int first = down(2);
    return steps[argc > 1](first);       // +down -up
}
E
}

test_no_probe_needs_the_runtime_of_cxx() {
    cat >a.cc <<'E'
struct Item { int size; };
void fill(Item *item);
int main() { Item item; fill(&item); return item.size; }
E
    echo 'struct Item { int size; }; void fill(Item *item) { item->size = 0; }' >b.cc
    instrument "$PROGRAM" a.cc b.cc -o a
    record ./a
    same 1 "$(query '.totals["all-member-defs"].covered' a.blkdb)"
}

test_a_callback_is_no_callee() {
    couples argument a.c <<'E'
#include <stdlib.h>
static int compare(const void *a, const void *b)
{
    return a != b;                       // -own -own
}
int main(int argc, char **argv)
{
    int row[] = {2, 1};
    if (argc > 1)
        compare(row, row + 1);           // @own
    qsort(row, 2, sizeof *row, compare);
    return 0;
}
E
}

test_virtual_calls() {
    couples 'target result' a.cc <<'E'
struct Padding { virtual void pad() {} long room; };
struct Shape {
    virtual int sides() const = 0;
    virtual int holes() const { return 0; }               // @solid
};
struct Square : Shape {
    int sides() const override { return 4; }              // @square
};
struct Ring : Padding, Shape {
    int sides() const override { return 2; }              // @ring
    int holes() const override { return 1; }              // @hollow
};
struct Wheel : Ring {
    int sides() const override                            // @wheel
    {
        if (room)
            throw 1;
        return 9;                                         // @nine
    }
};
int total;
void any(const Shape &shape)
{
    total += shape.sides();                               // +square +square +ring +ring -wheel -nine
    total += shape.holes();                               // +solid +solid +hollow +hollow
}
void turn(Ring *ring)
{
    try {
        total += ring->sides();                           // -ring -ring +wheel -nine
    } catch (int) {
    }
}
int main()
{
    Wheel wheel;
    wheel.room = 1;
    any(Square());
    any(Ring());
    turn(&wheel);
}
E
}

test_an_override_in_a_sibling_class() {
    couples target a.cc <<'E'
struct Base { virtual int get() = 0; };
struct Giver : virtual Base { int get() override { return 0; } }; // @giver
struct Taker : virtual Base { int run() { return get(); } };      // +giver
struct Both : Giver, Taker {};
int main() { return Both().run(); }
E
}

test_references_constructors_and_templates() {
    couples 'argument result' a.cc <<'E'
struct Box {
    int size;
    explicit Box(int size) : size(size) {}                // +start
    Box grown(const int &more) const
    {
        Box box = *this;
        box.size += more;                                 // @grown -start +later
        return box;
    }
};
template <class T> T half(T whole)
{
    return whole / 2;                                     // @half +int +double
}
int main(int argc, char **)
{
    int n = 1;                                            // @start
    Box box(n);
    if (argc == 1)
        n = 2;                                            // @later
    box.grown(n);
    Box other = box.grown(n);                             // +grown
    half(4);                                              // @int
    return half(0.5) > other.size;                        // @double +half
}
E
}

# Ten million frames would not fit on the stack.
test_tail_calls_stay_jumps() {
    LEVELS=-O2 couples 'result target' a.c <<'E'
#define APART __attribute__((noipa))
struct machine { long left; };
APART int odd(long n);
APART int even(long n)
{
    if (n == 0)
        return 1;                  // @yes
    return odd(n - 1);             // @even -no +odd
}
APART int odd(long n)
{
    if (n == 0)
        return 0;                  // @no
    return even(n - 1);            // @odd +yes +even
}
APART long down(long n)
{
    if (n == 0)
        return 0;                  // @bottom
    return down(n - 1);            // @down +bottom +down
}
APART void step(struct machine *m);
void (*volatile next)(struct machine *) = step;
APART void step(struct machine *m) // @step
{
    if (--m->left > 0)
        next(m);                   // +step
}
int main(void)
{
    struct machine m = {10000000};
    step(&m);
    int is_even = even(10000000);  // -yes +even
    long last = down(10000000);    // -bottom +down
    return !is_even || last || m.left;
}
E
}
