# shellcheck shell=bash
# blkflow against the oracle, on 300 random programs at -O0 and -O2.

# shellcheck source=testsuite/random/seeds.bash
. "$HERE/seeds.bash"

test_seeds_1_to_75() {
    build_oracle
    check_seeds 1 75
}

test_seeds_76_to_150() {
    build_oracle
    check_seeds 76 150
}

test_long_seeds_151_to_225() {
    build_oracle
    check_seeds 151 225
}

test_long_seeds_226_to_300() {
    build_oracle
    check_seeds 226 300
}

# is_caught SEED SED-SCRIPT
is_caught() {
    sed -E "$2" original >"$1/facts.expected"
    ! cmp -s original "$1/facts.expected" || fail "'$2' changed nothing"
    exits 1 compare "$1" O0
}

test_one_wrong_fact_is_caught() {
    local kind
    build_oracle
    generate 1
    measure 1 O0
    compare 1 O0
    cp 1/facts.expected original
    for kind in calls total line condition decision block node edge; do
        is_caught 1 "0,/^f0 $kind /{/^f0 $kind /s/([0-9]+)( live| dead)?$/1\1\2/}"
    done
    for kind in line condition decision block node edge pair; do
        is_caught 1 "0,/^f0 $kind /{/^f0 $kind /d}"
        is_caught 1 "0,/^f0 $kind /{/^f0 $kind /p}"
    done
    is_caught 1 '0,/ yes$/s/ yes$/ no/'
    is_caught 1 '0,/ live$/s/ live$/ dead/'
}

test_one_call_too_many_is_caught() {
    local arguments
    build_oracle
    generate 1
    mapfile -t -n 4 arguments <1/arguments
    measure 1 O0
    (cd 1 && record ./O0 "${arguments[@]}" >output.extra)
    query . 1/O0.blkdb --only-run | jq -r -L "$HERE" -f "$HERE/facts.jq" >1/facts.O0
    exits 1 compare 1 O0
    contains 1/differences.O0 "f${arguments[0]} calls"
}

# replays_as_wrong JQ-FILTER TEXT: the replay objects once the filter has changed the report.
replays_as_wrong() {
    jq "$1" original >1/O0.json
    exits 1 replay 1 O0
    contains 1/differences.O0 "$2"
}

test_a_wrong_du_path_is_caught_by_the_replay() {
    build_oracle
    generate 1
    check_level 1 O0 1
    cp 1/O0.json original
    replays_as_wrong '.functions[].paths[].covered = false' 'passed but not covered'
    replays_as_wrong '.functions[].paths[].covered = true' 'covered but not passed'
    contains 1/differences.O0 'covered without its outcome'
}

# check_flow FIRST LAST
check_flow() {
    local seed
    build_oracle
    for ((seed = $1; seed <= $2; seed++)); do
        generate "$seed" --without stop
        measure "$seed" O$((seed % 2))
        blkflow graph cfg --format json "$seed"/O?.blkdb >graphs
        (($(jq '[.graphs[].edges[].count] | add' graphs) > 0))
        same '' "$(jq -r -f "$HERE/flow.jq" graphs)" "the flow of seed $seed"
    done
}

test_what_enters_a_block_leaves_it() {
    check_flow 1 12
}

test_long_what_enters_a_block_leaves_it() {
    check_flow 13 60
}

test_long_seeds_as_cxx() {
    build_oracle
    SUFFIX=cc check_seeds 1 100 --size 12
}
