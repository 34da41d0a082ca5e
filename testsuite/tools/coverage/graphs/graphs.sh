# shellcheck shell=bash
# `blkflow graph`.

# shellcheck source=testsuite/tools/coverage/analyzer.bash
. "$SUITE/tools/coverage/analyzer.bash"

# graph KIND FILTER ARGS...: what the jq filter makes of the first graph.
graph() {
    blkflow graph "$1" --format json "${@:3}" | jq -rc ".graphs[0] | $2"
}

edges='[.edges[] | "\(.from)>\(.to)"] | join(" ")'

# B0 to B9 are the blocks of Ma and Sheng's Figure 4.
test_gcd_has_the_blocks_of_the_paper() {
    record_gcd -O2
    same 'entry decision segment end segment decision segment end segment exit no-else high-end low-end' \
        "$(graph cfg '[.nodes[].kind] | join(" ")')"
    same '0>1 1>2 1>10 2>3 3>4 4>5 5>6 5>11 5>12 6>7 7>5 8>9 10>4 11>8 12>8' "$(graph cfg "$edges")"
    same '1>10 5>12 10>4 12>8' "$(graph cfg ".edges |= map(select(.count == 0)) | $edges")"
    same '["if (small > big)"] ["rest = big;","big = small;","small = rest;"]' \
        "$(graph cfg '"\(.nodes[1].text) \(.nodes[2].text)"')"
    blkflow graph cfg --function gcd >table
    contains table 'B5   decision    13      2  while (rest != 0)'
    contains table 'B12  low-end     13  never'
}

test_dcu_and_dpu_are_the_pairs() {
    instrument "$SUITE/examples/halve.c" -o halve
    printf '20 3' | record ./halve
    # shellcheck disable=SC2016 # jq's variable
    same "$(tail -n +2 "$SUITE/examples/halve.pairs.tsv" | cut -f 1,2,4,5 | sort)" \
        "$(graph def-use '.definitions[] | . as $own | (.dcu + .dpu)[]
            | [$own.variable, $own.line, .outcome // "-", if .covered then "yes" else "no" end]
            | @tsv' | sort)"
    # Node 5 has lines 15 to 17; nodes 6 and 7 are its arms, and node 4 the loop's test.
    # shellcheck disable=SC2016 # jq's variable
    same '["d","t"] ["c","d","x"] [5,6,7] [[4,5],[4,8]] ["d","e"]' "$(graph def-use '
        (.definitions[] | select(.line == 15)) as $d
        | "\(.nodes[5].def) \(.nodes[5].c_use | sort) \([$d.dcu[].node]) \([$d.dpu[] | [.node, .to]]) "
        + "\(.edges[] | select(.from == 4 and .to == 5).p_use | sort)"')"
    blkflow graph def-use >table
    grep -Eq '^d +5 +15 +\{5, 6, 7\*\} +\{\(4,5\), \(4,8\)\}$' table || fail "$(<table)"
}

test_one_test_is_highlighted() {
    instrument "$SUITE/examples/gcd.c" -o gcd
    BLKFLOW_TEST=swap record ./gcd 4 6
    BLKFLOW_TEST=straight record ./gcd 4 2
    same '0>1 1>10 4>5 5>12 8>9 10>4 12>8' \
        "$(graph cfg ".edges |= map(select(.test_count > 0)) | $edges" --test straight)"
    same '2 1' "$(graph cfg '.nodes[0] | "\(.count) \(.test_count)"' --test straight)"
    # 8 blocks and 7 edges
    same 15 "$(blkflow graph cfg --function gcd --test straight --format dot | grep -c penwidth)"
    exits 2 blkflow graph cfg --test other
    contains stderr other
}

test_an_object_file_is_enough() {
    cp "$SUITE/examples/gcd.c" .
    instrument -c gcd.c
    rm gcd.c
    exits 0 blkflow graph cfg gcd.o --function gcd
    contains stdout 'rest != 0'
    ! grep -E 'never|count' stdout || fail 'there are counts without a run'
    contains stderr gcd.c
}

test_calls_go_to_the_right_namesake() {
    printf 'static int half(int n) { return n / 2; }\nint other(int n) { return half(n); }\n' >a.c
    cat >b.c <<'END'
#include <stdio.h>
int other(int n);
static int half(int n) { return n > 0 ? half(n - 2) : 0; }
int main(void)
{
    int (*chosen)(int) = other;
    return half(4) + other(0) + other(1) + chosen(0) + (fflush(stdout) && puts(""));
}
END
    instrument -O2 a.c b.c -o t
    record ./t
    # shellcheck disable=SC2016 # jq's variable
    local calls='[.nodes[] | .text[0] + (.file // "" | sub(".*/"; "@"))] as $names
        | [.edges[] | "\($names[.from]) \($names[.to]) \(.count)"] | sort[]'
    same 'half@b.c half@b.c 2
main@b.c (through a pointer) 1
main@b.c fflush 1
main@b.c half@b.c 1
main@b.c other@a.c 2
main@b.c puts 0
other@a.c half@a.c 3' "$(graph calls "$calls")"
    same $'main@b.c other@a.c 2\nother@a.c half@a.c 3' "$(graph calls "$calls" --function other)"
}

test_statements_are_quoted_whole_and_once() {
    cat >t.c <<'END'
#define SWAP(a, b) { int t = a; a = b; b = t; }
#define EACH(i) for (i = 0; i < 2; i++)
int f(int x, int y)
{
    x = x ? ';' : /* ; */
        sizeof ")"; y++;
    SWAP(x, y)
    EACH(x) { y--; }
    switch (y) { case 1 ? 2 : 3: do y++; while (y < 5); }
    return y;
}
END
    instrument -w -c t.c
    same "x = x ? ';' : sizeof \")\";|y++;|SWAP(x, y)
x < 2
y--;
switch (y)
case 1 ? 2 : 3:
do
y++;
while (y < 5)
return y;" "$(graph cfg '.nodes[].text | select(length > 0) | join("|")' t.o | sed '2s/.*x.* < 2/x < 2/')"
}

test_text_stays_text_in_a_picture() {
    local name=$'a"<b>&\\N.c' code='return s == "</td>&lt;\\N\"\n{é}" ? 1 : 0;' kind
    printf '\xef\xbb\xbfint f(const char *s) { %s }\r\nint main(void) { return f("\xe4"); }\r\n' "$code" >"$name"
    instrument -w "$name" -o t
    BLKFLOW_TEST='<i>&\G' record ./t
    for kind in calls def-use cfg; do
        exits 0 blkflow graph "$kind" --test '<i>*' -o picture.svg
        same '' "$(<stderr)"
        picture_text picture.svg >text
        contains text "$name"
        contains text '<i>*'
    done
    contains text "$code"
    contains text 'return f("ä");'
}

test_kinds_of_block_differ_in_shape() {
    printf 'int f(int n) { do if (n) n--; while (n > 2); return n; }\n' >t.c
    instrument -c t.c
    blkflow graph cfg t.o -o t.dot
    # entry and exit, junction, decision, segment, end, invisible segment
    same 6 "$(grep -o 'shape=[a-z]*.* style="[a-z,]*"' t.dot | sort -u | wc -l)"
    dot -Tsvg t.dot >t.svg
}

test_a_picture_can_be_too_large() {
    { echo 'void g(int); void f(int n) {' && seq -f 'if (n == %g) g(n);' 700 && echo '}'; } >t.c
    instrument -c t.c
    local edges
    edges=$(blkflow graph cfg t.o --format dot | gc -e | awk '{ print $1 }')
    exits 2 blkflow graph cfg t.o -o t.svg
    contains stderr "$edges edges are too many for one picture (the limit is 2000); choose with --function"
    [[ ! -e t.svg ]]
}

test_wrong_calls() {
    record_gcd
    exits 2 blkflow graph
    contains stderr 'cfg, def-use, calls, coupling or overrides'
    exits 2 blkflow graph gcd.blkdb
    contains stderr 'not a kind of graph'
    exits 2 blkflow graph cfg --format png
    contains stderr 'table, dot, svg, json'
    exits 2 blkflow graph cfg --function nothing
    contains stderr 'matches no function'
    exits 2 blkflow graph cfg gcd.c
    exits 2 blkflow graph cfg -o gcd.blkdb
    echo earlier >gcd.svg
    exits 2 env PATH=/nowhere "$BUILD/bin/blkflow" graph CFG -o gcd.svg
    contains stderr Graphviz
    same earlier "$(<gcd.svg)"
}

test_what_was_not_measured_is_said() {
    record_gcd -fplugin-arg-blkflow-level=blocks
    exits 0 blkflow graph def-use
    contains stdout 'Definitions and uses were not measured'
    same 8 "$(graph def-use '.edges | length')"
}
