# shellcheck shell=bash
# What --prove marks, and what it must not, by the rules of C and C++. A line that ends in `// never`
# can be reached by no call, and one that ends in `// can` by some, which the comment describes.

# proves FILE [FLAG...]: the lines with `// never`, and no others, are marked.
proves() {
    cat >"$1"
    instrument -w -c "$@" -o a.o
    same "$(grep -n '// never' "$1" | cut -d: -f1)" \
        "$(query '[.functions[].lines[] | select(.infeasible).line] | unique[]' --prove a.o 2>warnings)" \
        "the marked lines with ${*:2}"
    same '[]' "$(query '[.functions[] | select(.criteria.lines.total == null).name]' a.o 2>warnings)"
}

test_integers_have_their_widths_and_conversions() {
    proves a.c -O2 -fsigned-char <<'E'
void hit(void);
void widths(unsigned char byte, char c, unsigned u, int i, long l, _Bool b)
{
    if (byte + 1 > 256)
        hit(); // never
    if (byte + 1 > 255)
        hit(); // can: 255, since it is promoted
    if ((unsigned char)(byte + 1) < byte)
        hit(); // can: 255
    if (u + 1 == 0)
        hit(); // can: it wraps
    if (i < 0 && i < 1u)
        hit(); // never
    if (i < 0 && (long)(unsigned)i > 0)
        hit(); // can: -1
    if (l > 5 && (int)l < 0)
        hit(); // can: 1L << 31
    if (c < 0 && (c >> 1) >= 0)
        hit(); // never
    if (i < 0 && i % 2 == 1)
        hit(); // never
    if (i < 0 && i / 2 == 0)
        hit(); // can: -1
    if ((u & 6) == 4 && (u & 2))
        hit(); // never
    int sum = b + b;
    if (sum > 2)
        hit(); // never
}
E
}

test_undefined_behaviour_proves_nothing() {
    proves a.c -O2 <<'E'
void hit(void);
void overflow(int i, int j, unsigned shift, int *p)
{
    int next = i + 1, unset;
    if (next < i)
        hit(); // can: INT_MAX, where it wraps
    if (shift > 40 && (1u << shift) != 0)
        hit(); // can: on x86
    j = *p;
    if (!p)
        hit(); // can: where address 0 is mapped
    if (unset == 77)
        hit(); // can
}
E
}

test_pointers_enums_and_correlated_tests() {
    proves a.c <<'E'
enum colour { RED, GREEN };
void hit(void);
extern int optional __attribute__((weak));
void tests(int *p, enum colour colour, int n)
{
    int local, *q = p ? p : &local, found = 0;
    if (!q)
        hit(); // never
    int *r = &optional;
    if (!r)
        hit(); // can: nothing defines it
    switch (colour) {
    case RED:
        if (colour == GREEN)
            hit(); // never
        break;
    case GREEN:
        break;
    default:
        hit(); // can: an enum holds other values too
    }
    if (n > 9)
        found = 1;
    hit();
    if (found && n < 5)
        hit(); // never
    for (int i = 0; i < n; i++)
        if (i > 100)
            hit(); // can: 200
    int count = 0;
    while (n-- > 0)
        count += 3;
    if (count == 3000)
        hit(); // can: 1000
}
E
}

test_a_member_keeps_its_value_until_something_can_change_it() {
    proves a.c -O2 <<'E'
struct stream { int mode, size; unsigned low : 3; volatile int ready; _Atomic int busy; };
union word { int whole; char bytes[4]; };
int global;
int hits;
void call(void);
void keep(int *);
int same(struct stream *s)
{
    if (s->mode != 1)
        return 0;
    s->size = 4;
    if (s->mode == 2)
        return 1; // never
    if (s->size != 4)
        return 2; // never
    int low = s->low;
    if (low > 7)
        return 3; // never
    return 4;
}
int changed(struct stream *s, struct stream *t, char *bytes, float *real, union word *w)
{
    if (s->mode == 1 && (t->mode = 2) && s->mode == 2)
        hits++; // can: s == t
    if (s->mode == 1 && (*bytes = 2) && s->mode == 2)
        hits++; // can
    if (s->mode == 1 && (*real = 2, 1) && s->mode != 1)
        hits++; // can: with -fno-strict-aliasing
    if (s->mode == 1 && (call(), 1) && s->mode == 2)
        hits++; // can
    if (global == 1 && (call(), 1) && global == 2)
        hits++; // can
    if (s->ready == 1 && s->ready == 2)
        hits++; // can: it is volatile
    if (s->busy == 1 && s->busy == 2)
        hits++; // can: it is atomic
    if (w->whole == 0 && (w->bytes[1] = 1) && w->whole != 0)
        hits++; // can
    int escaped = 0;
    keep(&escaped);
    escaped = 0;
    call();
    if (escaped)
        hits++; // can
    int written = 0;
    __asm__("" : "+r"(written));
    if (written)
        hits++; // can
    return 0;
}
E
}

test_jumps_that_the_code_does_not_show() {
    proves a.c -O0 <<'E'
#include <setjmp.h>
jmp_buf buffer;
void hit(void);
void again(int n)
{
    int passes = n > 0;
    if (passes)
        return;
    setjmp(buffer);
    if (passes)
        hit(); // can: after a longjmp, at -O0
    passes = n + 1;
    hit();
}
void nested(int n)
{
    int seen = n > 0;
    void mark(void) { seen = n; }
    if (seen)
        return;
    mark();
    if (seen)
        hit(); // can: -1
}
E
}

test_cxx() {
    proves a.cc -O1 <<'E'
void hit();
void change(int &);
struct Guard { int &n; ~Guard(); };
template <class T> void each(T value)
{
    long wide = value;
    if (wide > 300)
        hit(); // can: in each<int>
    if (wide > 5 && value < 2)
        hit(); // never
}
template void each(char);
template void each(int);
void aliases(int &a, int &b, int n)
{
    if (a == 1 && (b = 2) && a == 2)
        hit(); // can: one object for both
    int stage = n > 0;
    if (stage)
        return;
    try {
        hit();
        stage = n - 1;
        hit();
    } catch (...) {
        if (stage < 0)
            hit(); // can: the second call throws
        if (n > 0)
            hit(); // never
    }
    int owned = n > 0;
    {
        Guard guard{owned};
    }
    if (owned)
        hit(); // can: the destructor sets it
    int captured = n > 0;
    [&captured, n] { captured = n; }();
    if (captured)
        hit(); // can
}
E
}
