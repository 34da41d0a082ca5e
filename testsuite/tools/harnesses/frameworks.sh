# shellcheck shell=bash
# `blkflow select --run` with frameworks that run their cases in one process, or fork for each.

# shellcheck source=testsuite/tools/regression/outside.bash
. "$SUITE/tools/regression/outside.bash"
# shellcheck source=testsuite/tools/coverage/reports/consumers.bash
. "$SUITE/tools/coverage/reports/consumers.bash"

# build_unit FRAMEWORK RESULT ARGUMENT...: each case prints its number, and wants 1 from its function.
# The arguments give the compiler the framework.
build_unit() {
    local compiler=$CC
    [[ ! -e cases.cc ]] || compiler=$CXX
    printf 'int puts(const char *);\nint one(void) { puts("ran 1"); return 1; }\n' >code.c
    printf 'int two(void) { puts("ran 2"); return %s; }\n' "$2" >>code.c
    printf 'int three(void) { puts("ran 3"); return 1; }\n' >>code.c
    instrument -c code.c
    [[ -e cases.o ]] || CC=$compiler instrument -idirafter "$BUILD/include" -include "blkflow_$1.h" -c cases.c*
    "$compiler" cases.o code.o "${@:3}" -o unit
}

figures_of() {
    blkflow-analyze "$1" --format json --by test | jq -c '.totals, .functions[], (.tests[] | del(.seconds))'
}

# repeats_second FRAMEWORK NAME ARGUMENT...
repeats_second() {
    local result
    build_unit "$1" 1 "${@:3}"
    records unit ./unit
    chooses ''
    for result in 2 1; do
        build_unit "$1" $result "${@:3}"
        repeats $((result - 1)) "$2"
        same 'ran 2' "$(grep -o 'ran [0-9]' stderr | sort -u)"
        rm -f full
        blkflow run --db full --test unit -- ./unit >log 2>&1 || true
        same "$(figures_of full)" "$(figures_of db)"
    done
}

test_cmocka() {
    needs libcmocka-dev
    cat >cases.c <<'END'
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <cmocka.h>
int one(void), two(void), three(void);
static void a(void **state) { assert_int_equal(one(), 1); }
static void b(void **state) { assert_int_equal(two(), 1); }
static void c(void **state) { assert_int_equal(three(), 1); }
int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(a), cmocka_unit_test(b), cmocka_unit_test(c)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
END
    repeats_second cmocka b -lcmocka
    printf 'a\0' >only
    BLKFLOW_ONLY=$PWD/only records unit ./unit
    same 'a:passed b:passed c:passed' "$(verdicts)"
}

test_check() {
    needs check
    cat >cases.c <<'END'
#include <check.h>
#include <stdio.h>
int one(void), two(void), three(void);
START_TEST(a) { ck_assert(one() == 1); } END_TEST
START_TEST(b) { ck_assert(two() == 1); } END_TEST
START_TEST(c) { ck_assert(three() == 1); } END_TEST
int main(void)
{
    Suite *suite = suite_create("all");
    TCase *cases = tcase_create("core");
    setbuf(stdout, NULL);
    tcase_add_test(cases, a);
    tcase_add_test(cases, b);
    tcase_add_test(cases, c);
    suite_add_tcase(suite, cases);
    SRunner *runner = srunner_create(suite);
    srunner_run_all(runner, CK_NORMAL);
    return srunner_ntests_failed(runner);
}
END
    read -ra libraries < <(pkg-config --libs check)
    repeats_second check all:core:b "${libraries[@]}"
}

test_criterion() {
    needs libcriterion-dev
    cat >cases.c <<'END'
#include <criterion/criterion.h>
int one(void), two(void), three(void);
Test(all, a) { cr_assert(one() == 1); }
Test(all, b) { cr_assert(two() == 1); }
Test(all, c) { cr_assert(three() == 1); }
END
    repeats_second criterion all/b -lcriterion
}

test_unity() {
    local unity=$CONSUMERS/cjson/tests/unity/src
    need_consumer cjson
    cat >cases.c <<END
#include "$unity/unity.h"
int one(void), two(void), three(void);
static void a(void) { TEST_ASSERT(one() == 1); }
static void b(void) { TEST_ASSERT(two() == 1); }
static void c(void) { TEST_ASSERT(three() == 1); }
int main(void)
{
    UNITY_BEGIN();
    RUN_TEST(a);
    RUN_TEST(b);
    RUN_TEST(c);
    return UNITY_END();
}
END
    "$CC" -idirafter "$BUILD/include" -include blkflow_unity.h -c "$unity/unity.c"
    repeats_second unity cases.c:b unity.o
}

# with_test_cases FRAMEWORK HEADER MACRO ARGUMENT...: with MACRO, the header defines `main`.
with_test_cases() {
    printf '#include <%s>\n' "$2" | tee main.cc >cases.cc
    cat >>cases.cc <<'END'
extern "C" int one(), two(), three();
TEST_CASE("a") { CHECK(one() == 1); }
TEST_CASE("b") { CHECK(two() == 1); }
TEST_CASE("c") { CHECK(three() == 1); }
END
    "$CXX" -idirafter "$BUILD/include" -include "blkflow_$1.h" "-D$3" -c main.cc
    repeats_second "$1" b main.o "${@:4}"
}

test_doctest() {
    needs doctest-dev
    with_test_cases doctest doctest/doctest.h DOCTEST_CONFIG_IMPLEMENT_WITH_MAIN
}

test_long_catch2() {
    needs catch2
    if [[ -e /usr/include/catch2/catch.hpp ]]; then
        with_test_cases catch2 catch2/catch.hpp CATCH_CONFIG_MAIN
    else
        with_test_cases catch2 catch2/catch_test_macros.hpp UNUSED -lCatch2Main -lCatch2
    fi
}

test_cpputest() {
    needs libcpputest-dev
    cat >cases.cc <<'END'
#include <CppUTest/CommandLineTestRunner.h>
#include <CppUTest/TestHarness.h>
extern "C" int one(), two(), three();
TEST_GROUP(All) {};
TEST(All, a) { CHECK(one() == 1); }
TEST(All, b) { CHECK(two() == 1); }
TEST(All, c) { CHECK(three() == 1); }
int main(int argc, char **argv) { return CommandLineTestRunner::RunAllTests(argc, argv); }
END
    repeats_second cpputest All.b -lCppUTest
}
