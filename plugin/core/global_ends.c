/* Which accesses to globals are ends: a use that the entry or a call can reach with no definition
 * in between, and a definition that can reach a call or the exit.
 *
 * The two searches are one, forwards and backwards: a mark spreads from the function's border and
 * from each call, and stops at a definition. It is made for each part of a variable that the
 * function names.
 */
#include <stdlib.h>

#include "plugin/core/coupling.h"

typedef struct {
    Flow *flow;
    IntList *by_bb; /* the calls and definitions in each, as sightings */
    bool *marked;   /* by basic block: where it begins, in the direction of the search */
    IntList waiting;
    const End *wanted;
    bool is_forward;
} Search;

static uint64_t first_bit(const End *end)
{
    return end->detail >> 32;
}

static uint64_t end_bit(const End *end)
{
    return first_bit(end) + (uint32_t)end->detail;
}

/* A use sees the latest definition of any of its bits. A definition lives until all are replaced.
 */
static bool stops(const Search *search, const End *other)
{
    const End *own = search->wanted;
    if (other->kind != END_DEFINITION || other->key != own->key)
        return false;
    return search->is_forward
               ? first_bit(other) < end_bit(own) && first_bit(own) < end_bit(other)
               : first_bit(other) <= first_bit(own) && end_bit(own) <= end_bit(other);
}

/* Whether the mark holds at the sighting `until` of the basic block, or for ABSENT, at its end. */
static bool holds_at(const Search *search, int bb, int until)
{
    const IntList *list = &search->by_bb[bb];
    for (int i = 0; i < list->count; i++) {
        int index = list->at[search->is_forward ? list->count - 1 - i : i];
        const End *end = &search->flow->coupling.sightings.at[index].end;
        if (until != ABSENT && (search->is_forward ? index >= until : index <= until))
            continue;
        if (end->kind == END_CALL || stops(search, end))
            return end->kind == END_CALL;
    }
    return search->marked[bb];
}

static void spread(Search *search)
{
    const Flow *flow = search->flow;
    for (int i = 0; i < flow->bbs.count; i++)
        search->marked[i] = i == (search->is_forward ? 0 : flow->exit_bb);
    EACH (bb, flow->order)
        PUSH(flow->arena, search->waiting, *bb);
    while (search->waiting.count > 0) {
        int bb = search->waiting.at[--search->waiting.count];
        if (!holds_at(search, bb, ABSENT))
            continue;
        const ArcList *arcs = search->is_forward ? &flow->bbs.at[bb].out : &flow->bbs.at[bb].in;
        EACH (arc, *arcs) {
            if (!search->marked[arc->bb] && flow->bbs.at[arc->bb].live)
                PUSH(flow->arena, search->waiting, arc->bb);
            search->marked[arc->bb] = true;
        }
    }
}

typedef struct {
    const Sighting *sighting;
    int index;
    int calls_before;
} Entry;

static int compare_parts(const End *a, const End *b)
{
    const uint64_t left[] = {a->key, a->kind, a->detail}, right[] = {b->key, b->kind, b->detail};
    for (size_t i = 0; i < sizeof left / sizeof *left; i++)
        if (left[i] != right[i])
            return left[i] < right[i] ? -1 : 1;
    return 0;
}

static int compare_entries(const void *a, const void *b)
{
    const Entry *left = a, *right = b;
    int order = compare_parts(&left->sighting->end, &right->sighting->end);
    return order ? order : left->index - right->index;
}

static bool is_p_use(const Flow *flow, const Sighting *use)
{
    return use->test != ABSENT && flow->tests.at[use->test].exits.count > 0;
}

/* The reads in one condition are one use, and so are the others of a node up to a call. */
static bool is_same_end(const Flow *flow, const Entry *earlier, const Entry *later)
{
    const Sighting *a = earlier->sighting, *b = later->sighting;
    if (a->origin && a->origin == b->origin)
        return true;
    if (a->end.kind != END_USE || is_p_use(flow, a) != is_p_use(flow, b))
        return false;
    if (is_p_use(flow, a))
        return flow->tests.at[a->test].first_outcome == flow->tests.at[b->test].first_outcome;
    return flow->bbs.at[a->end.bb].node == flow->bbs.at[b->end.bb].node &&
           earlier->calls_before == later->calls_before;
}

static uint32_t earlier_id(const Flow *flow, const Entry *first, const Entry *own)
{
    enum {
        FARTHEST = 100
    };
    for (const Entry *other = own; other > first && own - other < FARTHEST;)
        if (other--, flow->coupling.ids[other->index] && is_same_end(flow, other, own))
            return flow->coupling.ids[other->index];
    return 0;
}

/* A definition that is no end still hides the earlier ones from other threads. */
static void find_ends_of_part(Search *search, const Entry *first, const Entry *end)
{
    Flow *flow = search->flow;
    search->wanted = &first->sighting->end;
    search->is_forward = search->wanted->kind == END_USE;
    spread(search);
    for (const Entry *entry = first; entry < end; entry++) {
        End own = entry->sighting->end;
        uint32_t *id = &flow->coupling.ids[entry->index];
        if (holds_at(search, own.bb, entry->index)) {
            *id = earlier_id(flow, first, entry);
            *id = *id ? *id : add_sighted_end(flow, entry->sighting);
        } else if (own.kind == END_DEFINITION) {
            own.rank = ABSENT;
            *id = end_id(flow, &own);
        }
    }
}

void find_global_ends(Flow *flow)
{
    const Coupling *coupling = &flow->coupling;
    Search search = {flow, arena_alloc(flow->arena, (size_t)flow->bbs.count * sizeof(IntList)),
                     .marked = arena_alloc(flow->arena, (size_t)flow->bbs.count)};
    LIST(Entry) entries = {0};
    for (int i = 0, calls = 0; i < coupling->sightings.count; i++) {
        const Sighting *sighting = &coupling->sightings.at[i];
        EndKind kind = sighting->end.kind;
        if (!flow->bbs.at[sighting->end.bb].live)
            continue;
        calls += kind == END_CALL;
        if (kind == END_CALL || kind == END_DEFINITION)
            PUSH(flow->arena, search.by_bb[sighting->end.bb], i);
        if (kind == END_DEFINITION || kind == END_USE)
            PUSH(flow->arena, entries, (Entry){sighting, i, calls});
    }
    if (entries.count == 0)
        return;
    qsort(entries.at, (size_t)entries.count, sizeof(Entry), compare_entries);
    for (int first = 0, end = 0; first < entries.count; first = end) {
        while (end < entries.count &&
               compare_parts(&entries.at[first].sighting->end, &entries.at[end].sighting->end) == 0)
            end++;
        find_ends_of_part(&search, &entries.at[first], &entries.at[end]);
    }
}
