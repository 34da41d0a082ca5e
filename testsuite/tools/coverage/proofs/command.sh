# shellcheck shell=bash
# --prove as a user meets it: reasons, figures, the time limit and the cache.

build() {
    export XDG_CACHE_HOME=$PWD/cache
    cat >a.c <<'E'
int grade(int score)
{
    int bonus = 0;
    if (score > 90)
        bonus = score - 90;
    if (score < 50)
        return bonus;
    if (bonus < 0)
        return -1;
    return score + bonus;
}
int main(void) { return grade(95) + grade(60) + grade(10) - 160; }
E
    instrument a.c -o a
    record ./a
}

# A file of answers is replaced when it gains one.
solved() {
    find cache -type f -printf '%p %i %s\n' | sort
}

test_each_mark_has_its_reason() {
    build
    exits 0 blkflow-analyze --prove --missing lines,all-c-uses
    contains stdout "a.c:7:16: 'bonus' defined at 5:9 never reached this use (infeasible: the way needs 'score > 90' true (line 4) and 'score < 50' true (line 6), which is impossible"
    grep '^a.c:9' stdout >line
    contains line "'bonus < 0'"
    contains line "'bonus' as set at line 5"
}

test_a_gate_on_the_feasible_passes_only_with_the_proofs() {
    local gates=(--fail-under={lines,branches,conditions,mcdc,all-uses}"=100")
    build
    exits 1 blkflow-analyze --feasible-only "${gates[@]}"
    exits 1 blkflow-analyze --prove "${gates[@]}"
    exits 0 blkflow-analyze --prove --feasible-only "${gates[@]}"
}

test_the_plain_report_asks_no_solver() {
    build
    LD_DEBUG=files blkflow-analyze --missing all-uses 2>plain >report
    LD_DEBUG=files blkflow-analyze --missing all-uses --prove 2>proving >report
    same '0 true' "$(grep -c libz3 plain) $(grep -q libz3 proving && echo true)"
}

test_only_a_changed_function_is_solved_again() {
    local before
    build
    blkflow-analyze --prove -o first.json
    before=$(solved)
    [[ $before ]]
    blkflow-analyze --prove -o second.json
    cmp first.json second.json
    sed -i '1i /* moved */' a.c
    instrument a.c -o a
    rm a.blkdb
    record ./a
    exits 0 blkflow-analyze --prove --missing all-c-uses
    contains stdout "'score > 90' true (line 5) and 'score < 50' true (line 7)"
    same "$before" "$(solved)"
    sed -i 's/score < 50/score < 93/; s/- 160/- 100/' a.c
    instrument a.c -o a
    rm a.blkdb
    record ./a
    same '[null]' "$(query '[.functions[].pairs[] | select(.variable == "bonus" and .def.line == 6 and .use.line == 8).infeasible]' --prove)"
}

test_results_depend_on_neither_the_cache_nor_the_cores() {
    export XDG_CACHE_HOME=$PWD/cache
    # shellcheck source=testsuite/tools/coverage/proofs/proofs.bash
    . "$HERE/proofs.bash"
    make_once compile_generator
    ./generate functions 1 4 >functions.c
    instrument -w -c functions.c
    blkflow-analyze --prove --time-limit 0.001 -o hurried.json functions.o 2>warnings
    blkflow-analyze --prove -o patient.json functions.o 2>warnings
    blkflow-analyze --prove --time-limit 0.001 -o again.json functions.o 2>warnings
    XDG_CACHE_HOME=$PWD/functions.c taskset -c "$(taskset -cp $$ | grep -oP ': \K\d+')" \
        blkflow-analyze --prove -o alone.json functions.o 2>warnings
    cmp hurried.json again.json
    cmp patient.json alone.json
    ! cmp -s hurried.json patient.json || fail 'the limit made no difference'
}

# 2^61 - 1 is a prime, which no solver shows in a moment.
test_what_takes_too_long_is_unknown() {
    cat >a.c <<'E'
int divides(unsigned a, unsigned b)
{
    if ((unsigned long)a * b == 2305843009213693951)
        return 1;
    return 0;
}
int main(void) { return divides(2, 3); }
E
    instrument a.c -o a
    record ./a
    same '[]' "$(query '[.functions[].lines[].infeasible | values]' --prove --time-limit 0.02)"
    exits 0 blkflow next --time-limit 0.02
    contains stdout 'the solver cannot tell whether this is possible'
    same '[[true,null]]' "$(blkflow next --time-limit 0.02 --format json | jq -c '.advice | map([.unsure, .inputs])')"
}

test_wrong_calls() {
    local limit
    build
    for limit in 0 -1 soon nan ''; do
        exits 2 blkflow-analyze --prove --time-limit "$limit"
        contains stderr --time-limit
    done
    exits 2 blkflow-analyze --function 'grad'
    contains stderr "'grad'"
    same '["grade"]' "$(query '.functions | map(.name)' --function 'gr*')"
}
