# shellcheck shell=bash
# `blkflow minimize` and its methods.

# shellcheck source=testsuite/tools/regression/suites.bash
. "$HERE/suites.bash"

methods=(annealing reduction genetic exact)

chosen() {
    blkflow minimize "$@" 2>stderr | sort | paste -sd ' '
}

test_methods_and_order_against_brute_force() {
    local searched
    link_tools brute -O1 "$HERE/brute.c"
    searched=$(./brute "${CASES:-600}")
    ((searched >= 100)) || fail "only $searched cases took a search"
}

# The totals come from databases that hold one test each, and no names.
test_each_criterion_keeps_its_total() {
    local criterion covered tests turn=0 costs=(count count time)
    record_subject
    query '.totals | to_entries[] | "\(.key) \(.value.covered)"' apart >totals
    same 28 "$(grep -c ' [1-9]' totals)" 'the number of criteria'
    while read -r criterion covered; do
        turn=$((turn + 1))
        mapfile -t tests < <(blkflow minimize --criterion "$criterion" --method "${methods[turn % 4]}" \
            --cost "${costs[turn % 3]}" | sed 's|.*|apart/&.blkdb|')
        same "$covered" "$(query ".totals[\"$criterion\"].covered" "${tests[@]}")" "$criterion"
        ((${#tests[@]} < 20)) || fail "${#tests[@]} tests for $criterion"
    done <totals
}

test_mcdc_takes_both_evaluations_of_a_pair() {
    local test
    echo 'int main(int n, char **v) { return *v[1] == 84 && *v[2] == 84 ? 0 : n - 3; }' >and.c
    instrument and.c -o and
    for test in TT TF FT FF; do
        blkflow run --test $test -- ./and ${test:0:1} ${test:1}
    done
    [[ $(chosen --criterion mcdc --method exact) =~ ^F.\ TF\ TT$ ]] || fail 'not three tests'
    same '' "$(grep 'no choice' stderr || true)"
    same null "$(blkflow minimize --criterion mcdc --format json | jq .bound)"
    [[ $(chosen --criterion branches) =~ ^..\ TT$ ]] || fail 'not two tests'
}

# Taking the widest test first would cost three.
test_the_fewest_and_the_quickest() {
    local method
    record_letters abcd:600 efgh:600 abcef dg dh
    for method in "${methods[@]}"; do
        same 'abcd efgh' "$(chosen --method "$method")"
        contains stderr '2 of 5 tests, '
        same 'abcef dg dh' "$(chosen --method "$method" --cost time)"
    done
    same '[2,2,["passed","passed"]]' \
        "$(blkflow minimize --method exact --format json | jq -c '[.cost, .bound, [.tests[].verdict]]')"
}

# Each letter is in two tests, so none is forced, and the five take three.
test_only_a_proof_is_called_one() {
    record_letters ab bc cd de ea
    same 3 "$(chosen --method exact | wc -w)"
    contains stderr 'no choice is better'
    same 3 "$(chosen | wc -w)"
    same '' "$(grep 'no choice' stderr || true)"
    same "$(chosen --method genetic --seed 7)" "$(chosen --method genetic --seed 7)"
}

test_the_most_for_its_time_comes_first() {
    record_letters abcde:900 f:0 gh:400
    same 'f abcde gh' "$(words blkflow minimize --criterion functions)"
}

test_runs_with_no_name_cover_nothing() {
    record_letters a b
    blkflow run -- ./letters abc
    same 'a b' "$(chosen --criterion functions)"
    contains stderr '1 requirement is covered only by runs with no name'
    contains stderr '2 of 2 tests'
}

test_filters_narrow_the_task() {
    record_letters ab bc abc
    same abc "$(chosen)"
    same 'ab bc' "$(chosen --test '??')"
    sed -i '8s|$| // LCOV_EXCL_LINE|' letters.c
    instrument letters.c -o letters
    rm blkflow.blkdb
    record_letters ab c
    same ab "$(chosen --criterion lines)"
}

test_wrong_calls() {
    build_letters
    blkflow run -- ./letters a
    declines 'no current run belongs to a test' minimize
    record_letters a
    declines 'choose from annealing, reduction, genetic, exact' minimize --method best
    declines 'choose from count, time' minimize --cost money
    declines "'nodes'" minimize --criterion nodes
    declines 'all-du-paths was not measured' minimize --criterion all-du-paths
    declines --time-limit minimize --time-limit soon
    declines --seed minimize --seed x
    declines 'choose from' minimize --format csv
    declines absent.blkdb minimize absent.blkdb
    cp blkflow.blkdb before
    declines blkflow.blkdb minimize -o blkflow.blkdb --format text
    cmp before blkflow.blkdb
}
