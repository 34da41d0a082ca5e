#include "plugin/source/options.h"

#include "plugin/core/target.h"
#include "plugin/source/places.h"

extern "C" {
#include "plugin/common/globs.h"
}

namespace
{

std::vector<std::string> included;
std::vector<std::string> excluded;
/* The values of `counters`: each CounterMode, and then this. */
const int own_counters = COUNTERS_HIT + 1;
int chosen_counters = ABSENT;
const int usual_path_limit = 10000;

int choose(const plugin_argument &argument, const std::vector<const char *> &choices)
{
    std::string all;
    for (size_t i = 0; i < choices.size(); i++) {
        if (argument.value && strcasecmp(argument.value, choices[i]) == 0)
            return int(i);
        all += std::string(i == 0 ? "" : i + 1 < choices.size() ? ", " : " or ") + choices[i];
    }
    error("blkflow: %qs must be %s, not %qs", argument.key, all.c_str(),
          argument.value ? argument.value : "");
    return ABSENT;
}

int read_count(const plugin_argument &argument)
{
    const long most = 10000000;
    const char *text = argument.value ? argument.value : "";
    char *end;
    long count = strtol(text, &end, 10);
    if (end != text && !*end && count >= 1 && count <= most)
        return int(count);
    error("blkflow: %qs must be a number from 1 to %ld, not %qs", argument.key, most, text);
    return ABSENT;
}

/* gcov, in the same program, rules out the asm that a base takes. ThreadSanitizer leaves no
 * addresses free for the areas, and a kernel has its own use for %gs. */
bool has_thread_bases()
{
    bool suits_options = !is_bare_metal && !profile_arc_flag && !(flag_sanitize & SANITIZE_THREAD);
#if defined TARGET_X32
    return suits_options && TARGET_LP64 && ix86_cmodel != CM_KERNEL;
#elif defined GCC_AARCH64_H
    return suits_options && !TARGET_ILP32;
#else
    return (void)suits_options, false;
#endif
}

/* It has too few addresses for the threads' areas and for shadow memory, and a plain increment
 * takes several instructions. */
bool is_narrow_linux()
{
    return !is_bare_metal && POINTER_SIZE < 64;
}

/* A signal handler has its thread's counters, so an increment must be one instruction. */
#ifdef TARGET_X32
const CounterMode own_counter_mode = COUNTERS_PLAIN;
#else
const CounterMode own_counter_mode = COUNTERS_ATOMIC;
#endif

/* `program` and `paths` add up. Any other level replaces those before it. */
bool read_levels(const plugin_argument &argument)
{
    const int program = LEVEL_PATHS + 1;
    std::string list = argument.value ? argument.value : "";
    for (size_t start = 0, end = 0; end != std::string::npos; start = end + 1) {
        end = list.find_first_of(",+", start);
        std::string word = list.substr(start, end - start);
        int choice = choose({argument.key, word.data()}, {"blocks", "flow", "paths", "program"});
        if (choice == ABSENT)
            return false;
        unit.is_coupled = choice == program || (unit.is_coupled && choice == LEVEL_PATHS);
        unit.level = choice == program ? std::max(unit.level, LEVEL_FLOW) : Level(choice);
    }
    return true;
}

bool read_option(const plugin_argument &argument)
{
    std::string key = argument.key;
    int choice = ABSENT;
    if (key == "level")
        return read_levels(argument);
    if (key == "counters") {
        choice = chosen_counters = choose(argument, {"plain", "atomic", "hit", "thread"});
    } else if (key == "path-limit") {
        choice = unit.path_limit = read_count(argument);
    } else if (key == "trace") {
        if (argument.value)
            error("blkflow: %qs takes no value; %<BLKFLOW_TRACE_STEPS%> sets the size when the "
                  "program runs",
                  argument.key);
        else if (is_bare_metal)
            error("blkflow: %qs needs a target with Linux", argument.key);
        return unit.traces = !argument.value && !is_bare_metal;
    } else if (key != "include" && key != "exclude") {
        error("blkflow: unknown option %qs; there are level, path-limit, counters, trace, "
              "include and exclude",
              argument.key);
    } else if (!argument.value || !*argument.value) {
        error("blkflow: %qs needs a pattern, as in %<%s=src/*%>", argument.key, argument.key);
    } else {
        (key == "include" ? included : excluded).emplace_back(argument.value);
        return true;
    }
    return choice != ABSENT;
}

/* A file under a prefix map has two paths, and a glob may name either. */
bool fits(const std::string &glob, const char *name)
{
    static const std::string here = real_path("."), mapped_here = file_identity(".");
    std::string real = real_path(name), mapped = file_identity(name);
    return glob_matches_path(glob.c_str(), real.c_str(), here.c_str()) ||
           (mapped != real && mapped[0] == '/' &&
            glob_matches_path(glob.c_str(), mapped.c_str(), mapped_here.c_str()));
}

bool fits_any(const std::vector<std::string> &globs, const char *name)
{
    return std::any_of(globs.begin(), globs.end(),
                       [&](const std::string &glob) { return fits(glob, name); });
}

/* Whether one of its parts starts with something else than a wildcard, unlike `*.h`. */
bool spells_a_name(const std::string &glob)
{
    for (size_t i = 0; i < glob.size(); i++)
        if ((i == 0 || glob[i - 1] == '/') && !strchr("*?[/", glob[i]))
            return true;
    return false;
}

bool leads_into(const std::string &glob, const std::string &folder)
{
    char *start = glob_literal_start(glob.c_str(), real_path(".").c_str());
    bool is_inside = strncmp(start, folder.c_str(), folder.size()) == 0 && start[folder.size()];
    free(start);
    return is_inside && glob_is_anchored(glob.c_str());
}

} // namespace

bool read_options(const plugin_name_args &arguments)
{
    unit.level = LEVEL_FLOW;
    unit.path_limit = usual_path_limit;
    bool fine = true;
    for (int i = 0; i < arguments.argc; i++)
        fine &= read_option(arguments.argv[i]);
    return fine;
}

/* -pthread reaches the compiler proper as -D_REENTRANT. */
void choose_counter_mode()
{
    static const unsigned char threads[] = "_REENTRANT";
    static bool is_chosen;
    if (std::exchange(is_chosen, true))
        return;
    if (unit.is_coupled && is_narrow_linux())
        fatal_error(UNKNOWN_LOCATION, "blkflow: on Linux, %<level=program%> needs a 64-bit target");
    unit.is_per_thread = has_thread_bases() && chosen_counters != COUNTERS_PLAIN &&
                         chosen_counters != COUNTERS_ATOMIC;
    if (chosen_counters != ABSENT && chosen_counters != own_counters)
        unit.counter_mode = CounterMode(chosen_counters);
    else if (is_bare_metal && chosen_counters == ABSENT)
        unit.counter_mode = COUNTERS_HIT;
    else if (unit.is_per_thread)
        unit.counter_mode = own_counter_mode;
    else if (chosen_counters == own_counters || is_narrow_linux() || flag_openmp ||
             flag_sanitize & SANITIZE_THREAD || cpp_defined(parse_in, threads, sizeof threads - 1))
        unit.counter_mode = COUNTERS_ATOMIC;
}

bool wants_file(const char *name)
{
    if (included.empty() && excluded.empty())
        return true;
    static std::unordered_map<const char *, bool> known;
    auto [found, is_new] = known.try_emplace(name, false);
    if (is_new)
        found->second = (included.empty() || fits_any(included, name)) && !fits_any(excluded, name);
    return found->second;
}

bool has_includes()
{
    return !included.empty();
}

/* `include=lib` or `include=sys` means a folder of the project, and not that of the C library. */
bool names_header(const char *name, const std::string &standard_folder)
{
    auto names_it = [&](const std::string &glob) {
        return (standard_folder.empty() ? spells_a_name(glob)
                                        : leads_into(glob, standard_folder)) &&
               fits(glob, name);
    };
    return std::any_of(included.begin(), included.end(), names_it) && wants_file(name);
}
