#include "tools/coverage/evidence/excuse_file.h"

#include <glib/gstdio.h>
#include <string.h>

#include "tools/base/paths.h"
#include "tools/base/text.h"
#include "tools/coverage/evidence/names.h"
#include "tools/output/csv.h"
#include "tools/output/file.h"

#define HEADER "file,function,criterion,gap,source,code,reason"
#define ALL_CRITERIA "all"

enum {
    FILE_COLUMN,
    FUNCTION_COLUMN,
    CRITERION_COLUMN,
    GAP_COLUMN,
    CODE_COLUMN,
    REASON_COLUMN,
    SOURCE_COLUMN, /* the one that may be missing */
    COLUMN_COUNT
};

static const char *const headings[COLUMN_COUNT][2] = {
    {"file"}, {"function"}, {"criterion"}, {"gap"}, {"code"}, {"reason"}, {"source"}};

static void find_columns(const Sheet *sheet, int *columns)
{
    for (int i = 0; i < COLUMN_COUNT; i++)
        columns[i] = sheet_column(sheet, headings[i], -1);
}

/* Text that is pasted from a web page has no-break spaces. */
static const char *plain_cell(Pool *pool, const SheetRow *row, int column)
{
    g_auto(GStrv) parts = g_strsplit(sheet_cell(row, column), "\u00a0", -1);
    return pool_take(pool, g_strjoinv(" ", parts));
}

static bool add_row(Pool *pool, ExcuseFile *file, const SheetRow *row, const int *columns,
                    GError **error)
{
    const char *cells[COLUMN_COUNT];
    for (int i = 0; i < COLUMN_COUNT; i++) {
        cells[i] = plain_cell(pool, row, columns[i]);
        if (!*cells[i] && i != SOURCE_COLUMN)
            return SHEET_FAIL(error, file->sheet, row->line, "this excuse has no %s", *headings[i]);
    }
    if (names_are_alike(cells[GAP_COLUMN], WHOLE_FUNCTION))
        cells[GAP_COLUMN] = WHOLE_FUNCTION;
    g_autoptr(GError) unknown = NULL;
    bool is_for_all = g_ascii_strcasecmp(cells[CRITERION_COLUMN], ALL_CRITERIA) == 0 &&
                      g_str_equal(cells[GAP_COLUMN], WHOLE_FUNCTION);
    const Criterion *criterion =
        is_for_all ? NULL : criterion_find(cells[CRITERION_COLUMN], &unknown);
    if (unknown)
        return SHEET_FAIL(error, file->sheet, row->line, "%s", unknown->message);
    g_autofree char *path = g_strdelimit(g_strdup(cells[FILE_COLUMN]), "\\", '/');
    g_ptr_array_add(file->excuses,
                    POOL_MAKE(pool, FiledExcuse,
                              pool_take(pool, path_resolve_from(file->directory, path)),
                              cells[FUNCTION_COLUMN], cells[GAP_COLUMN], cells[CODE_COLUMN],
                              criterion, cells[SOURCE_COLUMN],
                              pool_take(pool, cell_on_one_line(cells[REASON_COLUMN])), .row = row));
    return true;
}

ExcuseFile *excuse_file_read(Pool *pool, const char *path, bool may_be_new, GError **error)
{
    Headings needed[COLUMN_COUNT] = {0};
    for (int i = 0; i < SOURCE_COLUMN; i++)
        needed[i] = headings[i];
    GStatBuf status;
    bool is_new = may_be_new && (g_stat(path, &status) != 0 || status.st_size == 0);
    g_autoptr(GBytes) empty = g_bytes_new_static(HEADER "\n", strlen(HEADER "\n"));
    const Sheet *sheet = is_new ? sheet_parse(pool, path, empty, needed, HEADER, error)
                                : sheet_read(pool, path, needed, HEADER, error);
    for (int i = 0; sheet && i < COLUMN_COUNT; i++)
        if (!sheet_check_single(sheet, headings[i], error))
            return NULL;
    if (!sheet)
        return NULL;
    g_autofree char *directory = g_path_get_dirname(path);
    ExcuseFile *file = POOL_MAKE(pool, ExcuseFile, sheet, pool_take(pool, path_resolve(directory)),
                                 pool_list(pool));
    int columns[COLUMN_COUNT];
    find_columns(sheet, columns);
    EACH (const SheetRow, row, sheet->rows)
        if (!add_row(pool, file, row, columns, error))
            return NULL;
    return file;
}

static char *path_from(const char *directory, const char *path)
{
    const char *below = path_below(path, directory);
    if (below)
        return g_strdup(below);
    g_autofree char *above = g_path_get_dirname(directory);
    if (g_str_equal(above, "/") || g_str_equal(above, directory))
        return g_strdup(path);
    g_autofree char *rest = path_from(above, path);
    return g_strconcat(g_path_is_absolute(rest) ? "" : "../", rest, NULL);
}

/* Columns of the user's own keep what they have. */
static void print_row(const ExcuseFile *file, const FiledExcuse *excuse, FILE *out)
{
    const Sheet *sheet = file->sheet;
    g_autofree char *path = path_from(file->directory, excuse->file);
    const char *cells[COLUMN_COUNT] = {
        path,          excuse->function, excuse->criterion ? excuse->criterion->name : ALL_CRITERIA,
        excuse->gap,   excuse->code,     excuse->reason,
        excuse->source};
    int columns[COLUMN_COUNT], count = (int)sheet->header->cells->len;
    find_columns(sheet, columns);
    const char separator[] = {sheet->separator, '\0'};
    for (int column = 0; column < count; column++) {
        const char *cell = excuse->row ? sheet_cell(excuse->row, column) : "";
        for (int i = 0; i < COLUMN_COUNT; i++)
            cell = columns[i] == column ? cells[i] : cell;
        g_autofree char *line = cell_on_one_line(cell);
        put_csv(line,
                column + 1 < count            ? separator
                : strstr(sheet->text, "\r\n") ? "\r\n"
                                              : "\n",
                out);
    }
}

bool excuse_file_save(const ExcuseFile *file, GError **error)
{
    const char *text = file->sheet->text;
    g_auto(OutputBuffer) buffer = {0};
    FILE *out = buffer_open(&buffer);
    gsize done = 0;
    EACH (const FiledExcuse, excuse, file->excuses) {
        if (!excuse->is_new)
            continue;
        gsize start = excuse->row ? excuse->row->start : strlen(text);
        fwrite(text + done, 1, start - done, out);
        if (start > done && !strchr("\r\n", text[start - 1]))
            fputc('\n', out);
        print_row(file, excuse, out);
        done = excuse->row ? excuse->row->end : start;
    }
    fputs(text + done, out);
    g_autofree char *real = path_resolve(file->sheet->path);
    if (g_file_test(real, G_FILE_TEST_EXISTS) && !g_file_test(real, G_FILE_TEST_IS_REGULAR))
        return WRONG_CALL(error, "%s is no regular file, so it can keep no excuse",
                          file->sheet->path);
    return g_file_set_contents(real, buffer_text(&buffer), -1, error);
}
