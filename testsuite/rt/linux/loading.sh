# shellcheck shell=bash
# Libraries, linkers, and the ways of getting the runtime into a program.
# shellcheck source=testsuite/rt/common.bash
. "$SUITE/rt/common.bash"

build_loader() {
    build loading -Wl,-z,now
    library libb.so b
    library libc2.so c
}

test_dlopen_and_dlclose_repeated() {
    build_loader
    record ./loading repeat
    holds '{"a3":1,"b.1":1,"b0":100,"b1":100,"b2":100,"c.1":1,"c0":50,"c1":50,"c2":50}' \
        '.runs[].counts'
    holds "[\"$PWD/loading\",\"$PWD/libb.so\",\"$PWD/libc2.so\"]" '.runs[].modules'
    (($(size_of loading.blkdb) < 100 * 1024))
}

test_a_library_that_stays_is_taken_once() {
    build_loader
    record ./loading twice
    holds '{"a3":1,"b.1":1,"b0":3,"b1":1,"b2":1,"c.1":1,"c0":1,"c1":1,"c2":1}' '.runs[].counts'
}

test_fork_after_dlclose() {
    build_loader
    record ./loading fork
    holds '{"c.1":1,"c0":1}' '.runs[1].counts'
    holds "[\"$PWD/loading\",\"$PWD/libc2.so\"]" '.runs[1].modules'
}

test_a_fault_in_a_library() {
    build_loader
    exits 132 record ./loading crash
    holds "$PWD/libb.so" '.runs[].fault_module'
    same crash "$(addr2line -fe libb.so "$(printf %x "$(jq '.runs[].fault_address' dump.json)")" |
        head -n 1)"
}

test_counts_from_before_the_constructors() {
    build_loader
    record ./loading ifunc
    holds '{"a3":1}' .total
}

test_a_database_that_is_removed_meanwhile() {
    build_loader
    exits 0 record ./loading lose
    same "blkflow: cannot record in $PWD/loading.blkdb: No such file or directory" "$(cat stderr)"
}

test_a_host_that_is_not_instrumented() {
    library libb.so b
    mkdir elsewhere
    "$CC" -x c -o host - <<'C'
#include <dlfcn.h>
#include <unistd.h>
int main(int argc, char **argv)
{
    return argc > 1 && (chdir("elsewhere") || !dlopen(argv[1], RTLD_NOW));
}
C
    record ./host
    [[ ! -e host.blkdb ]]
    record ./host ../libb.so
    holds "[\"$PWD/host\",[\"$PWD/libb.so\"],{\"b1\":1,\"b2\":1}]" \
        '.runs[] | [.program, .modules, .counts]' host.blkdb
}

# A program of two units and a library, whose destructors run after the program's.
test_each_linker_and_each_way_to_link() {
    library libb.so b
    build ends -c -fPIE -o ends.o
    build library -c -fPIE -DUNIT="'d'" -DFLAGS=4093 -Dwork=work2 -Dcrash=crash2 -o second.o
    local linker way flags own='"d1":1,"d2":1}' libraries=(-L. '-Wl,--no-as-needed,-rpath,.' -lb)
    for linker in bfd gold lld mold; do
        skip_without "ld.$linker"
        flags=(-fuse-ld="$linker" '-Wl,--gc-sections' ends.o second.o -L"$BUILD/lib" -o ends)
        for way in -pie -no-pie; do
            "$CC" "$way" "${flags[@]}" "${libraries[@]}"
            BLKFLOW_DB=$linker$way.1.db record ./ends handlers
            "$CC" "$way" "${flags[@]}" "$BUILD/lib/librtblk.a" "${libraries[@]}"
            env -i BLKFLOW_DB="$linker$way.2.db" ./ends handlers
            BLKFLOW_DB=$linker$way.3.db record ./ends handlers
            for database in "$linker$way".?.db; do
                holds '["finished",{"a0":1,"a1":1,"a2":1,"b1":1,"b2":1,'"$own]" \
                    '.runs[] | [.state, .counts]' "$database"
            done
        done
        "$CC" -static "${flags[@]}" -lrtblk -lrtblk
        BLKFLOW_DB=$linker.db ./ends handlers
        holds '["finished",{"a0":1,"a1":1,"a2":1,'"$own]" '.runs[] | [.state, .counts]' "$linker.db"
    done
}

test_a_library_that_brings_its_own_runtime() {
    build loading
    library libc2.so c
    local runtime
    for runtime in librtblk.a librtblk.so; do
        library libb.so b -Wl,--no-as-needed,-rpath,"$BUILD/lib" "$BUILD/lib/$runtime"
        BLKFLOW_DB=$runtime.db ./loading twice
        holds '[3,1,1]' '.total | [.b0, .b1, .b2]' "$runtime.db"
    done
}

test_a_linked_runtime_serves_dlopen_if_it_is_exported() {
    build loading "$BUILD/lib/librtblk.a" -Wl,--export-dynamic-symbol=blkflow_announce
    library libb.so b
    library libc2.so c
    ./loading twice
    holds '[3,1,1,1]' '.runs[].counts | [.b0, .b2, .c0, .c2]'
}

test_started_through_the_loader() {
    build ends
    record "$(readelf -p .interp ends | grep -o '/.*')" ./ends
    holds "$PWD/ends" '.runs[].program' ends.blkdb
}

test_counters_without_whole_pages_are_refused() {
    build ends -DTAIL_ALIGNMENT=8
    exits 0 record ./ends
    same "blkflow: cannot record ./ends: the linker did not give its counters whole pages" \
        "$(cat stderr)"
}

test_a_note_of_a_later_version_is_refused() {
    build ends -DVERSION=3
    exits 0 record ./ends
    same "blkflow: cannot record ./ends: compiled by another version of blkflow" "$(cat stderr)"
}

test_sanitizers() {
    build ends -fsanitize=address
    blkflow run -- ./ends handlers
    build ends -fsanitize=address "$BUILD/lib/librtblk.a"
    ./ends handlers
    holds '{"a0":2,"a1":2,"a2":2}' .total
}

test_the_header_tells_whether_a_program_is_recorded() {
    echo 'int main(void) { return blkflow_recording(); }' >ask.c
    local flags
    for flags in '-std=c89 -pedantic' '-O2 -fno-pie -no-pie' '-x c++'; do
        build library -c -fPIC
        # shellcheck disable=SC2086 # several flags
        "$CC" -Wall -Wextra -Werror -include "$BUILD/include/blkflow.h" library $flags ask.c -o ask
        exits 0 ./ask
        exits 1 record ./ask
        BLKFLOW_DB=missing/db exits 0 record ./ask
    done
    "$CC" -include "$BUILD/include/blkflow.h" library ask.c "$BUILD/lib/librtblk.a" -o ask
    exits 1 record ./ask
}
