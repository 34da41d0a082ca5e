# shellcheck shell=bash
# A sample of `gcov-tests`: the programs of GCC's tests of gcov, with the counts that they expect.

# shellcheck source=testsuite/real/programs.bash
. "$SUITE/real/programs.bash"
# shellcheck source=testsuite/corpus/gcov-tests.bash
. "$HERE/gcov-tests.bash"

test_counts_are_those_that_gcc_expects() {
    gcov_tests O2 'gcov-[1247]'
    gcov_tests O0 'gcov-1[38]'
}

test_a_wrong_or_missing_count_fails() {
    printf '%s\n' 'int main(int n) /* count(2) */' '{' 'n++; /* count(2) */' 'n++; n++; /* count(3) */' \
        'n--; /* count(1) */' 'n--; /* count(1) */' 'return 0;' '} /* count(2) */' >t.c
    printf '%s\n' 'entry t.c:1 1' 'line t.c:3 1' 'line t.c:4 2' 'line t.c:5 0' 'exit t.c:8 1' >wrong
    # shellcheck disable=SC2317 # judge_counts calls it
    reported_counts() { cat wrong; }
    same "$(printf 't.c:%s FAIL:\n' 1 3 4 5 6 8)" "$(judge_counts t.c O0 | cut -d ' ' -f 1,2)"
}
