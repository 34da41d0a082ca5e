/* What the pages of the HTML report share. Every text of the user's goes through html_text. */
#ifndef BLKFLOW_REPORTS_HTML_H
#define BLKFLOW_REPORTS_HTML_H

#include "tools/reports/report.h"

/* html_parts.c */
void html_text(FILE *out, const char *bytes, gssize size);
void html_begin(FILE *out, const char *title);
void html_end(FILE *out);
void html_tally(FILE *out, const Tally *tally);
/* Opens a table whose first column has this title, and the others those of the criteria. */
void html_table(FILE *out, const char *title, const GPtrArray *columns);
/* `link` is a URL. */
void html_row(FILE *out, const Row *row, const char *link, const GPtrArray *columns);

/* html_source.c. `rows` are those of the functions that have code in the file. */
void html_source(FILE *out, const Report *report, const SourceFile *file, const GPtrArray *rows,
                 const char *index_link);

#endif
