# shellcheck shell=bash
# `blkflow graph coupling` and `blkflow graph overrides`.

# shellcheck source=testsuite/tools/coverage/reports/plant.bash
. "$SUITE/tools/coverage/reports/plant.bash"

# interfaces ARGS...: a line for each, with calls, targets, arguments, results, globals and members.
interfaces() {
    blkflow graph coupling --format json "$@" | jq -r '.interfaces[] | "\(.from)>\(.to) " +
        ([.calls, .targets, .arguments, .results, .globals] | map(if . then "\(.covered)/\(.total)" else "?" end) | join(" ")) +
        " \(.members_read // "?")"'
}

test_coupling_by_file_directory_and_component() {
    record_plant
    same 'main.c>parts/tank.c 1/1 1/2 3/4 0/0 0/0 0
main.c>parts/valve.c 1/1 0/0 3/3 0/0 0/0 0
parts/tank.c>main.c 0/0 0/0 0/0 1/2 1/3 0
parts/tank.c>parts/tank.c 0/0 0/0 0/0 0/0 1/3 0
parts/valve.c>main.c 0/0 0/0 0/0 0/0 0/0 1' "$(interfaces)"
    same '.>parts 2/2 1/2 6/7 0/0 0/0 0
parts>. 0/0 0/0 0/0 1/2 1/3 1
parts>parts 0/0 0/0 0/0 0/0 1/3 0' "$(interfaces --by directory)"
    same 'rest>rest 1/1 1/2 2/4 1/2 2/6 0
rest>valve 1/1 0/0 2/3 0/0 0/0 0
valve>rest 0/0 0/0 0/0 0/0 0/0 1' "$(interfaces --component 'valve=v*.c' --component rest=parts,main.c --test one)"
    same 'Within components
component      globals  all stores
main.c
parts/tank.c       1/3
parts/valve.c                  1/2' "$(blkflow graph coupling | sed -n '/^Within/,$p')"
    same 'members:6 targets:13 arguments:12 results:13 globals:14 globals:14 globals:7 globals:7' \
        "$(blkflow graph coupling --missing --format json | jq -r '(.components, .interfaces)[].missing[] | "\(.kind):\(.line)"' | xargs)"
    same 'main.c,parts/tank.c,1,1,1,2,3,4,0,0,0,0,0' "$(blkflow graph coupling --format csv | sed -n '2s/\r//p')"

    echo 'exclude = valve.c' >.blkflow
    sed -i 's|level = n;|& // LCOV_EXCL_LINE|' parts/tank.c
    record_plant
    same 'main.c>parts/tank.c 1/1 1/2 3/3 0/0 0/0 0' "$(interfaces | grep ^main.c)"
}

test_names_of_components_stay_text() {
    local name='-a "b" <c>&\N,d'
    record_plant
    blkflow graph coupling --component "$name=parts" -o coupling.csv
    same "'$name main.c" "$(sqlite3 :memory: '.import --csv coupling.csv rows' 'SELECT DISTINCT "from" FROM rows' | paste -sd ' ')"
    skip_without dot
    blkflow graph coupling --component "$name=parts" -o coupling.svg
    picture_text coupling.svg | sed 's/&quot;/"/g; s/&#45;/-/g; s/^ *//; s/ *$//' >text
    grep -qxF -- "$name" text
    same 'arguments 6/7|calls 2/2|globals 1/3|members 1 read|results 1/2|stores read 1/2|targets 1/2' \
        "$(grep '[0-9]' text | sort | paste -sd '|')"
}

test_coupling_says_what_was_not_measured() {
    copy_plant
    run_plant main.c parts/*.c
    same 'main.c>parts/tank.c 1/1 ? ? ? ? ?
main.c>parts/valve.c 1/1 ? ? ? ? ?' "$(interfaces)"
    blkflow graph coupling >table
    same 'from to calls' "$(sed -n 2p table | xargs)"
    contains table 'only calls were measured'
    exits 2 blkflow graph overrides
    contains stderr 'call-targets was not measured; compile with'

    instrument -c parts/valve.c
    run_plant $PROGRAM_LEVEL main.c parts/tank.c valve.o
    same 'main.c>parts/valve.c 1/1 ? ? ? ? ?' "$(interfaces | grep '>parts/valve.c')"
    blkflow graph coupling >table
    contains table 'all-global-uses was not measured in 3 functions'
}

test_a_name_in_two_programs_is_told_apart() {
    local name level
    for level in flow program; do
        for name in a b; do
            echo 'int help(void); int main(void) { return help(); }' >$name.c
            echo 'int help(void) { return 0; }' >help_$name.c
            instrument -fplugin-arg-blkflow-level=$level $name.c help_$name.c -o $name
            blkflow run --db $level.blkdb -- ./$name
        done
        blkflow graph coupling $level.blkdb --format json >$level.json
    done
    same 'left out: 2 calls of a name that several functions have' "$(jq -r '.remarks[-1]' flow.json)"
    same 'a.c>help_a.c b.c>help_b.c' "$(jq -r '.interfaces[] | select(.calls.total > 0) | "\(.from)>\(.to)"' program.json | xargs)"
}

# wrong TEXT ARGS...
wrong() {
    exits 2 blkflow graph "${@:2}"
    contains stderr "$1"
}

test_wrong_calls() {
    record_plant
    wrong 'takes NAME=GLOB' coupling --component parts
    wrong 'takes NAME=GLOB' coupling --component =parts
    wrong "'none.c' matches no source file" coupling --component a=main.c,none.c
    wrong 'not a view' coupling --by test
    wrong 'needs the format table or json' coupling --missing --format dot
    wrong 'does not go with coupling' coupling --function main
    wrong 'does not go with calls' calls --component a=parts
    wrong 'does not go with overrides' overrides --missing
    wrong 'not a format' cfg --format csv
}

# `measure` sees a Square in one test and a Circle in the other, and never a plain Shape. Only the
# Circle is asked for its corners, and nothing for its name.
test_overrides_by_class() {
    cat >main.cc <<'EOF'
#include "shapes.h"
static int measure(const Shape &shape) { return shape.area(); }
int main(int argc, char **)
{
    Square square;
    Circle circle;
    const Shape *shape = argc > 1 ? (Shape *)&circle : &square;
    return measure(*shape) + (argc > 1 && shape->corners()) == 1;
}
EOF
    cat >shapes.h <<'EOF'
struct Shape {
    virtual int area() const { return 0; }
    virtual int corners() const = 0;
    virtual ~Shape() {}
};
struct Square : Shape {
    int area() const override { return 4; }
    int corners() const override { return 4; }
};
struct Circle : Shape {
    int area() const override { return 3; }
    int corners() const override { return 0; }
    virtual int name() const { return 'c'; }
};
EOF
    CC=$CXX instrument $PROGRAM_LEVEL main.cc -o shapes
    blkflow run --test square -- ./shapes
    blkflow run --test circle -- ./shapes x
    same 'Circle : Shape (2/2)
override                 state    called at        in                     tests
Circle::area() const     covered  main.cc:2:55     measure(const Shape&)  circle
Circle::corners() const  covered  main.cc:8:50     main                   circle
Circle::name() const     -        no virtual call

Shape (0/1)
override             state  called at     in
Shape::area() const  never  main.cc:2:55  measure(const Shape&)' "$(blkflow graph overrides | sed '/^Square/,$d')"
    same "$(sed -n '/^\$ blkflow graph overrides/,/^```/p' "$ROOT/doc/graphs.md" | sed '1d; $d')" \
        "$(blkflow graph overrides --function 'Square::*')"
    same '["Circle",["Shape"],0,2,[[false],[false],[]]] ["Shape",[],0,1,[[false]]] ["Square",["Shape"],1,2,[[true],[false]]]' \
        "$(blkflow graph overrides --test square --format json |
            jq -c '.classes[] | [.class, .bases, .covered, .total, [.overrides[] | [.calls[].covered]]]' | paste -sd ' ')"
    same 'Square,"Square::corners() const",main.cc,8,50,main,never,' "$(blkflow graph overrides --format csv | sed -n '$s/\r//p')"
    blkflow graph overrides --format dot >overrides.dot
    same '5 2 3' "$(grep -c -- ' -> ' overrides.dot) $(grep -c dashed overrides.dot) $(grep -c 'subgraph cluster' overrides.dot)"
    skip_without dot
    blkflow graph overrides -o overrides.svg
    contains <(picture_text overrides.svg) 'measure(const Shape&)'
}
