/* Data for the scripts, as JSON arrays that can stand in a script element. json-c would take longer
 * over these than the whole rest of the report does. Each value is written with a comma after it,
 * which closing a list takes back.
 */
#ifndef BLKFLOW_HTML_ARRAYS_H
#define BLKFLOW_HTML_ARRAYS_H

#include "tools/coverage/html/html.h"

void data_open(GString *json);
void data_close(GString *json);
void data_number(GString *json, uint64_t number);

/* For UTF-8, or NULL, which becomes the empty text. */
void data_text(GString *json, const char *text);

/* A state as data.js has it. What is required and infeasible has its reason in place of a number.
 */
void data_state(GString *json, bool is_required, bool is_covered, const char *infeasible);

/* Three values: the line, the column and the file. That is 0 if it is `implied`, and otherwise a
 * list of its page's key, empty if it has no page, and its name. */
void data_place(GString *json, const Page *page, const Place *place, const SourceFile *implied);

/* Closes the outermost list, and writes all with `ending` in place of the last comma. */
void data_print(GString *json, const char *ending, FILE *out);

#endif
