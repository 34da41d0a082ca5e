# shellcheck shell=bash
# `blkflow select --run` and `--carry`.

# shellcheck source=testsuite/tools/regression/edited.bash
. "$HERE/edited.bash"

test_run_repeats_only_the_selected_and_gives_a_full_report() {
    local level
    for level in -O0 -O2; do
        flags=("$level")
        record_original
        selects 'negative where' '1s/^/\n/; s/result = -1;/{ result = n; if (n < -5 || shared) result++; }/' --run
        same '-1 45' "$(grep -v ^blkflow: stderr | paste -sd ' ')" 'the output of the tests'
        contains stderr 'carried 10 runs over'
        is_up_to_date
        exits 0 blkflow select db ./program --run
        same '' "$(cat stdout)"
        selects 'negative where' '' --run
        is_up_to_date
    done
}

test_a_change_of_comments_carries_all_over() {
    flags=(-fplugin-arg-blkflow-{level=paths,trace})
    record_original
    cp db before
    selects '' '$ s,$, // done,' --run
    is_up_to_date
    blkflow merge -o db before db
    is_up_to_date
}

test_paths_of_a_reshaped_function_are_recorded_again() {
    flags=(-fplugin-arg-blkflow-level=paths)
    record_original
    selects negative 's/result = -1;/result = -2;/' --run
    is_up_to_date
    selects 'large negative small' 's/result = -1;/result = n < -5 ? -2 : -1;/' --run --why
    contains stderr 'large: is not affected, but its record cannot be carried over'
    is_up_to_date
}

test_carry_leaves_the_selected_to_the_user() {
    record_original
    selects 'large small' 's/LIMIT 10/LIMIT 3/' --carry
    same 10 "$(blkflow tests db --format json 2>stderr | jq '.tests | length')"
    contains stderr 'has changed since 2 runs'
    same 'large small' "$(words blkflow select db)"
    record_tests db large small
    same '' "$(blkflow select db --carry)"
    is_up_to_date
}

test_tests_may_stand_at_different_builds() {
    record_original
    selects negative 's/result = -1/result = -2/'
    record_tests db negative
    selects 'four three' 's/result = -1/result = -2/; s/return 7/return 8/' --run
    is_up_to_date
}

test_what_an_unsafe_method_leaves_out_stays_stale() {
    record_original
    edit 's/return 7/return 8/'
    exits 0 blkflow select db ./program --method exact --run
    mv stdout first
    same 1 "$(wc -l <first)"
    exits 0 blkflow select db ./program --run
    same 'four three' "$(sort first stdout | paste -sd ' ')"
    is_up_to_date
}

test_failures_and_crashes() {
    record_original
    edit 's/result = -1/result = *(volatile int *)0/'
    exits 1 blkflow select db ./program --run --format json
    same '["negative"]' "$(jq -c .failed stdout)"
    is_up_to_date
    selects negative 's/result = -1/result = *(volatile int *)0/'
    selects negative '' --run
    is_up_to_date
}

test_a_signal_ends_the_repeated_command_too() {
    echo 'int main(void) { return 0; }' >original.c
    edit ''
    mkfifo started
    # shellcheck disable=SC2016 # for the inner shell
    blkflow run --db db --test slow -- sh -c './program || { echo $$ >started; exec sleep 100; }' </dev/null
    edit 's/0/1/'
    blkflow select db ./program --run &
    local command status=0
    read -r command <started
    kill $!
    wait $! || status=$?
    same 143 $status
    [[ ! -e /proc/$command ]] || fail 'the command still runs'
    same slow "$(words blkflow select db)"
}

test_commands_keep_their_arguments_folder_input_and_limit() {
    mkdir folder
    cat >original.c <<'END'
#include <stdio.h>
#include <unistd.h>
int main(int argc, char **argv)
{
    fprintf(fopen("seen", "w"), "%s %c 1", argv[1], getchar());
    return argc > 2 ? sleep(30) : 0;
}
END
    edit ''
    echo x >input
    # shellcheck disable=SC2016 # it must stay text
    local argument='$(touch hacked); * "'
    (cd folder && blkflow run --db ../db --test 'odd; name' -- ../program "$argument" <../input)
    exits 124 blkflow run --db db --test slow --timeout 0.1 -- ./program a b </dev/null
    edit 's/%c 1/%c 2/'
    exits 1 blkflow select db ./program --run
    same "$argument x 2" "$(cat folder/seen)"
    contains stderr 'was ended at its time limit'
    rm input
    edit ''
    exits 1 blkflow select db ./program --run
    contains stderr 'input: No such file'
    same 'odd; name slow' "$(words blkflow select db)"
}

test_a_pipe_cannot_be_repeated() {
    record_original
    mkfifo pipe
    exec 3<>pipe
    blkflow run --db db --test idle -- ./program 0 -3 >/dev/null <pipe
    echo unread >&3
    blkflow run --db db --test unread -- ./program 0 -3 >/dev/null <pipe
    selects 'idle negative unread' 's/result = -1/result = -2/' --run
    # shellcheck disable=SC2016 # for the test's shell
    local reads=(sh -c 'read -r n; ./program 0 $n')
    echo -3 | blkflow run --db db --test early -- "${reads[@]}" >/dev/null
    read -r _ <&3
    blkflow run --db db --test late -- sh -c 'echo -3 >&3; "$@"' sh "${reads[@]}" >/dev/null <pipe
    blkflow run --db db --test here -- "${reads[@]}" >/dev/null <<<-3
    edit ''
    exits 1 blkflow select db --run
    same 'early here late' "$(sed -n 's/.*cannot repeat \(.*\): its input came through a pipe.*/\1/p' stderr | paste -sd ' ')"
}

test_runs_without_a_command_stay_stale() {
    record_original
    BLKFLOW_DB=db BLKFLOW_TEST=bare record ./program 0 -3 >/dev/null
    edit 's/result = -1/result = -2/'
    exits 1 blkflow select db ./program --run
    contains stderr 'cannot repeat bare'
    same bare "$(blkflow select db)"
}

test_a_script_of_many_tests_is_repeated_whole() {
    write_program
    edit ''
    blkflow run --db db --name-tests -- sh -c './program 0 -1; ./program 1 1' >/dev/null </dev/null
    edit 's/result = -1/result = -2/'
    exits 0 blkflow select db ./program --run
    same 1 "$(wc -l <stdout)"
    blkflow run --db full --name-tests -- sh -c './program 0 -1; ./program 1 1' >/dev/null
    same "$(report full)" "$(report db)"
}

test_tests_that_a_failed_command_did_not_come_to_are_kept() {
    write_program
    edit ''
    printf 'all: a b\na:\n\t./program 0 -1 | grep -qx -- -1\nb:\n\t./program 1 3\n' >Makefile
    # shellcheck disable=SC2016 # for make
    blkflow run --db db -- make -s -j1 'BLKFLOW_TEST=$@' </dev/null
    edit 's/result = -1/result = -2/; s/return 7/return 8/'
    exits 1 blkflow select db --run
    same a "$(blkflow tests db --format names 2>stderr)"
    contains stderr "stale and left out; tests: 'b'"
    same 'a b' "$(words blkflow select db)"
    selects 'a b' 's/return 7/return 8/' --run
    same '' "$(blkflow select db)"
    sed -i 's/all: a b/all: a/' Makefile
    selects 'a b' '' --run
    same a "$(blkflow tests db --format names)"
}

test_a_missing_program_loses_no_record() {
    record_original
    blkflow run --db db -- ./program 1 99 </dev/null
    blkflow-analyze db --format lcov >before
    mv program elsewhere
    exits 1 blkflow select db --run
    mv elsewhere program
    blkflow-analyze db --format lcov | cmp before -
    same "$everything" "$(words blkflow select db --run)"
}

test_kept_variables_are_set_again() {
    write_program
    edit ''
    # shellcheck disable=SC2016 # for the test's shell
    local command=(sh -c './program 0 -1; echo "$A|${B-unset}|$C|$D" >seen')
    A='1 = 2' C=3 D=4 BLKFLOW_KEEP_ENV=C blkflow run --db db --test t --keep-env A,B -- "${command[@]}" </dev/null
    A=other B=other D=4 selects t 's/result = -1/result = -2/' --run
    same '1 = 2|unset|3|4' "$(cat seen)"
    blkflow merge -o db db
    rm seen
    D=4 selects t '' --run
    same '1 = 2|unset|3|4' "$(cat seen)"
    declines "takes names, not 'A=1'" run --keep-env A=1 -- true
}

test_a_daemon_is_repeated_only_with_what_drives_it() {
    echo '#include <stdio.h>
        int main(void) { do puts("1"); while (!fflush(stdout) && getchar() == 10); }' >original.c
    edit ''
    mkfifo in out
    cat >drive <<'END'
"$@" ./program <in >out &
exec 3>in 4<out
read -r _ <&4
blkflow mark --test asks
echo >&3
read -r _ <&4
blkflow mark --end --verdict passed
exec 3>&-
wait
END
    BLKFLOW_DB=$PWD/outside bash drive blkflow run --
    blkflow run --db db -- bash drive </dev/null
    selects asks 's/"1"/"2"/' --run
    same '' "$(blkflow select db)"
    exits 1 blkflow select outside --run
    contains stderr 'cannot repeat asks: its process was driven'
    same asks "$(blkflow select outside)"
}

test_a_damaged_database_is_not_rewritten() {
    record_original
    patch_byte db $(($(stat -c %s db) - 20)) 1
    cp db before
    edit 's/result = -1/result = -2/'
    declines 'db is damaged, and stays as it is' select db ./program --run
    cmp before db
}

write_inner_tests() {
    cat >original.c <<'END'
#include <blkflow.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
static int base;
static int first(void) { return base + 1; }
static int second(void) { return base + 2; }
static int third(void) { return base + 3; }
static void run(const char *name, int (*test)(void))
{
    const char *filter = getenv("GTEST_FILTER");
    if (filter && !strstr(filter, name))
        return;
    blkflow_test_begin(name);
    puts(name);
    fflush(stdout);
    blkflow_test_end(test() < 0);
}
int main(void)
{
    base = 10;
    run("first", first);
    run("second", second);
    run("third", third);
}
END
    flags=(-I"$BUILD/include")
    edit ''
    blkflow run --db db --test unit -- ./program >/dev/null </dev/null
}

# inner_run STATUS SELECTED RAN SED-SCRIPT
inner_run() {
    edit "$4"
    exits "$1" blkflow select db ./program --run
    same "$2" "$(paste -sd ' ' stdout)" 'the selection'
    same "$3" "$(grep -v ^blkflow: stderr | paste -sd ' ')" 'the tests that ran'
    rm -f full
    blkflow run --db full --test unit -- ./program >/dev/null || true
}

test_inner_tests_are_repeated_alone() {
    write_inner_tests
    inner_run 0 second second 's/\+ 2/+ 4/'
    same "$(report full)" "$(report db)"
    inner_run 0 'first second third' 'first second third' 's/base = 10/base = 11/'
    same "$(report full)" "$(report db)"
    inner_run 1 third third 's/base = 10/base = 11/; s/\+ 3/- 30/'
    same "$(report full)" "$(report db)"
    same '^unit$' "$(blkflow select db --format ctest)"
}

test_inner_tests_keep_the_values_that_came_from_outside_them() {
    write_inner_tests
    flags+=(-fplugin-arg-blkflow-level=program)
    inner_run 0 'first second third' 'first second third' ''
    inner_run 0 second second '1s/^/\n/; s/\+ 2/+ 4/'
    same "$(report full)" "$(report db)"
    same 3/6 "$(total all-global-uses db)"
}

test_inner_tests_behind_a_crash_come_back() {
    write_inner_tests
    inner_run 1 'first second third' first 's/base = 10/base = 11/; s/return base \+ 1/abort()/'
    inner_run 0 'first second third' 'first second third' 's/base = 10/base = 11/'
    same "$(report full)" "$(report db)"
}
