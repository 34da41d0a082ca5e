# shellcheck shell=bash
# The oracle is tested without blkflow: against the published figures, and against GCC.

# shellcheck source=testsuite/random/seeds.bash
. "$HERE/seeds.bash"

# totals 'CRITERION...' EXAMPLE ARGUMENTS...
totals() {
    local criterion
    ./oracle --example "${@:2}" >facts
    for criterion in $1; do
        awk -v name="$2" -v criterion="$criterion" \
            '$1 == name && $2 == "total" && $3 == criterion { print $4 }' facts
    done | paste -sd ' '
}

# The trees of examples.c are laid out differently from the files, so lines are left out.
same_pairs() {
    same "$(awk 'NR > 1 { print $1, $4, $5 }' "$SUITE/examples/$1.pairs.tsv" | sort)" \
        "$(./oracle --example "$@" |
            awk -v name="$1" '$1 == name && $2 == "pair" { print $3, $6, $7 }' | sort)"
}

test_worked_examples() {
    local blocks='sc0 sc1 sc1+ j-coverage'
    local flow='all-nodes all-edges all-defs all-c-uses all-p-uses all-uses'
    build_oracle
    same '6/10 7/12 8/13 10/17' "$(totals "$blocks" gcd 4 2)"
    same '10/10 11/12 11/13 14/17' "$(totals "$blocks" gcd 4 6)"
    same '10/10 12/12 13/13 17/17' "$(totals "$blocks" gcd 4 2 4 6)"
    same '7/7 7/8 7/7 7/14 4/8 11/22' "$(totals "$flow" gcd 4 6)"
    same '11/13 12/16 11/12 15/22 9/12 24/34' "$(totals "$flow" halve)"
    same_pairs gcd 4 6
    same_pairs halve
}

test_programs_are_well_defined() {
    local seed arguments
    build_oracle
    for seed in {1..30}; do
        generate "$seed"
        mapfile -t arguments <"$seed/arguments"
        "$CC" -std=c11 -pedantic-errors -Werror=sequence-point -fsanitize=undefined \
            -fsanitize-undefined-trap-on-error -ftrivial-auto-var-init=pattern \
            "$seed/program.c" runner.o support.o -o program
        same "$(<"$seed/output.expected")" "$(./program "${arguments[@]}")" "output of seed $seed"
    done
}

# A generator that stopped making something, or whose code stopped running, would check nothing.
test_every_kind_of_requirement_is_both_met_and_missed() {
    local seed kind
    build_oracle
    for seed in {1..75}; do generate "$seed"; done
    cat ./*/facts.expected >facts
    for kind in entry exit decision junction end segment no-else no-default high-end do-repeats \
        low-end; do
        contains facts " $kind 0 live"
        contains facts " $kind 2 live"
    done
    contains facts ' segment 0 dead'
    for kind in 'if' 'while' 'for' 'do' ternary expression; do
        contains facts " $kind false=1 true=1"
    done
    for kind in a total 'c[0-9]+' 'r[0-9]+' 's[0-9]+' 's[0-9]+\.f' p 'p->g'; do
        same 'no yes' "$(grep -E " pair $kind " facts | sed 's/.* //' | sort -u | paste -sd ' ')"
    done
    awk '$3 == "lines" { split($4, n, "/"); met += n[1]; all += n[2] }
        END { exit !(met > all / 2) }' facts || fail 'most lines never run'
}
