/* What the programs of a flow file define and name, by the tables in their notes. */
#ifndef BLKFLOW_FLOW_NOTES_H
#define BLKFLOW_FLOW_NOTES_H

#include "tools/coverage/model/runs.h"
#include "tools/data/units/binary.h"
#include "tools/data/units/code.h"
#include "tools/systemtest/flow/architecture.h"

typedef struct NotedUnit NotedUnit;
typedef struct Crossings Crossings; /* crossings.h */

/* A function or variable. */
typedef struct {
    const NotedUnit *unit;
    const Definition *definition;
    const Function *function; /* NULL for data and for code without probes */
    Component *owner;
} Entity;

struct NotedUnit {
    const StoredUnit *stored;
    const SourceFile *source; /* the main one */
    Code *code;
    GPtrArray *functions; /* Function, without counts */
    Entity *entities;     /* by definition */
    GHashTable *defined;  /* Entity, by the identity of its symbol */
};

typedef struct {
    GPtrArray *units;    /* NotedUnit */
    GHashTable *defined; /* Entity, by identity: those that other units can name */
    bool has_main;
} NotedProgram;

struct Notes {
    GPtrArray *binaries; /* Binary */
    GPtrArray *units;    /* NotedUnit, each once */
    GPtrArray *programs; /* NotedProgram, one for each of the binaries */
    Sources *sources;
    GStringChunk *texts;
};

/* One entity names another across a border. */
typedef struct {
    const Entity *user, *target;
    const Symbol *symbol; /* of the user's unit */
    Part part;            /* PART_DEFS if it writes a variable, else PART_USES */
} Mention;

/* notes.c */

/* `programs` is the file's list. */
Notes *notes_read(const Architecture *architecture, const Yaml *programs, GError **error);

/* The functions of a unit with these counts, which it changes. NULL if its table is damaged. */
GPtrArray *notes_functions(const Notes *notes, const StoredUnit *unit, Counts counts);

/* Adds to `found` the entities that a symbol can stand for in a unit of that program. */
void notes_resolve(const Notes *notes, const NotedProgram *program, const NotedUnit *unit,
                   const Symbol *symbol, GPtrArray *found);

/* A source of the programs that ran as `counted` (CountedUnit) in a build that they lack, or NULL.
 */
const SourceFile *notes_find_other_build(const Notes *notes, const GPtrArray *counted);

/* owners.c */

/* Gives each entity its owner, and each of those its sources and fingerprint. */
bool assign_owners(Architecture *architecture, GError **error);

/* mentions.c */

/* The number of places at which the user calls the target; their counts are added to `count`.
 * `function` is that of the user, with or without counts, and may be NULL. */
guint count_calls(const Mention *mention, const Function *function, uint64_t *count);

/* Whether an access such as `v`, `v.f` or `v->f` is one to the variable. */
bool names_variable(const char *access, const char *variable);

/* Whether the user can write (PART_DEFS) or read (PART_USES) the variable. */
bool may_access(const Mention *mention, Part part);

/* Fills in the element of `traffic` for each of the flow's connections that has mentions.
 * `counted` holds CountedUnit, whose counts it changes. `crossings` may be NULL. */
void measure_mentions(const Notes *notes, const Flow *flow, const GPtrArray *counted,
                      const Crossings *crossings, Traffic *traffic);

#endif
