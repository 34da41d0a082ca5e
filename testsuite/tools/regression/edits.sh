# shellcheck shell=bash
# `blkflow select` on random edits of random programs, against running every test again.

# shellcheck source=testsuite/random/seeds.bash
. "$SUITE/random/seeds.bash"

modes=(-O0 -O2 '-O2 -fplugin-arg-blkflow-counters=hit' '-O1 -fplugin-arg-blkflow-level=paths'
    '-O2 -fplugin-arg-blkflow-level=blocks' -O2)

# build_program SOURCE MODE: as program.c.
build_program() {
    cp "$1" program.c
    # shellcheck disable=SC2086 # a list of flags
    instrument -w -fwrapv $2 "program.${SUFFIX:-c}" ../runner.o ../support.o -o program 2>errors
}

# record_suite DATABASE: each call is a test, and leaves its output in DATABASE.out.
record_suite() {
    local test=0 call
    rm -f "$1"
    while read -ra call; do
        test=$((test + 1))
        echo "t$test $(blkflow run --db "$1" --test "t$test" --timeout 5 -- ./program "${call[@]}" </dev/null)"
    done < <(paste - - - - <arguments) >"$1.out"
}

# Hits give only lower bounds, which depend on how the optimizer has merged the probes.
figures() {
    blkflow-analyze --format json --by test "$1" | jq '.totals, (.tests[] | del(.seconds)),
        (.functions[] | if .lower_bounds then
            (.. | objects | (.count, .calls, .["true", "false"]) | numbers) |= (. > 0) else . end)'
}

# An edit can lead a test to a variable that has no value yet. Memcheck tells, on a plain build.
reads_garbage() {
    local call
    "$ROOT/tools/install-packages" valgrind
    "$CC" -w -fwrapv "program.${SUFFIX:-c}" ../runner.o ../support.o -o plain
    while read -ra call; do
        valgrind -q ./plain "${call[@]}" </dev/null || true
    done < <(paste - - - - <arguments) &>memcheck
    grep -q 'uninitialised value' memcheck
}

# check_edit MODE: takes the database from the last build to the one just made. Adds to `spared`
# the tests that are carried over.
check_edit() {
    local missed expected actual
    mv full.out before.out
    record_suite full
    blkflow select kept ./program >selected 2>stderr
    missed=$(sort before.out full.out | uniq -u | cut -d' ' -f1 | sort -u | grep -vxFf selected || true)
    blkflow select kept ./program --run >repeated 2>stderr
    expected=$(figures full)
    actual=$(figures kept)
    if [[ $missed || $expected != "$actual" ]] && reads_garbage; then
        echo "$1 has undefined behaviour"
        cp full kept
        return
    fi
    same '' "$missed" "the tests missed with $1"
    same "$expected" "$actual" "the report with $1"
    spared=$((spared + $(wc -l <full.out) - $(wc -l <repeated)))
    needless=$((needless + $(wc -l <repeated) - $(wc -l <selected)))
}

# check_edits FIRST LAST: each seed's program is edited three times in a row.
check_edits() {
    local seed step mode spared=0 needless=0 checked=0
    build_oracle
    for ((seed = $1; seed <= $2; seed++)); do
        mode=${modes[seed % ${#modes[@]}]}
        generate "$seed"
        cd "$seed" || exit
        cp program.c last.c
        if [[ -s arguments ]] && build_program last.c "$mode"; then
            record_suite full
            cp full kept
            for step in 1 2 3; do
                awk -v seed="$seed$step" -v edits="$step" -f "$HERE/edit.awk" last.c >next.c
                build_program next.c "$mode" || continue
                check_edit "seed $seed, step $step, $mode"
                mv next.c last.c
                checked=$((checked + 1))
            done
        fi
        cd ..
        rm -r "$seed"
    done
    echo "$checked edits; $spared tests carried over, $needless repeated only for the report"
    ((checked > $2 - $1 && spared > checked))
}

test_no_test_is_missed_and_the_report_equals_a_full_run() {
    check_edits 1 6
}

test_long_seeds_7_to_112() {
    check_edits 7 112
}

test_long_seeds_113_to_212() {
    check_edits 113 212
}

test_long_seeds_213_to_312() {
    check_edits 213 312
}

test_long_between_functions() {
    modes=({-O0,-O2}' -fplugin-arg-blkflow-level=program')
    check_edits 1 60
    modes=("${modes[@]/%/ -Wl,--no-as-needed -lstdc++}")
    SUFFIX=cc check_edits 61 80
}

test_long_as_cxx() {
    SUFFIX=cc check_edits 1 60
}
