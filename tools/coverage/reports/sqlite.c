/* An SQLite file with the tables of schema.sql; doc/sqlite.md explains them. It is made under
 * another name and then renamed, so a reader sees the old file or the whole new one. */
#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <sqlite3.h>

#include "tools/base/progress.h"
#include "tools/base/text.h"
#include "tools/coverage/criteria/scope.h"
#include "tools/coverage/model/tests.h"
#include "tools/coverage/reports/couplings.h"
#include "tools/coverage/reports/report.h"
#include "tools/output/embedded.h"
#include "tools/output/file.h"

EMBED(schema, "tools/coverage/reports/schema.sql");

typedef struct {
    const Report *report;
    sqlite3 *database;
    GHashTable *statements; /* by the name of their table */
    GHashTable *classes;    /* from the name to the id */
    GHashTable *far_ends;   /* from a FarEnd to the id */
    char *problem;          /* the first */
} Writer;

/* A value of a column: a text, a number, or with neither NULL. */
typedef struct {
    const char *text;
    bool is_number;
    uint64_t number;
} Cell;

#define TEXT(value) ((Cell){.text = (value)})
#define NUMBER(value) ((Cell){.is_number = true, .number = (value)})
#define NUMBER_IF(holds, value) ((holds) ? NUMBER(value) : TEXT(NULL))
#define INSERT(writer, table, ...)                                                                 \
    insert(writer, table, (Cell[]){__VA_ARGS__}, sizeof((Cell[]){__VA_ARGS__}) / sizeof(Cell))

static void check(Writer *writer, int status)
{
    if (status != SQLITE_OK && status != SQLITE_DONE && !writer->problem)
        writer->problem = g_strdup(sqlite3_errmsg(writer->database));
}

static sqlite3_stmt *statement_for(Writer *writer, const char *table, size_t count)
{
    sqlite3_stmt *statement = g_hash_table_lookup(writer->statements, table);
    if (statement)
        return statement;
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "INSERT INTO %s VALUES (?", table);
    for (size_t i = 1; i < count; i++)
        g_string_append(text, ",?");
    g_string_append_c(text, ')');
    check(writer, sqlite3_prepare_v2(writer->database, text->str, -1, &statement, NULL));
    g_hash_table_insert(writer->statements, (void *)table, statement);
    return statement;
}

/* Gives the id of the row. */
static uint64_t insert(Writer *writer, const char *table, const Cell *cells, size_t count)
{
    sqlite3_stmt *statement = statement_for(writer, table, count);
    if (writer->problem)
        return 0;
    for (int i = 0; i < (int)count; i++) {
        if (cells[i].is_number)
            sqlite3_bind_int64(statement, i + 1, (sqlite3_int64)MIN(cells[i].number, INT64_MAX));
        else
            sqlite3_bind_text(statement, i + 1,
                              cells[i].text ? text_to_utf8(cells[i].text, -1) : NULL, -1, g_free);
    }
    check(writer, sqlite3_step(statement));
    sqlite3_reset(statement);
    return sqlite3_last_insert_rowid(writer->database);
}

static Cell file_id(const SourceFile *file)
{
    return NUMBER_IF(file->selected, file->index + 1);
}

static void insert_hits(Writer *writer, const char *table, uint64_t id, const Site *site)
{
    gsize count;
    const TestRange *ranges =
        test_set_ranges(writer->report->coverage->test_sets, site->tests, &count);
    for (gsize i = 0; i < count; i++)
        for (uint32_t test = ranges[i].first; test < ranges[i].end; test++)
            INSERT(writer, table, NUMBER(id), NUMBER(test + 1));
}

static void insert_figures(Writer *writer, Cell file, Cell function, const Row *row)
{
    for (size_t i = 0; i < criterion_count; i++) {
        const Tally *tally = &row->tallies[i];
        if (tally_is_known(tally))
            INSERT(writer, "figures", file, function, TEXT(criteria[i].name),
                   NUMBER(tally->covered), NUMBER(tally->total),
                   NUMBER(tally->unmeasured + tally->infinite));
    }
}

static Cell required(const Writer *writer, const Criterion *criterion, const Function *function,
                     const Site *site)
{
    bool is_dropped = site->infeasible && !site->count && writer->report->figures->feasible_only;
    return NUMBER(!is_dropped && is_in_scope(criterion, function, &(Requirement){.site = site}));
}

static void insert_file(Writer *writer, const SourceFile *file)
{
    INSERT(writer, "files", file_id(file), TEXT(report_path(writer->report, file)),
           NUMBER(file->age > 0));
    insert_figures(writer, file_id(file), TEXT(NULL),
                   writer->report->figures->rows[BY_FILE]->pdata[file->index]);
    EACH_ELEMENT (const Site, line, file->lines) {
        uint64_t id = INSERT(writer, "lines", TEXT(NULL), file_id(file), NUMBER(line->place.line),
                             NUMBER(line->count), NUMBER(line_is_in_scope(line)));
        insert_hits(writer, "line_hits", id, line);
    }
}

static void insert_class(Writer *writer, const Row *row)
{
    uint64_t id = INSERT(writer, "classes", TEXT(NULL), TEXT(row->name));
    g_hash_table_insert(writer->classes, row->name, GUINT_TO_POINTER(id));
    for (guint i = 0; i < row->bases->len; i++)
        INSERT(writer, "bases", NUMBER(id), TEXT(row->bases->pdata[i]));
}

static void insert_blocks(Writer *writer, const Function *function, Cell owner)
{
    const Criterion *criterion = CRITERION_SC1_PLUS;
    EACH_RECORD (const Block, block, function, PART_BLOCKS) {
        const Site *site = &block->site;
        uint64_t id = INSERT(writer, "blocks", TEXT(NULL), owner, file_id(site->place.file),
                             TEXT(block_kind_names[block->kind]), NUMBER(site->place.line),
                             NUMBER(site->place.column),
                             NUMBER(MAX(block->last_line, site->place.line)), NUMBER(site->count),
                             TEXT(site->infeasible), required(writer, criterion, function, site));
        insert_hits(writer, "hits", id, site);
    }
}

static void insert_pairs(Writer *writer, const Function *function, Cell owner)
{
    EACH_RECORD (const Pair, pair, function, PART_PAIRS) {
        const Access *def = RECORD(function, PART_DEFS, Access, pair->def);
        const Site *site = &pair->site;
        uint64_t id = INSERT(
            writer, "pairs", TEXT(NULL), owner, file_id(site->place.file), TEXT(def->variable),
            NUMBER(def->site.place.line), NUMBER(def->site.place.column), NUMBER(site->place.line),
            NUMBER(site->place.column), TEXT(pair->outcome), NUMBER(site->count > 0),
            TEXT(site->infeasible), required(writer, CRITERION_ALL_USES, function, site));
        insert_hits(writer, "pair_hits", id, site);
    }
}

static Cell name_or_null(const char *name)
{
    return TEXT(*name ? name : NULL);
}

/* It has a path, since a file that only defines globals has no row. */
static Cell far_end_id(Writer *writer, const FarEnd *far)
{
    uint64_t id = GPOINTER_TO_UINT(g_hash_table_lookup(writer->far_ends, far));
    const Place *place = &far->site.place;
    if (!id) {
        id = INSERT(writer, "far_ends", TEXT(NULL), TEXT(report_path(writer->report, place->file)),
                    NUMBER(place->line), NUMBER(place->column), name_or_null(far->name),
                    TEXT(far->function), TEXT(far->class_name));
        g_hash_table_insert(writer->far_ends, (void *)far, GUINT_TO_POINTER(id));
    }
    return NUMBER(id);
}

static void insert_couplings(Writer *writer, const Function *function, Cell owner)
{
    EACH_RECORD (const Coupling, coupling, function, PART_COUPLINGS) {
        const Site *site = &coupling->site;
        CouplingKind kind = coupling->kind;
        if (!has_couplings(function, kind))
            continue;
        uint64_t id = INSERT(
            writer, "couplings", TEXT(NULL), owner, file_id(site->place.file),
            TEXT(coupling_kinds[kind].name), name_or_null(coupling->name), NUMBER(site->place.line),
            NUMBER(site->place.column), far_end_id(writer, coupling->far), NUMBER(site->count > 0),
            TEXT(site->infeasible),
            kind == COUPLING_MEMBER ? NUMBER(0)
                                    : required(writer, coupling_criterion(kind), function, site));
        insert_hits(writer, "coupling_hits", id, site);
    }
}

static void insert_stores(Writer *writer, const Function *function, Cell owner)
{
    EACH_RECORD (const MemberStore, store, function, PART_STORES) {
        const Site *site = &store->site;
        uint64_t id = INSERT(
            writer, "stores", TEXT(NULL), owner, file_id(site->place.file), TEXT(store->member),
            NUMBER(site->place.line), NUMBER(site->place.column), NUMBER(site->count > 0),
            TEXT(site->infeasible), required(writer, CRITERION_ALL_MEMBER_DEFS, function, site));
        insert_hits(writer, "store_hits", id, site);
    }
}

static void insert_function(Writer *writer, const Row *row)
{
    const Function *function = row->function;
    const char *class = function->class_name;
    Cell id = NUMBER(
        INSERT(writer, "functions", TEXT(NULL), file_id(function->site.place.file),
               NUMBER_IF(class, GPOINTER_TO_UINT(g_hash_table_lookup(writer->classes, class))),
               TEXT(function->name), TEXT(function->symbol), NUMBER(function->site.place.line),
               NUMBER(function->end.line),
               NUMBER_IF(function->measures & MEASURE_BLOCKS, function->site.count),
               NUMBER(function->lower_bounds)));
    insert_figures(writer, TEXT(NULL), id, row);
    insert_blocks(writer, function, id);
    insert_pairs(writer, function, id);
    insert_couplings(writer, function, id);
    if (has_couplings(function, COUPLING_MEMBER))
        insert_stores(writer, function, id);
}

static void insert_all(Writer *writer)
{
    const Coverage *coverage = writer->report->coverage;
    GPtrArray *const *rows = writer->report->figures->rows;
    for (guint i = 0; i < coverage->tests->len; i++) {
        const Test *test = TEST_AT(coverage, i);
        INSERT(writer, "tests", NUMBER(i + 1), TEXT(test->name), NUMBER(test->runs->len),
               TEXT(test_verdict(test)), NUMBER_IF(test->command, test->command->duration_ns));
    }
    insert_figures(writer, TEXT(NULL), TEXT(NULL), writer->report->figures->totals);
    for (guint i = 0; i < coverage->files->len; i++)
        insert_file(writer, coverage->files->pdata[i]);
    for (guint i = 0; i < rows[BY_CLASS]->len; i++)
        insert_class(writer, rows[BY_CLASS]->pdata[i]);
    for (guint i = 0; i < rows[BY_FUNCTION]->len; i++) {
        insert_function(writer, rows[BY_FUNCTION]->pdata[i]);
        show_progress("Writing", i + 1, rows[BY_FUNCTION]->len);
    }
}

static void finalize(void *statement)
{
    sqlite3_finalize(statement);
}

/* What went wrong, or NULL. The caller frees it. */
static char *fill(const Report *report, const char *path)
{
    Writer writer = {report,
                     .statements = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, finalize),
                     .classes = g_hash_table_new(g_str_hash, g_str_equal),
                     .far_ends = g_hash_table_new(NULL, NULL)};
    const char *openings[] = {"PRAGMA journal_mode = OFF; BEGIN", schema};
    check(&writer, sqlite3_open(path, &writer.database));
    for (size_t i = 0; i < G_N_ELEMENTS(openings); i++)
        check(&writer, sqlite3_exec(writer.database, openings[i], NULL, NULL, NULL));
    insert_all(&writer);
    check(&writer, sqlite3_exec(writer.database, "COMMIT", NULL, NULL, NULL));
    g_hash_table_unref(writer.statements);
    g_hash_table_unref(writer.classes);
    g_hash_table_unref(writer.far_ends);
    sqlite3_close(writer.database);
    return writer.problem;
}

bool save_sqlite(const Report *report, const char *path, GError **error)
{
    if (!output_allowed(path, sources_paths(report->coverage->sources), error))
        return false;
    if (g_file_test(path, G_FILE_TEST_EXISTS) && !g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return WRONG_CALL(error, "cannot write %s: SQLite needs a regular file", path);
    g_autofree char *whole = g_canonicalize_filename(path, NULL);
    g_autofree char *temporary = g_strconcat(whole, ".XXXXXX", NULL);
    int fd = g_mkstemp_full(temporary, O_RDWR | O_CLOEXEC, 0666);
    if (fd < 0)
        return WRONG_CALL(error, "cannot write %s: %s", path, g_strerror(errno));
    g_close(fd, NULL);
    g_autofree char *problem = fill(report, temporary);
    if (!problem && g_rename(temporary, path) == 0)
        return true;
    (void)WRONG_CALL(error, "cannot write %s: %s", path, problem ? problem : g_strerror(errno));
    g_unlink(temporary);
    return false;
}
