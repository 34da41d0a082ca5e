# shellcheck shell=bash
# The formats for other tools, read by those tools where Debian has them.

# shellcheck source=testsuite/tools/coverage/reports/common.bash
. "$HERE/common.bash"

ODD_NAME=$'=a "b" <c>&\'d|`e`,\xe9.c'

test_diff_cover_reads_cobertura() {
    start_repository
    mkdir src build
    sed '7s/.*/        ;/; 13s/1/0/' "$HERE/sample.c" >src/sample.c
    commit_all first
    git checkout -qb work
    cp "$HERE/sample.c" src
    commit_all second
    (cd build && instrument ../src/sample.c -o sample && record ./sample 7 && blkflow-analyze -o ../cobertura.xml)
    diff-cover cobertura.xml --compare-branch main --json-report cover.json >cover.log
    same '[2,[13]]' "$(jq -c '[.total_num_lines, .src_stats["src/sample.c"].violation_lines]' cover.json)"
    same '7 9 2 4' "$(xmllint --xpath 'concat(/*/@lines-covered, " ", /*/@lines-valid, " ",
        /*/@branches-covered, " ", /*/@branches-valid)' cobertura.xml)"
    same '50% (1/2)' "$(xmllint --xpath 'string(//class/lines/line[@number=19]/@condition-coverage)' cobertura.xml)"
    same 'src 4' "$(xmllint --xpath 'concat(//package/@name, " ", count(//method[@name="clamp"]//line))' cobertura.xml)"
}

test_cobertura_counts_fit_a_java_int() {
    printf '%s\n' 'int main(void)' '{' '    for (unsigned i = 0; i < 1u << 31; i++)' '        continue;' \
        '    return 0;' '}' >t.c
    instrument -O2 -fplugin-arg-blkflow-level=blocks t.c -o t
    record ./t
    same '[2147483649,2147483648,1]' "$(query '[.functions[0].lines[].count]')"
    same '2147483647 2147483647 1 2147483647 2147483647 1' \
        "$(blkflow-analyze --format cobertura | grep -oP 'hits="\K\d+' | xargs)"
}

test_sarif_keeps_to_the_limit_of_code_scanning() {
    local lines counts='.runs[0] | [(.results | length), ([.results[] | select(.ruleId != "lines" and .ruleId != "not-measured")] | length),
        .invocations[]?.toolExecutionNotifications[].level]'
    lines=$(printf '    step();\n%.0s' {1..100})
    printf 'void step(void);\n' >t.c
    # shellcheck disable=SC2059 # the lines are part of the format
    printf "void f%d(void)\n{\n$lines\n}\n" {1..250} >>t.c
    printf 'int g(void)\n{\n    int unset;\n    return unset;\n}\n' >u.c
    instrument -c -fplugin-arg-blkflow-level=blocks t.c
    instrument -c u.c
    exits 0 blkflow-analyze --format sarif t.o
    same '[25000,0]' "$(jq -c "$counts" stdout)"
    ! grep SARIF stderr || fail 'a warning at the limit'
    exits 0 blkflow-analyze --format sarif --missing lines --anomalies t.o u.o
    same '[25000,1,"warning"]' "$(jq -c "$counts" stdout)"
    contains stderr 'warning: SARIF has 25000 of 25252 results'
}

test_sonar() {
    record_sample src/sample.c
    blkflow-analyze --format sonar --root src >out.xml
    same 'sample.c 9 7 4 3' "$(xmllint --xpath 'concat(/coverage[@version=1]/file/@path, " ", count(//lineToCover), " ",
        count(//*[@covered="true"]), " ", sum(//@branchesToCover), " ", sum(//@coveredBranches))' out.xml)"
}

test_sarif_has_each_gap_as_a_result() {
    local results='[.runs[0].results[] | "\(.ruleId)@\(.locations[0].physicalLocation.region | "\(.startLine):\(.startColumn)")"] | join(" ")'
    sed '20s|^        |/* é€ */|' "$HERE/sample.c" >'a b.c'
    record_sample 'a b.c'
    blkflow-analyze --root . -o out.sarif
    same 'lines@13:5 branches@19:9 lines@20:9' "$(jq -r "$results" out.sarif)"
    same "2.1.0 lines,branches file://$PWD/ a%20b.c" "$(jq -r '[.version, (.runs[0] | ([.tool.driver.rules[].id] | join(",")),
        .originalUriBaseIds.SRCROOT.uri, .results[0].locations[0].physicalLocation.artifactLocation.uri)] | join(" ")' out.sarif)"
    same 'mcdc@6:9 mcdc@19:9' "$(blkflow-analyze --format sarif --missing mcdc | jq -r "$results")"
}

test_csv() {
    record_sample
    same $'function,file,line,lines covered,lines total,all-paths covered,all-paths total\r
clamp,sample.c,3,4,4,,\r\nunused,sample.c,11,0,1,,\r\nmain,sample.c,16,3,4,,\r' \
        "$(blkflow-analyze --format csv --by function --criteria lines,all-paths)"
    same $'sample.c,19,9,main,branches,"decision \'argc > 2\' was never true"\r' \
        "$(blkflow-analyze --format csv --missing branches | tail -n 1)"
}

test_markdown() {
    record_sample
    exits 1 blkflow-analyze -o out.md --criteria lines,branches --fail-under lines=70,branches=80 --missing branches
    contains out.md '| lines | 7/9 77.7% |'
    # shellcheck disable=SC2016 # these are code spans
    {
        contains out.md '| `sample.c` | 7/9 77.7% | 3/4 75.0% | 13, 20 |'
        contains out.md '- Gate passed: `lines is at least 70%`'
        contains out.md '- **Gate failed**: `branches is 75.0% (3/4), under 80%`'
        contains out.md "- \`sample.c:19: decision 'argc > 2' was never true\`"
    }
}

test_sqlite_answers_the_queries_of_the_manual() {
    record_sample src/util.c
    exits 132 blkflow run --test trap -- ./sample 1 now
    blkflow-analyze --format sqlite --root .
    same 7 "$(grep -c '^```sql' "$ROOT/doc/sqlite.md")"
    same 'unused|0|1 clamp|4|4 main|4|4' "$(documented_query 1)"
    same 'high' "$(documented_query 2)"
    same 'src/util.c|6|limit|3|false' "$(documented_query 3 | grep -o 'src/util.c|6|limit[^ ]*' | head -n 1)"
    same 'src/util.c|20' "$(documented_query 4 | cut -d ' ' -f 1)"
    # `high` alone has line 7 with its end node, `low` the missing else, and `trap` line 20.
    same 'high|2 low|1 trap|1' "$(documented_query 5)"
    same ok "$(sqlite3 coverage.sqlite 'PRAGMA foreign_key_check; PRAGMA integrity_check')"
    printf '%s\n' 'struct Base {}; struct Box : Base { int a() { return 0; } int b() { return 1; } };' \
        'int main() { return Box().a(); }' >t.cc
    CC=$CXX instrument t.cc -o t
    record ./t
    blkflow-analyze t.blkdb -o coverage.sqlite
    same 'Box|1|2' "$(documented_query 6)"
    same Base "$(sqlite3 coverage.sqlite 'SELECT name FROM bases')"
}

# With probes that are shared, and with a run of its own for each test as the other way to know.
test_the_tests_of_a_record_are_those_that_cover_it_alone() {
    local arguments
    cp "$SUITE/examples/gcd.c" .
    instrument -O2 gcd.c -o gcd
    for arguments in '4 6' '6 4' '5 5' '1' '9 6'; do
        # shellcheck disable=SC2086 # two words
        blkflow run --test "$arguments" -- ./gcd $arguments >>output 2>&1 || true
    done
    blkflow-analyze -o all.sqlite
    for arguments in '4 6' '6 4' '5 5' '1' '9 6'; do
        blkflow-analyze --test "$arguments" -o one.sqlite
        same "$(sqlite3 one.sqlite 'SELECT id FROM blocks WHERE count; SELECT id FROM lines WHERE count;
                SELECT id FROM pairs WHERE covered')" \
            "$(sqlite3 all.sqlite "CREATE TEMP VIEW own AS SELECT id FROM tests WHERE name = '$arguments';
                SELECT block_id FROM hits WHERE test_id IN own ORDER BY 1;
                SELECT line_id FROM line_hits WHERE test_id IN own ORDER BY 1;
                SELECT pair_id FROM pair_hits WHERE test_id IN own ORDER BY 1")"
    done
}

test_odd_names_stay_text_in_every_format() {
    local name=$'=a "b" <c>&\'d|`e`,\xc3\xa9.c' file
    record_sample "$ODD_NAME"
    blkflow run --test $'\'); DROP TABLE tests; --\n</script>' -- ./sample 1
    blkflow-analyze --root . --format text,json,html,markdown,csv,lcov,cobertura,sonar,sarif,sqlite -o out
    for file in out/*.{txt,json,html,md,csv,info,xml,sarif} out/index_files/*; do is_utf8 "$file"; done
    same "$name" "$(xmllint --xpath 'string(//class/@filename)' out/cobertura.xml)"
    same "$name" "$(xmllint --xpath 'string(//file/@path)' out/sonar.xml)"
    same "$name" "$(sqlite3 out/coverage.sqlite 'SELECT path FROM files')"
    same 3 "$(sqlite3 out/coverage.sqlite 'SELECT count(*) FROM tests')"
    same "'$name" "$(sqlite3 :memory: '.import --csv out/coverage.csv rows' 'SELECT file FROM rows')"
    contains out/lcov.info "SF:$PWD/$name"
    contains out/coverage.md "| \`\` ${name/|/\\|} \`\` |"
    contains out/coverage.sarif '"%3Da%20%22b%22%20%3Cc%3E%26%27d%7C%60e%60%2C%E9.c"'
}

test_several_formats_from_one_call() {
    record_sample
    exits 0 blkflow-analyze --format text,lcov,html
    contains stdout 7/9
    same 'index.html index_files lcov.info' "$(cd blkflow-report && echo *)"
    blkflow-analyze -o a/b.info -o sonar.xml -o c.xml -o d.md
    same 'TN: lineToCover <class ### Cov' "$(grep -ohm 1 -E 'TN:|lineToCover|<class |### Cov' a/b.info sonar.xml c.xml d.md | xargs)"
    exits 0 blkflow-analyze --format sonar -o one --format csv -o -
    contains one lineToCover
    contains stdout 'file,functions covered'
    refused 'give each --format an -o' --format csv,lcov,json -o a -o b
    refused 'two reports would go to same' --format csv,lcov -o same -o same
    refused 'cannot go to standard output' --format sqlite -o -
    refused 'would overwrite' --format sqlite -o blkflow.blkdb
    printf '%s\n' '--- NEWS' '+++ NEWS' '@@ -0,0 +1 @@' +news >news.patch
    refused 'would overwrite' --format lcov --diff news.patch -o sample.c
    same '2/3 7/9 3/4' "$(figures)"
}

test_a_failed_write_leaves_the_old_sqlite_file() {
    record_sample
    blkflow-analyze -o out.sqlite
    cp out.sqlite before
    (trap '' XFSZ && ulimit -f 8 && refused 'cannot write out.sqlite' -o out.sqlite)
    cmp before out.sqlite
    same out.sqlite "$(echo out.sqlite*)"
}
