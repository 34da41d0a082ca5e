/* What the parts of the generator share.
 *
 * Its programs are well defined by construction:
 * - Numbers stay small, since each sum is reduced and each update adds little.
 * - Runs end, since `spend` guards all loops that do not count, and all calls but the direct ones
 * of later functions outside loops.
 * - No pointer dangles. What a global or a member points to is never freed, and all other addresses
 *   are only passed down. A pointer in a member may be null, and is tested before it is followed.
 * - The order of operands changes nothing, since those beside a call read only locals.
 * An expression also names no variable twice, except in a form that the front end does not fold. */
#ifndef COUPLING_GENERATE_H
#define COUPLING_GENERATE_H

#include "program.h"

#include <stdint.h>

struct generator {
    uint64_t dice;
    struct program *program;
    GPtrArray *integers; /* their types */
    bool has_copies;     /* a copy loads every member, so some programs have none */
    /* The function at hand. */
    struct function *function;
    GPtrArray *visible;
    const struct variable *owned; /* a pointer to memory that it may free */
    const struct variable *counter;
    int budget, loops;
    /* The expression at hand. */
    GPtrArray *named;
    bool is_beside_call;
    const struct expression *tested; /* a pointer, not null, that the next lvalue starts from */
};

enum purpose {
    PURPOSE_READ,
    PURPOSE_WRITE,
    PURPOSE_UPDATE,
};

/* generate.c */
int below(struct generator *generator, guint limit);
bool chance(struct generator *generator, int percent);
void *pick(struct generator *generator, const GPtrArray *choices);
/* One that the file can name, of a type or of any if that is NULL. NULL if there is none. */
const struct function *pick_function(struct generator *generator, int file,
                                     const struct type *type);

/* generate-expression.c */
void begin_expression(struct generator *generator);
/* Of a type, or of any integer type if that is NULL. NULL if none is found. */
struct expression *draw_lvalue(struct generator *generator, const struct type *type,
                               enum purpose purpose);
/* These two have no side effects. The first may return NULL. */
struct expression *draw_value(struct generator *generator, const struct type *type);
struct expression *draw_integer(struct generator *generator);
struct expression *draw_test(struct generator *generator);
/* A pointer that stays valid for the whole run, or NULL. */
struct expression *draw_global_pointer(struct generator *generator, const struct type *type);
/* NULL if an argument is not found. */
struct expression *draw_call(struct generator *generator, struct expression *callee);
/* A call that needs no guard, whose result has a type, or any integer type if that is NULL. May
 * return NULL. */
struct expression *draw_plain_call(struct generator *generator, const struct type *type);

/* generate-statement.c */
void draw_statement(struct generator *generator, struct statement *block);
void draw_return(struct generator *generator, struct statement *block);
/* Adds a statement that makes the call, and may use its value. */
void use_call(struct generator *generator, struct statement *block, struct expression *call);

#endif
