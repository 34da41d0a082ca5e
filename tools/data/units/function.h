/* A function with its counts: what criteria and reports work on.
 *
 * It holds one array of records for each Part. Values have been resolved to counts, and records
 * refer to each other by index. Every text is valid UTF-8 and interned, so equal texts are equal
 * pointers.
 */
#ifndef BLKFLOW_UNITS_FUNCTION_H
#define BLKFLOW_UNITS_FUNCTION_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#include "plugin/common/table.h"
#include "tools/base/test_sets.h"
#include "tools/data/units/sources.h"

typedef struct {
    SourceFile *file;
    uint32_t line;
    uint32_t column;
} Place;

/* A count, and who gave it. */
typedef struct {
    uint64_t count;
    TestSet tests;
} Value;

/* What every record starts with. Lines need no more. */
typedef struct {
    Place place;
    uint64_t count;
    unsigned traits : 8;    /* Trait bits */
    unsigned macro : 24;    /* 0, or the GQuark of where it stands in a macro */
    TestSet tests;          /* those that gave the count, if they were asked for */
    const char *infeasible; /* why no run can cover it, or NULL */
} Site;

typedef struct {
    Site site;
    uint32_t last_line;
} Node;

typedef struct {
    Site site;
    uint32_t node;
    uint32_t segment;     /* a block; 0, the entry, if it lies in no segment */
    uint32_t last_line;   /* of its head, if it has a body; may be 0 */
    uint32_t fingerprint; /* of its text, as TAG_STATEMENT has it; 0 if that is unknown */
} Statement;

typedef struct {
    Site site;
    uint32_t node;
    const char *callee; /* empty for a call through a pointer */
    Place target; /* of that function, if the same unit defines it; otherwise it has no file */
} Call;

typedef struct {
    Site site;
    BlockKind kind;
    uint32_t last_line;
} Block;

typedef struct {
    Site site; /* has no count */
    DecisionKind kind;
    const char *text;
} Decision;

typedef struct {
    Site site;
    uint32_t decision;
    const char *label;   /* a case has its value, as in "case 3" */
    const char *written; /* the same as the source has it */
} Branch;

typedef struct {
    Site site; /* counts the evaluations begun */
    uint32_t decision;
    const char *text;
    Value outcomes[2];         /* by its value */
    const char *infeasible[2]; /* likewise, as a Site has it */
} Condition;

/* How a decision's outcome depends on its conditions, for MC/DC. Where copies of a decision differ
 * in that, each form has a table of its own. */
typedef struct {
    Site site; /* the decision's; has no count */
    uint32_t decision;
    const char *form;    /* equal for equal conditions and successors */
    bool unreachable[2]; /* by outcome: TRAIT_UNREACHABLE holds for it */
    /* Filled by function_finish. */
    uint32_t first_operand;
    uint32_t operand_count;
    uint32_t first_evaluation;
    uint32_t evaluation_count; /* 0 if there are more than MOST_EVALUATIONS */
} TruthTable;

/* A condition as a column of a truth table. Its arrays are indexed by its value. */
typedef struct {
    Site site;
    uint32_t table;
    const char *text;
    uint32_t successors[2]; /* Successor, never SUCCESSOR_UNKNOWN; they lead forward only */
    bool unmasked[2];       /* recorded only for a table without evaluations */
    TestSet unmasking[2];   /* the tests that did that */
} Operand;

/* A row of a truth table. */
typedef struct {
    Site site; /* placed at the decision; seen if the count is not zero */
    uint32_t table;
    bool outcome;
    const char *values; /* for each operand 'T', 'F', or '-' if it is not evaluated */
} Evaluation;

typedef struct {
    Site site; /* placed at its outcome, or else at the node that it leaves */
    uint32_t from;
    uint32_t to;
    const char *outcome; /* NULL if it is taken without a test */
    const char *written; /* likewise, as a Branch has it */
    const char *test;    /* the text that it is an outcome of */
} Edge;

/* The same between blocks. */
typedef Edge Transfer;

/* A definition or a use. */
typedef struct {
    Site site; /* has no count */
    const char *variable;
    VariableKind variable_kind;
    uint32_t node;
    UseKind kind; /* of a use */
} Access;

typedef struct {
    Site site; /* placed at the use; covered if the count is not zero */
    uint32_t def;
    uint32_t use;
    const char *outcome; /* NULL for a c-use */
    const char *written; /* likewise, as a Branch has it */
    Place outcome_place;
} Pair;

typedef struct {
    Site site; /* has no count */
    AnomalyKind kind;
    const char *text; /* the variable or, for ANOMALY_BITWISE, the expression */
} Anomaly;

/* The last node of a row of nodes. Paths that start alike share steps. */
typedef struct {
    Site site;       /* its node's place */
    uint32_t before; /* 1 + the index of the step before it, or 0 */
    uint32_t node;
    uint32_t length; /* in nodes */
} Step;

typedef struct {
    Site site; /* at the use of a du-path, or else at the function; covered if it has a count */
    PathKind kind;
    uint32_t step; /* its last */
    uint32_t pair; /* of a du-path */
} Path;

/* As TAG_END has it. */
typedef struct {
    Site site; /* has no count */
    EndKind kind;
    uint32_t id, rank;
    const char *name;
    uint64_t key, detail;
} End;

typedef enum {
    COUPLING_TARGET, /* a call through a pointer, or a virtual one, and a function that it may reach
                      */
    COUPLING_ARGUMENT, /* a first use of a parameter, and a last definition of its argument */
    COUPLING_RESULT,   /* a call, and a last definition of the value that it gives */
    COUPLING_GLOBAL,   /* a use and a definition */
    COUPLING_MEMBER,   /* a load, and a store whose value it did read; no requirement */
    COUPLING_KIND_COUNT
} CouplingKind;

/* The other end of a Coupling. It outlives its function, which a filter may leave out. */
typedef struct {
    Site site;            /* has no count */
    const char *name;     /* of the variable or member; empty for an expression or a function */
    const char *function; /* NULL for the first value of a global */
    const char *class_name;
    Place function_place; /* which tells it from its namesakes */
    const char *symbol;   /* these two as that function has them */
    uint64_t text_digest;
} FarEnd;

/* It belongs to the function that has its first end, at which it is placed. */
typedef struct {
    Site site; /* covered if the count is not zero */
    CouplingKind kind;
    const char *name; /* of the parameter, variable, member or callee there; may be empty */
    const FarEnd *far;
} Coupling;

/* A store to a member that measured code loads. */
typedef struct {
    Site site; /* covered if the count is not zero */
    const char *member;
} MemberStore;

/* A record refers only to those before it. */
typedef enum {
    PART_NODES,        /* Node */
    PART_BLOCKS,       /* Block */
    PART_STATEMENTS,   /* Statement */
    PART_CALLS,        /* Call */
    PART_DECISIONS,    /* Decision */
    PART_BRANCHES,     /* Branch, in the order of their decisions */
    PART_CONDITIONS,   /* Condition */
    PART_TRUTH_TABLES, /* TruthTable */
    PART_OPERANDS,     /* Operand, in the order of their tables */
    PART_EVALUATIONS,  /* Evaluation, likewise */
    PART_EDGES,        /* Edge, in the order of the nodes that they leave */
    PART_TRANSFERS,    /* Transfer */
    PART_DEFS,         /* Access */
    PART_USES,         /* Access */
    PART_PAIRS,        /* Pair */
    PART_ANOMALIES,    /* Anomaly */
    PART_STEPS,        /* Step */
    PART_PATHS,        /* Path; only the kinds that `measures` names are complete */
    PART_ENDS,         /* End; a Coverage makes the next two of them, and drops them */
    PART_COUPLINGS,    /* Coupling */
    PART_STORES,       /* MemberStore */
    PART_COUNT
} Part;

/* An array without the spare room of a GArray, which would be a third of a large report's memory.
 */
typedef struct {
    char *data;
    guint len, room;
} Records;

/* A place for probes. */
typedef struct {
    bool is_counted;
    Value value;
} Slot;

/* How a function's records and cells are tied to its code (TAG_ANCHORS). */
typedef struct {
    uint32_t first_counter, counter_count; /* in its unit */
    uint32_t first_flag, flag_count;
    GArray *slots;               /* Slot */
    GArray *anchors[PART_COUNT]; /* guint32, a slot for each block, decision, def and use */
    uint64_t shape;
} Layout;

typedef struct Function {
    const char *name; /* the readable one */
    const char *symbol;
    const char *pattern;    /* of an instance that is kept apart: its template's symbol; or NULL */
    const char *class_name; /* NULL unless it is a member */
    GPtrArray *bases;       /* char *: of that class */
    Site site;              /* at its name; counts the calls */
    Place end;              /* of its closing brace */
    unsigned traits;        /* FunctionTrait bits */
    unsigned measures;      /* Measure bits */
    const char *unmeasured; /* why it has none, or NULL */
    Place unmeasured_at;
    const char *uncoupled; /* why other code cost it a bit of MEASURE_PROGRAM, or NULL */
    TestSet programs;      /* those that it is part of (model/programs.h) */
    uint32_t rank;         /* among the functions that name and place do not tell apart */
    uint64_t digest;       /* of its tokens; 0 if its copies differ */
    GArray *text_digests;  /* uint64_t: those of its copies, each once; 0 if one has none */
    bool emitted;          /* some copy has code in a binary */
    bool defined;          /* and more than what was inlined */
    bool shares_place;     /* with another, as when a file is included twice to give each */
    bool lower_bounds;     /* the true counts may be higher */
    Records parts[PART_COUNT];
    TestSets *test_sets;          /* its Coverage's */
    GPtrArray *stops;             /* Stop (stops.h): those that name it */
    Layout *layout;               /* NULL unless it was asked for, and the table has it */
    GPtrArray *copies;            /* Copy (copies.h), if it was read for its cells and has any */
    const struct Function *cells; /* its twin that was so read, or NULL */
    /* Filled by function_finish. */
    GArray *lines;    /* Site, in order */
    GPtrArray *files; /* SourceFile: those in which it has a record */
    guint index;      /* among the functions of its Coverage */
} Function;

#define RECORD(function, part, Type, index) ((Type *)(function)->parts[part].data + (index))
#define EACH_RECORD(Type, item, function, part) EACH_ELEMENT (Type, item, &(function)->parts[part])

extern const char *const block_kind_names[BLOCK_KIND_COUNT];

typedef struct {
    const char *name;
    Measure measure; /* without which a function's Couplings of the kind are incomplete */
} CouplingKindInfo;

extern const CouplingKindInfo coupling_kinds[COUPLING_KIND_COUNT];

Function *function_new(void);
void function_free(Function *function);

/* Appends a copy of a record of the part's type. That may move the part's other records. */
void function_add(Function *function, Part part, const void *record);

/* Overwrites the record `to` with the record `from`. */
void function_move(Function *function, Part part, guint from, guint to);

/* Gives back the room for more records. */
void function_trim(Function *function);

/* The start of a record of any part. */
Site *function_site(const Function *function, Part part, guint index);

/* The part that has this record. PART_COUNT for a line, the function itself, or no function. */
Part function_part_of(const Function *function, const Site *site);

/* The index of a record of this part. */
guint function_index_of(const Function *function, Part part, const Site *site);

/* Adds a copy of the function to `into`, and frees it. Records at the same place are summed and
 * the others are appended. */
void function_unite(Function *into, Function *copy);

/* Whether `copy` is the same code as `function`, wherever it stands. */
bool function_same_code(const Function *function, const Function *copy);

/* Like function_unite, for the same code at other places: those of `into` are kept. */
void function_add_moved(Function *into, Function *copy);

/* One digest for the texts of all its copies, whatever their order. It outlasts a move of the
 * function. 0 if a copy comes from a table of version 1. */
uint64_t function_text_digest(const Function *function);

/* Makes it "not measured". The first reason stays, and must outlive it. */
void function_give_up(Function *function, const char *reason);

/* To be called after the last copy was added. */
void function_finish(Function *function);

/* Its lines and its own mark follow from its records. This is for when those have changed. */
void function_relist_lines(Function *function);

/* Whether any branch of the decision that has this one was taken. */
bool decision_was_made(const Function *function, const Branch *branch);

/* The indexes of the path's nodes, as guint32 from the first to the last. The caller frees them. */
GArray *path_nodes(const Function *function, const Path *path);

/* Orders by path, version of the file, line and column. */
int place_compare(const Place *a, const Place *b);

/* Sorts an array of Site and leaves one for each line, with the largest count. */
void keep_one_per_line(GArray *sites, TestSets *sets);

/* The Site of one of a file's lines, or NULL if nothing starts there. */
const Site *source_line(const SourceFile *file, uint32_t line);

/* The index among the function's lines of the one with this statement or condition. */
guint function_line_index(const Function *function, const Place *place);

/* Addition that stops at the largest count. */
uint64_t count_add(uint64_t a, uint64_t b);
void add_value(TestSets *sets, Value *sum, Value value);

#endif
