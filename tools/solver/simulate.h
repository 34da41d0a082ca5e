/* Running a body on concrete values.
 *
 * Where the IR has an unknown value, the run makes a choice. A choice is an input if a test can
 * make it too: a parameter, or what a global or a member holds when the function is called. As
 * long as the branches depend on inputs alone, the program itself would take the same way.
 */
#ifndef BLKFLOW_SOLVER_SIMULATE_H
#define BLKFLOW_SOLVER_SIMULATE_H

#include "tools/solver/body.h"

/* Names a choice: an instruction, and how often its block had run before. Past the instructions
 * come the variables, with the values that they start with. */
typedef struct {
    guint32 subject, occurrence;
} ChoiceKey;

typedef struct {
    ChoiceKey key;
    guint64 value;
} Setting;

/* All that determines a run. */
typedef struct {
    guint64 seed;     /* for the choices that are not set; 0 gives the plainest values */
    GArray *settings; /* Setting; of two with one key, the later holds */
    GArray *guide;    /* guint: the first edges, which are taken whatever the values say */
} Script;

Script *script_new(guint64 seed);
Script *script_copy(const Script *script);
void script_free(Script *script);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Script, script_free)

typedef struct {
    ChoiceKey key;
    IrType type;
    guint64 value;
    guint visit;
    bool is_input;
    int parent; /* of an input that was loaded: the choice of its pointer, or -1 for an object */
    int index;  /* the element of that pointer's array */
} Choice;

/* A cell that the run has hit. */
typedef struct {
    Cell cell;
    guint visit;
    guint since; /* the visit from which on the way has determined that it is this cell */
} Hit;

/* A comparison that would come out as equal if the choice were so much greater. */
typedef struct {
    guint choice;
    guint64 distance;
    guint visit;
} Hint;

typedef enum {
    RUN_RETURNED,
    RUN_STOPPED,   /* in a call that does not return */
    RUN_UNDEFINED, /* at what C leaves undefined */
    RUN_CUT,       /* it took too long */
} RunEnd;

typedef struct {
    GArray *visits;  /* guint: blocks */
    GArray *edges;   /* guint: that by which each visit was left; the last has none */
    GArray *hits;    /* Hit */
    GArray *choices; /* Choice */
    GArray *hints;   /* Hint */
    /* guint: the visits that find memory changed by a call. Most calls leave most of it alone. */
    GArray *surprises;
    guint exact;    /* how many of the first visits follow from the inputs */
    bool is_forced; /* the guide has overruled the values */
    RunEnd end;
    guint steps; /* instructions */
} Trace;

typedef struct Simulator Simulator;

/* The body must outlive it. One thread at a time may use it. */
Simulator *simulator_new(const Body *body);
void simulator_free(Simulator *simulator);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Simulator, simulator_free)

/* The result belongs to the simulator, and is good until its next run. */
const Trace *simulate(Simulator *simulator, const Script *script);

/* A value of the type such as tests tend to use, or the body's conditions ask for. */
guint64 likely_value(const Simulator *simulator, IrType type, guint64 random);

/* The next of a sequence of random numbers that is the same everywhere (SplitMix64). */
static inline guint64 next_random(guint64 *state)
{
    guint64 mixed = *state += UINT64_C(0x9e3779b97f4a7c15);
    mixed = (mixed ^ mixed >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    mixed = (mixed ^ mixed >> 27) * UINT64_C(0x94d049bb133111eb);
    return mixed ^ mixed >> 31;
}

#endif
