/* A function as a graph of the steps that requirements are made of. It is searched but never run,
 * so a fault in it does not repeat itself in the interpreter. */
#ifndef COUPLING_GRAPH_H
#define COUPLING_GRAPH_H

#include "program.h"

enum step_kind {
    STEP_MARK,
    STEP_ENTRY,
    STEP_EXIT,
    STEP_STATEMENT,
    STEP_TEST,     /* the end of a condition */
    STEP_READ,     /* of an lvalue */
    STEP_PASS,     /* the use in f(&x), which loads nothing */
    STEP_WRITE,    /* of an lvalue */
    STEP_FUNCTION, /* takes its address */
    STEP_CALL,
    STEP_RETURN, /* of a value */
};

struct step {
    enum step_kind kind;
    const struct expression *expression;
    const struct statement *statement;
    const struct expression *condition; /* that the step is part of */
    bool is_value_used;                 /* of a call */
    bool is_live;
    GPtrArray *successors, *predecessors; /* only live steps are predecessors */
};

struct graph {
    const struct function *function;
    GPtrArray *steps; /* the first is the entry */
};

/* lower.c */
struct graph *lower_function(const struct function *function);

typedef bool step_test(const struct step *step, const void *subject);

/* Every step that a path from `start` comes to, forwards or backwards. Each path ends at the first
 * step that passes the test, which may be NULL; that step is among them. */
GPtrArray *steps_after(const struct step *start, step_test *ends_path, const void *subject);
GPtrArray *steps_before(const struct step *start, step_test *ends_path, const void *subject);

#endif
