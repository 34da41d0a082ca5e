/* The runs through a region, as one formula.
 *
 * A loop is unrolled a number of times. One more copy then stands for all later passes: it starts
 * with unknown values in all that the loop changes, and has no way back to the head. So every run
 * has a model, and a model that enters no such copy is a run.
 */
#ifndef BLKFLOW_SOLVER_ENCODING_H
#define BLKFLOW_SOLVER_ENCODING_H

#include "tools/solver/memory.h"
#include "tools/solver/region.h"
#include "tools/solver/simulate.h"

typedef enum {
    PREMISE_TEST,       /* the block with this index branches as its test says */
    PREMISE_ASSIGNMENT, /* this instruction stores what it computes */
    PREMISE_RISING,     /* this variable is never less than when a loop began */
    PREMISE_FALLING,    /* nor greater */
    PREMISE_KIND_COUNT
} PremiseKind;

/* Something that a proof can rest on. The formula has it only if the literal is true. */
typedef struct {
    PremiseKind kind;
    guint index;
    Term literal;
    Term broken; /* for a bound in a loop, which is only a guess: that a pass breaks it */
} Premise;

typedef struct {
    guint unrollings;
    guint most_visits; /* past these, loops are not unrolled */
    guint64 most_cost; /* of circuits; past it, an operation that needs one has an unknown value */
    bool guesses_bounds;
    bool names_premises; /* tests and assignments too */
} EncodingOptions;

/* A way into a node. */
typedef struct {
    Term taken;
    guint64 share; /* see encoding.c */
    Term *values;  /* by slot */
    const Memory *memory;
    int visit; /* that it comes from, or -1 at a root */
    guint edge;
} Entrance;

/* One copy of a node. */
typedef struct {
    guint node;
    GArray *entrances; /* Entrance; a model takes at most one */
    guint first_choice, end_choice;
} Visit;

/* What the simulator would choose at an instruction. */
typedef struct {
    guint instruction;
    Term value;
} OpenChoice;

typedef struct {
    Pool *pool;
    const Body *body;
    const Region *region;
    Terms *terms;
    EncodingOptions options;

    Term axioms;      /* what holds in any case */
    Term reaches;     /* the run comes to a goal */
    Term abstracts;   /* it enters the last copy of a loop */
    Term misbehaves;  /* it does what C leaves undefined */
    guint64 cost;     /* of its circuits */
    GArray *premises; /* Premise */
    GArray *visits;   /* Visit */
    GArray *choices;  /* OpenChoice */
    Term *starts;     /* by slot, the values at the roots */

    /* For the encoder alone. */
    Memories memories;
    Term *temporaries; /* by variable */
    Term *addresses;   /* by object */
    Term *literals;    /* by instruction */
} Encoding;

/* The arguments must outlive the result. */
Encoding *encode(const Body *body, const Region *region, Terms *terms, EncodingOptions options);
void encoding_free(Encoding *encoding);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Encoding, encoding_free)

/* encode_block.c. Changes `state` as the block's instructions do. */
void encode_instructions(Encoding *encoding, guint block, Entrance *state);

/* Then, for each of its edges, whether that is taken. The caller frees them. */
Term *encode_edges(Encoding *encoding, guint block, const Entrance *state);

/* The value of an operand, or an unknown one. */
Term operand_term(Encoding *encoding, const Entrance *state, IrOperand operand);

#endif
