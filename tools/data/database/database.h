/* Reading a database: the units, modules and runs that it holds.
 *
 * Everything that a Database hands out is its own and lives until database_free.
 */
#ifndef BLKFLOW_DATABASE_DATABASE_H
#define BLKFLOW_DATABASE_DATABASE_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#include "rt/format/format.h"
#include "rt/format/note.h"
#include "tools/base/each.h"

/* A unit's note. The header has been checked against the descriptor's size; the table has not. */
typedef struct {
    NoteHeader header;
    GBytes *note; /* the whole descriptor */
} StoredUnit;

/* For one that was allocated by itself, and holds a reference to its note. */
void stored_unit_free(void *unit);

/* One build of an executable or shared library. */
typedef struct {
    char *path;       /* absolute, where it was when it ran */
    GBytes *build_id; /* may be empty */
    GPtrArray *units; /* StoredUnit */
} Module;

typedef enum {
    RUN_LIVE,     /* the process still runs; these are its counts so far */
    RUN_FINISHED, /* it called exit or returned from main */
    RUN_CUT_OFF,  /* it ended in another way: a signal, _exit, exec */
} RunState;

/* What one process counted. A process with tests inside it ("inner tests") is cut into a run for
 * each of them, and one for all that it counted outside them. */
typedef struct {
    uint8_t id[16]; /* the same in every database that holds this run */
    char *test;     /* NULL if none was named */
    char *program;
    uint32_t pid;
    int64_t start_ns;    /* since the epoch */
    int64_t duration_ns; /* -1 if unknown */
    RunState state;
    int signal;                 /* 0 if none is known */
    const Module *fault_module; /* NULL if there was no fault, or none in a recorded module */
    uint64_t fault_address;     /* in the instruction, as in that module's ELF file */
    bool threaded;              /* so plain counters are lower bounds */
    bool crowded;               /* so are those for each thread, which some had to share */
    bool shared;                /* a child counted in this run too, with the same effect */
    GPtrArray *modules;         /* Module */
    uint8_t command[16];        /* the id of the Command that it ran under; zero if none */
    uint8_t process[16]; /* shared by a process with inner tests and its children; else `id` */
    uint32_t generation; /* of two copies of a run, the one with the higher holds */
    bool is_inner;       /* `test` is an inner test; also so in a child that it started */
    bool is_outside;     /* it counts for each inner test of its process; `test` is the outer one */
    char *outer;         /* of an inner test: the test of the whole process, or NULL */
    TestVerdict verdict; /* of an inner test */
    bool is_driven;      /* its test was marked from outside, so its command cannot repeat it */
} Run;

/* Databases store these numbers. */
typedef enum {
    HARNESS_OTHER,
    HARNESS_CTEST,
    HARNESS_MESON,
    HARNESS_AUTOMAKE,
} Harness;

/* One call of `blkflow run`. */
typedef struct {
    uint8_t id[16];
    char *test; /* NULL if none was named */
    char **arguments;
    char *directory;
    int64_t start_ns;
    int64_t duration_ns;
    int exit_status; /* -1 after a signal */
    int signal;
    bool timed_out;
    double timeout;   /* in seconds; 0 if none */
    bool names_tests; /* as with --name-tests */
    bool keeps_output;
    bool is_prepared; /* its harness runs something else first */
    bool is_judged;   /* its harness gives the verdict */
    bool adds;        /* as with --add */
    bool is_running;  /* so it has no verdict or duration yet */
    const char *loss; /* why not all of its runs are there; NULL if they are */
    char **kept;      /* variables: NAME=VALUE, or NAME for one that was not set; may be NULL */
    InputKind input;  /* what its standard input was */
    char *input_path; /* absolute; NULL but for INPUT_FILE */
    uint64_t input_offset;
    GBytes *output; /* what it wrote to standard output and error; NULL unless that was kept */
    /* These are in its context. */
    TestVerdict verdict; /* by the rules of its harness; none unless it is judged */
    Harness harness;
    uint8_t outer[16]; /* the id of the command that it ran under; zero if none */
    /* These are not stored. */
    const struct HarnessTest *harness_test; /* may be NULL */
    bool is_unfollowed;                     /* as with --no-follow */
    char **changes;   /* as `kept`: variables by which this one time runs only some tests */
    int starter;      /* the process that started `blkflow run`; 0 for this one's parent */
    bool never_began; /* its program could not be executed */
} Command;

typedef struct {
    char *path;
    GPtrArray *units;    /* StoredUnit */
    GPtrArray *modules;  /* Module */
    GPtrArray *runs;     /* Run */
    GPtrArray *commands; /* Command */
    GPtrArray *warnings; /* char *, one for each damaged part that was skipped; names the file */
    GPtrArray *losses; /* const char *: why runs that belong to none of the commands are missing */
    GPtrArray *contexts; /* Context (context.h) */
    GPtrArray *compiled; /* CompiledFile (likewise) */
    GPtrArray *descents; /* Descent (lineage.h) */
} Database;

/* Reads `path` without changing it, also while programs write to it. Fails, with a message that
 * names the file and the cause, if it is no database or comes from a later version. */
Database *database_read(const char *path, GError **error);
void database_free(Database *database);

/* A table whose keys are pointers to Key, or the ids of runs, processes or commands. */
GHashTable *key_table_new(GDestroyNotify free_value);

/* An id as COMMAND_VARIABLE has it. The caller frees it. */
char *id_to_text(const uint8_t id[16]);

/* Where a unit's counts go: header.counter_count counters and header.flag_count flags. */
typedef struct {
    uint64_t *counters;
    uint8_t *flags;
} Counts;

/* Adds the run's counters to, and sets its flags in, what `counts_of` gives: an element for each of
 * the module's units, with NULL for what it does not want. */
void run_add_counts(const Run *run, const Counts *(*counts_of)(const Module *module, void *data),
                    void *data);

/* Visits each counter and flag that is not zero in the run. A cell is 2n for the unit's counter n,
 * and 2n + 1 for its flag n. */
typedef void CellVisitor(const StoredUnit *unit, gsize cell, void *data);
void run_visit_cells(const Run *run, CellVisitor *visit, void *data);

/* Visits each link of the run (rt/format/coupling.h), perhaps more than once. */
typedef void LinkVisitor(uint64_t word, void *data);
void run_visit_links(const Run *run, LinkVisitor *visit, void *data);

/* A counter that only tells of a hit is 1 in each test of a process that ran it. This visits it for
 * all but one of those among `runs`, so that their sum can be made that of the whole process. */
void runs_visit_repeated_hits(const GPtrArray *runs, CellVisitor *visit, void *data);

#endif
