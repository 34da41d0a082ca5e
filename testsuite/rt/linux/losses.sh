# shellcheck shell=bash
# No run is lost in silence.
# shellcheck source=testsuite/rt/common.bash
. "$SUITE/rt/common.bash"

build_covered() {
    echo 'int main(void) { return 0; }' >covered.c
    instrument covered.c -o covered
}

test_a_lost_run_fails_the_gate_until_its_test_is_repeated() {
    build_covered
    blkflow run --test first -- ./covered
    echo 2000 >limit
    # shellcheck disable=SC2016 # the inner shell expands this
    local limited=(blkflow run --test second -- sh -c 'prlimit --fsize="$(cat limit)" ./covered')
    exits 125 "${limited[@]}"
    contains stderr "cannot record in $PWD/blkflow.blkdb: File too large"
    blkflow merge -o merged.db blkflow.blkdb
    local database
    for database in blkflow.blkdb merged.db; do
        exits 1 blkflow-analyze "$database" --fail-under lines=1
        contains stderr 'File too large'
    done
    echo unlimited >limit
    "${limited[@]}"
    exits 0 blkflow-analyze --fail-under lines=100
}

test_a_loss_without_a_command_stays_in_the_database() {
    build_covered
    record ./covered
    exits 0 prlimit --fsize=2000 env LD_PRELOAD="$BUILD/lib/librtblk.so" ./covered
    blkflow merge -o covered.blkdb covered.blkdb
    blkflow merge -o covered.blkdb covered.blkdb covered.blkdb
    holds '["File too large"]' .losses
    exits 1 blkflow-analyze --fail-under lines=1
}

test_a_failure_keeps_its_status() {
    build ends
    exits 3 blkflow run -- prlimit --fsize=100 ./ends exit
    contains stderr 'is incomplete'
}

test_a_loss_after_the_end_of_the_command() {
    build ends
    mkfifo later
    blkflow run -- sh -c '(read -r _ <later; prlimit --fsize=100 ./ends; echo >later) >/dev/null 2>&1 &'
    holds null '.commands[0].loss'
    echo >later && read -r <later
    blkflow merge -o merged.db blkflow.blkdb
    holds '["File too large",[]]' '[.commands[0].loss, .losses]' merged.db
}

test_more_losses_than_the_header_has_room_for() {
    build ends
    blkflow run -- true
    local i
    for i in {10..29}; do
        BLKFLOW_DB=blkflow.blkdb BLKFLOW_COMMAND=$(printf "$i%.0s" {1..16}) \
            prlimit --fsize=100 env LD_PRELOAD="$BUILD/lib/librtblk.so" ./ends
    done
    holds 16 '.losses | length'
    is_incomplete 'File too large' prlimit --fsize=100 ./ends
}

test_a_full_disk() {
    build ends
    build ends -DUNIT="'b'" -DCOUNTERS=100000 -o large
    mkdir disk
    exits 0 unshare -rm bash -ec 'mount -t tmpfs -o size=256k none disk
        blkflow run --db disk/db -- ./ends
        blkflow run --db disk/db -- ./large || echo $?
        cp disk/db full.blkdb'
    same 125 "$(cat stdout)"
    holds '[null,"No space left on device"]' '[.commands[].loss]'
}

test_a_database_that_is_deleted_or_overwritten() {
    build ends
    blkflow run --db other.db -- true
    local cause='deleted or overwritten' script
    for script in './ends; rm blkflow.blkdb; ./ends' './ends; rm blkflow.blkdb' \
        'rm blkflow.blkdb; ./ends; rm blkflow.blkdb; ./ends' './ends; cp other.db blkflow.blkdb; ./ends' \
        './ends; : >blkflow.blkdb' './ends; mv blkflow.blkdb moved.db' \
        './ends; blkflow merge -o blkflow.blkdb other.db'; do
        is_incomplete "$cause" sh -c "$script"
    done
    mkdir folder
    exits 125 blkflow run --db folder/db -- sh -c './ends; rm -r folder'
    contains stderr 'cannot record the verdict'
}

test_cleaning_first_and_merging_in_place_lose_nothing() {
    build ends
    blkflow run -- ./ends
    blkflow run -- sh -ec 'rm blkflow.blkdb; ./ends; blkflow merge -o blkflow.blkdb blkflow.blkdb; ./ends'
    holds '[2,[null]]' '[.total.a0, [.commands[].loss]]'
}

test_programs_that_cannot_load_the_runtime() {
    needs musl-tools
    build ends -static -o static
    musl-gcc -std=c11 -D_GNU_SOURCE -I"$ROOT" "$HERE/library.c" -xc - -o musl <<<'int main(void) {}'
    printf '#!./static\n' >script
    chmod +x script
    is_incomplete 'linked statically' ./static
    is_incomplete 'linked statically' sh -c ./static
    contains stderr 'cannot record ./static'
    is_incomplete 'another machine or C library' ./musl
    is_incomplete 'another machine or C library' env -i ./musl
}

test_a_library_from_dlmopen() {
    library libb.so b
    "$CC" -D_GNU_SOURCE -include dlfcn.h -xc - -o host <<'C'
int main(int argc, char **argv) { return !dlmopen(LM_ID_NEWLM, argv[1], RTLD_NOW); }
C
    blkflow run -- ./host libm.so.6
    is_incomplete dlmopen ./host ./libb.so
}

# Like the release's, its constructor calls only blkflow_announce.
test_a_library_that_a_linked_runtime_does_not_hear_of() {
    library libb.so b
    "$CC" -include dlfcn.h -xc - -xnone "$BUILD/lib/librtblk.a" -o host <<<'int main(void) { return !dlopen("./libb.so", RTLD_NOW); }'
    blkflow run --db host.blkdb -- ./host
    exits 0 ./host
    contains stderr 'blkflow_announce is not exported'
    holds '[1,1]' '[.total.b1, (.losses | length)]'
}

# Like the release's, this one takes the modules before the preloaded one starts, and has no note.
test_a_linked_runtime_of_an_earlier_version() {
    cat >early.c <<'C'
extern char unit_tail;
static void take(void) { unit_tail = 1; }
__attribute__((section(".preinit_array"), used)) static void (*const start)(void) = take;
C
    build ends early.c
    is_incomplete 'an earlier version' ./ends
}

test_a_running_command_is_not_incomplete() {
    build_covered
    blkflow run -- sh -c './covered; blkflow-analyze --fail-under lines=100; cp blkflow.blkdb early.db'
    holds "'blkflow run' did not record its end" '.commands[].loss' early.db
    holds '[null]' '[.commands[].loss]' early.db blkflow.blkdb
    holds '[null]' '[.commands[].loss]' blkflow.blkdb early.db
}

test_a_supervisor_that_is_killed() {
    build_covered
    # shellcheck disable=SC2016 # the inner shell expands this
    exits 137 blkflow run -- sh -c './covered; kill -KILL $PPID; exec sleep 1000'
    exits 1 blkflow-analyze --fail-under lines=1 --count-failed
    contains stderr 'did not record its end'
}
