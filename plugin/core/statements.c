/* The statements of a function, from its tokens (see syntax.h). */
#include <string.h>

#include "plugin/core/parser.h"

static int parse_statement(Parser *parser, Range rest, int taken_loops);

int find_token(const Parser *parser, Range range, TokenKind kind)
{
    int at = range.first;
    while (at < range.end && parser->tokens[at].kind != kind)
        at = skip(parser, at);
    return at < range.end ? at : range.end;
}

int find_colon(const Parser *parser, Range range)
{
    int open = 0;
    for (int at = range.first; at < range.end; at = skip(parser, at)) {
        open += parser->tokens[at].kind == TOKEN_QUESTION;
        if (parser->tokens[at].kind == TOKEN_COLON && open-- == 0)
            return at;
    }
    return range.end;
}

void keep_verbatim(Parser *parser, Range range)
{
    for (int at = range.first; at < range.end; at++)
        parser->tokens[at].verbatim = true;
}

int add_region(Parser *parser, Range range)
{
    Syntax *syntax = parser->syntax;
    int region = PUSH(syntax->arena, syntax->regions, (Region){range, parser->region});
    for (int at = range.first; at < range.end; at++)
        parser->tokens[at].region = region;
    return region;
}

static bool is_pragma(TokenKind kind)
{
    return kind >= TOKEN_PRAGMA && kind < TOKEN_PRAGMA_END;
}

static bool starts_declaration(const Token *token)
{
    return token->kind == TOKEN_NAME
               ? token->names_type
               : token->kind >= TOKEN_SPECIFIER && token->kind <= TOKEN_TYPEOF;
}

static int skip_prefixes(Parser *parser, Range rest)
{
    int at = rest.first;
    while (at < rest.end) {
        const Token *token = &parser->tokens[at];
        int next;
        if (token->kind == TOKEN_EXTENSION)
            next = at + 1;
        else if (token->kind == TOKEN_OPEN_BRACKET && token[1].kind == TOKEN_OPEN_BRACKET)
            next = skip(parser, at);
        else if (token->kind == TOKEN_ATTRIBUTE && token[1].kind == TOKEN_OPEN_PAREN)
            next = skip(parser, at + 1);
        else
            break;
        keep_verbatim(parser, (Range){at, next});
        at = next;
    }
    return at;
}

static int add_statement(Parser *parser, StatementKind kind, Range range, int start)
{
    SyntaxStatement statement = {
        .kind = parser->tokens[start].system && kind != STATEMENT_CLAUSE ? STATEMENT_SIMPLE : kind,
        .range = range,
        .start = start,
        .region = add_region(parser, range),
        .operand = parser->in_operand && parser->tokens[start].system,
        .second_key = ABSENT,
        .decision = ABSENT,
        .init = ABSENT,
        .step = ABSENT,
    };
    return PUSH(parser->syntax->arena, parser->syntax->statements, statement);
}

static SyntaxStatement *statement_at(const Parser *parser, int index)
{
    return &parser->syntax->statements.at[index];
}

static void scan_in(Parser *parser, int statement, Range range)
{
    int outer = parser->region;
    parser->region = statement_at(parser, statement)->region;
    scan_expression(parser, range);
    parser->region = outer;
}

/* The brace that opens the body, if the range starts with the definition of a nested function. */
static int find_function_body(const Parser *parser, Range range)
{
    const Token *tokens = parser->tokens;
    if (parser->syntax->is_cxx ||
        (tokens[range.first].kind != TOKEN_NAME && !starts_declaration(&tokens[range.first])))
        return ABSENT;
    for (int at = range.first; at < range.end; at = skip(parser, at)) {
        TokenKind kind = tokens[at].kind;
        if (kind >= TOKEN_SEMICOLON && kind <= TOKEN_OPERATOR && kind != TOKEN_STAR)
            break;
        if (kind != TOKEN_OPEN_BRACE || tokens[at - 1].kind != TOKEN_CLOSE_PAREN)
            continue;
        TokenKind before = tokens[tokens[at - 1].partner - 1].kind;
        if (before == TOKEN_NAME || before == TOKEN_CLOSE_PAREN)
            return at;
    }
    return ABSENT;
}

static bool runs_no_code(const Parser *parser, Range range)
{
    return find_token(parser, range, TOKEN_STATIC) < range.end;
}

static int parse_simple(Parser *parser, StatementKind kind, Range rest, int start)
{
    int body = find_function_body(parser, (Range){start, rest.end});
    if (body != ABSENT) {
        keep_verbatim(parser, (Range){rest.first, body + 1});
        parse_block(parser, body);
        return skip(parser, body);
    }
    int end = find_token(parser, (Range){start, rest.end}, TOKEN_SEMICOLON);
    int next = end < rest.end ? end + 1 : end;
    if (!parser->syntax->is_cxx && runs_no_code(parser, (Range){start, end}))
        keep_verbatim(parser, (Range){start, next});
    else if (end > start)
        scan_in(parser, add_statement(parser, kind, (Range){rest.first, next}, start),
                (Range){start, end});
    return next;
}

/* A constructor's, from their colon to the semicolon that stands for their end. */
static int parse_member_initializers(Parser *parser, Range rest)
{
    int end = find_token(parser, rest, TOKEN_SEMICOLON);
    for (int at = rest.first; at + 1 < end;) {
        Range own = {at + 1, find_token(parser, (Range){at + 1, end}, TOKEN_COMMA)};
        int index = add_statement(parser, STATEMENT_SIMPLE, own, own.first);
        statement_at(parser, index)->runs_code = true;
        scan_in(parser, index, own);
        at = own.end;
    }
    return end;
}

static void parse_test(Parser *parser, int index, DecisionKind kind, Range test, int key)
{
    SyntaxStatement *statement = statement_at(parser, index);
    statement->test = test;
    if (statement->kind == STATEMENT_SIMPLE || kind == DECISION_SWITCH || test.first == test.end) {
        scan_in(parser, index, test);
        return;
    }
    int outer = parser->region;
    parser->region = statement->region;
    bool is_range = parser->syntax->is_cxx && find_colon(parser, test) < test.end;
    int decision = (is_range ? add_plain_decision : add_decision)(parser, kind, test, key);
    parser->syntax->decisions.at[decision].statement = index;
    statement_at(parser, index)->decision = decision;
    parser->region = outer;
}

static Range inside(const Parser *parser, int open)
{
    return (Range){open + 1, parser->tokens[open].partner};
}

static int parse_body(Parser *parser, int index, Range rest, int taken_loops)
{
    int next = parse_statement(parser, rest, taken_loops);
    statement_at(parser, index)->body_last = next - 1;
    return next;
}

static int parse_clause(Parser *parser, Range range)
{
    if (range.first >= range.end)
        return ABSENT;
    int index = add_statement(parser, STATEMENT_CLAUSE, range, skip_prefixes(parser, range));
    scan_in(parser, index, range);
    return index;
}

/* A header that ends with its test. In C++ a clause may come first. */
static void parse_header(Parser *parser, int index, DecisionKind kind, Range header, int key)
{
    int end = find_token(parser, header, TOKEN_SEMICOLON);
    if (end < header.end && statement_at(parser, index)->kind != STATEMENT_SIMPLE) {
        int init = parse_clause(parser, (Range){header.first, end});
        statement_at(parser, index)->init = init;
        header.first = end + 1;
    }
    parse_test(parser, index, kind, header, key);
}

/* The parenthesis after a keyword, or after `if constexpr`. */
static int header_of(const Parser *parser, int key)
{
    return key + 1 +
           (parser->tokens[key].kind == TOKEN_IF && parser->tokens[key + 1].kind == TOKEN_STATIC);
}

/* The word that stands for the header in `if consteval` and `if !consteval`, or ABSENT. */
static int consteval_of(const Parser *parser, int key)
{
    int at = key + 1 + (parser->tokens[key + 1].kind == TOKEN_NOT);
    return parser->tokens[at].kind == TOKEN_CONSTEVAL ? at : ABSENT;
}

/* An `if`, `while` or `switch`, up to the end of its first body. */
static int parse_headed(Parser *parser, StatementKind kind, DecisionKind test, Range rest)
{
    int key = rest.first;
    int word = consteval_of(parser, key);
    int body = word == ABSENT ? skip(parser, header_of(parser, key)) : word + 1;
    int index = add_statement(parser, kind, (Range){key, body}, key);
    parse_header(parser, index, test,
                 word == ABSENT ? inside(parser, header_of(parser, key)) : (Range){body, body},
                 key);
    int next = parse_body(parser, index, (Range){body, rest.end}, 0);
    if (kind == STATEMENT_IF && parser->tokens[next].kind == TOKEN_ELSE) {
        statement_at(parser, index)->second_key = next;
        next = parse_statement(parser, (Range){next + 1, rest.end}, 0);
    }
    statement_at(parser, index)->range.end = next;
    return next;
}

static int parse_do(Parser *parser, Range rest)
{
    int index =
        add_statement(parser, STATEMENT_DO, (Range){rest.first, rest.first + 1}, rest.first);
    int key = parse_body(parser, index, (Range){rest.first + 1, rest.end}, 0);
    const Token *tokens = parser->tokens;
    if (tokens[key].kind != TOKEN_WHILE || tokens[key + 1].kind != TOKEN_OPEN_PAREN)
        return key;
    int next = skip(parser, key + 1);
    statement_at(parser, index)->second_key = key;
    statement_at(parser, index)->region = add_region(parser, (Range){key, next});
    parse_test(parser, index, DECISION_DO, inside(parser, key + 1), key);
    next += tokens[next].kind == TOKEN_SEMICOLON;
    statement_at(parser, index)->range.end = next;
    return next;
}

/* OpenMP wants the headers of the loops that it takes over in a fixed form. */
static int parse_for(Parser *parser, Range rest, int taken_loops)
{
    int key = rest.first;
    int body = skip(parser, key + 1);
    Range header = inside(parser, key + 1);
    StatementKind kind = taken_loops ? STATEMENT_SIMPLE : STATEMENT_FOR;
    int index = add_statement(parser, kind, (Range){key, body}, key);
    int first = find_token(parser, header, TOKEN_SEMICOLON);
    int second = find_token(parser, (Range){first + 1, header.end}, TOKEN_SEMICOLON);
    if (taken_loops) {
        keep_verbatim(parser, header);
    } else if (second == header.end) {
        parse_header(parser, index, DECISION_FOR, header, key);
    } else if (statement_at(parser, index)->kind == STATEMENT_SIMPLE) {
        scan_in(parser, index, header);
    } else {
        int init = parse_clause(parser, (Range){header.first, first});
        parse_test(parser, index, DECISION_FOR, (Range){first + 1, second}, key);
        int step = parse_clause(parser, (Range){second + 1, header.end});
        statement_at(parser, index)->init = init;
        statement_at(parser, index)->step = step;
    }
    int next = parse_body(parser, index, (Range){body, rest.end}, taken_loops - (taken_loops > 0));
    statement_at(parser, index)->range.end = next;
    return next;
}

/* How many nested loops an OpenMP directive takes over. */
static int loops_taken(const Parser *parser, int pragma)
{
    enum {
        ALL_NESTED = 64
    };
    static const char *const loop_words[] = {"for", "simd", "distribute", "taskloop", "loop"};
    const Token *tokens = parser->tokens;
    int loops = tokens[pragma].kind == TOKEN_PRAGMA_LOOP;
    for (int at = pragma + 1; at < tokens[pragma].partner; at = skip(parser, at)) {
        const char *word = tokens[at].text;
        for (size_t i = 0; i < sizeof loop_words / sizeof *loop_words; i++)
            if (!loops && strcmp(word, loop_words[i]) == 0)
                loops = 1;
        if (tokens[at + 1].kind == TOKEN_OPEN_PAREN &&
            (strcmp(word, "collapse") == 0 || strcmp(word, "ordered") == 0)) {
            const char *depth = tokens[at + 2].text;
            bool digit = tokens[at + 1].partner == at + 3 && strlen(depth) == 1 && depth[0] <= '9';
            return digit ? depth[0] - '0' : ALL_NESTED;
        }
    }
    return loops;
}

static int parse_pragma(Parser *parser, Range rest)
{
    TokenKind kind = parser->tokens[rest.first].kind;
    Range after = {skip(parser, rest.first), rest.end};
    keep_verbatim(parser, (Range){rest.first, after.first});
    if (kind != TOKEN_PRAGMA_ATOMIC)
        return parse_statement(parser, after,
                               kind == TOKEN_PRAGMA ? 0 : loops_taken(parser, rest.first));
    int end = parser->tokens[after.first].kind == TOKEN_OPEN_BRACE
                  ? skip(parser, after.first)
                  : find_token(parser, after, TOKEN_SEMICOLON) + 1;
    end = end < rest.end ? end : rest.end;
    keep_verbatim(parser, (Range){after.first, end});
    add_statement(parser, STATEMENT_SIMPLE, (Range){rest.first, end}, after.first);
    return end;
}

/* The token after the label that starts the range; its first token if there is none. */
static int skip_label(Parser *parser, Range rest)
{
    const Token *token = &parser->tokens[rest.first];
    if (token->kind == TOKEN_CASE) {
        int colon = find_colon(parser, rest);
        int next = colon < rest.end ? colon + 1 : colon;
        keep_verbatim(parser, (Range){rest.first, next});
        if (colon > rest.first + 1)
            PUSH(parser->syntax->arena, parser->syntax->cases, (Range){rest.first, colon});
        return next;
    }
    bool named = token->kind == TOKEN_NAME || token->kind == TOKEN_DEFAULT;
    return named && token[1].kind == TOKEN_COLON ? rest.first + 2 : rest.first;
}

static int parse_items(Parser *parser, int open, int taken_loops)
{
    Range rest = inside(parser, open);
    while (rest.first < rest.end) {
        int next = parse_statement(parser, rest, taken_loops);
        rest.first = next > rest.first ? next : skip(parser, rest.first);
        taken_loops = 0;
    }
    return rest.end + 1;
}

void parse_block(Parser *parser, int open)
{
    parse_items(parser, open, 0);
}

/* The header of a `catch` is a region, since it may declare a variable. */
static int parse_try(Parser *parser, Range rest)
{
    int at = rest.first;
    do {
        int open = find_token(parser, (Range){at, rest.end}, TOKEN_OPEN_BRACE);
        if (open == rest.end)
            return open;
        add_region(parser, (Range){at, open});
        at = parse_items(parser, open, 0);
    } while (at < rest.end && parser->tokens[at].kind == TOKEN_TRY &&
             parser->tokens[at + 1].kind == TOKEN_OPEN_PAREN);
    return at;
}

static int parse_by_keyword(Parser *parser, Range rest, int taken_loops)
{
    int start;
    for (;;) {
        start = skip_prefixes(parser, rest);
        if (start >= rest.end)
            return rest.end;
        int next = skip_label(parser, (Range){start, rest.end});
        if (next == start)
            break;
        rest.first = next;
    }
    const Token *token = &parser->tokens[start];
    Range keyed = {start, rest.end};
    bool headed = parser->tokens[header_of(parser, start)].kind == TOKEN_OPEN_PAREN;
    if (is_pragma(token->kind))
        return parse_pragma(parser, keyed);
    if (token->kind == TOKEN_COLON && start == 1 && parser->syntax->is_cxx)
        return parse_member_initializers(parser, keyed);
    if (token->kind == TOKEN_OPEN_BRACE)
        return parse_items(parser, start, taken_loops);
    if (token->kind == TOKEN_IF && (headed || consteval_of(parser, start) != ABSENT))
        return parse_headed(parser, STATEMENT_IF, DECISION_IF, keyed);
    if (token->kind == TOKEN_WHILE && headed)
        return parse_headed(parser, STATEMENT_WHILE, DECISION_WHILE, keyed);
    if (token->kind == TOKEN_SWITCH && headed)
        return parse_headed(parser, STATEMENT_SWITCH, DECISION_SWITCH, keyed);
    if (token->kind == TOKEN_FOR && headed)
        return parse_for(parser, keyed, taken_loops);
    if (token->kind == TOKEN_DO)
        return parse_do(parser, keyed);
    if (token->kind == TOKEN_TRY)
        return parse_try(parser, keyed);
    StatementKind kind = token->kind == TOKEN_BREAK      ? STATEMENT_BREAK
                         : token->kind == TOKEN_CONTINUE ? STATEMENT_CONTINUE
                         : token->kind == TOKEN_JUMP     ? STATEMENT_JUMP
                                                         : STATEMENT_SIMPLE;
    return parse_simple(parser, kind, rest, start);
}

/* Reads the statement that starts `rest` and gives the token after it. */
static int parse_statement(Parser *parser, Range rest, int taken_loops)
{
    int next = descend(parser) ? parse_by_keyword(parser, rest, taken_loops) : rest.end;
    parser->depth--;
    return next;
}

static TokenKind closer_of(TokenKind kind)
{
    if (kind == TOKEN_OPEN_PAREN || kind == TOKEN_OPEN_BRACKET || kind == TOKEN_OPEN_BRACE)
        return kind + 1;
    return is_pragma(kind) ? TOKEN_PRAGMA_END : TOKEN_END;
}

static bool match_brackets(Syntax *syntax)
{
    IntList open = {0};
    Token *tokens = syntax->tokens.at;
    for (int at = 0; at < syntax->tokens.count; at++) {
        TokenKind kind = tokens[at].kind;
        tokens[at].partner = tokens[at].region = ABSENT;
        if (closer_of(kind) != TOKEN_END) {
            PUSH(syntax->arena, open, at);
        } else if (kind == TOKEN_CLOSE_PAREN || kind == TOKEN_CLOSE_BRACKET ||
                   kind == TOKEN_CLOSE_BRACE || kind == TOKEN_PRAGMA_END) {
            if (open.count == 0 || closer_of(tokens[open.at[open.count - 1]].kind) != kind)
                return false;
            tokens[at].partner = open.at[--open.count];
            tokens[tokens[at].partner].partner = at;
        }
    }
    return open.count == 0;
}

/* With these around the tokens, any code may look at a token's neighbours. */
static void add_guards(Syntax *syntax)
{
    enum {
        GUARDS = 4
    };
    int count = syntax->tokens.count;
    Token *tokens = arena_alloc(syntax->arena, (size_t)(count + 2 * GUARDS) * sizeof(Token));
    for (int i = 0; i < count + 2 * GUARDS; i++)
        tokens[i] =
            i >= GUARDS && i < GUARDS + count
                ? syntax->tokens.at[i - GUARDS]
                : (Token){.kind = TOKEN_END, .text = "", .partner = ABSENT, .region = ABSENT};
    syntax->tokens.at = tokens + GUARDS;
    syntax->tokens.count = syntax->tokens.room = count + 1;
}

const char *syntax_parse(Syntax *syntax)
{
    add_guards(syntax);
    if (!match_brackets(syntax) || syntax->tokens.at[0].kind != TOKEN_OPEN_BRACE)
        return "the plugin cannot match its brackets";
    Parser parser = {.syntax = syntax, .tokens = syntax->tokens.at, .region = ABSENT};
    parse_block(&parser, 0);
    return parser.too_deep ? "it is nested too deep" : NULL;
}

/* `T x(1);` and `T x{};` have an initializer; `void(f());` declares nothing. A `constexpr` after a
 * bracket is a lambda's. */
static bool runs_cxx_code(const Parser *parser, Range range)
{
    if (runs_no_code(parser, (Range){range.first, find_token(parser, range, TOKEN_OPEN_BRACKET)}))
        return false;
    const Token *first = &parser->tokens[range.first];
    bool declares = starts_declaration(first) && first[1].kind != TOKEN_OPEN_PAREN &&
                    (first[1].kind != TOKEN_OPEN_BRACE || first->kind == TOKEN_TAG);
    for (int at = range.first; at < range.end; at = skip(parser, at)) {
        const Token *token = &parser->tokens[at];
        TokenKind next = parser->tokens[skip(parser, at)].kind;
        if ((token->declared || (declares && token->kind == TOKEN_OPEN_BRACKET)) &&
            (next == TOKEN_OPEN_PAREN || next == TOKEN_OPEN_BRACE))
            return true;
        declares |= token->declared;
    }
    return !declares ||
           (first->kind != TOKEN_TYPEDEF && find_token(parser, range, TOKEN_ASSIGN) < range.end);
}

bool statement_counts(const Syntax *syntax, const SyntaxStatement *statement)
{
    Parser parser = {.tokens = syntax->tokens.at};
    Range range = {statement->start, statement->range.end};
    if (syntax->is_cxx)
        return statement->kind > STATEMENT_CLAUSE || statement->runs_code ||
               runs_cxx_code(&parser, range);
    return !starts_declaration(&parser.tokens[range.first]) ||
           find_token(&parser, range, TOKEN_ASSIGN) < range.end;
}
