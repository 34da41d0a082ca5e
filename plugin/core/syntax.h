/* What the tokens of a function say about its statements and decisions.
 *
 * GCC's C parser folds as it reads: `!(a < 3 && b)` becomes `a > 2 || b == 0`, and `a > b ? a : b`
 * loses its branch. So the structure that the user wrote is taken from the tokens, after macro
 * expansion and before GCC parses them. Each decision and condition is then put into a wrapper
 * that folding cannot see through, and found again in GCC's trees by that wrapper.
 *
 * In C++ the tokens are read after GCC has parsed them, and the wrappers go into its trees. What is
 * taken for a decision here, such as `T &&x`, is only one if the tree has it too.
 *
 * Only brackets, keywords and the operators of the lowest precedence matter here, so no types are
 * needed. Tokens that are no valid C give some structure, never a crash; GCC reports the error.
 */
#ifndef BLKFLOW_CORE_SYNTAX_H
#define BLKFLOW_CORE_SYNTAX_H

#include <stdbool.h>

#include "plugin/common/table.h"
#include "plugin/core/sources.h"

typedef enum {
    TOKEN_END, /* stands after the last token */
    TOKEN_NAME,
    TOKEN_LITERAL,
    TOKEN_OPEN_PAREN,
    TOKEN_CLOSE_PAREN,
    TOKEN_OPEN_BRACKET,
    TOKEN_CLOSE_BRACKET,
    TOKEN_OPEN_BRACE,
    TOKEN_CLOSE_BRACE,
    TOKEN_SEMICOLON,
    TOKEN_COMMA,
    TOKEN_COLON,
    TOKEN_QUESTION,
    TOKEN_ELLIPSIS,
    TOKEN_ASSIGN,
    TOKEN_UPDATE, /* += and its kin */
    TOKEN_STEP,   /* ++ and -- */
    TOKEN_AND,
    TOKEN_OR,
    TOKEN_NOT,
    TOKEN_STAR,
    TOKEN_MEMBER, /* . and -> */
    TOKEN_OPERATOR,
    TOKEN_IF,
    TOKEN_ELSE,
    TOKEN_WHILE,
    TOKEN_DO,
    TOKEN_FOR,
    TOKEN_SWITCH,
    TOKEN_CASE,
    TOKEN_DEFAULT,
    TOKEN_BREAK,
    TOKEN_CONTINUE,
    TOKEN_JUMP,      /* goto, return, co_return and throw */
    TOKEN_TRY,       /* and catch */
    TOKEN_SPECIFIER, /* any other keyword that starts a declaration */
    TOKEN_STATIC,    /* one that makes it run no code: static, extern, _Static_assert, __label__ */
    TOKEN_CONSTEVAL,
    TOKEN_TYPEDEF,
    TOKEN_TAG, /* enum, struct and union */
    TOKEN_TYPEOF,
    TOKEN_ATTRIBUTE,
    TOKEN_SIZEOF, /* and _Alignof */
    TOKEN_EXTENSION,
    TOKEN_KEYWORD,
    TOKEN_EXPECT,      /* __builtin_expect */
    TOKEN_CONSTANT_P,  /* __builtin_constant_p */
    TOKEN_OBJECT_SIZE, /* __builtin_object_size */
    TOKEN_CHOOSE,      /* __builtin_choose_expr */
    TOKEN_PRAGMA,
    TOKEN_PRAGMA_OPENMP,
    TOKEN_PRAGMA_LOOP,   /* an OpenMP directive that takes over a `for` */
    TOKEN_PRAGMA_ATOMIC, /* one that takes over a statement */
    TOKEN_PRAGMA_END,
} TokenKind;

typedef struct {
    /* What the caller fills in. */
    TokenKind kind;
    const char *text;
    Place place;
    /* For a system token, which use of a system macro it comes from. For the user's argument to
     * such a macro, a number that its copies share. Otherwise 0. */
    uint64_t origin;
    bool system;     /* spelled in a system header */
    bool from_macro; /* so `place` is that of the macro's name */
    bool spaced;     /* white space came before it */
    bool names_type; /* may be corrected once GCC's parser has reached the token */

    bool opaque; /* in C++: part of a type, a template's arguments, or a function inside this one */
    bool declared; /* in C++: it is the name in the declaration of a local */

    /* What the parser adds. */
    bool verbatim;    /* GCC must read it just as it would without the plugin */
    bool unevaluated; /* in the operand of sizeof or typeof */
    bool claimed;     /* a definition has been placed here */
    int partner;      /* the matching bracket, or the end of a pragma */
    int region;       /* the innermost one that holds it */
} Token;

/* Tokens from `first` up to, but not including, `end`. */
typedef struct {
    int first;
    int end;
} Range;

/* A statement, condition or arm of ?:, in which the names of variables are looked for. */
typedef struct {
    Range range;
    int parent;
} Region;

typedef enum {
    STATEMENT_SIMPLE, /* also any statement that a system macro or OpenMP supplies */
    STATEMENT_CLAUSE, /* the first or third of a `for` */
    STATEMENT_JUMP,
    STATEMENT_BREAK,
    STATEMENT_CONTINUE,
    STATEMENT_IF,
    STATEMENT_WHILE,
    STATEMENT_DO,
    STATEMENT_FOR,
    STATEMENT_SWITCH,
} StatementKind;

typedef struct {
    StatementKind kind;
    Range range;
    int start;      /* the first token after attributes and __extension__ */
    int region;     /* for a control statement, its header */
    bool operand;   /* part of a system macro that stands in an expression */
    bool runs_code; /* in C++: it is known to, whatever its tokens look like */
    Range test;     /* inside the parentheses */
    int body_last;  /* the last token of the body or the first arm */
    int second_key; /* the `else`, or the `while` of a `do` */
    int decision;   /* that its test is, or ABSENT */
    int init;       /* the clauses of a `for`; in C++ also the first of an `if` or `switch` */
    int step;
} SyntaxStatement;

typedef struct {
    DecisionKind kind;
    Range range;
    int key;       /* the keyword or operator that makes it a decision */
    int statement; /* whose test it is */
    int arms[2];   /* of a ?:, as regions */
    bool is_arm;   /* it is all that an arm of another ?: holds */
    int wrapper;
    int term; /* ABSENT if it has no operand */
} SyntaxDecision;

/* A condition, or two terms with && or || between them. */
typedef struct {
    Range range;
    int key; /* the operator; ABSENT for a condition */
    int left, right;
    bool negated; /* by the `!`s in front of its parentheses */
    int wrapper;  /* of its condition */
} Term;

typedef struct {
    Range range;
    int region;
} SyntaxCondition;

typedef enum {
    WRAPPER_DECISION,
    WRAPPER_CONDITION,
    WRAPPER_KEPT_CONDITION, /* the `a` of `a ?: b`, whose value is needed again */
    WRAPPER_KEPT_VALUE,     /* where that is; it wraps no tokens */
    WRAPPER_SHIELD,         /* a __builtin_constant_p, which must not be folded too early */
    WRAPPER_ZERO,           /* one that asks about an expression with probes in it */
} WrapperKind;

/* Wrappers come in the order of their first tokens, outer ones first. */
typedef struct {
    WrapperKind kind;
    int subject; /* the decision or condition */
    Range range;
    bool has_comma;
} Wrapper;

typedef struct {
    Arena *arena;
    bool is_cxx;
    LIST(Token) tokens; /* the function's body, with its braces */
    LIST(Region) regions;
    LIST(SyntaxStatement) statements;
    LIST(SyntaxDecision) decisions;
    LIST(SyntaxCondition) conditions;
    LIST(Term) terms;
    LIST(Wrapper) wrappers;
    LIST(Range) cases; /* from each `case` to its colon */
} Syntax;

/* Fills in the rest from the tokens. Gives null, or the reason why it cannot. */
const char *syntax_parse(Syntax *syntax);

/* The wrapper of a new condition that is all of this term, as when its operator is overloaded. */
int mark_whole_term(Syntax *syntax, int term, int region);

/* Whether it is only one condition and a message, as in `assert(p && "text")`, which decides no
 * more than `assert(p)`. */
bool is_annotation(const Syntax *syntax, const SyntaxDecision *decision);

/* False for a declaration that runs no code. Ask after `names_type` has been corrected. */
bool statement_counts(const Syntax *syntax, const SyntaxStatement *statement);

#endif
