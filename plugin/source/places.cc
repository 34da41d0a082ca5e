#include "plugin/source/places.h"

#include <file-prefix-map.h>

#include "plugin/source/expansions.h"
#include "plugin/source/system_headers.h"

namespace
{

location_t written_at(location_t location, bool *from_macro)
{
    location = LOCATION_LOCUS(location);
    while (is_virtual(location)) {
        MacroStep step = step_back(location);
        bool made = step.is_made();
        *from_macro |= made;
        location = made ? step.used_at : step.before;
    }
    return location;
}

uint64_t stir(uint64_t digest, location_t location)
{
    return digest_add(digest, &location, sizeof location);
}

/* Leaves out the steps that tell the copies of a system macro's argument apart. */
uint64_t origin_of_argument(location_t location)
{
    uint64_t digest = DIGEST_START;
    bool copied = false;
    while (is_virtual(location)) {
        MacroStep step = step_back(location);
        if (is_system_code(step.in_definition))
            copied = true;
        else
            digest = stir(stir(digest, step.used_at), step.in_definition);
        location = step.before;
    }
    return copied ? stir(digest, location) : 0;
}

/* Preprocessed input has no maps, but keeps a macro's expansion on the line of its use. */
uint64_t origin_of_system_token(location_t location, Place place)
{
    if (!is_virtual(location))
        return stir(stir(DIGEST_START, place.file), place.line);
    while (is_virtual(location) && is_system_code(location)) {
        MacroStep step = step_back(location);
        location = step.from_body() ? step.used_at : step.before;
    }
    return stir(DIGEST_START, location);
}

std::string absolute_path(const char *name)
{
    return IS_ABSOLUTE_PATH(name) ? name : std::string(getpwd()) + "/" + name;
}

int file_index(const char *name)
{
    static std::map<const char *, int> known;
    auto found = known.find(name);
    if (found != known.end())
        return found->second;
    return known[name] = sources_add(&unit.sources, file_identity(name).c_str(), name);
}

Place ordinary_place(location_t location)
{
    expanded_location at = expand_location(location);
    return {file_index(at.file ? at.file : main_input_filename), at.line, at.column, 0};
}

} // namespace

location_t expansion_point_of(const line_map_macro *map)
{
#if BUILDING_GCC_MAJOR >= 14
    return LOCATION_LOCUS(map->get_expansion_point_location());
#else
    return LOCATION_LOCUS(MACRO_MAP_EXPANSION_POINT_LOCATION(map));
#endif
}

std::string real_path(const char *name)
{
    char *resolved = lrealpath(absolute_path(name).c_str());
    std::string real = resolved;
    free(resolved);
    return real;
}

/* A prefix map may name the folder with or without its symlinks. */
std::string file_identity(const char *name)
{
    std::string given = absolute_path(name), real = real_path(name);
    std::string mapped = remap_debug_filename(real.c_str());
    if (mapped != real)
        return mapped;
    mapped = remap_debug_filename(given.c_str());
    return mapped != given ? mapped : real;
}

/* A pragma can make the rest of a file a system header, so its last map decides. */
void list_dependencies()
{
    std::map<std::string, bool> is_own;
    for (int i = 0; i < int(LINEMAPS_ORDINARY_USED(line_table)); i++) {
        const line_map_ordinary *map = LINEMAPS_ORDINARY_MAP_AT(line_table, i);
        if (map->to_file && (map->reason == LC_ENTER || is_own.count(map->to_file)))
            is_own[map->to_file] = !is_system_map(map);
    }
    is_own[main_input_filename] = true;
    std::map<std::string, std::string> by_identity;
    for (const auto &[name, own] : is_own)
        if (own)
            by_identity[file_identity(name.c_str())] = name;
    for (const auto &[identity, name] : by_identity)
        sources_add_dependency(&unit.sources, identity.c_str(), name.c_str(), main_input_filename);
}

location_t written_location(location_t location)
{
    bool from_macro = false;
    return written_at(location, &from_macro);
}

uint64_t path_through_macros(location_t location)
{
    uint64_t digest = DIGEST_START;
    for (location = LOCATION_LOCUS(location); is_virtual(location);) {
        MacroStep step = step_back(location);
        bool made = step.is_made();
        digest = made ? stir(digest, step.in_definition) : digest;
        location = made ? step.used_at : step.before;
    }
    return digest;
}

Place place_of(location_t location)
{
    Place place = ordinary_place(written_location(location));
    place.macro = remember_macro(location);
    return place;
}

void locate_token(Token *token, location_t location)
{
    location = LOCATION_LOCUS(location);
    token->place = ordinary_place(written_at(location, &token->from_macro));
    token->place.macro = remember_macro(location);
    token->system = is_system_code(location);
    token->origin = token->system ? origin_of_system_token(location, token->place)
                                  : origin_of_argument(location);
}
