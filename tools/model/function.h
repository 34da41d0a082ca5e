/* A function with its counts: what criteria and reports work on.
 *
 * It holds one array of records for each Part. Values have been resolved to counts, and records
 * refer to each other by index. Every text is valid UTF-8 and interned, so equal texts are equal
 * pointers.
 */
#ifndef BLKFLOW_MODEL_FUNCTION_H
#define BLKFLOW_MODEL_FUNCTION_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#include "plugin/core/table.h"
#include "tools/model/sources.h"

typedef struct {
    SourceFile *file;
    uint32_t line;
    uint32_t column;
} Place;

/* What every record starts with. Nodes, statements and lines need no more. */
typedef struct {
    Place place;
    uint64_t count;
    unsigned traits; /* Trait bits */
} Site;

typedef struct {
    Site site;
    BlockKind kind;
} Block;

typedef struct {
    Site site; /* has no count */
    DecisionKind kind;
    const char *text;
} Decision;

typedef struct {
    Site site;
    uint32_t decision;
    const char *label;
} Branch;

typedef struct {
    Site site; /* counts the evaluations begun */
    uint32_t decision;
    const char *text;
    uint64_t true_count;
    uint64_t false_count;
} Condition;

typedef struct {
    Site site; /* placed at its outcome, or else at the node that it leaves */
    uint32_t from;
    uint32_t to;
    const char *outcome; /* NULL if it is taken without a test */
} Edge;

/* A definition or a use. */
typedef struct {
    Site site; /* has no count */
    const char *variable;
    UseKind kind; /* of a use */
} Access;

typedef struct {
    Site site; /* placed at the use; covered if the count is not zero */
    uint32_t def;
    uint32_t use;
    const char *outcome; /* NULL for a c-use */
} Pair;

/* A part refers only to parts ahead of it. */
typedef enum {
    PART_NODES,      /* Site */
    PART_STATEMENTS, /* Site */
    PART_BLOCKS,     /* Block */
    PART_DECISIONS,  /* Decision */
    PART_BRANCHES,   /* Branch, in the order of their decisions */
    PART_CONDITIONS, /* Condition */
    PART_EDGES,      /* Edge */
    PART_DEFS,       /* Access */
    PART_USES,       /* Access */
    PART_PAIRS,      /* Pair */
    PART_COUNT
} Part;

typedef struct {
    const char *name; /* the readable one */
    const char *symbol;
    Site site;         /* at its name; counts the calls */
    unsigned traits;   /* FunctionTrait bits */
    unsigned measures; /* Measure bits */
    uint64_t digest;   /* of its tokens; 0 if its copies differ */
    bool lower_bounds; /* the true counts may be higher */
    GArray *parts[PART_COUNT];
    /* Filled by function_finish. */
    GArray *lines;    /* Site, in order */
    GPtrArray *files; /* SourceFile: those in which it has a record */
} Function;

#define RECORD(function, part, Type, index) (&g_array_index((function)->parts[part], Type, index))

Function *function_new(void);
void function_free(Function *function);

/* The start of a record of any part. */
Site *function_site(const Function *function, Part part, guint index);

/* Adds a copy of the function to `into`, and frees it. Records at the same place are summed and
 * the others are appended. */
void function_unite(Function *into, Function *copy);

/* Whether `copy` is the same code as `function`, wherever it stands. */
bool function_same_code(const Function *function, const Function *copy);

/* Like function_unite, for the same code at other places: those of `into` are kept. */
void function_add_moved(Function *into, Function *copy);

/* To be called after the last copy was added. */
void function_finish(Function *function);

/* Orders by path, version of the file, line and column. */
int place_compare(const Place *a, const Place *b);

/* Sorts an array of Site and leaves one for each line, with the largest count. */
void keep_one_per_line(GArray *sites);

/* The Site of one of a file's lines, or NULL if nothing starts there. */
const Site *source_line(const SourceFile *file, uint32_t line);

/* Addition that stops at the largest count. */
uint64_t count_add(uint64_t a, uint64_t b);

#endif
