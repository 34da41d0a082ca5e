# shellcheck shell=bash
# Dead code, uses with no definition, and definitions with no use.

# shellcheck source=testsuite/plugin/expect.bash
. "$SUITE/plugin/expect.bash"

test_each_kind() {
    expect -w <<'END'
int reads(int n)
{
    int never, maybe, row[2];
    if (n)
        maybe = 1;
    n += never;     //= anomaly never-defined never
    n += row[0];    //= anomaly never-defined row
    return n + maybe; //= anomaly maybe-defined maybe
}
int writes(int n,   //= anomaly none
           int spare) //= anomaly never-used spare
{
    int early = n;  //= anomaly never-used early
    early = 2;      //= anomaly none
    if (n)
        n = early;  //= anomaly never-used n
    return early++; //= anomaly never-used early
}
int jumps(int n)
{
    int off = 0;
    switch (n) {
        int skipped = 1; //= anomaly dead-code
    case 1:
        return skipped;  //= anomaly never-defined skipped
    }
    if (off)
        n++;             //= anomaly dead-code
    return n;
    n = 3;               //= anomaly dead-code
}
int main(void) { return 0; }
END
}

test_good_code_has_none() {
    expect <<'END'
#include <assert.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/select.h>
static void get(int *out) { *out = 1; }
static int filled(int n, int spare, __attribute__((unused)) int other)
{
    int by_call, by_pointer, *pointer = &by_pointer, row[4], bound = n + 1;
    char text[8], *end = text, sized[bound];
    union { int whole; char part; } both;
    struct { int f, g; } pair;
    fd_set set;
    (void)spare;
    get(&by_call);
    *pointer = 2;
    *end = 0;
    for (int i = 0; i <= n; i++)
        row[i] = i;
    both.whole = 0;
    pair.f = 1;
    pair.g = 2;
    FD_ZERO(&set);
    memset(sized, 0, sizeof sized);
    by_pointer += by_call;
    return *pointer + text[0] + row[0] + both.part + pair.f + pair.g + FD_ISSET(0, &set) + sized[0];
}
static int guarded(int n, ...)
{
    int found = 0, at, last, checked = n;
    va_list rest;
    va_start(rest, n);
    assert(checked > 0);
    if (va_arg(rest, int)) {
        at = n;
        found = 1;
    }
    va_end(rest);
    for (int i = 0; i < 3; i++)
        last = i;
    return found ? at : last; //= count 1
}
int main(void) { return filled(1, 0, 0) + guarded(1, 1); }
END
    same '[]' "$(jq -c .anomalies report.json)"
}

test_what_cannot_be_checked_is_named() {
    expect <<'END'
#include <setjmp.h>
static jmp_buf back;
int main(void) //= anomaly not-measured
{
    return setjmp(back);
}
END
}

# The same text is C and C++.
bitwise_program() {
    cat <<'END'
#include <assert.h>
#include <stdbool.h>
#define BOTH(a, b) ((a) & (b))
enum { MASK = 4 };
typedef long word;
struct gate { bool open, rows[2]; int bits; };
static bool ready(int n) { return n > 2; }
static int tests(int a, int b, bool on, struct gate *g)
{
    int n = 0;
    if ((a == 0) & (b == 0)) n++;                 //= anomaly bitwise-logic
    if (!(on | g->open)) n++;                     //= anomaly bitwise-logic
    if (a && ready(a) & g->rows[1]) n++;          //= anomaly bitwise-logic
    while ((a < n) & b) a++;                      //= anomaly bitwise-logic
    if (((a < 1) & (b < 2)) | (!a)) n++;          //= anomaly bitwise-logic
    if (BOTH(a > 1, b > 1)) n++;                  //= anomaly bitwise-logic
    if (__builtin_expect(b | (a > 7), 0)) n++;    //= anomaly bitwise-logic
    assert((a >= 0) | (b >= 0));                  //= anomaly bitwise-logic
    if (n) on = (a < b) | on;                     //= anomaly bitwise-logic
    return on ? n : (a > 3) & (b > 3);            //= anomaly bitwise-logic
}
static int bits(int a, int b, bool on, struct gate *g, void *p)
{
    int n = a | (b > 0) | (on << 1);              //= anomaly none
    if (a & MASK) n++;                            //= anomaly none
    if ((a | b) == 0 || (g->bits & b)) n++;       //= anomaly none
    if (p == (void *)&on) n++;                    //= anomaly none
    if (a != (word)&on) n++;                      //= anomaly none
    if (on & 1) n++;                              //= anomaly none
    if (ready(a | (b > 0))) n++;                  //= anomaly none
    if ((a < b ? 1 : 2) & b) n++;                 //= anomaly none
    if (sizeof((a < 1) & (b < 1)) > 1) n++;       //= anomaly none
    on &= a < b;                                  //= anomaly none
    return n + on;
}
int main(void)
{
    struct gate g = {true, {true, false}, 1};
    return tests(1, 2, true, &g) + bits(1, 2, true, &g, &g) < 0;
}
END
}

test_truths_that_are_joined_bitwise() {
    bitwise_program | LEVELS=-O1 expect
    same "t.c:11:9: '(a == 0) & (b == 0)' joins Boolean operands with '&' or '|', so MC/DC asks nothing of each; write '&&' or '||'" \
        "$(blkflow-analyze --anomalies | head -n 1)"
    bitwise_program | SUFFIX=cc LEVELS=-O0 expect
}

test_overloaded_operators_and_vectors_join_no_truths() {
    SUFFIX=cc LEVELS=-O0 expect <<'END'
struct Row { int n; };
static Row operator==(Row a, Row b) { return {a.n == b.n}; }
static Row operator&(Row a, Row b) { return {a.n & b.n}; }
typedef int Four __attribute__((vector_size(16)));
template <int N> int get(int n) { return n + N; }
template <class T> bool any(T a, T b) { return a | b; } //= anomaly bitwise-logic
template <class T> T mask(T a, T b) { return a | b; }   //= anomaly none
int main(int n, char **)
{
    Row a = {n}, b = {2}, c = (a == b) & (b == a);      //= anomaly none
    Four v = {n}, w = {1}, x = (v < w) | (v > w);       //= anomaly none
    if (get<1>(n) & get<2>(n)) n++;                     //= anomaly none
    if (static_cast<long>(n) & c.n) n++;                //= anomaly none
    if ((n > 5) bitand (c.n > 5)) n++;                  //= anomaly bitwise-logic
    return x[0] + any(false, n > 9) + mask(n, 0) < 0;
}
END
}
