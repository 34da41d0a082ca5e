/* Such a run takes only edges that the walk has paired, so each new slot counts what its old
 * partner did, and one with no partner counts nothing. To learn which cells a record is made of,
 * a table is read with the count 1 in each cell, and the cell's own number for its set of tests. */
#include "tools/regression/select/cells.h"

#include <string.h>

#include "tools/base/zeroed.h"

static guint64 cell_of_share(const NoteHeader *header, uint64_t cell)
{
    uint64_t limit = cell % 2 ? header->flag_count : header->counter_count;
    return cell / 2 >= limit ? G_MAXUINT64 : cell / 2 + (cell % 2 ? header->counter_count : 0);
}

static uint64_t read_cell(const NoteHeader *header, Counts counts, guint64 cell)
{
    return cell < header->counter_count ? counts.counters[cell]
                                        : counts.flags[cell - header->counter_count];
}

static void add_to_cell(const NoteHeader *header, Counts counts, guint64 cell, uint64_t count)
{
    if (cell >= header->counter_count)
        counts.flags[cell - header->counter_count] |= count != 0;
    else if (header->counter_mode == COUNTERS_HIT)
        counts.counters[cell] |= count != 0;
    else
        counts.counters[cell] = count_add(counts.counters[cell], count);
}

static GPtrArray *read_with_cells(Version *version)
{
    const NoteHeader *header = &version->unit->header;
    TestSets *sets = version->history->sets;
    g_autofree uint64_t *counters = ZEROED(uint64_t, header->counter_count + (gsize)1);
    g_autofree uint8_t *flags = ZEROED(uint8_t, header->flag_count + (gsize)1);
    gsize count = 2 * (gsize)MAX(header->counter_count, header->flag_count);
    g_autofree TestSet *cells = ZEROED(TestSet, count);
    g_autofree bool *is_shared = ZEROED(bool, count);
    const GArray *shares = version_code(version)->shares;
    for (guint i = 0; i < shares->len; i++)
        if (g_array_index(shares, Share, i).from < count)
            is_shared[g_array_index(shares, Share, i).from] = true;
    for (gsize i = 0; i < count; i++) {
        guint64 cell = cell_of_share(header, i);
        if (cell == G_MAXUINT64 || is_shared[i])
            continue;
        add_to_cell(header, (Counts){counters, flags}, cell, 1);
        cells[i] = test_set_between(sets, cell, cell + 1);
    }
    return version_read(version, (Counts){counters, flags}, cells);
}

void link_cells(const Mapper *mapper, TestSet from, guint64 to)
{
    for (Members cell = members_of(mapper->history, from); members_next(&cell);)
        g_array_append_vals(mapper->map->links, &(CellLink){cell.at, to}, 1);
}

static bool has_same_cells(const Mapper *mapper)
{
    const Layout *old = mapper->old->layout, *new = mapper->new->layout;
    GHashTableIter walk;
    void *from, *to;
    for (g_hash_table_iter_init(&walk, mapper->slots); g_hash_table_iter_next(&walk, &from, &to);)
        if (from != to)
            return false;
    return old->shape == new->shape && old->counter_count == new->counter_count &&
           old->flag_count == new->flag_count;
}

static void link_in_order(const Mapper *mapper)
{
    const Layout *old = mapper->old->layout, *new = mapper->new->layout;
    guint64 old_flags =
        mapper->map->pair->old->unit->header.counter_count + (guint64)old->first_flag;
    for (guint64 i = 0; i < old->counter_count; i++)
        g_array_append_vals(mapper->map->links,
                            &(CellLink){old->first_counter + i, new->first_counter + i}, 1);
    for (guint64 i = 0; i < old->flag_count; i++)
        g_array_append_vals(mapper->map->links,
                            &(CellLink){old_flags + i, mapper->first_flag + new->first_flag + i},
                            1);
}

/* Whether no cell is in it twice. */
static bool is_plain_sum(const Mapper *mapper, Value value)
{
    return value.count == test_set_size(mapper->history->sets, value.tests);
}

/* False if a counter has no equal in the old function. */
static bool link_counters(const Mapper *mapper)
{
    const Layout *old = mapper->old->layout, *new = mapper->new->layout;
    g_autofree bool *is_linked = ZEROED(bool, new->counter_count);
    for (guint i = 0; i < new->slots->len; i++) {
        Value own = g_array_index(new->slots, Slot, i).value;
        Members cell = members_of(mapper->history, own.tests);
        if (own.count != 1 || !members_next(&cell) || is_linked[cell.at - new->first_counter])
            continue;
        is_linked[cell.at - new->first_counter] = true;
        guint partner =
            GPOINTER_TO_UINT(g_hash_table_lookup(mapper->old_slots, GUINT_TO_POINTER(i + 1))) - 1;
        if (partner == NONE)
            continue;
        const Slot *slot =
            partner < old->slots->len ? &g_array_index(old->slots, Slot, partner) : NULL;
        if (!slot || !slot->is_counted || !is_plain_sum(mapper, slot->value))
            return false;
        link_cells(mapper, slot->value.tests, cell.at);
    }
    link_loop_ends(mapper, is_linked);
    return !memchr(is_linked, false, new->counter_count);
}

/* Their flags depend on more than one place in the function. */
static bool has_paths_or_masks(const Function *function)
{
    return function->parts[PART_PATHS].len > 0 ||
           (function->measures & MEASURE_MASKING && !(function->measures & MEASURE_EVALUATIONS));
}

static bool link_function(Mapper *mapper, const Walk *walk)
{
    const Function *old = mapper->old, *new = mapper->new;
    if (!mapper->recorded || !old->layout || !new->layout || !old->emitted || !new->emitted ||
        old->measures != new->measures)
        return false;
    mapper->slots = walk->slots;
    include(mapper->history, &mapper->map->unfit, walk->unmapped);
    if (has_same_cells(mapper)) {
        link_in_order(mapper);
        return true;
    }
    g_autoptr(GHashTable) old_slots = mapper->old_slots = g_hash_table_new(NULL, NULL);
    GHashTableIter slots;
    void *from, *to;
    for (g_hash_table_iter_init(&slots, walk->slots); g_hash_table_iter_next(&slots, &from, &to);)
        g_hash_table_insert(old_slots, to, from);
    if (has_paths_or_masks(new) || !link_counters(mapper))
        return false;
    link_flags(mapper);
    return true;
}

static bool counts_hits(const Version *version)
{
    return version->unit->header.counter_mode == COUNTERS_HIT;
}

CellMap *cell_map_new(UnitPair *pair, TestSet affected)
{
    const History *history = pair->old->history;
    CellMap *map = g_new(CellMap, 1);
    *map = (CellMap){pair, g_array_new(false, false, sizeof(CellLink)),
                     g_array_new(false, false, sizeof(EndMatch)), 0};
    g_autoptr(GPtrArray) olds = read_with_cells(pair->old);
    g_autoptr(GPtrArray) news = read_with_cells(pair->new);
    if (!olds || !news || counts_hits(pair->old) != counts_hits(pair->new)) {
        map->unfit = history->all;
        return map;
    }
    for (guint i = 0; i < pair->old->code->definitions->len; i++) {
        const Definition *old = definition_at(pair->old->code, i), *new = partner_of(pair, i);
        if (old->function == NONE || !new || new->function == NONE || !runs_in(pair, i))
            continue;
        Mapper mapper = {history,
                         map,
                         olds->pdata[old->function],
                         news->pdata[new->function],
                         version_function(pair->old, old->function),
                         .first_flag = pair->new->unit->header.counter_count,
                         runs_in(pair, i),
                         affected};
        guint first_link = map->links->len;
        bool is_unchanged =
            mapper.old->digest == mapper.new->digest && old->fingerprint == new->fingerprint;
        if (link_function(&mapper, walk_of(pair, i)))
            match_ends(&mapper, first_link, is_unchanged || pair->is_excluded);
        else
            include(history, &map->unfit, mapper.runs);
    }
    return map;
}

void cell_map_free(CellMap *map)
{
    g_array_unref(map->links);
    g_array_unref(map->ends);
    g_free(map);
}

void cell_map_apply(const CellMap *map, Counts from, Counts to)
{
    const NoteHeader *old = &map->pair->old->unit->header, *new = &map->pair->new->unit->header;
    const GArray *shares = map->pair->old->code->shares;
    for (guint i = 0; i < shares->len; i++) {
        guint64 source = cell_of_share(old, g_array_index(shares, Share, i).from);
        guint64 target = cell_of_share(old, g_array_index(shares, Share, i).to);
        if (source != G_MAXUINT64 && target != G_MAXUINT64)
            add_to_cell(old, from, target, read_cell(old, from, source));
    }
    for (guint i = 0; i < map->links->len; i++) {
        CellLink link = g_array_index(map->links, CellLink, i);
        add_to_cell(new, to, link.to, read_cell(old, from, link.from));
    }
}
