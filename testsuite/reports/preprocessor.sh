# shellcheck shell=bash
# --diff follows a changed macro to its uses.

# shellcheck source=testsuite/reports/common.bash
. "$HERE/common.bash"

start_project() {
    start_repository
    printf '%s\n' 'prog*' '*.blkdb' 'std*' >.gitignore
}

# rebuild ARGS...: records a program, and nothing else.
rebuild() {
    rm -f blkflow.blkdb
    instrument "$@" -o prog
    blkflow run -- ./prog
}

# counted ARGS...: the lines that count for the change, each as FILE:LINE.
counted() {
    blkflow-analyze --diff HEAD --format cobertura "$@" |
        awk -F '"' '/<class / { file = $4 } /<methods>/, /<\/methods>/ { next } /<line / { print file ":" $2 }' | xargs
}

write_macro_users() {
    cat >limits.h <<'END'
#define CLAMP(n) /* a comment that
    goes on */ \
    (n) \
    + 0
#define TWICE(n) (2 * (CLAMP(n)))
#define APPLY(f, n) f(n)
#define PASTE(a, b) a##b
#define OTHER(n) (n)
END
    cat >main.c <<'END'
#include "limits.h"
int step(int);
int main(int count, char **words)
{
    int n = CLAMP(count - 1);
    n += OTHER(0);
#ifdef CLAMP
    n += step(n);
#endif
    return n;
}
END
    cat >step.c <<'END'
#include "limits.h"
int step(int n)
{
    n += TWICE(n);
    n += APPLY(OTHER, n);
    n += APPLY(CLAMP, n);
    n += PASTE(CLA, MP)(n);
    n += OTHER(CLAMP(n));
#undef CLAMP
#define CLAMP(n) (n)
    return CLAMP(n);
}
END
}

test_a_changed_macro_touches_its_uses() {
    local options uses='main.c:5 step.c:4 step.c:6 step.c:7 step.c:8'
    start_project
    write_macro_users
    commit_all first
    sed -i 's/+ 0/+ ((n) > 9 ? 1 : 0)/' limits.h
    for options in '-x c' '-x c++' -ftrack-macro-expansion=0; do
        # shellcheck disable=SC2086 # several words
        rebuild $options main.c step.c
        same "$uses" "$(counted)" "the lines with $options"
        exits 1 blkflow-analyze --diff HEAD --fail-under branches=51 --format json
        same 5/10 "$(jq -r '.totals.branches | "\(.covered)/\(.total)"' stdout)" 'one outcome of each use'
    done
    same "$uses" "$(counted --exclude limits.h)" 'the lines without the header'
    same main.c:5 "$(git diff | counted --exclude step.c --diff -)" 'the lines of a patch'
}

test_each_line_of_a_definition_counts_and_no_other() {
    local line expected=([1]=main.c:5 main.c:5 main.c:5 main.c:5 '')
    start_project
    write_macro_users
    sed -i 's/$/\r/; 1s/^/\xef\xbb\xbf/' limits.h
    mv limits.h limits.def
    sed -i 's/limits\.h/limits.def/' main.c step.c
    commit_all first
    for line in "${!expected[@]}"; do
        git checkout -q .
        sed -i "${line}s/ /  /" limits.def
        rebuild main.c step.c
        same "${expected[line]}" "$(counted --include main.c)" "the lines for line $line"
    done
    sed -i '4s/0/1/' limits.def
    exits 1 blkflow-analyze --diff HEAD --fail-under lines=0
    contains stderr 'limits.def has changed, but no recorded program holds its code'
}

test_a_macro_takes_its_arguments_and_the_code_that_it_selects() {
    start_project
    cat >main.c <<'END'
#define RUN(text, code) code
#define ONE(n) (n)
#define LEVEL 0
int main(int count, char **words)
{
    RUN(")",
        count++; /* ) */
        count += ONE(1);
        count--;
    );
#if LEVEL > 0
    count = 0;
#endif
    return !words;
}
END
    commit_all first
    sed -i '1s/code$/if (count > 9) { code }/' main.c
    rebuild main.c
    same 'main.c:6 main.c:7 main.c:8 main.c:9' "$(counted)" 'the lines of the arguments'
    exits 1 blkflow-analyze --diff HEAD --fail-under lines=26
    commit_all second
    sed -i '2s/(n)$/(n + 0)/' main.c
    rebuild main.c
    same main.c:8 "$(counted)" 'the line within the arguments'
    commit_all third
    sed -i '3s/0/1/' main.c
    rebuild main.c
    same main.c:12 "$(counted)" 'the line under the condition'
}

test_a_changed_macro_fails_the_gate_if_the_input_was_preprocessed() {
    start_project
    write_macro_users
    commit_all first
    sed -i 's/n += step/n -= step/' main.c
    rebuild -save-temps main.c step.c
    exits 0 blkflow-analyze --diff HEAD --fail-under lines=100
    sed -i 's/+ 0/- 0/' limits.h
    rebuild -save-temps main.c step.c
    exits 1 blkflow-analyze --diff HEAD --fail-under lines=100
    contains stderr 'limits.h:1: this macro has changed, but the compiler got preprocessed text'
}
