#include "tools/coverage/html/catalog.h"

#include "tools/coverage/html/arrays.h"

Catalog catalog_new(void)
{
    return (Catalog){g_string_new("["),
                     g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
}

guint catalog_take(Catalog *catalog, GString *value)
{
    guint number = GPOINTER_TO_UINT(g_hash_table_lookup(catalog->numbers, value->str));
    if (!number) {
        number = g_hash_table_size(catalog->numbers) + 1;
        g_hash_table_insert(catalog->numbers, g_strdup(value->str), GUINT_TO_POINTER(number));
        g_string_append_len(catalog->json, value->str, (gssize)value->len);
    }
    g_string_truncate(value, 0);
    return number - 1;
}

void catalog_print_and_free(Catalog *catalog, const char *ending, FILE *out)
{
    data_print(catalog->json, ending, out);
    g_string_free(catalog->json, true);
    g_hash_table_unref(catalog->numbers);
}
