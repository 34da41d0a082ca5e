/* The copies of a function in several units have the same ids. A copy that did not run says nothing
 * of their successors, and the others have to agree. */
#include "tools/regression/select/links.h"

#include "rt/format/coupling.h"
#include "tools/regression/select/cells.h"

typedef struct {
    uint32_t id;       /* its new one; 0 while it has none */
    uint32_t position; /* as end_position gives it */
    bool is_ambiguous;
} KnownEnd;

struct LinkMap {
    GHashTable *ends; /* KnownEnd, by end_key */
};

static KnownEnd *find(const LinkMap *map, uint64_t key)
{
    return g_hash_table_lookup(map->ends, GSIZE_TO_POINTER(key));
}

static void add_match(const LinkMap *map, EndMatch match)
{
    KnownEnd *known = find(map, match.key);
    if (!known)
        return;
    known->is_ambiguous |= known->id && known->id != match.id;
    known->id = match.id;
}

static void add_ends(const LinkMap *map, const Function *function, bool keeps_ids)
{
    EACH_RECORD (const End, end, function, PART_ENDS) {
        KnownEnd *known = find(map, end_key(end));
        if (known)
            known->is_ambiguous |= known->position != end_position(end);
        else
            g_hash_table_insert(
                map->ends, GSIZE_TO_POINTER(end_key(end)),
                g_memdup2(&(KnownEnd){.position = end_position(end)}, sizeof *known));
        if (keeps_ids)
            add_match(map, (EndMatch){end_key(end), end->id});
    }
}

LinkMap *link_map_new(const Program *program, GHashTable *maps)
{
    LinkMap *map = g_new(LinkMap, 1);
    map->ends = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    EACH (UnitPair, pair, program->pairs) {
        const Function *function;
        for (guint i = 0; pair->old->unit && (function = version_function(pair->old, i)); i++)
            add_ends(map, function, !pair_differs(pair));
        const CellMap *cells = g_hash_table_lookup(maps, pair);
        for (guint i = 0; cells && i < cells->ends->len; i++)
            add_match(map, g_array_index(cells->ends, EndMatch, i));
    }
    return map;
}

void link_map_free(LinkMap *map)
{
    g_hash_table_unref(map->ends);
    g_free(map);
}

/* An id that is no end's is in no requirement, or means the same in all builds. */
static bool renew(const KnownEnd *known, uint32_t *id)
{
    *id = known ? known->id : *id;
    return !known || (known->id && !known->is_ambiguous);
}

bool link_map_apply(const LinkMap *map, uint64_t *word)
{
    uint32_t source = link_source(*word), sink = link_sink(*word);
    const KnownEnd *to = find(map, sink);
    bool is_known =
        renew(find(map, source_key(source, to ? to->position : 0)), &source) && renew(to, &sink);
    *word = link_word(source, sink);
    return is_known;
}
