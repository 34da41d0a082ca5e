#include "plugin/gcc/options.h"

#include <fnmatch.h>

#include "plugin/gcc/places.h"

namespace
{

std::vector<std::string> included;
std::vector<std::string> excluded;
bool counter_mode_given;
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

bool read_option(const plugin_argument &argument)
{
    std::string key = argument.key;
    int choice = ABSENT;
    if (key == "level") {
        choice = choose(argument, {"blocks", "flow", "paths"});
        unit.level = Level(std::max(choice, 0));
    } else if (key == "counters") {
        choice = choose(argument, {"plain", "atomic", "hit"});
        unit.counter_mode = CounterMode(std::max(choice, 0));
        counter_mode_given = true;
    } else if (key == "path-limit") {
        choice = unit.path_limit = read_count(argument);
    } else if (key == "trace") {
        if (argument.value)
            error("blkflow: %qs takes no value; %<BLKFLOW_TRACE_STEPS%> sets the size when the "
                  "program runs",
                  argument.key);
        return unit.traces = !argument.value;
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

/* A pattern that fits a folder takes all below it. The folders above the current one are not
 * searched, or `exclude=test` would take a whole project that lies in /home/test. */
bool fits(std::string pattern, const std::string &path)
{
    std::string here = file_identity(".") + "/";
    std::string below = path.rfind(here, 0) == 0 ? path.substr(here.size()) : path;
    if (pattern.size() > 1 && pattern.back() == '/')
        pattern.pop_back();
    bool anchored = pattern.rfind("./", 0) == 0 || pattern.rfind("../", 0) == 0 || pattern == ".";
    if (anchored) {
        size_t end = pattern.find_first_not_of("./");
        end = end == std::string::npos ? pattern.size() : pattern.rfind('/', end);
        pattern = file_identity(pattern.substr(0, end).c_str()) + pattern.substr(end);
    }
    auto matches = [](const std::string &glob, const std::string &text) {
        return fnmatch(glob.c_str(), text.c_str(), FNM_LEADING_DIR) == 0;
    };
    if (anchored || pattern[0] == '/' || pattern[0] == '*')
        return matches(pattern, path);
    return matches(pattern, below) || matches("*/" + pattern, below);
}

bool fits_any(const std::vector<std::string> &patterns, const std::string &path)
{
    return std::any_of(patterns.begin(), patterns.end(),
                       [&](const std::string &pattern) { return fits(pattern, path); });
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
    if (!counter_mode_given)
        unit.counter_mode = flag_openmp || cpp_defined(parse_in, threads, sizeof threads - 1)
                                ? COUNTERS_ATOMIC
                                : COUNTERS_PLAIN;
    counter_mode_given = true;
}

bool wants_file(const char *name)
{
    if (included.empty() && excluded.empty())
        return true;
    std::string path = file_identity(name);
    return (included.empty() || fits_any(included, path)) && !fits_any(excluded, path);
}
