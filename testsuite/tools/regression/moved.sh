# shellcheck shell=bash disable=SC2016
# Selection with a database that was recorded in another checkout.

# shellcheck source=testsuite/tools/regression/outside.bash
. "$HERE/outside.bash"

# check_out FOLDER [FLAG...]: each has its own path in a script, a link, a search path and arguments.
check_out() (
    mkdir -p "$1/build"
    cd "$1" || exit
    echo 'int sign(int x) { if (x < 0) return -1; return 1; }' | tr -s ' ' '\n' >lib.c
    echo 'int sign(int), atoi(const char *); int main(int n, char **v) { return sign(atoi(v[1])) != atoi(v[2]); }' >main.c
    echo '5 1' >data
    ln -s "$PWD/data" build/link
    echo "'$PWD/build/program' \$(cat '$PWD/build/link')" >build/script
    build_here "${@:2}"
)

build_here() {
    instrument "$@" -shared -fPIC "$PWD/lib.c" -o build/libsign.so
    instrument "$@" "$PWD/main.c" -Lbuild -lsign -Wl,-rpath,"$PWD/build" -o build/program
}

record_here() (
    cd build || exit
    records negative "$PWD/program" -5 -1
    records script sh "$PWD/script"
    blkflow run --db db --name-tests -- ./program 0 1 </dev/null
)

figures_of() {
    blkflow-analyze "$1" --format json --by test 2>warnings | jq -c '.totals, .functions[], (.tests[] | del(.seconds))'
    [[ ! -s warnings ]] || fail "$(cat warnings)"
}

# pull_request FOLDER: the old checkout is still there, and does not have the change.
pull_request() {
    local top=$PWD DB=build/db
    cp main/build/db "$1/build"
    cd "$1" || exit
    cp build/db before
    chooses ''
    contains stderr "recorded in $top/main; taking $PWD for that"
    cmp before build/db
    sed -i 's/-1;/-1 * (x != 0);/' lib.c
    build_here
    repeats 0 negative
    chooses ''
    ! grep 'recorded in' stderr || fail 'the database has not moved'
    mv build/db updated
    record_here
    same "$(figures_of build/db)" "$(figures_of updated)"
    cp before build/db
    echo '5 -1' >data
    repeats 1 'negative script'
    cd "$top" || exit
}

test_the_mapping_is_found() {
    check_out main
    (cd main && record_here)
    check_out another/deeper/checkout
    pull_request another/deeper/checkout
    check_out main/worktree
    pull_request main/worktree
}

test_links_follow_the_checkout() {
    local level=-fplugin-arg-blkflow-level=program
    check_out main $level
    (cd main && record_here)
    check_out request $level
    cp main/build/db request/build
    cd request || exit
    DB=build/db chooses '' --carry --path-map "${PWD%/*}/main=."
    mv build/db updated
    record_here
    same "$(figures_of build/db)" "$(figures_of updated)"
    same 3 "$(query '.totals."all-call-uses".covered' updated)"
}

# The tables are the same then, and a program without probes has another search path too.
test_programs_that_differ_only_in_their_search_path() {
    local top
    for top in main a-longer-name; do
        check_out $top -ffile-prefix-map="$PWD/$top"=.
        "$CC" $top/main.c -L$top/build -lsign -Wl,-rpath,"$PWD/$top/build" -o $top/build/plain
    done
    (cd main && record_here && cd build && records plain ./plain 1 1)
    cp main/build/db a-longer-name/build
    cd a-longer-name || exit
    DB=build/db chooses ''
    "$CC" main.c -Lbuild -lsign -Wl,-rpath,"$PWD/other:$PWD/build" -o build/plain
    DB=build/db chooses plain
}

test_a_database_that_lies_elsewhere() {
    check_out main
    (cd main && record_here)
    mkdir downloads
    cp main/build/db downloads
    check_out request
    echo '6 1' >request/data
    (cd main && DB=../downloads/db chooses '')
    (cd request && DB=../downloads/db chooses script)
    (cd request && DB=../main/build/db chooses script)
    DB=downloads/db chooses script --path-map "$PWD/main=request"
    rm -r request/build/program
    (cd request && DB=../downloads/db repeats 1 'negative program 0 1 script')
    declines 'OLD is absolute' select downloads/db --path-map main=request
    declines 'two directories' select downloads/db --path-map /main=nowhere
}

test_carry_leaves_no_run_of_the_old_checkout() {
    check_out main
    (cd main && record_here)
    check_out request
    mv main/build/db request/build
    rm -r main
    cd request || exit
    sed -i 's/-1;/-1 * (x != 0);/' lib.c
    build_here
    DB=build/db chooses negative --carry
    (cd build && records negative "$PWD/program" -5 -1)
    mv build/db updated
    record_here
    same "$(figures_of build/db)" "$(figures_of updated)"
}
