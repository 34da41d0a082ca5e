#include "tools/coverage/evidence/requirements_file.h"

#include <string.h>

#include "tools/base/messages.h"

/* Beside a column of ids, one called "requirement" holds the text. */
static const char *const id_headings[] = {"requirementid",
                                          "requirementids",
                                          "requirementsid",
                                          "reqid",
                                          "reqids",
                                          "requirementno",
                                          "reqno",
                                          "id",
                                          "identifier",
                                          "key",
                                          "requirement",
                                          "requirements",
                                          "req",
                                          NULL};
static const char *const test_headings[] = {
    "testname",   "testnames", "testcasename", "tests",   "test",       "testcases",   "testcase",
    "verifiedby", "testedby",  "testid",       "testids", "testcaseid", "testcaseids", NULL};
static const char *const text_headings[] = {"requirementtext", "requirementdescription",
                                            "title",           "summary",
                                            "description",     "text",
                                            "requirement",     NULL};

typedef struct {
    Pool *pool;
    GPtrArray *requirements;
    GHashTable *by_id;
} Reader;

bool says_later(const char *cell)
{
    return g_ascii_strcasecmp(cell, "tbd") == 0 || g_ascii_strcasecmp(cell, "todo") == 0;
}

bool says_none(const char *cell)
{
    g_autofree char *lower = g_utf8_strdown(cell, -1);
    return says_later(cell) ||
           g_strv_contains(HEADINGS("", "-", "--", "\u2013", "\u2014", "n/a", "na", "none"), lower);
}

static FiledRequirement *requirement_with(const Reader *reader, const char *id)
{
    FiledRequirement *requirement = g_hash_table_lookup(reader->by_id, id);
    if (requirement)
        return requirement;
    requirement = POOL_MAKE(reader->pool, FiledRequirement, pool_text(reader->pool, "%s", id), "",
                            pool_list(reader->pool));
    g_hash_table_insert(reader->by_id, (void *)requirement->id, requirement);
    g_ptr_array_add(reader->requirements, requirement);
    return requirement;
}

/* A row for a test may list its requirements; but a sentence with a comma is one. */
static char **ids_in(const char *cell)
{
    static const char pattern[] = "^[^\\s,;]++(?:\\h*+[,;\r\n]\\s*+[^\\s,;]*+)++$";
    if (strpbrk(cell, ",;\r\n") && g_regex_match_simple(pattern, cell, 0, 0))
        return g_regex_split_simple("[\\s,;]+", cell, 0, 0);
    g_autofree char *id = cell_on_one_line(cell);
    return g_strdupv((char *[]){id, NULL});
}

static bool add_row(const Reader *reader, const Sheet *sheet, const SheetRow *row,
                    const GArray *test_columns, int id_column, int text_column, GError **error)
{
    g_autoptr(GPtrArray) cells = g_ptr_array_new();
    EACH_ELEMENT (const int, column, test_columns)
        if (*sheet_cell(row, *column))
            g_ptr_array_add(cells, (void *)sheet_cell(row, *column));
    const char *id_cell = sheet_cell(row, id_column), *text = sheet_cell(row, text_column);
    /* Merged cells look like this, and so does a test that has no requirement. */
    if (!*id_cell && (cells->len > 0 || *text))
        return SHEET_FAIL(error, sheet, row->line,
                          "'%s' has nothing under '%s'; repeat the id in each of its rows, and "
                          "write '-' for a test that has none",
                          cells->len ? (const char *)cells->pdata[0] : text,
                          sheet_cell(sheet->header, id_column));
    if (strchr(id_cell, ',') &&
        g_regex_match_simple("^[0-9., \u00a0\u202f]*[0-9],[0-9][0-9.,]*$", id_cell, 0, 0))
        return SHEET_FAIL(error, sheet, row->line,
                          "'%s' may be a number or a list of ids; format the column as text, and "
                          "put a space after the commas of a list",
                          id_cell);
    g_auto(GStrv) ids = ids_in(id_cell);
    for (char **id = ids; *id; id++) {
        if (says_none(*id))
            continue;
        FiledRequirement *requirement = requirement_with(reader, *id);
        if (!*requirement->text && !ids[1])
            requirement->text = pool_take(reader->pool, cell_on_one_line(text));
        g_ptr_array_extend(requirement->cells, cells, NULL, NULL);
    }
    return true;
}

/* In a list of tests, "ID" is that of the test, and "Requirement" has the ids that are wanted. */
static bool check_id_column(const Sheet *sheet, int id_column, GError **error)
{
    int rival = sheet_column(sheet, HEADINGS("requirement", "requirements", "req"), -1);
    if (rival < 0 || sheet_column(sheet, HEADINGS("id", "identifier", "key"), -1) != id_column)
        return true;
    g_autoptr(GRegex) ids = g_regex_new("^(?:[^\\s,;\\d]*+\\d[^\\s,;]*+[\\s,;]*+)++$", 0, 0, NULL);
    guint like_ids = 0, filled = 0;
    EACH (const SheetRow, row, sheet->rows) {
        filled += *sheet_cell(row, rival) != '\0';
        like_ids += g_regex_match(ids, sheet_cell(row, rival), 0, NULL);
    }
    return 2 * like_ids <= filled ||
           SHEET_FAIL(
               error, sheet, sheet->header->line,
               "both '%s' and '%s' hold ids; call the column of the requirements 'Requirement ID'",
               sheet_cell(sheet->header, id_column), sheet_cell(sheet->header, rival));
}

const Sheet *requirements_read(Pool *pool, const char *path, GPtrArray *requirements,
                               GError **error)
{
    const Sheet *sheet = sheet_read(pool, path, (Headings[]){id_headings, test_headings, NULL},
                                    "requirement,tests", error);
    if (!sheet || !sheet_check_single(sheet, id_headings, error))
        return NULL;
    int id_column = sheet_column(sheet, id_headings, -1);
    if (!check_id_column(sheet, id_column, error))
        return NULL;
    int text_column = sheet_column(sheet, text_headings, -1);
    GArray *test_columns = pool_array(pool, sizeof(int));
    for (int column = -1; (column = sheet_column(sheet, test_headings, column)) >= 0;)
        g_array_append_val(test_columns, column);
    Reader reader = {pool, requirements, pool_table(pool, g_str_hash, g_str_equal)};
    EACH (FiledRequirement, known, requirements)
        g_hash_table_insert(reader.by_id, (void *)known->id, known);
    bool has_any = false;
    EACH (const SheetRow, row, sheet->rows) {
        if (!add_row(&reader, sheet, row, test_columns, id_column,
                     text_column == id_column ? -1 : text_column, error))
            return NULL;
        has_any |= !says_none(sheet_cell(row, id_column));
    }
    if (!has_any)
        (void)WRONG_CALL(error, "%s has headings, but no requirement below them", path);
    return has_any ? sheet : NULL;
}
