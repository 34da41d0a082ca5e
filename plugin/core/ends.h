/* The model of a function at level=program: the places at which values leave it or come to it
 * ("ends"), and the probes that tell the runtime of them (rt/format/coupling.h). */
#ifndef BLKFLOW_CORE_ENDS_H
#define BLKFLOW_CORE_ENDS_H

#include "plugin/common/table.h"
#include "plugin/core/sources.h"

/* As TAG_END has it. */
typedef struct {
    EndKind kind;
    Place place;
    const char *name;
    uint64_t key, detail;
    int bb;
    int rank;
    uint32_t id;
} End;

typedef LIST(uint64_t) Keys;

/* What the walk has met: an access to a global or through a pointer, a call, or the function. */
typedef struct {
    End end;         /* with no rank or id */
    Keys more_keys;  /* of further records */
    int tap;         /* ABSENT, or the index of its Tap in the unit */
    int test;        /* the innermost one around it */
    uint64_t origin; /* equal, and not 0, in the copies that a system macro made */
    bool is_silent;  /* a call that is no end, and only tells that other code may run here */
} Sighting;

/* An argument, or the value of a `return`. */
typedef struct {
    int call; /* among the sightings; ABSENT for a `return` */
    int position;
    int bb;
    Place place;
    int event; /* the read of a plain variable, or ABSENT */
    /* Of such a read, once the pairs are found. */
    int variable;
    IntList defs; /* that reach it; ABSENT for none yet */
} Passing;

/* A mark on an access in the tree, by which it is found again in GIMPLE. */
typedef struct {
    EndKind kind;
    uint32_t id;    /* 0 if it needs no probe */
    uint64_t range; /* of a global */
    bool is_scalar; /* likewise */
} Tap;

/* The probes of calls. They have states of their own, of which the first two are what HOOK_ENTER
 * and HOOK_CHOICES gave. */
typedef enum {
    LINK_ENTER,   /* `number` is the function's id */
    LINK_CHOICES, /* sets the second state */
    LINK_TAKE,    /* state = what tells the source of the parameter at position `number` */
    LINK_SET,     /* state = number */
    LINK_ADD,     /* state = other + number */
    LINK_USE,     /* links that, for position `other`, to the sink `number` */
    LINK_CHOOSE,  /* the state is the choice at position `number` of the next call */
    LINK_CALL,    /* `number` is its id, and `other` that of its arguments */
    LINK_LEAVE,   /* a state is the source of the result; `number` is `takes_pointers` */
} LinkKind;

enum {
    CALL_STATE,
    CHOICES_STATE,
    FIRST_FREE_STATE
};

typedef struct {
    LinkKind kind;
    int state, other;
    uint32_t number;
} LinkOp;

typedef LIST(LinkOp) LinkOps;

typedef struct {
    /* Built by the compiler's side. */
    bool is_wanted;
    bool may_be_pointed_at;
    bool takes_pointers;      /* so a caller may ask whether it has probes */
    LIST(Sighting) sightings; /* the function itself, then in the order of evaluation */
    LIST(Passing) passings;   /* in the order of their calls */
    IntList parameters;       /* the path of each; may be ABSENT */
    Keys loaded;

    /* Found by the analyses. */
    LIST(End) ends;
    uint32_t *ids; /* by sighting; 0 if it needs no probe */
    int state_count;
    struct EndIds *taken;
} Coupling;

#endif
