/* What the files that read a table's records share. Every index is checked against the records
 * read so far. */
#ifndef BLKFLOW_UNITS_READER_H
#define BLKFLOW_UNITS_READER_H

#include "tools/data/database/tables.h"
#include "tools/data/units/code.h"
#include "tools/data/units/unit.h"

typedef struct {
    Site site;
    const char *label, *written;
    const char *test; /* the text of its condition or decision, once that has been read */
} Outcome;

typedef struct {
    const char *name;
    VariableKind kind;
} Variable;

/* Where a function's counters and flags start among those of its unit. */
typedef struct {
    bool emitted; /* otherwise it has none */
    uint32_t first_counter, first_flag;
} Storage;

typedef struct {
    const NoteHeader *header;
    Counts counts;
    TestSet *tests; /* by cell, or NULL */
    UnitContext context;
    GPtrArray *unit_files; /* SourceFile */
    GPtrArray *functions;
    GArray *expansions, *own_expansions; /* GQuark: of the unit, and of its next function */
    GArray *shares;                      /* Share: those of the current record */

    /* About the function being read. */
    Function *function;
    Storage storage;
    uint32_t counter_count, flag_count;
    ByteView records;
    const Copy *copy;  /* NULL unless cells are wanted, and it has some */
    GPtrArray *files;  /* SourceFile */
    GArray *values;    /* Value; empty until the head is read */
    GArray *outcomes;  /* Outcome */
    GArray *variables; /* Variable */
    GArray *operands;  /* Operand: the conditions of the latest decision, until it has its table */
    Part latest;       /* that a record was added to */
} Reader;

/* read_fields.c */

/* The first fields of a FUNCTION. */
Storage read_storage(Cursor *in);
/* Appends a SHARE to an array of Share. Its cells are not checked. */
void read_shares(Cursor *in, GArray *shares);
/* The context's `texts` own the result. */
const char *read_text(Reader *reader, Cursor *in);
void *read_element(Cursor *in, const GPtrArray *array);
Place read_place(Reader *reader, Cursor *in);
/* The last field of a record that has one; 0.1.0 did not write it. */
void read_macro(Reader *reader, Cursor *in, Site *site);
Value read_value(Reader *reader, Cursor *in);
void set_value(Site *site, Value value);
/* One of the function's, which must exist. */
Value counter_value(const Reader *reader, uint32_t counter);
uint32_t read_index(Reader *reader, Cursor *in, Part part);
/* NULL for none. */
const Outcome *read_optional_outcome(Reader *reader, Cursor *in);
/* Its count is 0 or 1. */
Value read_evidence(Reader *reader, Cursor *in);
/* Whether any of these flags of the function is set. Fails the cursor if one does not exist. */
Value any_flag(const Reader *reader, Cursor *in, uint64_t first, uint64_t count);
void add_record(Reader *reader, Part part, const void *record);

typedef void RecordReader(Reader *reader, Cursor *in);

/* read_body.c */
RecordReader read_body;

/* read_ends.c */
RecordReader read_end, read_loaded, read_taken, read_global;

/* read_layout.c */
RecordReader read_layout;

/* read_truth_tables.c */
RecordReader read_evaluations, read_unmasked;

#endif
