/* Boost: strings, formats, containers, big numbers, variants and a parser. */
#include "boost.hh"

#include <iostream>

namespace
{

struct Part {
    int number;
    std::string name;
};

void strings()
{
    std::vector<std::string> words;
    boost::split(words, boost::trim_copy(std::string(" nut, bolt;washer ")),
                 boost::is_any_of(",; "), boost::token_compress_on);
    std::string line = boost::join(words, "+");
    boost::replace_all(line, "bolt", "screw");
    std::cout << boost::format("%1% %2$6.2f %3$#x\n") % boost::to_upper_copy(line) % 1.5 % 255;
    for (const char *text : {"42", "4x"})
        try {
            std::cout << boost::lexical_cast<int>(text) << "\n";
        } catch (const boost::bad_lexical_cast &error) {
            std::cout << error.what() << "\n";
        }
}

void containers()
{
    using namespace boost::multi_index;
    multi_index_container<Part,
                          indexed_by<ordered_unique<member<Part, int, &Part::number>>,
                                     ordered_non_unique<member<Part, std::string, &Part::name>>>>
        parts;
    boost::circular_buffer<int> latest(4);
    boost::container::flat_map<int, int> squares;
    boost::dynamic_bitset<> seen(100);
    for (int step = 0; step < 30; step++) {
        int number = step * 37 % 23;
        parts.insert({number, number % 2 ? "odd" : "even"});
        latest.push_back(number);
        squares[number] = number * number;
        seen.flip(size_t(number));
    }
    parts.get<1>().erase("odd");
    std::cout << parts.size() << " " << latest.front() << " " << squares.at(5) << " "
              << (seen << 70).count() << "\n";
}

void numbers()
{
    boost::multiprecision::cpp_int product = 1;
    for (int factor = 2; factor <= 40; factor++)
        product *= factor;
    std::cout << product << " " << product / boost::multiprecision::cpp_int("98765432109876543210")
              << "\n";
}

boost::optional<double> sum_of(const std::string &text)
{
    namespace x3 = boost::spirit::x3;
    double sum = 0;
    auto add = [&](auto &context) { sum += x3::_attr(context); };
    auto at = text.begin();
    if (x3::phrase_parse(at, text.end(), x3::double_[add] % ',', x3::space) && at == text.end())
        return sum;
    return boost::none;
}

} // namespace

// NOLINTNEXTLINE(bugprone-exception-escape): that fails the run, as it should
int main()
{
    strings();
    containers();
    numbers();
    boost::variant<int, std::string> either = 1;
    either = "one";
    boost::apply_visitor([](const auto &value) { std::cout << value << "\n"; }, either);
    return sum_of("1.5, 2e1").value() == 21.5 && !sum_of("1,,") ? 0 : 1;
}
