# shellcheck shell=bash
# What the tests of --prove and of `blkflow next` share. It needs lib.bash.

PROOFS=$SUITE/tools/coverage/proofs

# check_proofs REPORT ARGUMENT...: proves what the arguments name, which has no runs, and fails if
# the report has covered anything that is marked. Prints the number of marks in the functions that ran.
check_proofs() {
    blkflow-analyze --prove --only-run -o "${1%.json}.blind.json" "${@:2}" 2>"${1%.json}.blind.log" ||
        fail "$(cat "${1%.json}.blind.log")"
    jq -r --slurpfile blind "${1%.json}.blind.json" -f "$PROOFS/marks.jq" "$1" >"${1%.json}.marks" ||
        fail "the reports cannot be compared"
    [[ $(wc -l <"${1%.json}.marks") == 1 ]] || fail "covered, and marked: $(head -n 3 "${1%.json}.marks")"
    cat "${1%.json}.marks"
}

compile_generator() {
    "${HOST_CC:-$CC}" -std=c11 -Wall -Wextra ${BLKFLOW_WERROR:+-Werror} -I"$ROOT" "$PROOFS/generate.c" -o generate
}

# enumerate FIRST LAST [FLAG...]: makes functions.o and the program `call`, and all.json, the report
# on all inputs of those functions.
enumerate() {
    make_once compile_generator
    ./generate functions "$1" "$2" >functions.c
    ./generate driver "$1" "$2" >driver.c
    instrument -w "${@:3}" -c functions.c
    "$CC" -w -O1 driver.c functions.o -o call
    echo all | BLKFLOW_DB=all.blkdb record ./call
    blkflow-analyze --only-run -o all.json all.blkdb
}
