# shellcheck shell=bash
# zlib covers the same on the boards as on the host.
# shellcheck source=testsuite/real/programs.bash
. "$SUITE/real/programs.bash"
# shellcheck source=testsuite/firmware/zlib.bash
. "$HERE/zlib.bash"

# Its checksums and its allocator go by the width of a word. Five functions have a `?:` among the
# arguments of a call, which x86 evaluates from the last, and so have other pairs there.
covered() {
    query '.functions[] | select(.file | test("/(deflate|inflate|inffast|inftrees|trees)\\.c$"))
        | [.name, [.lines[].count > 0], [.conditions[] | .true > 0, .false > 0],
            if .name | test("^(deflate_(fast|slow|rle|huff)|inflate)$") then .criteria.mcdc else [.pairs[].covered], .criteria end]' "$@"
}

test_long_zlib() {
    local board sources
    unpack_zlib
    mapfile -t sources < <(zlib_sources)
    echo '#include <stdio.h>
        void board_write(const char *text, size_t length) { fwrite(text, 1, length, stdout); }
        void print_number(long long number, const char *end) { printf("%lld%s", number, end); }' >host.c
    blkflow cc -w -O2 -Izlib "${sources[@]}" "$HERE/round-trips.c" host.c -o host
    same 'round trips: 8' "$(blkflow run --db host.blkdb -- ./host)"
    covered host.blkdb >expected
    (($(grep -o true expected | wc -l) > 2000))
    for board in m3:Os rv32:O2; do
        use_board "${board%:*}"
        build_zlib_firmware "$board" blkflow "-${board#*:}"
        emulate "$board/zlib.elf" >"$board.log"
        contains "$board.log" 'round trips: 8'
        blkflow import "$board/zlib.elf" "$board.log" --db "$board.blkdb"
        covered "$board.blkdb" | diff expected - >differences || fail "$(cut -c1-60 differences)"
    done
}
