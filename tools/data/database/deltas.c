/* Counters are running totals, so what is new in one is how far it has risen. Flags and hits were
 * cleared at the reading before, so all of them are new.
 *
 * A plain counter can fall when threads race for it. It is measured against the highest value that
 * it has had, which keeps the sum a lower bound; but any change is a sign that the code ran, and
 * counts at least once.
 *
 * Links are cleared too, but another one may then take the same word. So they are gathered in a
 * set.
 */
#include "tools/data/database/deltas.h"

#include <errno.h>

#include "tools/base/sort.h"

enum {
    BLOCK = 64 /* words; sums are taken without a look at the blocks that are empty */
};

typedef struct {
    uint64_t last, highest;
} Total;

typedef struct {
    uint64_t *words;
    bool *in_use; /* by block */
    bool was_added_to;
    GHashTable *links; /* in place of the words, for a table of links */
} Sums;

struct Deltas {
    gsize count;  /* of words */
    bool *is_hit; /* it holds flags, or a counter that only tells of a hit */
    Total *totals;
    Sums sums[RECIPIENT_COUNT];
    Scratch taken;
};

static void find_hits(Deltas *deltas, const ModuleEntry *module)
{
    EACH_ELEMENT (const Extent, extent, module->extents) {
        const StoredUnit *unit = module->public.units->pdata[extent->unit];
        if (extent->is_flags || unit->header.counter_mode == COUNTERS_HIT)
            for (uint64_t at = extent->start / WORD; at * WORD < extent->end; at++)
                deltas->is_hit[at] = true;
    }
}

Deltas *deltas_new(const ModuleEntry *module)
{
    Deltas *deltas = g_new0(Deltas, 1);
    deltas->count = round_up(module->size, (uint64_t)WORD * BLOCK) / WORD;
    deltas->is_hit = g_new0(bool, deltas->count);
    deltas->totals = g_new0(Total, deltas->count);
    for (int i = 0; i < RECIPIENT_COUNT; i++)
        deltas->sums[i] =
            (Sums){.words = g_new0(uint64_t, deltas->count),
                   .in_use = g_new0(bool, deltas->count / BLOCK),
                   .links = holds_links(module) ? g_hash_table_new(NULL, NULL) : NULL};
    find_hits(deltas, module);
    return deltas;
}

void deltas_free(Deltas *deltas)
{
    for (int i = 0; i < RECIPIENT_COUNT; i++) {
        g_free(deltas->sums[i].words);
        g_free(deltas->sums[i].in_use);
        g_clear_pointer(&deltas->sums[i].links, g_hash_table_unref);
    }
    g_free(deltas->is_hit);
    g_free(deltas->totals);
    scratch_free(&deltas->taken);
    g_free(deltas);
}

static uint64_t rise_to(Total *total, uint64_t value)
{
    uint64_t rise = value > total->highest ? value - total->highest : value != total->last;
    *total = (Total){value, MAX(value, total->highest)};
    return rise;
}

bool deltas_add(Deltas *deltas, Recipient recipient, Reading reading, ByteView words,
                ByteView baseline)
{
    Sums *sums = &deltas->sums[recipient];
    sums->was_added_to = true;
    SparsePair pair = sparse_pair(words, baseline);
    while (sparse_pair_next(&pair)) {
        if (pair.index >= deltas->count)
            return false;
        if (sums->links) {
            g_hash_table_add(sums->links, GSIZE_TO_POINTER(pair.value));
            continue;
        }
        Total *total = &deltas->totals[pair.index];
        if (deltas->is_hit[pair.index])
            sums->words[pair.index] |= pair.value;
        else if (reading != READ_HITS_ONLY)
            sums->words[pair.index] +=
                rise_to(total, pair.value + (reading == READ_RELATIVE ? total->last : 0));
        sums->in_use[pair.index / BLOCK] = true;
    }
    return !pair.a.malformed && !pair.b.malformed;
}

bool deltas_were_added(const Deltas *deltas, Recipient recipient)
{
    return deltas->sums[recipient].was_added_to;
}

static int compare_links(const void *a, const void *b, G_GNUC_UNUSED void *data)
{
    return COMPARE(*(const gsize *)a, *(const gsize *)b);
}

/* In order, so that each reading of a database gives the same bytes. */
static void take_links(GHashTable *links, SparseWriter *writer)
{
    guint count;
    g_hash_table_remove(links, NULL);
    g_autofree void **words = g_hash_table_get_keys_as_array(links, &count);
    stable_sort(words, count, sizeof *words, compare_links);
    for (guint i = 0; i < count; i++)
        if (!sparse_put(writer, i, GPOINTER_TO_SIZE(words[i])))
            g_error("%s", g_strerror(ENOMEM));
    g_hash_table_remove_all(links);
}

ByteView deltas_take(Deltas *deltas, Recipient recipient)
{
    Sums *sums = &deltas->sums[recipient];
    SparseWriter writer = {.out = &deltas->taken};
    deltas->taken.size = 0;
    if (sums->links)
        take_links(sums->links, &writer);
    for (gsize block = 0; block < deltas->count / BLOCK; block++) {
        for (gsize i = block * BLOCK; sums->in_use[block] && i < (block + 1) * BLOCK; i++) {
            if (sums->words[i] && !sparse_put(&writer, i, sums->words[i]))
                g_error("%s", g_strerror(ENOMEM));
            sums->words[i] = 0;
        }
        sums->in_use[block] = false;
    }
    return view_of(&deltas->taken);
}
