# shellcheck shell=bash
# The oracle's programs cover on each board what they cover on the host, at -O0 and -Os.
# shellcheck source=testsuite/firmware/seeds.bash
. "$HERE/seeds.bash"

test_long_cortex_m3() {
    check_board m3 1 "${SEEDS:-100}"
}

test_long_risc_v() {
    check_board rv32 1 "${SEEDS:-100}"
}

test_long_cortex_m0() {
    check_board m0 1 "${SEEDS:-24}" --size 10
}

test_long_big_endian() {
    check_board armeb 1 "${SEEDS:-24}"
}

test_long_other_levels() {
    LEVELS='O2 Og O1' check_board m3 101 $((100 + ${SEEDS:-18}))
}

test_long_as_cxx() {
    SUFFIX=cc check_board m3 1 "${SEEDS:-24}" --size 12
}
