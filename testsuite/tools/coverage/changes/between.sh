# shellcheck shell=bash
# The criteria between functions under --diff, markers and --baseline.

# shellcheck source=testsuite/tools/coverage/analyzer.bash
. "$SUITE/tools/coverage/analyzer.bash"

write_sources() {
    echo 'int level = 5;' >data.c
    cat >set.c <<'END'
extern int level;
struct valve { int open; };
void fill(int n)
{
    level = n;
}
void drain(struct valve *v)
{
    level = 0;
    v->open = 0;
}
END
    cat >get.c <<'END'
extern int level;
int peek(void)
{
    return level;
}
END
    cat >main.c <<'END'
struct valve { int open; };
void fill(int n), drain(struct valve *v);
int peek(void);
int main(int argc, char **argv)
{
    struct valve v = {1};
    int amount = 1;
    if (*argv[1] == 'F')
        amount = 2;
    if ((*argv[1] | 32) == 'f')
        fill(amount);
    if (*argv[1] == 'd')
        drain(&v);
    return peek() + v.open > argc + 9;
}
END
}

# measure DB ARGUMENT...: builds the sources here, and runs the program once with each argument.
measure() {
    local argument
    rm -f "$1"
    instrument -fplugin-arg-blkflow-level=program data.c get.c main.c set.c "${objects[@]}" -o prog
    for argument in "${@:2}"; do
        blkflow run --db "$1" --test "$argument" -- ./prog "$argument" </dev/null
    done
}
objects=()

# figures ARGS...: of all-call-uses, all-global-uses and all-member-defs.
figures() {
    query '[.totals | ."all-call-uses", ."all-global-uses", ."all-member-defs" | "\(.covered)/\(.total)"] | join(" ")' db "$@"
}

# touching FILE LINE: writes a patch that adds this line.
touching() {
    sed "$2d" "$1" | diff -u --label "$1" --label "$1" - "$1" >change.diff || true
}

test_a_pair_counts_if_either_end_has_changed() {
    write_sources
    measure db f
    same '2/4 1/3 0/1' "$(figures)"
    touching get.c 4
    same '1/1 1/3 0/0' "$(figures --diff change.diff)"
    touching set.c 9
    same '0/0 0/1 0/0' "$(figures --diff change.diff)"
    same 'drain peek' "$(names db --diff change.diff)"
    same 0/1 "$(total lines db --diff change.diff)"
    exits 1 blkflow-analyze db --diff change.diff --fail-under all-global-uses=100 --missing=all-global-uses
    contains stdout "get.c:4:12: this use of 'level' never saw the definition of 'level' at set.c:9:5 in 'drain'"
    touching set.c 10
    same '0/1 0/0 0/1' "$(figures --diff change.diff)"
    touching main.c 7
    same '1/1 0/0 0/0' "$(figures --diff change.diff)"
    touching data.c 1
    same '0/0 0/1 0/0' "$(figures --diff change.diff)"

    # A test that fails is no evidence, here too.
    exits 1 blkflow run --db db --test failing -- sh -c './prog x; false' </dev/null
    same '0/0 1/1 0/0' "$(figures --diff change.diff 2>warnings)"
    exits 1 blkflow-analyze db --diff change.diff --fail-under all-global-uses=100
    exits 0 blkflow-analyze db --diff change.diff --fail-under all-global-uses=100 --count-failed
}

test_a_change_may_reach_a_function_that_is_not_measured() {
    write_sources
    echo 'extern int level; int spy(void) { return level; }' >spy.c
    instrument -c spy.c
    objects=(spy.o)
    sed -i 's/return level/return 0/' get.c
    measure db f
    touching set.c 5
    exits 1 blkflow-analyze db --diff change.diff --fail-under all-global-uses=100 --missing=all-global-uses
    contains stdout "all-global-uses was not measured in 'fill'; its values may go to an unchanged function"
    exits 0 blkflow-analyze db --diff change.diff --fail-under all-global-uses=100 --exclude spy.c
}

# excused FILE LINE MARKER: the figures with that comment on the line.
excused() {
    write_sources
    sed -i "$2s|\$| // $3|" "$1"
    measure db f
    figures 2>warnings
}

test_either_end_can_excuse_a_pair() {
    same '2/4 1/2 0/1' "$(excused set.c 9 'BLKFLOW_EXCUSE variable level: never drained')"
    exits 0 blkflow-analyze db
    contains stdout "set.c:9: BLKFLOW_EXCUSE excuses 1 of all-uses and all-global-uses for 'level': never drained"
    same '' "$(cat stderr)"
    same '2/4 0/0 0/1' "$(excused get.c 4 'BLKFLOW_EXCUSE all-global-uses: a gauge')"
    same '2/4 1/2 0/1' "$(excused data.c 1 'BLKFLOW_EXCUSE all-global-uses: always set first')"
    exits 0 blkflow-analyze db
    contains stdout 'data.c:1: BLKFLOW_EXCUSE excuses 1 of all-global-uses: always set first'
    same '2/3 1/3 0/1' "$(excused main.c 9 'BLKFLOW_EXCUSE variable amount: rare')"
    same '1/2 1/3 0/1' "$(excused set.c 5 'BLKFLOW_EXCUSE variable n: any will do')"
    same '2/4 1/3 0/0' "$(excused set.c 10 'BLKFLOW_EXCUSE variable valve.open: for the debugger')"
    same '2/3 1/2 0/0' "$(excused set.c 7 GCOVR_EXCL_FUNCTION)"
    same '2/4 1/3 0/1' "$(excused set.c 9 'BLKFLOW_EXCUSE all-call-uses: none is here')"
    contains warnings 'set.c:9: BLKFLOW_EXCUSE fits no requirement'
}

# changes ARGS...: what was lost and gained under those criteria.
changes() {
    query '.baseline | (.lost[] | "lost\(if .certain then "" else "?" end) \(.message)"), (.gained[] | "gained \(.message)")' \
        db --baseline old --criteria all-call-uses,all-global-uses,all-member-defs "$@"
}

test_the_pairs_of_one_use_are_told_apart_since_a_baseline() {
    write_sources
    measure old f d
    sed -i 's/^void fill(int n)/void top(void) { level = 9; }\n&/' set.c
    measure db f d
    same '' "$(changes)"
    exits 0 blkflow-analyze db --baseline old --fail-on-lost

    # All its lines still run, and its figure stays.
    measure db x d
    local expected="lost this use of 'level' never saw the definition of 'level' at set.c:6:5 in 'fill'"
    same "$expected" "$(changes | grep "^lost.*'level'")"
    same 1 "$(changes | grep -c "^gained.*'level'.* first value")"
    exits 1 blkflow-analyze db --baseline old --fail-on-lost --function peek
    same "${expected/lost/lost?}; it stands where covered code was edited" "$(changes --function peek | grep ^lost)"

    measure db F d
    same "lost this use of 'n' never saw the definition of 'amount' at main.c:7:9 in 'main'
gained this use of 'n' never saw the definition of 'amount' at main.c:9:9 in 'main'" "$(changes)"

    sed -i 's/v.open >/sizeof v + (argc > 5 \&\& v.open) - 4 >/' main.c
    measure db f d
    same "lost no load ever read what this stored in 'valve.open'" "$(changes)"
}
