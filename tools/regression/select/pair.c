#include "tools/regression/select/pair.h"

#include "plugin/common/digest.h"
#include "tools/base/zeroed.h"
#include "tools/data/units/unit.h"

Version *version_new(const History *history, const StoredUnit *unit)
{
    return g_memdup2(&(Version){.history = history, .unit = unit}, sizeof(Version));
}

void version_free(Version *version)
{
    g_clear_pointer(&version->code, code_free);
    g_clear_pointer(&version->functions, g_ptr_array_unref);
    g_free(version);
}

const Code *version_code(Version *version)
{
    if (version->code)
        return version->code;
    version->code = version->unit ? code_read(version->unit) : NULL;
    version->is_damaged = version->unit && !version->code;
    if (!version->code)
        version->code = code_new();
    return version->code;
}

GPtrArray *version_read(const Version *version, Counts counts, TestSet *sets)
{
    const Coverage *coverage = version->history->coverage;
    UnitContext context = {coverage->sources, coverage->texts, coverage->test_sets,
                           .wants_layout = true};
    return unit_read(version->unit, counts, sets, context);
}

/* The reader passes over the sets of cells that have no count. */
static GPtrArray *read_with_runs(const Version *version)
{
    const NoteHeader *header = &version->unit->header;
    const CountedUnit *counted = g_hash_table_lookup(version->history->units, version->unit);
    if (!counted || !counted->tests)
        return version_read(version, (Counts){0}, NULL);
    g_autofree uint64_t *counters = ZEROED(uint64_t, header->counter_count + (gsize)1);
    g_autofree uint8_t *flags = ZEROED(uint8_t, header->flag_count + (gsize)1);
    for (gsize i = 0; i < header->counter_count; i++)
        counters[i] = counted->tests[2 * i] != 0;
    for (gsize i = 0; i < header->flag_count; i++)
        flags[i] = counted->tests[2 * i + 1] != 0;
    return version_read(version, (Counts){counters, flags}, counted->tests);
}

const Function *version_function(Version *version, guint index)
{
    if (!version->functions)
        version->functions = read_with_runs(version);
    if (!version->functions)
        version->functions = g_ptr_array_new();
    return index < version->functions->len ? version->functions->pdata[index] : NULL;
}

/* Where a symbol is defined more than once, as static variables in two blocks of a function are,
 * the order tells. */
static void find_partners(UnitPair *pair, const Code *old, const Code *new)
{
    g_autoptr(GHashTable) firsts = g_hash_table_new(g_int64_hash, g_int64_equal);
    g_autofree guint *nexts = ZEROED(guint, new->definitions->len);
    for (guint i = new->definitions->len; i-- > 0;) {
        void *identity = (void *)&definition_at(new, i)->symbol->identity;
        nexts[i] = GPOINTER_TO_UINT(g_hash_table_lookup(firsts, identity));
        g_hash_table_insert(firsts, identity, GUINT_TO_POINTER(i + 1));
        pair->is_added[i] = true;
    }
    for (guint i = 0; i < old->definitions->len; i++) {
        void *identity = (void *)&definition_at(old, i)->symbol->identity;
        uint32_t partner = GPOINTER_TO_UINT(g_hash_table_lookup(firsts, identity)) - 1;
        pair->partners[i] = partner;
        if (partner == NONE)
            continue;
        pair->is_added[partner] = false;
        g_hash_table_insert(firsts, identity, GUINT_TO_POINTER(nexts[partner]));
    }
}

UnitPair *pair_new(Version *old, Version *new)
{
    UnitPair *pair = g_memdup2(&(UnitPair){.old = old, .new = new}, sizeof *pair);
    if (old == new)
        return pair;
    pair->partners = g_new(uint32_t, version_code(old)->definitions->len);
    pair->is_added = g_new(bool, version_code(new)->definitions->len);
    find_partners(pair, old->code, new->code);
    return pair;
}

void pair_free(UnitPair *pair)
{
    for (guint i = 0; pair->walks && i < pair->old->code->definitions->len; i++)
        g_clear_pointer(&pair->walks[i], walk_free);
    g_free(pair->walks);
    g_free(pair->partners);
    g_free(pair->is_added);
    g_free(pair);
}

const Definition *partner_of(const UnitPair *pair, guint definition)
{
    uint32_t partner = pair->partners[definition];
    return partner == NONE ? NULL : definition_at(pair->new->code, partner);
}

static bool has_probes(const Function *function)
{
    return function && function->layout && function->measures & MEASURE_BLOCKS;
}

static Probes probes_of(const UnitPair *pair, const Definition *old)
{
    const History *history = pair->old->history;
    const Function *function = version_function(pair->old, old->function);
    return has_probes(function) ? (Probes){history->sets, function->layout, function->site.tests}
                                : (Probes){history->sets, NULL, history->all};
}

const Walk *walk_of(UnitPair *pair, guint definition)
{
    const Code *code = version_code(pair->old);
    if (!pair->walks)
        pair->walks = g_new0(Walk *, code->definitions->len);
    if (pair->walks[definition])
        return pair->walks[definition];
    Side old = {code, definition_at(code, definition)};
    Side new = {pair->new->code, pair_differs(pair) ? partner_of(pair, definition) : NULL};
    bool is_compared = new.definition &&new.definition->function != NONE;
    return pair->walks[definition] =
               walk_new(old, is_compared ? &new : NULL, probes_of(pair, old.definition));
}

Walk *edits_of(const UnitPair *pair, guint definition)
{
    Side old = {pair->old->code, definition_at(pair->old->code, definition)};
    Side new = {pair->new->code, partner_of(pair, definition)};
    return walk_lineless(old, new, probes_of(pair, old.definition));
}

TestSet runs_in_function(const UnitPair *pair, guint index)
{
    const History *history = pair->old->history;
    const Function *function = version_function(pair->old, index);
    if (!has_probes(function))
        return history->all;
    TestSet runs = function->site.tests;
    for (guint i = 0; i < function->layout->slots->len; i++)
        include(history, &runs, g_array_index(function->layout->slots, Slot, i).value.tests);
    return runs;
}

TestSet runs_in(UnitPair *pair, guint definition)
{
    return runs_in_function(pair, definition_at(version_code(pair->old), definition)->function);
}

void *symbol_key(const UnitPair *pair, const Symbol *symbol)
{
    uintptr_t owner = symbol->traits & SYMBOL_LOCAL ? (uintptr_t)pair : 0;
    return GSIZE_TO_POINTER(digest_add(symbol->identity, &owner, sizeof owner));
}
