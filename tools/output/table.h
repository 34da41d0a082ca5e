/* Text in aligned columns. */
#ifndef BLKFLOW_OUTPUT_TABLE_H
#define BLKFLOW_OUTPUT_TABLE_H

#include <glib.h>
#include <stdio.h>

typedef struct Table Table;

/* `sides` has a letter for each column: 'l' or 'r' for where it is aligned. The first row is the
 * heading. A column that is empty below that is left out. */
Table *table_new(const char *sides);

/* Cells fill the rows one by one. Each must be one line of UTF-8. */
void table_cell(Table *table, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* The same for a text that the table is to free. */
void table_take(Table *table, char *text);
/* A cell for each of the words, which are separated by commas. */
void table_cells(Table *table, const char *words);

/* Prints the table and frees it. */
void table_print(Table *table, FILE *out);

/* Prints `start` and the words on lines of 100 columns, each further one indented under the first
 * word. */
void print_wrapped(const char *start, char *const *words, guint count, FILE *out);

#endif
