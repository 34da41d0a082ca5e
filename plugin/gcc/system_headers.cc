#include "plugin/gcc/system_headers.h"

#include <incpath.h>

#include "plugin/gcc/options.h"
#include "plugin/gcc/places.h"

namespace
{

/* The innermost of the folders that the compiler searches unasked and that holds the file, with a
 * slash at its end; empty if none does. `-isystem /usr/include` takes that one off GCC's list. */
std::string standard_folder_of(const std::string &path)
{
    static std::vector<std::string> folders;
    if (folders.empty()) {
        folders.emplace_back("/usr/include/");
        for (const cpp_dir *dir = get_added_cpp_dirs(INC_SYSTEM); dir; dir = dir->next)
            if (!dir->user_supplied_p)
                folders.push_back(real_path(dir->name) + "/");
    }
    std::string innermost;
    for (const std::string &folder : folders)
        if (folder.size() > innermost.size() && path.rfind(folder, 0) == 0)
            innermost = folder;
    return innermost;
}

/* Preprocessed input marks the expansion of a system macro as a system header, in whatever file it
 * stands. So there it counts how the file was entered. */
bool was_entered_as_system_header(const char *name)
{
    for (unsigned i = 0; i < LINEMAPS_ORDINARY_USED(line_table); i++) {
        const line_map_ordinary *map = LINEMAPS_ORDINARY_MAP_AT(line_table, i);
        if (map->reason == LC_ENTER && strcmp(map->to_file, name) == 0)
            return map->sysp;
    }
    return false;
}

bool is_own_header(const char *name)
{
    static std::unordered_map<const char *, bool> known;
    auto [found, is_new] = known.try_emplace(name, false);
    if (is_new)
        found->second =
            names_header(name, standard_folder_of(real_path(name))) &&
            (!cpp_get_options(parse_in)->preprocessed || was_entered_as_system_header(name));
    return found->second;
}

} // namespace

bool is_system_map(const line_map_ordinary *map)
{
    return map->sysp && !(map->to_file && is_own_header(map->to_file));
}

/* A token that a built-in macro makes has no spelling, and belongs to the place of that macro. */
bool is_system_code(location_t location)
{
    if (!in_system_header_at(location))
        return false;
    location = LOCATION_LOCUS(location);
    const line_map *map = linemap_lookup(line_table, location);
    for (; linemap_macro_expansion_map_p(map); map = linemap_lookup(line_table, location)) {
        const line_map_macro *macro = linemap_check_macro(map);
        location_t spelled = LOCATION_LOCUS(
            linemap_macro_map_loc_unwind_toward_spelling(line_table, macro, location));
        location = spelled >= RESERVED_LOCATION_COUNT ? spelled : expansion_point_of(macro);
    }
    return is_system_map(linemap_check_ordinary(map));
}
