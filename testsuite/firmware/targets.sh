# shellcheck shell=bash
# Building firmware, and what its runtime does on the boards.
# shellcheck source=testsuite/firmware/common.bash
. "$HERE/common.bash"
# shellcheck source=testsuite/rt/include/common.bash
. "$SUITE/rt/include/common.bash"

test_long_the_demo() {
    "$HERE/demo" >output
    contains output 'console.log: 7 dumps, 3 tests'
    contains output '7/7 100.0%'
    contains output 'add:  a=F b=T -> true'
}

test_long_each_way_to_link() {
    local board flags
    for board in m0 rv32; do
        use_board $board
        for flags in '-O0 -g' '-ffunction-sections -fdata-sections -Wl,--gc-sections' '-Wl,--gc-sections -s' \
            '-flto -O2 -Wl,--gc-sections' '-std=c99 -pedantic -Wall -Wextra -Werror -fshort-wchar -nostdlib' \
            '-Wl,--orphan-handling=warn -fplugin-arg-blkflow-level=paths'; do
            rm -f blkflow.blkdb
            # shellcheck disable=SC2086 # a list of words
            build a.elf $flags 2>warnings <<<'int main(void) { blkflow_test_begin("t"); b(1); blkflow_test_end(0);
                e(0); blkflow_dump(board_write); return 0; }' || fail "$(<warnings)"
            same '' "$(grep orphan warnings | grep -vE '`\.(blkflow|comment|(ARM|riscv)\.attributes|debug_.*|glue_7t?|vfp11_veneer|v4_bx|r?i?got.*|rela?\..*|iplt)'"'" || true)"
            emulate a.elf | blkflow import a.elf -
            same be "$(called)" "$board with $flags"
            same 6 "$(query '.functions | length')"
        done
    done
}

test_long_archives_response_files_and_questions() {
    use_board m3
    build first.elf <<<'int main(void) { c(1); blkflow_dump(board_write); return 0; }'
    cross_instrument -Os -c code.c
    cross_instrument -Os -c main.c -fplugin-arg-blkflow-include=code.c
    arm-none-eabi-ar rcs libcode.a code.o
    printf '%s\n' "${cpu[@]}" main.o -L. -lcode -o '"my firmware.elf"' >link.rsp
    "$cross_build/bin/blkflow" cc @link.rsp -Os -I"$boards" -fplugin-arg-blkflow-include=code.c "${board_files[@]}"
    emulate 'my firmware.elf' | blkflow import 'my firmware.elf' -
    same c "$(called)"
    cp first.elf again.elf
    link_firmware first.elf -Os -fplugin-arg-blkflow-include=code.c code.c main.c
    cmp first.elf again.elf

    same arm-none-eabi "$(cross_instrument -dumpmachine)"
    cross_instrument --version -v >/dev/null 2>&1
    echo 'not ours' >a.out
    cross_instrument -Wl,--version >/dev/null 2>&1
    contains a.out 'not ours'
    exits 1 link_firmware broken.elf main.o
    contains stderr "undefined reference to \`c'"
    exits 1 cross_instrument -c code.c -fplugin-arg-blkflow-trace
}

test_long_the_runtime_needs_no_library_on_any_processor() {
    local options
    echo 'int g; int f(int n) { int m = g; if (n > 1 && g) m = n; while (n--) g += m; return m; }' >f.c
    for options in 'm3 -mcpu=cortex-m'{0plus,23,33} 'm3 -mcpu=cortex-m4 -mfloat-abi=hard' 'm3 -mcpu=cortex-r5' \
        'm3 -mcpu=arm926ej-s' 'rv32 -march=rv32i -mabi=ilp32' 'rv32 -march=rv32ec -mabi=ilp32e' 'rv32 -mcmodel=medany'; do
        use_board "${options%% *}"
        read -ra cpu <<<"${options#* }"
        cross_instrument -O2 -nostdlib -ef -Wl,--fatal-warnings,--no-warn-rwx-segments -fplugin-arg-blkflow-{level=program,counters=atomic} f.c -o f.elf
        same f "$(query '.functions[].name' f.elf 2>/dev/null)" "$options"
    done
}

test_long_the_tables_take_no_flash() {
    use_board m3
    build a.elf <<<'int main(void) { return a(1); }'
    arm-none-eabi-objcopy -O binary a.elf with.bin
    arm-none-eabi-objcopy -O binary -R .blkflow a.elf without.bin
    cmp with.bin without.bin
    same '.text .data .bss' "$(arm-none-eabi-objdump -hw a.elf | awk '/ALLOC/ { print $2 }' | xargs)"
}

# The start-up code and linker scripts of two C libraries, whose own files get probes or not.
test_long_with_picolibc_and_newlib() {
    needs picolibc-arm-none-eabi
    use_board m3
    write_code
    cat >main.c <<'C'
#include <stdio.h>
#include <stdlib.h>
#include "code.h"
static void put(const char *text, size_t length) { fwrite(text, 1, length, stdout); }
int main(void) { d(1); blkflow_dump(put); exit(0); }
C
    cross_instrument -Os --specs=picolibc.specs --oslib=semihost code.c main.c -o pico.elf \
        -Wl,--defsym=__flash=0,--defsym=__ram=0x20000000
    emulate pico.elf -semihosting 2>&1 | blkflow import pico.elf - --db pico.blkdb
    same dmainput "$(called pico.blkdb)"

    use_board armeb
    cpu=(-mcpu=cortex-a15)
    cross_instrument -O2 --specs=rdimon.specs -Wl,-Ttext-segment=0x40200000 code.c main.c -o newlib.elf
    emulate newlib.elf -semihosting 2>&1 | blkflow import newlib.elf - --db newlib.blkdb
    same dmainput "$(called newlib.blkdb)"
}

test_long_start_up_code_with_probes_in_dirty_ram() {
    use_board m3
    write_code
    echo '#include "code.h"
        int main(void) { a(1); blkflow_dump(board_write); return 0; }' >main.c
    head -c 65536 /dev/zero | tr '\0' '\245' >dirt
    cross_instrument -Os code.c main.c "${board_files[@]}" -o a.elf
    emulate a.elf -device loader,file=dirt,addr=0x20000100 | blkflow import a.elf -
    same a "$(called --include code.c)"

    sed '/bss_start; to/,+1d' "$boards/start.c" >start.c
    cross_instrument -Os code.c main.c "${board_files[@]/"$boards/start.c"/start.c}" -o b.elf
    emulate b.elf -device loader,file=dirt,addr=0x20000010 >b.log
    exits 2 blkflow import b.elf b.log --db b.blkdb
    contains stderr 'the start-up code has not cleared .bss'
}

test_long_a_dump_from_a_fault_handler() {
    use_board m0
    write_code
    echo 'int crashes(void) { a(1); __asm__ volatile("udf"); return b(1); }' >>code.c
    build a.elf <<'C'
int crashes(void);
void HardFault_Handler(void) { blkflow_dump(board_write); board_stop(); }
int main(void)
{
    blkflow_test_begin("fine");
    c(1);
    blkflow_test_end(BLKFLOW_PASSED);
    blkflow_test_begin("faults");
    return crashes();
}
C
    emulate a.elf >a.log
    exits 0 blkflow import a.elf a.log
    contains stderr "the end of the test 'faults' is missing"
    same accrashes "$(called)"
    same $'faults failed\nfine passed' "$(verdicts)"
}

# The timer interrupts after a few hundred instructions, also in the middle of probes and dumps.
test_long_counts_are_exact_under_interrupts() {
    local board ticks
    for board in m3 m0; do
        use_board $board
        build $board.elf -fplugin-arg-blkflow-counters=atomic <<'C'
static volatile unsigned ticks;
void SysTick_Handler(void) { ticks++; a(1); }
int main(void)
{
    volatile unsigned *timer = (volatile unsigned *)0xe000e010;
    blkflow_dump(board_write);
    timer[1] = 101, timer[2] = 0, timer[0] = 7;
    for (int i = 0; i < 20000; i++) {
        if (i % 1000 == 0)
            blkflow_test_begin("t");
        a(1);
    }
    timer[0] = 0;
    blkflow_test_end(BLKFLOW_PASSED);
    blkflow_dump(board_write);
    SAY("ticks ");
    for (int shift = 28; shift >= 0; shift -= 4)
        board_write(&"0123456789abcdef"[ticks >> shift & 15], 1);
    return 0;
}
C
        emulate $board.elf -icount shift=4 >$board.log
        ticks=$((16#$(sed -n 's/^ticks //p' $board.log)))
        ((ticks > 500))
        blkflow import $board.elf $board.log --db $board.blkdb
        same "$((20000 + ticks)) false" "$(query '"\(.functions[0].calls) \(.lower_bounds)"' $board.blkdb)"
    done
}

test_long_a_hit_is_not_shown_as_a_count() {
    use_board m3
    build a.elf <<<'int main(void) { a(1), a(1), a(1); blkflow_dump(board_write); return 0; }'
    emulate a.elf | blkflow import a.elf -
    same true "$(query .lower_bounds)"
    blkflow analyze --annotate code.c >listing
    grep -q '>=1.*int a(' listing
    blkflow graph cfg --function a --format dot >cfg.dot
    contains cfg.dot '&gt;=1×'
    same '' "$(grep -E '[ >][0-9]+×' cfg.dot || true)"
}

test_long_tests_that_find_no_room() {
    local program='int main(void) { FIRST; for (int i = 0; i < 26; i++) {
        blkflow_test_begin((char[]){97 + i, 0}); (i < 25 ? a : b)(1); blkflow_test_end(0); }
        blkflow_dump(board_write); return 0; }'
    use_board m0
    build a.elf -DFIRST= -DBLKFLOW_BACKLOG=200 <<<"$program"
    emulate a.elf >a.log
    exits 1 blkflow import a.elf a.log
    contains stderr 'call blkflow_dump before the first test too'
    same ab "$(called)"
    same a "$(called --test a)"
    exits 1 blkflow analyze --fail-under functions=1
    build b.elf '-DFIRST=blkflow_dump(board_write)' -DBLKFLOW_BACKLOG=0 <<<"$program"
    emulate b.elf >b.log
    blkflow import b.elf b.log --db b.blkdb
    same 26 "$(verdicts b.blkdb | grep -c passed)"
    same b "$(called b.blkdb --test z)"
}

test_long_unity() {
    local board unity=$CONSUMERS/cjson/tests/unity/src
    need_consumer cjson
    for board in m0 rv32; do
        use_board $board
        build $board.elf -include blkflow_unity.h -I"$unity" "$unity/unity.c" -DUNITY_OUTPUT_CHAR_HEADER_DECLARATION="put(int)" \
            -DUNITY_OUTPUT_CHAR=put -DUNITY_EXCLUDE_FLOAT <<'C'
#include "unity.h"
void put(int c) { board_write(&(char){c}, 1); }
void setUp(void) { e(1); }
void tearDown(void) {}
static void passes(void) { TEST_ASSERT(a(1)); }
static void fails(void) { TEST_ASSERT(b(0)); d(1); }
static void skips(void) { c(1); TEST_IGNORE(); }
int main(void)
{
    blkflow_dump(board_write);
    UNITY_BEGIN();
    RUN_TEST(passes);
    RUN_TEST(fails);
    RUN_TEST(skips);
    UNITY_END();
    blkflow_dump(board_write);
    return 0;
}
C
        emulate $board.elf >$board.log
        contains $board.log '3 Tests 1 Failures 1 Ignored'
        blkflow import $board.elf $board.log --db $board.blkdb
        same $'main.c:fails failed\nmain.c:passes passed\nmain.c:skips skipped' "$(verdicts $board.blkdb)"
        same be "$(called $board.blkdb --test main.c:fails)"
    done
}

test_long_host_and_targets_give_one_report() {
    local board
    write_code
    echo 'int a(int); int main(void) { return a(0); }' >host.c
    blkflow cc -fplugin-arg-blkflow-include=code.c code.c host.c -o host
    blkflow run --db host.blkdb -- ./host
    for board in m3:a rv32:b armeb:c; do
        use_board "${board%:*}"
        build "$board.elf" <<<"int main(void) { ${board#*:}(1); blkflow_dump(board_write); return 0; }"
        emulate "$board.elf" | blkflow import "$board.elf" - --db "$board.blkdb"
    done
    blkflow merge -o all.db ./*.blkdb
    same '[["a",2],["b",1],["c",1],["d",0],["e",0],["f",0]]' \
        "$(query '[.functions[] | [.name, ([.decisions[].outcomes[] | select(.count > 0)] | length)]]' all.db)"
    same "$(query .functions all.db)" "$(query .functions ./*.blkdb)"
    blkflow analyze all.db --fail-under functions=50
}

test_long_an_installation() {
    local make=(make -s -C "$ROOT" BUILD="$(realpath --relative-base="$ROOT" "$BUILD")")
    use_board m3
    flock "$BUILD" "${make[@]}" install TARGET_CC=arm-none-eabi-gcc PREFIX="$PWD/first"
    exits 2 flock "$BUILD" "${make[@]}" install PREFIX="$PWD/first"
    contains stderr 'holds a blkflow for another target'
    mv first 'moved here'
    cross_build=$PWD/'moved here' PATH=$PWD/'moved here/bin':$PATH
    write_code
    echo 'extern "C" {
        #include "code.h"
        }
        template <int n> int twice() { return a(n) && b(n); }
        int main() { blkflow_test_begin("t"); twice<0>(); blkflow_test_end(0); blkflow_dump(board_write); }' >main.cc
    blkflow c++ "${cpu[@]}" -I"$boards" -fno-exceptions -c main.cc
    link_firmware a.elf code.c main.o
    emulate a.elf | blkflow import a.elf -
    same a "$(called --include code.c)"
    blkflow doctor >findings || fail "$(<findings)"
    "${make[@]}" uninstall TARGET_CC=arm-none-eabi-gcc PREFIX="$PWD/moved here"
    same '' "$(find 'moved here' ! -type d)"
}
