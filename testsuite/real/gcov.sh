# shellcheck shell=bash
# Counts against gcov's, taken from the same runs of one -O0 binary that has both kinds of probe.

# shellcheck source=testsuite/real/programs.bash
. "$HERE/programs.bash"

# gcov_counts FOLDER: writes gcov.calls and gcov.lines, with a "KEY COUNT" on each line. gcov has
# the gettimeofday that duk.c defines at its prototype in a system header.
gcov_counts() {
    "${GCOV:-gcov}" --json-format --stdout "$1"/*.gcda >gcov.json
    jq -r '.files[] | (.file | split("/")[-1]) as $file | .functions[]
        | "\($file):\(.name) \(.execution_count)"' gcov.json | sed 's/^time.h:gettimeofday /duk.c:gettimeofday /' | sort >gcov.calls
    jq -r '.files[] | (.file | split("/")[-1]) as $file | .lines[]
        | "\($file):\(.line_number) \(.count)"' gcov.json | sort >gcov.lines
}

# The same for blkflow.
blkflow_counts() {
    blkflow-analyze --format json "$1" >blkflow.json
    jq -r '.functions[] | "\(.file | split("/")[-1]):\(.name) \(.calls)"' blkflow.json |
        sort >blkflow.calls
    jq -r '.functions[] | (.file | split("/")[-1]) as $file | .lines[]
        | "\($file):\(.line) \(.count)"' blkflow.json | sort >blkflow.lines
}

# only KEYS COUNTS: the lines of COUNTS whose key is in KEYS.
only() {
    awk 'NR == FNR { wanted[$1]; next } $1 in wanted' "$1" "$2"
}

# GCC sends all returns out of a scope with an addressed local through one block, and gcov then
# credits them all to one of their lines. Where its returns outnumber its calls, gcov contradicts
# itself, and that function's return lines are left out of the list of simple lines.
without_miscounted_returns() {
    jq -r '.files[] | (.file | split("/")[-1]) as $file
        | (.functions | map({(.name): .execution_count}) | add) as $calls | .lines[]
        | (.function_name // "inlined") as $name
        | "\($file):\(.line_number) \(.count) \($file):\($name) \($calls[$name] // 0)"' \
        gcov.json | awk '
        NR == FNR { kind[$1] = $2; next }
        kind[$1] == "other" { print $1 }
        kind[$1] == "return" { owner[$1] = $3; returns[$3] += $2; calls[$3] = $4 }
        END { for (line in owner) if (returns[owner[line]] <= calls[owner[line]]) print line }
        ' "$1" -
}

# agree WHAT MINIMUM EXPECTED ACTUAL: blkflow has each of gcov's counts, MINIMUM of them not zero.
agree() {
    local ran
    diff "$3" <(only "$3" "$4") || fail "$1: gcov (<) and blkflow (>) differ"
    ran=$(grep -vc ' 0$' "$3")
    echo "$1: $(wc -l <"$3") agree, $ran of them above zero"
    ((ran >= $2)) || fail "$1: fewer than $2 ran"
}

# agree_with_gcov FOLDER DATABASE FUNCTIONS LINES SOURCE...
agree_with_gcov() {
    gcov_counts "$1"
    blkflow_counts "$2"
    "$CC" -E -DHAVE_UNISTD_H -Izlib "${@:5}" | awk -f "$HERE/simple-lines.awk" >simple
    without_miscounted_returns simple >comparable
    only comparable gcov.lines >gcov.simple
    agree 'function calls' "$3" gcov.calls blkflow.calls
    agree 'simple lines' "$4" gcov.simple blkflow.lines
}

# gcov counts a line twice if an inlined call splits it, so nothing is forced inline.
build_duktape_for_both() {
    build_duktape both instrument -O0 --coverage -Dalways_inline=unused
}

test_zlib() {
    unpack_zlib
    build_zlib both instrument -O0 --coverage
    BLKFLOW_DB=$PWD/zlib.blkdb exercise_zlib both record >output
    agree_with_gcov both zlib.blkdb 90 1000 zlib/*.c example.c minigzip.c
}

test_duktape() {
    unpack_duktape
    build_duktape_for_both
    record both/duk "$(<workload.js)" >output
    agree_with_gcov both duk.blkdb 700 5000 duktape.c duk.c
}

test_long_a_thousand_runs_are_small_and_add_up() {
    local size
    unpack_duktape
    build_duktape_for_both
    repeat_duktape both 1000
    size=$(stat -c %s duk.blkdb)
    ((size < 10000000)) || fail "the database has $size bytes"
    agree_with_gcov both duk.blkdb 300 1500 duktape.c duk.c
    contains blkflow.calls 'duk.c:main 1000'
    same 1000 "$(jq '.runs | length' blkflow.json)" 'the number of runs'
}
