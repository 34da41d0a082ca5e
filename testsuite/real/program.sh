# shellcheck shell=bash
# Real programs at level=program. At -O0 the runtime does all the work; at -O2 the compiler does much
# of it, so equal reports check the one against the other.

# shellcheck source=testsuite/real/programs.bash
. "$HERE/programs.bash"

PROGRAM=-fplugin-arg-blkflow-level=program

# list_requirements LEVEL: those of LEVEL.blkdb, each of which must have run at both ends if it is covered.
list_requirements() {
    blkflow-analyze --only-run -o "$1.json" "$1.blkdb"
    same '[]' "$(jq -c '[.functions[] | select(.calls > 0).name] as $names
        | ($names | map({key: ., value: true}) | from_entries) as $ran
        | [.functions[] | .name as $name | (.couplings[], .stores[]) | select(.covered)
            | select(($ran[$name] and $ran[.from.function // $name]) | not)]' "$1.json")" 'what is covered without running'
    jq -c '.functions[] | .name as $name | (.couplings[], .stores[]) | [$name, .]' "$1.json" >"$1.requirements"
    jq -r '.totals | to_entries[] | select(.key | test("targets|call-uses|global|member"))
        | "\(.key) \(.value.covered)/\(.value.total)"' "$1.json" | paste -sd ' '
}

levels_agree() {
    list_requirements O0
    list_requirements O2
    diff O0.requirements O2.requirements >differences || fail "$(head -n 10 differences)"
}

test_long_zlib() {
    local level
    unpack_zlib
    build_zlib plain "$CC" -O1
    exercise_zlib plain >expected
    for level in O0 O2; do
        build_zlib "$level" instrument "-$level" -fchecking "$PROGRAM"
        same "$(<expected)" "$(BLKFLOW_DB=$level.blkdb exercise_zlib "$level" record)" "the output at -$level"
    done
    levels_agree
}

# Its hashes depend on addresses, so no two builds take the same paths.
test_long_duktape() {
    unpack_duktape
    build_duktape plain "$CC" -O0
    build_duktape O2 instrument -O2 "$PROGRAM"
    same "$(execute plain/duk "$(<workload.js)")" "$(BLKFLOW_DB=O2.blkdb record O2/duk "$(<workload.js)")" 'the output'
    list_requirements O2
}

test_long_googletest() {
    local level folder
    folder=$(dirname "$(package_file googletest '/googletest/googletest/samples$')")
    local sources=(-w -I"$folder" -I"$folder/include" "$folder"/src/gtest{-all,_main}.cc "$folder"/samples/sample{1,2,4,{1..8}_unittest}.cc)
    "$CXX" "${sources[@]}" -o samples
    execute ./samples --gtest_print_time=0 >expected
    for level in O0 O2; do
        CC=$CXX instrument "-$level" "$PROGRAM" "${sources[@]}" -o samples
        same "$(<expected)" "$(BLKFLOW_DB=$level.blkdb record ./samples --gtest_print_time=0)" "the output at -$level"
    done
    levels_agree
}
