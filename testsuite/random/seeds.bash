# shellcheck shell=bash
# The steps of the random-program check, for the tests and for check-seeds. They need lib.sh, and
# work in the current folder.

# Builds ./oracle, and the uninstrumented objects that every program links.
build_oracle() {
    local source sources=() glib
    for source in "$SUITE"/random/*.c; do
        [[ $source == */runner.c ]] || sources+=("$source")
    done
    read -ra glib < <(pkg-config --cflags --libs glib-2.0)
    "$CC" -std=c11 -g -Wall -Wextra ${CI:+-Werror} "${sources[@]}" "${glib[@]}" -o oracle
    "$CC" -O1 -Wall -Wextra ${CI:+-Werror} -c "$SUITE"/random/{runner,support}.c
}

# generate SEED [OPTION...]: makes the folder SEED, with a program and what to expect of it.
generate() {
    mkdir "$1" && cp "$SUITE/random/support.h" "$1" && (cd "$1" && ../oracle --path-limit 1000 "${@:2}" "$1")
}

# measure SEED LEVEL: builds and runs the program, and leaves blkflow's facts in SEED/facts.LEVEL.
measure() (
    local arguments
    cd "$1" && mapfile -t arguments <arguments &&
        instrument -w "-$2" -fplugin-arg-blkflow-level=paths -fplugin-arg-blkflow-path-limit=1000 program.c ../runner.o ../support.o -o "$2" &&
        BLKFLOW_DB=$2.blkdb record timeout 20 "./$2" "${arguments[@]}" >"output.$2" &&
        diff output.expected "output.$2" &&
        blkflow-analyze --format json "$2.blkdb" >"$2.json" &&
        jq -r -L "$SUITE/random" -f "$SUITE/random/facts.jq" "$2.json" >"facts.$2"
)

# compare SEED LEVEL: prints the facts that only the oracle (<) or only blkflow (>) has.
compare() {
    diff <(sort -V "$1/facts.expected") <(sort -V "$1/facts.$2") >"$1/differences.$2" && return
    grep -m 12 '^[<>]' "$1/differences.$2"
    return 1
}

# check_seeds FIRST LAST [OPTION...]: keeps the folders of the seeds that fail.
check_seeds() {
    local seed level failed=0 facts=0
    for ((seed = $1; seed <= $2; seed++)); do
        generate "$seed" "${@:3}" || fail "seed $seed: the oracle failed"
        for level in ${LEVELS:-O0 O2}; do
            if ! { measure "$seed" "$level" && compare "$seed" "$level"; }; then
                echo "seed $seed fails at -$level"
                failed=$((failed + 1))
                continue 2
            fi
        done
        facts=$((facts + $(wc -l <"$seed/facts.expected")))
        rm -r "$seed"
    done
    echo "seeds $1 to $2: $failed failed; the others agree on $facts facts"
    ((failed == 0 && facts > 0))
}
