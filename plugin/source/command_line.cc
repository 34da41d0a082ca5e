#include "plugin/source/command_line.h"

#include "plugin/gcc/gcc.h"

#include <opts.h>
#include <toplev.h>

namespace
{

bool bears_on_code(const char *word)
{
    for (const char *start : {"-g", "-fdiagnostics", "-fmessage", "-fmax-errors", "-frandom-seed",
                              "-fpch", "-fplugin=", "-fworking-directory", "-fdirectives-only"})
        if (strncmp(word, start, strlen(start)) == 0)
            return false;
    return *word == '-' && !strchr(word, '/');
}

} // namespace

const char *options_for_record()
{
    char *all = gen_command_line_string(save_decoded_options, save_decoded_options_count);
    std::string kept;
    for (char *rest = all, *word; (word = strsep(&rest, " "));)
        if (bears_on_code(word))
            kept += (kept.empty() ? "" : " ") + std::string(word);
    free(all);
    return arena_format(&unit.arena, "%s", kept.c_str());
}
