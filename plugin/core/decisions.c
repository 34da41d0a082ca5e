/* The decisions and conditions in an expression, from its tokens (see syntax.h).
 *
 * Cut at commas, assignments, `?` and `:`, an expression falls into pieces whose weakest operators
 * are || and &&. A piece is a decision if a `?` follows it or if it has one of those two.
 * Operators that a system header spells count for precedence, but make no decision.
 */
#include <string.h>

#include "plugin/core/parser.h"

static void scan_groups(Parser *parser, Range range);

static bool is_label(const Parser *parser, const char *name)
{
    for (const Token *token = parser->tokens + 1; token->kind != TOKEN_END; token++)
        if (token->kind == TOKEN_NAME && token[1].kind == TOKEN_COLON &&
            token[-1].kind != TOKEN_QUESTION && strcmp(token->text, name) == 0)
            return true;
    return false;
}

static bool is_local_typedef(const Parser *parser, int name)
{
    bool in_typedef = false;
    for (int at = 0; at < name; at++) {
        const Token *token = &parser->tokens[at];
        if (token->kind == TOKEN_TYPEDEF || token->kind == TOKEN_SEMICOLON)
            in_typedef = token->kind == TOKEN_TYPEDEF;
        else if (in_typedef && strcmp(token->text, parser->tokens[name].text) == 0)
            return true;
    }
    return false;
}

/* Tells `(void *)&&label` from `(a) && b`. */
static bool casts_label(const Parser *parser, int at)
{
    const Token *tokens = parser->tokens;
    int open = tokens[at - 1].partner;
    const Token *first = &tokens[open + 1];
    TokenKind before = tokens[open - 1].kind;
    if (tokens[at + 1].kind != TOKEN_NAME || before == TOKEN_SIZEOF || before == TOKEN_NAME ||
        before == TOKEN_KEYWORD)
        return false;
    if (tokens[at - 2].kind == TOKEN_STAR ||
        (first->kind >= TOKEN_SPECIFIER && first->kind <= TOKEN_ATTRIBUTE))
        return true;
    return first->kind == TOKEN_NAME && open + 3 == at &&
           (first->names_type || is_local_typedef(parser, open + 1)) &&
           is_label(parser, tokens[at + 1].text);
}

static bool is_binary(const Parser *parser, int at)
{
    const Token *before = &parser->tokens[at - 1];
    if (parser->tokens[at].kind == TOKEN_OR)
        return true;
    if (before->kind == TOKEN_CLOSE_PAREN)
        return !casts_label(parser, at);
    return before->kind == TOKEN_NAME || before->kind == TOKEN_LITERAL ||
           before->kind == TOKEN_CLOSE_BRACKET || before->kind == TOKEN_CLOSE_BRACE ||
           before->kind == TOKEN_STEP || before->kind == TOKEN_KEYWORD;
}

static int find_operator(const Parser *parser, Range range, TokenKind kind)
{
    int at = find_token(parser, range, kind);
    while (at < range.end && (at == range.first || !is_binary(parser, at)))
        at = find_token(parser, (Range){at + 1, range.end}, kind);
    return at;
}

static bool ends_piece(TokenKind kind)
{
    return (kind >= TOKEN_SEMICOLON && kind <= TOKEN_UPDATE) || kind == TOKEN_JUMP;
}

static int find_piece_end(const Parser *parser, Range range)
{
    int at = range.first;
    while (at < range.end && !ends_piece(parser->tokens[at].kind))
        at = skip(parser, at);
    return at;
}

/* The first && or || at the top of a single piece that the user spelled, or ABSENT. */
static int find_logic(const Parser *parser, Range range)
{
    if (find_piece_end(parser, range) < range.end)
        return ABSENT;
    for (int at = range.first; at < range.end; at = skip(parser, at)) {
        const Token *token = &parser->tokens[at];
        if ((token->kind == TOKEN_AND || token->kind == TOKEN_OR) && !token->system &&
            at > range.first && is_binary(parser, at))
            return at;
    }
    return ABSENT;
}

/* Takes one `!`, one pair of parentheses or one __builtin_expect off an operand. */
static bool peel(const Parser *parser, Range *range)
{
    const Token *first = &parser->tokens[range->first];
    int last = range->end - 1;
    if (range->first >= last)
        return false;
    if (first->kind == TOKEN_NOT || first->kind == TOKEN_EXTENSION) {
        range->first++;
        return true;
    }
    if (first->kind == TOKEN_OPEN_PAREN && first->partner == last) {
        *range = (Range){range->first + 1, last};
        return true;
    }
    if (first->kind != TOKEN_EXPECT || first[1].partner != last)
        return false;
    Range arguments = {range->first + 2, last};
    int comma = find_token(parser, arguments, TOKEN_COMMA);
    for (int at = comma; at < last; at++)
        if (parser->tokens[at].kind == TOKEN_NAME)
            return false;
    *range = (Range){arguments.first, comma};
    return true;
}

/* Narrows an operand to the && or || expression that it is, if it is one. */
static bool find_compound(const Parser *parser, Range *operand)
{
    Range range = *operand;
    while (find_logic(parser, range) == ABSENT)
        if (!peel(parser, &range))
            return false;
    *operand = range;
    return true;
}

static void add_wrapper(Parser *parser, WrapperKind kind, int subject, Range range)
{
    bool has_comma = find_token(parser, range, TOKEN_COMMA) < range.end;
    PUSH(parser->syntax->arena, parser->syntax->wrappers,
         (Wrapper){kind, subject, range, has_comma});
}

static void add_condition(Parser *parser, Range range, WrapperKind wrapper)
{
    Syntax *syntax = parser->syntax;
    int outer = parser->region;
    parser->region = add_region(parser, range);
    int index = PUSH(syntax->arena, syntax->conditions, (SyntaxCondition){range, parser->region});
    add_wrapper(parser, wrapper, index, range);
    scan_expression(parser, range);
    parser->region = outer;
}

static int add_term(Parser *parser, Term term)
{
    return PUSH(parser->syntax->arena, parser->syntax->terms, term);
}

static int add_leaf(Parser *parser, Range range, WrapperKind kind)
{
    int wrapper = parser->syntax->wrappers.count;
    add_condition(parser, range, kind);
    return add_term(parser, (Term){range, ABSENT, ABSENT, ABSENT, false, wrapper});
}

/* Gives the term, or ABSENT if an operand is missing. */
static int add_operands(Parser *parser, Range whole)
{
    Range range = whole;
    if (range.first >= range.end)
        return ABSENT;
    if (!find_compound(parser, &range))
        return add_leaf(parser, range, WRAPPER_CONDITION);
    TokenKind weakest = find_operator(parser, range, TOKEN_OR) < range.end ? TOKEN_OR : TOKEN_AND;
    int key = find_operator(parser, range, weakest);
    int depth = parser->depth;
    int term = descend(parser) ? add_operands(parser, (Range){range.first, key}) : ABSENT;
    while (key < range.end && descend(parser)) {
        int end = find_operator(parser, (Range){key + 1, range.end}, weakest);
        int right = add_operands(parser, (Range){key + 1, end});
        term = term == ABSENT || right == ABSENT
                   ? ABSENT
                   : add_term(parser, (Term){{range.first, end}, key, term, right, false, ABSENT});
        key = end;
    }
    parser->depth = depth;
    if (term == ABSENT)
        return ABSENT;
    Term *top = &parser->syntax->terms.at[term];
    top->range = whole;
    for (int at = whole.first; at < range.first; at++)
        top->negated ^= parser->tokens[at].kind == TOKEN_NOT;
    return term;
}

int mark_whole_term(Syntax *syntax, int term, int region)
{
    Range range = syntax->terms.at[term].range;
    int condition = PUSH(syntax->arena, syntax->conditions, (SyntaxCondition){range, region});
    return PUSH(syntax->arena, syntax->wrappers,
                (Wrapper){WRAPPER_CONDITION, condition, range, false});
}

static bool is_message(const Syntax *syntax, const Term *term)
{
    bool has_text = false;
    for (int at = term->range.first; at < term->range.end; at++) {
        const Token *token = &syntax->tokens.at[at];
        bool is_text = token->kind == TOKEN_LITERAL && strchr(token->text, '"') &&
                       token->text[strlen(token->text) - 1] != '\'';
        if (!is_text && token->kind != TOKEN_NOT && token->kind != TOKEN_OPEN_PAREN &&
            token->kind != TOKEN_CLOSE_PAREN)
            return false;
        has_text |= is_text;
    }
    return has_text;
}

bool is_annotation(const Syntax *syntax, const SyntaxDecision *decision)
{
    const Term *terms = syntax->terms.at;
    if (decision->kind != DECISION_EXPRESSION || decision->term == ABSENT ||
        terms[decision->term].key == ABSENT)
        return false;
    const Term *left = &terms[terms[decision->term].left],
               *right = &terms[terms[decision->term].right];
    return left->key == ABSENT && right->key == ABSENT &&
           (is_message(syntax, left) || is_message(syntax, right));
}

static int start_decision(Parser *parser, DecisionKind kind, Range range, int key)
{
    SyntaxDecision decision = {
        kind, range, key, ABSENT, {ABSENT, ABSENT}, false, parser->syntax->wrappers.count, ABSENT};
    int index = PUSH(parser->syntax->arena, parser->syntax->decisions, decision);
    add_wrapper(parser, WRAPPER_DECISION, index, range);
    return index;
}

static int with_term(Parser *parser, int decision, int term)
{
    parser->syntax->decisions.at[decision].term = term;
    return decision;
}

int add_decision(Parser *parser, DecisionKind kind, Range range, int key)
{
    int index = start_decision(parser, kind, range, key);
    return with_term(parser, index, add_operands(parser, range));
}

int add_plain_decision(Parser *parser, DecisionKind kind, Range range, int key)
{
    int index = start_decision(parser, kind, range, key);
    return with_term(parser, index, add_leaf(parser, range, WRAPPER_CONDITION));
}

/* The end of the conditional expression that starts the range. */
static int find_conditional_end(const Parser *parser, Range range)
{
    int end = find_piece_end(parser, range);
    while (end < range.end && parser->tokens[end].kind == TOKEN_QUESTION) {
        end = find_colon(parser, (Range){end + 1, range.end});
        if (end < range.end)
            end = find_piece_end(parser, (Range){end + 1, range.end});
    }
    return end;
}

static bool is_one_decision(const Parser *parser, Range range)
{
    if (find_compound(parser, &range))
        return true;
    while (parser->tokens[range.first].kind == TOKEN_OPEN_PAREN &&
           skip(parser, range.first) == range.end)
        range = (Range){range.first + 1, range.end - 1};
    return find_piece_end(parser, range) < range.end &&
           find_conditional_end(parser, range) == range.end;
}

static int scan_arm(Parser *parser, Range range)
{
    int outer = parser->region;
    int arm = parser->region = add_region(parser, range);
    int first = parser->syntax->decisions.count;
    scan_expression(parser, range);
    if (first < parser->syntax->decisions.count)
        parser->syntax->decisions.at[first].is_arm = is_one_decision(parser, range);
    parser->region = outer;
    return arm;
}

/* Reads `test ? ... : ...` and gives its end. */
static int scan_ternary(Parser *parser, Range test, int limit)
{
    int question = test.end;
    int colon = find_colon(parser, (Range){question + 1, limit});
    if (colon == limit)
        return limit;
    int index;
    if (colon == question + 1) {
        index = start_decision(parser, DECISION_TERNARY, test, question);
        int condition = parser->syntax->conditions.count;
        with_term(parser, index, add_leaf(parser, test, WRAPPER_KEPT_CONDITION));
        add_wrapper(parser, WRAPPER_KEPT_VALUE, condition, (Range){colon, colon});
    } else {
        index = add_decision(parser, DECISION_TERNARY, test, question);
    }
    int end = find_conditional_end(parser, (Range){colon + 1, limit});
    int first_arm = scan_arm(parser, (Range){question + 1, colon});
    int second_arm = scan_arm(parser, (Range){colon + 1, end});
    parser->syntax->decisions.at[index].arms[0] = first_arm;
    parser->syntax->decisions.at[index].arms[1] = second_arm;
    return end;
}

/* In `[3] a && b`, the old form of a designator, the decision starts at `a`. */
static int skip_designators(const Parser *parser, Range piece)
{
    while (!parser->syntax->is_cxx && piece.first < piece.end &&
           parser->tokens[piece.first].kind == TOKEN_OPEN_BRACKET)
        piece.first = skip(parser, piece.first);
    return piece.first;
}

/* The operator in `(x && ...)` makes no decision, but `x` may have some. */
static bool starts_fold(const Token *after)
{
    return after->kind == TOKEN_ELLIPSIS &&
           (after[-1].kind == TOKEN_AND || after[-1].kind == TOKEN_OR);
}

void scan_expression(Parser *parser, Range range)
{
    int depth = parser->depth;
    for (; range.first < range.end && descend(parser); parser->depth = depth) {
        Range piece = {range.first, find_piece_end(parser, range)};
        piece.first = skip_designators(parser, piece);
        keep_verbatim(parser, (Range){range.first, piece.first});
        const Token *after = &parser->tokens[piece.end];
        Range compound = piece;
        int end = piece.end;
        if (end < range.end && after->kind == TOKEN_QUESTION && !after->system && piece.first < end)
            end = scan_ternary(parser, piece, range.end);
        else if (!starts_fold(after) && find_compound(parser, &compound))
            add_decision(parser, DECISION_EXPRESSION, compound, find_logic(parser, compound));
        else
            scan_groups(parser, piece);
        range.first = end + 1;
    }
}

static bool has_own_decision(const Parser *parser, Range range)
{
    for (int at = range.first; at < range.end; at++) {
        const Token *token = &parser->tokens[at];
        if (!token->system &&
            (token->kind == TOKEN_AND || token->kind == TOKEN_OR || token->kind == TOKEN_QUESTION))
            return true;
    }
    return false;
}

static void leave_unevaluated(Parser *parser, Range range)
{
    for (int at = range.first; at < range.end; at++)
        parser->tokens[at].unevaluated = true;
}

/* Reads a keyword or built-in function whose operand is not ordinary code, and gives the token
 * after it. Gives `at` for any other token. */
static int scan_special(Parser *parser, int at)
{
    const Token *token = &parser->tokens[at];
    if (token->kind == TOKEN_TAG) {
        int brace = at + 1 + (token[1].kind == TOKEN_NAME);
        if (parser->tokens[brace].kind != TOKEN_OPEN_BRACE)
            return at;
        keep_verbatim(parser, (Range){at, skip(parser, brace)});
        return skip(parser, brace);
    }
    if (token[1].kind != TOKEN_OPEN_PAREN)
        return at;
    Range call = {at, skip(parser, at + 1)};
    switch (token->kind) {
    case TOKEN_CONSTANT_P:
        /* A system macro that hears "no" keeps one copy of the user's decision, not two. */
        add_wrapper(parser,
                    token->system && has_own_decision(parser, call) ? WRAPPER_ZERO : WRAPPER_SHIELD,
                    ABSENT, call);
        /* fall through */
    case TOKEN_OBJECT_SIZE:
    case TOKEN_ATTRIBUTE:
    case TOKEN_SIZEOF:
    case TOKEN_TYPEOF:
        keep_verbatim(parser, call);
        leave_unevaluated(parser, call);
        return call.end;
    case TOKEN_CHOOSE: {
        int comma = find_token(parser, (Range){at + 2, call.end - 1}, TOKEN_COMMA);
        keep_verbatim(parser, (Range){at, comma + 1});
        scan_expression(parser, (Range){comma, call.end - 1});
        return call.end;
    }
    default:
        return at;
    }
}

/* In C++, `f({a, b})` passes a list. */
static bool opens_statements(const Parser *parser, int at)
{
    const Token *tokens = parser->tokens;
    if (tokens[at].kind != TOKEN_OPEN_BRACE || tokens[at - 1].kind != TOKEN_OPEN_PAREN)
        return false;
    for (int inner = at; parser->syntax->is_cxx && inner < tokens[at].partner; inner++)
        if (tokens[inner].kind == TOKEN_SEMICOLON ||
            (tokens[inner].kind >= TOKEN_IF && tokens[inner].kind <= TOKEN_SWITCH))
            return true;
    return !parser->syntax->is_cxx;
}

static void scan_groups(Parser *parser, Range range)
{
    int at = range.first;
    while (at < range.end) {
        int next = scan_special(parser, at);
        if (next > at) {
            at = next;
            continue;
        }
        const Token *token = &parser->tokens[at];
        next = skip(parser, at);
        if (opens_statements(parser, at)) {
            bool outer = parser->in_operand;
            parser->in_operand = token->system;
            parse_block(parser, at);
            parser->in_operand = outer;
        } else if (token->kind >= TOKEN_PRAGMA) {
            keep_verbatim(parser, (Range){at, next});
        } else {
            scan_expression(parser, (Range){at + 1, next - 1});
        }
        at = next;
    }
}
