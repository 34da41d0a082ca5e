# shellcheck shell=bash
# Components that are derived from instrumented programs.
# shellcheck source=testsuite/tools/systemtest/flow/common.bash
. "$HERE/common.bash"
# shellcheck source=testsuite/real/programs.bash
. "$SUITE/real/programs.bash"

CONNECTIONS='.connections[] | "\(.kind) \(.from) \(.to)"'
TRAFFIC='.flows[].connections[] | "\(.from) \(.to) \(.exercised)\(.calls // "" | " \(.)" | rtrimstr(" "))"'

write_shop() {
    cat >shop.h <<'C'
extern int level, total;
extern const int rates[2];
int price(int count), refund(void), flat(int count), steep(int count);
void note(int amount), reset(void);
static inline int twice(int x) { static int calls; return calls++, 2 * x; }
C
    cat >main.c <<'C'
#include "shop.h"
int main(int argc, char **argv) { level = 1; return price(argc) < 0; }
C
    cat >till.c <<'C'
#include "shop.h"
static int helper(int x) { return twice(x); }
int (*rule)(int) = flat, (*other)(int) = steep;
int price(int count)
{
    for (int i = 0; i < 3; i++)
        note(rule(helper(count)) * rates[1]);
    if (count > 1)
        total = 0;
    if (count > 2 && level)
        reset();
    return 0;
}
int refund(void) { return total; }
C
    cat >books.c <<'C'
#include <stdio.h>
#include "shop.h"
int level, total;
const int rates[2] = {1, 2};
static int helper(int x) { return twice(x); }
void note(int amount) { total += helper(amount); }
void reset(void) { puts("reset"); }
int flat(int count) { return count; }
int steep(int count) { return count * count; }
C
    cat >flows.yaml <<'YAML'
programs: [shop]
components:
  till: {sources: [till.c]}
  books: {sources: 'b*.c'}
flows:
  sale: {in: till.price, out: books.puts, tests: {one: ./shop}}
YAML
}

SHOP='variable books.level till.level
variable books.total till.total
variable main.c:level books.level
call main.c:price till.price
reference till.flat books.flat
call till.note books.note
constant till.rates books.rates
call till.reset books.reset
reference till.steep books.steep
variable till.total books.total'

test_calls_and_globals_that_cross_a_border() {
    write_shop
    instrument -O2 main.c till.c books.c -o shop
    same "$SHOP" "$(checked "$CONNECTIONS")"
    same '["till","books"] ["books.level"]' "$(checked '.flows[] | "\(.components) \(.weak)"')"
    exits 0 blkflow flow check flows.yaml
    contains stdout 'sale is weak: books.level is fed from outside, by main.c'

    same 'books.level till.level false
books.total till.total false
till.flat books.flat null
till.note books.note true 3
till.rates books.rates true
till.reset books.reset false 0
till.steep books.steep false
till.total books.total false' "$(tested 0 "$TRAFFIC")"
    same '["books.c","till.c"] 5/8' \
        "$(jq -r '.flows[].coverage | "\([.files[].file | split("/")[-1]]) \(.totals.functions | "\(.covered)/\(.total)")"' stdout)"
    sed -i 's|./shop}|./shop 2}|' flows.yaml
    same '["till.note","till.rates","till.total"]' "$(tested 0 '[.flows[].connections[] | select(.exercised).from]')"
    sed -i 's|./shop 2|& 3|' flows.yaml
    same '["books.level","till.note","till.rates","till.reset","till.total"]' \
        "$(tested 0 '[.flows[].connections[] | select(.exercised).from]')"
}

test_a_value_has_to_cross_at_level_program() {
    write_shop
    sed -i 's/^void note(int amount) .*/void note(int amount) { if (level > 1) total += helper(amount); }/' books.c
    sed -i 's/level = 1;/level = argc;/; s/< 0;/< 0 || (argc > 3 \&\& refund());/' main.c
    sed -i 's/^        total = 0;/        total = 0, level = 7;/' till.c
    instrument -O2 -fplugin-arg-blkflow-level=program main.c till.c books.c -o shop
    same 'books.level till.level false
books.total till.total false
till.flat books.flat true
till.level books.level false
till.note books.note false 3
till.rates books.rates true
till.reset books.reset false 0
till.steep books.steep false
till.total books.total false' "$(tested 0 "$TRAFFIC")"

    # Now `till` writes both variables and reads them, but only ever sees its own values.
    sed -i 's|./shop}|./shop 2 3 4}|' flows.yaml
    same '["till.flat","till.note","till.rates","till.reset"]' "$(tested 0 '[.flows[].connections[] | select(.exercised).from]')"

    echo 'int main(int argc, char **argv) { return price(2) + refund(), note(1), refund() < 0; }' |
        cat shop.h - >main.c
    instrument -O2 -fplugin-arg-blkflow-level=program main.c till.c books.c -o shop
    same '["books.total","till.flat","till.level","till.rates","till.total"]' \
        "$(tested 0 '[.flows[].connections[] | select(.exercised).from]')"
}

test_reads_and_writes_in_one_function() {
    echo 'int plain, array[2], filled, spare; struct { int a, b; } pair; __attribute__((weak)) int hook(void) { return 0; } int ask(void) { return hook(); }' >data.c
    cat >user.c <<'C'
#include <string.h>
extern int plain, array[2], filled, spare;
extern struct { int a, b; } pair;
int ask(void);
int hook(void) { return 1; }
int main(int argc, char **argv)
{
    if (argc == 2) {
        plain = array[1] = pair.a = 1;
        memset(&filled, 0, sizeof filled);
    }
    if (argc == 3)
        return plain + array[0] + pair.b + ask() - 1;
    int spare = 0;
    return spare;
}
C
    instrument -O2 data.c user.c -o user
    cat >right.yaml <<'YAML'
programs: user
components: {user: {sources: user.c}, data: {sources: data.c}}
flows: {all: {in: user.main, out: user.main, tests: {one: ./user}}}
YAML
    local arguments expected
    while IFS='|' read -r arguments expected; do
        sed "s|./user|& $arguments|" right.yaml >flows.yaml
        same "9: $expected" "$(tested 0 '.flows[].connections | "\(length): \(map(select(.exercised).from) | join(" "))"')"
    done <<'RUNS'
|
a|user.array user.filled user.pair user.plain
a b|data.array data.hook data.pair data.plain user.ask
RUNS
}

test_libraries_objects_and_several_programs() {
    write_shop
    instrument -fPIC -c main.c till.c books.c
    "$CC" -shared books.o -o libbooks.so
    "$CC" main.o till.o "$PWD/libbooks.so" -o shop
    "$CC" books.o till.o main.o -o whole
    ar rc all.a ./*.o
    local programs
    for programs in '[shop, libbooks.so]' "'*.o'" all.a '[whole, shop, libbooks.so]'; do
        sed -i "1s/ .*/ $programs/" flows.yaml
        same "$SHOP" "$(checked "$CONNECTIONS")" "the connections in $programs"
        same 3 "$(tested 0 '.flows[].connections[] | select(.to == "books.note").calls')"
    done
}

test_what_is_not_known_is_not_claimed() {
    write_shop
    instrument -fplugin-arg-blkflow-level=blocks main.c till.c books.c -o shop
    same $'books.level\ntill.level' "$(checked '.connections[] | select(.from + .to | test("main") | not).from | select(endswith("level"))')"
    same '[false]' "$(tested 0 '[.flows[].connections[] | select(.kind == "variable").exercised] | unique')"

    instrument -O2 main.c till.c books.c -o other
    sed -i 's|./shop}|./other}|' flows.yaml
    same '[null]' "$(tested 0 '[.flows[].connections[].exercised] | unique')"
    contains stderr "that is in none of the 'programs'"
    sed -i 's|./other}|"true"}|' flows.yaml
    same '[false]' "$(tested 0 '[.flows[].connections[].exercised] | unique')"
    contains stderr 'the tests of sale ran no instrumented program'
}

test_included_sources_and_stated_connections() {
    cat >all.c <<'C'
#include "count.c"
#include "hook.c"
int main(void) { return set_hook(next), run_hook() - 1; }
C
    echo 'static int last, *places[] = {&last}; static int next(void) { return ++*places[0]; }' >count.c
    echo 'static int (*hook)(void); void set_hook(int (*f)(void)) { hook = f; } int run_hook(void) { return hook(); }' >hook.c
    instrument all.c -o all
    cat >flows.yaml <<'YAML'
programs: all
components: {count: {sources: count.c}, rest: {sources: '*.c', exclude: [count.c, all.c]}}
connections: [rest.run_hook -> count.next]
YAML
    same 'reference all.c:next count.next
call all.c:run_hook rest.run_hook
call all.c:set_hook rest.set_hook
stated rest.run_hook count.next' "$(checked "$CONNECTIONS")"
    sed -i 's/static int next/int next/' count.c
    instrument all.c -o all
    echo 'flows: {hooked: {in: rest.run_hook, out: count.next, tests: {one: ./all}}}' >>flows.yaml
    same 'rest.run_hook count.next null' "$(tested 0 "$TRAFFIC")"
    instrument -fplugin-arg-blkflow-level=program all.c -o all
    same 'rest.run_hook count.next true' "$(tested 0 "$TRAFFIC")"
}

test_cxx() {
    cat >shape.h <<'C'
namespace geo { struct Box { Box(int side); int area() const, side; }; int scale(int), scale(double); }
template <class T> T square(T x) { return x * x; }
C
    cat >shape.cc <<'C'
#include "shape.h"
geo::Box::Box(int side) : side(side) {}
int geo::Box::area() const { return square(side); }
int geo::scale(int x) { return x; }
int geo::scale(double x) { return int(x); }
C
    cat >user.cc <<'C'
#include "shape.h"
int main() { geo::Box box(2); return box.area() - square(geo::scale(1) + geo::scale(1.5)); }
C
    blkflow c++ user.cc shape.cc -o user
    cat >flows.yaml <<'YAML'
programs: user
components: {user: {sources: user.cc}, shape: {sources: shape.cc}}
flows: {all: {in: user.main, out: 'shape.geo::Box::area', tests: {one: ./user}}}
YAML
    same 'user.geo::Box::Box shape.geo::Box::Box true 1
user.geo::Box::area shape.geo::Box::area true 1
user.geo::scale shape.geo::scale true 2' "$(tested 0 "$TRAFFIC")"
}

# refuses EDIT MESSAGE
refuses() {
    sed "$1" right.yaml >flows.yaml
    exits 2 blkflow flow test flows.yaml
    same "blkflow: flows.yaml:$2" "$(<stderr)"
}

test_mistakes() {
    write_shop
    instrument main.c till.c books.c -o shop
    "$CC" -c main.c
    mv flows.yaml right.yaml
    refuses 1s/shop/shops/ "1:12: there is no file $PWD/shops"
    refuses 1s/shop/main.c/ "1:12: $PWD/main.c is not an executable, a library or an object file"
    refuses 1s/shop/main.o/ "1:12: $PWD/main.o holds no blkflow tables; compile it with 'blkflow cc'"
    refuses 3s/till.c/til.c/ "3:20: 'til.c' matches no source with code in the programs; did you mean 'till.c'?"
    refuses '4s/b\*/*/' "4:20: till.c belongs to both till and books; take it from one with 'exclude'"
    refuses '3s/}/, run: x}/' "3:29: 'run' is for a declared component, and till is derived from 'sources'"
    refuses 6s/price/prize/ "6:19: till has no input 'prize'; did you mean 'price'?"
    refuses '6s|./shop|{expect: main.c}|' "6:65: books.puts is no pipe, since books is derived; use 'run'"
}

# The component of each of zlib's object files, by the names of the sources.
zlib_owner() {
    case $1 in
    gz*) echo gz. ;;
    deflate | trees) echo deflate. ;;
    inf*) echo inflate. ;;
    adler32 | crc32) echo checksums. ;;
    example | minigzip) echo "$1.c:" ;;
    *) echo "zlib/$1.c:" ;;
    esac
}

# What an object file leaves undefined and another defines, by nm. zlib has no writable global.
zlib_crossings() {
    local object
    for object in out/*.o; do
        nm -g "$object" | sed "s|^.\{16\}|$(zlib_owner "$(basename "$object" .o)")|"
    done | awk '$2 == "U" { used[$1, $3] } $2 != "U" { owner[$3] = $1 }
        END {
            for (key in used) {
                split(key, use, SUBSEP); to = owner[use[2]]
                if (to && to != use[1] && (to ~ /\.$/ || use[1] ~ /\.$/))
                    print use[1] use[2], to use[2]
            }
        }' | sort
}

test_zlib() {
    unpack_zlib
    build_zlib out instrument --coverage
    cp "$HERE/zlib.yaml" flows.yaml
    zlib_crossings | tee crossings | wc -l
    same "$(<crossings)" "$(checked '.connections[] | "\(.from) \(.to)"' | sort)"
    same 'deflate checksums,gz deflate,gz inflate,inflate checksums' \
        "$(checked '[.connections[] | [.from, .to] | select(any(contains(":")) | not) | map(split(".")[0]) | join(" ")] | unique | join(",")')"
    same '[["gz","deflate","checksums"],["gz","inflate","checksums"]]' "$(checked '[.flows[].components]')"
    exits 0 blkflow flow check flows.yaml --strict

    # In this test only the flow's own components call these, so gcov's counts of calls apply.
    tested 0 '.flows[].connections[] | "\(.to | split(".")[1]) \(.calls)"' --flow writing | sort >actual
    "${GCOV:-gcov}" --json-format --stdout out/{deflate,crc32,adler32}.o |
        jq -r '.files[].functions[] | "\(.name) \(.execution_count)"' |
        grep -E '^(adler32|crc32|deflate(|End|Init2_|Params|Reset)) ' | sort >expected
    # deflateInit2_ calls deflateReset once more, from inside its component.
    same "$(awk '{ print $1, $2 - ($1 == "deflateReset") }' expected)" "$(<actual)"
}
