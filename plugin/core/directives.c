/* A lexer that knows just enough to tell comments and literals from the rest. Like GCC's in a
 * skipped group, it ends an unclosed literal with its line. */
#include "plugin/core/directives.h"

#include <string.h>

enum {
    LONGEST_RAW_DELIMITER = 16
};

typedef struct {
    const Source *source;
    const char *start, *end; /* of the current token; a line's end is one too */
    int line;                /* of its start */
} Lexer;

static bool is_line_end(char c)
{
    return c == '\n' || c == '\r' || c == '\0';
}

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static bool is_in_word(char c)
{
    return ((c | ' ') >= 'a' && (c | ' ') <= 'z') || is_digit(c) || c == '_' || c == '$' ||
           (unsigned char)c >= 0x80;
}

static const char *past_line_end(const char *text)
{
    text += *text == '\r';
    return text + (*text == '\n');
}

/* Past a backslash that ends its line, or else `text` itself. */
static const char *past_splice(const char *text)
{
    if (*text != '\\')
        return text;
    const char *end = text + 1 + strspn(text + 1, " \t");
    return is_line_end(*end) ? past_line_end(end) : text;
}

/* To `closer` or the end of the logical line. */
static const char *find_unescaped(const char *text, char closer)
{
    while (!is_line_end(*text) && *text != closer) {
        const char *next = past_splice(text);
        text = next != text ? next : text + 1 + (*text == '\\');
    }
    return text;
}

static const char *past_line_comment(const char *text)
{
    for (;;) {
        text += strcspn(text, "\\\r\n");
        if (*text != '\\')
            return text;
        const char *next = past_splice(text);
        text = next != text ? next : text + 1;
    }
}

static const char *past_space(const char *text)
{
    for (;;) {
        if (*text == ' ' || *text == '\t' || *text == '\f' || *text == '\v') {
            text++;
        } else if (text[0] == '/' && text[1] == '*') {
            const char *end = strstr(text + 2, "*/");
            text = end ? end + 2 : text + strlen(text);
        } else if (text[0] == '/' && text[1] == '/') {
            return past_line_comment(text);
        } else if (past_splice(text) != text) {
            text = past_splice(text);
        } else {
            return text;
        }
    }
}

/* `quote` follows the prefix. It is given back if no raw string starts there. */
static const char *past_raw_string(const char *quote)
{
    size_t size = strcspn(quote + 1, "() \\\t\r\n");
    if (size > LONGEST_RAW_DELIMITER || quote[1 + size] != '(')
        return quote;
    for (const char *end = strchr(quote, ')'); end; end = strchr(end + 1, ')'))
        if (strncmp(end + 1, quote + 1, size) == 0 && end[1 + size] == '"')
            return end + size + 2;
    return quote;
}

static bool token_is(const Lexer *lexer, const char *text)
{
    return *lexer->start == *text && (size_t)(lexer->end - lexer->start) == strlen(text) &&
           memcmp(lexer->start, text, strlen(text)) == 0;
}

static void read_word(Lexer *lexer)
{
    const char *end = lexer->start;
    while (is_in_word(*end) || (*end == '\'' && is_digit(*lexer->start) && is_in_word(end[1])))
        end++;
    lexer->end = end;
    if (*end == '"' && (token_is(lexer, "R") || token_is(lexer, "LR") || token_is(lexer, "uR") ||
                        token_is(lexer, "UR") || token_is(lexer, "u8R")))
        lexer->end = past_raw_string(end);
}

static void count_lines_to(Lexer *lexer, const char *text)
{
    const IntList *lines = &lexer->source->lines;
    while (lexer->line + 1 < lines->count && lexer->source->text + lines->at[lexer->line] <= text)
        lexer->line++;
}

/* False at the end of a logical line. */
static bool advance(Lexer *lexer)
{
    const char *start = lexer->start = past_space(lexer->end);
    count_lines_to(lexer, start);
    if (is_line_end(*start)) {
        lexer->end = past_line_end(start);
        return false;
    }
    if (is_in_word(*start)) {
        read_word(lexer);
    } else if (*start == '"' || *start == '\'') {
        const char *end = find_unescaped(start + 1, *start);
        lexer->end = end + (*end == *start);
    } else {
        lexer->end = start + 1 + (start[0] == '%' && start[1] == ':');
    }
    return true;
}

/* Conditionals */

typedef enum {
    TRUTH_UNKNOWN,
    TRUTH_NEVER,
    TRUTH_ALWAYS,
} Truth;

typedef struct {
    bool is_dead;    /* its current group */
    bool is_settled; /* all its later groups are dead */
} Conditional;

typedef LIST(Conditional) Conditionals;

/* Reads the rest of the line. */
static Truth read_condition(Lexer *lexer)
{
    Truth truth = TRUTH_UNKNOWN;
    int count = 0;
    while (advance(lexer)) {
        if (*lexer->start == '(' || *lexer->start == ')')
            continue;
        truth = token_is(lexer, "0")   ? TRUTH_NEVER
                : token_is(lexer, "1") ? TRUTH_ALWAYS
                                       : TRUTH_UNKNOWN;
        count++;
    }
    return count == 1 ? truth : TRUTH_UNKNOWN;
}

static DirectiveKind kind_of(const Lexer *lexer)
{
    static const struct {
        const char *name;
        DirectiveKind kind;
    } kinds[] = {
        {"define", DIRECTIVE_DEFINE}, {"line", DIRECTIVE_LINE},    {"if", DIRECTIVE_IF},
        {"ifdef", DIRECTIVE_IF},      {"ifndef", DIRECTIVE_IF},    {"else", DIRECTIVE_ELSE},
        {"elif", DIRECTIVE_ELSE},     {"elifdef", DIRECTIVE_ELSE}, {"elifndef", DIRECTIVE_ELSE},
        {"endif", DIRECTIVE_ENDIF},
    };
    for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++)
        if (token_is(lexer, kinds[i].name))
            return kinds[i].kind;
    return is_digit(*lexer->start) ? DIRECTIVE_LINE : DIRECTIVE_OTHER;
}

/* The first element of `open` stands for the file. */
static Directive read_directive(Arena *arena, Lexer *lexer, Conditionals *open)
{
    Directive directive = {.first = lexer->line};
    Truth truth = TRUTH_UNKNOWN;
    if (advance(lexer)) {
        directive.kind = kind_of(lexer);
        directive.expands = token_is(lexer, "if") || token_is(lexer, "elif");
        truth = read_condition(lexer);
    }
    if (directive.kind == DIRECTIVE_IF)
        PUSH(arena, *open, (Conditional){.is_settled = open->at[open->count - 1].is_dead});
    else if (directive.kind == DIRECTIVE_ENDIF && open->count > 1)
        open->count--;
    Conditional *inner = &open->at[open->count - 1];
    if (directive.kind == DIRECTIVE_IF || directive.kind == DIRECTIVE_ELSE) {
        inner->is_dead = inner->is_settled || truth == TRUTH_NEVER;
        inner->is_settled |= truth == TRUTH_ALWAYS;
    }
    directive.last = lexer->line;
    directive.is_dead = inner->is_dead;
    directive.depth = open->count - 1;
    return directive;
}

static void read_code(Lexer *lexer, bool *has_code)
{
    do {
        char first = *lexer->start;
        if (first == '{' || first == '}' || first == ';')
            continue;
        Lexer ahead = *lexer;
        if (token_is(lexer, "extern") && advance(&ahead) && *ahead.start == '"')
            *lexer = ahead;
        else
            has_code[lexer->line] = true;
    } while (advance(lexer));
}

Outline outline_source(Arena *arena, const Source *source)
{
    Outline outline = {.has_code = arena_alloc(arena, (size_t)source->lines.count + 1)};
    if (source->lines.count == 0)
        return outline;
    outline.line_count = source->lines.count - 1;
    Conditionals open = {0};
    PUSH(arena, open, (Conditional){0});
    Lexer lexer = {source, .end = source->text + source->lines.at[0], .line = 1};
    while (*lexer.end) {
        if (!advance(&lexer))
            continue;
        if (token_is(&lexer, "#") || token_is(&lexer, "%:"))
            PUSH(arena, outline.directives, read_directive(arena, &lexer, &open));
        else
            read_code(&lexer, outline.has_code);
    }
    return outline;
}

const Directive *directive_at(const Outline *outline, int line)
{
    for (int low = 0, high = outline->directives.count; low < high;) {
        int middle = low + (high - low) / 2;
        const Directive *directive = &outline->directives.at[middle];
        if (directive->last < line)
            low = middle + 1;
        else if (directive->first > line)
            high = middle;
        else
            return directive;
    }
    return NULL;
}

int conditional_end(const Outline *outline, const Directive *directive)
{
    const Directive *end = directive,
                    *last = outline->directives.at + outline->directives.count - 1;
    while (end < last && end->depth >= directive->depth)
        end++;
    return end->last;
}

int invocation_end(const Sources *sources, Place place, int limit)
{
    Lexer lexer = {&sources->files.at[place.file], .end = sources_text(sources, place),
                   .line = place.line};
    if (!lexer.end || !advance(&lexer))
        return limit;
    int depth = 0;
    while (*lexer.end && lexer.line < limit) {
        if (!advance(&lexer))
            continue;
        if (depth == 0 && *lexer.start != '(')
            return place.line;
        depth += (*lexer.start == '(') - (*lexer.start == ')');
        if (depth == 0)
            break;
    }
    return lexer.line < limit ? lexer.line : limit;
}
