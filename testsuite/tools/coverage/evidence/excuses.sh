# shellcheck shell=bash
# Excuses in a file.

# shellcheck source=testsuite/tools/coverage/evidence/evidence.bash
. "$HERE/evidence.bash"

# Of the four conditions of `heat`, `degrees > -50` and `degrees > 99` are not shown; that of main is.
excuse_two_conditions() {
    record_heater
    echo 'excuses excuses.csv' >.blkflow
    blkflow excuse heater.c:10:9: --criterion mcdc --reason 'the sensor reads no less' >told
    blkflow excuse heater.c:12 --criterion mcdc --reason '-1, "it melts"' >>told
}

test_one_condition_is_excused_everywhere() {
    excuse_two_conditions
    contains told "excused heater.c:10:15: condition 'degrees > -50' was never shown"
    same '3/5 3/3' "$(total mcdc --no-excuses) $(total mcdc)"
    same '8/10 3/3' "$(total conditions) $(total mcdc --no-markers)"
    exits 0 blkflow-analyze --fail-under mcdc=100
    contains stdout 'Excused by 2 filed excuses'
    contains stdout "heater.c:12: excuses.csv:3 excuses condition 'degrees > 99', 1 of mcdc: -1, \"it melts\""
    exits 1 blkflow-analyze --fail-under mcdc=100 --no-excuses
    same '' "$(blkflow-analyze --missing mcdc)"
    same 0 "$(blkflow next --criterion mcdc --format json | jq '.advice | length')"
    blkflow-analyze --format html,markdown -o out
    contains out/index.html 'the sensor reads no less'
    contains out/coverage.md 'the sensor reads no less'
    # A test that fails covers nothing for a gate, and takes no excuse away.
    exits 134 blkflow run --test melt -- ./heater 1 100
    exits 0 blkflow-analyze --fail-under mcdc=100
    contains stdout '1 covered after all'
    refused 'would overwrite the excuses' -o excuses.csv
}

test_no_row_is_asked_for_an_excused_condition() {
    record_heater
    blkflow excuse heater.c:10:15 --criterion mcdc --reason why --excuses e.csv >told
    blkflow-analyze --excuses e.csv --missing mcdc --test cold --test warm | sed -n 1,7p >gaps
    same "heater.c:10:9: decision 'on && degrees > -50 && degrees < LIMIT' lacks MC/DC for 1 of 3 conditions
    a: on   (not shown)
    b: degrees > -50   (excused)
    c: degrees < LIMIT
    seen: a=T b=T c=T -> true
    seen: a=T b=T c=F -> false
    add:  a=F b=- c=- -> false" "$(cat gaps)"
}

test_they_follow_their_code() {
    excuse_two_conditions
    cp excuses.csv before.csv
    # New code above it, comments and another layout in it, and another level of -O.
    sed -i '4a int spare(void) { return 0; }\n\n' heater.c
    sed -i 's|on && degrees > -50|on /* ( */ \&\&\n degrees>-50|; s|int wanted = 0;|// why\nint  wanted=0;|' heater.c
    record_heater -O2
    exits 0 blkflow-analyze --fail-under mcdc=100
    same '' "$(cat stderr)"
    same '[15,17]' "$(query '[.excused[].line]')"
    # Into another file, with a warning.
    mv heater.c boiler.c
    instrument boiler.c -o heater
    exits 0 blkflow-analyze heater --excused
    contains stderr "excuses.csv:2: 'heat' has moved to boiler.c"
    contains stdout 'boiler.c:15: excuses.csv:2'
    cmp excuses.csv before.csv
}

test_a_static_twin_in_another_file_inherits_no_excuse() {
    echo 'static int fits(int n) { return n < 9; } int one(void) { return fits(1); }' >a.c
    sed s/one/two/ a.c >b.c
    instrument -c a.c b.c
    blkflow excuse a.c:1:12 a.o b.o --criterion functions --reason why --excuses e.csv >told 2>stderr
    sed -i s/fits/is_small/g a.c
    instrument -c a.c
    same '0/4' "$(total functions a.o b.o --excuses e.csv 2>stderr)"
    contains stderr 'is stale: its file has no such function now, and the static one in b.c may be a copy'
    sed -i s/^a.c/b.c/ e.csv
    same '0/3' "$(total functions a.o b.o --excuses e.csv 2>stderr)"
}

test_they_go_stale_when_it_changes() {
    local edit
    excuse_two_conditions
    for edit in 's/> 99/> 98/' 's/wanted = 0/wanted = 2/' 's/LIMIT 20/LIMIT 21/' 's/heat(int on/heat(char on/' \
        's/(n) != __LINE__ + 1000/__LINE__ + 1000 != (n)/' 's/heat/warm/'; do
        write_heater
        sed -i "$edit" heater.c
        instrument -c heater.c
        same '0/5 2' "$(query '"\(.totals.mcdc | "\(.covered)/\(.total)") \(.stale_excuses | length)"' heater.o 2>stderr)" "the result of $edit"
    done
    write_heater
    sed -i 's/    int wanted = 0;/&\n    on = on > 0;/' heater.c
    record_heater
    exits 1 blkflow-analyze --fail-under lines=1
    contains stderr "gate failed: lines cannot be judged, since excuses.csv:2: the excuse for condition 'degrees > -50' in 'heat' is stale: its code has changed"
    contains stdout 'Stale excuses'
    contains stderr "run 'blkflow excuse --renew heater.c:6-16'"
    # What a report leaves out is not stale.
    exits 0 blkflow-analyze --fail-under lines=1 --function rest
    blkflow excuse --renew heater.c:11 >told
    same 1 "$(query '.stale_excuses | length' 2>stderr)"
    blkflow excuse --renew heater.c:6-16 >told
    contains told 'renewed heater.c:13:9'
    exits 0 blkflow-analyze --fail-under mcdc=100
    same 3 "$(wc -l <excuses.csv)"
}

# stale_after SOURCE EDIT...: excuses each function, and prints for each edit alone the number of stale excuses.
# An edit applies to the source and to the compiler's options in the file `flags`.
stale_after() {
    local source=$1 edit flags
    shift
    rm -f e.csv
    cp "$source" original
    for edit in '' "$@"; do
        sed "$edit" original >"$source"
        read -ra flags < <(sed "$edit" flags)
        instrument "${flags[@]}" -c "$source" -o t.o
        if [[ $edit ]]; then
            query '.stale_excuses | length' t.o --excuses e.csv 2>stderr | tr -d '\n'
        else
            blkflow excuse "$source:1-99" t.o --criterion functions --all --reason why --excuses e.csv >told 2>stderr
        fi
    done
    cp original "$source"
}

test_they_go_stale_with_a_constant_or_an_option() {
    printf '%s\n' 'enum { IDLE, BUSY, SPARE };' 'static const int limits[] = {10, 20};' 'const double gain = 1.5;' \
        'int f(int n) { static const int at = __LINE__; return n == at + __INT_MAX__ / 2 || n == BUSY || n > limits[1] * gain || n < LOW || n == *WHERE; }' >t.c
    echo '-DLOW=(3-4) -DWHERE="here" -DOTHER=5' >flags
    same 1111 "$(stale_after t.c 's/IDLE,/IDLE, NEW,/' s/20/21/ s/1.5/1.25/ s/3-4/4-3/)"
    same 0 "$(stale_after t.c 's/SPARE/SPARE = 9/; s/"here/"there/; s/=5/=6 -O2/; s/^enum/\n&/')"
}

test_they_go_stale_with_a_macro_in_preprocessed_code() {
    printf '%s\n' '#define LIMIT 20' 'int f(int n) { return n > LIMIT ? __LINE__ : 0; }' >t.c
    echo -save-temps >flags
    same 10 "$(stale_after t.c s/20/21/ 's/^int/\n&/')"
}

test_long_they_go_stale_with_a_constant_of_cxx() {
    cat >t.cc <<'END'
namespace pump { enum class Mode { off = 10, on = 11 }; constexpr int most = 12; namespace deep { const int least = 13; } }
const int most = 14, outer = 15;
struct Base { protected: static constexpr int step = 16; };
template <int N> struct Box { static const int size = N; };
namespace pump { struct Valve : Base { enum { wide = 17 }; template <class T> int f(T n) {
    return n == int(Mode::on) || n > most || n < pump::deep::least || n == ::outer + step + wide + Box<sizeof n>::size; } }; }
template int pump::Valve::f(int);
END
    echo -std=c++17 >flags
    # shellcheck disable=SC2016 # it is sed's
    same 111111000 "$(CC=$CXX stale_after t.cc s/11/1/ s/12/1/ s/13/1/ s/15/1/ s/16/1/ s/17\ /1/ s/10/1/ s/14/1/ '$a template int pump::Valve::f(long);')"
}

test_a_raw_string_and_what_was_compiled_are_part_of_the_text() {
    printf '%s\n' 'const char *f() {' '#if WIDE' 'return "wide";' '#else' 'return R"(a' '// b' ')";' '#endif' '}' >t.cc
    CC=$CXX instrument -c t.cc
    blkflow excuse t.cc:1 t.o --criterion functions --reason why --excuses e.csv >told 2>stderr
    local edit stale=''
    for edit in 's/wide/narrow/' 's/WIDE/!WIDE/' 's/!WIDE/WIDE/' 's|// b|// c|'; do
        sed -i "$edit" t.cc
        CC=$CXX instrument -c t.cc
        stale+=$(query '.stale_excuses | length' t.o --excuses e.csv 2>stderr)
    done
    same 0101 "$stale"
}

test_a_baseline_may_be_older_than_the_excuses() {
    record_heater
    mkdir old
    mv blkflow.blkdb old
    sed -i 's/> 99/> 98/' heater.c
    record_heater
    blkflow excuse heater.c:13 --criterion lines --reason why --excuses e.csv >told
    exits 0 blkflow-analyze --excuses e.csv --baseline old/blkflow.blkdb --fail-on-lost
}

# check_rows [CRITERION...]: of all gaps, every other one is excused. With none named, each is tried.
check_rows() {
    local criteria=("$@") criterion rows before after
    write_heater
    cat >more.c <<'END'
struct pump { int wear; };
static int twice(int n) { return 2 * n; }
int (*step)(int) = twice;
int run(struct pump *pump, int n)
{
    if (n > 1) n--; if (n > 1) n--;
    pump->wear = step(n);
    switch (n) { case 1: return pump->wear; default: return n; }
}
END
    record_heater -fplugin-arg-blkflow-level=paths,program
    blkflow-analyze -o all.json
    (($#)) || mapfile -t criteria < <(jq -r '.totals | keys[]' all.json)
    for criterion in "${criteria[@]}"; do
        blkflow excuse more.c:1-9 --all --criterion "$criterion" --reason why --excuses "$criterion.csv" >told 2>stderr ||
            blkflow excuse heater.c:1-26 --all --criterion "$criterion" --reason why --excuses "$criterion.csv" >told
        sed -i '3~2d' "$criterion.csv"
        rows=$(($(wc -l <"$criterion.csv") - 1))
        before=$(jq ".totals[\"$criterion\"] | \"\(.covered)/\(.total - $rows)\"" -r all.json)
        after=$(total "$criterion" --excuses "$criterion.csv")
        same "$before" "$after" "$criterion with $rows rows"
    done
}

test_each_row_takes_out_one_requirement() {
    check_rows sc1+ all-uses prime-paths all-call-uses
}

test_long_each_row_takes_out_one_requirement_of_any_criterion() {
    check_rows
}

test_a_pair_between_functions_depends_on_both() {
    record_heater -fplugin-arg-blkflow-level=program
    # The use at 11 can see the first value or that of `rest`; the use at 19 only the latter.
    same '1/2' "$(total all-global-uses)"
    blkflow excuse heater.c:11 --criterion all-global-uses --reason 'never both' --excuses e.csv >told
    contains e.csv "definition of 'power' in 'rest' to use of global 'power'"
    sed -i '1i // moved' heater.c
    record_heater -fplugin-arg-blkflow-level=program
    exits 0 blkflow-analyze --excuses e.csv --fail-under all-global-uses=100
    sed -i 's/power = 0/power = 0 * 2/' heater.c
    record_heater -fplugin-arg-blkflow-level=program
    exits 1 blkflow-analyze --excuses e.csv --fail-under all-global-uses=1
    contains stderr 'is stale'
    # At a lower level it has nothing to excuse.
    record_heater
    exits 0 blkflow-analyze --excuses e.csv --fail-under lines=1
    contains stdout 'For code or criteria that this report lacks: 1 filed excuse'
}

test_host_a_whole_function_and_one_that_is_not_measured() {
    printf '%s\n' 'int one(int n) { return n ? 1 : 2; } int two(int n) { return n ? 3 : 4; }' \
        '__attribute__((naked)) void bare(void) { __asm__(""); }' 'int main(void) { return 0; }' >t.c
    instrument -w t.c -o t
    record ./t
    blkflow excuse t.c:1:5 --whole --criterion branches --reason spare --excuses e.csv >told 2>stderr
    same '0/2 1/3' "$(total branches --excuses e.csv 2>stderr) $(total functions --excuses e.csv 2>stderr)"
    contains stderr "'bare' is not measured"
    exits 1 blkflow-analyze --excuses e.csv --fail-under functions=1
    blkflow excuse t.c:2 --whole --reason 'it is assembly' --excuses e.csv >told 2>stderr
    exits 0 blkflow-analyze --excuses e.csv --fail-under functions=1
}

test_a_template_or_one_of_its_instances() {
    printf '%s\n' 'template <class T> int sign(T n) { if (n < 0) return -1; return 1; }' \
        'int main() { return sign(1) + sign(2.0) - 2; }' >t.cc
    CC=$CXX instrument t.cc -o t
    record ./t
    blkflow excuse t.cc:1 --criterion branches --reason why --excuses all.csv >told
    same '1/1 2/2' "$(total branches --excuses all.csv) $(total branches --excuses all.csv --instances)"
    blkflow excuse t.cc:1 --criterion branches --reason why --excuses one.csv --instances --match '<int>' >told
    same '2/3' "$(total branches --excuses one.csv --instances)"
    same '1/2' "$(total branches --excuses one.csv 2>stderr)"
    contains stderr 'for an instance give --instances'
}

test_another_arm_of_a_template_inherits_no_excuse() {
    printf '%s\n' 'template <class T> int size(T n) { if constexpr (sizeof(T) == 1) return n; else return -n; }' \
        'int use(TYPE n) { return size(n); }' >t.cc
    CC=$CXX instrument -std=c++17 -DTYPE=char -c t.cc
    blkflow excuse t.cc:1 t.o --criterion statements --all --reason why --excuses e.csv >told 2>stderr
    same 0 "$(query '.stale_excuses | length' t.o --excuses e.csv 2>stderr)"
    CC=$CXX instrument -std=c++17 -DTYPE=int -c t.cc
    same 1 "$(query '.stale_excuses | length' t.o --excuses e.csv 2>stderr)"
}

test_the_file_as_people_keep_it() {
    record_heater
    printf '\xef\xbb\xbfReviewed excuses\r\nBy;Reason;Code;Gap;Criterion;Function;File;Source' >e.csv
    blkflow excuse heater.c:13 --criterion lines --reason 'a; b' --excuses e.csv >told
    sed -i '$s/^;/Ann;/; $s/line with/Line with/; $s/;heat;/;Heat;/' e.csv
    blkflow excuse heater.c:12 --criterion branches --reason why --excuses e.csv >told
    same '["a; b","why"]' "$(query '[.excused[].reason] | sort' --excuses e.csv)"
    contains e.csv 'Ann;"a; b"'
    iconv -f UTF-8 -t UTF-16 e.csv >wide.csv
    same 2 "$(query '.excused | length' --excuses wide.csv)"
    sed 's/;why;/;;/' e.csv >bad.csv
    refused 'bad.csv:4: this excuse has no reason' --excuses bad.csv
    sed 's/branches/twigs/' e.csv >bad.csv
    refused "bad.csv:4: 'twigs' is not a criterion" --excuses bad.csv
    refused 'cannot read none.csv' --excuses none.csv
}

test_a_wrong_call_writes_nothing() {
    record_heater
    exits 2 blkflow excuse heater.c:10-13 --criterion mcdc --reason why --excuses e.csv
    contains stderr "heater.c:12:9: condition 'degrees > 99'"
    contains stderr '2 gaps fit'
    exits 2 blkflow excuse heater.c:8 --criterion lines --reason why --excuses e.csv
    contains stderr 'there is no such gap'
    exits 2 blkflow excuse heater.c:13 --criterion lines --reason ' ' --excuses e.csv
    exits 2 blkflow excuse heater.c --criterion lines --reason why --excuses e.csv
    exits 2 blkflow excuse heater.c:13 --criterion lines --reason why --excuses heater.c
    sed -i '1i // moved' heater.c
    exits 2 blkflow excuse heater.c:13 --criterion lines --reason why --excuses e.csv
    contains stderr 'has changed since it was compiled'
    [[ ! -e e.csv ]]
}
