# shellcheck shell=bash
# The steps of `torture`, for it and for the samples in the tests. They need programs.bash, and work
# in the current folder.

# shellcheck source=testsuite/tools/coverage/proofs/proofs.bash
. "$SUITE/tools/coverage/proofs/proofs.bash"

levels=(O0 O2)
read -ra depths <<<"${DEPTHS:-flow paths,program}"
csmith_programs=500
# Whether the solver's marks are checked too.
proves=${PROVES-yes}
# The reasons for "not measured" that are not the self-check's.
known_gaps='can hold no probes|a co_await'

# is_exception SOURCE LEVEL DEPTH. doc/testing.md has the causes.
is_exception() {
    [[ $1 == */990208-1.c && $2 != O0 && $3 != flow ]]
}

# The flags that a program asks for on every target.
options_of() {
    sed -nE '/\{ *target/d; s/.*dg-(additional-)?options[ {]*"([^"]*)".*/\2/p' "$1" | paste -sd ' '
}

# passes SOURCE LEVEL NAME [FLAG...]: leaves NAME, and NAME.blkdb if the program ran.
passes() {
    local options compiler=$CC
    read -ra options < <(options_of "$1")
    options+=(-w "-$2" -fchecking "$1" -o "$3")
    [[ $1 != */coroutines/* ]] || options=(-std=c++17 -fcoroutines "${options[@]}")
    [[ $1 != *.C ]] || compiler=$CXX
    if [[ $1 == *.C ]] && ! grep -q 'dg-do  *run' "$1"; then
        timeout 300 "$compiler" "${@:4}" -c "${options[@]}"
        return
    fi
    timeout 300 "$compiler" "${@:4}" "${options[@]}" -I/usr/include/csmith -lm &&
        BLKFLOW_DB=$3.blkdb record timeout 60 "./$3" >"$3.output" &&
        { [[ ! -e ${1%.c}.checksum ]] || cmp "${1%.c}.checksum" "$3.output"; }
} </dev/null >"$3.log" 2>&1

# Such a program has other source, and so other requirements, with optimization.
depends_on_level() {
    grep -qE '__OPTIMIZE|__builtin_constant_p' "$1"
}

# analyze NAME: a program may have only data, or no function that gets probes.
analyze() {
    local inputs=("$1")
    [[ ! -e $1.blkdb ]] || inputs+=("$1.blkdb")
    if ! objdump -h "$1" 2>"$1.warnings" | grep -F .note.blkflow >"$1.notes"; then
        echo '{"functions": []}' >"$1.json"
    elif ! blkflow-analyze --only-run -o "$1.json" "${inputs[@]}" 2>"$1.warnings"; then
        grep -qE 'none of the functions|instrumented no function' "$1.warnings" && echo '{"functions": []}' >"$1.json"
    fi && jq -c '.totals // {} | map_values(.total?)' "$1.json" >"$1.totals"
}

# judge_build SOURCE LEVEL DEPTH: prints why it fails, "skipped", or nothing.
judge_build() {
    local name=$2-$3
    if ! passes "$1" "$2" "$name" -fplugin="$BUILD/lib/blkflow.so" "-fplugin-arg-blkflow-level=$3"; then
        if passes "$1" "$2" plain; then echo 'it passes only without the plugin'; else echo skipped; fi
    elif ! analyze "$name"; then
        echo 'no report'
    elif jq -r '.functions[].not_measured.reason // empty' "$name.json" | grep -vE "$known_gaps" >&2; then
        echo 'a function is not measured'
    elif [[ $(covered_marks "$name.json") ]]; then
        echo 'it covered what is marked infeasible'
    elif [[ $proves && -e $name.blkdb && $(jq '.functions | length' "$name.json") != 0 ]] &&
        ! (check_proofs "$name.json" --time-limit 0.02 "$name" >>../marks); then
        echo 'it covered what the solver marks'
    elif [[ -e $3.totals ]] && ! cmp -s "$3.totals" "$name.totals" && ! depends_on_level "$1"; then
        echo 'its requirements differ from those of an earlier level'
    else
        cp "$name.totals" "$3.totals"
    fi
}

# Prints a verdict: ok, skipped, or FAIL and the reason.
judge() {
    local level depth problem verdict=skipped
    for level in "${levels[@]}"; do
        for depth in "${depths[@]}"; do
            ! is_exception "$1" "$level" "$depth" || continue
            problem=$(judge_build "$1" "$level" "$depth")
            if [[ $problem == skipped ]]; then
                break
            elif [[ $problem ]]; then
                echo "FAIL at -$level, level=$depth: $problem"
                return
            fi
            verdict=ok
        done
    done
    echo "$verdict"
}

# A seed whose program does not end within a second has no checksum.
make_csmith_program() {
    csmith --seed "$1" --max-funcs 4 >"$1.c"
    "$CC" -w -I/usr/include/csmith "$1.c" -o plain
    timeout 1 ./plain >"$1.checksum"
}

try_program() {
    local name=${1#"$BUILD"/real/*/} verdict
    name=${name#"$PWD"/}
    name=${name%.?}
    name=${name//\//-}
    mkdir "$name"
    verdict=$(cd "$name" && judge "$1")
    echo "$name $verdict" >>verdicts
    if [[ $verdict == FAIL* ]]; then echo "$name $verdict"; else rm -r "$name"; fi
}

# list_programs SET GLOB
list_programs() {
    local seed=0 count=0
    case $1 in
    c) find "$(gcc_source gcc/testsuite/gcc.c-torture/execute)" -maxdepth 1 -name "$2.c" | sort ;;
    c++) find "$(gcc_source gcc/testsuite/g++.dg/torture)" -maxdepth 1 -name "$2.C" | sort ;;
    coroutines) find "$(gcc_source gcc/testsuite/g++.dg/coroutines)" -name "$2.C" | sort ;;
    csmith)
        while ((count < csmith_programs)); do
            make_csmith_program $((++seed)) || continue
            count=$((count + 1))
            echo "$PWD/$seed.c"
        done
        ;;
    *) fail "no such set: $1" ;;
    esac
}

tally() {
    awk -v verdict="^$1" '$2 ~ verdict { n++ } END { print n + 0 }' verdicts
}

# torture SET GLOB
torture() {
    local sources source passed skipped failed
    mapfile -t sources < <(list_programs "$@")
    : >verdicts
    : >marks
    for source in "${sources[@]}"; do
        while (($(jobs -rp | wc -l) >= ${JOBS:-$(nproc)})); do wait -n || true; done
        try_program "$source" &
    done
    wait
    passed=$(tally ok) skipped=$(tally skipped)
    failed=$((${#sources[@]} - passed - skipped))
    echo "$1: $passed passed, $skipped skipped, $failed failed;" \
        "the solver marked $(awk '{ n += $1 } END { print n + 0 }' marks) requirements"
    ((passed > 0 && failed == 0))
}
