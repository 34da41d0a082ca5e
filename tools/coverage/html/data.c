/* The data in a file's page, from which the scripts fill the panel and draw graphs. */
#include "tools/base/text.h"
#include "tools/coverage/criteria/mcdc.h"
#include "tools/coverage/html/arrays.h"
#include "tools/coverage/model/tests.h"

enum {
    MOST_ROWS_SHOWN = 16
};

typedef struct {
    GString *json;
    const Page *page;
    const Function *function;
    GHashTable *required; /* from a Site to its Requirement, in the list that is being written */
} Data;

/* 0 for one in another file. */
static void put_line(const Data *data, const Place *place, uint32_t line)
{
    data_number(data->json, place->file == data->page->file ? line : 0);
}

static void put_place(const Data *data, const Site *site)
{
    data_place(data->json, data->page, &site->place, data->page->file);
}

static void put_state(const Data *data, const Site *site, bool covered)
{
    const Requirement *requirement = g_hash_table_lookup(data->required, site);
    data_state(data->json, requirement, covered, requirement ? requirement->infeasible : NULL);
}

static void put_node(const Data *data, const Site *site)
{
    put_line(data, &site->place, site->place.line);
    data_number(data->json, site->place.column);
    put_line(data, &site->place, ((const Node *)site)->last_line);
    data_number(data->json, site->count);
    put_state(data, site, site->count > 0);
}

static void put_edge(const Data *data, const Site *site)
{
    const Edge *edge = (const Edge *)site;
    data_number(data->json, edge->from);
    data_number(data->json, edge->to);
    data_number(data->json, site->count);
    data_text(data->json, edge->written);
    data_text(data->json, edge->test);
    data_number(data->json, (site->traits & TRAIT_IMPLICIT) != 0);
    put_state(data, site, site->count > 0);
}

static void put_def(const Data *data, const Site *site)
{
    data_text(data->json, ((const Access *)site)->variable);
    put_place(data, site);
    data_number(data->json, (site->traits & TRAIT_IMPLICIT) != 0);
}

static void put_pair(const Data *data, const Site *site)
{
    const Pair *pair = (const Pair *)site;
    data_number(data->json, pair->def);
    put_place(data, site);
    data_text(data->json, pair->written);
    put_state(data, site, site->count > 0);
}

static void put_decision(const Data *data, const Site *site)
{
    put_line(data, &site->place, site->place.line);
    data_text(data->json, ((const Decision *)site)->text);
}

static void put_branch(const Data *data, const Site *site)
{
    data_number(data->json, ((const Branch *)site)->decision);
    put_line(data, &site->place, site->place.line);
    data_text(data->json, ((const Branch *)site)->written);
    data_number(data->json, site->count);
    put_state(data, site, site->count > 0);
}

/* Whether a test can and should show the operand. */
static bool is_lacking(const Data *data, const Operand *operand)
{
    const Requirement *requirement = g_hash_table_lookup(data->required, &operand->site);
    return requirement && !requirement->covered && !requirement->infeasible;
}

static void put_operands(const Data *data, const TableView *table, bool *is_complete)
{
    g_autofree Verdict *verdicts = judge_operands(table);
    data_open(data->json);
    for (guint i = 0; i < table->operand_count; i++) {
        const Site *site = &table->operands[i].site;
        data_open(data->json);
        put_line(data, &site->place, site->place.line);
        data_text(data->json, table->operands[i].text);
        put_state(data, site, verdicts[i].shown);
        data_close(data->json);
        *is_complete &= !is_lacking(data, &table->operands[i]);
    }
    data_close(data->json);
}

/* Whether the row shows a lacking operand, together with one that was seen or is to be added. */
static bool is_of_use(const Data *data, const TableView *table, const GArray *further, guint index)
{
    for (guint i = 0, next = 0; i < table->row_count; i++) {
        bool is_further = next < further->len && g_array_index(further, guint, next) == i;
        next += is_further;
        int shown = is_further || table->rows[i].site.count
                        ? shown_operand(&table->rows[index], &table->rows[i])
                        : -1;
        if (shown >= 0 && is_lacking(data, &table->operands[shown]))
            return true;
    }
    return false;
}

static void put_row(const Data *data, const Evaluation *row, bool is_wanted)
{
    data_open(data->json);
    data_text(data->json, row->values);
    data_number(data->json, row->outcome);
    const char *infeasible = row->site.count ? NULL : row->site.infeasible;
    data_state(data->json, row->site.count || infeasible || is_wanted, row->site.count, infeasible);
    data_close(data->json);
}

/* A long table has only the rows that were seen or would complete it. */
static void put_table(const Data *data, const Site *site)
{
    const TruthTable *head = (const TruthTable *)site;
    TableView table =
        view_table(data->function, head - RECORD(data->function, PART_TRUTH_TABLES, TruthTable, 0));
    bool is_complete = true;
    data_number(data->json, head->decision);
    data_number(data->json, table.row_count);
    put_operands(data, &table, &is_complete);
    g_autoptr(GArray) further = is_complete ? NULL : complete_table(&table);
    data_open(data->json);
    for (guint i = 0, next = 0; i < table.row_count; i++) {
        bool is_further =
            further && next < further->len && g_array_index(further, guint, next) == i;
        next += is_further;
        bool is_wanted = is_further && is_of_use(data, &table, further, i);
        if (is_wanted || table.rows[i].site.count || table.row_count <= MOST_ROWS_SHOWN)
            put_row(data, &table.rows[i], is_wanted);
    }
    data_close(data->json);
}

static void widen(LineRange *range, const SourceFile *file, const Place *place)
{
    if (place->file == file)
        *range = (LineRange){MIN(range->first, place->line), MAX(range->last, place->line)};
}

static LineRange lines_of(const Function *function, const SourceFile *file)
{
    LineRange range = {UINT32_MAX, 0};
    widen(&range, file, &function->site.place);
    widen(&range, file, &function->end);
    EACH_ELEMENT (const Site, line, function->lines)
        widen(&range, file, &line->place);
    for (Part part = PART_DEFS; part <= PART_USES; part++)
        EACH_RECORD (const Access, access, function, part)
            widen(&range, file, &access->site.place);
    return range;
}

void html_function_data(const Page *page, const Function *function)
{
    const struct {
        Part part;
        void (*put)(const Data *data, const Site *site);
        const Criterion *criterion; /* which says what is required of the records */
    } lists[] = {
        {PART_NODES, put_node, CRITERION_ALL_NODES},
        {PART_EDGES, put_edge, CRITERION_ALL_EDGES},
        {PART_DEFS, put_def, NULL},
        {PART_PAIRS, put_pair, CRITERION_ALL_USES},
        {PART_DECISIONS, put_decision, NULL},
        {PART_BRANCHES, put_branch, CRITERION_BRANCHES},
        {PART_TRUTH_TABLES, put_table, CRITERION_MCDC},
    };
    g_autoptr(GString) json = g_string_new("[");
    g_autoptr(GArray) requirements = g_array_new(false, false, sizeof(Requirement));
    g_autoptr(GHashTable) required = g_hash_table_new(NULL, NULL);
    Data data = {json, page, function, required};
    data_text(json, function->name);
    data_number(json, function->site.count);
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++) {
        g_hash_table_remove_all(required);
        if (lists[i].criterion) {
            list_selected(lists[i].criterion, function, requirements);
            EACH_ELEMENT (Requirement, each, requirements)
                g_hash_table_insert(required, (void *)each->site, each);
        }
        data_open(json);
        for (guint j = 0; j < function->parts[lists[i].part].len; j++) {
            data_open(json);
            lists[i].put(&data, function_site(function, lists[i].part, j));
            data_close(json);
        }
        data_close(json);
    }
    data_number(json, function->lower_bounds);
    LineRange range = lines_of(function, page->file);
    fprintf(page->out, "<script type=\"application/json\" data-first=\"%u\" data-last=\"%u\">",
            range.first, range.last);
    data_print(json, "</script>\n", page->out);
}

static void print_test_sets(const Page *page, const GArray *sets)
{
    g_autoptr(GHashTable) written = g_hash_table_new(NULL, NULL);
    g_autoptr(GString) json = g_string_new("[");
    for (guint i = 0; i < sets->len; i++) {
        TestSet set = g_array_index(sets, TestSet, i);
        if (!set || !g_hash_table_add(written, GUINT_TO_POINTER(set)))
            continue;
        gsize count;
        const TestRange *ranges = test_set_ranges(page->report->coverage->test_sets, set, &count);
        data_open(json);
        data_number(json, set);
        for (gsize j = 0; j < count; j++) {
            data_number(json, ranges[j].first);
            data_number(json, ranges[j].end);
        }
        data_close(json);
    }
    fputs("<script type=\"application/json\" id=\"test-sets\">", page->out);
    data_print(json, "</script>\n", page->out);
}

static void print_excuses(const Page *page)
{
    g_autoptr(GString) json = g_string_new("[");
    EACH_ELEMENT (const Excuse, excuse, page->report->excuses) {
        if (excuse->exclusion->place.file != page->file)
            continue;
        g_autofree char *summary = excuse_summary(excuse);
        data_open(json);
        data_number(json, excuse->exclusion->first);
        data_number(json, excuse->exclusion->last);
        data_text(json, summary);
        data_close(json);
    }
    fputs("<script type=\"application/json\" id=\"excuses\">", page->out);
    data_print(json, "</script>\n", page->out);
}

void html_file_data(const Page *page)
{
    g_autoptr(GArray) sets = g_array_new(false, false, sizeof(TestSet));
    EACH_ELEMENT (const Site, line, page->file->lines)
        g_array_append_val(sets, line->tests);
    html_coupling_data(page, sets);
    print_test_sets(page, sets);
    print_excuses(page);
}

void html_test_names(const Coverage *coverage, FILE *out)
{
    g_autoptr(GString) json = g_string_new("const testNames = [");
    EACH_ELEMENT (const Test, test, coverage->tests) {
        g_autofree char *name = test->name ? text_to_line(test->name, -1) : NULL;
        data_open(json);
        data_text(json, name);
        data_text(json, test_verdict(test));
        data_close(json);
    }
    data_print(json, ";\n", out);
}
