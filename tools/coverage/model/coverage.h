/* All that the inputs say, put together: each function once, with the counts of all runs. */
#ifndef BLKFLOW_MODEL_COVERAGE_H
#define BLKFLOW_MODEL_COVERAGE_H

#include "tools/base/pool.h"
#include "tools/data/database/database.h"
#include "tools/data/units/function.h"
#include "tools/data/units/inputs.h"

#define NO_SUCH_FUNCTION "--function '%s' matches no function; 'blkflow metrics' lists them"
#define UNCOUNTED_WARNING                                                                          \
    "what did not pass is in the figures, but counts for no gate without --count-failed"

/* Lists that end in NULL, or NULL. */
typedef struct {
    SourceOptions sources;
    char **tests;     /* globs: only the runs of these tests count */
    char **functions; /* globs: only these count */
    char **debug_directories;
    char **baselines;  /* databases that a directory does not stand for */
    bool needs_no_run; /* the result is of use without counts, so their lack is no warning */
    bool wants_tests;  /* each record is to know the tests that reached it */
    bool no_markers;
    char **excuses; /* files of them */
    gboolean no_excuses;
    gboolean keeps_instances; /* each of a template is a function of its own */
    bool adds_unloaded;       /* code that was compiled and that no current run loaded counts, */
    gboolean only_run;        /* but not what no run ever did */
    char **build_directories; /* where to look for it; NULL to go by the runs */
    bool is_judged;           /* by a gate, so it needs all its doubts and its `evidence` */
    gboolean count_failed;    /* tests that did not pass count for gates too */
    bool is_baseline;         /* its sources and programs have changed as a matter of course */
} CoverageOptions;

typedef struct {
    const Run *run;
    Place fault; /* its file is NULL if there was no fault, or its line is unknown */
} CountedRun;

/* A file of the user's that bears on the report, such as one of excuses. */
typedef struct {
    const char *path;   /* absolute */
    const char *digest; /* SHA-256 of what was read */
} NotedFile;

typedef struct Coverage {
    GPtrArray *functions;      /* Function: those in selected files, in the order of their places */
    GPtrArray *not_compiled;   /* Function: templates and arms of `if constexpr` with no instance */
    GPtrArray *left_out;       /* Function: by coverage_narrow */
    GPtrArray *files;          /* SourceFile: the selected ones that hold code, in order */
    GArray *runs;              /* CountedRun, by start time */
    GArray *tests;             /* Test (tests.h) */
    TestSets *test_sets;       /* of indexes into those */
    GPtrArray *runless;        /* Command: tests that did not pass and have no run (tests.h) */
    GPtrArray *stale;          /* Run */
    GPtrArray *warnings;       /* char * */
    GPtrArray *doubts;         /* char *: those of the warnings that fail every gate */
    GPtrArray *stale_excuses;  /* char *: those of the doubts that are about one */
    guint idle_excuses;        /* those in files that are for code or criteria which it lacks */
    GArray *noted_files;       /* NotedFile */
    bool damaged;              /* a part of the input could not be read */
    bool lower_bounds;         /* in any function */
    bool has_chosen_functions; /* so its files may have others */
    bool keeps_instances, is_baseline; /* as in its options */
    bool has_old_code;                 /* and has warned that the solver cannot read it */
    bool heeds_markers;                /* exclusions_read has been called */
    GHashTable *stops; /* from each StoredUnit, or one equal to it, to its array of Stop */
    Sources *sources;
    GStringChunk *texts;
    Pool *far_ends;   /* of the functions' Couplings */
    GPtrArray *units; /* StoredUnit: those that were read */
    /* What cells.h adds. */
    GPtrArray *twins; /* Function */
    struct Copies *copies;
    TestSets *cell_sets;
    GHashTable *doubted;   /* the absolute paths of the sources that have a doubt */
    struct Survey *survey; /* owns the units that were found on the disk; may be NULL */
    /* The same code with only the runs that count for a gate, and the names of the tests that do
     * not. It is narrowed with this one. NULL and empty if all count. */
    struct Coverage *evidence;
    GPtrArray *uncounted;
} Coverage;

/* What a gate goes by. Its doubts and warnings are those of `coverage` itself. */
static inline const Coverage *coverage_evidence(const Coverage *coverage)
{
    return coverage->evidence ? coverage->evidence : coverage;
}

/* Never NULL. If there is nothing to report on, it also sets `error` to the reason and a remedy;
 * the warnings may then say more. The arguments must outlive the result. */
Coverage *coverage_new(const Inputs *inputs, const CoverageOptions *options, GError **error);
/* One that has these runs and their tests, and no code. */
Coverage *coverage_of_runs(const Inputs *inputs, const GPtrArray *runs);
void coverage_free(Coverage *coverage);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Coverage, coverage_free)

/* Leaves out the functions that fail the test, and the files that have no others. */
void coverage_narrow(Coverage *coverage, bool (*keeps)(const Function *function));

/* Its files and those with the far end of a requirement, which may have nothing but a global, in
 * order. The caller frees the array. */
GPtrArray *coverage_reached_files(const Coverage *coverage);

/* Gives the files their lines anew, after those of functions have changed. */
void coverage_relist_lines(Coverage *coverage);

void coverage_warn(Coverage *coverage, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Adds a warning that says why the evidence is incomplete. Every gate fails with it. */
void coverage_doubt(Coverage *coverage, const char *format, ...) G_GNUC_PRINTF(2, 3);

void coverage_note_file(Coverage *coverage, const char *path, const char *digest);

/* Prints its warnings from this index on. */
void print_warnings(const Coverage *coverage, guint first);

#endif
