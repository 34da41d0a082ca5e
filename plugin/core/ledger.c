#include "plugin/core/ledger.h"

#include <string.h>

typedef struct {
    Entry *entries;
    const Syntax *syntax;
    const TokenKind *kinds;
    int count;
} Ledger;

static TokenKind kind_at(const Ledger *ledger, int at)
{
    return at >= 0 && at < ledger->count ? ledger->kinds[at] : TOKEN_END;
}

static void paint(const Ledger *ledger, Range range, Account account)
{
    for (int at = range.first; at < range.end && at < ledger->count; at++)
        ledger->entries[at].account = account;
}

static bool is_label(const Ledger *ledger, int at)
{
    TokenKind kind = kind_at(ledger, at);
    return kind == TOKEN_CASE || kind == TOKEN_DEFAULT ||
           (kind == TOKEN_NAME && kind_at(ledger, at + 1) == TOKEN_COLON);
}

/* The tokens that stand between statements. */
static void enter_scopes(const Ledger *ledger)
{
    const Token *tokens = ledger->syntax->tokens.at;
    for (int at = 0; at < ledger->count; at++) {
        TokenKind kind = ledger->kinds[at];
        Entry *entry = &ledger->entries[at];
        entry->is_start = kind == TOKEN_OPEN_BRACE || kind == TOKEN_CLOSE_BRACE ||
                          kind == TOKEN_SEMICOLON || kind == TOKEN_TRY || is_label(ledger, at);
        if (entry->is_start || kind == TOKEN_ELSE || kind == TOKEN_COLON)
            entry->account = ACCOUNT_SCOPE;
        else if (tokens[at].verbatim)
            entry->account = ACCOUNT_DECLARATION;
        entry->is_start |= tokens[at].verbatim;
        if (kind == TOKEN_CLOSE_PAREN && kind_at(ledger, tokens[at].partner - 1) == TOKEN_TRY)
            paint(ledger, (Range){tokens[at].partner, at + 1}, ACCOUNT_SCOPE);
    }
}

static Account account_of_declaration(const Ledger *ledger, Range range)
{
    for (int at = range.first; at < range.end; at++)
        if (kind_at(ledger, at) == TOKEN_OPEN_BRACKET || kind_at(ledger, at) == TOKEN_TYPEOF)
            return ACCOUNT_ARRAY_SIZE;
    return ACCOUNT_DECLARATION;
}

/* GCC's C parser makes `(x)` of `({ x; })`, so that is a part of the statement around. */
static bool is_lone_operand(const Ledger *ledger, const SyntaxStatement *own)
{
    int open = own->range.first - 1;
    return own->kind == STATEMENT_SIMPLE && kind_at(ledger, open - 1) == TOKEN_OPEN_PAREN &&
           ledger->syntax->tokens.at[open].partner == own->range.end;
}

/* A statement comes before those inside it. */
static void enter_statements(const Ledger *ledger, Found found)
{
    const Syntax *syntax = ledger->syntax;
    for (int i = 0; i < syntax->statements.count; i++) {
        const SyntaxStatement *own = &syntax->statements.at[i];
        Account account = found.statements[i] ? ACCOUNT_STATEMENT
                          : statement_counts(syntax, own)
                              ? ACCOUNT_NONE
                              : account_of_declaration(ledger, own->range);
        ledger->entries[own->start].is_start = ledger->entries[own->range.first].is_start = true;
        if (is_lone_operand(ledger, own))
            continue;
        paint(ledger, syntax->regions.at[own->region].range, account);
        paint(ledger, (Range){own->start, own->start + 1}, account);
    }
}

static void enter_keys(const Ledger *ledger)
{
    for (int at = 0; at < ledger->count; at++) {
        TokenKind kind = ledger->kinds[at];
        Entry *entry = &ledger->entries[at];
        bool is_logical = kind == TOKEN_AND || kind == TOKEN_OR;
        entry->is_fold = is_logical && (kind_at(ledger, at - 1) == TOKEN_ELLIPSIS ||
                                        kind_at(ledger, at + 1) == TOKEN_ELLIPSIS);
        bool is_key = is_logical || kind == TOKEN_QUESTION ||
                      (kind >= TOKEN_IF && kind <= TOKEN_SWITCH && kind != TOKEN_ELSE);
        if (is_key && !entry->is_fold && !ledger->syntax->tokens.at[at].opaque)
            entry->key = KEY_UNREAD;
    }
}

static void enter_term(const Ledger *ledger, int term, Key key)
{
    const Term *terms = ledger->syntax->terms.at;
    for (; term != ABSENT && terms[term].key != ABSENT; term = terms[term].left) {
        ledger->entries[terms[term].key].key = key;
        enter_term(ledger, terms[term].right, key);
    }
}

static void enter_decisions(const Ledger *ledger, Found found)
{
    const Syntax *syntax = ledger->syntax;
    for (int i = 0; i < syntax->decisions.count; i++) {
        const SyntaxDecision *own = &syntax->decisions.at[i];
        Key key = found.decisions[i] ? KEY_FOUND : KEY_UNFOUND;
        enter_term(ledger, own->term, key);
        /* Its branch is like that of the `assert` around it. */
        if (is_annotation(syntax, own))
            ledger->entries[syntax->terms.at[own->term].key].account = ACCOUNT_SYSTEM;
        if (own->kind == DECISION_TERNARY)
            ledger->entries[own->key].key = key;
    }
}

/* The header of a loop that OpenMP takes over is no requirement. */
static void enter_controls(const Ledger *ledger, Found found)
{
    const Syntax *syntax = ledger->syntax;
    for (int i = 0; i < syntax->statements.count; i++) {
        const SyntaxStatement *own = &syntax->statements.at[i];
        if (own->kind == STATEMENT_SIMPLE && ledger->kinds[own->start] == TOKEN_FOR &&
            syntax->tokens.at[own->start + 2].verbatim)
            for (Range header = syntax->regions.at[own->region].range; header.first < header.end;)
                ledger->entries[header.first++] = (Entry){ACCOUNT_RULED_OUT, KEY_NONE, true, false};
        if (own->kind < STATEMENT_IF)
            continue;
        Key key = found.controls[i] ? KEY_FOUND : KEY_UNFOUND;
        ledger->entries[own->start].key = key;
        if (own->kind == STATEMENT_DO && own->second_key != ABSENT)
            ledger->entries[own->second_key].key = key;
    }
}

/* GCC places a ?: at either of its tokens, and some statements at their parenthesis. */
static void spread_keys(const Ledger *ledger)
{
    IntList open = {0};
    for (int at = 0; at < ledger->count; at++) {
        TokenKind kind = ledger->kinds[at], before = kind_at(ledger, at - 1);
        if (kind == TOKEN_QUESTION)
            PUSH(ledger->syntax->arena, open, at);
        else if (kind == TOKEN_COLON && open.count > 0)
            ledger->entries[at].key = ledger->entries[open.at[--open.count]].key;
        else if (kind == TOKEN_OPEN_PAREN && before >= TOKEN_IF && before <= TOKEN_SWITCH &&
                 before != TOKEN_ELSE && before != TOKEN_DO)
            ledger->entries[at].key = ledger->entries[at - 1].key;
    }
}

void fill_ledger(Entry *entries, const Syntax *syntax, const TokenKind *kinds, Found found)
{
    Ledger ledger = {entries, syntax, kinds, syntax->tokens.count - 1};
    enter_scopes(&ledger);
    enter_statements(&ledger, found);
    enter_keys(&ledger);
    enter_decisions(&ledger, found);
    enter_controls(&ledger, found);
    spread_keys(&ledger);
    for (int at = 0; at < ledger.count; at++) {
        const Token *token = &syntax->tokens.at[at];
        if (token->system || token->unevaluated)
            entries[at] =
                (Entry){token->system ? ACCOUNT_SYSTEM : ACCOUNT_RULED_OUT, KEY_NONE, true, false};
    }
}

/* In C++ the operators may be a part of a type or a name. In C, `&&` before a label's name may
 * take its address. */
static bool must_be_read(const Ledger *ledger, int at)
{
    TokenKind kind = ledger->kinds[at];
    if (kind != TOKEN_AND && kind != TOKEN_OR)
        return kind != TOKEN_COLON && kind != TOKEN_OPEN_PAREN;
    const Token *tokens = ledger->syntax->tokens.at;
    for (int label = 0; kind == TOKEN_AND && label < ledger->count; label++)
        if (is_label(ledger, label) && strcmp(tokens[label].text, tokens[at + 1].text) == 0)
            return false;
    return !ledger->syntax->is_cxx;
}

Unmeasured find_unread(const Entry *entries, const Syntax *syntax, const TokenKind *kinds)
{
    const Ledger ledger = {NULL, syntax, kinds, syntax->tokens.count - 1};
    const Token *tokens = syntax->tokens.at;
    for (int at = 0; at < ledger.count; at++)
        if (entries[at].key == KEY_UNREAD && !tokens[at].verbatim && must_be_read(&ledger, at))
            return (Unmeasured){"a decision stands here that the plugin did not read",
                                tokens[at].place};
    return (Unmeasured){0};
}
