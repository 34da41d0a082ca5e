/* The preprocessor has no way to give tokens back with their locations, but it returns tokens that
 * it has looked ahead at, and calls its line_change hook for each that starts a line. So a blank
 * token of that kind is put ahead. When the hook sees it, it writes the next queued token over it
 * and puts a new blank ahead. */
#include "plugin/gcc/replay.h"

extern "C" {
cpp_token *_cpp_temp_token(cpp_reader *);                   // NOLINT(bugprone-reserved-identifier)
void _cpp_backup_tokens_direct(cpp_reader *, unsigned int); // NOLINT(bugprone-reserved-identifier)
}

namespace
{

std::deque<Lexeme> queue;
void (*observer)(const Lexeme &);
void (*gcc_line_change)(cpp_reader *, const cpp_token *, int);
bool reading; /* the plugin, not the parser, is taking tokens */

/* Marks the tokens that this file makes up. */
const unsigned char made_up[] = "";

void put_ahead(unsigned short flags)
{
    cpp_token *token = _cpp_temp_token(parse_in);
    token->type = CPP_OTHER;
    token->flags = flags;
    token->val.str = {0, made_up};
    _cpp_backup_tokens_direct(parse_in, 1);
}

bool is_made_up(const cpp_token *token)
{
    return token->type == CPP_OTHER && token->val.str.text == made_up;
}

void on_line_change(cpp_reader *reader, const cpp_token *token, int parsing_arguments)
{
    if (!is_made_up(token)) {
        gcc_line_change(reader, token, parsing_arguments);
        return;
    }
    Lexeme next = queue.front();
    queue.pop_front();
    next.token.flags &= ~BOL;
    if (next.token.type == CPP_NAME && !next.expandable)
        next.token.flags |= NO_EXPAND;
    *const_cast<cpp_token *>(token) = next.token;
    input_location = next.line;
    if (!queue.empty())
        put_ahead(BOL);
    if (!reading)
        observer(next);
}

/* A macro may go on behind the function's closing brace, and the preprocessor would return that
 * rest ahead of anything else. Its last name may still find arguments in the text that follows. */
std::vector<Lexeme> drain_macros()
{
    std::vector<Lexeme> rest;
    put_ahead(0);
    for (Lexeme next = read_token(); !is_made_up(&next.token); next = read_token())
        rest.push_back(next);
    if (!rest.empty())
        rest.back().expandable = true;
    return rest;
}

} // namespace

Lexeme reread_token()
{
    _cpp_backup_tokens(parse_in, 1);
    return read_token();
}

Lexeme read_token()
{
    reading = true;
    unsigned short space = 0;
    location_t location;
    const cpp_token *token = cpp_get_token_with_location(parse_in, &location);
    const cpp_token *stands_for = nullptr;
    for (; token->type == CPP_PADDING; token = cpp_get_token_with_location(parse_in, &location))
        if (!stands_for && token->val.source) {
            stands_for = token->val.source;
            space = stands_for->flags & PREV_WHITE;
        }
    reading = false;

    Lexeme lexeme = {*token, input_location, ABSENT, false};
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
    observer = observe;
    if (lexemes.empty())
        return;
    bool blank_ahead = !queue.empty();
    if (lexemes.back().token.type != CPP_EOF) {
        std::vector<Lexeme> rest = drain_macros();
        queue.insert(queue.begin(), rest.begin(), rest.end());
    }
    queue.insert(queue.begin(), lexemes.begin(), lexemes.end());
    if (!blank_ahead)
        put_ahead(BOL);
}
