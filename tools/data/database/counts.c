/* Handing a run's counts to the units that they belong to.
 *
 * The words of a part and the extents of its module are both sorted, so one walk over the two does
 * it, at a cost that follows what ran and not the size of the program. A word that lies in no
 * extent is padding. One word of flags can reach into several units.
 */
#include <string.h>

#include "rt/common/ring.h"
#include "rt/format/coupling.h"
#include "tools/data/database/contents.h"

#define LOW_BITS UINT64_C(0x0101010101010101)

typedef struct {
    const Extent *next, *end; /* the extents that the words have not yet passed */
    const Counts *targets;    /* by unit */
    /* The counters that the last word was in, which are the words from `first` to `limit`. */
    uint64_t *counters;
    uint64_t first, limit;
} Walk;

/* The last has the index SPARSE_END. */
static Word *decode_words(ByteView sparse)
{
    /* Each word takes at least a byte. */
    Word *words = g_new(Word, sparse.size + 1);
    size_t count = 0;
    for (SparseCursor at = sparse_first(sparse); at.index != SPARSE_END; sparse_advance(&at))
        words[count++] = (Word){at.index, at.value};
    words[count++] = (Word){SPARSE_END, 0};
    return g_renew(Word, words, count);
}

static const Word *baseline_of(const Part *part)
{
    Decoded *kept = part->decoded;
    for (guint i = 0; i < KEPT_BASELINES; i++)
        if (kept->words[i] && kept->sparse[i] == part->baseline.bytes)
            return kept->words[i];
    guint oldest = kept->oldest++ % KEPT_BASELINES;
    g_free(kept->words[oldest]);
    kept->sparse[oldest] = part->baseline.bytes;
    return kept->words[oldest] = decode_words(part->baseline);
}

static void set_flags(uint8_t *flags, const Extent *extent, uint64_t offset, uint64_t word)
{
    if (offset >= extent->start && offset + WORD <= extent->end && !(word & ~LOW_BITS)) {
        uint64_t old;
        memcpy(&old, flags + (offset - extent->start), WORD);
        word |= old;
        memcpy(flags + (offset - extent->start), &word, WORD);
        return;
    }
    for (uint64_t at = MAX(offset, extent->start); at < MIN(offset + WORD, extent->end); at++)
        flags[at - extent->start] |= (uint8_t)(word >> (at - offset) * 8) != 0;
}

static void add_to_extents(Walk *walk, uint64_t index, uint64_t word)
{
    uint64_t offset = index * WORD;
    while (walk->next < walk->end && walk->next->end <= offset)
        walk->next++;
    for (const Extent *at = walk->next; at < walk->end && at->start < offset + WORD; at++) {
        Counts counts = walk->targets[at->unit];
        if (at->is_flags && counts.flags) {
            set_flags(counts.flags, at, offset, word);
        } else if (!at->is_flags && counts.counters) {
            walk->counters = counts.counters;
            walk->first = at->start / WORD;
            walk->limit = at->end / WORD;
            walk->counters[index - walk->first] += word;
        }
    }
}

static inline void add_word(Walk *walk, uint64_t index, uint64_t word)
{
    if (index < walk->limit)
        walk->counters[index - walk->first] += word;
    else
        add_to_extents(walk, index, word);
}

static void add_part(const Part *part, const Counts *targets)
{
    GArray *extents = part->module->extents;
    if (extents->len == 0)
        return;
    Walk walk = {(Extent *)extents->data, (Extent *)extents->data + extents->len,
                 .targets = targets};
    const Word *base = baseline_of(part);
    for (SparseCursor change = sparse_first(part->words);; sparse_advance(&change)) {
        for (; base->index < change.index; base++)
            add_word(&walk, base->index, base->value);
        if (change.index == SPARSE_END)
            break;
        uint64_t old = base->index == change.index ? base++->value : 0;
        add_word(&walk, change.index, old ^ change.value);
    }
}

void run_add_counts(const Run *run, const Counts *(*counts_of)(const Module *module, void *data),
                    void *data)
{
    GArray *parts = ((const RunEntry *)run)->parts;
    EACH_ELEMENT (const Part, part, parts)
        if (part->header.kind == PART_COUNTS)
            add_part(part, counts_of(&part->module->public, data));
}

/* With `met`, a set of indexes, it visits only the words that are in it, and adds the others. */
static void visit_part(const Part *part, GHashTable *met, CellVisitor *visit, void *data)
{
    const Extent *extents = (const Extent *)part->module->extents->data;
    guint count = part->module->extents->len, next = 0;
    for (SparsePair pair = sparse_pair(part->words, part->baseline); sparse_pair_next(&pair);) {
        if (met && g_hash_table_add(met, GSIZE_TO_POINTER(pair.index)))
            continue;
        uint64_t offset = pair.index * WORD;
        while (next < count && extents[next].end <= offset)
            next++;
        for (guint i = next; pair.value && i < count && extents[i].start < offset + WORD; i++) {
            const Extent *extent = &extents[i];
            const StoredUnit *unit = part->module->public.units->pdata[extent->unit];
            if (!extent->is_flags)
                visit(unit, 2 * ((offset - extent->start) / WORD), data);
            for (uint64_t at = MAX(offset, extent->start);
                 extent->is_flags && at < MIN(offset + WORD, extent->end); at++)
                if ((uint8_t)(pair.value >> (at - offset) * 8))
                    visit(unit, 2 * (at - extent->start) + 1, data);
        }
    }
}

void run_visit_cells(const Run *run, CellVisitor *visit, void *data)
{
    GArray *parts = ((const RunEntry *)run)->parts;
    for (guint i = 0; i < parts->len; i++)
        if (g_array_index(parts, Part, i).header.kind == PART_COUNTS)
            visit_part(&g_array_index(parts, Part, i), NULL, visit, data);
}

void run_visit_links(const Run *run, LinkVisitor *visit, void *data)
{
    GArray *parts = ((const RunEntry *)run)->parts;
    EACH_ELEMENT (const Part, part, parts) {
        if (part->header.kind != PART_COUNTS || !holds_links(part->module) ||
            is_link_cache(part->module))
            continue;
        for (SparsePair pair = sparse_pair(part->words, part->baseline); sparse_pair_next(&pair);)
            if (is_real_link(pair.value))
                visit(pair.value, data);
    }
}

typedef struct {
    uint64_t origin[4]; /* equal for the parts that were cut from one */
    const Part *part;
} HitPart;

typedef struct {
    CellVisitor *visit;
    void *data;
} HitVisitor;

static bool counts_hits(const Module *module)
{
    for (guint i = 0; i < module->units->len; i++)
        if (((const StoredUnit *)module->units->pdata[i])->header.counter_mode == COUNTERS_HIT)
            return true;
    return false;
}

static void add_hit_parts(GArray *list, const RunEntry *run)
{
    for (guint i = 0; run->header.stage > 0 && i < run->parts->len; i++) {
        const Part *part = &g_array_index(run->parts, Part, i);
        HitPart entry = {{run->header.pid, run->header.process.half[0], part->header.module.half[0],
                          part->header.loaded_ns},
                         part};
        if (part->header.kind == PART_COUNTS && counts_hits(&part->module->public))
            g_array_append_val(list, entry);
    }
}

static int compare_origins(gconstpointer a, gconstpointer b)
{
    const HitPart *left = a, *right = b;
    return memcmp(left->origin, right->origin, sizeof left->origin);
}

static void visit_hit(const StoredUnit *unit, gsize cell, void *data)
{
    const HitVisitor *visitor = data;
    if (cell % 2 == 0 && unit->header.counter_mode == COUNTERS_HIT)
        visitor->visit(unit, cell, visitor->data);
}

void runs_visit_repeated_hits(const GPtrArray *runs, CellVisitor *visit, void *data)
{
    g_autoptr(GArray) list = g_array_new(FALSE, FALSE, sizeof(HitPart));
    for (guint i = 0; i < runs->len; i++)
        add_hit_parts(list, runs->pdata[i]);
    g_array_sort(list, compare_origins);
    g_autoptr(GHashTable) met = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < list->len; i++) {
        const HitPart *entry = &g_array_index(list, HitPart, i);
        if (i > 0 && compare_origins(entry - 1, entry) != 0)
            g_hash_table_remove_all(met);
        visit_part(entry->part, met, visit_hit, &(HitVisitor){visit, data});
    }
}

static RunProgress sum_of_words(const Part *part)
{
    RunProgress sum = 0;
    for (SparsePair pair = sparse_pair(part->words, part->baseline); sparse_pair_next(&pair);)
        sum += pair.value;
    return sum;
}

/* A ring's steps start again from zero when it passes to a later thread. */
static RunProgress trace_progress(const Part *part)
{
    TraceHeader header = trace_header(part->words);
    return ((RunProgress)header.thread << 64) + header.lost + header.count;
}

RunProgress run_progress(const Run *run)
{
    GArray *parts = ((const RunEntry *)run)->parts;
    RunProgress sum = parts->len;
    EACH_ELEMENT (const Part, part, parts)
        sum += part->header.kind == PART_TRACE ? trace_progress(part) : sum_of_words(part);
    return sum;
}
