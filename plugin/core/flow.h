/* The model of a function: what the compiler's side builds, and the analyses fill in.
 *
 * A basic block is a piece of execution with no branch, join or call inside, so all of it runs
 * equally often and all its probes can stand at its start.
 *
 *     if (a && f())           [read a] --false--> [ ]---------------.
 *         x = 1;                 | true                             v
 *     use(x);                 [call f] ~~> [ ] --false--> [ ] --> [no] ----------.
 *                                           | true                               v
 *                                          [ ] --> [yes] --> [write x] --> [read x, call use]
 *
 * The compiler's side leaves a slot for probes at the start of most basic blocks. A basic block
 * without one is only entered by sure arcs that close no cycle, and its probes move up into those.
 */
#ifndef BLKFLOW_CORE_FLOW_H
#define BLKFLOW_CORE_FLOW_H

#include <stdbool.h>

#include "plugin/common/table.h"
#include "plugin/core/ends.h"
#include "plugin/core/formula.h"
#include "plugin/core/sources.h"

typedef enum {
    ARC_SURE,     /* always taken once its source has begun */
    ARC_UNSURE,   /* the only way on, but through a call or a possible fault */
    ARC_BRANCH,   /* one of several */
    ARC_ABNORMAL, /* an exception, a longjmp, or a goto out of a nested function */
} ArcKind;

typedef struct {
    int bb; /* at the other end */
    ArcKind kind;
} Arc;

typedef LIST(Arc) ArcList;

typedef enum {
    EVENT_CODE, /* code of the user's runs here, so the basic block belongs to a node */
    EVENT_READ,
    EVENT_WRITE,
    EVENT_DECLARE, /* the variable has no value from here on, or one that only constants follow */
} EventKind;

typedef struct {
    EventKind kind;
    int bb;
    Place place;
    int last_line;
    int path;
    int region;           /* the statement, condition or arm that it is part of */
    int test;             /* the innermost one around a read */
    bool certain;         /* every evaluation of that test makes this read */
    uint64_t origin;      /* equal, and not 0, in copies of a write that a system macro made */
    bool lent;            /* a read that is the passing of an address to a call */
    const Formula *value; /* that a write stores in a private variable; may be null */
    int passing;          /* of a read: 1 + the index of the Passing that it is, or 0 */
} Event;

/* A probe. States are the probes' own local variables, numbered in each function. */
typedef enum {
    OP_COUNT,   /* counters[number + state]++ */
    OP_MARK,    /* flags[number + state] = 1 */
    OP_SET,     /* state = number */
    OP_ADD,     /* state += number */
    OP_LOOK_UP, /* state = lookups[number + state] */
    OP_COPY,    /* state = the state that `number` names */
    OP_TRACE,   /* control enters node `number`; one past the last node stands for the return */
} OpKind;

typedef struct {
    OpKind kind;
    int state; /* ABSENT adds nothing */
    int number;
} Op;

/* Names a count: 0 is zero, n > 0 is counter n - 1, and n < 0 is sum -n - 1. */
typedef int Value;

typedef struct {
    bool slotted;
    bool loop_target; /* a label or the head of a loop */
    bool may_longjmp; /* it ends with a call that might */
    bool after_risk;  /* it follows a statement that may fault */
    int loop;         /* the innermost one that it lies in */
    int glue;         /* for code that is not the user's: the basic block whose node it shares */
    int twin;         /* an earlier basic block that runs just as often */
    int outcome;      /* that leads here */
    ArcList in, out;
    bool after_plain_code; /* its unsure arc is one past no call, asm or cleanup */
    bool unreachable;      /* it ends with __builtin_unreachable or, later, leads only there */

    bool live;
    int rank; /* its index in the order, if it is live */
    bool valued;
    Value value;
    int node;  /* that it is part of or, if it has no code, leads to */
    int chain; /* the first of the basic blocks that always follow each other with it */
    LIST(Op) ops;
    LinkOps link_ops;
} BasicBlock;

/* One way out of a condition, decision or switch. It has a basic block for each copy of the code.
 */
typedef struct {
    const char *label;
    Place place;
    IntList bbs;
    const char *written; /* a case label in the source's words, if they are others */
} Outcome;

/* One evaluation site of a condition or of a switch's operand. */
typedef struct {
    int start;         /* basic block */
    int end_event;     /* the first one that is no longer part of it */
    int first_outcome; /* which also tells what is tested: copies share it */
    IntList exits;     /* a basic block for each outcome; none if the test is constant */
} Test;

typedef struct {
    Place place;
    const char *text;
    int first_outcome; /* true, then false */
    IntList starts;
    int successors[2]; /* Successor, if true and if false */
} Condition;

typedef struct {
    Evidence evidence;
    int number; /* a Value or a flag */
} Proof;

typedef struct {
    DecisionKind kind;
    Place place;
    const char *text;
    int start;   /* basic block */
    int yes, no; /* the basic blocks where the first copy is settled */
    int first_outcome;
    int outcome_count;
    LIST(Condition) conditions;

    LIST(Proof) evaluations;
    int first_unmasked; /* a flag, if there are too many evaluations */
} Decision;

typedef struct {
    int parent;
    int held, left; /* the basic blocks after its test; ABSENT unless that can go both ways */

    bool repeats;   /* the test can come again after it held */
    int held_state; /* whether it has, since the loop was entered */
    Value low, high;
} Loop;

typedef struct {
    BlockKind kind;
    Place place;
    int last_line;
    int bb;
    int loop;      /* for a low or high end */
    bool optional; /* no requirement if control cannot reach it */
    const char *infeasible;
} Block;

/* An edge between blocks. */
typedef struct {
    int from, to;
    int outcome;
    IntList bbs; /* whose counts add up to its own, unless it has the end of a loop at one side */
} Transfer;

typedef struct {
    Place place;
    int bb;
    int segment;   /* the entry block if it lies in none */
    int last_line; /* of itself, or of its head */
} Statement;

typedef struct {
    Place place;
    const char *callee; /* empty for a call through a pointer */
    IntList bbs;        /* one for each copy that a system macro made */
    bool is_written;    /* by the user, as a call */
} Call;

/* A variable or member path. Paths form trees: `p` is the parent of `p->f`. */
typedef struct {
    int parent;
    int first_child, next_sibling;
    const char *name; /* of the variable or the last member */
    bool arrow;
    VariableKind kind;
    Place entry;     /* where the function's entry defines a root */
    bool is_private; /* a scalar that only the function's own events read and write */
    bool is_aliased; /* it may get a value through an address that was not just passed to a call */
    bool may_be_unused; /* the user has said so */
} Path;

/* The values that lead to one way out of a fork. */
typedef struct {
    Integer low, high;
    int bb;
} Choice;

/* A branch that constants might settle. */
typedef struct {
    int bb; /* that ends with it */
    const Formula *formula;
    bool is_switch;
    const char *text; /* null if the user did not write it */
    Place place;
    LIST(Choice) choices;
    int otherwise; /* a basic block, or ABSENT */
} Fork;

/* Where a longjmp can land, once control has passed `armed`. */
typedef struct {
    int armed;
    int bb;
} Landing;

typedef struct {
    Place place;
    int last_line;
    int bb; /* the first with code in it */
} Node;

typedef struct {
    int from, to;
    int bb; /* whose count it has */
    int outcome;
    bool implicit;
    bool enters_bb; /* that basic block lies after the edge, not before it */
} Edge;

/* A write or declaration of a variable, or a read that makes pairs. */
typedef struct {
    int event;
    int def;    /* ABSENT for all but a write */
    int use;    /* ABSENT for all but a read */
    bool alone; /* no other read is part of that use */
} Touch;

typedef LIST(Touch) Touches;

typedef struct {
    const char *name;
    VariableKind kind;
    int entry_def;
    Touches touches;
    int path;
} Variable;

/* A definition or use. */
typedef struct {
    int variable;
    Place place;
    int bb;
    int detail; /* Trait bits or UseKind */
} Access;

typedef struct {
    int def, use, outcome;
    Proof proof;
    const char *infeasible;
} Pair;

typedef struct {
    AnomalyKind kind;
    int variable;
    Place place;
} Anomaly;

/* Truths that are joined with & or |. */
typedef struct {
    Place place;
    const char *text;
} Bitwise;

/* The last node of a path through the function's nodes. Paths with the same start share steps. */
typedef struct {
    int parent;
    int node;
    int first_child, next_sibling;
} PathStep;

/* Such a path that is a requirement. */
typedef struct {
    PathKind kind;
    int step;
    int pair;          /* of a du-path, */
    const Touch *read; /* and where it ends */
    int first_flag;
    int flag_count;
    const char *infeasible;
} Route;

/* Why a function is not measured. */
typedef struct {
    const char *reason; /* null if it is; goes on from "is not measured: " */
    Place place;
} Unmeasured;

typedef struct {
    Arena *arena;

    /* Built by the compiler's side. Basic block 0 is the entry; events are in the order of
     * evaluation. */
    const char *name;
    const char *class_name;   /* null unless it is a member */
    LIST(const char *) bases; /* of that class */
    unsigned traits;
    Place place, end;
    int rank; /* among the functions that name and place do not tell apart */
    Unmeasured unmeasured;
    bool has_threads;
    bool has_hidden_writes; /* by nested functions, or by transactions that are rolled back */
    int exit_bb;
    int brace_bb; /* in which control comes to the closing brace, if it does */
    uint64_t digest, text_digest;
    const char *instance; /* its name, if it is one of a template */
    LIST(Bitwise) bitwise;
    LIST(BasicBlock) bbs;
    LIST(Event) events;
    LIST(Outcome) outcomes;
    LIST(Test) tests;
    LIST(Decision) decisions;
    LIST(Loop) loops;
    LIST(Block) blocks;
    LIST(Statement) statements;
    LIST(Call) calls;
    LIST(Path) paths;
    LIST(Landing) landings;
    IntList handlers; /* the basic blocks that `catch` clauses start with */
    LIST(Fork) forks;
    Coupling coupling;

    /* Found by the analyses. */
    unsigned measures;
    IntList order; /* the live basic blocks, each before those that it leads to, loops aside */
    struct Dominance *dominance; /* along with the pairs */
    LIST(Node) nodes;
    LIST(Edge) edges;
    LIST(Transfer) transfers;
    LIST(Variable) variables;
    LIST(Access) defs;
    LIST(Access) uses;
    LIST(Pair) pairs;
    LIST(Anomaly) anomalies;
    bool has_loose_edges; /* some have no basic block that runs just when they are taken */
    LIST(PathStep) steps;
    LIST(Route) routes;
    IntList lookups;
    LIST(IntList) sums;
    int counter_count;
    int flag_count;
    int state_count;
} Flow;

/* flow.c */
int add_bb(Flow *flow, bool slotted, int loop);
void add_arc(Flow *flow, int from, int to, ArcKind kind);
void add_op(Flow *flow, int bb, Op op);
void add_link_op(Flow *flow, int bb, LinkOp op);
/* The path that goes on from `parent` with this member. */
int member_path(Flow *flow, int parent, const char *name, bool arrow);
/* Adds the abnormal arcs, then sets `live` and `order`. */
void find_live_bbs(Flow *flow);
/* After a longjmp, or an exception from a destructor, the latest definition can be one that no path
 * of the graph leads from. */
static inline bool is_predictable(const Flow *flow)
{
    return flow->landings.count == 0 && flow->handlers.count == 0;
}
bool lies_in_loop(const Flow *flow, int bb, int loop);
/* Moves the probes of basic blocks that have no slot. */
void settle_ops(Flow *flow);
/* By basic block: whether nothing but the function's exit follows from its start on. */
bool *find_ways_out(const Flow *flow);

/* nodes.c */
void find_nodes(Flow *flow);

/* counts.c. Counters are placed when a value is first asked for. */
void break_counting_cycles(Flow *flow);
void count_loop_ends(Flow *flow);
Value bb_value(Flow *flow, int bb);
Value total_value(Flow *flow, const IntList *bbs);
/* Gives a value to the basic blocks that need no further counter for it. */
void value_other_bbs(Flow *flow);

/* transfers.c. Both need the ends of loops counted. */
bool is_required(const Flow *flow, const Block *block);
void find_transfers(Flow *flow);

/* evaluations.c */
void find_successors(Flow *flow);
/* Gives the Measure bits that hold for the function. */
unsigned find_evaluations(Flow *flow);

/* paths.c. A kind with more than `limit` paths is not measured. */
void find_paths(Flow *flow, int limit);

/* unreachable.c. Marks the basic blocks, and the pairs and paths that have been found. */
void mark_unreachable(Flow *flow);
bool are_unreachable(const Flow *flow, const IntList *bbs);

/* pairs.c. False, with nothing added, if the function is over the limits. */
bool find_pairs(Flow *flow);

#endif
