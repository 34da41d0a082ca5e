# shellcheck shell=bash
# The steps of `gcov-tests`, for it and for the sample in the tests. They need real/programs.bash, and
# work in the current folder.

# directive NAME SOURCE: the arguments of the DejaGnu directives of that name that hold on any target.
directive() {
    sed -nE "/\{ *target/d; s/.*dg-$1 *\"([^\"]*)\".*/\1/p" "$2" | paste -sd ' '
}

# The names of a program's source, and of the files beside it that it is linked with or includes.
files_of() {
    {
        echo "${1##*/}"
        directive additional-sources "$1" | tr ' ' '\n'
        sed -nE 's|^#include "(\./)?(.*)"|\2|p' "$1"
    } | awk 'NF && !seen[$0]++'
}

# build_program SOURCE FLAG...: makes ./program, with the test's options but for -O and gcov's.
build_program() {
    local options others compiler=$CC
    [[ $1 != *.C ]] || compiler=$CXX
    read -ra options < <(directive '[a-z-]*options' "$1" |
        sed -E 's/-(fprofile-[a-z=-]*|ftest-coverage|-coverage|O[0-9a-z]*)//g')
    read -ra others < <(directive additional-sources "$1")
    "$compiler" -w "${options[@]}" "${@:2}" "$1" "${others[@]}" -o program
}

# count_by_hand SOURCE FILE:LINE: how often the most frequent statement of that line begins. Neither
# tool is asked: in a copy of the program, each of these statements first prints its number.
count_by_hand() (
    local copy file=${2%:*}
    copy=$(mktemp -d by-hand.XXX)
    files_of "$1" | xargs cp -t "$copy"
    sed -E "${2#*:}"' { s,\s*(/\*|//).*,,
        s/(\s*\w+:)?([^;]+)/\1 if (__builtin_printf("\\n@%d\\n", __COUNTER__), 0); else \2/g }' \
        "$file" >"$copy/$file"
    cd "$copy" || exit
    build_program "$1"
    ./program | awk '/^@/ && ++count[$0] > most { most = count[$0] } END { print most + 0 }'
)

# Prints "KIND FILE:LINE COUNT" for each line, entry and exit in the report.
reported_counts() {
    # shellcheck disable=SC2016 # jq's variable
    query '.functions[] | (.file | split("/")[-1]) as $file
        | (.lines[] | .kind = "line"), (.blocks[] | select(.kind == "entry" or .kind == "exit"))
        | "\(.kind) \($file):\(.line) \(.count)"' "$@" 2>warnings
}

# judge_counts SOURCE LEVEL: prints "FILE:LINE VERDICT" for each expected count. A test that removes
# gcov's data is not run.
judge_counts() {
    local files place by_hand verdict inputs=(program)
    mapfile -t files < <(files_of "$1")
    build_program "$1" "-$2" -fplugin="$BUILD/lib/blkflow.so"
    if ! grep -q remove-gcda "$1"; then
        record ./program >output 2>&1
        inputs=(program.blkdb)
    fi
    reported_counts "${inputs[@]}" >counts
    awk -f "$SUITE/corpus/gcov-tests.awk" counts "${files[@]}" >claims
    while read -r place by_hand verdict; do
        [[ $by_hand == - || $by_hand == "$(count_by_hand "$1" "$place")" ]] ||
            verdict="FAIL: a count by hand does not give $by_hand"
        echo "$place $verdict"
    done <claims
}

# Those that run and expect counts. Two call gcov's library, to write or clear its counts midway.
list_gcov_tests() {
    find "$(gcc_source gcc/testsuite/gcc.misc-tests)" "$(gcc_source gcc/testsuite/g++.dg/gcov)" \
        \( -name 'gcov-*.c' -o -path '*/gcov/*.C' \) -name "$1.[cC]" -print0 | sort -z |
        xargs -0r grep -lZ 'dg-do run' | xargs -0r grep -lZE 'count *\([-0-9#=]' |
        xargs -0r grep -L __gcov_
}

# gcov_tests LEVEL GLOB: leaves the verdicts in ./verdicts, and prints how many there are of each.
gcov_tests() {
    local sources source name
    mapfile -t sources < <(list_gcov_tests "$2")
    ((${#sources[@]})) || fail "no test is named $2"
    for source in "${sources[@]}"; do
        name=${source##*/}
        mkdir "$name"
        files_of "$source" | sed "s|^|${source%/*}/|" | xargs cp -t "$name"
        (cd "$name" && judge_counts "$name" "$1") &
        wait $! || echo "$name FAIL: it was not built, run and analyzed"
    done >verdicts
    echo "gcov's tests at -$1: ${#sources[@]} programs, $(wc -l <verdicts) expected counts"
    cut -d ' ' -f 2- verdicts | grep -v ^FAIL | sort | uniq -c | sort -rn
    ! grep FAIL verdicts
}
