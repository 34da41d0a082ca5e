/* nlohmann-json: parsing, pointers, patches, a binary format, and its errors. */
#include "json.hh"

#include <iostream>

using nlohmann::json;

struct Pump {
    std::string name;
    std::vector<double> rates;
};
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Pump, name, rates)

template <class Action> static void refuse(Action action)
{
    try {
        action();
    } catch (const json::exception &error) {
        std::cout << error.what() << "\n";
    }
}

// NOLINTNEXTLINE(bugprone-exception-escape): that fails the run, as it should
int main()
{
    json plant = json::parse(R"({"pumps": [{"name": "n\u00f6rth\n", "rates": [1.5, -2e3, 0]}],
        "open": true, "spare": null, "serial": 18446744073709551615})");
    json before = plant;
    plant["pumps"].push_back(Pump{"south", {0.25}});
    plant["/valves/0/state"_json_pointer] = "shut";
    plant.erase("spare");
    for (const auto &item : plant.items())
        std::cout << item.key() << " " << item.value().type_name() << "\n";
    std::cout << plant.dump(2, ' ', true) << plant.flatten() << "\n";
    for (const char *text : {"{", "[1,]", "\"\\x\"", "tru", "-", "1e999"})
        refuse([&] { std::cout << json::parse(text); });
    refuse([&] { plant.at("nothing"); });
    refuse([&] { plant["open"].get<std::string>(); });
    bool survives = json::from_cbor(json::to_cbor(plant)) == plant;
    bool patches = before.patch(json::diff(before, plant)) == plant;
    return survives && patches && plant["pumps"][1].get<Pump>().name == "south" ? 0 : 1;
}
