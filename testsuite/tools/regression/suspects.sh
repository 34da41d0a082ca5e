# shellcheck shell=bash
# `blkflow suspects`, against Ochiai's formula worked by hand.

# shellcheck source=testsuite/tools/regression/suites.bash
. "$HERE/suites.bash"

# ranking ARGS...: the letters' lines, as LINE:FAILED:PASSED:THOUSANDTHS.
ranking() {
    blkflow suspects --format json --top 99 "$@" |
        words jq -r '.lines[] | select(.line < 14) | "\(.line):\(.failed):\(.passed):\(.score * 1000 | round)"'
}

# Of 3 failures, a has 3/sqrt(3*4), b 2/sqrt(3*2), c 1/sqrt(3*1) and d 1/sqrt(3*3). e ran in none.
test_scores_of_lines() {
    record_letters 'ab!' 'abc!' 'ad!' ae d de
    same '6:3:1:866 7:2:0:816 8:1:0:577 9:1:2:333' "$(ranking)"
    blkflow suspects --top 3 >stdout
    grep -E '^0.866 +3 +1  letters.c:6 +static void a\(void\)' stdout
    # The 4 lines of main have 3/sqrt(3*6).
    contains stdout 'and 3 more with that score'
}

# 3/sqrt(3*9) and 1/sqrt(3*1) are equal.
test_equal_scores_tie_and_more_failures_go_first() {
    record_letters 'ab!' 'b!' 'bb!' b{c..h}
    same '7:3:6:577 6:1:0:577' "$(ranking)"
    blkflow suspects --top 1 >stdout
    contains stdout 'and 5 more with that score'
}

# Each line runs in a test that passes, but only the failure brings the 0 of line 5 to line 7.
test_a_pair_explains_what_no_line_does() {
    cat >pair.c <<'END'
int main(int argc, char **argv)
{
    int size = 1;
    if (argv[1][0] == 'y')
        size = 0;
    if (argv[1][1] == 'y')
        argc = size;
    return !argc;
}
END
    instrument pair.c -o pair
    for test in nn ny yn yy; do
        blkflow run --test $test -- ./pair $test || [[ $test == yy ]]
    done
    same '[0.707106781,["size",5,7,1,0,1]]' "$(blkflow suspects --format json |
        jq -c '[.lines[0].score, (.pairs[0] | [.variable, .def.line, .line, .failed, .passed, .score])]')"
    blkflow suspects >stdout
    grep -E "^1.000 +1 +0  pair.c:7 +'size' from 5:9$" stdout
}

# Nor does any pair within a function here.
test_a_pair_between_functions() {
    cat >pair.c <<'END'
static int size = 1;
static void clear(void) { size = 0; }
static int is_empty(void) { return !size; }
int main(int argc, char **argv)
{
    if (argv[1][0] == 'y')
        clear();
    if (argv[1][1] == 'y')
        return is_empty();
    return 0;
}
END
    instrument -fplugin-arg-blkflow-level=program pair.c -o pair
    for test in nn ny yn yy; do
        blkflow run --test $test -- ./pair $test || [[ $test == yy ]]
    done
    same '[["size",2,3,1,0]]' "$(blkflow suspects --format json |
        jq -c '[.pairs[] | select(.score == 1) | [.variable, .def.line, .line, .failed, .passed]]')"
    blkflow suspects >stdout
    grep -E "^0.707 +1 +1  pair.c:9 +the result from 3:36$" stdout
}

test_verdicts_can_be_given() {
    record_letters 'a!' ab
    BLKFLOW_TEST=bare BLKFLOW_DB=blkflow.blkdb record ./letters abc
    blkflow run -- ./letters a
    same '6:1:2:577' "$(ranking 2>stderr)"
    contains stderr '1 test has no verdict, and counts as passed'
    same '7:2:0:1000 6:2:1:816 8:1:0:707' "$(ranking --failed ab --failed 'b*')"
}

test_wrong_calls() {
    build_letters
    blkflow run -- ./letters a
    declines 'no current run belongs to a test' suspects
    record_letters a
    declines 'no test is known to have failed' suspects
    declines '--failed matches no test' suspects --failed b
    declines '--top takes a whole number' suspects --top 0
    declines 'choose from text, json' suspects --format csv
}
