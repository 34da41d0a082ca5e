/* The preprocessor has no way to give tokens back and say when each is taken. But it returns tokens
 * that it has looked ahead at, and calls its line_change hook for each that starts a line. So a
 * blank token of that kind is put ahead. When the hook sees it, it writes the next queued token
 * over it and puts a new blank ahead.
 *
 * Any macro that is being expanded comes before the blank. So if one goes on after the
 * function's closing brace, its rest is read too, and handed back as the expansion of no macro.
 */
#include "plugin/c/replay.h"

#include "plugin/internals/lookahead.h"
#include "plugin/source/places.h"

namespace
{

std::deque<Lexeme> queue;
std::vector<cpp_token> rest;
location_t line_after_rest;
bool in_macro; /* the last token read may have more of an expansion after it */
void (*observer)(const Lexeme &);
void (*gcc_line_change)(cpp_reader *, const cpp_token *, int);

/* Marks a blank. */
const unsigned char no_text[] = "";

void put_blank_ahead()
{
    cpp_token *token = put_token_ahead();
    token->type = CPP_OTHER;
    token->flags = BOL;
    token->val.str = {0, no_text};
}

cpp_token as_final(cpp_token token)
{
    token.flags &= ~BOL;
    if (token.type == CPP_NAME)
        token.flags |= NO_EXPAND;
    return token;
}

void on_line_change(cpp_reader *reader, const cpp_token *token, int parsing_arguments)
{
    if (token->type != CPP_OTHER || token->val.str.text != no_text) {
        gcc_line_change(reader, token, parsing_arguments);
        return;
    }
    Lexeme next = queue.front();
    queue.pop_front();
    *const_cast<cpp_token *>(token) = as_final(next.token);
    input_location = next.line;
    if (!queue.empty()) {
        put_blank_ahead();
    } else if (!rest.empty()) {
        push_expansion(rest);
        input_location = line_after_rest;
    }
    observer(next);
}

/* Whether it comes from _Pragma. GCC 11 has no flag for that. */
bool is_pragma_operator(const cpp_token &token)
{
#ifdef PRAGMA_OP
    return token.flags & PRAGMA_OP;
#else
    Place place = place_of(token.src_loc);
    const char *line = sources_text(&unit.sources, {place.file, place.line, 1, 0});
    int matched = 0;
    return line && (sscanf(line, " # pragma%n", &matched), matched == 0);
#endif
}

/* Reads on to the first token that comes straight from the file, or to the end of a #pragma line,
 * which may change what the preprocessor makes of the text after it. A _Pragma may stand in a
 * macro although its tokens do not show it. */
std::vector<cpp_token> read_rest_of_macros()
{
    std::vector<cpp_token> tokens;
    while (in_macro) {
        tokens.push_back(as_final(read_token().token));
        if (tokens.back().type != CPP_PRAGMA)
            continue;
        bool is_operator = is_pragma_operator(tokens.back());
        while (tokens.back().type != CPP_PRAGMA_EOL && tokens.back().type != CPP_EOF)
            tokens.push_back(as_final(read_token().token));
        in_macro |= is_operator;
    }
    return tokens;
}

} // namespace

bool is_replaying()
{
    return !queue.empty();
}

Lexeme reread_token()
{
    _cpp_backup_tokens(parse_in, 1);
    return read_token();
}

Lexeme read_token()
{
    location_t location;
    const cpp_token *token = cpp_get_token_with_location(parse_in, &location);
    const cpp_token *stands_for = nullptr;
    unsigned short space = 0;
    for (; token->type == CPP_PADDING; token = cpp_get_token_with_location(parse_in, &location))
        if (!stands_for && token->val.source) {
            stands_for = token->val.source;
            space = stands_for->flags & PREV_WHITE;
        }
    std::less<const cpp_token *> before;
    bool in_rest = !rest.empty() && !before(token, rest.data()) && before(token, &rest.back());
    in_macro = in_rest || location != token->src_loc;

    Lexeme lexeme = {*token, input_location, ABSENT};
    lexeme.token.src_loc = location;
    if (stands_for)
        lexeme.token.flags = (token->flags & ~PREV_WHITE) | space;
    return lexeme;
}

void replay(const std::vector<Lexeme> &lexemes, void (*observe)(const Lexeme &))
{
    cpp_callbacks *callbacks = cpp_get_callbacks(parse_in);
    if (callbacks->line_change != on_line_change) {
        gcc_line_change = callbacks->line_change;
        callbacks->line_change = on_line_change;
    }
    if (lexemes.empty())
        return;
    observer = observe;
    rest = read_rest_of_macros();
    line_after_rest = input_location;
    queue.assign(lexemes.begin(), lexemes.end());
    put_blank_ahead();
}
