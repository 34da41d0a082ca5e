#include "plugin/tree/text_digest.h"

#include "plugin/source/expansions.h"
#include "plugin/source/system_headers.h"
#include "plugin/tree/named_constants.h"

namespace
{

uint64_t add_text(uint64_t digest, const char *start, const char *end)
{
    return digest_add(digest_add(digest, start, size_t(end - start)), "", 1);
}

/* The end of a word, a literal, even a raw one, or any other character. */
const char *piece_end(const char *text)
{
    if (!ISIDNUM(*text))
        return skip_item(text);
    while (ISIDNUM(*text) || (*text == '\'' && ISXDIGIT(text[1]) && text[2] != '\''))
        text++;
    if (text[-1] != 'R' || *text != '"')
        return text;
    std::string close = ")" + std::string(text + 1, strcspn(text + 1, "(\n")) + "\"";
    const char *end = strstr(text, close.c_str());
    return end ? end + close.size() : text;
}

/* Directives cut the text into sections. One that holds no token was not compiled, and adds
 * nothing. `starts` has the place of each token in the text, in order, and is not empty. */
uint64_t digest_source(const std::vector<const char *> &starts)
{
    uint64_t digest = DIGEST_START, before_section = digest;
    bool is_compiled = false;
    const char *last = starts.back();
    int depth = 0;
    for (const char *at = starts.front(), *end; *at; at = skip_blanks(end)) {
        end = piece_end(at);
        if (*at == '#') {
            before_section = digest = is_compiled ? digest : before_section;
            is_compiled = false;
            end = at + strcspn(at, "\r\n");
            continue;
        }
        is_compiled = is_compiled || std::binary_search(starts.begin(), starts.end(), at);
        digest = add_text(digest, at, end);
        /* `a - -b` is not `a-- b`. */
        if (strchr("+-&", *at) && *end == *at)
            digest = add_text(digest, at, end);
        /* The last token may come from a macro, whose arguments follow. */
        depth += at > last ? (*at == '(') - (*at == ')') : 0;
        if (at >= last && depth <= 0 && !(at == last && ISIDNUM(*at) && *skip_blanks(end) == '('))
            break;
    }
    return digest;
}

const char *file_of(location_t location)
{
    const char *file = location >= RESERVED_LOCATION_COUNT && !is_virtual(location)
                           ? LOCATION_FILE(location)
                           : nullptr;
    return file ? file : "<none>";
}

bool is_in_own_macro(location_t location)
{
    return *file_of(location) != '<' && !is_system_code(location);
}

/* Its name is "<command-line>", in the user's language. */
bool is_in_option(location_t location)
{
    return location >= RESERVED_LOCATION_COUNT && !is_virtual(location) &&
           *file_of(location) == '<';
}

bool is_string(const Token &token)
{
    return strchr(token.text, '"') && token.text[strlen(token.text) - 1] == '"';
}

/* A name or a string may have been made of `__LINE__`. */
std::string without_line(const char *text)
{
    std::string rest;
    for (const char *at = text; *at; at++)
        if (!ISDIGIT(*at) || ISDIGIT(*text))
            rest += *at;
    return rest;
}

struct Seen {
    std::set<location_t> places;
    /* All tokens of `-D` have one place, so they go by their macro and their number in it. */
    std::set<std::pair<const void *, location_t>> options;
};

/* Adds, once for each place in the definition of one of the user's macros, what stands there: the
 * token, the name of a further macro, or for a parameter the start of its argument. A string of
 * `-D` is left out, since it is mostly a path or a version. */
uint64_t add_macros(uint64_t digest, const Token &token, location_t location, Seen *seen)
{
    const char *inner = nullptr;
    for (location = LOCATION_LOCUS(location); is_virtual(location);) {
        MacroStep step = step_back(location);
        bool made = step.is_made();
        if (is_in_own_macro(step.in_definition) && seen->places.insert(step.in_definition).second) {
            const char *written = sources_text(&unit.sources, token.place);
            std::string text = !made && written ? std::string(written, piece_end(written))
                               : inner          ? inner
                                                : without_line(token.text);
            digest = digest_add(digest, text.c_str(), text.size() + 1);
        } else if (made && is_in_option(step.in_definition) && (inner || !is_string(token)) &&
                   seen->options
                       .emplace(linemap_map_get_macro_name(step.map),
                                location - step.map->start_location)
                       .second) {
            const char *text = inner ? inner : token.text;
            digest = digest_add(digest, text, strlen(text) + 1);
        }
        inner = made ? linemap_map_get_macro_name(step.map) : inner;
        location = made ? step.used_at : step.before;
    }
    return digest;
}

/* Where GCC does not tell which tokens come from macros, all have to be taken, but for those that
 * look like `__LINE__` or `__FILE__`. */
bool may_be_from_macro(const Token &token, location_t location)
{
    const cpp_options *options = cpp_get_options(parse_in);
    if (token.system || (!options->preprocessed && options->track_macro_expansion))
        return false;
    expanded_location place = expand_location(location);
    return token.text != std::to_string(place.line) &&
           !(is_string(token) && place.file && strstr(token.text, place.file));
}

} // namespace

uint64_t digest_of_text(tree function, const Flow &flow, const Body &body)
{
    const char *name = sources_text(&unit.sources, flow.place);
    if (!name)
        return body.digest;
    std::vector<const char *> starts = {name};
    Seen seen;
    uint64_t rest = digest_of_constants(function, body);
    for (size_t at = 0; at < body.locations.size(); at++) {
        const Token &token = body.syntax.tokens.at[at];
        const char *start = token.place.file == flow.place.file
                                ? sources_text(&unit.sources, token.place)
                                : nullptr;
        if (start)
            starts.push_back(start);
        if ((!start && !token.system && !token.from_macro) ||
            may_be_from_macro(token, body.locations[at]))
            rest = digest_add(rest, token.text, strlen(token.text) + 1);
        rest = add_macros(rest, token, body.locations[at], &seen);
    }
    std::sort(starts.begin(), starts.end());
    return digest_add(digest_source(starts), &rest, sizeof rest);
}
