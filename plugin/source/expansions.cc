/* All that one use of a macro expands to has one place. What tells its parts apart is where they
 * stand in its definition, and in those of the macros that it uses. An argument has a place of its
 * own, so it needs that only if the macro makes several copies of it. */
#include "plugin/source/expansions.h"

#include "plugin/source/places.h"
#include "plugin/source/system_headers.h"

namespace
{

struct Remembered {
    location_t location;
    int expansion; /* `unknown` until it is asked for */
};

const int unknown = ABSENT - 1;

std::vector<Remembered> remembered;
std::map<std::pair<int, location_t>, int> expansions; /* by the outer one and the place */

bool is_copied(const MacroStep &step)
{
    const location_t *pairs = MACRO_MAP_LOCATIONS(step.map);
    int copies = 0;
    for (size_t i = 0; i < MACRO_MAP_NUM_MACRO_TOKENS(step.map) && copies < 2; i++)
        copies += LOCATION_LOCUS(pairs[2 * i]) == step.before;
    return copies > 1;
}

int add_expansion(int outer, const MacroStep &step)
{
    auto [found, is_new] =
        expansions.try_emplace({outer, step.in_definition}, int(expansions.size()));
    if (is_new) {
        expanded_location at = expand_location(step.in_definition);
        Arena arena = {};
        Bytes fields = {&arena, {}};
        put_number(&fields, uint64_t(outer) + 1);
        put_text(&fields, linemap_map_get_macro_name(step.map));
        put_text(&fields, at.file ? lbasename(at.file) : "");
        put_number(&fields, uint64_t(at.line));
        put_number(&fields, uint64_t(at.column));
        put_record(&unit.expansions, TAG_EXPANSION, &fields);
        arena_free(&arena);
    }
    return found->second;
}

int expansion_at(location_t location)
{
    std::vector<MacroStep> steps;
    while (is_virtual(location)) {
        MacroStep step = step_back(location);
        bool made = step.is_made();
        if (step.in_definition >= RESERVED_LOCATION_COUNT && !is_virtual(step.in_definition) &&
            !is_system_code(step.in_definition) && (made || is_copied(step)))
            steps.push_back(step);
        location = made ? step.used_at : step.before;
    }
    int expansion = ABSENT;
    for (auto step = steps.rbegin(); step != steps.rend(); ++step)
        expansion = add_expansion(expansion, *step);
    return expansion;
}

} // namespace

bool is_virtual(location_t location)
{
    return linemap_location_from_macro_expansion_p(line_table, location);
}

MacroStep step_back(location_t location)
{
    const line_map_macro *map = linemap_check_macro(linemap_lookup(line_table, location));
    const location_t *pair = MACRO_MAP_LOCATIONS(map) + 2 * size_t(location - map->start_location);
    return {map, expansion_point_of(map), LOCATION_LOCUS(pair[0]), LOCATION_LOCUS(pair[1])};
}

int remember_macro(location_t location)
{
    location = LOCATION_LOCUS(location);
    if (!is_virtual(location))
        return 0;
    remembered.push_back({location, unknown});
    return int(remembered.size());
}

int find_expansion(int macro)
{
    Remembered &own = remembered[size_t(macro) - 1];
    if (own.expansion == unknown)
        own.expansion = expansion_at(own.location);
    return own.expansion;
}
