/* The output formats.
 *
 * To add one, write its FormatWriter in a file of its own and give it a row in
 * formats.def. Whatever a writer takes from a path or a test name goes through tools/base/text.h.
 */
#ifndef BLKFLOW_REPORTS_REPORT_H
#define BLKFLOW_REPORTS_REPORT_H

#include <stdio.h>

#include "tools/coverage/changes/comparison.h"
#include "tools/coverage/criteria/gate.h"
#include "tools/coverage/evidence/traceability.h"
#include "tools/coverage/listings/listing.h"
#include "tools/coverage/reports/summaries.h"

typedef enum {
    COLOURING_AUTO,
    COLOURING_ALWAYS,
    COLOURING_NEVER,
    COLOURING_COUNT
} Colouring;

extern const char *const colouring_names[COLOURING_COUNT];

/* What the user asked to see. */
typedef struct {
    const Coverage *coverage;
    const Figures *figures;
    Grouping grouping;
    const GPtrArray *columns;         /* Criterion; empty for the format's own choice */
    const GPtrArray *missing;         /* Criterion: those of --missing */
    const GArray *gaps;               /* Gap; NULL without --missing */
    const GArray *anomalies;          /* Gap; NULL without --anomalies */
    const GPtrArray *listings;        /* Listing, for --annotate */
    const struct AdviceList *advice;  /* NULL unless the format has FORMAT_ADVISES_TESTS */
    const GArray *gates;              /* Gate */
    const GArray *excuses;            /* Excuse */
    bool lists_excuses;               /* all of them, and nothing else */
    const Comparison *comparison;     /* NULL without --baseline */
    const char *diff;                 /* as it was typed; NULL without --diff */
    const GPtrArray *filters;         /* char *: what else narrows it, as in "--exclude tests" */
    const GPtrArray *choices;         /* likewise, the other options that bear on figures */
    bool counts_failed, names_all;    /* --count-failed and --all */
    const Traceability *traceability; /* NULL without --requirements */
    const char *root;                 /* the project's directory */
    Colouring colouring;
    GPtrArray *warnings; /* char *: a writer adds what its format cannot hold */
} Report;

typedef void FormatWriter(const Report *report, FILE *out);

typedef bool FormatSaver(const Report *report, const char *path, GError **error);

typedef enum {
    FORMAT_SHOWS_GAPS = 1,     /* --missing and --anomalies */
    FORMAT_SHOWS_ALL = 2,      /* --annotate and --excused */
    FORMAT_WANTS_TESTS = 4,    /* those that reach each record */
    FORMAT_ADVISES_ROWS = 8,   /* of MC/DC, without being asked to */
    FORMAT_ADVISES_TESTS = 16, /* as `blkflow next` does */
    FORMAT_TRACES = 32,        /* --requirements */
    FORMAT_IS_RECORD = 64,     /* it goes by the runs that count for a gate, and by the root */
} FormatTrait;

typedef struct {
    const char *name;
    const char *file_name;  /* in a directory of reports; an output with its extension implies it */
    FormatWriter *write;    /* for a format that is a stream, */
    FormatSaver *save;      /* and for one that needs a path, */
    const char *usual_path; /* which is this one by default */
    unsigned traits;
} Format;

#define STREAM_FORMAT(name, file_name, write, traits) FormatWriter write;
#define FILE_FORMAT(name, file_name, save, path, traits) FormatSaver save;
#include "tools/coverage/reports/formats.def"

/* The criteria that a table shows, and those that a list of totals does. The caller frees them. */
GPtrArray *report_columns(const Report *report);
GPtrArray *report_totals(const Report *report);

/* Why one of its gates fails, which the caller frees; NULL if it passes. */
char *report_gate_failure(const Report *report, const Gate *gate);

/* The file's path for other tools: from the root, or absolute if it lies outside. */
const char *report_path(const Report *report, const SourceFile *file);

/* The format called `name`. If that is NULL, the one that the extension of `output` implies, or
 * else text; `output` may be NULL too. */
const Format *format_find(const char *name, const char *output, GError **error);

#endif
