/* The hooks only gather locations. They become lines at the end, when it is known which files hold
 * code.
 *
 * No hook tells what is skipped, but one is called for each line that is not. */
#include "plugin/source/preprocessor.h"

#include "plugin/source/places.h"
#include "plugin/source/system_headers.h"

extern "C" {
#include "plugin/core/directives.h"
#include "plugin/core/skipped.h"
}

namespace
{

struct Expansion {
    location_t definition;
    location_t name;    /* of the macro, or of the outermost one whose body has it */
    location_t read_to; /* the arguments end on this line at the latest */
};

std::vector<Expansion> expansions;
std::vector<location_t> lines_read;
location_t line_start; /* the last one outside the arguments of a macro */
cpp_callbacks gcc_callbacks;

void on_line_change(cpp_reader *reader, const cpp_token *token, int parsing_arguments)
{
    lines_read.push_back(token->src_loc);
    if (!parsing_arguments)
        line_start = token->src_loc;
    if (gcc_callbacks.line_change)
        gcc_callbacks.line_change(reader, token, parsing_arguments);
}

/* It is also called for the name in an #ifdef, which need not be a macro's. Without
 * -ftrack-macro-expansion, `location` may lie in another macro's definition. */
void on_macro_used(cpp_reader *reader, location_t location, cpp_hashnode *node)
{
    const cpp_macro *macro = cpp_user_macro_p(node) ? node->value.macro : nullptr;
    if (macro && (!macro->syshdr || !is_system_code(macro->line))) {
        bool is_tracked = cpp_get_options(reader)->track_macro_expansion;
        expansions.push_back({macro->line, is_tracked ? written_location(location) : line_start,
                              line_table->highest_line});
    }
    if (gcc_callbacks.used)
        gcc_callbacks.used(reader, location, node);
}

/* One of the unit's files, its dependencies, or both. */
struct Text {
    int file = ABSENT;
    int dependency = ABSENT;
    Outline outline = {};
    std::vector<int> lines_read;
};

class Texts
{
  public:
    std::map<std::string, Text> by_path;

    explicit Texts(Arena *arena)
    {
        const Sources &sources = unit.sources;
        for (int i = 0; i < sources.files.count; i++)
            by_path[sources.files.at[i].path].file = i;
        for (int i = 0; i < sources.dependencies.count; i++)
            by_path[sources.dependencies.at[i].path].dependency = i;
        for (auto &[path, text] : by_path)
            text.outline = outline_source(arena, text.file != ABSENT
                                                     ? &sources.files.at[text.file]
                                                     : &sources.dependencies.at[text.dependency]);
    }

    /* By GCC's name for it. Null if it is neither. */
    Text *find(const char *name)
    {
        auto [known, is_new] = by_name.try_emplace(name, nullptr);
        if (is_new && name) {
            auto found = by_path.find(file_identity(name));
            known->second = found == by_path.end() ? nullptr : &found->second;
        }
        return known->second;
    }

  private:
    std::unordered_map<const char *, Text *> by_name;
};

struct Lines {
    int file, first, last;

    bool operator<(const Lines &other) const
    {
        return std::tie(file, first, last) < std::tie(other.file, other.first, other.last);
    }
};

/* As TAG_MACRO names it. */
Lines definition_at(const Text &text, int line)
{
    const Directive *directive = directive_at(&text.outline, line);
    return {text.file != ABSENT ? 2 * text.file : 2 * text.dependency + 1, line,
            directive ? directive->last : line};
}

/* Its `file` is ABSENT if no code can come of it. */
Lines lines_of(Texts &texts, const Expansion &expansion)
{
    expanded_location end = expand_location(expansion.read_to);
    const Text *text = texts.find(end.file);
    const Directive *directive = text ? directive_at(&text->outline, end.line) : nullptr;
    if (directive && directive->expands)
        return {text->file, directive->first, conditional_end(&text->outline, directive)};
    expanded_location name = expand_location(expansion.name);
    text = texts.find(name.file);
    if (directive || !text || text->file == ABSENT)
        return {ABSENT, 0, 0};
    int last = name.file == end.file ? std::max(name.line, end.line) : name.line;
    if (last > name.line && cpp_get_options(parse_in)->track_macro_expansion)
        last = invocation_end(&unit.sources, {text->file, name.line, name.column, 0}, last);
    return {text->file, name.line, last};
}

void write_macro(const Lines &definition, std::vector<Lines> &uses, Bytes *fields)
{
    std::sort(uses.begin(), uses.end());
    std::vector<Lines> joined;
    for (const Lines &use : uses)
        if (!joined.empty() && joined.back().file == use.file &&
            use.first <= joined.back().last + 1)
            joined.back().last = std::max(joined.back().last, use.last);
        else
            joined.push_back(use);
    put_number(fields, uint64_t(definition.file));
    put_range(fields, 0, definition.first, definition.last);
    for (auto use = joined.begin(); use != joined.end();) {
        int file = use->file, previous = 0;
        auto end = std::find_if(use, joined.end(), [&](Lines next) { return next.file != file; });
        put_number(fields, uint64_t(file));
        put_number(fields, uint64_t(end - use));
        for (; use != end; previous = use++->last)
            put_range(fields, previous, use->first, use->last);
    }
    put_record(&unit.preprocessing, TAG_MACRO, fields);
}

void write_macros(Texts &texts, Bytes *fields)
{
    std::unordered_map<location_t, std::vector<Lines>> by_location;
    Expansion previous = {};
    Lines lines = {ABSENT, 0, 0};
    for (const Expansion &expansion : expansions) {
        if (expansion.name != previous.name || expansion.read_to != previous.read_to)
            lines = lines_of(texts, expansion);
        if (lines.file != ABSENT)
            by_location[expansion.definition].push_back(lines);
        previous = expansion;
    }
    /* A header that is read twice defines its macros twice. */
    std::map<Lines, std::vector<Lines>> macros;
    for (const auto &[location, uses] : by_location) {
        expanded_location at = expand_location(location);
        if (const Text *text = texts.find(at.file)) {
            std::vector<Lines> &all = macros[definition_at(*text, at.line)];
            all.insert(all.end(), uses.begin(), uses.end());
        }
    }
    for (auto &[definition, uses] : macros)
        write_macro(definition, uses, fields);
}

void write_unseen_macros(const Texts &texts, Bytes *fields)
{
    std::vector<Lines> none;
    for (const auto &[path, text] : texts.by_path)
        EACH (directive, text.outline.directives)
            if (directive->kind == DIRECTIVE_DEFINE && !directive->is_dead)
                write_macro(definition_at(text, directive->first), none, fields);
}

/* An edit of one can bring in code that no change of its own would show. */
void write_conditions(const Texts &texts, Bytes *fields)
{
    for (const auto &[path, text] : texts.by_path)
        EACH (directive, text.outline.directives) {
            if (text.file == ABSENT || (directive->kind != DIRECTIVE_IF && !directive->expands))
                continue;
            std::vector<Lines> governed = {
                {text.file, directive->first, conditional_end(&text.outline, directive)}};
            write_macro(definition_at(text, directive->first), governed, fields);
        }
}

void write_skipped(Texts &texts, Bytes *fields)
{
    for (location_t location : lines_read) {
        expanded_location at = expand_location(location);
        if (Text *text = texts.find(at.file))
            text->lines_read.push_back(at.line);
    }
    for (const auto &[path, text] : texts.by_path) {
        if (text.dependency == ABSENT)
            continue;
        put_number(fields, uint64_t(text.dependency));
        put_skipped(fields, &text.outline, text.lines_read.data(), text.lines_read.size());
        put_record(&unit.preprocessing, TAG_SKIPPED, fields);
    }
}

} // namespace

void watch_preprocessor()
{
    cpp_callbacks *callbacks = cpp_get_callbacks(parse_in);
    gcc_callbacks = *callbacks;
    callbacks->line_change = on_line_change;
    callbacks->used = on_macro_used;
}

void describe_preprocessing()
{
    Arena scratch = {};
    Bytes fields = {&scratch, {}};
    unit.preprocessing.arena = &unit.arena;
    Texts texts(&scratch);
    const cpp_options *options = cpp_get_options(parse_in);
    if (options->preprocessed && !options->directives_only)
        write_unseen_macros(texts, &fields);
    else
        write_macros(texts, &fields);
    write_conditions(texts, &fields);
    write_skipped(texts, &fields);
    arena_free(&scratch);
}
