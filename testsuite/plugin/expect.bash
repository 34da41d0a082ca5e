# shellcheck shell=bash
# expect [FLAG...] <SOURCE: the program compiles without a warning at each of LEVELS, prints what
# its plain build prints, and gets the figures in its comments (see expect.jq) and the same
# requirements each time. The last build's database stays as t.blkdb. SUFFIX=cc makes it C++.
expect() {
    local level first='' source=t.${SUFFIX:-c} compiler=$CC
    local flags=(-Wall -Wextra -Werror -fchecking "$@")
    [[ $source == t.c ]] || compiler=$CXX
    cat >"$source"
    for level in ${LEVELS:--O0 -O2}; do
        "$compiler" "$level" "$source" "${flags[@]}" -o plain
        CC=$compiler instrument "$level" "$source" "${flags[@]}" -o t
        rm -f t.blkdb
        same "$(execute ./plain || echo "status $?")" "$(record ./t || echo "status $?")" "the output at $level"
        blkflow-analyze --format json --anomalies t.blkdb >report.json
        same '' "$(jq -r --rawfile source "$source" -f "$SUITE/plugin/expect.jq" report.json)" "the report at $level"
        jq -c '.totals, .infeasible' report.json >"totals$level"
        first=${first:-$level}
        same "$(cat "totals$first")" "$(cat "totals$level")" "the totals at $level"
    done
}

# figures FUNCTION CRITERION...: "covered/total" of each, from the last `expect`.
figures() {
    jq -r --arg name "$1" '.functions[] | select(.name == $name).criteria
        | [.[$ARGS.positional[]] | if . then "\(.covered)/\(.total)" else "unmeasured" end]
        | join(" ")' report.json --args "${@:2}"
}
