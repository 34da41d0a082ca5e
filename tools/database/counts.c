/* Handing a run's counts to the units that they belong to.
 *
 * The words of a part and the extents of its module are both sorted, so one walk over the two does
 * it, at a cost that follows what ran and not the size of the program. A word that lies in no
 * extent is padding. One word of flags can reach into several units.
 */
#include "tools/database/contents.h"

enum {
    WORD = sizeof(uint64_t)
};

static void add_word(const Extent *extent, Counts counts, uint64_t offset, uint64_t word)
{
    if (!extent->is_flags) {
        if (counts.counters)
            counts.counters[(offset - extent->start) / WORD] += word;
        return;
    }
    uint64_t end = MIN(offset + WORD, extent->end);
    for (uint64_t at = MAX(offset, extent->start); counts.flags && at < end; at++)
        counts.flags[at - extent->start] |= (uint8_t)(word >> (at - offset) * 8) != 0;
}

static void add_part(const Part *part, const Counts *targets)
{
    const Extent *extents = (const Extent *)part->module->extents->data;
    guint first = 0, count = part->module->extents->len;
    for (SparsePair pair = sparse_pair(part->words, part->baseline); sparse_pair_next(&pair);) {
        uint64_t offset = pair.index * WORD;
        while (first < count && extents[first].end <= offset)
            first++;
        for (guint i = first; i < count && extents[i].start < offset + WORD; i++)
            add_word(&extents[i], targets[extents[i].unit], offset, pair.value);
    }
}

void run_add_counts(const Run *run, Counts (*counts_of)(const StoredUnit *unit, void *data),
                    void *data)
{
    GArray *parts = ((const RunEntry *)run)->parts;
    for (guint i = 0; i < parts->len; i++) {
        const Part *part = &g_array_index(parts, Part, i);
        if (part->header.kind != PART_COUNTS)
            continue;
        GPtrArray *units = part->module->public.units;
        Counts *targets = g_new(Counts, units->len);
        for (guint unit = 0; unit < units->len; unit++)
            targets[unit] = counts_of(units->pdata[unit], data);
        add_part(part, targets);
        g_free(targets);
    }
}

RunProgress run_progress(const Run *run)
{
    GArray *parts = ((const RunEntry *)run)->parts;
    RunProgress sum = parts->len;
    for (guint i = 0; i < parts->len; i++) {
        const Part *part = &g_array_index(parts, Part, i);
        for (SparsePair pair = sparse_pair(part->words, part->baseline); sparse_pair_next(&pair);)
            sum += pair.value;
    }
    return sum;
}
