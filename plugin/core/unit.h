/* What is kept of a translation unit while it is compiled: each function's probes, until GCC has
 * lowered it, and the table. */
#ifndef BLKFLOW_CORE_UNIT_H
#define BLKFLOW_CORE_UNIT_H

#include "plugin/core/bytes.h"
#include "plugin/core/flow.h"
#include "rt/format/note.h"

typedef LIST(Op) OpList;

typedef enum {
    SLOT_AFTER_RISK = 1, /* it follows a statement that may fault */
    SLOT_WAY_OUT = 2,    /* nothing but the function's exit follows */
} SlotTrait;

typedef struct {
    OpList *slots; /* by basic block */
    unsigned char *slot_traits;
    LinkOps *link_slots; /* likewise; null unless it has ends */
    int link_state_count;
    bool may_be_pointed_at;
    int slot_count;
    /* Its probes go before each return, and those of slot 0 on the entry edge. ABSENT if the code
     * has slots for both. */
    int exit_slot;
    int state_count;
    bool volatile_states; /* a longjmp must find them as they were left */
    int counter_count;
    int flag_count;
    int first_counter; /* ABSENT until it has been given room */
    int first_flag;
    int first_stop; /* of those that a trace can name: each function's nodes, then its return */
    unsigned late_traits;  /* FunctionTrait bits that were not known when its body was written */
    uint64_t digest;       /* of its tokens */
    Unmeasured unmeasured; /* its file is an index into `files` */
    IntList lookups;
    IntList files, expansions;
    Bytes body;
} UnitFunction;

/* See TAG_DOUBT. */
typedef struct {
    int function, flag;
    const char *reason;
} Doubt;

typedef struct {
    Arena arena;
    Sources sources;
    const char *language;
    const char *version, *options; /* as TAG_UNIT has them */
    Level level;
    bool is_coupled; /* level=program */
    int path_limit;
    bool traces;
    CounterMode counter_mode;
    bool is_per_thread; /* see NOTE_PER_THREAD */
    LIST(UnitFunction) functions;
    IntList reserved; /* those that have been given room, in that order */
    LIST(Doubt) doubts;
    int counter_count;
    int flag_count;
    int stop_count;
    Bytes shares;        /* records */
    Bytes code;          /* SYMBOL and CODE records */
    Bytes expansions;    /* records */
    Bytes ir;            /* what TAG_IR inflates to */
    Bytes preprocessing; /* MACRO and SKIPPED records */
    Bytes coupling;      /* GLOBAL and TAKEN records */
    LIST(Tap) taps;
} Unit;

/* Analyzes the function and gives its index. One with no basic blocks is only listed, as not
 * measured. The flow's memory may be freed afterwards. */
int unit_add_function(Unit *unit, Flow *flow);

/* Makes the function "not measured", though it keeps its probes. The first reason stays. */
void unit_give_up(Unit *unit, int function, Unmeasured why);

/* Gives the function room in the unit's counters and flags. Only compiled functions get any. */
void unit_reserve(Unit *unit, UnitFunction *function);

/* The function that this counter or flag of the unit was reserved for. */
int unit_owner(const Unit *unit, bool is_flag, int index);

#endif
