# shellcheck shell=bash
# --requirements, and the reader of CSV.

# shellcheck source=testsuite/tools/coverage/evidence/evidence.bash
. "$HERE/evidence.bash"

# traced FILE ARGS...: each requirement with its verdict and tests.
traced() {
    query '.requirements[] | "\(.id) \(.verdict): \([.tests[].test] | join(" "))"' --requirements "$@"
}

test_tests_verdicts_coverage_and_untraced_code() {
    record_heater
    exits 134 blkflow run --test melt -- ./heater 1 100
    printf '%s\n' 'ID,Title,Tests' 'R1,Heats when on,"cold, off"' 'R2,Stops when warm,warm' 'R3,<b>Logs</b>,' \
        'R4,Aborts,melt' 'R5,Cools,cold;chill' >r.csv
    same 'R1 passed: cold off
R2 passed: warm
R3 no test: 
R4 failed: melt
R5 not run: cold chill' "$(traced r.csv 2>stderr)"
    blkflow-analyze --requirements r.csv --format json,text,markdown,html -o out 2>stderr
    # Of 12 statements, `cold` runs 6 in heat and 2 in main, and `warm` one less. Two tests of R1
    # together show `on`; only those of R1 and R2 together show `degrees < LIMIT`.
    same '8 1, 7 0, 0 0, 0 0, 8 0; 8 2' "$(jq -r 'def two: "\(.statements.covered) \(.mcdc.covered)";
        ([.requirements[].criteria | two] | join(", ")) + "; " + (.traced | two)' out/coverage.json)"
    same "Code that only tests with no requirement reach
  heater.c:18:5: lines 18-19 were run, in 'rest', only by 'idle'
  heater.c:23:9: the outcome true of 'argc < 3' was taken, in 'main', only by 'idle'
  heater.c:24:9: this line was run, in 'main', only by 'idle'" "$(grep -A3 '^Code that' out/coverage.txt)"
    contains out/coverage.txt '5 requirements: 2 passed, 1 not run, 1 failed, 1 with no test'
    contains out/coverage.md '| no test | 0 |'
    contains out/index.html '&lt;b&gt;Logs'
    exits 1 blkflow-analyze --requirements r.csv --fail-on-unverified
    contains stderr "3 requirements are not verified: 'R3', 'R4', 'R5'"
    sed -i '4,$d' r.csv
    printf '%s\n' 'requirements r.csv' 'fail-on-unverified' >.blkflow
    exits 0 blkflow-analyze --format lcov
    refused 'needs --requirements' --no-settings --fail-on-unverified
    refused '--requirements goes with' --no-settings --requirements r.csv --format lcov
}

test_a_test_that_never_started_or_is_only_promised_verifies_nothing() {
    record_heater
    exits 127 blkflow run --test cooling -- ./missing
    exits 1 blkflow run --test warm-up -- false
    blkflow run --test offline -- true
    printf '%s\n' ID,Tests 'R1,co*' R2,warm-up 'R3,off*' 'R4,warm; TBD' R5,TBD 'R6,w*' >r.csv
    same 'R1 failed: cold cooling
R2 failed: warm-up
R3 passed: off
R4 not run: warm TBD
R5 no test: 
R6 failed: warm warm-up' "$(traced r.csv 2>stderr)"
    blkflow-analyze --format evidence >record 2>stderr
    contains record '6 tests: 4 passed, 2 failed'
    same $'$ ./missing\n    failed      cooling' "$(grep -B1 cooling record)"
    # Only the latest time counts.
    blkflow run --test cooling -- ./heater
    same 'R1 passed: cold cooling' "$(traced r.csv 2>stderr | grep R1)"
}

test_files_as_spreadsheets_save_them() {
    local form expected=$'R1 passed: cold off\nR2 passed: warm\nR3 no test: '
    record_heater
    for form in 'requirement,test\nR1,cold\nR2,warm\nR1,off\nR3\n' \
        '\xef\xbb\xbfsep=;\r\nHeater, rev. 2;\r\n;;\r\nReq. ID ;Requirement;TEST CASE(S)\r\nR1;"a; b";"cold\noff"\r\n;;\r\n R2\xc2\xa0;;w*\r\nR3;;n/a' \
        'Test 1\tKey\tTest 2\rcold\tR1\toff\r\tR2\twarm\rTest 1\tKey\tTest 2\r\tR3\r' \
        '# by test\nTest name,Requirements,Note\ncold,R1,\xe9\noff,"R1,",\nwarm,R2\n-,R3\nidle,n/a' \
        'id|verified by\nR1|cold off\nR2|warm\nR3|'; do
        printf '%b' "$form" >r.csv
        same "$expected" "$(traced r.csv)" "$form"
    done
    printf 'test,requirement\ncold,"R1; R2"\n' | iconv -t UTF-16 >r.csv
    same $'R1 passed: cold\nR2 passed: cold' "$(traced r.csv)"
    while IFS='>' read -r form expected; do
        printf '%b' "$form" >r.csv
        refused "$expected" --requirements r.csv
    done <<'END'
R1,cold\n>has no row of headings such as 'requirement,tests'
id,test\n>no requirement below them
id,test\nR1,cold\n,off\n>r.csv:3: 'off' has nothing under 'id'
id,test\nR1,cold,off\n>r.csv:2: 'off' stands under no heading
id,test\nR1,"cold\nR2,"off"\n>r.csv:2: the quotes in this row
id,test\nR1,"cold\nR2,off\n>r.csv:2: the quotes in this row
id,test,ID\nR1,cold,R2\n>columns 1 and 3 are both called
ID,Test,Requirement\nT1,cold,R1\n>both 'ID' and 'Requirement' hold ids
id;test\n1,10;cold\n>'1,10' may be a number or a list
PK\x03\x04\x00\x00>is a workbook
END
    truncate -s 17M r.csv
    refused 'larger than 16 MiB' --requirements r.csv
    { echo id,test && head -c 3M /dev/zero | tr '\0' ,; } >r.csv
    refused 'more than 2000000 cells' --requirements r.csv
}

test_inner_tests_and_names_with_separators() {
    cat >t.c <<'END'
#include <blkflow.h>
int main(void)
{
    blkflow_test_begin("adds 1, 2");
    blkflow_test_end(BLKFLOW_PASSED);
    blkflow_test_begin("row[0]");
    blkflow_test_end(BLKFLOW_PASSED);
    return 0;
}
END
    instrument -I"$BUILD/include" t.c -o t
    blkflow run --test suite -- ./t
    printf '%s\n' id,tests 'R1,"adds 1, 2"' 'R2,"row[0]; adds 1, 2"' R3,suite >r.csv
    same $'R1 passed: adds 1, 2\nR2 passed: adds 1, 2 row[0]\nR3 passed: adds 1, 2 row[0]' "$(traced r.csv)"
}

test_fuzz_the_readers_under_sanitizers() {
    link_sanitized fuzz "$HERE/fuzz.c" "$ROOT"/tools/coverage/evidence/{sheet,excuse_file,requirements_file}.c
    ./fuzz "${FUZZ_ROUNDS:-1000}" "${FUZZ_SEED:-1}"
}
