# shellcheck shell=bash
# Which calls are requirements of `calls`. A comment names those of its line, in the order of their columns.

# has_calls FILE [FLAG...]
has_calls() {
    local level
    cat >"$1"
    for level in -O0 -O2; do
        instrument -w "$level" -c "$@" -o a.o
        same "$(grep -n '// ' "$1" | sed -E 's|:.*// |: |')" "$(query '.missing | group_by(.line)[]
            | "\(.[0].line): " + (sort_by(.column, .message)
                | map(.message | capture("call of .(.*::)?(?<name>operator[^(]+|[^(\u0027]+)").name // "*") | join(" "))' \
            --missing calls a.o 2>warnings)" "the calls at $level"
    done
}

test_in_c() {
    has_calls a.c <<'E'
#include <arpa/inet.h>
#include <assert.h>
#include <ctype.h>
#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#define TWICE(x) (g(x) + g(x))
int g(int), h(int);
void done(int *);
struct table { int (*run)(int); };
int f(int c, struct table *p, char *text, ...)
{
    __attribute__((cleanup(done))) int v = 0;
    assert(g(1));                       // g
    errno = g(h(2)) + (h)(3);           // g h h
    c = isalpha(c) + tolower(c) + htons(c) + abs(c);
    c = MAX(g(4), c);                   // g
    c = TWICE(5);                       // g g
    c = p->run(c) + (*p->run)(g(c));    // * * g
    c = strlen(text) + sizeof g(6);     // strlen
    va_list list;
    va_start(list, text);
    if (c && h(c))                      // h
        abort();                        // abort
    if (c)
        __builtin_unreachable();
    return 0;
    g(7);                               // g
}
E
}

test_macros_that_stand_for_a_function() {
    cat >wrap.h <<'E'
#pragma GCC system_header
int send(int), note(void);
#define send(x) (note() ? send(x) : send(-(x)))
#define post(x) send(x)
E
    has_calls a.c <<'E'
#include "wrap.h"
#ifdef __SSE2__
#include <emmintrin.h>
__m128i mix(__m128i v) { return _mm_shuffle_epi32(_mm_add_epi32(v, v), 27); }
#endif
int f(int n)
{
    n = send(n);                        // send
    return post(n);
}
E
}

test_in_cxx() {
    has_calls a.cc -std=c++17 <<'E'
struct Text { Text(const char *); Text(const Text &); ~Text(); const char *data() const; };
struct Pair { int first, second; Text text; };
struct Cursor { int operator*(); Cursor &operator++(); bool operator!=(const Cursor &); };
struct Box {
    Box(int);
    virtual ~Box();
    virtual Text label();
    operator bool() const;
    Box &operator<<(int);
    int operator[](int);
    Box *operator->();
    Cursor begin(), end();
};
namespace space { Text name(); Pair pair(); template <class T> Text spell(T); }
void take(Text);
int count(), usual(int = count());
int f(Box &box, Box *pointer, Text (*make)())
{
    take(space::name().data());         // take name data
    Box one(1), two{2};
    for (int each : *pointer)
        box.label();                    // *
    if (box)
        box << 1 << box[2];             // operator<< operator<< operator[]
    delete new Box(3);
    box->label();                       // operator-> *
    space::spell<long>(usual());        // spell usual
    take(make());                       // take *
    auto [a, b, c] = space::pair();     // pair
    static Text kept = space::name();   // name
    throw 1;
}
E
}

# A call that throws was made, and one whose argument throws was not.
test_a_call_counts_once_its_arguments_are_ready() {
    cat >a.cc <<'E'
struct Text { ~Text() {} };
Text fail() { throw 1; }
int number() { throw 2; }
int take(const Text &) { return 0; }
int keep(int n) { return n; }
int main()
{
    try { take(fail()); } catch (int) {}
    try { keep(number()); } catch (int) {}
}
E
    "$CXX" -fplugin="$BUILD/lib/blkflow.so" -O2 a.cc -o a
    record ./a
    same '8:11 9:11' "$(query '.missing | map("\(.line):\(.column)") | join(" ")' --missing calls)"
    same '{"covered":2,"total":4}' "$(query '.totals.calls | {covered, total}')"
}
