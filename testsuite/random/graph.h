/* A function as a graph of tiny steps, and everything that is derived from one.
 *
 * Steps are the instructions of a stack machine, with marks between them wherever the definitions
 * put something to count. The same graph is searched for requirements and run by the interpreter,
 * which leaves one trace per call: the steps that the call passed, in order. A criterion is a
 * search of the graph for its total and a search of the traces for what is covered. */
#ifndef RANDOM_GRAPH_H
#define RANDOM_GRAPH_H

#include "program.h"

enum step_kind {
    STEP_MARK,
    STEP_ENTRY,
    /* What data flow sees. */
    STEP_READ,
    STEP_WRITE,
    STEP_FORGET, /* a declaration without an initializer */
    /* What computes. */
    STEP_PUSH,
    STEP_POP,
    STEP_DUPLICATE,
    STEP_ADDRESS,
    STEP_LOAD,  /* `value` cells */
    STEP_STORE, /* `value` cells; leaves one value */
    STEP_OPERATE,
    STEP_HELPER,
    STEP_CALL,
    STEP_RETURN,
    STEP_STOP,
    /* What forks. Each successor is a mark that no other step leads to. */
    STEP_TEST,   /* true, false */
    STEP_SWITCH, /* the cases, then the default */
    /* How a loop ends: `value` is a cell that is set once the test has held. */
    STEP_HELD,
    STEP_LOOP_END, /* high end, low end */
};

struct step {
    enum step_kind kind;
    int index; /* in the graph, which is in source order */
    GPtrArray *next;
    bool is_code; /* part of a statement or condition, and so of a node */
    bool is_live; /* a path from the entry reaches it */
    int value;
    enum operation operation;
    const struct expression *expression; /* the reference or call */
    struct step *test;                   /* the fork whose operand holds this read */
    const char *outcome;                 /* of the successor of a test or switch */
    struct node *node;
    long count;
};

/* Cells of the frame that lose their value when control leaves a range of steps. */
struct scope {
    int first, last;
    int address, cells;
};

/* The start of a statement or condition. */
struct start {
    struct place place;
    struct step *step;
    bool is_condition;
};

struct condition {
    const struct expression *expression;
    struct step *test;
};

struct decision {
    const char *kind;
    const struct expression *test;
    GPtrArray *outcomes;   /* marks */
    GPtrArray *conditions; /* none for a switch */
};

enum block_kind {
    BLOCK_ENTRY,
    BLOCK_EXIT,
    BLOCK_DECISION,
    BLOCK_JUNCTION,
    BLOCK_END,
    BLOCK_SEGMENT,
    BLOCK_NO_ELSE,
    BLOCK_NO_DEFAULT,
    BLOCK_HIGH_END,
    BLOCK_DO_REPEATS,
    BLOCK_LOW_END,
};

struct block {
    enum block_kind kind;
    struct place place;
    struct step *step;
    bool only_if_live;
};

struct node {
    GPtrArray *steps;
    int number;                           /* among the live nodes, or -1 */
    GPtrArray *successors, *predecessors; /* the live ones, each once */
};

struct edge {
    struct node *from, *to;
    struct step *step; /* passed exactly when the edge is taken */
};

struct variable {
    const struct object *object;
    int member;
};

/* Two places in a trace that cover a pair. */
struct passage {
    const GPtrArray *trace;
    guint definition, use;
};

struct def_use_pair {
    const struct variable *variable;
    struct step *definition, *use;
    struct step *outcome; /* NULL for a c-use */
    GPtrArray *passages;
};

struct graph {
    struct function *function;
    GPtrArray *steps; /* the first is the entry */
    GPtrArray *scopes, *starts, *decisions, *blocks;
    GPtrArray *traces;
    GPtrArray *nodes, *edges;
    GPtrArray *live_nodes; /* by number */
    GPtrArray *pairs;      /* those of one definition are adjacent */
};

/* lower.c: needs the places, so the program is printed first. */
struct graph *lower_function(struct function *function);

/* interpret.c */
struct machine *new_machine(const struct program *program);
/* Runs a function, giving a parameter that is a pointer the runner's pair. Adds its traces and
 * counts to the graphs, and returns the line that runner.c prints. If the call has undefined
 * behaviour or runs for too long, returns NULL and changes nothing. */
char *try_call(struct machine *machine, const struct function *function, const int *arguments);

/* nodes.c */
void find_nodes_and_edges(struct graph *graph);

/* pairs.c: needs the nodes and the traces. */
void find_pairs(struct graph *graph);
bool ends_definition(const struct step *step, const struct variable *variable);

/* evaluations.c: needs the traces. */
GPtrArray *find_truth_tables(const struct graph *graph);

/* facts.c: the lines that facts.jq must make of blkflow's report on the function. A `path_limit` of
 * 0 stands for the default level, which measures no paths. */
void write_facts(const struct graph *graph, guint path_limit, GString *facts);
/* The lines that replay.jq must make of blkflow's trace: the nodes of each call. */
void write_calls_in_order(const struct graph *graph, GString *facts);

#endif
