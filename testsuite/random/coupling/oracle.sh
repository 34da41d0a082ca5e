# shellcheck shell=bash
# The oracle is tested without blkflow: against the published figures, and against GCC.

# shellcheck source=testsuite/random/coupling/seeds.bash
. "$HERE/seeds.bash"

# tank RUN...
tank() {
    local criterion
    ./oracle tank "$@"
    for criterion in statements calls all-call-uses all-global-uses all-member-defs; do
        sum_totals facts.expected | sed -n "s/^$criterion //p"
    done | paste -sd ' '
}

test_worked_example() {
    build_oracle
    same '14/19 4/6 5/8 2/6 1/2' "$(tank 1)"
    same '17/19 6/6 6/8 3/6 1/2' "$(tank 1 '2 0')"
    same '19/19 6/6 8/8 3/6 2/2' "$(tank 1 '2 0' '3 20')"
}

# check_defined FIRST LAST
check_defined() {
    local seed
    build_oracle
    for ((seed = $1; seed <= $2; seed++)); do
        generate "$seed"
        (
            cd "$seed" || exit
            "$CC" -std=c11 -pedantic-errors -Werror=sequence-point -fsanitize=address,undefined \
                -fno-sanitize-recover=all ./?.c ../{runner,library,support}.o -o program
            ASAN_OPTIONS=detect_leaks=0 run_each execute ./program
        )
        rm -r "$seed"
    done
}

test_programs_are_well_defined() {
    check_defined 1 4
}

test_long_programs_are_well_defined() {
    check_defined 5 300
}

# A generator that stopped making something, or whose code stopped running, would check nothing.
test_every_kind_of_requirement_is_both_met_and_missed() {
    local seed kind
    build_oracle
    for seed in {1..20}; do generate "$seed"; done
    cat ./*/facts.expected >facts
    for kind in target result 'argument a0' 'argument a6' 'global g[0-9]' 'global g[0-9]\.m[0-9]' \
        'global hidden' 'global kept' 'store s0\.m[0-9]' 'store s2\.m[0-9]'; do
        same 'no yes' "$(grep -E "^$kind " facts | sed 's/.* //' | sort -u | paste -sd ' ')" "$kind"
    done
    sum_totals facts | awk -F '[ /]' '$1 == "statements" { exit !($2 > $3 / 2) }' ||
        fail 'most statements never run'
}
