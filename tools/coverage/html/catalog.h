/* A JSON list that holds no value twice, so that other data can name a value by its index. */
#ifndef BLKFLOW_HTML_CATALOG_H
#define BLKFLOW_HTML_CATALOG_H

#include <glib.h>
#include <stdio.h>

typedef struct {
    GString *json;
    GHashTable *numbers;
} Catalog;

Catalog catalog_new(void);

/* For one value as arrays.h writes it. Empties `value`, and gives its index. */
guint catalog_take(Catalog *catalog, GString *value);

/* As data_print. */
void catalog_print_and_free(Catalog *catalog, const char *ending, FILE *out);

#endif
