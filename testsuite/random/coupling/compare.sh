# shellcheck shell=bash
# blkflow against the oracle for the criteria between functions, at -O0 and -O2.

# shellcheck source=testsuite/random/coupling/seeds.bash
. "$HERE/seeds.bash"

test_seeds_1_to_8() {
    build_oracle
    check_seeds 1 8
}

test_long_seeds_9_to_150() {
    build_oracle
    check_seeds 9 150
}

test_long_seeds_151_to_300() {
    build_oracle
    check_seeds 151 300
}

# is_caught SED-SCRIPT
is_caught() {
    sed -E "$1" original >1/facts.expected
    ! cmp -s original 1/facts.expected || fail "'$1' changed nothing"
    exits 1 compare 1 O0
}

test_one_wrong_fact_is_caught() {
    local kind
    build_oracle
    generate 1
    measure 1 O0
    compare 1 O0
    cp 1/facts.expected original
    for kind in 'missing statements' 'missing calls' total target argument result global store load; do
        is_caught "0,/^$kind /{/^$kind /d}"
        is_caught "0,/^$kind /{/^$kind /p}"
    done
    is_caught '0,/ yes$/s/ yes$/ no/'
}
