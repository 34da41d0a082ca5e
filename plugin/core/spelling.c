#include "plugin/core/spelling.h"

#include <ctype.h>
#include <string.h>

Range without_parentheses(const Syntax *syntax, Range range)
{
    const Token *tokens = syntax->tokens.at;
    while (range.end - range.first > 2 && tokens[range.first].kind == TOKEN_OPEN_PAREN &&
           tokens[range.first].partner == range.end - 1 && !tokens[range.first].from_macro)
        range = (Range){range.first + 1, range.end - 1};
    return range;
}

static bool is_word(char c)
{
    return isalnum((unsigned char)c) || c == '_' || c == '$' || (unsigned char)c > 127;
}

const char *skip_blanks(const char *text)
{
    for (;;) {
        if (isspace((unsigned char)*text) || (*text == '\\' && isspace((unsigned char)text[1])))
            text++;
        else if (strncmp(text, "//", 2) == 0)
            text += strcspn(text, "\r\n");
        else if (strncmp(text, "/*", 2) == 0 && strstr(text + 2, "*/"))
            text = strstr(text + 2, "*/") + 2;
        else
            return text;
    }
}

const char *skip_item(const char *text)
{
    char quote = *text++;
    if (quote != '"' && quote != '\'')
        return text;
    while (*text && *text != quote && *text != '\n')
        text += 1 + (*text == '\\' && text[1]);
    return text + (*text == quote);
}

static const char *skip_arguments(const char *text)
{
    int depth = 0;
    do {
        text = skip_blanks(text);
        if (!*text)
            return NULL;
        depth += (*text == '(') - (*text == ')');
        text = skip_item(text);
    } while (depth > 0);
    return text;
}

/* Where the token, or the use of the macro that made it, ends in the source. */
static const char *source_end(const Sources *sources, const Token *token, const Token *next)
{
    const char *text = sources_text(sources, token->place);
    if (!text)
        return NULL;
    if (!token->from_macro)
        return strncmp(text, token->text, strlen(token->text)) == 0 ? text + strlen(token->text)
                                                                    : NULL;
    if (!is_word(*text))
        return NULL;
    while (is_word(*text))
        text++;
    const char *open = skip_blanks(text);
    return *open == '(' && open != sources_text(sources, next->place) ? skip_arguments(open) : text;
}

static bool lies_in(const Sources *sources, const Token *token, int file, const char *start,
                    const char *end)
{
    const char *text = token->place.file == file ? sources_text(sources, token->place) : NULL;
    return text && text >= start && text < end;
}

/* NULL if the text has a directive in it or cuts through the arguments of a macro. */
static const char *on_one_line(Arena *arena, const char *start, const char *end)
{
    char *line = arena_alloc(arena, (size_t)(end - start) + 1);
    char *out = line;
    int depth = 0;
    while (start < end) {
        const char *item = skip_blanks(start);
        if (item > start)
            *out++ = ' ';
        depth += (*item == '(') - (*item == ')');
        if (item >= end || *item == '#' || depth < 0)
            return NULL;
        start = skip_item(item);
        if (start > end)
            return NULL;
        out = mempcpy(out, item, (size_t)(start - item));
    }
    return depth == 0 ? line : NULL;
}

/* NULL unless a stretch of the source expands to just these tokens. */
static const char *source_text(const Syntax *syntax, const Sources *sources, Range range)
{
    const Token *first = &syntax->tokens.at[range.first];
    const Token *next = &syntax->tokens.at[range.end];
    int file = first->place.file;
    if (next[-1].place.file != file || !source_end(sources, first, first + 1))
        return NULL;
    const char *start = sources_text(sources, first->place);
    const char *end = source_end(sources, next - 1, next);
    if (!end || lies_in(sources, first - 1, file, start, end) ||
        lies_in(sources, next, file, start, end))
        return NULL;
    for (const Token *token = first; token < next; token++)
        if (!lies_in(sources, token, file, start, end))
            return NULL;
    return on_one_line(syntax->arena, start, end);
}

static const char *token_text(const Syntax *syntax, Range range)
{
    const Token *tokens = syntax->tokens.at;
    while (range.end - range.first > 2 && tokens[range.first].kind == TOKEN_OPEN_PAREN &&
           tokens[range.first].partner == range.end - 1)
        range = (Range){range.first + 1, range.end - 1};
    size_t size = 1;
    for (int at = range.first; at < range.end; at++)
        size += strlen(tokens[at].text) + 1;
    char *line = arena_alloc(syntax->arena, size);
    char *out = line;
    for (int at = range.first; at < range.end; at++) {
        if (at > range.first && tokens[at].spaced)
            *out++ = ' ';
        out = stpcpy(out, tokens[at].text);
    }
    return line;
}

const char *range_text(const Syntax *syntax, const Sources *sources, Range range)
{
    range = without_parentheses(syntax, range);
    const char *text = source_text(syntax, sources, range);
    return text ? text : token_text(syntax, range);
}

Place range_place(const Syntax *syntax, const Sources *sources, Range range)
{
    range = without_parentheses(syntax, range);
    const Token *first = &syntax->tokens.at[range.first];
    Place place = first->place;
    if (first->from_macro && source_text(syntax, sources, range))
        place.macro = 0;
    return place;
}

static const Token *skip_closers(const Token *token)
{
    while (token->kind == TOKEN_CLOSE_PAREN)
        token++;
    return token;
}

/* The token after the mention if it starts at `token`, else NULL. */
static const Token *match_mention(const Token *token, Mention mention)
{
    if (token->kind != TOKEN_NAME || token->unevaluated || token[-1].kind == TOKEN_MEMBER ||
        token[-1].kind == TOKEN_SIZEOF || strcmp(token->text, mention.names[0]) != 0)
        return NULL;
    token++;
    for (int i = 1; i < mention.count; i++) {
        token = skip_closers(token);
        if (token->kind != TOKEN_MEMBER || strcmp(token[1].text, mention.names[i]) != 0)
            return NULL;
        token += 2;
    }
    return token;
}

static bool takes_address(const Token *token)
{
    TokenKind before = token[-1].kind;
    bool after_operand = before == TOKEN_NAME || before == TOKEN_LITERAL || before == TOKEN_STEP ||
                         before == TOKEN_CLOSE_BRACKET ||
                         (before == TOKEN_CLOSE_PAREN && token[-2].kind != TOKEN_STAR);
    return strcmp(token->text, "&") == 0 && !after_operand;
}

/* `after` is the token after the mention that starts at `token`. */
static bool fits_role(const Syntax *syntax, const Token *token, const Token *after, Mention mention,
                      Role role)
{
    const Token *before = token - 1;
    bool through = false;
    bool names_more = after->kind == TOKEN_MEMBER && after->text[0] == '.';
    bool bare_array =
        mention.is_array && after->kind != TOKEN_OPEN_BRACKET && before->kind != TOKEN_STAR;
    for (;;) {
        if (before->kind == TOKEN_OPEN_PAREN && after->kind == TOKEN_CLOSE_PAREN &&
            before[-1].kind != TOKEN_NAME) {
            before--;
            after++;
        } else if (after->kind == TOKEN_MEMBER) {
            through |= after->text[0] == '-';
            after += 2;
        } else if (after->kind == TOKEN_OPEN_BRACKET) {
            through |= mention.is_pointer;
            after = &syntax->tokens.at[after->partner + 1];
        } else {
            break;
        }
    }
    bool steps = after->kind == TOKEN_STEP || before->kind == TOKEN_STEP;
    through |= before->kind == TOKEN_STAR && after->kind != TOKEN_STEP && mention.is_pointer;
    bool only_stored = !through && after->kind == TOKEN_ASSIGN;
    bool only_kept = (takes_address(before) ? before[-1].kind : before->kind) == TOKEN_ASSIGN;
    switch (role) {
    case ROLE_ASSIGNED:
        return !token->claimed && !through && !names_more &&
               (only_stored || after->kind == TOKEN_UPDATE) &&
               (before->kind != TOKEN_STAR || mention.is_array);
    case ROLE_STEPPED:
        return !token->claimed && !through && !names_more && steps;
    case ROLE_LENT:
        return !only_stored && !names_more && !only_kept;
    case ROLE_FILLED:
        return !token->claimed && !only_stored && !names_more && !only_kept &&
               (takes_address(before) || bare_array);
    default:
        return !names_more && !bare_array && (through || (!only_stored && !takes_address(before)));
    }
}

/* The end of the expression that the token starts. */
static int operand_end(const Syntax *syntax, int at)
{
    for (;; at++) {
        const Token *token = &syntax->tokens.at[at];
        if (token->partner > at)
            at = token->partner;
        else if (token->partner != ABSENT || token->kind == TOKEN_COMMA ||
                 token->kind == TOKEN_SEMICOLON || token->kind == TOKEN_END)
            return at;
    }
}

static bool lies_in_argument(const Syntax *syntax, int at, int first, Argument argument)
{
    int position = 0;
    for (at--; at > first; at--) {
        const Token *token = &syntax->tokens.at[at];
        if (token->kind == TOKEN_OPEN_PAREN && token[-1].kind == TOKEN_NAME)
            return position == argument.position && strcmp(token[-1].text, argument.callee) == 0;
        position += token->kind == TOKEN_COMMA;
        if (token->partner != ABSENT && token->partner < at)
            at = token->partner;
    }
    return false;
}

/* Of the tokens that match, those that lie directly in the region come first, then those that fit
 * the role, then those in the right argument. */
static int find_in_region(const Syntax *syntax, int region, Mention mention, Role role)
{
    enum {
        BEST_RANK = 8
    };
    Range range = syntax->regions.at[region].range;
    int best = ABSENT;
    int best_rank = 0;
    for (int at = range.first; at < range.end; at++) {
        const Token *token = &syntax->tokens.at[at];
        const Token *after = match_mention(token, mention);
        if (!after)
            continue;
        int rank = 1 + 4 * (token->region == region) +
                   2 * fits_role(syntax, token, after, mention, role) +
                   (!mention.argument.callee ||
                    lies_in_argument(syntax, at, range.first, mention.argument));
        if (rank == BEST_RANK && role != ROLE_ASSIGNED)
            return at;
        /* An assignment inside the right side of another comes first. */
        if (rank == BEST_RANK)
            range.end = operand_end(syntax, at) < range.end ? operand_end(syntax, at) : range.end;
        if (rank > best_rank || rank == BEST_RANK) {
            best = at;
            best_rank = rank;
        }
    }
    return best;
}

int find_mention(Syntax *syntax, int region, Mention mention, Role role)
{
    for (; region != ABSENT; region = syntax->regions.at[region].parent)
        for (Mention part = mention; part.count > 0; part.count--) {
            int at = find_in_region(syntax, region, part, role);
            if (at != ABSENT)
                return at;
        }
    return ABSENT;
}
