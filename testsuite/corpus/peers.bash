# shellcheck shell=bash
# What gcov and clang say of the program that was described last. Needs corpus.bash, and works in
# the current folder. Each step writes rows that start with a file and a line, and have tabs between.
# shellcheck disable=SC2154 # corpus.bash sets them

# Writes gcov.lines, with a count in each row, and the program's output as expected.out.
ask_gcov() {
    "$compiler" --coverage "${flags[@]}" "$source" -lm -o program
    ./program "${arguments[@]}" >expected.out
    "${GCOV:-gcov}" --json-format --stdout ./*.gcda |
        jq -r '.files[] | .file as $file | .lines[] | [$file, .line_number, .count] | @tsv' >gcov.lines
}

# Writes clang.lines likewise, clang.regions with a column, a count and whether that is known, and
# clang.branches with "constant" or "taken".
ask_clang() {
    local clang=clang-19 inputs=(-instr-profile clang.profile program "${folders[@]}")
    needs clang-19 libclang-rt-19-dev llvm-19
    [[ $source == *.c ]] || clang='clang++-19'
    "$clang" -fprofile-instr-generate -fcoverage-mapping -mllvm -system-headers-coverage "${flags[@]}" \
        "$source" -lm -o program
    LLVM_PROFILE_FILE=clang.raw ./program "${arguments[@]}" >clang.out
    llvm-profdata-19 merge clang.raw -o clang.profile
    llvm-cov-19 export -format lcov -skip-functions -skip-branches "${inputs[@]}" |
        awk -F '[:,]' -v OFS='\t' '$1 == "SF" { file = $2 } $1 == "DA" { print file, $2, $3 }' >clang.lines
    llvm-cov-19 export -skip-functions -skip-expansions "${inputs[@]}" |
        jq -r '.data[0].files[] | [.filename] + .segments[][:4] | @tsv' >clang.regions
    llvm-cov-19 show -show-branches=count -show-instantiations=false "${inputs[@]}" |
        awk -F '[(:]' -v OFS='\t' '/^\// { file = $1 }
            /^ *\| *Branch .*Folded/ { print file, $2, "constant" }
            /^ *\| *Branch .*: [1-9]/ { print file, $2, "taken" }' >clang.branches
}

# Writes clang.starts, with a column and "statement" or "condition".
ask_clangs_parser() {
    needs clang-tools-19
    clang-query-19 -f "$CORPUS/starts.query" "$source" -- "${flags[@]}" -fno-caret-diagnostics |
        sed -nE 's/^(.*):([0-9]+):([0-9]+): note: "(statement|condition)" binds here$/\1\t\2\t\3\t\4/p' >clang.starts
}

ask_peers() {
    ask_gcov
    ask_clang
    ask_clangs_parser
}

# Prints "FILE:LINE<tab>VERDICT" for each line on which the peers agree, given blkflow.lines.
judge_lines() {
    awk -f "$CORPUS/lines.awk" gcov.lines clang.{lines,regions,branches,starts} blkflow.lines | sort -V
}

# measure NAME FLAG...: builds and runs the program with the plugin, and leaves its report in
# NAME.json and the verdicts on its lines in NAME.verdicts. Fails if the program's output has changed,
# a function is not measured, or a line differs by no rule.
measure() {
    measured "${@:2}" "$source" -lm -o program
    BLKFLOW_DB=$1.blkdb record ./program "${arguments[@]}" >"$1.out"
    diff expected.out "$1.out"
    blkflow-analyze --only-run --format json "$1.blkdb" >"$1.json"
    same '' "$(jq -r '.functions[] | select(.not_measured) | "\(.name) \(.not_measured)"' "$1.json")" \
        "what is not measured in $1"
    jq -r '.functions[] | .file as $file | .lines[] | [.file // $file, .line, .count] | @tsv' "$1.json" >blkflow.lines
    judge_lines >"$1.verdicts"
    same '' "$(grep FAIL "$1.verdicts" || true)" "the lines of $1"
}
