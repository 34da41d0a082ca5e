# shellcheck shell=bash
# The oracle's programs (testsuite/random) on a board, against the oracle and the host.
# shellcheck source=testsuite/random/seeds.bash
. "$SUITE/random/seeds.bash"
# shellcheck source=testsuite/firmware/boards.bash
. "$SUITE/firmware/boards.bash"

# compile_for_board: the objects without probes that each program links.
compile_for_board() {
    local file
    mkdir board
    board_objects=()
    for file in "${board_files[@]}" "$SUITE/random/support.c" "$SUITE"/firmware/{runner,library}.c; do
        if [[ $file == *.c ]]; then
            "$cross" "${cpu[@]}" -Os -ffreestanding -I"$boards" -I"$cross_build/include" -c "$file" -o "board/${file##*/}.o"
            file=$PWD/board/${file##*/}.o
        fi
        board_objects+=("$file")
    done
}

# measure_on_board SEED NAME FLAG...: leaves the report in SEED/NAME.json.
measure_on_board() (
    cd "$1" && echo "const int arguments[] = {$(sed 's/$/,/' arguments) -1};" >arguments.c &&
        cross_instrument -w -fno-exceptions "${@:3}" "program.${SUFFIX:-c}" arguments.c "${board_objects[@]}" -o "$2" &&
        emulate "$2" >"$2.log" &&
        diff output.expected <(grep -v -e '^#blkflow' -e '^$' "$2.log") &&
        blkflow import "$2" "$2.log" --db "$2.blkdb" >/dev/null &&
        blkflow-analyze --only-run --format json "$2.blkdb" >"$2.json"
)

# facts_of REPORT
facts_of() {
    jq -r -L "$SUITE/random" -f "$SUITE/random/facts.jq" "$1"
}

# Turns each count in facts into 0 or 1.
as_hits() {
    sed -E -e '/^[^ ]+ (calls|line|edge) /s/ [1-9][0-9]*$/ 1/' \
        -e '/^[^ ]+ (block|node) /s/ [1-9][0-9]* (live|dead)$/ 1 \1/' \
        -e '/^[^ ]+ (condition|decision) /s/=[1-9][0-9]*( |$)/=1\1/g' "$@"
}

# With the options of a user who gives none, and so with hits.
agrees_with_host() {
    measure_on_board "$1" "board$2" "-$2" &&
        differ "$1" "board$2" <(as_hits "$1/facts.$2") <(facts_of "$1/board$2.json" | as_hits)
}

# agrees_with_oracle SEED LEVEL COUNTERS: at level=paths.
agrees_with_oracle() {
    local filter=cat
    [[ $3 == hit ]] && filter=as_hits
    measure_on_board "$1" "$3$2" "-$2" -fplugin-arg-blkflow-{level=paths,path-limit=$path_limit,counters="$3"} &&
        differ "$1" "$3$2" <("$filter" "$1/facts.expected") <(facts_of "$1/$3$2.json" | "$filter")
}

# check_board BOARD FIRST LAST [OPTION...]: each third seed also meets the oracle, with one kind of
# counters at one level, in turn.
check_board() {
    local seed level levels kinds=(hit plain atomic) failed=0 facts=0
    read -ra levels <<<"${LEVELS:-O0 Os}"
    use_board "$1"
    build_oracle
    compile_for_board
    for ((seed = $2; seed <= $3; seed++)); do
        generate "$seed" "${@:4}"
        is_valid "$seed" || continue
        for level in "${levels[@]}"; do
            measure "$seed" "$level" -fplugin-arg-blkflow-level=flow && agrees_with_host "$seed" "$level" && continue
            echo "seed $seed differs from the host at -$level"
            failed=$((failed + 1))
        done
        level=${levels[seed / 3 % ${#levels[@]}]}
        if ((seed % 3 == 1)) && ! agrees_with_oracle "$seed" "$level" "${kinds[seed / 3 % 3]}"; then
            echo "seed $seed differs from the oracle at -$level"
            failed=$((failed + 1))
        fi
        facts=$((facts + $(wc -l <"$seed/facts.expected")))
        ((failed > 0)) || rm -r "$seed"
    done
    echo "$1, seeds $2 to $3: $failed failed; the oracle has $facts facts"
    ((failed == 0 && facts > 0))
}
