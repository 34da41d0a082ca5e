/* A criterion lists the requirements of a function's twin in the same order as its own, with the
 * cells in place of the tests. Only MC/DC takes more than one cell to meet. */
#include "tools/coverage/advice/needs.h"

#include <string.h>

#include "plugin/common/digest.h"
#include "tools/coverage/criteria/mcdc.h"
#include "tools/coverage/criteria/scope.h"

/* What tells requirements apart. It has no padding. */
typedef struct {
    const Site *site;
    const char *outcome;
    Describer *describe;
} Identity;

static guint hash_identity(const void *identity)
{
    return (guint)digest_add(DIGEST_START, identity, sizeof(Identity));
}

static gboolean equal_identities(const void *a, const void *b)
{
    return memcmp(a, b, sizeof(Identity)) == 0;
}

/* The caller frees the list. */
static GPtrArray *uses_of(const Needs *needs, TestSet cells)
{
    GPtrArray *uses = g_ptr_array_new();
    if (!needs->function->cells)
        return uses;
    g_autoptr(GArray) all = list_cells(needs->function, cells);
    EACH_ELEMENT (const guint32, cell, all) {
        guint index = copy_with(needs->function, *cell);
        const Copy *copy = needs->function->cells->copies->pdata[index];
        g_ptr_array_add(uses, &needs->uses[index][*cell - copy->first_cell]);
    }
    return uses;
}

static void add_to_cells(Needs *needs, guint need, TestSet cells)
{
    g_autoptr(GPtrArray) uses = uses_of(needs, cells);
    EACH (CellUse, use, uses) {
        if (!use->needs)
            use->needs = pool_array(needs->pool, sizeof(guint));
        g_array_append_val(use->needs, need);
        use->is_useful = true;
    }
}

static bool is_open(const Criterion *criterion, const Function *function, const Requirement *each,
                    bool is_narrow)
{
    return !each->covered && !each->infeasible && !(each->site->traits & TRAIT_DEAD) &&
           (is_narrow ? is_in_scope(criterion, function, each) : each->site->place.file->selected);
}

static void add_criterion(Needs *needs, const Criterion *criterion, GHashTable *known)
{
    const Function *function = needs->function;
    if (!criterion_measures(criterion, function) ||
        (!criterion->of_decisions && function->traits & FUNCTION_INITIALIZER))
        return;
    g_autoptr(GArray) own = g_array_new(false, false, sizeof(Requirement));
    g_autoptr(GArray) twins = g_array_new(false, false, sizeof(Requirement));
    criterion->list(function, own);
    if (function->cells && criterion->style != GAPS_BY_DECISION)
        criterion->list(function->cells, twins);
    bool is_narrow = has_narrow_scope(criterion, function);
    EACH_ELEMENT (const Requirement, each, own) {
        if (!is_open(criterion, function, each, is_narrow))
            continue;
        Identity identity = {each->site, each->outcome, each->describe};
        guint number = GPOINTER_TO_UINT(g_hash_table_lookup(known, &identity));
        if (number == 0) {
            g_array_append_vals(needs->needs, &(Need){.site = each->site}, 1);
            number = needs->needs->len;
            g_hash_table_insert(known, g_memdup2(&identity, sizeof identity),
                                GUINT_TO_POINTER(number));
            if (twins->len == own->len)
                add_to_cells(needs, number - 1,
                             g_array_index(twins, Requirement, each_index).tests);
        }
        g_array_index(needs->needs, Need, number - 1).criteria |= CRITERION_BIT(criterion);
        if (criterion->style == GAPS_BY_DECISION)
            needs->operand_needs[(const Operand *)each->site -
                                 RECORD(function, PART_OPERANDS, Operand, 0)] = number;
    }
}

/* 1 + the need that these two rows meet, or 0. */
static guint need_of_rows(const Needs *needs, const Evaluation *first, const Evaluation *second)
{
    int operand = first->table == second->table ? shown_operand(first, second) : -1;
    const TruthTable *table = RECORD(needs->function, PART_TRUTH_TABLES, TruthTable, first->table);
    return operand < 0 ? 0 : needs->operand_needs[table->first_operand + (guint)operand];
}

static void add_rows(Needs *needs, const TruthTable *own, const TableView *table)
{
    g_autoptr(GArray) further = complete_table(table);
    guint next = 0;
    for (guint i = 0; i < table->row_count; i++) {
        const Evaluation *row = &table->rows[i];
        const Site *twin = twin_site(needs->function, PART_EVALUATIONS, own->first_evaluation + i);
        bool is_further = next < further->len && g_array_index(further, guint, next) == i;
        next += is_further;
        if (!twin || row->site.count > 0 || !is_possible(row))
            continue;
        for (const Evaluation *seen = table->rows; seen < table->rows + table->row_count; seen++) {
            guint number = seen->site.count > 0 ? need_of_rows(needs, row, seen) : 0;
            if (number > 0)
                add_to_cells(needs, number - 1, twin->tests);
        }
        g_autoptr(GPtrArray) uses = uses_of(needs, twin->tests);
        EACH (CellUse, use, uses) {
            use->row = row;
            use->is_useful |= is_further;
        }
    }
}

static void add_tables(Needs *needs)
{
    EACH_RECORD (const TruthTable, own, needs->function, PART_TRUTH_TABLES) {
        bool is_wanted = false;
        for (guint i = 0; i < own->operand_count; i++)
            is_wanted |= needs->operand_needs[own->first_operand + i] > 0;
        TableView table = view_table(needs->function, own_index);
        if (is_wanted)
            add_rows(needs, own, &table);
    }
}

/* The first part that has a cell names it. */
static void name_cells(Needs *needs)
{
    static const Part parts[] = {PART_STATEMENTS, PART_BLOCKS, PART_NODES, PART_EVALUATIONS,
                                 PART_PAIRS,      PART_EDGES,  PART_PATHS, PART_BRANCHES};
    const Function *function = needs->function;
    for (const Part *part = parts; part < parts + G_N_ELEMENTS(parts); part++)
        for (guint i = 0; i < function->parts[*part].len; i++) {
            const Site *site = function_site(function, *part, i);
            const Site *twin = site->count == 0 ? twin_site(function, *part, i) : NULL;
            g_autoptr(GPtrArray) uses = twin ? uses_of(needs, twin->tests) : NULL;
            for (guint j = 0; uses && j < uses->len; j++)
                if (!((CellUse *)uses->pdata[j])->record)
                    ((CellUse *)uses->pdata[j])->record = site;
        }
}

Needs *needs_new(const Function *function, const GPtrArray *wanted)
{
    Pool *pool = pool_new();
    guint copy_count = function->cells ? function->cells->copies->len : 0;
    Needs *needs = POOL_MAKE(pool, Needs, pool, function, pool_array(pool, sizeof(Need)),
                             POOL_NEW(pool, CellUse *, copy_count),
                             POOL_NEW(pool, guint, function->parts[PART_OPERANDS].len),
                             .met = pool_array(pool, sizeof(guint)), .rows = pool_list(pool));
    for (guint i = 0; i < copy_count; i++)
        needs->uses[i] =
            POOL_NEW(pool, CellUse, ((const Copy *)function->cells->copies->pdata[i])->cell_count);
    g_autoptr(GHashTable) known =
        g_hash_table_new_full(hash_identity, equal_identities, g_free, NULL);
    EACH (const Criterion, criterion, wanted)
        add_criterion(needs, criterion, known);
    if (needs->needs->len > 0) {
        add_tables(needs);
        name_cells(needs);
    }
    return needs;
}

void needs_free(Needs *needs)
{
    pool_free(needs->pool);
}

void tally_start(Needs *needs)
{
    needs->stamp++;
    needs->met->len = needs->rows->len = 0;
}

static void tally_need(Needs *needs, guint index)
{
    Need *need = &g_array_index(needs->needs, Need, index);
    if (need->stamp != needs->stamp)
        g_array_append_val(needs->met, index);
    need->stamp = needs->stamp;
}

void tally_cell(Needs *needs, const CellUse *use)
{
    for (guint i = 0; use->needs && i < use->needs->len; i++)
        tally_need(needs, g_array_index(use->needs, guint, i));
    if (!use->row || g_ptr_array_find(needs->rows, use->row, NULL))
        return;
    EACH (const Evaluation, other, needs->rows) {
        guint number = need_of_rows(needs, use->row, other);
        if (number > 0)
            tally_need(needs, number - 1);
    }
    g_ptr_array_add(needs->rows, (void *)use->row);
}
