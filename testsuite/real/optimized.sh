# shellcheck shell=bash
# Real programs at -O2: they behave as without the plugin, and have the figures of -O0.

# shellcheck source=testsuite/real/programs.bash
. "$HERE/programs.bash"

# same_reports FILTER: O0.json and O2.json do not differ in what the filter makes of a function.
same_reports() {
    local level
    for level in O0 O2; do
        jq -r ".functions[] | \"\(.file):\(.name) \(($1) | tojson)\"" "$level.json" |
            sort >"$level.parts"
    done
    [[ -s O0.parts ]] || fail 'the report is empty'
    diff O0.parts O2.parts >differences ||
        fail "-O0 (<) and -O2 (>) differ:"$'\n'"$(head -n 20 differences | cut -c -300)"
}

calls() {
    jq --arg name "$1" '[.functions[] | select(.name == $name).calls] | add' O2.json
}

test_zlib() {
    local level
    unpack_zlib
    build_zlib plain "$CC" -O2
    exercise_zlib plain >expected
    gzip -d <text.gz | cmp - text
    for level in O0 O2; do
        build_zlib "$level" instrument "-$level"
        mv "$level" measured # the programs look at their own name
        BLKFLOW_DB=$PWD/$level.blkdb exercise_zlib measured record >actual
        same "$(<expected)" "$(<actual)" "the output at -$level"
        blkflow-analyze --only-run --format json "$level.blkdb" >"$level.json"
        mv measured "$level"
    done
    same "$(<expected)" "$(exercise_zlib O2)" 'the output without the runtime'
    same 13 "$(calls main)" 'the calls of main'
    same_reports '{calls, criteria}, (.lines, .conditions, .blocks, .pairs)[]'
    blkflow-analyze --by file O2.blkdb >report
    contains report deflate.c
}

test_long_duktape() {
    local level
    unpack_duktape
    build_duktape plain "$CC" -O0
    plain/duk "$(<workload.js)" >expected
    same 'done' "$(tail -n 1 expected)"
    for level in O0 O2; do
        build_duktape "$level" instrument "-$level"
        BLKFLOW_DB=$level.blkdb record "$level/duk" "$(<workload.js)" >actual
        same "$(<expected)" "$(<actual)" "the output at -$level"
        blkflow-analyze --only-run --format json "$level.blkdb" >"$level.json"
    done
    same "$(<expected)" "$(O2/duk "$(<workload.js)")" 'the output without the runtime'
    same 1 "$(calls main)" 'the calls of main'
    same 4 "$(calls duk_bi_thread_resume)" 'the calls of resume'
    same_reports '{calls, criteria}, (.lines, .conditions, .blocks, .pairs)[]'
    blkflow-analyze --by file O2.blkdb >report
    contains report duktape.c
}
