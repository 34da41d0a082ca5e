# shellcheck shell=bash
# What the tests of the reports share.
#
# The test `low` of sample.c runs the lines 5, 6, 8, 18, 19 and 21, and `high` line 7 too. That leaves
# 13 and 20: 7 of 9 lines, 2 of 3 functions, and 3 of 4 branches.

# shellcheck source=testsuite/tools/coverage/analyzer.bash
. "$SUITE/tools/coverage/analyzer.bash"

# record_sample [SOURCE]: from a copy of sample.c, unless the source is there.
# shellcheck disable=SC2120 # the source is optional
record_sample() {
    local source=${1:-sample.c}
    mkdir -p "$(dirname -- "$source")"
    [[ -e $source ]] || cp "$SUITE/tools/coverage/reports/sample.c" "./$source"
    instrument -g "./$source" -o sample
    rm -f blkflow.blkdb
    blkflow run --test low -- ./sample 1
    blkflow run --test high -- ./sample 7
}

# figures ARGS...: functions, lines and branches.
# shellcheck disable=SC2120 # arguments are optional
figures() {
    query '.totals | [.functions, .lines, .branches] | map("\(.covered)/\(.total)") | join(" ")' "$@"
}

# Makes the test's folder a repository, whatever the user's settings are.
start_repository() {
    export GIT_CONFIG_GLOBAL=/dev/null GIT_{AUTHOR,COMMITTER}_{NAME=test,EMAIL=test@example.invalid}
    git init -q -b main
}

commit_all() {
    git add -A
    git commit -qm "$1"
}

# documented_query NUMBER: runs that query of the manual.
documented_query() {
    awk -v wanted="$1" '/^```/ { inside = $0 == "```sql" && ++number == wanted; next } inside' "$ROOT/doc/sqlite.md" |
        sqlite3 -bail coverage.sqlite | paste -sd ' '
}
