# shellcheck shell=bash
# Instances of a template that differ in what they compile or can reach.

SUFFIX=cc
# shellcheck source=testsuite/plugin/expect.bash
. "$SUITE/plugin/expect.bash"

test_arms_that_no_instance_takes_are_listed() {
    LEVELS=-O0 expect -std=c++17 <<'END'
#define BOTH(T) if constexpr (sizeof(T) == 4) n++; if constexpr (sizeof(T) == 2) n--;
template <class T> int size(T n)
{
    if constexpr (sizeof(T) == 1)
        return 1;                                    //= count 1
    else if constexpr (sizeof(T) == 2) {
        if constexpr (T(-1) < 0) return -2;          //= count none
        return 2;
    } else if constexpr (sizeof(T) == 4) {
        BOTH(T)
        return n;                                    //= count 1
    } else {
        static_assert(sizeof(T) == 0);
    }
}
template <class T> int idle() { if constexpr (sizeof(T) == 1) return 1; else return 2; }
int main()
{
    auto half = [](auto n) { if constexpr (sizeof n == 4) return n / 2; else return 0; };
    if constexpr (sizeof(int) == 1)
        return 9;
    return size('a') + size(2) + half(2) - 5;
}
END
    same "6 arm of 'if constexpr' in size(T)
10 arm of 'if constexpr' in size(T)
16 idle()
19 else of 'if constexpr' in main()::<lambda(auto:1)>
21 arm of 'if constexpr' in main" "$(jq -r '.not_compiled[] | "\(.line) \(.name)"' report.json)"
    blkflow-analyze t.blkdb >table
    contains table "in no figure: 1 function, 4 arms of 'if constexpr';"
}

test_an_arm_that_another_unit_takes_is_not_listed_and_a_changed_one_fails_gates() {
    printf '%s\n' 'template <class T> int size(T) {' 'if constexpr (sizeof(T) == 1)' 'return 1;' \
        'else if constexpr (sizeof(T) == 2)' 'return 2;' 'else' 'return 0; }' >size.h
    printf '%s\n' '#include "size.h"' 'int other() { return size(char()); }' >a.cc
    printf '%s\n' '#include "size.h"' 'int other();' 'int main() { return size(other()); }' >b.cc
    CC=$CXX instrument -std=c++17 a.cc b.cc -o t
    record ./t
    same '[5]' "$(query '[.not_compiled[].line]')"
    local line
    for line in 3 5; do
        printf '%s\n' '--- a/size.h' '+++ b/size.h' "@@ -$line +$line @@" '-return 9;' \
            "+$(sed -n ${line}p size.h)" >"$line.patch"
    done
    blkflow-analyze --diff 3.patch --fail-under lines=100 >out
    if blkflow-analyze --diff 5.patch --fail-under lines=100 >out 2>&1; then fail 'the gate passed'; fi
    contains out "size.h:5: the arm of 'if constexpr' in size(T) has changed"
}

# Whichever instance comes first, 100% is within reach.
test_code_is_dead_only_if_it_is_so_in_every_instance() {
    local order
    for order in 'depth<Strict>, depth<Mild>' 'depth<Mild>, depth<Strict>'; do
        LEVELS=-O0 expect -std=c++17 <<END
struct Strict { [[noreturn]] static void complain() { throw 1; } static const int most = 0; };
struct Mild { static void complain() {} static const int most = 9; };
template <class Policy> int depth(int metres)
{
    if (metres < 0) {
        Policy::complain();                       //= block segment 1
        metres = 0;                               //= count 1; block none; anomaly none
    }
    if (Policy::most > 0)
        metres++;                                 //= block end 2, segment 2; anomaly none
    return metres;
}
template <class Policy> int doomed(int n)
{
    Policy::complain();
    n++;                                          //= block none
    Strict::complain();
    return n;                                     //= block segment dead; anomaly dead-code
}
int (*const all[])(int) = {$order, doomed<Strict>, doomed<Mild>};
int main(int argc, char **) { return depth<Mild>(-3) + depth<Mild>(3) + depth<Strict>(0) + !all[argc]; }
END
        same '9/9 10/10 5/5 5/5' "$(figures 'depth(int)' sc0 sc1 all-nodes all-edges)"
    done
}

test_instances_are_shown_apart() {
    printf '%s\n' 'template <class T> int sign(T n) { if (n < 0) return -1; return 1; }' \
        'template <class F> int call(F f) { if (f()) return 1; return 0; }' \
        'template <class T> int idle(T n) { return n; }' >sign.h
    printf '%s\n' '#include "sign.h"' 'int other() { return sign(-1); }' >a.cc
    printf '%s\n' '#include "sign.h"' 'int other();' \
        'int main() { return other() + sign(1) + sign(2.0) - call([] { return 1; }) + call([] { return 0; }); }' >b.cc
    CC=$CXX instrument -fplugin-arg-blkflow-level=program a.cc b.cc -o t
    record ./t
    local rows='.functions[] | select(.file | endswith(".h")) | "\(.name) \(.criteria.branches | "\(.covered)/\(.total)")"'
    same $'sign(T) 2/2\ncall(F) 2/2' "$(query "$rows")"
    same 'sign<double>(double) 1/2
sign<int>(int) 2/2
call<main()::<lambda()> >(main()::<lambda()>) of b.cc 1/2
call<main()::<lambda()> >(main()::<lambda()>) of b.cc #2 1/2' "$(query "$rows" --instances)"
    same '["idle(T)"]' "$(query '[.not_compiled[].name]' --instances)"
    same "sign.h:1:40: decision 'n < 0' was never true (in 'sign<double>(double)')" \
        "$(blkflow-analyze --instances --function sign --missing branches --prove)"
    exits 0 blkflow-analyze --fail-under branches=100
    exits 1 blkflow-analyze --fail-under branches=100 --instances
    # A link does not say which instance made it.
    same null "$(query '.totals["all-call-uses"]' --instances)"
}
