/* The output formats.
 *
 * To add one, write its FormatWriter in a file of its own, declare it below and give it a row in
 * report.c. Whatever a writer takes from a path or a test name goes through tools/model/text.h.
 */
#ifndef BLKFLOW_REPORTS_REPORT_H
#define BLKFLOW_REPORTS_REPORT_H

#include <stdio.h>

#include "tools/criteria/figures.h"
#include "tools/criteria/gaps.h"
#include "tools/criteria/gate.h"
#include "tools/reports/listing.h"

/* What the user asked to see. */
typedef struct {
    const Coverage *coverage;
    const Figures *figures;
    Grouping grouping;
    const GPtrArray *columns;  /* Criterion; empty for the format's own choice */
    const GArray *gaps;        /* Gap; NULL without --missing */
    const GArray *anomalies;   /* Gap; NULL without --anomalies */
    const GPtrArray *listings; /* Listing, for --annotate */
    const GArray *gates;       /* Gate */
} Report;

typedef void FormatWriter(const Report *report, FILE *out);

/* `path` may be NULL. */
typedef bool FormatSaver(const Report *report, const char *path, GError **error);

typedef struct {
    const char *name;
    const char *extension; /* of an output file that implies it */
    FormatWriter *write;   /* for a format that is one file, */
    FormatSaver *save;     /* and for one that is many */
} Format;

FormatWriter write_text, write_json;
FormatSaver save_html;

/* The criteria that a table shows. The caller frees the array. */
GPtrArray *report_columns(const Report *report);

/* The format called `name`. If that is NULL, the one that the extension of `output` implies, or
 * else text; `output` may be NULL too. */
const Format *format_find(const char *name, const char *output, GError **error);

/* Such as "SIGSEGV". The caller frees it. */
char *signal_name(int signal);

#endif
