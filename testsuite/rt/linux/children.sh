# shellcheck shell=bash
# A child with probes is recorded however it is started, and one without notices nothing.
# shellcheck source=testsuite/rt/common.bash
. "$SUITE/rt/common.bash"

ways=(execve execle execvpe fexecve execveat execv execvp execl execlp vfork syscall posix_spawn
    posix_spawnp system popen)

# helper OUTPUT COMPILER...: a program without probes that prints its environment.
helper() {
    "${@:2}" -xc - -o "$1" <<'C'
extern char **environ;
int puts(const char *);
int main(void) { for (char **entry = environ; *entry; entry++) puts(*entry); }
C
}

# unchanged COMMAND...: it prints the same under blkflow run as without.
unchanged() {
    exits 0 "$@"
    sort stdout stderr >expected
    exits 0 blkflow run -- "$@"
    same "$(cat expected)" "$(sort stdout stderr)" "the output of $*"
}

test_each_way_to_start_a_child_with_an_empty_environment() {
    build launcher
    build ends
    local way
    for way in "${ways[@]}"; do
        blkflow run --test "$way" -- ./launcher "$way" ./ends
    done
    holds "${ways[*]}" '[.runs[].test] | join(" ")'
    holds true '[.runs[].command] == [.commands[].id]'
}

test_a_child_without_probes_gets_the_environment_that_it_was_given() {
    build launcher
    helper show "$CC"
    local way
    for way in "${ways[@]}"; do
        unchanged ./launcher "$way" ./show
        unchanged ./launcher "$way" ./show "A=it's \$a \"b\"" LD_PRELOAD=libm.so.6 ASAN_OPTIONS= BLKFLOW_TEST=own
    done
    unchanged ./launcher system "echo \"\$0\" 'it'\\''s'; exit 0"
}

test_through_programs_without_probes() {
    build launcher
    build ends
    printf '#!/bin/sh\nexec ./launcher system ./ends\n' >script
    printf 'all:\n\t@./ends\n' >Makefile
    echo ./ends >no-first-line
    chmod +x script no-first-line
    blkflow run --test deep -- sh -ec "env -i sh -c './ends; env -i ./script'; env -i make
        env -i ./no-first-line; env -i PATH=/nowhere:. ends; env -u BLKFLOW_DB ./ends; LD_PRELOAD= ./ends"
    holds '[7,["deep"]]' '[.total.a0, ([.runs[].test] | unique)]'
    BLKFLOW_DB=$PWD/preloaded.db record env -i sh -c ./ends
    holds 1 .total.a0 preloaded.db
}

test_through_static_launchers() {
    needs valgrind
    build ends
    blkflow run -- sh -ec "env -i $(readelf -p .interp ends | grep -o '/.*') ./ends
        LD_PRELOAD=libm.so.6 valgrind -q --tool=none ./ends"
    holds 2 .total.a0
}

test_a_child_keeps_its_own_preload_and_database() {
    echo 'int getpagesize(void) { return 7; }' | "$CC" -shared -fPIC -xc - -o mock.so
    echo 'int getpagesize(void); int main(void) { return getpagesize(); }' >mocked.c
    instrument mocked.c -o mocked
    exits 7 blkflow run -- env LD_PRELOAD=./mock.so ./mocked
    exits 7 blkflow run -- env -i LD_PRELOAD=./mock.so BLKFLOW_DB=own.db ./mocked
    holds 1 '.runs | length' blkflow.blkdb
    holds 1 '.runs | length' own.db
}

test_linked_and_sanitized_children() {
    build ends -static "$BUILD/lib/librtblk.a" -o static
    build ends "$BUILD/lib/librtblk.a" -o linked
    build ends -fsanitize=address -o sanitized
    blkflow run -- sh -ec 'env -i ./static; env -i ./linked; env -i ./sanitized
        ASAN_OPTIONS=detect_leaks=0 ./sanitized'
    same blkflow.blkdb "$(echo ./*.blkdb | cut -c3-)"
    holds 4 .total.a0
}

test_an_inner_test_reaches_a_child_with_an_empty_environment() {
    build inner/script -pthread
    blkflow run -- ./script +a '!env -i ./script 1' =0
    holds a '.runs[] | select(.counts.a1).test'
}

test_an_installation_with_a_space_in_its_path() {
    build ends
    helper show "$CC"
    install -D "$BUILD/bin/blkflow" 'my tools/bin/blkflow'
    install -D "$BUILD/lib/librtblk.so" 'my tools/lib/librtblk.so'
    exits 0 'my tools/bin/blkflow' run -- env -i LD_LIBRARY_PATH=/a sh -c './ends; unset PWD; exec ./show'
    same LD_LIBRARY_PATH=/a "$(cat stdout stderr)"
    cp -r 'my tools' second
    blkflow run -- second/bin/blkflow run -- ./ends
    holds 2 .total.a0
}

test_helpers_that_are_static_or_for_musl() {
    needs musl-tools
    build ends
    helper static "$CC" -static
    helper musl musl-gcc
    musl-gcc -D_GNU_SOURCE "$HERE/launcher.c" -o musl-launcher
    build launcher -static
    unchanged env -i A=1 ./static
    unchanged env -i A=1 ./musl
    unchanged sh -c './musl >/dev/null'
    exits 0 record ./musl
    blkflow run -- ./musl-launcher execve ./ends
    # The static launcher cannot know that its child is musl's.
    blkflow run -- ./launcher execve ./musl "LD_PRELOAD=$BUILD/lib/librtblk.so"
    holds 1 .total.a0
}

test_a_32_bit_helper() {
    [[ $(uname -m) == x86_64 ]] || skip 'it needs x86-64'
    needs "gcc-$("$CC" -dumpversion)-multilib"
    helper narrow "$CC" -m32
    printf '#! %s\n' "$PWD/narrow" >script
    chmod +x script
    local command
    for command in ./narrow ./script; do
        exits 0 blkflow run -- "$command"
        same '' "$(cat stderr)"
        exits 0 blkflow run -- sh -c "$command"
        same '' "$(cat stderr)"
    done
    unchanged env -i A=1 ./narrow
    build ends
    "$CC" -m32 -xc - -o starter <<<'int system(const char *); int main(int n, char **v) { return !!system(v[1]); }'
    exits 0 blkflow run -- ./starter ./ends
    exits 0 blkflow run -- sh -c './starter "./ends && ./starter ./ends"'
    same '' "$(cat stderr)"
    holds 3 .total.a0
    install -D "$BUILD/bin/blkflow" bare/bin/blkflow
    install -D "$BUILD/lib/librtblk.so" bare/lib/librtblk.so
    exits 0 bare/bin/blkflow run -- sh -c ./narrow
    same '' "$(cat stderr; grep ^LD_PRELOAD= stdout)"
}

test_fuzzing_the_reader_of_programs() {
    build ends
    build ends -static "$BUILD/lib/librtblk.a" -o static
    printf '#! ./ends -x\n' >script
    link_sanitized programs "$HERE/programs.c" "$ROOT"/rt/common/{program,settings,system}.c
    ./programs ends static script
}
