# shellcheck shell=bash
# `blkflow import` on what a console shows of firmware under qemu.
# shellcheck source=testsuite/firmware/common.bash
. "$HERE/common.bash"

# Leaves three.elf and its three.log, whose dumps are: before, outside, one, outside, two, outside,
# three, the end.
run_three_tests() {
    use_board m3
    build three.elf <<'C'
int main(void)
{
    SAY("booting...");
    blkflow_dump(board_write);
    f(1);
    blkflow_test_begin("one");
    a(1);
    blkflow_test_end(BLKFLOW_PASSED);
    blkflow_test_begin("two, with a name that is long enough to take a second line");
    SAY("#42 says: no newline");
    b(1);
    blkflow_test_end(BLKFLOW_PASSED);
    blkflow_test_begin("three");
    c(1);
    blkflow_test_end(BLKFLOW_FAILED);
    blkflow_dump(board_write);
    return 0;
}
C
    emulate three.elf >three.log
}

# line_of NUMBER: where that dump of three.log begins.
line_of() {
    grep -n '^#blkflow-begin' three.log | sed -n "$1s/:.*//p"
}

test_long_as_terminals_save_them() {
    local form
    run_three_tests
    blkflow import three.elf three.log --db clean.blkdb >stdout
    same 'three.log: 8 dumps, 3 tests, of which 1 failed' "$(<stdout)"
    same abcf "$(called clean.blkdb)"
    same af "$(called clean.blkdb --test one)"
    sed 's/$/\r/' three.log >crlf.log
    tr '\n' '\r' <three.log >cr.log
    tr -d '\n' <three.log | sed 's/#/ #/g' >one-line.log
    sed 's/^/[12:00:01.123] /; s/$/ (12 ms)/' three.log >stamped.log
    sed 's/^/\x1b[0;32mI (310) app: /; s/$/\x1b[0m/' three.log >coloured.log
    sed 's/$/\nwatchdog: fed 0xdeadbeef\n/' three.log >interleaved.log
    tr '[:lower:]' '[:upper:]' <three.log >upper.log
    iconv -t UTF-16 crlf.log >powershell.log
    { printf '\0\377\376\0' && cat three.log; } >noise.log
    for form in crlf cr one-line stamped coloured interleaved upper powershell noise; do
        blkflow import three.elf $form.log --db $form.blkdb
        same "$(query .functions clean.blkdb)" "$(query .functions $form.blkdb)" "$form"
        same "$(verdicts clean.blkdb)" "$(verdicts $form.blkdb)" "$form"
    done
    blkflow import three.elf - --db piped.blkdb <three.log
    same abcf "$(called piped.blkdb)"
}

# refuses SED-SCRIPT MESSAGE CALLED
refuses() {
    rm -f blkflow.blkdb
    sed "$1" three.log >bad.log
    exits 1 blkflow import three.elf bad.log
    contains stderr "$2"
    same "$3" "$(called)"
    exits 1 blkflow analyze --count-failed --fail-under functions=1
    cat stdout stderr >output
    contains output "'bad.log' is incomplete"
}

test_long_damage_is_refused_and_the_rest_is_kept() {
    local one two
    run_three_tests
    one=$(line_of 3) two=$(line_of 5)
    refuses "${one}s/6f6e65/6f6e66/" "bad.log:$one: refused: the dump in the test 'one' is garbled" bcf
    refuses "$((one + 1))d" "bad.log:$one: refused: the dump in the test 'one' is cut short" bcf
    refuses "$((two + 1))d" "bad.log:$two: refused: the dump in the test 'two, with" acf
    refuses "${two}d" 'lacks its start' acf
    refuses "$one,$((one + 1))d" 'a dump of earlier tests is missing' bcf
    refuses "1,$((one + 1))d" 'a dump of earlier tests is missing' bc
    refuses "$((two + 1)),\$d" 'is cut short' af
    head -n $((one + 1)) three.log >bad.log
    exits 0 blkflow import three.elf bad.log
    contains stderr 'the log may be cut'
    cp three.log bad.log
    blkflow import three.elf bad.log
    blkflow analyze --fail-under functions=50
}

test_long_a_later_dump_makes_up_for_a_lost_one() {
    use_board m3
    build twice.elf -fplugin-arg-blkflow-counters=atomic <<'C'
int main(void)
{
    a(1);
    blkflow_dump(board_write);
    a(1), b(1);
    blkflow_dump(board_write);
    return 0;
}
C
    emulate twice.elf >twice.log
    blkflow import twice.elf twice.log
    blkflow import twice.elf twice.log
    same '[2,1,0,0,0,0] false' "$(query '"\([.functions[].calls]) \(.lower_bounds)"')"
    blkflow import --add twice.elf twice.log
    same '[4,2,0,0,0,0]' "$(query '[.functions[].calls]')"
    cat twice.log twice.log twice.log >resets.log
    blkflow import twice.elf resets.log --db resets.blkdb
    same '[6,3,0,0,0,0]' "$(query '[.functions[].calls]' resets.blkdb)"
    sed '2s/..$//' twice.log >bad.log
    exits 1 blkflow import twice.elf bad.log --db bad.blkdb
    same '[2,1,0,0,0,0]' "$(query '[.functions[].calls]' bad.blkdb)"
    blkflow analyze bad.blkdb --fail-under functions=33
}

test_long_other_builds_and_other_files() {
    run_three_tests
    build other.elf <<<'int main(void) { d(1); blkflow_dump(board_write); return 0; }'
    emulate other.elf >other.log
    exits 2 blkflow import three.elf other.log
    contains stderr 'other.log:2: refused: the dump is from another build'
    [[ ! -e blkflow.blkdb ]]
    cat other.log three.log >both.log
    exits 1 blkflow import three.elf both.log
    same abcf "$(called)"
    blkflow analyze --fail-under functions=50

    echo 'no dump here' >empty.log
    exits 1 blkflow import other.elf empty.log missing.log other.log --db other.blkdb
    contains stderr 'empty.log: holds no output of blkflow_dump'
    contains stderr 'cannot read missing.log'
    same d "$(called other.blkdb)"
    exits 2 blkflow import other.elf other.elf
    exits 2 blkflow import other.log other.elf
    exits 2 blkflow import "$BUILD/bin/blkflow" other.log
    contains stderr 'lacks the runtime for bare metal'
    truncate -s 2G huge.log
    exits 2 blkflow import other.elf huge.log
    contains stderr 'larger than 1024 MiB'
}

test_long_a_memory_image() {
    local board counters
    for board in m3 armeb rv32; do
        use_board $board
        for counters in hit plain; do
            build image.elf -fplugin-arg-blkflow-counters=$counters "$SUITE/firmware/example/heater.c" \
                -fplugin-arg-blkflow-include=heater.c -I"$SUITE/firmware/example" <<'C'
#include "heater.h"
__attribute__((noinline)) void done(void) { blkflow_dump(board_write); }
int main(void)
{
    blkflow_test_begin("one");
    a(1), heater_step(1, 200, 0);
    blkflow_test_end(BLKFLOW_PASSED);
    b(0), b(0), heater_step(1, 200, 0), heater_step(1000, 200, 0);
    done();
    return 0;
}
C
            rm -f ./*.blkdb ram.bin
            emulate image.elf >image.log
            save_memory image.elf 'done' ram.bin '&data_start' '&bss_end'
            blkflow import image.elf image.log --db log.blkdb
            blkflow import image.elf ram.bin --db ram.blkdb
            same abheater_step "$(called ram.blkdb)"
            same "$(query .functions log.blkdb)" "$(query .functions ram.blkdb)" "$board, $counters"
            same 'one passed' "$(verdicts ram.blkdb)"
        done
    done
    head -c 100 ram.bin >cut.bin
    exits 2 blkflow import image.elf cut.bin
    contains stderr 'cut.bin: the memory image is cut short; save the RAM from 0x80400000'
    build other.elf <<<'int main(void) { return a(1); }'
    exits 2 blkflow import other.elf ram.bin
    contains stderr 'ram.bin: the memory image is from another build'
}
