#include "tools/coverage/model/programs.h"

static void add_programs(TestSets *sets, GHashTable *table, const void *key, TestSet programs)
{
    TestSet known = GPOINTER_TO_UINT(g_hash_table_lookup(table, key));
    g_hash_table_insert(table, (void *)key,
                        GUINT_TO_POINTER(test_set_union(sets, known, programs)));
}

/* Fills the two tables of sets, and gives the number of programs. */
static guint find_loaded(TestSets *sets, const GPtrArray *runs, GHashTable *of_runs,
                         GHashTable *of_units)
{
    g_autoptr(GHashTable) known =
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
    EACH (const Run, run, runs) {
        g_autoptr(GBytes) modules =
            g_bytes_new(run->modules->pdata, run->modules->len * sizeof(void *));
        TestSet own = GPOINTER_TO_UINT(g_hash_table_lookup(known, modules));
        if (!own) {
            own = test_set_between(sets, g_hash_table_size(known), g_hash_table_size(known) + 1);
            g_hash_table_insert(known, g_bytes_ref(modules), GUINT_TO_POINTER(own));
            EACH (const Module, module, run->modules)
                EACH (const StoredUnit, unit, module->units)
                    add_programs(sets, of_units, unit, own);
        }
        g_hash_table_insert(of_runs, (void *)run, GUINT_TO_POINTER(own));
    }
    return g_hash_table_size(known);
}

static bool has_main(const ReadUnit *unit)
{
    EACH (const Function, function, unit->functions)
        if (g_str_equal(function->symbol, "main"))
            return true;
    return false;
}

/* Gives the number of programs with these. */
static guint find_unloaded(TestSets *sets, const GPtrArray *files, const GArray *units,
                           GHashTable *of_units, guint count)
{
    g_autoptr(GHashTable) mains = unit_table_new(NULL);
    EACH_ELEMENT (const ReadUnit, unit, units)
        if (!g_hash_table_contains(of_units, unit->counted->unit) && has_main(unit))
            g_hash_table_add(mains, (void *)unit->counted->unit);
    EACH (const GPtrArray, file, files) {
        bool is_program = false;
        EACH (const StoredUnit, unit, file)
            is_program |= g_hash_table_contains(mains, unit);
        for (guint i = 0; is_program && i < file->len; i++)
            add_programs(sets, of_units, file->pdata[i], test_set_between(sets, count, count + 1));
        count += is_program;
    }
    return count;
}

GHashTable *find_programs(TestSets *sets, const RunChoice *choice, GArray *units)
{
    GHashTable *of_runs = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) of_units = unit_table_new(NULL);
    guint count = find_loaded(sets, choice->set->current, of_runs, of_units);
    count = find_unloaded(sets, choice->files, units, of_units, count);
    EACH_ELEMENT (ReadUnit, unit, units) {
        unit->programs = GPOINTER_TO_UINT(g_hash_table_lookup(of_units, unit->counted->unit));
        if (!unit->programs)
            unit->programs = test_set_between(sets, 0, count + 1);
        EACH (Function, function, unit->functions)
            function->programs = unit->programs;
    }
    return of_runs;
}
