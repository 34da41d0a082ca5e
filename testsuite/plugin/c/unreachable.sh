# shellcheck shell=bash
# What good code cannot cover: the way to __builtin_unreachable, and the text of an assertion.

# shellcheck source=testsuite/plugin/expect.bash
. "$SUITE/plugin/expect.bash"

test_all_else_can_be_covered_in_each_criterion() {
    local SUFFIX
    for SUFFIX in c cc; do
        expect <<'END'
#define ASSUME(c) do { if (!(c)) __builtin_unreachable(); } while (0)
static int sign(int n, int m)
{
    ASSUME(n < 9);
    if (n < 0 || m < 0)
        return -1;
    if (n >= 0 && m >= 0)                    //= never m:2 false, n:2 false, no-else
        return 1;
    n = m;                                   //= never m:2, segment; anomaly never-used n
    __builtin_unreachable();                 //= why none; anomaly none
}
static int name(int kind)
{
    switch (kind) {                          //= why it leads only to __builtin_unreachable
    case 0: return 5;                        //= never none
    case 1: return kind ? 6 : (__builtin_unreachable(), 0);
    default:                                 //= never junction
        __builtin_unreachable();             //= never segment; anomaly none
    }
}
int main(void)
{
    return sign(-1, 0) + sign(0, -1) + sign(0, 0) + name(0) + name(1) - 10;
}
END
        CC=$([[ $SUFFIX == c ]] && echo "$CC" || echo "$CXX") \
            instrument -fplugin-arg-blkflow-level=paths "t.$SUFFIX" -o t
        rm t.blkdb
        record ./t
        same '' "$(query '.totals | to_entries[] | select(.value.covered != .value.total) | .key' --feasible-only)"
        same '[3,4,4,4,4,4]' "$(query '.infeasible
            | [.["lines", "branches", "conditions", "mcdc", "mcdc-masking", "multiple-condition"]]')"
        same 0 "$(blkflow-analyze --format lcov --feasible-only | grep -c '^DA:.*,0$')"
    done
}

test_what_may_end_the_program_first_is_feasible() {
    expect <<'END'
#include <stdlib.h>
static void fatal(void) { exit(0); }
volatile int *reset;
void stop(int how)
{
    if (how == 1) {                          //= never none
        fatal();                             //= never none
        __builtin_unreachable();
    } else if (how == 2) {                   //= never none
        *reset = 1;                          //= never none
        __builtin_unreachable();
    } else if (how == 3) {                   //= never none
        __asm__ volatile("");                //= never none
        __builtin_unreachable();
    }
    while (how)                              //= never high-end, how:17 false, how:4 false, low-end
        how = rand();
    __builtin_unreachable();
}
int main(void) { stop(1); }
END
    same '8 11 14 18' "$(jq -r '[.functions[].lines[] | select(.infeasible).line] | join(" ")' report.json)"
}

# With it, an assertion has the requirements that it has without.
test_the_text_of_an_assertion_is_no_condition() {
    local SUFFIX
    for SUFFIX in c cc; do
        LEVELS=-O0 expect -Wno-address <<'END'
#include <assert.h>
int main(int n, char **p)
{
    assert(p);                               //= cond none
    assert(p && "text");                     //= cond none
    assert("text" && n > 0);                 //= cond none
    assert(p && n);                          //= cond p 1/0, n 1/0
    assert((p && n) && ("two" " parts"));    //= cond p 1/0, n 1/0
    assert(n || !L"wide");                   //= cond none
    if (n && "a test of the user's")         //= cond n 1/0
        (void)!(p && "an operand");          //= cond none
    assert(p && __func__);                   //= cond p 1/0
    if (n > 9)
        assert(0 && "never");                //= cond none
    if (n > 8)
        assert(!"never");                    //= cond none
}
END
    done
}
