/* The syntax tree of a C program of several files.
 *
 * generate.c or tank.c builds a tree, and print.c writes it out and fills in the places. The oracle
 * handles one program and exits, so nothing is freed. */
#ifndef COUPLING_PROGRAM_H
#define COUPLING_PROGRAM_H

#include <glib.h>
#include <stdbool.h>

/* Of a GPtrArray, which may grow meanwhile. */
#define EACH(type, name, array)                                                                    \
    for (guint name##_index = 0, name##_once = 1; name##_once; name##_once = 0)                    \
        for (type * name; name##_index < (array)->len && (name = (array)->pdata[name##_index]);    \
             name##_index++)

enum {
    FILES = 3,
    ARRAY_LENGTH = 4,
    MOST_PARAMETERS = 7,
};

struct place {
    int file, line, column;
};

enum type_kind {
    TYPE_VOID,
    TYPE_INTEGER,
    TYPE_POINTER,
    TYPE_FUNCTION, /* a pointer to one */
    TYPE_ARRAY,
    TYPE_STRUCT,
};

/* Equal types are one object. */
struct type {
    enum type_kind kind;
    const char *name; /* a structure's is its tag; an array has none */
    int cells;        /* each scalar has one, however narrow */
    int bits;
    bool is_unsigned, is_bit_field;
    bool is_const, is_write_only; /* what a pointer allows */
    const struct type *target;    /* what is pointed to, the element or the result */
    GPtrArray *members;
    GPtrArray *parameters; /* types */
};

struct member {
    const char *name;
    const struct type *type, *owner;
    int offset;
    bool is_write_only; /* random code does not name it in a read */
};

enum storage {
    STORAGE_PARAMETER,
    STORAGE_LOCAL,
    STORAGE_LOCAL_STATIC,
    STORAGE_FILE_STATIC,
    STORAGE_PUBLIC,
};

struct variable {
    const char *name;
    const struct type *type;
    enum storage storage;
    struct expression *initializer; /* of one that is in no frame */
    bool is_fixed;                  /* random code does not assign it */
    struct place place;             /* of its name; the file is set before printing */
};

/* The functions without probes: those of library.h and support.h, and the C library's. */
enum helper {
    HELPER_NONE,
    HELPER_INPUT,
    HELPER_OBSERVE,
    HELPER_SPEND,
    HELPER_REFUEL,
    HELPER_WIPE,
    HELPER_PEEK,
    HELPER_BUMP,
    HELPER_FILL,
    HELPER_MALLOC,
    HELPER_CALLOC,
    HELPER_FREE,
    HELPER_MEMSET,
    HELPER_MEMMOVE,
    HELPER_COUNT,
};

struct function {
    const char *name;
    const struct type *type;
    enum helper helper;
    bool is_static;
    GPtrArray *variables; /* the parameters come first */
    struct statement *body;
    struct place place; /* of its name; the file is set before printing */
};

enum expression_kind {
    EXPRESSION_CONSTANT,
    EXPRESSION_SIZE, /* of `type` */
    EXPRESSION_LIST, /* an initializer in braces */
    EXPRESSION_FUNCTION,
    /* The lvalues. A member of what a pointer leads to is written with ->. */
    EXPRESSION_VARIABLE,
    EXPRESSION_MEMBER,
    EXPRESSION_ELEMENT,
    EXPRESSION_INDIRECT,

    EXPRESSION_ADDRESS, /* an array's is written without & */
    EXPRESSION_CAST,
    EXPRESSION_BINARY,
    EXPRESSION_AND, /* these two only in tests */
    EXPRESSION_OR,
    EXPRESSION_TERNARY,
    EXPRESSION_ASSIGN,
    EXPRESSION_PREFIX, /* these two only as statements */
    EXPRESSION_POSTFIX,
    EXPRESSION_CALL, /* the callee, then the arguments */
};

struct expression {
    enum expression_kind kind;
    const struct type *type;
    GPtrArray *operands;
    char operation; /* as in C, or 0 for a plain assignment; = and ! stand for == and != */
    int value;
    const struct variable *variable;
    const struct member *member;
    const struct function *function;
    struct place start; /* of its first token */
    struct place place; /* of the name of a variable, member or callee, or else of a call's ( */
};

enum statement_kind {
    STATEMENT_BLOCK,
    STATEMENT_EXPRESSION,
    STATEMENT_DECLARATION, /* the expression is an assignment */
    STATEMENT_RETURN,
    STATEMENT_BREAK,
    STATEMENT_CONTINUE,
    STATEMENT_IF,
    STATEMENT_WHILE,
    STATEMENT_DO,
    STATEMENT_FOR,
};

struct statement {
    enum statement_kind kind;
    struct expression *expression; /* the test or the value, if any */
    struct statement *body, *otherwise;
    struct statement *first_clause, *third_clause;
    GPtrArray *items;
    struct place place;
};

struct program {
    GPtrArray *structs, *signatures;
    GPtrArray *globals;
    GPtrArray *functions; /* the first is `int run(int)`, which runner.c calls */
};

extern const struct type void_type, char_type, short_type, int_type, long_type;
extern const char *const file_names[FILES];

struct program *new_program(void);
struct type *new_struct(struct program *program, const char *tag);
struct member *add_member(struct type *owner, const char *name, const struct type *type);
const struct type *bit_field(int bits, bool is_unsigned);
const struct type *array_of(const struct type *element);
const struct type *pointer_to(const struct type *target, bool is_const);
/* The parameters end with NULL. */
const struct type *signature(struct program *program, const struct type *result,
                             const struct type *const *parameters);
/* "int", "struct s0 *" or the name of a typedef; not for an array. */
const char *type_name(const struct type *type);

struct variable *new_variable(GPtrArray *scope, const char *name, const struct type *type,
                              enum storage storage);
bool is_in_frame(const struct variable *variable);
/* Its parameters are named a0, a1 and so on. */
struct function *new_function(struct program *program, const char *name, const struct type *type);

/* Operands that are NULL are left out. */
struct expression *new_expression(enum expression_kind kind, const struct type *type,
                                  struct expression *first, struct expression *second);
struct expression *operand(const struct expression *expression, guint index);
struct expression *copy_expression(const struct expression *expression);
struct expression *constant(int value);
struct expression *size_of(const struct type *type);
struct expression *variable_name(const struct variable *variable);
struct expression *function_name(const struct function *function);
struct expression *indirect(struct expression *pointer);
struct expression *member_of(struct expression *whole, const struct member *member);
struct expression *address_of(struct expression *lvalue);
struct expression *binary(struct expression *left, char operation, struct expression *right);
struct expression *assign(struct expression *target, struct expression *value);
/* The arguments end with NULL. */
struct expression *call(struct expression *callee, ...) G_GNUC_NULL_TERMINATED;
struct expression *helper(enum helper helper);
struct expression *allocation(const struct type *type);

bool is_lvalue(const struct expression *expression);
/* The name of the variable that an lvalue is part of, or NULL if a pointer leads to it. */
const struct expression *root_of(const struct expression *lvalue);
/* The parameter or local that an expression is, casts aside, or NULL. */
const struct variable *plain_variable(const struct expression *expression);
/* The type of the parameter that an operand of a call is passed to. */
const struct type *parameter_type(const struct expression *call, guint index);

struct statement *new_statement(enum statement_kind kind, struct expression *expression);
struct statement *new_block(void);
/* Each of these three returns the new statement; one with a test gets an empty block as its body.
 */
struct statement *append(struct statement *block, enum statement_kind kind,
                         struct expression *expression);
struct statement *append_expression(struct statement *block, struct expression *expression);
struct statement *append_declaration(struct statement *block, const struct variable *variable,
                                     struct expression *value);

/* print.c: the text of declarations.h, which each file includes, and of one file. */
char *print_header(const struct program *program);
char *print_file(const struct program *program, int file);

/* generate.c */
struct program *generate_program(int seed, int size);

/* tank.c */
struct program *tank_program(void);

#endif
