/* Makes one small change in one of some C files, in place, and describes it as FILE:LINE:CHANGE.
 * Usage: mutate KIND SEED INDEX FILE... Exits with 1 if the kind has no more than INDEX changes.
 *
 * All changes of the kind are listed and shuffled, so each place is as likely as another and none
 * comes twice. It knows tokens and brackets, but no types and no conditions of the preprocessor:
 * the caller drops what does not compile, or compiles to the same. */
#include <err.h>
#include <glib.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_DEPTH = 64,
    CHANGES_OF_A_TABLE = 4 /* or else the largest table would get nearly all */
};

typedef enum {
    IN_FILE,
    IN_FUNCTION,
    IN_STRUCT,
    IN_ENUM,
    IN_INITIALIZER,
    IN_MACRO
} Context;

typedef struct {
    char *text;
    int start, end;
    Context context;
    int owner; /* the index of the brace that opened that context */
    bool opens_line, in_parentheses;
} Token;

typedef struct {
    const char *path;
    char *text;
    GArray *code, *macros; /* Token */
} Source;

typedef struct {
    const Source *source;
    int start, end;
    char *replacement;
} Change;

typedef struct {
    GRand *random;
    const Source *source;
    GArray *changes;
} Search;

/* Lists the changes that start at a token. */
typedef void Mutation(Search *search, const GArray *tokens, int index);

static const Token *at(const GArray *tokens, int index)
{
    static const Token none = {.text = ""};
    return index >= 0 && index < (int)tokens->len ? &g_array_index(tokens, Token, index) : &none;
}

/* `words` has a blank on each side of each word. */
static bool is_among(const Token *token, const char *words)
{
    g_autofree char *word = g_strdup_printf(" %s ", token->text);
    return strstr(words, word) != NULL;
}

static bool is_name(const Token *token)
{
    return g_ascii_isalpha(*token->text) || *token->text == '_';
}

/* Reading */

static Context context_behind(const GArray *tokens, int brace, Context outer)
{
    const Token *last = at(tokens, brace - 1);
    const Token *keyword = is_among(last, " struct union enum ") ? last : at(tokens, brace - 2);
    if (is_among(last, " = "))
        return IN_INITIALIZER;
    if (is_name(last) && is_among(keyword, " struct union enum "))
        return is_among(keyword, " enum ") ? IN_ENUM : IN_STRUCT;
    return outer == IN_FILE ? IN_FUNCTION : outer;
}

/* The arms of an #if may each open a brace, so one in the first column closes all. */
static void find_contexts(const Source *source)
{
    Token open[MOST_DEPTH] = {{.context = IN_FILE}};
    int depth = 0, parentheses = 0;
    for (int i = 0; i < (int)source->code->len; i++) {
        Token *token = &g_array_index(source->code, Token, i);
        if (is_among(token, " } "))
            depth = source->text[token->start - 1] == '\n' ? 0 : MAX(depth - 1, 0);
        parentheses += is_among(token, " ( ") - is_among(token, " ) ");
        parentheses = is_among(token, " { } ") ? 0 : parentheses;
        token->in_parentheses = parentheses > 0;
        token->context = open[depth].context;
        token->owner = open[depth].owner;
        if (is_among(token, " { ") && depth + 1 < MOST_DEPTH) {
            Context inner = context_behind(source->code, i, token->context);
            open[++depth] =
                (Token){.context = inner, .owner = inner == token->context ? token->owner : i};
        }
    }
}

/* Of the directives, only #define is kept. */
static void add_token(Source *source, Token token, GPtrArray *line)
{
    token.opens_line = line->len == 0;
    g_ptr_array_add(line, token.text);
    if (!g_str_equal(line->pdata[0], "#")) {
        g_array_append_val(source->code, token);
    } else if (line->len > 3 && g_str_equal(line->pdata[1], "define")) {
        token.context = IN_MACRO;
        g_array_append_val(source->macros, token);
    }
}

static void read_source(Source *source, const char *path)
{
    static const char pattern[] = "/\\*.*?\\*/|//[^\n]*|\\\\\n|(\n|\"(?:\\\\.|[^\"\\\\])*\"|"
                                  "'(?:\\\\.|[^'\\\\])*'|\\w+|->|\\+\\+|--|&&|\\|\\||<<=?|>>=?|"
                                  "[-+*/%&|^<>=!]=|\\S)";
    *source = (Source){path, NULL, g_array_new(false, false, sizeof(Token)),
                       g_array_new(false, false, sizeof(Token))};
    if (!g_file_get_contents(path, &source->text, NULL, NULL))
        errx(2, "cannot read %s", path);
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_DOTALL | G_REGEX_RAW, 0, NULL);
    g_autoptr(GPtrArray) line = g_ptr_array_new();
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(regex, source->text, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        Token token = {0};
        if (!g_match_info_fetch_pos(match, 1, &token.start, &token.end) || token.start < 0)
            continue;
        token.text = g_match_info_fetch(match, 1);
        if (*token.text == '\n')
            g_ptr_array_set_size(line, 0);
        else
            add_token(source, token, line);
    }
    find_contexts(source);
}

/* The kinds of change */

static void propose(Search *search, int start, int end, char *replacement)
{
    Change change = {search->source, start, end, replacement};
    g_array_append_val(search->changes, change);
}

static char *text_between(const Search *search, const Token *first, const Token *last)
{
    return g_strndup(search->source->text + first->start, last->end - first->start);
}

static void swap_operator(Search *search, const Token *token)
{
    static const char *const pairs[][2] = {
        {"<", "<="},  {"<=", "<"},  {">", ">="},  {">=", ">"},    {"==", "!="},   {"!=", "=="},
        {"&&", "||"}, {"||", "&&"}, {"+", "-"},   {"-", "+"},     {"*", "+"},     {"/", "*"},
        {"%", "/"},   {"<<", ">>"}, {">>", "<<"}, {"&", "|"},     {"|", "&"},     {"^", "|"},
        {"++", "--"}, {"--", "++"}, {"+=", "-="}, {"-=", "+="},   {"|=", "&="},   {"&=", "|="},
        {"^=", "|="}, {"%=", "/="}, {"!", "!!"},  {"<<=", ">>="}, {">>=", "<<="}, {"~", "-"}};
    for (size_t i = 0; i < G_N_ELEMENTS(pairs); i++)
        if (g_str_equal(token->text, pairs[i][0]))
            propose(search, token->start, token->end, g_strdup(pairs[i][1]));
}

/* By one, up or down. Its suffix stays. */
static void shift_number(Search *search, const Token *token)
{
    if (!g_ascii_isdigit(*token->text))
        return;
    char *suffix;
    unsigned long value = strtoul(token->text, &suffix, 0);
    value += value == 0 || g_rand_boolean(search->random) ? 1 : -1UL;
    bool is_hexadecimal = g_str_has_prefix(token->text, "0x");
    propose(search, token->start, token->end,
            g_strdup_printf(is_hexadecimal ? "%#lx%s" : "%lu%s", value, suffix));
}

/* The semicolon that ends what starts a line here, or 0 if a brace comes first. */
static int end_of_item(const GArray *tokens, int index, const char *predecessors)
{
    const Token *first = at(tokens, index);
    if (!first->opens_line || first->in_parentheses ||
        !is_among(at(tokens, index - 1), predecessors))
        return 0;
    while (index < (int)tokens->len && !is_among(at(tokens, index), " ; { } "))
        index++;
    return is_among(at(tokens, index), " ; ") ? index : 0;
}

/* The same for an expression or a jump. */
static int end_of_statement(const GArray *tokens, int index, const char *predecessors)
{
    const Token *first = at(tokens, index), *second = at(tokens, index + 1);
    bool is_other = is_name(first) && (is_name(second) || is_among(second, " * : "));
    if (first->context != IN_FUNCTION || is_among(first, " if else while for do switch case ") ||
        (is_other && !is_among(first, " return goto ")))
        return 0;
    return end_of_item(tokens, index, predecessors);
}

static void change_operator(Search *search, const GArray *tokens, int index)
{
    if (at(tokens, index)->context == IN_FUNCTION)
        swap_operator(search, at(tokens, index));
}

static void change_constant(Search *search, const GArray *tokens, int index)
{
    if (at(tokens, index)->context == IN_FUNCTION)
        shift_number(search, at(tokens, index));
}

static void delete_statement(Search *search, const GArray *tokens, int index)
{
    int end = end_of_statement(tokens, index, " ; { } : ) else ");
    if (end > 0)
        propose(search, at(tokens, index)->start, at(tokens, end)->start, g_strdup(""));
}

/* A copy of any statement of the same function, on a line of its own. */
static void add_statement(Search *search, const GArray *tokens, int index)
{
    const Token *token = at(tokens, index);
    if (!end_of_statement(tokens, index, " ; { } : "))
        return;
    int chosen = index, count = 0;
    for (int i = token->owner + 1; at(tokens, i)->context != IN_FILE; i++)
        if (end_of_statement(tokens, i, " ; { } : ) else ") &&
            g_rand_int_range(search->random, 0, ++count) == 0)
            chosen = i;
    const Token *last = at(tokens, end_of_statement(tokens, chosen, " ; { } : ) else "));
    g_autofree char *copy = text_between(search, at(tokens, chosen), last);
    propose(search, token->start, token->start, g_strconcat(copy, "\n", NULL));
}

static void change_macro(Search *search, const GArray *tokens, int index)
{
    if (at(tokens, index)->context != IN_MACRO)
        return;
    swap_operator(search, at(tokens, index));
    shift_number(search, at(tokens, index));
}

static void shuffle(GArray *changes, guint first, GRand *random)
{
    for (guint i = first; i < changes->len; i++) {
        Change *own = &g_array_index(changes, Change, i), kept = *own;
        Change *other = own + g_rand_int_range(random, 0, (gint32)(changes->len - i));
        *own = *other;
        *other = kept;
    }
}

static void change_initializer(Search *search, const GArray *tokens, int index)
{
    Context context = at(tokens, index + 1)->context;
    if ((context != IN_INITIALIZER && context != IN_ENUM) || at(tokens, index + 1)->owner != index)
        return;
    guint first = search->changes->len;
    for (int i = index + 1; at(tokens, i)->owner == index; i++)
        shift_number(search, at(tokens, i));
    shuffle(search->changes, first, search->random);
    g_array_set_size(search->changes, MIN(search->changes->len, first + CHANGES_OF_A_TABLE));
}

/* A field gets a narrow type, or else has a new one before it or changes places with the next. */
static void change_field(Search *search, const GArray *tokens, int index)
{
    const Token *first = at(tokens, index);
    int end = first->context == IN_STRUCT ? end_of_item(tokens, index, " ; { ") : 0;
    if (end == 0)
        return;
    if (is_name(at(tokens, end - 1)) && is_name(at(tokens, end - 2)))
        propose(search, first->start, at(tokens, end - 2)->end, g_strdup("signed char"));
    int next = end_of_item(tokens, end + 1, " ; ");
    if (next == 0 || g_rand_boolean(search->random)) {
        propose(search, first->start, first->start, g_strdup("long spare;\n"));
        return;
    }
    g_autofree char *own = text_between(search, first, at(tokens, end));
    g_autofree char *other = text_between(search, at(tokens, end + 1), at(tokens, next));
    propose(search, first->start, at(tokens, next)->end, g_strconcat(other, "\n", own, NULL));
}

static Mutation *find_mutation(const char *kind)
{
    static const struct {
        const char *kind;
        Mutation *mutation;
    } kinds[] = {{"operator", change_operator},  {"constant", change_constant},
                 {"deletion", delete_statement}, {"addition", add_statement},
                 {"macro", change_macro},        {"initializer", change_initializer},
                 {"field", change_field}};
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
        if (g_str_equal(kind, kinds[i].kind))
            return kinds[i].mutation;
    errx(2, "no kind of change is called '%s'", kind);
}

static void apply(const Change *change)
{
    const char *path = change->source->path, *text = change->source->text;
    g_autofree char *result =
        g_strdup_printf("%.*s%s%s", change->start, text, change->replacement, text + change->end);
    if (!g_file_set_contents(path, result, -1, NULL))
        errx(2, "cannot write %s", path);
    int line = 1;
    for (int i = 0; i < change->start; i++)
        line += text[i] == '\n';
    g_autofree char *summary = g_strdup_printf("'%.*s' to '%s'", change->end - change->start,
                                               text + change->start, change->replacement);
    printf("%s:%d:%s\n", path, line, g_strdelimit(summary, "\n", ' '));
}

int main(int argc, char **argv)
{
    if (argc < 5)
        errx(2, "usage: mutate KIND SEED INDEX FILE...");
    Mutation *mutation = find_mutation(argv[1]);
    Search search = {.random = g_rand_new_with_seed(strtoul(argv[2], NULL, 10)),
                     .changes = g_array_new(false, false, sizeof(Change))};
    Source *sources = g_new(Source, argc);
    for (int file = 4; file < argc; file++) {
        read_source(&sources[file], argv[file]);
        search.source = &sources[file];
        const GArray *tokens = mutation == change_macro ? sources[file].macros : sources[file].code;
        for (int i = 0; i < (int)tokens->len; i++)
            mutation(&search, tokens, i);
    }
    shuffle(search.changes, 0, search.random);
    unsigned long index = strtoul(argv[3], NULL, 10);
    if (index >= search.changes->len)
        errx(1, "there are only %u changes of the kind '%s'", search.changes->len, argv[1]);
    apply(&g_array_index(search.changes, Change, index));
    return 0;
}
