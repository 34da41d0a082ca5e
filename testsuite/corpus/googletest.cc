/* GoogleTest and its mocks, with the library's own sources in the same unit. */
#include "googletest.hh"

// NOLINTBEGIN(bugprone-suspicious-include): that is how the library is built
#include "src/gmock-all.cc"
#include "src/gtest-all.cc"
// NOLINTEND(bugprone-suspicious-include)

namespace
{

struct Valve {
    virtual ~Valve() = default;
    virtual int open(int percent) = 0;
};

struct MockValve : Valve {
    MOCK_METHOD(int, open, (int percent), (override));
};

class Levels : public testing::TestWithParam<int>
{
};

TEST_P(Levels, OpenTheValve)
{
    MockValve valve;
    EXPECT_CALL(valve, open(testing::Ge(0))).Times(2).WillRepeatedly(testing::Return(GetParam()));
    EXPECT_EQ(valve.open(1), valve.open(2));
}
INSTANTIATE_TEST_SUITE_P(Some, Levels, testing::Values(0, 50));

TEST(Matchers, Match)
{
    EXPECT_THAT(std::vector<int>({3, 1}), testing::UnorderedElementsAre(1, testing::Gt(2)));
    EXPECT_THAT("pump", testing::AllOf(testing::StartsWith("p"), testing::HasSubstr("um")));
    EXPECT_NEAR(0.1 + 0.2, 0.3, 1e-9);
    EXPECT_THROW(std::string().at(1), std::out_of_range);
}

TEST(Failures, AreTold)
{
    EXPECT_NONFATAL_FAILURE(EXPECT_EQ(std::string("a\nb"), "a\nc"), "diff");
    EXPECT_FATAL_FAILURE(ASSERT_DOUBLE_EQ(1, 2), "Expected equality");
}

} // namespace

// NOLINTNEXTLINE(bugprone-exception-escape): that fails the run, as it should
int main(int count, char **arguments)
{
    GTEST_FLAG_SET(print_time, false);
    testing::InitGoogleMock(&count, arguments);
    return RUN_ALL_TESTS();
}
