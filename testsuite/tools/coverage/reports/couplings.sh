# shellcheck shell=bash
# The criteria between functions in the formats, and `blkflow values`.

# shellcheck source=testsuite/tools/coverage/reports/plant.bash
. "$HERE/plant.bash"
# shellcheck source=testsuite/doc/pages.bash
. "$SUITE/doc/pages.bash"

BETWEEN=call-targets,all-call-uses,all-global-uses,all-member-defs

# others PLACE ARGS...: for each end, a line with its other ends as FILE:LINE=TESTS.
others() {
    blkflow values "$@" --format json | jq -r '.ends[] | "\(.kind) \(.role) \(.covered)/\(.total):" +
        (.others | map(" \(.file | sub(".*/"; "")):\(.line)=\(.tests | join("+"))") | add // "")'
}

# wrong TEXT ARGS...
wrong() {
    exits 2 blkflow values "${@:2}"
    contains stderr "$1"
    same '' "$(<stdout)"
}

test_the_examples_of_the_manual() {
    PAGE=doc/coupling.md
    mkdir alone
    cp "$SUITE/examples/tank.c" alone
    (cd alone && replay 1 && replay 2)
    rm -r alone
    copy_plant
    replay 3
}

test_each_format_has_the_figures_and_the_gaps() {
    local gaps='main.c:13:5 main.c:13:9 main.c:14:32 main.c:14:32 parts/tank.c:7:13 parts/tank.c:7:13 parts/tank.c:12:13 parts/valve.c:6:8'
    record_plant
    blkflow-analyze --criteria $BETWEEN --root . --format text,json,markdown,csv,sarif,sqlite -o out
    same '1/2 7/9 2/6 1/2' "$(sed -n '/^Total/,$p' out/coverage.txt | grep -oP '\d+/\d+' | xargs)"
    same '1/2 7/9 2/6 1/2' "$(grep -oP '^\| (call|all)-\S+ \| \K\d+/\d+' out/coverage.md | xargs)"
    same '1/2 7/9 2/6 1/2' \
        "$(jq -r --arg names $BETWEEN '[.totals[$names | splits(",")] | "\(.covered)/\(.total)"] | join(" ")' out/coverage.json)"
    same 'main.c,1,2,1,2,1,3,0,0 parts/tank.c,0,0,3,4,1,3,0,0 parts/valve.c,0,0,3,3,0,0,1,2' \
        "$(tail -n +2 out/coverage.csv | tr -d '\r' | xargs)"
    same "$gaps" "$(jq -r '[.runs[0].results[].locations[0].physicalLocation |
        "\(.artifactLocation.uri):\(.region.startLine):\(.region.startColumn)"] | join(" ")' out/coverage.sarif)"
    same "$gaps" "$(blkflow-analyze --missing $BETWEEN | cut -d : -f 1-3 | xargs)"
    same "$gaps" "$(blkflow-analyze --missing $BETWEEN --format csv | tail -n +2 | cut -d , -f 1-3 | tr , : | xargs)"
    same 8 "$(blkflow-analyze --missing $BETWEEN --format markdown | grep -c '^- .*\(never\|ever read\)')"
}

test_sqlite_has_the_couplings_and_their_tests() {
    record_plant
    blkflow-analyze --root . --format sqlite
    same 'argument|6|7 global|2|6 member|1|0 result|1|2 target|1|2' \
        "$(sqlite3 coverage.sqlite 'SELECT kind, sum(covered), sum(required) FROM couplings GROUP BY kind' | xargs)"
    same 'valve.open|5|1|2 valve.wear|6|0|0' "$(sqlite3 coverage.sqlite 'SELECT member, line, covered, count(test_id)
        FROM stores LEFT JOIN store_hits ON store_id = id GROUP BY id' | xargs)"
    same '8|one 10|three' "$(sqlite3 coverage.sqlite "SELECT far_ends.line, tests.name FROM couplings
        JOIN far_ends ON far_ends.id = end_id JOIN coupling_hits ON coupling_id = couplings.id
        JOIN tests ON tests.id = test_id WHERE couplings.name = 'open' ORDER BY 1" | xargs)"
    same 'valve.open|parts/valve.c|5|main.c|12|one valve.open|parts/valve.c|5|main.c|12|three' "$(documented_query 7)"
    same ok "$(sqlite3 coverage.sqlite 'PRAGMA foreign_key_check; PRAGMA integrity_check')"
}

test_at_the_default_level_they_are_not_measured() {
    copy_plant
    run_plant main.c parts/*.c
    blkflow-analyze --format text,markdown,sarif,sqlite -o out 2>stderr
    same '' "$(<stderr)"
    same 4 "$(grep -cE "^  (${BETWEEN//,/|}) +not measured$" out/coverage.txt)"
    same '' "$(grep -lE "${BETWEEN//,/|}" out/coverage.{md,sarif} || true)"
    same '0 0 0' "$(sqlite3 out/coverage.sqlite "SELECT count(*) FROM couplings; SELECT count(*) FROM stores;
        SELECT count(*) FROM figures WHERE criterion = 'call-targets'" | xargs)"
    wrong 'compile with -fplugin-arg-blkflow-level=program' main.c:14
}

test_values_lead_both_ways_across_files() {
    record_plant
    same 'global sink 1/3: tank.c:3= tank.c:7=one+three tank.c:12=' "$(others main.c:14)"
    same 'global source 1/2: main.c:14= tank.c:7=one+three' "$(others tank.c:3)"
    same 'argument sink 2/2: main.c:8=one main.c:10=three' "$(others parts/tank.c:17:16)"
    same 'argument source 2/2: tank.c:17=three valve.c:5=three' "$(others main.c:10)"
    same 'target sink 1/2: tank.c:5=one+three tank.c:10=
argument source 1/2: tank.c:7=one+three tank.c:12=
result sink 1/2: tank.c:17=one+three tank.c:19=' "$(others main.c:13)"
    same 'result source 0/1: main.c:13=' "$(others tank.c:19)"
    same 'target source 0/1: main.c:13=' "$(others tank.c:10)"
    same 'member sink 0/0: valve.c:5=one+three' "$(others main.c:12)"
    same 'member source 1/1: main.c:12=three' "$(others valve.c:5:8: --test three)"
    same "parts/valve.c:6:8: store to 'valve.wear' in turn: never read" "$(blkflow values valve.c:6)"

    wrong 'name a place'
    wrong 'is not FILE:LINE' main.c
    wrong 'is not FILE:LINE' main.c:0
    wrong 'is not FILE:LINE' main.c:1:99999999999
    wrong "none of the report's source files" other.c:3
    wrong 'main.c:9 has no end' main.c:9
    wrong 'nothing at column 6; choose from 5, 9' main.c:13:6
    wrong 'would overwrite' main.c:13 -o main.c
}

test_values_name_five_tests_or_all() {
    local name
    record_plant
    for name in a b c $'d\n"'; do blkflow run --test "$name" -- ./plant; done
    blkflow run -- ./plant
    same '(runs with no name), a, b, c, d\x0a" and 2 more' "$(blkflow values main.c:12 | sed -n '3s/.*  //p')"
    same '(runs with no name), a, b, c, d\x0a", one, three' "$(blkflow values main.c:12 --all | sed -n '3s/.*  //p')"
    same '[null,"a","b","c","d\n\"","one","three"]' "$(blkflow values main.c:12 --format json | jq -c '.ends[0].tests')"
}

test_values_in_a_file_with_no_function_and_with_a_marker() {
    copy_plant
    sed -i 's/^int level = 5;//; s|level = level + n;|& // LCOV_EXCL_LINE|' parts/tank.c
    echo 'int level = 5;' >data.c
    record_plant
    same "data.c:1:5: first value of the global 'level': 0 of 1 pair covered" "$(blkflow values data.c:1 | head -n 1)"
    same 'covered excused excused' "$(blkflow values tank.c:7:13 | tail -n +3 | cut -d ' ' -f 1 | xargs)"
    same 'global sink 0/0: data.c:1=one+three tank.c:7= tank.c:12=' "$(others tank.c:7:13)"
}

# valve.c could define `level` too, so neither function that uses it is measured.
test_values_say_what_was_not_measured() {
    copy_plant
    instrument -c parts/valve.c
    run_plant $PROGRAM_LEVEL main.c parts/tank.c valve.o
    wrong "'main' was not measured for call-targets, all-global-uses; it may share values with code that is not measured at level=program" main.c:14
    exits 0 blkflow values main.c:8
    contains stderr 'there may be more: all-call-uses was not measured in '
}
