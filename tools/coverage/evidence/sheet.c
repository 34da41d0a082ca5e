/* libcsv reads the cells, strictly: a quote that is not closed would swallow the rows after it. */
#include "tools/coverage/evidence/sheet.h"

#include <csv.h>
#include <string.h>

#include "tools/base/bounded.h"
#include "tools/base/messages.h"
#include "tools/base/text.h"

enum {
    MOST_TITLE_ROWS = 100,
    MOST_CELLS = 2000000
};

typedef struct {
    Pool *pool;
    Sheet *sheet;
    const Headings *needed;
    SheetRow *row; /* the one being read, or NULL */
    guint line, row_count, cell_count;
    gsize line_start, line_end;
    guint bad_line; /* where the first row starts whose quotes are wrong, or 0 */
} Parser;

void sheet_set_error(GError **error, const Sheet *sheet, guint line, const char *format, ...)
{
    g_autofree char *cause = FORMAT_ARGUMENTS(format);
    g_autofree char *shown = text_to_short_line(cause);
    (void)WRONG_CALL(error, "%s:%u: %s", sheet->path, line, shown);
}

static bool is_blank(const char *at)
{
    gunichar character = g_utf8_get_char(at);
    return g_unichar_isspace(character) || g_unichar_type(character) == G_UNICODE_FORMAT;
}

char *cell_text(const char *text)
{
    const char *end = text + strlen(text);
    while (text < end && is_blank(text))
        text = g_utf8_next_char(text);
    while (end > text && is_blank(g_utf8_prev_char(end)))
        end = g_utf8_prev_char(end);
    /* As put_csv writes what a spreadsheet would take for a formula. */
    text += end - text > 1 && text[0] == '\'' && strchr("=+-@", text[1]);
    return g_strndup(text, end - text);
}

char *cell_on_one_line(const char *cell)
{
    g_auto(GStrv) lines = g_strsplit_set(cell, "\r\n", -1);
    GString *text = g_string_new(NULL);
    for (char **line = lines; *line; line++)
        if (*g_strstrip(*line))
            g_string_append_printf(text, "%s%s", text->len ? " " : "", *line);
    return g_string_free(text, false);
}

const char *sheet_cell(const SheetRow *row, int column)
{
    return column >= 0 && (guint)column < row->cells->len ? row->cells->pdata[column] : "";
}

/* It ends before a remark in brackets. A cell that starts with a digit is no heading. */
static bool is_heading(const char *cell, const char *letters)
{
    for (const char *at = cell; *at && *at != '(' && *at != '['; at = g_utf8_next_char(at)) {
        gunichar character = g_unichar_tolower(g_utf8_get_char(at));
        if (g_unichar_isalpha(character) && character != (guchar)*letters++)
            return false;
    }
    return !*letters && !g_ascii_isdigit(*cell);
}

static int find_column(const SheetRow *header, Headings headings, int after)
{
    for (; *headings; headings++) {
        bool is_there = false;
        EACH (const char, cell, header->cells) {
            if (!is_heading(cell, *headings))
                continue;
            if ((int)cell_index > after)
                return (int)cell_index;
            is_there = true;
        }
        if (is_there)
            break;
    }
    return -1;
}

int sheet_column(const Sheet *sheet, Headings headings, int after)
{
    return find_column(sheet->header, headings, after);
}

bool sheet_check_single(const Sheet *sheet, Headings headings, GError **error)
{
    int first = sheet_column(sheet, headings, -1), second = sheet_column(sheet, headings, first);
    return second < 0 ||
           SHEET_FAIL(error, sheet, sheet->header->line,
                      "columns %d and %d are both called '%s'; rename the one that is not meant",
                      first + 1, second + 1, sheet_cell(sheet->header, second));
}

static void start_row(Parser *parser)
{
    if (!parser->row)
        parser->row = POOL_MAKE(parser->pool, SheetRow, parser->line, parser->line_start, 0,
                                pool_list(parser->pool));
}

static void take_cell(void *bytes, size_t size, void *data)
{
    Parser *parser = data;
    start_row(parser);
    if (++parser->cell_count > MOST_CELLS)
        return;
    g_autofree char *text = g_strndup(size ? bytes : "", size);
    g_ptr_array_add(parser->row->cells, size ? pool_take(parser->pool, cell_text(text)) : "");
}

static bool has_headings(const SheetRow *row, const Headings *needed)
{
    for (; *needed; needed++)
        if (find_column(row, *needed, -1) < 0)
            return false;
    return true;
}

static bool repeats(const SheetRow *row, const SheetRow *header)
{
    EACH (const char, cell, row->cells)
        if (g_ascii_strcasecmp(cell, sheet_cell(header, (int)cell_index)) != 0)
            return false;
    return row->cells->len == header->cells->len;
}

static void take_row(G_GNUC_UNUSED int terminator, void *data)
{
    Parser *parser = data;
    Sheet *sheet = parser->sheet;
    SheetRow *row = g_steal_pointer(&parser->row);
    row->end = parser->line_end;
    while (row->cells->len > 0 && !*sheet_cell(row, (int)row->cells->len - 1))
        g_ptr_array_set_size(row->cells, (gint)row->cells->len - 1);
    parser->row_count += row->cells->len > 0;
    if (!sheet->header && has_headings(row, parser->needed))
        sheet->header = row;
    else if (sheet->header && row->cells->len > 0 && !repeats(row, sheet->header))
        g_ptr_array_add(sheet->rows, row);
}

/* `#12` may be the number of an issue, and `#,ID,Test` a row of headings. A table that was
 * copied from Markdown may still have its fence. */
static bool is_comment(const char *line)
{
    return (line[0] == '#' && strchr("# \r\n", line[1])) || strncmp(line, "```", 3) == 0;
}

static void parse(Parser *parser)
{
    const char *text = parser->sheet->text;
    struct csv_parser csv;
    csv_init(&csv, CSV_STRICT | CSV_STRICT_FINI);
    csv_set_delim(&csv, (unsigned char)parser->sheet->separator);
    csv_set_blk_size(&csv, 1 << 16);
    bool is_sound = true;
    for (const char *line = skip_byte_order_mark(text);
         *line && is_sound && parser->cell_count <= MOST_CELLS &&
         (parser->sheet->header || parser->row_count <= MOST_TITLE_ROWS);
         line = text + parser->line_end) {
        const char *end = line + strcspn(line, "\r\n");
        end += *end == '\r';
        end += *end == '\n';
        parser->line++;
        parser->line_start = line - text;
        parser->line_end = end - text;
        if (!parser->row && (is_comment(line) || line + strspn(line, " \t\r\n") >= end))
            continue;
        start_row(parser);
        size_t size = end - line;
        is_sound = csv_parse(&csv, line, size, take_cell, take_row, parser) == size;
    }
    if (!is_sound || csv_fini(&csv, take_cell, take_row, parser) != 0)
        parser->bad_line = parser->row ? parser->row->line : parser->line;
    csv_free(&csv);
}

/* Spreadsheets write UTF-8, UTF-16 with its mark, or the code page of Windows. */
static char *decode(const char *path, GBytes *content, GError **error)
{
    gsize size, length;
    const char *bytes = g_bytes_get_data(content, &size);
    bool is_wide =
        size >= 2 && (memcmp(bytes, "\xff\xfe", 2) == 0 || memcmp(bytes, "\xfe\xff", 2) == 0);
    if (size == 0 || g_utf8_validate_len(bytes, size, NULL))
        return g_strndup(size ? bytes : "", size);
    g_autofree char *text =
        g_convert(bytes, (gssize)size, "UTF-8", is_wide ? "UTF-16" : "CP1252", NULL, &length, NULL);
    if (text && g_utf8_validate_len(text, length, NULL))
        return g_steal_pointer(&text);
    (void)WRONG_CALL(
        error, "%s is a workbook, or text in an unknown encoding; save it as CSV in UTF-8", path);
    return NULL;
}

static bool check_rows(const Parser *parser, GError **error)
{
    const Sheet *sheet = parser->sheet;
    if (parser->cell_count > MOST_CELLS)
        return WRONG_CALL(error, "%s has more than %d cells, the limit for a CSV file", sheet->path,
                          MOST_CELLS);
    if (parser->bad_line)
        return SHEET_FAIL(error, sheet, parser->bad_line,
                          "the quotes in this row do not enclose whole cells; within quotes, write "
                          "\" as \"\"");
    EACH (const SheetRow, row, sheet->rows)
        if (row->cells->len > sheet->header->cells->len)
            return SHEET_FAIL(error, sheet, row->line,
                              "'%s' stands under no heading; put quotes around a cell that holds "
                              "'%c'",
                              sheet_cell(row, (int)row->cells->len - 1), sheet->separator);
    return true;
}

const Sheet *sheet_parse(Pool *pool, const char *path, GBytes *content, const Headings *needed,
                         const char *example, GError **error)
{
    const char *text = pool_take(pool, decode(path, content, error));
    if (!text)
        return NULL;
    Sheet *sheet =
        POOL_MAKE(pool, Sheet, path,
                  pool_take(pool, g_compute_checksum_for_bytes(G_CHECKSUM_SHA256, content)), text,
                  .rows = pool_list(pool));
    bool has_bad_quotes = true;
    Parser parser = {pool, sheet, .needed = needed};
    for (const char *separator = ",;\t|"; *separator && !sheet->header; separator++) {
        sheet->separator = *separator;
        parser = (Parser){pool, sheet, .needed = needed};
        parse(&parser);
        has_bad_quotes &= parser.bad_line != 0;
    }
    if (sheet->header || has_bad_quotes)
        return check_rows(&parser, error) ? sheet : NULL;
    (void)WRONG_CALL(error, "%s has no row of headings such as '%s'", path, example);
    return NULL;
}

const Sheet *sheet_read(Pool *pool, const char *path, const Headings *needed, const char *example,
                        GError **error)
{
    gsize size;
    char *bytes = bounded_read(path, LIMIT_CSV, &size, error);
    g_autoptr(GBytes) content = bytes ? g_bytes_new_take(bytes, size) : NULL;
    return content ? sheet_parse(pool, path, content, needed, example, error) : NULL;
}
