# shellcheck shell=bash
# Checks of a program that prints how often it has called a function.

export BLKFLOW_DB=db

# calls_of FUNCTION [OPTION...]: its count, and whether that is exact.
calls_of() {
    query ".functions[] | select(.name == \"$1\") | \"\\(.calls) \\(if .lower_bounds then \"at least\" else \"exact\" end)\"" \
        db "${@:2}" 2>report.err
}

# is_exact FUNCTION COMMAND...
is_exact() {
    rm -f db
    exits 0 "${@:2}"
    same "$(cat stdout) exact" "$(calls_of "$1")" "the count of ${*:2}"
}

# is_marked FUNCTION COMMAND...: all that ran is covered, and its count is not too high.
is_marked() {
    local count mark
    rm -f db
    exits 0 "${@:2}"
    read -r count mark < <(calls_of "$1")
    same 'at least' "$mark" "the mark of ${*:2}"
    ((count > 0 && count <= $(cat stdout))) || fail "$count calls of $(cat stdout)"
}
