# shellcheck shell=bash
# A real C++ program: googletest, with its samples as the tests.

# shellcheck source=testsuite/real/programs.bash
. "$HERE/programs.bash"

find_googletest() {
    googletest=$(dirname "$(package_file googletest '/googletest/googletest/samples$')")
    samples=("$googletest"/samples/sample{1,2,4,{1..8}_unittest}.cc)
}

# run_samples NAME ARGUMENT...: the arguments have googletest's library, as source or compiled.
run_samples() {
    CC=$CXX instrument -w -fchecking -fplugin-arg-blkflow-{level=paths,counters=plain} \
        -I"$googletest" "${samples[@]}" "${@:2}" -o samples
    BLKFLOW_DB=$1.blkdb record ./samples --gtest_print_time=0 >"$1.output"
    contains "$1.output" '[  PASSED  ] 48 tests.'
    blkflow-analyze --only-run -o "$1.json" "$1.blkdb"
}

# compare_levels ARGUMENT...
compare_levels() {
    local level
    for level in O0 O2; do
        run_samples "$level" "-$level" "$@"
        jq -c '.functions[] | [.file, .line, .name, .criteria]' "$level.json" >"$level.figures"
    done
    diff O0.output O2.output
    diff O0.figures O2.figures >differences || fail "$(head -n 10 differences)"
    same '' "$(covered_marks O2.json)" 'what is both infeasible and covered'
    echo "$(wc -l <O2.figures) functions"
}

test_long_optimization_changes_no_figure_of_the_library() {
    find_googletest
    compare_levels -I"$googletest/include" "$googletest"/src/gtest{-all,_main}.cc
    same 48 "$(jq '.functions[] | select(.name == "testing::TestInfo::Run()").calls' O2.json)"
}

test_samples_in_three_commands() {
    find_googletest
    BLKFLOW_CXX=$CXX blkflow c++ "${samples[@]}" -lgtest -lgtest_main -o samples
    blkflow run -- ./samples >output
    blkflow-analyze --format html --fail-under lines=90
    contains output '[  PASSED  ] 48 tests.'
    contains blkflow-html/index.html '>sample1.cc<'
    exits 1 blkflow-analyze --fail-under all-uses=100
}

# Each condition stands at its place in the source, each decision of a statement is behind its
# keyword, and each use is of a name that stands at its place.
test_samples_report_only_what_their_source_has() {
    local file
    find_googletest
    compare_levels -lgtest -lgtest_main
    for file in $(jq -r '.files[].file' O2.json); do
        jq -r --arg file "$file" --rawfile source "$file" '($source | split("\n")) as $lines
            | def from_place: $lines[.line - 1][.column - 1:];
              def starts($text): from_place as $rest | ($rest | startswith($text)) or ($text | startswith($rest));
            .functions[] | select(.file == $file)
            | ((.conditions[], .decisions[]) | if starts(.text) then "found" else "\($file): \(.)" end),
              (.pairs[] | .variable as $name | if .use | starts($name) or starts($name | ltrimstr("this->"))
                  then "found" else "\($file): \(.)" end)' O2.json
    done >found
    same '' "$(sed /^found$/d found)" 'what the source does not have'
    echo "$(wc -l <found) conditions, decisions and pairs"
    # sample1.cc has one loop with a test and four `if`s; its tests have nothing but assertions.
    same '10 0' "$(jq -r '[.files[] | select(.file | test("/sample1(_unittest)?.cc$")).criteria.branches.total]
        | join(" ")' O2.json)"
}
