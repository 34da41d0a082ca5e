/* Reads a function's body, whose tokens have spaces between them, and prints its structure; or
 * feeds the reader with rows of random tokens. Usage: syntax BODY | syntax --fuzz ROUNDS */
#include <string.h>

#include "plugin/core/syntax.h"
#include "testsuite/dice.h"
#include "testsuite/plugin/core/expect.h"

static const char *const spellings[] = {
    [TOKEN_NAME] = "x",        [TOKEN_LITERAL] = "1",      [TOKEN_OPEN_PAREN] = "(",
    [TOKEN_CLOSE_PAREN] = ")", [TOKEN_OPEN_BRACKET] = "[", [TOKEN_CLOSE_BRACKET] = "]",
    [TOKEN_OPEN_BRACE] = "{",  [TOKEN_CLOSE_BRACE] = "}",  [TOKEN_SEMICOLON] = ";",
    [TOKEN_COMMA] = ",",       [TOKEN_COLON] = ":",        [TOKEN_QUESTION] = "?",
    [TOKEN_ASSIGN] = "=",      [TOKEN_STEP] = "++",        [TOKEN_AND] = "&&",
    [TOKEN_OR] = "||",         [TOKEN_NOT] = "!",          [TOKEN_OPERATOR] = "<",
    [TOKEN_IF] = "if",         [TOKEN_ELSE] = "else",      [TOKEN_WHILE] = "while",
    [TOKEN_DO] = "do",         [TOKEN_FOR] = "for",        [TOKEN_SWITCH] = "switch",
    [TOKEN_CASE] = "case",     [TOKEN_BREAK] = "break",    [TOKEN_JUMP] = "return",
    [TOKEN_SPECIFIER] = "int", [TOKEN_SIZEOF] = "sizeof",  [TOKEN_PRAGMA_END] = NULL,
};

static void add_token(Syntax *syntax, TokenKind kind, const char *text)
{
    PUSH(syntax->arena, syntax->tokens,
         (Token){kind, text, .place = {0, 1, syntax->tokens.count + 1, 0}});
}

static void print_range(const Syntax *syntax, const char *what, Range range)
{
    printf("%s", what);
    for (int at = range.first; at < range.end; at++)
        printf(" %s", syntax->tokens.at[at].text);
    puts("");
}

static void describe(Syntax *syntax, char *body)
{
    for (const char *word = strtok(body, " "); word; word = strtok(NULL, " ")) {
        TokenKind kind = TOKEN_NAME;
        for (TokenKind each = TOKEN_NAME; each < TOKEN_PRAGMA_END; each++)
            if (spellings[each] && strcmp(spellings[each], word) == 0)
                kind = each;
        add_token(syntax, kind, word);
    }
    const char *refusal = syntax_parse(syntax);
    if (refusal) {
        printf("refused: %s\n", refusal);
        return;
    }
    EACH (statement, syntax->statements)
        if (statement_counts(syntax, statement))
            print_range(syntax, "statement", (Range){statement->start, statement->start + 1});
    EACH (decision, syntax->decisions)
        print_range(syntax, "decision", (Range){decision->key, decision->key + 1});
    EACH (condition, syntax->conditions)
        print_range(syntax, "condition", condition->range);
}

/* Brackets match, or nearly all rows would be refused at once. */
static void add_random(Syntax *syntax, uint64_t *dice, TokenKind open, int depth)
{
    add_token(syntax, open, spellings[open]);
    for (uint64_t left = roll(dice, 9); left > 0; left--) {
        TokenKind kind = TOKEN_NAME + roll(dice, TOKEN_PRAGMA_END);
        if (roll(dice, 2))
            kind = TOKEN_NAME + roll(dice, TOKEN_JUMP);
        if (kind < TOKEN_OPEN_PAREN || kind > TOKEN_CLOSE_BRACE || roll(dice, 100) == 0)
            add_token(syntax, kind, spellings[kind] ? spellings[kind] : "y");
        else if (depth < 4)
            add_random(syntax, dice, kind - (kind - TOKEN_OPEN_PAREN) % 2, depth + 1);
    }
    add_token(syntax, open + 1, spellings[open + 1]);
}

static bool lies_within(Range range, const Syntax *syntax)
{
    return 0 <= range.first && range.first <= range.end && range.end <= syntax->tokens.count;
}

static void fuzz(long rounds)
{
    uint64_t dice = 1;
    long decisions = 0;
    for (current_case = 0; current_case < rounds; current_case++) {
        Arena arena = {0};
        Syntax syntax = {.arena = &arena, .is_cxx = roll(&dice, 2)};
        add_random(&syntax, &dice, TOKEN_OPEN_BRACE, 0);
        if (!syntax_parse(&syntax)) {
            decisions += syntax.decisions.count;
            EACH (statement, syntax.statements) {
                EXPECT(lies_within(statement->range, &syntax));
                statement_counts(&syntax, statement);
            }
            EACH (wrapper, syntax.wrappers)
                EXPECT(lies_within(wrapper->range, &syntax));
        }
        arena_free(&arena);
    }
    EXPECT(decisions > rounds / 20);
}

int main(int argc, char **argv)
{
    Arena arena = {0};
    EXPECT(argc > 1);
    if (argc == 3)
        fuzz(strtol(argv[2], NULL, 10));
    else
        describe(&(Syntax){.arena = &arena}, argv[1]);
    arena_free(&arena);
}
