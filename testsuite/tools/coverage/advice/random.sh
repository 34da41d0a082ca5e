# shellcheck shell=bash
# `blkflow next` on random functions: each call that it gives is made, and must close just what it
# says, or no less if it says "at least". The functions are independent, so one run has an entry of each.

# shellcheck source=testsuite/tools/coverage/proofs/proofs.bash
. "$SUITE/tools/coverage/proofs/proofs.bash"

# ranked RANK: the entries with inputs that have this rank in their function.
ranked() {
    jq -c "[.advice | map(select(.inputs)) | group_by(.function)[][$1] | values]" advice.json
}

# Turns entries into the driver's lines. What an entry does not name must not matter.
calls() {
    jq -r '.[] | .function[1:] as $f | .inputs
        | [$f, .a, .b, (if .p == 0 then 0 else 1 end), .["p->mode"] // 3, .["p->size"] // -2, .verbose // 1]
        | join(" ")'
}

covered() {
    blkflow-analyze --only-run --format json functions.o "$@" 2>warnings |
        jq -c '.functions | map({key: .name, value: (.criteria | map_values(.covered // 0))}) | from_entries'
}

# check_entries RANK: false if there are none.
check_entries() {
    ranked "$1" >entries.json
    [[ $(<entries.json) != '[]' ]] || return 1
    rm -f one.blkdb
    calls <entries.json | tee -a lines | BLKFLOW_DB=one.blkdb record ./call || fail 'a call failed'
    covered "${runs[@]}" one.blkdb >after.json || fail 'no report'
    same '' "$(jq -c --slurpfile before before.json --slurpfile after after.json '.[] | . as $entry
        | ($after[0][.function] | with_entries(.value -= $before[0][$entry.function][.key] | select(.value > 0)))
        | . as $closed | $entry.closes_by_criterion as $said
        | select(if $entry.at_least then any($said | to_entries[]; .value > ($closed[.key] // 0)) else . != $said end)
        | {$closed, $entry}' entries.json | head -n 2)" \
        'the entries that closed something else'
}

# follow FIRST LAST [FLAG...]
follow() {
    local runs=() round=0 rank feasible reached
    enumerate "$@"
    : >tried
    while :; do
        blkflow next --only-run --limit 1000000 -o advice.json functions.o "${runs[@]}" 2>warnings
        covered "${runs[@]}" >before.json
        : >lines
        for ((rank = 0; ; rank++)); do check_entries "$rank" || break; done
        ((rank > 0)) || break
        ((++round < 100)) || fail 'it does not fall silent'
        BLKFLOW_DB=tests.blkdb record ./call <lines
        cat lines >>tried
        runs=(tests.blkdb)
    done
    feasible=$(jq '.totals["all-uses"].covered' all.json)
    reached=$(jq 'map(.["all-uses"]) | add' before.json)
    echo "$(wc -l <tried) calls in $round rounds closed what they said, and reached $reached of $feasible" \
        "feasible pairs; $(jq '.advice | length' advice.json) entries without inputs are left"
    ((100 * reached >= 98 * feasible)) || fail 'that is less than 98%'
}

test_following_it_covers_what_it_says() {
    follow 5 20 -O1
}

test_long_functions_1_to_100() {
    follow 1 100 -O1
}

test_long_functions_101_to_200() {
    follow 101 200 -O1
}

test_long_functions_201_to_300() {
    follow 201 300 -O1
}

test_long_paths() {
    follow 301 310 -O0 -fplugin-arg-blkflow-{level=paths,path-limit=100}
}
