# shellcheck shell=bash
# The runtime changes nothing that the program can see, also when it cannot record.
# shellcheck source=testsuite/rt/common.bash
. "$SUITE/rt/common.bash"

# as_usual MESSAGE COMMAND...: the command runs ./guest, which behaves as it does without the
# runtime, and standard error gets just MESSAGE.
as_usual() {
    exits 5 ./guest
    contains stdout '0 allocations, 0 mocks'
    mv stdout expected
    exits 5 "${@:2}"
    same "$(cat expected)" "$(cat stdout)"
    same "$1" "$(cat stderr)"
}

refused() {
    BLKFLOW_DB=$1 as_usual "blkflow: cannot record in $PWD/$1: $2" record ./guest
}

test_without_the_runtime_nothing_is_written() {
    build guest
    exits 5 ./guest
    same 'guest stderr stdout' "$(echo *)"
}

test_the_program_sees_no_difference() {
    build guest
    as_usual '' record ./guest
    holds '[2,{"a0":1}]' '[(.runs | length), .total]'
}

test_a_path_that_cannot_be_written() {
    build guest
    refused missing/guest.blkdb 'No such file or directory'
    mkdir folder
    refused folder 'Is a directory'
    mkfifo pipe
    refused pipe 'not a regular file'
}

test_a_file_that_is_no_database_is_left_alone() {
    build guest
    local file
    echo x >short
    cp guest long
    for file in short long; do
        cp "$file" before
        refused "$file" 'not a blkflow database'
        cmp "$file" before
    done
}

test_a_later_or_cut_database_is_left_alone() {
    build guest
    exits 5 record ./guest
    head -c -1 guest.blkdb >cut.db
    cp guest.blkdb later.db
    printf '\3' | dd of=later.db bs=1 seek=8 conv=notrunc status=none
    cat cut.db later.db >before
    refused later.db 'written by another version of blkflow'
    refused cut.db "cut short or damaged; 'blkflow merge' can save its intact runs"
    cat cut.db later.db | cmp - before
}

# limited BYTES COMMAND...
limited() {
    prlimit --fsize="$1" env LD_PRELOAD="$BUILD/lib/librtblk.so" "${@:2}"
}

test_a_file_size_limit() {
    build guest
    exits 5 record ./guest
    as_usual "blkflow: cannot record in $PWD/guest.blkdb: File too large" limited 2000 ./guest
    holds '{"a0":1}' .total
}

# Whichever write is the first to fail, the run is either there in full or reported as lost.
test_each_write_fails_in_turn() {
    build ends
    build ends -DUNIT="'b'" -DTABLE_SIZE=3000 -DCOUNTERS=1000 -o second
    BLKFLOW_DB=earlier.db record ./ends
    local start limit lost=0 kept=0
    start=$(size_of earlier.db)
    for ((limit = start; limit < start + 22000; limit += 701)); do
        cp earlier.db test.db
        BLKFLOW_DB=test.db exits 0 limited "$limit" ./second
        if [[ -s stderr ]]; then
            same "blkflow: cannot record in $PWD/test.db: File too large" "$(cat stderr)"
            holds '[1,null]' '.total | [.a0, .b0]' test.db
            lost=$((lost + 1))
        else
            holds '[1,1]' '.total | [.a0, .b0]' test.db
            kept=$((kept + 1))
        fi
    done
    ((lost > 0 && kept > 0))
}

# Needs a mount namespace, which a container may withhold; the size limit above then stands in.
test_a_full_disk() {
    mkdir disk
    unshare -rm mount -t tmpfs none disk || skip 'it needs a mount namespace'
    build ends
    build ends -DUNIT="'b'" -DCOUNTERS=100000 -o large
    # shellcheck disable=SC2016 # the inner shell expands these
    BLKFLOW_DB=disk/db exits 0 unshare -rm bash -ec 'mount -t tmpfs -o size=256k none disk
        for program in ends large ends; do LD_PRELOAD=$1 "./$program"; done
        cp disk/db full.blkdb' - "$BUILD/lib/librtblk.so"
    same "blkflow: cannot record in $PWD/disk/db: No space left on device" "$(cat stderr)"
    holds '{"a.2":1,"a0":2}' .total
}

test_writes_to_closed_descriptors_fail() {
    build processes
    record ./processes closed
    blkflow run --keep-output -- ./processes nothing <&- >&- 2>&-
    blkflow merge -o blkflow.blkdb blkflow.blkdb processes.blkdb <&- >&- 2>&-
    holds '{"a0":2,"a1":200}' .total blkflow.blkdb
    exits 1 grep 'a line for' processes.blkdb
}

# trace_plain LIBRARY THREADS: runs a program without probes that starts so many threads, one after
# another, and then forks. Writes the calls of each, in the order of their starts, to LIBRARY.0 and on.
trace_plain() {
    [[ -e plain ]] || "$CC" -D_GNU_SOURCE -pthread -xc - -o plain <<'C'
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>
static void *idle(void *data) { return data; }
int main(int argc, char **argv)
{
    pthread_t t;
    signal(SIGSEGV, SIG_DFL);
    for (int left = atoi(argv[1]); left > 0; left--)
        for (pthread_create(&t, 0, idle, 0); pthread_tryjoin_np(t, 0) != 0;) {}
    fork();
}
C
    local first id number=0
    rm -f calls.*
    strace -ff -o calls -E BLKFLOW_DB=/db -E LD_PRELOAD="$1" ./plain "$2"
    first=$(grep -l ^execve calls.*)
    for id in "${first#calls.}" $(sed -nE 's/^clone3?\(.* = ([0-9]+)$/\1/p' "$first"); do
        grep -oE '^\w+' "calls.$id" | grep -vx 'mmap\|mprotect' >"${1##*/}.$number"
        number=$((number + 1))
    done
}

test_a_program_without_probes_makes_no_further_system_call() {
    needs strace
    "$CC" -shared -xc - -o empty.so <<<''
    trace_plain "$PWD/empty.so" 0
    trace_plain "$BUILD/lib/librtblk.so" 0
    same "$(cat empty.so.0)" "$(cat librtblk.so.0)"
    same "$(cat empty.so.1)" "$(cat librtblk.so.1)"
}

# adds NUMBER CALLS: that thread makes its own calls in their order, and beyond them just these.
adds() {
    diff --minimal "empty.so.$1" "librtblk.so.$1" >difference || true
    exits 1 grep '^<' difference
    same "$2" "$(sed -n 's/^> //p' difference | sort | uniq -c | xargs)" "the calls of thread $1"
}

# A thread gets its base at once, since a library with probes may come. Its creator blocks signals,
# and both unblock them. Four areas are made, each under the lock, which blocks and unblocks them too,
# after a look at the stack's limit and at one address. Robust lists are tried once. A fork takes the
# lock, and notes which process is the parent.
test_threads_without_probes_make_only_the_calls_for_their_bases() {
    needs strace
    grep -qw fsgsbase /proc/cpuinfo || [[ $(uname -m) != x86_64 ]] || skip 'a base takes system calls here'
    local thread threads=6 areas=4
    "$CC" -shared -xc - -o empty.so <<<''
    trace_plain "$PWD/empty.so" $threads
    trace_plain "$BUILD/lib/librtblk.so" $threads
    adds 0 "1 getpid $areas munmap $areas prlimit64 $((2 * (threads + areas + 1))) rt_sigprocmask 1 set_robust_list"
    for ((thread = 1; thread <= threads + 1; thread++)); do
        adds $thread '1 rt_sigprocmask'
    done
}

test_the_message_raises_no_signal() {
    build ends
    mkfifo pipe
    # shellcheck disable=SC2094 # a pipe whose reader goes away
    exec 3<>pipe 4>pipe 3<&-
    BLKFLOW_DB=missing/db record ./ends 2>&4
    limited 0 ./ends 2>log
    [[ ! -s log ]]
}

test_the_libraries_export_and_need_little() {
    same "$(echo _dl_allocate_tls{,_init} arch_prctl blkflow_announce \
        blkflow_runtime_{recording,test_begin,test_end,test_is_selected} \
        clone gnu_get_libc_release prctl pthread_create syscall thrd_create)" \
        "$(nm -g --defined-only -j "$BUILD/lib/librtblk.a" | xargs)"
    same libc.so.6 "$(objdump -p "$BUILD/lib/librtblk.so" | awk '$1 == "NEEDED" { print $2 }')"
}
