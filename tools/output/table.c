#include "tools/output/table.h"

#include <stdbool.h>
#include <string.h>

#include "tools/base/text.h"
#include "tools/base/zeroed.h"

struct Table {
    const char *sides;
    GPtrArray *cells;
};

Table *table_new(const char *sides)
{
    Table table = {sides, g_ptr_array_new_with_free_func(g_free)};
    return g_memdup2(&table, sizeof table);
}

void table_take(Table *table, char *text)
{
    g_ptr_array_add(table->cells, text);
}

void table_cell(Table *table, const char *format, ...)
{
    table_take(table, FORMAT_ARGUMENTS(format));
}

void table_cells(Table *table, const char *words)
{
    g_auto(GStrv) cells = g_strsplit(words, ",", -1);
    for (char **cell = cells; *cell; cell++)
        table_take(table, g_strdup(*cell));
}

static int width_of(const Table *table, size_t cell)
{
    return (int)g_utf8_strlen(table->cells->pdata[cell], -1);
}

static int column_width(const Table *table, size_t column)
{
    size_t columns = strlen(table->sides);
    int width = 0;
    for (size_t cell = column + columns; cell < table->cells->len; cell += columns) {
        int own = width_of(table, cell);
        width = MAX(width, own);
    }
    int heading = width_of(table, column);
    return width > 0 && heading > width ? heading : width;
}

void table_print(Table *table, FILE *out)
{
    size_t columns = strlen(table->sides);
    g_autofree int *widths = ZEROED(int, columns);
    for (size_t column = 0; column < columns; column++)
        widths[column] = column_width(table, column);
    g_autoptr(GString) line = g_string_new(NULL);
    for (size_t row = 0; table->cells->len > columns && row < table->cells->len; row += columns) {
        g_string_truncate(line, 0);
        for (size_t column = 0; column < columns; column++) {
            int padding = widths[column] - width_of(table, row + column);
            bool right = table->sides[column] == 'r';
            if (widths[column] > 0)
                g_string_append_printf(line, "%*s%s%*s  ", right ? padding : 0, "",
                                       (const char *)table->cells->pdata[row + column],
                                       right ? 0 : padding, "");
        }
        fprintf(out, "%s\n", g_strchomp(line->str));
    }
    g_ptr_array_unref(table->cells);
    g_free(table);
}

void print_wrapped(const char *start, char *const *words, guint count, FILE *out)
{
    const glong width = 100;
    glong indent = g_utf8_strlen(start, -1), column = indent;
    fputs(start, out);
    for (guint i = 0; i < count; i++) {
        glong length = 1 + g_utf8_strlen(words[i], -1);
        bool wraps = column > indent && column + length > width;
        column = (wraps ? indent : column) + length;
        fprintf(out, "%s%*s %s", wraps ? "\n" : "", wraps ? (int)indent : 0, "", words[i]);
    }
    fputc('\n', out);
}
