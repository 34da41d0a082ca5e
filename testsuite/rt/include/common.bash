# shellcheck shell=bash
# What the tests of the headers for frameworks share. Their cases call the functions a() to z() of
# code.c, so the letters that a test has reached are its coverage.
# shellcheck source=testsuite/tools/coverage/reports/consumers.bash
. "$SUITE/tools/coverage/reports/consumers.bash"

STRICT=(-Wall -Wextra -Werror -pedantic -Wshadow -Wundef -Wredundant-decls -Wcast-qual)

# use FRAMEWORK: sets FLAGS to what a project would give each file, and makes code.o and code.h.
use() {
    FLAGS=(-idirafter "$BUILD/include" -include "blkflow_$1.h" "${STRICT[@]}")
    printf 'int %s(void) { return 1; }\n' {a..z} >code.c
    {
        printf '#ifdef __cplusplus\nextern "C" {\n#endif\n'
        printf 'int %s(void);\n' {a..z}
        printf '#ifdef __cplusplus\n}\n#endif\n'
    } >code.h
    instrument "${FLAGS[@]}" -c code.c
}

instrument_cxx() {
    "$CXX" -fplugin="$BUILD/lib/blkflow.so" "$@"
}

# A line for each test: its name, verdict and letters.
summary() {
    local verdict name letters
    blkflow tests --format json | jq -r '.tests[] | "\(.verdict) \(.name)"' |
        while read -r verdict name; do
            letters=$(query '[.functions[] | select((.file | endswith("/code.c")) and .calls > 0) | .name]
                | sort | add // "-"' --test "$name")
            echo "$name: $verdict $letters"
        done
}

# records STATUS COMMAND...: in a new database. Standard input has the summary that is expected.
records() {
    rm -f blkflow.blkdb
    exits "$1" blkflow run -- "${@:2}" </dev/null
    same "$(sort)" "$(summary | sort)" "the summary of ${*:2}"
}

# only NAME...: selects them from here on.
only() {
    if (($#)); then printf '%s\0' "$@"; fi >only
    export BLKFLOW_ONLY=$PWD/only
}

# behaves_as PLAIN COMMAND...: that command, recorded, has the status and output of the command
# PLAIN without the runtime, but for durations and the order of lines.
behaves_as() {
    local plain=0 hooked=0
    "$1" "${@:3}" >plain.out 2>&1 || plain=$?
    BLKFLOW_DB=behaviour.db record "${@:2}" >hooked.out 2>&1 || hooked=$?
    same "$plain" "$hooked" 'the exit status'
    sed -Ei 's/[0-9]+ ms|[0-9.]+s\)//' plain.out hooked.out
    same "$(sort plain.out)" "$(sort hooked.out)" 'the output'
}

# The numbers of requirements in each function of a program. Unity's own two runners lose the pairs
# by which a jump buffer reaches the setjmp that has filled it.
requirements() {
    query '.functions[] | select(.name | test("^Unity(DefaultTestRun|TestRunner)$") | not)
        | [.file, .name, (.criteria[] | .total)]' "$1" 2>/dev/null
}

# is_unchanged PLAIN HOOKED ARGUMENT...: the programs, built without and with the header, are alike.
is_unchanged() {
    local plain
    plain=$(requirements "$1")
    same "${plain:-no function}" "$(requirements "$2")" 'the list of requirements'
    behaves_as "$@"
}

# measured_files_are NAME...
measured_files_are() {
    same "$*" "$(query '[.files[].file | sub(".*/"; "")] | sort | join(" ")')"
}
