# shellcheck shell=bash
# `blkflow next` on small programs, whose open requirements are counted by hand.

# advice FILTER ARGUMENT...
advice() {
    blkflow next --format json "${@:2}" | jq -c ".advice | $1"
}

# Two tests, of which only `small` calls clamp.
build_clamp() {
    cat >a.c <<'E'
#include <stdlib.h>
int clamp(int amount)
{
    int kept = amount;
    if (amount > 9)
        kept = 9;
    return kept;
}
int unused(int n)
{
    return n;
}
int main(int argc, char **argv)
{
    return argc > 1 ? clamp(atoi(argv[1])) > 9 : 0;
}
E
    instrument a.c -o a
    BLKFLOW_TEST=none record ./a
    BLKFLOW_TEST=small record ./a 3
}

test_an_entry_has_the_call_the_way_and_the_nearest_test() {
    local before
    build_clamp
    same '[{"line":5,"outcomes":[[5,"amount > 9","true"]],"inputs":{"amount":10},"nearest_test":"small","turn":5}]' \
        "$(advice 'map({line, outcomes: .outcomes | map([.line, .text, .outcome]), inputs, nearest_test,
            turn: .turns_away.line})' --function clamp)"
    # amount to the true outcome, and kept from line 6 to the return.
    same '[2]' "$(advice 'map(.closes)' --function clamp --criterion all-uses)"
    exits 0 blkflow next
    contains stdout "1. a.c:5:9: in clamp: 'amount > 9' was never true"
    contains stdout 'call     clamp(10)'
    contains stdout "nearest  test 'small', at 5:9: 'amount > 9' is never true"
    same '["clamp","unused"]' "$(advice 'map(.function)')"
    same '["clamp"]' "$(advice 'map(.function)' --limit 1)"
    before=$(<stdout)
    same "$before" "$(XDG_CACHE_HOME=$PWD/other blkflow next)"
    record ./a 10
    exits 0 blkflow next --function clamp
    contains stdout 'No test is left to write'
}

test_filters_markers_and_changes_narrow_it() {
    build_clamp
    same '["unused"]' "$(advice 'map(.function)' --criterion functions)"
    same '[null]' "$(advice 'map(.nearest_test)' --function unused)"
    same '["main"]' "$(advice 'map(select(.function == "clamp").callers[].function)' --test none)"
    printf -- '--- a/a.c\n+++ b/a.c\n@@ -11 +11 @@\n-    return 0;\n+    return n;\n' >change.patch
    same '["unused"]' "$(advice 'map(.function)' --diff change.patch)"
    sed -i -e '9s|$| // LCOV_EXCL_START|' -e '12a // LCOV_EXCL_STOP' a.c
    instrument a.c -o a
    rm a.blkdb
    record ./a
    record ./a 3
    same '["clamp"]' "$(advice 'map(.function)')"
    same '["clamp","unused"]' "$(advice 'map(.function)' --no-markers)"
}

test_ten_entries_by_default_and_the_largest_first() {
    local n line
    for n in {1..12}; do
        echo "void f$n(int *p) {"
        for ((line = 0; line < n; line++)); do echo "p[$line] = 1;"; done
        echo '}'
    done >a.c
    echo 'int main(void) { return 0; }' >>a.c
    instrument a.c -o a
    record ./a
    same '"f12 f11 f10 f9 f8 f7 f6 f5 f4 f3"' "$(advice 'map(.function) | join(" ")')"
    same 12 "$(advice length --limit 50)"
}

test_a_definition_times_the_labels_of_a_switch_is_one_entry() {
    cat >a.c <<'E'
enum light { RED, AMBER, GREEN };
int wait(enum light light, enum light forced, int is_forced)
{
    if (is_forced)
        light = forced;
    switch (light) {
    case RED:
        return 30;
    case AMBER:
        return 3;
    case GREEN:
        return 0;
    default:
        return -1;
    }
}
int main(void)
{
    return wait(RED, 0, 0) + wait(AMBER, 0, 0) + wait(GREEN, 0, 0) + wait(7, 0, 0) + wait(0, 7, 1) - 31;
}
E
    instrument a.c -o a
    record ./a
    same 3 "$(query '.missing | length' --missing all-uses)"
    same '[[5,["case AMBER","case GREEN","case RED"]]]' \
        "$(advice 'map([.definition.line, (.other_outcomes + [.outcomes[-1].outcome] | sort)])')"
    exits 0 blkflow next
    grep -qE 'call +wait\(RED, (RED|AMBER|GREEN), 1\)' stdout || fail "$(cat stdout)"
}

test_what_is_infeasible_is_left_out() {
    cat >a.c <<'E'
int f(int n)
{
    if (n > 9 && n < 5)
        return 1;
    return 0;
}
int main(void) { return f(1) + f(10); }
E
    instrument a.c -o a
    record ./a
    same '[]' "$(advice .)"
}

test_inputs_name_members_and_globals_and_claim_nothing_past_a_call() {
    cat >a.c <<'E'
#include <stdlib.h>
struct tank { int level; struct tank *next; };
int limit = 50;
int full(const struct tank *tank)
{
    if (tank->next && tank->next->level == 77 && limit == 3)
        return 1;
    return 0;
}
int lucky(int n)
{
    if (rand() == n + 4711)
        return 1;
    return 0;
}
int main(void)
{
    struct tank last = {77}, first = {5, &last}, other = {0, &first};
    return full(&last) + full(&first) + full(&other) + lucky(-4712);
}
E
    instrument a.c -o a
    record ./a
    same '[{"limit":3,"tank":"non-null","tank->next":"non-null","tank->next->level":77}]' \
        "$(advice 'map(.inputs | to_entries | sort_by(.key) | from_entries)' --function full)"
    same '[[null,"rand() == n + 4711"]]' "$(advice 'map([.inputs, .outcomes[0].text])' --function lucky)"
}

# Either operand can get past the early return, and the test of `n > 50` makes no difference.
test_a_way_shows_how_to_pass_a_guard_and_who_calls_a_static_function() {
    cat >a.c <<'E'
int get(int n) { return n; }
static int f(int n)
{
    if (get(n) == 0 && get(n + 1) > 0)
        return 0;
    if (get(n) > 50)
        get(n);
    if (get(n) == 7)
        return 1;
    return 2;
}
int main(void) { return f(0) + f(1) + f(51) - 4; }
E
    instrument a.c -o a
    record ./a
    same '[[[4,8],["main"]]]' "$(advice 'map([([.outcomes[].line] | unique), ([.callers[].function] | unique)])' --criterion lines)"
}

# The call could clear the flag, and then more would be covered, but most calls do no such thing.
test_a_way_does_not_count_on_a_call_to_change_a_member() {
    cat >a.c <<'E'
#include <stdlib.h>
struct job { int is_loud, count; };
void work(struct job *job)
{
    if (rand() < 0)
        return;
    if (job->is_loud)
        job->count += 1 + job->count / 2;
    rand();
    if (!job->is_loud)
        job->count += 2 + job->count / 3;
}
int main(void) { return 0; }
E
    instrument a.c -o a
    record ./a
    same '[1]' "$(advice 'map([.outcomes[] | select(.text | contains("loud"))
        | (.outcome == "true") != (.text | startswith("!"))] | unique | length)')"
}

# With `member` false the same use is reached, but not by the outcome that the entry names.
test_the_call_takes_the_outcome_that_the_entry_names() {
    cat >a.c <<'E'
int fee(int member, int express)
{
    int cents = 500;
    if (member && !express)
        cents = 0;
    return cents;
}
int main(void) { return fee(1, 0); }
E
    instrument a.c -o a
    record ./a
    same '[true]' "$(advice 'map((.message | contains("express")) == (.inputs.member != 0)) | unique' --criterion all-c-uses)"
}

test_enums_of_cxx_are_written_as_it_wants_them() {
    cat >a.cc <<'E'
enum class Kind { plain, bold };
int width(Kind kind)
{
    switch (kind) {
    case Kind::plain: return 1;
    case Kind::bold: return 2;
    }
    return 0;
}
int main() { return width(Kind::plain) - 1; }
E
    instrument a.cc -o a
    record ./a
    same '["width(Kind(2))","width(Kind::bold)"]' "$(advice 'map(.call) | sort')"
}

test_excuses_of_other_functions_raise_no_warning() {
    cat >a.c <<'E'
int kind(char c)
{
    switch (c) {
    case ':': return 1; // BLKFLOW_EXCUSE case ':': the lexer takes it
    case ',': return 2; // BLKFLOW_EXCUSE branches case ',': likewise
    }
    return 0;
}
void idle(void) {} // GCOVR_EXCL_FUNCTION
int main(void) { return kind('a'); }
E
    instrument a.c -o a
    record ./a
    exits 0 blkflow-analyze --fail-under branches=100
    same '' "$(<stderr)"
    exits 0 blkflow-analyze --function main --excused
    same '' "$(<stderr)$(grep excuses stdout)"
}

test_exceptions_and_lambdas() {
    cat >a.cc <<'E'
int parse(int n) { return n; }
int safe(int n)
{
    int value = 0;
    try {
        value = parse(n);
        if (value > 100)
            throw 1;
    } catch (int) {
        return -1;
    } catch (...) {
        return -2;
    }
    return value;
}
int main()
{
    auto big = [](int n) { return n > 3 ? 1 : 0; };
    return safe(0) + big(1);
}
E
    "$CXX" -fPIC -fplugin="$BUILD/lib/blkflow.so" a.cc -o a
    record ./a
    # No outcome tells which handler catches it, so the throw is sure of its own line alone.
    same '[1]' "$(advice 'map(select(.line == 7).closes)' --criterion lines --limit 9)"
    same '[[6,"parse(int)","throws"]]' \
        "$(advice 'map(select(.line == 12).outcomes[] | [.line, .text, .outcome])' --criterion lines)"
    same '["<lambda>(4)"]' "$(advice 'map(select(.line == 18).call)')"
}

# No run of that database calls main with a wrong number of arguments.
test_code_from_a_release_without_ir_gets_outcomes_and_a_warning() {
    gzip -dc "$SUITE/tools/data/database/frozen/version-1/gcd-flow.blkdb.gz" >old.blkdb
    same '[["argc != 3","true",true,null]]' \
        "$(advice 'map([(.outcomes[] | .text, .outcome), .unsure, .inputs])' old.blkdb 2>warnings)"
    contains warnings 'an earlier blkflow compiled 2 of the functions'
    exits 0 blkflow-analyze --prove old.blkdb
    contains stderr 'an earlier blkflow compiled 2 of the functions'
}

test_wrong_calls() {
    local call
    build_clamp
    for call in '--limit 0' '--limit many' '--criterion lnes' '--format lcov' '--function clmap' \
        '--time-limit 0' 'missing.blkdb' '--criterion all-du-paths'; do
        # shellcheck disable=SC2086 # several words
        exits 2 blkflow next $call
        contains stderr "${call#* }"
        same '' "$(<stdout)"
    done
}
