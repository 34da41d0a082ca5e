# shellcheck shell=bash
# The text report, --by, --missing, --annotate and -o. Most of it is about `gcd 4 6`, which swaps
# its arguments and goes round the loop once.
# shellcheck source=testsuite/tools/coverage/analyzer.bash
. "$SUITE/tools/coverage/analyzer.bash"

squeezed() {
    blkflow-analyze "$@" | tr -s ' ' | sed 's/^ //'
}

test_summary() {
    record_gcd
    squeezed >report
    same "1 run" "$(head -n 1 report)"
    contains report "functions 2/2 100.0%"
    contains report "lines 13/14 92.8%"
    contains report "branches 4/6 66.6%"
    contains report "all-du-paths not measured"
    same "$(cat report)" "$(blkflow analyze gcd.blkdb | tr -s ' ' | sed 's/^ //')"
}

test_by_function() {
    record_gcd
    squeezed --by Function --criteria 'SC0, all_uses' >report
    contains report "sc0 all-uses function"
    contains report "10/10 100.0% 11/22 50.0% gcd (gcd.c:4)"
    refused "'colour' is not a view" --by colour
}

test_by_file_and_directory() {
    mkdir lib app
    echo 'int one(void) { return 1; }' >lib/one.c
    echo 'int two(void) { return 2; }' >lib/two.c
    echo 'int one(void); int main(void) { return one() - 1; }' >app/main.c
    instrument lib/*.c app/main.c -o prog
    record ./prog
    same $'1/1 100.0% app/main.c\n1/1 100.0% lib/one.c\n0/1 0.0% lib/two.c' \
        "$(squeezed --by file --criteria lines | sed -n 4,6p)"
    same $'1/1 100.0% app\n1/2 50.0% lib' "$(squeezed --by directory --criteria lines | sed -n 4,5p)"
    same "[[\"$PWD/app\",1],[\"$PWD/lib\",2]]" \
        "$(query '[.directories[] | [.directory, .criteria.functions.total]]')"
}

test_missing_pairs() {
    record_gcd
    exits 0 blkflow-analyze --missing all-uses
    contains stdout "gcd.c:18:12: 'small' defined at 10:9 never reached this use"
    contains stdout "gcd.c:13:12: 'rest' defined at 16:9 never reached this use with the outcome true"
    # The 11 of gcd.pairs.tsv, and argc's true outcome.
    same 12 "$(wc -l <stdout)"
    sort -c -s -t : -k 2,2n -k 3,3n stdout
}

test_missing_of_each_kind() {
    record_gcd
    same "gcd.c:24:9: this line never ran" "$(blkflow-analyze --missing lines)"
    same "gcd.c:7:9: condition 'small > big' was never false
gcd.c:23:9: condition 'argc != 3' was never true" "$(blkflow-analyze --missing conditions)"
    blkflow-analyze --missing branches,sc1+ >gaps
    contains gaps "decision 'small > big' was never false"
    contains gaps "gcd.c:7:5: invisible segment: this 'if' was never false"
    contains gaps "gcd.c:13:5: low-end segment"
    contains gaps "gcd.c:24:9: segment never ran"
    same "" "$(blkflow-analyze --missing functions)"
    same "gcd.c:4:5: prime-paths was not measured in 'gcd'; compile with -fplugin-arg-blkflow-level=paths" \
        "$(blkflow-analyze --missing prime-paths | grep "'gcd'")"
}

test_missing_is_what_the_figures_lack() {
    instrument -fplugin-arg-blkflow-level=paths "$SUITE/examples/halve.c" -o halve
    printf '20 3' | record ./halve >/dev/null
    local criterion lacking
    query '.totals | to_entries[] | select(.value.total) | "\(.key) \(.value.total - .value.covered)"' >lacks
    while read -r criterion lacking; do
        same "$lacking" "$(blkflow-analyze --missing "$criterion" --all | grep -c '^[^ ]')" "$criterion"
        same "$lacking" "$(query '.missing | length' --missing "$criterion" --all)" "$criterion"
    done <lacks
    same 23 "$(wc -l <lacks)"
}

test_annotate() {
    record_gcd
    blkflow-analyze --annotate gcd.c >listing
    same "$(cat gcd.c)" "$(tail -n +2 listing | cut -d : -f 3-)"
    same "7:1* 8:1 9:1 10:1 12:1 13:2 14:1 15:1 16:1 18:1 23:1* 24:##### 25:1 26:1" \
        "$(awk -F : '{ gsub(" ", "") } $1 != "-" { print $2 ":" $1 }' listing | paste -sd ' ')"
    same '{"line":13,"count":2,"partial":false,"text":"    while (rest != 0) {"}' \
        "$(query '.annotated[0].lines[12]' --annotate gcd.c)"
    refused "other.c is none of the report's source files" --annotate other.c
}

test_annotate_by_the_end_of_a_path() {
    mkdir a b
    echo 'int one(void) { return 1; }' >a/util.c
    echo 'int two(void) { return 2; }' >b/util.c
    echo 'int main(void) { return 0; }' >b/main.c
    instrument a/util.c b/util.c b/main.c -o prog
    exits 0 blkflow-analyze prog --annotate main.c
    contains stdout "Source:b/main.c"
    refused "util.c can mean a/util.c or b/util.c" prog --annotate util.c
}

test_dead_code_is_marked() {
    printf 'int main(void)\n{\n    return 0;\n    return 1;\n}\n' >dead.c
    instrument dead.c -o dead
    record ./dead
    same "dead.c:4:5: this line never ran (dead code)" "$(blkflow-analyze --missing lines)"
    same 4 "$(of main '.blocks[] | select(.kind == "segment" and .dead).line')"
    blkflow-analyze --annotate dead.c | grep -q '^ *dead: *4:'
}

test_json_lists() {
    record_gcd
    same '[4,1]' "$(of gcd '[.line, .calls]')"
    same '{"line":7,"column":9,"text":"small > big","true":1,"false":0}' "$(of gcd '.conditions[0]')"
    same '[["if","true",1,"false",0],["while","true",1,"false",1]]' \
        "$(of gcd '[.decisions[] | [.kind, (.outcomes[] | .label, .count)]]')"
    same '{"decision":2,"end":2,"entry":1,"exit":1,"high-end":1,"low-end":1,"no-else":1,"segment":4}' \
        "$(of gcd '.blocks | group_by(.kind) | map({(.[0].kind): length}) | add')"
    # shellcheck disable=SC2016 # jq's variable
    same '[7,12,"false"]' "$(of gcd '.nodes as $nodes | .edges[] | select(.count == 0) |
        [$nodes[.from, .to].line, .outcome]')"
    same '[1,null,null,null]' "$(query '[.version, .totals["all-du-paths"], .runs[0].signal, .runs[0].fault]')"
}

test_output_file() {
    record_gcd
    exits 0 blkflow-analyze -o report.JSON
    same "" "$(cat stdout)"
    same 13 "$(jq .totals.lines.covered report.JSON)"
    blkflow-analyze --format ' Text' -o report.JSON
    contains report.JSON "13/14"
    refused "cannot write gcd.c/report" -o gcd.c/report
    refused "'yaml' is not a format" --format yaml
}

test_output_spares_the_inputs() {
    record_gcd
    cp gcd.blkdb runs
    md5sum gcd gcd.c gcd.blkdb runs >sums
    local path
    for path in gcd gcd.c gcd.blkdb runs; do
        refused "would overwrite" gcd.blkdb -o "$path"
    done
    md5sum --quiet -c sums
}
