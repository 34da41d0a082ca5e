# shellcheck shell=bash
# --format evidence.

# shellcheck source=testsuite/tools/coverage/evidence/evidence.bash
. "$HERE/evidence.bash"

# section NUMBER: of the record in `record`, without its title and empty lines.
section() {
    awk -v wanted="$1." '/^[0-9]+\. / { inside = $1 == wanted; getline; next } inside && NF' record
}

test_what_the_record_holds() {
    write_heater
    sed -i '13s|$| // LCOV_EXCL_LINE|' heater.c
    record_heater -O1 -DKEY=secret -g
    # It alone shows two conditions, and fails.
    exits 134 blkflow run --test melt -- ./heater 1 100 --password=hunter22
    blkflow excuse heater.c:10 --criterion mcdc --reason 'the sensor reads no less' --excuses e.csv >told 2>stderr
    printf '%s\n' id,test R1,cold >r.csv
    exits 1 blkflow-analyze --format evidence --excuses e.csv --requirements r.csv --exclude none.c --fail-under mcdc=100
    mv stdout record
    section 1 | tr -s ' ' >part
    contains part 'mcdc 3/4 75.0% 1 0 1 conditions'
    contains part 'statements 11/11 100.0% 0 0 1 statements'
    contains part '5 tests: 4 passed, 1 failed'
    contains part 'FAILED mcdc is 75.0% (3/4), under 100%'
    section 2 >part
    contains part "Analyzed by $(blkflow --version | head -n 1)"
    contains part '  --exclude none.c'
    contains part "by GCC $("$CC" -dumpfullversion)"
    contains part ' -O1'
    same "$(sha256sum heater.c heater e.csv r.csv)" "$(grep -E '^[0-9a-f]{64} ' record)"
    section 4 >part
    contains part 'failed      melt'
    contains part '$ ./heater 0 5'
    if grep -E "hunter22|secret|$PWD" record; then fail 'that is not for the record'; fi
    section 7 >part
    contains part '12 | if (degrees > 99)'
    contains part "heater.c:12:9: decision 'degrees > 99' lacks MC/DC"
    same "e.csv:2, for condition 'degrees > -50' in 'heat'
    reason   the sensor reads no less
    excuses  heater.c:10:15 [mcdc] condition 'degrees > -50' was never shown to affect the outcome on its own
heater.c:13, the marker LCOV_EXCL_LINE, which holds for all criteria
    reason   NONE IS GIVEN
    excuses  heater.c:13:9 [lines] this line never ran" "$(section 8)"
    same "heater.c:10:9, in 'heat': on && degrees > -50 && degrees < LIMIT
  a: on
      a=T b=T c=T -> true   by cold
      a=F b=- c=- -> false  by off
  b: degrees > -50
      NOT SHOWN, and excused
  c: degrees < LIMIT
      a=T b=T c=T -> true   by cold
      a=T b=T c=F -> false  by warm
heater.c:12:9, in 'heat'
  a: degrees > 99
      NOT SHOWN
heater.c:23:9, in 'main'
  a: argc < 3
      a=T -> true   by idle
      a=F -> false  by cold, off, warm" "$(section 9 | sed 1,3d)"
}

test_another_checkout_and_another_run_give_the_same_bytes() {
    local folder
    for folder in one two; do
        mkdir -p $folder/sub
        (cd $folder && touch .blkflow && record_heater -ffile-prefix-map="$PWD=/src")
    done
    (cd one && blkflow-analyze --path-map "/src=$PWD" --format evidence) >one.txt
    (cd two && blkflow run --test cold -- ./heater 1 5)
    (cd two/sub && blkflow-analyze .. --path-map "/src=${PWD%/*}" --format evidence) >two.txt
    contains one.txt '  heater.c'
    cmp one.txt two.txt
}

test_a_test_that_passed_at_the_second_try_says_so() {
    record_heater
    exits 134 blkflow run --test warm -- ./heater 1 100
    blkflow run --test warm -- ./heater 1 30
    same '    passed      warm  (but not every time)' "$(blkflow-analyze --format evidence 2>stderr | grep 'every time')"
}

test_a_command_is_quoted_and_has_no_root() {
    record_heater
    touch .blkflow
    blkflow run --test paths -- ./heater 1 5 'a b' "-I$PWD" "-fmap=$PWD=." "$PWD/in" "$PWD-old" "/copy$PWD/in"
    blkflow-analyze --format evidence >record
    contains record "\$ ./heater 1 5 'a b' -I. -fmap=.=. ./in $PWD-old /copy$PWD/in"
}

test_a_file_that_is_not_what_was_measured_gets_no_digest() {
    record_heater
    sed -i 's/99/98/' heater.c
    instrument heater.c -o heater
    blkflow-analyze --only-run -o evidence.txt 2>stderr
    mv evidence.txt record
    same 'THIS EVIDENCE IS NOT COMPLETE, and passes no gate:' "$(section 1 | head -n 1)"
    if grep -E '^[0-9a-f]{64} +heater$' record; then fail 'that program did not run'; fi
    contains record 'NO DIGEST: it has changed since it was compiled'
}
