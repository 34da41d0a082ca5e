# shellcheck shell=bash
# What --missing says without --prove: nothing impossible, and each message in the source's words.

messages() {
    query '.missing[] | "\(.line):\(.column): \(.message)"' "$@"
}

# Each row that is advised is looked up among those that some `c` gives, and then added.
test_mcdc_asks_only_for_rows_that_some_value_gives() {
    local criterion row
    cat >a.c <<'E'
#include <stdio.h>
#include <stdlib.h>
int is_letter(int c)
{
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}
int main(int argc, char **argv)
{
    return is_letter(atoi(argv[1])) > 1;
}
E
    instrument a.c -o a
    declare -A value_for=([FF]=48 [FTT]=66 [FTF]=94 [TT]=98 [TFTF]=126)
    for criterion in mcdc mcdc-masking; do
        rm -f a.blkdb
        record ./a 98
        blkflow-analyze --missing "$criterion" |
            sed -n 's/ *add: *\(.*\) ->.*/\1/p; s/true/T/g; s/false/F/g; s/.*; try //p' | tr -dc 'TF\n' >rows
        [[ -s rows ]]
        while read -r row; do
            record ./a "${value_for[$row]:?no value gives $row}"
        done <rows
        exits 0 blkflow-analyze --fail-under "$criterion=100"
    done
}

# Of its 255 rows, a value gives 15: it lies below, in or above each range.
test_a_large_table_of_related_conditions_is_checked_whole() {
    local range test=0
    for range in 1 2 3 4 5 6 7; do test+=" || (c >= ${range}0 && c <= ${range}5)"; done
    echo "int f(int c) { return ${test#0 || }; } int main(void) { return f(0); }" >a.c
    instrument a.c -o a
    record ./a
    same '255 15' "$(query '.totals["multiple-condition"].total') $(
        query '.totals["multiple-condition"].total' --feasible-only)"
}

test_a_condition_that_no_rows_can_show_is_marked_and_gets_none() {
    cat >a.c <<'E'
int f(int n) { return n > 5 && n > 2; }
int main(void) { return f(0) + f(9) - 1; }
E
    instrument a.c -o a
    record ./a
    exits 0 blkflow-analyze --missing mcdc
    contains stdout infeasible
    ! grep add: stdout || fail 'a row is advised'
    exits 1 blkflow-analyze --fail-under mcdc=100
    exits 0 blkflow-analyze --fail-under mcdc=100 --feasible-only
    same '[1,1]' "$(blkflow metrics --feasible-only --criterion mcdc --format json |
        jq -c '.functions[] | select(.name == "f").coverage | [.covered, .total]')"
}

test_an_outcome_that_no_row_gives_is_marked() {
    cat >a.c <<'E'
int f(int n) { return n > 5 && n < 2; }
int main(void) { return f(0) + f(9); }
E
    instrument a.c -o a
    record ./a
    exits 1 blkflow-analyze --fail-under branches=100
    exits 0 blkflow-analyze --fail-under branches=100 --feasible-only
}

test_labels_are_as_written() {
    local suffix
    for suffix in c cc; do
        cat >"a.$suffix" <<'E'
enum light { RED, AMBER };
#define BLINKING 9
int main(int argc, char **argv)
{
    switch (argc + 40) {
    case RED: return 1;
    case AMBER + 1: return 2;
    case BLINKING: return 3;
    case 'a' ... 'z': return 4;
    case 0x10: return 5;
    }
    return 0;
}
E
        instrument "a.$suffix" -o a
        rm -f a.blkdb
        record ./a
        same "case RED
case AMBER + 1
case BLINKING
case 'a' ... 'z'
case 0x10" "$(messages --missing branches | grep -o 'case .*')"
    done
}

test_each_copy_of_a_macro_or_template_file_is_named() {
    cat >sort.h <<'E'
static int NAME(TYPE a, TYPE b)
{
    if (a < b)
        return -1;
    return 0;
}
#undef NAME
#undef TYPE
E
    cat >a.c <<'E'
#define NAME order_int
#define TYPE int
#include "sort.h"
#define NAME order_long
#define TYPE long
#include "sort.h"
#define CHECK(x) \
    if (x < 0) \
        return 1; \
    if (x < 0) \
        return 2;
#define TWICE(x) CHECK(x) CHECK(x)
int main(int argc, char **argv)
{
    TWICE(argc)
    return order_int(1, 1) + order_long(1, 1);
}
E
    instrument a.c -o a
    record ./a
    messages --missing branches >all
    same '6 6' "$(wc -l <all) $(sort -u all | wc -l)" "$(cat all)"
    contains all order_int
    contains all order_long
    same '2 2' "$(grep -c 'CHECK.*\b8:' all) $(grep -c 'CHECK.*\b10:' all)" "$(cat all)"
    messages --missing all-uses >all
    same "$(wc -l <all)" "$(sort -u all | wc -l)" "$(cat all)"
}
