/* Catch2: sections, generators, matchers, and checks that are meant to fail. */
#include "catch2.hh"

static int digits(int number)
{
    if (number < 0)
        throw std::domain_error("negative");
    return number < 10 ? 1 : 1 + digits(number / 10);
}

TEST_CASE("digits are counted", "[numbers]")
{
    int number = GENERATE(10, 42, 99);
    CAPTURE(number);
    SECTION("in range")
    {
        REQUIRE(digits(number) == 2);
        CHECK(1.0 / number == Approx(1.0 / number).epsilon(0.01));
    }
    SECTION("out of range")
    {
        REQUIRE_THROWS_WITH(digits(-number), Catch::Contains("neg"));
    }
}

TEMPLATE_TEST_CASE("vectors grow", "[containers]", int, double)
{
    std::vector<TestType> row(2);
    row.push_back(1);
    CHECK_THAT(row, Catch::VectorContains(TestType(1)));
}

TEST_CASE("failures are told", "[!shouldfail]")
{
    INFO("on purpose");
    CHECK(std::string("left") == "right");
    CHECK_NOTHROW(digits(-1));
    REQUIRE(std::vector<int>{1} == std::vector<int>{2});
}
