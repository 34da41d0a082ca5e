# shellcheck shell=bash
# The recipes of doc/projects.md. Each project has two tests of the reports' sample, and knows
# nothing of blkflow: `low` runs 6 of its 9 lines, and `high` 7.

# shellcheck source=testsuite/tools/coverage/reports/common.bash
. "$SUITE/tools/coverage/reports/common.bash"
# shellcheck source=testsuite/real/programs.bash
. "$SUITE/real/programs.bash"

start_project() {
    cp "$SUITE/tools/coverage/reports/sample.c" .
    export BLKFLOW_CC=$CC BLKFLOW_CXX=$CXX PKG_CONFIG_PATH=$BUILD/lib/pkgconfig
}

# has_tests LOW HIGH ARGS...
has_tests() {
    same "$2|$1" "$(query '[.runs[].test] | unique_by(.) | sort_by(test("low| 1")) | join("|")' "${@:3}")"
    same '6/9 7/9' "$(total lines --test "$1" "${@:3}") $(total lines --test "$2" "${@:3}")"
}

test_make() {
    start_project
    printf 'sample:\ntest: low high\nlow:\n\t./sample 1\nhigh:\n\t./sample 7\n' >Makefile
    make -s CC='blkflow cc'
    blkflow run --name-tests -- make -s test
    has_tests 'sample 1' 'sample 7'
    rm blkflow.blkdb
    # shellcheck disable=SC2016 # make expands it
    blkflow run -- make -s test BLKFLOW_TEST='$@'
    has_tests low high
}

test_autotools() {
    start_project
    printf '%s\n' 'AC_INIT([sample], [1])' 'AM_INIT_AUTOMAKE([foreign])' AC_PROG_CC 'AC_CONFIG_FILES([Makefile])' \
        AC_OUTPUT >configure.ac
    printf '%s\n' 'bin_PROGRAMS = sample' 'TESTS = low.test high.test' >Makefile.am
    printf '#!/bin/sh\n./sample 1\n' >low.test
    printf '#!/bin/sh\n./sample 7\n' >high.test
    chmod +x ./*.test
    autoreconf -i >log 2>&1
    mkdir build
    cd build || exit
    ../configure CC='blkflow cc' >log
    # shellcheck disable=SC2016 # make expands it
    blkflow run -- make -j2 check BLKFLOW_TEST='$(@:.log=)' >log
    has_tests low high
}

test_cmake_with_no_edit() {
    start_project
    mkdir tests
    printf '%s\n' 'cmake_minimum_required(VERSION 3.5)' 'cmake_policy(SET CMP0110 NEW)' 'project(sample C)' 'enable_testing()' \
        'add_executable(sample sample.c)' 'add_test(NAME low COMMAND sample 1)' 'add_subdirectory(tests)' >CMakeLists.txt
    cat >tests/CMakeLists.txt <<'END'
add_test(NAME "high; \"a\"" COMMAND sample 7)
add_test(NAME words COMMAND sh -c "test $# = 2 && test \"$2\" = \"a$<SEMICOLON>b\"" sh "" "a$<SEMICOLON>b")
add_test(NAME fails COMMAND false)
set_tests_properties(fails PROPERTIES WILL_FAIL ON)
END
    cmake -B build -DCMAKE_PROJECT_INCLUDE="$(pkg-config --variable=cmake blkflow)" -DBLKFLOW_LEVEL=paths,program >log
    cmake --build build -t blkflow-test >log
    cmake --build build -t blkflow-test >log
    same true "$(query '.totals | ."prime-paths" != null and ."all-call-uses" != null' build)" 'whether the level holds'
    has_tests low 'high; "a"' build
    same 2 "$(query '.runs | length' build)"
}

test_cmake_tests_are_repeated_as_ctest_runs_them() {
    start_project
    cat >CMakeLists.txt <<'END'
cmake_minimum_required(VERSION 3.19)
project(sample C)
enable_testing()
add_executable(sample sample.c)
add_test(NAME variables COMMAND sh -c "$<TARGET_FILE:sample> $A && test \"$B $C\" = 'x y z'")
set_tests_properties(variables PROPERTIES ENVIRONMENT "A=7;B=x y" ENVIRONMENT_MODIFICATION C=set:z)
add_test(NAME inverted COMMAND sh -c "$<TARGET_FILE:sample> 7; false")
set_tests_properties(inverted PROPERTIES WILL_FAIL ON)
add_test(NAME matched COMMAND sh -c "$<TARGET_FILE:sample> 1; echo fine")
set_tests_properties(matched PROPERTIES PASS_REGULAR_EXPRESSION "fi[n]e;other")
add_test(NAME prepared COMMAND sample 7)
set_tests_properties(prepared PROPERTIES FIXTURES_REQUIRED stage WILL_FAIL OFF)
END
    cmake -B build -DCMAKE_PROJECT_INCLUDE="$(pkg-config --variable=cmake blkflow)" >log
    cmake --build build -t blkflow-test >log
    verdicts() {
        blkflow tests build --format json | jq -r '[.tests[] | "\(.name):\(.verdict)"] | join(" ")'
    }
    same 'inverted:passed matched:passed prepared:passed variables:passed' "$(verdicts)"
    same '' "$(blkflow select build/blkflow.blkdb)"
    echo '__attribute__((constructor)) static void early(void) {}' >>sample.c
    cmake --build build >log
    cp build/blkflow.blkdb baseline
    exits 0 blkflow select build/blkflow.blkdb --run
    contains stderr '0 tests failed out of 4'
    mv baseline build/blkflow.blkdb
    ctest --test-dir build -R "$(blkflow select build/blkflow.blkdb --carry --format ctest)" >log
    contains log '0 tests failed out of 4'
    same 'inverted:passed matched:passed prepared:passed variables:passed' "$(verdicts)"
}

test_cmake_package() {
    start_project
    printf '%s\n' 'cmake_minimum_required(VERSION 3.19)' 'project(sample C)' 'find_package(blkflow REQUIRED)' 'enable_testing()' \
        'add_executable(sample sample.c)' 'target_link_libraries(sample blkflow::instrument blkflow::runtime -static)' \
        'add_test(NAME low COMMAND sample 1)' 'add_test(NAME high COMMAND sample 7)' 'blkflow_record_tests()' >CMakeLists.txt
    cmake -B build -G Ninja -DCMAKE_PREFIX_PATH="$BUILD" >log
    cmake --build build >log
    ctest --test-dir build -j2 >log
    has_tests low high build
    blkflow run -- ctest --test-dir build >log
    has_tests low high
}

test_meson() {
    start_project
    printf '%s\n' "project('sample', 'c')" "sample = executable('sample', 'sample.c')" \
        "test('low', sample, args: ['1'])" "test('high', find_program('sh'), args: ['-c', '\"\$0\" \$N', sample], env: ['N=7'])" \
        "test('other', find_program('sh'), args: ['-c', '\"\$0\" \$N', sample], env: ['N=2'])" >meson.build
    CC='blkflow cc' meson setup build >log
    meson test -C build --wrapper "blkflow run --meson '$PWD/build' --" low high >log
    has_tests low high build
    echo '__attribute__((constructor)) static void early(void) {}' >>sample.c
    meson compile -C build >log
    exits 0 blkflow select build/blkflow.blkdb --run
    same 'high low other' "$(query '[.runs[].test] | sort | join(" ")' build)"
    same '6/9 7/9' "$(total lines --test low build) $(total lines --test high build)"
    exits 2 blkflow run --meson nowhere -- true
}

test_shards_with_gnu_parallel() {
    start_project
    blkflow cc sample.c -o sample
    printf '%s\n' 1 2 3 4 5 6 7 8 >inputs
    HOME=$PWD parallel --will-cite -j3 blkflow run --db 'shard-{%}.blkdb' --test 'input-{}' -- ./sample '{}' :::: inputs
    same 3 "$(find . -name 'shard-*.blkdb' | wc -l)"
    blkflow merge -o all.blkdb shard-*.blkdb
    same '5:8 6:8 7:3 8:8' "$(line_counts clamp all.blkdb)"
    same 8 "$(query '[.runs[].test] | unique | length' all.blkdb)"
}

# Each cell has its own checkout and options, and the report is made in a third place.
test_shards_of_a_matrix() {
    local cell
    export BLKFLOW_CC=$CC
    for cell in O0:1 O2:7; do
        mkdir -p "runner-${cell%:*}/build-${cell%:*}"
        cp "$SUITE/tools/coverage/reports/sample.c" "runner-${cell%:*}"
        (cd "runner-${cell%:*}" && blkflow cc "-${cell%:*}" -ffile-prefix-map="$PWD"=. sample.c -o "build-${cell%:*}/sample" &&
            blkflow run --db "../${cell%:*}.blkdb" -- "build-${cell%:*}/sample" "${cell#*:}")
    done
    rm -r runner-*
    cp "$SUITE/tools/coverage/reports/sample.c" .
    blkflow merge -o all.blkdb O?.blkdb
    same '2/3 7/9 3/4' "$(figures all.blkdb 2>stderr)"
    same '' "$(cat stderr)"
}

test_zlib_in_three_commands() {
    start_project
    cp -r "$(gcc_source zlib)" zlib
    cmake -S zlib -B build -DCMAKE_PROJECT_INCLUDE="$(pkg-config --variable=cmake blkflow)" >log 2>&1
    cmake --build build -j2 -t blkflow-test >log
    blkflow-analyze build --format html --fail-under lines=50
    contains blkflow-html/index.html deflate.c
    same 'example example64' "$(query '[.runs[].test] | sort | join(" ")' build)"
    exits 1 blkflow-analyze build --fail-under lines=90
}
