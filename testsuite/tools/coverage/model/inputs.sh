# shellcheck shell=bash
# ELF files and archives as inputs, and inputs that are damaged.
# shellcheck source=testsuite/tools/coverage/analyzer.bash
. "$SUITE/tools/coverage/analyzer.bash"

build_library() {
    echo 'int one(void) { return 1; }' >one.c
    echo 'int two(void) { return 2; }' >a_name_too_long_for_an_archive_header.c
    instrument -fPIC -c one.c a_name*.c
    printf odd >notes
    ar rcs lib.a one.o notes a_name*.o
}

test_code_that_never_ran() {
    build_library
    instrument -shared ./*.o -o lib.so
    echo 'int one(void); int main(void) { return one() - 1; }' >main.c
    instrument main.c lib.a -o prog
    record ./prog
    same "2/3 2/2" "$(total functions) $(total functions --only-run)"
    local file
    for file in lib.a lib.so a_name*.o; do
        same "2/3 1 0" "$(total functions . "$file" --only-run) $(of one .calls . "$file") $(of two .calls . "$file")"
    done
    same "0/2" "$(total lines prog)"
}

test_executable_without_a_section_table() {
    record_gcd
    # e_shoff, then e_shnum and e_shstrndx.
    dd if=/dev/zero of=gcd bs=1 seek=40 count=8 conv=notrunc status=none
    dd if=/dev/zero of=gcd bs=1 seek=60 count=4 conv=notrunc status=none
    same "0/14" "$(total lines gcd)"
}

test_files_of_other_kinds() {
    record_gcd
    : >empty
    refused "gcd.c" gcd.blkdb gcd.c
    refused "absent" gcd.blkdb absent
    exits 2 blkflow-analyze empty
    build_library
    ar rcsT thin.a one.o
    refused "thin.a: a thin archive" thin.a
}

test_cut_elf_files() {
    build_library
    local file size
    for file in one.o lib.a; do
        size=$(stat -c %s $file)
        for size in 10 70 $((size / 3)) $((size * 3 / 4)) $((size - 2)); do
            head -c "$size" $file >part
            refused "part: it" part
        done
    done
    head -c $(($(stat -c %s lib.a) - $(stat -c %s a_name*.o) - 60)) lib.a >part
    refused "part: it is cut short" part
}

test_note_from_a_later_version() {
    build_library
    patch_byte one.o "$(descriptor_offset one.o)" 99
    refused "one.o: its tables have version 99, and this blkflow reads versions 1 to 2" one.o
}

test_database_from_a_later_version() {
    record_gcd
    patch_byte gcd.blkdb 8 9
    refused "gcd.blkdb: database format version 9"
    contains stderr "reads versions 1 to 2"
}

test_damaged_table_fails_the_gate() {
    record_gcd
    build_library
    local offset
    offset=$(($(descriptor_offset one.o) + 90))
    patch_byte one.o $offset $(($(od -An -tu1 -j $offset -N 1 one.o) ^ 255))
    exits 0 blkflow-analyze gcd.blkdb one.o
    contains stderr "one.o: the table of one source file is damaged"
    contains stdout "13/14"
    exits 1 blkflow-analyze gcd.blkdb one.o --fail-under lines=0
    refused "no intact table is left" one.o
}

test_cut_database() {
    record_gcd
    record ./gcd 4 2 >/dev/null
    blkflow merge -o packed gcd.blkdb
    head -c -5 packed >part
    exits 0 blkflow-analyze part --format json
    contains stderr "warning: part"
    same 1 "$(jq '.runs | length' stdout)"
    exits 1 blkflow-analyze part --fail-under lines=0
}

# fuzz_under_sanitizers ROUNDS
fuzz_under_sanitizers() {
    local source sources=()
    for source in "$ROOT"/{plugin/common,tools/{base,output,data/{units,builds},coverage/*}}/*.c \
        "$ROOT"/tools/data/database/{tables,unit_files}.c; do
        grep -q ^EMBED "$source" || sources+=("$source")
    done
    link_sanitized fuzz "$HERE/fuzz.c" "${sources[@]}"
    sed -e '0~5s|$| // LCOV_EXCL_LINE|; 0~7s|$| // LCOV_EXCL_BR_START|; 0~9s|$| // LCOV_EXCL_BR_STOP|' \
        -e '0~4s|$| // BLKFLOW_EXCUSE all-uses true: why|' "$HERE/shapes.c" >shapes.c
    diff -u --label shapes.c --label shapes.c "$HERE/shapes.c" shapes.c >shapes.patch || true
    printf '%s\n' 'diff --git a/a.txt "b/b c.h"' 'rename from a.txt' 'rename to "b c.h"' 'GIT binary patch' \
        'diff --git a/s b/s' 'index 1..2 160000' 'Submodule t 1..2:' 'Binary files a/d.c and b/d.c differ' \
        'Only in b: e.c' 'Index: f.c' 'Cannot display: binary' >>shapes.patch
    instrument -fplugin-arg-blkflow-{level=paths,level=program,path-limit=100} -c shapes.c
    instrument -flto -c shapes.c -o unlinked.o
    ar rcs shapes.a shapes.o unlinked.o
    G_SLICE=always-malloc G_DEBUG=fatal-criticals ./fuzz shapes.o shapes.a shapes.patch "${FUZZ_ROUNDS:-$1}"
}

test_fuzz_under_sanitizers() {
    fuzz_under_sanitizers 700
}

test_long_fuzz_under_sanitizers() {
    fuzz_under_sanitizers 2000
}
