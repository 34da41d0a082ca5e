# shellcheck shell=bash
# Linux on 32 bits, and with musl. `blkflow cc` builds and links the runtime for each.
# shellcheck source=testsuite/rt/common.bash
. "$SUITE/rt/common.bash"
# shellcheck source=testsuite/rt/linux/threads.bash
. "$SUITE/rt/linux/threads.bash"

ARM=arm-linux-gnueabihf

# Each of these chooses a target: its compiler, the blkflow that has a plugin for that, and `qemu`.
TOOL=blkflow qemu=()

for_i386() {
    [[ $(uname -m) == x86_64 ]] || skip 'it needs x86-64'
    needs libc6-dev-i386 "lib32gcc-$("$CC" -dumpversion)-dev"
    export BLKFLOW_CC="$CC -m32"
}

for_musl() {
    needs musl-tools
    export BLKFLOW_CC=musl-gcc REALGCC=$CC
}

for_arm() {
    needs qemu-user "gcc-$ARM" "gcc-$("$CC" -dumpversion)-plugin-dev-$ARM" libc6-dev-armhf-cross
    local build=${ARM_BUILD:-$BUILD/$ARM}
    mkdir -p "$build/bin"
    flock "$build" make -s -C "$ROOT" -j"$(nproc)" BUILD="$build" TARGET_CC=$ARM-gcc CXXFLAGS=-O0 \
        plugin runtime
    flock "$build" install -C "$BUILD/bin/blkflow" "$build/bin"
    TOOL=$build/bin/blkflow qemu=(qemu-arm -L "/usr/$ARM")
    export BLKFLOW_CC=$ARM-gcc EMULATOR=qemu-arm
}

# with_musl_of ARCHITECTURE FOLDER LINKER_FLAGS: Debian's packages for it, unpacked here. MUSL32 may name a place
# where they are already.
with_musl_of() {
    local root=${MUSL32:-$PWD/musl} options=(-qq -o "APT::Architectures::=$1"
        -o Dir::State::Lists="$PWD/lists" -o Dir::Cache="$PWD/lists" -o APT::Sandbox::User=root)
    if [[ ! -d $root/usr/lib/$2 ]]; then
        mkdir -p lists/partial
        apt-get "${options[@]}" update || skip "cannot list the packages for $1"
        apt-get "${options[@]}" download musl{,-dev}:"$1" || skip "cannot get musl for $1"
        printf '%s\n' ./musl*.deb | xargs -I{} dpkg -x {} "$root"
    fi
    sed -e "s,/usr/,$root/usr/,g" -e "s,-dynamic-linker ,$3 -L$root/lib/$2 &$root," \
        "$root/usr/lib/$2/musl-gcc.specs" >musl.specs
    BLKFLOW_CC+=" -specs=$PWD/musl.specs"
}

# compile NAME FLAG...: of this folder. The tests themselves include the kernel's headers.
compile() {
    local headers=(-idirafter "/usr/include/$("$CC" -print-multiarch)" -idirafter /usr/include)
    [[ ! ${EMULATOR:-} ]] || headers=()
    "$TOOL" cc -D_GNU_SOURCE -I"$ROOT" -g "$HERE/$1.c" -o "$1" "${@:2}" "${headers[@]}" 2>stderr ||
        fail "$(cat stderr)"
}

recorded() {
    blkflow run -- "${qemu[@]}" "$@"
}

counts_threads() {
    local scenario
    compile threads "$@"
    for scenario in many iso nested destructors signals forks inner_tests; do
        is_exact step recorded ./threads $scenario
        same '' "$(cat stderr)"
    done
    same '900000 exact,3 exact,1800000 exact,0 exact' \
        "$(for test in begins 'goes on' reuses rests; do calls_of step --test "$test"; done | paste -sd,)"
    rm db
    exits 139 recorded ./threads null_call
    same '7 exact' "$(calls_of step)"
}

counts_processes() {
    compile targets "$@"
    is_exact hit recorded ./targets crowd
    holds '[21,20]' '[(.runs | length), ([.runs[] | select(.state == "cut off")] | length)]' db
    is_exact hit recorded ./targets turns
    (($(size_of db) < 1 << 20)) || fail "the seats were not reused: $(size_of db) bytes"
    holds true '[.runs[] | .state == "finished" and (.threaded | not) and .duration_ns > 0 and
        (.start_ns / 1e9 - now | fabs) < 600] | all' db
    is_exact hit recorded ./targets interrupted
    is_marked hit recorded ./targets cloned
}

# No `blkflow run` is there, as on a device.
counts_crashes() {
    local how status signal
    while read -r how status signal; do
        rm -f db
        exits "$status" "${qemu[@]}" ./targets "$how"
        same '3 exact' "$(calls_of hit)"
        holds "[\"cut off\",$signal]" '.runs[] | [.state, .signal]' db
        # From another IPC namespace, as from another machine, only the kernel's mark tells of the end.
        [[ ${EMULATOR:-} ]] || ! unshare -ri true ||
            same 'cut off' "$(unshare -ri "$BUILD/obj/testsuite-dump" db | jq -r '.runs[].state')"
    done <<<$'aborts 134 6\nkilled 137 0\nfault 139 11'
    blkflow-analyze db >report
    contains report "targets.c:$(grep -n '/\* here' "$HERE/targets.c" | cut -d: -f1)"
}

counts_libraries() {
    echo 'int work(int n) { __asm__ volatile(""); return n; }' | "$TOOL" cc -shared -fPIC -xc - -o libwork.so
    is_exact work recorded ./threads loading ./libwork.so
}

# The example has the same figures as on the host, and the two databases add up.
merges_with_the_host() {
    local options=(-fplugin-arg-blkflow-level=paths -fplugin-arg-blkflow-trace "$SUITE/examples/gcd.c")
    BLKFLOW_CC=$CC blkflow cc "${options[@]}" -o here
    "$TOOL" cc "${options[@]}" -o there
    BLKFLOW_DB=here.db blkflow run --test host -- ./here 12 18
    BLKFLOW_DB=there.db blkflow run --test target -- "${qemu[@]}" ./there 12 18
    same "$(query .totals here.db)" "$(query .totals there.db)"
    same "$(blkflow trace here.db | grep gcd)" "$(blkflow trace there.db | grep gcd)"
    blkflow merge -o db here.db there.db
    same '2 exact' "$(calls_of gcd)"
    same "$(query .totals here.db)" "$(query .totals db)"
}

holds_all() {
    counts_threads -O2
    counts_libraries
    counts_processes -O2
    counts_crashes
    merges_with_the_host
    counts_threads -O0 -static
    counts_processes -O0 -static
    counts_crashes
}

test_long_i386() {
    for_i386
    holds_all
    exits 1 blkflow cc -fplugin-arg-blkflow-level=program "$SUITE/examples/gcd.c"
    contains stderr 'needs a 64-bit target'
    exits 2 blkflow cc -march=i486 "$SUITE/examples/gcd.c"
    contains stderr 'needs atomic instructions of 64 bits'
}

test_long_musl() {
    for_musl
    holds_all
}

test_long_musl_on_i386() {
    for_i386
    with_musl_of i386 i386-linux-musl '-m elf_i386'
    holds_all
}

test_long_arm() {
    for_arm
    holds_all
    BLKFLOW_CC+=' -marm'
    counts_processes -Os
}

test_long_musl_on_arm() {
    for_arm
    with_musl_of armhf arm-linux-musleabihf ''
    holds_all
}

test_long_threads_that_musl_starts() {
    for_musl
    compile threads -DNOTIFIED
    is_marked step recorded ./threads timers
    compile threads -DNOTIFIED -static
    is_exact step recorded ./threads timers
    is_exact step recorded ./threads asynchronous
}

test_long_musl_loses_areas_and_libraries_aloud() {
    for_musl
    compile threads
    counts_libraries
    is_marked step recorded ./threads no_access
    ! grep -qw fsgsbase /proc/cpuinfo || is_marked work recorded ./threads no_addresses ./libwork.so
    echo 'void *dlopen(const char *, int); int main(void) { return !dlopen("./libwork.so", 2); }' >host.c
    musl-gcc host.c "$(blkflow runtime -- musl-gcc)" -o host
    BLKFLOW_DB='' is_incomplete 'blkflow_announce is not exported' ./host
}

test_long_level_program_with_musl() {
    for_musl
    local options=(-O2 -fplugin-arg-blkflow-level=program "$SUITE/examples/tank.c") flag
    BLKFLOW_CC=$CC blkflow cc "${options[@]}" -o tank
    BLKFLOW_DB=host.db exits 6 blkflow run -- ./tank
    for flag in -pie -static; do
        blkflow cc "${options[@]}" $flag -o tank
        BLKFLOW_DB=$flag.db exits 6 blkflow run -- ./tank
        same "$(query .totals host.db)" "$(query .totals ./$flag.db)"
    done
}

test_long_programs_of_all_targets_start_one_another() {
    compile targets -o native
    (for_i386 && compile targets -o narrow)
    (for_musl && compile targets -o musl)
    exits 0 blkflow run --test chain -- ./musl becomes ./narrow becomes ./native becomes \
        /usr/bin/env -i ./musl becomes /usr/bin/env -i ./narrow turns
    same '' "$(cat stderr)"
    same '112 exact' "$(calls_of hit --test chain)"
}

test_long_a_test_under_qemu_is_always_selected() {
    for_arm
    "$TOOL" cc "$SUITE/examples/gcd.c" -o gcd
    blkflow run --test emulated -- "${qemu[@]}" ./gcd 12 18
    exits 0 blkflow select db gcd --why
    contains stderr 'emulated: runs an emulator'
}

test_long_links_at_once_share_one_runtime() {
    for_i386
    export XDG_CACHE_HOME=$PWD/cache
    blkflow cc -c "$SUITE/examples/gcd.c"
    blkflow cc -v 2>/dev/null
    echo 'int f(void);' >header.h
    blkflow cc header.h
    [[ ! -e cache ]]
    printf '%s\n' a b c | xargs -P3 -n1 blkflow cc gcd.o -o
    same "$(echo "$PWD"/cache/blkflow/runtime/*/*)" "$(blkflow runtime -- "$CC" -m32)"
    XDG_CACHE_HOME=$PWD/gcd.o exits 2 blkflow cc gcd.o
    contains stderr XDG_CACHE_HOME
}

test_the_runtime_of_the_host_is_the_installed_one() {
    same "$(realpath "$BUILD/lib/librtblk.a")" "$(blkflow runtime -- "$CC")"
    exits 2 blkflow runtime
    exits 2 blkflow runtime -- no-such-compiler
}
