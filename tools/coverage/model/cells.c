/* The same units are united in the same way, so a function and its twin have the same records in
 * the same order. */
#include "tools/coverage/model/cells.h"

#include <stdlib.h>

#include "tools/base/sort.h"
#include "tools/coverage/model/identity.h"
#include "tools/data/units/unit.h"

static int compare_copies(const void *a, const void *b)
{
    return COMPARE((*(const Copy *const *)a)->first_cell, (*(const Copy *const *)b)->first_cell);
}

static void read_twins(Coverage *coverage)
{
    UnitContext context = {coverage->sources, coverage->texts, coverage->cell_sets,
                           .copies = coverage->copies,
                           .keeps_instances = coverage->keeps_instances};
    g_autoptr(GPtrArray) copies = g_ptr_array_new();
    bool is_damaged = false;
    EACH (const StoredUnit, unit, coverage->units) {
        GPtrArray *functions = unit_read(unit, (Counts){0}, NULL, context);
        is_damaged |= !functions;
        if (functions)
            g_ptr_array_extend_and_steal(copies, functions);
    }
    unite_copies(copies, coverage->twins);
    /* What a copy that is missing could cover would pass for infeasible. */
    if (is_damaged) {
        coverage_warn(coverage, "the solver's part of a table is damaged, so it is not used");
        g_ptr_array_set_size(coverage->twins, 0);
    }
    g_ptr_array_sort(coverage->twins, compare_functions);
}

void coverage_read_cells(Coverage *coverage)
{
    if (coverage->copies)
        return;
    coverage->copies = copies_new();
    coverage->cell_sets = test_sets_new();
    read_twins(coverage);
    GPtrArray *twins = coverage->twins;
    EACH (Function, function, coverage->functions) {
        Function **twin = twins->len ? bsearch(&function, twins->pdata, twins->len, sizeof function,
                                               compare_functions)
                                     : NULL;
        if (!twin)
            continue;
        function_finish(*twin);
        if ((*twin)->copies)
            g_ptr_array_sort((*twin)->copies, compare_copies);
        else
            (*twin)->copies = g_ptr_array_new();
        function->cells = *twin;
    }
}

const Site *twin_site(const Function *function, Part part, guint index)
{
    const Function *twin = function->cells;
    return twin && twin->parts[part].len == function->parts[part].len
               ? function_site(twin, part, index)
               : NULL;
}

GArray *list_cells(const Function *function, TestSet set)
{
    GArray *cells = g_array_new(false, false, sizeof(guint32));
    gsize count;
    const TestRange *ranges = test_set_ranges(function->cells->test_sets, set, &count);
    for (gsize i = 0; i < count; i++)
        for (guint32 cell = ranges[i].first; cell < ranges[i].end; cell++)
            g_array_append_val(cells, cell);
    return cells;
}

guint copy_with(const Function *function, uint32_t cell)
{
    const GPtrArray *copies = function->cells->copies;
    guint low = 0;
    for (guint high = copies->len; low + 1 < high;) {
        guint middle = low + (high - low) / 2;
        if (((const Copy *)copies->pdata[middle])->first_cell <= cell)
            low = middle;
        else
            high = middle;
    }
    return low;
}
