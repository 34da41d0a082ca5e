# shellcheck shell=bash
# `blkflow qualify` passes for what works, and for nothing else.
# shellcheck source=testsuite/firmware/boards.bash
. "$SUITE/firmware/boards.bash"

ALL=-fplugin-arg-blkflow-level=paths,program

# rules VERDICT: their names in the last record.
rules() {
    jq -r --arg verdict "$1" '[.rules[] | select(.verdict == $verdict).rule] | join(" ")' \
        blkflow-qualify/qualification.json
}

# saboteur COMPILER SOURCE AWK: makes bad/as, for -B, which runs the assembly of the sources that
# fit the pattern SOURCE through that program.
saboteur() {
    mkdir -p bad
    echo "$3" >bad/edit.awk
    cat >bad/as <<SH
#!/bin/bash
if grep -qE '\\.file\\s+"($2)\\.c"' "\${!#}"; then
    awk -f '$PWD/bad/edit.awk' "\${!#}" >"\${!#}.bad" && mv "\${!#}.bad" "\${!#}"
fi
exec $("$1" -print-prog-name=as) "\$@"
SH
    chmod +x bad/as
}

# without_probe FUNCTION PATTERN: the AWK that drops the first such line in the function.
without_probe() {
    echo "/^$1[.a-z0-9]*:/ { inside = 1 } inside && /$2/ && !done { done = 1; next } { print }"
}

test_the_host_passes_and_the_record_says_what_was_tried() {
    echo 'exclude = *' >.blkflow
    BLKFLOW_DB=mine.db BLKFLOW_TEST=mine exits 0 blkflow qualify -o 'my "record"' -- "$CC" -O2 -Wall -Werror "$ALL"
    contains stdout 'Passed: 42 rules held, 0 failed, 3 not checked.'
    contains stdout 'is no certificate'
    contains stdout 'templates: needs a C++ compiler'
    [[ ! -e mine.db ]]
    cd 'my "record"' || exit
    contains qualification.txt "$("$CC" --version | head -n 1)"
    contains qualification.txt 'mcdc is 2/3'
    sed -n '/of the programs/,/^$/s/^[0-9a-f]\{64\}/&/p' qualification.txt | sha256sum --quiet -c
    sed -n '/of the installation/,$s/^[0-9a-f]\{64\}/&/p' qualification.txt >digests
    contains digests lib/librtblk.so
    (cd "$BUILD" && sha256sum --quiet -c) <digests
    same true "$(jq '.passed and all(.rules[]; .checks != [])' qualification.json)"
    local page
    for page in $(jq -r '[.rules[].page] | unique[]' qualification.json); do
        [[ -e $ROOT/doc/${page%#*} ]]
        [[ $page != *'#'* ]] || grep -qix "#* $(tr - . <<<"${page#*#}")" "$ROOT/doc/${page%#*}"
    done
}

test_a_sabotaged_probe_fails() {
    [[ $("$CC" -dumpmachine) == x86_64-* ]] || skip 'it needs x86-64'
    saboteur "$CC" decisions "$(without_probe negated 'inc.*blkflow')"
    exits 1 blkflow qualify --format json -- "$CC" -Bbad -fplugin-arg-blkflow-level=blocks
    same 'as-written decisions-balance' "$(rules failed)"
    cmp stdout blkflow-qualify/qualification.json
    contains blkflow-qualify/qualification.txt 'FAILED: 22 rules held, 2 failed'
    contains blkflow-qualify/qualification.txt ', but must be '
}

test_wrong_calls() {
    local cause arguments
    while IFS='|' read -r cause arguments; do
        # shellcheck disable=SC2086 # a list of words
        exits 2 blkflow qualify $arguments
        contains stderr "$cause"
    done <<ROWS
needs a compiler|
needs a compiler|-- -O2
no-such-gcc|-- no-such-gcc
the compiler itself|-- blkflow cc
leave out -c|-- $CC -c
adds this installation's plugin|-- $CC -fplugin=blkflow.so
are for firmware|--writer put -- $CC
--timeout|--timeout soon -- $CC
has other files|-o . -- $CC
ROWS
    [[ ! -e blkflow-qualify ]]
}

test_long_what_does_not_build_run_or_record_fails() {
    exits 0 blkflow qualify -- "$CC"
    cp blkflow-qualify/qualification.txt first
    exits 1 blkflow qualify -- "$CC" -lnothing
    same '' "$(rules held)"
    contains stdout 'it could not be built'
    exits 1 blkflow qualify --run true -- "$CC"
    same '' "$(rules held)"
    exits 1 blkflow qualify --run '{}; {}' -- "$CC"
    [[ $(rules failed) == statements* ]]
    exits 1 blkflow qualify --run '{}; exit 3' -- "$CC"
    contains stdout 'it ended with status 3'
    exits 1 blkflow qualify --run 'sleep 99;' --timeout 0.2 -- "$CC"
    contains stdout 'it did not end in time'
    # A level that the flags do not show, and a file that the plugin is told to leave out.
    echo -fplugin-arg-blkflow-level=blocks >hidden
    exits 1 blkflow qualify -- "$CC" @hidden
    contains stdout 'mcdc is not measured'
    exits 1 blkflow qualify -- "$CC" -fplugin-arg-blkflow-exclude=blocks.c
    same 'blocks invisible-segments switch constant-tests blocks-balance' "$(rules failed)"
    exits 2 timeout --preserve-status 2 blkflow qualify --run 'sleep 99;' -- "$CC"
    contains blkflow-qualify/qualification.txt 'has not finished'
    exits 0 blkflow qualify -- "$CC"
    cmp first blkflow-qualify/qualification.txt
}

test_long_options_of_the_host() {
    local options
    for options in "$CC $ALL" "$CC -Os -flto $ALL" "$CC -O1 -std=c89 -pedantic-errors" "$CC -O2 --coverage" \
        "$CC -O2 -static -fplugin-arg-blkflow-counters=hit" "$CC -fsanitize=address,undefined" \
        "$CXX -std=c++98 -fno-exceptions" "$CXX -O3 $ALL"; do
        # shellcheck disable=SC2086 # a list of words
        blkflow qualify -- $options
    done
    same '' "$(rules 'not checked')"
}

test_long_32_bits_and_musl() {
    [[ $(uname -m) == x86_64 ]] || skip 'it needs x86-64'
    needs musl-tools libc6-dev-i386 lib32{gcc,stdc++}-"$("$CC" -dumpversion)"-dev
    blkflow qualify -- "$CC" -m32 -O2 -fplugin-arg-blkflow-level=paths
    blkflow qualify -- "$CXX" -m32 -O2 -flto
    # As on a device, from which the database is fetched.
    # shellcheck disable=SC2016 # the command's shell expands it
    REALGCC=$CC blkflow qualify --run 'BLKFLOW_DB=far.db {} && mv far.db "$BLKFLOW_DB"' -- musl-gcc -O2 "$ALL"
}

# The Nth increment of each function is dropped, for each N. If that changes the report on a function
# other than `run`, which only calls them, one of that function's checks must fail.
test_long_each_sabotaged_increment_fails() {
    [[ $("$CC" -dumpmachine) == x86_64-* ]] || skip 'it needs x86-64'
    local number program
    blkflow qualify -o good -- "$CC" >log
    for number in $(seq 14); do
        saboteur "$CC" '.*' "/^[a-z_]+:/ { count = 0 } /gs inc/ && ++count == $number { next } { print }"
        blkflow qualify -- "$CC" -Bbad >log 2>&1 || true
        for program in statements blocks decisions flow; do
            jq -r --arg program $program --arg number "$number" --slurpfile good good/$program/report.json \
                --slurpfile bad blkflow-qualify/$program/report.json -f "$HERE/noticed.jq" \
                blkflow-qualify/qualification.json >>verdicts
        done
    done
    echo "$(grep -c ^noticed verdicts) of $(wc -l <verdicts) noticed"
    (($(wc -l <verdicts) > 100))
    same '' "$(grep ^missed verdicts | sort -k3,3 -s | cut -d' ' -f3- | xargs)"
}

# on_board OPTION... -- FLAG...
on_board() {
    local options=()
    while [[ $1 != -- ]]; do
        options+=("$1")
        shift
    done
    "$cross_build/bin/blkflow" qualify --writer board_write \
        --run "${emulator[*]} -display none -nic none -monitor none -serial stdio -no-reboot -kernel {}" \
        "${options[@]}" -- "$cross" "${cpu[@]}" "${@:2}" "${board_files[@]}"
}

test_long_cortex_m3() {
    use_board m3
    on_board -- -O0
    on_board -- -Os -ffunction-sections -Wl,--gc-sections -fplugin-arg-blkflow-level=paths
    contains blkflow-qualify/qualification.txt 'a count is only told from 0'
    on_board -- -Os -fplugin-arg-blkflow-level=program
    [[ $(rules held) == *'call-targets call-uses global-uses'* ]]
    on_board -- -O2 -fplugin-arg-blkflow-counters=plain
    same true "$(jq .compares_counts blkflow-qualify/qualification.json)"
    saboteur "$cross" decisions "$(without_probe negated strb)"
    exits 1 on_board -- -O0 -Bbad
    [[ $(rules failed) == as-written* ]]
    exits 2 blkflow qualify --run true -- "$cross"
    contains stderr 'is for bare metal'
    exits 2 "$cross_build/bin/blkflow" qualify -- "$cross"
    contains stderr 'needs --run'
}

# As a board's console does, the command goes on after the firmware has ended.
test_long_a_console_that_stays_open_or_garbles() {
    use_board m3
    local run="${emulator[*]} -display none -nic none -monitor none -serial stdio -no-reboot -kernel {}"
    echo 'void board_write(const char *, unsigned); void greet(void) { board_write("hello", 5); }' >greet.c
    SECONDS=0
    on_board --run "$run; sleep 999" --timeout 200 --prepare greet -- -Os greet.c
    ((SECONDS < 200))
    contains blkflow-qualify/flow/console.log hello
    exits 1 on_board --run "$run | sed 2d" -- -Os
    same '' "$(rules held)"
}

test_long_other_boards() {
    local board
    for board in m0 rv32 armeb; do
        use_board $board
        on_board -- -Os
    done
}
