# shellcheck shell=bash
# The steps of the check of the criteria between functions, for the tests and for check-seeds. They
# need lib.bash, and work in the current folder.

# `compare` is the other oracle's. The steps below replace those of the same names.
# shellcheck source=testsuite/random/seeds.bash
. "$SUITE/random/seeds.bash"

coupling=$SUITE/random/coupling

# Makes ./oracle, and the uninstrumented objects that every program links.
build_oracle() {
    make_once compile_coupling_oracle
}

compile_coupling_oracle() {
    local source sources=("$SUITE/random/support.c") glib
    for source in "$coupling"/*.c; do
        [[ $source == */runner.c ]] || sources+=("$source")
    done
    read -ra glib < <(pkg-config --cflags --libs glib-2.0)
    "${HOST_CC:-$CC}" -std=c11 -g -Wall -Wextra ${BLKFLOW_WERROR:+-Werror} "${sources[@]}" "${glib[@]}" -o oracle
    "$CC" -O1 -Wall -Wextra ${BLKFLOW_WERROR:+-Werror} -c "$coupling"/{runner,library}.c "$SUITE/random/support.c"
}

# generate SEED [--size N]: makes the folder SEED, with a program and what to expect of it.
generate() {
    mkdir "$1" && cp "$SUITE/random/support.h" "$coupling/library.h" "$1" &&
        (cd "$1" && ../oracle "$@")
}

# run_each COMMAND...: in a seed's folder, checks the output of the program's runs.
run_each() {
    local arguments
    while read -ra arguments; do
        "$@" "${arguments[@]}" || echo "status $?"
    done <runs | diff output.expected -
}

# build_program SEED LEVEL: c.c is a shared library for odd seeds.
build_program() {
    local flags=(-w "-$2" -fplugin-arg-blkflow-level=program) third=(c.c)
    if (($1 % 2)); then
        instrument "${flags[@]}" -shared -fPIC c.c -o "lib$2.so" || return
        third=("$PWD/lib$2.so")
    fi
    instrument "${flags[@]}" a.c b.c "${third[@]}" ../{runner,library,support}.o -o "$2"
}

# measure SEED LEVEL: builds and runs the program, and leaves blkflow's facts in SEED/facts.LEVEL.
measure() (
    cd "$1" && build_program "$1" "$2" &&
        BLKFLOW_DB=$2.blkdb run_each record_within 20 "./$2" &&
        blkflow-analyze --missing statements --missing calls --format json "$2.blkdb" >"$2.json" &&
        jq -r -f "$coupling/facts.jq" "$2.json" >"facts.$2"
)

# sum_totals FILE: prints each criterion with its figure over all functions.
sum_totals() {
    awk '$1 == "total" { split($5, n, "/"); covered[$2] += n[1]; total[$2] += n[2] }
        END { for (name in total) print name, covered[name] "/" total[name] }' "$1" | sort
}

# check_seeds FIRST LAST [--size N]: keeps the folders of the seeds that fail.
check_seeds() {
    local seed level failed=0
    : >agreed
    for ((seed = $1; seed <= $2; seed++)); do
        generate "$seed" "${@:3}" || fail "seed $seed: the oracle failed"
        for level in ${LEVELS:-O0 O2}; do
            if ! { measure "$seed" "$level" && compare "$seed" "$level"; }; then
                echo "seed $seed fails at -$level"
                failed=$((failed + 1))
                continue 2
            fi
        done
        grep '^total' "$seed/facts.expected" >>agreed
        rm -r "$seed"
    done
    echo "seeds $1 to $2: $failed failed; the others agree on"
    sum_totals agreed
    ((failed == 0)) && [[ -s agreed ]]
}
