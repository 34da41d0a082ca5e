/* A parser and a tree in everyday C++: writes and reads a document with nlohmann's JSON library. */
#include <cstdio>
#include <nlohmann/json.hpp>

int main()
{
    nlohmann::json list;
    for (int i = 0; i < 4000; i++)
        list.push_back(
            {{"id", i * 7919},
             {"name", "item \"" + std::to_string(i) + "\" from a caf\u00e9 in the old town"},
             {"price", i / 8.0 + 0.01},
             {"tags", {i % 2 == 0, nullptr, "plain text"}}});
    size_t size = 0;
    for (int round = 0; round < 8; round++) {
        std::string text = list.dump(round % 3 - 1);
        nlohmann::json read = nlohmann::json::parse(text);
        size += read == list ? text.size() : 0;
    }
    std::printf("%zu\n", size);
    return 0;
}
