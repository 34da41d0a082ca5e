/* What an expression touches, so that the generator combines only operands whose order of
 * evaluation cannot matter, neither to the result nor to any figure. */
#ifndef RANDOM_EFFECTS_H
#define RANDOM_EFFECTS_H

#include "program.h"

enum {
    MAX_OBJECTS = 31, /* that one function sees */
};

/* Sets of objects. One more bit stands for all that a pointer or a callee can reach. */
struct effects {
    guint32 reads, writes;
    guint32 stores; /* the writes that no call encloses */
    guint64 bare;   /* by object and member: the reads that no call encloses */
    bool forks;     /* holds a decision */
    bool calls;     /* a function of the program */
};

struct effects effects_of(const struct expression *expression);
/* Of finding the place that a reference names. */
struct effects effects_of_locating(const struct expression *path);
/* The objects that storing through a reference may change. */
guint32 storage_of(const struct expression *path);
bool read_same_object(struct effects left, struct effects right);
/* `calls_may_stop`: a call may not return, which shows whether the other side came first. */
bool are_independent(struct effects left, struct effects right, bool calls_may_stop);

#endif
