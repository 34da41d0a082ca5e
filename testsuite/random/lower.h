/* What the two halves of lowering share. Steps are laid down in source order, each following the
 * one before unless a jump came between. A jump's target may be laid down later. */
#ifndef RANDOM_LOWER_H
#define RANDOM_LOWER_H

#include "graph.h"

struct lowering {
    struct graph *graph;
    struct step *tail; /* what the next step follows; NULL after a jump */
    struct step *test; /* the fork whose operand is being lowered */
    struct step *exit, *break_to, *continue_to;
    struct step *selector; /* of the innermost switch */
    struct step *default_mark;
    GHashTable *labels;
    bool in_segment;
};

/* Where a test leads. The caller lays both marks down. */
struct fork {
    struct step *yes, *no;
};

struct step *new_step(enum step_kind kind);
struct step *new_outcome(const char *outcome);
struct step *lay(struct lowering *lowering, struct step *step);
struct step *lay_mark(struct lowering *lowering);
struct step *lay_code(struct lowering *lowering, enum step_kind kind, int value);
void jump(struct lowering *lowering, struct step *target);
/* Returns the mark that counts a statement or condition. */
struct step *lay_start(struct lowering *lowering, struct place place);
struct decision *add_decision(struct lowering *lowering, const char *kind,
                              const struct expression *test);

/* Leaves the value on the stack. */
void lower_value(struct lowering *lowering, const struct expression *expression);
void lower_assignment(struct lowering *lowering, const struct expression *target,
                      enum operation operation, const struct expression *value);
/* A missing test always holds. */
struct fork lower_test(struct lowering *lowering, const char *kind, const struct expression *test);

#endif
