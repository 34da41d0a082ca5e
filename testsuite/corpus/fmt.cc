/* fmt: numbers, text, containers, times, and formats that it refuses. */
#include "fmt.hh"

#include <map>
#include <vector>

struct Point {
    double x, y;
};

template <> struct fmt::formatter<Point> : fmt::formatter<double> {
    template <class Context> auto format(const Point &point, Context &context) const
    {
        return fmt::format_to(context.out(), "({:.1f}, {:.1f})", point.x, point.y);
    }
};

static void refuse(const char *format)
{
    try {
        fmt::print(fmt::runtime(format), 1, "two");
    } catch (const fmt::format_error &error) {
        fmt::print("{}: {}\n", format, error.what());
    }
}

// NOLINTNEXTLINE(bugprone-exception-escape): that fails the run, as it should
int main()
{
    for (long number : {0L, -7L, 255L, 1234567890123L})
        fmt::print("{0} {0:+08d} {0:#x} {0:#b} {0:#o} {0:*^20}\n", number);
    for (double number : {0.0, -1.5, 1e-7, 6.02214076e23, 1.0 / 3})
        fmt::print("{0} {0:.3f} {0:e} {0:12.4g} {0:.30f} {0:a} {1}\n", number, float(number));
    fmt::print("{:>8.3} {:?} {} {}\n", "gr\u00fc\u00dfe", "tab\there", true, 'c');
    fmt::print("{width} {:{}}\n", 1, 6, fmt::arg("width", 3));
    fmt::print("{} {}\n", std::vector<int>{1, 2, 3}, std::map<std::string, int>{{"a", 1}});
    fmt::print("{} {}\n", fmt::join(std::vector<char>{'x', 'y'}, "-"), std::make_tuple(1, "b"));
    fmt::print("{:%H:%M:%S} {}\n", std::chrono::seconds(4000), std::chrono::milliseconds(42));
    fmt::print("{:%Y-%m-%d %j %a}\n", fmt::gmtime(std::time_t(1000000000)));
    fmt::print(fg(fmt::color::red) | fmt::emphasis::bold, "{}\n", Point{1, 2});
    fmt::print("{}\n", fmt::sprintf("%-5d|%5s|%.2f|%c|%llx", 1, "ab", 2.5, 'z', 255ULL));
    for (const char *format : {"{", "{2}", "{1:d}", "{0:.2}", "}"})
        refuse(format);
    return fmt::formatted_size("{:5}", 1) == 5 ? 0 : 1;
}
