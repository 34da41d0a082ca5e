# shellcheck shell=bash
# `blkflow next` and --prove on the requirements between functions.

# advice FILTER ARGUMENT...
advice() {
    blkflow next --format json "${@:2}" | jq -c ".advice | $1"
}

WAYS='map([.line, .definition.line, .use.line, .waiting, .nearest_test, .turns_away.line])'

# runs NAME ARGUMENT...
runs() {
    BLKFLOW_TEST=$1 record ./a "${@:2}" || true
}

build_tank() {
    instrument -fplugin-arg-blkflow-level=program "$SUITE/examples/tank.c" -o a
    runs none
}

test_an_open_line_is_not_restated() {
    build_tank
    # Of the pairs of lines 12 and 47, each has seen one definition, and one waits for `drain`.
    same '[[12,12,12,0,"none",8],[31,31,null,0,"none",null],[47,8,47,0,"none",12]]' \
        "$(advice "map(select(.unsure)) | $WAYS")"
    same '[[15,2],[38,2],[23,1]]' \
        "$(advice 'map(select(.unsure | not) | [.line, .waiting - .closes] | select(.[1] > 0)) | sort_by(-.[1], .[0])' \
            --criterion lines,all-call-uses,all-global-uses)"
}

test_an_end_that_never_ran_is_one_cause() {
    build_tank
    same '[[17,17,12,2,"none",8],[12,12,12,0,"none",8],[47,8,47,0,"none",12]]' \
        "$(advice "$WAYS" --criterion all-global-uses)"
    same '[[39,39,22,2,"none",37],[24,24,42,1,"none",22]]' "$(advice "$WAYS" --criterion all-call-uses)"
    same 1 "$(advice length --criterion all-call-uses --limit 1)"
    runs large 20
    same '[]' "$(advice . --criterion all-call-uses)"
}

test_the_pairs_of_a_use_are_one_cause() {
    build_tank
    runs empty 0
    exits 0 blkflow next --criterion all-global-uses --limit 1
    sed -i "s|$SUITE/examples/||; s|\.\./.*/tank|tank|" stdout
    same "1. tank.c:12:13: in fill: this use of 'level' never saw the definition of 'level' at 12:5; it lacks 1 more pair
   closes   at least 1 requirement of all-global-uses
   note     the solver cannot tell whether this is possible
   way      12: 'level' defined
            12: 'level' used, with no other definition in between
   nearest  test 'none', at 8:12: it takes 'level' from here instead" "$(<stdout)"
}

test_a_target_comes_before_its_pairs() {
    cat >a.c <<'E'
int up(int n) { return n + 1; }
int down(int n) { return n - 1; }
int main(int argc, char **argv)
{
    int (*const steps[])(int) = {up, down};
    int first = down(1);
    return steps[argc > 1](first);
}
E
    instrument -fplugin-arg-blkflow-level=program a.c -o a
    runs up
    same "[[\"this call never went to 'down' at 2:5\",\"it goes to 'up' instead\"]]" \
        "$(advice 'map([.message, .turns_away.text])' --criterion call-targets,all-call-uses)"
    same 2 "$(advice length --criterion all-call-uses)"
    runs down x
    same '[]' "$(advice . --criterion call-targets,all-call-uses)"
}

test_a_proof_of_either_end_marks_the_pair() {
    cat >a.c <<'E'
struct box { int n; };
int level;
void set(struct box *box, int n)
{
    if (n > 5 && n < 3) {
        level = 1;
        box->n = level;
    }
    if (n > 7)
        level = 2;
}
int get(int n)
{
    if (n > 5 && n < 3) return level;
    if ((n > 5 && n < 3 ? ({ 0; }) : level) + 1) n++;
    do {
        if (n > 5 && n < 3)
            n = 0; } while (n-- > level);
    return 0;
}
int main(int argc, char **argv)
{
    struct box box = {0};
    set(&box, argc);
    return get(argc) + box.n;
}
E
    instrument -fplugin-arg-blkflow-level=program a.c -o a
    runs one
    exits 0 blkflow-analyze --prove --missing all-global-uses,all-member-defs
    # Only the pairs from line 10 to lines 15 and 18 can be covered.
    same '7 marked
14 marked
14 marked
14 marked
15 marked
15
18 marked
18' "$(sed -E 's/^a.c:([0-9]+).*infeasible.*/\1 marked/; s/^a.c:([0-9]+).*/\1/' stdout)"
    contains stdout "at 6:9 in 'set' (infeasible: no run comes to a.c:6, since "
}
