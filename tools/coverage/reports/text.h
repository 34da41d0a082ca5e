/* What the files of the text format share. */
#ifndef BLKFLOW_REPORTS_TEXT_H
#define BLKFLOW_REPORTS_TEXT_H

#include "tools/coverage/reports/report.h"

/* Red, yellow and blue, which the colour-blind can tell apart. */
typedef enum {
    INK_PLAIN,
    INK_NEVER,
    INK_PARTLY,
    INK_COVERED
} Ink;

/* text.c. Pads the text to `width` on the left, and colours it if the report is to be. */
void print_inked(const Report *report, Ink ink, int width, const char *text, FILE *out);

/* text_lists.c. False if none was asked for. */
bool print_lists(const Report *report, FILE *out);
void print_gap(const Gap *gap, const char *indent, FILE *out);

/* text_requirements.c */
void print_requirements(const Traceability *traceability, const GPtrArray *columns, FILE *out);

/* text_comparison.c */
void print_comparison(const Report *report, FILE *out);

#endif
