# shellcheck shell=bash
# Real programs at level=paths: how much is measured, and that no infeasible mark is wrong.

# shellcheck source=testsuite/real/programs.bash
. "$HERE/programs.bash"

check_marks() {
    same '' "$(covered_marks report.json)" 'what is both infeasible and covered'
    jq -r '[.functions[] | select(.calls > 0).pairs[].infeasible | values] | length' report.json >marks
    echo "$(jq '.infeasible["all-uses"]' report.json) pairs are infeasible, $(<marks) in functions that ran"
    (($(<marks) > 0)) || fail 'nothing that ran has a mark'
}

# A du-path is a pair with a path, and every pair that du-paths cover is covered.
check_du_paths() {
    same 0 "$(jq '[.functions[] | .pairs as $pairs | .paths[]
        | select(.kind == "du" and .covered and ($pairs[.pair].covered | not))] | length' report.json)" \
        'the covered du-paths of pairs that are not covered'
}

test_zlib() {
    unpack_zlib
    build_zlib plain "$CC" -O1
    exercise_zlib plain >expected
    build_zlib paths instrument -O2 -fplugin-arg-blkflow-level=paths
    same "$(<expected)" "$(BLKFLOW_DB=zlib.blkdb exercise_zlib paths record)" 'the output'
    blkflow-analyze -o report.json zlib.blkdb
    check_marks
    check_du_paths
}

test_long_duktape() {
    local measured all
    unpack_duktape
    build_duktape paths instrument -O0 -fplugin-arg-blkflow-level=paths
    same 'done' "$(record paths/duk "$(<workload.js)" | tail -n 1)"
    blkflow-analyze -o report.json duk.blkdb
    check_marks
    check_du_paths
    read -r measured all < <(jq -r '[.functions[].criteria["all-du-paths"]]
        | "\(map(values) | length) \(length)"' report.json)
    echo "all-du-paths is measured in $measured of $all functions"
    ((100 * measured >= 95 * all)) || fail 'that is less than 95%'
}
