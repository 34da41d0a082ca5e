/* The syntax tree of a program in the subset of C that the check covers.
 *
 * generate.c or examples.c builds a tree, and print.c writes it out and fills in places and texts.
 * The oracle handles one program and exits, so nothing is freed. */
#ifndef RANDOM_PROGRAM_H
#define RANDOM_PROGRAM_H

#include <glib.h>
#include <stdbool.h>

enum {
    ARRAY_LENGTH = 4,
    MEMBERS = 2,
    MAX_OPERANDS = 4,
    WHOLE = -1, /* in place of a member's number */
};

struct place {
    int line, column;
};

enum type {
    TYPE_INT,
    TYPE_ARRAY,   /* int[ARRAY_LENGTH] */
    TYPE_STRUCT,  /* struct pair */
    TYPE_POINTER, /* struct pair * */
    TYPE_ALIAS,   /* int *, which random code does not see */
};

enum storage {
    STORAGE_PARAMETER,
    STORAGE_LOCAL,
    STORAGE_STATIC,
    STORAGE_GLOBAL,
};

struct object {
    const char *name;
    enum type type;
    enum storage storage;
    int number;         /* unique among the objects that one function sees */
    int address;        /* of its first cell, in the frame or in static memory */
    bool is_counter;    /* bounds a loop or a recursion, so random code leaves it alone */
    struct place place; /* of a parameter's name */
};

enum expression_kind {
    EXPRESSION_CONSTANT,
    EXPRESSION_REFERENCE, /* x, s.f, p->f or x[operand] */
    EXPRESSION_ADDRESS,   /* of a reference; a whole array is written without & */
    EXPRESSION_NOT,
    EXPRESSION_BINARY,
    EXPRESSION_AND,
    EXPRESSION_OR,
    EXPRESSION_TERNARY,
    EXPRESSION_ASSIGN,
    EXPRESSION_STORE,   /* *alias = constant */
    EXPRESSION_COMMA,   /* only as a whole statement or clause */
    EXPRESSION_PREFIX,  /* ++x, --x */
    EXPRESSION_POSTFIX, /* x++, x-- */
    EXPRESSION_CALL,    /* of a function of the program */
    EXPRESSION_HELPER,  /* a call into support.c */
    EXPRESSION_LIST,    /* an initializer in braces */
};

enum operation {
    OPERATION_NONE,
    OPERATION_MULTIPLY,
    OPERATION_DIVIDE,
    OPERATION_REMAINDER,
    OPERATION_ADD,
    OPERATION_SUBTRACT,
    OPERATION_AND,
    OPERATION_XOR,
    OPERATION_LESS,
    OPERATION_LESS_EQUAL,
    OPERATION_GREATER,
    OPERATION_GREATER_EQUAL,
    OPERATION_EQUAL,
    OPERATION_UNEQUAL,
};

enum helper {
    HELPER_MIX,
    HELPER_PEEK,
    HELPER_BUMP,
    HELPER_FILL,
};

struct expression {
    enum expression_kind kind;
    enum operation operation;
    struct expression *operands[MAX_OPERANDS];
    int count;
    int value;             /* of a constant */
    struct object *object; /* of a reference; for a constant, what it is the size of */
    int member;
    struct function *callee;
    enum helper helper;
    bool has_spare_parentheses;
    bool starts_line;
    struct place place; /* of the first token inside its own parentheses */
    const char *text;   /* what those parentheses hold, without white space */
};

enum statement_kind {
    STATEMENT_EMPTY,
    STATEMENT_EXPRESSION,
    STATEMENT_DECLARATION,
    STATEMENT_RETURN,
    STATEMENT_BREAK,
    STATEMENT_CONTINUE,
    STATEMENT_GOTO,
    STATEMENT_STOP, /* a call that does not return */
    STATEMENT_BLOCK,
    STATEMENT_IF,
    STATEMENT_WHILE,
    STATEMENT_DO,
    STATEMENT_FOR,
    STATEMENT_SWITCH,
    STATEMENT_LABEL, /* the three kinds of label are items of a block */
    STATEMENT_CASE,
    STATEMENT_DEFAULT,
};

struct statement {
    enum statement_kind kind;
    struct expression *expression; /* the test, value or initializer, if any */
    struct expression *declared;   /* a reference */
    struct statement *body, *otherwise;
    struct statement *first_clause, *third_clause;
    GPtrArray *items;
    int value;        /* of a case; the number of a label */
    bool shares_line; /* with what comes before it */
    struct place place, last_token;
    struct place second_keyword; /* else, or the while of a do */
};

struct function {
    const char *name;
    bool has_value;
    bool is_entry; /* runner.c can call it */
    GPtrArray *parameters;
    struct statement *body;
    int objects, frame_cells;
    struct place place;
    struct graph *graph;
};

struct program {
    GPtrArray *globals, *functions;
    int static_cells; /* all start as zero */
};

struct program *new_program(void);
/* All globals come before the first function. */
struct object *new_global(struct program *program, const char *name, enum type type);
struct function *new_function(struct program *program, const char *name, bool has_value);
struct object *new_object(struct program *program, struct function *function, const char *name,
                          enum type type, enum storage storage);
int object_cells(const struct object *object);
bool is_in_frame(const struct object *object);

struct expression *new_expression(enum expression_kind kind, struct expression *first,
                                  struct expression *second);
void add_operand(struct expression *expression, struct expression *operand);
struct expression *constant(int value);
struct expression *reference(struct object *object);
struct expression *binary(struct expression *left, enum operation operation,
                          struct expression *right);
struct expression *assign(struct expression *target, enum operation operation,
                          struct expression *value);
struct expression *increment(enum expression_kind kind, struct expression *target,
                             enum operation operation);
struct expression *helper_call(enum helper helper, struct expression *first,
                               struct expression *second);
/* Whether it is built with && or ||, under any number of !. */
bool is_logical(const struct expression *expression);
/* "x", "s.f" or "p->f". */
char *path_name(const struct object *object, int member);

struct statement *new_statement(enum statement_kind kind, struct expression *expression);
struct statement *controlled(enum statement_kind kind, struct expression *test,
                             struct statement *body);
struct statement *declaration(struct object *object, struct expression *initializer);
struct statement *new_block(void);
void append(struct statement *block, struct statement *item);
void append_expression(struct statement *block, struct expression *expression);

/* print.c */
char *print_program(struct program *program);

/* examples.c: "gcd" or "halve", as the program's last function; NULL for another name. */
struct program *example_program(const char *name);

#endif
