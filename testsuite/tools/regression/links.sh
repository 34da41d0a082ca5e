# shellcheck shell=bash
# `blkflow select` at level=program, against running every test again.

# shellcheck source=testsuite/tools/regression/edited.bash
. "$HERE/edited.bash"

flags=(-fplugin-arg-blkflow-level=program)

# A function that every test runs, with a branch that only `rare` takes.
record_pump() {
    cat >original.c <<'END'
#include <stdlib.h>
struct pump { int rate, spare; };
int level = 5, mode;

static int add(int a, int b) { return a + b; }
static void rest(void) {}

static int work(struct pump *p, int n)
{
    int a = 1, b = 2;
    mode = n;
    if (n == 1)
        a = 3;
    if (n == 2)
        b = 4;
    if (n == 3) {
        p->spare = 0;
    }
    level = level + add(a, b);
    if (n < 2)
        p->rate = n;
    mode = 0;
    if (n == 3) {
        p->spare = 1;
    }
    if (n == 1)
        p->rate = mode;
    return a;
}

int main(int argc, char **argv)
{
    struct pump *p = calloc(1, sizeof *p);
    int sum = work(p, atoi(argv[argc - 1]));
    return sum + p->rate + level + mode > 100;
}
END
    calls=([none]=0 [one]=1 [two]=2 [rare]=3)
    everything='none one rare two'
    edit ''
    record_tests db
}

test_the_same_tests_are_selected_and_the_report_is_whole() {
    flags+=(-O2)
    record_original
    selects '' 's/^int shared;/int shared; \/\/ a comment/; s/^    /\t/' --run
    is_up_to_date
    same '{"covered":6,"total":6}' "$(query '.totals."call-targets" | {covered, total}' db)"
    selects 'negative where' '1s/^/\n/; s/result = -1;/{ result = n; if (n < -5 || shared) result++; }/' --run
    is_up_to_date
}

test_a_changed_function_keeps_the_links_of_its_other_code() {
    record_pump
    selects rare 's/p->spare = 0;/a = b = level = add(p->rate, mode); p->rate = 7;/' --run
    contains stderr 'carried 3 runs over'
    is_up_to_date
}

# After the call, `mode` may have a value from elsewhere.
test_an_edit_can_make_an_end_of_other_code() {
    record_pump
    selects 'one rare' 's/p->spare = 1;/rest();/' --run --why
    contains stderr 'one: is not affected, but its record cannot be carried over'
    is_up_to_date
    selects 'one rare' '' --run
    is_up_to_date
}

test_a_change_on_the_line_of_its_test() {
    record_pump
    sed -i -z 's/(n == 2)\n */(n == 2) /' original.c
    selects '' '' --run
    selects two 's/b = 4/b = add(level, 4)/' --run
    is_up_to_date
}

test_the_test_of_a_do_after_code_that_did_not_run() {
    record_pump
    sed -i '0,/^    if (n == 3) {/s//    do if (n == 3) {/; s/^    level = level + add/    while (level < 0);\n&/' original.c
    edit ''
    rm db
    record_tests db
    selects rare 's/p->spare = 0/p->spare = 2/' --run
    is_up_to_date
}

test_stale_runs_and_merging() {
    record_pump
    cp db before
    selects rare 's/p->spare = 0/p->spare = 2/' --run
    blkflow merge -o db before db
    is_up_to_date
    cp before db
    record_tests db
    blkflow merge --prune -o db db 2>stderr
    is_up_to_date
}
